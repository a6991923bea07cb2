//! Makes every summary true under the settled readings, before any row is written.
//!
//! A part that was converted under a wrong guess is converted again. Rows are counted through the
//! filter, and the first value that keeps a column as text is looked up for its warning. In the
//! usual read there is nothing to do here but add up.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::sync::Mutex;

use super::Context;
use super::join::Joined;
use super::table::ReadTable;
use crate::Result;
use crate::error::abbreviate;
use crate::output::parts::{PartJobs, for_each_piece};
use crate::output::picks::{Picker, Verdicts};
use crate::parallel::in_order;
use crate::scan::jobs::Buffers;
use crate::scan::part::{Kept, Piece, Summary};
use crate::sync::lock;
use crate::typing::evidence::Evidence;
use crate::typing::reading::Reading;
use crate::typing::settle::{Doubt, is_in_the_way};
use crate::typing::shape::{Contents, sorts};
use crate::value::Value;

/// The first value in the way of a column's type, by file and joined column.
pub(crate) type Blockers = HashMap<(usize, usize), Blocker>;

pub(crate) struct Blocker {
    pub table: usize,
    pub row: u64,
    pub value: String,
}

/// The columns whose blocker is still to be found, by file.
type Searches = Vec<HashMap<usize, (Reading, Evidence)>>;

struct Confirmed {
    at: (usize, usize),
    again: Option<(Summary, Kept)>,
    verdicts: Option<Verdicts>,
    blockers: Vec<(usize, Blocker)>,
}

pub(super) fn confirm(context: &Context, tables: &mut [ReadTable], joined: &mut Joined) -> Result<Blockers> {
    let stale = release_stale_parts(tables);
    let searches = Mutex::new(searches(joined));
    let (mut blockers, mut confirmed, buffers) = (Blockers::new(), Vec::new(), Buffers::default());
    let (shared, columns) = (&*tables, &*joined);
    let is_wanted = |table: usize, part: usize| {
        stale[table][part]
            || Picker::must_look(&shared[table], part, columns)
            || !lock(&searches)[shared[table].file].is_empty()
    };
    in_order(
        context.tuning.threads,
        PartJobs::new(shared, &buffers, &is_wanted),
        &|job, block, deliver| {
            let (at, job) = job?;
            let (table, mut kept) = (&shared[at.0], Kept::new(&context.budget));
            let (mut searching, mut blockers) = (lock(&searches)[table.file].clone(), Vec::new());
            let mut picker = Picker::must_look(table, at.1, columns).then(|| Picker::new(table, at.1, columns));
            let summary = for_each_piece(table, at.1, job, block, &buffers, &mut |piece| {
                blockers.extend(find_blockers(shared, at, piece, &mut searching));
                if stale[at.0][at.1] {
                    kept.push(piece.clone());
                }
                picker.as_mut().map_or(Ok(()), |picker| picker.pick(piece, &mut |_| Ok(())))
            })?;
            let verdicts = picker.map(|picker| picker.finish(&mut |_| Ok(()))).transpose()?;
            let again = summary.filter(|_| stale[at.0][at.1]).map(|summary| (summary, kept));
            deliver(Confirmed { at, again, verdicts, blockers })
        },
        &mut |mut part: Confirmed, _| {
            let file = shared[part.at.0].file;
            for (column, blocker) in part.blockers.drain(..) {
                lock(&searches)[file].remove(&column);
                blockers.entry((file, column)).or_insert(blocker);
            }
            confirmed.push(part);
            Ok(ControlFlow::Continue(()))
        },
    )?;
    count_unfiltered(context, tables);
    for Confirmed { at: (table, part), again, verdicts, .. } in confirmed {
        let table = &mut tables[table];
        if let Some((summary, kept)) = again {
            // The second scan skipped the columns that nothing looks at.
            let mut columns = std::mem::take(&mut table.scanned.parts[part].summary.columns);
            columns.retain(|column| table.slot(part, column.index).is_none());
            columns.extend(summary.columns);
            (table.scanned.parts[part].summary.columns, table.scanned.parts[part].kept) = (columns, kept);
        }
        let part = &mut table.scanned.parts[part];
        part.verdicts = verdicts.unwrap_or(part.verdicts);
    }
    sum_contents(context, tables, joined)?;
    Ok(blockers)
}

/// Finds the parts that hold a column converted under another reading than the settled one.
fn release_stale_parts(tables: &mut [ReadTable]) -> Vec<Vec<bool>> {
    let stale_parts = |table: &mut ReadTable| {
        let is_stale = |part: usize| {
            let mut columns = table.scanned.parts[part].summary.columns.iter();
            columns.any(|column| table.slot(part, column.index).is_some_and(|slot| !column.agrees_with(slot.reading)))
        };
        let stale: Vec<_> = (0..table.scanned.parts.len()).map(is_stale).collect();
        table
            .scanned
            .parts
            .iter_mut()
            .zip(&stale)
            .filter(|(_, is_stale)| **is_stale)
            .for_each(|(part, _)| part.kept.release());
        stale
    };
    tables.iter_mut().map(stale_parts).collect()
}

fn searches(joined: &Joined) -> Searches {
    let of_file = |file: &super::join::SettledFile| {
        let used = file.columns.iter().filter(|column| joined.columns[column.joined].is_used);
        used.filter_map(|column| match column.verdict.doubt {
            Some(Doubt::Blocked(reading)) => Some((column.joined, (reading, column.evidence))),
            _ => None,
        })
        .collect()
    };
    joined.files.iter().map(of_file).collect()
}

fn find_blockers(
    tables: &[ReadTable],
    (table_number, part): (usize, usize),
    piece: &Piece,
    searching: &mut HashMap<usize, (Reading, Evidence)>,
) -> Vec<(usize, Blocker)> {
    let table = &tables[table_number];
    let find = |column: &crate::scan::part::PieceColumn| {
        let joined = table.slot(part, column.index)?.joined;
        let ((reading, evidence), view) = (searching.get(&joined)?, column.column.view());
        let blocker =
            piece.row_numbers(table.scanned.parts[part].rows.start).enumerate().find_map(|(index, row)| match view
                .value(index)
            {
                Value::Text(text) if is_in_the_way(text, *reading, evidence, &table.source.plan().typing) => {
                    Some(Blocker { table: table_number, row, value: abbreviate(text) })
                }
                _ => None,
            })?;
        searching.remove(&joined);
        Some((joined, blocker))
    };
    piece.columns.iter().filter_map(find).collect()
}

/// Where no row needs a look, the summaries have the counts.
fn count_unfiltered(context: &Context, tables: &mut [ReadTable]) {
    for table in tables {
        for part in 0..table.scanned.parts.len() {
            let blank = if context.plan.rows.skip_empty_rows { 0 } else { table.blank_rows(part) };
            let part = &mut table.scanned.parts[part];
            part.verdicts = Verdicts { passed: part.summary.value_rows + blank, filtered: 0 };
        }
    }
}

fn sum_contents(context: &Context, tables: &[ReadTable], joined: &mut Joined) -> Result<()> {
    let typing = &context.plan.typing;
    for column in &mut joined.columns {
        column.contents = match column.set_entry {
            Some(entry) => Contents::of_set_type(typing.set_columns[entry].kind),
            None => Contents::of(if typing.is_typed { 0 } else { sorts::TEXT }),
        };
    }
    let (mut rows, mut bytes) = (0u64, 0u64);
    for (index, table) in tables.iter().enumerate() {
        for (number, part) in table.scanned.parts.iter().enumerate() {
            for column in &part.summary.columns {
                if let Some(slot) = table.slot(number, column.index) {
                    joined.columns[slot.joined].contents.merge(column.contents);
                }
            }
            rows = rows.saturating_add(part.verdicts.passed);
        }
        if index == 0 || tables[index - 1].file != table.file {
            bytes += table.source.guard().file_size;
        }
    }
    // Blank rows and columns from other tables cost nothing to scan, but every cell of them is written.
    let delivered = if context.plan.rows.max_rows == 0 { rows } else { rows.min(context.plan.rows.max_rows) };
    context.guard.for_file(bytes).check_unpacked(delivered.saturating_mul(joined.outputs.len() as u64))
}
