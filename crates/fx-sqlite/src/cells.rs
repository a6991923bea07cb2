//! From SQLite's stored values to cells, refined by each column's declared type.

use std::borrow::Cow;

use base64::prelude::{BASE64_STANDARD, Engine};
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use fx_core::plugin::{Sink, Source, TextSettings, make_unique, quote};
use fx_core::{IsoTime, Result, Value};
use rusqlite::types::ValueRef;
use rusqlite::{Row, Statement};

pub struct Column {
    pub name: String,
    /// Empty for an expression, and for a column declared without a type.
    pub declared: String,
}

impl Column {
    pub fn all_of(statement: &Statement<'_>) -> Vec<Self> {
        let own = |column: rusqlite::Column<'_>| Self {
            name: column.name().to_owned(),
            declared: column.decl_type().unwrap_or_default().to_owned(),
        };
        statement.columns().map(own).collect()
    }

    /// Whether the declared type has one of these words anywhere in it, which is how SQLite reads it too.
    pub fn declares(&self, words: &[&str]) -> bool {
        let declared = self.declared.to_ascii_uppercase();
        words.iter().any(|word| declared.contains(word))
    }
}

/// What to do with a column's values.
#[derive(Clone, Copy, PartialEq)]
enum Treatment {
    Unwanted,
    AsStored,
    Boolean,
    Time,
}

/// The columns of a table or of a query's result.
pub struct Columns {
    names: Vec<String>,
    treatments: Vec<Treatment>,
    decoder: Decoder,
}

/// Pushes the values of one scan.
pub struct Cells<'a> {
    columns: &'a Columns,
    treatments: Vec<Treatment>,
}

impl Columns {
    pub fn new(source: &Source, columns: &[Column]) -> Self {
        let mut names: Vec<_> = columns.iter().map(|column| column.name.clone()).collect();
        make_unique(&mut names, "_");
        let treatment = |(column, is_wanted): (&Column, bool)| match is_wanted {
            false => Treatment::Unwanted,
            true if column.declares(&["BOOL"]) => Treatment::Boolean,
            true if column.declares(&["DATE", "TIME"]) => Treatment::Time,
            true => Treatment::AsStored,
        };
        let treatments = columns.iter().zip(source.wanted_columns(&names)).map(treatment).collect();
        Self { names, treatments, decoder: Decoder::new(source) }
    }

    pub fn count(&self) -> usize {
        self.names.len()
    }

    /// Declares the columns to a scan. Their numbers there are their positions.
    pub fn declare(&self, sink: &mut Sink<'_>) -> Result<Cells<'_>> {
        let mut treatments = self.treatments.clone();
        for (name, treatment) in self.names.iter().zip(&mut treatments) {
            let column = sink.column(name, name)?;
            if *treatment != Treatment::Unwanted && sink.wants_shown_text(column) {
                *treatment = Treatment::AsStored;
            }
        }
        Ok(Cells { columns: self, treatments })
    }
}

impl Cells<'_> {
    /// A value that defies its column's declared type stays as it is stored.
    #[inline(always)]
    pub fn push(&self, column: usize, stored: ValueRef<'_>, sink: &mut Sink<'_>) {
        match (stored, self.treatments[column]) {
            (ValueRef::Null, _) | (_, Treatment::Unwanted) => {}
            (ValueRef::Integer(truth @ (0 | 1)), Treatment::Boolean) => sink.value(column, Value::Bool(truth == 1)),
            (ValueRef::Integer(number), _) => sink.value(column, Value::Int(number)),
            (ValueRef::Real(number), _) => sink.value(column, Value::Float(number)),
            (ValueRef::Blob(bytes), _) => sink.value(column, Value::Text(&BASE64_STANDARD.encode(bytes))),
            (ValueRef::Text(bytes), treatment) => match std::str::from_utf8(bytes) {
                Ok(text) if treatment == Treatment::Time => push_time(column, text, sink),
                Ok(text) => sink.value(column, Value::Text(text)),
                Err(_) => self.push_legacy_text(column, bytes, sink),
            },
        }
    }

    #[cold]
    fn push_legacy_text(&self, column: usize, bytes: &[u8], sink: &mut Sink<'_>) {
        let Columns { names, decoder, .. } = self.columns;
        let (text, had_errors) = decoder.encoding().decode_without_bom_handling(bytes);
        sink.value(column, Value::Text(&text));
        let (name, encoding) = (|| quote(&names[column]), || decoder.encoding().name().to_lowercase());
        if had_errors {
            sink.warn(&format!(
                "column {} has bytes that are not {}, shown as U+FFFD; check textEncoding",
                name(),
                encoding()
            ));
        } else if decoder.set.is_none() {
            sink.warn(&format!(
                "column {} has text that is not UTF-8, read as {}; set textEncoding",
                name(),
                encoding()
            ));
        }
    }
}

fn push_time(column: usize, text: &str, sink: &mut Sink<'_>) {
    match IsoTime::parse(text) {
        Some(IsoTime::Date(days)) => sink.value(column, Value::Date(days)),
        Some(IsoTime::WallClock(time)) => sink.wall_clock(column, time),
        Some(IsoTime::Instant(instant)) => sink.value(column, Value::DateTime(instant)),
        Some(IsoTime::Time(nanos)) => sink.value(column, Value::Time(nanos)),
        None => sink.value(column, Value::Text(text)),
    }
}

/// Reads text that is not UTF-8. SQLite stores whatever bytes it is given, and older Windows
/// programs give it their code page, often beside rows that newer ones wrote properly.
pub struct Decoder {
    set: Option<&'static Encoding>,
}

impl Decoder {
    pub fn new(source: &Source) -> Self {
        let label = source.settings::<TextSettings>().text_encoding;
        // SQLite has already turned the text of a UTF-16 database into UTF-8.
        Self {
            set: Encoding::for_label(label.as_bytes()).map(|set| if set.is_ascii_compatible() { set } else { UTF_8 }),
        }
    }

    /// A name or a type from the schema.
    pub fn field(&self, row: &Row<'_>, index: usize) -> rusqlite::Result<String> {
        let bytes = row.get_ref(index)?.as_bytes().unwrap_or_default();
        let text =
            str::from_utf8(bytes).map_or_else(|_| self.encoding().decode_without_bom_handling(bytes).0, Cow::from);
        Ok(text.into_owned())
    }

    /// Windows-1252 has a character for every byte, so nothing is lost even where it is the wrong guess.
    fn encoding(&self) -> &'static Encoding {
        self.set.unwrap_or(WINDOWS_1252)
    }
}
