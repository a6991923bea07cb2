//! Spreadsheet armour: what exports put around a value so that Excel neither converts nor runs it.

use fx_core::Value;
use fx_core::plugin::Sink;

/// Whether a value that starts with this byte may be armoured.
#[inline(always)]
pub(crate) fn may_start_with(byte: u8) -> bool {
    (byte == b'=') | (byte == b'\'')
}

/// Pushes a value without its armour. `="00417"` is always text, and one `'` before a formula's sign goes.
pub(crate) fn push_bare(sink: &mut Sink<'_>, column: usize, text: &str) {
    let in_formula = text.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"'));
    match (in_formula, text.as_bytes()) {
        (Some(inner), _) if !inner.contains('"') => sink.value(column, Value::Text(inner)),
        // `="a"&"b"` is a real formula, and `="6"" pipe"` is not.
        (Some(inner), _) if !inner.replace("\"\"", "").contains('"') => {
            sink.value(column, Value::Text(&inner.replace("\"\"", "\"")));
        }
        (_, [b'\'', b'=' | b'+' | b'-' | b'@', ..]) => sink.text(column, &text[1..]),
        _ => sink.text(column, text),
    }
}

/// Whether a spreadsheet would run this text as a formula, so that a writer puts `'` before it.
#[inline]
pub(crate) fn is_formula(text: &str) -> bool {
    match text.as_bytes() {
        [b'=' | b'@' | b'\t' | b'\r', _, ..] => true,
        // Rust also parses `-inf` and `-nan`, which Excel takes for names.
        [b'+' | b'-', second, ..] => second.is_ascii_alphabetic() || text.parse::<f64>().is_err(),
        _ => false,
    }
}
