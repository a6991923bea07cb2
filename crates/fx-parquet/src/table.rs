//! The rows of a file, a row group at a time.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, RecordBatch, make_array};
use arrow_buffer::NullBuffer;
use fx_core::plugin::{Part, Parts, Sink, Source, Table, TableInfo, contain_panic, make_unique};
use fx_core::{Error, Result};
use parquet::arrow::FieldLevels;
use parquet::arrow::arrow_reader::{ParquetRecordBatchReader, RowGroups, RowSelector};
use parquet::column::page::{PageIterator, PageReader};
use parquet::errors::{ParquetError, Result as ParquetResult};
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData, RowGroupMetaData};

use crate::convert::Converter;
use crate::meter::FileMeter;
use crate::pages::{Pages, Scan, slot_bytes};
use crate::schema::Schema;
use crate::{footer, malformed, nested};

const BATCH_ROWS: u64 = 8192;
const BATCH_BYTES: u64 = 16 << 20;

/// Each part of a row group steps over the page headers before it, so their number is bounded.
const MOST_PARTS_OF_GROUP: u64 = 256;

/// A part is a range of the file's rows that lies within one row group.
pub struct ParquetTable {
    source: Source,
    metadata: ParquetMetaData,
    schema: Schema,
    /// The first row of each row group, and then the count of all rows.
    starts: Vec<u64>,
    /// The rows, columns and leaves that the read looks at.
    rows: Range<u64>,
    columns: Vec<usize>,
    leaves: Vec<usize>,
    levels: FieldLevels,
    meter: Arc<FileMeter>,
}

impl ParquetTable {
    pub fn open(source: &Source) -> Result<Self> {
        let metadata = footer::read(source.input(), source.guard())?;
        let schema = Schema::new(metadata.file_metadata())?;
        let starts = group_starts(&metadata)?;
        let total = starts[starts.len() - 1];

        let mut names: Vec<_> = schema.columns.iter().map(|column| column.name.clone()).collect();
        make_unique(&mut names, "_");
        let is_wanted = source.wanted_columns(&names);
        let columns: Vec<_> = (0..names.len()).filter(|&column| is_wanted[column]).collect();
        let leaves: Vec<_> = columns.iter().flat_map(|&column| schema.columns[column].leaves.clone()).collect();

        // `maxRows` is left to the core: counts and types cover all the rows in range.
        let wanted = source.wanted_rows();
        let first = wanted.start_row.saturating_sub(1);
        let past_cap = wanted.cap.map(|cap| first.saturating_add(cap).saturating_add(1));
        let end = [wanted.end_row, past_cap].into_iter().flatten().fold(total, u64::min);
        let rows = first.min(end)..end;
        // A run of equal values takes a few bytes however long it is.
        source.guard().check_unpacked((end - rows.start).saturating_mul(leaves.len().max(1) as u64))?;

        let declared = schema.columns.iter().map(|column| column.declared.as_str().into());
        source.report().detail("columnTypes", names.into_iter().zip(declared).collect::<serde_json::Map<_, _>>());
        source.report().detail("sourceRows", total);

        let (levels, meter) = (schema.levels(&leaves)?, FileMeter::new(source.guard(), metadata.num_row_groups()));
        Ok(Self { source: source.clone(), metadata, schema, starts, rows, columns, leaves, levels, meter })
    }

    fn chunks(&self, group: usize) -> impl Iterator<Item = &ColumnChunkMetaData> {
        self.leaves.iter().map(move |&leaf| self.metadata.row_group(group).column(leaf))
    }

    fn start_scan(&self, group: usize) -> Arc<Scan> {
        Arc::new(Scan { input: self.source.input().clone(), meter: self.meter.scan(group), failure: OnceLock::new() })
    }

    /// Whether a part can start inside the group without decoding all that comes before. It cannot
    /// where pages do not count rows (lists) or hold far more than a part (fastparquet writes one a column).
    fn divides(&self, group: usize, part_rows: u64) -> bool {
        let scan = self.start_scan(group);
        self.chunks(group).all(|chunk| {
            let page_rows = || Pages::new(&scan, chunk).and_then(Pages::first_page_values);
            chunk.column_descr().max_rep_level() == 0
                && (chunk.uncompressed_size() as u64 <= part_rows * 8
                    || page_rows().is_ok_and(|rows| rows <= part_rows * 2))
        })
    }

    /// Fewer rows where they are wide.
    fn batch_rows(&self, group: usize) -> Result<usize> {
        let rows = (self.starts[group + 1] - self.starts[group]).max(1);
        let slots: u64 = self.chunks(group).map(|chunk| slot_bytes(chunk.column_descr())).sum();
        self.source.guard().check_unpacked(slots)?;
        let stored = self.chunks(group).map(|chunk| chunk.uncompressed_size().max(0) as u64 / rows);
        Ok((BATCH_BYTES / stored.fold(slots.max(1), u64::saturating_add)).clamp(1, BATCH_ROWS) as usize)
    }

    fn scan_group(&self, group: usize, span: &Range<u64>, sink: &mut Sink<'_>) -> Result<()> {
        let (rows, batch_rows) = ((span.end - span.start) as usize, self.batch_rows(group)?);
        if self.leaves.is_empty() {
            return (0..rows)
                .step_by(batch_rows)
                .try_for_each(|done| sink.batch(batch_rows.min(rows - done), Vec::new()));
        }
        let scan = self.start_scan(group);
        let place = |error: Error| error.at(format_args!("row group {}", group + 1));
        let explain = |error: &dyn std::fmt::Display| scan.failure.get().cloned().unwrap_or_else(|| malformed(error));

        let skipped = (span.start - self.starts[group]) as usize;
        let selection = (skipped > 0 || span.end < self.starts[group + 1])
            .then(|| vec![RowSelector::skip(skipped), RowSelector::select(rows)].into());
        let pages = GroupPages { metadata: &self.metadata, group: self.metadata.row_group(group), scan: &scan };
        let mut batches =
            ParquetRecordBatchReader::try_new_with_row_groups(&self.levels, &pages, batch_rows, selection)
                .map_err(|error| place(explain(&error)))?;

        let mut seen = 0;
        while seen <= rows
            && let Some(batch) =
                contain_panic(|| batches.next().transpose().map_err(|error| explain(&error))).map_err(place)?
        {
            seen += batch.num_rows();
            sink.batch(batch.num_rows(), self.convert(&batch).map_err(place)?)?;
        }
        if seen == rows {
            Ok(())
        } else {
            Err(place(Error::damaged("its pages do not hold the rows that the footer declares")))
        }
    }

    fn convert(&self, batch: &RecordBatch) -> Result<Vec<(usize, ArrayRef)>> {
        let mut arrays = Vec::new();
        flatten(batch.columns(), None, &mut arrays)?;
        let mut converter = Converter { source: &self.source, column: "", text_bytes: 0 };
        let convert = |(&index, array): (&usize, &ArrayRef)| {
            let column = &self.schema.columns[index];
            let leaves = &self.schema.leaves[column.leaves.clone()];
            converter.column = &column.name;
            let converted = if array.data_type().is_nested() {
                nested::to_json(array, leaves, &mut converter)
            } else {
                converter.leaf(array, &leaves[0])
            };
            Ok((index, converted?))
        };
        self.columns.iter().zip(&arrays).map(convert).collect()
    }
}

impl Table for ParquetTable {
    fn info(&self) -> TableInfo {
        TableInfo::records()
    }

    fn parts(&self, size: usize) -> Result<Parts<'_>> {
        let mut spans = Vec::new();
        for (group, bounds) in self.starts.windows(2).enumerate() {
            let (start, end) = (bounds[0].max(self.rows.start), bounds[1].min(self.rows.end));
            let rows = end.saturating_sub(start);
            // Each part reads the dictionaries again, so it takes `size` rows: `size` bytes would not repay that.
            let step = (size as u64).max(rows.div_ceil(MOST_PARTS_OF_GROUP)).max(1);
            let step = if rows > 2 * step && self.divides(group, step) { step } else { rows.max(1) };
            spans.extend((start..end).step_by(step as usize).map(|start| start..end.min(start + step)));
        }
        if spans.is_empty() {
            spans.push(self.rows.clone());
        }
        Ok(Parts::Spans(spans))
    }

    fn scan(&self, part: &Part<'_>, sink: &mut Sink<'_>) -> Result<()> {
        for (index, column) in self.schema.columns.iter().enumerate() {
            sink.column(&index.to_string(), &column.name)?;
        }
        if part.span.start == self.rows.start {
            sink.skip_rows(self.rows.start);
        }
        if part.span.is_empty() {
            return Ok(());
        }
        self.scan_group(self.starts.partition_point(|&start| start <= part.span.start) - 1, &part.span, sink)
    }
}

/// The footer also has a total, which some writers leave at 0. Only a larger one shows a loss.
fn group_starts(metadata: &ParquetMetaData) -> Result<Vec<u64>> {
    let (mut starts, mut total) = (vec![0], 0_i64);
    let bad_count = || Error::damaged("the footer's counts of rows do not add up");
    for group in metadata.row_groups() {
        total = total.checked_add(group.num_rows()).filter(|&sum| sum >= total).ok_or_else(bad_count)?;
        starts.push(total as u64);
    }
    if metadata.file_metadata().num_rows() > total { Err(bad_count()) } else { Ok(starts) }
}

/// Lists the arrays inside structs, each made null wherever a struct around it is.
fn flatten(arrays: &[ArrayRef], outer: Option<&NullBuffer>, out: &mut Vec<ArrayRef>) -> Result<()> {
    for array in arrays {
        let nulls = NullBuffer::union(outer, array.nulls());
        if let Some(fields) = array.as_struct_opt() {
            flatten(fields.columns(), nulls.as_ref(), out)?;
        } else if nulls.as_ref().map_or(0, NullBuffer::null_count) > array.logical_null_count() {
            // The library leaves a stale value in a required field.
            out.push(make_array(array.to_data().into_builder().nulls(nulls).build().map_err(malformed)?));
        } else {
            out.push(array.clone());
        }
    }
    Ok(())
}

/// One row group, as the library asks for its pages.
struct GroupPages<'a> {
    metadata: &'a ParquetMetaData,
    group: &'a RowGroupMetaData,
    scan: &'a Arc<Scan>,
}

impl RowGroups for GroupPages<'_> {
    fn num_rows(&self) -> usize {
        self.group.num_rows() as usize
    }

    fn column_chunks(&self, leaf: usize) -> ParquetResult<Box<dyn PageIterator>> {
        let pages = Pages::new(self.scan, self.group.column(leaf))
            .map_err(|error| ParquetError::General(self.scan.failure.get_or_init(|| error).to_string()))?;
        Ok(Box::new(OneChunk(Some(pages))))
    }

    fn row_groups(&self) -> Box<dyn Iterator<Item = &RowGroupMetaData> + '_> {
        Box::new(std::iter::once(self.group))
    }

    fn metadata(&self) -> &ParquetMetaData {
        self.metadata
    }
}

struct OneChunk(Option<Pages>);

impl Iterator for OneChunk {
    type Item = ParquetResult<Box<dyn PageReader>>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(Ok(Box::new(self.0.take()?)))
    }
}

impl PageIterator for OneChunk {}
