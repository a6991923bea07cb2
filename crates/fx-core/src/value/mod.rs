//! One typed value, and its one spelling as text.

pub(crate) mod calendar;
pub(crate) mod print;

use std::fmt;

pub use calendar::Timestamp;

use crate::ColumnKind;
use crate::typing::moment::{self, Moment};

/// One value of a row. It displays as fx prints it everywhere: plain digits, ISO 8601, null as nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value<'a> {
    /// No value.
    Null,
    /// Text.
    Text(&'a str),
    /// A whole number.
    Int(i64),
    /// Any other number that a double holds.
    Float(f64),
    /// A number that neither holds, spelled as JSON would spell it.
    Digits(&'a str),
    /// True or false.
    Bool(bool),
    /// A calendar day, counted from 1970-01-01.
    Date(i32),
    /// An instant.
    DateTime(Timestamp),
    /// A time of day, in nanoseconds from midnight.
    Time(i64),
    /// An elapsed time, in microseconds.
    Duration(i64),
}

impl<'a> Value<'a> {
    /// The day of this year, month and day, if there is such a day.
    pub fn date(year: i32, month: u32, day: u32) -> Option<Self> {
        calendar::days_from_civil(year, month, day).map(Self::Date)
    }

    /// A number as JSON and XML spell it: an [`Int`](Value::Int) or a [`Float`](Value::Float) if
    /// that keeps every digit, else [`Digits`](Value::Digits). `None` for anything but a JSON number.
    #[inline]
    pub fn exact_number(text: &'a str) -> Option<Self> {
        crate::typing::number::exact(text)
    }

    /// The type of a column of such values.
    pub fn kind(&self) -> ColumnKind {
        match self {
            Self::Null => ColumnKind::Empty,
            Self::Text(_) => ColumnKind::Text,
            Self::Int(_) | Self::Float(_) | Self::Digits(_) => ColumnKind::Number,
            Self::Bool(_) => ColumnKind::Boolean,
            Self::Date(_) => ColumnKind::Date,
            Self::DateTime(_) => ColumnKind::DateTime,
            Self::Time(_) => ColumnKind::Time,
            Self::Duration(_) => ColumnKind::Duration,
        }
    }

    /// Appends the value's text, which is UTF-8. This is [`fmt::Display`] without the formatter.
    #[inline]
    pub fn print(&self, out: &mut Vec<u8>) {
        match self {
            Self::Text(text) | Self::Digits(text) => out.extend_from_slice(text.as_bytes()),
            scalar => print::append(out, |room| print::scalar(scalar, room)),
        }
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Self::Text(text) | Self::Digits(text) = self {
            return f.pad(text);
        }
        let mut room = [0; print::ROOM];
        let length = print::scalar(self, &mut room);
        f.pad(str::from_utf8(&room[..length]).map_err(|_| fmt::Error)?)
    }
}

/// A date or a time in ISO 8601, for formats that store them as text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IsoTime {
    /// `2024-02-29`, in days from 1970-01-01.
    Date(i32),
    /// `2024-02-29T08:30:00`, with a `T` or a space, and no offset.
    WallClock(Timestamp),
    /// The same with `Z` or an offset.
    Instant(Timestamp),
    /// `08:30:00`, in nanoseconds from midnight.
    Time(i64),
}

impl IsoTime {
    /// Parses one of the four forms. Seconds and their fraction are optional.
    #[inline]
    pub fn parse(text: &str) -> Option<Self> {
        moment::scan(text.as_bytes()).filter(Moment::is_iso).and_then(|moment| moment.in_order(moment::Order::DayFirst))
    }
}
