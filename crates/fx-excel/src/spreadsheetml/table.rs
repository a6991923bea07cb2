//! One sheet as a table.

use std::borrow::Cow;
use std::sync::Arc;

use fx_core::markup::{Stop, Tag, Token, Tokenizer, cut_short, last_start_tag, stream};
use fx_core::plugin::{Guard, Merge, Part, Parts, Sink, Table, TableInfo};
use fx_core::{Error, Result};

use super::listing::{ListedSheet, Listing};
use super::value;
use crate::one_stream::{Document, count};
use crate::sheets::{self, NO_SAVED_VALUE};

/// What the sheets of one file share.
pub(super) struct Book {
    pub document: Document,
    pub listing: Listing,
    pub guard: Guard,
}

pub(super) struct SheetTable {
    pub book: Arc<Book>,
    pub position: usize,
}

impl SheetTable {
    fn sheet(&self) -> &ListedSheet {
        &self.book.listing.sheets[self.position]
    }

    fn place(&self, error: Error) -> Error {
        error.at(sheets::place(&self.sheet().tab.name))
    }

    fn push(&self, row: &Row<'_>, sink: &mut Sink<'_>) -> Result<()> {
        let (Listing { styles, epoch, .. }, sheet) = (&self.book.listing, self.sheet());
        if let Some(index) = row.index {
            sink.seek_row(index);
        }
        for cell in &row.cells {
            let Some((data_type, text)) = &cell.data else {
                sink.warn(NO_SAVED_VALUE);
                continue;
            };
            value::push(sink, cell.column, (data_type, text), *epoch, || {
                let own = cell.style.or(row.style).map(|style| styles.find(style));
                styles.format(
                    own.or_else(|| sheet.column_formats.get(cell.column).copied()).unwrap_or(sheet.table_format),
                )
            });
        }
        sink.end_row()?;
        sink.skip_rows(row.blank_rows_after);
        Ok(())
    }
}

impl Table for SheetTable {
    fn info(&self) -> TableInfo {
        TableInfo::sheet(&self.sheet().tab.name)
    }

    fn parts(&self, _: usize) -> Result<Parts<'_>> {
        Ok(Parts::Stream(self.book.document.range(self.sheet().rows.clone())?))
    }

    fn cut(&self, bytes: &[u8]) -> Option<usize> {
        last_start_tag(bytes, "Row")
    }

    fn scan(&self, part: &Part<'_>, sink: &mut Sink<'_>) -> Result<()> {
        let start = self.sheet().rows.start;
        let (mut xml, mut row) = (Tokenizer::of_part(part)?.shifted(start), Row::default());
        xml.steps(|xml| {
            if row.read_next(xml, &self.book.guard)? {
                self.push(&row, sink)?;
            }
            Ok(true)
        })
        .map_err(|error| self.place(error))?;
        if part.is_last && !xml.is_at_end() {
            return Err(self.place(cut_short(start + part.span.end)));
        }
        sink.carry(xml.rest().len(), Vec::new());
        Ok(())
    }

    fn merges(&self) -> Result<Vec<Merge>> {
        let (mut merges, mut next_row) = (Vec::new(), 0);
        stream(self.book.document.range(self.sheet().rows.clone())?, &self.book.guard, |xml| {
            let mut row = Row::default();
            if !xml.is_at_end() && row.read_next(xml, &self.book.guard)? {
                let top = row.index.unwrap_or(next_row);
                merges.extend(row.cells.iter().filter(|cell| cell.merged != (0, 0)).map(|cell| Merge {
                    rows: top..top + 1 + cell.merged.0 as u64,
                    columns: cell.column..cell.column + 1 + cell.merged.1,
                }));
                sheets::check_merges(&merges, &self.book.guard)?;
                next_row = top + 1 + row.blank_rows_after;
            }
            Ok(!xml.is_at_end())
        })?;
        Ok(merges)
    }
}

#[derive(Default)]
struct Row<'a> {
    /// Counted from 0, if the row states it.
    index: Option<u64>,
    blank_rows_after: u64,
    style: Option<&'a str>,
    /// Those that have a value or a formula.
    cells: Vec<Cell<'a>>,
}

struct Cell<'a> {
    column: usize,
    style: Option<&'a str>,
    /// The further rows and columns that it covers.
    merged: (usize, usize),
    /// Its type and its text.
    data: Option<(&'a str, Cow<'a, str>)>,
}

impl<'a> Row<'a> {
    /// Reads one child of the table. If that is a row, it takes the place of the last, and this returns true.
    fn read_next(&mut self, outer: &mut Tokenizer<'a>, guard: &Guard) -> Result<bool, Stop> {
        let tag = match outer.token()? {
            Token::Start(tag) if tag.name() == "Row" => tag,
            // Some generators write a second table below the first.
            Token::Start(tag) if tag.name() != "Table" => return outer.skip(&tag).map(|()| false),
            _ => return Ok(false),
        };
        self.cells.clear();
        (self.index, self.blank_rows_after, self.style) = (None, 0, None);
        for attribute in tag.attributes() {
            let attribute = attribute?;
            let value = attribute.value().raw();
            match attribute.name() {
                "Index" => self.index = (count(value, tag.offset())? as u64).checked_sub(1),
                "Span" => self.blank_rows_after = count(value, tag.offset())? as u64,
                "StyleID" => self.style = Some(value),
                _ => {}
            }
        }
        // A copy can live in registers.
        let (mut xml, mut column) = (*outer, 0);
        while !tag.is_empty() {
            while self.read_usual_cell(&mut xml, column).is_some() {
                column += 1;
                guard.check_columns(self.cells.len())?;
            }
            let Some(child) = xml.child(&tag)? else { break };
            if child.name() == "Cell" {
                column = self.read_cell(&mut xml, &child, column)?;
                guard.check_columns(self.cells.len())?;
            } else {
                xml.skip(&child)?;
            }
        }
        *outer = xml;
        Ok(true)
    }

    /// A short cut through a cell that is spelled as Excel spells most. For any other the cursor stays.
    #[inline(always)]
    fn read_usual_cell(&mut self, xml: &mut Tokenizer<'a>, column: usize) -> Option<()> {
        xml.skip_space();
        let mut ahead = *xml;
        ahead.eat("<Cell").then_some(())?;
        let style = ahead.eat_between(" ss:StyleID=\"", "\"");
        if !ahead.eat("/>") {
            let data_type = ahead.eat_between("><Data ss:Type=\"", "\"")?;
            let text = ahead.eat_between(">", "</Data></Cell>")?;
            self.cells.push(Cell { column, style, merged: (0, 0), data: Some((data_type, text.into())) });
        }
        *xml = ahead;
        Some(())
    }

    /// Returns the next cell's column.
    #[inline(always)]
    fn read_cell(&mut self, xml: &mut Tokenizer<'a>, tag: &Tag<'a>, column: usize) -> Result<usize, Stop> {
        let (mut cell, mut has_formula) = (Cell { column, style: None, merged: (0, 0), data: None }, false);
        for attribute in tag.attributes() {
            let attribute = attribute?;
            let value = attribute.value().raw();
            match attribute.name() {
                "StyleID" => cell.style = Some(value),
                "Index" => cell.column = count(value, tag.offset())?.checked_sub(1).unwrap_or(column),
                "MergeDown" => cell.merged.0 = count(value, tag.offset())?,
                "MergeAcross" => cell.merged.1 = count(value, tag.offset())?,
                "Formula" => has_formula = !value.is_empty(),
                _ => {}
            }
        }
        while let Some(child) = xml.child(tag)? {
            if child.name() != "Data" {
                xml.skip(&child)?;
                continue;
            }
            let mut data_type = "";
            for attribute in child.attributes() {
                let attribute = attribute?;
                if attribute.name() == "Type" {
                    data_type = attribute.value().raw();
                }
            }
            cell.data = Some((data_type, xml.text(&child)?));
        }
        let next_column = cell.column.saturating_add(1 + cell.merged.1);
        if cell.data.is_some() || has_formula {
            self.cells.push(cell);
        }
        Ok(next_column)
    }
}
