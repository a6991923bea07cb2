//! The records before the first sheet: the tabs, styles, shared strings, epoch and code page.

use fx_core::Result;
use fx_core::plugin::Source;

use super::records::{Records, Version, id};
use super::text::{Charset, Continued, Count};
use crate::catalog::{Catalog, StyleList};
use crate::number_format::Epoch;
use crate::sheets::{self, Sheet};

pub(super) struct Globals {
    pub catalog: Catalog,
    pub charset: Charset,
    pub sheets: Vec<Sheet>,
    /// Where the records of each sheet start.
    pub sheet_starts: Vec<usize>,
}

pub(super) fn read(stream: &[u8], version: Version, source: &Source) -> Result<Globals> {
    const WORKSHEET: u8 = 0x10;
    let charset = Charset::of(stream, version, source)?;
    let mut globals = Globals { catalog: Catalog::default(), charset, sheets: Vec::new(), sheet_starts: Vec::new() };
    let (mut records, mut styles, mut text) = (Records::at(stream, 0), StyleList::default(), String::new());
    loop {
        let (record, mut fields) = records.next().ok_or_else(|| records.cut_short())?;
        match record {
            id::DATE_1904 if fields.u8()? != 0 => globals.catalog.epoch = Epoch::Year1904,
            id::FORMAT => {
                let id = fields.u16()?.into();
                let count = if version == Version::Biff8 { Count::TwoBytes } else { Count::OneByte };
                // Some writers miscount a code, and Excel uses what there is of it.
                _ = Continued::new(fields, records).text(count, charset, &mut text);
                styles.codes.extend((!text.is_empty()).then(|| (id, text.clone())));
            }
            id::STYLE => {
                let (_font, format) = (fields.u16()?, fields.u16()?);
                styles.format_ids.push(format.into());
            }
            id::TAB => {
                let (start, state, kind) = (fields.u32()?, fields.u8()?, fields.u8()?);
                let name = Continued::new(fields, records).text(Count::OneByte, charset, &mut text)?.to_owned();
                globals.sheets.push(Sheet { name, is_hidden: state & 3 != 0, has_cells: kind == 0 });
                globals.sheet_starts.push(start as usize);
                sheets::check_count(globals.sheets.len(), source.guard())?;
            }
            // Writers get the counts wrong, so strings are read for as long as there are any.
            // A cell that refers to a missing one fails the read.
            id::SHARED_STRINGS => {
                let _counts = fields.take(8)?;
                let mut strings = Continued::new(fields, records);
                while let Ok(string) = strings.text(Count::TwoBytes, Charset::Unicode, &mut text) {
                    globals.catalog.strings.add(string, source.guard())?;
                }
            }
            // Some writers go on to the first sheet without an EOF record.
            id::BOF if !globals.sheets.is_empty() => break,
            id::EOF => break,
            _ => {}
        }
    }
    globals.catalog.styles = styles.compile(source.guard())?;

    // Export scripts write one sheet with no workbook around it.
    if stream.get(6) == Some(&WORKSHEET) && globals.sheets.is_empty() {
        globals.sheets.push(Sheet { name: "Sheet1".to_owned(), is_hidden: false, has_cells: true });
        globals.sheet_starts.push(0);
    }
    Ok(globals)
}
