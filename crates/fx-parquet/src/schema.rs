//! The file's schema as fx's columns, and as the library is asked to decode it.
//!
//! The library wraps an INT96 outside 1677-2262, drops the months of an INTERVAL, and copies a
//! dictionary's text once a row however long it is. So it is shown a schema in which such leaves
//! are plain bytes, and each [`Leaf`] remembers what its bytes mean.

use std::ops::Range;
use std::sync::Arc;

use arrow_schema::{DataType, Field, FieldRef, Fields};
use fx_core::Result;
use fx_core::plugin::contain_panic;
use parquet::arrow::{FieldLevels, ProjectionMask, parquet_to_arrow_field_levels, parquet_to_arrow_schema};
use parquet::basic::{ConvertedType, LogicalType, Type as Physical};
use parquet::errors::Result as ParquetResult;
use parquet::file::metadata::FileMetaData;
use parquet::schema::types::{ColumnDescriptor, SchemaDescriptor, Type, TypePtr};

use crate::malformed;

pub struct Schema {
    pub columns: Vec<Column>,
    pub leaves: Vec<Leaf>,
    decoded: SchemaDescriptor,
    fields: Fields,
}

/// One delivered column: a value outside any list, or a whole list or map.
pub struct Column {
    pub name: String,
    /// Its type in Parquet's words.
    pub declared: String,
    pub leaves: Range<usize>,
}

/// What the values of one of Parquet's own columns mean.
#[derive(Clone)]
pub enum Leaf {
    Text,
    Uuid,
    Int96,
    Interval,
    /// The Arrow type that its writer had. Parquet stores some, such as a duration, as bare integers.
    Arrow(DataType),
}

impl Schema {
    pub fn new(file: &FileMetaData) -> Result<Self> {
        let stored = file.schema_descr();
        let decoded = SchemaDescriptor::new(with_plain_bytes(&stored.root_schema_ptr()).map_err(malformed)?);
        let fields = parquet_to_arrow_schema(&decoded, None).map_err(|error| malformed(error).at("the schema"))?.fields;

        // The embedded Arrow schema is only a hint, so one that cannot be read is passed over.
        let hinted = contain_panic(|| parquet_to_arrow_schema(stored, file.key_value_metadata()).map_err(malformed));
        let mut types = Vec::new();
        for field in hinted.as_ref().map_or(&fields, |schema| &schema.fields) {
            leaf_types(field.data_type(), &mut types);
        }
        let leaves = stored.columns().iter().zip(types).map(|(column, arrow)| Leaf::of(column, arrow)).collect();

        let mut columns = Vec::new();
        add_columns(&fields, "", stored, &mut columns);
        Ok(Self { columns, leaves, decoded, fields: fields.iter().map(with_views).collect() })
    }

    /// The library's plan for decoding these leaves.
    pub fn levels(&self, leaves: &[usize]) -> Result<FieldLevels> {
        let mask = ProjectionMask::leaves(&self.decoded, leaves.iter().copied());
        parquet_to_arrow_field_levels(&self.decoded, mask, Some(&self.fields)).map_err(malformed)
    }
}

impl Leaf {
    fn of(column: &ColumnDescriptor, arrow: &DataType) -> Self {
        match (column.physical_type(), column.converted_type(), arrow) {
            (Physical::INT96, ..) => Self::Int96,
            (_, ConvertedType::INTERVAL, _) => Self::Interval,
            (_, ConvertedType::UTF8 | ConvertedType::ENUM | ConvertedType::JSON, _)
            | (.., DataType::Utf8 | DataType::LargeUtf8 | DataType::Utf8View) => Self::Text,
            _ if column.logical_type_ref() == Some(&LogicalType::Uuid) => Self::Uuid,
            _ => Self::Arrow(arrow.clone()),
        }
    }
}

fn with_plain_bytes(node: &TypePtr) -> ParquetResult<TypePtr> {
    let info = node.get_basic_info();
    if node.is_group() {
        let fields = node.get_fields().iter().map(with_plain_bytes).collect::<ParquetResult<_>>()?;
        return Ok(Arc::new(Type::GroupType { basic_info: info.clone(), fields }));
    }
    let (physical, length) = match (node.get_physical_type(), info.converted_type()) {
        (Physical::INT96, _) | (_, ConvertedType::INTERVAL) => (Physical::FIXED_LEN_BYTE_ARRAY, 12),
        (Physical::BYTE_ARRAY, converted) if converted != ConvertedType::DECIMAL => (Physical::BYTE_ARRAY, -1),
        _ => return Ok(node.clone()),
    };
    let plain = Type::primitive_type_builder(info.name(), physical).with_repetition(info.repetition());
    plain.with_length(length).build().map(Arc::new)
}

/// Asks for bytes as views into their pages, which can be measured before they are copied.
fn with_views(field: &FieldRef) -> FieldRef {
    let data_type = match field.data_type() {
        DataType::Binary => DataType::BinaryView,
        DataType::Struct(fields) => DataType::Struct(fields.iter().map(with_views).collect()),
        DataType::List(item) => DataType::List(with_views(item)),
        DataType::Map(entries, is_sorted) => DataType::Map(with_views(entries), *is_sorted),
        _ => return field.clone(),
    };
    Arc::new(Field::new(field.name(), data_type, field.is_nullable()))
}

fn leaf_types<'a>(data_type: &'a DataType, types: &mut Vec<&'a DataType>) {
    use DataType::{Dictionary, FixedSizeList, LargeList, LargeListView, List, ListView, Map, Struct};
    match data_type {
        Struct(fields) => fields.iter().for_each(|field| leaf_types(field.data_type(), types)),
        List(item) | LargeList(item) | ListView(item) | LargeListView(item) | FixedSizeList(item, _) | Map(item, _) => {
            leaf_types(item.data_type(), types);
        }
        Dictionary(_, values) => leaf_types(values, types),
        leaf => types.push(leaf),
    }
}

fn add_columns(fields: &Fields, prefix: &str, stored: &SchemaDescriptor, columns: &mut Vec<Column>) {
    for field in fields {
        let name = format!("{prefix}{}", field.name());
        let first = columns.last().map_or(0, |column| column.leaves.end);
        let declared = match field.data_type() {
            DataType::Struct(fields) => {
                add_columns(fields, &format!("{name}."), stored, columns);
                continue;
            }
            DataType::List(_) => "LIST".to_owned(),
            DataType::Map(..) => "MAP".to_owned(),
            _ => declared_type(&stored.column(first)),
        };
        let mut types = Vec::new();
        leaf_types(field.data_type(), &mut types);
        columns.push(Column { name, declared, leaves: first..first + types.len() });
    }
}

fn declared_type(column: &ColumnDescriptor) -> String {
    match (column.logical_type_ref(), column.converted_type()) {
        (_, ConvertedType::DECIMAL) => format!("DECIMAL({},{})", column.type_precision(), column.type_scale()),
        (_, ConvertedType::UTF8) => "STRING".to_owned(),
        (Some(LogicalType::Timestamp(stamp)), _) => {
            format!("TIMESTAMP({:?},{})", stamp.unit, if stamp.is_adjusted_to_u_t_c { "UTC" } else { "LOCAL" })
        }
        (Some(LogicalType::Time(time)), _) => format!("TIME({:?})", time.unit),
        (Some(LogicalType::Uuid), _) => "UUID".to_owned(),
        (Some(LogicalType::Float16), _) => "FLOAT16".to_owned(),
        (_, ConvertedType::NONE) => column.physical_type().to_string(),
        (_, converted) => converted.to_string(),
    }
}
