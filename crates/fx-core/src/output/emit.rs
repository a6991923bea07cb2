//! The last pass: picked rows become batches with every output column in its final shape.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, StringArray};
use arrow_schema::{DataType, Field, Schema, SchemaRef};

use super::batch::{Batch, Column};
use super::parts::{PartJobs, for_each_piece};
use super::picks::{Picker, Picks};
use crate::input::changed;
use crate::metadata::ColumnInfo;
use crate::parallel::in_order;
use crate::read::Context;
use crate::read::join::Joined;
use crate::read::table::ReadTable;
use crate::scan::jobs::Buffers;
use crate::scan::part::PieceColumn;
use crate::typing::shape::Shape;
use crate::value::Value;
use crate::{ColumnKind, Result};

/// A column that says where a row is from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Added {
    File,
    Sheet,
    SourceRow,
}

impl Added {
    pub fn wanted(context: &Context, tables: &[ReadTable], has_many_sheets: bool) -> Vec<Self> {
        let has_row_source = context.plan.rows.include_row_source;
        let has_sheet = has_many_sheets || (has_row_source && tables.iter().any(|table| table.info.sheet.is_some()));
        let all = [(Self::File, context.has_many_files), (Self::Sheet, has_sheet), (Self::SourceRow, has_row_source)];
        all.into_iter().filter(|(_, is_wanted)| *is_wanted).map(|(added, _)| added).collect()
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::File => "_file",
            Self::Sheet => "_sheet",
            Self::SourceRow => "_sourceRow",
        }
    }

    pub fn kind(self) -> ColumnKind {
        if self == Self::SourceRow { ColumnKind::Number } else { ColumnKind::Text }
    }

    fn shape(self) -> Shape {
        if self == Self::SourceRow { Shape::Int } else { Shape::Text }
    }
}

/// A finished read, which can deliver its rows any number of times.
pub(crate) struct Emitter {
    pub context: Arc<Context>,
    pub schema: SchemaRef,
    pub joined: Joined,
    tables: Vec<ReadTable>,
    added: Vec<Added>,
    /// How many rows of each part `maxRows` leaves, by table.
    quotas: Vec<Vec<u64>>,
}

impl Emitter {
    pub fn new(context: Arc<Context>, tables: Vec<ReadTable>, joined: Joined, columns: &[ColumnInfo]) -> Self {
        let added: Vec<_> = columns.iter().filter_map(|column| column.added).collect();
        let own_shapes = joined.outputs.iter().map(|(column, _)| joined.columns[*column].contents.shape());
        let shapes = own_shapes.chain(added.iter().map(|added| added.shape()));
        let fields: Vec<_> = columns
            .iter()
            .zip(shapes)
            .map(|(column, shape)| Field::new(&column.name, shape.data_type(), true))
            .collect();
        let mut left = Some(context.plan.rows.max_rows).filter(|&rows| rows > 0).unwrap_or(u64::MAX);
        let mut take = |rows: u64| {
            let taken = rows.min(left);
            left -= taken;
            taken
        };
        let quotas = tables
            .iter()
            .map(|table| table.scanned.parts.iter().map(|part| take(part.verdicts.passed)).collect())
            .collect();
        Self { context, schema: Arc::new(Schema::new(fields)), joined, tables, added, quotas }
    }

    pub fn emit<T: Send>(
        &self,
        encode: &(dyn Fn(Batch) -> Result<T> + Sync),
        write: &mut (dyn FnMut(T) -> Result<()> + Send),
    ) -> Result<()> {
        let buffers = Buffers::default();
        in_order(
            self.context.tuning.threads,
            PartJobs::new(&self.tables, &buffers, &|table, part| self.quotas[table][part] > 0),
            &|job, block, deliver| {
                let ((table, part), job) = job?;
                let (mut left, table) = (self.quotas[table][part], &self.tables[table]);
                let mut deliver = |picks: Picks<'_>| {
                    if left == 0 {
                        return Ok(());
                    }
                    let batch = self.batch(table, part, picks, left.try_into().unwrap_or(usize::MAX))?;
                    left -= batch.rows as u64;
                    deliver(encode(batch)?)
                };
                let mut picker = Picker::new(table, part, &self.joined);
                for_each_piece(table, part, job, block, &buffers, &mut |piece| picker.pick(piece, &mut deliver))?;
                picker.finish(&mut deliver)?;
                if left > 0 { Err(changed()) } else { Ok(()) }
            },
            &mut |encoded, _| write(encoded).map(ControlFlow::Continue),
        )
    }

    fn batch(&self, table: &ReadTable, part: usize, picks: Picks<'_>, most_rows: usize) -> Result<Batch> {
        let first_row = table.scanned.parts[part].rows.start;
        let cut: Vec<_>;
        let (piece, picked) = match picks {
            Picks::All(piece) if piece.rows <= most_rows => (Some(piece), None),
            Picks::All(piece) => {
                cut = piece.row_numbers(first_row).zip((0..most_rows).map(Some)).collect();
                (Some(piece), Some(&cut[..]))
            }
            Picks::Some(piece, picked) => (piece, Some(&picked[..picked.len().min(most_rows)])),
        };
        let rows = picked.map_or(piece.map_or(0, |piece| piece.rows), <[_]>::len);
        let mut present: Vec<Option<&PieceColumn>> = vec![None; self.joined.columns.len()];
        for column in piece.into_iter().flat_map(|piece| &piece.columns) {
            if let Some(slot) = table.slot(part, column.index) {
                present[slot.joined] = Some(column);
            }
        }
        let mut null_arrays = HashMap::new();
        let mut columns = Vec::with_capacity(self.schema.fields().len());
        for ((joined, _), field) in self.joined.outputs.iter().zip(self.schema.fields()) {
            let mut contents = self.joined.columns[*joined].contents;
            let (shape, kind) = (contents.shape(), contents.kind());
            let column = match (present[*joined], picked) {
                (None, _) => Column::from(Arc::clone(
                    null_arrays.entry(field.data_type()).or_insert_with(|| shape.build(&vec![Value::Null; rows]).array),
                )),
                (Some(found), picked) => {
                    contents.merge(found.contents);
                    if contents.shape() != shape {
                        return Err(changed());
                    }
                    match picked {
                        None if found.column.array.data_type() == field.data_type() => found.column.clone(),
                        None => shape.gather(&found.column, (0..rows).map(Some)),
                        Some(picked) => shape.gather(&found.column, picked.iter().map(|(_, row)| *row)),
                    }
                }
            };
            let is_text_mode = kind == ColumnKind::Text && !self.context.plan.typing.is_typed;
            columns.push(if is_text_mode { with_empty_strings(column) } else { column });
        }
        for added in &self.added {
            let same = |text| vec![Option::map_or(text, Value::Null, Value::Text); rows];
            let number = |row: u64| Value::Int(row as i64 + 1);
            columns.push(added.shape().build(&match (added, picked) {
                (Added::File, _) => same(Some(&table.file_label)),
                (Added::Sheet, _) => same(table.info.sheet.as_deref()),
                (Added::SourceRow, Some(picked)) => picked.iter().map(|(row, _)| number(*row)).collect(),
                (Added::SourceRow, None) => {
                    piece.into_iter().flat_map(|piece| piece.row_numbers(first_row)).map(number).collect()
                }
            }));
        }
        Ok(Batch { schema: self.schema.clone(), columns, rows })
    }
}

/// Under `valueTypes: text` an empty cell is `""`.
fn with_empty_strings(column: Column) -> Column {
    if column.array.null_count() == 0 || *column.array.data_type() != DataType::Utf8 {
        return column;
    }
    let (offsets, bytes, _) = column.array.as_string::<i32>().clone().into_parts();
    Column { array: Arc::new(StringArray::new(offsets, bytes, None)), kinds: None }
}
