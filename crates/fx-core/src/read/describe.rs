//! Puts all that a read learned into its [`Metadata`].

use super::confirm::Blockers;
use super::join::{Joined, SettledFile};
use super::table::ReadTable;
use super::warnings::Warner;
use super::{Context, ReadFile};
use crate::metadata::{Basis, ColumnInfo, Decision, IgnoredOption, Metadata, RowCounts, SheetInfo, SourceInfo};
use crate::output::emit::Added;
use crate::plugin::{Layout, Scope, groups};
use crate::report::{DecimalMark, to_json};
use crate::settings::{DateFormat, NumberFormat, RangeMode, ValueSettings};
use crate::typing::moment::{self, Order};
use crate::typing::number::{self, Formats};
use crate::typing::reading::Reading;
use crate::typing::settle::agreed;

pub(super) fn describe(
    context: &Context,
    files: &[ReadFile],
    tables: &[ReadTable],
    joined: &Joined,
    blockers: &Blockers,
) -> Metadata {
    let plan = &context.plan;
    let by_file: Vec<_> = tables.chunk_by(|a, b| a.file == b.file).collect();
    let mut sources: Vec<_> = (files.iter().zip(&by_file).zip(&joined.files))
        .map(|((file, tables), settled)| {
            let mut source = source_info(file);
            describe_header(&mut source, context, tables);
            describe_values(&mut source, context, settled);
            source
        })
        .collect();
    let row_counts = count_rows(context, tables);
    let is_truncated = tables.iter().any(|table| table.is_truncated);
    let mut metadata = Metadata {
        success: true,
        format: plan.file.format.clone(),
        total_rows: tables.iter().map(ReadTable::total_rows).sum(),
        filtered_rows: row_counts.delivered + row_counts.cut,
        returned_rows: row_counts.delivered,
        columns: columns(context, files, tables, joined),
        source: if context.has_many_files { sources[0].clone() } else { sources.remove(0) },
        files: sources,
        row_counts,
        truncated: is_truncated,
        truncated_at_rows: is_truncated.then_some(context.guard.limits.row_cap),
        unresolved_columns: joined.unresolved.clone(),
        ignored_options: ignored_options(context, files, &by_file),
        details: files[0].source.report().findings().details,
        ..Metadata::default()
    };
    Warner { context, files, tables, joined, blockers }.fill_in(&mut metadata);
    metadata
}

/// What the file is, and what its format reported.
pub(super) fn source_info(file: &ReadFile) -> SourceInfo {
    let (info, findings, name) = (file.format.info(), file.source.report().findings(), file.source.input().name());
    let extension = name.and_then(|name| name.rsplit_once('.')).map(|(_, extension)| extension.to_lowercase());
    let mut container = info.description.to_owned();
    for wrapper in file.wrappers.iter().rev() {
        container += &format!(" in {wrapper}");
    }
    if let Some(extension) =
        extension.filter(|extension| file.wrappers.is_empty() && !info.extensions.contains(&extension.as_str()))
    {
        container += &format!(" saved as .{extension}");
    }
    SourceInfo {
        file_name: name.map(Into::into),
        container,
        detected_format: info.id.into(),
        detected_as: info.description.into(),
        facts: findings.source,
        decisions: findings.decisions,
        ..SourceInfo::default()
    }
}

fn describe_header(source: &mut SourceInfo, context: &Context, tables: &[ReadTable]) {
    let header_row = |table: &ReadTable| (!table.header.rows.is_empty()).then(|| table.header.rows.start + 1);
    let sheet = |table: &ReadTable| {
        Some(SheetInfo { name: table.info.sheet.clone()?, header_row: header_row(table), rows: table.total_rows() })
    };
    source.sheets = tables.iter().filter_map(sheet).collect();
    source.preamble = tables.iter().flat_map(|table| table.header.preamble.clone()).collect();
    source.header_row = header_row(&tables[0]);
    if let Some(row) = source.header_row {
        let is_set =
            context.plan.header.range_mode == RangeMode::Manual || context.plan.rows.start_row == row && row > 1;
        let basis = if is_set { Basis::Setting } else { Basis::Detected };
        source.decisions.push(Decision {
            setting: "startRow".into(),
            value: row.into(),
            basis,
            reason: tables[0].header.reason.into(),
        });
    }
}

/// Reports the number format and the date order that the file's text was read with. Where its
/// columns differ there is no one value to decide on, and the first column's is reported.
fn describe_values(source: &mut SourceInfo, context: &Context, file: &SettledFile) {
    let set: ValueSettings = context.plan.config.get();
    let mut decide = |setting: &str, value, is_set: bool, reason: &str| {
        let (basis, reason) = if is_set { (Basis::Setting, "it is set") } else { (Basis::Detected, reason) };
        source.decisions.push(Decision { setting: setting.into(), value, basis, reason: reason.into() });
    };
    let numbers =
        file.columns.iter().filter(|column| column.evidence.numbers.plain + column.evidence.numbers.amounts > 0);
    let numbers = numbers.filter_map(|column| match column.verdict.reading {
        Reading::Number(mark) | Reading::Set { mark: Some(mark), .. } => Some((mark, column.evidence.numbers)),
        _ => None,
    });
    let marked: Vec<_> = numbers.clone().filter(|(_, numbers)| numbers.traits & number::traits::MARKED != 0).collect();
    let all_fit = |format: Formats| marked.iter().all(|(_, numbers)| numbers.fits & format != Formats::NONE);
    let number_format = match marked.first().copied().or(numbers.clone().next()) {
        Some(_) if set.number_format != NumberFormat::Auto => Some((set.number_format, true)),
        Some((DecimalMark::Point, _)) => Some((NumberFormat::DecimalPoint, all_fit(Formats::WITH_POINT))),
        Some(_) if all_fit(Formats::SPACED_COMMA) && !all_fit(Formats::COMMA) => {
            Some((NumberFormat::SpaceGrouped, true))
        }
        Some(_) => Some((NumberFormat::DecimalComma, all_fit(Formats::COMMA))),
        None => None,
    };
    if let Some((format, fits_all)) = number_format {
        let is_set = set.number_format != NumberFormat::Auto;
        if fits_all && (is_set || !marked.is_empty() || file.habits.suggested_mark.is_some()) {
            let reason = if file.habits.mark.is_some() {
                "some numbers fit no other format"
            } else {
                "no number decides, and it is usual in such a file"
            };
            decide("numberFormat", to_json(format), is_set, reason);
        }
    }
    let dates = file.columns.iter().filter(|column| column.evidence.dates.count > 0).filter_map(|column| match column
        .verdict
        .reading
    {
        Reading::Date(order) => Some((Some(order), column.evidence.dates.traits)),
        Reading::Set { order, .. } => Some((order, column.evidence.dates.traits)),
        _ => None,
    });
    let orders =
        dates.clone().filter(|(_, traits)| traits & moment::traits::ORDER_MATTERS != 0).filter_map(|(order, _)| order);
    let has_year_first = dates.clone().any(|(_, traits)| traits & moment::traits::YEAR_FIRST != 0);
    let (date_order, date_format) = match orders.clone().next() {
        Some(Order::DayFirst) => (Some("DMY"), Some(DateFormat::DayFirst)),
        Some(Order::MonthFirst) => (Some("MDY"), Some(DateFormat::MonthFirst)),
        None => (has_year_first.then_some("YMD"), Some(DateFormat::YearFirst).filter(|_| has_year_first)),
    };
    let needs_no_order = dates.clone().all(|(_, traits)| traits & moment::traits::NEEDS_ORDER == 0);
    if let Some(format) = date_format.filter(|_| agreed(orders).is_some() || needs_no_order) {
        let reason = match file.habits.order {
            _ if needs_no_order => "the dates start with the year",
            Some(_) => "a number above 12 shows which is the day",
            None => "no date decides, and dots or decimal commas mean day first",
        };
        let is_set = set.date_format != DateFormat::Auto;
        decide("dateFormat", to_json(if is_set { set.date_format } else { format }), is_set, reason);
    }
    source.facts.extend(number_format.map(|(format, _)| ("numberFormat".into(), to_json(format))));
    source.facts.extend(date_order.map(|order| ("dateOrder".into(), order.into())));
}

fn columns(context: &Context, files: &[ReadFile], tables: &[ReadTable], joined: &Joined) -> Vec<ColumnInfo> {
    let has_many_sheets = tables.iter().any(|table| table.info.sheet.is_some() && files[table.file].has_many_tables);
    let added = Added::wanted(context, tables, has_many_sheets);
    let mut names: Vec<_> = joined
        .outputs
        .iter()
        .map(|(_, name)| name.clone())
        .chain(added.iter().map(|added| added.name().into()))
        .collect();
    crate::names::make_unique(&mut names, "_");
    let own = joined.outputs.iter().map(|(column, _)| (joined.columns[*column].contents.kind(), None));
    let kinds = own.chain(added.iter().map(|added| (added.kind(), Some(*added))));
    names
        .into_iter()
        .zip(kinds)
        .map(|(name, (kind, added))| ColumnInfo { name, kind, is_added: added.is_some(), added })
        .collect()
}

fn count_rows(context: &Context, tables: &[ReadTable]) -> RowCounts {
    let mut counts = RowCounts::default();
    for table in tables {
        let (header, scanned) = (&table.header, &table.scanned);
        // The file may end, or `endRow` may lie, inside what the settings call its header.
        let [top, bottom, first_data] =
            [header.rows.start, header.rows.end, header.first_data_row].map(|row| row.min(scanned.end));
        let header_rows = (bottom - top).min(context.plan.header.header_rows);
        let verdicts = scanned.parts.iter().map(|part| part.verdicts);
        let (passed, filtered) =
            verdicts.fold((0, 0), |(passed, filtered), part| (passed + part.passed, filtered + part.filtered));
        counts.preamble += top;
        counts.header += header_rows;
        counts.skipped += first_data - top - header_rows + scanned.dropped_rows;
        counts.footer += scanned.footer_rows;
        counts.filtered += filtered;
        counts.delivered += passed;
        counts.blank +=
            (scanned.end - first_data).saturating_sub(scanned.dropped_rows + scanned.footer_rows + filtered + passed);
    }
    if context.plan.rows.max_rows > 0 {
        counts.cut = counts.delivered.saturating_sub(context.plan.rows.max_rows);
        counts.delivered -= counts.cut;
    }
    counts
}

/// A setting is ignored if no file of the read honours it.
fn ignored_options(context: &Context, files: &[ReadFile], tables: &[&[ReadTable]]) -> Vec<IgnoredOption> {
    let (plan, groups) = (&context.plan, groups());
    let changed: Vec<_> = groups.iter().map(|group| plan.config.changed_keys(group)).collect();
    let of_file = |(file, tables): (&ReadFile, &&[ReadTable])| {
        let (info, report) = (file.format.info(), file.source.report());
        for (group, keys) in groups.iter().zip(&changed) {
            let reason = match group.scope {
                Scope::Grid if tables[0].info.layout == Layout::Records => "whose structure names its columns",
                Scope::Format if !info.topics.contains(&group.topic) => "which has no use for it",
                _ => continue,
            };
            keys.iter().for_each(|key| report.ignore(key, format!("the file is {}, {reason}", info.description)));
        }
        if plan.header.search_text().is_some() && plan.rows.start_row > 1 && tables[0].info.layout == Layout::Grid {
            report.ignore("startRow", "headerSearchText finds the table");
        }
        plan.unused_column_settings().for_each(|(setting, reason)| report.ignore(setting, reason));
        report.findings().ignored
    };
    let ignored_by_both = |mut first: Vec<IgnoredOption>, second: Vec<IgnoredOption>| {
        first.retain(|ignored| second.iter().any(|other| other.option == ignored.option));
        first
    };
    files.iter().zip(tables).map(of_file).reduce(ignored_by_both).unwrap_or_default()
}
