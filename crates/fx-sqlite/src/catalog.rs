//! The tables and views of a database, and which of them to read.

use std::collections::HashSet;

use fx_core::plugin::{list_names, quote};
use fx_core::{Error, ErrorKind, Result};
use rusqlite::Row;

use crate::cells::Decoder;
use crate::database::{Database, identifier};

/// The full-text and R-tree modules keep a table `x` in ordinary tables named `x_` and one of these.
const SHADOW_SUFFIXES: &[&str] =
    &["config", "content", "data", "docsize", "idx", "node", "parent", "rowid", "segdir", "segments", "stat"];

pub struct Catalog(Vec<Entry>);

pub struct Entry {
    pub name: String,
    pub kind: Kind,
    /// Where a table's rows are, or 0.
    pub root_page: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Table,
    Virtual,
    View,
    /// SQLite's own tables, and those behind a virtual one. They are read only when named.
    Internal,
}

impl Catalog {
    /// Lists them in the order of their creation. `PRAGMA table_list` would compile every view, in quadratic time.
    pub fn read(database: &Database, decoder: &Decoder) -> Result<Self> {
        let entry = |row: &Row<'_>| {
            let (name, root_page) = (decoder.field(row, 0)?, row.get(1).unwrap_or(0));
            let kind = match decoder.field(row, 2)?.as_str() {
                "view" => Kind::View,
                _ if root_page == 0 => Kind::Virtual,
                _ if name.starts_with("sqlite_") => Kind::Internal,
                _ => Kind::Table,
            };
            Ok(Entry { name, kind, root_page })
        };
        let sql = "SELECT name, rootpage, type FROM sqlite_schema WHERE type IN ('table', 'view')";
        let entries: rusqlite::Result<Vec<Entry>> =
            database.connection().prepare(sql).and_then(|mut list| list.query_map([], entry)?.collect());
        // No SQL of the user's has run, so whatever SQLite rejects is the file's fault.
        let mut catalog = Self(entries.map_err(|error| match database.explain(error) {
            error if error.kind() == ErrorKind::QueryRefused => Error::damaged(error.message()).at("the schema"),
            error => error,
        })?);

        let virtual_tables: HashSet<_> = catalog.of_kinds(&[Kind::Virtual]).map(|entry| entry.name.clone()).collect();
        for entry in &mut catalog.0 {
            let (owner, suffix) = entry.name.rsplit_once('_').unwrap_or_default();
            if SHADOW_SUFFIXES.contains(&suffix) && virtual_tables.contains(owner) {
                entry.kind = Kind::Internal;
            }
        }
        let schema = |name: &str| Entry { name: name.to_owned(), kind: Kind::Internal, root_page: 1 };
        catalog.0.extend(["sqlite_schema", "sqlite_master"].map(schema));
        Ok(catalog)
    }

    /// The names that a user would choose from.
    pub fn names(&self) -> Vec<&str> {
        self.of_kinds(&[Kind::Table, Kind::Virtual, Kind::View]).map(|entry| entry.name.as_str()).collect()
    }

    /// SQLite's names are the same in any case of ASCII.
    pub fn named(&self, name: &str) -> Result<&Entry> {
        self.0.iter().find(|entry| entry.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names = self.names();
            let held = if names.is_empty() { "none".to_owned() } else { list_names(names) };
            Error::new(ErrorKind::NotFound, format!("the database has no table or view {}; it has {held}", quote(name)))
                .with_hint("set sqliteTable to one of those")
        })
    }

    /// The one table, or with no table the one view.
    pub fn only(&self) -> Result<&Entry> {
        let mut candidates: Vec<_> = self.of_kinds(&[Kind::Table, Kind::Virtual]).collect();
        if candidates.is_empty() {
            candidates.extend(self.of_kinds(&[Kind::View]));
        }
        match candidates[..] {
            [only] => Ok(only),
            [] => Err(Error::new(ErrorKind::EmptyFile, "the database has no tables")
                .with_hint("if it is in WAL mode, fetch its -wal file too, or checkpoint it first")),
            _ => Err(Error::new(
                ErrorKind::Ambiguous,
                format!("the database has several tables: {}", list_names(self.names())),
            )
            .with_hint("set sqliteTable to one of them, or write a sqliteQuery")),
        }
    }

    /// An R-tree prepares its own writing statements when first used, which the authorizer would refuse.
    pub fn connect_virtual_tables(&self, database: &Database) {
        for entry in self.of_kinds(&[Kind::Virtual]) {
            // One whose module is missing matters only to a query that uses it, which then says so.
            drop(database.connection().prepare(&format!("SELECT 1 FROM {}", identifier(&entry.name))));
        }
    }

    fn of_kinds(&self, kinds: &[Kind]) -> impl Iterator<Item = &Entry> {
        self.0.iter().filter(move |entry| kinds.contains(&entry.kind))
    }
}
