//! Cells as ranges of a text that is copied in once.

use std::ops::Range;

use super::Sink;
use crate::Result;
use crate::scan::cell::{Cell, Shared};

impl Sink<'_> {
    /// Copies a whole part's text in once, so that [`Sink::shared_text`] need not copy each cell.
    pub fn share(&mut self, text: &str) {
        self.block.overflowed |= self.block.text.len() + text.len() > i32::MAX as usize;
        self.block.text.reserve(text.len() + 4096);
        let start = self.block.text.len();
        self.block.text.push_str(text);
        self.shared = start..self.block.text.len();
    }

    /// As [`Sink::text`], for a range of the text last given to [`Sink::share`].
    #[inline(always)]
    pub fn shared_text(&mut self, column: usize, range: Range<usize>) {
        if let Some(span) = Shared::of(&self.block.text, &self.shared, self.trim).span(range) {
            self.push(column, Cell::Text(span));
        }
    }

    /// Pushes and ends whole rows of shared text, column by column, which is faster than cell by cell.
    ///
    /// `range_of(row, column)` is a cell's range, as for [`Sink::shared_text`]. Where it is `None`,
    /// `push_other(row, column, sink)` must push that one cell itself.
    #[inline(always)]
    pub fn shared_rows(
        &mut self,
        (rows, width): (usize, usize),
        range_of: impl Fn(usize, usize) -> Option<Range<usize>> + Copy,
        mut push_other: impl FnMut(usize, usize, &mut Self),
    ) -> Result<()> {
        self.guard().check_columns(width)?;
        let mut first = 0;
        while first < rows {
            // Only rows that are sure to be kept go column by column.
            let (next, shared) = (self.outline.next_row.index(), Shared::of(&self.block.text, &self.shared, self.trim));
            let in_window = if self.window.contains(&next) { self.window.end - next } else { 0 };
            let most = in_window.min(self.rules.most_block_rows as u64) as usize;
            let has_value = |row: &usize| {
                (0..width).any(|column| range_of(*row, column).and_then(|range| shared.span(range)).is_some())
            };
            let count = (first..rows).take(most).take_while(has_value).count();
            if count > 2 {
                self.fill_columns(first..first + count, width, range_of, &mut push_other)?;
                first += count;
                continue;
            }
            for column in 0..width {
                match range_of(first, column) {
                    Some(range) => self.shared_text(column, range),
                    None => push_other(first, column, self),
                }
            }
            self.end_row()?;
            first += 1;
        }
        Ok(())
    }

    #[inline(always)]
    fn fill_columns(
        &mut self,
        rows: Range<usize>,
        width: usize,
        range_of: impl Fn(usize, usize) -> Option<Range<usize>> + Copy,
        push_other: &mut dyn FnMut(usize, usize, &mut Self),
    ) -> Result<()> {
        let (base, first, mut others) = (self.block.rows.len(), rows.start, Vec::new());
        for column in 0..width {
            self.block.pad(column);
            let (shared, cells) =
                (Shared::of(&self.block.text, &self.shared, self.trim), &mut self.block.columns[column]);
            cells.resize(base + rows.len(), Cell::Empty);
            shared.fill(&mut cells[base..], move |row| range_of(first + row, column), &mut |row| {
                others.push((row, column))
            });
        }
        self.block.rows.extend(self.outline.next_row.and_next(rows.len()));
        self.outline.next_row = self.outline.next_row.plus(rows.len() as u64);
        for (row, column) in others {
            // It lands in the open row, and moves up from there.
            push_other(first + row, column, self);
            let cells = &mut self.block.columns[column];
            if cells.len() > base + rows.len() {
                cells.swap_remove(base + row);
            }
        }
        self.row_has_value = false;
        self.check()
    }
}
