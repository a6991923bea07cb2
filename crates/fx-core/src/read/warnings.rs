//! Words every warning of the core, and lists the values behind the counts.

use std::collections::BTreeMap;

use super::confirm::Blockers;
use super::join::Joined;
use super::table::ReadTable;
use super::totals::ends_in_totals;
use super::{Context, ReadFile};

use crate::error::{list_names, quote};
use crate::header::another_table;
use crate::metadata::{Basis, Metadata, Problem};
use crate::scan::landmarks::second_table;
use crate::scan::part::MOST_PROBLEMS;
use crate::typing::reading::{Reading, Remark};
use crate::typing::settle::Doubt;

pub(super) struct Warner<'a> {
    pub context: &'a Context,
    pub files: &'a [ReadFile],
    pub tables: &'a [ReadTable],
    pub joined: &'a Joined,
    pub blockers: &'a Blockers,
}

/// One value that got a remark. They sort in the order of the file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Example<'a> {
    table: usize,
    row: u64,
    column: usize,
    remark: Remark,
    value: &'a str,
}

impl Warner<'_> {
    pub fn fill_in(&self, metadata: &mut Metadata) {
        let warnings = &mut metadata.warnings;
        for (number, file) in self.files.iter().enumerate() {
            warnings
                .extend(file.source.report().findings().warnings.iter().map(|warning| self.in_file(number, warning)));
        }
        for table in self.tables {
            warnings.extend(self.about_rows(table).iter().map(|warning| self.in_table(table, warning)));
        }
        warnings.extend(self.tables.iter().filter_map(|table| self.about_cover_sheet(table)));
        warnings.extend(self.about_columns());
        if !self.joined.unresolved.is_empty() {
            let columns = list_names(self.joined.columns.iter().map(|column| &column.name));
            warnings.push(format!("No column matches {} in columns, columnTypes, filterGroups, startColumn or endColumn; the columns are {columns}.", list_names(&self.joined.unresolved)));
        }
        if self.joined.outputs.is_empty() && !self.joined.columns.is_empty() {
            warnings.push("No column is left to deliver; check columns, startColumn and endColumn.".into());
        }
        if let Some(cap) = metadata.truncated_at_rows {
            warnings.push(format!(
                "The table was truncated at {cap} rows; read the rest with startRow, or raise the row cap (--row-cap)."
            ));
        }
        self.add_remarks(metadata);
    }

    fn about_rows(&self, table: &ReadTable) -> Vec<String> {
        let (scanned, mut warnings) = (&table.scanned, table.header.warnings.clone());
        let rows = |first: u64, count: u64| match count {
            1 => format!("Row {}", first + 1),
            _ => format!("Row {} (and {} more)", first + 1, count - 1),
        };
        warnings.extend(scanned.warnings.iter().map(|warning| {
            format!("{}: {}.", rows(warning.first_row, warning.count), warning.text.trim_end_matches('.'))
        }));
        if let (Some(&first), false) =
            (scanned.repeated_headers.first(), self.context.plan.header.skip_repeated_headers)
        {
            let rows = rows(first, scanned.repeated_headers.len() as u64);
            warnings.push(format!(
                "{rows} repeats the header and was read as data; set skipRepeatedHeaders to drop such rows."
            ));
        }
        let header_like: Vec<_> = scanned
            .header_like
            .iter()
            .copied()
            .filter(|row| scanned.repeated_headers.binary_search(row).is_err())
            .collect();
        if let Some(row) = second_table(&scanned.first_runs, &header_like) {
            warnings.push(another_table(row));
        }
        if ends_in_totals(table, self.joined) {
            warnings.push(format!(
                "Row {}, the last, is the sum of the rows above it; if it is a totals line, set skipFooterRows.",
                scanned.rows.end
            ));
        }
        warnings
    }

    /// A report often opens on a sheet with a title and a few notes, which nobody meant to load.
    fn about_cover_sheet(&self, table: &ReadTable) -> Option<String> {
        let sheet = table.info.sheet.as_ref().filter(|_| {
            table.total_rows() == 0
                || (table.columns.len() == 1
                    && table.total_rows() < 20
                    && table.header.lookout.typed_columns.is_empty()
                    && !table.header.rows.is_empty())
        })?;
        let findings = table.source.report().findings();
        let (setting, names) = findings.contents.filter(|(_, names)| names.len() > 1)?;
        findings.decisions.iter().find(|decision| decision.setting == setting && decision.basis == Basis::Detected)?;
        let warning = format!(
            "The first sheet, {}, may be only a cover; set {setting} to one of {}.",
            quote(sheet),
            list_names(names)
        );
        Some(self.in_file(table.file, &warning))
    }

    fn about_columns(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        for (number, file) in self.joined.files.iter().enumerate() {
            let used = || file.columns.iter().filter(|column| self.joined.columns[column.joined].is_used);
            let with = |doubt| {
                let names: Vec<_> = used()
                    .filter(|column| column.verdict.doubt == Some(doubt))
                    .map(|column| &self.joined.columns[column.joined].name)
                    .collect();
                (!names.is_empty())
                    .then(|| format!("{} {}", if names.len() == 1 { "column" } else { "columns" }, list_names(names)))
            };
            let doubts = [
                (
                    Doubt::AssumedComma,
                    "Numbers",
                    "fit two formats, and were read with a decimal comma (1.250 as 1250) as is usual with semicolons; set numberFormat to confirm or change that",
                ),
                (
                    Doubt::AssumedPoint,
                    "Numbers",
                    "fit two formats, and were read with a decimal point although other columns differ in theirs; set numberFormat to confirm or change that",
                ),
                (
                    Doubt::OpenNumbers,
                    "Numbers",
                    "stay text, because in 1,250 the comma could mark decimals or thousands; set numberFormat",
                ),
                (
                    Doubt::OpenDates,
                    "Dates",
                    "stay text, because neither the file nor the settings show whether the day or the month comes first; set dateFormat",
                ),
                (
                    Doubt::Amounts,
                    "Amounts",
                    "stay text, because they carry a unit; columnTypes with type number reads currencies and percentages",
                ),
                (
                    Doubt::ShortYears,
                    "Dates",
                    "stay text, because their years have two digits; set columnTypes with a pattern such as %d.%m.%y",
                ),
            ];
            let doubts =
                doubts.iter().filter_map(|(doubt, what, why)| Some(format!("{what} in {} {why}.", with(*doubt)?)));
            warnings.extend(doubts.map(|warning| self.in_file(number, &warning)));
            for column in used() {
                let (Some(Doubt::Blocked(reading)), Some(blocker)) =
                    (column.verdict.doubt, self.blockers.get(&(number, column.joined)))
                else {
                    continue;
                };
                let (name, value, row) =
                    (quote(&self.joined.columns[column.joined].name), quote(&blocker.value), blocker.row + 1);
                let kind = if matches!(reading, Reading::Number(_)) { "number" } else { "date" };
                let warning = format!(
                    "Column {name} stays text because {value} in row {row} is no {kind} like the others; set its type in columnTypes, or list the value in nullValues."
                );
                warnings.push(self.in_table(&self.tables[blocker.table], &warning));
            }
        }
        let mut disagreeing =
            self.joined.columns.iter().filter(|column| column.is_used && column.files_disagree).peekable();
        if disagreeing.peek().is_some() {
            let names = list_names(disagreeing.map(|column| &column.name));
            warnings.push(format!(
                "The files hold different types in {names}, which therefore stays text; set columnTypes to choose one."
            ));
        }
        warnings
    }

    fn add_remarks(&self, metadata: &mut Metadata) {
        let mut examples = Vec::new();
        // The count and the first example of each remark in each column.
        let mut tallies: BTreeMap<(Remark, usize), (u64, Example<'_>)> = BTreeMap::new();
        for (number, table) in self.tables.iter().enumerate() {
            for (part_number, part) in table.scanned.parts.iter().enumerate() {
                let is_listing = examples.len() < MOST_PROBLEMS;
                for column in &part.summary.columns {
                    let (Some(slot), Some(remarks)) = (table.slot(part_number, column.index), &column.remarks) else {
                        continue;
                    };
                    let mut counts = remarks.counts;
                    for (row, remark, value) in &remarks.examples {
                        let example = Example {
                            table: number,
                            row: row.resolve(part.rows.start),
                            column: slot.joined,
                            remark: *remark,
                            value,
                        };
                        tallies.entry((*remark, slot.joined)).or_insert((0, example)).0 +=
                            std::mem::take(&mut counts[*remark as usize]);
                        examples.extend((is_listing && *remark != Remark::ClockChange).then_some(example));
                    }
                }
            }
        }
        examples.sort_unstable();
        metadata.problems = examples.iter().take(MOST_PROBLEMS).map(|example| self.problem(example)).collect();
        let of = |wanted| tallies.iter().filter(move |((remark, _), _)| *remark == wanted).map(|(_, tally)| *tally);
        let count = |remark| of(remark).map(|(count, _)| count).sum::<u64>();
        metadata.cell_errors = count(Remark::CellError);
        metadata.nulled_values = count(Remark::Nulled);
        metadata.unconverted_values = count(Remark::Unconverted);
        metadata.cells_beyond_header = count(Remark::BeyondHeader);
        let beyond =
            of(Remark::BeyondHeader).map(|(_, first)| first).min().map(|first| (metadata.cells_beyond_header, first));
        for (count, first) in of(Remark::Unconverted).chain(beyond).chain(of(Remark::ClockChange)) {
            let (name, value, row) =
                (quote(&self.joined.columns[first.column].name), quote(first.value), first.row + 1);
            let values = if count == 1 {
                format!("{value} in row {row}")
            } else {
                format!("{value} in row {row} and {} more", count - 1)
            };
            let warning = match first.remark {
                Remark::Unconverted => {
                    format!("In column {name}, {values} did not convert to the type in columnTypes and stayed text.")
                }
                Remark::BeyondHeader => format!(
                    "Right of the last column name, {values} went to columns such as {name}; if the header is another row, set startRow or headerSearchText."
                ),
                _ => format!(
                    "In column {name}, {values} fell in a clock change of sourceTimeZone and took the offset from before it."
                ),
            };
            metadata.warnings.push(self.in_table(&self.tables[first.table], &warning));
        }
    }

    fn problem(&self, example: &Example<'_>) -> Problem {
        let table = &self.tables[example.table];
        let reason = match example.remark {
            Remark::CellError => "an error cell, delivered as null",
            Remark::Nulled => "a marker for no value, delivered as null",
            Remark::Unconverted => "it does not convert to the type in columnTypes, so it stays text",
            Remark::BeyondHeader => "it lies right of the last column name",
            Remark::ClockChange => "a clock change repeats or skips it",
        };
        Problem {
            row: example.row + 1,
            column: self.joined.columns[example.column].name.clone(),
            value: example.value.into(),
            reason: reason.into(),
            sheet: table.info.sheet.clone().filter(|_| self.files[table.file].has_many_tables),
            file: self.context.has_many_files.then(|| table.file_label.clone()),
        }
    }

    fn in_file(&self, file: usize, warning: &str) -> String {
        if self.context.has_many_files { format!("{}: {warning}", self.files[file].label) } else { warning.to_owned() }
    }

    fn in_table(&self, table: &ReadTable, warning: &str) -> String {
        match table.info.sheet.as_ref().filter(|_| self.files[table.file].has_many_tables) {
            Some(sheet) => self.in_file(table.file, &format!("Sheet {}: {warning}", quote(sheet))),
            None => self.in_file(table.file, warning),
        }
    }
}
