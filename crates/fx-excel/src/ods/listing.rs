//! A walk over a document that gathers its styles, and finds where the rows of each sheet lie.

use std::io::Read;
use std::ops::Range;

use fx_core::Result;
use fx_core::markup::{Stop, Tag, Token, Tokenizer, local_name, stream};
use fx_core::plugin::Guard;

use super::styles::Styles;
use crate::one_stream::{ByColumn, check_listing, count};
use crate::sheets::Sheet;

pub(super) const ROW: &str = "table-row";

/// A document of up to this many bytes is always listed whole, which costs next to nothing.
const SMALL_DOCUMENT: u64 = 128 << 10;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extent {
    /// At least up to the first row of the first visible sheet.
    FirstVisible,
    All,
}

pub(super) struct Listing {
    pub styles: Styles,
    pub sheets: Vec<ListedSheet>,
    place: Place,
    has_visible_rows: bool,
    styles_and_columns: usize,
}

pub(super) struct ListedSheet {
    pub tab: Sheet,
    /// From its first row to past its end tag. It ends at `u64::MAX` if the walk stopped before that.
    pub rows: Range<u64>,
    /// The style of cells that name none.
    pub column_styles: ByColumn<String>,
}

#[derive(Clone, Copy)]
enum Place {
    Outside,
    AboveRows { columns: usize },
    InRows,
}

impl Listing {
    pub fn new(styles: Styles) -> Self {
        Self { styles, sheets: Vec::new(), place: Place::Outside, has_visible_rows: false, styles_and_columns: 0 }
    }

    pub fn tabs(&self) -> Vec<Sheet> {
        self.sheets.iter().map(|sheet| sheet.tab.clone()).collect()
    }

    pub fn read(&mut self, document: impl Read, extent: Extent, guard: &Guard) -> Result<()> {
        let step = |xml: &mut Tokenizer<'_>| {
            check_listing(self.sheets.len(), self.styles_and_columns, guard)?;
            self.step(xml, extent)
        };
        stream(document, guard, step).map(drop)
    }

    /// Says whether to go on.
    pub fn step(&mut self, xml: &mut Tokenizer<'_>, extent: Extent) -> Result<bool, Stop> {
        match (xml.token()?, self.place) {
            (Token::Start(tag), Place::Outside) => return self.start_outside(xml, &tag),
            (Token::End(name), Place::Outside) => return Ok(!is_root(local_name(name))),
            (Token::Start(tag), _) if is_group(&tag) => {}
            (Token::Start(tag), place) if tag.name() == ROW => {
                if matches!(place, Place::AboveRows { .. }) {
                    self.last_sheet().rows = tag.offset()..u64::MAX;
                    self.has_visible_rows |= !self.last_sheet().tab.is_hidden;
                    self.place = Place::InRows;
                }
                if extent == Extent::FirstVisible && self.has_visible_rows && tag.offset() > SMALL_DOCUMENT {
                    return Ok(false);
                }
                xml.skip(&tag)?;
            }
            (Token::Start(tag), Place::AboveRows { columns }) if tag.name() == "table-column" => {
                xml.skip(&tag)?;
                self.place = Place::AboveRows { columns: self.add_columns(&tag, columns)? };
            }
            (Token::Start(tag), _) => xml.skip(&tag)?,
            (Token::End(name), place) if local_name(name) == "table" => {
                if matches!(place, Place::InRows) {
                    self.last_sheet().rows.end = xml.offset();
                }
                self.place = Place::Outside;
            }
            _ => {}
        }
        Ok(true)
    }

    fn start_outside(&mut self, xml: &mut Tokenizer<'_>, tag: &Tag<'_>) -> Result<bool, Stop> {
        match tag.name() {
            name if is_root(name) => return Ok(!tag.is_empty()),
            "styles" | "automatic-styles" | "body" | "spreadsheet" => {}
            "style" => self.styles.read_style(xml, tag)?,
            "date-style" | "time-style" => self.styles.read_time_style(xml, tag)?,
            "table" => {
                let name = tag.get("name")?.map_or_else(|| format!("Sheet{}", self.sheets.len() + 1), Into::into);
                let is_hidden = tag.get("style-name")?.is_some_and(|style| self.styles.hides(&style));
                let tab = Sheet { name, is_hidden, has_cells: true };
                self.sheets.push(ListedSheet { tab, rows: 0..0, column_styles: ByColumn::default() });
                self.place = if tag.is_empty() { Place::Outside } else { Place::AboveRows { columns: 0 } };
            }
            _ => xml.skip(tag)?,
        }
        self.styles_and_columns += usize::from(tag.name().ends_with("style"));
        Ok(true)
    }

    /// Returns the count of columns so far.
    fn add_columns(&mut self, tag: &Tag<'_>, start: usize) -> Result<usize> {
        let repeats = count(&tag.get("number-columns-repeated")?.unwrap_or_default(), tag.offset())?.max(1);
        let end = start.saturating_add(repeats);
        if let Some(style) = tag.get("default-cell-style-name")?.filter(|style| self.styles.time_kind(style).is_some())
        {
            self.last_sheet().column_styles.add(start..end, style.into());
            self.styles_and_columns += 1;
        }
        Ok(end)
    }

    fn last_sheet(&mut self) -> &mut ListedSheet {
        self.sheets.last_mut().expect("a place inside a sheet is reached only through its start tag")
    }
}

fn is_root(name: &str) -> bool {
    matches!(name, "document" | "document-content" | "document-styles")
}

/// Whether a child of a sheet only groups its rows or columns.
pub(super) fn is_group(tag: &Tag<'_>) -> bool {
    matches!(
        tag.name(),
        "table-rows"
            | "table-header-rows"
            | "table-row-group"
            | "table-columns"
            | "table-header-columns"
            | "table-column-group"
    )
}
