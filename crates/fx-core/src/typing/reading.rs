//! How one column's cells become values.

use super::Typing;
use super::evidence::Sighting;
use super::moment::Order;
use super::words::Marker;
use crate::report::DecimalMark;
use crate::scan::cell::Cell;
use crate::value::{IsoTime, Timestamp, Value};

/// What a column's text is taken for. Except under `Shown` and `Set`, stored values keep their type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Reading {
    Text,
    Number(DecimalMark),
    Boolean,
    /// Dates and date-times.
    Date(Order),
    Time,
    /// Every value as text.
    Shown,
    /// By an entry of `columnTypes`. Where the file leaves the mark or the order open, a value that
    /// depends on it does not convert.
    Set {
        entry: usize,
        mark: Option<DecimalMark>,
        order: Option<Order>,
    },
}

impl Reading {
    /// Whether the column's values chose it, and no setting did.
    pub fn is_inferred(self) -> bool {
        !matches!(self, Self::Shown | Self::Set { .. })
    }
}

/// What became of a cell, beyond its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Remark {
    CellError,
    Nulled,
    Unconverted,
    BeyondHeader,
    ClockChange,
}

impl Remark {
    pub const COUNT: usize = Self::ClockChange as usize + 1;
}

/// A cell's value, or for `Printed` a stored value that is delivered as its text.
#[derive(Clone, Copy)]
pub(crate) enum Outcome<'a> {
    Value(Value<'a>),
    Printed(Value<'a>),
}

/// Interprets one cell. Every faster path in [`super::uniform`] agrees with this.
pub(crate) fn interpret<'a>(
    cell: Cell,
    text: &'a str,
    reading: Reading,
    typing: &Typing,
) -> (Outcome<'a>, Option<Remark>) {
    let (value, remark) = match (cell, reading) {
        (Cell::Empty, _) => (Value::Null, None),
        (Cell::Listed(_), _) => (Value::Null, Some(Remark::Nulled)),
        (Cell::Error(span) | Cell::Marker(span), Reading::Shown) => (Value::Text(span.of(text)), None),
        (Cell::Error(_), _) => (Value::Null, Some(Remark::CellError)),
        (Cell::Marker(_), _) => (Value::Null, Some(Remark::Nulled)),
        (_, Reading::Set { entry, mark, order }) => {
            return match typing.set_columns[entry].convert(cell, text, mark, order, typing) {
                Some((value, remark)) => (Outcome::Value(value), remark),
                None => (Outcome::Printed(stored(cell, text, typing).0), Some(Remark::Unconverted)),
            };
        }
        (_, Reading::Shown) => {
            let (value, remark) = stored(cell, text, typing);
            return (Outcome::Printed(value), remark);
        }
        (Cell::Text(span), reading) if reading != Reading::Text => {
            typed(span.of(text), reading, typing).unwrap_or((Value::Text(span.of(text)), None))
        }
        _ => stored(cell, text, typing),
    };
    (Outcome::Value(value), remark)
}

fn typed(text: &str, reading: Reading, typing: &Typing) -> Option<(Value<'static>, Option<Remark>)> {
    match (Sighting::of(text), reading) {
        (Sighting::Marker(marker), _) => Some(nulled(marker)),
        (Sighting::Number(numeral), Reading::Number(mark)) => Some((numeral.value(mark), None)),
        (Sighting::Boolean(truth), Reading::Boolean) => Some((Value::Bool(truth), None)),
        (Sighting::Moment(moment), Reading::Date(order)) => Some(in_zone(moment.in_order(order)?, typing)),
        (Sighting::Moment(moment), Reading::Time) => Some(in_zone(moment.in_any_order()?, typing)),
        _ => None,
    }
}

pub(super) fn nulled(marker: Marker) -> (Value<'static>, Option<Remark>) {
    (Value::Null, Some(if marker == Marker::Error { Remark::CellError } else { Remark::Nulled }))
}

/// A cell's value as the file stores it.
#[inline]
pub(crate) fn stored<'a>(cell: Cell, text: &'a str, typing: &Typing) -> (Value<'a>, Option<Remark>) {
    match cell {
        Cell::WallClock(seconds, nanos) => in_zone(IsoTime::WallClock(Timestamp { seconds, nanos }), typing),
        // A workbook stores every number as a double.
        Cell::Float(number) if is_whole(number) => (Value::Int(number as i64), None),
        _ => (cell.value(text), None),
    }
}

/// Whether a double is a whole number in the range where doubles hold every one.
#[inline(always)]
pub(super) fn is_whole(number: f64) -> bool {
    (number as i64 as f64 == number) & (number.abs() <= (1u64 << 53) as f64)
}

#[inline]
pub(super) fn in_zone(time: IsoTime, typing: &Typing) -> (Value<'static>, Option<Remark>) {
    match time {
        IsoTime::Date(days) => (Value::Date(days), None),
        IsoTime::Time(nanos) => (Value::Time(nanos), None),
        IsoTime::Instant(instant) => (Value::DateTime(instant), None),
        IsoTime::WallClock(wall_clock) => {
            let (instant, is_changing) = typing.zone.instant(wall_clock);
            (Value::DateTime(instant), is_changing.then_some(Remark::ClockChange))
        }
    }
}
