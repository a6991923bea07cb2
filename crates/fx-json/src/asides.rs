//! What people leave around JSON: a comment that dates the export, or the fence of a pasted code block.
//! These are stepped over before, between and after the top-level values, and nowhere inside one.

use fx_core::node::syntax::{Cursor, Fault};

/// What RFC 7464 and `jq --seq` put before each value.
pub(crate) const RECORD_SEPARATOR: u8 = 0x1e;

/// How each starts and ends. A byte-order mark is left at the seam where two Windows files were joined.
const ASIDES: [(&str, &str); 6] =
    [("//", "\n"), ("#", "\n"), ("```", "\n"), ("/*", "*/"), ("\u{1e}", ""), ("\u{feff}", "")];

/// Whether an aside, and so no value, may start with this byte.
#[inline]
pub(crate) fn may_start_with(byte: u8) -> bool {
    matches!(byte, b'/' | b'#' | b'`' | RECORD_SEPARATOR | 0xef)
}

/// Steps over the aside at the cursor. `is_last` says that the text ends where the file does.
pub(crate) fn skip_one(cursor: &mut Cursor<'_>, is_last: bool) -> Result<(), Fault> {
    let rest = cursor.rest();
    let Some((start, end)) = ASIDES.into_iter().find(|(start, _)| rest.starts_with(start.as_bytes())) else {
        let is_cut = ASIDES.iter().any(|(start, _)| start.as_bytes().starts_with(rest));
        return Err(if is_cut { Fault::End } else { Fault::Value });
    };
    let inside = &rest[start.len()..];
    let length = match end {
        "\n" => memchr::memchr2(b'\n', b'\r', inside).or(is_last.then_some(inside.len())),
        _ => memchr::memmem::find(inside, end.as_bytes()).map(|at| at + end.len()),
    };
    cursor.advance(start.len() + length.ok_or(Fault::End)?);
    Ok(())
}

/// `text` from its first value on.
pub(crate) fn trim_start(text: &str) -> &str {
    let mut cursor = Cursor::new(text);
    while cursor.peek().is_ok() && skip_one(&mut cursor, true).is_ok() {}
    &text[cursor.position()..]
}
