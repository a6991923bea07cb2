//! The hot loop: rows of plain and well-quoted values, from bit masks into the sink.
//!
//! It works on a stripe of text at a time, in two stages. The first finds the end of every field, 64
//! bytes at once and without a branch for each. The second hands the sink all rows of one width
//! together, which it fills column by column.
//!
//! It makes no decisions. It stops before a row with anything unusual in it, the parser reads that
//! one row, and it starts again behind it.

use std::ops::Range;

use fx_core::Result;
use fx_core::plugin::Sink;
use wide::u8x64;

use crate::armour;
use crate::marks::{BLOCK, equal, padded};
use crate::parse::{Dialect, holds_rows};
use crate::settings::Escape;

/// A stripe starts small after each stop, so that a file full of unusual rows wastes little, and
/// grows to what a core's nearest caches hold.
const FIRST_STRIPE: usize = 256;
const LARGEST_STRIPE: usize = 64 << 10;

/// Marks the end of a field that holds doubled quotes.
const HAS_DOUBLED: u32 = 1 << 31;

/// No UTF-8 holds this byte, so it stands in for a delimiter, a quote or an escape that the dialect lacks.
const NOTHING: u8 = 0xFF;

pub(super) struct Splitter<'a> {
    dialect: &'a Dialect,
    text: &'a str,
    offset: usize,
    delimiter: u8,
    quote: u8,
    strips_armour: bool,
    /// Whether the text has no quote and no armour at all.
    is_plain: bool,
    stripe: Stripe,
    unescaped: String,
}

/// What the first stage found.
#[derive(Default)]
struct Stripe {
    /// Where the first field starts, then one past the delimiter or line feed that ends each field.
    /// The vector is longer than that, and the rest is garbage.
    bounds: Vec<u32>,
    /// The index in `bounds` of each row's start, and of the end of the last.
    rows: Vec<u32>,
    /// The doubled quotes and the line breaks inside quotes, each as the index in `bounds` of its field's end.
    doubled: Vec<u32>,
    breaks: Vec<u32>,
    /// Whether something unusual follows the last row, or the text ends.
    must_stop: bool,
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
        let byte = |text: &str| (text.len() <= 1).then(|| text.bytes().next().unwrap_or(NOTHING));
        let (delimiter, quote) = (byte(&dialect.delimiter)?, byte(&dialect.quote)?);
        if dialect.unwraps_lines
            || dialect.saved_as.is_some()
            || dialect.merges_spaces
            || text.len() >= HAS_DOUBLED as usize
        {
            return None;
        }
        sink.share(text);
        let is_plain =
            dialect.escape != Escape::Backslash && memchr::memchr3(quote, b'=', b'\'', text.as_bytes()).is_none();
        let (stripe, unescaped) = Default::default();
        Some(Self { dialect, text, offset, delimiter, quote, strips_armour, is_plain, stripe, unescaped })
    }

    /// Pushes the rows from `start` on, and returns the start of the first that it leaves to the parser.
    pub fn push_rows(&mut self, mut start: usize, sink: &mut Sink<'_>) -> Result<usize> {
        let mut size = FIRST_STRIPE;
        loop {
            if self.is_plain {
                self.find_fields::<true>(start, size)
            } else {
                self.find_fields::<false>(start, size)
            }
            self.stop_at_doubtful_row(sink.guard().limits().max_columns);
            if self.is_plain {
                self.push_stripe::<true>(sink)?
            } else {
                self.push_stripe::<false>(sink)?
            }
            start = self.stripe.start_of(self.stripe.rows.len() - 1);
            if self.stripe.must_stop {
                return Ok(start);
            }
            size = LARGEST_STRIPE.min(size * 4);
        }
    }

    /// Finds the fields of the rows in about `size` bytes, and of at least one row if that is usual.
    #[inline(never)]
    fn find_fields<const PLAIN: bool>(&mut self, start: usize, size: usize) {
        let Stripe { bounds, rows, doubled, breaks, must_stop } = &mut self.stripe;
        let (bytes, delimiter, quote) = (self.text.as_bytes(), self.delimiter, self.quote);
        let escape = if self.dialect.escape == Escape::Backslash { b'\\' } else { NOTHING };
        let needs_return = if self.dialect.crlf_from.is_some() { u64::MAX } else { 0 };
        [&mut *rows, doubled, breaks].into_iter().for_each(Vec::clear);
        rows.push(0);
        // What the last byte of the block before was, in the lowest bit, and whether it was inside quotes, in all.
        let (mut after_return, mut after_mark, mut after_close, mut in_quotes) = (0, 1, 0, 0);
        let (mut count, mut at) = (1, start);
        *must_stop = loop {
            if bounds.len() < count + BLOCK + 8 {
                bounds.resize(count * 2 + BLOCK + 8, 0);
            }
            let Some(rest @ [_, ..]) = bytes.get(at..) else { break true };
            let block = u8x64::from_array(rest.first_chunk().copied().unwrap_or_else(|| padded(rest)));
            let in_text = if rest.len() < BLOCK { (1 << rest.len()) - 1 } else { u64::MAX };
            let find = |byte| equal(block, byte).to_bitmask() & in_text;
            let (mut delimiters, mut feeds, mut returns) = (find(delimiter), find(b'\n'), find(b'\r'));
            let (mut unusual, mut doubled_here, mut breaks_here) = (0, 0, 0);
            if !PLAIN {
                let quotes = find(quote);
                let inside = prefix_xor(quotes) ^ in_quotes;
                let (opens, closes, marks) = (quotes & inside, quotes & !inside, delimiters | feeds | returns | quotes);
                let follows_close = closes << 1 | after_close;
                unusual = (opens & !(marks << 1 | after_mark)) | (follows_close & !marks);
                if escape != NOTHING {
                    unusual |= find(escape);
                }
                (doubled_here, breaks_here) = (opens & follows_close, (feeds | returns) & inside);
                (delimiters, feeds, returns) = (delimiters & !inside, feeds & !inside, returns & !inside);
                (after_mark, after_close, in_quotes) = (marks >> 63, closes >> 63, (inside as i64 >> 63) as u64);
            }
            let follows_return = returns << 1 | after_return;
            unusual |= (follows_return & !feeds) | (feeds & !follows_return & needs_return);
            after_return = returns >> 63;
            let before_unusual = !unusual & unusual.wrapping_sub(1);
            let ends = (delimiters | feeds) & before_unusual;
            let field_at = |bit: u32| count as u32 + (ends & !(u64::MAX << bit)).count_ones();
            for_each_bit(feeds & before_unusual, |bit| rows.push(field_at(bit)));
            if doubled_here | breaks_here != 0 {
                for_each_bit(doubled_here, |bit| doubled.push(field_at(bit)));
                for_each_bit(breaks_here, |bit| breaks.push(field_at(bit)));
            }
            count += write_positions(ends, at as u32 + 1, &mut bounds[count..]);
            at += BLOCK;
            if unusual != 0 || (at - start >= size && rows.len() > 1) {
                break unusual != 0;
            }
        };
        bounds[0] = start as u32;
    }

    /// Ends the stripe before a line to skip, a row past the limit on columns, or a quote that may have swallowed rows.
    fn stop_at_doubtful_row(&mut self, most_columns: usize) {
        let (stripe, dialect) = (&self.stripe, self.dialect);
        let may_skip_lines = dialect.skipped.reaches(self.offset + stripe.start_of(0));
        let is_skipped =
            |start: usize| may_skip_lines && dialect.skipped.covers(self.offset + start, &self.text[start..]);
        let row_count = stripe.rows.len() - 1;
        let doubtful =
            (0..row_count).find(|&row| stripe.width_of(row) > most_columns || is_skipped(stripe.start_of(row)));
        let with_many_breaks = stripe.breaks.chunk_by(PartialEq::eq).filter(|breaks| breaks.len() > 1);
        let swallowing = with_many_breaks.map(|breaks| breaks[0]).find_map(|end| {
            let row = Some(stripe.rows.partition_point(|&start| start < end) - 1).filter(|&row| row < row_count)?;
            let field = &self.text[stripe.bounds[end as usize - 1] as usize..stripe.bounds[end as usize] as usize - 1];
            let field = field.strip_suffix('\r').unwrap_or(field);
            holds_rows(dialect, &field[1..field.len() - 1], (end - 1 - stripe.rows[row]) as usize).then_some(row)
        });
        if let Some(row) = doubtful.into_iter().chain(swallowing).min() {
            self.stripe.rows.truncate(row + 1);
            self.stripe.must_stop = true;
        }
    }

    #[inline(never)]
    fn push_stripe<const PLAIN: bool>(&mut self, sink: &mut Sink<'_>) -> Result<()> {
        let Self { text, quote, strips_armour, ref mut stripe, ref mut unescaped, .. } = *self;
        let bytes = text.as_bytes();
        stripe.doubled.iter().for_each(|&end| stripe.bounds[end as usize] |= HAS_DOUBLED);
        let mut first = 0;
        while first + 1 < stripe.rows.len() {
            let width = stripe.width_of(first);
            let rows = (first..stripe.rows.len() - 1).take_while(|&row| stripe.width_of(row) == width).count();
            let bounds = &stripe.bounds[stripe.rows[first] as usize..=stripe.rows[first + rows] as usize];
            // The value without its quotes, and whether it holds doubled ones.
            let value = move |row: usize, column: usize| -> (Range<usize>, bool) {
                let &[start, next] = &bounds[row * width + column..][..2] else { return (0..0, false) };
                let position = |bound: u32| if PLAIN { bound } else { bound & !HAS_DOUBLED } as usize;
                let (start, mut end) = (position(start), position(next) - 1);
                if column + 1 == width && end > start {
                    end -= usize::from(bytes[end - 1] == b'\r');
                }
                let quotes = usize::from(!PLAIN && bytes[start] == quote);
                (start + quotes..end - quotes, !PLAIN && next & HAS_DOUBLED != 0)
            };
            sink.shared_rows(
                (rows, width),
                move |row, column| {
                    let (range, has_doubled) = value(row, column);
                    (PLAIN || !(has_doubled | (strips_armour & armour::may_start_with(bytes[range.start]))))
                        .then_some(range)
                },
                |row, column, sink| {
                    let (range, has_doubled) = value(row, column);
                    let content = if has_doubled { unescape(&text[range], quote, unescaped) } else { &text[range] };
                    if strips_armour { armour::push_bare(sink, column, content) } else { sink.text(column, content) }
                },
            )?;
            first += rows;
        }
        Ok(())
    }
}

impl Stripe {
    fn start_of(&self, row: usize) -> usize {
        (self.bounds[self.rows[row] as usize] & !HAS_DOUBLED) as usize
    }

    fn width_of(&self, row: usize) -> usize {
        (self.rows[row + 1] - self.rows[row]) as usize
    }
}

/// Each bit of the result says whether an odd number of bits is set up to and including it.
#[inline(always)]
fn prefix_xor(bits: u64) -> u64 {
    [1, 2, 4, 8, 16, 32].into_iter().fold(bits, |bits, shift| bits ^ bits << shift)
}

#[inline(always)]
fn for_each_bit(mut bits: u64, mut visit: impl FnMut(u32)) {
    while bits != 0 {
        visit(bits.trailing_zeros());
        bits &= bits - 1;
    }
}

/// Writes `base` plus the position of each bit, and returns their count. It writes them four at a
/// time, with garbage after the last, so that the usual counts take the same branches.
#[inline(always)]
fn write_positions(mut bits: u64, base: u32, out: &mut [u32]) -> usize {
    let count = bits.count_ones() as usize;
    for (index, group) in out[..BLOCK].as_chunks_mut::<4>().0.iter_mut().enumerate() {
        for position in group {
            *position = base + bits.trailing_zeros();
            bits &= bits.wrapping_sub(1);
        }
        if index >= 2 && bits == 0 {
            break;
        }
    }
    count
}

fn unescape<'a>(mut content: &str, quote: u8, unescaped: &'a mut String) -> &'a str {
    unescaped.clear();
    while let Some(found) = memchr::memchr(quote, content.as_bytes()) {
        unescaped.push_str(&content[..=found]);
        content = &content[found + 2..];
    }
    unescaped.push_str(content);
    unescaped
}
