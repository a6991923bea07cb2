//! From the settings to one statement, its limit and its rows.

use std::ops::Range;

use fx_core::plugin::{Source, Table, WantedRows, make_unique, quote};
use fx_core::{Basis, ErrorKind, Result};
use serde_json::{Map, json};

use crate::Settings;
use crate::catalog::{Catalog, Entry};
use crate::cells::{Column, Decoder};
use crate::database::{Database, identifier, not_a_select};
use crate::heap::HeapAllowance;
use crate::paged::{Layout, PagedTable};
use crate::snapshot::Snapshot;
use crate::spooled::SpooledTable;

pub fn open(source: &Source) -> Result<Box<dyn Table>> {
    let database = Database::open(Snapshot::take(source)?, source.guard())?;
    let _allowance = HeapAllowance::new(database.heap_bytes());
    let catalog = Catalog::read(&database, &Decoder::new(source))?;
    source.report().contents("sqliteTable", catalog.names());

    let selection = Selection { source, database, catalog: &catalog, bounds: Bounds::new(source.wanted_rows()) };
    let settings: Settings = source.settings();
    let (entry, basis, reason) = match (settings.given_query(), settings.given_table()) {
        (Some(query), _) => return selection.query(query),
        (None, Some(name)) => (catalog.named(name)?, Basis::Setting, "the config names it"),
        (None, None) => (catalog.only()?, Basis::Detected, "it is the database's only table"),
    };
    source.report().decide("sqliteTable", &entry.name, basis, reason);
    selection.table(entry).map_err(|error| match error.at(format_args!("table {}", quote(&entry.name))) {
        error if error.kind() == ErrorKind::QueryRefused => {
            error.with_hint("set sqliteTable to a table behind it, or write a sqliteQuery")
        }
        error => error,
    })
}

struct Selection<'a> {
    source: &'a Source,
    database: Database,
    catalog: &'a Catalog,
    bounds: Bounds,
}

impl Selection<'_> {
    fn table(mut self, entry: &Entry) -> Result<Box<dyn Table>> {
        let statement = self.bounds.select_from(&identifier(&entry.name));
        let layout = Layout::of(entry, &self.database, self.source, self.bounds.rows.end)?;
        self.database.limit_values()?;
        if let Some(layout) = layout {
            self.report(("table", &entry.name), &statement, &layout.columns);
            return Ok(Box::new(PagedTable::new(self.source, self.database, layout, self.bounds.rows)));
        }
        self.lock_down()?;
        let columns = Column::all_of(&self.prepare(&statement)?);
        self.report(("table", &entry.name), &statement, &columns);
        self.spool(&statement, columns)
    }

    fn query(mut self, query: &str) -> Result<Box<dyn Table>> {
        self.database.limit_values()?;
        self.lock_down()?;
        if let Some(name) = self.database.name_read_as_text(query)? {
            self.source.report().warn(format!(
                "sqliteQuery names no column with {}, so SQLite reads it as text; \
                 correct the name, or put text in single quotes",
                quote(&name)
            ));
        }
        let prepared = self.prepare(query)?;
        if prepared.parameter_count() > 0 {
            return Err(not_a_select("has a parameter that nothing fills"));
        }
        // SQLite's copy ends at the semicolon, without any comment after it. Line breaks end a comment before it.
        let text = prepared.expanded_sql().unwrap_or_default();
        let inner = format!("(\n{}\n)", text.trim_matches(|c: char| c == ';' || c.is_ascii_whitespace()));
        let wrapped = self.bounds.select_from(&inner);
        // Only a SELECT fits in brackets. A comment that is never closed swallows the bracket.
        let unclosed = || self.bounds.select_from(&format!("(\n{text}*/)"));
        let wrapped = match self.prepare(&wrapped) {
            Ok(_) => Some(wrapped),
            // Brackets look up each column's collation, and programs define their own, such as Android's
            // LOCALIZED. The SELECT then runs as written, and is stopped at the bound.
            Err(error) if error.message().contains(": no such collation sequence") => None,
            Err(_) if self.prepare(&unclosed()).is_ok() => Some(unclosed()),
            Err(_) => return Err(not_a_select("is another kind of statement")),
        };
        let statement = wrapped.as_deref().filter(|_| self.bounds.limit.is_some()).unwrap_or(query);
        // The names come from the query itself: brackets would turn a second `id` into `id:1`.
        let columns = Column::all_of(&prepared);
        self.report(("query", query), statement, &columns);
        self.spool(statement, columns)
    }

    fn lock_down(&mut self) -> Result<()> {
        self.catalog.connect_virtual_tables(&self.database);
        self.database.allow_only_select()
    }

    fn prepare(&self, sql: &str) -> Result<rusqlite::Statement<'_>> {
        self.database.connection().prepare(sql).map_err(|error| self.database.explain(error))
    }

    fn spool(&self, sql: &str, columns: Vec<Column>) -> Result<Box<dyn Table>> {
        let rows = self.bounds.rows.clone();
        Ok(Box::new(SpooledTable::run(self.source, &self.database, self.prepare(sql)?, columns, rows)?))
    }

    fn report(&self, (key, chosen): (&str, &str), statement: &str, columns: &[Column]) {
        let mut names: Vec<_> = columns.iter().map(|column| column.name.clone()).collect();
        make_unique(&mut names, "_");
        let declared = columns.iter().map(|column| column.declared.as_str().into());
        self.source.report().detail("columnTypes", names.into_iter().zip(declared).collect::<Map<_, _>>());
        let details = json!({
            key: chosen,
            "statement": statement,
            "limit": self.bounds.limit,
            "walMode": self.database.snapshot().is_wal_mode,
            "tables": self.catalog.names(),
        });
        self.source.report().detail("sqlite", details);
    }
}

/// The row bounds as a LIMIT.
struct Bounds {
    /// The tightest of `endRow`, `maxRows` and the row cap.
    limit: Option<u64>,
    /// The rows to fetch, counted from 0. One past the cap shows whether it cut anything.
    rows: Range<u64>,
}

impl Bounds {
    fn new(wanted: WantedRows) -> Self {
        let first = wanted.start_row.saturating_sub(1);
        let from_first = |count: Option<u64>| count.map(|count| count.saturating_add(first));
        let asked = [wanted.end_row, from_first(wanted.max_rows)].into_iter().flatten().min();
        let cap = from_first(wanted.cap);
        let end = [asked, cap.map(|cap| cap.saturating_add(1))].into_iter().flatten().fold(i64::MAX as u64, u64::min);
        Self { limit: [asked, cap].into_iter().flatten().min(), rows: first.min(end)..end }
    }

    fn select_from(&self, rows: &str) -> String {
        match self.limit {
            Some(_) => format!("SELECT * FROM {rows} LIMIT {}", self.rows.end),
            None => format!("SELECT * FROM {rows}"),
        }
    }
}
