//! Recognising an XML document and opening its records.

use std::io::Read;

use fx_core::markup::{Stop, Token, Tokenizer, declared_encoding};
use fx_core::plugin::{
    Format, FormatInfo, Probe, RecordSettings, Settings, Source, Spool, Strength, Table, Text, TextSettings, list_names,
};
use fx_core::{Input, Result, register};

use crate::records::Records;
use crate::survey::survey;
use crate::{choice, entities};

struct Xml;

register!(format Xml);

impl Format for Xml {
    fn info(&self) -> FormatInfo {
        FormatInfo {
            id: "xml",
            description: "an XML document",
            family: "xml",
            extensions: &["xml"],
            // XHTML and the workbooks that are one XML file have formats of their own.
            rank: 70,
            topics: &[TextSettings::TOPIC, RecordSettings::TOPIC],
        }
    }

    fn probe(&self, source: &Source) -> Probe {
        if source.head_text().is_some_and(starts_as_xml) { Probe::Match(Strength::Structure) } else { Probe::No }
    }

    fn open(&self, source: &Source) -> Result<Vec<Box<dyn Table>>> {
        let document = Document::open(source)?;
        let outline = survey(|| document.reader(), source.guard())?;
        if !outline.unknown_entities.is_empty() {
            source.report().warn(format!(
                "the document refers to entities that it does not define itself ({}); \
                 no other file is read, so they stay as written",
                list_names(outline.unknown_entities.iter().map(|name| format!("&{name};")))
            ));
        }
        let records = choice::choose(&outline, source)?;
        Ok(vec![Box::new(Records::new(document, outline, &records, source)?)])
    }
}

/// Many exports leave out the declaration. Then the root must hold markup first, or be all there is,
/// which keeps a CSV header such as `<Ticker>,<Date>` from passing.
fn starts_as_xml(head: &str) -> bool {
    let head = head.trim_start();
    let mut xml = Tokenizer::new(head);
    if !head.starts_with('<') {
        return false;
    }
    match xml.clone().token() {
        Ok(Token::Instruction(instruction)) => instruction.starts_with("xml") || xml.root().is_ok(),
        Ok(Token::Doctype(_)) => true,
        Err(Stop::Incomplete) => head.starts_with("<!"),
        _ => xml.root().is_ok_and(|root| {
            let is_name = root.qualified_name().starts_with(|first: char| first.is_alphabetic() || first == '_');
            let holds_markup = xml.rest().trim_start().starts_with('<');
            is_name && (holds_markup || (xml.skip(&root).is_ok() && xml.rest().trim().is_empty()))
        }),
    }
}

/// The text of a document, in UTF-8 and with its own entities in place.
pub(crate) enum Document {
    AsWritten(Text),
    Expanded(Input),
}

impl Document {
    fn open(source: &Source) -> Result<Self> {
        let text = source.text(source.head_text().and_then(declared_encoding))?;
        if !entities::are_declared(text.reader(), source.guard()) {
            return Ok(Self::AsWritten(text));
        }
        let mut expanded = Spool::default();
        entities::expand(&text.read_all()?, source.guard(), &mut expanded)?;
        expanded.finish().map(Self::Expanded)
    }

    pub fn reader(&self) -> Box<dyn Read + Send> {
        match self {
            Self::AsWritten(text) => text.reader(),
            Self::Expanded(input) => Box::new(input.reader(0..input.len())),
        }
    }
}
