//! The rows and merged cells of a binary worksheet part.

use std::sync::Arc;

use fx_core::plugin::{Merge, Part, Sink, Table, TableInfo};
use fx_core::{Error, Result};

use super::Workbook;
use super::records::{each_record, id, read_text};
use crate::binary::{Fields, error_literal};
use crate::catalog::Catalog;
use crate::number_format::push_bool;
use crate::sheets;

pub(super) struct Worksheet {
    pub workbook: Arc<Workbook>,
    pub name: String,
    pub part: String,
}

impl Table for Worksheet {
    fn info(&self) -> TableInfo {
        TableInfo::sheet(&self.name)
    }

    fn scan(&self, _: &Part<'_>, sink: &mut Sink<'_>) -> Result<()> {
        let mut cells = CellReader { catalog: &self.workbook.catalog, next_column: 0, text: String::new() };
        let (mut is_in_rows, mut has_ended, mut open_row) = (false, false, None);
        let scanned = each_record(&self.workbook.package, &self.part, |record, mut fields| {
            match record {
                id::BEGIN_ROWS => is_in_rows = true,
                id::END_ROWS => {
                    (is_in_rows, has_ended) = (false, true);
                    open_row.take().map_or(Ok(()), |_| sink.end_row())?;
                }
                id::ROW if is_in_rows => {
                    let row = fields.u32()?;
                    open_row.replace(row).map_or(Ok(()), |_| sink.end_row())?;
                    sink.seek_row(row.into());
                    cells.next_column = 0;
                }
                _ if open_row.is_some() => cells.read(record, fields, sink)?,
                _ => {}
            }
            Ok(())
        });
        let cut_short = || Error::damaged("it is cut short: its rows have no end");
        scanned.and_then(|()| if has_ended { Ok(()) } else { Err(cut_short()) }).map_err(|error| match open_row {
            Some(row) => error.at(sheets::place_of_row(&self.name, row)),
            None => error.at(sheets::place(&self.name)),
        })
    }

    fn merges(&self) -> Result<Vec<Merge>> {
        let mut merges = Vec::new();
        each_record(&self.workbook.package, &self.part, |record, mut fields| {
            if record == id::MERGE {
                merges.push(sheets::merge([fields.u32()?, fields.u32()?], [fields.u32()?, fields.u32()?]));
                sheets::check_merges(&merges, self.workbook.package.guard())?;
            }
            Ok(())
        })?;
        Ok(merges)
    }
}

struct CellReader<'a> {
    catalog: &'a Catalog,
    next_column: usize,
    text: String,
}

impl CellReader<'_> {
    /// Pushes a record if it is a cell.
    #[inline]
    fn read(&mut self, record: u32, mut fields: Fields<'_>, sink: &mut Sink<'_>) -> Result<()> {
        let (record, column) = match record {
            id::BLANK..=id::FORMULA_ERROR | id::RICH_TEXT => (record, fields.u32()? as usize),
            id::SHORT_BLANK..=id::SHORT_SHARED_TEXT => (record - id::SHORT_BLANK + id::BLANK, self.next_column),
            _ => return Ok(()),
        };
        self.next_column = column + 1;
        let (catalog, style) = (self.catalog, fields.u32()? as usize & 0xFF_FFFF);
        match record {
            id::PACKED_NUMBER => catalog.push_number(sink, column, style, fields.packed_number()?),
            id::NUMBER | id::FORMULA_NUMBER => catalog.push_number(sink, column, style, fields.f64()?),
            id::SHARED_TEXT => catalog.push_shared(sink, column, style, fields.u32()? as usize)?,
            id::TEXT | id::FORMULA_TEXT | id::RICH_TEXT => {
                let _has_runs = fields.take(usize::from(record == id::RICH_TEXT))?;
                catalog.push_text(sink, column, style, read_text(&mut fields, &mut self.text)?);
            }
            id::BOOL | id::FORMULA_BOOL => push_bool(sink, column, fields.u8()? != 0),
            id::ERROR | id::FORMULA_ERROR => sink.error(column, error_literal(fields.u8()?)),
            _ => {}
        }
        Ok(())
    }
}
