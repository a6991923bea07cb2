//! The way in: settings and limits, then a file.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use serde::Serialize;

use crate::limits::{CancelToken, Guard, Limits};
use crate::plan::Plan;
use crate::plugin::Source;
use crate::read::{self, Context, Tuning};
use crate::settings::{
    ColumnChoice, ColumnMode, ColumnType, Condition, DateFormat, FilterGroup, FilterSettings, GroupOp, NumberFormat,
    RangeMode, Settings, ValueSettings, ValueTypes,
};
use crate::{Config, Dataset, Input, Result, SourceInfo};

const MEMORY_BUDGET: usize = 176 << 20;

/// Reads a file with no settings. `input` is a path, bytes or an [`Input`].
pub fn read(input: impl IntoInput) -> Result<Dataset> {
    Reader::new().read(input)
}

/// Settings and limits for reading files. They are checked once, and serve any number of reads on any threads.
///
/// Every setting can be given by its name in a config with [`Reader::set`]. The usual ones also have
/// a typed method, and a format's own come as a struct through [`Reader::with`].
#[derive(Clone)]
pub struct Reader {
    config: Config,
    plan: OnceLock<Result<Arc<Plan>>>,
    guard: Guard,
    timeout: Option<Duration>,
    tuning: Tuning,
}

/// How far a read has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The rows scanned so far.
    pub rows: u64,
}

impl Default for Reader {
    fn default() -> Self {
        Self::from_config(Config::default())
    }
}

/// A typed method for a setting that takes one plain value.
macro_rules! setters {
    ($($method:ident($type:ty) => $key:literal),* $(,)?) => {$(
        #[doc = concat!("Sets `", $key, "`.")]
        #[must_use]
        pub fn $method(self, value: $type) -> Self {
            self.set($key, value)
        }
    )*};
}

impl Reader {
    /// A reader with no settings and the default [`Limits`].
    pub fn new() -> Self {
        Self::default()
    }

    /// A reader with the settings in a JSON object, which are checked at once.
    pub fn from_json(config: &str) -> Result<Self> {
        let reader = Self::from_config(Config::from_json(config)?);
        reader.validate().map(|()| reader)
    }

    /// A reader with these settings. They are checked by [`Reader::validate`] or by the first read.
    pub fn from_config(config: Config) -> Self {
        let tuning = Tuning { threads: 0, part_size: None, memory_budget: MEMORY_BUDGET, on_progress: None };
        Self { config, plan: OnceLock::new(), guard: Guard::default(), timeout: None, tuning }
    }

    /// Sets any setting by its name in a config.
    #[must_use]
    pub fn set(mut self, key: &str, value: impl Serialize) -> Self {
        self.config.set(key, value);
        Self { plan: OnceLock::new(), ..self }
    }

    /// Sets those settings of a group that differ from their defaults.
    #[must_use]
    pub fn with(mut self, settings: impl Settings) -> Self {
        self.config.merge(&settings);
        Self { plan: OnceLock::new(), ..self }
    }

    setters! {
        format(&str) => "format",
        archive_entry(&str) => "archiveEntry",
        text_encoding(&str) => "textEncoding",
        record_path(&str) => "recordPath",
        strict(bool) => "strict",
        required_columns(&[&str]) => "requiredColumns",
        start_row(u64) => "startRow",
        end_row(u64) => "endRow",
        max_rows(u64) => "maxRows",
        skip_footer_rows(u64) => "skipFooterRows",
        skip_empty_rows(bool) => "skipEmptyRows",
        include_row_source(bool) => "includeRowSource",
        has_headers(bool) => "hasHeaders",
        header_rows(u64) => "headerRows",
        range_mode(RangeMode) => "rangeMode",
        skip_preamble(bool) => "skipPreamble",
        header_search_text(&str) => "headerSearchText",
        skip_rows_after_header(u64) => "skipRowsAfterHeader",
        skip_repeated_headers(bool) => "skipRepeatedHeaders",
        fill_merged_cells(bool) => "fillMergedCells",
        value_types(ValueTypes) => "valueTypes",
        number_format(NumberFormat) => "numberFormat",
        date_format(DateFormat) => "dateFormat",
        source_time_zone(&str) => "sourceTimeZone",
        null_values(&[&str]) => "nullValues",
        trim_whitespace(bool) => "trimWhitespace",
    }

    /// Sets `columnMode` and `columns`.
    #[must_use]
    pub fn columns(self, column_mode: ColumnMode, columns: impl IntoIterator<Item = impl Into<ColumnChoice>>) -> Self {
        let columns: Vec<ColumnChoice> = columns.into_iter().map(Into::into).collect();
        self.set("columnMode", column_mode).set("columns", columns)
    }

    /// Adds an entry to `columnTypes`.
    #[must_use]
    pub fn column_type(self, column_type: ColumnType) -> Self {
        let mut types = self.config.get::<ValueSettings>().column_types;
        types.push(column_type);
        self.set("columnTypes", types)
    }

    /// Adds a condition that every row must meet to `filterGroups`.
    #[must_use]
    pub fn filter(self, condition: Condition) -> Self {
        let mut groups = self.config.get::<FilterSettings>().filter_groups;
        groups.push(FilterGroup { op: GroupOp::And, conditions: vec![condition] });
        self.set("filterGroups", groups)
    }

    /// Replaces the default limits.
    #[must_use]
    pub fn limits(mut self, limits: Limits) -> Self {
        self.guard.limits = limits;
        self
    }

    /// Stops any read, and the delivery of its rows, at this time.
    #[must_use]
    pub fn deadline(mut self, deadline: Instant) -> Self {
        self.guard.deadline = Some(deadline);
        self
    }

    /// Stops each read, and the delivery of its rows, this long after it starts.
    #[must_use]
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    /// Stops any read when the token is cancelled.
    #[must_use]
    pub fn cancel(mut self, token: CancelToken) -> Self {
        self.guard.cancel = token;
        self
    }

    /// Takes the limits, the deadline and the cancel token of `guard`.
    #[must_use]
    pub fn guard(self, guard: &Guard) -> Self {
        Self { guard: guard.clone(), ..self }
    }

    /// The most threads that one read uses. The default, 0, is one for each core.
    #[must_use]
    pub fn threads(mut self, threads: usize) -> Self {
        self.tuning.threads = threads;
        self
    }

    /// How many bytes of finished rows a read may keep in memory; 176 MiB by default.
    /// Rows beyond it are parsed a second time when they are delivered.
    #[must_use]
    pub fn memory_budget(mut self, bytes: usize) -> Self {
        self.tuning.memory_budget = bytes;
        self
    }

    /// The size of the parts that are scanned in parallel. It never changes the result, which is what tests set it to show.
    #[must_use]
    pub fn part_size(mut self, bytes: usize) -> Self {
        self.tuning.part_size = Some(bytes.max(1));
        self
    }

    /// Calls `on_progress` after each part is scanned, from any thread.
    #[must_use]
    pub fn on_progress(mut self, on_progress: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.tuning.on_progress = Some(Arc::new(on_progress));
        self
    }

    /// The settings given so far.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// Checks the settings without reading anything.
    pub fn validate(&self) -> Result<()> {
        self.plan().map(drop)
    }

    /// Reads one file: a path, bytes or an [`Input`].
    ///
    /// Every row is looked at before this returns, so the types, the counts and all damage are known.
    pub fn read(&self, input: impl IntoInput) -> Result<Dataset> {
        self.read_all([input])
    }

    /// Reads several files, of any formats, as one table joined by column name. With more than one,
    /// each row has `_file`. Only a few are open at any time.
    pub fn read_all(&self, inputs: impl IntoIterator<Item = impl IntoInput>) -> Result<Dataset> {
        let inputs: Vec<_> = inputs.into_iter().collect();
        let context = self.context(inputs.len() > 1)?;
        read::read(context.clone(), &mut inputs.into_iter().map(|input| input.into_input(&context.guard)))
    }

    /// What a file is, and which sheets or tables it holds, without reading its rows.
    pub fn identify(&self, input: impl IntoInput) -> Result<SourceInfo> {
        let context = self.context(false)?;
        read::identify(context.clone(), input.into_input(&context.guard)?)
    }

    /// A file as a format would get it, unpacked and within the limits, for code that parses it itself.
    pub fn source(&self, input: impl IntoInput) -> Result<Source> {
        let context = self.context(false)?;
        Ok(read::detect::unwrap(input.into_input(&context.guard)?, &context)?.0)
    }

    fn plan(&self) -> Result<Arc<Plan>> {
        self.plan.get_or_init(|| Plan::new(&self.config).map(Arc::new)).clone()
    }

    fn context(&self, has_many_files: bool) -> Result<Arc<Context>> {
        let mut guard = self.guard.clone();
        let timeout = self.timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        guard.deadline = guard.deadline.into_iter().chain(timeout).min();
        Ok(Context::new(self.plan()?, guard, self.tuning.clone(), has_many_files))
    }
}

impl std::fmt::Debug for Reader {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Reader").field("config", &self.config).field("guard", &self.guard).finish_non_exhaustive()
    }
}

/// Something to read. A string is a path; for text in memory use bytes or [`Input::from_text`].
pub trait IntoInput {
    /// Opens it.
    fn into_input(self, guard: &Guard) -> Result<Input>;
}

impl IntoInput for Input {
    fn into_input(self, _: &Guard) -> Result<Input> {
        Ok(self)
    }
}

impl IntoInput for Vec<u8> {
    fn into_input(self, _: &Guard) -> Result<Input> {
        Ok(Input::from_bytes(self))
    }
}

macro_rules! into_input {
    (paths: $($path:ty),*; bytes: $($bytes:ty),*) => {
        $(impl IntoInput for $path {
            fn into_input(self, guard: &Guard) -> Result<Input> {
                Input::open(self.as_ref(), guard)
            }
        })*
        $(impl IntoInput for $bytes {
            fn into_input(self, _: &Guard) -> Result<Input> {
                Ok(Input::from_bytes(self.to_vec()))
            }
        })*
    };
}

into_input!(paths: &str, String, &String, &Path, PathBuf, &PathBuf; bytes: &[u8], &Vec<u8>);

impl<const LENGTH: usize> IntoInput for &[u8; LENGTH] {
    fn into_input(self, guard: &Guard) -> Result<Input> {
        self.as_slice().into_input(guard)
    }
}
