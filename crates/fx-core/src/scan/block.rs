//! Some rows as a format pushed them: cells by column, with their text in one buffer.
//! A worker reuses one block for all its parts, so its memory stays in cache.

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, StringArray};
use arrow_buffer::{BooleanBuffer, NullBuffer};
use arrow_schema::{DataType, TimeUnit};

use super::cell::{Cell, Span, may_be_space};
use crate::limits::Guard;
use crate::output::batch::Column;
use crate::value::Value;
use crate::{Error, Result};

/// Stands before and after the text, so that a parser can load whole vectors at either end of any cell.
pub(crate) const PADDING: &str = "                                ";

/// A row's number, from 0. A part that is scanned in parallel does not know where it starts, so
/// it counts from its own start until the file states a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct RowMark(u64);

impl RowMark {
    const RELATIVE: u64 = 1 << 63;
    const LARGEST: u64 = 1 << 61;

    pub fn absolute(row: u64) -> Self {
        Self(row.min(Self::LARGEST))
    }

    pub fn relative(row: u64) -> Self {
        Self(row | Self::RELATIVE)
    }

    #[inline(always)]
    pub fn index(self) -> u64 {
        self.0 & !Self::RELATIVE
    }

    #[inline(always)]
    pub fn next(self) -> Self {
        Self(self.0 + 1)
    }

    /// This row and those after it, `count` in all.
    #[inline(always)]
    pub fn and_next(self, count: usize) -> impl Iterator<Item = Self> {
        (0..count as u64).map(move |row| Self(self.0 + row))
    }

    pub fn plus(self, rows: u64) -> Self {
        Self(self.0 & Self::RELATIVE | self.index().saturating_add(rows).min(Self::LARGEST))
    }

    /// Its number, given that of the part's first row.
    pub fn resolve(self, first_row: u64) -> u64 {
        if self.0 & Self::RELATIVE == 0 { self.0 } else { (first_row + self.index()).min(Self::LARGEST) }
    }
}

/// Rows that hold a value. Blank ones are only gaps in `rows`.
#[derive(Default)]
pub(crate) struct Block {
    pub text: String,
    pub rows: Vec<RowMark>,
    /// Until the block is sealed, a column ends at its last cell.
    pub columns: Vec<Vec<Cell>>,
    /// The columns that have cells.
    pub filled: Vec<usize>,
    /// The columns that came as arrays.
    pub arrays: Vec<(usize, ArrayRef)>,
    /// Text was dropped because there was too much, so the read must fail.
    pub overflowed: bool,
}

impl Block {
    /// A column's cells up to the open row, for the caller to push at least one more.
    #[inline]
    pub fn pad(&mut self, column: usize) -> &mut Vec<Cell> {
        if column >= self.columns.len() {
            self.columns.resize_with(column + 1, Vec::new);
        }
        let cells = &mut self.columns[column];
        if cells.is_empty() {
            self.filled.push(column);
        }
        cells.resize(self.rows.len(), Cell::Empty);
        cells
    }

    pub fn forget_open_row(&mut self) {
        let (rows, columns) = (self.rows.len(), &mut self.columns);
        self.filled.retain(|&column| {
            columns[column].truncate(rows);
            !columns[column].is_empty()
        });
    }

    /// Gives every column with a value a cell for each row, and leaves the others out.
    pub fn seal(&mut self) {
        let (rows, columns) = (self.rows.len(), &mut self.columns);
        self.filled.sort_unstable();
        self.filled.retain(|&column| {
            let has_value = columns[column].iter().any(|cell| !matches!(cell, Cell::Empty));
            columns[column].resize(if has_value { rows } else { 0 }, Cell::Empty);
            has_value
        });
        self.text.push_str(PADDING);
    }

    /// Empties the block, but for the first `kept_text` bytes of its text.
    pub fn clear(&mut self, kept_text: usize) {
        for column in self.filled.drain(..) {
            // Sparse tables fill other columns in each block, and must not keep the room of them all.
            if column < 1024 {
                self.columns[column].clear();
            } else {
                self.columns[column] = Vec::new();
            }
        }
        self.text.truncate(kept_text);
        self.rows.clear();
        self.arrays.clear();
        self.overflowed = false;
    }

    pub fn cell(&self, row: usize, column: usize) -> Cell {
        self.columns.get(column).and_then(|cells| cells.get(row)).copied().unwrap_or(Cell::Empty)
    }

    /// The cells of one row of a sealed block, from left to right.
    pub fn row(&self, row: usize) -> impl Iterator<Item = (usize, Cell)> {
        let cells = self.filled.iter().map(move |&column| (column, self.columns[column][row]));
        cells.filter(|(_, cell)| !matches!(cell, Cell::Empty))
    }

    /// Removes rows, given in ascending order, from a sealed block.
    pub fn remove_rows(&mut self, rows: &[usize]) {
        fn remove<T>(items: &mut Vec<T>, rows: &[usize]) {
            let (mut unwanted, mut indexes) = (rows.iter().copied().peekable(), 0..);
            items.retain(|_| indexes.next().is_some_and(|index| unwanted.next_if_eq(&index).is_none()));
        }
        remove(&mut self.rows, rows);
        for &column in &self.filled {
            remove(&mut self.columns[column], rows);
        }
    }

    pub fn longest_text(&self) -> usize {
        let cells = self.filled.iter().flat_map(|&column| &self.columns[column]).copied();
        cells.filter_map(|mut cell| cell.span_mut().map(|span| span.len())).max().unwrap_or(0)
    }

    /// Takes a format's array, with its strings trimmed and the empty ones null.
    pub fn set_array(&mut self, column: usize, array: ArrayRef, trim: bool, guard: &Guard) -> Result<()> {
        guard.check_columns(column + 1)?;
        use {DataType::*, TimeUnit::*};
        let array = match array.data_type() {
            Null => return Ok(()),
            Utf8 => tidy_strings(array.as_string(), trim, guard)?.unwrap_or(array),
            Boolean | Int64 | Float64 | Decimal128(..) | Decimal256(..) | Date32 | Duration(Microsecond) => array,
            Time64(Microsecond | Nanosecond) | Timestamp(Microsecond | Nanosecond, _) => array,
            other => return Err(Error::damaged(format!("a format delivered an array of the unknown type {other}"))),
        };
        self.arrays.push((column, array));
        Ok(())
    }

    /// Takes an array apart into the cells of its column, for a setting that changes its values.
    pub fn unpack(&mut self, column: usize, array: &ArrayRef) {
        let is_wall_clock = matches!(array.data_type(), DataType::Timestamp(_, None));
        let whole = Column::from(array.clone());
        let view = whole.view();
        let mut cells = vec![Cell::Empty; array.len()];
        for (row, slot) in cells.iter_mut().enumerate() {
            match view.value(row) {
                Value::DateTime(time) if is_wall_clock => *slot = Cell::WallClock(time.seconds, time.nanos),
                value => Cell::with(value, &mut self.text, store, |_, cell| *slot = cell),
            }
        }
        if column >= self.columns.len() {
            self.columns.resize_with(column + 1, Vec::new);
        }
        self.columns[column] = cells;
        self.filled.push(column);
        self.text.push_str(PADDING);
    }

    /// Marks the cells of a sealed block's column that `nullValues` lists.
    pub fn mark_listed(&mut self, column: usize, null_values: &[String]) {
        let listed_numbers: Vec<_> =
            null_values.iter().filter_map(|text| Some((text.parse::<f64>().ok()?, text))).collect();
        for cell in &mut self.columns[column] {
            let number = match *cell {
                Cell::Int(number) => number as f64,
                Cell::Float(number) => number,
                Cell::Text(span) | Cell::Literal(span) | Cell::Digits(span) => {
                    if null_values.iter().any(|listed| listed == span.of(&self.text)) {
                        *cell = Cell::Listed(span);
                    }
                    continue;
                }
                _ => continue,
            };
            if let Some((_, text)) = listed_numbers.iter().find(|(listed, _)| *listed == number) {
                *cell = Cell::Listed(store(&mut self.text, text));
            }
        }
    }
}

fn store(buffer: &mut String, text: &str) -> Span {
    buffer.push_str(text);
    Span::new(buffer.len() - text.len(), text.len())
}

#[cold]
fn is_padded(text: &str) -> bool {
    text.trim().len() < text.len()
}

/// `None` if the strings are fine as they are.
fn tidy_strings(strings: &StringArray, trim: bool, guard: &Guard) -> Result<Option<ArrayRef>> {
    let (offsets, bytes) = (strings.value_offsets(), strings.value_data());
    if bytes.len() > guard.limits.max_value_size {
        guard.check_value_size(strings.offsets().lengths().max().unwrap_or(0))?;
    }
    let needs_trimming = |(row, ends): (usize, &[i32])| {
        let byte = |at: i32| bytes.get(at as usize).copied().unwrap_or(b'x');
        let may_be_padded = (may_be_space(byte(ends[0])) | may_be_space(byte(ends[1] - 1))) & (ends[0] < ends[1]);
        may_be_padded && is_padded(strings.value(row))
    };
    if trim && offsets.windows(2).enumerate().any(needs_trimming) {
        let trimmed = strings.iter().map(|text| text.map(str::trim).filter(|text| !text.is_empty()));
        return Ok(Some(std::sync::Arc::new(trimmed.collect::<StringArray>())));
    }
    if !offsets.iter().zip(&offsets[1..]).fold(false, |any, (start, end)| any | (start == end)) {
        return Ok(None);
    }
    let has_text = NullBuffer::new(BooleanBuffer::collect_bool(strings.len(), |row| offsets[row] < offsets[row + 1]));
    let nulls = NullBuffer::union(Some(&has_text), strings.nulls());
    if nulls.as_ref().map_or(0, NullBuffer::null_count) == strings.null_count() {
        return Ok(None);
    }
    Ok(Some(std::sync::Arc::new(StringArray::new(strings.offsets().clone(), strings.values().clone(), nulls))))
}
