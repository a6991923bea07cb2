//! One table through its first pass: the header, a guess at the types, the scan, and the names of its columns.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use crate::Result;
use crate::error::contain_panic;
use crate::header::Header;
use crate::names::{make_unique, positional_name};
use crate::plugin::{Layout, NamedColumn, Source, Table, TableInfo};
use crate::report::DecimalMark;
use crate::scan::ScanRules;
use crate::scan::merged::Filled;
use crate::scan::outline::Declared;
use crate::scan::part::{Approach, Conversion};
use crate::scan::pass::{PartScanner, Pass, Scanned, ScannedColumn};
use crate::select::columns::Resolver;
use crate::typing::evidence::Evidence;
use crate::typing::reading::Reading;
use crate::typing::settle::{Case, Habits};

/// A part's text and cells should fit a core's own cache, yet hold enough rows to be worth a batch.
const PART_SIZE: usize = 256 << 10;
const PART_SIZE_PER_COLUMN: usize = 3 << 10;
const LARGEST_PART_SIZE: usize = 4 << 20;

pub(crate) struct ReadTable {
    pub table: Box<dyn Table>,
    pub info: TableInfo,
    pub source: Source,
    /// Which file of the read it is in, and that file's label.
    pub file: usize,
    pub file_label: String,
    pub header: Header,
    pub scanned: Scanned,
    pub is_truncated: bool,
    /// Its columns in order.
    pub columns: Vec<TableColumn>,
    /// What becomes of each column, by its number in `scanned`. The join fills this in.
    pub slots: Vec<Option<Slot>>,
}

pub(crate) struct TableColumn {
    /// Its number in `scanned`.
    pub number: usize,
    /// What its letter or number is in a config.
    pub position: usize,
    pub name: String,
}

#[derive(Clone, Copy)]
pub(crate) struct Slot {
    /// Its column in the joined table.
    pub joined: usize,
    pub reading: Reading,
    pub mark: Option<DecimalMark>,
}

impl ReadTable {
    /// Scans at most `cap` data rows. `None` if the table has no header.
    pub fn scan(
        mut table: Box<dyn Table>,
        source: &Source,
        (file, label): (usize, &str),
        cap: Option<u64>,
    ) -> Result<Option<Self>> {
        let (plan, tuning, info) = (source.plan(), &source.context().tuning, table.info());
        let header = if info.layout == Layout::Grid {
            let Some(header) = contain_panic(|| Header::find(&*table, source))? else { return Ok(None) };
            header
        } else {
            let first = plan.rows.start_row - 1;
            Header { rows: first..first, first_data_row: first, ..Header::default() }
        };
        let for_width = header.width().unwrap_or(0).saturating_mul(PART_SIZE_PER_COLUMN);
        let part_size = tuning.part_size.unwrap_or(for_width.clamp(PART_SIZE, LARGEST_PART_SIZE));
        if plan.header.fill_merged_cells && info.layout == Layout::Grid {
            table = contain_panic(|| Filled::wrap(table, source.guard(), part_size))?;
        }
        let (scanned, columns, slots) = (Scanned::default(), Vec::new(), Vec::new());
        let (source, file_label) = (source.clone(), label.to_owned());
        let mut this =
            Self { table, info, source, file, file_label, header, scanned, is_truncated: false, columns, slots };
        contain_panic(|| {
            this.first_pass(cap, part_size)?;
            this.table.finish()?;
            this.name_columns();
            Ok(Some(this))
        })
    }

    fn first_pass(&mut self, cap: Option<u64>, part_size: usize) -> Result<()> {
        let (context, start) = (self.source.context(), self.header.first_data_row);
        let (typing, rows) = (&context.plan.typing, &context.plan.rows);
        let end_row = self.source.wanted_rows().end_row.unwrap_or(u64::MAX).max(start);
        let end =
            cap.map_or(end_row, |cap| end_row.min(start.saturating_add(cap).saturating_add(rows.skip_footer_rows)));
        let (habits, guesses) = self.guess();
        let set_names: HashMap<_, _> =
            typing.set_columns.iter().enumerate().map(|(entry, set)| (set.column.0.to_lowercase(), entry)).collect();
        let approach = |index: usize, declared: Option<&Declared>| {
            // The names of records are known only as they come. A reference by letter waits for the join.
            let by_name = declared
                .filter(|_| !set_names.is_empty())
                .and_then(|column| set_names.get(&column.name.to_lowercase()));
            guesses.get(&index).copied().unwrap_or(Approach::Guess { reading: None, set_entry: by_name.copied() })
        };
        let is_shown =
            |column| matches!(guesses.get(&column), Some(Approach::Guess { reading: Some(Reading::Shown), .. }));
        let shown = self.shown_columns(guesses.keys().max().map_or(0, |last| last + 1), |column| {
            if guesses.contains_key(&column) { is_shown(column) } else { !typing.is_typed }
        });
        let rules = ScanRules { looks_past_window: end < end_row, ..self.rules(start..end, &shown) };
        let conversion = Conversion { habits, ..self.conversion(&approach) };
        let scanner = PartScanner { table: &*self.table, rules: &rules, conversion: &conversion };
        let progress = |rows| context.note_progress(rows);
        let scanned =
            Pass { scanner, threads: context.tuning.threads, part_size, budget: &context.budget, progress: &progress }
                .run()?;
        self.is_truncated = end < end_row && scanned.first_past_window.is_some_and(|row| row < end_row);
        (self.scanned, self.header.sample) = (scanned, Vec::new());
        Ok(())
    }

    /// What the first rows of a grid say about its columns.
    fn guess(&self) -> (Habits, HashMap<usize, Approach>) {
        let typing = &self.source.plan().typing;
        let mut evidence: BTreeMap<usize, Evidence> =
            self.header.names.iter().map(|(column, _)| (*column, Evidence::default())).collect();
        // The last rows of a short table may be its footer.
        let sample = &self.header.sample
            [..self.header.sample.len().saturating_sub(self.source.plan().rows.skip_footer_rows as usize)];
        for cell in sample.iter().flat_map(|row| &row.cells) {
            let (evidence, text) = (evidence.entry(cell.column).or_default(), cell.text.trim());
            if cell.is_open && !typing.null_values.iter().any(|listed| listed == text) {
                evidence.texts += 1;
                evidence.observe(text);
            }
        }
        let names = self.names_at(evidence.keys().copied());
        let mut resolver = Resolver::new(evidence.keys().copied().zip(names.iter().map(String::as_str)));
        let set_entries = resolver.assign(typing.set_columns.iter().map(|set| &set.column));
        let cases = evidence.values().zip(&set_entries).map(|(evidence, &set_entry)| Case { evidence, set_entry });
        let habits = Habits::of(cases.clone(), self.source.report().decimal_mark(), self.info.text_typing, typing);
        let approaches = cases.map(|case| {
            let reading = Some(habits.guess(case, typing))
                .filter(|reading| case.evidence.has_values() || *reading == Reading::Shown);
            Approach::Guess { reading, set_entry: case.set_entry }
        });
        (habits, evidence.keys().copied().zip(approaches).collect())
    }

    /// The names of a grid's columns at these positions. A name from the file keeps its spelling in any collision.
    fn names_at(&self, positions: impl Iterator<Item = usize> + Clone) -> Vec<String> {
        let given = &self.header.names;
        let index_of = |position: usize| given.binary_search_by_key(&position, |(position, _)| *position).ok();
        let stays_blank =
            |position| !self.source.plan().header.normalize_headers && Some(position) < self.header.width();
        let nameless = positions.clone().filter(|&position| index_of(position).is_none());
        let made_up =
            nameless.map(|position| if stays_blank(position) { String::new() } else { positional_name(position) });
        let mut names: Vec<_> = given.iter().map(|(_, name)| name.clone()).chain(made_up).collect();
        make_unique(&mut names, "_");
        let mut made_up = names.split_off(given.len()).into_iter();
        let name_of =
            |position| index_of(position).map(|index| std::mem::take(&mut names[index])).or_else(|| made_up.next());
        positions.filter_map(name_of).collect()
    }

    fn name_columns(&mut self) {
        let found = &mut self.scanned.columns;
        found.resize_with(found.len().max(self.header.width().unwrap_or(0)), ScannedColumn::default);
        let (numbers, names): (Vec<usize>, Vec<String>) = if self.info.layout == Layout::Records {
            let named = |column: &ScannedColumn| NamedColumn {
                key: column.key.clone(),
                name: column.name.clone(),
                has_values: column.has_values,
            };
            let mut columns: Vec<_> = found.iter().map(named).collect();
            self.table.arrange(&mut columns);
            let (numbers, mut names): (_, Vec<_>) = columns
                .into_iter()
                .filter_map(|column| Some((*self.scanned.keys.get(&column.key)?, column.name)))
                .unzip();
            make_unique(&mut names, "_");
            (numbers, names)
        } else {
            let mut is_kept: Vec<_> =
                found.iter().map(|column| column.has_values || self.header.rows.is_empty()).collect();
            self.header.names.iter().for_each(|(position, _)| is_kept[*position] = true);
            let numbers: Vec<_> = (0..is_kept.len()).filter(|&position| is_kept[position]).collect();
            let names = self.names_at(numbers.iter().copied());
            (numbers, names)
        };
        let is_grid = self.info.layout == Layout::Grid;
        let columns = numbers.into_iter().zip(names).enumerate();
        self.columns = columns
            .map(|(index, (number, name))| TableColumn { number, position: if is_grid { number } else { index }, name })
            .collect();
    }

    /// Runs `scan` with a scanner that converts one part again, under the settled readings of the columns in use.
    pub fn rescan<T>(&self, part: usize, scan: impl FnOnce(PartScanner<'_>) -> T) -> T {
        let approach = |index: usize, _: Option<&Declared>| {
            self.slot(part, index).map_or(Approach::Skip, |slot| Approach::Settled(slot.reading))
        };
        let shown = self.shown_columns(self.slots.len(), |column| {
            self.slots[column].is_some_and(|slot| slot.reading == Reading::Shown)
        });
        let rules = self.rules(self.scanned.rows.start..self.scanned.window_end, &shown);
        scan(PartScanner { table: &*self.table, rules: &rules, conversion: &self.conversion(&approach) })
    }

    /// What becomes of a part's column, if anything looks at it.
    pub fn slot(&self, part: usize, index: usize) -> Option<Slot> {
        *self.slots.get(self.scanned.parts[part].column(index)?)?
    }

    /// The data rows, blank ones between them included.
    pub fn total_rows(&self) -> u64 {
        (0..self.scanned.parts.len())
            .map(|part| self.scanned.parts[part].summary.value_rows + self.blank_rows(part))
            .sum()
    }

    /// The data rows that lie in a part.
    pub fn rows_of(&self, part: usize) -> Range<u64> {
        let (own, data) = (&self.scanned.parts[part].rows, &self.scanned.rows);
        let start = own.start.max(data.start);
        start..own.end.min(data.end).max(start)
    }

    pub fn blank_rows(&self, part: usize) -> u64 {
        let (rows, part) = (self.rows_of(part), &self.scanned.parts[part]);
        let dropped = part.dropped.iter().filter(|row| rows.contains(row)).count() as u64;
        (rows.end - rows.start).saturating_sub(dropped + part.summary.value_rows)
    }

    fn shown_columns(&self, count: usize, is_shown: impl Fn(usize) -> bool) -> Vec<bool> {
        (0..if self.info.layout == Layout::Grid { count } else { 0 }).map(is_shown).collect()
    }

    fn rules<'a>(&'a self, window: Range<u64>, shown_columns: &'a [bool]) -> ScanRules<'a> {
        let typing = &self.source.plan().typing;
        ScanRules {
            shown_columns,
            shows_others: !typing.is_typed,
            ..ScanRules::new(self.source.guard(), typing.trims, window)
        }
    }

    fn conversion<'a>(&'a self, approach: &'a (dyn Fn(usize, Option<&Declared>) -> Approach + Sync)) -> Conversion<'a> {
        let plan = self.source.plan();
        Conversion {
            typing: &plan.typing,
            habits: Habits { text_typing: self.info.text_typing, ..Habits::default() },
            guard: self.source.guard(),
            approach,
            is_grid: self.info.layout == Layout::Grid,
            header_width: self.header.width(),
            lookout: &self.header.lookout,
            skips_repeated_headers: plan.header.skip_repeated_headers,
            footer_rows: plan.rows.skip_footer_rows.try_into().unwrap_or(usize::MAX),
        }
    }
}
