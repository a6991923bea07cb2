//! One part's blocks, converted: the values while memory lasts, and always a summary of them.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use arrow_array::Array;
use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int64Type};
use arrow_schema::DataType;

use super::Receiver;
use super::block::{Block, RowMark};
use super::cell::Cell;
use super::landmarks::{Lookout, MOST_RUNS};
use super::outline::Declared;
use crate::Result;
use crate::error::abbreviate;
use crate::limits::Guard;
use crate::output::batch::Column;
use crate::typing::convert::{Converted, Converter};
use crate::typing::evidence::Evidence;
use crate::typing::reading::{Reading, Remark};
use crate::typing::settle::Habits;
use crate::typing::shape::Contents;
use crate::typing::{Typing, words};
use crate::value::Value;

/// How many remarks the metadata lists.
pub(crate) const MOST_PROBLEMS: usize = 100;

/// How to read one column.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Approach {
    /// Gather evidence, and convert under this guess or the block's own.
    Guess {
        reading: Option<Reading>,
        set_entry: Option<usize>,
    },
    Settled(Reading),
    /// Nothing looks at it.
    Skip,
}

/// How to convert the blocks of one table.
pub(crate) struct Conversion<'a> {
    pub typing: &'a Typing,
    pub habits: Habits,
    pub guard: &'a Guard,
    /// Given a grid's column, or a record's with its declaration.
    pub approach: &'a (dyn Fn(usize, Option<&Declared>) -> Approach + Sync),
    pub is_grid: bool,
    /// One past the last column that the header names.
    pub header_width: Option<usize>,
    pub lookout: &'a Lookout,
    pub skips_repeated_headers: bool,
    /// How many of a part's last rows a footer may take.
    pub footer_rows: usize,
}

/// One block, as values.
#[derive(Clone)]
pub(crate) struct Piece {
    /// Its rows, as the first of each stretch without a gap and its length.
    pub runs: Vec<(RowMark, usize)>,
    pub rows: usize,
    pub columns: Vec<PieceColumn>,
}

impl Piece {
    /// The number of each row, given that of the part's first.
    pub fn row_numbers(&self, first_row: u64) -> impl Iterator<Item = u64> {
        self.runs.iter().flat_map(move |(first, length)| (first.resolve(first_row)..).take(*length))
    }
}

#[derive(Clone)]
pub(crate) struct PieceColumn {
    /// Its number in the part.
    pub index: usize,
    pub column: Column,
    pub contents: Contents,
    /// The rows that are null although their cell was not empty.
    pub nulled: Vec<usize>,
}

/// All that is remembered of a part whose values are not.
#[derive(Default)]
pub(crate) struct Summary {
    /// By their number in the part.
    pub columns: Vec<ColumnSummary>,
    pub value_rows: u64,
    /// Whether a format gave arrays, whose rows count here even if they hold no value.
    pub has_arrays: bool,
    /// The bytes of content that it came to, for the limit on unpacking.
    pub content: u64,
    pub first_runs: Vec<(RowMark, usize)>,
    pub last_rows: VecDeque<RowMark>,
    pub last_row_says_total: bool,
    pub header_like: Vec<RowMark>,
    pub repeated_headers: Vec<RowMark>,
}

#[derive(Default)]
pub(crate) struct ColumnSummary {
    pub index: usize,
    /// The readings that its blocks were converted under, where that made a difference, and whether
    /// each would only have made it to text cells.
    readings: Vec<(Reading, bool)>,
    pub contents: Contents,
    /// The rows in which its cell is not empty.
    pub filled_rows: u64,
    /// The sum of its numbers, and the one in the part's last row, to tell a totals line.
    pub sum: f64,
    pub last_number: Option<f64>,
    pub remarks: Option<Box<Remarks>>,
}

#[derive(Default)]
pub(crate) struct Remarks {
    /// By [`Remark`].
    pub counts: [u64; Remark::COUNT],
    /// The first of each sort, and the first hundred of all.
    pub examples: Vec<(RowMark, Remark, String)>,
}

impl ColumnSummary {
    /// Whether its values are those that `settled` would give.
    pub fn agrees_with(&self, settled: Reading) -> bool {
        let is_same = |&(used, has_text): &(Reading, bool)| {
            used == settled || (!has_text && used.is_inferred() && settled.is_inferred())
        };
        self.readings.iter().all(is_same)
    }

    pub fn first_reading(&self) -> Option<Reading> {
        self.readings.first().map(|(reading, _)| *reading)
    }
}

/// Receives the blocks of one part, and hands each on as a [`Piece`].
pub(crate) struct PartConverter<'a> {
    conversion: &'a Conversion<'a>,
    deliver: &'a mut dyn FnMut(Piece) -> Result<()>,
    summary: Summary,
    /// Beside `summary.columns`.
    evidence: Vec<Evidence>,
    positions: HashMap<usize, usize>,
}

impl<'a> PartConverter<'a> {
    pub fn new(conversion: &'a Conversion<'a>, deliver: &'a mut dyn FnMut(Piece) -> Result<()>) -> Self {
        Self { conversion, deliver, summary: Summary::default(), evidence: Vec::new(), positions: HashMap::new() }
    }

    /// The summary, and the evidence of each of its columns.
    pub fn finish(self) -> (Summary, Vec<Evidence>) {
        (self.summary, self.evidence)
    }

    fn note_rows(&mut self, block: &Block) -> Vec<(RowMark, usize)> {
        let (summary, mut start) = (&mut self.summary, 0);
        let runs: Vec<_> =
            block.rows.chunk_by(|above, below| above.next() == *below).map(|run| (run[0], run.len())).collect();
        for &(first, length) in &runs {
            if summary.first_runs.len() >= MOST_RUNS {
                break;
            }
            summary.header_like.extend(self.conversion.lookout.header_like(block, start..start + length));
            match summary.first_runs.last_mut() {
                Some((last, last_length)) if last.plus(*last_length as u64) == first => *last_length += length,
                _ => summary.first_runs.push((first, length)),
            }
            start += length;
        }
        let remembered = self.conversion.footer_rows.saturating_add(1);
        summary.last_rows.extend(&block.rows[block.rows.len().saturating_sub(remembered)..]);
        summary.last_rows.drain(..summary.last_rows.len().saturating_sub(remembered));
        summary.value_rows += block.rows.len() as u64;
        summary.last_row_says_total = block
            .row(block.rows.len() - 1)
            .any(|(_, cell)| matches!(cell.value(&block.text), Value::Text(text) if words::says_total(text)));
        summary.columns.iter_mut().for_each(|column| column.last_number = None);
        runs
    }

    fn convert_cells(&mut self, block: &mut Block, index: usize, approach: Approach) -> Option<PieceColumn> {
        let Conversion { typing, habits, header_width, .. } = self.conversion;
        if !typing.null_values.is_empty() {
            block.mark_listed(index, &typing.null_values);
        }
        let cells = &block.columns[index];
        let converter = Converter { cells, text: &block.text, typing, habits };
        let (evidence, reading, mut converted) = match approach {
            Approach::Guess { reading, set_entry } => converter.under_guess(reading, set_entry),
            Approach::Settled(reading) => (Evidence::default(), reading, converter.under(reading)),
            Approach::Skip => return None,
        };
        if header_width.is_some_and(|width| index >= width) {
            let filled = cells.iter().enumerate().filter(|(_, cell)| !matches!(cell, Cell::Empty));
            converted.remarks.extend(filled.map(|(row, _)| (row, Remark::BeyondHeader)));
            converted.remarks.sort_unstable();
        }
        Some(self.record(block, index, evidence, reading, converted))
    }

    fn record(
        &mut self,
        block: &Block,
        index: usize,
        evidence: Evidence,
        reading: Reading,
        converted: Converted,
    ) -> PieceColumn {
        let Converted { column, contents, remarks } = converted;
        let position = *self.positions.entry(index).or_insert(self.evidence.len());
        if position == self.evidence.len() {
            self.evidence.push(Evidence::default());
            self.summary.columns.push(ColumnSummary { index, ..ColumnSummary::default() });
        }
        self.evidence[position].merge(&evidence);
        let summary = &mut self.summary.columns[position];
        if !summary.readings.contains(&(reading, evidence.texts > 0)) {
            summary.readings.push((reading, evidence.texts > 0));
        }
        summary.contents.merge(contents);
        let nulled = remarks.iter().filter(|(_, remark)| matches!(remark, Remark::CellError | Remark::Nulled));
        let nulled: Vec<_> = nulled.map(|(row, _)| *row).collect();
        summary.filled_rows += (column.array.len() - column.array.null_count() + nulled.len()) as u64;
        if self.conversion.is_grid {
            let (sum, last) = sum_and_last(&column.array);
            (summary.sum, summary.last_number) = (summary.sum + sum, last);
        }
        for &(row, remark) in &remarks {
            let Remarks { counts, examples } = &mut **summary.remarks.get_or_insert_default();
            counts[remark as usize] += 1;
            if counts[remark as usize] == 1
                || (examples.len() < MOST_PROBLEMS + counts.len() && remark != Remark::ClockChange)
            {
                let value = block.cell(row, index).value(&block.text).to_string();
                examples.push((block.rows[row], remark, abbreviate(&value)));
            }
        }
        self.summary.content += column
            .array
            .as_string_opt::<i32>()
            .map_or(0, |texts| (texts.value_offsets()[texts.len()] - texts.value_offsets()[0]) as u64)
            + column.array.len() as u64;
        PieceColumn { index, column, contents, nulled }
    }
}

impl Receiver for PartConverter<'_> {
    fn receive(&mut self, block: &mut Block, declared: &[Declared]) -> Result<bool> {
        let conversion = self.conversion;
        let repeated = conversion.lookout.repeated_headers(block);
        self.summary.repeated_headers.extend(repeated.iter().map(|&row| block.rows[row]));
        if conversion.skips_repeated_headers && !repeated.is_empty() {
            block.remove_rows(&repeated);
            if block.rows.is_empty() {
                return Ok(true);
            }
        }
        let runs = self.note_rows(block);
        let approach = |index: usize| (conversion.approach)(index, declared.get(index));
        let mut columns = Vec::with_capacity(block.filled.len() + block.arrays.len());
        let arrays = std::mem::take(&mut block.arrays);
        self.summary.has_arrays |= block.filled.is_empty();
        for (index, array) in arrays {
            let reading = match approach(index) {
                Approach::Guess { reading: None, set_entry: None } if conversion.typing.is_typed => Some(Reading::Text),
                Approach::Settled(reading) => Some(reading),
                Approach::Guess { .. } => None,
                Approach::Skip => continue,
            };
            match reading
                .and_then(|reading| Some((reading, Converted::passed_through(&array, reading, conversion.typing)?)))
            {
                Some((reading, converted)) => {
                    let (mut evidence, count) = (Evidence::default(), (array.len() - array.null_count()) as u64);
                    *if *array.data_type() == DataType::Utf8 { &mut evidence.literals } else { &mut evidence.stored } =
                        count;
                    columns.push(self.record(block, index, evidence, reading, converted));
                }
                None => block.unpack(index, &array),
            }
        }
        for position in 0..block.filled.len() {
            let index = block.filled[position];
            columns.extend(self.convert_cells(block, index, approach(index)));
        }
        conversion.guard.check_unpacked(self.summary.content)?;
        (self.deliver)(Piece { runs, rows: block.rows.len(), columns })?;
        Ok(true)
    }
}

/// Our own arrays hold a zero under each null.
fn sum_and_last(array: &dyn Array) -> (f64, Option<f64>) {
    fn of<T: Copy>(numbers: &[T], array: &dyn Array, as_float: impl Fn(T) -> f64) -> (f64, Option<f64>) {
        let (lanes, rest) = numbers.as_chunks::<8>();
        let sums = lanes.iter().fold([0.0; 8], |sums, lane| std::array::from_fn(|at| sums[at] + as_float(lane[at])));
        let sum = sums.into_iter().chain(rest.iter().map(|&number| as_float(number))).sum();
        (sum, numbers.last().filter(|_| array.is_valid(numbers.len() - 1)).map(|&number| as_float(number)))
    }
    match array.data_type() {
        DataType::Int64 => of(array.as_primitive::<Int64Type>().values(), array, |number| number as f64),
        DataType::Float64 => of(array.as_primitive::<Float64Type>().values(), array, |number| number),
        _ => (0.0, None),
    }
}

/// The bytes of converted blocks that a read may still keep.
#[derive(Clone)]
pub(crate) struct Budget(Arc<AtomicUsize>);

impl Budget {
    pub fn new(bytes: usize) -> Self {
        Self(Arc::new(AtomicUsize::new(bytes)))
    }
}

/// A part's pieces, or none of them once one does not fit the budget.
pub(crate) struct Kept {
    budget: Budget,
    bytes: usize,
    pieces: Option<Vec<Piece>>,
}

impl Kept {
    pub fn new(budget: &Budget) -> Self {
        Self { budget: budget.clone(), bytes: 0, pieces: Some(Vec::new()) }
    }

    pub fn pieces(&self) -> Option<&[Piece]> {
        self.pieces.as_deref()
    }

    pub fn push(&mut self, piece: Piece) {
        let Some(pieces) = &mut self.pieces else { return };
        let size_of = |kept: &PieceColumn| 256 + kept.column.array.get_buffer_memory_size() + kept.nulled.len() * 8;
        let bytes = piece.runs.len() * 16 + piece.columns.iter().map(size_of).sum::<usize>();
        if self.budget.0.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(bytes)).is_ok() {
            self.bytes += bytes;
            pieces.push(piece);
        } else {
            self.release();
        }
    }

    pub fn release(&mut self) {
        self.pieces = None;
        self.budget.0.fetch_add(std::mem::take(&mut self.bytes), Ordering::Relaxed);
    }
}

impl Drop for Kept {
    fn drop(&mut self) {
        self.release();
    }
}
