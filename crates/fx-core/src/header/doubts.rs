//! Warnings about the rows around the header. Nothing here changes what is read.

use super::preamble::{looks_like_data, typed_sort};
use crate::scan::head::{HeadRow, Sort};
use crate::typing::words;

pub(super) fn about(header: &[HeadRow], data: &[HeadRow], is_typed: bool) -> Vec<String> {
    let mut warnings = Vec::new();
    if let [row] = header
        && looks_like_data(row, data)
    {
        warnings.push(format!(
            "Row {} was taken for the header but looks like data; if the table has no header, set hasHeaders to false.",
            row.number + 1
        ));
    }
    if let [row, body @ ..] = data
        && is_typed
        && looks_like_units(row, body)
    {
        warnings.push(format!(
            "Row {} looks like units or a second header row, and keeps its columns as text; set skipRowsAfterHeader to 1, or raise headerRows.",
            row.number + 1
        ));
    }
    warnings
}

/// Words over every typed column that the row reaches. One word alone must be a known unit or in
/// brackets, since a first value of `pending` looks the same.
fn looks_like_units(row: &HeadRow, body: &[HeadRow]) -> bool {
    let over_typed =
        row.cells.iter().filter(|cell| cell.sort == Sort::Words && typed_sort(cell.column, body).is_some());
    let is_unit = |text: &str| {
        words::is_unit(text) || matches!(text, "%" | "€" | "$" | "EUR" | "USD") || text.starts_with(['[', '('])
    };
    row.is_all_words()
        && (over_typed.clone().count() > 1 || over_typed.into_iter().any(|cell| is_unit(cell.text.trim())))
}
