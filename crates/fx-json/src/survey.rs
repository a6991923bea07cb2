//! One pass over a document, to learn where its lists are.
//!
//! A second list of records, or the `columns` that name the first, may stand at the very end, so the
//! whole document is walked, and checked on the way. It holds one item of a list at a time.

use std::ops::Range;

use fx_core::Result;
use fx_core::node::syntax::{Cursor, Fault, unescape};
use fx_core::plugin::{Guard, Text};
use serde_json::Value as Json;

use crate::window::Window;

/// Two lists of records already make a document ambiguous. The rest are only for the message.
const MOST_LISTS: usize = 100;

/// What a walk over the file found.
#[derive(Default)]
pub(crate) struct Survey {
    /// The first lists of each kind in the first value. Those inside other lists are values, and left out.
    pub lists: Vec<List>,
    /// Whether another value follows the first.
    pub is_sequence: bool,
    /// The top-level values walked: all of them when a path is wanted, else the first.
    pub documents: u64,
    pub at_path: AtPath,
}

/// Everything at the wanted path.
#[derive(Default)]
pub(crate) struct AtPath {
    pub lists: Vec<Range<u64>>,
    pub objects: Vec<Range<u64>>,
}

pub(crate) struct List {
    pub path: String,
    pub range: Range<u64>,
    /// Where the object that holds it starts.
    pub parent: Option<u64>,
    pub holds: Holds,
    /// Its items, if it is called `columns` and they are names.
    pub names: Option<Vec<String>>,
    /// Whether a later value of the file has other names at this path.
    pub names_change: bool,
}

/// The most record-like item of a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Holds {
    Nothing,
    Scalars,
    Arrays,
    Objects,
}

impl Survey {
    pub(crate) fn of(text: &Text, guard: &Guard, wanted: Option<&str>) -> Result<Self> {
        // `$.results[0].rows` is `results.0.rows`, unless keys are really spelled so.
        let dotted = |path: &str| path.strip_prefix("$.").unwrap_or(path).replace('[', ".").replace(']', "");
        let wanted = wanted.map_or(Vec::new(), |path| vec![path.into(), dotted(path).trim_start_matches('.').into()]);
        let window = Window::new(text, guard);
        let mut walk = Walk {
            window,
            guard,
            wanted,
            path: String::new(),
            open: Vec::new(),
            noted: [0; 4],
            survey: Self::default(),
        };
        walk.window.skip_to_value()?;
        loop {
            walk.document()?;
            walk.survey.documents += 1;
            let has_more = walk.window.skip_to_value()?;
            walk.survey.is_sequence |= has_more;
            if !has_more || walk.wanted.is_empty() {
                return Ok(walk.survey);
            }
        }
    }
}

struct Walk<'a> {
    window: Window<'a>,
    guard: &'a Guard,
    /// The spellings of the wanted path.
    wanted: Vec<String>,
    /// The path of the value in hand.
    path: String,
    open: Vec<Container>,
    /// How many lists the survey has, for each of [`Holds`].
    noted: [usize; 4],
    survey: Survey,
}

/// An object that the walk is inside, or a list that the wanted path leads through.
struct Container {
    start: u64,
    close: u8,
    members: usize,
    path_length: usize,
}

impl Walk<'_> {
    fn document(&mut self) -> Result<()> {
        self.path.clear();
        self.value()?;
        while let Some(container) = self.open.last() {
            let Container { start, close, members, path_length } = *container;
            self.path.truncate(path_length);
            if self.window.read(|cursor| cursor.has_next(close, members == 0))? {
                self.member(close, members)?;
                continue;
            }
            self.open.pop();
            if close == b'}' && self.is_wanted() {
                self.survey.at_path.objects.push(start..self.window.position());
            }
        }
        Ok(())
    }

    fn member(&mut self, close: u8, index: usize) -> Result<()> {
        if self.open.len() > 1 {
            self.path.push('.');
        }
        if let Some(container) = self.open.last_mut() {
            container.members += 1;
        }
        if close == b'}' {
            self.window.read(|cursor| cursor.key().map(|key| unescape(key, &mut self.path)))?;
        } else {
            self.path.push_str(&index.to_string());
        }
        self.value()
    }

    fn value(&mut self) -> Result<()> {
        let close = match self.window.read(|cursor| cursor.peek())? {
            b'{' => b'}',
            b'[' if self.leads_to_wanted_item() => b']',
            b'[' => return self.list(),
            _ => return self.window.read(|cursor| cursor.scalar().map(drop)),
        };
        let start = self.enter()?;
        self.open.push(Container { start, close, members: 0, path_length: self.path.len() });
        Ok(())
    }

    fn list(&mut self) -> Result<()> {
        let start = self.enter()?;
        let limits = self.guard.limits();
        let item_depth = limits.max_depth - self.open.len() - 1;
        let mut holds = Holds::Nothing;
        let mut names = (self.path.rsplit('.').next() == Some("columns")).then(Vec::new);
        while self.window.read(|cursor| cursor.has_next(b']', holds == Holds::Nothing))? {
            let (kind, name) = self.window.read(|cursor| item(cursor, item_depth, names.is_some()))?;
            holds = holds.max(kind);
            names = names.zip(name).filter(|(names, _)| names.len() < limits.max_columns).map(|(mut names, name)| {
                names.push(name);
                names
            });
        }

        let range = start..self.window.position();
        let names = names.filter(|names| !names.is_empty());
        if names.is_some()
            && let Some(first) = self.survey.lists.iter_mut().find(|list| list.path == self.path)
        {
            first.names_change |= first.names != names;
        }
        let is_wanted = self.is_wanted();
        let noted = &mut self.noted[holds as usize];
        if (is_wanted && self.survey.at_path.lists.is_empty()) || (self.survey.documents == 0 && *noted < MOST_LISTS) {
            *noted += 1;
            // A long key is repeated in the path of each list under it.
            self.guard.check_value_size(self.path.len().saturating_mul(MOST_LISTS))?;
            let (path, parent) = (self.path.clone(), self.open.last().map(|parent| parent.start));
            self.survey.lists.push(List { path, range: range.clone(), parent, holds, names, names_change: false });
        }
        if is_wanted {
            self.survey.at_path.lists.push(range);
        }
        Ok(())
    }

    /// Steps over an opening bracket, and returns where it stood.
    fn enter(&mut self) -> Result<u64> {
        self.guard.check_depth(self.open.len() + 1)?;
        let start = self.window.position();
        self.window.read(|cursor| {
            cursor.advance(1);
            Ok(start)
        })
    }

    fn is_wanted(&self) -> bool {
        self.wanted.contains(&self.path)
    }

    /// Whether the wanted path goes on from here with a position in a list.
    fn leads_to_wanted_item(&self) -> bool {
        self.wanted.iter().filter_map(|wanted| wanted.strip_prefix(&self.path)).any(|rest| {
            let step = if self.open.is_empty() { Some(rest) } else { rest.strip_prefix('.') };
            step.and_then(|step| step.split('.').next()).is_some_and(|step| step.parse::<usize>().is_ok())
        })
    }
}

/// Steps over an item, and gives its kind and the column that it names, if that is asked for.
fn item(cursor: &mut Cursor<'_>, most_depth: usize, wants_name: bool) -> Result<(Holds, Option<String>), Fault> {
    let kind = match cursor.peek()? {
        b'{' => Holds::Objects,
        b'[' => Holds::Arrays,
        _ => Holds::Scalars,
    };
    let start = cursor.position();
    cursor.skip_value(most_depth)?;
    Ok((kind, wants_name.then(|| column_name(cursor.since(start))).flatten()))
}

/// pandas writes a column as its name or number, and query services as `{"name": ..., "type": ...}`.
fn column_name(item: &str) -> Option<String> {
    const LONGEST: usize = 16 << 10;
    match serde_json::from_str(item.get(..item.len().min(LONGEST))?).ok()? {
        Json::String(name) => Some(name),
        Json::Null => Some(String::new()),
        Json::Number(_) => Some(item.to_owned()),
        Json::Object(column) => column.get("name")?.as_str().map(str::to_owned),
        _ => None,
    }
}
