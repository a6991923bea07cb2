//! An element as JSON: what `XmlProcessor` parses to, and how a record shows a repeated child.

use fx_core::markup::{Stop, Tag, Token, Tokenizer};
use fx_core::plugin::{Guard, make_unique};
use serde_json::map::Entry;
use serde_json::{Map, Value as Json};

use crate::columns::OWN_TEXT;
use crate::outline::{is_data, is_nil};

/// What an attribute's key starts with.
pub(crate) const ATTRIBUTE_MARK: char = '@';

pub(crate) struct ToJson<'a> {
    pub guard: &'a Guard,
    /// Whether white space around a text is taken off.
    pub trims: bool,
}

/// An element whose end has not been read.
struct Open<'a> {
    name: &'a str,
    members: Map<String, Json>,
    text: String,
    has_children: bool,
    says_nil: bool,
}

impl ToJson<'_> {
    /// Reads to the end of the element that `tag` has just opened, in a document that is well formed.
    pub fn element<'x>(&self, xml: &mut Tokenizer<'x>, tag: &Tag<'x>) -> Result<Json, Stop> {
        let (mut open, mut ancestors) = (self.start(tag)?, Vec::new());
        let mut has_ended = tag.is_empty();
        loop {
            while !has_ended {
                match xml.token()? {
                    Token::Start(child) => {
                        open.has_children = true;
                        ancestors.push(std::mem::replace(&mut open, self.start(&child)?));
                        self.guard.check_depth(ancestors.len())?;
                        self.guard.check_time()?;
                        has_ended = child.is_empty();
                    }
                    Token::Text(run) => open.text.push_str(&run.resolve()),
                    token => has_ended = matches!(token, Token::End(_)),
                }
            }
            let (name, value) = (open.name, self.end(open));
            let Some(parent) = ancestors.pop() else { return Ok(value) };
            (open, has_ended) = (parent, false);
            add(&mut open.members, name, value);
        }
    }

    fn start<'x>(&self, tag: &Tag<'x>) -> Result<Open<'x>, Stop> {
        let (mut keys, mut values, mut says_nil) = (Vec::new(), Vec::new(), false);
        for attribute in tag.attributes() {
            let attribute = attribute?;
            says_nil |= is_nil(&attribute);
            if is_data(&attribute) {
                keys.push(format!("{ATTRIBUTE_MARK}{}", attribute.name()));
                values.push(Json::from(self.trimmed(&attribute.value().resolve())));
            }
        }
        if keys.len() > 1 {
            make_unique(&mut keys, "_");
        }
        let members = keys.into_iter().zip(values).collect();
        Ok(Open { name: tag.name(), members, text: String::new(), has_children: false, says_nil })
    }

    fn end(&self, Open { mut members, text, has_children, says_nil, .. }: Open<'_>) -> Json {
        let text = self.trimmed(if has_children { own_text(&text) } else { &text });
        if members.is_empty() {
            return if says_nil && text.is_empty() { Json::Null } else { text.into() };
        }
        if !text.is_empty() {
            add(&mut members, OWN_TEXT, text.into());
        }
        members.into()
    }

    fn trimmed<'t>(&self, text: &'t str) -> &'t str {
        if self.trims { text.trim() } else { text }
    }
}

/// A second value under one key makes a list. No single value is one.
fn add(members: &mut Map<String, Json>, key: &str, value: Json) {
    match members.entry(key) {
        Entry::Vacant(entry) => drop(entry.insert(value)),
        Entry::Occupied(entry) => match entry.into_mut() {
            Json::Array(items) => items.push(value),
            first => *first = Json::Array(vec![first.take(), value]),
        },
    }
}

/// The text that stands beside child elements, without their indentation.
pub(crate) fn own_text(text: &str) -> &str {
    let trimmed = text.trim_ascii();
    if trimmed.is_empty() || text.contains('\n') { trimmed } else { text }
}
