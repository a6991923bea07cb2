//! The first pass over a table: its parts become blocks of cells, and those become evidence.

pub(crate) mod block;
pub(crate) mod cell;
pub(crate) mod head;
pub(crate) mod jobs;
pub(crate) mod landmarks;
pub(crate) mod merged;
pub(crate) mod outline;
pub(crate) mod part;
pub(crate) mod pass;
mod stitch;

use std::ops::Range;

use self::block::Block;
use self::outline::Declared;
use crate::Result;
use crate::limits::Guard;

/// How a [`Sink`](crate::plugin::Sink) treats what it is given.
#[derive(Clone)]
pub(crate) struct ScanRules<'a> {
    pub guard: &'a Guard,
    pub trim: bool,
    /// The rows to keep, counted from 0.
    pub window: Range<u64>,
    /// Whether to go on past the window until a row with a value shows that the table is longer.
    pub looks_past_window: bool,
    /// For each column of a grid, and then for all others, whether it is wanted as the file shows it.
    pub shown_columns: &'a [bool],
    pub shows_others: bool,
    pub rows_between_checks: u32,
    pub most_block_rows: usize,
}

impl<'a> ScanRules<'a> {
    pub fn new(guard: &'a Guard, trim: bool, window: Range<u64>) -> Self {
        Self {
            guard,
            trim,
            window,
            looks_past_window: false,
            shown_columns: &[],
            shows_others: false,
            rows_between_checks: 256,
            most_block_rows: usize::MAX,
        }
    }

    #[inline]
    pub fn wants_shown_text(&self, column: usize) -> bool {
        self.shown_columns.get(column).copied().unwrap_or(self.shows_others)
    }
}

/// Takes each full block of a part.
pub(crate) trait Receiver {
    /// Returns whether it wants more. For records, `columns` names the block's columns.
    fn receive(&mut self, block: &mut Block, columns: &[Declared]) -> Result<bool>;
}

impl<F: FnMut(&mut Block) -> Result<bool>> Receiver for F {
    fn receive(&mut self, block: &mut Block, _: &[Declared]) -> Result<bool> {
        self(block)
    }
}
