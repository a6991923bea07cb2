//! Turns text into a [`Tree`].
//!
//! html5ever reads the page, a few KiB at a time so that the limits are checked before its quadratic
//! cases get costly. Whenever it has just opened a table row, the faster [`RowScanner`] takes that
//! row and those after it for as long as they are plain. Such rows leave nothing behind in
//! html5ever's state, so it resumes as if it had read one empty row.

use std::cell::{Cell, OnceCell};

use fx_core::plugin::Guard;
use fx_core::{Error, ErrorKind, Result};
use html5ever::buffer_queue::BufferQueue;
use html5ever::interface::TreeSink;
use html5ever::tokenizer::{Tag, TagKind, Token, TokenSink, TokenSinkResult, Tokenizer, TokenizerOpts};
use html5ever::tree_builder::{TreeBuilder, TreeBuilderOpts};
use html5ever::{TokenizerResult, local_name};

use super::attribute_count::AttributeCount;
use super::builder::Builder;
use super::rows::{RowScanner, TakeRow};
use super::{NodeId, Tree};

const PIECE_BYTES: usize = 4 << 10;
const BYTES_BETWEEN_CHECKS: usize = 1 << 20;
const MOST_ATTRIBUTES: usize = 10_000;
/// A tree counts with 32 bits. This leaves room for one more piece, and for [`Tree::join_texts`].
const MOST_TREE_TEXT: usize = 1 << 30;

pub struct Parser<'a> {
    tokenizer: Tokenizer<Tokens<'a>>,
    queue: BufferQueue,
    attribute_count: AttributeCount,
    bytes_read: usize,
    take_row: Option<TakeRow<'a>>,
}

impl<'a> Parser<'a> {
    pub fn new(guard: &'a Guard) -> Self {
        let options = TreeBuilderOpts { scripting_enabled: false, ..Default::default() };
        let builder = TreeBuilder::new(Builder::new(guard), options);
        let tokens = Tokens {
            builder,
            is_forgiving: false,
            is_bare_rows: OnceCell::new(),
            is_xml: Cell::default(),
            has_ended: Cell::default(),
        };
        Self {
            // It would look for a byte-order mark at the start of every piece.
            tokenizer: Tokenizer::new(tokens, TokenizerOpts { discard_bom: false, ..Default::default() }),
            queue: BufferQueue::default(),
            attribute_count: AttributeCount::default(),
            bytes_read: 0,
            take_row: None,
        }
    }

    /// Keeps the tables that a browser would lose: rows with no `<table>` around them, as `sqlite3 -html`
    /// prints them, and all that follows an empty tag such as `<script/>` in a page that is not XHTML.
    pub fn forgiving(mut self) -> Self {
        self.tokenizer.sink.is_forgiving = true;
        self
    }

    /// Shows each plain row to `take_row` and then drops its content, so that a long table never
    /// stands in the tree as a whole. Other rows stay. No plain row holds a table.
    pub fn taking_rows(self, take_row: TakeRow<'a>) -> Self {
        Self { take_row: Some(take_row), ..self }
    }

    /// Reads the next stretch of the page, which may end anywhere.
    pub fn push(&mut self, mut text: &str) -> Result<()> {
        while !text.is_empty() {
            let piece = &text[..text.floor_char_boundary(PIECE_BYTES)];
            let Some(end) = end_of_row_tag(piece.as_bytes()) else {
                self.feed(piece)?;
                text = &text[piece.len()..];
                continue;
            };
            // What looks like a tag may be in a script or a comment. It is one if its `>` alone makes a row.
            self.feed(&text[..end])?;
            let known = self.builder().tree.borrow().node_count();
            self.feed(">")?;
            text = &text[end + 1..];
            if let Some(length) = self.scan_rows(known, &text[..text.floor_char_boundary(BYTES_BETWEEN_CHECKS)]) {
                self.bytes_read += length;
                self.feed("</tr>")?;
                text = &text[length..];
            }
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Tree> {
        self.builder().is_cut.set(!self.tokenizer.sink.has_ended.get());
        self.tokenizer.end();
        self.check_limits()?;
        Ok(self.tokenizer.sink.builder.sink.finish())
    }

    /// Gives text to html5ever.
    pub(super) fn feed(&mut self, piece: &str) -> Result<()> {
        self.bytes_read += piece.len();
        let text_before = self.builder().tree.borrow().text.len();
        self.queue.push_back(piece.into());
        while !matches!(self.tokenizer.feed(&self.queue), TokenizerResult::Done) {}
        // A script that only looks like an endless tag keeps delivering text.
        let attributes = self.attribute_count.after(piece);
        if attributes > MOST_ATTRIBUTES && piece.len() > 1 && self.builder().tree.borrow().text.len() == text_before {
            return Err(too_large(&format!("a tag has more than {MOST_ATTRIBUTES} attributes")));
        }
        self.check_limits()
    }

    /// Scans on from the newest node, if that is a row and not one of the `known` nodes.
    fn scan_rows(&mut self, known: usize, text: &str) -> Option<usize> {
        let builder = &self.tokenizer.sink.builder.sink;
        let tree = &mut *builder.tree.borrow_mut();
        let row = NodeId::at((known..tree.node_count()).last()?);
        RowScanner::after(row, tree, text, builder.guard.limits().max_depth)?.run(&mut self.take_row)
    }

    fn check_limits(&self) -> Result<()> {
        let builder = self.builder();
        builder.failure.take().map_or(Ok(()), Err)?;
        let tree = builder.tree.borrow();
        let parts = tree.nodes.len() + tree.attributes.len();
        if parts > self.bytes_read + 100_000 {
            return Err(too_large("unclosed tags multiply the page into more elements than it has bytes"));
        }
        if parts.max(tree.text.len()) > MOST_TREE_TEXT {
            return Err(too_large("the page holds more than 1 GiB outside plain table rows"));
        }
        builder.guard.check_time()
    }

    fn builder(&self) -> &Builder<'a> {
        &self.tokenizer.sink.builder.sink
    }
}

fn too_large(message: &str) -> Error {
    Error::new(ErrorKind::TooLarge, message).with_hint("export the data as CSV, or repair the page's markup")
}

/// Whether a page whose first tag is `name` is the inside of a table.
pub fn starts_rows(name: &str) -> bool {
    matches!(name, "tr" | "thead" | "tbody")
}

/// The position of the `>` after the first `<tr`.
fn end_of_row_tag(bytes: &[u8]) -> Option<usize> {
    let start =
        memchr::memchr_iter(b'<', bytes).find(|&at| matches!(bytes[at + 1..], [b't' | b'T', b'r' | b'R', ..]))?;
    Some(start + memchr::memchr(b'>', &bytes[start..])?)
}

/// Stands between html5ever's two halves to give XHTML its due. Read as HTML, `<title/>` would
/// swallow the rest of the page, and a CDATA section would be a comment.
struct Tokens<'a> {
    builder: TreeBuilder<NodeId, Builder<'a>>,
    /// See [`Parser::forgiving`].
    is_forgiving: bool,
    /// Known from the first start tag on.
    is_bare_rows: OnceCell<bool>,
    is_xml: Cell<bool>,
    /// Whether `</body>`, `</html>` or the end of a bare row has come, and no row since.
    has_ended: Cell<bool>,
}

impl Tokens<'_> {
    /// Opens a table if `first`, the first start tag, needs one, and says whether it did.
    fn supply_table(&self, first: &Tag, line: u64) -> bool {
        let is_needed = self.is_forgiving && starts_rows(&first.name);
        if is_needed {
            let table = Tag { name: local_name!("table"), self_closing: false, attrs: Vec::new(), ..first.clone() };
            let _ = self.builder.process_token(Token::TagToken(table), line);
        }
        is_needed
    }

    /// Whether `<name/>` is a whole element.
    fn may_be_empty(&self, name: &str) -> bool {
        // `</br>` would be a second line break. The end tags of other void elements are ignored.
        (self.is_xml.get() && name != "br")
            || (self.is_forgiving && matches!(name, "title" | "script" | "style" | "textarea" | "iframe"))
    }
}

impl TokenSink for Tokens<'_> {
    type Handle = NodeId;

    fn process_token(&self, token: Token, line: u64) -> TokenSinkResult<NodeId> {
        if let Token::TagToken(tag @ Tag { kind: TagKind::StartTag, .. }) = &token {
            self.is_bare_rows.get_or_init(|| self.supply_table(tag, line));
        }
        match &token {
            Token::CommentToken(text) if text.starts_with("?xml ") => self.is_xml.set(true),
            Token::TagToken(tag) => match (tag.kind, &tag.name) {
                (TagKind::StartTag, &local_name!("html")) if tag.attrs.iter().any(|a| a.value.ends_with("/xhtml")) => {
                    self.is_xml.set(true);
                }
                (TagKind::EndTag, &local_name!("body") | &local_name!("html")) => self.has_ended.set(true),
                (TagKind::StartTag, &local_name!("tr")) => self.has_ended.set(false),
                (TagKind::EndTag, &local_name!("tr")) if self.is_bare_rows.get() == Some(&true) => {
                    self.has_ended.set(true)
                }
                (TagKind::StartTag, name) if tag.self_closing && self.may_be_empty(name) => {
                    let end = Tag { kind: TagKind::EndTag, self_closing: false, attrs: Vec::new(), ..tag.clone() };
                    let start = Tag { self_closing: false, ..tag.clone() };
                    let _ = self.builder.process_token(Token::TagToken(start), line);
                    return self.builder.process_token(Token::TagToken(end), line);
                }
                _ => {}
            },
            _ => {}
        }
        self.builder.process_token(token, line)
    }

    fn end(&self) {
        self.builder.end();
    }

    /// The tokenizer asks this only to decide whether CDATA sections exist.
    fn adjusted_current_node_present_but_not_in_html_namespace(&self) -> bool {
        self.is_xml.get() || self.builder.adjusted_current_node_present_but_not_in_html_namespace()
    }
}
