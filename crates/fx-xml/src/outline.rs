//! The shape of a document: each distinct path from its top to an element or an attribute.

use std::collections::{BTreeSet, HashMap};
use std::ops::{Index, IndexMut};

use fx_core::markup::{Attribute, Leaf, RawText, Tag};

/// A place in [`Outline::paths`]. A path comes after its parent.
pub(crate) type PathId = usize;

/// The path above the root element.
pub(crate) const DOCUMENT: PathId = 0;

#[derive(Default)]
pub(crate) struct Outline {
    pub paths: Vec<Path>,
    /// The first few entities that are referred to and have no text.
    pub unknown_entities: BTreeSet<String>,
    /// The [`Name::namespace`] of XML Schema, if the document declares it.
    pub schema_namespace: Option<usize>,
}

/// All the elements, or attributes, that have one name and ancestors of the same names.
#[derive(Default)]
pub(crate) struct Path {
    pub name: Name,
    pub parent: PathId,
    pub depth: usize,
    /// How many there are in the document.
    pub count: u64,
    /// Whether one parent holds several.
    pub repeats: bool,
    /// Whether any holds text, or says that it is nil.
    pub has_text: bool,
    /// The paths of its attributes and child elements, in first-seen order.
    pub children: Vec<PathId>,
    /// The ways those are written, in first-seen order. A path has several if its prefix varies.
    pub spellings: Vec<Spelling>,
    /// Places in `spellings`, for each [`Kind`].
    pub by_spelling: [HashMap<Box<str>, usize>; 2],
    /// The `count` of the parent when this path was last seen.
    pub last_parent: u64,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Name {
    pub kind: Kind,
    pub local: Box<str>,
    /// Equal numbers stand for equal namespaces.
    pub namespace: usize,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    #[default]
    Element,
    Attribute,
}

pub(crate) struct Spelling {
    pub qualified: Box<str>,
    pub kind: Kind,
    pub path: PathId,
    /// Records repeat their fields in order, so most elements are read by expecting this. It is boxed
    /// for documents with very many names.
    pub leaf: Option<Box<Leaf>>,
}

impl Path {
    /// Counts one more, and says whether its parent already has one. `parent_count` tells the parents apart.
    #[inline(always)]
    pub fn count_one(&mut self, parent_count: u64) -> bool {
        let is_repeat = std::mem::replace(&mut self.last_parent, parent_count) == parent_count;
        self.count += 1;
        if is_repeat {
            self.repeats = true;
        }
        is_repeat
    }

    #[inline(always)]
    pub fn note_text(&mut self, text: RawText<'_>) {
        if !self.has_text {
            self.has_text = !text.is_blank();
        }
    }

    /// The place in `spellings` of a child element. `after` is the place that follows the last sibling's.
    #[inline(always)]
    pub fn find_element(&self, tag: &Tag<'_>, after: usize) -> Option<usize> {
        match self.spellings.get(after) {
            Some(next) if next.kind == Kind::Element && tag.is(&next.qualified) => Some(after),
            _ => self.search(Kind::Element, tag.qualified_name(), after),
        }
    }

    /// As [`Path::find_element`].
    #[inline(always)]
    pub fn find_attribute(&self, attribute: &Attribute<'_>, after: usize) -> Option<usize> {
        match self.spellings.get(after) {
            Some(next) if next.kind == Kind::Attribute && attribute.is(&next.qualified) => Some(after),
            _ => self.search(Kind::Attribute, attribute.qualified_name(), after),
        }
    }

    /// A sibling that is not the next is mostly the same again, or one soon after. Both are cheaper than a hash.
    #[inline(never)]
    fn search(&self, kind: Kind, qualified: &str, after: usize) -> Option<usize> {
        let mut near = self.spellings.iter().enumerate().skip(after.saturating_sub(1)).take(8);
        let found = near.find(|(_, spelling)| spelling.kind == kind && *spelling.qualified == *qualified);
        found.map(|(place, _)| place).or_else(|| self.by_spelling[kind as usize].get(qualified).copied())
    }
}

impl Outline {
    /// The paths of all elements, each after its parent.
    pub fn elements(&self) -> impl Iterator<Item = PathId> + '_ {
        (DOCUMENT + 1..self.paths.len()).filter(|&path| self[path].name.kind == Kind::Element)
    }

    /// Whether an element belongs to a schema that describes the data beside it, as .NET and Access write one.
    pub fn is_inline_schema(&self, path: PathId) -> bool {
        let is_schema = |path: PathId| Some(self[path].name.namespace) == self.schema_namespace;
        is_schema(path) && !is_schema(self[DOCUMENT].children[0])
    }

    /// As [`Outline::elements`], without those of an inline schema.
    pub fn data_elements(&self) -> impl Iterator<Item = PathId> + '_ {
        self.elements().filter(|&path| !self.is_inline_schema(path))
    }

    /// `path` and its ancestors, up to the root element.
    pub fn lineage(&self, path: PathId) -> impl Iterator<Item = PathId> + '_ {
        std::iter::successors(Some(path), |&path| Some(self[path].parent)).take_while(|&path| path != DOCUMENT)
    }

    /// The path as `recordPath` spells it from the root.
    pub fn spell(&self, path: PathId) -> String {
        let mut names: Vec<&str> = self.lineage(path).map(|path| &*self[path].name.local).collect();
        names.push("");
        names.reverse();
        names.join("/")
    }
}

impl Index<PathId> for Outline {
    type Output = Path;

    #[inline(always)]
    fn index(&self, path: PathId) -> &Path {
        &self.paths[path]
    }
}

impl IndexMut<PathId> for Outline {
    #[inline(always)]
    fn index_mut(&mut self, path: PathId) -> &mut Path {
        &mut self.paths[path]
    }
}

/// Whether an attribute holds data, and not a namespace, the place of a schema or a nil mark.
#[inline(always)]
pub(crate) fn is_data(attribute: &Attribute<'_>) -> bool {
    let has_prefix = attribute.name().len() < attribute.qualified_name().len();
    let is_for_schema =
        has_prefix && matches!(attribute.name(), "nil" | "schemaLocation" | "noNamespaceSchemaLocation");
    !is_for_schema && attribute.declared_prefix().is_none()
}

/// Whether an attribute is `xsi:nil="true"`, under any prefix.
pub(crate) fn is_nil(attribute: &Attribute<'_>) -> bool {
    attribute.qualified_name().ends_with(":nil") && matches!(attribute.value().raw().trim(), "true" | "1")
}
