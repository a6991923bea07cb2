//! The Arrow type that holds a column's values, and building an array of it.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{
    Date32Type, Decimal128Type, Decimal256Type, DurationMicrosecondType, Float64Type, Int64Type, Time64MicrosecondType,
    Time64NanosecondType, TimestampMicrosecondType, TimestampNanosecondType,
};
use arrow_array::{Array, ArrayRef, ArrowPrimitiveType, BooleanArray, PrimitiveArray, StringArray};
use arrow_buffer::{BooleanBuffer, NullBuffer, OffsetBuffer};
use arrow_schema::{DataType, TimeUnit};

use crate::ColumnKind;
use crate::output::batch::Column;
use crate::scan::cell::Span;
use crate::settings::SetType;
use crate::value::{Timestamp, Value};

const UTC: &str = "UTC";

/// What sorts of values a column holds. Contents merge, and decide the [`Shape`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Contents {
    sorts: u16,
    /// The type of its stored decimals, as precision and scale, if they all have one.
    decimal: Option<Decimal>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Decimal {
    is_wide: bool,
    precision: u8,
    scale: i8,
}

pub(crate) mod sorts {
    pub const TEXT: u16 = 1;
    pub const INT: u16 = 1 << 1;
    /// A whole number that a double does not hold.
    pub const WIDE_INT: u16 = 1 << 2;
    pub const FLOAT: u16 = 1 << 3;
    pub const DIGITS: u16 = 1 << 4;
    pub const DECIMAL: u16 = 1 << 5;
    pub const BOOL: u16 = 1 << 6;
    pub const DATE: u16 = 1 << 7;
    pub const INSTANT: u16 = 1 << 8;
    pub const TIME: u16 = 1 << 9;
    pub const DURATION: u16 = 1 << 10;
    /// Some instant or time is not a whole number of microseconds.
    pub const NEEDS_NANOS: u16 = 1 << 11;
    /// Some date or instant lies outside the years that nanoseconds reach.
    pub const FAR: u16 = 1 << 12;
    /// The column is set to numbers, which says nothing of their shape.
    pub const SOME_NUMBER: u16 = 1 << 13;
    pub const NUMBERS: u16 = SOME_NUMBER | INT | WIDE_INT | FLOAT | DIGITS | DECIMAL;
}

/// How a column is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Text,
    /// Strings with the kind of each: a mixed column, or numbers that no Arrow type holds.
    Printed,
    Int,
    Float,
    Decimal(Decimal),
    Bool,
    Date,
    Instant {
        in_nanos: bool,
        with_dates: bool,
    },
    Time {
        in_nanos: bool,
    },
    Duration,
}

impl Contents {
    pub fn of(sorts: u16) -> Self {
        Self { sorts, decimal: None }
    }

    /// What a column of a set type holds even when it has no values.
    pub fn of_set_type(kind: SetType) -> Self {
        Self::of(match kind {
            SetType::Text => sorts::TEXT,
            SetType::Number => sorts::SOME_NUMBER,
            SetType::Boolean => sorts::BOOL,
            SetType::Date => sorts::DATE,
            SetType::DateTime => sorts::INSTANT,
            SetType::Time => sorts::TIME,
        })
    }

    /// The contents of an array that a format delivered, without a look at each value where its type tells.
    pub fn of_array(array: &dyn Array) -> Self {
        let flag = |is_set: bool, sort: u16| if is_set { sort } else { 0 };
        let decimal = |is_wide, precision, scale| Self {
            sorts: sorts::DECIMAL,
            decimal: Some(Decimal { is_wide, precision, scale }),
        };
        Self::of(match *array.data_type() {
            DataType::Decimal128(precision, scale) => return decimal(false, precision, scale),
            DataType::Decimal256(precision, scale) => return decimal(true, precision, scale),
            DataType::Utf8 => sorts::TEXT,
            DataType::Boolean => sorts::BOOL,
            DataType::Float64 => sorts::FLOAT,
            DataType::Int64 => {
                let numbers = array.as_primitive::<Int64Type>().values();
                sorts::INT
                    | flag(
                        numbers.iter().fold(0, |bits, number| bits | (number ^ number >> 63)) >> 53 != 0
                            && numbers.iter().any(|&number| is_wide(number)),
                        sorts::WIDE_INT,
                    )
            }
            DataType::Date32 => {
                let days = array.as_primitive::<Date32Type>().values();
                sorts::DATE | flag(days.iter().fold(false, |any, &days| any | is_far_day(days)), sorts::FAR)
            }
            DataType::Timestamp(TimeUnit::Nanosecond, _) => sorts::INSTANT | sorts::NEEDS_NANOS,
            DataType::Timestamp(..) => {
                let micros = array.as_primitive::<TimestampMicrosecondType>().values();
                let is_far = |micros: &i64| micros.unsigned_abs() > i64::MAX as u64 / 1000;
                sorts::INSTANT | flag(micros.iter().fold(false, |any, micros| any | is_far(micros)), sorts::FAR)
            }
            DataType::Time64(unit) => sorts::TIME | flag(unit == TimeUnit::Nanosecond, sorts::NEEDS_NANOS),
            DataType::Duration(_) => sorts::DURATION,
            _ => 0,
        })
    }

    #[inline]
    pub fn add(&mut self, value: &Value<'_>) {
        let flag = |is_set: bool, sort: u16| if is_set { sort } else { 0 };
        self.sorts |= match *value {
            Value::Null => 0,
            Value::Text(_) => sorts::TEXT,
            Value::Int(number) => sorts::INT | flag(is_wide(number), sorts::WIDE_INT),
            Value::Float(_) => sorts::FLOAT,
            Value::Digits(_) => sorts::DIGITS,
            Value::Bool(_) => sorts::BOOL,
            Value::Date(days) => sorts::DATE | flag(is_far_day(days), sorts::FAR),
            Value::DateTime(instant) => {
                sorts::INSTANT
                    | flag(instant.exact_micros().is_none(), sorts::NEEDS_NANOS)
                    | flag(instant.exact_nanos().is_none(), sorts::FAR)
            }
            Value::Time(nanos) => sorts::TIME | flag(nanos % 1000 != 0, sorts::NEEDS_NANOS),
            Value::Duration(_) => sorts::DURATION,
        };
    }

    pub fn merge(&mut self, other: Self) {
        self.sorts |= other.sorts;
        if matches!((self.decimal, other.decimal), (Some(own), Some(other)) if own != other) {
            self.sorts |= sorts::DIGITS;
        }
        self.decimal = self.decimal.or(other.decimal);
    }

    pub fn kind(self) -> ColumnKind {
        match self.sorts & !(sorts::NEEDS_NANOS | sorts::FAR) {
            0 => ColumnKind::Empty,
            sorts::TEXT => ColumnKind::Text,
            sorts::BOOL => ColumnKind::Boolean,
            sorts::DATE => ColumnKind::Date,
            sorts::INSTANT => ColumnKind::DateTime,
            sorts::TIME => ColumnKind::Time,
            sorts::DURATION => ColumnKind::Duration,
            sorts if sorts & !sorts::NUMBERS == 0 => ColumnKind::Number,
            _ => ColumnKind::Mixed,
        }
    }

    /// The narrowest shape that holds every value unchanged.
    pub fn shape(self) -> Shape {
        let has = |sorts: u16| self.sorts & sorts != 0;
        let has_only = |sorts: u16| self.sorts & !(sorts | sorts::NEEDS_NANOS | sorts::FAR) == 0;
        let in_nanos = has(sorts::NEEDS_NANOS);
        match (self.kind(), self.decimal) {
            (ColumnKind::Empty | ColumnKind::Text, _) => Shape::Text,
            (ColumnKind::Boolean, _) => Shape::Bool,
            (ColumnKind::Date, _) => Shape::Date,
            (ColumnKind::Time, _) => Shape::Time { in_nanos },
            (ColumnKind::Duration, _) => Shape::Duration,
            (_, Some(decimal)) if has_only(sorts::SOME_NUMBER | sorts::DECIMAL) => Shape::Decimal(decimal),
            _ if has_only(sorts::SOME_NUMBER | sorts::INT | sorts::WIDE_INT) => Shape::Int,
            _ if has_only(sorts::SOME_NUMBER | sorts::INT | sorts::FLOAT) => Shape::Float,
            _ if has_only(sorts::DATE | sorts::INSTANT) && !(in_nanos && has(sorts::FAR)) => {
                Shape::Instant { in_nanos, with_dates: has(sorts::DATE) }
            }
            _ => Shape::Printed,
        }
    }
}

#[inline(always)]
fn is_wide(number: i64) -> bool {
    number.unsigned_abs() > 1 << 53
}

#[inline(always)]
fn is_far_day(days: i32) -> bool {
    days.unsigned_abs() > 106_750
}

impl Shape {
    pub fn data_type(self) -> DataType {
        let unit = |in_nanos| if in_nanos { TimeUnit::Nanosecond } else { TimeUnit::Microsecond };
        match self {
            Self::Text | Self::Printed => DataType::Utf8,
            Self::Int => DataType::Int64,
            Self::Float => DataType::Float64,
            Self::Decimal(Decimal { is_wide: false, precision, scale }) => DataType::Decimal128(precision, scale),
            Self::Decimal(Decimal { precision, scale, .. }) => DataType::Decimal256(precision, scale),
            Self::Bool => DataType::Boolean,
            Self::Date => DataType::Date32,
            Self::Instant { in_nanos, .. } => DataType::Timestamp(unit(in_nanos), Some(UTC.into())),
            Self::Time { in_nanos } => DataType::Time64(unit(in_nanos)),
            Self::Duration => DataType::Duration(TimeUnit::Microsecond),
        }
    }

    /// A column of this shape from values whose contents it holds.
    pub fn build(self, values: &[Value<'_>]) -> Column {
        let nulls = nulls_where(BooleanBuffer::collect_bool(values.len(), |row| !matches!(values[row], Value::Null)));
        let instant = |value: &Value<'_>| match *value {
            Value::DateTime(instant) => instant,
            Value::Date(days) => Timestamp::from_days(days),
            _ => Timestamp::default(),
        };
        let ticks = |value: &Value<'_>| match (self, *value) {
            (Self::Instant { in_nanos: true, .. }, _) => instant(value).exact_nanos().unwrap_or(0),
            (Self::Instant { .. }, _) => instant(value).exact_micros().unwrap_or(0),
            (Self::Time { in_nanos: false }, Value::Time(nanos)) => nanos / 1000,
            (_, Value::Int(ticks) | Value::Time(ticks) | Value::Duration(ticks)) => ticks,
            _ => 0,
        };
        let array = match self {
            Self::Text | Self::Printed => {
                let (mut bytes, mut ends) = (Vec::new(), vec![0]);
                for value in values {
                    value.print(&mut bytes);
                    ends.push(bytes.len() as i32);
                }
                Arc::new(StringArray::new(OffsetBuffer::new(ends.into()), bytes.into(), nulls))
            }
            Self::Float => {
                let float = |value: &Value<'_>| match *value {
                    Value::Float(number) => number,
                    Value::Int(number) => number as f64,
                    _ => 0.0,
                };
                primitive::<Float64Type>(values.iter().map(float).collect(), nulls)
            }
            Self::Bool => {
                let truths = BooleanBuffer::collect_bool(values.len(), |row| matches!(values[row], Value::Bool(true)));
                Arc::new(BooleanArray::new(truths, nulls))
            }
            Self::Date => primitive::<Date32Type>(values.iter().map(|value| instant(value).days()).collect(), nulls),
            // Only stored decimals have this shape, and they arrive as arrays.
            Self::Decimal(Decimal { is_wide: false, .. }) => {
                Arc::new(PrimitiveArray::<Decimal128Type>::new_null(values.len()).with_data_type(self.data_type()))
            }
            Self::Decimal(_) => {
                Arc::new(PrimitiveArray::<Decimal256Type>::new_null(values.len()).with_data_type(self.data_type()))
            }
            _ => self.of_ticks(values.iter().map(ticks).collect(), nulls),
        };
        let has_kinds = matches!(self, Self::Printed | Self::Instant { with_dates: true, .. });
        Column { array, kinds: has_kinds.then(|| values.iter().map(Value::kind).collect()) }
    }

    /// An array of one of the shapes that count in 64 bits.
    pub fn of_ticks(self, ticks: Vec<i64>, nulls: Option<NullBuffer>) -> ArrayRef {
        match self {
            Self::Instant { in_nanos: true, .. } => {
                Arc::new(PrimitiveArray::<TimestampNanosecondType>::new(ticks.into(), nulls).with_timezone(UTC))
            }
            Self::Instant { .. } => {
                Arc::new(PrimitiveArray::<TimestampMicrosecondType>::new(ticks.into(), nulls).with_timezone(UTC))
            }
            Self::Time { in_nanos: true } => primitive::<Time64NanosecondType>(ticks, nulls),
            Self::Time { .. } => primitive::<Time64MicrosecondType>(ticks, nulls),
            Self::Duration => primitive::<DurationMicrosecondType>(ticks, nulls),
            _ => primitive::<Int64Type>(ticks, nulls),
        }
    }

    /// The values in `rows`, with a null for each `None`, in this shape, which must hold them.
    pub fn gather(self, column: &Column, rows: impl Iterator<Item = Option<usize>>) -> Column {
        fn decimals<T: ArrowPrimitiveType>(array: &dyn Array, rows: impl Iterator<Item = Option<usize>>) -> Column {
            let value = |row: Option<usize>| {
                row.filter(|&row| array.is_valid(row)).map(|row| array.as_primitive::<T>().value(row))
            };
            let gathered = rows.map(value).collect::<PrimitiveArray<T>>().with_data_type(array.data_type().clone());
            Column { array: Arc::new(gathered), kinds: None }
        }
        match (self, column.array.data_type()) {
            (Self::Decimal(_), DataType::Decimal128(..)) => decimals::<Decimal128Type>(&column.array, rows),
            (Self::Decimal(_), DataType::Decimal256(..)) => decimals::<Decimal256Type>(&column.array, rows),
            _ => {
                let view = column.view();
                self.build(&rows.map(|row| row.map_or(Value::Null, |row| view.value(row))).collect::<Vec<_>>())
            }
        }
    }
}

/// Labels an array of timestamps as UTC, without a copy.
pub(crate) fn as_utc(array: &ArrayRef) -> ArrayRef {
    match array.data_type() {
        DataType::Timestamp(TimeUnit::Nanosecond, _) => {
            Arc::new(array.as_primitive::<TimestampNanosecondType>().clone().with_timezone(UTC))
        }
        DataType::Timestamp(..) => {
            Arc::new(array.as_primitive::<TimestampMicrosecondType>().clone().with_timezone(UTC))
        }
        _ => array.clone(),
    }
}

pub(crate) fn nulls_where(is_valid: BooleanBuffer) -> Option<NullBuffer> {
    Some(NullBuffer::new(is_valid)).filter(|nulls| nulls.null_count() > 0)
}

pub(crate) fn primitive<T: ArrowPrimitiveType>(values: Vec<T::Native>, nulls: Option<NullBuffer>) -> ArrayRef {
    Arc::new(PrimitiveArray::<T>::new(values.into(), nulls))
}

/// The strings at `spans` of a block's padded `text`, whose lengths add up to `total`. An empty one is null.
#[allow(unsafe_code, reason = "validating what was a `str` a moment ago costs as much as copying it")]
pub(crate) fn strings_of_spans(text: &str, spans: &[Span], total: usize, has_empty: bool) -> ArrayRef {
    const STRIDE: usize = 32;
    let (mut bytes, mut offsets, mut end) = (vec![0; total + STRIDE], vec![0; spans.len() + 1], 0);
    for (span, offset) in spans.iter().zip(&mut offsets[1..]) {
        // A copy of fixed size is two moves, where one of any size is a call.
        let source = &text.as_bytes()[span.start()..];
        bytes[end..end + STRIDE].copy_from_slice(&source[..STRIDE]);
        if span.len() > STRIDE {
            bytes[end..end + span.len()].copy_from_slice(&source[..span.len()]);
        }
        end += span.len();
        *offset = end as i32;
    }
    assert!(end == total && i32::try_from(total).is_ok());
    debug_assert!(spans.iter().all(|span| text.get(span.start()..span.start() + span.len()).is_some()));
    bytes.truncate(total);
    let nulls =
        has_empty.then(|| NullBuffer::new(BooleanBuffer::collect_bool(spans.len(), |row| spans[row].len() > 0)));
    // SAFETY: the offsets start at 0 and rise to `total`, the length of `bytes`, and there is a validity
    // bit for each string. Each string is a span of a `str`, and a `Span` is only ever made of a whole
    // `str` that was appended or, in `Shared::span`, of a range that lies between characters.
    Arc::new(unsafe { StringArray::new_unchecked(OffsetBuffer::new_unchecked(offsets.into()), bytes.into(), nulls) })
}
