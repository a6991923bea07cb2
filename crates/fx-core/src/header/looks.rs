//! What a row looks like, alone and beside the rows under it.

use crate::scan::head::{HeadCell, HeadRow, Sort};

/// How many rows under a row are taken for its body.
pub(super) const BODY_ROWS: usize = 20;

/// `# gain 10`, `#gain`, `#GAIN:,10` or `// rig 4`. Not `#id,name`, a column called `#`, or a value such as `#1`.
pub(super) fn is_comment(row: &HeadRow) -> bool {
    let (first, is_alone) = (&row.cells[0], row.cells.len() == 1);
    let rest = first.text.trim().strip_prefix('#').or_else(|| first.text.trim().strip_prefix("//"));
    let is_value = |rest: &str| rest.starts_with(|c: char| c.is_ascii_digit()) || first.sort == Sort::Nothing;
    first.column == 0
        && rest.is_some_and(|rest| !is_value(rest) && (is_alone || rest.starts_with([' ', '#']) || is_label(row)))
}

/// One cell that reads as a sentence or a label, not as a column's name.
pub(super) fn is_title(row: &HeadRow) -> bool {
    matches!(&row.cells[..], [cell] if is_sentence(cell) || is_label(row))
}

pub(super) fn is_sentence(cell: &HeadCell) -> bool {
    cell.text.split_whitespace().count() >= 3 || cell.text.contains(": ")
}

pub(super) fn is_label(row: &HeadRow) -> bool {
    row.cells[0].text.trim_end().ends_with([':', '='])
}

/// All words, or words and years.
pub(super) fn is_all_names(row: &HeadRow) -> bool {
    row.cells.iter().any(|cell| cell.sort == Sort::Words) && (row.is_all_words() || counts_years(row))
}

/// Statistics have a column a year: two or more typed cells, all years, in even steps.
fn counts_years(row: &HeadRow) -> bool {
    let year = |cell: &HeadCell| cell.text.trim().parse().ok().filter(|year: &i32| (1900..=2100).contains(year));
    let years: Option<Vec<_>> = row.cells.iter().filter(|cell| cell.sort.is_typed()).map(year).collect();
    years.is_some_and(|years| {
        years.len() > 1 && years.windows(2).all(|pair| (1..=10).contains(&(pair[1] - pair[0]).abs()))
    })
}

/// The stretches of rows without a gap.
pub(super) fn runs(rows: &[HeadRow]) -> impl Iterator<Item = &[HeadRow]> {
    rows.chunk_by(|above, below| above.line + 1 == below.line)
}

/// Whether a blank line follows every row, so that no gap means anything.
pub(super) fn is_double_spaced(rows: &[HeadRow]) -> bool {
    rows.len() > 2 && runs(rows).all(|run| run.len() == 1)
}

/// The rows down to the first gap that means something.
pub(super) fn first_run(rows: &[HeadRow]) -> &[HeadRow] {
    if runs(rows).all(|run| run.len() == 1) { rows } else { runs(rows).next().unwrap_or(rows) }
}

/// The sort that a column's values have in `body`, if most have one that is not words.
pub(super) fn typed_sort(column: usize, body: &[HeadRow]) -> Option<Sort> {
    let sorts = body.iter().take(BODY_ROWS).filter_map(|row| row.cell(column)).map(|cell| cell.sort);
    let sorts = sorts.filter(|sort| *sort != Sort::Nothing);
    let first = sorts.clone().find(|sort| sort.is_typed())?;
    (sorts.clone().filter(|sort| *sort == first).count() * 3 > sorts.count() * 2).then_some(first)
}

pub(super) fn typed_columns(body: &[HeadRow]) -> Vec<usize> {
    let cells = body.first().map_or(&[][..], |row| &row.cells);
    cells.iter().map(|cell| cell.column).filter(|&column| typed_sort(column, body).is_some()).collect()
}

/// All names, and at least one of them above typed values.
pub(super) fn heads_typed_values(row: &HeadRow, body: &[HeadRow]) -> bool {
    is_all_names(row)
        && row.cells.iter().any(|cell| cell.sort != Sort::Nothing && typed_sort(cell.column, body).is_some())
}

/// Whether no cell of the row is of another sort than a typed column of `body`.
pub(super) fn fits_types(row: &HeadRow, body: &[HeadRow]) -> bool {
    row.cells
        .iter()
        .all(|cell| cell.sort == Sort::Nothing || typed_sort(cell.column, body).is_none_or(|sort| sort == cell.sort))
}

/// Whether the row has typed values, and is typed wherever the rows under it are.
pub(super) fn looks_like_data(row: &HeadRow, body: &[HeadRow]) -> bool {
    let mut typed = row.cells.iter().filter(|cell| cell.sort.is_typed());
    match body {
        _ if counts_years(row) => false,
        [] => typed.count() * 2 >= row.cells.len(),
        _ => typed.any(|cell| typed_sort(cell.column, body) == Some(cell.sort)) && fits_types(row, body),
    }
}
