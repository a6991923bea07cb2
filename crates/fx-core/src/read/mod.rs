//! One read, from bytes to a [`Dataset`], stage by stage.

pub(crate) mod confirm;
mod describe;
pub(crate) mod detect;
mod file;
pub(crate) mod join;
pub(crate) mod not_a_table;
pub(crate) mod table;
mod totals;
mod warnings;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use self::file::ReadFile;
use self::table::ReadTable;
use crate::error::contain_panic;
use crate::limits::Guard;
use crate::plan::Plan;

use crate::scan::part::Budget;
use crate::{Dataset, Error, ErrorKind, Input, Progress, Result};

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
        let scanned = ReadFile::scan(&context, input.clone(), &label, files.len(), rows_left);
        let (file, own_tables) =
            scanned.map_err(|error| if context.has_many_files { error.at(&label) } else { error })?;
        rows_left = rows_left.map(|left| left.saturating_sub(own_tables.iter().map(ReadTable::total_rows).sum()));
        files.push(file);
        tables.extend(own_tables);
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

/// What a file is and holds, without reading its rows.
pub(crate) fn identify(context: Arc<Context>, input: Input) -> Result<crate::SourceInfo> {
    let (source, wrappers) = detect::unwrap(input, &context)?;
    let format = detect::choose(&source)?;
    // A format reports what the file holds before it fails to choose among it.
    drop(contain_panic(|| format.open(&source)));
    Ok(describe::source_info(&ReadFile { source, format, label: String::new(), wrappers, has_many_tables: false }))
}
