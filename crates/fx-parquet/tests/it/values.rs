use std::sync::Arc;

use arrow_array::types::Int32Type;
use arrow_array::*;
use arrow_schema::Field;
use parquet::file::properties::WriterProperties;
use serde_json::json;

use crate::{check, file, file_with, fixture, read};

#[test]
fn duckdb_types() {
    let answer = check(&fixture("duckdb_uuid_interval_map"), json!({}));
    let row = json!({
        "id": "123e4567-e89b-12d3-a456-426614174000",
        "span": "P14M3DT1.5S",
        "doc": r#"{"a":1}"#,
        "by_number": r#"{"1":[0.1]}"#,
        "items": r#"[{"at":"2024-02-29","cost":1.5,"raw":"AP8="}]"#,
    });
    assert_eq!(answer["result"], json!([row]));
    let declared = json!({"id": "UUID", "span": "INTERVAL", "doc": "JSON", "by_number": "MAP", "items": "LIST"});
    assert_eq!(answer["_metadata"]["columnTypes"], declared);
}

#[test]
fn the_embedded_arrow_schema_gives_bare_integers_their_meaning() {
    let row = json!({"half": 1.5, "took": "36:00:00", "state": "open", "at": "2025-03-17T06:00:00Z", "pair": "[1,2]"});
    assert_eq!(check(&fixture("pyarrow_embedded_schema"), json!({}))["result"], json!([row]));
}

#[test]
fn int96_keeps_its_nanoseconds_and_its_instant() {
    let answer = check(&fixture("int96_nanoseconds"), json!({"sourceTimeZone": "UTC"}));
    assert_eq!(answer["result"], json!([{"at": "2025-03-17T06:00:00.000000007Z"}]));
}

#[test]
fn a_float_has_its_shortest_digits() {
    let bytes = file(vec![("x", Arc::new(Float32Array::from(vec![0.1, 1e-10, 2.5])))]);
    assert_eq!(read(&bytes, json!({}))["result"], json!([{"x": 0.1}, {"x": 1e-10}, {"x": 2.5}]));
}

#[test]
fn one_large_unsigned_number_in_a_later_row_group_is_exact() {
    let numbers = Arc::new(UInt64Array::from(vec![1, u64::MAX]));
    let bytes = file_with(vec![("n", numbers)], WriterProperties::builder().set_max_row_group_row_count(Some(1)));
    assert_eq!(check(&bytes, json!({}))["result"], json!([{"n": 1}, {"n": u64::MAX}]));
}

#[test]
fn the_required_fields_of_a_null_struct_are_null() {
    let list = ListArray::from_iter_primitive::<Int32Type, _, _>([Some([Some(1)]), Some([Some(2)])]);
    let values: Vec<ArrayRef> =
        vec![Arc::new(Int32Array::from(vec![1, 2])), Arc::new(StringArray::from(vec!["a", "b"])), Arc::new(list)];
    let fields =
        ["n", "s", "l"].iter().zip(&values).map(|(name, array)| Field::new(*name, array.data_type().clone(), false));
    let outer = StructArray::new(fields.collect(), values, Some(vec![false, true].into()));
    let answer = check(&file(vec![("o", Arc::new(outer))]), json!({"skipEmptyRows": false}));
    assert_eq!(
        answer["result"],
        json!([{"o.n": null, "o.s": null, "o.l": null}, {"o.n": 2, "o.s": "b", "o.l": "[2]"}])
    );
}

#[test]
fn a_time_that_cannot_be_held_is_reported() {
    let bytes = file(vec![("at", Arc::new(TimestampMillisecondArray::from(vec![0, i64::MAX])))]);
    let warning = "column \"at\" holds times more than 292,000 years away, which are delivered as null";
    assert_eq!(read(&bytes, json!({}))["_metadata"]["warnings"], json!([warning]));
}

#[test]
fn text_that_is_not_utf8_is_reported() {
    let mut bytes = file(vec![("s", Arc::new(StringArray::from(vec!["caf#"])))]);
    let place = bytes.windows(4).position(|text| text == b"caf#").unwrap();
    bytes[place + 3] = 0xe9;
    let answer = read(&bytes, json!({}));
    assert_eq!(answer["result"], json!([{"s": "caf\u{fffd}"}]));
    assert!(answer["_metadata"]["warnings"][0].as_str().unwrap().contains("not UTF-8"));
}
