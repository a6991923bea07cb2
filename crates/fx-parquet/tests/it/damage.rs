use std::sync::Arc;

use arrow_array::types::Int32Type;
use arrow_array::{ArrayRef, BooleanArray, Int64Array, ListArray, StringArray};
use fx_core::{Error, ErrorKind, Limits, Reader};
use parquet::basic::{Compression, Encoding};
use parquet::file::properties::{WriterProperties, WriterPropertiesBuilder};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::{file, file_with, fixture, read};

fn failure(bytes: Vec<u8>) -> Error {
    let mut limits = Limits::default();
    limits.max_unpacked_size = 1 << 20;
    Reader::new().limits(limits).read(bytes).err().unwrap()
}

/// A file of no rows whose one column lies inside `depth` groups, each with this repetition.
fn nested(depth: usize, repetition: u8) -> Vec<u8> {
    let mut footer = b"\x15\x02\x19\xfc".to_vec();
    let count = depth + 2;
    footer.extend([count as u8 | 0x80, (count >> 7) as u8 | 0x80, (count >> 14) as u8]);
    footer.extend([0x35, repetition * 2, 0x18, 1, b'g', 0x15, 2, 0].repeat(depth + 1));
    footer.extend(b"\x15\x02\x25\x02\x18\x01n\0\x16\0\x19\x0c\0");
    [b"PAR1", &footer[..], &(footer.len() as u32).to_le_bytes(), b"PAR1"].concat()
}

#[test]
fn a_schema_may_be_as_deep_as_the_limit_and_no_deeper() {
    assert_eq!(read(&nested(100, 1), json!({}))["_metadata"]["headers"][0], "g.".repeat(100) + "n");
    assert_eq!(failure(nested(200_000, 1)).kind(), ErrorKind::TooLarge);
}

#[test]
fn a_page_that_declares_gigabytes_is_refused_before_it_is_allocated() {
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY);
    let mut bytes = file_with(vec![("n", Arc::new(Int64Array::from(vec![1])))], properties);
    bytes.splice(7..8, [0xfe, 0xff, 0xff, 0xff, 0x0f]);
    assert_eq!(failure(bytes).kind(), ErrorKind::TooLarge);
}

#[test]
fn a_page_is_not_inflated_past_its_declared_size() {
    let properties = WriterProperties::builder().set_compression(Compression::GZIP(Default::default()));
    let mut bytes = file_with(vec![("n", Arc::new(Int64Array::from(vec![1, 2])))], properties);
    bytes[7] -= 2;
    let message = "row group 1: column \"n\", page at byte 4: it does not unpack to the size that it declares";
    assert_eq!(failure(bytes).message(), message);
}

#[test]
fn content_that_repeats_past_the_limit_is_refused() {
    let long_texts: ArrayRef = Arc::new(StringArray::from(vec!["x".repeat(2000); 2000]));
    let long_list = ListArray::from_iter_primitive::<Int32Type, _, _>([Some(vec![None; 200_000])]);
    let plain = WriterProperties::builder;
    let cases: [(ArrayRef, WriterPropertiesBuilder); 4] = [
        (long_texts.clone(), plain()),
        (long_texts, plain().set_dictionary_enabled(false).set_encoding(Encoding::DELTA_BYTE_ARRAY)),
        (Arc::new(long_list), plain()),
        (Arc::new(BooleanArray::new_null(1_048_577)), plain().set_data_page_row_count_limit(1 << 21)),
    ];
    for (array, properties) in cases {
        let mut limits = Limits::default();
        (limits.max_unpacked_size, limits.row_cap) = (1 << 20, 0);
        let read = Reader::new().limits(limits).read(file_with(vec![("x", array)], properties));
        assert_eq!(read.err().map(|error| error.kind()), Some(ErrorKind::TooLarge));
    }
}

#[test]
fn a_writers_own_field_in_the_footer_is_skipped() {
    let mut bytes = fixture("int96_nanoseconds");
    // Makes `encoding_stats`, a list, into field 15, which the format has as an integer.
    let list = bytes.windows(3).rposition(|bytes| bytes == b"\x29\x2c\x15").unwrap();
    bytes[list] = 0x49;
    assert_eq!(read(&bytes, json!({}))["_metadata"]["returnedRows"], 1);
}

#[test]
fn an_encrypted_file_is_refused_as_such() {
    let mut bytes = file(vec![("n", Arc::new(Int64Array::from(vec![1])))]);
    bytes[3] = b'E';
    assert_eq!(failure(bytes).kind(), ErrorKind::PasswordProtected);
}

#[test]
fn text_that_starts_like_the_mark_is_not_claimed() {
    assert_ne!(read(b"PAR1,PAR2\n1,2\n", json!({}))["_metadata"]["error"]["code"], "damaged");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 512, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn damage_gives_all_the_rows_or_an_error(place: prop::sample::Index, byte: u8) {
        let mut bytes = fixture("struct_list_decimal");
        *place.get_mut(&mut bytes) = byte;
        let answer = read(&bytes, json!({"skipEmptyRows": false}));
        prop_assert!(answer["result"].as_array().is_none_or(|rows| rows.len() == 2), "{answer}");
    }
}
