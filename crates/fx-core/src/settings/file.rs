//! Settings about the file as a whole, and those that several formats share.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Config, Scope, Settings};
use crate::error::quote;
use crate::plugin::formats;
use crate::{Error, Result, register};

/// What the file is, and how strictly to read it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct FileSettings {
    /// The family of formats to accept. `auto` accepts all. The bytes decide either way, and a file
    /// of another family is refused with what it is.
    #[schemars(extend("enum" = families()))]
    pub format: String,
    /// The entry of a zip archive to read.
    pub archive_entry: Option<String>,
    /// Fail on any warning.
    pub strict: bool,
    /// Fail unless columns of these names exist.
    pub required_columns: Vec<String>,
}

impl Default for FileSettings {
    fn default() -> Self {
        Self { format: "auto".into(), archive_entry: None, strict: false, required_columns: Vec::new() }
    }
}

impl Settings for FileSettings {
    const TOPIC: &'static str = "File";
    const SCOPE: Scope = Scope::Everywhere;

    fn check(&self, _: &Config) -> Result<()> {
        let families = families();
        if families.contains(&self.format.as_str()) {
            return Ok(());
        }
        Err(Error::config(format!("format: there is no format {}", quote(&self.format)))
            .with_hint(format!("set format to one of: {}", families.join(", "))))
    }
}

register!(settings FileSettings);

fn families() -> Vec<&'static str> {
    let mut families: Vec<_> = formats().iter().map(|format| format.info().family).collect();
    families.sort_unstable();
    families.dedup();
    families.insert(0, "auto");
    families
}

/// How the bytes of a text file become characters.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct TextSettings {
    /// The character encoding, by any WHATWG label: `utf-8`, `utf-16le`, `windows-1250`, `shift_jis` and so on.
    /// `auto` follows a byte-order mark, then a declared charset, then the content.
    pub text_encoding: String,
}

impl Default for TextSettings {
    fn default() -> Self {
        Self { text_encoding: "auto".into() }
    }
}

impl TextSettings {
    pub(crate) fn encoding(&self) -> Option<&'static encoding_rs::Encoding> {
        encoding_rs::Encoding::for_label_no_replacement(self.text_encoding.as_bytes())
    }
}

impl Settings for TextSettings {
    const TOPIC: &'static str = "Text encoding";

    fn check(&self, _: &Config) -> Result<()> {
        if matches!(self.text_encoding.as_str(), "auto" | "") || self.encoding().is_some() {
            return Ok(());
        }
        Err(Error::config(format!("textEncoding: there is no encoding {}", quote(&self.text_encoding)))
            .with_hint("use auto or a WHATWG label, such as utf-8, utf-16le or windows-1250"))
    }
}

register!(settings TextSettings);

/// Where the records of a nested document are.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct RecordSettings {
    /// In JSON, the dotted path to the list of records (`data.items`). In XML, the element that is one
    /// record: `row`, `rows/row`, or `/export/rows/row` from the root. Unset, fx finds the records.
    pub record_path: Option<String>,
}

impl Settings for RecordSettings {
    const TOPIC: &'static str = "Nested records";
}

register!(settings RecordSettings);
