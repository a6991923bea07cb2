//! The Parquet reader and writer of fx.
//!
//! Linking this crate registers the format `parquet` and the writer `parquet`. Neither has settings.
//!
//! The `parquet` crate decodes values and assembles nested ones. It believes the sizes that a file
//! declares, so the footer is vetted before it sees it (`footer`), and it gets its pages from here
//! (`pages`), each already measured and unpacked. Its arrays then become the few types that fx
//! delivers (`convert`, `nested`) and reach the core as whole batches (`table`).

mod codecs;
mod convert;
mod delta;
mod footer;
mod meter;
mod nested;
mod pages;
mod schema;
mod table;
mod thrift;
mod writer;

use fx_core::plugin::{Format, FormatInfo, Probe, Source, Strength, Table, register};
use fx_core::{Error, Result};

struct Parquet;

register!(format Parquet);

impl Format for Parquet {
    fn info(&self) -> FormatInfo {
        FormatInfo {
            id: "parquet",
            description: "a Parquet file",
            family: "parquet",
            extensions: &["parquet", "parq", "pq"],
            rank: 50,
            topics: &[],
        }
    }

    fn probe(&self, source: &Source) -> Probe {
        // A CSV may start with a column named PAR1. In Parquet a page header or the footer comes
        // next, and both open with a control character.
        let is_marked = |mark: &[u8]| match source.head().strip_prefix(mark) {
            Some([0x15, ..]) => true,
            Some(_) => source.head_text().is_none(),
            None => false,
        };
        if is_marked(footer::MARK) {
            Probe::Match(Strength::Signature)
        } else if is_marked(b"PARE") {
            Probe::Refused(footer::encrypted())
        } else {
            Probe::No
        }
    }

    fn open(&self, source: &Source) -> Result<Vec<Box<dyn Table>>> {
        Ok(vec![Box::new(table::ParquetTable::open(source)?)])
    }
}

/// A library's complaint about the file.
fn malformed(cause: impl std::fmt::Display) -> Error {
    let cause = cause.to_string();
    Error::damaged(cause.rsplit("Parquet error: ").next().unwrap_or_default())
}
