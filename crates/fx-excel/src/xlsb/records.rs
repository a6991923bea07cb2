//! The records of a binary part: a type and a length, each in groups of seven bits, then the fields.

use std::io::Read;

use fx_core::{Error, Result};

use crate::binary::{Fields, push_utf16};
use crate::package::Package;

const CHUNK_BYTES: usize = 128 << 10;

/// Record types.
pub(super) mod id {
    pub const ROW: u32 = 0;
    pub const BLANK: u32 = 1;
    pub const PACKED_NUMBER: u32 = 2;
    pub const ERROR: u32 = 3;
    pub const BOOL: u32 = 4;
    pub const NUMBER: u32 = 5;
    pub const TEXT: u32 = 6;
    pub const SHARED_TEXT: u32 = 7;
    pub const FORMULA_TEXT: u32 = 8;
    pub const FORMULA_NUMBER: u32 = 9;
    pub const FORMULA_BOOL: u32 = 10;
    pub const FORMULA_ERROR: u32 = 11;
    /// From here to `SHORT_SHARED_TEXT` come `BLANK` to `SHARED_TEXT` again, without a column.
    pub const SHORT_BLANK: u32 = 12;
    pub const SHORT_SHARED_TEXT: u32 = 18;
    pub const SHARED_STRING: u32 = 19;
    pub const FORMAT: u32 = 44;
    pub const STYLE: u32 = 47;
    pub const RICH_TEXT: u32 = 62;
    pub const BEGIN_ROWS: u32 = 145;
    pub const END_ROWS: u32 = 146;
    pub const WORKBOOK_PROPERTIES: u32 = 153;
    pub const TAB: u32 = 156;
    pub const MERGE: u32 = 176;
    pub const BEGIN_CELL_STYLES: u32 = 617;
    pub const END_CELL_STYLES: u32 = 618;
}

/// Visits the type and the fields of each record of a part, which is inflated a chunk at a time.
#[inline]
pub(super) fn each_record(
    package: &Package,
    part: &str,
    mut visit: impl FnMut(u32, Fields<'_>) -> Result<()>,
) -> Result<()> {
    let (mut reader, mut buffer) = (package.reader(part)?, Vec::new());
    loop {
        // Doubling keeps the cost of a long record linear, without trusting the length that it states.
        let wanted = CHUNK_BYTES.max(buffer.len()) as u64;
        if reader.by_ref().take(wanted).read_to_end(&mut buffer)? == 0 {
            let cut_short = || Error::damaged(format!("{part} is cut short: it ends inside a record"));
            return if buffer.is_empty() { Ok(()) } else { Err(cut_short()) };
        }
        let mut rest = &buffer[..];
        while let Some((record, fields, after)) = split_record(rest) {
            visit(record, Fields(fields))?;
            rest = after;
        }
        buffer.drain(..buffer.len() - rest.len());
        package.guard().check_value_size(buffer.len() / 2)?;
    }
}

#[inline(always)]
fn split_record(bytes: &[u8]) -> Option<(u32, &[u8], &[u8])> {
    let (record, rest) = split_number(bytes, 2)?;
    let (length, rest) = split_number(rest, 4)?;
    let (fields, rest) = rest.split_at_checked(length as usize)?;
    Some((record, fields, rest))
}

#[inline(always)]
fn split_number(bytes: &[u8], most_bytes: usize) -> Option<(u32, &[u8])> {
    let mut number = 0;
    for (index, byte) in bytes.iter().enumerate() {
        number |= u32::from(byte & 0x7F) << (7 * index);
        if byte & 0x80 == 0 || index + 1 == most_bytes {
            return Some((number, &bytes[index + 1..]));
        }
    }
    None
}

/// Decodes a counted UTF-16 string into `buffer`. The largest count stands for no string.
pub(super) fn read_text<'a>(fields: &mut Fields<'_>, buffer: &'a mut String) -> Result<&'a str> {
    buffer.clear();
    let count = fields.u32()?;
    if count != u32::MAX {
        push_utf16(fields.take((count as usize).saturating_mul(2))?, buffer);
    }
    Ok(buffer)
}
