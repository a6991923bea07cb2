//! Finding a grid's header among its first rows.

mod doubts;
mod looks;
mod names;
mod preamble;

use std::ops::Range;

pub(crate) use self::doubts::another_table;
use crate::error::{abbreviate, list_names, quote};
use crate::plugin::{Source, Table};
use crate::scan::head::{Head, HeadRow};
use crate::scan::landmarks::Lookout;
use crate::settings::{ColumnRef, HeaderMatch, HeaderSettings, RangeMode};
use crate::{Error, ErrorKind, Result};

/// The top of a grid.
#[derive(Default)]
pub(crate) struct Header {
    /// Its physical rows, from 0. Without a header this is empty, and starts where the table does.
    pub rows: Range<u64>,
    pub first_data_row: u64,
    /// The columns that it names, by position. The names are unique.
    pub names: Vec<(usize, String)>,
    /// How the row was found, for a person.
    pub reason: &'static str,
    pub preamble: Vec<String>,
    pub lookout: Lookout,
    pub warnings: Vec<String>,
    /// The first data rows, for a guess at the types.
    pub sample: Vec<HeadRow>,
}

impl Header {
    /// `None` if nothing is left to be the header.
    pub fn find(table: &dyn Table, source: &Source) -> Result<Option<Self>> {
        let (settings, wanted) = (&source.plan().header, source.wanted_rows());
        let search = settings.search_text().map(str::to_lowercase);
        let start = if search.is_some() { 0 } else { wanted.start_row - 1 };
        let starts_table =
            |column, text: &str| search.as_ref().is_none_or(|search| is_match(settings, search, column, text));
        let mut head = Head::read(table, source, start..wanted.end_row.unwrap_or(u64::MAX), &starts_table)?;
        let first_filled = head.rows.first().map(|row| row.number);
        if search.is_some() && first_filled.is_none() {
            let rows = Head::read(table, source, 0..u64::MAX, &|_, _| true)?.rows;
            let likeliest = (!rows.is_empty()).then(|| &rows[preamble::find(&rows, 1).index].cells);
            source.report().offer_header_texts(likeliest.into_iter().flatten().map(|cell| cell.text.trim().to_owned()));
        }
        let is_manual = settings.range_mode == RangeMode::Manual && search.is_none();
        if !settings.has_headers {
            let Some(first) = first_filled.or(search.is_none().then_some(start)) else { return Ok(None) };
            let first = if is_manual { start } else { first };
            return Ok(Some(Self { rows: first..first, first_data_row: first, sample: head.rows, ..Self::default() }));
        }
        let Some(first_filled) = first_filled else { return Ok(None) };
        let mut is_doubtful = false;
        let (first, reason) = if search.is_some() {
            (first_filled, "it is the first row that holds headerSearchText")
        } else if is_manual {
            (head.step(start, 1) - 1, "startRow says so")
        } else if start > 0 || !settings.skip_preamble {
            (first_filled, "it is the first row with a value")
        } else {
            let found = preamble::find(&head.rows, settings.header_rows as usize);
            is_doubtful = found.is_doubtful;
            match found.index {
                0 => (first_filled, "it is the first row with a value"),
                index => {
                    (head.rows[index].number, "the lines above it are titles or labels, which do not fit the table")
                }
            }
        };
        let rows = first..head.step(first, settings.header_rows);
        let first_data_row = head.step(rows.end, settings.skip_rows_after_header);
        let index_of = |row: u64| head.rows.partition_point(|known| known.number < row);
        let (top, bottom, data) = (index_of(rows.start), index_of(rows.end), index_of(first_data_row));
        let sample = head.rows.split_off(data);
        let (above, header_rows) = (&head.rows[..top], &head.rows[top..bottom]);
        let last_cells = header_rows.last().map_or(&[][..], |row| &row.cells);
        Ok(Some(Self {
            names: names::of(header_rows, &sample, table, settings)?,
            preamble: above.iter().map(line_of).collect(),
            warnings: doubts::about(above.iter().find(|_| is_doubtful), header_rows, &sample, source.is_typed()),
            lookout: Lookout {
                header: last_cells.iter().map(|cell| (cell.column, cell.text.trim().to_owned())).collect(),
                typed_columns: looks::typed_columns(looks::first_run(&sample)),
            },
            rows,
            first_data_row,
            reason,
            sample,
        }))
    }

    /// One past the last column that has a name.
    pub fn width(&self) -> Option<usize> {
        self.names.last().map(|(position, _)| position + 1)
    }
}

/// The error for a file in which no table has a header.
pub(crate) fn missing(source: &Source) -> Error {
    let plan = source.plan();
    match (plan.header.search_text(), plan.rows.start_row) {
        (Some(text), _) => Error::new(ErrorKind::NotFound, format!("no row holds the header text {}", quote(text)))
            .with_hint(format!(
                "check headerSearchText, headerSearchColumn and headerSearchMatch; the likeliest header holds {}",
                list_names(source.report().findings().header_texts)
            )),
        (None, 1) => {
            let error = Error::new(ErrorKind::EmptyFile, "the table is empty: no row holds a value");
            match source.report().findings().contents {
                Some((setting, names)) if names.len() > 1 => {
                    error.with_hint(format!("set {setting} to another of: {}", list_names(names)))
                }
                _ => error,
            }
        }
        (None, start) => {
            Error::new(ErrorKind::EmptyFile, format!("no row from row {start} on is left to be the header"))
                .with_hint("lower startRow")
        }
    }
}

fn is_match(settings: &HeaderSettings, search: &str, column: usize, text: &str) -> bool {
    let only_column = ColumnRef::given(&settings.header_search_column).and_then(ColumnRef::position);
    only_column.is_none_or(|only| only == column)
        && match settings.header_search_match {
            HeaderMatch::Contains => text.to_lowercase().contains(search),
            HeaderMatch::Exact => text.to_lowercase() == search,
        }
}

fn line_of(row: &HeadRow) -> String {
    abbreviate(&row.cells.iter().map(|cell| cell.text.trim()).collect::<Vec<_>>().join(" "))
}
