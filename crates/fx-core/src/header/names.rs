//! From the header's cells to one name a column.

use std::collections::BTreeMap;

use crate::Result;
use crate::names::make_unique;
use crate::plugin::{Merge, Table};
use crate::scan::head::HeadRow;
use crate::settings::HeaderSettings;

type Texts<'a> = BTreeMap<usize, &'a str>;

/// The columns that the header names, by position.
pub(super) fn of(
    header: &[HeadRow],
    data: &[HeadRow],
    table: &dyn Table,
    settings: &HeaderSettings,
) -> Result<Vec<(usize, String)>> {
    let mut rows: Vec<(u64, Texts<'_>)> =
        header.iter().map(|row| (row.number, texts_of(row, settings.normalize_headers))).collect();
    let extent = header.iter().chain(data).map(HeadRow::extent).max().unwrap_or(0);
    // Finding merges can cost a second pass over a sheet, and a header without gaps has none.
    if header.iter().any(|row| row.cells.len() < extent - row.cells[0].column) {
        let merges = table.merges()?;
        if merges.is_empty() && table.info().sheet.is_none() {
            spread_to_the_right(&mut rows);
        }
        spread_merges(&mut rows, &merges, extent);
    }
    let mut parts: BTreeMap<usize, Vec<&str>> = BTreeMap::new();
    for (&column, &text) in rows.iter().flat_map(|(_, texts)| texts) {
        let parts = parts.entry(column).or_default();
        if !parts.contains(&text) {
            parts.push(text);
        }
    }
    let mut names: Vec<String> = parts.values().map(|parts| parts.join(" ")).collect();
    make_unique(&mut names, "_");
    Ok(parts.into_keys().zip(names).collect())
}

fn texts_of(row: &HeadRow, trim: bool) -> Texts<'_> {
    row.cells.iter().map(|cell| (cell.column, if trim { cell.text.trim() } else { &*cell.text })).collect()
}

/// Only a merge that starts in the header spreads, and only as far as the table's values reach.
fn spread_merges(rows: &mut [(u64, Texts<'_>)], merges: &[Merge], extent: usize) {
    for merge in merges {
        let Some(index) = rows.iter().position(|(number, _)| *number == merge.rows.start) else { continue };
        let texts = &mut rows[index].1;
        let Some(&text) = texts.get(&merge.columns.start) else { continue };
        for column in merge.columns.start + 1..merge.columns.end.min(extent) {
            if texts.contains_key(&column) {
                break;
            }
            texts.insert(column, text);
        }
    }
}

/// Text has no merges, so a blank in an upper row takes the text on its left if there is a name under it.
fn spread_to_the_right(rows: &mut [(u64, Texts<'_>)]) {
    for lower in (1..rows.len()).rev() {
        let (above, below) = rows.split_at_mut(lower);
        let upper = &mut above[lower - 1].1;
        for &column in below[0].1.keys().filter(|&&column| column > 0) {
            if let Some(&left) = upper.get(&(column - 1)) {
                upper.entry(column).or_insert(left);
            }
        }
    }
}
