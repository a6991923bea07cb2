//! Everything that a format may know about the file in hand.

use std::sync::{Arc, OnceLock};

use super::{Archive, Guard, Report, Settings, Text};
use crate::plan::Plan;
use crate::read::Context;
use crate::{Config, Input, Result, text};

const HEAD_BYTES: u64 = 64 << 10;

/// One file with the settings, limits and report of its read. Clones are cheap, and a table may keep one.
#[derive(Clone)]
pub struct Source(Arc<Shared>);

#[derive(Clone)]
struct Shared {
    input: Input,
    context: Arc<Context>,
    guard: Guard,
    report: Report,
    head: Arc<[u8]>,
    head_text: Arc<OnceLock<Option<String>>>,
    archive: Arc<OnceLock<Result<Archive>>>,
    /// Whether a text may be taken for UTF-8 on its start alone, and if one was, its length.
    trusted_text: Option<OnceLock<u64>>,
}

/// The rows that the settings ask for, for a format that can avoid reading the others.
/// The core applies all of these bounds itself, so a format is free to ignore them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WantedRows {
    /// `startRow`, counted from 1. Step over earlier rows with [`Sink::skip_rows`](super::Sink::skip_rows).
    pub start_row: u64,
    /// `endRow`, counted from 1 and included.
    pub end_row: Option<u64>,
    /// `maxRows`, when no filter, footer or empty-row skipping drops rows after the read.
    pub max_rows: Option<u64>,
    /// The row cap. The core needs one row past it to tell that the table was cut.
    pub cap: Option<u64>,
}

impl Source {
    /// `guard` is that of the file as it arrived, which for a packed file is not `input`.
    pub(crate) fn new(input: Input, context: Arc<Context>, guard: Guard, report: Report) -> Result<Self> {
        let head = input.read(0..input.len().min(HEAD_BYTES))?.into();
        let (head_text, archive) = Default::default();
        Ok(Self(Arc::new(Shared { input, context, guard, report, head, head_text, archive, trusted_text: None })))
    }

    /// The same file for one attempt at reading it, with a report of its own.
    pub(crate) fn again(&self, may_trust_text: bool) -> Self {
        let (report, trusted_text) = (self.0.report.copy(), may_trust_text.then(OnceLock::new));
        Self(Arc::new(Shared { report, trusted_text, ..Shared::clone(&self.0) }))
    }

    pub(crate) fn trusted_text(&self) -> Option<&OnceLock<u64>> {
        self.0.trusted_text.as_ref()
    }

    /// The file's bytes.
    pub fn input(&self) -> &Input {
        &self.0.input
    }

    /// The first 64 KiB.
    pub fn head(&self) -> &[u8] {
        &self.0.head
    }

    /// The head as text, for a probe, or `None` for a binary file. Its ASCII is right; its accents may not be.
    pub fn head_text(&self) -> Option<&str> {
        self.0.head_text.get_or_init(|| text::peek(self)).as_deref()
    }

    /// Whether [`Source::head`] holds the whole file.
    pub fn head_is_all(&self) -> bool {
        self.0.input.len() <= HEAD_BYTES
    }

    /// Decides and reports the encoding. `declared` is the charset label that the file states, if any.
    pub fn text(&self, declared: Option<&str>) -> Result<Text> {
        Text::open(self, None, declared)
    }

    /// As [`Source::text`], for a document that was unwrapped from the file.
    pub fn text_of(&self, input: &Input, declared: Option<&str>) -> Result<Text> {
        Text::open(self, Some(input), declared)
    }

    /// The file as a zip archive, or `None` if it is no zip file. It is opened once for all formats.
    pub fn archive(&self) -> Option<Result<&Archive>> {
        let open = || self.0.archive.get_or_init(|| Archive::open(self.input(), self.guard()));
        Archive::has_signature(self.head()).then(|| open().as_ref().map_err(Clone::clone))
    }

    /// One group of settings, already validated.
    pub fn settings<S: Settings>(&self) -> S {
        self.config().get()
    }

    /// All the settings that were given.
    pub fn config(&self) -> &Config {
        &self.plan().config
    }

    /// Whether values are typed, that is, `valueTypes` is not `text`.
    pub fn is_typed(&self) -> bool {
        self.plan().typing.is_typed
    }

    /// The bounds that the settings put on rows.
    pub fn wanted_rows(&self) -> WantedRows {
        self.plan().wanted_rows(self.guard().limits())
    }

    /// Which of these columns, all that the table has and in order, the read looks at.
    /// A format that can skip the others still declares them, and pushes no values for them.
    pub fn wanted_columns(&self, names: &[String]) -> Vec<bool> {
        // Among several files, a letter or a bound may mean another column than it does in this one.
        if self.context().has_many_files { vec![true; names.len()] } else { self.plan().wanted_columns(names) }
    }

    /// The limits, deadline and cancel token.
    pub fn guard(&self) -> &Guard {
        &self.0.guard
    }

    /// Where decisions, facts and warnings go.
    pub fn report(&self) -> &Report {
        &self.0.report
    }

    pub(crate) fn plan(&self) -> &Plan {
        &self.0.context.plan
    }

    pub(crate) fn context(&self) -> &Context {
        &self.0.context
    }
}
