//! From the pages of a file to the tables to read: survey them, choose, and lay out the chosen.

mod cells;
mod grid;
mod stored;
mod styles;
mod survey;

use std::cmp::Reverse;
use std::sync::Arc;

use cells::{Cells, InnerTables, Row};
use fx_core::plugin::{Source, Table, Text, list_names};
use fx_core::settings::HeaderSettings;
use fx_core::{Basis, Error, ErrorKind, Result};
use grid::{Grid, Layout};
use styles::Styles;
use survey::{Found, Page};

use crate::Settings;

/// A longer table of `th` cells is data in bold.
const MOST_DETACHED_ROWS: usize = 3;

/// Opens the tables that the settings ask for. `sheets` are style sheets that apply to every page.
pub fn open(source: &Source, pages: &[Text], sheets: &[String]) -> Result<Vec<Box<dyn Table>>> {
    let settings: Settings = source.settings();
    let mut styles = Styles::default();
    styles.shows_all = settings.include_hidden;
    sheets.iter().for_each(|sheet| styles.add_sheet(sheet));

    let mut file = File { source, pages: Vec::new(), cells: Vec::new(), tables: Vec::new() };
    for text in pages {
        let (page, mut cells) = Page::parse(text, &styles, source.guard())?;
        file.tables.extend(page.tables(file.pages.len(), &mut cells, source.guard())?);
        file.pages.push(page);
        file.cells.push(cells);
    }
    if file.tables.is_empty() {
        return Err(file.no_table());
    }
    source.report().contents("tableIndex", (1..=file.tables.len()).map(|number| number.to_string()));
    source.report().source("contentNotes", file.descriptions().collect::<Vec<_>>());
    let chosen = file.choose(settings.table_index)?;
    let tables = file.with_continuations(chosen, &settings);
    file.warn_of_tall_header(chosen);
    file.into_grids(&tables)
}

struct File<'a> {
    source: &'a Source,
    pages: Vec<Page>,
    /// The cells of each page.
    cells: Vec<Cells>,
    tables: Vec<Found>,
}

impl File<'_> {
    fn no_table(&self) -> Error {
        let frames: Vec<_> = self.pages.iter().flat_map(Page::frames).collect();
        if frames.is_empty() {
            return Error::new(ErrorKind::NotATable, "the file is a web page with no table")
                .with_hint("it may be a login or error page in place of the export; `fx select` reads other pages");
        }
        let message = format!("the file is a web page with no table, whose frames show {}", list_names(frames));
        Error::new(ErrorKind::NotATable, message)
            .with_hint("read the file that holds the table, or save the data as one file (.xlsx or .mht)")
    }

    fn header(&self, table: &Found) -> impl Iterator<Item = &str> {
        let cells = &self.cells[table.page];
        let header = table.header().cloned().map(|row| cells.of(&row).map(|cell| cell.text).collect::<Vec<_>>());
        header.into_iter().flatten()
    }

    fn descriptions(&self) -> impl Iterator<Item = String> {
        self.tables.iter().map(|table| {
            let names = self.header(table).filter(|name| !name.is_empty()).take(4);
            let names: Vec<_> = names.map(|name| &name[..name.floor_char_boundary(40)]).collect();
            let rows = table.shown_rows().count();
            let size = format!("{rows} row{}", if rows == 1 { "" } else { "s" });
            let names = if names.is_empty() { "no text".to_owned() } else { names.join(", ") };
            format!("{names} ({size}{})", if table.is_hidden { ", hidden" } else { "" })
        })
    }

    /// The table that `tableIndex` names, or else the largest.
    fn choose(&self, table_index: usize) -> Result<usize> {
        let (report, count) = (self.source.report(), self.tables.len());
        if table_index > count {
            let tables = list_names(self.descriptions());
            let message = format!("there is no table {table_index}; the tables, from 1, are {tables}");
            return Err(Error::new(ErrorKind::NotFound, message)
                .with_hint(format!("set tableIndex to at most {count}, or to 0 for the largest table")));
        }
        if table_index > 0 {
            report.decide("tableIndex", table_index, Basis::Setting, "set in the config");
            return Ok(table_index - 1);
        }
        let largest = |minds_hidden: bool| {
            let rank = |table: &Found| (table.has_text, !(minds_hidden && table.is_hidden), table.cell_count);
            (0..count).min_by_key(|&index| Reverse(rank(&self.tables[index]))).unwrap_or_default()
        };
        let (chosen, largest_of_all) = (largest(true), largest(false));
        if self.tables[largest_of_all].cell_count > self.tables[chosen].cell_count {
            let (read, hidden) = (chosen + 1, largest_of_all + 1);
            report.warn(format!(
                "table {read} was read, but table {hidden} is larger and hidden; set tableIndex to choose"
            ));
        }
        let chosen = chosen + usize::from(self.heads_next(chosen));
        let reason = if count == 1 { "the only table".to_owned() } else { format!("the largest of {count} tables") };
        report.decide("tableIndex", chosen + 1, Basis::Detected, reason);
        Ok(chosen)
    }

    /// Under `joinTables`, all the tables with the header of the chosen one. Paged reports print one a page.
    fn with_continuations(&self, chosen: usize, settings: &Settings) -> Vec<usize> {
        let chosen = chosen + usize::from(settings.join_tables && self.heads_next(chosen));
        let header_of = |index: usize| self.header(self.detached_header(index).unwrap_or(&self.tables[index]));
        let header: Vec<_> = header_of(chosen).collect();
        let continues = |index: usize| {
            let table = &self.tables[index];
            table.has_text
                && !self.heads_next(index)
                && (!table.is_hidden || self.tables[chosen].is_hidden)
                && header_of(index).eq(header.iter().copied())
        };
        let tables: Vec<_> = (0..self.tables.len()).filter(|&index| index == chosen || continues(index)).collect();
        if settings.join_tables {
            self.source.report().source("joinedTables", tables.iter().map(|index| index + 1).collect::<Vec<_>>());
            return tables;
        }
        if tables.len() > 1 && settings.table_index == 0 {
            self.source.report().warn(format!(
                "{} tables have the same header and only table {} was read; set joinTables to read them all",
                tables.len(),
                chosen + 1
            ));
        }
        vec![chosen]
    }

    fn warn_of_tall_header(&self, chosen: usize) {
        let below_titles = || self.tables[chosen].shown_rows().skip_while(|row| row.filled < 2);
        let height = below_titles().take_while(|row| row.is_heading && row.filled > 0).count();
        let is_default = self.source.settings::<HeaderSettings>() == HeaderSettings::default();
        if is_default && height > 1 && below_titles().count() > height {
            let warning =
                format!("the page marks {height} rows as the header; set headerRows to {height} to join them");
            self.source.report().warn(warning);
        }
    }

    /// Scrolling grids keep their header still by putting it in a table of its own, just before a table
    /// of data cells. A heading that happens to have as many cells as the next table's rows would fool this.
    fn detached_header(&self, index: usize) -> Option<&Found> {
        let (before, table) = (&self.tables[index.checked_sub(1)?], self.tables.get(index)?);
        let (header, first) = (before.header()?, table.header()?);
        let fits = before.page == table.page && header.filled > 1 && header.cells.len() == first.cells.len();
        let is_apart = before.shown_rows().all(|row| row.is_heading && !row.holds_table) && !first.is_heading;
        (fits && is_apart && !before.is_hidden && before.shown_rows().count() <= MOST_DETACHED_ROWS).then_some(before)
    }

    /// Whether a table is only the header of the one after it.
    fn heads_next(&self, index: usize) -> bool {
        self.detached_header(index + 1).is_some()
    }

    fn into_grids(mut self, chosen: &[usize]) -> Result<Vec<Box<dyn Table>>> {
        let (guard, report) = (self.source.guard(), self.source.report());
        let (mut layouts, mut spanned) = (Vec::new(), 0);
        for &index in chosen {
            let mut sections = self.detached_header(index).map(|header| header.sections.clone()).unwrap_or_default();
            if !sections.is_empty() {
                report.source("headerTable", index);
            }
            let table = &mut self.tables[index];
            sections.append(&mut table.sections);
            let (Page { tree, styles }, cells) = (&self.pages[table.page], &mut self.cells[table.page]);
            if tree.cut_tables.contains(&table.node) {
                let number = index + 1;
                report.warn(format!("the file ends inside table {number}, so rows may be missing; fetch it again"));
            }
            let mut layout = Layout::default();
            for section in sections {
                let with_inner_tables = |(id, row): (_, Row)| match row.holds_table && !row.is_hidden {
                    true => cells.row(tree, styles, id, InnerTables::Read),
                    false => row,
                };
                let rows = section.into_iter().map(with_inner_tables).collect();
                layout.add_section(rows, cells, &mut spanned, guard)?;
            }
            // Joined tables that lie inside each other repeat the same text.
            guard.check_unpacked(cells.text_size() as u64)?;
            layouts.push((table.page, layout));
        }
        let cells: Vec<_> = self.cells.into_iter().map(Arc::new).collect();
        let grid = |(page, layout): (usize, _)| Box::new(Grid { cells: cells[page].clone(), layout }) as Box<dyn Table>;
        Ok(layouts.into_iter().map(grid).collect())
    }
}
