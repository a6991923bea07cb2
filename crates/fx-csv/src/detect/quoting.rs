//! Choosing the quote and its escape. RFC 4180 stands unless another spelling explains the rows better.

use super::{Fit, Sample};
use crate::parse::Dialect;
use crate::settings::Escape;

pub(super) fn choose(sample: &Sample<'_>, mut fit: Fit, is_quote_open: bool) -> Fit {
    let text = &sample.text[sample.start..];
    let may_be_single =
        fit.uneven_rows() > 0 || fit.header().is_some_and(|row| sample.text[row.start..].starts_with('\''));
    if is_quote_open && may_be_single && fit.dialect.delimiter != "'" && text.contains('\'') {
        let single = Fit::new(sample, Dialect { quote: "'".into(), ..fit.dialect.clone() });
        if has_single_quotes(&fit, &single) {
            fit = single;
        }
    }
    if fit.dialect.escape == Escape::Auto && fit.dialect.delimiter != "\\" && text.contains('\\') {
        // `"D:\temp\"` is well-formed as it stands, so a path never counts for the backslash.
        let under = |escape| Fit::new(sample, Dialect { escape, ..fit.dialect.clone() });
        let backslash = under(Escape::Backslash);
        if faults(&backslash) < faults(&under(Escape::Doubled)) {
            fit = backslash;
        }
    }
    fit
}

/// Apostrophes and quoted words are common in text, so single quotes must mend uneven rows, or enclose every name.
fn has_single_quotes(double: &Fit, single: &Fit) -> bool {
    let encloses_names = single.header().is_some_and(|header| header.width > 1 && header.quoted == header.width);
    let mends_rows = single.uneven_rows() * 2 < double.uneven_rows() && single.rows.len() * 2 > double.rows.len();
    mends_rows || (encloses_names && single.uneven_rows() <= double.uneven_rows())
}

fn faults(fit: &Fit) -> usize {
    fit.uneven_rows() + fit.rows.iter().filter(|row| row.was_repaired).count()
}
