//! `CsvProcessor`: CSV text in one key of a payload, and rows in another.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::Write;

use fx_core::node::{Call, JsonKind, NodeType, Path};
use fx_core::plugin::{Guard, make_unique, positional_name};
use fx_core::{Error, ErrorKind, Result, Value, register};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Cell, JsonRows, check_time, document, each_record, json_key, json_string, list};
use crate::parse::Dialect;
use crate::settings::one_character;
use crate::write::Encoder;

struct CsvProcessor {
    direction: Direction,
    input: Path,
    output_key: String,
    has_header: bool,
    dialect: Dialect,
    encoder: Encoder,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Config {
    /// Whether to turn text into rows, or rows into text.
    direction: Direction,
    /// The payload's key that holds the text or the rows.
    input_key: String,
    /// The key that gets the result.
    output_key: String,
    /// The character between values, or `\t` spelled out for a tab.
    #[serde(default = "comma")]
    delimiter: String,
    /// To parse: the first row names the columns, and each row is an object. To serialize objects: write their keys first.
    #[serde(default)]
    has_header: bool,
    /// Put `'` before text that a spreadsheet would run as a formula.
    #[serde(default = "yes")]
    escape_formulas: bool,
}

fn comma() -> String {
    ",".into()
}

fn yes() -> bool {
    true
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
enum Direction {
    /// From CSV text to rows of strings.
    Parse,
    /// From a list of lists or of objects to CSV text.
    Serialize,
}

register!(node CsvProcessor);

impl NodeType for CsvProcessor {
    const NAME: &'static str = "CsvProcessor";
    const DESCRIPTION: &'static str =
        "Parses or writes the CSV in one key of the payload, and passes the other keys on.";
    type Config = Config;

    fn compile(config: Config) -> Result<Self> {
        let delimiter = if config.delimiter.is_empty() { ',' } else { one_character("delimiter", &config.delimiter)? };
        if delimiter == '"' {
            return Err(
                Error::config("delimiter: the quote cannot be the delimiter").with_hint("use another character")
            );
        }
        for (setting, key) in [("inputKey", &config.input_key), ("outputKey", &config.output_key)] {
            if key.is_empty() {
                return Err(Error::config(format!("{setting} is empty")).with_hint("name a key of the payload"));
            }
        }
        Ok(Self {
            direction: config.direction,
            input: Path::key(&config.input_key),
            output_key: config.output_key,
            has_header: config.has_header,
            dialect: Dialect::new(delimiter),
            encoder: Encoder::new(&delimiter.to_string(), "\n", config.escape_formulas),
        })
    }

    fn run(&self, call: &Call<'_>, out: &mut (dyn Write + Send)) -> Result<()> {
        let json = match self.direction {
            Direction::Parse => {
                let (text, guard) = document(call, &self.input)?;
                if self.has_header { self.parse_objects(&text, &guard)? } else { self.parse_lists(&text, &guard)? }
            }
            Direction::Serialize => json_string(&self.serialize(call)?),
        };
        call.answer_with_json(&self.output_key, &json, out)
    }
}

impl CsvProcessor {
    fn parse_lists(&self, text: &str, guard: &Guard) -> Result<Vec<u8>> {
        let mut rows = JsonRows::new(guard);
        each_record(&self.dialect, text, guard, |_, record| {
            rows.push_list(record.values.iter().map(|value| &**value))
        })?;
        Ok(rows.finish())
    }

    fn parse_objects(&self, text: &str, guard: &Guard) -> Result<Vec<u8>> {
        let columns = self.columns(text, guard)?;
        let (mut rows, mut is_header) = (JsonRows::new(guard), true);
        each_record(&self.dialect, text, guard, |_, record| {
            if std::mem::take(&mut is_header) {
                return Ok(());
            }
            let value = |position: usize| record.values.get(position).map_or("", |value| &**value);
            rows.push_object(columns.iter().map(|(position, key)| (&key[..], value(*position))))
        })?;
        Ok(rows.finish())
    }

    /// The position and key of each column that has a name or a value. Every row gets them all.
    fn columns(&self, text: &str, guard: &Guard) -> Result<Vec<(usize, Vec<u8>)>> {
        let (mut names, mut is_header) = (Vec::<Option<String>>::new(), true);
        each_record(&self.dialect, text, guard, |_, record| {
            names.resize(names.len().max(record.values.len()), None);
            for (position, (name, value)) in names.iter_mut().zip(&record.values).enumerate() {
                if is_header {
                    *name = Some(value.trim().to_owned()).filter(|name| !name.is_empty());
                } else if name.is_none() && !value.is_empty() {
                    *name = Some(positional_name(position));
                }
            }
            is_header = false;
            Ok(())
        })?;
        let kept = names.into_iter().enumerate().filter_map(|(position, name)| Some((position, name?)));
        let (positions, mut names): (Vec<usize>, Vec<String>) = kept.unzip();
        make_unique(&mut names, "_");
        Ok(positions.into_iter().zip(names.iter().map(|name| json_key(name))).collect())
    }

    fn serialize(&self, call: &Call<'_>) -> Result<Vec<u8>> {
        let (rows, guard) = list(call, &self.input)?;
        let has_objects = rows.items().next().is_some_and(|row| row.kind() == JsonKind::Object);
        let kind = if has_objects { JsonKind::Object } else { JsonKind::Array };
        // The columns of objects are all their keys, in first-seen order.
        let (mut names, mut positions) = (Vec::new(), HashMap::<Cow<'_, str>, usize>::new());
        for (index, row) in rows.items().enumerate() {
            check_time(&guard, index)?;
            if row.kind() != kind {
                let message = format!("row {} of {} is {}, not {kind}", index + 1, self.input, row.kind());
                return Err(
                    Error::new(ErrorKind::Input, message).with_hint("pass a list of lists, or a list of objects")
                );
            }
            for (name, _) in row.members() {
                positions.entry(name).or_insert_with_key(|name| {
                    names.push(name.clone());
                    names.len() - 1
                });
            }
            guard.check_columns(names.len())?;
        }
        let (mut text, mut cells) = (Vec::new(), Vec::new());
        if self.has_header && has_objects {
            self.encoder.row(names.iter().map(|name| Value::Text(name)), &mut text);
        }
        for (index, row) in rows.items().enumerate() {
            check_time(&guard, index)?;
            cells.clear();
            cells.resize(names.len(), Cell::default());
            cells.extend(row.items().map(Cell::new));
            for (name, value) in row.members() {
                cells[positions[&name]] = Cell::new(value);
            }
            self.encoder.row(cells.iter().map(Cell::value), &mut text);
            guard.check_unpacked(text.len() as u64)?;
        }
        Ok(text)
    }
}
