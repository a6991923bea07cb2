//! A walk over a workbook that gathers its styles, and finds where the rows of each sheet lie.

use std::io::Read;
use std::ops::Range;

use fx_core::Result;
use fx_core::markup::{Stop, Tag, Token, Tokenizer, local_name, stream};
use fx_core::plugin::Guard;
use memchr::{memchr2_iter, memmem, memrchr};

use super::styles::{FormatId, Styles};
use crate::number_format::Epoch;
use crate::one_stream::{ByColumn, check_listing, count};
use crate::sheets::Sheet;

pub(super) struct Listing {
    pub styles: Styles,
    pub epoch: Epoch,
    pub sheets: Vec<ListedSheet>,
}

pub(super) struct ListedSheet {
    pub tab: Sheet,
    /// From its first row to the end of its table.
    pub rows: Range<u64>,
    /// The formats of cells that name no style, in rows that name none.
    pub column_formats: ByColumn<FormatId>,
    pub table_format: FormatId,
    columns: usize,
}

impl Listing {
    pub fn read(document: impl Read, guard: &Guard) -> Result<Self> {
        let mut listing = Self { styles: Styles::new(), epoch: Epoch::Year1900, sheets: Vec::new() };
        let (mut is_in_rows, mut styles_and_columns, table) = (false, 0, memmem::Finder::new("Table"));
        stream(document, guard, |xml| {
            if is_in_rows && jump_over_rows(xml, &table) {
                return Ok(true);
            }
            match xml.token()? {
                Token::Start(tag) if tag.name() == "Workbook" => return Ok(!tag.is_empty()),
                Token::Start(tag) if !is_in_rows => {
                    is_in_rows = listing.start(xml, &tag)?;
                    styles_and_columns += usize::from(matches!(tag.name(), "Style" | "Column"));
                    check_listing(listing.sheets.len(), styles_and_columns, guard)?;
                }
                Token::End(name) => match (local_name(name), listing.sheets.last_mut()) {
                    ("Table", Some(sheet)) if is_in_rows => (sheet.rows.end, is_in_rows) = (xml.offset(), false),
                    ("Workbook", _) if !is_in_rows => return Ok(false),
                    _ => {}
                },
                _ => {}
            }
            Ok(true)
        })?;
        Ok(listing)
    }

    /// Says whether `tag` starts a row.
    fn start(&mut self, xml: &mut Tokenizer<'_>, tag: &Tag<'_>) -> Result<bool, Stop> {
        let format = |styles: &Styles| tag.get("StyleID").map(|style| style.map(|style| styles.find(&style)));
        let number = |name| count(&tag.get(name)?.unwrap_or_default(), tag.offset());
        match (tag.name(), self.sheets.last_mut()) {
            ("Styles" | "ExcelWorkbook" | "WorksheetOptions", _) => {}
            ("Style", _) => self.styles.read_style(xml, tag)?,
            ("Date1904", _) => self.epoch = Epoch::Year1904,
            ("Worksheet", _) => {
                let name = tag.get("Name")?.map_or_else(|| format!("Sheet{}", self.sheets.len() + 1), Into::into);
                let (tab, table_format) =
                    (Sheet { name, is_hidden: false, has_cells: true }, self.styles.find("Default"));
                let column_formats = ByColumn::default();
                self.sheets.push(ListedSheet { tab, rows: 0..0, column_formats, table_format, columns: 0 });
            }
            ("Table", Some(sheet)) => sheet.table_format = format(&self.styles)?.unwrap_or(sheet.table_format),
            ("Column", Some(sheet)) => {
                xml.skip(tag)?;
                let start = number("Index")?.saturating_sub(1).max(sheet.columns);
                sheet.columns = start.saturating_add(number("Span")? + 1);
                if let Some(format) = format(&self.styles)? {
                    sheet.column_formats.add(start..sheet.columns, format);
                }
            }
            ("Row", Some(sheet)) => {
                if sheet.rows.is_empty() {
                    sheet.rows.start = tag.offset();
                }
                return Ok(true);
            }
            ("Visible", Some(sheet)) => sheet.tab.is_hidden = xml.text(tag)?.trim().ends_with("Hidden"),
            _ => xml.skip(tag)?,
        }
        Ok(false)
    }
}

/// Moves to the last `<` before anything that could end the table, or hide its end: the word
/// `Table`, a comment, a CDATA section or an instruction. Says whether it moved.
fn jump_over_rows(xml: &mut Tokenizer<'_>, table: &memmem::Finder<'_>) -> bool {
    /// A file with a CDATA section in every cell must not search far for each.
    const REACH: usize = 8 << 10;
    let rest = xml.rest().as_bytes();
    let rest = &rest[..rest.len().min(REACH)];
    let declaration = memchr2_iter(b'!', b'?', rest).find(|&mark| mark > 0 && rest[mark - 1] == b'<');
    let rest = &rest[..declaration.unwrap_or(rest.len())];
    let distance = memrchr(b'<', &rest[..table.find(rest).unwrap_or(rest.len())]).unwrap_or(0);
    xml.advance(distance);
    distance > 0
}
