//! Measures a page of delta-encoded text.
//!
//! Such a page declares its own count of values, which the library allocates for, and may start
//! each value with any length of the one before. So a few bytes can stand for gigabytes.

use parquet::basic::Encoding;
use parquet::column::page::Page;
use parquet::schema::types::ColumnDescriptor;

use crate::thrift::Cursor;

/// The bytes that the page's values repeat from one another, or `None` for a malformed page.
pub fn repeated_bytes(page: &Page, column: &ColumnDescriptor) -> Option<u64> {
    let mut cursor = Cursor { rest: page.buffer() };
    skip_levels(&mut cursor, page, column)?;
    if cursor.rest.is_empty() {
        return Some(0);
    }
    let most = page.num_values().into();
    let prefixes = if page.encoding() == Encoding::DELTA_BYTE_ARRAY { sum_lengths(&mut cursor, most)? } else { 0 };
    // The other lengths are backed by bytes of the page, so only their count can lie.
    Header::read(&mut cursor, most).map(|_| prefixes)
}

fn skip_levels(cursor: &mut Cursor<'_>, page: &Page, column: &ColumnDescriptor) -> Option<()> {
    match *page {
        Page::DataPage { num_values, rep_level_encoding, def_level_encoding, .. } => {
            let levels = [(column.max_rep_level(), rep_level_encoding), (column.max_def_level(), def_level_encoding)];
            for (highest, encoding) in levels.into_iter().filter(|(highest, _)| *highest > 0) {
                let length = match encoding {
                    Encoding::RLE => u32::from_le_bytes(cursor.take(4)?.try_into().ok()?).into(),
                    _ => (u64::from(num_values) * u64::from(highest.ilog2() + 1)).div_ceil(8),
                };
                cursor.take(length)?;
            }
            Some(())
        }
        Page::DataPageV2 { rep_levels_byte_len, def_levels_byte_len, .. } => {
            cursor.take(u64::from(rep_levels_byte_len) + u64::from(def_levels_byte_len)).map(drop)
        }
        Page::DictionaryPage { .. } => None,
    }
}

/// The start of a run of `DELTA_BINARY_PACKED` integers.
struct Header {
    miniblocks: u64,
    miniblock_values: u64,
    count: u64,
    first: i32,
}

impl Header {
    fn read(cursor: &mut Cursor<'_>, most: u64) -> Option<Self> {
        let (block_values, miniblocks) = (cursor.unsigned()?, cursor.unsigned()?);
        let miniblock_values = block_values.checked_div(miniblocks).filter(|values| (1..1 << 32).contains(values))?;
        let (count, first) = (cursor.unsigned()?, cursor.signed()? as i32);
        (count <= most).then_some(Self { miniblocks, miniblock_values, count, first })
    }
}

/// Adds up a run of lengths, and leaves the cursor after it.
fn sum_lengths(cursor: &mut Cursor<'_>, most: u64) -> Option<u64> {
    let Header { miniblocks, miniblock_values, count, first: mut length } = Header::read(cursor, most)?;
    let (mut sum, mut left) = (u64::try_from(length).ok()?, count.saturating_sub(1));
    while left > 0 {
        let least_step = cursor.signed()? as i32;
        for &width in cursor.take(miniblocks)? {
            let (width, values) = (u64::from(width), left.min(miniblock_values));
            if values == 0 {
                break;
            }
            let packed = cursor.take(width * miniblock_values / 8).filter(|_| width <= 32)?;
            for index in 0..values {
                length = length.wrapping_add(least_step).wrapping_add(bits(packed, index * width, width) as i32);
                sum += u64::try_from(length).ok()?;
            }
            left -= values;
        }
    }
    Some(sum)
}

fn bits(packed: &[u8], start: u64, width: u64) -> u64 {
    let bytes = packed.iter().skip((start / 8) as usize).take(5);
    let word = bytes.rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
    word >> (start % 8) & ((1 << width) - 1)
}
