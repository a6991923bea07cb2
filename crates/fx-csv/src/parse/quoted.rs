//! Values that start with a quote: the well-formed reading first, then the repairs, likeliest first.
//!
//! Every search stops at the next quote that it cannot explain, so a file with a stray quote on each
//! row costs no more than a clean one.

use std::borrow::Cow;

use memchr::{memchr, memchr_iter, memchr3};

use super::{Boundary, Dialect, Parser, Unfinished, is_escaped, starts_with};
use crate::lines::lines;
use crate::settings::Escape;

/// This many lines that look like rows are proof enough, whatever follows them.
const LINES_OF_PROOF: usize = 64;

/// How a value reads.
pub(super) enum Reading<'a> {
    /// It does not start with a quote.
    Plain,
    /// It is in quotes, and `end` is the boundary after it.
    Quoted { value: Cow<'a, str>, end: usize, is_well_formed: bool },
    /// It starts with a quote that is text, as in `"A" grade`.
    Literal,
    /// Its quote would swallow rows.
    Unclosed,
}

/// How the quotes inside a value are written.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Inner {
    Doubled,
    Backslashed,
    /// Not escaped, and around words: `"he said "no", then left"`.
    Paired,
}

/// The quote that closes a value, and the boundary after it.
struct Close {
    quote: usize,
    end: usize,
}

impl<'a> Parser<'a> {
    /// Reads the value at `start`, the `column`th of its row. `is_lenient` lets a value with a stray quote
    /// end at the first quote that could end it.
    #[inline]
    pub(super) fn quoted_value(
        &self,
        start: usize,
        column: usize,
        is_lenient: bool,
    ) -> Result<Reading<'a>, Unfinished> {
        let open = self.skip_spaces(start);
        if !starts_with(&self.text.as_bytes()[open..], &self.dialect.quote) {
            return Ok(Reading::Plain);
        }
        self.read_content(open + self.dialect.quote.len(), column, is_lenient)
    }

    fn read_content(&self, start: usize, column: usize, is_lenient: bool) -> Result<Reading<'a>, Unfinished> {
        let attempts: &[Inner] = match self.dialect.escape {
            Escape::Auto => &[Inner::Doubled, Inner::Backslashed, Inner::Paired],
            Escape::Doubled => &[Inner::Doubled, Inner::Paired],
            Escape::Backslash => &[Inner::Backslashed, Inner::Paired],
        };
        let quoted = |close: Close, inner: Inner, is_well_formed: bool| {
            let value = self.unescape(&self.text[start..close.quote], inner == Inner::Backslashed);
            Reading::Quoted { value, end: close.end, is_well_formed }
        };
        for &inner in attempts {
            let Some(close) = self.find_close(start, inner)? else { continue };
            let swallows_rows = holds_rows(self.dialect, &self.text[start..close.quote], column);
            return Ok(if swallows_rows { Reading::Unclosed } else { quoted(close, inner, inner == attempts[0]) });
        }
        let close = self.find_lenient_close(start).filter(|_| is_lenient);
        Ok(close.map_or(Reading::Literal, |close| quoted(close, attempts[0], false)))
    }

    /// The close of the value whose content begins at `start`, if its inner quotes are all written as `inner` says.
    fn find_close(&self, start: usize, inner: Inner) -> Result<Option<Close>, Unfinished> {
        let (quote, bytes) = (&self.dialect.quote, self.text.as_bytes());
        let limit = bytes.len().min(start.saturating_add(self.longest_value).saturating_add(1));
        let (mut position, mut is_in_pair) = (start, false);
        while let Some(found) = bytes.get(position..limit).and_then(|rest| memchr(quote.as_bytes()[0], rest)) {
            let found = position + found;
            position = found + quote.len();
            if !starts_with(&bytes[found..], quote) {
                position = found + 1;
            } else if inner == Inner::Backslashed && is_escaped(&bytes[start..found]) {
                continue;
            } else if is_in_pair {
                if self.follows_boundary(found) || bytes[found - 1] == b' ' {
                    return Ok(None);
                }
                is_in_pair = false;
            } else if inner != Inner::Paired && starts_with(&bytes[position..], quote) {
                position += quote.len();
            } else if let Some(end) = self.boundary_after(position) {
                return Ok(Some(Close { quote: found, end }));
            } else if inner == Inner::Paired && (found == start || matches!(bytes[found - 1], b' ' | b'(' | b'=')) {
                is_in_pair = true;
            } else {
                return Ok(None);
            }
        }
        if self.is_last || limit < bytes.len() { Ok(None) } else { Err(Unfinished) }
    }

    /// The first quote of the line that could end the value, as in `"a 9" rod, light"` and `"Round 48""`.
    /// The search gives up at a quote that opens another value.
    fn find_lenient_close(&self, start: usize) -> Option<Close> {
        let (quote, bytes) = (&self.dialect.quote, self.text.as_bytes());
        let (line_feed, carriage_return) = self.row_end_bytes();
        let (mut position, mut inner_quotes) = (start, 0);
        loop {
            let found = position + memchr3(quote.as_bytes()[0], line_feed, carriage_return, &bytes[position..])?;
            position = found + 1;
            if matches!(self.boundary(found), Some(Boundary::RowEnd(_))) || self.follows_boundary(found) {
                return None;
            }
            if !starts_with(&bytes[found..], quote) {
                continue;
            }
            if let Some(end) = self.boundary_after(found + quote.len()) {
                // `"A" and "B"` is two quoted words.
                let is_words = inner_quotes % 2 == 0 && !self.holds_delimiter(&self.text[start..found]);
                return (!is_words).then_some(Close { quote: found, end });
            }
            inner_quotes += 1;
        }
    }

    fn holds_delimiter(&self, text: &str) -> bool {
        !self.dialect.delimiter.is_empty() && text.contains(&self.dialect.delimiter)
    }

    /// The boundary that follows `position`, with nothing but spaces between.
    #[inline]
    fn boundary_after(&self, position: usize) -> Option<usize> {
        Some(self.skip_spaces(position)).filter(|&end| self.boundary(end).is_some())
    }

    /// Whether a delimiter or a line end comes right before `position`, or before one space.
    fn follows_boundary(&self, position: usize) -> bool {
        let (before, delimiter) = (&self.text.as_bytes()[..position], self.dialect.delimiter.as_bytes());
        let is_delimited = |before: &[u8]| !delimiter.is_empty() && before.ends_with(delimiter);
        matches!(before, [.., b'\n' | b'\r'])
            || is_delimited(before)
            || before.strip_suffix(b" ").is_some_and(is_delimited)
    }

    #[inline]
    fn skip_spaces(&self, mut position: usize) -> usize {
        while self.text.as_bytes().get(position) == Some(&b' ') && self.boundary(position).is_none() {
            position += 1;
        }
        position
    }

    /// Undoes doubled quotes and, if asked, the backslash before a quote, a delimiter or a backslash.
    /// Any other backslash is text, as in `C:\new`.
    pub(super) fn unescape(&self, mut text: &'a str, has_backslashes: bool) -> Cow<'a, str> {
        let Dialect { quote, delimiter, .. } = self.dialect;
        let quote_byte = quote.bytes().next().unwrap_or(b'\\');
        let escape_byte = if has_backslashes { b'\\' } else { quote_byte };
        let mut value = String::new();
        let mut position = 0;
        while let Some(found) = memchr::memchr2(quote_byte, escape_byte, &text.as_bytes()[position..]) {
            let found = position + found;
            let rest = &text.as_bytes()[found..];
            let (escape, protected) = match rest {
                [b'\\', after @ ..] if has_backslashes => {
                    (1, [quote, delimiter, "\\"].into_iter().find(|protected| starts_with(after, protected)))
                }
                _ if starts_with(rest, quote) && starts_with(&rest[quote.len()..], quote) => {
                    (quote.len(), Some(&**quote))
                }
                _ => (0, None),
            };
            position = found + 1;
            if let Some(protected) = protected {
                value.push_str(&text[..found]);
                (text, position) = (&text[found + escape..], protected.len());
            }
        }
        if value.is_empty() { text.into() } else { (value + text).into() }
    }
}

/// Whether the content of a quoted value, the `column`th of its row, is really rows of the table.
///
/// A file that never quotes may open a quote on one row and happen to close it, with an inch mark, many rows
/// later. That is well-formed, so the proof must be strong: three lines or more, each with exactly the
/// table's delimiters, and none of them prose. A table of the same width, held in one value, would fool this.
#[inline]
pub(crate) fn holds_rows(dialect: &Dialect, content: &str, column: usize) -> bool {
    let (&[delimiter], Some(in_row @ 1..)) = (dialect.delimiter.as_bytes(), dialect.width.checked_sub(1)) else {
        return false;
    };
    let mut seen = 0;
    for line in lines(content, 0).take(LINES_OF_PROOF) {
        if line.next == content.len() {
            return seen >= 2 && seen * in_row >= 4 && memchr_iter(delimiter, line.text.as_bytes()).count() <= in_row;
        }
        let before = if seen == 0 { column } else { 0 };
        let is_prose = delimiter == b',' && line.text.contains(", ");
        if before + memchr_iter(delimiter, line.text.as_bytes()).count() != in_row || is_prose {
            return false;
        }
        seen += 1;
    }
    seen == LINES_OF_PROOF
}
