//! What a file is: unwrap it, ask every format, then choose.

use std::sync::Arc;

use super::{Context, not_a_table};
use crate::error::{contain_panic, list_names, quote};
use crate::input::gunzip;
use crate::plugin::{Format, Probe, Report, Source, Strength, formats};
use crate::{Error, ErrorKind, Input, Result};

/// A file may be a stream in a stream, and one can be made that unpacks to itself.
const MOST_WRAPPERS: usize = 4;

/// Unpacks gzip streams and the zip entry that `archiveEntry` names. Also returns what was unpacked.
pub(crate) fn unwrap(mut input: Input, context: &Arc<Context>) -> Result<(Source, Vec<&'static str>)> {
    let guard = context.guard.for_file(input.len());
    guard.check_file_size(input.len())?;
    guard.check_time()?;
    let (report, name, mut wrappers) = (Report::default(), input.name().map(str::to_owned), Vec::new());
    let mut entry = context.plan.file.archive_entry.as_deref().filter(|entry| !entry.is_empty());
    while wrappers.len() <= MOST_WRAPPERS {
        let source = Source::new(input, context.clone(), guard.clone(), report.clone())?;
        input = if source.head().starts_with(&[0x1f, 0x8b, 8]) {
            wrappers.push("a gzip stream");
            gunzip(source.input(), &guard)?
        } else if let (Some(wanted), Some(archive)) = (entry, source.archive()) {
            let archive = archive?;
            if !archive.contains(wanted) {
                return Err(Error::new(ErrorKind::NotFound, format!("the archive has no entry {}", quote(wanted)))
                    .with_hint(format!("set archiveEntry to one of: {}", list_names(archive.names()))));
            }
            wrappers.push("a zip archive");
            report.source("archiveEntry", entry.take());
            Input::from_reader(archive.reader(wanted)?, &guard)?
        } else {
            if entry.is_some() {
                report.ignore("archiveEntry", "the file is no zip archive");
            }
            return Ok((source, wrappers));
        };
        if let Some(name) = &name {
            input = input.named(name);
        }
    }
    Err(Error::new(ErrorKind::TooLarge, format!("the file is packed more than {MOST_WRAPPERS} times over"))
        .with_hint("unpack it first"))
}

struct Candidate {
    format: &'static dyn Format,
    strength: Strength,
    other_family: Option<&'static str>,
    refusal: Option<Error>,
}

/// The format that reads the file: the strongest match, and of those the lowest rank.
pub(crate) fn choose(source: &Source) -> Result<&'static dyn Format> {
    let wanted = source.plan().file.format.as_str();
    if source.head_is_all() && source.head_text().is_some_and(|text| text.trim().is_empty()) {
        return Err(blank_file(source, wanted));
    }
    not_a_table::refuse_known(source)?;
    let mut candidates = Vec::new();
    for format in formats() {
        let (strength, other_family, refusal) = match contain_panic(|| Ok(format.probe(source)))? {
            Probe::No => continue,
            Probe::Match(strength) => (strength, None, None),
            Probe::MatchAlso(strength, family) => (strength, Some(family), None),
            Probe::Refused(error) => (Strength::Signature, None, Some(error)),
        };
        candidates.push(Candidate { format, strength, other_family, refusal });
    }
    candidates.sort_by_key(|candidate| std::cmp::Reverse(candidate.strength));
    let best = match candidates.first() {
        Some(Candidate { refusal: Some(error), .. }) => return Err(error.clone()),
        Some(best) if best.strength == Strength::Signature || source.archive().is_none() => best,
        _ => return Err(not_a_table::unclaimed(source)),
    };
    // Any text could be one column of CSV, so that claim does not stand against a format that parses it.
    let is_wanted = |candidate: &&Candidate| {
        (wanted == "auto" || candidate.format.info().family == wanted || candidate.other_family == Some(wanted))
            && (candidate.strength > Strength::Fallback || best.strength == Strength::Fallback)
    };
    match candidates.iter().find(is_wanted) {
        Some(chosen) => chosen.refusal.clone().map_or(Ok(chosen.format), Err),
        None => {
            let found = best.format.info();
            Err(Error::new(
                ErrorKind::WrongFormat,
                format!("format is {wanted}, but the file is {}", found.description),
            )
            .with_hint(format!("set format to {} or auto", found.family)))
        }
    }
}

/// A format that was asked for by name may have its own words for a file with nothing in it.
fn blank_file(source: &Source, wanted: &str) -> Error {
    let own_words = formats().into_iter().filter(|format| format.info().family == wanted).find_map(|format| {
        contain_panic(|| format.open(source)).err().filter(|error| error.kind() == ErrorKind::EmptyFile)
    });
    let what = if source.input().is_empty() { "the file has no bytes" } else { "the file holds only white space" };
    own_words.unwrap_or_else(|| Error::new(ErrorKind::EmptyFile, what))
}
