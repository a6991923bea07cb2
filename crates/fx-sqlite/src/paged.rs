//! An ordinary table, read straight from the snapshot's pages.
//!
//! Most of the time of `SELECT *` goes into handing values over one call at a time, so this scanner
//! stands in front of it. It gives SQLite the whole table when that has generated columns, no rowid,
//! UTF-16 text or a tree that looks wrong. It gives SQLite one row when that spills into other pages,
//! predates a column with a default, or does not parse.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use fx_core::plugin::{Part, Parts, Sink, Source, Table, TableInfo, quote};
use fx_core::{Error, Result};
use rusqlite::types::ValueRef;

use crate::btree::{self, Leaf};
use crate::catalog::{Entry, Kind};
use crate::cells::{Cells, Column, Columns, Decoder};
use crate::database::{Database, identifier};
use crate::snapshot::Snapshot;
use crate::spooled::{pack_row, push_packed_row};

/// How a table's records map to its columns.
pub struct Layout {
    pub columns: Vec<Column>,
    name: String,
    leaves: Vec<Leaf>,
    /// An `INTEGER PRIMARY KEY` is stored as null, and the rowid is its value.
    rowid_column: Option<usize>,
    /// A `REAL` column stores a whole number as an integer.
    is_real: Vec<bool>,
    /// A record from before `ADD COLUMN` is short. One shorter than this lacks a column with a default.
    least_fields: usize,
    select_row: String,
}

impl Layout {
    /// `None` for a table that SQLite must read.
    pub fn of(entry: &Entry, database: &Database, source: &Source, most_rows: u64) -> Result<Option<Self>> {
        if entry.kind != Kind::Table || !database.snapshot().is_utf8() {
            return Ok(None);
        }
        let (decoder, table) = (Decoder::new(source), identifier(&entry.name));
        let (mut columns, mut keys, mut least_fields, mut is_generated) = (Vec::new(), Vec::new(), 1, false);
        let mut describe = || {
            database.connection().pragma(None, "table_xinfo", &entry.name, |row| {
                if row.get::<_, i64>("pk")? > 0 {
                    keys.push(columns.len());
                }
                columns.push(Column { name: decoder.field(row, 1)?, declared: decoder.field(row, 2)? });
                if row.get_ref("dflt_value")? != ValueRef::Null {
                    least_fields = columns.len();
                }
                is_generated |= row.get::<_, i64>("hidden")? != 0;
                Ok(())
            })?;
            // Every primary key has an index, unless it is the rowid.
            database.connection().pragma(None, "index_list", &entry.name, |row| {
                if row.get_ref("origin")? == ValueRef::Text(b"pk") {
                    keys.clear();
                }
                Ok(())
            })
        };
        describe().map_err(|error| database.explain(error))?;

        let is_free = |name: &&str| !columns.iter().any(|column| column.name.eq_ignore_ascii_case(name));
        let rowid =
            ["rowid", "_rowid_", "oid"].into_iter().find(is_free).filter(|_| !is_generated && !columns.is_empty());
        let (Some(rowid), Some(leaves)) = (rowid, btree::leaves(database.snapshot(), entry.root_page, most_rows))
        else {
            return Ok(None);
        };
        let is_real = |column: &Column| {
            column.declares(&["REAL", "FLOA", "DOUB"]) && !column.declares(&["INT", "CHAR", "CLOB", "TEXT", "BLOB"])
        };
        Ok(Some(Self {
            is_real: columns.iter().map(is_real).collect(),
            columns,
            name: entry.name.clone(),
            leaves,
            rowid_column: keys.first().copied(),
            least_fields,
            select_row: format!("SELECT * FROM {table} WHERE {rowid} = ?"),
        }))
    }
}

/// A part is a range of rows, counted from 0.
pub struct PagedTable {
    snapshot: Arc<Snapshot>,
    database: Mutex<Database>,
    layout: Layout,
    columns: Columns,
    /// The rows to read, of those that there are.
    rows: Range<u64>,
}

impl PagedTable {
    pub fn new(source: &Source, database: Database, layout: Layout, wanted: Range<u64>) -> Self {
        let count = layout.leaves.last().map_or(0, |leaf| leaf.first_row + u64::from(leaf.rows));
        Self {
            snapshot: database.snapshot().clone(),
            database: Mutex::new(database),
            columns: Columns::new(source, &layout.columns),
            layout,
            rows: wanted.start.min(count)..wanted.end.min(count),
        }
    }

    /// The leaves from the one that holds `row` on.
    fn leaves_from(&self, row: u64) -> &[Leaf] {
        let leaves = &self.layout.leaves;
        &leaves[leaves.partition_point(|leaf| leaf.first_row + u64::from(leaf.rows) <= row)..]
    }

    /// Says whether it could.
    #[inline]
    fn push_record(&self, rowid: i64, record: &[u8], cells: &Cells<'_>, sink: &mut Sink<'_>) -> bool {
        let Layout { is_real, rowid_column, least_fields, .. } = &self.layout;
        let fields = btree::fields(record, is_real.len(), |column, stored| {
            let value = match stored {
                ValueRef::Integer(number) if is_real[column] => ValueRef::Real(number as f64),
                stored => stored,
            };
            cells.push(column, value, sink);
        });
        if let Some(column) = *rowid_column {
            cells.push(column, ValueRef::Integer(rowid), sink);
        }
        fields.is_some_and(|count| count >= *least_fields)
    }

    /// The row is copied out, so that no scan holds the connection while the sink makes it wait.
    fn fetch(&self, rowid: i64) -> Result<Vec<u8>> {
        let (database, mut packed) = (self.database.lock().unwrap_or_else(PoisonError::into_inner), Vec::new());
        let fetched = database.connection().prepare_cached(&self.layout.select_row).and_then(|mut statement| {
            statement.query_row([rowid], |row| pack_row(row, self.columns.count(), &mut packed))
        });
        match fetched {
            Ok(()) => Ok(packed),
            Err(rusqlite::Error::QueryReturnedNoRows) => Err(Error::damaged("the table's rows are out of order")),
            Err(error) => Err(database.explain(error)),
        }
    }
}

impl Table for PagedTable {
    fn info(&self) -> TableInfo {
        TableInfo::records()
    }

    fn parts(&self, size: usize) -> Result<Parts<'_>> {
        let leaves = self.leaves_from(self.rows.start).iter().step_by((size / self.snapshot.page_size).max(1));
        let cuts = leaves.skip(1).map(|leaf| leaf.first_row).take_while(|&row| row < self.rows.end);
        let mut start = self.rows.start;
        Ok(Parts::Spans(cuts.chain([self.rows.end]).map(|end| std::mem::replace(&mut start, end)..end).collect()))
    }

    fn scan(&self, part: &Part<'_>, sink: &mut Sink<'_>) -> Result<()> {
        let (cells, span, mut fetched_bytes) = (self.columns.declare(sink)?, &part.span, 0);
        if span.start == self.rows.start {
            sink.skip_rows(span.start);
        }
        for leaf in self.leaves_from(span.start).iter().take_while(|leaf| leaf.first_row < span.end) {
            let page = self.snapshot.page(leaf.page).unwrap_or_default();
            let place = |error: Error| error.at(format_args!("table {}, page {}", quote(&self.layout.name), leaf.page));
            for index in span.start.saturating_sub(leaf.first_row)..(span.end - leaf.first_row).min(leaf.rows.into()) {
                let (rowid, record) = btree::row(page, index as u16)
                    .ok_or_else(|| place(Error::damaged("a row lies outside its page")))?;
                if !record.is_some_and(|record| self.push_record(rowid, record, &cells, sink)) {
                    sink.cancel_row();
                    let packed = self.fetch(rowid).map_err(place)?;
                    // Many rows can point at one long value, or take one long default.
                    fetched_bytes += packed.len() as u64;
                    sink.guard().check_unpacked(fetched_bytes)?;
                    push_packed_row(&mut &packed[..], self.columns.count(), &cells, sink)?;
                }
                sink.end_row()?;
            }
        }
        Ok(())
    }
}
