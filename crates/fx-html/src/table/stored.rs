//! What LibreOffice saves beside the text that a cell shows: its value as `sdval`, its format as `sdnum`.
//! With them a sheet saved as a page gives the numbers of its workbook, not their rounded display.

use fx_core::Value;

use crate::dom::{NodeId, Tree};

/// What a cell is, beyond its text.
#[derive(Clone, Copy)]
pub enum Stored {
    /// Text that is typed with its column, as in a CSV file.
    Unknown,
    /// Text that stays text.
    Text,
    /// A formula's error, such as `#DIV/0!`.
    Error,
    /// A number, whose digits follow the cell's text.
    Number { length: u8 },
}

/// What the cell that shows `text` stores, with the digits of a number.
#[inline]
pub fn stored<'a>(tree: &'a Tree, cell: NodeId, text: &str) -> (Stored, &'a str) {
    let attribute = |wanted: &str| tree.attributes(cell).find_map(|(name, value)| (&**name == wanted).then_some(value));
    // Two language codes come before the format. General has none.
    let Some(format) = attribute("sdnum").map(|sdnum| sdnum.splitn(3, ';').nth(2).unwrap_or("0")) else {
        return (Stored::Unknown, "");
    };
    match attribute("sdval") {
        None if format == "@" => (Stored::Text, ""),
        Some(_) if text.starts_with('#') && !text.starts_with("##") => (Stored::Error, ""),
        Some(digits) if is_quantity(format) && !text.is_empty() && Value::exact_number(digits).is_some() => {
            u8::try_from(digits.len()).map_or((Stored::Unknown, ""), |length| (Stored::Number { length }, digits))
        }
        _ => (Stored::Unknown, ""),
    }
}

/// Dates, times and booleans are left to their text, as are codes padded with zeros.
fn is_quantity(format: &str) -> bool {
    let outside_literals: String = format.split(['"', '[', ']']).step_by(2).collect();
    outside_literals.contains(['0', '#']) && !outside_literals.contains(':') && !outside_literals.starts_with("00")
}
