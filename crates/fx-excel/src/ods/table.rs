//! One sheet as a table.

use std::sync::{Arc, Mutex, PoisonError};

use fx_core::markup::{Stop, Token, Tokenizer, cut_short, last_start_tag, local_name, stream};
use fx_core::plugin::{Merge, Part, Parts, Sink, Source, Table, TableInfo};
use fx_core::{Error, Result};

use super::listing::{Extent, ListedSheet, Listing, ROW, is_group};
use super::repeats::Repeats;
use super::row::Row;
use super::value;
use crate::one_stream::Document;
use crate::sheets::{self, Sheet};

/// What the sheets of one file share.
pub(super) struct Book {
    source: Source,
    document: Document,
    listing: Listing,
    repeats: Repeats,
}

impl Book {
    pub fn new(source: &Source, document: Document, listing: Listing) -> Self {
        Self { source: source.clone(), document, listing, repeats: Repeats::default() }
    }
}

pub(super) struct SheetTable {
    book: Arc<Book>,
    position: usize,
    /// The earliest end of a sheet that a scan has met, which is this sheet's. With it, the sheets
    /// that follow, if that part held them all.
    ending: Mutex<(u64, Option<Vec<Sheet>>)>,
}

/// What one step through a sheet has read.
enum Step {
    Row,
    Other,
    End,
}

impl SheetTable {
    pub fn new(book: Arc<Book>, position: usize) -> Self {
        Self { book, position, ending: Mutex::new((u64::MAX, None)) }
    }

    fn sheet(&self) -> &ListedSheet {
        &self.book.listing.sheets[self.position]
    }

    fn is_listing_complete(&self) -> bool {
        self.book.listing.sheets.last().is_none_or(|last| last.rows.end != u64::MAX)
    }

    #[inline(always)]
    fn step<'a>(&self, xml: &mut Tokenizer<'a>, row: &mut Row<'a>) -> Result<Step, Stop> {
        let guard = self.book.source.guard();
        match xml.token()? {
            Token::Start(tag) if tag.name() == ROW => {
                row.read(xml, &tag, guard)?;
                self.book.repeats.allow(tag.offset()..xml.offset(), row.bytes.saturating_mul(row.repeats), guard)?;
                return Ok(Step::Row);
            }
            Token::Start(tag) if !is_group(&tag) => xml.skip(&tag)?,
            Token::End(name) if local_name(name) == "table" => return Ok(Step::End),
            _ => {}
        }
        Ok(Step::Other)
    }

    fn place(&self, error: Error) -> Error {
        error.at(sheets::place(&self.sheet().tab.name))
    }

    fn push(&self, row: &Row<'_>, sink: &mut Sink<'_>) -> Result<()> {
        if row.cells.is_empty() {
            sink.skip_rows(row.repeats);
            return Ok(());
        }
        for _ in 0..row.repeats {
            for cell in &row.cells {
                for column in cell.columns.clone() {
                    value::push(sink, column, cell, || {
                        let of_column = || self.sheet().column_styles.get(column).map(String::as_str);
                        self.book.listing.styles.time_kind(cell.style.or(row.cell_style).or_else(of_column)?)
                    });
                }
            }
            sink.end_row()?;
        }
        Ok(())
    }

    /// The rest of the part usually holds the rest of the document, which spares [`Table::finish`] a pass.
    fn note_ending(&self, mut xml: Tokenizer<'_>) {
        let (end, mut listing) = (xml.offset(), Listing::new(self.book.listing.styles.clone()));
        let following = (xml.steps(|xml| listing.step(xml, Extent::All)) == Ok(true)).then(|| listing.tabs());
        let mut ending = self.ending.lock().unwrap_or_else(PoisonError::into_inner);
        if end < ending.0 || (end == ending.0 && following.is_some()) {
            *ending = (end, following);
        }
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
        last_start_tag(bytes, ROW)
    }

    fn scan(&self, part: &Part<'_>, sink: &mut Sink<'_>) -> Result<()> {
        let rows = &self.sheet().rows;
        let (mut xml, mut row) = (Tokenizer::of_part(part)?.shifted(rows.start), Row::default());
        let has_ended = xml.steps(|xml| match self.step(xml, &mut row)? {
            Step::Row => Ok(self.push(&row, sink).map(|()| true)?),
            Step::Other => Ok(true),
            Step::End => Ok(false),
        });
        let has_ended = has_ended.map_err(|error| self.place(error))?;
        if has_ended && !self.is_listing_complete() {
            self.note_ending(xml);
        }
        if has_ended || rows.is_empty() {
            sink.end_table();
        } else if part.is_last {
            return Err(self.place(cut_short(rows.start + part.span.end)));
        } else {
            sink.carry(xml.rest().len(), Vec::new());
        }
        Ok(())
    }

    fn merges(&self) -> Result<Vec<Merge>> {
        let (rows, mut merges, mut next_row) = (self.sheet().rows.clone(), Vec::new(), 0_u64);
        if rows.is_empty() {
            return Ok(merges);
        }
        stream(self.book.document.range(rows.clone())?, self.book.source.guard(), |outer| {
            let (mut xml, mut row) = (outer.shifted(rows.start), Row::default());
            let step = self.step(&mut xml, &mut row)?;
            outer.advance(outer.rest().len() - xml.rest().len());
            for cell in row.cells.iter().filter(|cell| cell.span != (1, 1)) {
                for top in next_row..next_row + row.repeats {
                    let merge = |left| Merge { rows: top..top + cell.span.0 as u64, columns: left..left + cell.span.1 };
                    merges.extend(cell.columns.clone().map(merge));
                    sheets::check_merges(&merges, self.book.source.guard())?;
                }
            }
            next_row += row.repeats;
            Ok(!matches!(step, Step::End))
        })?;
        Ok(merges)
    }

    /// Reports the choice of sheet again, now with the sheets that follow it.
    fn finish(&self) -> Result<()> {
        if self.is_listing_complete() {
            return Ok(());
        }
        let Book { source, document, listing, .. } = &*self.book;
        let tabs = match self.ending.lock().unwrap_or_else(PoisonError::into_inner).1.take() {
            Some(following) => [&listing.tabs()[..=self.position], &following].concat(),
            None => {
                let mut all = Listing::new(listing.styles.clone());
                all.read(document.reader()?, Extent::All, source.guard())?;
                all.tabs()
            }
        };
        sheets::choose(source, &tabs).map(drop)
    }
}
