//! `_metadata`: every decision, count and warning of a read.

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::{Map, Value as Json};

/// What happened during a read. It serializes as the envelope's `_metadata`.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Metadata {
    /// Always true: a failed read is an [`Error`](crate::Error).
    pub success: bool,
    /// The `format` setting.
    pub format: String,
    /// The data rows in range, blank rows inside the table included.
    pub total_rows: u64,
    /// The rows left after filters and `skipEmptyRows`.
    pub filtered_rows: u64,
    /// The rows left after `maxRows`.
    pub returned_rows: u64,
    /// The delivered columns. They serialize as `headers` and `types`.
    #[serde(flatten, serialize_with = "headers_and_types")]
    pub columns: Vec<ColumnInfo>,
    /// What the file was and how it was read. Of several files, this is the first.
    pub source: SourceInfo,
    /// Each file, when several were read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<SourceInfo>,
    /// Where every row that was read went.
    pub row_counts: RowCounts,
    /// Whether the file holds more rows than [`Limits::row_cap`](crate::Limits::row_cap).
    #[serde(skip_serializing_if = "is_default")]
    pub truncated: bool,
    /// The cap that cut the table.
    #[serde(skip_serializing_if = "is_default")]
    pub truncated_at_rows: Option<u64>,
    /// Error cells, such as `#N/A`, delivered as null.
    #[serde(skip_serializing_if = "is_default")]
    pub cell_errors: u64,
    /// Values that kept their text because they do not convert to the type set for their column.
    #[serde(skip_serializing_if = "is_default")]
    pub unconverted_values: u64,
    /// Values to the right of the last column name.
    #[serde(skip_serializing_if = "is_default")]
    pub cells_beyond_header: u64,
    /// Markers for no value, such as `NaN` and the `nullValues`, delivered as null.
    #[serde(skip_serializing_if = "is_default")]
    pub nulled_values: u64,
    /// The first 100 values behind the four counts above.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub problems: Vec<Problem>,
    /// References in the config that match no column.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unresolved_columns: Vec<String>,
    /// Settings that were given but have no effect on this file.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ignored_options: Vec<IgnoredOption>,
    /// One sentence each, with the cause, the place and the setting that settles it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// What only some formats report, such as `sheetName` or `sourceRows`.
    #[serde(flatten)]
    pub details: Map<String, Json>,
}

/// One delivered column.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ColumnInfo {
    /// Its name, unique in the table.
    pub name: String,
    /// The type of its values.
    pub kind: ColumnKind,
    /// Whether fx added it (`_file`, `_sheet` or `_sourceRow`), so that the file lacks it.
    pub is_added: bool,
    pub(crate) added: Option<crate::output::emit::Added>,
}

/// The type of a column's values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ColumnKind {
    /// Text.
    Text,
    /// Whole numbers or fractions.
    Number,
    /// `true` and `false`.
    Boolean,
    /// Calendar days.
    Date,
    /// Instants, delivered in UTC.
    DateTime,
    /// Times of day.
    Time,
    /// Elapsed times.
    Duration,
    /// Values of more than one type.
    Mixed,
    /// No values.
    Empty,
}

impl ColumnKind {
    /// The name that `_metadata.types` uses.
    pub fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Number => "number",
            Self::Boolean => "boolean",
            Self::Date => "date",
            Self::DateTime => "datetime",
            Self::Time => "time",
            Self::Duration => "duration",
            Self::Mixed => "mixed",
            Self::Empty => "empty",
        }
    }
}

/// What one file was and how it was read.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SourceInfo {
    /// The name of the file.
    #[serde(skip_serializing_if = "is_default")]
    pub file_name: Option<String>,
    /// What the file is and what it was saved as, in words.
    pub container: String,
    /// The id of the format that read it.
    pub detected_format: String,
    /// That format in words.
    pub detected_as: String,
    /// The physical row where the header starts.
    #[serde(skip_serializing_if = "is_default")]
    pub header_row: Option<u64>,
    /// The title lines that were skipped above the header.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub preamble: Vec<String>,
    /// The sheets read, for a workbook.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sheets: Vec<SheetInfo>,
    /// The other facts, such as `textEncoding`, `delimiter`, `numberFormat` and `dateOrder`.
    #[serde(flatten)]
    pub facts: Map<String, Json>,
    /// Each decision with its reason.
    pub decisions: Vec<Decision>,
}

/// One sheet that was read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SheetInfo {
    /// Its name.
    pub name: String,
    /// The physical row where its header starts.
    #[serde(skip_serializing_if = "is_default")]
    pub header_row: Option<u64>,
    /// Its data rows in range.
    pub rows: u64,
}

/// The value that a read used for one setting.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Decision {
    /// The setting that overrides this decision, spelled as in a config.
    pub setting: String,
    /// The value used, as that setting would give it.
    pub value: Json,
    /// Where the value came from.
    pub basis: Basis,
    /// The evidence, in words.
    pub reason: String,
}

/// Where a decision came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Basis {
    /// The config set it.
    Setting,
    /// A byte-order mark shows it.
    Bom,
    /// The file states it.
    Declared,
    /// The content shows it.
    Detected,
}

/// Where every row went. The counts add up to the physical rows read, which end at `endRow`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct RowCounts {
    /// Rows of column names.
    pub header: u64,
    /// Rows above the header or above `startRow`, blank or not.
    pub preamble: u64,
    /// Comments, rules and page headers that the format dropped, and `skipRowsAfterHeader`.
    pub skipped: u64,
    /// Empty rows that were dropped, inside the table and after it.
    pub blank: u64,
    /// Rows that `skipFooterRows` dropped.
    pub footer: u64,
    /// Rows that a filter dropped.
    pub filtered: u64,
    /// Rows past `maxRows`.
    pub cut: u64,
    /// Rows in the result.
    pub delivered: u64,
}

/// One value that was not delivered as the file holds it, or not where its header says.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Problem {
    /// Its physical row, or its record number.
    pub row: u64,
    /// Its column's name.
    pub column: String,
    /// Its text.
    pub value: String,
    /// What happened to it.
    pub reason: String,
    /// Its sheet, when several were read.
    #[serde(skip_serializing_if = "is_default")]
    pub sheet: Option<String>,
    /// Its file, when several were read.
    #[serde(skip_serializing_if = "is_default")]
    pub file: Option<String>,
}

/// A setting that was given but has no effect.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct IgnoredOption {
    /// The setting, spelled as in a config.
    pub option: String,
    /// Why it has no effect.
    pub reason: String,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn headers_and_types<S: Serializer>(columns: &[ColumnInfo], serializer: S) -> Result<S::Ok, S::Error> {
    struct Types<'a>(&'a [ColumnInfo]);
    impl Serialize for Types<'_> {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.collect_map(self.0.iter().map(|column| (&column.name, column.kind)))
        }
    }
    let mut map = serializer.serialize_map(Some(2))?;
    map.serialize_entry("headers", &columns.iter().map(|column| &column.name).collect::<Vec<_>>())?;
    map.serialize_entry("types", &Types(columns))?;
    map.end()
}
