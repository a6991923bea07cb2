//! Writes Parquet: batches gather into row groups, and each is encoded on a thread of its own.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::thread::{self, Scope, ScopedJoinHandle};

use arrow_array::RecordBatch;
use fx_core::plugin::{Guard, Writer, WriterInfo, register};
use fx_core::{Dataset, Error, ErrorKind, Result};
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_writer::{ArrowColumnChunk, ArrowColumnWriter, ArrowRowGroupWriterFactory, compute_leaves};
use parquet::basic::Compression;
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;

/// A row group ends with the batch that takes it past either of these.
const GROUP_ROWS: usize = 120_000;
const GROUP_BYTES: usize = 32 << 20;

/// This bounds memory on a machine with many cores.
const MOST_GROUPS_IN_FLIGHT: usize = 6;

struct ParquetWriter;

register!(writer ParquetWriter);

impl Writer for ParquetWriter {
    fn info(&self) -> WriterInfo {
        WriterInfo { id: "parquet", description: "a Parquet file", extensions: &["parquet"], is_binary: true }
    }

    fn write(&self, dataset: &Dataset, out: &mut (dyn Write + Send)) -> Result<()> {
        let properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            // A column of mostly distinct values gains nothing from a dictionary, so give up on one early.
            .set_dictionary_page_size_limit(128 << 10)
            .build();
        let (file, factory) = ArrowWriter::try_new(out, dataset.schema().clone(), Some(properties))
            .and_then(ArrowWriter::into_serialized_writer)
            .map_err(write_error)?;
        thread::scope(|scope| {
            let mut groups = Groups {
                file,
                factory,
                scope,
                guard: dataset.guard(),
                threads: dataset.threads().min(MOST_GROUPS_IN_FLIGHT),
                in_flight: VecDeque::new(),
                open: OpenGroup::default(),
            };
            dataset.encode(|batch| batch.to_arrow(), |batch| groups.push(batch))?;
            groups.finish()
        })
    }
}

struct Groups<'scope, 'env, W: Write + Send> {
    file: SerializedFileWriter<W>,
    factory: ArrowRowGroupWriterFactory,
    scope: &'scope Scope<'scope, 'env>,
    guard: &'env Guard,
    threads: usize,
    in_flight: VecDeque<ScopedJoinHandle<'scope, Result<Vec<ArrowColumnChunk>>>>,
    open: OpenGroup,
}

#[derive(Default)]
struct OpenGroup {
    batches: Vec<RecordBatch>,
    rows: usize,
    bytes: usize,
}

impl<W: Write + Send> Groups<'_, '_, W> {
    fn push(&mut self, batch: RecordBatch) -> Result<()> {
        self.open.rows += batch.num_rows();
        self.open.bytes += batch.get_array_memory_size();
        self.open.batches.push(batch);
        if self.open.rows >= GROUP_ROWS || self.open.bytes >= GROUP_BYTES { self.start_encoding() } else { Ok(()) }
    }

    fn start_encoding(&mut self) -> Result<()> {
        self.write_until(self.threads - 1)?;
        let index = self.file.flushed_row_groups().len() + self.in_flight.len();
        let writers = self.factory.create_column_writers(index).map_err(write_error)?;
        let (group, guard) = (std::mem::take(&mut self.open), self.guard);
        let work = move || encode(writers, &group.batches, guard);
        self.in_flight.push_back(thread::Builder::new().spawn_scoped(self.scope, work)?);
        Ok(())
    }

    /// Writes the oldest groups, waiting for each, until `left` are in flight.
    fn write_until(&mut self, left: usize) -> Result<()> {
        for oldest in self.in_flight.drain(..self.in_flight.len().saturating_sub(left)) {
            let chunks = oldest.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            let mut group = self.file.next_row_group().map_err(write_error)?;
            chunks.into_iter().try_for_each(|chunk| chunk.append_to_row_group(&mut group)).map_err(write_error)?;
            group.close().map_err(write_error)?;
        }
        Ok(())
    }

    fn finish(mut self) -> Result<()> {
        if self.open.rows > 0 {
            self.start_encoding()?;
        }
        self.write_until(0)?;
        self.file.close().map(drop).map_err(write_error)
    }
}

/// fx's columns are flat, so each has one writer.
fn encode(writers: Vec<ArrowColumnWriter>, batches: &[RecordBatch], guard: &Guard) -> Result<Vec<ArrowColumnChunk>> {
    let encode_column = |(column, mut writer): (usize, ArrowColumnWriter)| {
        for batch in batches {
            guard.check_time()?;
            let leaves = compute_leaves(batch.schema_ref().field(column), batch.column(column)).map_err(write_error)?;
            leaves.iter().try_for_each(|leaf| writer.write(leaf)).map_err(write_error)?;
        }
        writer.close().map_err(write_error)
    };
    writers.into_iter().enumerate().map(encode_column).collect()
}

/// Keeps the operating system's reason, by which a caller tells a closed pipe from a full disk.
fn write_error(error: ParquetError) -> Error {
    let cause = match error {
        ParquetError::External(cause) => match cause.downcast::<io::Error>() {
            Ok(cause) => return (*cause).into(),
            Err(cause) => cause.to_string(),
        },
        other => other.to_string(),
    };
    Error::new(ErrorKind::Io, format!("the rows cannot be written as Parquet: {cause}"))
}
