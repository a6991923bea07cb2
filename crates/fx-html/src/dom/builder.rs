//! Carries out html5ever's instructions on a [`Tree`], within the limits.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};

use fx_core::plugin::Guard;
use fx_core::{Error, Result};
use html5ever::interface::{ElemName, ElementFlags, NodeOrText, QuirksMode, TreeSink};
use html5ever::tendril::StrTendril;
use html5ever::{LocalName, Namespace, QualName, local_name, ns};

use super::{Attribute, Kind, NodeId, Tree};

pub struct Builder<'a> {
    pub tree: RefCell<Tree>,
    pub guard: &'a Guard,
    /// The first limit that was passed. html5ever cannot be told, so the parser asks after each piece.
    pub failure: RefCell<Option<Error>>,
    /// Set when the text runs out before the page ends. What html5ever closes from then on was cut.
    pub is_cut: Cell<bool>,
}

impl<'a> Builder<'a> {
    pub fn new(guard: &'a Guard) -> Self {
        Self { tree: RefCell::new(Tree::new()), guard, failure: RefCell::default(), is_cut: Cell::default() }
    }

    fn note(&self, check: Result<()>) {
        if let Err(error) = check {
            self.failure.borrow_mut().get_or_insert(error);
        }
    }

    fn push_attributes(&self, tree: &mut Tree, attributes: impl IntoIterator<Item = html5ever::Attribute>) {
        // An unclosed formatting element is copied into each later paragraph, with all its attributes.
        self.note(self.guard.check_unpacked((tree.text.len() + tree.attributes.len() * size_of::<Attribute>()) as u64));
        if self.failure.borrow().is_some() {
            return;
        }
        for html5ever::Attribute { name, value } in attributes {
            let name = match name.prefix.filter(|prefix| !prefix.is_empty()) {
                Some(prefix) => format!("{prefix}:{}", name.local).into(),
                None => name.local,
            };
            let start = tree.text.len();
            tree.text.push_str(&value);
            tree.attributes.push(Attribute { name, value: tree.text_since(start) });
        }
    }

    fn insert(&self, parent: NodeId, child: NodeOrText<NodeId>, next: Option<NodeId>) {
        let tree = &mut *self.tree.borrow_mut();
        match child {
            NodeOrText::AppendNode(id) => {
                tree.detach(id);
                tree.insert(parent, id, next);
                if tree[id].is_element() {
                    self.note(self.guard.check_depth(tree.lineage(parent).count()));
                }
            }
            NodeOrText::AppendText(text) => {
                let start = tree.text.len();
                tree.text.push_str(&text);
                let added = tree.text_since(start);
                match next.map_or(tree[parent].last_child, |next| tree[next].previous) {
                    Some(id) if tree[id].kind == Kind::Text && tree[id].content.end == added.start => {
                        tree[id].content.end = added.end;
                    }
                    _ => {
                        let id = tree.create(Kind::Text, local_name!(""), added);
                        tree.insert(parent, id, next);
                    }
                }
            }
        }
    }
}

#[derive(Debug)]
pub struct Name(Namespace, LocalName);

impl ElemName for Name {
    fn ns(&self) -> &Namespace {
        &self.0
    }

    fn local_name(&self) -> &LocalName {
        &self.1
    }
}

impl TreeSink for Builder<'_> {
    type Handle = NodeId;
    type Output = Tree;
    type ElemName<'a>
        = Name
    where
        Self: 'a;

    fn finish(self) -> Tree {
        self.tree.into_inner()
    }

    fn get_document(&self) -> NodeId {
        NodeId::DOCUMENT
    }

    fn elem_name(&self, id: &NodeId) -> Name {
        let node = &self.tree.borrow()[*id];
        Name(node.namespace(), node.name.clone())
    }

    fn create_element(&self, name: QualName, attributes: Vec<html5ever::Attribute>, _: ElementFlags) -> NodeId {
        let tree = &mut *self.tree.borrow_mut();
        let kind = match name.ns {
            ns!(svg) => Kind::Svg,
            ns!(mathml) => Kind::MathMl,
            _ => Kind::Html,
        };
        let start = tree.attributes.len();
        self.push_attributes(tree, attributes);
        tree.create(kind, name.local, tree.attributes_since(start))
    }

    fn create_comment(&self, text: StrTendril) -> NodeId {
        let tree = &mut *self.tree.borrow_mut();
        let start = tree.text.len();
        tree.text.push_str(&text);
        tree.create(Kind::Comment, local_name!(""), tree.text_since(start))
    }

    fn create_pi(&self, _: StrTendril, data: StrTendril) -> NodeId {
        self.create_comment(data)
    }

    fn append(&self, parent: &NodeId, child: NodeOrText<NodeId>) {
        self.insert(*parent, child, None);
    }

    fn append_before_sibling(&self, sibling: &NodeId, child: NodeOrText<NodeId>) {
        self.append_based_on_parent_node(sibling, &NodeId::DOCUMENT, child);
    }

    fn append_based_on_parent_node(&self, sibling: &NodeId, fallback: &NodeId, child: NodeOrText<NodeId>) {
        let parent = self.tree.borrow()[*sibling].parent;
        self.insert(parent.unwrap_or(*fallback), child, parent.and(Some(*sibling)));
    }

    fn add_attrs_if_missing(&self, id: &NodeId, mut attributes: Vec<html5ever::Attribute>) {
        let tree = &mut *self.tree.borrow_mut();
        attributes.retain(|attribute| tree.attribute(*id, &attribute.name.local).is_none());
        if !attributes.is_empty() {
            // An element's attributes lie together, so the old ones move to the end.
            let start = tree.attributes.len();
            tree.attributes.extend_from_within(super::widen(&tree[*id].content));
            self.push_attributes(tree, attributes);
            tree[*id].content = tree.attributes_since(start);
        }
    }

    fn remove_from_parent(&self, id: &NodeId) {
        self.tree.borrow_mut().detach(*id);
    }

    fn reparent_children(&self, id: &NodeId, parent: &NodeId) {
        let tree = &mut *self.tree.borrow_mut();
        while let Some(child) = tree[*id].first_child {
            tree.detach(child);
            tree.insert(*parent, child, None);
        }
    }

    fn pop(&self, id: &NodeId) {
        if self.is_cut.get() && self.tree.borrow()[*id].is(local_name!("table")) {
            self.tree.borrow_mut().cut_tables.push(*id);
        }
    }

    fn get_template_contents(&self, template: &NodeId) -> NodeId {
        *template
    }

    fn allow_declarative_shadow_roots(&self, _: &NodeId) -> bool {
        false
    }

    fn same_node(&self, one: &NodeId, other: &NodeId) -> bool {
        one == other
    }

    fn parse_error(&self, _: Cow<'static, str>) {}

    fn append_doctype_to_document(&self, _: StrTendril, _: StrTendril, _: StrTendril) {}

    fn set_quirks_mode(&self, _: QuirksMode) {}
}
