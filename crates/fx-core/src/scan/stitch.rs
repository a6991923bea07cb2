//! Puts parts in order, and checks the guesses that let them be scanned apart.
//!
//! A part's parallel scan stands only if the part before it ended at a record, in the ordinary
//! state, and if all its rows turn out to lie in the window. Otherwise it is scanned again here,
//! where both its true start and its first row are known.

use super::block::Block;
use super::jobs::{Buffers, Job, Jobs};
use super::outline::Outline;
use super::{Receiver, ScanRules};
use crate::plugin::{Sink, Table};
use crate::{Error, Result};

/// An unfinished record may hold a value of the largest size, written with escapes.
const RECORD_TO_VALUE_RATIO: usize = 2;

/// A part whose scan stands.
pub(super) struct Stitched<T> {
    pub job: Job,
    pub first_row: u64,
    pub outline: Outline,
    pub found: T,
}

pub(super) struct Stitcher<'a> {
    rules: &'a ScanRules<'a>,
    /// The first row of the next part.
    pub next_row: u64,
    pub is_finished: bool,
    /// The bytes and the state that the last part left.
    carried: Option<Job>,
    /// A long record is tried again only when it has doubled, which keeps the cost linear.
    retry_at: usize,
}

impl<'a> Stitcher<'a> {
    pub fn new(rules: &'a ScanRules<'a>) -> Self {
        Self { rules, next_row: 0, is_finished: false, carried: None, retry_at: 0 }
    }

    /// Takes the next part with its scan so far, if that can stand. Gives `None` while a record is too long to try.
    pub fn next<T>(
        &mut self,
        mut job: Job,
        guessed: impl FnOnce(u64) -> Option<(Outline, T)>,
        scan: impl FnOnce(&Job, u64) -> Result<(Outline, T)>,
    ) -> Result<Option<Stitched<T>>> {
        let first_row = self.next_row;
        let guessed = match self.carried.take() {
            None => guessed(first_row),
            Some(mut carried) => {
                carried.bytes.extend_from_slice(&job.bytes);
                (carried.place.span.end, carried.place.is_last) = (job.place.span.end, job.place.is_last);
                if carried.bytes.len() < self.retry_at && !job.place.is_last {
                    self.carried = Some(carried);
                    return Ok(None);
                }
                job = carried;
                None
            }
        };
        let (mut outline, found) = guessed.map_or_else(|| scan(&job, first_row), Ok)?;
        self.next_row = outline.next_row.resolve(first_row);
        let is_past_window = self.next_row >= self.rules.window.end && !self.rules.looks_past_window;
        self.is_finished = job.place.is_last || outline.ends_table || outline.was_stopped || is_past_window;
        let (unread, state) = (outline.carry.unread.min(job.bytes.len()), std::mem::take(&mut outline.carry.state));
        let start = job.place.span.end - unread as u64;
        if job.place.is_last && unread > 0 && !outline.was_stopped && !outline.ends_table {
            return Err(Error::damaged(format!("the file ends inside the record that starts at byte {start}")));
        }
        if !self.is_finished && (unread > 0 || !state.is_empty()) {
            let guard = self.rules.guard;
            guard.check_value_size(unread / RECORD_TO_VALUE_RATIO)?;
            let most = guard.limits.max_value_size.saturating_add(1).saturating_mul(RECORD_TO_VALUE_RATIO);
            self.retry_at = (unread * 2).min(most);
            let mut carried = Job::new(job.place.clone(), job.bytes[job.bytes.len() - unread..].to_vec());
            (carried.place.span.start, carried.place.state) = (start, state);
            self.carried = Some(carried);
        }
        Ok(Some(Stitched { job, first_row, outline, found }))
    }
}

/// Scans a table's parts one after another, with no guessing, so that `receiver` sees every row
/// once, in order and with its true number. `after_part` gets each part's outline.
pub(super) fn scan_in_order(
    table: &dyn Table,
    rules: &ScanRules<'_>,
    size: usize,
    receiver: &mut dyn Receiver,
    mut after_part: impl FnMut(Outline),
) -> Result<()> {
    let (buffers, mut block, mut stitcher) = (Buffers::default(), Block::default(), Stitcher::new(rules));
    for job in Jobs::new(table, size, &buffers)? {
        let scan = |job: &Job, first_row| {
            Ok((Sink::run(rules, Some(first_row), &mut block, receiver, |sink| table.scan(&job.part(), sink))?, ()))
        };
        if let Some(stitched) = stitcher.next(job?, |_| None, scan)? {
            buffers.give_back(stitched.job.bytes);
            after_part(stitched.outline);
        }
        if stitcher.is_finished {
            break;
        }
    }
    Ok(())
}
