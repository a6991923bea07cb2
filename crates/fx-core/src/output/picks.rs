//! Which rows of a part are delivered: the filter and `skipEmptyRows`, with blank rows put back where that is off.

use std::collections::HashMap;

use arrow_array::Array;

use crate::Result;
use crate::plan::Plan;
use crate::read::join::Joined;
use crate::read::table::ReadTable;
use crate::scan::part::{Piece, PieceColumn};
use crate::value::Value;

/// No batch has more cells than this, however wide the table.
const MOST_CELLS: usize = 2 << 20;

/// What became of a part's rows. The others were empty.
#[derive(Clone, Copy, Default)]
pub(crate) struct Verdicts {
    pub passed: u64,
    pub filtered: u64,
}

/// Rows to deliver as one batch.
pub(crate) enum Picks<'a> {
    All(&'a Piece),
    /// Each row's number, and its index in the piece unless it is blank.
    Some(Option<&'a Piece>, &'a [(u64, Option<usize>)]),
}

/// Walks the pieces of one part in order.
pub(crate) struct Picker<'a> {
    table: &'a ReadTable,
    part: usize,
    joined: &'a Joined,
    plan: &'a Plan,
    /// The first row that has not been decided on.
    next_row: u64,
    blank_row_passes: bool,
    picked: Vec<(u64, Option<usize>)>,
    verdicts: Verdicts,
}

type Deliver<'d> = dyn FnMut(Picks<'_>) -> Result<()> + 'd;

impl<'a> Picker<'a> {
    /// Whether only a look at the values tells how many rows of the part pass.
    pub fn must_look(table: &ReadTable, part: usize, joined: &Joined) -> bool {
        !table.source.plan().filter.is_empty() || Self::may_hold_empty_rows(table, part, joined)
    }

    fn may_hold_empty_rows(table: &ReadTable, part: usize, joined: &Joined) -> bool {
        let summary = &table.scanned.parts[part].summary;
        let is_output = |column: &crate::scan::part::ColumnSummary| {
            table.slot(part, column.index).is_some_and(|slot| joined.columns[slot.joined].is_output)
        };
        let has_full_column =
            || summary.columns.iter().any(|column| column.filled_rows == summary.value_rows && is_output(column));
        let keeps_every_value = !summary.has_arrays && summary.columns.iter().all(is_output);
        table.source.plan().rows.skip_empty_rows && summary.value_rows > 0 && !keeps_every_value && !has_full_column()
    }

    pub fn new(table: &'a ReadTable, part: usize, joined: &'a Joined) -> Self {
        let plan = table.source.plan();
        let blank_row_passes =
            plan.filter.holds(|test| joined.tested[test].map(|_| (Value::Null, None)), &mut Vec::new());
        let next_row = table.rows_of(part).start;
        Self {
            table,
            part,
            joined,
            plan,
            next_row,
            blank_row_passes,
            picked: Vec::new(),
            verdicts: Verdicts::default(),
        }
    }

    pub fn pick(&mut self, piece: &Piece, deliver: &mut Deliver<'_>) -> Result<()> {
        let first_row = self.table.scanned.parts[self.part].rows.start;
        let has_no_blanks = matches!(piece.runs[..], [(first, _)] if first.resolve(first_row) == self.next_row);
        let drops_empty_rows = Self::may_hold_empty_rows(self.table, self.part, self.joined);
        if self.plan.filter.is_empty()
            && !drops_empty_rows
            && (self.plan.rows.skip_empty_rows || has_no_blanks)
            && piece.rows <= self.most_rows()
        {
            self.next_row += piece.rows as u64;
            self.verdicts.passed += piece.rows as u64;
            return deliver(Picks::All(piece));
        }
        let slotted =
            piece.columns.iter().filter_map(|column| Some((self.table.slot(self.part, column.index)?, column)));
        let views: HashMap<_, _> =
            slotted.clone().map(|(slot, column)| (slot.joined, (column.column.view(), slot.mark))).collect();
        let tested: Vec<_> = self.joined.tested.iter().map(|column| column.map(|column| views.get(&column))).collect();
        let outputs: Vec<_> =
            slotted.filter(|(slot, _)| self.joined.columns[slot.joined].is_output).map(|(_, column)| column).collect();
        let is_filled =
            |column: &&PieceColumn, row| column.column.array.is_valid(row) || column.nulled.binary_search(&row).is_ok();
        let mut scratch = Vec::new();
        for (row, number) in piece.row_numbers(first_row).enumerate() {
            self.pick_blank_rows(number, Some(piece), deliver)?;
            self.next_row = self.next_row.max(number + 1);
            if row % 64 == 63 && tested.len() > 8 {
                self.table.source.guard().check_time()?;
            }
            let value_of = |test: usize| {
                tested[test].map(|column| column.map_or((Value::Null, None), |(view, mark)| (view.value(row), *mark)))
            };
            if !self.plan.filter.holds(value_of, &mut scratch) {
                self.verdicts.filtered += 1;
            } else if !drops_empty_rows || outputs.iter().any(|column| is_filled(column, row)) {
                self.push(number, Some(row), Some(piece), deliver)?;
            }
        }
        self.flush(Some(piece), deliver)
    }

    pub fn finish(mut self, deliver: &mut Deliver<'_>) -> Result<Verdicts> {
        self.pick_blank_rows(self.table.rows_of(self.part).end, None, deliver)?;
        self.flush(None, deliver)?;
        Ok(self.verdicts)
    }

    #[inline]
    fn pick_blank_rows(&mut self, end: u64, piece: Option<&Piece>, deliver: &mut Deliver<'_>) -> Result<()> {
        if self.plan.rows.skip_empty_rows || self.next_row >= end {
            return Ok(());
        }
        let (table, rows) = (self.table, self.next_row..end);
        table.source.guard().check_unpacked(rows.end - rows.start)?;
        let dropped = &table.scanned.parts[self.part].dropped;
        for number in rows.filter(|row| dropped.binary_search(row).is_err()) {
            if self.blank_row_passes {
                self.push(number, None, piece, deliver)?;
            } else {
                self.verdicts.filtered += 1;
            }
        }
        Ok(())
    }

    #[inline]
    fn push(
        &mut self,
        number: u64,
        row: Option<usize>,
        piece: Option<&Piece>,
        deliver: &mut Deliver<'_>,
    ) -> Result<()> {
        self.picked.push((number, row));
        if self.picked.len() >= self.most_rows() { self.flush(piece, deliver) } else { Ok(()) }
    }

    fn flush(&mut self, piece: Option<&Piece>, deliver: &mut Deliver<'_>) -> Result<()> {
        self.table.source.guard().check_time()?;
        self.verdicts.passed += self.picked.len() as u64;
        if !self.picked.is_empty() {
            deliver(Picks::Some(piece, &self.picked))?;
        }
        self.picked.clear();
        Ok(())
    }

    fn most_rows(&self) -> usize {
        (MOST_CELLS / (self.joined.outputs.len() + 8)).max(1)
    }
}
