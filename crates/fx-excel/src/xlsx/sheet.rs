//! The rows and merged cells of a worksheet part.

use std::sync::Arc;

use fx_core::markup::{self, Stop, Tag, Token, Tokenizer, local_name};
use fx_core::plugin::{Merge, Part, Parts, Sink, Table, TableInfo};
use fx_core::{Error, Result};
use memchr::memmem;

use super::cell::{self, Address, Position};
use super::{Workbook, plain_cell};
use crate::sheets;

/// The state of a part that starts after the last row. Such parts are still inflated, for the checksum.
const PAST_ROWS: &[u8] = &[1];

pub(super) struct Worksheet {
    pub workbook: Arc<Workbook>,
    pub name: String,
    pub part: String,
}

impl Table for Worksheet {
    fn info(&self) -> TableInfo {
        TableInfo::sheet(&self.name)
    }

    fn parts(&self, _: usize) -> Result<Parts<'_>> {
        self.workbook.package.xml(&self.part).map(Parts::Stream).map_err(|error| self.locate(error))
    }

    fn cut(&self, bytes: &[u8]) -> Option<usize> {
        markup::last_start_tag(bytes, "row")
    }

    fn scan(&self, part: &Part<'_>, sink: &mut Sink<'_>) -> Result<()> {
        self.scan_part(part, sink).map_err(|error| self.locate(error))
    }

    /// They are listed after the rows, which a search passes far faster than the tokenizer.
    fn merges(&self) -> Result<Vec<Merge>> {
        let (mut merges, mut is_past_rows) = (Vec::new(), false);
        self.workbook.package.steps(&self.part, |xml| {
            if !is_past_rows {
                is_past_rows = approach_end_of_rows(xml)?;
                return Ok(true);
            }
            match xml.token()? {
                Token::Start(tag) if tag.name() == "mergeCell" => {
                    merges.extend(tag.get("ref")?.and_then(|r| merge(&r)));
                    sheets::check_merges(&merges, self.workbook.package.guard())?;
                }
                Token::End(name) => return Ok(!matches!(local_name(name), "mergeCells" | "worksheet")),
                _ => {}
            }
            Ok(true)
        })?;
        Ok(merges)
    }
}

impl Worksheet {
    fn scan_part(&self, part: &Part<'_>, sink: &mut Sink<'_>) -> Result<()> {
        let (mut unread, mut state) = (0, PAST_ROWS);
        if part.state != PAST_ROWS {
            let mut xml = Tokenizer::of_part(part)?;
            let is_finished = xml.steps(|xml| match xml.token()? {
                Token::Start(tag) if tag.name() == "row" => self.read_row(xml, &tag, sink).map(|()| true),
                token => Ok(!ends_rows(&token)),
            })?;
            if !is_finished && part.is_last {
                return Err(markup::cut_short(part.span.end));
            } else if !is_finished {
                (unread, state) = (xml.rest().len(), &[]);
            }
        }
        if !part.is_last {
            sink.carry(unread, state.to_vec());
        }
        Ok(())
    }

    /// A row or a cell without an address follows the one before it.
    #[inline]
    fn read_row(&self, xml: &mut Tokenizer<'_>, row: &Tag<'_>, sink: &mut Sink<'_>) -> Result<(), Stop> {
        let number = row.get("r")?.and_then(|number| number.trim().parse::<u32>().ok()?.checked_sub(1));
        let mut position = Position::new(number);
        loop {
            if number.is_some() && !row.is_empty() {
                plain_cell::read_run(xml, &mut position.column, &self.workbook.catalog, sink)?;
            }
            match xml.child(row)? {
                Some(tag) if tag.name() == "c" => cell::read(xml, [row, &tag], &mut position, &self.workbook, sink)?,
                Some(other) => xml.skip(&other)?,
                None => break,
            }
        }
        Ok(position.end_row(sink)?)
    }

    fn locate(&self, error: Error) -> Error {
        error.at(sheets::place(&self.name))
    }
}

fn ends_rows(token: &Token<'_>) -> bool {
    let name = match token {
        Token::Start(tag) if tag.is_empty() => tag.name(),
        Token::End(name) => local_name(name),
        _ => return false,
    };
    matches!(name, "sheetData" | "worksheet")
}

/// Moves on by at least one token, and says whether that was the end of the rows.
fn approach_end_of_rows(xml: &mut Tokenizer<'_>) -> Result<bool, Stop> {
    let rest = xml.rest().as_bytes();
    let before_name = &rest[..memmem::find(rest, b"sheetData").unwrap_or(rest.len())];
    match memchr::memrchr(b'<', before_name) {
        Some(tag_start @ 1..) => {
            xml.advance(tag_start);
            Ok(false)
        }
        _ => Ok(ends_rows(&xml.token()?)),
    }
}

fn merge(range: &str) -> Option<Merge> {
    let (first, last) = range.split_once(':')?;
    let (first, last) = (Address::parse(first)?, Address::parse(last)?);
    Some(sheets::merge([first.row?, last.row?], [first.column, last.column]))
}
