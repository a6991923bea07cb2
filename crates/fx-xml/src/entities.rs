//! The entities that a document declares in its DOCTYPE.
//!
//! They are expanded by rewriting the document, so nothing after this step knows of them, and they
//! may hold markup. The size of the result is worked out, and held to the limits, before any of it
//! is written. An external entity has no text here, so a reference to it stays as written.

use std::collections::HashMap;
use std::io::{BufWriter, Read, Write};
use std::ops::Range;

use fx_core::markup::{RawText, Token, Tokenizer, stream};
use fx_core::plugin::{Guard, quote};
use fx_core::{Error, Result};

const DECLARATION: &str = "<!ENTITY";

/// Whether the document declares entities. Faults are left for the survey to report.
pub(crate) fn are_declared(document: impl Read, guard: &Guard) -> bool {
    let mut found = false;
    let read = stream(document, guard, |xml| {
        let token = xml.token()?;
        found = matches!(token, Token::Doctype(doctype) if doctype.contains(DECLARATION));
        Ok(matches!(token, Token::Comment | Token::Instruction(_)))
    });
    read.is_ok() && found
}

/// Writes `document` with the text of each entity in place of the references to it.
pub(crate) fn expand(document: &str, guard: &Guard, out: impl Write) -> Result<()> {
    let (entities, references) = find_references(document);
    let mut sizes = vec![Size::Unknown; entities.texts.len()];
    let mut total = document.len() as u64;
    for reference in &references {
        total = total.saturating_add(entities.size(reference.entity, &mut sizes, 0, guard)?);
        guard.check_unpacked(total)?;
    }
    let (mut out, mut copied) = (BufWriter::new(out), 0);
    for reference in references {
        out.write_all(&document.as_bytes()[copied..reference.place.start])?;
        entities.write(&reference, guard, &mut out)?;
        copied = reference.place.end;
    }
    out.write_all(&document.as_bytes()[copied..])?;
    Ok(out.flush()?)
}

struct Reference {
    place: Range<usize>,
    entity: usize,
    in_attribute: bool,
}

fn find_references(document: &str) -> (Entities<'_>, Vec<Reference>) {
    let (mut xml, mut entities, mut references) = (Tokenizer::new(document), Entities::default(), Vec::new());
    let mut note = |entities: &Entities<'_>, text: RawText<'_>, end: u64, in_attribute| {
        references.extend(text.unresolved().filter_map(|(position, name)| {
            let start = end as usize - text.raw().len() + position;
            let entity = *entities.by_name.get(name?)?;
            Some(Reference { place: start..start + name?.len() + 2, entity, in_attribute })
        }));
    };
    while let Ok(token) = xml.token() {
        match token {
            Token::Doctype(doctype) if entities.texts.is_empty() => entities = Entities::declared_in(doctype),
            Token::Text(text) => note(&entities, text, xml.offset(), false),
            Token::Start(tag) => {
                let mut attributes = tag.attributes();
                while let Some(Ok(attribute)) = attributes.next() {
                    note(&entities, attribute.value(), attributes.offset() - 1, true);
                }
            }
            _ => {}
        }
    }
    (entities, references)
}

#[derive(Default)]
struct Entities<'a> {
    by_name: HashMap<&'a str, usize>,
    names: Vec<&'a str>,
    texts: Vec<Vec<Piece>>,
}

enum Piece {
    Markup(String),
    Entity(usize),
}

#[derive(Clone, Copy)]
enum Size {
    Unknown,
    BeingMeasured,
    Known(u64),
}

impl<'a> Entities<'a> {
    fn declared_in(doctype: &'a str) -> Self {
        let (mut entities, mut values) = (Self::default(), Vec::new());
        // Each declaration is shaped like a tag, but for the `!` that starts it.
        let mut rest = doctype;
        while let Some(start) = rest.find(['<', '"', '\'']) {
            rest = &rest[start..];
            if let Some((name, value)) = rest.strip_prefix(DECLARATION).and_then(internal_entity)
                && !entities.by_name.contains_key(name)
            {
                entities.by_name.insert(name, values.len());
                entities.names.push(name);
                values.push(value);
            }
            let passed = match rest.as_bytes() {
                [b'<', b'!', b'-', b'-', ..] => "-->",
                [b'<', b'?', ..] => "?>",
                [b'<', ..] => "",
                _ => &rest[..1],
            };
            rest = rest[1..].split_once(passed).map_or("", |(_, after)| after);
        }
        entities.texts = values.into_iter().map(|value| entities.pieces(value)).collect();
        entities
    }

    fn pieces(&self, value: &str) -> Vec<Piece> {
        // A declaration resolves character references once, and a use of the entity does so again.
        // That only shows for `&` itself.
        let value = value.replace("&#38;", "&").replace("&#x26;", "&");
        let mut runs = value.split('&');
        let mut pieces = vec![Piece::Markup(runs.next().unwrap_or_default().into())];
        for run in runs {
            let reference =
                run.split_once(';').filter(|(name, _)| !matches!(*name, "lt" | "gt" | "amp" | "quot" | "apos"));
            match reference.and_then(|(name, after)| Some((*self.by_name.get(name)?, after))) {
                Some((entity, after)) => pieces.extend([Piece::Entity(entity), Piece::Markup(after.into())]),
                None => pieces.push(Piece::Markup(format!("&{run}"))),
            }
        }
        pieces
    }

    /// Each piece counts for at least a few bytes, so the size also bounds the work of writing it.
    /// A tag or an attribute counts for the memory that it takes in a tree, which is far more than its text.
    fn size(&self, entity: usize, sizes: &mut [Size], depth: usize, guard: &Guard) -> Result<u64> {
        const PIECE_COST: u64 = 4;
        const NODE_COST: u64 = 256;
        match std::mem::replace(&mut sizes[entity], Size::BeingMeasured) {
            Size::Unknown => guard.check_depth(depth)?,
            Size::BeingMeasured => {
                return Err(Error::damaged(format!("the entity {} refers to itself", quote(self.names[entity]))));
            }
            Size::Known(size) => {
                sizes[entity] = Size::Known(size);
                return Ok(size);
            }
        }
        let mut total = 0_u64;
        for piece in &self.texts[entity] {
            let size = match piece {
                Piece::Markup(markup) => markup.len() as u64 + NODE_COST * markup.matches(['<', '=']).count() as u64,
                Piece::Entity(inner) => self.size(*inner, sizes, depth + 1, guard)?,
            };
            total = total.saturating_add(size.max(PIECE_COST));
        }
        sizes[entity] = Size::Known(total);
        Ok(total)
    }

    fn write(&self, reference: &Reference, guard: &Guard, out: &mut impl Write) -> Result<()> {
        let (mut open, mut steps) = (vec![self.texts[reference.entity].iter()], 0_u32);
        while let Some(pieces) = open.last_mut() {
            if steps.is_multiple_of(1 << 16) {
                guard.check_time()?;
            }
            steps = steps.wrapping_add(1);
            match pieces.next() {
                None => drop(open.pop()),
                Some(Piece::Entity(inner)) => open.push(self.texts[*inner].iter()),
                Some(Piece::Markup(markup)) if reference.in_attribute && markup.contains(['"', '\'']) => {
                    out.write_all(markup.replace('"', "&quot;").replace('\'', "&apos;").as_bytes())?;
                }
                Some(Piece::Markup(markup)) => out.write_all(markup.as_bytes())?,
            }
        }
        Ok(())
    }
}

/// The name and value that follow `<!ENTITY`, unless the entity is external or a parameter.
fn internal_entity(declaration: &str) -> Option<(&str, &str)> {
    let declaration = declaration.trim_ascii_start();
    let (name, rest) = declaration.split_at(declaration.find([' ', '\t', '\r', '\n', '<'])?);
    let mut rest = rest.trim_ascii_start().chars();
    let quote = rest.next().filter(|quote| matches!(quote, '"' | '\''))?;
    Some((name, rest.as_str().split_once(quote)?.0))
}
