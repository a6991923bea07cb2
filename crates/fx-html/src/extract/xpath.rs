//! XPath 1.0: the `xpath-eval` crate, taught our tree.

use std::borrow::Cow;
use std::cell::Cell;
use std::cmp::Ordering;

use fx_core::{Error, Result};
use html5ever::{LocalName, local_name};
use xpath_eval::{EvaluationContext, ExpandedName, Expr, NodeKind, QName, Value};

use super::page::Page;
use super::selector::Match;
use super::xpath_check::{Type, prepare};
use crate::dom::{Kind, NodeId};

pub struct XPath {
    expression: Expr,
    pub finds_nodes: bool,
}

impl XPath {
    pub fn compile(text: &str) -> Result<Self, String> {
        let mut expression = xpath_eval::parse(text).map_err(|error| error.message)?;
        let finds_nodes = prepare(&mut expression)? == Type::Nodes;
        Ok(Self { expression, finds_nodes })
    }

    /// The first `most` nodes found from `start`, in the order of the page, or the one value computed.
    pub fn select(&self, page: &Page<'_>, start: Place, most: usize) -> Result<Vec<Match>> {
        let gathered = Cell::new(0);
        let tally = |_: &QName| {
            gathered.set(gathered.get() + size_of::<Node<'_>>() as u64);
            Page::require(page.guard.check_unpacked(gathered.get()));
            Some(Value::Boolean(true))
        };
        let mut context = EvaluationContext::new(Node { page, place: start });
        context.variables = Some(&tally);
        Ok(
            match xpath_eval::evaluate(&self.expression, &context).map_err(|error| Error::config(error.to_string()))? {
                Value::NodeSet(nodes) => nodes.iter().take(most).map(|node| Match::Node(node.place)).collect(),
                value => vec![Match::Value(value.to_xpath_string())],
            },
        )
    }
}

/// A node of the tree, or one of its attributes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Place {
    pub id: NodeId,
    pub attribute: Option<u32>,
}

impl Place {
    pub fn of(id: NodeId) -> Self {
        Self { id, attribute: None }
    }

    /// The name and value, if this is an attribute.
    pub fn attribute<'a>(self, page: &'a Page<'_>) -> Option<(&'a LocalName, &'a str)> {
        self.attribute.map(|index| page.tree.attribute_at(self.id, index as usize))
    }
}

#[derive(Clone, Copy)]
struct Node<'a> {
    page: &'a Page<'a>,
    place: Place,
}

impl<'a> Node<'a> {
    #[inline]
    fn to(self, place: Place) -> Self {
        self.page.count(1);
        Self { place, ..self }
    }

    #[inline]
    fn name(self) -> &'a LocalName {
        self.place.attribute(self.page).map_or(&self.page.tree[self.place.id].name, |(name, _)| name)
    }

    fn text(self) -> Cow<'a, str> {
        match self.place.attribute(self.page) {
            Some((_, value)) => {
                self.page.count(1 + value.len() / 16);
                value.into()
            }
            None => self.page.text(self.place.id),
        }
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.place == other.place
    }
}

impl Eq for Node<'_> {}

/// As in a browser, names have no namespace and match in any case.
impl<'a> xpath_eval::Node<'a> for Node<'a> {
    #[inline]
    fn kind(self) -> NodeKind {
        match self.page.tree[self.place.id].kind {
            _ if self.place.attribute.is_some() => NodeKind::Attribute,
            Kind::Document => NodeKind::Root,
            Kind::Text => NodeKind::Text,
            Kind::Comment => NodeKind::Comment,
            Kind::Html | Kind::Svg | Kind::MathMl => NodeKind::Element,
        }
    }

    fn parent(self) -> Option<Self> {
        let Place { id, attribute } = self.place;
        attribute.map_or(self.page.tree[id].parent, |_| Some(id)).map(|id| self.to(Place::of(id)))
    }

    fn children(self) -> impl Iterator<Item = Self> + 'a {
        let tree = &self.page.tree;
        let first = tree[self.place.id].first_child.filter(|_| self.place.attribute.is_none());
        std::iter::successors(first, |&id| tree[id].next).map(move |id| self.to(Place::of(id)))
    }

    fn attributes(self) -> impl Iterator<Item = Self> + 'a {
        let Place { id, attribute } = self.place;
        let count = attribute.map_or(self.page.tree.attributes(id).len() as u32, |_| 0);
        (0..count).map(move |index| self.to(Place { id, attribute: Some(index) }))
    }

    fn namespaces(self) -> impl Iterator<Item = Self> + 'a {
        std::iter::empty()
    }

    fn expanded_name(self) -> Option<ExpandedName> {
        let name = self.name();
        (!name.is_empty()).then(|| ExpandedName { namespace_uri: None, local_name: name.to_string() })
    }

    #[inline]
    fn has_expanded_name(self, _: Option<&str>, name: &str) -> bool {
        str::eq_ignore_ascii_case(self.name(), name)
    }

    fn string_value(self) -> String {
        self.text().into_owned()
    }

    fn with_string_value<R>(self, take: impl FnOnce(&str) -> R) -> R {
        take(&self.text())
    }

    fn document_order(self, other: Self) -> Ordering {
        self.page.count(1);
        let rank = |node: Self| (self.page.order(node.place.id), node.place.attribute);
        rank(self).cmp(&rank(other))
    }

    fn is_id_attribute(self) -> bool {
        *self.name() == local_name!("id")
    }
}
