//! Pipeline nodes: a saved config and a JSON payload go in, and a JSON answer comes out.
//!
//! A [`Node`] is compiled once and then runs on any number of payloads, from any thread.
//!
//! ```no_run
//! use fx_core::node::Node;
//!
//! let node = Node::from_json(r#"{"type": "transform.extract.file", "config": {"maxRows": 10}}"#)?;
//! let answer = node.answer(r#"{"result": "Part,Qty\nBolt,4\n"}"#)?;
//! assert!(answer.starts_with(r#"{"result":[{"Part":"Bolt","Qty":4}]"#));
//! # Ok::<(), fx_core::Error>(())
//! ```
//!
//! [`Node::run`] takes a [`Call`], which adds limits, a deadline and the outputs of earlier nodes.
//! To add a kind of node, implement [`NodeType`].

mod call;
mod content;
mod file;
mod path;
mod payload;
mod registry;
pub mod syntax;
#[cfg(test)]
mod tests;

use std::fmt;
use std::io::Write;
use std::sync::Arc;

pub use call::Call;
pub use path::Path;
pub use payload::{JsonKind, Payload, RawJson};
pub use registry::{NodeInfo, NodeType, node_type, node_types};
use serde::Serialize;
use serde_json::{Map, Value as Json};

use crate::error::contain_panic;
use crate::settings::unknown_key;
use crate::{Error, Limits, Result};

/// A node whose config has been checked and compiled. Clones are cheap.
#[derive(Clone)]
pub struct Node {
    info: &'static NodeInfo,
    compiled: Arc<dyn registry::Compiled>,
}

impl Node {
    /// Compiles a saved node: `{"type": ..., "config": {...}}`. Every failure is a `config` error.
    pub fn from_json(json: &str) -> Result<Self> {
        let malformed = |cause: String| {
            Error::config(cause).with_hint(r#"write it like {"type": "transform.extract.file", "config": {}}"#)
        };
        let mut saved: Map<String, Json> = serde_json::from_str(json.trim_start_matches('\u{feff}'))
            .map_err(|error| malformed(format!("the node is not a JSON object: {error}")))?;
        let Some(Json::String(name)) = saved.remove("type") else {
            return Err(malformed("the node has no type".into()));
        };
        // A designer saves ids and positions beside the config. With no config, such a key is a misplaced setting.
        match (saved.remove("config"), saved.keys().next()) {
            (Some(config), _) => Self::new(&name, config),
            (None, Some(key)) => Err(unknown_key(key, ["config"]).with_hint("a node's settings go inside \"config\"")),
            (None, None) => Self::new(&name, Json::Null),
        }
    }

    /// Compiles a node from the name of its type and its config.
    pub fn new(node_type: &str, config: impl Serialize) -> Result<Self> {
        let info = registry::node_type(node_type)?;
        let config = serde_json::to_value(config).map_err(|error| Error::config(error.to_string()))?;
        Ok(Self { info, compiled: info.compile(config)? })
    }

    /// Answers one payload under the default [`Limits`].
    pub fn answer(&self, payload: impl AsRef<[u8]>) -> Result<String> {
        let payload = Payload::parse(payload.as_ref(), &Limits::default())?;
        let mut answer = Vec::new();
        self.run(&Call::new(&payload), &mut answer)?;
        String::from_utf8(answer).map_err(|error| std::io::Error::other(error).into())
    }

    /// Writes the answer to `call` as one line of JSON, with its line end, and does not flush.
    ///
    /// When the payload is at fault nothing is written, and [`Error::to_envelope`] is the answer to pass on.
    pub fn run(&self, call: &Call<'_>, out: &mut (dyn Write + Send)) -> Result<()> {
        call.guard().check_time()?;
        contain_panic(|| self.compiled.run(call, out))
    }
}

impl fmt::Debug for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Node").field("type", &self.info.name).finish_non_exhaustive()
    }
}

/// Writes a node's whole answer as one line.
pub fn write_answer(answer: &(impl Serialize + ?Sized), out: &mut dyn Write) -> Result<()> {
    let mut line = to_json_bytes(answer)?;
    line.push(b'\n');
    Ok(out.write_all(&line)?)
}

fn to_json_bytes(value: &(impl Serialize + ?Sized)) -> Result<Vec<u8>> {
    serde_json::to_vec(value).map_err(|error| Error::new(crate::ErrorKind::Input, error.to_string()))
}
