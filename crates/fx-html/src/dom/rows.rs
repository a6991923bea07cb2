//! A fast reader for the bulk of most large pages: table rows of plain cells.
//!
//! It builds exactly the nodes that html5ever would, which a property test holds it to. A row is plain
//! if its cells hold only text and well-nested elements from a short list. Any method that returns
//! `None` has met something else, or the end of the text; that row is then undone and left to html5ever.

use html5ever::data::NAMED_ENTITIES;
use html5ever::{LocalName, local_name};

use super::{Attribute, Kind, Mark, NodeId, Tree};

const MOST_ATTRIBUTES: usize = 32;
const LONGEST_REFERENCE: usize = 32;

/// See [`Parser::taking_rows`](super::Parser::taking_rows).
pub type TakeRow<'a> = &'a mut dyn FnMut(&Tree, NodeId);

pub struct RowScanner<'a> {
    tree: &'a mut Tree,
    text: &'a str,
    at: usize,
    first_row: NodeId,
    /// The `thead`, `tbody` or `tfoot` that the rows go into.
    section: NodeId,
    /// How many levels of elements a row may hold.
    most_depth: usize,
}

impl<'a> RowScanner<'a> {
    /// A scanner for the `text` that follows the start tag of `row`, if that is a row of a table.
    pub fn after(row: NodeId, tree: &'a mut Tree, text: &'a str, max_depth: usize) -> Option<Self> {
        let section = tree[row].parent.filter(|_| tree[row].is(local_name!("tr")))?;
        tree[section].parent.filter(|&table| tree[table].is(local_name!("table")))?;
        let most_depth = max_depth.checked_sub(tree.lineage(section).count()).filter(|&levels| levels > 0)?;
        (!tree[section].is(local_name!("template"))).then_some(Self {
            tree,
            text,
            at: 0,
            first_row: row,
            section,
            most_depth,
        })
    }

    /// Reads the first row and the plain ones after it, and gives their length.
    pub fn run(mut self, take_row: &mut Option<TakeRow<'_>>) -> Option<usize> {
        let mark = self.tree.mark();
        if self.cells(self.first_row).is_none() {
            self.empty(self.first_row, mark);
            return None;
        }
        let mut finished = (self.first_row, mark);
        loop {
            if let Some(take_row) = take_row {
                take_row(self.tree, finished.0);
                self.empty(finished.0, finished.1);
            }
            let (length, mark) = (self.at, self.tree.mark());
            match self.row(take_row.is_none()) {
                Some(row) => finished = row,
                None => {
                    self.tree.rewind(mark);
                    return Some(length);
                }
            }
        }
    }

    /// Drops a row's content, which is all that was made since `mark`.
    fn empty(&mut self, row: NodeId, mark: Mark) {
        (self.tree[row].first_child, self.tree[row].last_child) = (None, None);
        self.tree.rewind(mark);
    }

    /// Reads a whole row, and gives it with the mark from before its content.
    fn row(&mut self, keeps_space: bool) -> Option<(NodeId, Mark)> {
        let space = if keeps_space {
            self.text_node(|byte| !byte.is_ascii_whitespace())?
        } else {
            self.take_while(|byte| byte.is_ascii_whitespace());
            None
        };
        self.tag_name().filter(|(is_end, name)| !is_end && *name == local_name!("tr"))?;
        let row = self.element(local_name!("tr"))?;
        let mark = self.tree.mark();
        self.cells(row)?;
        for node in space.into_iter().chain([row]) {
            self.tree.insert(self.section, node, None);
        }
        Some((row, mark))
    }

    /// Reads the content of a row and its end tag, or up to the tag that implies its end.
    fn cells(&mut self, row: NodeId) -> Option<()> {
        let (mut cell, mut current, mut depth) = (row, row, 0);
        loop {
            let text = match depth {
                0 if self.peek()? == b'<' => None,
                0 => self.text_node(|byte| !byte.is_ascii_whitespace())?,
                _ => self.text_node(|byte| byte == b'<')?,
            };
            if let Some(text) = text {
                self.tree.insert(current, text, None);
            }
            let start = self.at;
            match self.tag_name()? {
                (false, name @ (local_name!("td") | local_name!("th"))) => {
                    cell = self.element(name)?;
                    self.tree.insert(row, cell, None);
                    (current, depth) = (cell, 1);
                }
                (true, local_name!("tr")) => return self.expect(b'>'),
                (true, name) if depth > 0 && name == self.tree[cell].name => {
                    self.expect(b'>')?;
                    (current, depth) = (row, 0);
                }
                (true, name) if depth > 1 && name == self.tree[current].name => {
                    self.expect(b'>')?;
                    (current, depth) = (self.tree[current].parent?, depth - 1);
                }
                (false, name) if depth > 0 && depth < self.most_depth && self.just_nests(&name, current) => {
                    let element = self.element(name)?;
                    self.tree.insert(current, element, None);
                    if !is_void(&self.tree[element].name) {
                        (current, depth) = (element, depth + 1);
                    }
                }
                (is_end, name) => {
                    let ends_row = match is_end {
                        true => name == local_name!("table") || name == self.tree[self.section].name,
                        false => name == local_name!("tr"),
                    };
                    let is_whole_name = self.peek().is_some_and(|byte| byte == b'>' || byte.is_ascii_whitespace());
                    self.at = start;
                    return (ends_row && is_whole_name).then_some(());
                }
            }
        }
    }

    /// Whether a start tag does nothing but put an element into `parent`.
    fn just_nests(&self, name: &LocalName, parent: NodeId) -> bool {
        let is_inside = |outer: &LocalName| {
            let names = self.tree.lineage(parent).map(|node| &self.tree[node].name);
            names.take_while(|name| **name != local_name!("tr")).any(|name| name == outer)
        };
        match &**name {
            "a" | "nobr" => !is_inside(name),
            "div" | "p" | "center" => !is_inside(&local_name!("p")),
            "span" | "font" | "b" | "i" | "u" | "s" | "em" | "strong" | "small" | "big" | "code" | "tt" | "sub"
            | "sup" | "abbr" | "label" | "time" | "o:p" => true,
            _ => is_void(name),
        }
    }

    /// Reads `<name` or `</name`, and says whether it was the second.
    #[inline]
    fn tag_name(&mut self) -> Option<(bool, LocalName)> {
        self.expect(b'<')?;
        let is_end = self.expect(b'/').is_some();
        Some((is_end, self.name()?))
    }

    #[inline]
    fn name(&mut self) -> Option<LocalName> {
        let name = self.take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b':'));
        // Looking a name up costs more than reading a cell.
        match name {
            "td" => Some(local_name!("td")),
            "tr" => Some(local_name!("tr")),
            "class" => Some(local_name!("class")),
            "" => None,
            _ if name.bytes().any(|byte| byte.is_ascii_uppercase()) => Some(name.to_ascii_lowercase().into()),
            _ => Some(name.into()),
        }
    }

    /// Reads the rest of a start tag.
    #[inline]
    fn element(&mut self, name: LocalName) -> Option<NodeId> {
        let first = self.tree.attributes.len();
        while self.expect(b'>').is_none() {
            let is_spaced = !self.take_while(|byte| byte.is_ascii_whitespace()).is_empty();
            match self.peek()? {
                b'>' => {}
                b'/' if is_void(&name) && self.text[self.at..].starts_with("/>") => self.at += 1,
                _ if is_spaced => self.attribute(first)?,
                _ => return None,
            }
        }
        Some(self.tree.create(Kind::Html, name, self.tree.attributes_since(first)))
    }

    fn attribute(&mut self, first: usize) -> Option<()> {
        let name = self.name()?;
        let earlier = &self.tree.attributes[first..];
        if earlier.len() == MOST_ATTRIBUTES || earlier.iter().any(|attribute| attribute.name == name) {
            return None;
        }
        let start = self.tree.text.len();
        if self.expect(b'=').is_some() {
            match self.peek()? {
                quote @ (b'"' | b'\'') => {
                    self.at += 1;
                    self.decode(|byte| byte == quote)?;
                    self.at += 1;
                }
                space if space.is_ascii_whitespace() => return None,
                _ => self.decode(|byte| byte == b'>' || byte.is_ascii_whitespace())?,
            }
        }
        self.tree.attributes.push(Attribute { name, value: self.tree.text_since(start) });
        Some(())
    }

    /// Reads text into a loose node, if there is any.
    #[inline]
    fn text_node(&mut self, is_end: impl Fn(u8) -> bool) -> Option<Option<NodeId>> {
        let start = self.tree.text.len();
        self.decode(is_end)?;
        let content = self.tree.text_since(start);
        Some((!content.is_empty()).then(|| self.tree.create(Kind::Text, local_name!(""), content)))
    }

    /// Copies text to the tree, with its references resolved and its line ends as LF.
    #[inline]
    fn decode(&mut self, is_end: impl Fn(u8) -> bool) -> Option<()> {
        loop {
            let plain = self.take_while(|byte| !is_end(byte) && !matches!(byte, b'&' | b'\r' | 0));
            self.tree.text.push_str(plain);
            match self.peek()? {
                byte if is_end(byte) => return Some(()),
                b'&' => {
                    let character = self.reference()?;
                    self.tree.text.push(character);
                }
                b'\r' => {
                    self.at += 1;
                    if self.peek()? != b'\n' {
                        self.tree.text.push('\n');
                    }
                }
                _ => return None,
            }
        }
    }

    /// Reads a character reference, or the `&` alone if it starts none.
    fn reference(&mut self) -> Option<char> {
        self.at += 1;
        let start = self.at;
        let is_number = self.expect(b'#').is_some();
        let word = self.take_while(|byte| byte.is_ascii_alphanumeric());
        if self.expect(b';').is_none() {
            // Some names work without their semicolon, even at the start of a longer word.
            let is_name = |length| NAMED_ENTITIES.get(&word[..length]).is_some_and(|&(code, _)| code != 0);
            self.at = start;
            return (!is_number && !(1..=word.len().min(LONGEST_REFERENCE)).any(is_name)).then_some('&');
        }
        let code = match word.strip_prefix(['x', 'X']) {
            _ if !is_number => NAMED_ENTITIES.get(&self.text[start..self.at]).filter(|(_, second)| *second == 0)?.0,
            Some(digits) => u32::from_str_radix(digits, 16).ok()?,
            None => word.parse().ok()?,
        };
        // Those numbers stand for other characters than their own.
        char::from_u32(code).filter(|_| !matches!(code, 0 | 0x80..=0x9F))
    }

    #[inline]
    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a str {
        let rest = &self.text[self.at..];
        let length = rest.bytes().position(|byte| !wanted(byte)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    #[inline]
    fn expect(&mut self, byte: u8) -> Option<()> {
        (self.peek()? == byte).then(|| self.at += 1)
    }

    #[inline]
    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }
}

fn is_void(name: &LocalName) -> bool {
    matches!(*name, local_name!("br") | local_name!("img") | local_name!("wbr") | local_name!("input"))
}
