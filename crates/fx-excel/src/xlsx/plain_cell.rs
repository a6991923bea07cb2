//! A short cut through cells as nearly every program writes them: `<c r="B2" s="3" t="s"><v>12</v></c>`.
//!
//! It stops before the first cell that is spelled in any other way, and leaves that to [`cell`](super::cell).

use fx_core::Result;
use fx_core::markup::Tokenizer;
use fx_core::plugin::Sink;

use crate::catalog::Catalog;
use crate::number_format::{PRECISION, push_bool};

struct PlainCell {
    column: usize,
    style: usize,
    content: Content,
}

enum Content {
    Nothing,
    Number(f64),
    Shared(usize),
    Bool(bool),
}

/// Pushes all the plain cells that come next, from left to right.
#[inline]
pub(super) fn read_run(
    xml: &mut Tokenizer<'_>,
    next_column: &mut usize,
    catalog: &Catalog,
    sink: &mut Sink<'_>,
) -> Result<()> {
    let all = xml.rest().as_bytes();
    let mut rest = all;
    while let Some((PlainCell { column, style, content }, after)) = parse(rest)
        && column >= *next_column
    {
        match content {
            Content::Nothing => {}
            Content::Number(number) => catalog.push_number(sink, column, style, number),
            Content::Shared(index) => catalog.push_shared(sink, column, style, index)?,
            Content::Bool(truth) => push_bool(sink, column, truth),
        }
        (rest, *next_column) = (after, column + 1);
    }
    xml.advance(all.len() - rest.len());
    Ok(())
}

#[inline(always)]
fn parse(bytes: &[u8]) -> Option<(PlainCell, &[u8])> {
    const VALUE_END: &[u8] = b"</v></c>";
    let (column, rest) = match *bytes.strip_prefix(b"<c r=\"")? {
        [a @ b'A'..=b'Z', b @ b'A'..=b'Z', ref rest @ ..] => (usize::from(a - b'@') * 26 + usize::from(b - b'A'), rest),
        [a @ b'A'..=b'Z', ref rest @ ..] => (usize::from(a - b'A'), rest),
        _ => return None,
    };
    let (_, rest) = digits(rest)?;
    let (style, rest) = rest.strip_prefix(b"\" s=\"").map_or(Some((0, rest)), digits)?;
    let (content, rest) = if let Some(rest) = rest.strip_prefix(b"\"><v>").or(rest.strip_prefix(b"\" t=\"n\"><v>")) {
        let (number, length) = fast_float2::parse_partial::<f64, _>(rest).ok()?;
        if number.abs() >= 10f64.powi(PRECISION as i32) {
            return None;
        }
        (Content::Number(number), rest[length..].strip_prefix(VALUE_END)?)
    } else if let Some(rest) = rest.strip_prefix(b"\" t=\"s\"><v>") {
        let (index, rest) = digits(rest)?;
        (Content::Shared(index), rest.strip_prefix(VALUE_END)?)
    } else if let Some([truth @ (b'0' | b'1'), rest @ ..]) = rest.strip_prefix(b"\" t=\"b\"><v>") {
        (Content::Bool(*truth == b'1'), rest.strip_prefix(VALUE_END)?)
    } else {
        (Content::Nothing, rest.strip_prefix(b"\"/>")?)
    };
    Some((PlainCell { column, style, content }, rest))
}

/// One to seven digits, read as one word so that their count costs no branch.
#[inline(always)]
fn digits(bytes: &[u8]) -> Option<(usize, &[u8])> {
    const EACH: u64 = 0x0101_0101_0101_0101;
    let word = u64::from_le_bytes(*bytes.first_chunk()?) ^ (EACH * b'0' as u64);
    // A digit is now below 10. Any other byte has its top bit set, or gets it from the addition.
    let count = ((word | word.wrapping_add(EACH * 0x76)) & (EACH * 0x80)).trailing_zeros() as usize / 8;
    if count == 0 || count == 8 {
        return None;
    }
    let word = word << (64 - 8 * count);
    let pairs = (word * 10 + (word >> 8)) & 0x00FF_00FF_00FF_00FF;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_FFFF_0000_FFFF;
    Some(((fours & 0xFFFF) as usize * 10_000 + (fours >> 32) as usize, &bytes[count..]))
}
