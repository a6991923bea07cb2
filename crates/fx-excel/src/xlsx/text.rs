//! Text as a workbook's XML spells it: in runs, beside readings, and with `_xHHHH_` escapes.

use std::borrow::Cow;

use fx_core::Result;
use fx_core::markup::{Stop, Tag, Token, Tokenizer, local_name};

use crate::catalog::SharedStrings;
use crate::package::Package;

pub(super) fn read_shared_strings(package: &Package, part: &str) -> Result<SharedStrings> {
    let mut strings = SharedStrings::default();
    package.steps(part, |xml| {
        match xml.token()? {
            Token::Start(tag) if tag.name() == "si" => strings.add(&rich_text(xml, &tag)?, package.guard())?,
            Token::Start(tag) => return Ok(!(tag.name() == "sst" && tag.is_empty())),
            Token::End(name) => return Ok(local_name(name) != "sst"),
            _ => {}
        }
        Ok(true)
    })?;
    Ok(strings)
}

/// The text of an `<si>` or `<is>` element, without the phonetic readings that Japanese Excel stores beside it.
#[inline]
pub(super) fn rich_text<'a>(xml: &mut Tokenizer<'a>, parent: &Tag<'_>) -> Result<Cow<'a, str>, Stop> {
    let mut joined = Cow::Borrowed("");
    while let Some(child) = xml.child(parent)? {
        match child.name() {
            "t" => joined += unescape(xml.text(&child)?),
            "r" => {
                while let Some(inner) = xml.child(&child)? {
                    match inner.name() {
                        "t" => joined += unescape(xml.text(&inner)?),
                        _ => xml.skip(&inner)?,
                    }
                }
            }
            _ => xml.skip(&child)?,
        }
    }
    Ok(joined)
}

/// Resolves `_x000D_` and its like, which stand for UTF-16 units that XML cannot carry.
#[inline]
pub(super) fn unescape(text: Cow<'_, str>) -> Cow<'_, str> {
    if text.len() < ESCAPE_LENGTH || !text.as_bytes().contains(&b'_') || !text.contains("_x") {
        return text;
    }
    let (mut units, mut rest) = (Vec::with_capacity(text.len()), text.chars());
    loop {
        if let Some(unit) = escaped_unit(rest.as_str()) {
            units.push(unit);
            rest.nth(ESCAPE_LENGTH - 1);
        } else if let Some(character) = rest.next() {
            units.extend_from_slice(character.encode_utf16(&mut [0; 2]));
        } else {
            return Cow::Owned(String::from_utf16_lossy(&units));
        }
    }
}

const ESCAPE_LENGTH: usize = "_x000D_".len();

fn escaped_unit(text: &str) -> Option<u16> {
    let digits = text.get(..ESCAPE_LENGTH)?.strip_prefix("_x")?.strip_suffix('_')?;
    u16::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))
}
