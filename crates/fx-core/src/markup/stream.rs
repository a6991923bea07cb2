//! Documents that are never whole in memory.

use std::io::Read;

use super::tag::Name;
use super::{Stop, Tokenizer, cut_short, local_name, malformed};
use crate::Result;
use crate::plugin::Guard;

/// Small enough to stay in a core's cache.
const CHUNK_BYTES: usize = 128 << 10;

/// As [`Tokenizer::steps`], over all that `reader` gives, which is UTF-8. Returns the offset after the last step.
///
/// A stream that ends before `step` returns `false` is cut short. Only the text of one step is held
/// in memory, and it may not pass [`Guard::unpack_allowance`] or two values of the largest size.
#[inline(always)]
pub fn stream(
    mut reader: impl Read,
    guard: &Guard,
    mut step: impl FnMut(&mut Tokenizer<'_>) -> Result<bool, Stop>,
) -> Result<u64> {
    let (mut buffer, mut filled, mut offset) = (vec![0; CHUNK_BYTES / 16], 0, 0);
    loop {
        filled += crate::input::fill(&mut reader, &mut buffer[filled..])?;
        let is_last = filled < buffer.len();
        let mut xml = Tokenizer::at(whole_characters(&buffer[..filled], offset)?, offset, is_last);
        if xml.steps(&mut step)? {
            return Ok(xml.offset());
        }
        if is_last {
            return Err(cut_short(offset + filled as u64));
        }
        let used = (xml.offset() - offset) as usize;
        buffer.copy_within(used..filled, 0);
        (filled, offset) = (filled - used, offset + used as u64);
        guard.check_time()?;
        guard.check_value_size(filled / 2 + 1)?;
        guard.check_unpacked(filled as u64)?;
        // Doubling keeps the cost of reading a long step again linear.
        if buffer.len() < CHUNK_BYTES || filled > buffer.len() / 2 {
            buffer.resize(buffer.len() * 2, 0);
        }
    }
}

/// `bytes` as text, without a last character that is cut off.
fn whole_characters(bytes: &[u8], offset: u64) -> Result<&str> {
    match simdutf8::compat::from_utf8(bytes) {
        Ok(text) => Ok(text),
        Err(error) if error.error_len().is_none() => whole_characters(&bytes[..error.valid_up_to()], offset),
        Err(error) => Err(malformed(offset + error.valid_up_to() as u64, "the text is not UTF-8")),
    }
}

/// For [`Table::cut`](crate::plugin::Table::cut): where the last start tag with this local name begins.
/// It is a guess, since `bytes` may start anywhere and the tag may stand in a comment.
pub fn last_start_tag(bytes: &[u8], name: &str) -> Option<usize> {
    const LONGEST_PREFIX: usize = 64;
    memchr::memrchr_iter(b'<', bytes).find(|&start| {
        let after = &bytes[start + 1..bytes.len().min(start + name.len() + LONGEST_PREFIX)];
        let text = after.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        Name::at(text, 0).is_some_and(|found| local_name(found.qualified) == name)
    })
}
