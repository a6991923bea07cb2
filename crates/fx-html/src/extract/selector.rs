//! Selectors, checked and compiled.

use std::collections::HashSet;

use fx_core::plugin::quote;
use fx_core::{Error, Result};

use super::config::{FieldConfig, Language, Mode};
use super::css::Css;
use super::page::Page;
use super::xpath::{Place, XPath};

/// Both selector libraries recurse as deep as a selector nests, and CSS once more for each combinator.
const MOST_NESTING: usize = 64;
const LONGEST_SELECTOR: usize = 4096;

/// One key of the result, or of each object in a list.
pub struct Selector {
    pub name: String,
    pub query: Query,
    pub take: Take,
    /// For a list, the keys of its objects. With none it is a list of values.
    pub list: Option<Vec<Selector>>,
}

pub enum Query {
    Css(Css),
    XPath(XPath),
}

pub enum Take {
    Text,
    Attribute(String),
    Html,
}

pub enum Match {
    Node(Place),
    /// What an XPath expression computed.
    Value(String),
}

pub fn compile_all(configs: Vec<(FieldConfig, Option<Vec<FieldConfig>>)>) -> Result<Vec<Selector>> {
    let mut names = HashSet::new();
    let compile = |(config, fields): (FieldConfig, _)| {
        let place = format!("selector {}", quote(&config.name));
        if config.name.trim().is_empty() || !names.insert(config.name.clone()) {
            return Err(Error::config("its name is empty or already taken")
                .with_hint("give each its own name")
                .at(place));
        }
        Selector::compile(config, fields).map_err(|error| error.at(place))
    };
    configs.into_iter().map(compile).collect()
}

impl Selector {
    fn compile(config: FieldConfig, fields: Option<Vec<FieldConfig>>) -> Result<Self> {
        let take = match (config.mode, config.attribute.as_deref().unwrap_or_default().trim()) {
            (Mode::Text, _) => Take::Text,
            (Mode::Html, _) => Take::Html,
            (Mode::Attr, "") => {
                return Err(Error::config("mode is attr, but no attribute is named").with_hint("set attribute"));
            }
            (Mode::Attr, name) => Take::Attribute(name.to_owned()),
        };
        let query = Query::compile(config.css_selector.trim(), config.selector_type)?;
        let list =
            fields.map(|fields| compile_all(fields.into_iter().map(|field| (field, None)).collect())).transpose()?;
        if matches!(&query, Query::XPath(path) if !path.finds_nodes)
            && list.as_ref().is_some_and(|keys| !keys.is_empty())
        {
            return Err(
                Error::config("it has fields, but computes a value").with_hint("select elements, or drop fields")
            );
        }
        Ok(Self { name: config.name, query, take, list })
    }
}

impl Query {
    fn compile(text: &str, language: Language) -> Result<Self> {
        let query = check_shape(text, language).and_then(|()| match language {
            Language::Css => Css::compile(text).map(Self::Css),
            Language::XPath => XPath::compile(text).map(Self::XPath),
        });
        let hint = match language {
            Language::Css if text.contains('/') => "if this is XPath, set selectorType to xpath",
            Language::Css => "write a CSS selector, such as `#status td:nth-child(2)`",
            Language::XPath => "write an XPath 1.0 expression, such as `//tr[td='State']/td[2]`",
        };
        query.map_err(|cause| Error::config(format!("cannot use {}: {cause}", quote(text))).with_hint(hint))
    }

    pub fn select(&self, page: &Page<'_>, scope: Place, most: usize) -> Result<Vec<Match>> {
        page.count(1);
        match self {
            Self::Css(_) if scope.attribute.is_some() => Ok(Vec::new()),
            Self::Css(css) => {
                Ok(css.select(page, scope.id, most).into_iter().map(Place::of).map(Match::Node).collect())
            }
            Self::XPath(path) => path.select(page, scope, most),
        }
    }
}

/// Refuses a selector that would overflow the stack, or that a CSS parser would finish by guess.
fn check_shape(text: &str, language: Language) -> Result<(), String> {
    if text.is_empty() || text.len() > LONGEST_SELECTOR {
        return Err(format!("a selector has 1 to {LONGEST_SELECTOR} bytes"));
    }
    // In XPath, each sign of `--1` is a level.
    let (mut bytes, mut open_quote, mut brackets, mut signs) = (text.bytes(), None, 0_usize, Vec::new());
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' if language == Language::Css => _ = bytes.next(),
            _ if open_quote.is_some() => open_quote = open_quote.filter(|&quote| quote != byte),
            b'"' | b'\'' => open_quote = Some(byte),
            b'(' | b'[' => brackets += 1,
            b')' | b']' => {
                brackets = brackets.saturating_sub(1);
                signs.retain(|&level| level <= brackets);
            }
            b'-' if language == Language::XPath => signs.push(brackets),
            _ if byte.is_ascii_whitespace() => {}
            _ => signs.retain(|&level| level < brackets),
        }
        if brackets + signs.len() > MOST_NESTING {
            return Err(format!("it nests deeper than {MOST_NESTING} levels"));
        }
    }
    if brackets > 0 || open_quote.is_some() { Err("a bracket or a quote is not closed".into()) } else { Ok(()) }
}
