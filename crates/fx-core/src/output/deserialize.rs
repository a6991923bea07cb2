//! Rows into the caller's serde types.

use serde::de::value::{Error as SerdeError, StrDeserializer};
use serde::de::{DeserializeOwned, DeserializeSeed, Deserializer, IntoDeserializer, MapAccess, SeqAccess, Visitor};
use serde::forward_to_deserialize_any;

use super::batch::{Batch, ColumnView};
use crate::error::quote;
use crate::value::Value;
use crate::{Dataset, Error, ErrorKind, Result};

/// A row that did not deserialize, by its index in its batch.
struct Failure {
    row: usize,
    column: Option<usize>,
    cause: SerdeError,
}

pub(super) fn rows<T: DeserializeOwned + Send>(dataset: &Dataset) -> Result<Vec<T>> {
    let schema = dataset.schema();
    let names: Vec<_> = schema.fields().iter().map(|field| field.name().as_str()).collect();
    let mut rows = Vec::new();
    dataset.encode(
        |batch| Ok(of_batch(&batch, &names)),
        |batch| {
            let batch = batch.map_err(|Failure { row, column, cause }| {
                let column = column.map_or(String::new(), |column| format!(", column {}", quote(names[column])));
                Error::new(ErrorKind::Input, format!("result row {}{column}: {cause}", rows.len() + row + 1))
                    .with_hint("make the field an `Option` or a `String`, or set the column's type with columnTypes")
            })?;
            rows.extend(batch);
            Ok(())
        },
    )?;
    Ok(rows)
}

fn of_batch<T: DeserializeOwned>(batch: &Batch, names: &[&str]) -> Result<Vec<T>, Failure> {
    let columns = batch.columns();
    let of_row = |row| {
        let mut fields = Row { names, columns: &columns, row, next: 0, failed: None };
        T::deserialize(&mut fields).map_err(|cause| Failure { row, column: fields.failed, cause })
    };
    (0..batch.rows).map(of_row).collect()
}

struct Row<'a> {
    names: &'a [&'a str],
    columns: &'a [ColumnView<'a>],
    row: usize,
    next: usize,
    failed: Option<usize>,
}

impl<'de> Deserializer<'de> for &mut Row<'_> {
    type Error = SerdeError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, SerdeError> {
        visitor.visit_map(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, SerdeError> {
        visitor.visit_seq(self)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, SerdeError> {
        visitor.visit_seq(self)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(self, _: &str, _: usize, visitor: V) -> Result<V::Value, SerdeError> {
        visitor.visit_seq(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, SerdeError> {
        visitor.visit_newtype_struct(self)
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf option unit unit_struct
        map struct enum identifier ignored_any
    }
}

impl<'de> MapAccess<'de> for Row<'_> {
    type Error = SerdeError;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, SerdeError> {
        self.names.get(self.next).map(|name| seed.deserialize(StrDeserializer::new(name))).transpose()
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, SerdeError> {
        let (column, value) =
            (self.next, self.columns.get(self.next).map_or(Value::Null, |column| column.value(self.row)));
        self.next += 1;
        seed.deserialize(Field(value)).inspect_err(|_| self.failed = Some(column))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.names.len().saturating_sub(self.next))
    }
}

impl<'de> SeqAccess<'de> for Row<'_> {
    type Error = SerdeError;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>, SerdeError> {
        (self.next < self.names.len()).then(|| self.next_value_seed(seed)).transpose()
    }
}

struct Field<'a>(Value<'a>);

impl Field<'_> {
    /// A column with one fraction in it holds its whole numbers as doubles too.
    fn narrowed(&self) -> Value<'_> {
        match self.0 {
            Value::Float(number) if number.fract() == 0.0 && number.abs() < 9e15 => Value::Int(number as i64),
            Value::Digits(digits) => Value::exact_number(digits).unwrap_or(self.0),
            value => value,
        }
    }
}

/// Parses the digits of a number that no `Value` holds as the type that the caller asks for.
macro_rules! parse_digits {
    ($($method:ident => $visit:ident),*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, SerdeError> {
            match self.0 {
                Value::Digits(digits) if let Ok(number) = digits.parse() => visitor.$visit(number),
                _ => self.deserialize_any(visitor),
            }
        }
    )*};
}

impl<'de> Deserializer<'de> for Field<'_> {
    type Error = SerdeError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, SerdeError> {
        match self.narrowed() {
            Value::Null => visitor.visit_unit(),
            Value::Int(number) => visitor.visit_i64(number),
            Value::Float(number) => visitor.visit_f64(number),
            Value::Bool(truth) => visitor.visit_bool(truth),
            Value::Digits(digits) if let Ok(number) = digits.parse() => visitor.visit_u64(number),
            _ => self.deserialize_str(visitor),
        }
    }

    /// Any value can be had as its text, so a column of codes that all look like numbers still fits a `String`.
    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, SerdeError> {
        match self.0 {
            Value::Null => visitor.visit_unit(),
            Value::Text(text) | Value::Digits(text) => visitor.visit_str(text),
            value => visitor.visit_string(value.to_string()),
        }
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, SerdeError> {
        self.deserialize_str(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, SerdeError> {
        if self.0 == Value::Null { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, SerdeError> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, SerdeError> {
        visitor.visit_enum(self.0.to_string().into_deserializer())
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, SerdeError> {
        visitor.visit_unit()
    }

    parse_digits!(deserialize_i128 => visit_i128, deserialize_u128 => visit_u128, deserialize_f32 => visit_f32, deserialize_f64 => visit_f64);

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 char bytes byte_buf unit unit_struct seq tuple tuple_struct map struct identifier
    }
}
