//! The first pass over a document: it finds every fault, and draws the [`Outline`].

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read};

use fx_core::markup::{Leaf, RawText, Stop, Tag, Token, Tokenizer, local_name, malformed, stream};
use fx_core::plugin::{Guard, quote};
use fx_core::{ErrorKind, Result};

use crate::outline::{DOCUMENT, Kind, Name, Outline, Path, PathId, Spelling, is_data, is_nil};

const MOST_UNKNOWN_ENTITIES: usize = 10;
const XML_SCHEMA: &str = "http://www.w3.org/2001/XMLSchema";

/// `open` gives the document from its top. It is called again only to find the line of a fault.
pub(crate) fn survey<R: Read>(open: impl Fn() -> R, guard: &Guard) -> Result<Outline> {
    let outline = Outline { paths: vec![Path { count: 1, ..Path::default() }], ..Outline::default() };
    let mut survey =
        Survey { outline, guard, open: Vec::new(), current: DOCUMENT, after: 0, offset: 0, names: Names::default() };
    match stream(open(), guard, |xml| survey.step(xml)) {
        Ok(_) => Ok(Outline { schema_namespace: survey.names.namespaces.get(XML_SCHEMA).copied(), ..survey.outline }),
        Err(error) if error.kind() == ErrorKind::Damaged => {
            Err(error.at(format!("line {}", count_lines(open().take(survey.offset))?)))
        }
        Err(error) => Err(error),
    }
}

struct Survey<'a> {
    outline: Outline,
    guard: &'a Guard,
    /// For each open element, the place of its spelling in its parent.
    open: Vec<usize>,
    current: PathId,
    /// The place, among the spellings of `current`, that follows the one last seen.
    after: usize,
    /// Where the latest step began.
    offset: u64,
    names: Names,
}

/// What it takes to tell whether two spellings are one name. It is consulted only for a new spelling.
#[derive(Default)]
struct Names {
    namespaces: HashMap<String, usize>,
    /// The namespace that a path declared for a prefix, when the path was first seen.
    declared: HashMap<PathId, HashMap<String, usize>>,
    paths: HashMap<(PathId, Name), PathId>,
    /// The first path of each local name, with the namespace left at 0.
    first_paths: HashMap<(PathId, Name), PathId>,
    spellings: usize,
}

impl Survey<'_> {
    #[inline(always)]
    fn step(&mut self, xml: &mut Tokenizer<'_>) -> Result<bool, Stop> {
        self.offset = xml.offset();
        if self.current == DOCUMENT && !self.check_outside_root(xml)? {
            return Ok(false);
        }
        if self.due_leaves(xml)? {
            return Ok(true);
        }
        match xml.token()? {
            Token::Start(tag) => self.start(xml, &tag)?,
            Token::End(name) => {
                let parent = self.outline[self.current].parent;
                let place = self.open.pop().ok_or_else(|| xml.unexpected_end(name, None))?;
                let opened = &*self.outline[parent].spellings[place].qualified;
                if name != opened {
                    return Err(xml.unexpected_end(name, Some(opened)).into());
                }
                (self.current, self.after) = (parent, place + 1);
            }
            Token::Text(text) => self.text(self.current, text)?,
            Token::Comment | Token::Instruction(_) | Token::Doctype(_) => {}
        }
        Ok(true)
    }

    /// Says whether there were any.
    #[inline(never)]
    fn due_leaves(&mut self, outer: &mut Tokenizer<'_>) -> Result<bool> {
        // A copy can live in registers.
        let (mut xml, first) = (*outer, self.after);
        // A path comes after its parent, so the two can be borrowed apart.
        let (earlier, later) = self.outline.paths.split_at_mut(self.current + 1);
        let (parent, mut escaped) = (&earlier[self.current], None);
        for due in &parent.spellings[first..] {
            let offset = xml.offset();
            let Some(text) = due.leaf.as_ref().and_then(|leaf| xml.expected_leaf(leaf)) else { break };
            let path = &mut later[due.path - earlier.len()];
            path.count_one(parent.count);
            path.note_text(text);
            self.after += 1;
            if !text.is_plain() {
                (self.offset, escaped) = (offset, Some(text));
                break;
            }
        }
        escaped.map(|text| self.check_references(text)).transpose()?;
        *outer = xml;
        Ok(self.after > first)
    }

    /// Says whether more may follow.
    #[cold]
    fn check_outside_root(&self, xml: &Tokenizer<'_>) -> Result<bool> {
        let has_root = !self.outline[DOCUMENT].children.is_empty();
        match xml.rest().as_bytes() {
            [] => Ok(!(has_root && xml.is_at_end())),
            [b'<', b'!', b'[', ..] | [..=b';' | b'='.., ..] => {
                Err(malformed(xml.offset(), "there is text outside the root element"))
            }
            [b'<', next, ..] if has_root && !b"/!?".contains(next) => {
                Err(malformed(xml.offset(), "a second root element starts")
                    .with_hint("put one element around the whole file, or split it into its documents"))
            }
            _ => Ok(true),
        }
    }

    #[inline(always)]
    fn start(&mut self, xml: &mut Tokenizer<'_>, tag: &Tag<'_>) -> Result<()> {
        let place = match self.outline[self.current].find_element(tag, self.after) {
            Some(place) => place,
            None => self.add_element(*tag)?,
        };
        let (path, _) = self.count(self.current, place);
        let mut after = 0;
        for attribute in tag.attributes() {
            let attribute = attribute?;
            if !is_data(&attribute) {
                self.outline[path].has_text |= is_nil(&attribute);
                continue;
            }
            let place = match self.outline[path].find_attribute(&attribute, after) {
                Some(place) => place,
                None => self.add_spelling(path, Kind::Attribute, attribute.qualified_name(), None)?,
            };
            let (attribute_path, is_repeat) = self.count(path, place);
            if is_repeat {
                let name = quote(attribute.qualified_name());
                return Err(malformed(self.offset, format!("the attribute {name} is given twice")));
            }
            self.text(attribute_path, attribute.value())?;
            after = place + 1;
        }
        if let Some(text) = xml.leaf(tag) {
            self.after = place + 1;
            return self.text(path, text);
        }
        self.open.push(place);
        (self.current, self.after) = (path, after);
        Ok(())
    }

    /// Counts one element or attribute. Gives its path, and whether its parent already has one like it.
    #[inline(always)]
    fn count(&mut self, parent: PathId, place: usize) -> (PathId, bool) {
        let (id, parent_count) = (self.outline[parent].spellings[place].path, self.outline[parent].count);
        (id, self.outline[id].count_one(parent_count))
    }

    #[inline(always)]
    fn text(&mut self, path: PathId, text: RawText<'_>) -> Result<()> {
        self.outline[path].note_text(text);
        if text.is_plain() { Ok(()) } else { self.check_references(text) }
    }

    fn check_references(&mut self, text: RawText<'_>) -> Result<()> {
        for (_, entity) in text.unresolved() {
            let fault = "an & starts no reference; as text it is written &amp;";
            let entity = entity.ok_or_else(|| malformed(self.offset, fault))?;
            if self.outline.unknown_entities.len() < MOST_UNKNOWN_ENTITIES {
                self.outline.unknown_entities.insert(entity.into());
            }
        }
        Ok(())
    }

    #[cold]
    fn add_element(&mut self, tag: Tag<'_>) -> Result<usize> {
        self.guard.check_depth(self.open.len() + 1)?;
        let mut declared = HashMap::new();
        for attribute in tag.attributes() {
            let attribute = attribute?;
            if let Some(prefix) = attribute.declared_prefix() {
                declared.insert(prefix.to_owned(), self.names.namespace(attribute.value().raw()));
            }
        }
        let own = declared.get(prefix(tag.qualified_name())).copied();
        let place = self.add_spelling(self.current, Kind::Element, tag.qualified_name(), own)?;
        if !declared.is_empty() {
            self.names.declared.entry(self.outline[self.current].spellings[place].path).or_default().extend(declared);
        }
        Ok(place)
    }

    /// Prefixes are arbitrary, and some services invent one for each record, so spellings of one
    /// name share a path. `<title>` and `<media:title>` in a feed are two names, and do not.
    #[cold]
    fn add_spelling(&mut self, parent: PathId, kind: Kind, qualified: &str, namespace: Option<usize>) -> Result<usize> {
        // Not every name is a column, but no table within the limit needs many more than it has columns.
        self.names.spellings += 1;
        self.guard.check_columns(self.names.spellings / 3)?;
        let namespace = namespace.or_else(|| self.inherited_namespace(parent, kind, prefix(qualified)));
        let local = Name { kind, local: local_name(qualified).into(), namespace: 0 };
        let new = self.outline.paths.len();
        let first = *self.names.first_paths.entry((parent, local.clone())).or_insert(new);
        // Declarations are noted once for a path. A prefix that a later record declares means the name seen first.
        let name = match namespace {
            None if kind == Kind::Element && first != new => self.outline[first].name.clone(),
            _ => Name { namespace: namespace.unwrap_or_else(|| self.names.namespace(prefix(qualified))), ..local },
        };
        let path = *self.names.paths.entry((parent, name.clone())).or_insert(new);
        if path == new {
            let depth = self.outline[parent].depth + 1;
            self.outline.paths.push(Path { name, parent, depth, ..Path::default() });
            self.outline[parent].children.push(path);
        }
        let parent = &mut self.outline[parent];
        parent.by_spelling[kind as usize].insert(qualified.into(), parent.spellings.len());
        let leaf = Leaf::named(qualified).filter(|_| kind == Kind::Element).map(Box::new);
        parent.spellings.push(Spelling { qualified: qualified.into(), kind, path, leaf });
        Ok(parent.spellings.len() - 1)
    }

    fn inherited_namespace(&self, parent: PathId, kind: Kind, prefix: &str) -> Option<usize> {
        if kind == Kind::Attribute && prefix.is_empty() {
            return Some(0);
        }
        let declared = |path| self.names.declared.get(&path)?.get(prefix).copied();
        self.outline.lineage(parent).find_map(declared).or(prefix.is_empty().then_some(0))
    }
}

impl Names {
    /// No namespace is 0.
    fn namespace(&mut self, uri: &str) -> usize {
        let next = self.namespaces.len() + 1;
        if uri.is_empty() { 0 } else { *self.namespaces.entry(uri.into()).or_insert(next) }
    }
}

fn prefix(qualified: &str) -> &str {
    qualified.rsplit_once(':').map_or("", |(prefix, _)| prefix)
}

fn count_lines(text: impl Read) -> Result<usize> {
    let (mut text, mut lines) = (BufReader::with_capacity(1 << 16, text), 1);
    while let bytes @ [_, ..] = text.fill_buf()? {
        let length = bytes.len();
        lines += memchr::memchr_iter(b'\n', bytes).count();
        text.consume(length);
    }
    Ok(lines)
}
