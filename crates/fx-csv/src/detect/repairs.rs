//! Signs that a table was printed or saved again on its way here.

use std::ops::Range;

use super::fit::{Row, share};
use super::{Fit, Sample};
use crate::parse::Dialect;

/// The dialect that unwraps lines, if whole rows are each in one pair of quotes. Excel, set to another
/// delimiter than the file's, holds each line in one cell and saves it so.
///
/// A single column of quoted lists with a list for its name would fool this. A quoted title or footnote
/// does not, since it neither fills most rows nor holds quotes of its own.
pub(super) fn wrapped_lines(sample: &Sample<'_>, dialect: Dialect) -> Option<Dialect> {
    let is_quoted = |line: &str| !dialect.quote.is_empty() && line.starts_with(&dialect.quote);
    if !sample.lines().any(|line| is_quoted(line.text)) {
        return None;
    }
    let as_written = Fit::new(sample, dialect.clone());
    let is_one_value = |row: &Row| row.width == 1 && row.quoted == 1;
    if !as_written.rows.iter().any(is_one_value) {
        return None;
    }
    let unwrapped = Fit::new(sample, Dialect { unwraps_lines: true, ..dialect });
    let (table, header) = (unwrapped.table(), unwrapped.header()?);
    let was_wrapped = |row: &Row| row.width == header.width && as_written.row_at(row.start).is_some_and(is_one_value);
    // Excel wraps only the lines that need it, which are those that already hold quotes.
    let holds_quotes = |row: &Row| was_wrapped(row) && sample.text[row.start..row.next].contains("\"\"");
    let has_names = !(header.is_incidental && was_wrapped(header));
    let is_wrapped = share(&table[1..], was_wrapped) > 0.5 || table[1..].iter().any(holds_quotes);
    // Below a lone name, quoted values with commas are the one column that they seem to be.
    let is_column = as_written.width() == 1 && unwrapped.header_index > 0;
    (is_wrapped && has_names && !is_column && unwrapped.is_even_from(unwrapped.header_index))
        .then_some(unwrapped.dialect)
}

/// The dialect that undoes `a,b,c;;`. Excel splits the odd line that happens to hold its own delimiter, and then
/// pads all the others to that width. One column of lists with a delimiter after each would fool this.
pub(super) fn padded_lines(sample: &Sample<'_>, dialect: Dialect) -> Option<Dialect> {
    let outer = if dialect.delimiter == ";" { ',' } else { ';' };
    let is_padded = |line: &str| line.ends_with(outer) && !line.trim_end_matches(outer).contains(outer);
    let padded: Vec<bool> =
        sample.lines().filter(|line| !line.is_blank()).take(100).map(|line| is_padded(line.text)).collect();
    if padded.len() < 2 || !padded[0] || padded.iter().filter(|&&is_padded| is_padded).count() * 3 < padded.len() * 2 {
        return None;
    }
    let fit = Fit::new(sample, Dialect { saved_as: Some(Box::new(Dialect::new(outer))), ..dialect });
    (fit.is_even_from(0) && !fit.rows[0].is_incidental).then_some(fit.dialect)
}

/// Where the body starts, if the header ends in CRLF.
pub(super) fn crlf_body(sample: &Sample<'_>, fit: &Fit) -> Option<usize> {
    fit.header()
        .filter(|header| header.width > 1 && sample.text[..header.next].ends_with("\r\n"))
        .map(|header| header.next)
}

/// The line of dashes that sqlcmd and psql put under the names. Two dashes may be a row's way to say "no value".
pub(super) fn rule_under_header(sample: &Sample<'_>, fit: &Fit) -> Option<Range<usize>> {
    let row = fit.table().get(1).filter(|_| sample.has_headers)?;
    let line = sample.text[row.start..row.next].trim();
    let is_dashes = |piece: &str| !piece.is_empty() && piece.bytes().all(|byte| byte == b'-');
    let mut pieces = line.split(|character| Some(character) == fit.delimiter()).map(str::trim);
    (line.contains("---") && pieces.all(is_dashes)).then_some(row.start..row.next)
}
