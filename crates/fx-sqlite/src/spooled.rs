//! The rows of a statement, fetched once and kept, in memory or in a private temporary file.

use std::io::Write;
use std::ops::Range;

use fx_core::plugin::{Part, Parts, Sink, Source, Spool, Table, TableInfo};
use fx_core::{Error, Input, Result};
use rusqlite::types::ValueRef;
use rusqlite::{Row, Statement};

use crate::cells::{Cells, Column, Columns};
use crate::database::Database;

const BLOCK_BYTES: usize = 1 << 20;

/// A part is a block of whole rows in the spool.
pub struct SpooledTable {
    columns: Columns,
    spool: Input,
    blocks: Vec<Range<u64>>,
    /// The rows before `startRow`, which were not kept.
    skipped: u64,
}

impl SpooledTable {
    pub fn run(
        source: &Source,
        database: &Database,
        mut statement: Statement<'_>,
        columns: Vec<Column>,
        wanted: Range<u64>,
    ) -> Result<Self> {
        let (mut spool, mut blocks, mut block) = (Spool::default(), Vec::new(), Vec::new());
        let mut keep = |block: &mut Vec<u8>| -> Result<()> {
            let span = spool.len()..spool.len() + block.len() as u64;
            // This ends an endless query that has neither a limit nor a deadline.
            source.guard().check_unpacked(span.end)?;
            spool.write_all(block)?;
            blocks.push(span);
            block.clear();
            Ok(())
        };
        let (mut rows, mut fetched) = (statement.raw_query(), 0);
        while fetched < wanted.end
            && let Some(row) = rows.next().map_err(|error| database.explain(error))?
        {
            fetched += 1;
            if fetched <= wanted.start {
                continue;
            }
            if block.len() >= BLOCK_BYTES {
                keep(&mut block)?;
            }
            pack_row(row, columns.len(), &mut block).map_err(|error| database.explain(error))?;
        }
        keep(&mut block)?;
        let skipped = fetched.min(wanted.start);
        Ok(Self { columns: Columns::new(source, &columns), spool: spool.finish()?, blocks, skipped })
    }
}

impl Table for SpooledTable {
    fn info(&self) -> TableInfo {
        TableInfo::records()
    }

    fn parts(&self, _: usize) -> Result<Parts<'_>> {
        Ok(Parts::Spans(self.blocks.clone()))
    }

    fn scan(&self, part: &Part<'_>, sink: &mut Sink<'_>) -> Result<()> {
        let cells = self.columns.declare(sink)?;
        if part.span.start == 0 {
            sink.skip_rows(self.skipped);
        }
        let block = self.spool.read(part.span.clone())?;
        let mut rest = &block[..];
        while !rest.is_empty() {
            push_packed_row(&mut rest, self.columns.count(), &cells, sink)?;
            sink.end_row()?;
        }
        Ok(())
    }
}

const NULL: u8 = 0;
const INTEGER: u8 = 1;
const REAL: u8 = 2;
const TEXT: u8 = 3;
const BLOB: u8 = 4;

/// Each value is a tag, then eight bytes for a number, or a length and that many bytes.
pub fn pack_row(row: &Row<'_>, columns: usize, out: &mut Vec<u8>) -> rusqlite::Result<()> {
    for column in 0..columns {
        let (tag, word, bytes): (_, _, &[u8]) = match row.get_ref(column)? {
            ValueRef::Null => {
                out.push(NULL);
                continue;
            }
            ValueRef::Integer(number) => (INTEGER, number as u64, &[]),
            ValueRef::Real(number) => (REAL, number.to_bits(), &[]),
            ValueRef::Text(bytes) => (TEXT, bytes.len() as u64, bytes),
            ValueRef::Blob(bytes) => (BLOB, bytes.len() as u64, bytes),
        };
        out.push(tag);
        out.extend_from_slice(&word.to_le_bytes());
        out.extend_from_slice(bytes);
    }
    Ok(())
}

/// Pushes the row at the start of `packed`, and steps past it.
pub fn push_packed_row(packed: &mut &[u8], columns: usize, cells: &Cells<'_>, sink: &mut Sink<'_>) -> Result<()> {
    for column in 0..columns {
        let value = unpack_value(packed).ok_or_else(|| Error::damaged("the temporary copy of the rows was altered"))?;
        cells.push(column, value, sink);
    }
    Ok(())
}

fn unpack_value<'a>(packed: &mut &'a [u8]) -> Option<ValueRef<'a>> {
    let tag = *packed.split_off_first()?;
    if tag == NULL {
        return Some(ValueRef::Null);
    }
    let word = u64::from_le_bytes(packed.split_off(..8)?.try_into().ok()?);
    Some(match tag {
        INTEGER => ValueRef::Integer(word as i64),
        REAL => ValueRef::Real(f64::from_bits(word)),
        TEXT => ValueRef::Text(packed.split_off(..word as usize)?),
        _ => ValueRef::Blob(packed.split_off(..word as usize)?),
    })
}
