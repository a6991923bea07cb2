//! XML Spreadsheet 2003: a workbook as one XML file, which report generators often name `.xls`.
//!
//! A sheet says only after its rows whether it is hidden, so the whole file is listed before one is
//! chosen. The listing jumps over the rows with a search, at a small part of the cost of reading them.

mod listing;
mod styles;
mod table;
mod value;

use std::sync::Arc;

use fx_core::markup::{Token, Tokenizer};
use fx_core::plugin::{Format, FormatInfo, Probe, Settings, Source, Strength, Table, TextSettings};
use fx_core::{Result, register};

use crate::one_stream::Document;
use crate::sheets;
use listing::Listing;
use table::{Book, SheetTable};

const NAMESPACE: &str = "urn:schemas-microsoft-com:office:spreadsheet";

struct SpreadsheetMl;

register!(format SpreadsheetMl);

impl Format for SpreadsheetMl {
    fn info(&self) -> FormatInfo {
        FormatInfo {
            id: "spreadsheetml",
            description: "an XML Spreadsheet 2003 workbook",
            family: "excel",
            extensions: &["xml"],
            rank: 50,
            topics: &[sheets::TOPIC, TextSettings::TOPIC],
        }
    }

    fn probe(&self, source: &Source) -> Probe {
        if source.head_text().is_some_and(is_workbook) { Probe::Match(Strength::Signature) } else { Probe::No }
    }

    fn open(&self, source: &Source) -> Result<Vec<Box<dyn Table>>> {
        let document = Document::of_file(source)?;
        let listing = Listing::read(document.reader()?, source.guard())?;
        let tabs: Vec<_> = listing.sheets.iter().map(|sheet| sheet.tab.clone()).collect();
        let chosen = sheets::choose(source, &tabs)?;
        let book =
            Arc::new(Book { document: document.for_sheets(chosen.len())?, listing, guard: source.guard().clone() });
        Ok(chosen.into_iter().map(|position| Box::new(SheetTable { book: book.clone(), position }) as _).collect())
    }
}

/// A root named `Workbook`, with Excel's namespace on it or Excel's instruction before it.
fn is_workbook(head: &str) -> bool {
    let (mut xml, mut names_excel) = (Tokenizer::new(head), false);
    loop {
        xml.skip_space();
        match xml.token() {
            Ok(Token::Instruction(instruction)) => names_excel |= instruction.contains("Excel.Sheet"),
            Ok(Token::Comment | Token::Doctype(_)) => {}
            Ok(Token::Start(root)) if root.name() == "Workbook" => {
                return names_excel
                    || root.attributes().flatten().any(|attribute| attribute.value().raw() == NAMESPACE);
            }
            _ => return false,
        }
    }
}
