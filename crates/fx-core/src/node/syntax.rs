//! The tokens of JSON, read in place, for payloads and for formats that hold JSON.
//!
//! serde_json is the reader of record, and a property test holds this to the same answers. It
//! is here because serde_json cannot start in the middle of a document or give a value's place,
//! and scans at a third of the speed. The one addition to RFC 8259 is the bare `NaN` and
//! `Infinity` that Python writes, which are tokens of their own for the caller to judge.

use std::fmt;
use std::ops::Range;

use wide::u8x16;

use crate::Value;
use crate::typing::short_number::Short;

/// A position in JSON text. After a [`Fault`] it stands at the offending byte.
#[derive(Clone, Copy, Debug)]
pub struct Cursor<'a> {
    text: &'a str,
    at: usize,
}

/// The kind of value that was just read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    /// `null`
    Null,
    /// `true`
    True,
    /// `false`
    False,
    /// A number.
    Number,
    /// `NaN`, `Infinity` or `-Infinity`.
    NotFinite,
    /// A string without escapes.
    String,
    /// A string that needs [`unescape`].
    EscapedString,
    /// A list or an object.
    Container,
}

/// Why text is not JSON. It displays as the cause in a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The text ends too early. More of it might put that right.
    End,
    /// No value starts here.
    Value,
    /// No key starts here.
    Key,
    /// No colon follows a key.
    Colon,
    /// Neither a comma nor the closing bracket follows a value.
    Comma,
    /// A backslash starts no escape.
    Escape,
    /// A string holds a raw line break or another control character.
    Control,
    /// The nesting passes the depth allowed.
    TooDeep,
}

impl<'a> Cursor<'a> {
    /// A cursor at the start of `text`.
    #[inline]
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0 }
    }

    /// The bytes read so far.
    #[inline(always)]
    pub fn position(&self) -> usize {
        self.at
    }

    /// The bytes not yet read.
    #[inline(always)]
    pub fn rest(&self) -> &'a [u8] {
        self.text.as_bytes().get(self.at..).unwrap_or_default()
    }

    /// The text from `start` up to the cursor.
    #[inline(always)]
    pub fn since(&self, start: usize) -> &'a str {
        &self.text[start..self.at]
    }

    /// Steps over `count` bytes.
    #[inline(always)]
    pub fn advance(&mut self, count: usize) {
        self.at += count;
    }

    /// Steps over white space and shows the byte after it.
    #[inline(always)]
    pub fn peek(&mut self) -> Result<u8, Fault> {
        loop {
            match self.byte()? {
                byte if byte > b' ' || !is_space(byte) => return Ok(byte),
                _ => self.at += 1,
            }
        }
    }

    /// Reads the value that starts at the cursor, unless it is a list or an object.
    ///
    /// A number that reaches the end of the text is complete as far as the cursor can tell.
    #[inline(always)]
    pub fn scalar(&mut self) -> Result<Token, Fault> {
        match self.byte()? {
            b'"' => self.string(),
            b'-' if self.rest().get(1) == Some(&b'I') => self.word(b"-Infinity", Token::NotFinite),
            b'-' | b'0'..=b'9' => self.number(),
            b'n' => self.word(b"null", Token::Null),
            b't' => self.word(b"true", Token::True),
            b'f' => self.word(b"false", Token::False),
            b'N' => self.word(b"NaN", Token::NotFinite),
            b'I' => self.word(b"Infinity", Token::NotFinite),
            _ => Err(Fault::Value),
        }
    }

    /// Reads and converts the number at the cursor in one step, if it is a short one without an exponent.
    /// Otherwise the cursor stays, for [`Cursor::scalar`].
    #[inline(always)]
    pub fn short_number(&mut self) -> Option<Value<'static>> {
        let bytes = self.text.as_bytes();
        // Digits, the point and the minus lie between `-` and `9`, and so does only the slash.
        let ahead = u8x16::from_array(*bytes.get(self.at..)?.first_chunk()?) - u8x16::splat(b'-');
        let length = ahead.simd_eq(ahead.min(u8x16::splat(b'9' - b'-'))).to_bitmask().trailing_ones() as usize;
        let end = self.at + length;
        let short = Short::parse(bytes.get(..end)?.last_chunk()?, length, b'.')?;
        if bytes.get(end)? | 0x20 == b'e' || length == 16 {
            return None;
        }
        self.at = end;
        Some(if short.places == 0 { Value::Int(short.digits) } else { Value::Float(short.value()) })
    }

    /// Reads a key and its colon. The key comes without quotes and still needs [`unescape`].
    #[inline]
    pub fn key(&mut self) -> Result<&'a str, Fault> {
        if self.peek()? != b'"' {
            return Err(Fault::Key);
        }
        let start = self.at;
        self.string()?;
        let key = &self.text[start + 1..self.at - 1];
        if self.peek()? != b':' {
            return Err(Fault::Colon);
        }
        self.at += 1;
        Ok(key)
    }

    /// Inside a list or an object: reads the comma before the next member and returns true, or reads
    /// the bracket `close` and returns false. No comma comes before the first member.
    #[inline(always)]
    pub fn has_next(&mut self, close: u8, is_first: bool) -> Result<bool, Fault> {
        let byte = self.peek()?;
        if byte != close && is_first {
            return Ok(true);
        }
        if byte != close && byte != b',' {
            return Err(Fault::Comma);
        }
        self.at += 1;
        Ok(byte == b',')
    }

    /// Checks and steps over the next value, which may nest `most_depth` levels.
    pub fn skip_value(&mut self, most_depth: usize) -> Result<(), Fault> {
        self.skip_value_with(most_depth, |_, _| Ok(()))
    }

    /// As [`Cursor::skip_value`], and shows `visit` each value as it ends, inner ones first.
    #[inline]
    pub fn skip_value_with(
        &mut self,
        most_depth: usize,
        mut visit: impl FnMut(Token, Range<usize>) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        // The start of the innermost open container, and of those around it. A flat one allocates nothing.
        let (mut open, mut outer) = (None, Vec::new());
        loop {
            let mut is_first = matches!(self.peek()?, b'[' | b'{');
            let start = self.at;
            if is_first {
                outer.extend(open.replace(start));
                if outer.len() >= most_depth {
                    return Err(Fault::TooDeep);
                }
                self.at += 1;
            } else {
                let token = self.scalar()?;
                visit(token, start..self.at).inspect_err(|_| self.at = start)?;
            }
            loop {
                let Some(start) = open else { return Ok(()) };
                let is_object = self.text.as_bytes()[start] == b'{';
                if self.has_next(if is_object { b'}' } else { b']' }, is_first)? {
                    if is_object {
                        self.key()?;
                    }
                    break;
                }
                visit(Token::Container, start..self.at)?;
                (open, is_first) = (outer.pop(), false);
            }
        }
    }

    #[inline(always)]
    fn byte(&self) -> Result<u8, Fault> {
        self.text.as_bytes().get(self.at).copied().ok_or(Fault::End)
    }

    #[inline(always)]
    fn string(&mut self) -> Result<Token, Fault> {
        let mut token = Token::String;
        self.at += 1;
        loop {
            self.at += plain_length(self.rest());
            match self.byte()? {
                b'"' => {
                    self.at += 1;
                    return Ok(token);
                }
                b'\\' => self.at += escape_length(self.rest())?,
                _ => return Err(Fault::Control),
            }
            token = Token::EscapedString;
        }
    }

    #[inline(always)]
    fn number(&mut self) -> Result<Token, Fault> {
        self.at += usize::from(self.byte() == Ok(b'-'));
        if self.byte() == Ok(b'0') {
            self.at += 1;
        } else {
            self.digits()?;
        }
        if self.byte() == Ok(b'.') {
            self.at += 1;
            self.digits()?;
        }
        if let Ok(b'e' | b'E') = self.byte() {
            self.at += 1;
            self.at += usize::from(matches!(self.byte(), Ok(b'+' | b'-')));
            self.digits()?;
        }
        Ok(Token::Number)
    }

    #[inline(always)]
    fn digits(&mut self) -> Result<(), Fault> {
        let count = run_length(self.rest(), |bytes| {
            let values = bytes - u8x16::splat(b'0');
            values.max(u8x16::splat(10)).simd_eq(values)
        });
        if count == 0 {
            return self.byte().and(Err(Fault::Value));
        }
        self.at += count;
        Ok(())
    }

    #[inline(always)]
    fn word<const LENGTH: usize>(&mut self, word: &[u8; LENGTH], token: Token) -> Result<Token, Fault> {
        if self.rest().first_chunk() != Some(word) {
            return Err(if word.starts_with(self.rest()) { Fault::End } else { Fault::Value });
        }
        self.at += LENGTH;
        Ok(token)
    }
}

/// The bytes before the first quote, backslash or control character.
#[inline(always)]
fn plain_length(bytes: &[u8]) -> usize {
    run_length(bytes, |bytes| {
        let is_control = bytes.min(u8x16::splat(0x1f)).simd_eq(bytes);
        is_control | bytes.simd_eq(u8x16::splat(b'"')) | bytes.simd_eq(u8x16::splat(b'\\'))
    })
}

/// The bytes before the first that `stops` marks, sixteen at a time. It must mark a zero byte.
#[inline(always)]
fn run_length(bytes: &[u8], stops: impl Fn(u8x16) -> u8x16) -> usize {
    let mut rest = bytes;
    while let Some((window, after)) = rest.split_first_chunk() {
        match stops(u8x16::from_array(*window)).to_bitmask() {
            0 => rest = after,
            marks => return bytes.len() - rest.len() + marks.trailing_zeros() as usize,
        }
    }
    bytes.len() - rest.len() + stops(padded(rest)).to_bitmask().trailing_zeros() as usize
}

#[cold]
fn padded(tail: &[u8]) -> u8x16 {
    let mut window = [0; 16];
    window[..tail.len()].copy_from_slice(tail);
    u8x16::from_array(window)
}

#[inline]
fn escape_length(escape: &[u8]) -> Result<usize, Fault> {
    match escape {
        [_, b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => Ok(2),
        [_, b'u', digits @ ..] if digits.iter().take(4).all(u8::is_ascii_hexdigit) => {
            if digits.len() >= 4 {
                Ok(6)
            } else {
                Err(Fault::End)
            }
        }
        [_] => Err(Fault::End),
        _ => Err(Fault::Escape),
    }
}

#[inline(always)]
fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\n' | b'\r' | b'\t')
}

/// Appends the text of a string that a [`Cursor`] has read, given without its quotes.
///
/// Returns false if it holds half of a surrogate pair, which is no character and becomes U+FFFD.
pub fn unescape(mut escaped: &str, out: &mut String) -> bool {
    let mut is_exact = true;
    loop {
        let (plain, escape) = escaped.split_at(memchr::memchr(b'\\', escaped.as_bytes()).unwrap_or(escaped.len()));
        out.push_str(plain);
        let (character, length) = match escape.as_bytes() {
            [_, b'u', ..] => {
                let unit = |at: usize| u16::from_str_radix(escape.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
                let character = char::decode_utf16([0, 6].into_iter().map_while(unit)).next().and_then(Result::ok);
                is_exact &= character.is_some();
                let character = character.unwrap_or(char::REPLACEMENT_CHARACTER);
                (character, 6 * character.len_utf16())
            }
            [_, b'b', ..] => ('\u{8}', 2),
            [_, b'f', ..] => ('\u{c}', 2),
            [_, b'n', ..] => ('\n', 2),
            [_, b'r', ..] => ('\r', 2),
            [_, b't', ..] => ('\t', 2),
            [_, itself, ..] => (char::from(*itself), 2),
            _ => return is_exact,
        };
        out.push(character);
        escaped = escape.get(length..).unwrap_or_default();
    }
}

/// The pieces of well-formed JSON between its white space. Joined, they are its compact form.
pub fn compact(json: &str) -> impl Iterator<Item = &str> {
    let mut cursor = Cursor::new(json);
    std::iter::from_fn(move || {
        cursor.peek().ok()?;
        let start = cursor.at;
        loop {
            match cursor.byte() {
                Ok(b'"') => drop(cursor.string()),
                Ok(byte) if !is_space(byte) => cursor.at += 1,
                _ => return Some(cursor.since(start)),
            }
        }
    })
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::End => "it is cut short",
            Self::Value => "expected a value",
            Self::Key => "expected a key in double quotes",
            Self::Colon => "expected a colon",
            Self::Comma => "expected a comma or the closing bracket",
            Self::Escape => "a backslash starts no escape",
            Self::Control => "a string holds a raw line break or control character",
            Self::TooDeep => "it is nested too deeply",
        })
    }
}
