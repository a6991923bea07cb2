//! `fillMergedCells`: a table whose merged cells hold their value everywhere they reach.

use std::collections::HashMap;

use super::ScanRules;
use super::block::Block;
use super::cell::{Cell, Span};
use super::stitch::scan_in_order;
use crate::Result;
use crate::limits::Guard;
use crate::plugin::{Merge, Part, Sink, Table, TableInfo};

/// Wraps a table. A merge may reach from any part into any later one, so it is all one part.
pub(crate) struct Filled {
    inner: Box<dyn Table>,
    /// By their first cell.
    merges: HashMap<(u64, usize), Merge>,
    part_size: usize,
}

/// A merge that the scan is inside of.
struct Open<'a> {
    merge: &'a Merge,
    cell: Cell,
    text: String,
}

impl Filled {
    pub fn wrap(inner: Box<dyn Table>, guard: &Guard, part_size: usize) -> Result<Box<dyn Table>> {
        let merges = inner.merges()?;
        if merges.is_empty() {
            return Ok(inner);
        }
        let area =
            |merge: &Merge| merge.rows.end.saturating_sub(merge.rows.start).saturating_mul(merge.columns.len() as u64);
        guard.check_unpacked(merges.iter().map(area).fold(0, u64::saturating_add))?;
        let merges = merges.into_iter().map(|merge| ((merge.rows.start, merge.columns.start), merge)).collect();
        Ok(Box::new(Self { inner, merges, part_size }))
    }
}

impl Table for Filled {
    fn info(&self) -> TableInfo {
        self.inner.info()
    }

    fn merges(&self) -> Result<Vec<Merge>> {
        self.inner.merges()
    }

    fn finish(&self) -> Result<()> {
        self.inner.finish()
    }

    fn scan(&self, _: &Part<'_>, sink: &mut Sink<'_>) -> Result<()> {
        let rules = ScanRules { window: 0..u64::MAX, ..sink.rules().clone() };
        let (mut open, mut next_row, mut warnings) = (Vec::new(), 0, Vec::new());
        let mut receiver = |block: &mut Block| {
            for (row, number) in block.rows.iter().map(|mark| mark.index()).enumerate() {
                fill_blank_rows(&mut open, next_row..number, sink)?;
                sink.seek_row(number);
                for (column, cell) in block.row(row) {
                    sink.copy(column, cell, &block.text);
                    open.extend(self.merges.get(&(number, column)).map(|merge| Open::new(merge, cell, &block.text)));
                }
                fill_row(&mut open, number, sink)?;
                next_row = number + 1;
            }
            Ok(true)
        };
        scan_in_order(&*self.inner, &rules, self.part_size, &mut receiver, |outline| {
            warnings.extend(outline.warnings)
        })?;
        sink.adopt_warnings(warnings);
        fill_blank_rows(&mut open, next_row..u64::MAX, sink)
    }
}

impl<'a> Open<'a> {
    fn new(merge: &'a Merge, mut cell: Cell, text: &str) -> Self {
        let text = cell.span_mut().map_or("", |span| std::mem::replace(span, Span::new(0, span.len())).of(text));
        Self { merge, cell, text: text.to_owned() }
    }
}

fn fill_blank_rows(open: &mut Vec<Open<'_>>, rows: std::ops::Range<u64>, sink: &mut Sink<'_>) -> Result<()> {
    for row in rows {
        if open.iter().all(|open| open.merge.rows.end <= row) {
            break;
        }
        sink.seek_row(row);
        fill_row(open, row, sink)?;
    }
    Ok(())
}

fn fill_row(open: &mut Vec<Open<'_>>, row: u64, sink: &mut Sink<'_>) -> Result<()> {
    open.retain(|open| open.merge.rows.end > row);
    for Open { merge, cell, text } in open.iter() {
        merge.columns.clone().for_each(|column| sink.copy(column, *cell, text));
    }
    sink.end_row()
}
