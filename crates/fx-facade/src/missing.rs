//! A stand-in for each format whose cargo feature is off.
//!
//! Without one, such a file would be refused as unknown or, worse, read as delimited text. A stand-in
//! knows only the obvious marks of its format, and answers with the feature to turn on.

use fx_core::plugin::{Format, FormatInfo, Probe, Source, Strength, Table};
use fx_core::{Error, ErrorKind, Result};

/// The cargo features of the formats that this build lacks.
///
/// [`plugin::formats`](crate::plugin::formats) lists a stand-in under each of these ids, which refuses
/// its files with [`ErrorKind::UnsupportedFormat`].
pub fn missing_features() -> Vec<&'static str> {
    let all = [CSV, EXCEL, HTML, JSON, PARQUET, SQLITE, XML];
    all.iter().filter(|format| !format.is_built).map(|format| format.feature).collect()
}

struct Missing {
    feature: &'static str,
    is_built: bool,
    description: &'static str,
    strength: Strength,
    rank: u8,
    recognises: fn(&Source) -> bool,
}

impl Format for Missing {
    fn info(&self) -> FormatInfo {
        let Self { feature, description, rank, .. } = *self;
        FormatInfo { id: feature, description, family: feature, extensions: &[], rank, topics: &[] }
    }

    fn probe(&self, source: &Source) -> Probe {
        if (self.recognises)(source) { Probe::Match(self.strength) } else { Probe::No }
    }

    fn open(&self, _: &Source) -> Result<Vec<Box<dyn Table>>> {
        let message = format!("the file is {}, which this build does not read", self.description);
        Err(Error::new(ErrorKind::UnsupportedFormat, message)
            .with_hint(format!("build fx with the cargo feature `{}`", self.feature)))
    }
}

/// Declares a stand-in, and registers it if its feature is off.
macro_rules! stand_in {
    ($name:ident, $feature:literal, $description:literal, $strength:ident, $rank:literal, $recognises:expr) => {
        const $name: Missing = Missing {
            feature: $feature,
            is_built: cfg!(feature = $feature),
            description: $description,
            strength: Strength::$strength,
            rank: $rank,
            recognises: $recognises,
        };
        #[cfg(not(feature = $feature))]
        fx_core::register!(format $name);
    };
}

stand_in!(CSV, "csv", "delimited or fixed-width text", Fallback, 250, |source| source.head_text().is_some());
stand_in!(EXCEL, "excel", "a workbook", Signature, 200, is_workbook);
stand_in!(HTML, "html", "a web page", Structure, 0, is_page);
stand_in!(JSON, "json", "JSON", Structure, 200, is_json);
stand_in!(PARQUET, "parquet", "a Parquet file", Signature, 200, |source| has_mark(source, b"PAR1"));
stand_in!(SQLITE, "sqlite", "a SQLite database", Signature, 200, |source| has_mark(source, b"SQLite format 3\0"));
stand_in!(XML, "xml", "XML", Structure, 200, is_xml);

fn has_mark(source: &Source, mark: &[u8]) -> bool {
    source.head().starts_with(mark) && source.head_text().is_none()
}

fn start_of_text(source: &Source) -> &str {
    source.head_text().unwrap_or_default().trim_start()
}

fn is_workbook(source: &Source) -> bool {
    const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1";
    let (head, text) = (source.head(), start_of_text(source));
    let holds = |mark: &[u8]| head.windows(mark.len()).any(|window| window == mark);
    head.starts_with(COMPOUND_FILE)
        || head.starts_with(b"PK\x03\x04") && (holds(b"xl/") || holds(b"opendocument.spreadsheet"))
        || text.starts_with('<') && text.contains("<Workbook") && text.contains("office:spreadsheet")
}

fn is_page(source: &Source) -> bool {
    let text = start_of_text(source);
    if !text.starts_with('<') {
        return text.starts_with("MIME-Version:");
    }
    let text = text.to_ascii_lowercase();
    ["<!doctype html", "<html"].iter().any(|mark| text.contains(mark))
        || text.contains("<table") && text.contains("<td")
}

/// `[Time];Value` and `{id},name` are headers of delimited text.
fn is_json(source: &Source) -> bool {
    let mut marks = start_of_text(source).chars().filter(|letter| !letter.is_whitespace());
    matches!((marks.next(), marks.next()), (Some('{'), Some('"' | '}')) | (Some('['), Some('{' | '[' | ']' | '"')))
}

/// `<Date>,<Open>` is a header of delimited text: it closes no element.
fn is_xml(source: &Source) -> bool {
    let text = start_of_text(source);
    text.starts_with("<?xml") || text.starts_with('<') && (text.contains("</") || text.contains("/>"))
}
