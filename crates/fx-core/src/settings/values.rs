//! Settings that say how text becomes values.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ColumnRef, Scope, Settings};
use crate::register;

/// How values are typed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ValueSettings {
    /// Whether to deliver typed values or text.
    pub value_types: ValueTypes,
    /// Types for single columns, in either mode. A value that does not convert keeps its text and is counted.
    pub column_types: Vec<ColumnType>,
    /// How numbers are written in text.
    pub number_format: NumberFormat,
    /// The order of day, month and year in text, with any of `/`, `.` and `-` between them.
    /// Dates that start with the year or spell the month are always read.
    pub date_format: DateFormat,
    /// The IANA zone, such as `Europe/Istanbul`, of date-times that state no offset. All are delivered in UTC.
    pub source_time_zone: String,
    /// Texts that mean no value, in every column. They are counted in `nulledValues`.
    pub null_values: Vec<String>,
    /// Trim white space around every value.
    pub trim_whitespace: bool,
    /// Has no effect: `valueTypes` decides.
    pub preserve_types: bool,
}

impl Default for ValueSettings {
    fn default() -> Self {
        Self {
            value_types: ValueTypes::Auto,
            column_types: Vec::new(),
            number_format: NumberFormat::Auto,
            date_format: DateFormat::Auto,
            source_time_zone: "UTC".into(),
            null_values: Vec::new(),
            trim_whitespace: true,
            preserve_types: true,
        }
    }
}

impl Settings for ValueSettings {
    const TOPIC: &'static str = "Values";
    const SCOPE: Scope = Scope::Everywhere;
}

register!(settings ValueSettings);

/// Whether to deliver typed values or text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum ValueTypes {
    /// Stored types are kept, and a column of text is typed when every value fits.
    #[default]
    Auto,
    /// Every value is the text that the file shows.
    Text,
}

/// How numbers are written in text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum NumberFormat {
    /// Each column decides from its values, else follows the file.
    #[default]
    Auto,
    /// `1,234.56`
    DecimalPoint,
    /// `1.234,56`
    DecimalComma,
    /// `1 234,56`
    SpaceGrouped,
}

/// The order of day, month and year in text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum DateFormat {
    /// Each column decides from its values, else follows the file.
    #[default]
    #[serde(rename = "auto")]
    Auto,
    /// Day first.
    #[serde(rename = "DD/MM/YYYY")]
    DayFirst,
    /// Month first.
    #[serde(rename = "MM/DD/YYYY")]
    MonthFirst,
    /// Year first.
    #[serde(rename = "YYYY-MM-DD")]
    YearFirst,
    /// Day first.
    #[serde(rename = "DD.MM.YYYY")]
    DayFirstDotted,
}

/// The type of one column.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ColumnType {
    /// A column of the file, kept or not.
    pub column: ColumnRef,
    /// Its type.
    #[serde(rename = "type")]
    pub kind: SetType,
    /// For a date, date-time or time: a strftime pattern such as `%d.%m.%y`, or `excel`, `unix` or `unixMillis`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pattern: Option<String>,
}

impl ColumnType {
    /// A type without a pattern.
    pub fn new(column: &str, kind: SetType) -> Self {
        Self { column: column.into(), kind, pattern: None }
    }
}

/// A type that `columnTypes` can set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum SetType {
    /// What the cell shows.
    Text,
    /// A number, also with leading zeros, a currency or a percent sign (`4.5%` is 0.045).
    Number,
    /// `true` and `false`, also as 1 and 0, yes and no, y and n.
    Boolean,
    /// A calendar day.
    Date,
    /// An instant.
    DateTime,
    /// A time of day.
    Time,
}
