//! Read-only SQLite snapshots for fx.
//!
//! Linking this crate registers the format `sqlite`. [`Settings`] picks a table, a view or a query.
//!
//! The file is copied into memory as of its last commit (`snapshot`), and SQLite opens
//! that copy read-only (`database`). A query or a view runs once and its rows are kept (`spooled`),
//! since the core may scan twice and `random()` or `date('now')` would answer differently. The rows
//! of an ordinary table are read from the copy's pages, on every core (`paged`).

mod btree;
mod catalog;
mod cells;
mod database;
mod encrypted;
mod heap;
mod journal;
mod math;
mod paged;
mod selection;
mod settings;
mod snapshot;
mod spooled;
mod wal;

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use fx_core::plugin::{Format, FormatInfo, Probe, Settings as _, Source, Strength, Table, TextSettings};
use fx_core::plugin::{contain_panic, register};
use fx_core::{Error, Result};
pub use settings::Settings;

/// SQLite recurses into nested views and expressions, and rusqlite into each statement of a text.
const STACK_BYTES: usize = 32 << 20;

struct Sqlite;

register!(format Sqlite);

impl Format for Sqlite {
    fn info(&self) -> FormatInfo {
        FormatInfo {
            id: "sqlite",
            description: "a SQLite database",
            family: "sqlite",
            extensions: &["db", "sqlite", "sqlite3", "db3", "s3db"],
            rank: 50,
            topics: &[Settings::TOPIC, TextSettings::TOPIC],
        }
    }

    fn probe(&self, source: &Source) -> Probe {
        if source.head().starts_with(snapshot::MARK) {
            Probe::Match(Strength::Signature)
        } else if encrypted::is_encrypted(source) {
            // Compressed data is noise too, so any format that finds its own mark comes first.
            Probe::Match(Strength::Structure)
        } else {
            Probe::No
        }
    }

    /// SQLite looks for an interrupt between steps, and one call of `instr` on huge texts can take
    /// hours. So it works on a thread that the read can walk away from.
    fn open(&self, source: &Source) -> Result<Vec<Box<dyn Table>>> {
        if encrypted::is_encrypted(source) {
            return Err(encrypted::refusal());
        }
        let ((sender, receiver), own_source) = (mpsc::channel(), source.clone());
        let work = move || drop(sender.send(contain_panic(|| selection::open(&own_source))));
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work)?;
        loop {
            match receiver.recv_timeout(Duration::from_millis(50)) {
                Ok(table) => return Ok(vec![table?]),
                Err(RecvTimeoutError::Timeout) => source.guard().check_time()?,
                Err(RecvTimeoutError::Disconnected) => return Err(Error::damaged("SQLite gave no answer")),
            }
        }
    }
}
