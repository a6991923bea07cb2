//! Pipeline nodes that turn text inside a payload into rows of strings, and back. They detect and type nothing.

mod csv_processor;
mod flat_file;

use std::borrow::Cow;

use fx_core::node::{Call, JsonKind, Path, RawJson};
use fx_core::plugin::{Guard, write_json_string};
use fx_core::{Error, ErrorKind, Result, Value};

use crate::parse::{Dialect, Parser, Record};

/// The clock is read once in this many rows.
const ROWS_BETWEEN_CHECKS: usize = 256;

/// The document at `path`, without a byte-order mark, and the guard that fits its size.
fn document<'a>(call: &Call<'a>, path: &Path) -> Result<(Cow<'a, str>, Guard)> {
    let mut text = call.text(path)?;
    call.guard().check_file_size(text.len() as u64)?;
    if text.starts_with('\u{feff}') {
        text.to_mut().remove(0);
    }
    let guard = call.guard().for_file(text.len() as u64);
    Ok((text, guard))
}

/// Passes each record but the blank lines to `take`, with its physical row.
fn each_record<'a>(
    dialect: &'a Dialect,
    text: &'a str,
    guard: &Guard,
    mut take: impl FnMut(usize, &Record<'a>) -> Result<()>,
) -> Result<()> {
    let (mut row, mut outcome) = (0, Ok(()));
    let mut check_and_take = |record: &Record<'a>| {
        row += 1;
        check_time(guard, row)?;
        guard.check_columns(record.values.len())?;
        record.values.iter().try_for_each(|value| guard.check_value_size(value.len()))?;
        let is_blank_line = record.quoted == 0 && matches!(&record.values[..], [only] if is_blank_line(only));
        if is_blank_line { Ok(()) } else { take(row, record) }
    };
    Parser::new(dialect, text, guard.limits()).each(0, |_, record| {
        outcome = check_and_take(record);
        outcome.is_ok()
    });
    outcome
}

/// A document with its own row delimiter often ends in a line break as well.
fn is_blank_line(line: &str) -> bool {
    line.bytes().all(|byte| byte == b'\n' || byte == b'\r')
}

fn check_time(guard: &Guard, row: usize) -> Result<()> {
    if row.is_multiple_of(ROWS_BETWEEN_CHECKS) { guard.check_time() } else { Ok(()) }
}

/// A JSON list of rows under construction.
struct JsonRows<'g> {
    json: Vec<u8>,
    guard: &'g Guard,
}

impl<'g> JsonRows<'g> {
    fn new(guard: &'g Guard) -> Self {
        Self { json: vec![b'['], guard }
    }

    /// Adds a list of strings.
    fn push_list<'v>(&mut self, values: impl Iterator<Item = &'v str>) -> Result<()> {
        self.push(*b"[]", values.map(|value| (&[][..], value)))
    }

    /// Adds an object of strings. Its keys come from [`json_key`].
    fn push_object<'v>(&mut self, members: impl Iterator<Item = (&'v [u8], &'v str)>) -> Result<()> {
        self.push(*b"{}", members)
    }

    fn push<'v>(&mut self, [open, close]: [u8; 2], members: impl Iterator<Item = (&'v [u8], &'v str)>) -> Result<()> {
        if self.json.len() > 1 {
            self.json.push(b',');
        }
        self.json.push(open);
        for (index, (key, value)) in members.enumerate() {
            if index > 0 {
                self.json.push(b',');
            }
            self.json.extend_from_slice(key);
            write_json_string(value, &mut self.json);
        }
        self.json.push(close);
        // A wide header above many short rows repeats its names in each.
        self.guard.check_unpacked(self.json.len() as u64)
    }

    fn finish(mut self) -> Vec<u8> {
        self.json.push(b']');
        self.json
    }
}

/// A name as it starts a member of a JSON object.
fn json_key(name: &str) -> Vec<u8> {
    let mut key = Vec::new();
    write_json_string(name, &mut key);
    key.push(b':');
    key
}

/// The list at `path`, and the guard that fits its size.
fn list<'a>(call: &Call<'a>, path: &Path) -> Result<(RawJson<'a>, Guard)> {
    let list = call.value(path)?;
    if list.kind() != JsonKind::Array {
        return Err(Error::new(ErrorKind::Input, format!("{path} is {}, not a list of rows", list.kind())));
    }
    Ok((list, call.guard().for_file(list.json().len() as u64)))
}

/// One value on its way into a document.
#[derive(Clone, Default)]
struct Cell<'a> {
    text: Cow<'a, str>,
    /// A JSON number keeps its digits and is never taken for a formula.
    is_number: bool,
}

impl<'a> Cell<'a> {
    fn new(value: RawJson<'a>) -> Self {
        Self { text: value.to_text(), is_number: value.kind() == JsonKind::Number }
    }

    fn text(text: impl Into<Cow<'a, str>>) -> Self {
        Self { text: text.into(), is_number: false }
    }

    fn value(&self) -> Value<'_> {
        if self.is_number { Value::Digits(&self.text) } else { Value::Text(&self.text) }
    }
}

/// A written document as a JSON string.
fn json_string(document: &[u8]) -> Vec<u8> {
    let mut json = Vec::with_capacity(document.len() + document.len() / 8);
    write_json_string(&String::from_utf8_lossy(document), &mut json);
    json
}
