//! The engine of fx. It knows no file format: each registers itself through [`plugin`].
//!
//! To read files, depend on `fx-facade`, which adds the formats and re-exports all of this.
//! Depend on this crate to write a format of your own.
//!
//! A [`Reader`] holds the settings. It detects a file's format, scans all rows in parallel, settles
//! each column's type, and returns a [`Dataset`], whose [`Metadata`] says what was decided and whose
//! rows come as Arrow batches, as your own serde type, or through a writer.

mod error;
mod header;
mod input;
mod limits;
#[cfg(feature = "markup")]
pub mod markup;
mod metadata;
mod names;
pub mod node;
mod output;
mod parallel;
mod plan;
pub mod plugin;
mod read;
mod reader;
mod report;
mod scan;
mod select;
pub mod settings;
mod sync;
pub mod testing;
mod text;
mod typing;
mod value;

pub use error::{Error, ErrorKind, Result};
pub use input::Input;
pub use limits::{CancelToken, Limits};
pub use metadata::{
    Basis, ColumnInfo, ColumnKind, Decision, IgnoredOption, Metadata, Problem, RowCounts, SheetInfo, SourceInfo,
};
pub use output::batch::{Batch, ColumnView};
pub use output::dataset::{Batches, Dataset};
pub use reader::{IntoInput, Progress, Reader, read};
pub use settings::Config;
pub use value::{IsoTime, Timestamp, Value};
pub use {arrow_array, arrow_schema};

/// The settings of every property test: the same cases on every run.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
