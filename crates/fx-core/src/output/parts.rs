//! Another pass over the parts: the values of those that were kept, and a new scan of the others.

use crate::Result;
use crate::input::changed;
use crate::read::table::ReadTable;
use crate::scan::block::Block;
use crate::scan::jobs::{Buffers, Job, Replay};
use crate::scan::part::{Piece, Summary};

/// The wanted parts of all tables in order, by table and part, each with its bytes if it must be scanned.
pub(crate) struct PartJobs<'a> {
    tables: &'a [ReadTable],
    buffers: &'a Buffers,
    is_wanted: &'a (dyn Fn(usize, usize) -> bool + Sync),
    table: usize,
    part: usize,
    replay: Option<Replay<'a>>,
}

impl<'a> PartJobs<'a> {
    /// `is_wanted` is asked about each part only when its turn comes.
    pub fn new(
        tables: &'a [ReadTable],
        buffers: &'a Buffers,
        is_wanted: &'a (dyn Fn(usize, usize) -> bool + Sync),
    ) -> Self {
        Self { tables, buffers, is_wanted, table: 0, part: 0, replay: None }
    }
}

impl Iterator for PartJobs<'_> {
    type Item = Result<((usize, usize), Option<Job>)>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let (table, at) = (self.tables.get(self.table)?, (self.table, self.part));
            let Some(part) = table.scanned.parts.get(self.part) else {
                (self.table, self.part, self.replay) = (self.table + 1, 0, None);
                continue;
            };
            self.part += 1;
            if !(self.is_wanted)(at.0, at.1) {
                continue;
            }
            if part.kept.pieces().is_some() {
                return Some(Ok((at, None)));
            }
            let next_start = table.scanned.parts.get(self.part).map_or(u64::MAX, |next| next.place.span.start);
            let job = self.replay.get_or_insert_with(|| Replay::new(&*table.table)).job(
                &part.place,
                next_start,
                self.buffers,
            );
            if job.is_err() {
                self.table = self.tables.len();
            }
            return Some(job.map(|job| (at, Some(job))));
        }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let is_over = match self.tables.get(self.table..) {
            Some([last]) => self.part >= last.scanned.parts.len(),
            rest => rest.is_none_or(<[_]>::is_empty),
        };
        (0, is_over.then_some(0))
    }
}

/// Visits the pieces of one part. If that takes a scan, it returns the new summary.
pub(crate) fn for_each_piece(
    table: &ReadTable,
    part: usize,
    job: Option<Job>,
    block: &mut Block,
    buffers: &Buffers,
    visit: &mut dyn FnMut(&Piece) -> Result<()>,
) -> Result<Option<Summary>> {
    let first = &table.scanned.parts[part];
    table.source.guard().check_time()?;
    let summary = match job {
        None => first.kept.pieces().into_iter().flatten().try_for_each(visit).map(|()| None)?,
        Some(job) => {
            let (_, summary, _) = table.rescan(part, |scanner| {
                scanner.scan(&job, Some(first.rows.start), block, &mut |piece| visit(&piece))
            })?;
            buffers.give_back(job.bytes);
            if summary.value_rows != first.summary.value_rows {
                return Err(changed());
            }
            Some(summary)
        }
    };
    if table.source.context().has_many_files && part + 1 == table.scanned.parts.len() {
        table.source.input().release();
    }
    Ok(summary)
}
