//! The one parser of delimited text. Detection, the reader and the nodes all use it.
//!
//! It reads a record at a time. Well-formed text always reads as RFC 4180 says. Where a record is not
//! well-formed, the repairs stay inside that record, so one bad quote never costs the rows after it.
//!
//! A record's reading depends only on the text from its start on. When the text ends before the reading
//! is certain the parser stops, so the result never depends on where a file was cut into parts.

mod quoted;

use std::borrow::Cow;

use memchr::memchr3;
use quoted::Reading;
pub(crate) use quoted::holds_rows;

use crate::lines::{Skipped, line_end_length, lines};
use crate::settings::Escape;

/// A value may hold this many bare line feeds. The bound keeps the search for the row's end linear.
const MOST_JOINED_LINES: usize = 32;

/// How a text spells its records.
#[derive(Clone, Debug)]
pub(crate) struct Dialect {
    /// Empty for one column.
    pub delimiter: String,
    /// Empty if quotes are ordinary text.
    pub quote: String,
    pub escape: Escape,
    /// What ends a row. Empty stands for any of LF, CRLF and CR.
    pub row_end: String,
    /// The number of values that a row should have, which settles doubtful repairs. 0 if unknown.
    pub width: usize,
    /// Whether a line that is one quoted value may be a whole row.
    pub unwraps_lines: bool,
    /// The dialect in which a spreadsheet saved the lines again, padded to one width.
    pub saved_as: Option<Box<Self>>,
    /// Whether a run of spaces is one delimiter.
    pub merges_spaces: bool,
    /// From this offset on rows end in CRLF, so a bare LF may belong to a value.
    pub crlf_from: Option<usize>,
    pub skipped: Skipped,
}

impl Dialect {
    /// RFC 4180 with this delimiter.
    pub fn new(delimiter: impl Into<String>) -> Self {
        let delimiter = delimiter.into();
        Self {
            quote: if delimiter == "\"" { String::new() } else { "\"".into() },
            delimiter,
            escape: Escape::Doubled,
            row_end: String::new(),
            width: 0,
            unwraps_lines: false,
            saved_as: None,
            merges_spaces: false,
            crlf_from: None,
            skipped: Skipped::default(),
        }
    }
}

/// One physical row.
#[derive(Clone, Debug, Default)]
pub(crate) struct Record<'a> {
    /// A blank line has one empty value. A skipped line has none.
    pub values: Vec<Cow<'a, str>>,
    /// Where the next record starts.
    pub next: usize,
    /// How many of the values were in quotes.
    pub quoted: usize,
    /// Whether a quoted value was not well-formed.
    pub was_repaired: bool,
    /// Whether the end of the text, and no row end, ended it.
    pub is_unterminated: bool,
    /// What the user should hear about.
    pub doubt: Option<Doubt>,
}

/// A guess that the parser had to make.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Doubt {
    UnclosedQuote,
    StrayQuote,
    JoinedLines,
}

impl Record<'_> {
    pub fn is_skipped(&self) -> bool {
        self.values.is_empty()
    }

    pub fn is_blank(&self) -> bool {
        self.values.iter().all(|value| value.trim().is_empty())
    }
}

/// The text ended before the record's reading was certain.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Unfinished;

/// Reads the records of a text that ends at a row end, or at the end of the file.
#[derive(Clone, Copy)]
pub(crate) struct Parser<'a> {
    dialect: &'a Dialect,
    text: &'a str,
    /// Where `text` starts in the file.
    offset: usize,
    is_last: bool,
    /// A quote that does not close within this many bytes never does.
    longest_value: usize,
    /// A record keeps one value more than this, which is enough to refuse it.
    most_values: usize,
}

/// How to read one record.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Pass {
    Usual,
    /// A value with a stray quote is not quoted at all.
    Literal,
    /// A bare LF does not end the row.
    Joining,
}

/// What follows a value.
#[derive(Clone, Copy)]
enum Boundary {
    Delimiter,
    RowEnd(usize),
    TextEnd,
}

impl<'a> Parser<'a> {
    /// A parser of a whole text.
    pub fn new(dialect: &'a Dialect, text: &'a str, limits: &fx_core::Limits) -> Self {
        let (longest_value, most_values) = (limits.max_value_size, limits.max_columns);
        Self { dialect, text, offset: 0, is_last: true, longest_value, most_values }
    }

    /// Says that the text is a part of a file, `offset` bytes in.
    pub fn of_part(self, offset: usize, is_last: bool) -> Self {
        Self { offset, is_last, ..self }
    }

    /// Passes each record from `start` on to `take`, with its start, for as long as that returns true.
    pub fn each(&self, mut start: usize, mut take: impl FnMut(usize, &Record<'a>) -> bool) {
        let mut record = Record::default();
        while start < self.text.len() && self.read(start, &mut record).is_ok() && take(start, &record) {
            start = record.next;
        }
    }

    /// Reads the record at `start` into `record`, whose memory it reuses.
    pub fn read(&self, start: usize, record: &mut Record<'a>) -> Result<(), Unfinished> {
        let Dialect { width, skipped, .. } = self.dialect;
        if skipped.covers(self.offset + start, &self.text[start..]) {
            *record =
                Record { next: lines(self.text, start).next().map_or(start, |line| line.next), ..Record::default() };
            return Ok(());
        }
        if let Some(outer) = self.dialect.saved_as.as_deref() {
            Parser { dialect: outer, ..*self }.split(start, Pass::Usual, record)?;
            let line = record.values.join(outer.delimiter.as_str());
            self.unwrap(line.trim_end_matches(&outer.delimiter), record);
            return Ok(());
        }
        self.split(start, Pass::Usual, record)?;
        if record.was_repaired && *width > 0 && record.values.len() != *width {
            let mut literal = Record::default();
            self.split(start, Pass::Literal, &mut literal)?;
            if literal.values.len() == *width {
                *record = literal;
            } else {
                record.doubt.get_or_insert(Doubt::StrayQuote);
            }
        }
        if self.dialect.unwraps_lines && record.values.len() == 1 && record.quoted == 1 {
            self.unwrap(&record.values[0].clone(), record);
        }
        self.join_lines(start, record)
    }

    fn split(&self, start: usize, pass: Pass, record: &mut Record<'a>) -> Result<(), Unfinished> {
        record.values.clear();
        (record.quoted, record.was_repaired, record.doubt) = (0, false, None);
        let mut position = self.after_merged_spaces(start);
        let mut joins_left = if pass == Pass::Joining { MOST_JOINED_LINES } else { 0 };
        loop {
            let (value, end) = match self.quoted_value(position, record.values.len(), pass != Pass::Literal)? {
                Reading::Quoted { value, end, is_well_formed } => {
                    record.quoted += 1;
                    record.was_repaired |= !is_well_formed;
                    (value, end)
                }
                Reading::Plain => self.plain_value(position, &mut joins_left),
                reading @ (Reading::Literal | Reading::Unclosed) => {
                    let (value, end) = self.plain_value(position, &mut joins_left);
                    record.was_repaired = true;
                    if matches!(reading, Reading::Unclosed) || value.matches(&self.dialect.quote).count() == 1 {
                        record.doubt = Some(Doubt::UnclosedQuote);
                    }
                    (value, end)
                }
            };
            if record.values.len() <= self.most_values {
                record.values.push(value);
            }
            let after_spaces = self.after_merged_spaces(end);
            let end = if after_spaces > end && self.boundary(after_spaces).is_none() {
                after_spaces - 1
            } else {
                after_spaces
            };
            let row_end = match self.boundary(end) {
                Some(Boundary::Delimiter) => {
                    position = end + self.dialect.delimiter.len();
                    if pass != Pass::Joining || record.values.len() <= self.dialect.width {
                        continue;
                    }
                    0
                }
                Some(Boundary::RowEnd(length)) => length,
                _ if self.is_last => 0,
                _ => return Err(Unfinished),
            };
            (record.next, record.is_unterminated) = (end + row_end, row_end == 0);
            return Ok(());
        }
    }

    #[inline]
    fn after_merged_spaces(&self, position: usize) -> usize {
        if self.dialect.merges_spaces {
            self.text.len() - self.text[position..].trim_start_matches(' ').len()
        } else {
            position
        }
    }

    /// An unquoted value and where it ends.
    fn plain_value(&self, start: usize, joins_left: &mut usize) -> (Cow<'a, str>, usize) {
        let Dialect { delimiter, row_end, escape, .. } = self.dialect;
        let bytes = self.text.as_bytes();
        let (line_feed, carriage_return) = self.row_end_bytes();
        let first = delimiter.bytes().next().unwrap_or(line_feed);
        let (mut end, mut has_escapes) = (start, false);
        loop {
            end = memchr3(first, line_feed, carriage_return, &bytes[end..]).map_or(bytes.len(), |found| end + found);
            match self.boundary(end) {
                Some(Boundary::Delimiter) if *escape == Escape::Backslash && is_escaped(&bytes[start..end]) => {
                    has_escapes = true;
                }
                Some(Boundary::RowEnd(_)) if *joins_left > 0 && bytes[end] == b'\n' && row_end.is_empty() => {
                    *joins_left -= 1;
                }
                Some(_) => break,
                None => {}
            }
            end += 1;
        }
        let value = &self.text[start..end];
        (if has_escapes { self.unescape(value, true) } else { value.into() }, end)
    }

    /// The bytes that a row end may start with.
    fn row_end_bytes(&self) -> (u8, u8) {
        self.dialect.row_end.bytes().next().map_or((b'\n', b'\r'), |first| (first, first))
    }

    #[inline]
    fn boundary(&self, position: usize) -> Option<Boundary> {
        let Dialect { delimiter, row_end, .. } = self.dialect;
        let rest = &self.text.as_bytes()[position..];
        let row_end_length = match row_end.len() {
            0 => line_end_length(rest),
            length => length * usize::from(starts_with(rest, row_end)),
        };
        // Where one starts like the other, as `;` and `;\n` do, the longer is meant.
        if delimiter.len() > row_end_length && starts_with(rest, delimiter) {
            Some(Boundary::Delimiter)
        } else if row_end_length > 0 {
            Some(Boundary::RowEnd(row_end_length))
        } else {
            rest.is_empty().then_some(Boundary::TextEnd)
        }
    }

    /// Replaces the values of `record` with those of `line`, a row that was wrapped, if it is just one row.
    fn unwrap(&self, line: &str, record: &mut Record<'a>) {
        let mut inner = Record::default();
        let parser = Parser { text: line, is_last: true, ..*self };
        if parser.split(0, Pass::Usual, &mut inner).is_ok() && inner.is_unterminated {
            record.doubt = inner.doubt;
            record.values = inner.values.into_iter().map(|value| Cow::Owned(value.into_owned())).collect();
        }
    }

    /// Exports that never quote write a value's line break as LF, and end their rows with CRLF. Two real rows
    /// hold too many values to pass for one. Two short rows of a file with mixed line ends would fool this.
    fn join_lines(&self, start: usize, record: &mut Record<'a>) -> Result<(), Unfinished> {
        let line = &self.text[start..record.next];
        let is_in_body = self.dialect.crlf_from.is_some_and(|from| self.offset + start >= from);
        if !is_in_body || !line.ends_with('\n') || line.ends_with("\r\n") || line.len() == 1 {
            return Ok(());
        }
        let mut joined = Record::default();
        self.split(start, Pass::Joining, &mut joined)?;
        let added = &self.text[record.next.min(joined.next)..joined.next];
        // A blank line after a whole row adds nothing to it.
        if joined.values.len() == self.dialect.width && added.ends_with("\r\n") && !added.trim().is_empty() {
            *record = Record { doubt: Some(Doubt::JoinedLines), ..joined };
        }
        Ok(())
    }
}

/// Whether `bytes` starts with `text`, which is nearly always one byte. An empty text starts nothing.
#[inline]
fn starts_with(bytes: &[u8], text: &str) -> bool {
    match text.as_bytes() {
        [] => false,
        [only] => bytes.first() == Some(only),
        text => bytes.starts_with(text),
    }
}

/// Whether a backslash protects what follows `before`.
fn is_escaped(before: &[u8]) -> bool {
    before.iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1
}
