//! Cutting lines at positions.
//!
//! One pass finds the line ends and the UTF-8 continuation bytes. A position counts characters, and lies
//! one byte further on for each continuation byte before it, so a line with an accent costs little more
//! than one without.

use std::ops::Range;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use fx_core::Result;
use fx_core::plugin::{Part, Parts, Sink, Table, TableInfo, Text};
use wide::{u8x16, u8x64};

use crate::detect::gutters::has_gap;
use crate::lines::{Skipped, is_rule, last_line_end, line_end_length, whole_lines};
use crate::marks::{Marks, equal, mask};

pub(super) struct FixedTable {
    pub text: Text,
    pub ranges: Vec<Range<usize>>,
    /// Where a last column starts that runs to the end of the line.
    pub rest_from: Option<usize>,
    pub measure: Measure,
    /// Whether fx chose the positions, so that a cut through a word is its mistake.
    pub is_inferred: bool,
    /// The lines before this offset are titles, and stay whole.
    pub header: usize,
    pub trims: bool,
    pub drops_rules: bool,
    pub skipped: Skipped,
}

/// What a position counts.
#[derive(Clone, Copy)]
pub(super) enum Measure {
    Characters,
    /// Bytes in an encoding that spends more than one on some characters.
    Bytes(&'static Encoding),
}

impl Measure {
    pub fn bytes_of(encoding: &'static Encoding) -> Self {
        if encoding.is_single_byte() { Self::Characters } else { Self::Bytes(encoding) }
    }
}

impl Table for FixedTable {
    fn info(&self) -> TableInfo {
        TableInfo::grid()
    }

    fn parts(&self, _: usize) -> Result<Parts<'_>> {
        Ok(Parts::Stream(self.text.reader()))
    }

    fn cut(&self, bytes: &[u8]) -> Option<usize> {
        last_line_end(bytes)
    }

    fn scan(&self, part: &Part<'_>, sink: &mut Sink<'_>) -> Result<()> {
        let (text, offset) = (whole_lines(part)?, part.span.start as usize);
        let (bytes, may_skip_lines) = (text.as_bytes(), self.skipped.reaches(offset));
        let is_continuation = |block: u8x64| equal(block & u8x64::splat(0xC0), 0x80);
        let mut marks =
            Marks::new(bytes, 0, |block| equal(block, b'\n') | equal(block, b'\r') | is_continuation(block));
        // For each continuation byte of the line, the number of characters that start before it.
        let mut extra_bytes: Vec<usize> = Vec::new();
        let mut start = 0;
        sink.share(text);
        while start < bytes.len() {
            extra_bytes.clear();
            let end = loop {
                match marks.next() {
                    Some(position) if position < start => {}
                    Some(position) if bytes[position] >= 0x80 => extra_bytes.push(position - start - extra_bytes.len()),
                    end => break end.unwrap_or(bytes.len()),
                }
            };
            let line = &text[start..end];
            if (may_skip_lines && self.skipped.covers(offset + start, line)) || (self.drops_rules && is_rule(line)) {
                sink.drop_row()?;
            } else {
                match self.measure {
                    _ if offset + start < self.header => sink.shared_text(0, start..end),
                    Measure::Characters if extra_bytes.is_empty() => {
                        self.push(text, start..end, |position| position, sink)
                    }
                    Measure::Characters => {
                        let locate = |position| position + count_up_to(&extra_bytes, position);
                        self.push(text, start..end, locate, sink);
                    }
                    Measure::Bytes(encoding) => {
                        let offsets = byte_offsets(line, encoding);
                        self.push(text, start..end, |position| *offsets.get(position).unwrap_or(&line.len()), sink);
                    }
                }
                sink.end_row()?;
            }
            start = end + line_end_length(&bytes[end..]);
        }
        sink.carry(part.bytes.len() - text.len(), Vec::new());
        Ok(())
    }
}

impl FixedTable {
    /// Pushes the cells of `text[line]`. `locate` turns a position into an offset in the line.
    #[inline(always)]
    fn push(&self, text: &str, line: Range<usize>, locate: impl Fn(usize) -> usize, sink: &mut Sink<'_>) {
        let bytes = text.as_bytes();
        let offset = |position: usize| line.start + locate(position).min(line.len());
        if self.is_inferred {
            let splits_word = |cut: usize| cut < line.end && bytes[cut - 1] != b' ' && bytes[cut] != b' ';
            if self.ranges.iter().any(|range| splits_word(offset(range.end))) {
                if !has_gap(&text[line.clone()]) {
                    // A sentence, such as a footer, is one value.
                    return sink.shared_text(0, line);
                }
                sink.warn("a value runs across the columns that the first rows showed; set columnWidths");
            }
        }
        for (column, range) in self.ranges.iter().enumerate() {
            let cell = offset(range.start)..offset(range.end);
            sink.shared_text(column, if self.trims { without_padding(bytes, cell) } else { cell });
        }
        if let Some(rest) = self.rest_from.map(|start| offset(start)..line.end).filter(|rest| !rest.is_empty()) {
            let filled = without_padding(bytes, rest.clone());
            sink.shared_text(self.ranges.len(), if self.trims || filled.is_empty() { filled } else { rest });
        }
    }
}

/// How many of the sorted `numbers` are at most `limit`. There are nearly always one or two.
#[inline(always)]
fn count_up_to(numbers: &[usize], limit: usize) -> usize {
    match *numbers {
        [only] => usize::from(only <= limit),
        _ => numbers.partition_point(|&number| number <= limit),
    }
}

/// `cell` without the spaces at its ends. It may come back with its end before its start.
#[inline(always)]
fn without_padding(bytes: &[u8], cell: Range<usize>) -> Range<usize> {
    if let (Some(block), ..=16) = (bytes[cell.start..].first_chunk(), cell.len()) {
        let filled = !u8x16::from_array(*block).simd_eq(u8x16::splat(b' ')).to_bitmask() & ((1 << cell.len()) - 1);
        return cell.start + filled.trailing_zeros() as usize..cell.start + (32 - filled.leading_zeros()) as usize;
    }
    let (mut start, mut end) = (cell.end, cell.start);
    for block_start in cell.clone().step_by(64) {
        let inside = u64::MAX >> (block_start + 64).saturating_sub(cell.end);
        let filled = !mask(&bytes[block_start..], |block| equal(block, b' ')) & inside;
        if filled != 0 {
            start = start.min(block_start + filled.trailing_zeros() as usize);
            end = block_start + (64 - filled.leading_zeros()) as usize;
        }
    }
    start..end
}

/// For each byte that `line` took in its own encoding, where a cut before it falls in `line`.
/// A character that straddles a cut stays in the column where it starts.
fn byte_offsets(line: &str, encoding: &'static Encoding) -> Vec<usize> {
    let is_utf16 = encoding == UTF_16LE || encoding == UTF_16BE;
    let mut offsets = Vec::with_capacity(line.len());
    for (offset, character) in line.char_indices() {
        let length = match character {
            _ if is_utf16 => character.len_utf16() * 2,
            _ if character.is_ascii() || encoding == UTF_8 => character.len_utf8(),
            // What did not decode was most likely one stray byte.
            char::REPLACEMENT_CHARACTER => 1,
            _ => encoding.encode(character.encode_utf8(&mut [0; 4])).0.len(),
        };
        offsets.push(offset);
        offsets.extend(std::iter::repeat_n(offset + character.len_utf8(), length - 1));
    }
    offsets
}
