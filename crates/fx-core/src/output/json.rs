//! The writers of the JSON envelope and of NDJSON.
//!
//! Rows are printed into a buffer that is already initialised and always has slack, so that most
//! copies are of a fixed size: a few moves, with no call and no branch on the length.

use std::io::Write;
use std::sync::Mutex;

use wide::u8x16;

use super::batch::{Batch, ColumnView, Values};
use crate::plugin::{Writer, WriterInfo};
use crate::sync::lock;
use crate::value::print::{self, ROOM, Room};
use crate::value::{Timestamp, Value};
use crate::{Dataset, Result, register};

struct Envelope;
struct Lines;

register!(writer Envelope);
register!(writer Lines);

impl Writer for Envelope {
    fn info(&self) -> WriterInfo {
        WriterInfo {
            id: "json",
            description: "the rows with their metadata, as one JSON object",
            extensions: &["json"],
            is_binary: false,
        }
    }

    fn write(&self, dataset: &Dataset, out: &mut (dyn Write + Send)) -> Result<()> {
        out.write_all(br#"{"result":["#)?;
        write_rows(dataset, (",{", "}"), 1, out)?;
        let mut tail = br#"],"_metadata":"#.to_vec();
        serde_json::to_writer(&mut tail, dataset.metadata()).map_err(std::io::Error::from)?;
        tail.extend(b"}\n");
        Ok(out.write_all(&tail)?)
    }
}

impl Writer for Lines {
    fn info(&self) -> WriterInfo {
        WriterInfo {
            id: "ndjson",
            description: "one JSON object a line",
            extensions: &["ndjson", "jsonl"],
            is_binary: false,
        }
    }

    fn write(&self, dataset: &Dataset, out: &mut (dyn Write + Send)) -> Result<()> {
        write_rows(dataset, ("{", "}\n"), 0, out)
    }
}

/// Writes each row between `open` and `close`, without the first `skipped` bytes of it all.
fn write_rows(
    dataset: &Dataset,
    (open, close): (&str, &str),
    mut skipped: usize,
    out: &mut (dyn Write + Send),
) -> Result<()> {
    let schema = dataset.schema();
    let keys = schema.fields().iter().enumerate().map(|(index, field)| {
        let mut key = if index == 0 { open } else { "," }.as_bytes().to_vec();
        write_json_string(field.name(), &mut key);
        key.push(b':');
        Literal::new(key)
    });
    let keys: Vec<_> = keys.collect();
    let close = Literal::new(if keys.is_empty() { format!("{open}{close}") } else { close.to_owned() }.into_bytes());
    let spare = Mutex::new(Vec::new());
    dataset.encode(
        |batch| {
            let mut printer = Printer { bytes: lock(&spare).pop().unwrap_or_default(), len: 0 };
            printer.rows(&batch, &keys, &close);
            Ok(printer)
        },
        |printer| {
            out.write_all(&printer.bytes[std::mem::take(&mut skipped)..printer.len])?;
            lock(&spare).push(printer.bytes);
            Ok(())
        },
    )
}

/// Appends `text` as a JSON string.
pub fn write_json_string(text: &str, out: &mut Vec<u8>) {
    write_json_value(Value::Text(text), out);
}

/// Appends a value as fx prints it in JSON: dates and times as strings, NaN and the infinities as null.
pub fn write_json_value(value: Value<'_>, out: &mut Vec<u8>) {
    let len = out.len();
    let mut printer = Printer { bytes: std::mem::take(out), len };
    printer.value(value);
    printer.bytes.truncate(printer.len);
    *out = printer.bytes;
}

const STRIDE: usize = 32;

/// Bytes that are printed for every row.
struct Literal {
    bytes: Vec<u8>,
    padded_start: [u8; STRIDE],
}

impl Literal {
    fn new(bytes: Vec<u8>) -> Self {
        Self { padded_start: std::array::from_fn(|at| bytes.get(at).copied().unwrap_or(0)), bytes }
    }
}

/// The output is the first `len` of `bytes`.
struct Printer {
    bytes: Vec<u8>,
    len: usize,
}

impl Printer {
    fn rows(&mut self, batch: &Batch, keys: &[Literal], close: &Literal) {
        let columns = batch.columns();
        for row in 0..batch.rows {
            if self.bytes.len() - self.len < 1024 {
                self.grow(4096 + self.len / 4);
            }
            for (key, column) in keys.iter().zip(&columns) {
                self.literal(key);
                self.cell(column, row);
            }
            self.literal(close);
        }
    }

    /// The same as `self.value(column.value(row))`, with one dispatch in place of two.
    #[inline(always)]
    fn cell(&mut self, column: &ColumnView<'_>, row: usize) {
        if column.nulls.is_some_and(|nulls| nulls.is_null(row)) {
            return self.null();
        }
        match &column.values {
            Values::Text(texts) => {
                let (start, end) = (texts.value_offsets()[row] as usize, texts.value_offsets()[row + 1] as usize);
                self.string(&texts.value_data()[start..], end - start);
            }
            Values::Int(numbers) => self.bare(|room| print::int(numbers[row], room)),
            Values::Float(numbers) if numbers[row].is_finite() => self.bare(|room| print::float(numbers[row], room)),
            Values::Bool(truths) => self.bare(|room| print::boolean(truths.value(row), room)),
            Values::Date(days) => self.quoted(|room| print::date(days[row], room)),
            Values::Micros(micros, None) => {
                self.quoted(|room| print::date_time(Timestamp::from_micros(micros[row]), room))
            }
            _ => self.value(column.value(row)),
        }
    }

    #[inline(never)]
    fn value(&mut self, value: Value<'_>) {
        match value {
            Value::Text(text) => self.string(text.as_bytes(), text.len()),
            Value::Digits(digits) => self.copy(digits.as_bytes()),
            Value::Null => self.null(),
            Value::Float(number) if !number.is_finite() => self.null(),
            Value::Int(_) | Value::Float(_) | Value::Bool(_) => self.bare(|room| print::scalar(&value, room)),
            _ => self.quoted(|room| print::scalar(&value, room)),
        }
    }

    /// Prints the first `length` bytes of `text`, and may load those after them.
    #[inline(always)]
    fn string(&mut self, text: &[u8], length: usize) {
        self.room::<1>()[0] = b'"';
        self.len += 1;
        let mut at = 0;
        loop {
            let chunk = text[at..].first_chunk().copied().unwrap_or_else(|| padded(&text[at..]));
            *self.room::<16>() = chunk;
            let lanes = u8x16::from_array(chunk);
            let is = |byte| lanes.simd_eq(u8x16::splat(byte));
            let needs_escape = is(b'"') | is(b'\\') | lanes.simd_eq(lanes.min(u8x16::splat(0x1f)));
            let plain = ((needs_escape.to_bitmask() | 1 << 16).trailing_zeros() as usize).min(length - at);
            (self.len, at) = (self.len + plain, at + plain);
            if at == length {
                break;
            }
            if plain < 16 {
                self.escape(text[at]);
                at += 1;
            }
        }
        self.room::<1>()[0] = b'"';
        self.len += 1;
    }

    fn escape(&mut self, byte: u8) {
        let short = match byte {
            b'"' | b'\\' => byte,
            b'\n' => b'n',
            b'\r' => b'r',
            b'\t' => b't',
            _ => return self.copy(format!("\\u{byte:04x}").as_bytes()),
        };
        *self.room() = [b'\\', short];
        self.len += 2;
    }

    #[inline(always)]
    fn null(&mut self) {
        *self.room() = *b"null";
        self.len += 4;
    }

    #[inline(always)]
    fn bare(&mut self, print: impl FnOnce(&mut Room) -> usize) {
        self.len += print(self.room::<ROOM>());
    }

    #[inline(always)]
    fn quoted(&mut self, print: impl FnOnce(&mut Room) -> usize) {
        let [open, room @ ..] = self.room::<{ ROOM + 1 }>();
        *open = b'"';
        let length = print(room) % ROOM;
        room[length] = b'"';
        self.len += length + 2;
    }

    #[inline(always)]
    fn literal(&mut self, literal: &Literal) {
        if literal.bytes.len() > STRIDE {
            return self.copy(&literal.bytes);
        }
        *self.room() = literal.padded_start;
        self.len += literal.bytes.len();
    }

    fn copy(&mut self, bytes: &[u8]) {
        self.grow(bytes.len());
        self.bytes[self.len..][..bytes.len()].copy_from_slice(bytes);
        self.len += bytes.len();
    }

    #[inline(always)]
    fn room<const SIZE: usize>(&mut self) -> &mut [u8; SIZE] {
        if self.bytes.len() < self.len + SIZE {
            self.grow(SIZE + 64);
        }
        self.bytes[self.len..].first_chunk_mut().expect("the buffer has just been grown")
    }

    #[cold]
    fn grow(&mut self, room: usize) {
        self.bytes.resize(self.bytes.len().max(self.len + room), 0);
    }
}

#[cold]
fn padded(rest: &[u8]) -> [u8; 16] {
    let mut chunk = [b' '; 16];
    chunk[..rest.len()].copy_from_slice(rest);
    chunk
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded(500))]

        #[test]
        fn strings_read_back(text in r#"[a-z"\\\x00-\x1fé🔩]{0,70}"#) {
            let mut json = Vec::new();
            super::write_json_string(&text, &mut json);
            prop_assert_eq!(serde_json::from_slice::<String>(&json).unwrap(), text);
        }
    }
}
