//! Reading JSON from a stream, a piece at a time.

use std::io::Read;

use fx_core::node::syntax::{Cursor, Fault};
use fx_core::plugin::{Guard, Text};
use fx_core::{Error, Result};

use crate::{asides, damage};

const SMALLEST_FILL: usize = 16 << 10;
const USUAL_FILL: usize = 256 << 10;

/// The stretch of a file's text that is being read.
pub(crate) struct Window<'a> {
    text: &'a Text,
    guard: &'a Guard,
    reader: Box<dyn Read + Send>,
    buffer: String,
    /// Bytes on their way into `buffer`. Between fills, the start of a character that the last one cut.
    incoming: Vec<u8>,
    /// Where `buffer` starts in the text, and how much of it has been read.
    offset: u64,
    read: usize,
    is_at_end: bool,
}

impl<'a> Window<'a> {
    pub(crate) fn new(text: &'a Text, guard: &'a Guard) -> Self {
        let (buffer, incoming) = Default::default();
        Self { text, guard, reader: text.reader(), buffer, incoming, offset: 0, read: 0, is_at_end: false }
    }

    pub(crate) fn position(&self) -> u64 {
        self.offset + self.read as u64
    }

    /// At the top level: steps over white space and asides, and says whether anything follows.
    pub(crate) fn skip_to_value(&mut self) -> Result<bool> {
        while self.peek()?.is_some_and(asides::may_start_with) {
            let mut cursor = Cursor::new(&self.buffer[self.read..]);
            match asides::skip_one(&mut cursor, self.is_at_end) {
                Ok(()) => self.read += cursor.position(),
                Err(Fault::End) if !self.is_at_end => self.fill()?,
                Err(_) => break,
            }
        }
        Ok(self.peek()?.is_some())
    }

    /// Steps over white space and shows the byte after it.
    #[inline]
    fn peek(&mut self) -> Result<Option<u8>> {
        loop {
            let mut cursor = Cursor::new(&self.buffer[self.read..]);
            let byte = cursor.peek().ok();
            self.read += cursor.position();
            if byte.is_some() || self.is_at_end {
                return Ok(byte);
            }
            self.fill()?;
        }
    }

    /// Runs `step` on the text ahead, and again with more text for as long as it runs into the end.
    pub(crate) fn read<T>(&mut self, mut step: impl FnMut(&mut Cursor<'_>) -> Result<T, Fault>) -> Result<T> {
        self.peek()?;
        loop {
            let mut cursor = Cursor::new(&self.buffer[self.read..]);
            match step(&mut cursor) {
                // The next piece may hold more digits of a number.
                Ok(_) if !self.is_at_end && damage::may_be_cut(&cursor) => self.fill()?,
                Err(Fault::End) if !self.is_at_end => self.fill()?,
                Ok(value) => {
                    self.read += cursor.position();
                    return Ok(value);
                }
                Err(fault) => {
                    let offset = self.position() + cursor.position() as u64;
                    return Err(damage::describe(fault, offset, cursor.since(0), self.text, self.guard));
                }
            }
        }
    }

    /// At least doubles the unread text, so that the retries on one long value stay linear.
    fn fill(&mut self) -> Result<()> {
        self.buffer.drain(..self.read);
        self.offset += std::mem::take(&mut self.read) as u64;
        self.guard.check_time()?;
        // An item is held whole. It may be twice the largest value, which leaves that room for its escapes.
        self.guard.check_value_size(self.buffer.len() / 2)?;

        let wanted = (self.offset as usize).clamp(SMALLEST_FILL, USUAL_FILL).max(self.buffer.len());
        self.is_at_end = (&mut self.reader).take(wanted as u64).read_to_end(&mut self.incoming)? < wanted;
        let whole = whole_characters(&self.incoming);
        self.buffer.push_str(whole);
        self.incoming.drain(..whole.len());
        if self.incoming.len() >= if self.is_at_end { 1 } else { char::MAX.len_utf8() } {
            return Err(Error::damaged(format!("byte {} is not UTF-8", self.offset + self.buffer.len() as u64)));
        }
        Ok(())
    }
}

/// The longest start of `bytes` that is UTF-8.
pub(crate) fn whole_characters(bytes: &[u8]) -> &str {
    simdutf8::compat::from_utf8(bytes)
        .or_else(|error| simdutf8::compat::from_utf8(&bytes[..error.valid_up_to()]))
        .unwrap_or_default()
}
