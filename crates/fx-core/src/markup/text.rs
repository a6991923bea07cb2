//! Character data as written, and what it stands for.

use std::borrow::Cow;

use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::BytesRef;

/// Text between tags, a CDATA section or an attribute's value, as the document spells it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RawText<'a> {
    pub(super) raw: &'a str,
    pub(super) spelling: Spelling,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Spelling {
    /// It stands for itself.
    Plain,
    /// It may hold references and CRs.
    Content,
    /// The same, and its tabs and line ends stand for spaces.
    Attribute,
    /// It may hold CRs, and `&` is an ordinary character.
    CData,
}

impl<'a> RawText<'a> {
    pub(super) const EMPTY: Self = Self { raw: "", spelling: Spelling::Plain };

    /// The text as written.
    #[inline]
    pub fn raw(self) -> &'a str {
        self.raw
    }

    /// Whether it is known to stand for itself, as nearly all text does.
    #[inline]
    pub fn is_plain(self) -> bool {
        self.spelling == Spelling::Plain
    }

    /// Whether it is nothing but white space.
    #[inline]
    pub fn is_blank(self) -> bool {
        self.raw.bytes().all(|byte| byte <= b' ')
    }

    /// The text that it stands for, with every line end as LF. Character references and the five
    /// predefined entities are resolved; [`RawText::unresolved`] lists what stays as written.
    #[inline]
    pub fn resolve(self) -> Cow<'a, str> {
        if self.is_plain() { Cow::Borrowed(self.raw) } else { Cow::Owned(self.rewrite()) }
    }

    /// Each `&` that [`RawText::resolve`] leaves alone: its position in [`RawText::raw`], and the
    /// entity that it names, or `None` if it starts no valid reference.
    #[inline]
    pub fn unresolved(self) -> impl Iterator<Item = (usize, Option<&'a str>)> {
        let raw = if self.has_references() { self.raw } else { "" };
        raw.bytes().enumerate().filter(|(_, byte)| *byte == b'&').filter_map(move |(position, _)| match reference_name(
            &raw[position + 1..],
        ) {
            Some(name) if character(name).is_some() => None,
            name => Some((position, name.filter(|name| !name.starts_with('#')))),
        })
    }

    #[inline]
    fn has_references(self) -> bool {
        matches!(self.spelling, Spelling::Content | Spelling::Attribute)
    }

    fn rewrite(self) -> String {
        let in_attribute = self.spelling == Spelling::Attribute;
        let is_special = |byte| match byte {
            b'&' => self.has_references(),
            b'\n' | b'\t' => in_attribute,
            byte => byte == b'\r',
        };
        let (mut text, mut rest) = (String::with_capacity(self.raw.len()), self.raw);
        while let Some(position) = rest.bytes().position(is_special) {
            text.push_str(&rest[..position]);
            let (meaning, length) = match rest.as_bytes()[position..] {
                [b'&', ..] => reference_name(&rest[position + 1..])
                    .and_then(|name| Some((character(name)?, name.len() + 2)))
                    .unwrap_or(('&', 1)),
                [b'\r', b'\n', ..] => (if in_attribute { ' ' } else { '\n' }, 2),
                _ => (if in_attribute { ' ' } else { '\n' }, 1),
            };
            text.push(meaning);
            rest = &rest[position + length..];
        }
        text + rest
    }
}

/// What stands between an `&` and its `;`, given the text after the `&`.
fn reference_name(text: &str) -> Option<&str> {
    let in_name = |byte: u8| byte.is_ascii_alphanumeric() || !byte.is_ascii() || b"#_-.:".contains(&byte);
    let length = text.bytes().position(|byte| !in_name(byte))?;
    (length > 0 && text.as_bytes()[length] == b';').then(|| &text[..length])
}

fn character(name: &str) -> Option<char> {
    match resolve_xml_entity(name) {
        Some(text) => text.chars().next(),
        None => BytesRef::new(name).resolve_char_ref().ok()?,
    }
}
