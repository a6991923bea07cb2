//! Physical lines: where they end, and which of them are no rows.

use std::ops::Range;

use fx_core::Result;
use fx_core::plugin::Part;
use memchr::{memchr2, memrchr2};

pub(crate) const FENCE: &str = "```";

/// One line of a text.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Line<'a> {
    /// Without its line end.
    pub text: &'a str,
    pub start: usize,
    /// Where the next line starts.
    pub next: usize,
}

impl Line<'_> {
    pub fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }
}

/// The lines of `text[from..]`, which LF, CRLF and CR all end.
pub(crate) fn lines(text: &str, from: usize) -> impl Iterator<Item = Line<'_>> + Clone {
    let bytes = text.as_bytes();
    let line_at = move |start: usize| {
        let rest = bytes.get(start..).filter(|rest| !rest.is_empty())?;
        let end = start + memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        Some(Line { text: &text[start..end], start, next: end + line_end_length(&bytes[end..]) })
    };
    std::iter::successors(line_at(from), move |line| line_at(line.next))
}

/// The length of the line end that `bytes` starts with, or 0.
#[inline]
pub(crate) fn line_end_length(bytes: &[u8]) -> usize {
    match bytes {
        [b'\r', b'\n', ..] => 2,
        [b'\r' | b'\n', ..] => 1,
        _ => 0,
    }
}

/// Where the last line that is sure to be whole ends. A final CR may be half of a CRLF.
pub(crate) fn last_line_end(bytes: &[u8]) -> Option<usize> {
    memrchr2(b'\n', b'\r', bytes.strip_suffix(b"\r").unwrap_or(bytes)).map(|position| position + 1)
}

/// The text of a part, less a last line that the next part finishes.
pub(crate) fn whole_lines<'a>(part: &Part<'a>) -> Result<&'a str> {
    let text = part.text()?;
    Ok(if part.is_last { text } else { &text[..last_line_end(part.bytes).unwrap_or(0)] })
}

/// The lines that are no part of the table.
#[derive(Clone, Debug, Default)]
pub(crate) struct Skipped {
    /// The prefix of comment lines.
    pub comment: Option<String>,
    /// Stretches of the file that detection ruled out, such as a `sep=` line.
    pub spans: Vec<Range<usize>>,
    /// Whether a code fence is open, so that a line of backticks closes it.
    pub fence: bool,
    /// Whether a database shell printed the table, so that a count of its rows may follow.
    pub row_counts: bool,
}

impl Skipped {
    /// Whether to skip the line that `rest` starts with, `offset` bytes into the file.
    #[inline]
    pub fn covers(&self, offset: usize, rest: &str) -> bool {
        self.spans.iter().any(|span| span.contains(&offset))
            || self.comment.as_deref().is_some_and(|prefix| rest.starts_with(prefix))
            || (self.fence && rest.starts_with(FENCE))
            || (self.row_counts && lines(rest, 0).next().is_some_and(|line| is_row_count(line.text)))
    }

    /// Whether any line from `offset` on can be skipped.
    pub fn reaches(&self, offset: usize) -> bool {
        self.comment.is_some() || self.fence || self.row_counts || self.spans.iter().any(|span| span.end > offset)
    }
}

/// `(3 rows)` from psql, `(3 rows affected)` from sqlcmd, `3 rows in set (0.01 sec)` from mysql,
/// `3 rows selected.` from SQL*Plus.
pub(crate) fn is_row_count(line: &str) -> bool {
    let counted = line.trim().trim_start_matches('(');
    let words = counted.trim_start_matches(|character: char| character.is_ascii_digit());
    let tail = [" rows", " row(s)", " row"].iter().find_map(|noun| words.strip_prefix(noun));
    words.len() < counted.len()
        && tail.is_some_and(|tail| matches!(tail, ")" | " affected)" | " selected.") || tail.starts_with(" in set"))
}

/// Whether a line is drawn, not written: dashes, with the joints and colons that frames and Markdown add.
pub(crate) fn is_rule(line: &str) -> bool {
    let is_box = |character| ('\u{2500}'..='\u{257f}').contains(&character);
    line.chars().all(|character| matches!(character, '-' | '=' | '+' | '|' | ':' | ' ') || is_box(character))
        && (line.contains("---")
            || line.contains("===")
            || line.contains(['─', '━', '═'])
            || ["|-", "|:-", "| :-", "| --"].iter().any(|start| line.trim_start().starts_with(start)))
}
