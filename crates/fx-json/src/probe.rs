//! Telling JSON, whole or damaged, from other text that starts with a bracket.

use fx_core::node::syntax::{Cursor, Fault};
use fx_core::plugin::Source;
use fx_core::settings::FileSettings;

use crate::{Json, asides};

/// Which of the two formats the head of the file is, if either.
pub(crate) fn recognise(source: &Source) -> Option<Json> {
    let head = asides::trim_start(source.head_text()?).trim_ascii_end();
    let format = source.settings::<FileSettings>().format;
    let is_asked_for = format == "json";
    if !head.starts_with(['[', '{']) {
        if (is_asked_for || format == "auto") && has_records_after_first_line(head) {
            return Some(Json::Lines);
        }
        // A column of numbers is a sequence of JSON values too, but only for one who says so.
        if !is_asked_for || head.is_empty() {
            return None;
        }
    }

    let mut cursor = Cursor::new(head);
    if let Err(fault) = cursor.skip_value(usize::MAX) {
        let is_json =
            fault == Fault::End || starts_with_key(head) || is_broken_list(head, cursor.since(0), is_asked_for);
        return is_json.then_some(Json::Document);
    }
    let after_first = &head[cursor.position()..];
    if asides::trim_start(after_first).is_empty() {
        return Some(Json::Document);
    }
    let is_json = if starts_with_key(head) { !is_first_field(after_first) } else { is_sequence(cursor) };
    let format = if head.starts_with('[') && !after_first.trim_ascii_start().starts_with('[') {
        Json::Document
    } else {
        Json::Lines
    };
    is_json.then_some(format)
}

/// Whether the first line holds one whole value, as that of a log does.
pub(crate) fn has_a_value_a_line(source: &Source) -> bool {
    let head = asides::trim_start(source.head_text().unwrap_or_default());
    head.split_once(['\n', '\r']).is_some_and(|(line, _)| is_one_value(line))
}

fn is_one_value(line: &str) -> bool {
    let mut cursor = Cursor::new(line.trim_ascii_end());
    cursor.skip_value(usize::MAX).is_ok() && cursor.rest().is_empty()
}

/// `{"key":` behind any brackets starts no other kind of table, so whatever goes wrong later is
/// damage. The same goes for `{'key':` and `{key:`, as Python and JavaScript print objects.
fn starts_with_key(head: &str) -> bool {
    let inner = head.trim_start_matches(['[', ' ', '\t', '\r', '\n']);
    let Some(members) = inner.strip_prefix('{') else { return false };
    let word = members.trim_ascii_start().trim_start_matches('\'');
    let after_word = word.trim_start_matches(|c: char| c.is_alphanumeric() || matches!(c, '_' | ' ' | '\''));
    members.trim_ascii_start().starts_with('"')
        || (after_word.starts_with(':') && word.starts_with(char::is_alphabetic))
}

/// A list that goes wrong after a good start is damaged JSON. `[Part],[Qty]`, `[2026-10-01 08:30] started`
/// and `[10,20);5` go wrong in their first line, and do not end as a list does.
fn is_broken_list(head: &str, well_formed: &str, is_asked_for: bool) -> bool {
    head.starts_with(['[', '{'])
        && (well_formed.contains('\n') || (well_formed.contains(',') && (is_asked_for || head.ends_with(']'))))
}

/// The tail of a log starts in the middle of a line. That is damage, and splitting the other lines
/// at their commas would hide it. One column of JSON under a header looks the same: `format: csv` reads it.
fn has_records_after_first_line(head: &str) -> bool {
    let is_record = |line: &str| line.starts_with("{\"") && line.contains(',') && is_one_value(line);
    head.lines().skip(1).take(2).filter(|line| is_record(line)).count() == 2
}

/// A database dump without a header may have JSON in its first column: `{"a":1}<tab>17`.
fn is_first_field(after_value: &str) -> bool {
    let next_field = after_value.strip_prefix(['\t', ',', ';', '|']).and_then(|rest| rest.lines().next());
    next_field.is_some_and(|field| !field.trim().is_empty() && !field.trim().starts_with(['{', '[']))
}

/// Without keys to go by, the next line must be JSON as well: `[1]<tab>[2]` may head a table.
fn is_sequence(mut cursor: Cursor<'_>) -> bool {
    let start = cursor.position();
    loop {
        if cursor.peek().is_err() {
            return true;
        }
        let is_on_next_line = cursor.since(start).contains(['\n', '\r']);
        match cursor.skip_value(usize::MAX) {
            Ok(()) if !is_on_next_line && cursor.position() - start < 1024 => {}
            Ok(()) => return matches!(cursor.rest(), [] | [b'\r' | b'\n' | b' ' | b'[', ..]),
            Err(fault) => return fault == Fault::End,
        }
    }
}
