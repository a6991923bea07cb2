//! `transform.extract.file`: the file that an earlier node fetched, as rows.

use std::io::Write;

use schemars::{JsonSchema, Schema};
use serde::Deserialize;
use serde_json::{Map, Value as Json};

use super::content::{Content, InputEncoding};
use super::{Call, JsonKind, NodeType, Path, RawJson};
use crate::settings::{groups, unknown_key};
use crate::{Error, ErrorKind, Reader, Result, register};

/// Where a storage node, an FTP node and a REST node put the file.
const FILE_KEYS: [&str; 3] = ["data", "content", "body"];
const NAME_KEYS: [&str; 4] = ["fileName", "name", "key", "path"];

struct FileExtractor {
    field: Path,
    encoding: InputEncoding,
    reader: Reader,
}

#[derive(Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(transform = add_every_setting)]
struct FileConfig {
    /// Where the file is in the payload: a dot path or an expression. An object there is searched
    /// for `data`, `content` and `body`.
    #[schemars(extend("default" = "result"))]
    input_field: String,
    /// How the value holds the file. `auto` follows a `data:` URL, then the encoding that the earlier
    /// node states, and otherwise decodes base64 only when that gives a file or readable text.
    #[schemars(extend("default" = "auto"))]
    input_encoding: InputEncoding,
    #[serde(flatten)]
    #[schemars(skip)]
    settings: Map<String, Json>,
}

impl Default for FileConfig {
    fn default() -> Self {
        Self { input_field: String::new(), input_encoding: InputEncoding::Auto, settings: Map::new() }
    }
}

impl NodeType for FileExtractor {
    const NAME: &'static str = "transform.extract.file";
    const DESCRIPTION: &'static str = "Reads the file in the payload, whatever its format, into typed rows.";
    type Config = FileConfig;

    fn compile(config: FileConfig) -> Result<Self> {
        let mut known = vec!["inputField".to_owned(), "inputEncoding".to_owned()];
        known.extend(groups().iter().flat_map(|group| group.defaults()).map(|(key, _)| key));
        if let Some(key) = config.settings.keys().find(|key| !known.contains(key)) {
            return Err(unknown_key(key, &known));
        }
        let field = if config.input_field.is_empty() { "result" } else { &config.input_field };
        let field = Path::parse(field).map_err(|error| error.at("inputField"))?;
        let reader = Reader::from_config(config.settings.into());
        reader.validate()?;
        Ok(Self { field, encoding: config.input_encoding, reader })
    }

    fn run(&self, call: &Call<'_>, out: &mut (dyn Write + Send)) -> Result<()> {
        let mut reader = self.reader.clone().guard(call.guard());
        if let Some(threads) = call.threads {
            reader = reader.threads(threads);
        }
        let file = Delivery::find(&self.field, call)?;
        let content = file.content(self.encoding, call).map_err(|error| error.at(&file.path))?;
        let input = match file.name() {
            Some(name) => content.input.named(&name),
            None => content.input,
        };

        let mut dataset = reader.read(input)?;
        let facts = &mut dataset.metadata_mut().source.facts;
        facts.insert("inputPath".into(), file.path.to_string().into());
        facts.insert("inputEncoding".into(), content.encoding.into());
        facts.insert("encodingSource".into(), content.decided_by.into());
        dataset.write("json", out).map(drop)
    }
}

register!(node FileExtractor);

/// A file as an earlier node delivered it.
struct Delivery<'a> {
    path: Path,
    value: RawJson<'a>,
    /// The objects that may describe the file, nearest first.
    notes: Vec<RawJson<'a>>,
}

impl<'a> Delivery<'a> {
    fn find(field: &Path, call: &Call<'a>) -> Result<Self> {
        let root = call.root_of(field)?;
        let (mut value, mut parent) = field.follow(root)?;
        let mut path = field.clone();
        let member = |key| Some((key, value.get(key).filter(|member| holds_file(key, *member))?));
        if let Some((key, member)) = FILE_KEYS.into_iter().find_map(member) {
            (path, parent, value) = (path.join(key), Some(value), member);
        } else if value.kind() != JsonKind::String {
            return Err(not_a_file(&path, value));
        }
        let notes = [parent, parent.and_then(|parent| parent.get("metadata")), root.get("_metadata")];
        Ok(Self { path, value, notes: notes.into_iter().flatten().collect() })
    }

    fn content(&self, setting: InputEncoding, call: &Call<'_>) -> Result<Content> {
        let stated = self.notes.iter().find_map(|note| InputEncoding::from_label(&note.get("encoding")?.as_str()?));
        match self.value.as_str() {
            Some(text) => Content::unwrap(text, setting, stated, call.guard()),
            None => Content::text(self.value.json().into(), "detected", call.guard()),
        }
    }

    fn name(&self) -> Option<String> {
        let stated = self.notes.iter().flat_map(|note| NAME_KEYS.iter().filter_map(|key| note.get(key)?.as_str()));
        stated.filter_map(|path| path.rsplit(['/', '\\']).next().map(str::to_owned)).find(|name| !name.is_empty())
    }
}

/// A REST node hands on a JSON response already parsed, and that is a JSON file all the same.
fn holds_file(key: &str, value: RawJson<'_>) -> bool {
    value.kind() == JsonKind::String || (key == "body" && matches!(value.kind(), JsonKind::Array | JsonKind::Object))
}

fn not_a_file(path: &Path, value: RawJson<'_>) -> Error {
    let texts = value.members().filter(|(_, member)| member.kind() == JsonKind::String);
    let hint = match texts.max_by_key(|(_, member)| member.json().len()) {
        Some((key, _)) => format!("set inputField to the file's content, such as {}", path.clone().join(&key)),
        None => "set inputField to the file's content: base64, a data: URL or text".to_owned(),
    };
    Error::new(ErrorKind::Input, format!("{path} is {}, not a file", value.kind())).with_hint(hint)
}

fn add_every_setting(schema: &mut Schema) {
    schema.insert("additionalProperties".into(), false.into());
    let Some(Json::Object(properties)) = schema.get_mut("properties") else { return };
    for group in groups() {
        if let Json::Object(settings) = group.schema()["properties"].take() {
            properties.extend(settings);
        }
    }
}
