//! The parallel pass over all the data rows of one table.

use std::collections::{HashMap, VecDeque};
use std::ops::{ControlFlow, Range};

use super::ScanRules;
use super::block::Block;
use super::jobs::{Buffers, Job, Jobs, Place};
use super::landmarks::MOST_RUNS;
use super::outline::{Outline, RowWarning, add_warning};
use super::part::{Budget, Conversion, Kept, MOST_PROBLEMS, PartConverter, Piece, Summary};
use super::stitch::{Stitched, Stitcher};
use crate::Result;
use crate::output::picks::Verdicts;
use crate::parallel::in_order;
use crate::plugin::{Layout, Sink, Table};
use crate::typing::evidence::Evidence;
use crate::typing::reading::{Reading, Remark};

/// What the pass found.
#[derive(Default)]
pub(crate) struct Scanned {
    pub parts: Vec<ScannedPart>,
    /// A grid's columns by position, or those of records in the order met.
    pub columns: Vec<ScannedColumn>,
    /// For records, the number of each key.
    pub keys: HashMap<String, usize>,
    /// The data rows: from the first, up to the last with a value that is not footer.
    pub rows: Range<u64>,
    /// One past the last row that was read.
    pub end: u64,
    /// Where the footer starts, or else where the settings end the table.
    pub window_end: u64,
    pub footer_rows: u64,
    /// The first row past the window, if the scan looked there and found one.
    pub first_past_window: Option<u64>,
    pub warnings: Vec<RowWarning<u64>>,
    /// The first stretches of rows without a gap, and the rows in them that look like a header.
    pub first_runs: Vec<Range<u64>>,
    pub header_like: Vec<u64>,
    pub repeated_headers: Vec<u64>,
    /// The rows that are no part of the table.
    pub dropped_rows: u64,
    /// How many bytes from the start of a stream the scan has found to be UTF-8.
    pub validated_bytes: u64,
}

#[derive(Clone, Default)]
pub(crate) struct ScannedColumn {
    pub key: String,
    pub name: String,
    pub evidence: Evidence,
    pub has_values: bool,
}

pub(crate) struct ScannedPart {
    pub place: Place,
    /// All its rows, in the window or not.
    pub rows: Range<u64>,
    /// In ascending order.
    pub dropped: Vec<u64>,
    /// For records, the table's number for each of the part's columns.
    pub column_numbers: Option<Vec<usize>>,
    pub summary: Summary,
    pub kept: Kept,
    /// Known once the readings are confirmed.
    pub verdicts: Verdicts,
}

impl ScannedPart {
    /// The table's number for a column of this part.
    pub fn column(&self, index: usize) -> Option<usize> {
        self.column_numbers.as_ref().map_or(Some(index), |numbers| numbers.get(index).copied())
    }
}

/// Everything that a scan of one part needs.
#[derive(Clone, Copy)]
pub(crate) struct PartScanner<'a> {
    pub table: &'a dyn Table,
    pub rules: &'a ScanRules<'a>,
    pub conversion: &'a Conversion<'a>,
}

impl PartScanner<'_> {
    pub fn scan(
        &self,
        job: &Job,
        first_row: Option<u64>,
        block: &mut Block,
        deliver: &mut dyn FnMut(Piece) -> Result<()>,
    ) -> Result<(Outline, Summary, Vec<Evidence>)> {
        let mut converter = PartConverter::new(self.conversion, deliver);
        let outline =
            Sink::run(self.rules, first_row, block, &mut converter, |sink| self.table.scan(&job.part(), sink))?;
        let (summary, evidence) = converter.finish();
        Ok((outline, summary, evidence))
    }

    fn scan_and_keep(
        &self,
        job: &Job,
        first_row: Option<u64>,
        block: &mut Block,
        budget: &Budget,
    ) -> Result<(Outline, Found)> {
        let mut kept = Kept::new(budget);
        let (outline, summary, evidence) = self.scan(job, first_row, block, &mut |piece| {
            kept.push(piece);
            Ok(())
        })?;
        Ok((outline, Found { summary, evidence, kept }))
    }
}

struct Found {
    summary: Summary,
    evidence: Vec<Evidence>,
    kept: Kept,
}

/// How to run the pass.
pub(crate) struct Pass<'a> {
    pub scanner: PartScanner<'a>,
    pub threads: usize,
    pub part_size: usize,
    pub budget: &'a Budget,
    /// Told how many more rows have been scanned.
    pub progress: &'a (dyn Fn(u64) + Sync),
}

impl Pass<'_> {
    pub fn run(&self) -> Result<Scanned> {
        let Self { scanner, budget, .. } = *self;
        let (window, footer_rows) = (&scanner.rules.window, scanner.conversion.footer_rows as u64);
        let buffers = Buffers::default();
        let mut stitcher = Stitcher::new(scanner.rules);
        let mut tally = Tally::new(scanner, &buffers);
        // Parts wait here, with their bytes, until enough rows follow that they cannot hold the footer.
        let (mut waiting, mut waiting_rows) = (VecDeque::<Stitched<Found>>::new(), 0);
        in_order(
            self.threads,
            Jobs::new(scanner.table, self.part_size, &buffers)?.enumerate(),
            &|(index, job), block, deliver| {
                let job = job?;
                let first_row = (index == 0).then_some(0);
                let guessed = scanner.scan_and_keep(&job, first_row, block, budget);
                deliver((job, first_row.is_some(), if first_row.is_some() { Some(guessed?) } else { guessed.ok() }))
            },
            &mut |(job, is_exact, guessed), block| {
                let stands = |first_row: u64| {
                    guessed.filter(|(outline, _): &(Outline, Found)| {
                        is_exact
                            || ((window.start..=outline.latest_first_row).contains(&first_row)
                                && outline.next_row.resolve(first_row) <= window.end)
                    })
                };
                if let Some(part) =
                    stitcher.next(job, stands, |job, row| scanner.scan_and_keep(job, Some(row), block, budget))?
                {
                    (self.progress)(part.found.summary.value_rows);
                    waiting_rows += part.found.summary.value_rows;
                    waiting.push_back(part);
                }
                while let Some(part) =
                    waiting.pop_front_if(|part| waiting_rows - part.found.summary.value_rows >= footer_rows)
                {
                    waiting_rows -= part.found.summary.value_rows;
                    tally.add(part, window.end)?;
                }
                Ok(if stitcher.is_finished { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
            },
        )?;
        let end = stitcher.next_row.min(window.end);
        let mut scanned = self.drop_footer(tally, waiting, waiting_rows)?;
        scanned.end = end;
        if scanner.table.info().layout == Layout::Records {
            // A record without values is still a record.
            scanned.first_past_window = (stitcher.next_row > window.end).then_some(window.end);
            scanned.rows.end = end.min(scanned.window_end).max(window.start);
        }
        Ok(scanned)
    }

    /// The footer starts in the first waiting part, which is scanned again without it.
    fn drop_footer(
        &self,
        mut tally: Tally<'_>,
        mut waiting: VecDeque<Stitched<Found>>,
        waiting_rows: u64,
    ) -> Result<Scanned> {
        let footer_rows = waiting_rows.min(self.scanner.conversion.footer_rows as u64);
        let Some(first) = waiting.pop_front() else { return Ok(tally.scanned) };
        let last_rows = &first.found.summary.last_rows;
        let own_footer_rows = (footer_rows - (waiting_rows - first.found.summary.value_rows)) as usize;
        let footer_start = last_rows.get(last_rows.len() - own_footer_rows).map(|row| row.resolve(first.first_row));
        let window = self.scanner.rules.window.start..footer_start.unwrap_or(self.scanner.rules.window.end);
        for part in waiting.iter().chain([&first]) {
            let in_footer = part.outline.dropped.iter().filter(|row| row.resolve(part.first_row) >= window.end);
            tally.scanned.dropped_rows += in_footer.count() as u64;
            tally.scanned.first_past_window = tally.scanned.first_past_window.or(part.outline.first_past_window);
        }
        let rules = ScanRules { window, looks_past_window: false, ..self.scanner.rules.clone() };
        let Stitched { job, first_row, found, .. } = first;
        drop((found, waiting));
        let scanner = PartScanner { rules: &rules, ..self.scanner };
        let (mut outline, found) = scanner.scan_and_keep(&job, Some(first_row), &mut Block::default(), self.budget)?;
        outline.first_past_window = None;
        tally.add(Stitched { job, first_row, outline, found }, rules.window.end)?;
        Ok(Scanned { footer_rows, window_end: rules.window.end, ..tally.scanned })
    }
}

/// Adds up the parts whose rows are all data.
struct Tally<'a> {
    scanner: PartScanner<'a>,
    buffers: &'a Buffers,
    scanned: Scanned,
    content: u64,
    value_rows: u64,
    filled_columns: u64,
    /// How many examples are already held for a column under a reading. Later ones would never be listed.
    examples: HashMap<(usize, Option<Reading>), usize>,
}

impl<'a> Tally<'a> {
    fn new(scanner: PartScanner<'a>, buffers: &'a Buffers) -> Self {
        let start = scanner.rules.window.start;
        let scanned = Scanned { rows: start..start, window_end: scanner.rules.window.end, ..Scanned::default() };
        Self { scanner, buffers, scanned, content: 0, value_rows: 0, filled_columns: 0, examples: HashMap::new() }
    }

    fn add(&mut self, part: Stitched<Found>, window_end: u64) -> Result<()> {
        let Stitched { job, first_row, outline, found: Found { summary, evidence, kept } } = part;
        if job.is_validated() && job.place.span.start <= self.scanned.validated_bytes {
            self.scanned.validated_bytes = job.place.span.end;
        }
        self.buffers.give_back(job.bytes);
        let column_numbers = (self.scanner.table.info().layout == Layout::Records).then(|| {
            let in_range =
                outline.columns.iter().take_while(|column| column.row.resolve(first_row) < window_end.max(1));
            in_range.map(|column| self.number_of(&column.key, &column.name)).collect()
        });
        let skipped_headers =
            summary.repeated_headers.iter().filter(|_| self.scanner.conversion.skips_repeated_headers);
        let mut dropped: Vec<_> =
            outline.dropped.iter().chain(skipped_headers).map(|row| row.resolve(first_row)).collect();
        dropped.sort_unstable();
        let rows = first_row..outline.next_row.resolve(first_row);
        let mut part = ScannedPart {
            place: job.place,
            rows,
            dropped,
            column_numbers,
            summary,
            kept,
            verdicts: Verdicts::default(),
        };
        self.add_columns(&mut part, &evidence);
        self.add_rows(&mut part, &outline);
        self.content += part.summary.content;
        self.value_rows += part.summary.value_rows;
        self.scanned.parts.push(part);
        // Every row is delivered with every column, so a sparse table costs its whole rectangle.
        let guard = self.scanner.rules.guard;
        guard.check_columns(self.scanned.columns.len())?;
        guard.check_unpacked(self.content.max(self.value_rows.saturating_mul(self.filled_columns)))
    }

    fn number_of(&mut self, key: &str, name: &str) -> usize {
        let Scanned { keys, columns, .. } = &mut self.scanned;
        keys.get(key).copied().unwrap_or_else(|| {
            keys.insert(key.to_owned(), columns.len());
            columns.push(ScannedColumn { key: key.to_owned(), name: name.to_owned(), ..ScannedColumn::default() });
            columns.len() - 1
        })
    }

    fn add_columns(&mut self, part: &mut ScannedPart, evidence: &[Evidence]) {
        for (position, evidence) in evidence.iter().enumerate() {
            let Some(number) = part.column(part.summary.columns[position].index) else { continue };
            let (summary, columns) = (&mut part.summary.columns[position], &mut self.scanned.columns);
            if number >= columns.len() {
                columns.resize_with(number + 1, ScannedColumn::default);
            }
            columns[number].evidence.merge(evidence);
            self.filled_columns += u64::from(summary.filled_rows > 0 && !columns[number].has_values);
            columns[number].has_values |= summary.filled_rows > 0;
            let reading = summary.first_reading();
            if let Some(remarks) = &mut summary.remarks {
                let held = self.examples.entry((number, reading)).or_default();
                if *held > MOST_PROBLEMS * 2 {
                    let mut is_new = [true; Remark::COUNT];
                    remarks.examples.retain(|(_, remark, _)| std::mem::take(&mut is_new[*remark as usize]));
                    remarks.examples.shrink_to_fit();
                }
                *held += remarks.examples.len().saturating_sub(1);
            }
        }
    }

    fn add_rows(&mut self, part: &mut ScannedPart, outline: &Outline) {
        let (scanned, summary, first_row) = (&mut self.scanned, &mut part.summary, part.rows.start);
        if let Some(last) = summary.last_rows.back() {
            scanned.rows.end = scanned.rows.end.max(last.resolve(first_row) + 1);
        }
        scanned.dropped_rows += part.dropped.len() as u64;
        scanned.first_past_window = scanned.first_past_window.or(outline.first_past_window);
        for warning in &outline.warnings {
            add_warning(&mut scanned.warnings, &warning.text, warning.first_row.resolve(first_row), warning.count);
        }
        scanned
            .repeated_headers
            .extend(std::mem::take(&mut summary.repeated_headers).iter().map(|row| row.resolve(first_row)));
        let (runs, header_like) = (std::mem::take(&mut summary.first_runs), std::mem::take(&mut summary.header_like));
        if scanned.first_runs.len() < MOST_RUNS {
            scanned.header_like.extend(header_like.iter().map(|row| row.resolve(first_row)));
        }
        for run in
            runs.iter().map(|(first, length)| first.resolve(first_row)..first.resolve(first_row) + *length as u64)
        {
            match &mut scanned.first_runs[..] {
                runs if runs.len() >= MOST_RUNS => break,
                [.., last] if last.end == run.start => last.end = run.end,
                _ => scanned.first_runs.push(run),
            }
        }
        summary.last_rows = VecDeque::new();
    }
}
