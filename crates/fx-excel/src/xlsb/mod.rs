//! xlsb: the package of an xlsx workbook, with binary records in place of XML ([MS-XLSB]).
//!
//! [MS-XLSB]: https://learn.microsoft.com/openspecs/office_file_formats/ms-xlsb/

mod records;
mod sheet;

use std::sync::Arc;

use fx_core::Result;
use fx_core::plugin::{Format, FormatInfo, Probe, Source, Table, register};

use crate::binary::Fields;
use crate::catalog::{Catalog, SharedStrings, StyleList, Styles};
use crate::number_format::Epoch;
use crate::package::{Package, Tab};
use crate::sheets;
use records::{each_record, id, read_text};
use sheet::Worksheet;

struct Xlsb;

register!(format Xlsb);

/// What the sheets of one workbook share.
struct Workbook {
    package: Package,
    catalog: Catalog,
}

impl Format for Xlsb {
    fn info(&self) -> FormatInfo {
        FormatInfo {
            id: "xlsb",
            description: "a binary Excel workbook (xlsb)",
            family: "excel",
            extensions: &["xlsb"],
            rank: 50,
            topics: &[sheets::TOPIC],
        }
    }

    fn probe(&self, source: &Source) -> Probe {
        Package::probe(source, true)
    }

    fn open(&self, source: &Source) -> Result<Vec<Box<dyn Table>>> {
        let package = Package::open(source)?;
        let (mut tabs, mut catalog) = (Vec::new(), Catalog::default());
        each_record(&package, &package.workbook, |record, mut fields| {
            match record {
                id::WORKBOOK_PROPERTIES if fields.u8()? & 1 != 0 => catalog.epoch = Epoch::Year1904,
                id::TAB => tabs.push(read_tab(fields)?),
                _ => {}
            }
            sheets::check_count(tabs.len(), source.guard())
        })?;

        let selection = package.select(tabs)?;
        if let Some(part) = &selection.styles {
            catalog.styles = read_styles(&package, part)?;
        }
        if let Some(part) = &selection.shared_strings {
            catalog.strings = read_shared_strings(&package, part)?;
        }
        let workbook = Arc::new(Workbook { package, catalog });
        let open = |(name, part)| Box::new(Worksheet { workbook: workbook.clone(), name, part }) as Box<dyn Table>;
        Ok(selection.sheets.into_iter().map(open).collect())
    }
}

fn read_tab(mut fields: Fields<'_>) -> Result<Tab> {
    let (state, _tab_id) = (fields.u32()?, fields.u32()?);
    let relationship = read_text(&mut fields, &mut String::new())?.to_owned();
    let name = read_text(&mut fields, &mut String::new())?.to_owned();
    Ok(Tab { name, is_hidden: state != 0, relationship })
}

fn read_styles(package: &Package, part: &str) -> Result<Styles> {
    let (mut list, mut is_in_cell_styles) = (StyleList::default(), false);
    each_record(package, part, |record, mut fields| {
        match record {
            id::FORMAT => {
                let id = fields.u16()?.into();
                list.codes.insert(id, read_text(&mut fields, &mut String::new())?.to_owned());
            }
            id::BEGIN_CELL_STYLES | id::END_CELL_STYLES => is_in_cell_styles = record == id::BEGIN_CELL_STYLES,
            id::STYLE if is_in_cell_styles => {
                let (_parent, format) = (fields.u16()?, fields.u16()?);
                list.format_ids.push(format.into());
            }
            _ => {}
        }
        Ok(())
    })?;
    list.compile(package.guard())
}

fn read_shared_strings(package: &Package, part: &str) -> Result<SharedStrings> {
    let (mut strings, mut buffer) = (SharedStrings::default(), String::new());
    each_record(package, part, |record, mut fields| {
        if record == id::SHARED_STRING {
            let _has_runs = fields.u8()?;
            strings.add(read_text(&mut fields, &mut buffer)?, package.guard())?;
        }
        Ok(())
    })?;
    Ok(strings)
}
