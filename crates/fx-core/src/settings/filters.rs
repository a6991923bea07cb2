//! Settings that choose rows by their values.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::{ColumnRef, Scope, Settings};
use crate::register;

/// Which rows to keep.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct FilterSettings {
    /// Groups of conditions. A row is kept when every group holds.
    pub filter_groups: Vec<FilterGroup>,
}

impl Settings for FilterSettings {
    const TOPIC: &'static str = "Filters";
    const SCOPE: Scope = Scope::Everywhere;
}

register!(settings FilterSettings);

/// Conditions joined by one operator.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FilterGroup {
    /// Whether all conditions must hold, or any.
    #[serde(default)]
    pub op: GroupOp,
    /// The conditions. A group without any keeps every row.
    pub conditions: Vec<Condition>,
}

/// How a group joins its conditions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum GroupOp {
    /// All must hold.
    #[default]
    #[serde(alias = "AND")]
    And,
    /// One must hold.
    #[serde(alias = "OR")]
    Or,
}

/// A test of one column's value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Condition {
    /// A column of the file, kept or not, or a new name from `columns`.
    pub column: ColumnRef,
    /// The test.
    pub operator: Operator,
    /// What to compare with. For an ordering, a string is read in the column's number format, else plainly.
    #[serde(default)]
    #[schemars(extend("type" = ["string", "number", "boolean", "null"]))]
    pub value: Json,
    /// Compare text without regard to letter case.
    #[serde(default)]
    pub ignore_case: bool,
}

impl Condition {
    /// A condition that minds letter case.
    pub fn new(column: &str, operator: Operator, value: impl Into<Json>) -> Self {
        Self { column: column.into(), operator, value: value.into(), ignore_case: false }
    }
}

/// A test. Text tests see a number as plain digits, a date in ISO form and an empty value as `""`.
/// An empty value fails every ordering.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Operator {
    /// The text is the same.
    Equals,
    /// The text differs.
    NotEquals,
    /// The text holds the value.
    Contains,
    /// The text does not hold the value.
    NotContains,
    /// The text starts with the value.
    StartsWith,
    /// The text ends with the value.
    EndsWith,
    /// A regular expression matches somewhere in the text.
    Matches,
    /// Above the value: as numbers if both are, else as text.
    GreaterThan,
    /// Below the value.
    LessThan,
    /// Not below the value.
    GreaterOrEqual,
    /// Not above the value.
    LessOrEqual,
    /// There is no value.
    IsEmpty,
    /// There is a value.
    IsNotEmpty,
}
