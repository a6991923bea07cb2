//! Keeping text from a file from driving the terminal.

use std::borrow::Cow;
use std::fmt::Write as _;
use std::io::{self, Write};

/// `text` on one line, with every character that a terminal would obey spelled as JSON spells it.
pub fn escape(text: &str) -> Cow<'_, str> {
    escape_where(text, is_active)
}

/// Escapes all that is written through it but line feeds and tabs. JSON stays JSON of the same value.
pub struct Escaping<W> {
    out: W,
    /// The start of a character whose end is in the next write.
    pending: Vec<u8>,
}

impl<W> Escaping<W> {
    /// Wraps `out`.
    pub fn new(out: W) -> Self {
        Self { out, pending: Vec::new() }
    }
}

impl<W: Write> Write for Escaping<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.pending.extend_from_slice(bytes);
        let whole = match std::str::from_utf8(&self.pending) {
            Err(error) if error.error_len().is_none() => error.valid_up_to(),
            _ => self.pending.len(),
        };
        let text = String::from_utf8_lossy(&self.pending[..whole]);
        self.out
            .write_all(escape_where(&text, |letter| is_active(letter) && !matches!(letter, '\n' | '\t')).as_bytes())?;
        self.pending.drain(..whole);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

/// Control characters, line separators, and the overrides that reorder the text around them.
fn is_active(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn escape_where(text: &str, must_escape: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.chars().any(&must_escape) {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len() + 8);
    for letter in text.chars() {
        match letter {
            _ if !must_escape(letter) => escaped.push(letter),
            '\n' | '\r' | '\t' => escaped.extend(letter.escape_default()),
            _ => _ = write!(escaped, "\\u{:04x}", u32::from(letter)),
        }
    }
    escaped.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_character_split_between_writes_is_still_seen() {
        let mut out = Escaping::new(Vec::new());
        for byte in "é\u{9b}2J\u{202e}\x1b\r\n".bytes() {
            out.write_all(&[byte]).unwrap();
        }
        assert_eq!(String::from_utf8(out.out).unwrap(), "é\\u009b2J\\u202e\\u001b\\r\n");
    }
}
