//! Resolving references to columns, and applying `columnMode`.

use std::collections::{HashMap, HashSet};

use crate::names::make_unique;
use crate::settings::{ColumnMode, ColumnRef, ColumnSettings};

/// Finds a table's columns by name, letter or number, and remembers the references that found none.
pub(crate) struct Resolver<'a> {
    /// Each column's physical position and name.
    columns: Vec<(usize, &'a str)>,
    /// Built at the first reference, which most reads never make.
    index: Option<Index<'a>>,
    pub unresolved: Vec<String>,
}

#[derive(Default)]
struct Index<'a> {
    exact: HashMap<&'a str, usize>,
    any_case: HashMap<String, usize>,
    by_position: HashMap<usize, usize>,
}

impl<'a> Resolver<'a> {
    pub fn new(columns: impl IntoIterator<Item = (usize, &'a str)>) -> Self {
        Self { columns: columns.into_iter().collect(), index: None, unresolved: Vec::new() }
    }

    pub fn find_exact(&mut self, name: &str) -> Option<usize> {
        self.index().exact.get(name).copied()
    }

    /// An exact name, then a name in any case.
    pub fn find_name(&mut self, name: &str) -> Option<usize> {
        self.find_exact(name).or_else(|| self.index().any_case.get(&name.trim().to_lowercase()).copied())
    }

    /// A name, then a letter or a number.
    pub fn resolve(&mut self, reference: &ColumnRef) -> Option<usize> {
        let found =
            self.find_name(&reference.0).or_else(|| self.index().by_position.get(&reference.position()?).copied());
        if found.is_none() && !self.unresolved.contains(&reference.0) {
            self.unresolved.push(reference.0.clone());
        }
        found
    }

    /// For each column, the last of `references` that means it.
    pub fn assign<'r>(&mut self, references: impl Iterator<Item = &'r ColumnRef>) -> Vec<Option<usize>> {
        let mut entries = vec![None; self.columns.len()];
        for (entry, reference) in references.enumerate() {
            if let Some(column) = self.resolve(reference) {
                entries[column] = Some(entry);
            }
        }
        entries
    }

    /// The columns to deliver, each with its name in the result.
    pub fn choose(&mut self, settings: &ColumnSettings) -> Vec<(usize, String)> {
        let all = 0..self.columns.len();
        let listed = |this: &mut Self| -> Vec<_> {
            settings
                .columns
                .iter()
                .filter_map(|choice| Some((this.resolve(choice.column())?, choice.new_name())))
                .collect()
        };
        let chosen: Vec<(usize, Option<&str>)> = match settings.column_mode {
            ColumnMode::All => {
                let start = ColumnRef::given(&settings.start_column).and_then(|start| self.bound(start, 0));
                let end = ColumnRef::given(&settings.end_column).and_then(|end| self.bound(end, 1));
                (start.unwrap_or(0)..end.unwrap_or(all.end)).map(|column| (column, None)).collect()
            }
            ColumnMode::Include | ColumnMode::Map => {
                let mut seen = HashSet::new();
                listed(self).into_iter().filter(|choice| seen.insert(*choice)).collect()
            }
            ColumnMode::Exclude => {
                let dropped: HashMap<_, _> = listed(self).into_iter().collect();
                all.filter(|column| !dropped.contains_key(column)).map(|column| (column, None)).collect()
            }
            ColumnMode::Rename => {
                let renamed: HashMap<_, _> = listed(self).into_iter().collect();
                all.map(|column| (column, renamed.get(&column).copied().flatten())).collect()
            }
        };
        let mut names: Vec<_> =
            chosen.iter().map(|&(column, name)| name.unwrap_or(self.columns[column].1).to_owned()).collect();
        make_unique(&mut names, "_");
        chosen.into_iter().map(|(column, _)| column).zip(names).collect()
    }

    /// The index at which a span starts, or with `past` 1 ends. An empty column that was left out is still a bound.
    fn bound(&mut self, reference: &ColumnRef, past: usize) -> Option<usize> {
        if self.find_name(&reference.0).is_none() {
            if reference.0 == "0" {
                return None;
            }
            let last = self.columns.iter().map(|(position, _)| *position).max();
            if let Some(bound) = reference.position().filter(|&position| Some(position) <= last) {
                return Some(self.columns.iter().take_while(|(position, _)| *position < bound + past).count());
            }
        }
        self.resolve(reference).map(|column| column + past)
    }

    fn index(&mut self) -> &Index<'a> {
        self.index.get_or_insert_with(|| {
            let mut index = Index::default();
            for (column, &(position, name)) in self.columns.iter().enumerate() {
                index.exact.insert(name, column);
                index.any_case.entry(name.trim().to_lowercase()).or_insert(column);
                index.by_position.entry(position).or_insert(column);
            }
            index
        })
    }
}
