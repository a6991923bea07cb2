use std::io;
use std::sync::Arc;

use arrow_array::{Int64Array, StringArray};
use bytes::Bytes;
use fx_core::Reader;
use parquet::file::metadata::ParquetMetaDataReader;
use serde_json::json;

use crate::{file, fixture, read};

fn rewritten(bytes: &[u8], reader: Reader) -> Vec<u8> {
    let mut out = Vec::new();
    reader.read(bytes).unwrap().write("parquet", &mut out).unwrap();
    out
}

#[test]
fn every_type_survives_a_round_trip() {
    for name in ["duckdb_uuid_interval_map", "int96_nanoseconds", "pyarrow_embedded_schema", "struct_list_decimal"] {
        let (before, after) =
            (read(&fixture(name), json!({})), read(&rewritten(&fixture(name), Reader::new()), json!({})));
        assert_eq!(
            (&after["result"], &after["_metadata"]["types"]),
            (&before["result"], &before["_metadata"]["types"])
        );
    }
}

#[test]
fn row_groups_come_in_order_whatever_the_threads() {
    let bytes = file(vec![("n", Arc::new(Int64Array::from_iter_values(0..260_000)))]);
    let written = rewritten(&bytes, Reader::new().threads(3));
    assert!(written == rewritten(&bytes, Reader::new().threads(1)));
    assert_eq!(read(&written, json!({"startRow": 260_000}))["result"], json!([{"n": 259_999}]));
    assert_eq!(ParquetMetaDataReader::new().parse_and_finish(&Bytes::from(written)).unwrap().num_row_groups(), 3);
}

#[test]
fn a_table_without_rows_keeps_its_columns() {
    let bytes = file(vec![("s", Arc::new(StringArray::new_null(0)))]);
    assert_eq!(read(&rewritten(&bytes, Reader::new()), json!({}))["_metadata"]["headers"], json!(["s"]));
}

#[test]
fn a_failed_write_keeps_its_cause() {
    let dataset = fx_core::read(fixture("struct_list_decimal")).unwrap();
    let error = dataset.write("parquet", io::Cursor::new([0; 16])).err().unwrap();
    assert_eq!(error.io_kind(), Some(io::ErrorKind::WriteZero));
}
