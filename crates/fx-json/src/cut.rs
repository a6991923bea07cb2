//! Guessing where a record starts, in bytes from the middle of a file. A wrong guess only costs time.

use std::io::Read;

use fx_core::Result;
use fx_core::node::syntax::{Cursor, Fault};

use crate::asides;
use crate::locate::Framing;
use crate::window::whole_characters;

const SAMPLE_BYTES: u64 = 64 << 10;
const SHORTEST_REACH: usize = 2 << 10;

pub(crate) struct Cutter {
    framing: Framing,
    /// The bracket that opens the first record, if it has one.
    opening: Option<u8>,
    /// How far from the end to start looking, so as to pass a few records.
    reach: usize,
}

impl Cutter {
    pub(crate) fn new(framing: Framing, records: impl Read) -> Result<Self> {
        let mut sample = Vec::with_capacity(SAMPLE_BYTES as usize);
        records.take(SAMPLE_BYTES).read_to_end(&mut sample)?;
        let mut cursor = Cursor::new(asides::trim_start(whole_characters(&sample)));
        if framing == Framing::Lists && cursor.peek().is_ok() {
            cursor.advance(1);
        }
        let opening = cursor.peek().ok().filter(|byte| matches!(byte, b'{' | b'['));
        let reach = cursor.skip_value(usize::MAX).map_or(usize::MAX, |()| SHORTEST_REACH.max(4 * cursor.position()));
        Ok(Self { framing, opening, reach })
    }

    pub(crate) fn record_start(&self, bytes: &[u8]) -> Option<usize> {
        match (self.framing, self.opening) {
            (Framing::Lists, _) => self.in_list(bytes, self.reach).or_else(|| self.in_list(bytes, usize::MAX)),
            (Framing::Sequence, None) => memchr::memrchr(b'\n', bytes).map(|line_end| line_end + 1),
            // Inside a value, only a string can have a closing bracket right before an opening one.
            (Framing::Sequence, Some(opening)) => memchr::memrchr_iter(opening, bytes)
                .find(|&at| matches!(bytes[..at].trim_ascii_end(), [.., b'}' | b']' | asides::RECORD_SEPARATOR])),
        }
    }

    /// Reads items from a comma on. A closing bracket shows that they were those of a list inside
    /// a record, and the search goes on behind it. The items that last to the end are the outermost.
    fn in_list(&self, bytes: &[u8], reach: usize) -> Option<usize> {
        let from = bytes.len().saturating_sub(reach);
        let from = from + memchr::memchr(b',', &bytes[from..])?;
        let mut cursor = Cursor::new(whole_characters(&bytes[from..]));
        loop {
            cursor.advance(memchr::memchr(b',', cursor.rest())? + 1);
            let first = cursor.peek().ok()?;
            if self.opening.is_some_and(|opening| opening != first) {
                continue;
            }
            loop {
                let start = cursor.position();
                match cursor.skip_value(usize::MAX).and_then(|()| cursor.has_next(b']', false)) {
                    Ok(true) => {}
                    Err(Fault::End) => return Some(from + start),
                    Ok(false) | Err(_) => break,
                }
            }
        }
    }
}
