//! The one writer of delimited text, for `--to csv`, `--to tsv` and the nodes.

use std::io::Write;

use fx_core::plugin::{Writer, WriterInfo};
use fx_core::{Batch, Dataset, Result, Value, register};

use crate::armour::is_formula;
use crate::settings::WriteSettings;

/// Writes values, with quotes only where a reader needs them.
pub(crate) struct Encoder {
    delimiter: String,
    row_end: String,
    escapes_formulas: bool,
    /// The bytes that make a value need quotes.
    is_special: [bool; 256],
}

impl Encoder {
    pub fn new(delimiter: &str, row_end: &str, escapes_formulas: bool) -> Self {
        let mut is_special = [false; 256];
        // Any byte of a long delimiter counts, since a part of it could join the real one beside the value.
        for byte in delimiter.bytes().chain(row_end.bytes()).chain(*b"\"\r\n") {
            is_special[usize::from(byte)] = true;
        }
        Self { delimiter: delimiter.into(), row_end: row_end.into(), escapes_formulas, is_special }
    }

    /// Appends one row. Only [`Value::Text`] is ever quoted or escaped as a formula.
    #[inline]
    pub fn row<'v>(&self, values: impl IntoIterator<Item = Value<'v>>, out: &mut Vec<u8>) {
        let (start, mut count) = (out.len(), 0);
        for value in values {
            match self.delimiter.as_bytes() {
                _ if count == 0 => {}
                &[byte] => out.push(byte),
                bytes => out.extend_from_slice(bytes),
            }
            count += 1;
            match value {
                Value::Text(text) => self.text(text, self.escapes_formulas && is_formula(text), out),
                // A node's delimiter may be a character of a number.
                Value::Digits(digits) => self.text(digits, false, out),
                value => value.print(out),
            }
        }
        // Readers skip a blank line, so the only value of a row is written even when it is empty.
        if out.len() == start && count == 1 {
            out.extend_from_slice(b"\"\"");
        }
        out.extend_from_slice(self.row_end.as_bytes());
    }

    #[inline]
    fn text(&self, text: &str, is_armoured: bool, out: &mut Vec<u8>) {
        let mut rest = text.as_bytes();
        let needs_quotes = rest.iter().fold(false, |found, &byte| found | self.is_special[usize::from(byte)])
            || (is_armoured && self.is_special[usize::from(b'\'')]);
        if needs_quotes {
            out.push(b'"');
        }
        if is_armoured {
            out.push(b'\'');
        }
        if !needs_quotes {
            return out.extend_from_slice(rest);
        }
        while let Some(quote) = memchr::memchr(b'"', rest) {
            out.extend_from_slice(&rest[..=quote]);
            out.push(b'"');
            rest = &rest[quote + 1..];
        }
        out.extend_from_slice(rest);
        out.push(b'"');
    }
}

struct DelimitedWriter {
    info: WriterInfo,
    delimiter: &'static str,
}

register!(writer DelimitedWriter {
    info: WriterInfo { id: "csv", description: "comma-separated text", extensions: &["csv"], is_binary: false },
    delimiter: ",",
});

register!(writer DelimitedWriter {
    info: WriterInfo { id: "tsv", description: "tab-separated text", extensions: &["tsv"], is_binary: false },
    delimiter: "\t",
});

impl Writer for DelimitedWriter {
    fn info(&self) -> WriterInfo {
        self.info
    }

    fn write(&self, dataset: &Dataset, out: &mut (dyn Write + Send)) -> Result<()> {
        let encoder = Encoder::new(self.delimiter, "\n", dataset.config().get::<WriteSettings>().escape_formulas);
        let names = &dataset.metadata().columns;
        if names.is_empty() {
            return Ok(());
        }
        let mut header = Vec::new();
        encoder.row(names.iter().map(|column| Value::Text(&column.name)), &mut header);
        out.write_all(&header)?;
        let encode = |batch: Batch| {
            let columns = batch.columns();
            let mut text = Vec::with_capacity(batch.num_rows() * columns.len() * 12);
            for row in 0..batch.num_rows() {
                encoder.row(columns.iter().map(|column| column.value(row)), &mut text);
            }
            Ok(text)
        };
        dataset.encode(encode, |text: Vec<u8>| Ok(out.write_all(&text)?))
    }
}
