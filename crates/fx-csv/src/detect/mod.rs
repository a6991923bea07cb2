//! Working out how a text is laid out, in stages:
//!
//! 1. [`Sample`]: the head of the file, and where in it the settings, a `sep=` line and a code fence put the table.
//! 2. [`delimiter`]: the header's vote, and what may overrule it.
//! 3. [`quoting`]: the quote and its escape.
//! 4. [`repairs`]: wrapped and padded lines, bare line feeds and a rule under the header.
//!
//! [`gutters`] finds the columns of text that has no delimiter. Each stage judges a dialect by its [`Fit`].

mod delimiter;
mod fit;
pub(crate) mod gutters;
mod quoting;
mod repairs;
mod sample;

use fit::{Fit, share};
use fx_core::{Basis, Result};
pub(crate) use sample::Sample;

use crate::parse::Dialect;
use crate::settings::{Choice, Settings};

/// What detection found in delimited text.
pub(crate) struct Delimited {
    pub dialect: Dialect,
    /// Where the delimiter came from, and the evidence in words.
    pub basis: Basis,
    pub reason: &'static str,
    /// The offset after the header, if every row from there on but the last has the header's width.
    pub even_from: Option<usize>,
}

/// Settles whatever the settings leave open about delimited text.
pub(crate) fn delimited(sample: &Sample<'_>) -> Result<Delimited> {
    let settings = sample.source.settings::<Settings>();
    let quote = settings.quote_choice()?;
    let dialect_of = |delimiter: Option<char>| {
        let mut dialect = Dialect::new(delimiter.map(String::from).unwrap_or_default());
        if let Choice::Set(quote) = quote {
            dialect.quote = quote.filter(|&quote| Some(quote) != delimiter).map(String::from).unwrap_or_default();
        }
        Dialect { escape: settings.escape, skipped: sample.skipped.clone(), ..dialect }
    };
    let (delimiter, basis, mut reason) = match (settings.delimiter_choice()?, sample.stated_delimiter) {
        (Choice::Set(delimiter), _) => (delimiter, Basis::Setting, "the config sets it"),
        (Choice::Auto, Some(stated)) => (Some(stated), Basis::Declared, "the file's sep= line states it"),
        (Choice::Auto, None) => {
            let (delimiter, reason) = delimiter::choose(sample, &|candidate| dialect_of(Some(candidate)));
            (delimiter, Basis::Detected, reason)
        }
    };
    // Wrapped lines hide their delimiter from the vote, and padded lines show another.
    let is_open = basis == Basis::Detected;
    let repair = |is_open: bool, repair: fn(&Sample<'_>, Dialect) -> Option<Dialect>| {
        let candidates = if is_open { &delimiter::USUAL[..] } else { delimiter.as_slice() };
        candidates
            .iter()
            .filter(|_| sample.repairs_lines)
            .find_map(|&candidate| repair(sample, dialect_of(Some(candidate))))
    };
    let repaired = repair(is_open, repairs::padded_lines)
        .or_else(|| repair(is_open && delimiter.is_none(), repairs::wrapped_lines));
    let mut fit = Fit::new(sample, repaired.unwrap_or_else(|| dialect_of(delimiter)));
    if fit.delimiter() != delimiter {
        reason = "it splits the lines evenly once they are unwrapped";
    } else if delimiter == Some(' ') {
        fit = delimiter::numbers_between_spaces(sample, &fit.dialect).unwrap_or(fit);
    }
    let fit = quoting::choose(sample, fit, quote == Choice::Auto);
    let even_from = fit.is_even_before_last().then(|| fit.header().map(|header| header.next)).flatten();
    let mut dialect = Dialect { width: fit.width(), ..fit.dialect.clone() };
    if sample.repairs_lines {
        dialect.crlf_from = repairs::crlf_body(sample, &fit);
        if let Some(rule) = repairs::rule_under_header(sample, &fit) {
            dialect.skipped.spans.push(rule);
            dialect.skipped.row_counts = true;
        }
    }
    Ok(Delimited { dialect, basis, reason, even_from })
}

/// Whether the text is laid out in columns, with no delimiter that explains it better.
pub(crate) fn is_fixed_width(sample: &Sample<'_>, has_set_columns: bool) -> bool {
    let aligned = if has_set_columns { None } else { gutters::find(sample, false) };
    if sample.stated_delimiter.is_some() || (!has_set_columns && aligned.is_none()) {
        return false;
    }
    if crate::framed::Frame::find(sample).is_ok_and(|frame| frame.is_some()) {
        return false;
    }
    let Ok(found) = delimited(sample) else { return false };
    let fit = Fit::new(sample, found.dialect);
    let columns = aligned.as_ref().map(|aligned| aligned.starts.len());
    let header = aligned.map_or(sample.start, |aligned| aligned.header);
    let is_above_table = fit.header().is_none_or(|row| row.start > header);
    let is_seldom = share(fit.table(), |row| row.width > 1) <= 0.5 && fit.table().len() > 1;
    match &*fit.dialect.delimiter {
        _ if share(fit.table(), |row| row.quoted > 0) >= 0.5 && !has_set_columns => false,
        " " if fit.dialect.merges_spaces => columns.is_none_or(|columns| columns == fit.width()),
        "" | " " => true,
        // Names and decimals hold commas, but then the header has none, or each is in a number or a phrase.
        "," => is_above_table || is_seldom || fit.is_incidental(),
        _ => is_seldom || (is_above_table && !fit.is_even_from(fit.header_index)),
    }
}
