//! The core's side of a sink: running a scan, holding it to the limits, and handing on full blocks.

use super::Sink;
use crate::error::contain_panic;
use crate::scan::block::{Block, PADDING, RowMark};
use crate::scan::cell::Span;
use crate::scan::outline::Outline;
use crate::scan::{Receiver, ScanRules};
use crate::{Error, ErrorKind, Result};

/// A block is handed over at this many cells, while it still fits a core's cache,
/// unless the table is so wide that the block would hold too few rows to be worth a batch.
const BLOCK_CELLS: usize = 128 << 10;
const BLOCK_ROWS: usize = 1024;
const MOST_BLOCK_CELLS: usize = 1 << 20;
const MOST_BLOCK_TEXT: usize = 8 << 20;

impl Sink<'_> {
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
        let scanned = contain_panic(|| scan(&mut sink));
        let was_stopped = std::mem::take(&mut sink.outline.was_stopped);
        if !was_stopped {
            scanned?;
        }
        sink.cancel_row();
        sink.keep_row_warnings(sink.outline.next_row);
        let flushed = contain_panic(|| sink.flush());
        if !sink.outline.was_stopped {
            flushed?;
        }
        sink.outline.was_stopped |= was_stopped;
        Ok(sink.outline)
    }

    #[cold]
    pub(super) fn leave_window(&mut self, row: RowMark) -> Result<()> {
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
    pub(super) fn check(&mut self) -> Result<()> {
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

    pub(super) fn flush(&mut self) -> Result<()> {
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

    pub(super) fn stop(&mut self) -> Error {
        self.outline.was_stopped = true;
        Error::new(ErrorKind::Timeout, "the core has read enough of this part")
    }

    #[inline]
    pub(super) fn store(&mut self, text: &str) -> Span {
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
}
