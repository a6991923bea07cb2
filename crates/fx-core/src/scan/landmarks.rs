//! Rows below the header that are not data: the header again, or the header of another table.
//! They are found while a block is in cache, and only ever raise a warning unless a setting says more.

use super::block::{Block, RowMark};
use super::cell::Cell;
use super::head::Sort;
use crate::value::Value;

/// Only so many stretches of rows are looked at, so a file with a blank line after every row costs nothing.
pub(crate) const MOST_RUNS: usize = 200;

/// A title or two may stand between a blank row and the header under it.
const TITLE_ROWS: u64 = 2;

/// What to compare rows with.
#[derive(Clone, Default)]
pub(crate) struct Lookout {
    /// The cells of the header's last row.
    pub header: Vec<(usize, String)>,
    /// The columns that hold numbers, dates or booleans at the top of the table, in order.
    pub typed_columns: Vec<usize>,
}

impl Lookout {
    /// The rows of the block that repeat the header. One name alone could be a value.
    pub fn repeated_headers(&self, block: &Block) -> Vec<usize> {
        let [(first, name), _, ..] = &self.header[..] else { return Vec::new() };
        let holds = |row, column, name: &str| matches!(block.cell(row, column).value(&block.text), Value::Text(text) if text.trim() == name);
        let cells = block.columns.get(*first).map_or(&[][..], Vec::as_slice).iter().copied().enumerate();
        let (text, length, initial) = (block.text.as_bytes(), name.len(), name.as_bytes()[0]);
        let candidates = cells.filter(|(_, cell)| {
            matches!(cell, Cell::Text(span) | Cell::Literal(span) if (span.len() == length) & (text[span.start()] == initial))
        });
        candidates
            .map(|(row, _)| row)
            .filter(|&row| self.header.iter().all(|(column, name)| holds(row, *column, name)))
            .collect()
    }

    /// The rows near the start of `run`, a stretch of the block's rows without a gap, that look like a header:
    /// two or more cells, all words, some in columns that were typed above.
    pub fn header_like<'a>(
        &'a self,
        block: &'a Block,
        run: std::ops::Range<usize>,
    ) -> impl Iterator<Item = RowMark> + 'a {
        let looks_like_header = move |&row: &usize| {
            block.row(row).all(|(_, cell)| Sort::of(cell, &block.text) == Sort::Words)
                && block.row(row).count() >= 2
                && block.row(row).any(|(column, _)| self.typed_columns.binary_search(&column).is_ok())
        };
        run.take(TITLE_ROWS as usize + 1).filter(looks_like_header).map(|row| block.rows[row])
    }
}

/// The first header-like row that follows a gap and has a row under it. `runs` are the table's first stretches.
pub(crate) fn second_table(runs: &[std::ops::Range<u64>], header_like: &[u64]) -> Option<u64> {
    let follows_gap = |row: u64| {
        runs.iter().skip(1).any(|run| run.contains(&row) && row - run.start <= TITLE_ROWS && row + 1 < run.end)
    };
    header_like.iter().copied().find(|&row| follows_gap(row))
}
