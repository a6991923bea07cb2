//! Where a table pushes its cells.

use std::ops::Range;

use arrow_array::ArrayRef;

use super::Guard;
use crate::scan::block::{Block, PADDING, RowMark};
use crate::scan::cell::{Cell, Shared, Span, may_be_space};
use crate::scan::outline::{Carry, Outline, RowWarning, add_warning};
use crate::scan::{Receiver, ScanRules};
use crate::value::{Timestamp, Value};
use crate::{Error, ErrorKind, Result};

/// A block is handed over at this many cells, while it still fits a core's cache,
/// unless the table is so wide that the block would hold too few rows to be worth a batch.
const BLOCK_CELLS: usize = 128 << 10;
const BLOCK_ROWS: usize = 1024;
const MOST_BLOCK_CELLS: usize = 1 << 20;
const MOST_BLOCK_TEXT: usize = 8 << 20;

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
    keys: std::collections::HashMap<String, usize>,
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

    #[inline]
    fn store(&mut self, text: &str) -> Span {
        let start = self.block.text.len();
        if start - self.shared.end + text.len() > MOST_BLOCK_TEXT {
            return self.store_large(text);
        }
        self.block.text.push_str(text);
        Span::new(start, text.len())
    }

    #[cold]
    fn store_large(&mut self, text: &str) -> Span {
        self.rows_since_check = u32::MAX - 1;
        self.longest_value = self.longest_value.max(text.len());
        let start = self.block.text.len();
        // One row may repeat a long shared string many times. Past the allowance the text is
        // dropped, and the check at the end of the row fails the read.
        if (start + text.len()) as u64 > self.most_block_text() {
            self.block.overflowed = true;
            return Span::new(0, 0);
        }
        self.block.text.push_str(text);
        Span::new(start, text.len())
    }

    /// Arrow addresses the text of an array with 31 bits.
    fn most_block_text(&self) -> u64 {
        self.guard().unpack_allowance().min(i32::MAX as u64)
    }

    #[cold]
    fn leave_window(&mut self, row: RowMark) -> Result<()> {
        let had_value = self.row_has_value;
        self.cancel_row();
        if row.index() >= self.window.end {
            self.row_warnings.clear();
            self.outline.next_row = row.next();
            self.outline.first_past_window = had_value.then_some(row.index());
            if had_value || !self.rules.looks_past_window {
                return Err(self.stop());
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn check(&mut self) -> Result<()> {
        self.rows_since_check = 0;
        self.check_limits()?;
        let (rows, block) = (self.block.rows.len(), &self.block);
        let cells = rows * block.filled.len();
        let is_full = (cells >= BLOCK_CELLS && rows >= BLOCK_ROWS)
            || cells >= MOST_BLOCK_CELLS
            || block.text.len() - self.shared.end >= MOST_BLOCK_TEXT / 2
            || rows >= self.rules.most_block_rows;
        if is_full { self.flush() } else { Ok(()) }
    }

    fn check_limits(&self) -> Result<()> {
        let guard = self.guard();
        guard.check_columns(self.widest_column.saturating_add(1))?;
        guard.check_value_size(self.longest_value)?;
        if self.block.overflowed {
            guard.check_unpacked(self.most_block_text() + 1)?;
            return Err(Error::new(ErrorKind::TooLarge, "one row holds more than 2 GiB of text"));
        }
        guard.check_time()
    }

    fn flush(&mut self) -> Result<()> {
        self.check_limits()?;
        if self.block.text.len() > self.guard().limits.max_value_size {
            self.guard().check_value_size(self.block.longest_text())?;
        }
        let mut wants_more = true;
        if !self.block.rows.is_empty() {
            self.block.seal();
            wants_more = self.receiver.receive(self.block, &self.outline.columns)?;
        }
        self.block.clear(self.shared.end);
        if wants_more { Ok(()) } else { Err(self.stop()) }
    }

    fn stop(&mut self) -> Error {
        self.outline.was_stopped = true;
        Error::new(ErrorKind::Timeout, "the core has read enough of this part")
    }

    /// Scans one part into `receiver`. `first_row` is the number of the part's first row, if that is known.
    pub(crate) fn run(
        rules: &ScanRules<'_>,
        first_row: Option<u64>,
        block: &mut Block,
        receiver: &mut dyn Receiver,
        scan: impl FnOnce(&mut Sink<'_>) -> Result<()>,
    ) -> Result<Outline> {
        block.clear(0);
        block.text.push_str(PADDING);
        let mut sink = Sink {
            block,
            rules,
            receiver,
            outline: Outline::starting_at(first_row.map_or(RowMark::relative(0), RowMark::absolute)),
            window: if first_row.is_some() { rules.window.clone() } else { 0..u64::MAX },
            trim: rules.trim,
            row_has_value: false,
            shared: PADDING.len()..PADDING.len(),
            longest_value: 0,
            row_warnings: Vec::new(),
            widest_column: 0,
            keys: Default::default(),
            rows_since_check: 0,
        };
        let scanned = super::contain_panic(|| scan(&mut sink));
        let was_stopped = std::mem::take(&mut sink.outline.was_stopped);
        if !was_stopped {
            scanned?;
        }
        sink.cancel_row();
        sink.keep_row_warnings(sink.outline.next_row);
        let flushed = super::contain_panic(|| sink.flush());
        if !sink.outline.was_stopped {
            flushed?;
        }
        sink.outline.was_stopped |= was_stopped;
        Ok(sink.outline)
    }
}
