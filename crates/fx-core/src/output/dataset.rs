//! The result of a read.

use std::io::Write;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, sync_channel};

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use serde::de::DeserializeOwned;

use super::batch::Batch;
use super::emit::Emitter;
use crate::error::{contain_panic, quote};
use crate::limits::Guard;
use crate::plugin::writers;
use crate::read::Context;
use crate::read::join::Joined;
use crate::read::table::ReadTable;
use crate::{Config, Error, ErrorKind, Metadata, Result};

/// A table that has been read: typed, checked and counted, with its rows ready to deliver.
///
/// The rows of a small table are in memory. Those of a large one are parsed again as they are
/// delivered, so delivery can still fail if the file changes or the deadline passes.
#[derive(Clone)]
pub struct Dataset {
    pub(super) emitter: Arc<Emitter>,
    /// The value of `format` that reads the first file.
    pub(super) family: &'static str,
    metadata: Metadata,
}

impl Dataset {
    pub(crate) fn new(
        context: Arc<Context>,
        family: &'static str,
        tables: Vec<ReadTable>,
        joined: Joined,
        metadata: Metadata,
    ) -> Self {
        Self { emitter: Arc::new(Emitter::new(context, tables, joined, &metadata.columns)), family, metadata }
    }

    /// Every decision, count and warning.
    pub fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    /// The metadata, for a caller that has something to add before the `json` writer prints it.
    pub fn metadata_mut(&mut self) -> &mut Metadata {
        &mut self.metadata
    }

    /// The Arrow schema of every batch.
    pub fn schema(&self) -> SchemaRef {
        self.emitter.schema.clone()
    }

    /// The settings of the read, among them those for writers.
    pub fn config(&self) -> &Config {
        &self.emitter.context.plan.config
    }

    /// The limits, deadline and cancel token, which hold for delivery too.
    pub fn guard(&self) -> &Guard {
        &self.emitter.context.guard
    }

    /// The most threads that delivery should use, for a writer that starts its own.
    pub fn threads(&self) -> usize {
        crate::parallel::or_all_cores(self.emitter.context.tuning.threads)
    }

    /// The rows as Arrow batches. They are made on other threads, a few ahead of the caller.
    pub fn batches(&self) -> Batches {
        let (emitter, (sender, receiver)) = (self.emitter.clone(), sync_channel(2));
        let failures = sender.clone();
        let produce = move || {
            let hung_up = |_| Error::new(ErrorKind::Timeout, "the caller wants no more batches");
            if let Err(error) =
                emitter.emit(&|batch| batch.to_arrow(), &mut |batch| sender.send(Ok(batch)).map_err(hung_up))
            {
                let _ = sender.send(Err(error));
            }
        };
        if let Err(error) = std::thread::Builder::new().stack_size(crate::parallel::STACK_SIZE).spawn(produce) {
            let _ = failures.send(Err(error.into()));
        }
        Batches(receiver)
    }

    /// The rows as values of the caller's type: a struct or a map by column name, or a tuple by position.
    /// Dates and times arrive as ISO 8601 strings.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Input`], with the row and the column, for a value that the type does not take.
    /// [`ErrorKind::TooLarge`] if the row cap cut the table, which a plain `Vec` could not show.
    pub fn deserialize<T: DeserializeOwned + Send>(&self) -> Result<Vec<T>> {
        if let Some(cap) = self.metadata.truncated_at_rows {
            return Err(Error::new(ErrorKind::TooLarge, format!("the table has more than the limit of {cap} rows"))
                .with_hint("raise `Limits::row_cap`, or set endRow"));
        }
        super::deserialize::rows(self)
    }

    /// The rows as JSON objects, even if [`Metadata::truncated`]. A number that `serde_json` would round is a string.
    pub fn json_rows(&self) -> Result<Vec<serde_json::Map<String, serde_json::Value>>> {
        super::deserialize::rows(self)
    }

    /// Writes the rows with a registered writer, such as `json`, `ndjson` or `arrow`, and returns the metadata.
    pub fn write(&self, format: &str, mut out: impl Write + Send) -> Result<Metadata> {
        let writers = writers();
        let Some(writer) = writers.iter().find(|writer| writer.info().id == format) else {
            let known: Vec<_> = writers.iter().map(|writer| writer.info().id).collect();
            return Err(Error::config(format!("there is no output format {}", quote(format)))
                .with_hint(format!("use one of: {}", known.join(", "))));
        };
        contain_panic(|| writer.write(self, &mut out))?;
        out.flush()?;
        Ok(self.metadata.clone())
    }

    /// Runs `encode` on every batch, on all threads, and `write` on the results in the order of the rows.
    /// No batch is empty.
    pub fn encode<T: Send>(
        &self,
        encode: impl Fn(Batch) -> Result<T> + Sync,
        mut write: impl FnMut(T) -> Result<()> + Send,
    ) -> Result<()> {
        self.emitter.emit(&encode, &mut write)
    }
}

impl std::fmt::Debug for Dataset {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Dataset").field("metadata", &self.metadata).finish_non_exhaustive()
    }
}

/// The iterator of [`Dataset::batches`]. It ends after the first error, and dropping it stops the work.
#[derive(Debug)]
pub struct Batches(Receiver<Result<RecordBatch>>);

impl Iterator for Batches {
    type Item = Result<RecordBatch>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.recv().ok()
    }
}
