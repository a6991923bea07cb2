//! Holding repeated cells and rows to the limit on unpacked content.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use fx_core::Result;
use fx_core::plugin::Guard;

/// What a filled cell counts for, besides its text.
pub(super) const CELL_BYTES: u64 = 32;

/// A row that grows no more than this is bounded by the size of the document, and is not counted.
const FREE_GROWTH: u64 = 4;

/// What the rows of all sheets have grown to. A row counts once, however often its part is scanned.
#[derive(Default)]
pub(super) struct Repeats(Mutex<(u64, HashSet<u64>)>);

impl Repeats {
    /// Counts `bytes` for the row written at `markup`, before any of it is pushed.
    #[inline]
    pub fn allow(&self, markup: Range<u64>, bytes: u64, guard: &Guard) -> Result<()> {
        if bytes <= (markup.end - markup.start) * FREE_GROWTH {
            return Ok(());
        }
        let (total, counted) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if !counted.contains(&markup.start) {
            guard.check_unpacked(total.saturating_add(bytes))?;
            *total = total.saturating_add(bytes);
            counted.insert(markup.start);
        }
        Ok(())
    }
}
