//! The cells of one sheet.
//!
//! Excel writes cells row by row, but libraries write them in the order of their caller's calls. So
//! one quick pass notes each run of records that belongs to one row, and sorts the runs. They then
//! give the rows in order, and the places where the sheet divides into parts.

use std::ops::Range;
use std::sync::Arc;

use fx_core::plugin::{Merge, Part, Parts, Sink, Table, TableInfo};
use fx_core::{Error, Result};

use super::records::{Records, id};
use super::text::{Continued, Count};
use super::{Workbook, too_old};
use crate::binary::{Fields, error_literal};
use crate::number_format::push_bool;
use crate::sheets::{self, NO_SAVED_VALUE};

pub(super) struct Worksheet {
    workbook: Arc<Workbook>,
    name: String,
    records: Range<usize>,
    runs: Vec<Run>,
    merges: Vec<Merge>,
}

/// Records that follow each other, all of whose cells are in one row.
struct Run {
    row: u16,
    records: Range<usize>,
}

impl Worksheet {
    /// Finds the rows and merges of the sheet whose BOF record is at `start`.
    pub fn index(workbook: Arc<Workbook>, name: &str, start: usize) -> Result<Self> {
        let mut records = Records::at(&workbook.stream, start);
        if records.next().ok_or_else(|| records.cut_short())?.0 != id::BOF {
            return Err(Error::damaged(format!("it should start at byte {start} of the workbook, and does not")));
        }
        let (mut runs, mut merges) = (Vec::<Run>::new(), Vec::new());
        // A chart in the sheet has a BOF and an EOF of its own, and between them cells that are not the sheet's.
        let (mut depth, mut open_row) = (1, None);
        while depth > 0 {
            let position = records.position;
            let (record, mut fields) = records.next().ok_or_else(|| records.cut_short())?;
            match record {
                _ if is_cell(record) && depth == 1 => {
                    let row = fields.u16()?;
                    match runs.last_mut() {
                        Some(run) if open_row == Some(row) => run.records.end = records.position,
                        _ => runs.push(Run { row, records: position..records.position }),
                    }
                    open_row = Some(row);
                }
                id::BOF => (depth, open_row) = (depth + 1, None),
                id::EOF => depth -= 1,
                id::MERGES if depth == 1 => {
                    let _count = fields.u16()?;
                    while fields.0.len() >= 8 {
                        let mut pair = || Ok::<_, Error>([fields.u16()?.into(), fields.u16()?.into()]);
                        merges.push(sheets::merge(pair()?, pair()?));
                    }
                }
                id::OLDEST_INTEGER..=id::OLDEST_BOOL if fields.0.len() >= 8 => return Err(too_old()),
                _ => {}
            }
        }
        runs.sort_by_key(|run| run.row);
        let records = start..records.position;
        Ok(Self { workbook, name: name.to_owned(), records, runs, merges })
    }

    /// The bytes that the sheet takes.
    pub fn size(&self) -> usize {
        self.records.len()
    }

    fn read_row(&self, runs: &[Run], text: &mut String, sink: &mut Sink<'_>) -> Result<()> {
        for run in runs {
            let mut records = Records::at(&self.workbook.stream, run.records.start);
            while records.position < run.records.end
                && let Some((record, fields)) = records.next()
            {
                if is_cell(record) {
                    self.read_cell(record, fields, records, text, sink)?;
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn read_cell(
        &self,
        record: u16,
        mut fields: Fields<'_>,
        mut following: Records<'_>,
        text: &mut String,
        sink: &mut Sink<'_>,
    ) -> Result<()> {
        let (catalog, charset) = (&self.workbook.catalog, self.workbook.charset);
        let (_row, mut column, mut style) = (fields.u16()?, usize::from(fields.u16()?), usize::from(fields.u16()?));
        match record {
            id::NUMBER => catalog.push_number(sink, column, style, fields.f64()?),
            id::PACKED_NUMBER => catalog.push_number(sink, column, style, fields.packed_number()?),
            // Each number is followed by the style of the next, and the last by its own column.
            id::PACKED_NUMBERS => {
                while fields.0.len() >= 6 {
                    catalog.push_number(sink, column, style, fields.packed_number()?);
                    (column, style) = (column + 1, fields.u16()?.into());
                }
            }
            id::SHARED_TEXT => catalog.push_shared(sink, column, style, fields.u32()? as usize)?,
            id::TEXT | id::RICH_TEXT => {
                let text = Continued::new(fields, following).text(Count::TwoBytes, charset, text)?;
                catalog.push_text(sink, column, style, text);
            }
            id::BOOL_OR_ERROR => match fields.array()? {
                [truth, 0] => push_bool(sink, column, truth != 0),
                [code, _] => sink.error(column, error_literal(code)),
            },
            // A formula's saved value is a double, or one of these in the bits of a NaN.
            _ => match fields.array::<8>()? {
                [0, .., 0xFF, 0xFF] => match following
                    .find(|record| !id::FORMULA_DETAILS.contains(&record.0) && record.0 != id::CONTINUE)
                {
                    Some((id::FORMULA_TEXT, fields)) => {
                        let text = Continued::new(fields, following).text(Count::TwoBytes, charset, text)?;
                        catalog.push_text(sink, column, style, text);
                    }
                    _ => sink.warn(NO_SAVED_VALUE),
                },
                [1, _, truth, .., 0xFF, 0xFF] => push_bool(sink, column, truth != 0),
                [2, _, code, .., 0xFF, 0xFF] => sink.error(column, error_literal(code)),
                [3, .., 0xFF, 0xFF] => {}
                bits => catalog.push_number(sink, column, style, f64::from_le_bytes(bits)),
            },
        }
        Ok(())
    }
}

impl Table for Worksheet {
    fn info(&self) -> TableInfo {
        TableInfo::sheet(&self.name)
    }

    /// A span counts runs, and never divides a row.
    fn parts(&self, size: usize) -> Result<Parts<'_>> {
        let (mut spans, mut span, mut bytes) = (Vec::new(), 0..0, 0);
        for row in self.runs.chunk_by(is_same_row) {
            if bytes >= size {
                spans.push(span.clone());
                (span.start, bytes) = (span.end, 0);
            }
            span.end += row.len() as u64;
            bytes += row.iter().map(|run| run.records.len()).sum::<usize>();
        }
        spans.push(span);
        Ok(Parts::Spans(spans))
    }

    fn scan(&self, part: &Part<'_>, sink: &mut Sink<'_>) -> Result<()> {
        let mut text = String::new();
        for runs in self.runs[part.span.start as usize..part.span.end as usize].chunk_by(is_same_row) {
            let row = runs[0].row;
            sink.seek_row(row.into());
            self.read_row(runs, &mut text, sink)
                .map_err(|error| error.at(sheets::place_of_row(&self.name, row.into())))?;
            sink.end_row()?;
        }
        Ok(())
    }

    fn merges(&self) -> Result<Vec<Merge>> {
        Ok(self.merges.clone())
    }
}

fn is_same_row(a: &Run, b: &Run) -> bool {
    a.row == b.row
}

/// Whether the record holds a value, after a row, a column and a style.
#[inline]
fn is_cell(record: u16) -> bool {
    use id::*;
    matches!(
        record,
        NUMBER
            | PACKED_NUMBER
            | PACKED_NUMBERS
            | TEXT
            | RICH_TEXT
            | SHARED_TEXT
            | BOOL_OR_ERROR
            | FORMULA
            | OLD_FORMULA
    )
}
