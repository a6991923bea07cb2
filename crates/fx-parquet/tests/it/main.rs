//! The Parquet format and writer through the public API.

mod damage;
mod rows;
mod values;
mod writing;

use arrow_array::{ArrayRef, RecordBatch};
use fx_parquet as _;
use parquet::arrow::ArrowWriter;
use parquet::file::properties::{WriterProperties, WriterPropertiesBuilder};
use serde_json::Value;

fn file(columns: Vec<(&str, ArrayRef)>) -> Vec<u8> {
    file_with(columns, WriterProperties::builder())
}

fn file_with(columns: Vec<(&str, ArrayRef)>, properties: WriterPropertiesBuilder) -> Vec<u8> {
    let batch = RecordBatch::try_from_iter(columns).unwrap();
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties.build())).unwrap();
    writer.write(&batch).unwrap();
    writer.into_inner().unwrap()
}

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/../../fixtures/parquet/{name}.parquet", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn read(bytes: &[u8], config: Value) -> Value {
    fx_core::testing::envelope(bytes, &config.to_string())
}

fn check(bytes: &[u8], config: Value) -> Value {
    fx_core::testing::check_format(bytes, &config.to_string())
}
