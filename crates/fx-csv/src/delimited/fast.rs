//! The hot loop: rows of plain and well-quoted values, straight from a bit mask into the sink.
//!
//! It makes no decisions. At anything unusual it takes back the row and stops, the parser reads that
//! one row, and the loop starts again behind it.

use fx_core::Result;
use fx_core::plugin::Sink;

use crate::armour;
use crate::marks::{Marks, equal};
use crate::parse::{Dialect, holds_rows};
use crate::settings::Escape;

pub(super) struct Splitter<'a> {
    dialect: &'a Dialect,
    text: &'a str,
    offset: usize,
    delimiter: u8,
    quote: u8,
    strips_armour: bool,
    may_skip_lines: bool,
    unescaped: String,
}

impl<'a> Splitter<'a> {
    /// A splitter of `text`, which lies `offset` bytes into the file, unless the dialect is too unusual.
    pub fn new(
        dialect: &'a Dialect,
        text: &'a str,
        offset: usize,
        strips_armour: bool,
        sink: &mut Sink<'_>,
    ) -> Option<Self> {
        // LF stands in for a delimiter or a quote that the dialect lacks, since it is tested first.
        let byte = |text: &str| (text.len() <= 1).then(|| text.bytes().next().unwrap_or(b'\n'));
        let (delimiter, quote) = (byte(&dialect.delimiter)?, byte(&dialect.quote)?);
        if dialect.unwraps_lines {
            return None;
        }
        sink.share(text);
        let may_skip_lines = dialect.skipped.reaches(offset);
        Some(Self { dialect, text, offset, delimiter, quote, strips_armour, may_skip_lines, unescaped: String::new() })
    }

    /// Pushes the rows from `start` on, and returns the start of the first that it leaves to the parser.
    pub fn push_rows(&mut self, start: usize, sink: &mut Sink<'_>) -> Result<usize> {
        let (bytes, delimiter, quote) = (self.text.as_bytes(), self.delimiter, self.quote);
        let usual = |block| equal(block, delimiter) | equal(block, quote) | equal(block, b'\n') | equal(block, b'\r');
        let stop = if self.dialect.escape == Escape::Backslash {
            self.push_marked(start, Marks::new(bytes, start, |block| usual(block) | equal(block, b'\\')), sink)
        } else {
            self.push_marked(start, Marks::new(bytes, start, usual), sink)
        };
        sink.cancel_row();
        stop
    }

    #[inline(never)]
    fn push_marked(
        &mut self,
        mut row_start: usize,
        mut marks: impl Iterator<Item = usize>,
        sink: &mut Sink<'_>,
    ) -> Result<usize> {
        let (text, bytes, quote, strips_armour) = (self.text, self.text.as_bytes(), self.quote, self.strips_armour);
        // No UTF-8 holds the byte 0xFF, so a line end is never taken for the delimiter.
        let delimiter = if self.delimiter == b'\n' { 0xFF } else { self.delimiter };
        let (rows_end_in_crlf, most_columns) = (self.dialect.crlf_from.is_some(), sink.guard().limits().max_columns);
        loop {
            if self.may_skip_lines && self.dialect.skipped.covers(self.offset + row_start, &text[row_start..]) {
                return Ok(row_start);
            }
            let (mut start, mut column) = (row_start, 0);
            let row_end = loop {
                let Some(mut end) = marks.next() else { return Ok(row_start) };
                let mut value = start..end;
                let mut mark = bytes[end];
                if mark != delimiter && mark != b'\n' && mark != b'\r' {
                    let closed = if end == start && mark == quote { self.close(end, column, &mut marks) } else { None };
                    let Some((after, has_doubled)) = closed else { return Ok(row_start) };
                    (value, end, mark) = (start + 1..after - 1, after, bytes[after]);
                    if has_doubled {
                        self.push_unescaped(column, &text[value], sink);
                        value = end..end;
                    }
                }
                if strips_armour && armour::may_start_with(bytes[value.start]) {
                    armour::push_bare(sink, column, &text[value]);
                } else {
                    sink.shared_text(column, value);
                }
                if mark != delimiter {
                    break end;
                }
                (start, column) = (end + 1, column + 1);
            };
            let is_crlf = bytes[row_end] == b'\r' && bytes.get(row_end + 1) == Some(&b'\n');
            if (rows_end_in_crlf && !is_crlf) || column >= most_columns {
                return Ok(row_start);
            }
            if is_crlf {
                marks.next();
            }
            row_start = row_end + 1 + usize::from(is_crlf);
            sink.end_row()?;
        }
    }

    /// For a well-formed value that opens at `open`: the boundary right after its closing quote,
    /// and whether it holds doubled quotes.
    #[inline(always)]
    fn close(&self, open: usize, column: usize, marks: &mut impl Iterator<Item = usize>) -> Option<(usize, bool)> {
        let bytes = self.text.as_bytes();
        let (mut has_doubled, mut line_breaks) = (false, 0);
        loop {
            let position = marks.next()?;
            match bytes[position] {
                mark if mark == self.quote => {}
                b'\\' => return None,
                mark => {
                    line_breaks += usize::from(mark != self.delimiter);
                    continue;
                }
            }
            let after = marks.next().filter(|&after| after == position + 1)?;
            match bytes[after] {
                mark if mark == self.quote => has_doubled = true,
                b'\\' => return None,
                _ if line_breaks > 1 && holds_rows(self.dialect, &self.text[open + 1..position], column) => {
                    return None;
                }
                _ => return Some((after, has_doubled)),
            }
        }
    }

    #[inline(never)]
    fn push_unescaped(&mut self, column: usize, mut content: &str, sink: &mut Sink<'_>) {
        self.unescaped.clear();
        while let Some(found) = memchr::memchr(self.quote, content.as_bytes()) {
            self.unescaped.push_str(&content[..=found]);
            content = &content[found + 2..];
        }
        self.unescaped.push_str(content);
        if self.strips_armour {
            armour::push_bare(sink, column, &self.unescaped)
        } else {
            sink.text(column, &self.unescaped)
        }
    }
}
