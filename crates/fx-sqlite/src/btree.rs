//! Finds a table's rows in the pages of a snapshot (<https://sqlite.org/fileformat2.html#b_tree_pages>).
//!
//! `None` always means "not sure": the caller then asks SQLite, which has the last word on damage.

use std::collections::HashSet;

use rusqlite::types::ValueRef;

use crate::snapshot::{Snapshot, word};

const INTERIOR_PAGE: u8 = 5;
const LEAF_PAGE: u8 = 13;

/// A page of rows.
#[derive(Clone, Copy)]
pub struct Leaf {
    pub page: u32,
    pub first_row: u64,
    pub rows: u16,
}

/// The leaves under `root` in order of rowid, until they hold `most_rows`.
pub fn leaves(snapshot: &Snapshot, root: u32, most_rows: u64) -> Option<Vec<Leaf>> {
    let (mut leaves, mut first_row, mut pending, mut seen) = (Vec::new(), 0, vec![root], HashSet::new());
    while first_row < most_rows
        && let Some(number) = pending.pop()
    {
        // Page 1 holds the schema.
        let page = snapshot.page(number).filter(|_| number > 1)?;
        let cells = u16::from_be_bytes([page[3], page[4]]);
        match page[0] {
            LEAF_PAGE if cells > 0 => {
                leaves.push(Leaf { page: number, first_row, rows: cells });
                first_row += u64::from(cells);
            }
            INTERIOR_PAGE => {
                let left = (0..cells).rev().map(|index| Some(word(cell(page, 12, index)?.get(..4)?, 0)));
                for child in std::iter::once(Some(word(page, 8))).chain(left) {
                    pending.push(child.filter(|&child| seen.insert(child))?);
                }
            }
            // A table `WITHOUT ROWID` has pages of other kinds.
            _ => return None,
        }
    }
    Some(leaves)
}

/// The rowid of a leaf's row, and its record unless that runs on into other pages.
#[inline]
pub fn row(page: &[u8], index: u16) -> Option<(i64, Option<&[u8]>)> {
    let mut rest = cell(page, 8, index)?;
    let (size, rowid) = (varint(&mut rest)?, varint(&mut rest)? as i64);
    Some((rowid, if size <= page.len() as u64 - 35 { Some(rest.get(..size as usize)?) } else { None }))
}

/// Calls `visit` with the position and value of each field of a record, and returns their count.
#[inline(always)]
pub fn fields<'a>(record: &'a [u8], most: usize, mut visit: impl FnMut(usize, ValueRef<'a>)) -> Option<usize> {
    let mut rest = record;
    let header_size = usize::try_from(varint(&mut rest)?).ok()?;
    let (mut types, mut body) = (record.get(record.len() - rest.len()..header_size)?, &record[header_size..]);
    let mut count = 0;
    while !types.is_empty() && count < most {
        let value = match varint(&mut types)? {
            0 => ValueRef::Null,
            kind @ 1..=6 => ValueRef::Integer(integer(body.split_off(..[0, 1, 2, 3, 4, 6, 8][kind as usize])?)),
            7 => match f64::from_be_bytes(body.split_off(..8)?.try_into().ok()?) {
                number if number.is_nan() => ValueRef::Null,
                number => ValueRef::Real(number),
            },
            kind @ (8 | 9) => ValueRef::Integer(kind as i64 - 8),
            10 | 11 => return None,
            kind => {
                let bytes = body.split_off(..usize::try_from((kind - 12) / 2).ok()?)?;
                if kind % 2 == 1 { ValueRef::Text(bytes) } else { ValueRef::Blob(bytes) }
            }
        };
        visit(count, value);
        count += 1;
    }
    (types.is_empty() && body.is_empty()).then_some(count)
}

/// The bytes from a cell's start to the end of its page. Cells lie after the list of pointers to them.
#[inline]
fn cell(page: &[u8], header_size: usize, index: u16) -> Option<&[u8]> {
    let number_at = |offset: usize| Some(usize::from(u16::from_be_bytes(*page.get(offset..)?.first_chunk()?)));
    let start = number_at(header_size + 2 * usize::from(index))?;
    if start < header_size + 2 * number_at(3)? { None } else { page.get(start..) }
}

#[inline(always)]
fn integer(bytes: &[u8]) -> i64 {
    bytes[1..].iter().fold(i64::from(bytes[0] as i8), |number, &byte| number << 8 | i64::from(byte))
}

/// Seven bits a byte, high ones first, and all eight of a ninth byte.
#[inline(always)]
fn varint(bytes: &mut &[u8]) -> Option<u64> {
    let mut number = 0;
    for _ in 0..8 {
        let byte = *bytes.split_off_first()?;
        number = number << 7 | u64::from(byte & 0x7f);
        if byte < 0x80 {
            return Some(number);
        }
    }
    Some(number << 8 | u64::from(*bytes.split_off_first()?))
}
