//! Warnings about the rows around the header. Nothing here changes what is read.

use super::looks::{heads_typed_values, looks_like_data, runs, typed_columns, typed_sort};
use crate::scan::head::{HeadRow, Sort};
use crate::typing::words;

/// `doubtful_title` is the first row of a preamble that could also be the top of the table.
pub(super) fn about(
    doubtful_title: Option<&HeadRow>,
    header: &[HeadRow],
    data: &[HeadRow],
    is_typed: bool,
) -> Vec<String> {
    let mut warnings = Vec::new();
    if let (Some(title), [first, ..]) = (doubtful_title, header) {
        warnings.push(format!(
            "Row {} was taken for the header, but the table could also start at row {}; set startRow, or skipPreamble to false.",
            first.number + 1,
            title.number + 1
        ));
    }
    warnings.extend(typed_table_under_text(data).map(|row| another_table(row.number)));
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

pub(crate) fn another_table(row: u64) -> String {
    format!(
        "Another table starts at row {} and was read as part of the first; set endRow or startRow to read one.",
        row + 1
    )
}

/// The scan finds a second table by words in typed columns. Under a table of text it shows by its typed values.
fn typed_table_under_text(data: &[HeadRow]) -> Option<&HeadRow> {
    let mut runs = runs(data);
    let is_all_text = runs.next().is_some_and(|first| first.len() > 1 && typed_columns(first).is_empty());
    let header_of = |run: &'_ [HeadRow]| {
        (0..run.len().min(3)).find(|&row| run[row].cells.len() > 1 && heads_typed_values(&run[row], &run[row + 1..]))
    };
    runs.filter(|_| is_all_text).find_map(|run| Some(&run[header_of(run)?]))
}

/// Words over typed columns. One word alone must be a known unit, be in brackets or be all that
/// the row holds, since a first value of `pending` looks the same.
fn looks_like_units(row: &HeadRow, body: &[HeadRow]) -> bool {
    let over_typed: Vec<_> =
        row.cells.iter().filter(|cell| cell.sort == Sort::Words && typed_sort(cell.column, body).is_some()).collect();
    let is_unit = |text: &str| {
        words::is_unit(text) || matches!(text, "%" | "€" | "$" | "EUR" | "USD") || text.starts_with(['[', '('])
    };
    let units = over_typed.iter().filter(|cell| is_unit(cell.text.trim())).count();
    let is_all_there_is = row.cells.len() == over_typed.len() && row.cells[0].column > 0;
    units > 1 || (row.is_all_words() && (over_typed.len() > 1 || units > 0 || is_all_there_is))
}
