//! CSS selectors: the `selectors` crate, taught our tree and the text tests that scrapers expect.

use std::fmt;
use std::iter::successors;

use cssparser::{CowRcStr, ParseError, ParseErrorKind, ToCss};
use html5ever::{LocalName, Namespace, local_name};
use precomputed_hash::PrecomputedHash;
use selectors::attr::{AttrSelectorOperation, CaseSensitivity, NamespaceConstraint};
use selectors::bloom::BloomFilter;
use selectors::context::{MatchingForInvalidation, SelectorCaches};
use selectors::matching::{
    ElementSelectorFlags, MatchingContext, MatchingMode, NeedsSelectorFlags, QuirksMode, matches_selector_list,
};
use selectors::parser::{Component, ParseRelative, SelectorParseError, SelectorParseErrorKind};
use selectors::{Element as _, OpaqueElement, SelectorList};

use super::page::Page;
use crate::dom::{Kind, Node, NodeId};

pub struct Css {
    list: SelectorList<Dialect>,
    /// The tag that every match has, in small letters, if the selector names one.
    tag: Option<LocalName>,
}

impl Css {
    pub fn compile(selector: &str) -> Result<Self, String> {
        // `> td` asks for children, as in jQuery.
        let selector = if selector.starts_with('>') { &format!(":scope {selector}") } else { selector };
        let mut parser = cssparser::Parser::new(selector);
        let list = SelectorList::parse(&Dialect, &mut parser, ParseRelative::No).map_err(describe)?;
        let tag = list.slice()[0].iter().filter(|_| list.len() == 1).find_map(|component| match component {
            Component::LocalName(tag) if tag.name == tag.lower_name => Some(tag.lower_name.0.clone()),
            _ => None,
        });
        Ok(Self { list, tag })
    }

    /// The first `most` matches inside `scope`, in the order of the page.
    pub fn select(&self, page: &Page<'_>, scope: NodeId, most: usize) -> Vec<NodeId> {
        let mut caches = SelectorCaches::default();
        let (flags, invalidation) = (NeedsSelectorFlags::No, MatchingForInvalidation::No);
        let mut context =
            MatchingContext::new(MatchingMode::Normal, None, &mut caches, QuirksMode::NoQuirks, flags, invalidation);
        context.scope_element = page.tree[scope].is_element().then(|| Element { page, id: scope }.opaque());
        let is_match = |&id: &NodeId| {
            page.count(1);
            let node = &page.tree[id];
            self.tag.as_ref().map_or(node.is_element(), |tag| node.name == *tag)
                && matches_selector_list(&self.list, &Element { page, id }, &mut context)
        };
        page.tree.descendants(scope).filter(is_match).take(most).collect()
    }
}

fn describe(error: SelectorParseError) -> String {
    let cause = match error.kind {
        ParseErrorKind::Basic(kind) => return kind.to_string(),
        ParseErrorKind::Custom(cause) => cause,
    };
    match cause {
        SelectorParseErrorKind::UnsupportedPseudoClassOrElement => "it has an unknown pseudo-class",
        SelectorParseErrorKind::DanglingCombinator => "a combinator has no selector after it",
        SelectorParseErrorKind::ClassNeedsIdent => "a `.` has no class name after it",
        SelectorParseErrorKind::BadValueInAttr => "an attribute's value needs quotes",
        _ => "it is not a CSS selector",
    }
    .to_owned()
}

#[derive(Clone, Debug)]
struct Dialect;

impl selectors::SelectorImpl for Dialect {
    type ExtraMatchingData<'a> = ();
    type AttrValue = Word;
    type Identifier = Word;
    type LocalName = Word;
    type NamespaceUrl = Namespace;
    type NamespacePrefix = Word;
    type BorrowedNamespaceUrl = Namespace;
    type BorrowedLocalName = Word;
    type NonTSPseudoClass = PseudoClass;
    type PseudoElement = NoPseudoElement;
}

impl<'i> selectors::Parser<'i> for Dialect {
    type Impl = Self;
    type Error = SelectorParseErrorKind;

    fn parse_has(&self) -> bool {
        true
    }

    fn parse_is_and_where(&self) -> bool {
        true
    }

    fn parse_nth_child_of(&self) -> bool {
        true
    }

    fn allow_forgiving_selectors(&self) -> bool {
        false
    }

    fn parse_non_ts_pseudo_class(&self, name: CowRcStr<'i>) -> Result<PseudoClass, SelectorParseError> {
        match name.to_ascii_lowercase().as_str() {
            "checked" => Ok(PseudoClass::Checked),
            "disabled" => Ok(PseudoClass::Disabled(true)),
            "enabled" => Ok(PseudoClass::Disabled(false)),
            "link" | "any-link" => Ok(PseudoClass::Link),
            _ => Err(ParseError::custom(SelectorParseErrorKind::UnsupportedPseudoClassOrElement)),
        }
    }

    fn parse_non_ts_functional_pseudo_class(
        &self,
        name: CowRcStr<'i>,
        arguments: &mut cssparser::Parser<'i>,
        _: bool,
    ) -> Result<PseudoClass, SelectorParseError> {
        let class = match name.to_ascii_lowercase().as_str() {
            "contains" => PseudoClass::Contains,
            "containsown" => PseudoClass::ContainsOwn,
            _ => return Err(ParseError::custom(SelectorParseErrorKind::UnsupportedPseudoClassOrElement)),
        };
        if let Ok(text) = arguments.try_parse(|arguments| arguments.expect_string_cloned()) {
            return Ok(class(text.to_lowercase()));
        }
        let start = arguments.position();
        arguments.next()?;
        while arguments.next().is_ok() {}
        Ok(class(arguments.slice_from(start).trim().to_lowercase()))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Word(LocalName);

impl From<&str> for Word {
    fn from(word: &str) -> Self {
        Self(word.into())
    }
}

impl AsRef<str> for Word {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl PrecomputedHash for Word {
    fn precomputed_hash(&self) -> u32 {
        self.0.precomputed_hash()
    }
}

impl ToCss for Word {
    fn to_css<W: fmt::Write>(&self, out: &mut W) -> fmt::Result {
        cssparser::serialize_identifier(&self.0, out)
    }
}

/// The two text tests hold their text in small letters: like goquery's, they ignore case.
#[derive(Clone, Debug, PartialEq, Eq)]
enum PseudoClass {
    Contains(String),
    ContainsOwn(String),
    Checked,
    Disabled(bool),
    Link,
}

impl selectors::parser::NonTSPseudoClass for PseudoClass {
    fn is_active_or_hover(&self) -> bool {
        false
    }

    fn is_user_action_state(&self) -> bool {
        false
    }
}

/// Only debug output prints a selector.
impl ToCss for PseudoClass {
    fn to_css<W: fmt::Write>(&self, out: &mut W) -> fmt::Result {
        write!(out, ":{self:?}")
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum NoPseudoElement {}

impl selectors::parser::PseudoElement for NoPseudoElement {}

impl ToCss for NoPseudoElement {
    fn to_css<W: fmt::Write>(&self, _: &mut W) -> fmt::Result {
        match *self {}
    }
}

#[derive(Clone, Copy)]
struct Element<'a> {
    page: &'a Page<'a>,
    id: NodeId,
}

impl<'a> Element<'a> {
    fn node(self) -> &'a Node {
        &self.page.tree[self.id]
    }

    fn attribute(self, name: &LocalName) -> Option<&'a str> {
        let value = self.page.tree.attribute(self.id, name);
        self.page.count(1 + value.map_or(0, str::len) / 16);
        value
    }

    /// The first element along a chain of links.
    fn find(self, first: Option<NodeId>, link: impl Fn(&Node) -> Option<NodeId>) -> Option<Self> {
        let tree = &self.page.tree;
        let mut chain = successors(first, |&id| link(&tree[id])).inspect(|_| self.page.count(1));
        chain.find(|&id| tree[id].is_element()).map(|id| Self { id, ..self })
    }
}

impl fmt::Debug for Element<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<{}>", self.node().name)
    }
}

impl selectors::Element for Element<'_> {
    type Impl = Dialect;

    fn opaque(&self) -> OpaqueElement {
        OpaqueElement::new(self.node())
    }

    fn parent_element(&self) -> Option<Self> {
        self.find(self.node().parent, |_| None)
    }

    fn prev_sibling_element(&self) -> Option<Self> {
        self.find(self.node().previous, |node| node.previous)
    }

    fn next_sibling_element(&self) -> Option<Self> {
        self.find(self.node().next, |node| node.next)
    }

    fn first_element_child(&self) -> Option<Self> {
        self.find(self.node().first_child, |node| node.next)
    }

    fn is_html_element_in_html_document(&self) -> bool {
        self.node().kind == Kind::Html
    }

    fn has_local_name(&self, name: &Word) -> bool {
        self.node().name == name.0
    }

    fn has_namespace(&self, namespace: &Namespace) -> bool {
        self.node().namespace() == *namespace
    }

    fn is_same_type(&self, other: &Self) -> bool {
        self.node().name == other.node().name && self.node().kind == other.node().kind
    }

    fn attr_matches(
        &self,
        _: &NamespaceConstraint<&Namespace>,
        name: &Word,
        test: &AttrSelectorOperation<&Word>,
    ) -> bool {
        self.attribute(&name.0).is_some_and(|value| test.eval_str(value))
    }

    fn has_id(&self, id: &Word, case: CaseSensitivity) -> bool {
        self.attribute(&local_name!("id")).is_some_and(|value| case.eq(value.as_bytes(), id.0.as_bytes()))
    }

    fn has_class(&self, class: &Word, case: CaseSensitivity) -> bool {
        let classes = self.attribute(&local_name!("class")).unwrap_or_default();
        classes.split_ascii_whitespace().any(|value| case.eq(value.as_bytes(), class.0.as_bytes()))
    }

    fn match_non_ts_pseudo_class(&self, class: &PseudoClass, _: &mut MatchingContext<'_, Dialect>) -> bool {
        let (tree, name) = (&self.page.tree, &*self.node().name);
        let has = |attribute| self.attribute(&attribute).is_some();
        match class {
            PseudoClass::Contains(text) => self.page.text(self.id).to_lowercase().contains(text),
            PseudoClass::ContainsOwn(text) => {
                let own =
                    tree.children(self.id).inspect(|_| self.page.count(1)).filter(|&id| tree[id].kind == Kind::Text);
                own.map(|id| self.page.text(id).to_lowercase()).collect::<String>().contains(text)
            }
            PseudoClass::Checked if name == "option" => has(local_name!("selected")),
            PseudoClass::Checked => name == "input" && has(local_name!("checked")),
            PseudoClass::Disabled(wanted) => {
                matches!(name, "button" | "fieldset" | "input" | "optgroup" | "option" | "select" | "textarea")
                    && has(local_name!("disabled")) == *wanted
            }
            PseudoClass::Link => self.is_link(),
        }
    }

    fn is_link(&self) -> bool {
        matches!(&*self.node().name, "a" | "area") && self.attribute(&local_name!("href")).is_some()
    }

    fn is_empty(&self) -> bool {
        self.page.tree.children(self.id).all(|id| self.page.tree[id].kind == Kind::Comment)
    }

    fn is_root(&self) -> bool {
        self.node().parent == Some(NodeId::DOCUMENT)
    }

    // The rest is about shadow trees and restyling, which a parsed page does not have.

    fn parent_node_is_shadow_root(&self) -> bool {
        false
    }

    fn containing_shadow_host(&self) -> Option<Self> {
        None
    }

    fn is_pseudo_element(&self) -> bool {
        false
    }

    fn match_pseudo_element(&self, element: &NoPseudoElement, _: &mut MatchingContext<'_, Dialect>) -> bool {
        match *element {}
    }

    fn apply_selector_flags(&self, _: ElementSelectorFlags) {}

    fn is_html_slot_element(&self) -> bool {
        false
    }

    fn has_custom_state(&self, _: &Word) -> bool {
        false
    }

    fn imported_part(&self, _: &Word) -> Option<Word> {
        None
    }

    fn is_part(&self, _: &Word) -> bool {
        false
    }

    fn add_element_unique_hashes(&self, _: &mut BloomFilter) -> bool {
        false
    }
}
