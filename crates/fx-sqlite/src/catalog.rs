//! The tables and views of a database, and which of them to read.

use std::collections::HashMap;

use fx_core::plugin::{list_names, quote};
use fx_core::{Error, ErrorKind, Result};
use rusqlite::Row;

use crate::cells::Decoder;
use crate::database::{Database, identifier};

pub struct Catalog(Vec<Entry>);

pub struct Entry {
    pub name: String,
    pub kind: Kind,
    /// Where the rows are, for a table that keeps them by rowid.
    pub root_page: Option<u32>,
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
    /// Lists them in the order of their creation.
    pub fn read(database: &Database, decoder: &Decoder) -> Result<Self> {
        let text = |row: &Row<'_>, index: usize| decoder.field(row, index);
        let read = || {
            let mut schema =
                database.connection().prepare("SELECT name, rootpage FROM sqlite_schema WHERE type <> 'trigger'")?;
            let places = schema.query_map([], |row| Ok((text(row, 0)?, row.get::<_, u32>(1).ok())))?;
            let places: HashMap<_, _> = (places.enumerate())
                .map(|(position, place)| place.map(|(name, root_page)| (name, (position, root_page))))
                .collect::<rusqlite::Result<_>>()?;

            let mut list = database.connection().prepare("PRAGMA main.table_list")?;
            let entries = list.query_map([], |row| {
                let (name, has_rowid) = (text(row, 1)?, !row.get::<_, bool>("wr")?);
                let kind = match text(row, 2)?.as_str() {
                    _ if name.starts_with("sqlite_") => Kind::Internal,
                    "table" => Kind::Table,
                    "virtual" => Kind::Virtual,
                    "view" => Kind::View,
                    _ => Kind::Internal,
                };
                let root_page =
                    places.get(&name).and_then(|place| place.1).filter(|_| kind == Kind::Table && has_rowid);
                Ok(Entry { name, kind, root_page })
            })?;
            let mut entries = entries.collect::<rusqlite::Result<Vec<_>>>()?;
            entries.sort_by_cached_key(|entry| places.get(&entry.name).map(|place| place.0));
            Ok(Self(entries))
        };
        // No SQL of the user's has run, so whatever SQLite rejects is the file's fault.
        read().map_err(|error| match database.explain(error) {
            error if error.kind() == ErrorKind::QueryRefused => Error::damaged(error.message()).at("the schema"),
            error => error,
        })
    }

    /// The names that a user would choose from.
    pub fn names(&self) -> Vec<&str> {
        self.of_kinds(&[Kind::Table, Kind::Virtual, Kind::View]).map(|entry| entry.name.as_str()).collect()
    }

    /// SQLite's names are the same in any case of ASCII.
    pub fn named(&self, name: &str) -> Result<&Entry> {
        let stored = if name.eq_ignore_ascii_case("sqlite_master") { "sqlite_schema" } else { name };
        self.0.iter().find(|entry| entry.name.eq_ignore_ascii_case(stored)).ok_or_else(|| {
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
