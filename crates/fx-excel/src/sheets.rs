//! Choosing among the sheets of a workbook, whatever its format.

use fx_core::plugin::{self, Guard, Merge, Report, Source, list_names, quote};
use fx_core::{Basis, Error, ErrorKind, Result};

use crate::{Settings, SheetSelection};

/// The topic of the sheet settings, which every workbook format honours.
pub(crate) const TOPIC: &str = <Settings as plugin::Settings>::TOPIC;

/// The warning for a formula that was never calculated.
pub(crate) const NO_SAVED_VALUE: &str =
    "a formula has no saved value, so its cell is null; open the workbook in a spreadsheet program and save it";

/// One tab of a workbook.
#[derive(Clone, Debug)]
pub(crate) struct Sheet {
    pub name: String,
    pub is_hidden: bool,
    /// False for a chart, a dialog or a macro module. Such a tab counts for `sheetIndex`, and is never read.
    pub has_cells: bool,
}

/// The positions of the sheets that the settings select, at least one. Reports the choice and what else there is.
pub(crate) fn choose(source: &Source, sheets: &[Sheet]) -> Result<Vec<usize>> {
    let (settings, report) = (source.settings::<Settings>(), source.report());
    report.contents("sheetName", sheets.iter().filter(|sheet| sheet.has_cells).map(|sheet| &sheet.name));
    report_unused(&settings, report);

    let mut visible = (0..sheets.len()).filter(|&at| sheets[at].has_cells && !sheets[at].is_hidden);
    let chosen = match (settings.sheet_selection, settings.given_name()) {
        (SheetSelection::First | SheetSelection::Name, Some(name)) => {
            let at = find_by_name(sheets, name)
                .ok_or_else(|| not_found(format!("there is no sheet named {}", quote(name)), sheets))?;
            report.decide("sheetName", &sheets[at].name, Basis::Setting, "sheetName names it");
            vec![at]
        }
        (SheetSelection::First | SheetSelection::Name, None) => {
            let at = visible.next().ok_or_else(|| nothing_visible(sheets))?;
            let reason = match visible.count() {
                0 => "it is the only visible sheet".to_owned(),
                others => format!("it is the first of {} visible sheets", others + 1),
            };
            report.decide("sheetName", &sheets[at].name, Basis::Detected, reason);
            vec![at]
        }
        (SheetSelection::Index, _) => {
            let position = settings.sheet_index;
            if !(1..=sheets.len()).contains(&position) {
                return Err(not_found(format!("sheetIndex is {position}, and there is no such sheet"), sheets));
            }
            vec![position - 1]
        }
        (SheetSelection::Pattern, _) => {
            let pattern = settings.compile_pattern()?;
            let matching: Vec<_> = visible.filter(|&at| pattern.is_match(&sheets[at].name)).collect();
            if matching.is_empty() {
                let cause = format!("no visible sheet matches the sheetPattern {}", quote(pattern.as_str()));
                return Err(not_found(cause, sheets));
            }
            matching
        }
        (SheetSelection::All, _) => visible.collect(),
    };
    match chosen[..] {
        [] => return Err(nothing_visible(sheets)),
        [only] if !sheets[only].has_cells => {
            let message = format!("the sheet {} is a chart or a macro, and has no cells", quote(&sheets[only].name));
            return Err(Error::new(ErrorKind::NotATable, message).with_hint(how_to_pick(sheets)));
        }
        [only] => report.detail("sheetName", &sheets[only].name),
        _ => {}
    }
    Ok(chosen)
}

/// The place of an error inside a sheet.
pub(crate) fn place(sheet_name: &str) -> String {
    format!("sheet {}", quote(sheet_name))
}

/// The place of an error in a row, which is counted from 0.
pub(crate) fn place_of_row(sheet_name: &str, row: u32) -> String {
    format!("{}, row {}", place(sheet_name), u64::from(row) + 1)
}

/// Fails once a list of sheets, which may be a few bytes each in the file, takes too much memory.
pub(crate) fn check_count(sheets: usize, guard: &Guard) -> Result<()> {
    const BYTES_EACH: u64 = 1024;
    guard.check_unpacked(sheets as u64 * BYTES_EACH)
}

/// Fails once a list of merges, which pack and repeat to almost nothing in the file, takes too much memory.
pub(crate) fn check_merges(merges: &[Merge], guard: &Guard) -> Result<()> {
    const BYTES_EACH: u64 = 128;
    guard.check_unpacked(merges.len() as u64 * BYTES_EACH)
}

/// The merged cells between two corners, both included and in either order.
pub(crate) fn merge(rows: [u32; 2], columns: [u32; 2]) -> Merge {
    let span = |[a, b]: [u32; 2]| u64::from(a.min(b))..u64::from(a.max(b)) + 1;
    let columns = span(columns);
    Merge { rows: span(rows), columns: columns.start as usize..columns.end as usize }
}

/// A tab's name often ends in a space that nobody can see, so that is forgiven last.
fn find_by_name(sheets: &[Sheet], wanted: &str) -> Option<usize> {
    let spellings: [fn(&str) -> String; 3] = [str::to_owned, str::to_lowercase, |name| name.trim().to_lowercase()];
    spellings.iter().find_map(|spell| {
        let wanted = spell(wanted);
        sheets.iter().position(|sheet| spell(&sheet.name) == wanted)
    })
}

fn report_unused(settings: &Settings, report: &Report) {
    let selection = settings.sheet_selection;
    if settings.given_name().is_some() && !matches!(selection, SheetSelection::First | SheetSelection::Name) {
        report.ignore("sheetName", "it applies only when sheetSelection is first or name");
    }
    if settings.sheet_index != 1 && selection != SheetSelection::Index {
        report.ignore("sheetIndex", "it applies only when sheetSelection is index");
    }
    if settings.given_pattern().is_some() && selection != SheetSelection::Pattern {
        report.ignore("sheetPattern", "it applies only when sheetSelection is pattern");
    }
}

fn nothing_visible(sheets: &[Sheet]) -> Error {
    if sheets.iter().any(|sheet| sheet.has_cells) {
        not_found("every sheet with cells is hidden".to_owned(), sheets)
    } else if sheets.is_empty() {
        Error::new(ErrorKind::EmptyFile, "the workbook has no sheets")
    } else {
        Error::new(ErrorKind::NotATable, "the workbook holds only charts or macros")
    }
}

fn not_found(cause: String, sheets: &[Sheet]) -> Error {
    let names = list_names(sheets.iter().map(|sheet| &sheet.name));
    Error::new(ErrorKind::NotFound, format!("{cause}; the workbook has {names}")).with_hint(how_to_pick(sheets))
}

fn how_to_pick(sheets: &[Sheet]) -> String {
    let with_cells = || sheets.iter().filter(|sheet| sheet.has_cells);
    match with_cells().find(|sheet| !sheet.is_hidden).or_else(|| with_cells().next()) {
        Some(sheet) => format!("set sheetName to the sheet to read, such as {}", quote(&sheet.name)),
        None => "export the data behind the charts as a sheet".to_owned(),
    }
}
