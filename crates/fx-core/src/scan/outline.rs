//! What a scan learns about a part, apart from its cells.

use super::block::RowMark;

/// A file that is wrong in a new way on every row must not fill memory with warnings.
const MOST_WARNINGS: usize = 20;

pub(crate) struct Outline {
    /// The row after the last one scanned.
    pub next_row: RowMark,
    /// For records, the columns in the order that the part met them.
    pub columns: Vec<Declared>,
    /// The rows that are no part of the table.
    pub dropped: Vec<RowMark>,
    pub warnings: Vec<RowWarning<RowMark>>,
    pub carry: Carry,
    pub ends_table: bool,
    /// The scan ended early because the rest was not wanted.
    pub was_stopped: bool,
    /// The first row past the window that holds a value.
    pub first_past_window: Option<u64>,
    /// If the part turns out to start after this row, the first row number that it states goes backwards.
    pub latest_first_row: u64,
}

pub(crate) struct Declared {
    pub key: String,
    pub name: String,
    pub row: RowMark,
}

/// One warning, with the first row that raised it.
#[derive(Clone, Debug)]
pub(crate) struct RowWarning<Row> {
    pub text: String,
    pub first_row: Row,
    pub count: u64,
}

/// What a part of a stream leaves to the next.
#[derive(Default)]
pub(crate) struct Carry {
    pub unread: usize,
    pub state: Vec<u8>,
}

impl Outline {
    pub fn starting_at(next_row: RowMark) -> Self {
        Self {
            next_row,
            columns: Vec::new(),
            dropped: Vec::new(),
            warnings: Vec::new(),
            carry: Carry::default(),
            ends_table: false,
            was_stopped: false,
            first_past_window: None,
            latest_first_row: u64::MAX,
        }
    }

    pub fn declare(&mut self, key: &str, name: &str) {
        self.columns.push(Declared { key: key.to_owned(), name: name.to_owned(), row: self.next_row });
    }
}

/// Counts a warning under an equal one, or adds it.
pub(crate) fn add_warning<Row>(warnings: &mut Vec<RowWarning<Row>>, text: &str, first_row: Row, count: u64) {
    if let Some(known) = warnings.iter_mut().find(|known| known.text == text) {
        known.count += count;
    } else if warnings.len() < MOST_WARNINGS {
        warnings.push(RowWarning { text: text.to_owned(), first_row, count });
    }
}
