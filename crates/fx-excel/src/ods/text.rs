//! The text that a cell shows.

use std::borrow::Cow;

use fx_core::markup::{Stop, Tag, Token, Tokenizer};
use fx_core::plugin::Guard;

use crate::one_stream::count;

/// Reads to the end of a cell, and gives its paragraphs as lines, if it has any. Comments and drawings are not its text.
#[inline(always)]
pub(super) fn shown_text<'a>(
    xml: &mut Tokenizer<'a>,
    cell: &Tag<'_>,
    guard: &Guard,
) -> Result<Option<Cow<'a, str>>, Stop> {
    let mut shown: Option<Cow<'a, str>> = None;
    while let Some(child) = xml.child(cell)? {
        if !matches!(child.name(), "p" | "h") {
            xml.skip(&child)?;
            continue;
        }
        let line = match xml.leaf(&child) {
            Some(text) => text.resolve(),
            None => Cow::Owned(rich_paragraph(xml, guard)?),
        };
        match &mut shown {
            None => shown = Some(line),
            Some(lines) => {
                guard.check_value_size(lines.len() + line.len())?;
                lines.to_mut().extend(["\n", &line]);
            }
        }
    }
    Ok(shown)
}

/// White space is kept as written. The standard collapses it, but spreadsheets do not, and
/// pandas relies on that.
#[inline(never)]
fn rich_paragraph(xml: &mut Tokenizer<'_>, guard: &Guard) -> Result<String, Stop> {
    let (mut line, mut depth) = (String::new(), 0_usize);
    loop {
        match xml.token()? {
            Token::Text(text) => line.push_str(&text.resolve()),
            Token::Start(tag) => match tag.name() {
                "annotation" | "note" | "frame" | "ruby-text" => xml.skip(&tag)?,
                name => {
                    match name {
                        "s" => {
                            let spaces = spaces(&tag)?;
                            guard.check_value_size(line.len() + spaces)?;
                            line.push_str(&" ".repeat(spaces));
                        }
                        "tab" => line.push('\t'),
                        "line-break" => line.push('\n'),
                        _ => {}
                    }
                    depth += usize::from(!tag.is_empty());
                }
            },
            Token::End(_) if depth == 0 => return Ok(line),
            Token::End(_) => depth -= 1,
            _ => {}
        }
    }
}

fn spaces(tag: &Tag<'_>) -> fx_core::Result<usize> {
    tag.get("c")?.map_or(Ok(1), |spaces| count(&spaces, tag.offset()))
}
