//! One run of a node: what it may read, and what it may cost.

use std::borrow::Cow;
use std::io::Write;

use serde::Serialize;

use super::syntax::compact;
use super::{JsonKind, Path, Payload, RawJson, to_json_bytes};
use crate::error::{list_names, quote};
use crate::limits::Guard;
use crate::{Error, ErrorKind, Result};

/// The payload of one run, the outputs of earlier nodes, and the limits.
#[derive(Clone, Debug)]
pub struct Call<'a> {
    payload: &'a Payload<'a>,
    upstream: Vec<(&'a str, &'a Payload<'a>)>,
    guard: Guard,
    pub(super) threads: Option<usize>,
}

impl<'a> Call<'a> {
    /// A run on `payload` under the default limits, with no deadline.
    pub fn new(payload: &'a Payload<'a>) -> Self {
        Self { payload, upstream: Vec::new(), guard: Guard::default(), threads: None }
    }

    /// Adds the output of an earlier node, which an expression reaches as `$node["name"]`.
    #[must_use]
    pub fn with_upstream(mut self, name: &'a str, output: &'a Payload<'a>) -> Self {
        self.upstream.push((name, output));
        self
    }

    /// Sets the limits, the deadline and the cancel token.
    #[must_use]
    pub fn with_guard(self, guard: Guard) -> Self {
        Self { guard, ..self }
    }

    /// Sets the most threads that the run may use. The default is one for each core.
    #[must_use]
    pub fn with_threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// The whole payload.
    pub fn payload(&self) -> RawJson<'a> {
        self.payload.root()
    }

    /// The limits, deadline and cancel token.
    pub fn guard(&self) -> &Guard {
        &self.guard
    }

    /// The value at `path`, or an `input` error that says what is there instead.
    pub fn value(&self, path: &Path) -> Result<RawJson<'a>> {
        path.follow(self.root_of(path)?).map(|(value, _)| value)
    }

    /// The string at `path`, or an `input` error.
    pub fn text(&self, path: &Path) -> Result<Cow<'a, str>> {
        let value = self.value(path)?;
        value.as_str().ok_or_else(|| Error::new(ErrorKind::Input, format!("{path} is {}, not text", value.kind())))
    }

    /// Writes the answer "the payload plus one key". The other members keep their order and their
    /// spelling, and a member named `key` is replaced where it stands.
    pub fn answer_with_key(&self, key: &str, value: &(impl Serialize + ?Sized), out: &mut dyn Write) -> Result<()> {
        self.answer_with_json(key, &to_json_bytes(value)?, out)
    }

    /// As [`Call::answer_with_key`], for a value that is already compact JSON.
    pub fn answer_with_json(&self, key: &str, json: &[u8], out: &mut dyn Write) -> Result<()> {
        let payload = self.payload();
        if payload.kind() != JsonKind::Object {
            return Err(Error::new(ErrorKind::Input, format!("the payload is {}, not an object", payload.kind())));
        }
        let mut out = std::io::BufWriter::new(out);
        let (mut separator, mut is_placed) = ("{", false);
        for (name, value) in payload.raw_members() {
            write!(out, "{separator}{}:", name.json())?;
            separator = ",";
            if name.as_str().is_some_and(|name| name == key) {
                is_placed = true;
                out.write_all(json)?;
            } else {
                compact(value.json()).try_for_each(|piece| out.write_all(piece.as_bytes()))?;
            }
        }
        if !is_placed {
            write!(out, "{separator}{}:", serde_json::Value::from(key))?;
            out.write_all(json)?;
        }
        out.write_all(b"}\n")?;
        out.into_inner().map_err(|error| error.into_error())?;
        Ok(())
    }

    /// The payload or the upstream output that `path` starts from.
    pub(super) fn root_of(&self, path: &Path) -> Result<RawJson<'a>> {
        let Some(wanted) = path.node() else { return Ok(self.payload()) };
        let found = self.upstream.iter().rfind(|(name, _)| *name == wanted);
        found.map(|(_, output)| output.root()).ok_or_else(|| {
            let given = match self.upstream.as_slice() {
                [] => String::new(),
                given => format!(", only of {}", list_names(given.iter().map(|(name, _)| name))),
            };
            Error::new(ErrorKind::Input, format!("there is no output of the node {}{given}", quote(wanted)))
                .with_hint("pass it with --node NAME=FILE (`Call::with_upstream` in the library)")
        })
    }
}
