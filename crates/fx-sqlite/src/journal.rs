//! Undoes an unfinished write in a copy of its database (<https://sqlite.org/fileformat2.html#the_rollback_journal>).
//!
//! Until a write commits, its journal holds each changed page as it was before. A power cut leaves
//! the journal behind, and the database half old and half new.

use crate::snapshot::word;

const MARK: [u8; 8] = [0xd9, 0xd5, 0x05, 0xf9, 0x20, 0xa1, 0x63, 0xd7];
const HEADER_BYTES: usize = 28;

/// Puts the old pages back. Returns false for a journal with nothing to undo: a commit wipes the mark.
pub fn roll_back(journal: &[u8], database: &mut Vec<u8>) -> bool {
    let header_at = |offset: usize| journal.get(offset..)?.get(..HEADER_BYTES).filter(|head| head.starts_with(&MARK));
    let Some(first) = header_at(0) else { return false };
    let [pages, sector_size, page_size] = [16, 20, 24].map(|offset| word(first, offset) as usize);
    let is_size = |size: usize, least: usize| size.is_power_of_two() && (least..=65_536).contains(&size);
    if !is_size(sector_size, 32) || !is_size(page_size, 512) {
        return false;
    }
    database.truncate(pages.saturating_mul(page_size));

    // Each flush starts a new segment: a header that fills a sector, then its count of records.
    let mut offset = 0;
    while let Some(header) = header_at(offset) {
        offset += sector_size;
        for _ in 0..word(header, 8) {
            // A torn record was never flushed, so its page in the database is still the old one.
            let record = journal.get(offset..offset + page_size + 8);
            let Some((index, page)) = record.and_then(|record| old_page(record, word(header, 12))) else { return true };
            if let Some(place) = database.chunks_exact_mut(page_size).nth(index) {
                place.copy_from_slice(page);
            }
            offset += page_size + 8;
        }
        offset = offset.next_multiple_of(sector_size);
    }
    true
}

/// A record is a page's number, its bytes, and the sum of every 200th of them from the end.
fn old_page(record: &[u8], nonce: u32) -> Option<(usize, &[u8])> {
    let page = &record[4..record.len() - 4];
    let sum = page.iter().rev().skip(199).step_by(200).fold(nonce, |sum, &byte| sum.wrapping_add(byte.into()));
    let index = word(record, 0).checked_sub(1)? as usize;
    (sum == word(record, record.len() - 4)).then_some((index, page))
}
