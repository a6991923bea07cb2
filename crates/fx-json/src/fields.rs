//! The fields that the records of one part have shown, as a tree, and the column of each.
//!
//! A column's key is its JSON Pointer, so `{"a.b": 1}` and `{"a": {"b": 2}}` share a name and
//! nothing else. Keys with `~` and a letter are ours, since a pointer spells its own tildes `~0`.

use std::borrow::Cow;
use std::collections::HashMap;

use fx_core::Result;
use fx_core::node::syntax::unescape;
use fx_core::plugin::{NamedColumn, Sink, positional_name};

/// The field that is the record itself.
pub(crate) const RECORD: usize = 0;

const EMPTY_OBJECT: &str = "/~e";

pub(crate) struct Fields<'a> {
    pub all: Vec<Field<'a>>,
    children: HashMap<(usize, Step<'a>), usize>,
    /// The names for rows that are arrays.
    names: &'a [String],
    name_bytes: usize,
}

pub(crate) struct Field<'a> {
    step: Step<'a>,
    pub parent: usize,
    /// The containers around it, within its record.
    pub depth: usize,
    /// Set when the field first has a value other than an object.
    pub column: Option<Column>,
    /// Where its latest value starts, which shows whether the record in hand has had it before.
    pub value_at: Option<usize>,
    /// How often the record in hand has had it before.
    pub repeats: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct Column {
    pub index: usize,
    pub wants_shown_text: bool,
}

/// How a field hangs from its parent.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Step<'a> {
    Key(Cow<'a, str>),
    /// In a row that is an array.
    Position(usize),
    /// The record is the value.
    Itself,
    /// The parent is `{}`.
    EmptyObject,
    /// One more value for the parent in one record.
    Repeat(usize),
}

impl<'a> Step<'a> {
    /// The step for a key as the file spells it.
    pub(crate) fn key(spelling: &'a str) -> Self {
        if !spelling.contains('\\') {
            return Self::Key(spelling.into());
        }
        let mut key = String::new();
        unescape(spelling, &mut key);
        Self::Key(key.into())
    }
}

impl<'a> Fields<'a> {
    pub(crate) fn new(names: &'a [String]) -> Self {
        let record = Field { step: Step::Itself, parent: RECORD, depth: 0, column: None, value_at: None, repeats: 0 };
        Self { all: vec![record], children: HashMap::new(), names, name_bytes: 0 }
    }

    pub(crate) fn child(&mut self, parent: usize, step: Step<'a>) -> usize {
        *self.children.entry((parent, step)).or_insert_with_key(|(_, step)| {
            let (step, depth) = (step.clone(), self.all[parent].depth + 1);
            self.all.push(Field { step, parent, depth, column: None, value_at: None, repeats: 0 });
            self.all.len() - 1
        })
    }

    #[inline(always)]
    pub(crate) fn column(&mut self, field: usize, sink: &mut Sink<'_>) -> Result<Column> {
        match self.all[field].column {
            Some(column) => Ok(column),
            None => self.declare(field, sink),
        }
    }

    #[cold]
    fn declare(&mut self, field: usize, sink: &mut Sink<'_>) -> Result<Column> {
        let (key, name) = self.spell(field);
        // A long key is repeated in the name of each field under it.
        self.name_bytes += key.len();
        sink.guard().check_value_size(self.name_bytes)?;
        let index = sink.column(&key, &name)?;
        Ok(*self.all[field].column.insert(Column { index, wants_shown_text: sink.wants_shown_text(index) }))
    }

    /// The key and the name of a field's column.
    pub(crate) fn spell(&self, field: usize) -> (String, String) {
        let lineage = std::iter::successors(Some(field), |&field| Some(self.all[field].parent));
        let steps: Vec<_> = lineage.take_while(|&field| field != RECORD).map(|field| &self.all[field].step).collect();
        let (mut pointer, mut names) = (String::new(), Vec::<Cow<'_, str>>::new());
        for step in steps.into_iter().rev() {
            match step {
                Step::Key(key) => {
                    pointer += &format!("/{}", key.replace('~', "~0").replace('/', "~1"));
                    names.push(key.as_ref().into());
                }
                Step::Position(position) => {
                    pointer += &format!("/~p{position}");
                    let name = self.names.get(*position).filter(|name| !name.is_empty());
                    names.push(name.map_or_else(|| positional_name(*position).into(), Cow::from));
                }
                Step::Itself => {
                    pointer += "/~v";
                    names.push("value".into());
                }
                Step::EmptyObject => pointer += EMPTY_OBJECT,
                Step::Repeat(count) => pointer += &format!("~r{count}"),
            }
        }
        (pointer, names.join("."))
    }
}

/// Drops the column of a key that is null or `{}` in some records and has fields in others.
pub(crate) fn drop_placeholders(columns: &mut Vec<NamedColumn>) {
    let mut keys: Vec<_> = columns.iter().map(|column| column.key.as_str()).collect();
    keys.sort_unstable();
    let count_under = |object: &str| {
        let prefix = format!("{object}/");
        keys[keys.partition_point(|key| **key < *prefix)..].partition_point(|key| key.starts_with(&prefix))
    };
    let is_kept = |column: &NamedColumn| match column.key.strip_suffix(EMPTY_OBJECT) {
        Some(object) => count_under(object) == 1,
        None => column.has_values || count_under(&column.key) == 0,
    };
    let mut kept = columns.iter().map(is_kept).collect::<Vec<_>>().into_iter();
    columns.retain(|_| kept.next() == Some(true));
}
