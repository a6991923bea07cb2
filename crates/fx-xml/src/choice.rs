//! Which elements are the records.

use std::cmp::Reverse;
use std::collections::HashMap;

use fx_core::markup::local_name;
use fx_core::plugin::{RecordSettings, Source, list_names, quote};
use fx_core::{Basis, Error, ErrorKind, Result};

use crate::outline::{DOCUMENT, Kind, Outline, PathId};

/// The paths of the records, none inside another. The choice is reported, with what it leaves out.
pub(crate) fn choose(outline: &Outline, source: &Source) -> Result<Vec<PathId>> {
    let (report, setting) = (source.report(), source.settings::<RecordSettings>().record_path);
    if let Some(record_path) = setting.filter(|path| !path.trim().is_empty()) {
        let records = select(outline, &record_path);
        if records.is_empty() {
            return Err(not_found(outline, &record_path));
        }
        report.decide("recordPath", record_path, Basis::Setting, "set in the config");
        return Ok(records);
    }
    let Some((record, reason)) = detect(outline) else { return Ok(Vec::new()) };
    // Elements of that name elsewhere are records too, unless they are something else by their shape.
    let name = &*outline[record].name.local;
    let namesakes = select(outline, name);
    let are_alike = namesakes.iter().all(|&other| has_fields(outline, other) == has_fields(outline, record));
    let (records, record_path) = if are_alike && namesakes.contains(&record) {
        (namesakes, name.to_owned())
    } else {
        (select(outline, &outline.spell(record)), outline.spell(record))
    };
    report.decide("recordPath", record_path, Basis::Detected, reason);
    if let Some(warning) = describe_left_out(outline, &records) {
        report.warn(warning);
    }
    Ok(records)
}

/// The outermost paths that end in the steps of `record_path`, and start at the root if it starts with one slash.
fn select(outline: &Outline, record_path: &str) -> Vec<PathId> {
    let record_path = record_path.trim();
    let steps: Vec<&str> = record_path.split('/').filter(|step| !step.is_empty()).map(local_name).collect();
    let is_from_root = record_path.starts_with('/') && !record_path.starts_with("//");
    let mut is_taken = vec![false; outline.paths.len()];
    let matching = outline.elements().filter(|&path| {
        let names = outline.lineage(path).map(|path| &*outline[path].name.local).take(steps.len());
        let matches = (!is_from_root || outline[path].depth == steps.len()) && names.eq(steps.iter().rev().copied());
        let is_inside = is_taken[outline[path].parent];
        is_taken[path] = is_inside || matches;
        matches && !is_inside
    });
    matching.collect()
}

/// `None` for a document that holds nothing at all.
fn detect(outline: &Outline) -> Option<(PathId, &'static str)> {
    if let Some(path) = most_repeated(outline, outline.data_elements().filter(|&path| has_fields(outline, path))) {
        return Some((path, "it is the most repeated element that has child elements or two attributes"));
    }
    if let Some(path) = most_repeated(outline, outline.data_elements()) {
        return Some((path, "it is the most repeated element"));
    }
    if !outline.paths.iter().any(|path| path.has_text) && outline.paths.len() <= 2 {
        return None;
    }
    let mut path = outline[DOCUMENT].children[0];
    let data_in = |path: PathId| -> Vec<PathId> {
        outline[path].children.iter().copied().filter(|&child| !outline.is_inline_schema(child)).collect()
    };
    while let [only] = data_in(path)[..]
        && !outline[path].has_text
        && !outline[only].children.is_empty()
    {
        path = only;
    }
    Some((path, "nothing repeats, and it is the innermost element that holds all the fields"))
}

/// Lists of one name add up, wherever they are. A name that only recurs, as `address` does under
/// `billing` and under `shipping`, makes no list, and counts for each place alone.
fn most_repeated(outline: &Outline, candidates: impl Iterator<Item = PathId>) -> Option<PathId> {
    let candidates: Vec<_> = candidates.filter(|&path| outline[path].count > 1).collect();
    let mut listed: HashMap<&str, u64> = HashMap::new();
    for path in candidates.iter().map(|&path| &outline[path]).filter(|path| path.repeats) {
        *listed.entry(&path.name.local).or_default() += path.count;
    }
    candidates.into_iter().min_by_key(|&id| {
        let path = &outline[id];
        (Reverse(if path.repeats { listed[&*path.name.local] } else { path.count }), path.depth)
    })
}

fn has_fields(outline: &Outline, path: PathId) -> bool {
    match outline[path].children[..] {
        [] => false,
        [only] => outline[only].name.kind == Kind::Element,
        _ => true,
    }
}

/// A warning about data outside the records: fields of their ancestors, or another list.
fn describe_left_out(outline: &Outline, records: &[PathId]) -> Option<String> {
    #[derive(Clone, Copy, PartialEq)]
    enum Place {
        Above,
        Within,
        Aside,
    }
    let mut places = vec![Place::Aside; outline.paths.len()];
    for &record in records {
        outline.lineage(record).for_each(|path| places[path] = Place::Above);
        places[record] = Place::Within;
    }
    for path in DOCUMENT + 1..places.len() {
        if places[outline[path].parent] == Place::Within {
            places[path] = Place::Within;
        }
    }
    let record = quote(&outline[records[0]].name.local);
    let first = &outline[records[0]];
    // The top of a tree of like-named elements is one of them, though it stands alone.
    let is_top_of_tree = |path: PathId| outline[path].depth > 1 && outline[path].name == first.name;
    let mut repeated = outline.elements().filter(|&path| outline[path].count > 1 || is_top_of_tree(path));
    let has_own_fields = |path: PathId| {
        outline[path].has_text || outline[path].children.iter().any(|&child| places[child] == Place::Aside)
    };
    if let Some(ancestor) = repeated.find(|&path| places[path] == Place::Above && has_own_fields(path)) {
        let (name, path) = (quote(&outline[ancestor].name.local), quote(&outline.spell(ancestor)));
        return Some(format!(
            "each {record} element is a row, so the fields of the repeated {name} elements around them are left out; \
             set recordPath to {path} to make those the rows"
        ));
    }
    let aside = || outline.data_elements().filter(|&path| places[path] == Place::Aside);
    let rows: u64 = records.iter().map(|&path| outline[path].count).sum();
    let other_list = most_repeated(outline, aside().filter(|&path| has_fields(outline, path)))
        .or_else(|| most_repeated(outline, aside().filter(|&path| outline[path].count > rows)));
    if let Some(other) = other_list {
        return Some(format!(
            "each {record} element is a row, and the {} elements at {} are left out; set recordPath to read those",
            outline[other].count,
            quote(&outline.spell(other))
        ));
    }
    // A file of one record with a repeated field looks like a list of that field.
    let field = aside().find(|&path| outline[path].parent == first.parent && outline[path].has_text)?;
    (!has_fields(outline, records[0])).then(|| {
        format!(
            "each {record} element is a row, and the {} beside them is left out; set recordPath to {} for one row with both",
            quote(&outline[field].name.local),
            quote(&outline.spell(first.parent))
        )
    })
}

fn not_found(outline: &Outline, record_path: &str) -> Error {
    const SHOWN: usize = 20;
    let mut paths: Vec<_> = outline.elements().collect();
    paths.sort_by_key(|&path| (!has_fields(outline, path), Reverse(outline[path].count)));
    let known = list_names(paths.iter().take(SHOWN).map(|&path| outline.spell(path)));
    let more = if paths.len() > SHOWN { format!(" and {} more", paths.len() - SHOWN) } else { String::new() };
    Error::new(ErrorKind::NotFound, format!("there is no element at {}; there are {known}{more}", quote(record_path)))
        .with_hint("set recordPath to one of these, or leave it unset")
}
