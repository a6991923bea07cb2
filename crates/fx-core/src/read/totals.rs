//! Tells a totals line from the sums that the scan took.

use std::collections::BTreeMap;

use super::join::Joined;
use super::table::ReadTable;
use crate::ColumnKind;

/// Whether the last row sums every number column, over two or more rows.
///
/// Zeros sum to zero and rows numbered 1, 2, 3 to their last, and a totals line leaves prices blank.
/// In those cases a word such as `Total` in the row decides.
pub(super) fn ends_in_totals(table: &ReadTable, joined: &Joined) -> bool {
    let parts = &table.scanned.parts;
    let rows: u64 = parts.iter().map(|part| part.summary.value_rows).sum();
    let Some(last_part) = parts.iter().rfind(|part| part.summary.value_rows > 0).filter(|_| rows > 2) else {
        return false;
    };
    let is_number = |(_, slot): &(usize, &Option<super::table::Slot>)| {
        slot.is_some_and(|slot| joined.columns[slot.joined].contents.kind() == ColumnKind::Number)
    };
    let mut columns: BTreeMap<_, _> =
        table.slots.iter().enumerate().filter(is_number).map(|(index, _)| (index, (None, 0.0))).collect();
    for column in parts.iter().flat_map(|part| &part.summary.columns) {
        columns.entry(column.index).and_modify(|(_, sum)| *sum += column.sum);
    }
    for column in &last_part.summary.columns {
        columns.entry(column.index).and_modify(|(last, _)| *last = column.last_number);
    }
    let filled: Vec<(f64, f64)> = columns.values().filter_map(|&(last, sum)| Some((last?, sum))).collect();
    // The margin is far above what the order of adding can change.
    let is_sum =
        |&(last, sum): &(f64, f64)| (sum - 2.0 * last).abs() <= if last == 0.0 { 1e-7 } else { last.abs() * 1e-9 };
    let could_be_chance = filled.iter().all(|&(last, _)| last == 0.0 || (rows <= 4 && last == 3.0));
    let needs_word = could_be_chance || filled.len() < columns.len();
    !filled.is_empty() && filled.iter().all(is_sum) && (!needs_word || last_part.summary.last_row_says_total)
}
