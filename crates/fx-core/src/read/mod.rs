//! One read, from bytes to a [`Dataset`], stage by stage.

pub(crate) mod confirm;
mod describe;
pub(crate) mod detect;
pub(crate) mod join;
pub(crate) mod not_a_table;
pub(crate) mod table;
mod warnings;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use self::table::ReadTable;
use crate::error::{contain_panic, list_names};
use crate::limits::Guard;
use crate::plan::Plan;
use crate::plugin::{Format, Source};
use crate::scan::part::Budget;
use crate::{Dataset, Error, ErrorKind, Input, Progress, Result, header};

/// How a read runs. None of it changes the result.
#[derive(Clone)]
pub(crate) struct Tuning {
    /// 0 is one for each core.
    pub threads: usize,
    pub part_size: Option<usize>,
    pub memory_budget: usize,
    pub on_progress: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
}

/// What all the files of one read share.
pub(crate) struct Context {
    pub plan: Arc<Plan>,
    pub guard: Guard,
    pub tuning: Tuning,
    pub budget: Budget,
    /// Whether each row says which file it is from.
    pub has_many_files: bool,
    rows_scanned: AtomicU64,
}

/// One file of the read.
pub(crate) struct ReadFile {
    pub source: Source,
    pub format: &'static dyn Format,
    /// The value of `_file`.
    pub label: String,
    /// What it was packed in, outermost first.
    pub wrappers: Vec<&'static str>,
    pub has_many_tables: bool,
}

impl Context {
    pub fn new(plan: Arc<Plan>, guard: Guard, tuning: Tuning, has_many_files: bool) -> Arc<Self> {
        let budget = Budget::new(tuning.memory_budget);
        Arc::new(Self { plan, guard, tuning, budget, has_many_files, rows_scanned: AtomicU64::new(0) })
    }

    fn note_progress(&self, rows: u64) {
        if let Some(on_progress) = &self.tuning.on_progress {
            on_progress(Progress { rows: self.rows_scanned.fetch_add(rows, Ordering::Relaxed) + rows });
        }
    }
}

pub(crate) fn read(context: Arc<Context>, inputs: &mut dyn Iterator<Item = Result<Input>>) -> Result<Dataset> {
    let (mut files, mut tables) = (Vec::new(), Vec::new());
    let mut rows_left = Some(context.guard.limits.row_cap).filter(|&cap| cap > 0);
    for input in inputs {
        let input = input?;
        let label = input.path().map(|path| path.display().to_string()).or(input.name().map(Into::into));
        let label = label.unwrap_or_else(|| format!("input {}", files.len() + 1));
        let scanned = scan_file(&context, input.clone(), &label, files.len(), &mut tables, &mut rows_left);
        files.push(scanned.map_err(|error| if context.has_many_files { error.at(&label) } else { error })?);
        if context.has_many_files {
            input.release();
        }
    }
    if files.is_empty() {
        return Err(Error::new(ErrorKind::Input, "there is no file to read").with_hint("name at least one"));
    }
    let mut joined = join::join(&context, &files, &mut tables)?;
    let blockers = confirm::confirm(&context, &mut tables, &mut joined)?;
    let metadata = describe::describe(&context, &files, &tables, &joined, &blockers);
    if let (true, [first, others @ ..]) = (context.plan.file.strict, &metadata.warnings[..]) {
        let more = if others.is_empty() { String::new() } else { format!(" (There are {} more.)", others.len()) };
        return Err(Error::new(ErrorKind::Strict, format!("strict is on, and there was a warning: {first}{more}")));
    }
    Ok(Dataset::new(context, files[0].format.info().family, tables, joined, metadata))
}

/// Detects one file's format, and scans the tables that it opens.
fn scan_file(
    context: &Arc<Context>,
    input: Input,
    label: &str,
    file: usize,
    tables: &mut Vec<ReadTable>,
    rows_left: &mut Option<u64>,
) -> Result<ReadFile> {
    let (source, wrappers) = detect::unwrap(input, context)?;
    let format = detect::choose(&source)?;
    let opened = contain_panic(|| format.open(&source))?;
    let (count, first, mut headless) = (opened.len(), tables.len(), Vec::new());
    for table in opened {
        let sheet = table.info().sheet;
        match ReadTable::scan(table, &source, (file, label), *rows_left)? {
            Some(table) => {
                *rows_left = rows_left.map(|left| left.saturating_sub(table.total_rows()));
                tables.push(table);
            }
            None => headless.extend(sheet),
        }
    }
    if tables.len() == first {
        return Err(header::missing(&source));
    }
    if !headless.is_empty() && context.plan.header.search_text().is_some() {
        source.report().warn(format!(
            "No row holds headerSearchText in the sheets {}, so they were left out.",
            list_names(headless)
        ));
    }
    Ok(ReadFile { source, format, label: label.to_owned(), wrappers, has_many_tables: count > 1 })
}

/// What a file is and holds, without reading its rows.
pub(crate) fn identify(context: Arc<Context>, input: Input) -> Result<crate::SourceInfo> {
    let (source, wrappers) = detect::unwrap(input, &context)?;
    let format = detect::choose(&source)?;
    // A format reports what the file holds before it fails to choose among it.
    drop(contain_panic(|| format.open(&source)));
    Ok(describe::source_info(&ReadFile { source, format, label: String::new(), wrappers, has_many_tables: false }))
}
