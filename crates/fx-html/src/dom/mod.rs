//! The one parsed form of a page, for tables and selectors alike.
//!
//! Nodes live in one vector and all their text in one string, so building a tree allocates next to
//! nothing and walking one never recurses. [`Parser`] builds it as a browser with scripts off would.

mod attribute_count;
mod builder;
mod parser;
mod rows;
#[cfg(test)]
mod tests;

use std::iter::successors;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut, Range};

use html5ever::{LocalName, Namespace, local_name, ns};
pub use parser::{Parser, starts_rows};

/// A parsed page. The content of a `template` counts as its children.
pub struct Tree {
    nodes: Vec<Node>,
    attributes: Vec<Attribute>,
    text: String,
    /// The tables in the middle of which the page breaks off.
    pub cut_tables: Vec<NodeId>,
}

/// Names a node of a [`Tree`]. Ids rise in the order of creation, which is not always that of the page.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct NodeId(NonZeroU32);

impl NodeId {
    pub const DOCUMENT: Self = Self(NonZeroU32::MIN);

    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }

    fn at(index: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index as u32))
    }
}

pub struct Node {
    pub kind: Kind,
    /// Empty unless the node is an element.
    pub name: LocalName,
    pub parent: Option<NodeId>,
    pub previous: Option<NodeId>,
    pub next: Option<NodeId>,
    pub first_child: Option<NodeId>,
    last_child: Option<NodeId>,
    /// An element's range of attributes, or another node's range of text.
    content: Range<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Document,
    Text,
    Comment,
    Html,
    Svg,
    MathMl,
}

#[derive(Clone)]
struct Attribute {
    name: LocalName,
    value: Range<u32>,
}

/// The size of a tree at some moment, to go back to.
#[derive(Clone, Copy)]
struct Mark {
    nodes: usize,
    attributes: usize,
    text: usize,
}

impl Node {
    pub fn is_element(&self) -> bool {
        matches!(self.kind, Kind::Html | Kind::Svg | Kind::MathMl)
    }

    /// Whether this is the HTML element `name`.
    pub fn is(&self, name: LocalName) -> bool {
        self.name == name && self.kind == Kind::Html
    }

    pub fn namespace(&self) -> Namespace {
        match self.kind {
            Kind::Svg => ns!(svg),
            Kind::MathMl => ns!(mathml),
            _ => ns!(html),
        }
    }
}

impl Tree {
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// The content of a text node or a comment.
    pub fn text(&self, id: NodeId) -> &str {
        if self[id].is_element() { "" } else { &self.text[widen(&self[id].content)] }
    }

    #[inline]
    pub fn attributes(&self, id: NodeId) -> impl ExactSizeIterator<Item = (&LocalName, &str)> {
        let range = if self[id].is_element() { widen(&self[id].content) } else { 0..0 };
        self.attributes[range].iter().map(|attribute| (&attribute.name, &self.text[widen(&attribute.value)]))
    }

    #[inline]
    pub fn attribute(&self, id: NodeId, name: &LocalName) -> Option<&str> {
        self.attributes(id).find(|(found, _)| *found == name).map(|(_, value)| value)
    }

    pub fn attribute_at(&self, id: NodeId, index: usize) -> (&LocalName, &str) {
        let attribute = &self.attributes[widen(&self[id].content)][index];
        (&attribute.name, &self.text[widen(&attribute.value)])
    }

    pub fn children(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        successors(self[id].first_child, |&child| self[child].next)
    }

    /// The node and all that holds it, from the inside out.
    pub fn lineage(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        successors(Some(id), |&node| self[node].parent)
    }

    /// Everything inside `root`, in the order of the page.
    pub fn descendants(&self, root: NodeId) -> impl Iterator<Item = NodeId> {
        successors(self[root].first_child, move |&node| {
            (self[node].first_child)
                .or_else(|| self.lineage(node).take_while(|&above| above != root).find_map(|above| self[above].next))
        })
    }

    /// As [`Tree::descendants`], with a step for leaving each node too.
    pub fn walk(&self, root: NodeId) -> Walk<'_> {
        Walk { tree: self, root, next: self[root].first_child.map(Step::Enter) }
    }

    /// Joins text nodes that stand side by side. The parser leaves them apart, since it would
    /// otherwise copy a growing text again for each piece that strays out of a table.
    pub fn join_texts(&mut self) {
        for id in (0..self.nodes.len()).map(NodeId::at) {
            let is_text = |tree: &Self, node: Option<NodeId>| node.is_some_and(|node| tree[node].kind == Kind::Text);
            if self[id].kind != Kind::Text || !is_text(self, self[id].next) || is_text(self, self[id].previous) {
                continue;
            }
            let start = self.text.len();
            self.text.extend_from_within(widen(&self[id].content));
            while let Some(next) = self[id].next.filter(|&next| self[next].kind == Kind::Text) {
                self.text.extend_from_within(widen(&self[next].content));
                self.detach(next);
            }
            self[id].content = self.text_since(start);
        }
    }

    fn new() -> Self {
        let mut tree = Self { nodes: Vec::new(), attributes: Vec::new(), text: String::new(), cut_tables: Vec::new() };
        tree.create(Kind::Document, local_name!(""), 0..0);
        tree
    }

    #[inline]
    fn create(&mut self, kind: Kind, name: LocalName, content: Range<u32>) -> NodeId {
        let (parent, previous, next, first_child, last_child) = (None, None, None, None, None);
        self.nodes.push(Node { kind, name, parent, previous, next, first_child, last_child, content });
        NodeId::at(self.nodes.len() - 1)
    }

    fn text_since(&self, start: usize) -> Range<u32> {
        start as u32..self.text.len() as u32
    }

    fn attributes_since(&self, start: usize) -> Range<u32> {
        start as u32..self.attributes.len() as u32
    }

    /// Puts a loose node into `parent`, ahead of `next` or else at the end.
    #[inline]
    fn insert(&mut self, parent: NodeId, id: NodeId, next: Option<NodeId>) {
        let previous = match next {
            Some(next) => self[next].previous.replace(id),
            None => self[parent].last_child.replace(id),
        };
        match previous {
            Some(previous) => self[previous].next = Some(id),
            None => self[parent].first_child = Some(id),
        }
        let node = &mut self[id];
        (node.parent, node.previous, node.next) = (Some(parent), previous, next);
    }

    fn detach(&mut self, id: NodeId) {
        let Some(parent) = self[id].parent.take() else { return };
        let (previous, next) = (self[id].previous.take(), self[id].next.take());
        match previous {
            Some(previous) => self[previous].next = next,
            None => self[parent].first_child = next,
        }
        match next {
            Some(next) => self[next].previous = previous,
            None => self[parent].last_child = previous,
        }
    }

    fn mark(&self) -> Mark {
        Mark { nodes: self.nodes.len(), attributes: self.attributes.len(), text: self.text.len() }
    }

    /// Forgets everything made since `mark`. Nothing older may link to it.
    fn rewind(&mut self, mark: Mark) {
        self.nodes.truncate(mark.nodes);
        self.attributes.truncate(mark.attributes);
        self.text.truncate(mark.text);
    }
}

impl Index<NodeId> for Tree {
    type Output = Node;

    #[inline]
    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }
}

impl IndexMut<NodeId> for Tree {
    #[inline]
    fn index_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id.index()]
    }
}

fn widen(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

/// See [`Tree::walk`].
pub struct Walk<'a> {
    tree: &'a Tree,
    root: NodeId,
    next: Option<Step>,
}

#[derive(Clone, Copy)]
pub enum Step {
    Enter(NodeId),
    Leave(NodeId),
}

impl Walk<'_> {
    /// Goes on after the node just entered, with no step for its content or for leaving it.
    pub fn pass_over(&mut self, id: NodeId) {
        let node = &self.tree[id];
        self.next = node.next.map(Step::Enter).or(node.parent.filter(|&parent| parent != self.root).map(Step::Leave));
    }
}

impl Iterator for Walk<'_> {
    type Item = Step;

    #[inline]
    fn next(&mut self) -> Option<Step> {
        let step = self.next?;
        match step {
            Step::Enter(id) => self.next = Some(self.tree[id].first_child.map_or(Step::Leave(id), Step::Enter)),
            Step::Leave(id) => self.pass_over(id),
        }
        Some(step)
    }
}
