//! Where a table pushes its cells.

mod blocks;
mod shared;

use std::collections::HashMap;
use std::ops::Range;

use arrow_array::ArrayRef;

use super::Guard;
use crate::Result;
use crate::scan::block::{Block, RowMark};
use crate::scan::cell::{Cell, may_be_space};
use crate::scan::outline::{Carry, Outline, RowWarning, add_warning};
use crate::scan::{Receiver, ScanRules};
use crate::value::{Timestamp, Value};

/// Takes the cells of one part, row by row.
///
/// Push a row's cells in any order, then call [`Sink::end_row`]. Leave empty cells out. Pushing a
/// cell twice keeps the second. Nothing here allocates for a cell, and text is trimmed as the
/// settings say.
///
/// Methods that return a `Result` fail when a limit is passed, and also when the core has seen
/// enough. Either way, return the error from [`Table::scan`](super::Table::scan).
pub struct Sink<'a> {
    block: &'a mut Block,
    rules: &'a ScanRules<'a>,
    receiver: &'a mut dyn Receiver,
    outline: Outline,
    /// The rows to keep. It is narrower than everything only where the part's first row is known.
    window: Range<u64>,
    trim: bool,
    row_has_value: bool,
    /// Bytes of `block.text` that came from [`Sink::share`], and where the latest share starts.
    shared: Range<usize>,
    longest_value: usize,
    /// Warnings about the open row. They go if the row is carried, since the next part repeats them.
    row_warnings: Vec<String>,
    widest_column: usize,
    /// The column of each key that this part has met.
    keys: HashMap<String, usize>,
    rows_since_check: u32,
}

impl<'a> Sink<'a> {
    /// Text that may turn out to be a number, a date or a boolean, if its whole column does.
    #[inline]
    pub fn text(&mut self, column: usize, text: &str) {
        let text = self.trimmed(text);
        if !text.is_empty() {
            let span = self.store(text);
            self.push(column, Cell::Text(span));
        }
    }

    /// A value whose type the file stores. [`Value::Text`] stays text, and [`Value::DateTime`] is an instant.
    #[inline(always)]
    pub fn value(&mut self, column: usize, value: Value<'_>) {
        let value = if let Value::Text(text) = value { Value::Text(self.trimmed(text)) } else { value };
        Cell::with(
            value,
            self,
            Self::store,
            #[inline(always)]
            |sink, cell| sink.push(column, cell),
        );
    }

    /// A date and time as a clock on the wall showed them, which `sourceTimeZone` turns into an instant.
    #[inline]
    pub fn wall_clock(&mut self, column: usize, time: Timestamp) {
        self.push(column, Cell::WallClock(time.seconds, time.nanos));
    }

    /// An error cell such as `#N/A`: null, and counted in `cellErrors`. As text it shows `literal`.
    pub fn error(&mut self, column: usize, literal: &str) {
        let span = self.store(literal);
        self.push(column, Cell::Error(span));
    }

    /// A marker that stands for no value, such as a bare `NaN`: null, and counted in `nulledValues`.
    pub fn null_marker(&mut self, column: usize, literal: &str) {
        let span = self.store(literal);
        self.push(column, Cell::Marker(span));
    }

    /// Whether the column is wanted as the file shows it. If so, a format whose cells have
    /// display formats pushes the shown text with [`Sink::text`] in place of the stored value.
    #[inline]
    pub fn wants_shown_text(&self, column: usize) -> bool {
        self.rules.wants_shown_text(column)
    }

    /// The column of a record's field, for this part. `key` tells apart fields that share a `name`.
    ///
    /// This is a hash look-up, so remember the answer within a scan. A column exists from this call
    /// on, with or without values: a table with a fixed schema calls it for each column in each part.
    pub fn column(&mut self, key: &str, name: &str) -> Result<usize> {
        if let Some(&column) = self.keys.get(key) {
            return Ok(column);
        }
        let column = self.keys.len();
        self.guard().check_columns(column + 1)?;
        self.guard().check_value_size(name.len())?;
        self.keys.insert(key.to_owned(), column);
        self.outline.declare(key, name);
        Ok(column)
    }

    /// Ends the row. A row without cells is a blank row.
    #[inline]
    pub fn end_row(&mut self) -> Result<()> {
        let row = self.outline.next_row;
        if !self.window.contains(&row.index()) {
            self.leave_window(row)?;
        } else if self.row_has_value {
            self.block.rows.push(row);
        }
        self.row_has_value = false;
        self.outline.next_row = row.next();
        self.keep_row_warnings(row);
        self.rows_since_check += 1;
        if self.rows_since_check >= self.rules.rows_between_checks || self.block.filled.len() > 1024 {
            self.check()?;
        }
        Ok(())
    }

    /// Forgets the cells pushed since the last row ended, as for a record that the part cuts off.
    pub fn cancel_row(&mut self) {
        if std::mem::take(&mut self.row_has_value) {
            self.block.forget_open_row();
        }
    }

    /// Ends a physical row that is no part of the table, such as a comment or a rule.
    /// It is counted as skipped, and its cells are forgotten.
    pub fn drop_row(&mut self) -> Result<()> {
        self.cancel_row();
        if self.window.contains(&self.outline.next_row.index()) {
            self.outline.dropped.push(self.outline.next_row);
        }
        self.end_row()
    }

    /// Steps over `count` blank rows at no cost.
    pub fn skip_rows(&mut self, count: u64) {
        self.outline.next_row = self.outline.next_row.plus(count);
    }

    /// Says which row comes next, counted from 0 at the top of the table, for files that number their rows.
    /// A number that goes backwards is passed over with a warning, so that no row overwrites another.
    #[inline]
    pub fn seek_row(&mut self, row: u64) {
        let next_row = self.outline.next_row;
        if row < next_row.index() {
            self.warn("the file numbers its rows out of order, so they were taken in the order stored");
            return;
        }
        if next_row != RowMark::absolute(next_row.index()) {
            self.outline.latest_first_row = row - next_row.index();
        }
        self.outline.next_row = RowMark::absolute(row);
    }

    /// Pushes `rows` records at once, as one Arrow array for each column given.
    ///
    /// The arrays pass through as they are unless a setting changes their values. They may be of
    /// type `Null`, `Utf8`, `Boolean`, `Int64`, `Float64`, `Decimal128`, `Decimal256`, `Date32`,
    /// `Time64` or `Timestamp` in micro- or nanoseconds, or `Duration` in microseconds.
    /// A timestamp with a zone is an instant; one without follows `sourceTimeZone`.
    pub fn batch(&mut self, rows: usize, arrays: Vec<(usize, ArrayRef)>) -> Result<()> {
        self.flush()?;
        let first = self.outline.next_row;
        self.outline.next_row = first.plus(rows as u64);
        let position = |row: u64| row.saturating_sub(first.index()).min(rows as u64) as usize;
        let kept = position(self.window.start)..position(self.window.end);
        if !kept.is_empty() {
            self.block.rows.extend(first.plus(kept.start as u64).and_next(kept.len()));
            for (column, array) in arrays {
                self.block.set_array(column, array.slice(kept.start, kept.len()), self.trim, self.rules.guard)?;
            }
            self.flush()?;
        }
        if kept.end < rows { Err(self.stop()) } else { Ok(()) }
    }

    /// Warns about the current row. The core puts the row number in front of `warning`, and
    /// gives equal warnings one sentence with their count. Name the setting that settles it.
    pub fn warn(&mut self, warning: &str) {
        if !self.row_warnings.iter().any(|known| known == warning) {
            self.row_warnings.push(warning.to_owned());
        }
    }

    /// Hands the last `unread` bytes of a stream's part, an unfinished record, to the next part.
    ///
    /// `state` is whatever else the next scan must know. Leave it empty for the state at an ordinary
    /// record start, since only then can the next part's parallel scan stand.
    pub fn carry(&mut self, unread: usize, state: Vec<u8>) {
        self.cancel_row();
        if unread > 0 {
            self.row_warnings.clear();
        }
        self.outline.carry = Carry { unread, state };
    }

    /// Says that the table ends in this part, so later parts do not count.
    pub fn end_table(&mut self) {
        self.outline.ends_table = true;
    }

    /// The limits, deadline and cancel token.
    pub fn guard(&self) -> &'a Guard {
        self.rules.guard
    }

    pub(crate) fn rules(&self) -> &'a ScanRules<'a> {
        self.rules
    }

    /// Pushes a cell of another block, whose text is `text`.
    pub(crate) fn copy(&mut self, column: usize, mut cell: Cell, text: &str) {
        if let Some(span) = cell.span_mut() {
            *span = self.store(span.of(text));
        }
        self.push(column, cell);
    }

    pub(crate) fn adopt_warnings(&mut self, warnings: Vec<RowWarning<RowMark>>) {
        for RowWarning { text, first_row, count } in warnings {
            add_warning(&mut self.outline.warnings, &text, first_row, count);
        }
    }

    #[inline]
    fn keep_row_warnings(&mut self, row: RowMark) {
        if !self.row_warnings.is_empty() {
            for warning in self.row_warnings.drain(..).filter(|_| self.window.contains(&row.index())) {
                add_warning(&mut self.outline.warnings, &warning, row, 1);
            }
        }
    }

    #[inline(always)]
    fn push(&mut self, column: usize, cell: Cell) {
        self.row_has_value = true;
        let row = self.block.rows.len();
        match self.block.columns.get_mut(column) {
            Some(cells) if cells.len() == row && row > 0 => cells.push(cell),
            // Passing the cell to the call would make the compiler build it in memory on both paths.
            _ => {
                if let Some(cells) = self.cells_after_gap(column) {
                    cells.push(cell);
                }
            }
        }
    }

    /// Past the limit on columns the cell is dropped, and the next check fails the read.
    #[inline(never)]
    fn cells_after_gap(&mut self, column: usize) -> Option<&mut Vec<Cell>> {
        self.widest_column = self.widest_column.max(column);
        (column < self.rules.guard.limits.max_columns).then(|| self.block.pad(column))
    }

    #[inline]
    fn trimmed<'t>(&self, text: &'t str) -> &'t str {
        match text.as_bytes() {
            [first, .., last] if !self.trim || !(may_be_space(*first) | may_be_space(*last)) => text,
            _ if self.trim => text.trim(),
            _ => text,
        }
    }
}
