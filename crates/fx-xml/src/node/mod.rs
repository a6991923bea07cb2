//! The `XmlProcessor` node.

mod serialize;

use std::borrow::Cow;
use std::io::Write;

use fx_core::markup::Tokenizer;
use fx_core::node::{Call, NodeType, Path};
use fx_core::plugin::{Guard, quote};
use fx_core::{Error, Result, register};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value as Json};

use crate::entities;
use crate::json::ToJson;
use crate::survey::survey;

struct XmlProcessor {
    direction: Direction,
    input: Path,
    output_key: String,
    root_element: String,
}

register!(node XmlProcessor);

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Config {
    /// `parse` turns XML text into an object, and `serialize` does the reverse.
    direction: Direction,
    /// The key of the payload that holds the value to convert.
    input_key: String,
    /// The key of the payload that takes the result.
    output_key: String,
    /// The element that `serialize` puts around the value.
    #[serde(default = "default_root")]
    root_element: String,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
enum Direction {
    Parse,
    Serialize,
}

fn default_root() -> String {
    "root".into()
}

impl NodeType for XmlProcessor {
    const NAME: &'static str = "XmlProcessor";
    const DESCRIPTION: &'static str = "Parses XML text in the payload to an object, or writes an object as XML.";
    type Config = Config;

    fn compile(config: Config) -> Result<Self> {
        let Config { direction, input_key, output_key, root_element } = config;
        for (setting, key) in [("inputKey", &input_key), ("outputKey", &output_key)] {
            if key.is_empty() {
                return Err(Error::config(format!("{setting} is empty")).with_hint("name a key of the payload"));
            }
        }
        let root_element = if root_element.is_empty() { default_root() } else { root_element };
        if !serialize::is_name(&root_element) {
            return Err(Error::config(format!("rootElement: {} is no XML name", quote(&root_element)))
                .with_hint(serialize::NAME_RULE));
        }
        Ok(Self { direction, input: Path::key(&input_key), output_key, root_element })
    }

    fn run(&self, call: &Call<'_>, out: &mut (dyn Write + Send)) -> Result<()> {
        let result = match self.direction {
            Direction::Parse => parse(&call.text(&self.input)?, call.guard()).map_err(|error| error.at(&self.input))?,
            Direction::Serialize => serialize::document(&self.root_element, call.value(&self.input)?, call.guard())
                .map_err(|error| error.at(&self.input))?
                .into(),
        };
        call.answer_with_key(&self.output_key, &result, out)
    }
}

fn parse(text: &str, guard: &Guard) -> Result<Json> {
    let mut text = Cow::Borrowed(text.trim_start_matches('\u{feff}'));
    if text.trim().is_empty() {
        return Err(Error::new(fx_core::ErrorKind::EmptyFile, "the text is empty"));
    }
    if entities::are_declared(text.as_bytes(), guard) {
        let mut expanded = Vec::new();
        entities::expand(&text, guard, &mut expanded)?;
        text = String::from_utf8(expanded).map_err(|error| Error::damaged(error.to_string()))?.into();
    }
    survey(|| text.as_bytes(), guard)?;
    let mut xml = Tokenizer::new(&text);
    let root = xml.root()?;
    let value = ToJson { guard, trims: false }.element(&mut xml, &root)?;
    Ok(Map::from_iter([(root.name().to_owned(), value)]).into())
}
