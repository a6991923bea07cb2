//! Settings, declared once. A declaration yields the validation, the flag, the schema and the reference.

mod columns;
mod config;
mod file;
mod filters;
mod rows;
mod values;

pub use columns::{ColumnChoice, ColumnMode, ColumnRef, ColumnSettings};
pub use config::Config;
pub(crate) use config::{tidy, unknown_key};
pub use file::{FileSettings, RecordSettings, TextSettings};
pub use filters::{Condition, FilterGroup, FilterSettings, GroupOp, Operator};
pub use rows::{HeaderMatch, HeaderSettings, RangeMode, RowSettings};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value as Json};
pub use values::{ColumnType, DateFormat, NumberFormat, SetType, ValueSettings, ValueTypes};

use crate::Result;
use crate::report::to_json;

/// A group of settings: a struct with `#[serde(default, rename_all = "camelCase")]`, whose fields
/// are the keys of a config and whose doc comments are the reference.
///
/// Register it with [`register!`](crate::register). Every field must serialize, an unset one as null.
pub trait Settings: Default + Serialize + DeserializeOwned + JsonSchema + 'static {
    /// The heading of the group in `--help` and in the reference.
    const TOPIC: &'static str;

    /// Which reads the group applies to.
    const SCOPE: Scope = Scope::Format;

    /// Refuses values that parse but make no sense, before any byte is read.
    /// `config` is the whole config, for rules that involve another group.
    fn check(&self, config: &Config) -> Result<()> {
        let _ = config;
        Ok(())
    }
}

/// Which reads a group of settings applies to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    /// All of them.
    Everywhere,
    /// Those of a grid, whose header the core finds.
    Grid,
    /// Those of a format that lists the topic in [`FormatInfo::topics`](crate::plugin::FormatInfo::topics).
    Format,
    /// None: it is for a writer.
    Output,
}

/// A registered group of [`Settings`], without its type.
#[derive(Debug)]
pub struct Group {
    /// See [`Settings::TOPIC`].
    pub topic: &'static str,
    /// See [`Settings::SCOPE`].
    pub scope: Scope,
    defaults: fn() -> Json,
    schema: fn() -> Json,
    /// Parses some of the group's keys, and gives all of them back in their normal spelling.
    normalize: fn(Json) -> serde_json::Result<Json>,
    check: fn(&Config) -> Result<()>,
}

inventory::collect!(Group);

impl Group {
    /// The registry's entry for `S`.
    pub const fn of<S: Settings>() -> Self {
        Self {
            topic: S::TOPIC,
            scope: S::SCOPE,
            defaults: || to_json(S::default()),
            schema: schema_of::<S>,
            normalize: |given| serde_json::from_value::<S>(given).map(to_json),
            check: |config| config.get::<S>().check(config),
        }
    }

    /// Each key of the group with its default.
    pub fn defaults(&self) -> Map<String, Json> {
        into_object((self.defaults)())
    }

    /// The group as a JSON Schema object, without references.
    pub fn schema(&self) -> Json {
        (self.schema)()
    }
}

/// Every registered group, by scope and then by topic.
pub fn groups() -> Vec<&'static Group> {
    let mut groups: Vec<_> = inventory::iter::<Group>.into_iter().collect();
    groups.sort_by_key(|group| (group.scope, group.topic));
    groups
}

/// The JSON Schema of a type, without references.
pub(crate) fn schema_of<T: JsonSchema>() -> Json {
    let settings =
        schemars::generate::SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<T>().to_value()
}

fn into_object(value: Json) -> Map<String, Json> {
    match value {
        Json::Object(object) => object,
        _ => Map::new(),
    }
}
