//! JSON and NDJSON records for fx.
//!
//! Linking this crate registers the formats `json` and `ndjson`. Their one setting, `recordPath`,
//! is shared with XML and lives in `fx-core`.
//!
//! ```
//! use fx_json as _;
//!
//! let dataset = fx_core::read(br#"{"data": [{"tag": "P1", "oil": {"low": true}}]}"#)?;
//! assert_eq!(dataset.metadata().columns[1].name, "oil.low");
//! # Ok::<(), fx_core::Error>(())
//! ```
//!
//! A read has three stages, and none builds a tree. `probe` tells JSON from text that merely starts
//! with a bracket. `locate` decides which bytes hold the records, with a `survey` of the document
//! where its start does not show that. `table` then scans those bytes in parallel parts, and
//! `flatten` turns each record into a row.

mod asides;
mod cut;
mod damage;
mod fields;
mod flatten;
mod locate;
mod probe;
mod survey;
mod table;
mod window;

use fx_core::Result;
use fx_core::plugin::{
    Format, FormatInfo, Probe, RecordSettings, Settings, Source, Strength, Table, TextSettings, register,
};

/// The two formats differ in name alone: each reads whatever the file turns out to hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Json {
    /// One value.
    Document,
    /// Values one after another, usually one a line.
    Lines,
}

impl Format for Json {
    fn info(&self) -> FormatInfo {
        let (id, description, extensions): (_, _, &[_]) = match self {
            Self::Document => ("json", "JSON", &["json", "geojson"]),
            Self::Lines => ("ndjson", "newline-delimited JSON", &["ndjson", "jsonl", "json", "log"]),
        };
        let topics = &[TextSettings::TOPIC, RecordSettings::TOPIC];
        FormatInfo { id, description, family: "json", extensions, rank: 20, topics }
    }

    fn probe(&self, source: &Source) -> Probe {
        if probe::recognise(source) == Some(*self) { Probe::Match(Strength::Structure) } else { Probe::No }
    }

    fn open(&self, source: &Source) -> Result<Vec<Box<dyn Table>>> {
        let text = source.text(None)?;
        let records = locate::records(source, &text)?;
        Ok(vec![Box::new(table::RecordTable::new(text, records, source)?)])
    }
}

register!(format Json::Document);
register!(format Json::Lines);
