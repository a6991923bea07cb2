//! A start tag and its attributes.

use std::borrow::Cow;

use super::bytes::{Pattern, WIDTH, Window, before_first, find, same, skip_space};
use super::malformed;
use super::text::{RawText, Spelling};
use crate::Result;

/// A start tag, or the one tag of an empty element.
#[derive(Clone, Copy, Debug)]
pub struct Tag<'a> {
    pub(super) name: Name<'a>,
    pub(super) attributes: Attributes<'a>,
    pub(super) is_empty: bool,
}

impl<'a> Tag<'a> {
    /// Its name without a prefix.
    #[inline(always)]
    pub fn name(&self) -> &'a str {
        self.name.local()
    }

    /// Its name as written.
    #[inline(always)]
    pub fn qualified_name(&self) -> &'a str {
        self.name.qualified
    }

    /// Whether it is written with this name. For a name that is no constant this is faster than `==`.
    #[inline(always)]
    pub fn is(&self, qualified_name: &str) -> bool {
        same(self.name.qualified.as_bytes(), qualified_name.as_bytes())
    }

    /// Whether it ends in `/>`, so that no content and no end tag follow.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.is_empty
    }

    /// Where its `<` is in the document.
    #[inline]
    pub fn offset(&self) -> u64 {
        self.attributes.offset() - self.name.qualified.len() as u64 - 1
    }

    /// Its attributes in order, namespace declarations included.
    #[inline(always)]
    pub fn attributes(&self) -> Attributes<'a> {
        self.attributes
    }

    /// The value of the first attribute with this local name that is no namespace declaration.
    pub fn get(&self, name: &str) -> Result<Option<Cow<'a, str>>> {
        for attribute in self.attributes {
            let attribute = attribute?;
            if attribute.name() == name && attribute.declared_prefix().is_none() {
                return Ok(Some(attribute.value.resolve()));
            }
        }
        Ok(None)
    }
}

/// The name of an element, prepared for [`Tokenizer::expected_leaf`](super::Tokenizer::expected_leaf).
#[derive(Clone, Copy, Debug)]
pub struct Leaf {
    pub(super) start: Pattern,
    pub(super) end: Pattern,
    pub(super) name_length: usize,
}

impl Leaf {
    /// `None` for a name that is too long for the short cut.
    pub fn named(qualified_name: &str) -> Option<Self> {
        let start = Pattern::new(format!("<{qualified_name}").as_bytes())?;
        let end = Pattern::new(format!("</{qualified_name}>").as_bytes())?;
        Some(Self { start, end, name_length: qualified_name.len() })
    }
}

/// One attribute of a [`Tag`].
#[derive(Clone, Copy, Debug)]
pub struct Attribute<'a> {
    name: Name<'a>,
    value: RawText<'a>,
}

impl<'a> Attribute<'a> {
    /// Its name without a prefix.
    #[inline(always)]
    pub fn name(&self) -> &'a str {
        self.name.local()
    }

    /// Its name as written.
    #[inline(always)]
    pub fn qualified_name(&self) -> &'a str {
        self.name.qualified
    }

    /// As [`Tag::is`].
    #[inline(always)]
    pub fn is(&self, qualified_name: &str) -> bool {
        same(self.name.qualified.as_bytes(), qualified_name.as_bytes())
    }

    /// Its value.
    #[inline(always)]
    pub fn value(&self) -> RawText<'a> {
        self.value
    }

    /// For a namespace declaration, the prefix that it declares. That of the default namespace is empty.
    #[inline]
    pub fn declared_prefix(&self) -> Option<&'a str> {
        let rest = self.name.qualified.strip_prefix("xmlns")?;
        if rest.is_empty() { Some(rest) } else { rest.strip_prefix(':') }
    }
}

/// The attributes of a [`Tag`], parsed one at a time. A malformed one is an error, and the last item.
#[derive(Clone, Copy, Debug)]
pub struct Attributes<'a> {
    /// All the tokenizer's text, so that a search can look at whole windows.
    pub(super) text: &'a str,
    pub(super) text_offset: u64,
    pub(super) position: usize,
    pub(super) end: usize,
}

impl<'a> Attributes<'a> {
    pub(super) fn new(text: &'a str, text_offset: u64) -> Self {
        Self { text, text_offset, position: 0, end: text.len() }
    }

    /// Where in the document the attribute last given ends, just past its closing quote.
    #[inline]
    pub fn offset(&self) -> u64 {
        self.text_offset + self.position as u64
    }

    #[inline(always)]
    fn parse(&mut self, start: usize) -> Option<Attribute<'a>> {
        let bytes = self.text.as_bytes();
        let name = Name::at(self.text, start)?;
        let mut open = start + name.qualified.len() + 1;
        if !matches!(bytes.get(open - 1..=open), Some(b"=\"")) {
            let equals = skip_space(bytes, open - 1);
            open = skip_space(bytes, equals + 1);
            if bytes.get(equals) != Some(&b'=') || !matches!(bytes.get(open), Some(b'"' | b'\'')) {
                return None;
            }
        }
        let quote = bytes[open];
        let (close, is_escaped) = find(bytes, open + 1, |w| w.equal(quote), |w| w.equal(b'&') | w.at_most(b'\r'))?;
        if close >= self.end || name.qualified.is_empty() {
            return None;
        }
        self.position = close + 1;
        let spelling = if is_escaped { Spelling::Attribute } else { Spelling::Plain };
        Some(Attribute { name, value: RawText { raw: &self.text[open + 1..close], spelling } })
    }
}

impl<'a> Iterator for Attributes<'a> {
    type Item = Result<Attribute<'a>>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        if self.position >= self.end {
            return None;
        }
        let start = skip_space(self.text.as_bytes(), self.position);
        if start >= self.end {
            return None;
        }
        Some(self.parse(start).ok_or_else(|| {
            self.position = self.end;
            malformed(self.text_offset + start as u64, "an attribute is not written as name=\"value\"")
        }))
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Name<'a> {
    pub qualified: &'a str,
    local_start: usize,
}

impl<'a> Name<'a> {
    /// The name that starts at `start`, which may be empty. `None` if the text ends first.
    #[inline(always)]
    pub fn at(text: &'a str, start: usize) -> Option<Self> {
        let (mut position, mut local_start) = (start, 0);
        while position < text.len() {
            let window = Window::at(text.as_bytes(), position);
            // Everything up to `'` is white space, a quote or other punctuation that no name holds.
            let ends = window.at_most(b'\'') | window.equal(b'/') | (window.at_most(b'>') ^ window.at_most(b';'));
            let colons = window.equal(b':') & before_first(ends);
            if colons != 0 {
                local_start = position - start + colons.ilog2() as usize + 1;
            }
            if ends != 0 {
                return Some(Self { qualified: &text[start..position + ends.trailing_zeros() as usize], local_start });
            }
            position += WIDTH;
        }
        None
    }

    #[inline(always)]
    fn local(self) -> &'a str {
        self.qualified.get(self.local_start..).unwrap_or_default()
    }
}

/// A name without its prefix.
#[inline]
pub fn local_name(qualified_name: &str) -> &str {
    qualified_name.bytes().rposition(|byte| byte == b':').map_or(qualified_name, |colon| &qualified_name[colon + 1..])
}
