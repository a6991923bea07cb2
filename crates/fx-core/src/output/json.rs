//! The writers of the JSON envelope and of NDJSON.
//!
//! A few rows at a time are printed column by column into slots, in loops that each know their type.
//! Then the slots are copied into place with moves of a fixed size, which need no branch on a length.

use std::io::Write;
use std::sync::Mutex;

use arrow_buffer::bit_chunk_iterator::BitChunks;
use wide::u8x32;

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
            let mut printer = Printer { len: 0, ..lock(&spare).pop().unwrap_or_default() };
            printer.rows(&batch, &keys, &close);
            Ok(printer)
        },
        |printer| {
            out.write_all(&printer.bytes[std::mem::take(&mut skipped)..printer.len])?;
            lock(&spare).push(printer);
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
    let mut printer = Printer { bytes: std::mem::take(out), len, slots: Vec::new() };
    printer.value(value);
    printer.bytes.truncate(printer.len);
    *out = printer.bytes;
}

const STRIDE: usize = 32;

/// The slots that are filled at a time stay in a core's nearest cache, unless the table is very wide.
const SLOTS: usize = 512;
const FEWEST_SLOT_ROWS: usize = 8;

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

/// One value as JSON. One that is longer than [`STRIDE`] is printed from its column instead.
#[derive(Clone, Copy)]
struct Slot {
    bytes: [u8; ROOM + 1],
    length: u8,
}

impl Slot {
    const TOO_LONG: u8 = u8::MAX;
    const EMPTY: Self = Self { bytes: [0; ROOM + 1], length: 0 };

    #[inline(always)]
    fn bare(&mut self, print: impl FnOnce(&mut Room) -> usize) {
        let [room @ .., _] = &mut self.bytes;
        self.length = print(room) as u8;
    }

    #[inline(always)]
    fn quoted(&mut self, print: impl FnOnce(&mut Room) -> usize) {
        let [open, room @ ..] = &mut self.bytes;
        let length = print(room);
        (*open, room[length]) = (b'"', b'"');
        self.length = length as u8 + 2;
    }

    #[inline(always)]
    fn null(&mut self) {
        self.bytes[..4].copy_from_slice(b"null");
        self.length = 4;
    }

    /// `text` starts with the `length` bytes of the string.
    #[inline(always)]
    fn string(&mut self, text: &[u8], length: usize) {
        match text.first_chunk() {
            Some(chunk) if length <= plain_prefix(chunk).min(STRIDE - 2) => self.quoted(|room| {
                room[..STRIDE].copy_from_slice(chunk);
                length
            }),
            _ => self.length = Self::TOO_LONG,
        }
    }

    #[inline(never)]
    fn any(&mut self, value: Value<'_>) {
        match value {
            Value::Text(_) | Value::Digits(_) => self.length = Self::TOO_LONG,
            Value::Null => self.null(),
            Value::Float(number) if !number.is_finite() => self.null(),
            Value::Int(_) | Value::Float(_) | Value::Bool(_) => self.bare(|room| print::scalar(&value, room)),
            _ => self.quoted(|room| print::scalar(&value, room)),
        }
    }
}

/// Prints the values of `column` from row `first` on, one into each slot.
#[inline(never)]
fn fill_slots(column: &ColumnView<'_>, first: usize, slots: &mut [Slot]) {
    #[inline(always)]
    fn each<T: Copy>(slots: &mut [Slot], values: &[T], print: impl Fn(&mut Slot, T)) {
        slots.iter_mut().zip(values).for_each(|(slot, &value)| print(slot, value));
    }
    match &column.values {
        Values::Text(texts) => {
            for (slot, ends) in slots.iter_mut().zip(texts.value_offsets()[first..].windows(2)) {
                slot.string(&texts.value_data()[ends[0] as usize..], (ends[1] - ends[0]) as usize);
            }
        }
        Values::Int(numbers) => {
            each(slots, &numbers[first..], |slot, number| slot.bare(|room| print::int(number, room)))
        }
        Values::Float(numbers) => each(slots, &numbers[first..], |slot, number| {
            if number.is_finite() { slot.bare(|room| print::float(number, room)) } else { slot.null() }
        }),
        Values::Bool(truths) => {
            slots
                .iter_mut()
                .zip(first..)
                .for_each(|(slot, row)| slot.bare(|room| print::boolean(truths.value(row), room)));
        }
        Values::Date(days) => each(slots, &days[first..], |slot, days| slot.quoted(|room| print::date(days, room))),
        Values::Micros(micros, None) => each(slots, &micros[first..], |slot, micros| {
            slot.quoted(|room| print::date_time(Timestamp::from_micros(micros), room));
        }),
        _ => return slots.iter_mut().zip(first..).for_each(|(slot, row)| slot.any(column.value(row))),
    }
    let Some(nulls) = column.nulls else { return };
    let valid = BitChunks::new(nulls.validity(), nulls.offset() + first, slots.len());
    let mut missing = !valid.iter().next().unwrap_or_else(|| valid.remainder_bits()) & (u64::MAX >> (64 - slots.len()));
    while missing != 0 {
        slots[missing.trailing_zeros() as usize].null();
        missing &= missing - 1;
    }
}

/// How many of the bytes, from the first, stand in JSON as they are.
#[inline(always)]
fn plain_prefix(bytes: &[u8; STRIDE]) -> usize {
    let lanes = u8x32::from_array(*bytes);
    let is = |byte| lanes.simd_eq(u8x32::splat(byte));
    (is(b'"') | is(b'\\') | lanes.simd_eq(lanes.min(u8x32::splat(0x1f)))).to_bitmask().trailing_zeros() as usize
}

/// The output is the first `len` of `bytes`. The rest is slack that is already initialised.
#[derive(Default)]
struct Printer {
    bytes: Vec<u8>,
    len: usize,
    slots: Vec<Slot>,
}

impl Printer {
    fn rows(&mut self, batch: &Batch, keys: &[Literal], close: &Literal) {
        let (columns, mut slots) = (batch.columns(), std::mem::take(&mut self.slots));
        let step = (SLOTS / keys.len().max(1)).clamp(FEWEST_SLOT_ROWS, 64);
        let row_room = keys.iter().chain([close]).map(|key| key.bytes.len() + STRIDE).sum::<usize>() + STRIDE;
        slots.resize(step * keys.len(), Slot::EMPTY);
        for first in (0..batch.rows).step_by(step) {
            let count = step.min(batch.rows - first);
            columns
                .iter()
                .zip(slots.chunks_exact_mut(step))
                .for_each(|(column, slots)| fill_slots(column, first, &mut slots[..count]));
            for row in 0..count {
                let mut column = 0;
                loop {
                    self.grow(row_room);
                    column +=
                        self.short_fields(&keys[column..], slots.get(column * step + row..).unwrap_or_default(), step);
                    let Some(key) = keys.get(column) else { break };
                    self.copy(&key.bytes);
                    self.long_value(&columns[column], first + row);
                    column += 1;
                }
                self.bytes[self.len..][..STRIDE].copy_from_slice(&close.padded_start);
                self.len += close.bytes.len();
            }
        }
        self.slots = slots;
    }

    /// Copies keys with every `step`th slot until one is too long, and returns how many it copied.
    #[inline(always)]
    fn short_fields(&mut self, keys: &[Literal], slots: &[Slot], step: usize) -> usize {
        let (out, mut len, mut count) = (&mut self.bytes[..], self.len, 0);
        for key in keys {
            let slot = &slots[count * step];
            let (key_length, length) = (key.bytes.len(), usize::from(slot.length));
            if length > STRIDE {
                break;
            }
            if key_length <= STRIDE {
                out[len..len + STRIDE].copy_from_slice(&key.padded_start);
            } else {
                out[len..len + key_length].copy_from_slice(&key.bytes);
            }
            out[len + key_length..][..STRIDE].copy_from_slice(&slot.bytes[..STRIDE]);
            (len, count) = (len + key_length + length, count + 1);
        }
        self.len = len;
        count
    }

    fn long_value(&mut self, column: &ColumnView<'_>, row: usize) {
        match &column.values {
            Values::Text(texts) => {
                self.string(
                    &texts.value_data()[texts.value_offsets()[row] as usize..],
                    texts.value_length(row) as usize,
                );
            }
            _ => self.value(column.value(row)),
        }
    }

    fn value(&mut self, value: Value<'_>) {
        match value {
            Value::Text(text) => self.string(text.as_bytes(), text.len()),
            Value::Digits(digits) => self.copy(digits.as_bytes()),
            _ => {
                let mut slot = Slot::EMPTY;
                slot.any(value);
                self.copy(&slot.bytes[..slot.length.into()]);
            }
        }
    }

    /// Prints the first `length` bytes of `text`, and may load those after them.
    fn string(&mut self, text: &[u8], length: usize) {
        self.put(*b"\"", 1);
        let mut at = 0;
        while at < length {
            let chunk = text[at..].first_chunk().copied().unwrap_or_else(|| padded(&text[at..]));
            let plain = plain_prefix(&chunk).min(length - at);
            self.put(chunk, plain);
            at += plain;
            if plain < STRIDE && at < length {
                self.escape(text[at]);
                at += 1;
            }
        }
        self.put(*b"\"", 1);
    }

    fn escape(&mut self, byte: u8) {
        let hex = |digit: u8| b"0123456789abcdef"[usize::from(digit & 15)];
        match byte {
            b'"' | b'\\' => self.put([b'\\', byte], 2),
            b'\n' => self.put(*b"\\n", 2),
            b'\r' => self.put(*b"\\r", 2),
            b'\t' => self.put(*b"\\t", 2),
            _ => self.put([b'\\', b'u', b'0', b'0', hex(byte >> 4), hex(byte)], 6),
        }
    }

    /// Appends the first `length` of the bytes.
    #[inline(always)]
    fn put<const SIZE: usize>(&mut self, bytes: [u8; SIZE], length: usize) {
        self.grow(SIZE);
        self.bytes[self.len..][..SIZE].copy_from_slice(&bytes);
        self.len += length;
    }

    fn copy(&mut self, bytes: &[u8]) {
        self.grow(bytes.len());
        self.bytes[self.len..][..bytes.len()].copy_from_slice(bytes);
        self.len += bytes.len();
    }

    #[inline(always)]
    fn grow(&mut self, room: usize) {
        if self.bytes.len() < self.len + room {
            self.bytes.resize(self.len + room + 2 * STRIDE, 0);
        }
    }
}

#[cold]
fn padded(rest: &[u8]) -> [u8; STRIDE] {
    let mut chunk = [b' '; STRIDE];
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
