//! Runs the selectors on a page and writes what they find.

use std::borrow::Cow;

use fx_core::plugin::{quote, write_json_string};
use fx_core::{Error, ErrorKind, Result};

use super::config::EmptyMatch;
use super::page::Page;
use super::selector::{Match, Selector, Take};
use super::xpath::Place;
use crate::dom::{Kind, NodeId};

/// The node's answer, as one line of JSON.
pub fn answer(page: &Page<'_>, selectors: &[Selector], empty_match: EmptyMatch) -> Result<Vec<u8>> {
    let mut answer = Answer { page, empty_match, json: br#"{"result":"#.to_vec() };
    Page::metered(|| answer.object(selectors, Place::of(NodeId::DOCUMENT)))?;
    answer.json.extend_from_slice(b",\"_metadata\":{\"success\":true}}\n");
    Ok(answer.json)
}

struct Answer<'a> {
    page: &'a Page<'a>,
    empty_match: EmptyMatch,
    json: Vec<u8>,
}

impl<'a> Answer<'a> {
    fn object(&mut self, selectors: &[Selector], scope: Place) -> Result<()> {
        self.json.push(b'{');
        for selector in selectors {
            let Some(fields) = &selector.list else {
                let found = selector.query.select(self.page, scope, 1)?.pop();
                self.value(selector, found, Some(&selector.name))?;
                continue;
            };
            self.begin(Some(&selector.name));
            self.json.push(b'[');
            for (found, number) in selector.query.select(self.page, scope, usize::MAX)?.into_iter().zip(1_usize..) {
                match found {
                    Match::Node(place) if !fields.is_empty() => {
                        self.begin(None);
                        self.object(fields, place)
                    }
                    found => self.value(selector, Some(found), None),
                }
                .map_err(|error| error.at(format!("match {number} of {}", quote(&selector.name))))?;
            }
            self.json.push(b']');
        }
        self.json.push(b'}');
        Ok(())
    }

    /// Writes one member of an object or, with no `key`, one item of a list.
    fn value(&mut self, selector: &Selector, found: Option<Match>, key: Option<&str>) -> Result<()> {
        let has_match = found.is_some();
        let value = found.map_or(Ok(None), |found| self.take(&selector.take, found))?;
        match (value, self.empty_match) {
            (Some(text), _) => {
                self.page.guard.check_value_size(text.len())?;
                self.begin(key);
                write_json_string(&text, &mut self.json);
            }
            (None, EmptyMatch::Null) => {
                self.begin(key);
                self.json.extend_from_slice(b"null");
            }
            (None, EmptyMatch::Skip) => {}
            (None, EmptyMatch::Error) => {
                let lack = match &selector.take {
                    Take::Attribute(name) if has_match => format!("an element without the attribute {}", quote(name)),
                    _ => "nothing".to_owned(),
                };
                return Err(Error::new(ErrorKind::NoMatch, format!("selector {} found {lack}", quote(&selector.name))));
            }
        }
        // Elements inside each other repeat the same text.
        self.page.guard.check_unpacked(self.json.len() as u64)
    }

    fn take(&self, take: &Take, found: Match) -> Result<Option<Cow<'a, str>>> {
        let (page, tree) = (self.page, &self.page.tree);
        let place = match found {
            Match::Value(text) => return Ok(Some(text.into())),
            Match::Node(place) => place,
        };
        if let Some((_, value)) = place.attribute(page) {
            return Ok(Some(value.into()));
        }
        Ok(match take {
            Take::Text => Some(match page.text(place.id) {
                Cow::Borrowed(text) => text.trim().into(),
                Cow::Owned(text) => text.trim().to_owned().into(),
            }),
            _ if matches!(tree[place.id].kind, Kind::Text | Kind::Comment) => Some(page.text(place.id)),
            Take::Attribute(wanted) => (tree.attributes(place.id))
                .find_map(|(name, value)| str::eq_ignore_ascii_case(name, wanted).then_some(value.into())),
            Take::Html => Some(page.inner_html(place.id)?.into()),
        })
    }

    fn begin(&mut self, key: Option<&str>) {
        if !matches!(self.json.last(), Some(b'{' | b'[')) {
            self.json.push(b',');
        }
        if let Some(key) = key {
            write_json_string(key, &mut self.json);
            self.json.push(b':');
        }
    }
}
