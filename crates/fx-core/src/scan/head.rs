//! The first rows of a grid, as owned text, for finding the header.

use super::ScanRules;
use super::block::Block;
use super::cell::Cell;
use super::stitch::scan_in_order;
use crate::Result;
use crate::plugin::{Source, Table};
use crate::typing::evidence::Sighting;

/// Loggers write long preambles, which have few cells a row. A table shows its shape much sooner.
const MOST_ROWS: usize = 400;
const FEWEST_ROWS: usize = 24;
const ENOUGH_CELLS: usize = 600;
const ENOUGH_BYTES: u64 = 1 << 20;
const PART_SIZE: usize = 8 << 10;

#[derive(Default)]
pub(crate) struct Head {
    /// The rows that hold more than white space.
    pub rows: Vec<HeadRow>,
    /// The rows that the format dropped.
    pub dropped: Vec<u64>,
}

pub(crate) struct HeadRow {
    /// Counted from 0.
    pub number: u64,
    /// Its number if the rows that the format dropped were not there, since a rule under a header is no gap.
    pub line: u64,
    /// The cells that hold more than white space, from left to right. There is at least one.
    pub cells: Vec<HeadCell>,
}

pub(crate) struct HeadCell {
    pub column: usize,
    /// Not trimmed.
    pub text: String,
    pub sort: Sort,
    /// Whether it is text that may be typed.
    pub is_open: bool,
}

/// What a cell looks like on its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sort {
    Words,
    Number,
    Moment,
    Boolean,
    /// It stands for no value, in a column of any type.
    Nothing,
}

impl Sort {
    pub fn of(cell: Cell, text: &str) -> Self {
        match cell {
            Cell::Text(span) | Cell::Literal(span) => {
                match (span.of(text).trim(), Sighting::of(span.of(text).trim())) {
                    (_, Sighting::Number(_) | Sighting::Amount(_)) => Self::Number,
                    (_, Sighting::Moment(_) | Sighting::ShortYear) => Self::Moment,
                    (_, Sighting::Boolean(_)) => Self::Boolean,
                    (_, Sighting::Marker(_)) => Self::Nothing,
                    (text, _) if crate::typing::words::is_like_null(text) => Self::Nothing,
                    _ => Self::Words,
                }
            }
            Cell::Int(_) | Cell::Float(_) | Cell::Digits(_) => Self::Number,
            Cell::Date(_) | Cell::Instant(..) | Cell::WallClock(..) | Cell::Time(_) | Cell::Duration(_) => Self::Moment,
            Cell::Bool(_) => Self::Boolean,
            Cell::Empty | Cell::Error(_) | Cell::Marker(_) | Cell::Listed(_) => Self::Nothing,
        }
    }

    pub fn is_typed(self) -> bool {
        matches!(self, Self::Number | Self::Moment | Self::Boolean)
    }
}

impl HeadRow {
    pub fn cell(&self, column: usize) -> Option<&HeadCell> {
        self.cells.binary_search_by_key(&column, |cell| cell.column).ok().map(|index| &self.cells[index])
    }

    /// One past its last column.
    pub fn extent(&self) -> usize {
        self.cells.last().map_or(0, |cell| cell.column + 1)
    }

    pub fn is_all_words(&self) -> bool {
        !self.cells.iter().any(|cell| cell.sort.is_typed())
    }
}

impl Head {
    /// Reads the rows in `window` from the first one with a cell that `starts_table`.
    pub fn read(
        table: &dyn Table,
        source: &Source,
        window: std::ops::Range<u64>,
        starts_table: &dyn Fn(usize, &str) -> bool,
    ) -> Result<Self> {
        let rules =
            ScanRules { rows_between_checks: 16, most_block_rows: 16, ..ScanRules::new(source.guard(), false, window) };
        let (mut rows, mut dropped, mut cell_count, mut bytes) = (Vec::<HeadRow>::new(), Vec::new(), 0, 0);
        let mut receiver = |block: &mut Block| {
            for (row, mark) in block.rows.iter().enumerate() {
                let texts = || block.row(row).map(|(column, cell)| (column, cell, cell.value(&block.text).to_string()));
                let filled = || texts().filter(|(_, _, text)| !text.trim().is_empty());
                if rows.is_empty() && !filled().any(|(column, _, text)| starts_table(column, text.trim())) {
                    continue;
                }
                let cells = filled().map(|(column, cell, text)| HeadCell {
                    column,
                    text,
                    sort: Sort::of(cell, &block.text),
                    is_open: cell.open_text().is_some(),
                });
                let cells: Vec<_> = cells.collect();
                cell_count += cells.len();
                bytes += cells.iter().map(|cell| cell.text.len() as u64).sum::<u64>();
                source.guard().check_unpacked(bytes)?;
                rows.extend((!cells.is_empty()).then(|| HeadRow { number: mark.index(), line: 0, cells }));
                if rows.len() >= MOST_ROWS
                    || (rows.len() >= FEWEST_ROWS && (cell_count >= ENOUGH_CELLS || bytes >= ENOUGH_BYTES))
                {
                    return Ok(false);
                }
            }
            Ok(true)
        };
        let size = source.context().tuning.part_size.unwrap_or(PART_SIZE);
        scan_in_order(table, &rules, size, &mut receiver, |outline| {
            dropped.extend(outline.dropped.iter().map(|row| row.index()))
        })?;
        for row in &mut rows {
            row.line = row.number - dropped.partition_point(|&dropped| dropped < row.number) as u64;
        }
        Ok(Self { rows, dropped })
    }

    /// The row that comes `count` rows after `row`, not counting those that the format dropped.
    pub fn step(&self, row: u64, count: u64) -> u64 {
        let later = self.dropped.iter().filter(|&&dropped| dropped >= row);
        later.fold(row.saturating_add(count), |end, &dropped| if dropped < end { end.saturating_add(1) } else { end })
    }
}
