//! OpenDocument spreadsheets: `.ods`, and its flat form `.fods`.
//!
//! Every sheet lies in one XML document, which in `.ods` is deflated. To choose a sheet by name is
//! to read all of it first ([`listing`]). The usual read wants only the first visible sheet, and
//! starts as soon as that is in sight; the names of the others are gathered afterwards.

mod listing;
mod repeats;
mod row;
mod styles;
mod table;
mod text;
mod value;

use std::io::Read;
use std::sync::Arc;

use fx_core::markup::Tokenizer;
use fx_core::plugin::{Archive, Format, FormatInfo, Probe, Source, Strength, Table};
use fx_core::{Error, ErrorKind, Result, register};

use crate::one_stream::Document;
use crate::{Settings, SheetSelection, sheets};
use listing::{Extent, Listing};
use styles::Styles;
use table::{Book, SheetTable};

const MEDIA_TYPE: &str = "application/vnd.oasis.opendocument.spreadsheet";
const CONTENT: &str = "content.xml";
const STYLES: &str = "styles.xml";
const MANIFEST: &str = "META-INF/manifest.xml";

struct Ods;

register!(format Ods);

impl Format for Ods {
    fn info(&self) -> FormatInfo {
        FormatInfo {
            id: "ods",
            description: "an OpenDocument spreadsheet",
            family: "excel",
            extensions: &["ods", "ots", "fods"],
            rank: 50,
            topics: &[sheets::TOPIC],
        }
    }

    fn probe(&self, source: &Source) -> Probe {
        match source.archive() {
            Some(Ok(archive)) => probe_package(archive),
            // The media type comes first and is not deflated, so it outlasts the rest.
            Some(Err(error)) if String::from_utf8_lossy(source.head()).contains(MEDIA_TYPE) => Probe::Refused(error),
            None if source.head_text().is_some_and(is_flat) => Probe::Match(Strength::Signature),
            _ => Probe::No,
        }
    }

    fn open(&self, source: &Source) -> Result<Vec<Box<dyn Table>>> {
        let (archive, guard) = (source.archive().transpose()?, source.guard());
        let mut listing = Listing::new(Styles::default());
        if let Some(archive) = archive.filter(|archive| archive.contains(STYLES)) {
            listing.read(archive.reader(STYLES)?, Extent::All, guard).map_err(|error| error.at(STYLES))?;
        }
        let document =
            if archive.is_some() { Document::Entry(source.clone(), CONTENT) } else { Document::of_file(source)? };
        let settings = source.settings::<Settings>();
        let wants_first = settings.sheet_selection == SheetSelection::First && settings.given_name().is_none();
        listing.read(document.reader()?, if wants_first { Extent::FirstVisible } else { Extent::All }, guard)?;

        let chosen = sheets::choose(source, &listing.tabs())?;
        let book = Arc::new(Book::new(source, document.for_sheets(chosen.len())?, listing));
        Ok(chosen.into_iter().map(|position| Box::new(SheetTable::new(book.clone(), position)) as _).collect())
    }
}

fn probe_package(archive: &Archive) -> Probe {
    let head_of = |name| {
        let mut head = Vec::new();
        archive.reader(name).ok()?.take(1 << 20).read_to_end(&mut head).ok()?;
        Some(String::from_utf8_lossy(&head).into_owned())
    };
    // Only the manifest names the type when a writer leaves `mimetype` out.
    if !head_of("mimetype").or_else(|| head_of(MANIFEST)).is_some_and(|text| text.contains(MEDIA_TYPE)) {
        return Probe::No;
    }
    if head_of(MANIFEST).is_some_and(|manifest| manifest.contains("encryption-data")) {
        return Probe::Refused(Error::new(ErrorKind::PasswordProtected, "the spreadsheet is protected by a password"));
    }
    Probe::Match(Strength::Signature)
}

fn is_flat(head: &str) -> bool {
    head.trim_start().starts_with('<')
        && Tokenizer::new(head).root().is_ok_and(|root| {
            root.name() == "document" && matches!(root.get("mimetype"), Ok(Some(name)) if name.starts_with(MEDIA_TYPE))
        })
}
