//! JSON as compact XML: the inverse of [`crate::json`].

use std::borrow::Cow;
use std::collections::HashSet;

use fx_core::node::{JsonKind, RawJson};
use fx_core::plugin::{Guard, quote};
use fx_core::{Error, ErrorKind, Result};

use crate::columns::OWN_TEXT;
use crate::json::ATTRIBUTE_MARK;

pub(super) const NAME_RULE: &str = "a name starts with a letter or _, and goes on with letters, digits, _, - and .";

pub(super) fn document(root: &str, value: RawJson<'_>, guard: &Guard) -> Result<String> {
    let mut writer = Writer { xml: String::new(), guard };
    writer.element(root, value)?;
    Ok(writer.xml)
}

struct Writer<'a> {
    xml: String,
    guard: &'a Guard,
}

impl Writer<'_> {
    /// The payload's nesting is within the limit, and so is this recursion.
    fn element(&mut self, name: &str, value: RawJson<'_>) -> Result<()> {
        // A list writes its key once for each item.
        self.guard.check_unpacked(self.xml.len() as u64)?;
        if value.kind() == JsonKind::Array {
            return Err(refusal(format!("the list in {} has no key to name its elements", quote(name)))
                .with_hint("put the list in an object, as in {\"item\": [...]}"));
        }
        self.xml.extend(["<", name]);
        let members: Vec<_> = value.members().collect();
        self.attributes(&members)?;
        self.xml.push('>');
        let content_start = self.xml.len();
        if value.kind() == JsonKind::Object {
            self.guard.check_time()?;
            self.content(&members)?;
        } else {
            self.text(name, value, false)?;
        }
        if self.xml.len() == content_start {
            self.xml.insert(content_start - 1, '/');
        } else {
            self.xml.extend(["</", name, ">"]);
        }
        Ok(())
    }

    fn attributes(&mut self, members: &[(Cow<'_, str>, RawJson<'_>)]) -> Result<()> {
        let mut written = HashSet::new();
        for (key, value) in members {
            let Some(name) = key.strip_prefix(ATTRIBUTE_MARK) else { continue };
            check_name(name, key)?;
            if !written.insert(name) {
                return Err(refusal(format!("the key {} is given twice in one object", quote(key))));
            }
            self.xml.extend([" ", name, "=\""]);
            self.text(key, *value, true)?;
            self.xml.push('"');
        }
        Ok(())
    }

    fn content(&mut self, members: &[(Cow<'_, str>, RawJson<'_>)]) -> Result<()> {
        for (key, value) in members.iter().filter(|(key, _)| !key.starts_with(ATTRIBUTE_MARK)) {
            check_name(key, key)?;
            match value.kind() {
                _ if key == OWN_TEXT => self.text(key, *value, false)?,
                JsonKind::Array => value.items().try_for_each(|item| self.element(key, item))?,
                _ => self.element(key, *value)?,
            }
        }
        Ok(())
    }

    fn text(&mut self, key: &str, value: RawJson<'_>, in_attribute: bool) -> Result<()> {
        if matches!(value.kind(), JsonKind::Array | JsonKind::Object) {
            return Err(refusal(format!("{} is {}, where XML has room only for text", quote(key), value.kind())));
        }
        for character in value.to_text().chars() {
            match character {
                '&' => self.xml.push_str("&amp;"),
                '<' => self.xml.push_str("&lt;"),
                '>' => self.xml.push_str("&gt;"),
                // A parser would turn these into a line feed or a space.
                '\r' => self.xml.push_str("&#13;"),
                '\n' if in_attribute => self.xml.push_str("&#10;"),
                '\t' if in_attribute => self.xml.push_str("&#9;"),
                '"' if in_attribute => self.xml.push_str("&quot;"),
                '\t' | '\n' | ' '..='\u{fffd}' | '\u{10000}'.. => self.xml.push(character),
                _ => {
                    let code = u32::from(character);
                    return Err(refusal(format!("{} holds the character U+{code:04X}, which XML cannot", quote(key)))
                        .with_hint("remove the character, or encode the value as base64"));
                }
            }
        }
        Ok(())
    }
}

fn check_name(name: &str, key: &str) -> Result<()> {
    if is_name(name) {
        Ok(())
    } else {
        Err(refusal(format!("the key {} is no XML name", quote(key))).with_hint(NAME_RULE))
    }
}

/// Whether `name` is a name, with at most one prefix, by the grammar of XML 1.0.
pub(super) fn is_name(name: &str) -> bool {
    let may_start = |character| {
        matches!(character, 'A'..='Z' | '_' | 'a'..='z' | '\u{c0}'..='\u{d6}' | '\u{d8}'..='\u{f6}' | '\u{f8}'..='\u{2ff}'
            | '\u{370}'..='\u{37d}' | '\u{37f}'..='\u{1fff}' | '\u{200c}'..='\u{200d}' | '\u{2070}'..='\u{218f}'
            | '\u{2c00}'..='\u{2fef}' | '\u{3001}'..='\u{d7ff}' | '\u{f900}'..='\u{fdcf}' | '\u{fdf0}'..='\u{fffd}'
            | '\u{10000}'..='\u{effff}')
    };
    let may_follow = |character| {
        may_start(character)
            || matches!(character, '-' | '.' | '0'..='9' | '\u{b7}' | '\u{300}'..='\u{36f}' | '\u{203f}'..='\u{2040}')
    };
    name.splitn(2, ':').all(|half| half.starts_with(may_start) && half.chars().all(may_follow))
}

fn refusal(message: String) -> Error {
    Error::new(ErrorKind::Input, message)
}
