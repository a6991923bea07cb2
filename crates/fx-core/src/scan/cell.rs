//! One cell, as a format pushed it.

use std::ops::Range;

use crate::value::{Timestamp, Value};

/// A piece of a block's text, which starts and ends between characters. It fits one register.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Span(u64);

impl Span {
    #[inline(always)]
    pub fn new(start: usize, len: usize) -> Self {
        Self(start as u64 | (len as u64) << 32)
    }

    #[inline(always)]
    pub fn start(self) -> usize {
        self.0 as u32 as usize
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        (self.0 >> 32) as usize
    }

    #[inline(always)]
    fn moved(self, by: usize) -> Self {
        Self(self.0 + by as u64)
    }

    #[inline(always)]
    pub fn of(self, text: &str) -> &str {
        &text[self.start()..self.start() + self.len()]
    }
}

/// What a file stores in one cell.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Cell {
    Empty,
    /// Text that may be typed.
    Text(Span),
    /// Text that the file marks as text.
    Literal(Span),
    Digits(Span),
    Error(Span),
    Marker(Span),
    /// One of `nullValues`.
    Listed(Span),
    Int(i64),
    Float(f64),
    Bool(bool),
    Date(i32),
    Instant(i64, u32),
    WallClock(i64, u32),
    Time(i64),
    Duration(i64),
}

impl Cell {
    /// Calls `take` with the cell for a stored value, unless that is empty. `store` keeps its text.
    /// Each arm has its own call, so that the cell goes from registers straight into its column.
    #[inline(always)]
    pub fn with<T>(
        value: Value<'_>,
        owner: &mut T,
        store: impl FnOnce(&mut T, &str) -> Span,
        take: impl FnOnce(&mut T, Self),
    ) {
        match value {
            Value::Null | Value::Text("") => {}
            Value::Text(text) => {
                let span = store(owner, text);
                take(owner, Self::Literal(span));
            }
            Value::Digits(digits) => {
                let span = store(owner, digits);
                take(owner, Self::Digits(span));
            }
            Value::Int(number) => take(owner, Self::Int(number)),
            Value::Float(number) => take(owner, Self::Float(number)),
            Value::Bool(truth) => take(owner, Self::Bool(truth)),
            Value::Date(days) => take(owner, Self::Date(days)),
            Value::DateTime(instant) => take(owner, Self::Instant(instant.seconds, instant.nanos)),
            Value::Time(nanos) => take(owner, Self::Time(nanos)),
            Value::Duration(micros) => take(owner, Self::Duration(micros)),
        }
    }

    /// The cell uninterpreted: any text as text, and a wall clock as if in UTC.
    #[inline]
    pub fn value(self, text: &str) -> Value<'_> {
        match self {
            Self::Empty => Value::Null,
            Self::Text(span) | Self::Literal(span) | Self::Error(span) | Self::Marker(span) | Self::Listed(span) => {
                Value::Text(span.of(text))
            }
            Self::Digits(span) => Value::Digits(span.of(text)),
            Self::Int(number) => Value::Int(number),
            Self::Float(number) => Value::Float(number),
            Self::Bool(truth) => Value::Bool(truth),
            Self::Date(days) => Value::Date(days),
            Self::Instant(seconds, nanos) | Self::WallClock(seconds, nanos) => {
                Value::DateTime(Timestamp { seconds, nanos })
            }
            Self::Time(nanos) => Value::Time(nanos),
            Self::Duration(micros) => Value::Duration(micros),
        }
    }

    #[inline(always)]
    pub fn open_text(self) -> Option<Span> {
        if let Self::Text(span) = self { Some(span) } else { None }
    }

    pub fn span_mut(&mut self) -> Option<&mut Span> {
        match self {
            Self::Text(span)
            | Self::Literal(span)
            | Self::Digits(span)
            | Self::Error(span)
            | Self::Marker(span)
            | Self::Listed(span) => Some(span),
            _ => None,
        }
    }
}

/// Every white-space character starts and ends with such a byte.
#[inline(always)]
pub(crate) fn may_be_space(byte: u8) -> bool {
    (byte as i8) <= b' ' as i8
}

/// The text that a format shared with a block, for making spans of it.
#[derive(Clone, Copy)]
pub(crate) struct Shared<'a> {
    text: &'a str,
    start: usize,
    trim: bool,
}

impl<'a> Shared<'a> {
    #[inline(always)]
    pub fn of(block_text: &'a str, shared: &Range<usize>, trim: bool) -> Self {
        Self { text: &block_text[shared.clone()], start: shared.start, trim }
    }

    /// `None` for an empty cell.
    #[inline(always)]
    pub fn span(self, range: Range<usize>) -> Option<Span> {
        let bytes = self.text.as_bytes();
        let (&first, &last) = (bytes.get(range.start).filter(|_| range.start < range.end)?, &bytes[range.end - 1]);
        // A range that starts and ends with ASCII lies between characters, and any other is checked there.
        if may_be_space(first) | may_be_space(last) {
            return Some(Self::trimmed(self.text, range, self.trim))
                .filter(|span| span.len() > 0)
                .map(|span| span.moved(self.start));
        }
        Some(Span::new(self.start + range.start, range.end - range.start))
    }

    /// Puts the text in `range_of(row)` into each cell that has any, and tells `other` the rows that have no range.
    #[inline(never)]
    pub fn fill(
        self,
        cells: &mut [Cell],
        range_of: impl Fn(usize) -> Option<Range<usize>>,
        other: &mut dyn FnMut(usize),
    ) {
        for (row, cell) in cells.iter_mut().enumerate() {
            match range_of(row).map(|range| self.span(range)) {
                Some(Some(span)) => *cell = Cell::Text(span),
                Some(None) => {}
                None => other(row),
            }
        }
    }

    #[inline(never)]
    fn trimmed(text: &str, range: Range<usize>, trim: bool) -> Span {
        let text = &text[range.clone()];
        let (rest, length) = if trim { (text.trim_start().len(), text.trim().len()) } else { (text.len(), text.len()) };
        Span::new(range.end - rest, length)
    }
}
