//! Finished rows, a block at a time.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{
    Date32Type, Decimal128Type, Decimal256Type, DurationMicrosecondType, Float64Type, Int64Type, Time64MicrosecondType,
    Time64NanosecondType, TimestampMicrosecondType, TimestampNanosecondType,
};
use arrow_array::{ArrayRef, RecordBatch, RecordBatchOptions, StringArray};
use arrow_buffer::{BooleanBuffer, NullBuffer};
use arrow_schema::{DataType, SchemaRef, TimeUnit};

use crate::value::{Timestamp, Value};
use crate::{ColumnKind, Error, Result};

/// Some rows of a [`Dataset`](crate::Dataset), in the order of its columns.
#[derive(Clone, Debug)]
pub struct Batch {
    pub(crate) schema: SchemaRef,
    pub(crate) columns: Vec<Column>,
    pub(crate) rows: usize,
}

impl Batch {
    /// The number of rows.
    pub fn num_rows(&self) -> usize {
        self.rows
    }

    /// A view of each column that gives its values with their own types, those of a mixed column too.
    pub fn columns(&self) -> Vec<ColumnView<'_>> {
        self.columns.iter().map(Column::view).collect()
    }

    /// The rows as Arrow arrays, without a copy.
    pub fn to_arrow(&self) -> Result<RecordBatch> {
        let arrays = self.columns.iter().map(|column| column.array.clone()).collect();
        let options = RecordBatchOptions::new().with_row_count(Some(self.rows));
        RecordBatch::try_new_with_options(self.schema.clone(), arrays, &options)
            .map_err(|error| Error::damaged(format!("the rows do not fit their schema: {error}")))
    }
}

/// An Arrow array and, where its values are not all of the array's own type, the type of each.
#[derive(Clone, Debug)]
pub(crate) struct Column {
    pub array: ArrayRef,
    /// Beside strings, each is the printed form of its kind. Beside timestamps, some are dates.
    pub kinds: Option<Arc<[ColumnKind]>>,
}

impl From<ArrayRef> for Column {
    fn from(array: ArrayRef) -> Self {
        Self { array, kinds: None }
    }
}

impl Column {
    pub fn view(&self) -> ColumnView<'_> {
        let array = &*self.array;
        let values = match (array.data_type(), self.kinds.as_deref()) {
            (DataType::Utf8, None) => Values::Text(array.as_string()),
            (DataType::Utf8, Some(kinds)) => Values::Printed(array.as_string(), kinds),
            (DataType::Int64, _) => Values::Int(array.as_primitive::<Int64Type>().values()),
            (DataType::Float64, _) => Values::Float(array.as_primitive::<Float64Type>().values()),
            (DataType::Boolean, _) => Values::Bool(array.as_boolean().values()),
            (DataType::Date32, _) => Values::Date(array.as_primitive::<Date32Type>().values()),
            (DataType::Timestamp(TimeUnit::Nanosecond, _), kinds) => {
                Values::Nanos(array.as_primitive::<TimestampNanosecondType>().values(), kinds)
            }
            (DataType::Timestamp(TimeUnit::Microsecond, _), kinds) => {
                Values::Micros(array.as_primitive::<TimestampMicrosecondType>().values(), kinds)
            }
            (DataType::Time64(TimeUnit::Nanosecond), _) => {
                Values::Time(array.as_primitive::<Time64NanosecondType>().values(), 1)
            }
            (DataType::Time64(_), _) => Values::Time(array.as_primitive::<Time64MicrosecondType>().values(), 1000),
            (DataType::Duration(TimeUnit::Microsecond), _) => {
                Values::Duration(array.as_primitive::<DurationMicrosecondType>().values())
            }
            (DataType::Decimal128(_, scale), _) => {
                Values::Decimal(print_decimals(array.as_primitive::<Decimal128Type>().values(), *scale))
            }
            (DataType::Decimal256(_, scale), _) => {
                Values::Decimal(print_decimals(array.as_primitive::<Decimal256Type>().values(), *scale))
            }
            _ => Values::Null,
        };
        ColumnView { values, nulls: array.nulls().filter(|nulls| nulls.null_count() > 0) }
    }
}

/// The values of one column of a [`Batch`].
pub struct ColumnView<'a> {
    pub(crate) values: Values<'a>,
    pub(crate) nulls: Option<&'a NullBuffer>,
}

pub(crate) enum Values<'a> {
    Null,
    Text(&'a StringArray),
    Printed(&'a StringArray, &'a [ColumnKind]),
    Int(&'a [i64]),
    Float(&'a [f64]),
    Decimal(StringArray),
    Bool(&'a BooleanBuffer),
    Date(&'a [i32]),
    Micros(&'a [i64], Option<&'a [ColumnKind]>),
    Nanos(&'a [i64], Option<&'a [ColumnKind]>),
    /// With the nanoseconds in one unit.
    Time(&'a [i64], i64),
    Duration(&'a [i64]),
}

impl ColumnView<'_> {
    /// The value in `row`, which must be below [`Batch::num_rows`].
    #[inline(always)]
    pub fn value(&self, row: usize) -> Value<'_> {
        if self.nulls.is_some_and(|nulls| nulls.is_null(row)) {
            return Value::Null;
        }
        let instant_or_date = |instant: Timestamp, kinds: Option<&[ColumnKind]>| match kinds {
            Some(kinds) if kinds[row] == ColumnKind::Date => Value::Date(instant.days()),
            _ => Value::DateTime(instant),
        };
        match &self.values {
            Values::Null => Value::Null,
            Values::Text(texts) => Value::Text(texts.value(row)),
            Values::Printed(texts, kinds) => crate::value::print::read_back(texts.value(row), kinds[row]),
            Values::Int(numbers) => Value::Int(numbers[row]),
            Values::Float(numbers) => Value::Float(numbers[row]),
            Values::Decimal(digits) => Value::Digits(digits.value(row)),
            Values::Bool(truths) => Value::Bool(truths.value(row)),
            Values::Date(days) => Value::Date(days[row]),
            Values::Micros(micros, kinds) => instant_or_date(Timestamp::from_micros(micros[row]), *kinds),
            Values::Nanos(nanos, kinds) => instant_or_date(Timestamp::from_nanos(nanos[row]), *kinds),
            Values::Time(times, unit) => Value::Time(times[row].saturating_mul(*unit)),
            Values::Duration(micros) => Value::Duration(micros[row]),
        }
    }
}

fn print_decimals(unscaled: &[impl std::fmt::Display], scale: i8) -> StringArray {
    StringArray::from_iter_values(
        unscaled.iter().map(|digits| crate::value::print::decimal(&digits.to_string(), scale)),
    )
}
