//! The seam for kinds of node.

use std::io::Write;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value as Json};

use super::Call;
use crate::error::quote;
use crate::settings::{schema_of, tidy, unknown_key};
use crate::{Error, Result};

/// A kind of node. A value of the type is one compiled config.
///
/// ```
/// use std::io::Write;
///
/// use fx_core::node::{Call, Node, NodeType, Path};
///
/// struct Shout(Path);
///
/// #[derive(serde::Deserialize, schemars::JsonSchema)]
/// #[serde(deny_unknown_fields)]
/// struct Config {
///     /// Where the text is.
///     input: String,
/// }
///
/// impl NodeType for Shout {
///     const NAME: &'static str = "shout";
///     const DESCRIPTION: &'static str = "Adds a text in capitals to the payload.";
///     type Config = Config;
///
///     fn compile(config: Config) -> fx_core::Result<Self> {
///         Path::parse(&config.input).map(Self)
///     }
///
///     fn run(&self, call: &Call<'_>, out: &mut (dyn Write + Send)) -> fx_core::Result<()> {
///         call.answer_with_key("loud", &call.text(&self.0)?.to_uppercase(), out)
///     }
/// }
///
/// fx_core::register!(node Shout);
///
/// let node = Node::from_json(r#"{"type": "shout", "config": {"input": "say"}}"#).unwrap();
/// assert_eq!(node.answer(r#"{"say": "hi"}"#).unwrap(), "{\"say\":\"hi\",\"loud\":\"HI\"}\n");
/// ```
pub trait NodeType: Sized + Send + Sync + 'static {
    /// The `type` of a saved node.
    const NAME: &'static str;

    /// What the node does, in one sentence.
    const DESCRIPTION: &'static str;

    /// The `config` of a saved node. Its doc comments are the reference, and a null counts as unset.
    /// Give each struct `#[serde(deny_unknown_fields)]`, and a misspelt key is answered with the nearest.
    type Config: DeserializeOwned + JsonSchema;

    /// Checks the config and does all the work that needs no payload. Failures are `config` errors.
    fn compile(config: Self::Config) -> Result<Self>;

    /// Writes the answer as one line of JSON with its line end, as [`write_answer`](super::write_answer)
    /// and [`Call::answer_with_key`] do. Whatever can fail comes before the first byte.
    fn run(&self, call: &Call<'_>, out: &mut (dyn Write + Send)) -> Result<()>;
}

/// A registered [`NodeType`], without its type.
#[derive(Debug)]
pub struct NodeInfo {
    /// See [`NodeType::NAME`].
    pub name: &'static str,
    /// See [`NodeType::DESCRIPTION`].
    pub description: &'static str,
    schema: fn() -> Json,
    compile: fn(&Json) -> Result<Arc<dyn Compiled>>,
}

inventory::collect!(NodeInfo);

impl NodeInfo {
    /// The registry's entry for `N`.
    pub const fn of<N: NodeType>() -> Self {
        Self {
            name: N::NAME,
            description: N::DESCRIPTION,
            schema: schema_of::<N::Config>,
            compile: |config| Ok(Arc::new(N::compile(parse_config(config)?)?)),
        }
    }

    /// The config as a JSON Schema object, without references.
    pub fn schema(&self) -> Json {
        let mut schema = (self.schema)();
        schema["title"] = self.name.into();
        schema["description"] = self.description.into();
        schema
    }

    pub(super) fn compile(&self, mut config: Json) -> Result<Arc<dyn Compiled>> {
        match config {
            Json::Null => config = Map::new().into(),
            Json::Object(_) => tidy(&mut config),
            _ => return Err(Error::config("the node's config is not a JSON object")),
        }
        (self.compile)(&config)
    }
}

/// Every registered kind of node, by name.
pub fn node_types() -> Vec<&'static NodeInfo> {
    let mut types: Vec<_> = inventory::iter::<NodeInfo>.into_iter().collect();
    types.sort_by_key(|info| info.name);
    types
}

/// The kind of node with this name, or a `config` error that lists those there are.
pub fn node_type(name: &str) -> Result<&'static NodeInfo> {
    let types = node_types();
    types.iter().copied().find(|info| info.name == name).ok_or_else(|| {
        let names: Vec<_> = types.iter().map(|info| info.name).collect();
        Error::config(format!("there is no node type {}", quote(name)))
            .with_hint(format!("this build has: {}", names.join(", ")))
    })
}

/// The half of [`NodeType`] that works behind a pointer.
pub(super) trait Compiled: Send + Sync {
    fn run(&self, call: &Call<'_>, out: &mut (dyn Write + Send)) -> Result<()>;
}

impl<N: NodeType> Compiled for N {
    fn run(&self, call: &Call<'_>, out: &mut (dyn Write + Send)) -> Result<()> {
        NodeType::run(self, call, out)
    }
}

fn parse_config<C: DeserializeOwned + JsonSchema>(config: &Json) -> Result<C> {
    serde_path_to_error::deserialize(config).map_err(|error| {
        find_unknown_key(config, &schema_of::<C>())
            .unwrap_or_else(|| Error::config(error.to_string()).with_hint("`fx schema NODE_TYPE` lists the settings"))
    })
}

fn find_unknown_key(config: &Json, schema: &Json) -> Option<Error> {
    match config {
        Json::Array(items) => items.iter().find_map(|item| find_unknown_key(item, &schema["items"])),
        Json::Object(object) => {
            let known = schema["properties"].as_object()?;
            object.iter().find_map(|(key, value)| match known.get(key) {
                Some(schema) => find_unknown_key(value, schema).map(|error| error.at(key)),
                None => (schema["additionalProperties"] == false).then(|| unknown_key(key, known.keys())),
            })
        }
        _ => None,
    }
}
