//! xlsx and xlsm: a zip package of XML parts (ECMA-376), transitional or strict.
//!
//! The workbook, styles and shared strings are read when the file is opened. A sheet is a stream:
//! one thread inflates it while the others parse the parts, so it is never whole in memory.

mod cell;
mod plain_cell;
mod sheet;
mod text;

use std::sync::Arc;

use fx_core::Result;
use fx_core::markup::Tag;
use fx_core::plugin::{Format, FormatInfo, Probe, Source, Table, register};

use crate::catalog::{Catalog, StyleList, Styles};
use crate::number_format::Epoch;
use crate::package::{Package, Tab};
use crate::sheets;
use sheet::Worksheet;

struct Xlsx;

register!(format Xlsx);

/// What the sheets of one workbook share.
struct Workbook {
    package: Package,
    catalog: Catalog,
    /// Whether the program that wrote it asks Excel to calculate every formula on opening.
    awaits_calculation: bool,
}

impl Format for Xlsx {
    fn info(&self) -> FormatInfo {
        FormatInfo {
            id: "xlsx",
            description: "an Excel workbook (xlsx)",
            family: "excel",
            extensions: &["xlsx", "xlsm", "xltx", "xltm"],
            rank: 50,
            topics: &[sheets::TOPIC],
        }
    }

    fn probe(&self, source: &Source) -> Probe {
        Package::probe(source, false)
    }

    fn open(&self, source: &Source) -> Result<Vec<Box<dyn Table>>> {
        let package = Package::open(source)?;
        let (mut tabs, mut catalog, mut awaits_calculation) = (Vec::new(), Catalog::default(), false);
        package.each_tag(&package.workbook, |parent, tag| {
            match (parent, tag.name()) {
                ("workbook", "workbookPr") if is_on(tag, "date1904")? => catalog.epoch = Epoch::Year1904,
                ("workbook", "calcPr") => awaits_calculation = is_on(tag, "fullCalcOnLoad")?,
                ("sheets", "sheet") => tabs.push(read_tab(tag)?),
                _ => {}
            }
            sheets::check_count(tabs.len(), source.guard())
        })?;

        let selection = package.select(tabs)?;
        if let Some(part) = &selection.styles {
            catalog.styles = read_styles(&package, part)?;
        }
        if let Some(part) = &selection.shared_strings {
            catalog.strings = text::read_shared_strings(&package, part)?;
        }
        let workbook = Arc::new(Workbook { package, catalog, awaits_calculation });
        let open = |(name, part)| Box::new(Worksheet { workbook: workbook.clone(), name, part }) as Box<dyn Table>;
        Ok(selection.sheets.into_iter().map(open).collect())
    }
}

fn read_tab(tag: &Tag<'_>) -> Result<Tab> {
    Ok(Tab {
        name: text::unescape(tag.get("name")?.unwrap_or_default()).into_owned(),
        is_hidden: matches!(tag.get("state")?.as_deref(), Some("hidden" | "veryHidden")),
        relationship: tag.get("id")?.unwrap_or_default().into_owned(),
    })
}

fn read_styles(package: &Package, part: &str) -> Result<Styles> {
    let mut list = StyleList::default();
    package.each_tag(part, |parent, tag| {
        let id = || tag.get("numFmtId").map(|id| id.and_then(|id| id.trim().parse().ok()).unwrap_or(0));
        match (parent, tag.name()) {
            ("numFmts", "numFmt") => {
                let code = text::unescape(tag.get("formatCode")?.unwrap_or_default());
                list.codes.insert(id()?, code.into_owned());
            }
            ("cellXfs", "xf") => list.format_ids.push(id()?),
            _ => {}
        }
        Ok(())
    })?;
    list.compile(package.guard())
}

fn is_on(tag: &Tag<'_>, attribute: &str) -> Result<bool> {
    Ok(tag.get(attribute)?.is_some_and(|value| value == "1" || value.eq_ignore_ascii_case("true")))
}
