//! Joins the scanned tables by column name, settles each column's reading, and binds the settings to columns.

use std::collections::HashMap;
use std::mem::discriminant;

use super::table::{ReadTable, Slot};
use super::{Context, ReadFile};
use crate::error::list_names;
use crate::select::columns::Resolver;
use crate::typing::evidence::Evidence;
use crate::typing::reading::Reading;
use crate::typing::settle::{Case, Habits, Verdict, agreed};
use crate::typing::shape::Contents;
use crate::{Error, ErrorKind, Result};

/// The one table that all sheets and files make.
pub(crate) struct Joined {
    pub columns: Vec<JoinedColumn>,
    /// The columns to deliver, each with its name in the result.
    pub outputs: Vec<(usize, String)>,
    /// The column of each of the filter's tests.
    pub tested: Vec<Option<usize>>,
    pub unresolved: Vec<String>,
    pub files: Vec<SettledFile>,
}

pub(crate) struct JoinedColumn {
    pub name: String,
    pub set_entry: Option<usize>,
    pub is_output: bool,
    /// Whether it is delivered or tested.
    pub is_used: bool,
    /// Its files hold text of different types, so all of it stays text.
    pub files_disagree: bool,
    /// Known once the readings are confirmed.
    pub contents: Contents,
}

/// How one file writes its values. Number format and date order belong to a file, types to the whole read.
pub(crate) struct SettledFile {
    pub habits: Habits,
    pub columns: Vec<SettledColumn>,
}

pub(crate) struct SettledColumn {
    pub joined: usize,
    pub evidence: Evidence,
    pub verdict: Verdict,
}

pub(super) fn join(context: &Context, files: &[ReadFile], tables: &mut [ReadTable]) -> Result<Joined> {
    let plan = &context.plan;
    let (mut by_name, mut named) = (HashMap::<&str, usize>::new(), Vec::new());
    let mut joined_of = |name, position| {
        *by_name.entry(name).or_insert_with(|| {
            named.push((position, name));
            named.len() - 1
        })
    };
    let numbers: Vec<Vec<usize>> = tables
        .iter()
        .map(|table| table.columns.iter().map(|column| joined_of(&column.name, column.position)).collect())
        .collect();
    context.guard.check_columns(named.len())?;
    let mut resolver = Resolver::new(named.iter().copied());
    let outputs = resolver.choose(&plan.columns);
    let is_renamed = |(column, name): &&(usize, String)| name != named[*column].1;
    let mut new_names = Resolver::new(outputs.iter().filter(is_renamed).map(|(column, name)| (*column, name.as_str())));
    let renamed: Vec<_> = outputs.iter().filter(is_renamed).map(|(column, _)| *column).collect();
    // An exact name, old or new, comes before either in another letter case.
    let mut by_any_name = |resolver: &mut Resolver<'_>, name: &str| {
        let exact = resolver.find_exact(name).or_else(|| Some(renamed[new_names.find_exact(name)?]));
        exact.or_else(|| resolver.find_name(name)).or_else(|| Some(renamed[new_names.find_name(name)?]))
    };
    let tested =
        plan.filter.columns().map(|column| by_any_name(&mut resolver, &column.0).or_else(|| resolver.resolve(column)));
    let tested: Vec<_> = tested.collect();
    let set_entries = resolver.assign(plan.typing.set_columns.iter().map(|set| &set.column));
    let required: Vec<_> =
        plan.file.required_columns.iter().map(|name| (name, by_any_name(&mut resolver, name))).collect();
    for (file, tables) in
        tables.iter().zip(&numbers).collect::<Vec<_>>().chunk_by(|a, b| a.0.file == b.0.file).enumerate()
    {
        let present: std::collections::HashSet<_> =
            tables.iter().flat_map(|(_, numbers)| numbers.iter().copied()).collect();
        let missing: Vec<_> =
            required.iter().filter(|(_, column)| column.is_none_or(|column| !present.contains(&column))).collect();
        if !missing.is_empty() {
            let names = tables.iter().flat_map(|(table, _)| &table.columns).map(|column| &column.name);
            let error = Error::new(
                ErrorKind::Strict,
                format!("requiredColumns: there is no column {}", list_names(missing.iter().map(|(name, _)| name))),
            )
            .with_hint(format!("the columns are {}", list_names(names)));
            return Err(if context.has_many_files { error.at(&files[file].label) } else { error });
        }
    }
    let mut columns: Vec<_> = (named.iter().zip(set_entries))
        .map(|((_, name), set_entry)| JoinedColumn {
            name: (*name).to_owned(),
            set_entry,
            is_output: false,
            is_used: false,
            files_disagree: false,
            contents: Contents::default(),
        })
        .collect();
    for (column, _) in &outputs {
        (columns[*column].is_output, columns[*column].is_used) = (true, true);
    }
    tested.iter().flatten().for_each(|&column| columns[column].is_used = true);
    let unresolved = resolver.unresolved;
    let files = settle(context, tables, &numbers, &mut columns);
    Ok(Joined { columns, outputs, tested, unresolved, files })
}

/// Gives each table's columns their readings. `numbers` has the joined column of each.
fn settle(
    context: &Context,
    tables: &mut [ReadTable],
    numbers: &[Vec<usize>],
    columns: &mut [JoinedColumn],
) -> Vec<SettledFile> {
    let typing = &context.plan.typing;
    let mut by_file: Vec<(Habits, std::collections::BTreeMap<usize, Evidence>)> = Vec::new();
    for (table, numbers) in tables.iter().zip(numbers) {
        if table.file == by_file.len() {
            let (suggested_mark, text_typing) = (table.source.report().decimal_mark(), table.info.text_typing);
            by_file.push((Habits { suggested_mark, text_typing, ..Habits::default() }, Default::default()));
        }
        for (column, &joined) in table.columns.iter().zip(numbers) {
            by_file[table.file].1.entry(joined).or_default().merge(&table.scanned.columns[column.number].evidence);
        }
    }
    let case = |joined: usize, evidence| Case { evidence, set_entry: columns[joined].set_entry };
    let habits: Vec<_> = (by_file.iter())
        .map(|(file, evidence)| {
            Habits::of(
                evidence.iter().map(|(&joined, evidence)| case(joined, evidence)),
                file.suggested_mark,
                file.text_typing,
                typing,
            )
        })
        .collect();
    let borrowed_mark = agreed(habits.iter().filter_map(|habits| habits.mark));
    let borrowed_order = agreed(habits.iter().filter_map(|habits| habits.order));
    let mut files: Vec<_> = (habits.into_iter().zip(&by_file))
        .map(|(habits, (_, evidence))| {
            let habits = Habits { borrowed_mark, borrowed_order, ..habits };
            let settled = |(&joined, evidence)| SettledColumn {
                joined,
                verdict: habits.settle(case(joined, evidence), typing),
                evidence: *evidence,
            };
            SettledFile { habits, columns: evidence.iter().map(settled).collect() }
        })
        .collect();
    keep_text_where_files_disagree(&mut files, columns);
    for (table, numbers) in tables.iter_mut().zip(numbers) {
        let settled = &files[table.file].columns;
        table.slots = vec![None; table.scanned.columns.len()];
        for (column, &joined) in table.columns.iter().zip(numbers).filter(|(_, joined)| columns[**joined].is_used) {
            let Verdict { reading, mark, .. } =
                settled[settled.partition_point(|column| column.joined < joined)].verdict;
            table.slots[column.number] = Some(Slot { joined, reading, mark });
        }
    }
    files
}

/// A code that looks like a number in one file and has a leading zero in another is a code in both.
fn keep_text_where_files_disagree(files: &mut [SettledFile], columns: &mut [JoinedColumn]) {
    let mut sorts = vec![None; columns.len()];
    let has_text = |column: &SettledColumn| column.evidence.open_texts() + column.evidence.literals > 0;
    for column in files.iter().flat_map(|file| &file.columns).filter(|column| has_text(column)) {
        let sort = discriminant(&column.verdict.reading);
        columns[column.joined].files_disagree |= *sorts[column.joined].get_or_insert(sort) != sort;
    }
    for column in files.iter_mut().flat_map(|file| &mut file.columns) {
        if columns[column.joined].files_disagree || (sorts[column.joined] == Some(discriminant(&Reading::Text))) {
            column.verdict.reading = Reading::Text;
        }
    }
}
