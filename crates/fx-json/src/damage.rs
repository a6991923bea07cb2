//! JSON that stops short or goes wrong: telling which, and saying where.

use std::io::Read;

use fx_core::Error;
use fx_core::node::syntax::{Cursor, Fault};
use fx_core::plugin::{Guard, Text, quote};

/// A part that was cut at a wrong guess fails too, and its error is thrown away. Counting lines
/// from the top for each would be quadratic, so further down the place is given in bytes.
const LINES_COUNTED_UP_TO: u64 = 8 << 20;
const EXCERPT_BYTES: usize = 40;

/// The error for a `fault` at `offset` of the text. `before` is what was read of the value so far.
#[cold]
pub(crate) fn describe(fault: Fault, offset: u64, before: &str, text: &Text, guard: &Guard) -> Error {
    let hint = match fault {
        Fault::TooDeep if let Err(too_deep) = guard.check_depth(usize::MAX) => return too_deep,
        Fault::End => "check that the export finished, and fetch the file again",
        Fault::Key | Fault::Value => {
            "JSON puts keys and text in double quotes, and has no comma before a closing bracket and no inner comments"
        }
        Fault::Escape => r"JSON writes a backslash as \\",
        Fault::Control => r"look for a missing quote or a cut-off line; JSON writes a line break as \n and a tab as \t",
        _ => "correct the file at that place, or export it again",
    };
    let problem = match fault {
        Fault::End => "the JSON is cut short".to_owned(),
        _ => format!("the JSON is malformed: {fault}"),
    };
    let after = match before[before.ceil_char_boundary(before.len().saturating_sub(EXCERPT_BYTES))..].trim() {
        "" => String::new(),
        excerpt => format!(", after {}", quote(excerpt)),
    };
    Error::damaged(format!("{problem}{after}")).at(place(offset, text)).with_hint(hint)
}

pub(crate) fn place(offset: u64, text: &Text) -> String {
    let mut before = String::new();
    if offset > LINES_COUNTED_UP_TO || text.reader().take(offset).read_to_string(&mut before).is_err() {
        return format!("byte {}", offset + 1);
    }
    let line = before.rsplit('\n').next().unwrap_or_default();
    format!("line {}, column {}", before.matches('\n').count() + 1, line.chars().count() + 1)
}

/// Whether the cursor has read a number up to the very end of its text, where more digits may follow.
#[inline]
pub(crate) fn may_be_cut(cursor: &Cursor<'_>) -> bool {
    cursor.rest().is_empty() && cursor.since(0).ends_with(|last: char| last.is_ascii_digit())
}
