//! How well one dialect fits the sample.

use std::collections::BTreeMap;

use super::Sample;
use crate::parse::{Dialect, Record};

const MOST_ROWS: usize = 500;

/// The shape of the sample's rows under one dialect.
pub(super) struct Fit {
    pub dialect: Dialect,
    /// The rows that hold a value.
    pub rows: Vec<Row>,
    /// The first row that is as wide as most are.
    pub header_index: usize,
}

/// The shape of one row.
#[derive(Clone, Copy, Debug)]
pub(super) struct Row {
    pub start: usize,
    pub next: usize,
    pub width: usize,
    /// How many values are numbers, dates or times.
    pub numerals: usize,
    pub starts_with_numeral: bool,
    pub quoted: usize,
    pub was_repaired: bool,
    /// Whether one space follows each delimiter, as in a sentence.
    pub is_prose: bool,
    /// Whether each delimiter stands between digits or is prose, as a comma inside a value does.
    pub is_incidental: bool,
}

impl Fit {
    pub fn new(sample: &Sample<'_>, dialect: Dialect) -> Self {
        let mut rows = Vec::new();
        sample.parser(&dialect).each(sample.start, |start, record| {
            if !record.is_blank() {
                rows.push(Row::new(start, record));
            }
            rows.len() < MOST_ROWS
        });
        let mut counts = BTreeMap::new();
        for row in rows.iter().filter(|row| row.width > 1) {
            *counts.entry(row.width).or_insert(0) += 1;
        }
        let usual_width = counts.into_iter().max_by_key(|&(_, count)| count).map_or(1, |(width, _)| width);
        let header_index = rows.iter().position(|row| row.width >= usual_width).unwrap_or(0);
        Self { dialect, rows, header_index }
    }

    pub fn delimiter(&self) -> Option<char> {
        self.dialect.delimiter.chars().next()
    }

    pub fn header(&self) -> Option<&Row> {
        self.rows.get(self.header_index)
    }

    /// The header and the rows below it.
    pub fn table(&self) -> &[Row] {
        &self.rows[self.header_index..]
    }

    pub fn width(&self) -> usize {
        self.header().map_or(0, |header| header.width)
    }

    /// The row that holds the byte at `offset`.
    pub fn row_at(&self, offset: usize) -> Option<&Row> {
        self.rows.iter().find(|row| (row.start..row.next).contains(&offset))
    }

    /// The share of the rows from `index` on that are as wide as that one.
    pub fn evenness_from(&self, index: usize) -> f64 {
        let rows = &self.rows[index..];
        share(rows, |row| row.width == rows[0].width)
    }

    /// Whether the rows from `index` on are all split alike, but for the odd footer or broken row.
    pub fn is_even_from(&self, index: usize) -> bool {
        self.rows.get(index).is_some_and(|row| row.width > 1) && self.evenness_from(index) >= 0.9
    }

    /// Whether every row of the table is complete, with the possible exception of the last.
    pub fn is_even_before_last(&self) -> bool {
        self.table().iter().rev().skip(1).all(|row| row.width == self.width())
    }

    /// Whether the delimiter is a comma that may just be part of decimals and sentences.
    pub fn is_incidental(&self) -> bool {
        self.delimiter() == Some(',') && self.rows.iter().all(|row| row.is_incidental)
    }

    /// How many rows, titles aside, are of another width than the header.
    pub fn uneven_rows(&self) -> usize {
        let above = self.rows[..self.header_index].iter().filter(|row| row.width > 1);
        above.chain(self.table()).filter(|row| row.width != self.width()).count()
    }
}

impl Row {
    fn new(start: usize, record: &Record<'_>) -> Self {
        let values = &record.values;
        let is_prose =
            |before: &str, after: &str| !before.ends_with(' ') && after.starts_with(' ') && !after.starts_with("  ");
        let is_digit = |character: char| character.is_ascii_digit();
        let is_decimal = |before: &str, after: &str| before.ends_with(is_digit) && after.starts_with(is_digit);
        let pairs = values.iter().zip(values.iter().skip(1));
        Self {
            start,
            next: record.next,
            width: values.len(),
            numerals: values.iter().filter(|value| is_numeral(value)).count(),
            starts_with_numeral: is_numeral(&values[0]),
            quoted: record.quoted,
            was_repaired: record.was_repaired,
            is_prose: pairs.clone().all(|(before, after)| is_prose(before, after)),
            is_incidental: pairs.clone().all(|(before, after)| is_prose(before, after) || is_decimal(before, after)),
        }
    }
}

/// The share of `rows` that pass `test`.
pub(super) fn share(rows: &[Row], test: impl Fn(&Row) -> bool) -> f64 {
    rows.iter().filter(|row| test(row)).count() as f64 / rows.len().max(1) as f64
}

/// Whether a value is digits with the punctuation of a number, a date or a time. Typing is the core's job;
/// this only tells data from names.
pub(super) fn is_numeral(value: &str) -> bool {
    let value = value.trim_ascii().as_bytes();
    value.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b',' | b'-' | b'+' | b'/' | b':' | b'e' | b'E'))
        && value.iter().take(2).any(u8::is_ascii_digit)
        && !matches!(value, [b'e' | b'E', ..])
}
