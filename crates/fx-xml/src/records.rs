//! The second pass: the values of the records.
//!
//! The survey has found the document well formed, so a part needs one fact to start: the path that
//! it starts in. A part without a state assumes the parent of the commonest records.

use std::collections::BTreeMap;

use fx_core::markup::{Stop, Tag, Token, Tokenizer, cut_short, last_start_tag};
use fx_core::plugin::{Part, Parts, Sink, Source, Table, TableInfo};
use fx_core::settings::ValueSettings;
use fx_core::{Error, Result, Value};

use crate::columns::{Columns, Role};
use crate::format::Document;
use crate::json::{ToJson, own_text};
use crate::outline::{DOCUMENT, Outline, PathId, is_data};

pub(crate) struct Records {
    document: Document,
    outline: Outline,
    columns: Columns,
    commonest: PathId,
    trims: bool,
}

impl Records {
    pub fn new(document: Document, outline: Outline, records: &[PathId], source: &Source) -> Result<Self> {
        let columns = Columns::new(&outline, records, source.guard())?;
        let commonest = records.iter().copied().max_by_key(|&path| outline[path].count).unwrap_or(DOCUMENT);
        Ok(Self { document, outline, columns, commonest, trims: source.settings::<ValueSettings>().trim_whitespace })
    }
}

impl Table for Records {
    fn info(&self) -> TableInfo {
        TableInfo::records()
    }

    fn parts(&self, _: usize) -> Result<Parts<'_>> {
        Ok(Parts::Stream(self.document.reader()))
    }

    fn cut(&self, bytes: &[u8]) -> Option<usize> {
        last_start_tag(bytes, &self.outline[self.commonest].name.local)
    }

    fn scan(&self, part: &Part<'_>, sink: &mut Sink<'_>) -> Result<()> {
        for (column, name) in self.columns.names.iter().enumerate() {
            sink.column(&column.to_string(), name)?;
        }
        let usual = self.outline[self.commonest].parent;
        let mut path = match part.state.try_into() {
            Ok(state) => PathId::from_ne_bytes(state),
            Err(_) if part.span.start == 0 => DOCUMENT,
            Err(_) => usual,
        };
        let mut xml = Tokenizer::of_part(part)?;
        let mut scan = Scan { records: self, sink, ancestors: Vec::new(), text: String::new(), lists: BTreeMap::new() };
        if xml.steps(|xml| scan.step(xml, &mut path))? {
            sink.end_table();
        } else if part.is_last {
            return Err(cut_short(part.span.end));
        } else {
            sink.carry(xml.rest().len(), if path == usual { Vec::new() } else { path.to_ne_bytes().into() });
        }
        Ok(())
    }
}

struct Scan<'a, 's> {
    records: &'a Records,
    sink: &'a mut Sink<'s>,
    /// The open elements of the record, but for the innermost.
    ancestors: Vec<Open>,
    /// The text so far of all the open elements, outermost first.
    text: String,
    /// The items of the open record's lists, by column, as JSON without the closing bracket.
    lists: BTreeMap<usize, Vec<u8>>,
}

/// An element in a record whose end has not been read.
struct Open {
    path: PathId,
    column: Option<usize>,
    /// The place, among the spellings of `path`, that follows the one last seen.
    after: usize,
    text_start: usize,
    has_children: bool,
}

impl Scan<'_, '_> {
    /// Reads a whole record, or one token outside the records. Says whether the root is still open.
    fn step(&mut self, xml: &mut Tokenizer<'_>, path: &mut PathId) -> Result<bool, Stop> {
        let outline = &self.records.outline;
        match xml.token()? {
            Token::Start(tag) => {
                let place = outline[*path].find_element(&tag, 0).ok_or_else(not_surveyed)?;
                let child = outline[*path].spellings[place].path;
                if self.records.columns.roles[child].is_record {
                    self.record(xml, &tag, child)?;
                    self.end_record()?;
                } else if !tag.is_empty() {
                    *path = child;
                }
            }
            Token::End(_) => *path = outline[*path].parent,
            _ => return Ok(true),
        }
        Ok(*path != DOCUMENT)
    }

    /// Reads to the end of the record that `tag` has just opened.
    fn record(&mut self, outer: &mut Tokenizer<'_>, tag: &Tag<'_>, id: PathId) -> Result<(), Stop> {
        let Records { outline, columns: Columns { roles, .. }, .. } = self.records;
        let Some(mut open) = self.start(outer, tag, id)? else { return Ok(()) };
        // A copy can live in registers.
        let mut xml = *outer;
        loop {
            if open.column.is_none() {
                xml.skip_space();
                open.after = self.due_leaves(&mut xml, open.path, open.after);
            }
            match xml.token()? {
                Token::Start(tag) => {
                    let place = outline[open.path].find_element(&tag, open.after).ok_or_else(not_surveyed)?;
                    let child = outline[open.path].spellings[place].path;
                    (open.after, open.has_children) = (place + 1, true);
                    if let Role { column: Some(column), is_list: true, .. } = roles[child] {
                        xml = self.list_item(xml, tag, column)?;
                    } else if let Some(inner) = self.start(&mut xml, &tag, child)? {
                        self.ancestors.push(std::mem::replace(&mut open, inner));
                    }
                }
                Token::Text(run) => self.text.push_str(&run.resolve()),
                Token::End(_) => {
                    if let Some(column) = open.column {
                        let text = &self.text[open.text_start..];
                        self.sink.text(column, if open.has_children { own_text(text) } else { text });
                    }
                    self.text.truncate(open.text_start);
                    let Some(parent) = self.ancestors.pop() else { break };
                    open = parent;
                }
                _ => {}
            }
        }
        *outer = xml;
        Ok(())
    }

    /// Pushes the children that come in their usual order and hold only text. Gives the new `after`.
    #[inline(never)]
    fn due_leaves(&mut self, outer: &mut Tokenizer<'_>, parent: PathId, mut after: usize) -> usize {
        let (mut xml, roles) = (*outer, &self.records.columns.roles[..]);
        for due in &self.records.outline[parent].spellings[after..] {
            let Role { column: Some(column), is_list: false, .. } = roles[due.path] else { break };
            let Some(text) = due.leaf.as_ref().and_then(|leaf| xml.expected_leaf(leaf)) else { break };
            self.sink.text(column, &text.resolve());
            after += 1;
        }
        *outer = xml;
        after
    }

    /// Pushes an element's attributes, and its text if that is all it holds. Any other stays open.
    #[inline(always)]
    fn start(&mut self, xml: &mut Tokenizer<'_>, tag: &Tag<'_>, id: PathId) -> Result<Option<Open>> {
        let (path, roles) = (&self.records.outline[id], &self.records.columns.roles);
        let mut after = 0;
        for attribute in tag.attributes() {
            let attribute = attribute?;
            if is_data(&attribute) {
                let place = path.find_attribute(&attribute, after).ok_or_else(not_surveyed)?;
                if let Some(column) = roles[path.spellings[place].path].column {
                    self.sink.text(column, &attribute.value().resolve());
                }
                after = place + 1;
            }
        }
        let column = roles[id].column;
        let Some(text) = xml.leaf(tag) else {
            return Ok(Some(Open { path: id, column, after, text_start: self.text.len(), has_children: false }));
        };
        if let Some(column) = column {
            self.sink.text(column, &text.resolve());
        }
        Ok(None)
    }

    #[inline(never)]
    fn list_item<'x>(&mut self, mut xml: Tokenizer<'x>, tag: Tag<'x>, column: usize) -> Result<Tokenizer<'x>, Stop> {
        let guard = self.sink.guard();
        let item = ToJson { guard, trims: self.records.trims }.element(&mut xml, &tag)?;
        let list = self.lists.entry(column).or_default();
        list.push(if list.is_empty() { b'[' } else { b',' });
        serde_json::to_writer(&mut *list, &item).map_err(|error| Error::from(std::io::Error::from(error)))?;
        guard.check_value_size(list.len())?;
        Ok(xml)
    }

    fn end_record(&mut self) -> Result<()> {
        while let Some((column, mut list)) = self.lists.pop_first() {
            list.push(b']');
            self.sink.value(column, Value::Text(&String::from_utf8_lossy(&list)));
        }
        self.sink.end_row()
    }
}

/// A part that starts on a wrong guess fails with this too, and is scanned again.
#[cold]
fn not_surveyed() -> Error {
    Error::damaged("the file changed while it was read").with_hint("read it again once it is complete")
}
