//! The one error type: a code to act on, a message that names the cause, and a hint.

use std::{fmt, io};

use serde::Serialize;

/// The result of anything in fx that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a file or a config could not be used.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    message: String,
    hint: Option<String>,
    io_kind: Option<io::ErrorKind>,
}

/// What went wrong, in terms that a caller can act on. It serializes as the envelope's `code`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum ErrorKind {
    /// A setting is unknown, ill-typed or contradicts another.
    Config,
    /// A payload lacks a value, or a value does not fit where it should go.
    Input,
    /// A file cannot be opened, read or written.
    Io,
    /// There are no bytes, only white space, or nothing left to be the header.
    EmptyFile,
    /// The file is a PDF, an image, an archive or something else without rows.
    NotATable,
    /// `format` is set and the file is of another family.
    WrongFormat,
    /// The format is known, but this build does not read it.
    UnsupportedFormat,
    /// The file is encrypted.
    PasswordProtected,
    /// The file is cut short or malformed.
    Damaged,
    /// The sheet, table, path, entry or header that a setting names does not exist.
    NotFound,
    /// The file holds several candidates and no setting picks one.
    Ambiguous,
    /// The SQL is not one read-only `SELECT`, or the database rejects it.
    QueryRefused,
    /// A selector found nothing, and `emptyMatch` is `error`.
    NoMatch,
    /// One of the [`Limits`](crate::Limits) was passed.
    TooLarge,
    /// The deadline passed, or the read was cancelled.
    Timeout,
    /// A required column is missing, or `strict` is on and there was a warning.
    Strict,
}

impl Error {
    /// An error with a message in lower case, without a full stop.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details { kind, message: message.into(), hint: None, io_kind: None }))
    }

    /// Shorthand for an [`ErrorKind::Config`] error.
    pub fn config(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Config, message)
    }

    /// Shorthand for an [`ErrorKind::Damaged`] error.
    pub fn damaged(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Damaged, message)
    }

    /// Adds the one likeliest fix.
    #[must_use]
    pub fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.0.hint = Some(hint.into());
        self
    }

    /// Puts a place, such as a file, a sheet or a row, in front of the message.
    #[must_use]
    pub fn at(mut self, place: impl fmt::Display) -> Self {
        self.0.message = format!("{place}: {}", self.0.message);
        self
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The place and the cause.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// What to do about it.
    pub fn hint(&self) -> &str {
        self.0.hint.as_deref().unwrap_or(self.0.kind.usual_hint())
    }

    /// The operating system's reason behind an [`ErrorKind::Io`] error.
    pub fn io_kind(&self) -> Option<io::ErrorKind> {
        self.0.io_kind
    }

    /// The JSON answer of a failed read: `{"result": null, "_metadata": {"success": false, ...}}`.
    pub fn to_envelope(&self) -> String {
        let error = serde_json::json!({"code": self.kind(), "message": self.message(), "hint": self.hint()});
        serde_json::json!({"result": null, "_metadata": {"success": false, "error": error}}).to_string()
    }
}

impl ErrorKind {
    fn usual_hint(self) -> &'static str {
        match self {
            Self::Config => "`fx schema` lists every setting with its values",
            Self::Input => "check the value that the message names",
            Self::Io => "check the path, its permissions and the free disk space",
            Self::EmptyFile => "check that the export finished before the file was fetched",
            Self::NotATable | Self::UnsupportedFormat => "export the data as CSV or as a workbook",
            Self::WrongFormat => "set format to auto",
            Self::PasswordProtected => "remove the password and save the file again",
            Self::Damaged => "fetch or export the file again",
            Self::NotFound | Self::Ambiguous => "`fx inspect` shows what the file holds",
            Self::QueryRefused => "write one read-only SELECT",
            Self::NoMatch => "check the selector against the page, or set emptyMatch to null",
            Self::TooLarge => "split the file, or raise the limit",
            Self::Timeout => "allow more time with --timeout",
            Self::Strict => "check the file, then update the config",
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())
    }
}

impl std::error::Error for Error {}

/// An fx error that travelled through [`io::Read`] or [`io::Write`] comes back unchanged.
impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        error.downcast().unwrap_or_else(|error| {
            let mut converted = Self::new(ErrorKind::Io, error.to_string());
            converted.0.io_kind = Some(error.kind());
            converted
        })
    }
}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        Self::other(error)
    }
}

/// Joins names for a message, each in quotes. A long list is cut short.
pub fn list_names(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    const SHOWN: usize = 30;
    let mut names = names.into_iter();
    let shown: Vec<_> = names.by_ref().take(SHOWN).map(|name| quote(name.as_ref())).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// Quotes a text from a file for a message. A long text is cut short.
pub fn quote(text: &str) -> String {
    format!("{:?}", abbreviate(text))
}

pub(crate) fn abbreviate(text: &str) -> String {
    match text.char_indices().nth(200) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// How the message of a contained panic can be told from others.
pub(crate) const PANIC_WORDS: &str = "its parser gave up";

/// Runs `work`, and turns a panic in it (a dependency's, on bad input) into a `damaged` error.
pub fn contain_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let cause = (panic.downcast_ref::<String>().map(String::as_str))
            .or_else(|| panic.downcast_ref::<&str>().copied())
            .unwrap_or("no reason given");
        Err(Error::damaged(format!("the file is malformed: {PANIC_WORDS} ({cause})")))
    })
}
