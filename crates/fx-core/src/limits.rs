//! How much a file may cost, and the checks that hold a read to it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Error, ErrorKind, Result};

const MIB: u64 = 1 << 20;

/// Content may always unpack to this many times the size of its file.
const UNPACK_RATIO: u64 = 200;

/// The bounds of a read. They belong to the program that runs fx, so no config can raise them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Limits {
    /// The largest file, in bytes.
    pub max_file_size: u64,
    /// The most data rows to read. Past it the result is marked `truncated`. 0 reads them all.
    pub row_cap: u64,
    /// The deepest nesting of JSON values, XML elements or HTML elements.
    pub max_depth: usize,
    /// The most columns.
    pub max_columns: usize,
    /// The largest single value, in bytes.
    pub max_value_size: usize,
    /// The most bytes of unpacked, repeated or spanned content. 200 times the file is always allowed.
    pub max_unpacked_size: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            max_file_size: 256 * MIB,
            row_cap: 1_000_000,
            max_depth: 512,
            max_columns: 100_000,
            max_value_size: 64 * MIB as usize,
            max_unpacked_size: 256 * MIB,
        }
    }
}

/// Stops a read from another thread. Clones share one state.
#[derive(Clone, Debug, Default)]
pub struct CancelToken(Arc<AtomicBool>);

impl CancelToken {
    /// A token that has not been cancelled.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes every read that holds this token fail with [`ErrorKind::Timeout`].
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// The limits, deadline and cancel token of one read, with a check for each.
///
/// The core applies these to everything that passes through it. A format calls them only for work
/// that the core cannot see, such as building a tree or a string table.
#[derive(Clone, Debug, Default)]
pub struct Guard {
    pub(crate) limits: Limits,
    pub(crate) deadline: Option<Instant>,
    pub(crate) cancel: CancelToken,
    pub(crate) file_size: u64,
}

impl Guard {
    /// A guard that holds work to `limits` and stops it at `deadline` or on `cancel`.
    pub fn new(limits: Limits, deadline: Option<Instant>, cancel: CancelToken) -> Self {
        Self { limits, deadline, cancel, file_size: 0 }
    }

    /// The same guard for a file of `size` bytes, which sets how far its content may unpack.
    #[must_use]
    pub fn for_file(&self, size: u64) -> Self {
        Self { file_size: size, ..self.clone() }
    }

    /// The limits in force.
    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// Fails once the read is cancelled or its deadline has passed. It reads the clock.
    pub fn check_time(&self) -> Result<()> {
        if self.cancel.0.load(Ordering::Relaxed) {
            return Err(Error::new(ErrorKind::Timeout, "the read was cancelled").with_hint("run it again"));
        }
        if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Err(Error::new(ErrorKind::Timeout, "the read did not finish in the time allowed"));
        }
        Ok(())
    }

    /// Fails for a file of more than [`Limits::max_file_size`] bytes.
    pub fn check_file_size(&self, bytes: u64) -> Result<()> {
        within(bytes, self.limits.max_file_size, "the file is larger than", "bytes", "max-file-size")
    }

    /// Fails for nesting past [`Limits::max_depth`].
    #[inline]
    pub fn check_depth(&self, depth: usize) -> Result<()> {
        within(depth as u64, self.limits.max_depth as u64, "the nesting is deeper than", "levels", "max-depth")
    }

    /// Fails for more than [`Limits::max_columns`] columns.
    pub fn check_columns(&self, count: usize) -> Result<()> {
        within(count as u64, self.limits.max_columns as u64, "the table has more than", "columns", "max-columns")
    }

    /// Fails for a value of more than [`Limits::max_value_size`] bytes.
    #[inline]
    pub fn check_value_size(&self, bytes: usize) -> Result<()> {
        within(bytes as u64, self.limits.max_value_size as u64, "a value is larger than", "bytes", "max-value-size")
    }

    /// The most bytes that this file's content may unpack, repeat or span to.
    pub fn unpack_allowance(&self) -> u64 {
        self.limits.max_unpacked_size.max(self.file_size.saturating_mul(UNPACK_RATIO))
    }

    /// Fails for content past [`Guard::unpack_allowance`].
    pub fn check_unpacked(&self, bytes: u64) -> Result<()> {
        let what = "the content unpacks, repeats or spans to more than";
        within(bytes, self.unpack_allowance(), what, "bytes", "max-unpacked-size")
    }
}

#[inline]
fn within(amount: u64, limit: u64, what: &str, unit: &str, flag: &str) -> Result<()> {
    if amount <= limit { Ok(()) } else { Err(too_large(limit, what, unit, flag)) }
}

#[cold]
fn too_large(limit: u64, what: &str, unit: &str, flag: &str) -> Error {
    let field = flag.replace('-', "_");
    Error::new(ErrorKind::TooLarge, format!("{what} the limit of {limit} {unit}"))
        .with_hint(format!("if you trust the file, raise --{flag} (`Limits::{field}` in the library)"))
}
