//! Guessing where a record starts, from the bytes around it alone.
//!
//! Counting quotes from the top of the file would be serial, and one inch mark would spoil it. But most
//! quotes show by their neighbours whether they open or close a value, and the nearest such quote before
//! a line end says whether that line end is inside a value.

use memchr::memrchr;

use crate::lines::last_line_end;
use crate::parse::Dialect;

/// How far back to look for a quote. A longer value may cost a wrong guess.
const REACH: usize = 32 << 10;

/// The start of a record near the end of `bytes`.
pub(super) fn last_record_start(dialect: &Dialect, bytes: &[u8]) -> Option<usize> {
    let last_line_start = last_line_end(bytes)?;
    let &[quote] = dialect.quote.as_bytes() else { return Some(last_line_start) };
    let delimiter = dialect.delimiter.bytes().last().unwrap_or(b'\n');
    let is_boundary = |byte: u8| byte == delimiter || byte == b'\n' || byte == b'\r';
    let floor = last_line_start.saturating_sub(REACH);
    let (mut guess, mut end) = (last_line_start, last_line_start);
    while let Some(found) = bytes.get(floor..end).and_then(|window| memrchr(quote, window)) {
        let after = floor + found + 1;
        let run = bytes[floor..after].iter().rev().take_while(|&&byte| byte == quote).count();
        end = after - run;
        if run % 2 == 0 {
            continue;
        }
        if is_boundary(bytes[after]) {
            break;
        }
        if bytes[..end].iter().rev().find(|&&byte| byte != b' ').is_some_and(|&byte| is_boundary(byte)) {
            // This quote opens a value that is still open at the guess, so try the line end before it.
            let Some(line_start) = last_line_end(&bytes[..=end]) else { break };
            (guess, end) = (line_start, line_start);
        }
    }
    Some(guess)
}
