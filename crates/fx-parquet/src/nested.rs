//! Lists and maps as JSON text.

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{Array, ArrayRef};
use arrow_buffer::{NullBuffer, OffsetBuffer};
use arrow_schema::{DataType, TimeUnit};
use fx_core::plugin::{Guard, write_json_string, write_json_value};
use fx_core::settings::ValueSettings;
use fx_core::{Error, Result, Timestamp, Value};

use crate::convert::Converter;
use crate::schema::Leaf;

/// One JSON text for each row of `array`.
pub fn to_json(array: &ArrayRef, leaves: &[Leaf], converter: &mut Converter<'_>) -> Result<ArrayRef> {
    let root = Node::new(array, &mut leaves.iter(), converter)?;
    let rows = (0..array.len()).map(|row| array.is_valid(row).then_some(row));
    let guard = converter.source.guard();
    converter.print(rows, |row, out| root.write(row, &mut Json { start: out.len(), out, guard }))
}

/// An array whose leaves are converted.
struct Node {
    nulls: Option<NullBuffer>,
    shape: Shape,
}

enum Shape {
    Value(ArrayRef),
    /// Local date-times of a zone other than UTC. They print as they stand, with no `Z`.
    WallClock(ArrayRef),
    /// Each field with its name, already in quotes.
    Struct(Vec<(Vec<u8>, Node)>),
    List(OffsetBuffer<i32>, Box<Node>),
    Map(OffsetBuffer<i32>, Box<[Node; 2]>),
}

/// The text of one row, from `start` on.
struct Json<'a> {
    out: &'a mut Vec<u8>,
    start: usize,
    guard: &'a Guard,
}

impl Node {
    fn new(array: &ArrayRef, leaves: &mut std::slice::Iter<'_, Leaf>, converter: &mut Converter<'_>) -> Result<Self> {
        let mut child = |array| Self::new(array, leaves, converter);
        let shape = match array.data_type() {
            DataType::Struct(fields) => {
                let mut members = Vec::new();
                for (field, values) in fields.iter().zip(array.as_struct().columns()) {
                    let mut name = Vec::new();
                    write_json_string(field.name(), &mut name);
                    members.push((name, child(values)?));
                }
                Shape::Struct(members)
            }
            DataType::List(_) => {
                let list = array.as_list();
                Shape::List(list.offsets().clone(), Box::new(child(list.values())?))
            }
            DataType::Map(..) => {
                let map = array.as_map();
                Shape::Map(map.offsets().clone(), Box::new([child(map.keys())?, child(map.values())?]))
            }
            _ => return Self::leaf(array, leaves.next(), converter),
        };
        Ok(Self { nulls: array.nulls().cloned(), shape })
    }

    fn leaf(array: &ArrayRef, leaf: Option<&Leaf>, converter: &mut Converter<'_>) -> Result<Self> {
        let leaf = leaf.ok_or_else(|| Error::damaged("a list does not match the schema"))?;
        let array = converter.leaf(array, leaf)?;
        let is_wall_clock = matches!(array.data_type(), DataType::Timestamp(_, None))
            && converter.source.settings::<ValueSettings>().source_time_zone
                != ValueSettings::default().source_time_zone;
        let nulls = array.logical_nulls();
        Ok(Self { nulls, shape: if is_wall_clock { Shape::WallClock(array) } else { Shape::Value(array) } })
    }

    fn write(&self, index: usize, json: &mut Json<'_>) -> Result<()> {
        if self.nulls.as_ref().is_some_and(|nulls| nulls.is_null(index)) {
            json.out.extend_from_slice(b"null");
            return Ok(());
        }
        let items = |offsets: &OffsetBuffer<i32>| offsets[index] as usize..offsets[index + 1] as usize;
        match &self.shape {
            Shape::Value(array) => write_value(array, index, json.out),
            Shape::WallClock(array) => {
                write_value(array, index, json.out);
                json.out.remove(json.out.len() - "Z\"".len());
            }
            Shape::List(offsets, item) => json.join(b"[]", items(offsets), |index, json| item.write(index, json))?,
            Shape::Struct(members) => json.join(b"{}", 0..members.len(), |member, json| {
                let (name, values) = &members[member];
                json.out.extend_from_slice(name);
                json.out.push(b':');
                values.write(index, json)
            })?,
            Shape::Map(offsets, entries) => json.join(b"{}", items(offsets), |index, json| {
                entries[0].write_key(index, json)?;
                json.out.push(b':');
                entries[1].write(index, json)
            })?,
        }
        Ok(())
    }

    /// A key that is not text goes in quotes, since JSON has no others.
    fn write_key(&self, index: usize, json: &mut Json<'_>) -> Result<()> {
        let start = json.out.len();
        self.write(index, json)?;
        if json.out[start] != b'"' {
            let key = json.out.split_off(start);
            write_json_string(&String::from_utf8_lossy(&key), json.out);
        }
        Ok(())
    }
}

impl Json<'_> {
    fn join(
        &mut self,
        brackets: &[u8; 2],
        items: Range<usize>,
        mut write: impl FnMut(usize, &mut Self) -> Result<()>,
    ) -> Result<()> {
        self.out.push(brackets[0]);
        for item in items.clone() {
            if item > items.start {
                self.out.push(b',');
            }
            write(item, self)?;
            self.guard.check_value_size(self.out.len() - self.start)?;
        }
        self.out.push(brackets[1]);
        Ok(())
    }
}

fn write_value(array: &ArrayRef, index: usize, out: &mut Vec<u8>) {
    let digits;
    let value = match array.data_type() {
        DataType::Utf8 => Value::Text(array.as_string::<i32>().value(index)),
        DataType::Boolean => Value::Bool(array.as_boolean().value(index)),
        DataType::Int64 => Value::Int(array.as_primitive::<Int64Type>().value(index)),
        DataType::Float64 => Value::Float(array.as_primitive::<Float64Type>().value(index)),
        DataType::Decimal128(..) => {
            digits = array.as_primitive::<Decimal128Type>().value_as_string(index);
            decimal(&digits)
        }
        DataType::Decimal256(..) => {
            digits = array.as_primitive::<Decimal256Type>().value_as_string(index);
            decimal(&digits)
        }
        DataType::Date32 => Value::Date(array.as_primitive::<Date32Type>().value(index)),
        DataType::Timestamp(TimeUnit::Nanosecond, _) => {
            Value::DateTime(Timestamp::from_nanos(array.as_primitive::<TimestampNanosecondType>().value(index)))
        }
        DataType::Timestamp(..) => {
            Value::DateTime(Timestamp::from_micros(array.as_primitive::<TimestampMicrosecondType>().value(index)))
        }
        DataType::Time64(TimeUnit::Nanosecond) => {
            Value::Time(array.as_primitive::<Time64NanosecondType>().value(index))
        }
        DataType::Time64(_) => {
            Value::Time(array.as_primitive::<Time64MicrosecondType>().value(index).saturating_mul(1000))
        }
        DataType::Duration(_) => Value::Duration(array.as_primitive::<DurationMicrosecondType>().value(index)),
        _ => Value::Null,
    };
    write_json_value(value, out);
}

/// Without the zeros that only fill the scale, as a decimal column prints.
fn decimal(digits: &str) -> Value<'_> {
    Value::Digits(if digits.contains('.') { digits.trim_end_matches('0').trim_end_matches('.') } else { digits })
}
