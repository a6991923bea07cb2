//! Deciding which part of a file holds the records.

use std::ops::Range;

use fx_core::plugin::{RecordSettings, Source, Text, list_names, quote};
use fx_core::{Basis, Error, ErrorKind, Result};

use crate::asides;
use crate::survey::{Holds, List, Survey};

/// The `recordPath` of the file's top level.
const ROOT: &str = "$";

/// Where the records are, and how they are set apart.
pub(crate) struct Records {
    pub framing: Framing,
    /// Ranges of the decoded text, in order.
    pub ranges: Vec<Range<u64>>,
    /// The names for rows that are arrays.
    pub names: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Framing {
    /// The items of a list, or of lists one after another, as a paged download leaves them.
    Lists,
    /// Values one after another.
    Sequence,
}

impl Records {
    fn whole_file(framing: Framing) -> Self {
        Self { framing, ranges: std::iter::once(0..u64::MAX).collect(), names: Vec::new() }
    }
}

/// Follows `recordPath`, or finds the records and reports where.
pub(crate) fn records(source: &Source, text: &Text) -> Result<Records> {
    let path = source.settings::<RecordSettings>().record_path.filter(|path| !path.is_empty());
    if let Some(path) = path.as_deref().filter(|path| *path != ROOT) {
        source.report().decide("recordPath", path, Basis::Setting, "the config names it");
        return at_path(source, text, path);
    }

    // A list of objects or of lists needs no survey, and it is what most large files are.
    let head = asides::trim_start(source.head_text().unwrap_or_default());
    if head.strip_prefix('[').is_some_and(|items| items.trim_ascii_start().starts_with(['{', '[', ']'])) {
        return Ok(Records::whole_file(Framing::Lists));
    }
    let survey = Survey::of(text, source.guard(), None)?;
    match (survey.is_sequence, head.starts_with('[')) {
        (false, true) => Ok(Records::whole_file(Framing::Lists)),
        (false, false) if path.is_none() => in_document(source, &survey),
        _ => Ok(Records::whole_file(Framing::Sequence)),
    }
}

/// The one list of records in an object. With none, the object is a record itself, unless it
/// holds an empty list, as the answer to a query without results does.
fn in_document(source: &Source, survey: &Survey) -> Result<Records> {
    let (candidates, report) = (candidates(survey), source.report());
    report_contents(source, &candidates);
    let list = match candidates.as_slice() {
        [only] => {
            report.decide("recordPath", &only.path, Basis::Detected, "it is the document's only list of records");
            only
        }
        [] => match survey.lists.iter().find(|list| list.holds == Holds::Nothing) {
            // Tomorrow's records may be in another list, so this is no decision to pin.
            Some(empty) => {
                report.source("recordPath", &empty.path);
                empty
            }
            None => return Ok(Records::whole_file(Framing::Sequence)),
        },
        [first, ..] => {
            let longest = candidates.iter().max_by_key(|list| list.range.end - list.range.start).unwrap_or(first);
            let paths = list_names(candidates.iter().map(|list| &list.path));
            let error =
                Error::new(ErrorKind::Ambiguous, format!("the document holds several lists of records: {paths}"));
            return Err(error.with_hint(format!("set recordPath to one of them, such as {}", quote(&longest.path))));
        }
    };
    Ok(Records { framing: Framing::Lists, ranges: vec![list.range.clone()], names: names_for(survey, list)? })
}

fn at_path(source: &Source, text: &Text, path: &str) -> Result<Records> {
    let survey = Survey::of(text, source.guard(), Some(path))?;
    let candidates = candidates(&survey);
    report_contents(source, &candidates);

    let found = &survey.at_path;
    // An object that holds records is a step on the way to them, and no record itself.
    let holds_records = |object: &Range<u64>| candidates.iter().any(|list| object.contains(&list.range.start));
    let (framing, ranges) = match found.objects.first() {
        _ if !found.lists.is_empty() => (Framing::Lists, found.lists.clone()),
        Some(object) if !holds_records(object) => (Framing::Sequence, found.objects.clone()),
        _ => return Err(not_found(path, &survey, &candidates)),
    };
    if let Some(lacking @ 1..) = survey.documents.checked_sub(ranges.len() as u64) {
        let (count, path) = (survey.documents, quote(path));
        source
            .report()
            .warn(format!("{lacking} of the {count} values in the file have no records at recordPath {path}"));
    }
    let list = survey.lists.iter().find(|list| list.range == ranges[0]);
    Ok(Records { framing, ranges, names: list.map(|list| names_for(&survey, list)).transpose()?.unwrap_or_default() })
}

fn report_contents(source: &Source, candidates: &[&List]) {
    if !candidates.is_empty() {
        source.report().contents("recordPath", candidates.iter().map(|list| &list.path));
    }
}

fn not_found(path: &str, survey: &Survey, candidates: &[&List]) -> Error {
    let lists = if candidates.is_empty() { survey.lists.iter().collect() } else { candidates.to_vec() };
    let paths: Vec<_> = lists.iter().map(|list| list.path.as_str()).filter(|path| !path.is_empty()).collect();
    let hint = if paths.is_empty() {
        "leave recordPath out: the records are at the top of the file".to_owned()
    } else {
        format!("set recordPath to one of: {}", list_names(paths))
    };
    Error::new(ErrorKind::NotFound, format!("there is no list of records at recordPath {}", quote(path)))
        .with_hint(hint)
}

/// The lists of records, without a `columns` that only describes the rows beside it.
fn candidates(survey: &Survey) -> Vec<&List> {
    let is_header = |list: &List| {
        let has_rows =
            |other: &List| matches!(other.holds, Holds::Arrays | Holds::Nothing) && other.parent == list.parent;
        list.names.is_some() && survey.lists.iter().any(has_rows)
    };
    survey.lists.iter().filter(|list| list.holds >= Holds::Arrays && !is_header(list)).collect()
}

fn names_for(survey: &Survey, rows: &List) -> Result<Vec<String>> {
    let mut siblings = survey.lists.iter().filter(|list| list.parent == rows.parent && list.range != rows.range);
    let header = siblings.find(|list| list.names.is_some());
    match header.filter(|_| matches!(rows.holds, Holds::Arrays | Holds::Nothing)) {
        Some(header) if header.names_change => {
            let message = format!("the values in the file name different columns at {}", quote(&header.path));
            Err(Error::new(ErrorKind::Ambiguous, message)
                .with_hint("save each value as a file of its own, and read those together"))
        }
        header => Ok(header.and_then(|header| header.names.clone()).unwrap_or_default()),
    }
}
