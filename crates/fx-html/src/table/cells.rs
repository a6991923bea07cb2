//! The text of a page's cells, packed row after row.

use std::ops::Range;

use html5ever::local_name;

use super::stored::{Stored, stored};
use super::styles::Styles;
use crate::dom::{Kind, NodeId, Step, Tree};

/// The largest spans that HTML allows.
const MOST_COLUMNS: u32 = 1000;
const MOST_ROWS: u32 = 65534;

#[derive(Default)]
pub struct Cells {
    text: String,
    pub cells: Vec<Cell>,
    /// The cells that have a span, by their place in `cells`.
    spans: Vec<(usize, Span)>,
    /// The rows whose content is no longer in the tree, by id.
    taken: Vec<(NodeId, Row)>,
}

#[derive(Clone, Copy)]
pub struct Cell {
    length: u32,
    /// Known once its table is laid out.
    pub column: u32,
    stored: Stored,
}

/// A [`Cell`] with its text.
pub struct Content<'a> {
    pub column: usize,
    pub text: &'a str,
    pub stored: Stored,
    /// The digits of a [`Stored::Number`].
    pub digits: &'a str,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Span {
    pub rows: u32,
    pub columns: u32,
}

impl Span {
    pub const ONE: Self = Self { rows: 1, columns: 1 };
}

#[derive(Clone)]
pub struct Row {
    pub cells: Range<usize>,
    text_start: usize,
    /// How many of its cells hold text.
    pub filled: u32,
    pub is_hidden: bool,
    /// Whether it has no `td` with text, and some `th`.
    pub is_heading: bool,
    pub holds_table: bool,
}

/// Whether a table inside a cell counts as text of that cell.
#[derive(Clone, Copy, PartialEq)]
pub enum InnerTables {
    Skip,
    Read,
}

impl Cells {
    /// Reads a row that is about to leave the tree.
    pub fn take(&mut self, tree: &Tree, styles: &Styles, id: NodeId) {
        let row = self.read(tree, styles, id, InnerTables::Skip);
        self.taken.push((id, row));
    }

    /// The row as it was taken, or else as the tree has it.
    pub fn row(&mut self, tree: &Tree, styles: &Styles, id: NodeId, inner: InnerTables) -> Row {
        self.taken_row(id).unwrap_or_else(|| self.read(tree, styles, id, inner))
    }

    #[inline]
    pub fn of(&self, row: &Row) -> impl Iterator<Item = Content<'_>> {
        let mut rest = &self.text[row.text_start..];
        self.cells[row.cells.clone()].iter().map(move |&Cell { length, column, stored }| {
            let (text, mut digits);
            ((text, rest), digits) = (rest.split_at(length as usize), "");
            if let Stored::Number { length } = stored {
                (digits, rest) = rest.split_at(length.into());
            }
            Content { column: column as usize, text, stored, digits }
        })
    }

    pub fn span(&self, cell: usize) -> Span {
        self.spans.binary_search_by_key(&cell, |&(cell, _)| cell).map_or(Span::ONE, |found| self.spans[found].1)
    }

    pub fn text_size(&self) -> usize {
        self.text.len()
    }

    fn taken_row(&self, id: NodeId) -> Option<Row> {
        self.taken.binary_search_by_key(&id, |&(id, _)| id).ok().map(|found| self.taken[found].1.clone())
    }

    fn read(&mut self, tree: &Tree, styles: &Styles, id: NodeId, inner: InnerTables) -> Row {
        let (row_look, first_cell, text_start) = (styles.look(tree, id), self.cells.len(), self.text.len());
        let (mut filled, mut has_heading, mut has_data, mut holds_table) = (0, false, false, false);
        for cell in tree.children(id) {
            let is_heading = tree[cell].is(local_name!("th"));
            if !is_heading && !tree[cell].is(local_name!("td")) {
                continue;
            }
            // As in a browser, the cells after a hidden one move up.
            let look = styles.look(tree, cell);
            if look.is_hidden() {
                continue;
            }
            let start = self.text.len();
            holds_table |= self.push_content(tree, styles, cell, inner);
            let length = (self.text.len() - start) as u32;
            let span = span_of(tree, cell);
            if span != Span::ONE {
                self.spans.push((self.cells.len(), span));
            }
            let (stored, digits) = match look.is_text.or(row_look.is_text) {
                Some(true) => (Stored::Text, ""),
                _ => stored(tree, cell, &self.text[start..]),
            };
            self.text.push_str(digits);
            self.cells.push(Cell { length, column: 0, stored });
            filled += u32::from(length > 0);
            has_heading |= is_heading;
            has_data |= !is_heading && length > 0;
        }
        let (is_hidden, is_heading) = (row_look.is_hidden(), has_heading && !has_data);
        Row { cells: first_cell..self.cells.len(), text_start, filled, is_hidden, is_heading, holds_table }
    }

    /// Appends the text that a cell shows, and says whether the cell holds a table.
    fn push_content(&mut self, tree: &Tree, styles: &Styles, cell: NodeId, inner: InnerTables) -> bool {
        let (mut line, mut holds_table) = (Line { start: self.text.len(), wants_space: false }, false);
        let mut walk = tree.walk(cell);
        while let Some(step) = walk.next() {
            let (Step::Enter(id) | Step::Leave(id)) = step;
            let node = &tree[id];
            if !node.is_element() {
                if node.kind == Kind::Text {
                    line.push(&mut self.text, tree.text(id));
                }
                walk.pass_over(id);
                continue;
            }
            if let Step::Enter(_) = step {
                let is_table = node.is(local_name!("table"));
                holds_table |= is_table;
                if is_never_shown(&node.name) || styles.look(tree, id).is_hidden() {
                    walk.pass_over(id);
                    continue;
                } else if is_table && inner == InnerTables::Skip {
                    walk.pass_over(id);
                } else if node.is(local_name!("br")) {
                    line.push_break(&mut self.text);
                } else if node.is(local_name!("input")) || node.is(local_name!("select")) {
                    line.push(&mut self.text, &control_text(tree, id));
                    walk.pass_over(id);
                } else if let Some(row) = node.is(local_name!("tr")).then(|| self.taken_row(id)).flatten() {
                    self.push_row(&row, &mut line);
                }
            }
            line.wants_space |= is_block(&node.name);
        }
        self.text.truncate(line.start + self.text[line.start..].trim_end_matches(is_trimmed).len());
        holds_table
    }

    /// Appends the text of a row of an inner table.
    fn push_row(&mut self, row: &Row, line: &mut Line) {
        let texts: Vec<_> = self.of(row).map(|cell| cell.text.to_owned()).collect();
        for text in texts {
            line.wants_space = true;
            line.push_word(&mut self.text, &text);
        }
    }
}

/// The text of one cell as it grows at the end of a string, with its white space collapsed.
struct Line {
    start: usize,
    wants_space: bool,
}

impl Line {
    #[inline]
    fn push(&mut self, out: &mut String, mut text: &str) {
        if out.len() == self.start {
            text = text.trim_start_matches(is_trimmed);
        }
        while let Some(space) = text.bytes().position(|byte| byte.is_ascii_whitespace()) {
            self.push_word(out, &text[..space]);
            self.wants_space = true;
            text = &text[space + 1..];
        }
        self.push_word(out, text);
    }

    #[inline]
    fn push_word(&mut self, out: &mut String, word: &str) {
        if !word.is_empty() {
            if std::mem::take(&mut self.wants_space) && out.len() > self.start && !out.ends_with('\n') {
                out.push(' ');
            }
            out.push_str(word);
        }
    }

    fn push_break(&self, out: &mut String) {
        if out.len() > self.start {
            out.push('\n');
        }
    }
}

fn is_trimmed(character: char) -> bool {
    character.is_ascii_whitespace() || character == '\u{a0}'
}

/// What a text box or a drop-down list of an editable grid shows, with a space at each end.
fn control_text(tree: &Tree, control: NodeId) -> String {
    if tree[control].is(local_name!("input")) {
        let kind = tree.attribute(control, &local_name!("type")).unwrap_or("text").to_ascii_lowercase();
        let shows_value =
            matches!(&*kind, "text" | "number" | "date" | "time" | "datetime-local" | "email" | "tel" | "url");
        let value = tree.attribute(control, &local_name!("value")).filter(|_| shows_value);
        return value.map(|value| format!(" {value} ")).unwrap_or_default();
    }
    let groups =
        || std::iter::once(control).chain(tree.children(control).filter(|&id| tree[id].is(local_name!("optgroup"))));
    let options = || groups().flat_map(|group| tree.children(group)).filter(|&id| tree[id].is(local_name!("option")));
    let mut shown: Vec<_> = options().filter(|&id| tree.attribute(id, &local_name!("selected")).is_some()).collect();
    if shown.is_empty() {
        shown.extend(options().next());
    }
    let texts =
        |option: NodeId| tree.descendants(option).filter(|&id| tree[id].kind == Kind::Text).map(|id| tree.text(id));
    shown.into_iter().flat_map(|option| [" "].into_iter().chain(texts(option))).chain([" "]).collect()
}

/// `rt` and `rp` hold the pronunciation of the text beside them.
fn is_never_shown(name: &str) -> bool {
    matches!(name, "script" | "style" | "template" | "title" | "iframe" | "noembed" | "noframes" | "rt" | "rp")
}

/// Elements whose text never runs into the text around them.
#[rustfmt::skip]
fn is_block(name: &str) -> bool {
    matches!(
        name,
        "address" | "article" | "aside" | "blockquote" | "caption" | "center" | "dd" | "details" | "div" | "dl" | "dt"
            | "fieldset" | "figcaption" | "figure" | "footer" | "form" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6"
            | "header" | "hr" | "legend" | "li" | "nav" | "ol" | "option" | "p" | "pre" | "section" | "summary"
            | "table" | "td" | "th" | "tr" | "ul"
    )
}

/// `rowspan=0` reaches to the end of the section.
#[inline]
fn span_of(tree: &Tree, cell: NodeId) -> Span {
    let number = |name| {
        let text = tree.attribute(cell, &name)?.trim_ascii_start().trim_start_matches('+');
        let digits = &text[..text.bytes().take_while(u8::is_ascii_digit).count()];
        (!digits.is_empty()).then(|| digits.parse().unwrap_or(u32::MAX))
    };
    Span {
        rows: number(local_name!("rowspan")).map_or(1, |rows| if rows == 0 { u32::MAX } else { rows.min(MOST_ROWS) }),
        columns: number(local_name!("colspan")).map_or(1, |columns| columns.clamp(1, MOST_COLUMNS)),
    }
}
