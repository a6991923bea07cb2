//! From text to tokens, and from tokens to elements.

use std::borrow::Cow;

use memchr::memmem;

use super::bytes::{WIDTH, Window, before_first, find, same, skip_indentation, skip_space};
use super::tag::{Attributes, Leaf, Name, Tag};
use super::text::{RawText, Spelling};
use super::{Stop, malformed};
use crate::error::abbreviate;
use crate::plugin::Part;
use crate::{Error, Result};

/// A cursor over XML text. A copy of it is a bookmark.
#[derive(Clone, Copy, Debug)]
pub struct Tokenizer<'a> {
    text: &'a str,
    text_offset: u64,
    position: usize,
    is_last: bool,
}

/// One piece of a document.
#[derive(Clone, Copy, Debug)]
pub enum Token<'a> {
    /// `<name ...>` or `<name .../>`. No [`Token::End`] follows the second.
    Start(Tag<'a>),
    /// `</name>`, with the name as written. [`local_name`](super::local_name) takes its prefix off.
    End(&'a str),
    /// Text up to the next `<`, or the content of a CDATA section.
    Text(RawText<'a>),
    /// `<!-- ... -->`
    Comment,
    /// What stands between `<?` and `?>`.
    Instruction(&'a str),
    /// What stands between `<!DOCTYPE` and its `>`.
    Doctype(&'a str),
}

impl<'a> Tokenizer<'a> {
    /// Starts on a whole document.
    pub fn new(text: &'a str) -> Self {
        Self::at(text, 0, true)
    }

    /// Starts on text that lies `offset` bytes into its document. Errors count from the document's top.
    pub(super) fn at(text: &'a str, offset: u64, is_last: bool) -> Self {
        Self { text, text_offset: offset, position: 0, is_last }
    }

    /// Starts on one part of a stream.
    pub fn of_part(part: &Part<'a>) -> Result<Self> {
        Ok(Self::at(part.text()?, part.span.start, part.is_last))
    }

    /// The same cursor, for a stream that itself starts `offset` bytes into the document.
    #[must_use]
    pub fn shifted(self, offset: u64) -> Self {
        Self { text_offset: self.text_offset + offset, ..self }
    }

    /// Where the cursor is in the document.
    #[inline]
    pub fn offset(&self) -> u64 {
        self.text_offset + self.position as u64
    }

    /// The text that has not been read.
    #[inline]
    pub fn rest(&self) -> &'a str {
        &self.text[self.position..]
    }

    /// Whether all of the document has been read, and not just all of this text.
    pub fn is_at_end(&self) -> bool {
        self.is_last && self.position == self.text.len()
    }

    /// Steps over `literal` if it comes next: a short cut through markup that is usually spelled one way.
    #[inline(always)]
    pub fn eat(&mut self, literal: &str) -> bool {
        let next = self.text.as_bytes().get(self.position..self.position + literal.len());
        let is_next = next.is_some_and(|next| same(next, literal.as_bytes()));
        if is_next {
            self.position += literal.len();
        }
        is_next
    }

    /// As [`Tokenizer::eat`] for `before`, some text, and `after`, which starts with a quote or a `<`.
    /// Gives the text, unless it holds a reference, a tab or a line end. Then the cursor stays.
    #[inline(always)]
    pub fn eat_between(&mut self, before: &str, after: &str) -> Option<&'a str> {
        let (mut ahead, stop) = (*self, *after.as_bytes().first()?);
        let start = ahead.eat(before).then_some(ahead.position)?;
        let (end, _) = find(self.text.as_bytes(), start, |w| w.equal(stop) | w.equal(b'&') | w.at_most(b'\r'), |_| 0)?;
        ahead.position = end;
        self.position = ahead.eat(after).then_some(ahead.position)?;
        self.text.get(start..end)
    }

    /// Steps over `count` bytes of [`Tokenizer::rest`] that the caller has read itself.
    #[inline]
    pub fn advance(&mut self, count: usize) {
        self.position += count;
    }

    /// Steps over white space.
    #[inline(always)]
    pub fn skip_space(&mut self) {
        self.position = skip_space(self.text.as_bytes(), self.position);
    }

    /// The next token. If there is none, or only the start of one, the cursor stays.
    /// Text is a token only once the `<` after it is in sight.
    #[inline(always)]
    pub fn token(&mut self) -> Result<Token<'a>, Stop> {
        match self.text.as_bytes()[self.position..] {
            [b'<', b'/', ..] => self.end_tag().map(Token::End),
            [b'<', b'!' | b'?', ..] => {
                let (token, length) = declaration(self.rest(), self.offset())?;
                self.position += length;
                Ok(token)
            }
            [b'<', ..] => self.start_tag().map(Token::Start),
            _ => self.characters().map(Token::Text),
        }
    }

    /// The next start tag, which at the top of a document is its root. An end tag before it is an error.
    pub fn root(&mut self) -> Result<Tag<'a>, Stop> {
        loop {
            match self.token()? {
                Token::Start(tag) => return Ok(tag),
                Token::End(name) => return Err(self.unexpected_end(name, None).into()),
                _ => {}
            }
        }
    }

    /// The next child element of `parent`, or `None` once its end is read. Text between children is passed over.
    ///
    /// Read each child to its end, with this method, [`Tokenizer::text`] or [`Tokenizer::skip`], before the next.
    #[inline(always)]
    pub fn child(&mut self, parent: &Tag<'_>) -> Result<Option<Tag<'a>>, Stop> {
        if parent.is_empty() {
            return Ok(None);
        }
        loop {
            self.skip_space();
            if self.eat_end(parent.qualified_name()) {
                return Ok(None);
            }
            match self.token()? {
                Token::Start(tag) => return Ok(Some(tag)),
                Token::End(name) => return self.check_end(name, parent).map(|()| None),
                _ => {}
            }
        }
    }

    /// Reads to the end of the element that `tag` has just opened, and gives all the text in it, at any depth.
    #[inline(always)]
    pub fn text(&mut self, tag: &Tag<'_>) -> Result<Cow<'a, str>, Stop> {
        if let Some(text) = self.leaf(tag) {
            return Ok(text.resolve());
        }
        let mut joined = String::new();
        self.descend(tag, |text| joined.push_str(&text.resolve()))?;
        Ok(Cow::Owned(joined))
    }

    /// Reads to the end of the element that `tag` has just opened.
    #[inline(always)]
    pub fn skip(&mut self, tag: &Tag<'_>) -> Result<(), Stop> {
        if self.leaf(tag).is_some() { Ok(()) } else { self.descend(tag, |_| {}) }
    }

    /// As [`Tokenizer::text`] for an element that holds one run of text or nothing. For any other the cursor stays.
    #[inline(always)]
    pub fn leaf(&mut self, tag: &Tag<'_>) -> Option<RawText<'a>> {
        if tag.is_empty() {
            return Some(RawText::EMPTY);
        }
        let mut ahead = *self;
        let text = ahead.characters().ok()?;
        ahead.eat_end(tag.qualified_name()).then(|| {
            self.position = ahead.position;
            text
        })
    }

    /// A short cut through `<name>text</name>` or `<name/>`, and the white space after it: checking
    /// a name is cheaper than finding one. For anything else, and near the end of the text, the cursor stays.
    #[inline(always)]
    pub fn expected_leaf(&mut self, leaf: &Leaf) -> Option<RawText<'a>> {
        let (bytes, mut ahead) = (self.text.as_bytes(), *self);
        leaf.start.is_at(bytes, ahead.position).then(|| ahead.advance(leaf.name_length + 1))?;
        let mut text = RawText::EMPTY;
        if ahead.eat(">") {
            text = ahead.characters().ok()?;
            leaf.end.is_at(bytes, ahead.position).then(|| ahead.advance(leaf.name_length + 3))?;
        } else if !ahead.eat("/>") {
            return None;
        }
        self.position = skip_indentation(bytes, ahead.position);
        Some(text)
    }

    /// Calls `step` until it returns `false`, and says whether it did. White space between steps is passed over.
    ///
    /// If the text runs out first, the cursor goes back to where the unfinished step began, so
    /// [`Tokenizer::rest`] is what to carry. A step must therefore bear being run again.
    #[inline(always)]
    pub fn steps(&mut self, mut step: impl FnMut(&mut Self) -> Result<bool, Stop>) -> Result<bool> {
        loop {
            self.skip_space();
            let start = self.position;
            match step(self) {
                Ok(true) => {}
                Ok(false) => return Ok(true),
                Err(Stop::Failed(error)) => return Err(error),
                Err(Stop::Incomplete) => {
                    self.position = start;
                    return Ok(false);
                }
            }
        }
    }

    /// The error for the end tag just read, which should have closed `open`.
    #[cold]
    pub fn unexpected_end(self, name: &str, open: Option<&str>) -> Error {
        let start = self.text[..self.position].rfind('<').unwrap_or(0);
        let fault = match open {
            Some(open) => format!("</{}> stands where </{}> should", abbreviate(name), abbreviate(open)),
            None => format!("</{}> closes nothing", abbreviate(name)),
        };
        malformed(self.text_offset + start as u64, fault)
    }

    #[inline(always)]
    fn check_end(&self, name: &str, open: &Tag<'_>) -> Result<(), Stop> {
        if open.is(name) { Ok(()) } else { Err(self.unexpected_end(name, Some(open.qualified_name())).into()) }
    }

    /// Inner tags are counted and not matched, so no nesting costs memory.
    fn descend(&mut self, tag: &Tag<'_>, mut visit: impl FnMut(RawText<'a>)) -> Result<(), Stop> {
        let mut depth = 0_usize;
        loop {
            match self.token()? {
                Token::Start(inner) => depth += usize::from(!inner.is_empty()),
                Token::End(name) if depth == 0 => return self.check_end(name, tag),
                Token::End(_) => depth -= 1,
                Token::Text(text) => visit(text),
                _ => {}
            }
        }
    }

    #[inline(always)]
    fn eat_end(&mut self, name: &str) -> bool {
        let end = self.position + name.len() + 3;
        let next = self.text.as_bytes().get(self.position..end);
        let is_next = matches!(next, Some([b'<', b'/', written @ .., b'>']) if same(written, name.as_bytes()));
        if is_next {
            self.position = end;
        }
        is_next
    }

    #[inline(always)]
    fn characters(&mut self) -> Result<RawText<'a>, Stop> {
        let found = find(self.text.as_bytes(), self.position, |w| w.equal(b'<'), |w| w.equal(b'&') | w.equal(b'\r'));
        let (end, is_escaped) = found.ok_or(Stop::Incomplete)?;
        let raw = &self.text[self.position..end];
        self.position = end;
        Ok(RawText { raw, spelling: if is_escaped { Spelling::Content } else { Spelling::Plain } })
    }

    #[inline(always)]
    fn start_tag(&mut self) -> Result<Tag<'a>, Stop> {
        let bytes = self.text.as_bytes();
        let name = Name::at(self.text, self.position + 1).ok_or(Stop::Incomplete)?;
        let name_end = self.position + 1 + name.qualified.len();
        let close = match bytes[name_end] {
            _ if name.qualified.is_empty() => None,
            b'>' => Some(name_end),
            b'/' | ..=b' ' => Some(tag_close(bytes, name_end).ok_or(Stop::Incomplete)?),
            _ => None,
        };
        let close = close.ok_or_else(|| malformed(self.offset(), "a < starts no tag; as text it is written &lt;"))?;
        let is_empty = bytes[close - 1] == b'/';
        let end = close - usize::from(is_empty);
        self.position = close + 1;
        let attributes = Attributes { text: self.text, text_offset: self.text_offset, position: name_end, end };
        Ok(Tag { name, attributes, is_empty })
    }

    #[inline(always)]
    fn end_tag(&mut self) -> Result<&'a str, Stop> {
        let name = Name::at(self.text, self.position + 2).ok_or(Stop::Incomplete)?.qualified;
        let close = skip_space(self.text.as_bytes(), self.position + 2 + name.len());
        if *self.text.as_bytes().get(close).ok_or(Stop::Incomplete)? != b'>' || name.is_empty() {
            return Err(malformed(self.offset(), "an end tag is not written as </name>").into());
        }
        self.position = close + 1;
        Ok(name)
    }
}

/// The `>` that closes a tag. It is the first, if the quotes before that are all double and pair up.
#[inline(always)]
fn tag_close(bytes: &[u8], start: usize) -> Option<usize> {
    let (mut position, mut doubles, mut singles) = (start, 0, 0);
    while position < bytes.len() {
        let window = Window::at(bytes, position);
        let closes = window.equal(b'>');
        doubles ^= window.equal(b'"') & before_first(closes);
        singles |= window.equal(b'\'') & before_first(closes);
        if closes != 0 {
            let is_outside = singles == 0 && doubles.count_ones() % 2 == 0;
            return if is_outside { Some(position + closes.trailing_zeros() as usize) } else { unquoted(bytes, start) };
        }
        position += WIDTH;
    }
    None
}

/// The first `>` outside quotes.
fn unquoted(bytes: &[u8], mut position: usize) -> Option<usize> {
    loop {
        position += memchr::memchr3(b'>', b'"', b'\'', &bytes[position..])?;
        if bytes[position] == b'>' {
            return Some(position);
        }
        position += memchr::memchr(bytes[position], &bytes[position + 1..])? + 2;
    }
}

/// The token at the start of `text`, which starts with `<!` or `<?`, and its length.
#[inline(never)]
fn declaration(text: &str, offset: u64) -> Result<(Token<'_>, usize), Stop> {
    const LONGEST_OPENING: usize = "<![CDATA[".len();
    if text.starts_with("<?") {
        between(text, "<?", "?>").map(|(inner, length)| (Token::Instruction(inner), length))
    } else if text.starts_with("<!--") {
        between(text, "<!--", "-->").map(|(_, length)| (Token::Comment, length))
    } else if text.starts_with("<![CDATA[") {
        let (raw, length) = between(text, "<![CDATA[", "]]>")?;
        let spelling = if raw.contains('\r') { Spelling::CData } else { Spelling::Plain };
        Ok((Token::Text(RawText { raw, spelling }), length))
    } else if text.len() < LONGEST_OPENING {
        Err(Stop::Incomplete)
    } else if text.as_bytes()[..LONGEST_OPENING].eq_ignore_ascii_case(b"<!DOCTYPE") {
        doctype_close(text).map(|close| (Token::Doctype(&text[LONGEST_OPENING..close]), close + 1))
    } else {
        Err(malformed(offset, "<! starts no comment, CDATA section or DOCTYPE").into())
    }
}

/// What stands between `open`, with which `text` starts, and the next `close`; and the length of all three.
fn between<'a>(text: &'a str, open: &str, close: &str) -> Result<(&'a str, usize), Stop> {
    let inner = &text[open.len()..];
    let length = memmem::find(inner.as_bytes(), close.as_bytes()).ok_or(Stop::Incomplete)?;
    Ok((&inner[..length], open.len() + length + close.len()))
}

/// The `>` that closes a DOCTYPE, past any declarations, literals and comments inside it.
fn doctype_close(text: &str) -> Result<usize, Stop> {
    let (mut position, mut depth) = (0, 0_usize);
    loop {
        position += match text.as_bytes()[position..] {
            [] => return Err(Stop::Incomplete),
            [b'"', ..] => between(&text[position..], "\"", "\"")?.1,
            [b'\'', ..] => between(&text[position..], "'", "'")?.1,
            [b'<', b'?', ..] => between(&text[position..], "<?", "?>")?.1,
            [b'<', b'!', b'-', b'-', ..] => between(&text[position..], "<!--", "-->")?.1,
            [b'>', ..] if depth == 1 => return Ok(position),
            [byte, ..] => {
                depth = depth + usize::from(byte == b'<') - usize::from(byte == b'>');
                1
            }
        };
    }
}
