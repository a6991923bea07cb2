//! Settings that choose and rename columns.

use std::borrow::Cow;
use std::collections::HashSet;

use schemars::{JsonSchema, json_schema};
use serde::{Deserialize, Deserializer, Serialize};

use super::{Config, Scope, Settings};
use crate::error::quote;
use crate::{Error, Result, register};

/// Which columns to deliver. A column is referred to by name, by letter (`A`, `AA`) or by number, from 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ColumnSettings {
    /// What `columns` means.
    pub column_mode: ColumnMode,
    /// The columns to keep, drop or rename: each a reference, or `{"column": ..., "rename": ...}`.
    pub columns: Vec<ColumnChoice>,
    /// Under `columnMode: all`, the first column to keep.
    pub start_column: Option<ColumnRef>,
    /// Under `columnMode: all`, the last column to keep. 0 keeps all to the end.
    pub end_column: Option<ColumnRef>,
    /// Has no effect: the names are always reported in `headers`.
    pub include_headers: bool,
}

impl Default for ColumnSettings {
    fn default() -> Self {
        Self {
            column_mode: ColumnMode::All,
            columns: Vec::new(),
            start_column: None,
            end_column: None,
            include_headers: true,
        }
    }
}

/// What the list of `columns` means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum ColumnMode {
    /// Keep every column from `startColumn` to `endColumn`.
    #[default]
    All,
    /// Keep the listed columns, in the listed order.
    Include,
    /// Drop the listed columns.
    Exclude,
    /// Keep the listed columns, under their new names.
    Map,
    /// Keep every column, the listed ones under their new names.
    Rename,
}

/// One entry of `columns`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, deny_unknown_fields, expecting = r#"expected a column, or {"column": ..., "rename": ...}"#)]
pub enum ColumnChoice {
    /// A column under its own name.
    Plain(ColumnRef),
    /// A column with a new name.
    Renamed {
        /// The column in the file.
        column: ColumnRef,
        /// The name to deliver it under.
        #[serde(default)]
        rename: Option<String>,
    },
}

impl ColumnChoice {
    pub(crate) fn column(&self) -> &ColumnRef {
        let (Self::Plain(column) | Self::Renamed { column, .. }) = self;
        column
    }

    pub(crate) fn new_name(&self) -> Option<&str> {
        match self {
            Self::Renamed { rename: Some(name), .. } if !name.is_empty() => Some(name),
            _ => None,
        }
    }
}

impl From<&str> for ColumnChoice {
    fn from(column: &str) -> Self {
        Self::Plain(column.into())
    }
}

/// A column's name, letter or number. In a config it is a string or a number.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ColumnRef(pub String);

impl ColumnRef {
    /// A form leaves an unused field as an empty string.
    pub(crate) fn given(reference: &Option<Self>) -> Option<&Self> {
        reference.as_ref().filter(|reference| !reference.0.is_empty())
    }

    /// The position, from 0, that it means as a letter or as a number.
    pub(crate) fn position(&self) -> Option<usize> {
        let text = self.0.trim();
        let letter = |sum: usize, byte: u8| {
            byte.is_ascii_alphabetic().then(|| sum.checked_mul(26)?.checked_add(usize::from(byte & 0x1f)))?
        };
        let number = text.bytes().try_fold(0, letter).or_else(|| text.parse().ok());
        number?.checked_sub(1)
    }
}

impl From<&str> for ColumnRef {
    fn from(text: &str) -> Self {
        Self(text.to_owned())
    }
}

impl<'de> Deserialize<'de> for ColumnRef {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match serde_json::Value::deserialize(deserializer)? {
            serde_json::Value::String(text) => Ok(Self(text)),
            serde_json::Value::Number(number) => Ok(Self(number.to_string())),
            _ => Err(serde::de::Error::custom("expected a column's name, letter or number")),
        }
    }
}

impl JsonSchema for ColumnRef {
    fn schema_name() -> Cow<'static, str> {
        "ColumnRef".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        json_schema!({"type": ["string", "integer"]})
    }
}

impl Settings for ColumnSettings {
    const TOPIC: &'static str = "Columns";
    const SCOPE: Scope = Scope::Everywhere;

    fn check(&self, _: &Config) -> Result<()> {
        if self.column_mode != ColumnMode::All && self.columns.is_empty() {
            return Err(Error::config("columnMode needs at least one entry in columns")
                .with_hint("list the columns, or set columnMode to all"));
        }
        let mut seen = HashSet::new();
        match self.columns.iter().filter_map(ColumnChoice::new_name).find(|name| !seen.insert(*name)) {
            Some(name) => Err(Error::config(format!("columns: two columns are renamed to {}", quote(name)))
                .with_hint("give each column a name of its own")),
            None => Ok(()),
        }
    }
}

register!(settings ColumnSettings);
