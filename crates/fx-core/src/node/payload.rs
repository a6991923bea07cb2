//! A node's input, read in place.
//!
//! No tree is built. The text is checked once, and a value is a range of it, so key order and the
//! digits of numbers survive. The check notes where each long value ends, and from then on stepping
//! over a 100 MB file costs one look-up.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;

use super::syntax::{Cursor, Fault, Token, unescape};
use crate::limits::Guard;
use crate::{CancelToken, Error, ErrorKind, Limits, Result};

const LONG_VALUE: usize = 4 << 10;

/// One well-formed JSON document, borrowed.
pub struct Payload<'a> {
    text: &'a str,
    /// The end of each long value, by its start.
    long_values: HashMap<usize, usize>,
}

impl<'a> Payload<'a> {
    /// Checks that `bytes` are one JSON value in UTF-8, nested no deeper than the limit. No bytes at all are `null`.
    pub fn parse(bytes: &'a [u8], limits: &Limits) -> Result<Self> {
        let malformed = |cause: &dyn fmt::Display, at: usize| {
            Error::new(ErrorKind::Input, format!("the payload is not JSON: {cause} at byte {}", at + 1))
                .with_hint(r#"pass one JSON value in UTF-8, such as {"result": "..."}"#)
        };
        let whole =
            simdutf8::compat::from_utf8(bytes).map_err(|error| malformed(&"it is not UTF-8", error.valid_up_to()))?;
        let unpadded = whole.trim_start_matches('\u{feff}').trim_ascii_start();
        let text = if unpadded.is_empty() { "null" } else { unpadded.trim_ascii_end() };

        let (mut cursor, mut long_values) = (Cursor::new(text), HashMap::new());
        let checked = cursor.skip_value_with(limits.max_depth, |token, range| {
            if range.len() >= LONG_VALUE {
                long_values.insert(range.start, range.end);
            }
            if token == Token::NotFinite { Err(Fault::Value) } else { Ok(()) }
        });
        let at = whole.len() - unpadded.len() + cursor.position();
        match checked {
            Ok(()) if cursor.position() == text.len() => Ok(Self { text, long_values }),
            Ok(()) => Err(malformed(&"more text follows the value that ends", at - 1)),
            Err(Fault::TooDeep) => {
                let too_deep = Guard::new(limits.clone(), None, CancelToken::new()).check_depth(usize::MAX);
                Err(too_deep.err().unwrap_or_else(|| malformed(&Fault::TooDeep, at)))
            }
            Err(fault) => Err(malformed(&fault, at)),
        }
    }

    /// The whole document.
    pub fn root(&self) -> RawJson<'_> {
        RawJson { payload: self, start: 0, end: self.text.len() }
    }

    /// The value that comes next, which `cursor` then stands after. `None` at a closing bracket.
    fn next_value(&self, cursor: &mut Cursor<'_>) -> Option<RawJson<'_>> {
        if matches!(cursor.peek().ok()?, b',' | b':') {
            cursor.advance(1);
            cursor.peek().ok()?;
        }
        let start = cursor.position();
        match self.long_values.get(&start) {
            Some(end) => cursor.advance(end - start),
            None => cursor.skip_value(usize::MAX).ok()?,
        }
        Some(RawJson { payload: self, start, end: cursor.position() })
    }
}

impl fmt::Debug for Payload<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Payload").field("len", &self.text.len()).finish_non_exhaustive()
    }
}

/// One value of a [`Payload`], as it was written.
#[derive(Clone, Copy, Debug)]
pub struct RawJson<'a> {
    payload: &'a Payload<'a>,
    start: usize,
    end: usize,
}

/// The six kinds of JSON value. It displays in words that can follow "is".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JsonKind {
    /// `null`
    Null,
    /// `true` or `false`
    Bool,
    /// A number.
    Number,
    /// A string.
    String,
    /// A list.
    Array,
    /// An object.
    Object,
}

impl<'a> RawJson<'a> {
    /// What kind of value it is.
    pub fn kind(self) -> JsonKind {
        match self.payload.text.as_bytes()[self.start] {
            b'n' => JsonKind::Null,
            b't' | b'f' => JsonKind::Bool,
            b'"' => JsonKind::String,
            b'[' => JsonKind::Array,
            b'{' => JsonKind::Object,
            _ => JsonKind::Number,
        }
    }

    /// Its JSON text: the digits of a number, a string with its quotes, an object with its white space.
    pub fn json(self) -> &'a str {
        &self.payload.text[self.start..self.end]
    }

    /// The text of a string, copied only if it has escapes. `None` for any other value.
    pub fn as_str(self) -> Option<Cow<'a, str>> {
        let inner = self.json().strip_prefix('"')?.strip_suffix('"')?;
        if memchr::memchr(b'\\', inner.as_bytes()).is_none() {
            return Some(inner.into());
        }
        let mut text = String::with_capacity(inner.len());
        unescape(inner, &mut text);
        Some(text.into())
    }

    /// The value as a cell shows it: a string's text, nothing for null, and compact JSON for the rest.
    pub fn to_text(self) -> Cow<'a, str> {
        match self.kind() {
            JsonKind::Null => "".into(),
            JsonKind::Array | JsonKind::Object => super::syntax::compact(self.json()).collect::<String>().into(),
            _ => self.as_str().unwrap_or(self.json().into()),
        }
    }

    /// The value of an object's key: the last one, if the key is repeated.
    pub fn get(self, key: &str) -> Option<Self> {
        self.members().filter(|(name, _)| name == key).last().map(|(_, value)| value)
    }

    /// An object's keys and values, in order. Any other value has none.
    pub fn members(self) -> impl Iterator<Item = (Cow<'a, str>, Self)> {
        self.raw_members().filter_map(|(key, value)| Some((key.as_str()?, value)))
    }

    /// A list's values, in order. Any other value has none.
    pub fn items(self) -> impl Iterator<Item = Self> {
        self.children(JsonKind::Array)
    }

    pub(super) fn raw_members(self) -> impl Iterator<Item = (Self, Self)> {
        let mut children = self.children(JsonKind::Object);
        std::iter::from_fn(move || Some((children.next()?, children.next()?)))
    }

    fn children(self, of: JsonKind) -> impl Iterator<Item = Self> {
        let mut cursor = Cursor::new(&self.payload.text[..self.end]);
        cursor.advance(if self.kind() == of { self.start + 1 } else { self.end });
        std::iter::from_fn(move || self.payload.next_value(&mut cursor))
    }
}

impl fmt::Display for JsonKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Null => "null",
            Self::Bool => "a boolean",
            Self::Number => "a number",
            Self::String => "text",
            Self::Array => "a list",
            Self::Object => "an object",
        })
    }
}
