//! Applies a write-ahead log to a copy of its database (<https://sqlite.org/fileformat2.html#walformat>).

use std::collections::HashSet;

use fx_core::{Error, Result};

use crate::snapshot::word;

const LOG_HEADER_BYTES: usize = 32;
const FRAME_HEADER_BYTES: usize = 24;
/// Its last bit is set when checksums read words as big-endian.
const MAGIC: u32 = 0x377f_0682;
/// The page that starts here holds locks and is never written.
const LOCK_OFFSET: usize = 1 << 30;

/// Copies in the pages of every whole commit. Returns false for bytes that are no log of this database.
pub fn apply(log: &[u8], database: &mut Vec<u8>, page_size: usize) -> Result<bool> {
    // A checkpoint may leave the log empty.
    let Some((header, frames)) = log.split_first_chunk::<LOG_HEADER_BYTES>() else { return Ok(log.is_empty()) };
    let mut checksum = Checksum { sums: [0, 0], is_big_endian: word(header, 0) & 1 == 1 };
    checksum.add(&header[..24]);
    if word(header, 0) & !1 != MAGIC || word(header, 8) as usize != page_size || !checksum.matches(&header[24..]) {
        return Ok(false);
    }

    // The first frame with other salts or a wrong checksum is torn, or left over from before a checkpoint.
    let frames = frames.chunks_exact(FRAME_HEADER_BYTES + page_size).map(|frame| frame.split_at(FRAME_HEADER_BYTES));
    let valid = frames.clone().take_while(|(frame, page)| {
        checksum.add(&frame[..8]);
        checksum.add(page);
        word(frame, 0) > 0 && frame[8..16] == header[16..24] && checksum.matches(&frame[16..])
    });
    // A frame that ends a commit gives the database's new count of pages.
    let commits = valid.map(|(frame, _)| word(frame, 4) as usize).enumerate().filter(|&(_, pages)| pages > 0);
    let Some((last_frame, pages)) = commits.last() else { return Ok(true) };

    // A page in neither file would be zeros, which can read as values.
    let frames = frames.take(last_frame + 1);
    let logged: HashSet<_> = frames.clone().map(|(frame, _)| word(frame, 0) as usize - 1).collect();
    let is_missing = |index: &usize| !logged.contains(index) && *index != LOCK_OFFSET / page_size;
    if let Some(index) = (database.len() / page_size..pages).find(is_missing) {
        let number = index + 1;
        return Err(Error::damaged(format!("the database is cut short: neither it nor its log holds page {number}")));
    }
    database.reserve_exact((pages * page_size).saturating_sub(database.len()));
    database.resize(pages * page_size, 0);
    for (frame, page) in frames {
        if let Some(place) = database.chunks_exact_mut(page_size).nth(word(frame, 0) as usize - 1) {
            place.copy_from_slice(page);
        }
    }
    Ok(true)
}

/// It runs on from the header through every frame.
struct Checksum {
    sums: [u32; 2],
    is_big_endian: bool,
}

impl Checksum {
    fn add(&mut self, bytes: &[u8]) {
        let [first, second] = &mut self.sums;
        for pair in bytes.as_chunks::<8>().0 {
            let [left, right] =
                [word(pair, 0), word(pair, 4)].map(|word| if self.is_big_endian { word } else { word.swap_bytes() });
            *first = first.wrapping_add(left).wrapping_add(*second);
            *second = second.wrapping_add(right).wrapping_add(*first);
        }
    }

    fn matches(&self, stored: &[u8]) -> bool {
        self.sums == [word(stored, 0), word(stored, 4)]
    }
}
