use std::sync::Arc;

use arrow_array::{ArrayRef, Int64Array, StringArray};
use parquet::basic::{Compression, Encoding};
use parquet::file::properties::{WriterProperties, WriterVersion};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::{check, file, file_with, fixture, read};

#[test]
fn a_part_of_a_struct_can_be_selected() {
    let answer =
        check(&fixture("struct_list_decimal"), json!({"columnMode": "include", "columns": ["price", "pos.y"]}));
    assert_eq!(answer["result"], json!([{"price": 19.99, "pos.y": 2}]));
}

#[test]
fn columns_and_row_groups_that_are_not_wanted_are_not_read() {
    let numbers: ArrayRef = Arc::new(Int64Array::from(vec![1, 2]));
    let properties = WriterProperties::builder().set_max_row_group_row_count(Some(1));
    let mut bytes = file_with(vec![("a", numbers.clone()), ("b", numbers)], properties);
    bytes[5..12].fill(0xff);
    assert_eq!(read(&bytes, json!({}))["_metadata"]["error"]["code"], "damaged");
    assert_eq!(read(&bytes, json!({"columnMode": "include", "columns": ["b"]}))["result"], json!([{"b": 1}, {"b": 2}]));
    assert_eq!(read(&bytes, json!({"startRow": 2}))["result"], json!([{"a": 2, "b": 2}]));
}

#[test]
fn an_empty_range_still_has_its_columns() {
    let answer = check(&file(vec![("n", Arc::new(Int64Array::from(vec![1])))]), json!({"startRow": 5}));
    assert_eq!((&answer["result"], &answer["_metadata"]["headers"]), (&json!([]), &json!(["n"])));
}

fn codecs() -> Vec<Compression> {
    let mut codecs = vec![Compression::UNCOMPRESSED, Compression::SNAPPY, Compression::GZIP(Default::default())];
    if cfg!(feature = "codecs") {
        let levelled = [Compression::ZSTD(Default::default()), Compression::BROTLI(Default::default())];
        codecs.extend([Compression::LZ4, Compression::LZ4_RAW].into_iter().chain(levelled));
    }
    codecs
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_layout_of_pages_gives_the_rows_that_were_written(
        texts in prop::collection::vec(prop::option::of("(common prefix )?[a-cé]{1,14}"), 1..400),
        codec in select(codecs()),
        version in select(&[WriterVersion::PARQUET_1_0, WriterVersion::PARQUET_2_0][..]),
        encoding in select(&[Encoding::PLAIN, Encoding::DELTA_BYTE_ARRAY, Encoding::DELTA_LENGTH_BYTE_ARRAY][..]),
        has_dictionary: bool,
        (page_rows, group_rows, part_rows) in (1..200_usize, 20..500_usize, 1..100_usize),
        (first, count) in (0..50_usize, 1..500_usize),
    ) {
        let properties = WriterProperties::builder()
            .set_compression(codec)
            .set_writer_version(version)
            .set_dictionary_enabled(has_dictionary)
            .set_column_encoding("s".into(), encoding)
            .set_write_batch_size(page_rows)
            .set_data_page_row_count_limit(page_rows)
            .set_max_row_group_row_count(Some(group_rows));
        let numbers = Arc::new(Int64Array::from_iter_values(1..=texts.len() as i64));
        let bytes = file_with(vec![("n", numbers), ("s", Arc::new(StringArray::from(texts.clone())))], properties);

        let config = json!({"startRow": first + 1, "endRow": first + count, "includeRowSource": true});
        let reader = fx_core::Reader::from_json(&config.to_string()).unwrap().part_size(part_rows);
        let mut out = Vec::new();
        reader.read(bytes).unwrap().write("ndjson", &mut out).unwrap();
        let row = |(text, n): (&Option<String>, usize)| format!("{}\n", json!({"n": n, "s": text, "_sourceRow": n}));
        let expected: String = texts.iter().zip(1..).skip(first).take(count).map(row).collect();
        prop_assert_eq!(String::from_utf8(out).unwrap(), expected);
    }
}
