//! Settings that say which rows are the table.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ColumnRef, Config, Scope, Settings};
use crate::{Error, Result, register};

/// Which rows to read. A row's number is the one a spreadsheet would show; for records it counts records.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct RowSettings {
    /// The row where the table starts: its header row, if it has one. Header search overrides it.
    #[schemars(range(min = 1))]
    pub start_row: u64,
    /// The last row to read. 0 reads to the end.
    pub end_row: u64,
    /// The most rows to deliver, after filters. 0 delivers all.
    pub max_rows: u64,
    /// How many rows with a value to drop from the end, such as a totals line.
    pub skip_footer_rows: u64,
    /// Drop rows whose kept columns are all empty.
    pub skip_empty_rows: bool,
    /// Add `_sourceRow`, the row's number in the file, and for a workbook `_sheet`.
    pub include_row_source: bool,
}

impl Default for RowSettings {
    fn default() -> Self {
        Self {
            start_row: 1,
            end_row: 0,
            max_rows: 0,
            skip_footer_rows: 0,
            skip_empty_rows: true,
            include_row_source: false,
        }
    }
}

impl Settings for RowSettings {
    const TOPIC: &'static str = "Rows";
    const SCOPE: Scope = Scope::Everywhere;

    fn check(&self, _: &Config) -> Result<()> {
        let Self { start_row, end_row, .. } = *self;
        if start_row == 0 {
            return Err(Error::config("startRow: rows count from 1").with_hint("set startRow to 1 or more"));
        }
        if end_row != 0 && end_row < start_row {
            return Err(Error::config(format!("endRow {end_row} is above startRow {start_row}"))
                .with_hint("set endRow to startRow or more, or to 0 to read to the end"));
        }
        Ok(())
    }
}

register!(settings RowSettings);

/// Where the column names of a text file, a sheet or a web page's table are.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct HeaderSettings {
    /// Whether the table starts with column names. If not, they are `_column_1`, `_column_2` and so on.
    pub has_headers: bool,
    /// How many rows make the header. A column's name is its texts joined with a space.
    #[schemars(range(min = 1, max = 10))]
    pub header_rows: u64,
    /// How to find the table.
    pub range_mode: RangeMode,
    /// Under `rangeMode: auto`, skip title, comment and label lines above the header.
    pub skip_preamble: bool,
    /// The header is the first row that holds this text, in any letter case.
    pub header_search_text: Option<String>,
    /// The one column to search, by letter or number.
    pub header_search_column: Option<ColumnRef>,
    /// How `headerSearchText` must match a cell.
    pub header_search_match: HeaderMatch,
    /// How many rows to drop under the header, such as a row of units.
    pub skip_rows_after_header: u64,
    /// Drop later rows that repeat the header, as in a paged or joined export.
    pub skip_repeated_headers: bool,
    /// Trim column names, and name blank ones `_column_N`. Repeated names get `_2`, `_3` either way.
    pub normalize_headers: bool,
    /// Copy a merged cell's value into every cell that it covers. In the header that always happens.
    pub fill_merged_cells: bool,
}

/// How to find the table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum RangeMode {
    /// At the first row that heads a table, unless `startRow` or `headerSearchText` is set.
    #[default]
    Auto,
    /// At `startRow`.
    Manual,
    /// At the row that holds `headerSearchText`.
    HeaderSearch,
}

/// How `headerSearchText` must match a cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum HeaderMatch {
    /// Anywhere in the cell.
    #[default]
    Contains,
    /// The whole trimmed cell.
    Exact,
}

impl Default for HeaderSettings {
    fn default() -> Self {
        Self {
            has_headers: true,
            header_rows: 1,
            range_mode: RangeMode::Auto,
            skip_preamble: true,
            header_search_text: None,
            header_search_column: None,
            header_search_match: HeaderMatch::Contains,
            skip_rows_after_header: 0,
            skip_repeated_headers: false,
            normalize_headers: true,
            fill_merged_cells: false,
        }
    }
}

impl HeaderSettings {
    /// The text to search for, trimmed, if there is any.
    pub fn search_text(&self) -> Option<&str> {
        self.header_search_text.as_deref().map(str::trim).filter(|text| !text.is_empty())
    }
}

impl Settings for HeaderSettings {
    const TOPIC: &'static str = "Header";
    const SCOPE: Scope = Scope::Grid;

    fn check(&self, _: &Config) -> Result<()> {
        if !(1..=10).contains(&self.header_rows) {
            return Err(Error::config(format!("headerRows is {}, and must be 1 to 10", self.header_rows))
                .with_hint("for a table without a header, set hasHeaders to false"));
        }
        if self.range_mode == RangeMode::HeaderSearch && self.search_text().is_none() {
            return Err(Error::config("rangeMode headerSearch needs headerSearchText")
                .with_hint("set headerSearchText to the name of one column"));
        }
        match ColumnRef::given(&self.header_search_column) {
            Some(column) if column.position().is_none() => {
                Err(Error::config(format!("headerSearchColumn: {:?} is no column letter or number", column.0))
                    .with_hint("use a letter such as B, or a number such as 2"))
            }
            _ => Ok(()),
        }
    }
}

register!(settings HeaderSettings);
