use fx_core::ErrorKind;
use fx_core::node::Node;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value as Json, json};

use crate::cases;

fn run(node_type: &str, config: &Json, payload: &Json) -> Result<Json, ErrorKind> {
    let answer = Node::new(node_type, config).and_then(|node| node.answer(payload.to_string()));
    answer.map(|answer| serde_json::from_str(&answer).unwrap()).map_err(|error| error.kind())
}

fn process(direction: &str, delimiter: char, has_header: bool, input: Json) -> Result<Json, ErrorKind> {
    let config = json!({
        "direction": direction, "inputKey": "in", "outputKey": "out",
        "delimiter": delimiter, "hasHeader": has_header, "escapeFormulas": false,
    });
    run("CsvProcessor", &config, &json!({"in": input})).map(|answer| answer["out"].clone())
}

fn objects(rows: &[Vec<String>]) -> Json {
    let object = |row: &Vec<String>| ["a", "b c", "d,e"].into_iter().zip(row.clone()).collect::<Json>();
    rows.iter().map(object).collect()
}

#[test]
fn serialize_keeps_keys_that_only_later_rows_have() {
    let written = process("serialize", ',', true, json!([{"a": 1}, {"b": [1, 2], "a": null}]));
    assert_eq!(written, Ok(json!("a,b\n1,\n,\"[1,2]\"\n")));
}

#[test]
fn rows_of_another_shape_are_refused() {
    for rows in [json!("a,b"), json!([1]), json!([["a"], {"b": 1}])] {
        assert_eq!(process("serialize", ',', false, rows), Err(ErrorKind::Input));
    }
    assert_eq!(run("flatfile.create", &json!({}), &json!({"Items": [{"a": 1}, 2]})), Err(ErrorKind::Input));
}

#[test]
fn parse_skips_the_mark_and_blank_lines() {
    assert_eq!(process("parse", ',', true, json!("\u{feff} a ,\n\n1,\n\n")), Ok(json!([{"a": "1"}])));
}

#[test]
fn flat_files_say_what_they_could_not_do() {
    let answer = run("flatfile.create", &json!({}), &json!({"Items": [{"a": 1}, {"late": 2}]})).unwrap();
    assert_eq!(answer["Warnings"], json!(["the first item lacks these properties, so they were left out: \"late\""]));
    let answer = run("flatfile.parse", &json!({}), &json!({"Document": "a\r\n\"x\r\ny\r\n"})).unwrap();
    assert_eq!(answer["Rows"], json!([{"a": "\"x"}, {"a": "y"}]));
    assert!(answer["Warnings"][0].as_str().unwrap().starts_with("row 2: a quote"));
}

#[test]
fn flat_files_refuse_what_would_not_read_back() {
    assert_eq!(run("flatfile.parse", &json!({"RowDelimiter": ",,"}), &json!({})), Err(ErrorKind::Config));
    let items = json!({"Items": [{"a": "x\ny"}]});
    assert_eq!(run("flatfile.create", &json!({"ColumnWidths": "5"}), &items), Err(ErrorKind::Input));
    assert_eq!(run("flatfile.create", &json!({"ColumnWidths": "4000000000"}), &items), Err(ErrorKind::TooLarge));
}

proptest! {
    #![proptest_config(cases(200))]

    #[test]
    fn csv_reads_back(
        rows in vec(vec("[a é§,;\t\"\r\n'=\\\\]{0,6}", 1..4), 0..5),
        delimiter in select(&[',', ';', '\t', ' ', '§'][..]),
    ) {
        let text = process("serialize", delimiter, false, json!(rows)).unwrap();
        prop_assert_eq!(process("parse", delimiter, false, text), Ok(json!(rows)));
    }

    #[test]
    fn csv_with_a_header_reads_back(rows in vec(vec("[a ,\"\r\n]{0,6}", 3), 0..5)) {
        let text = process("serialize", ',', true, objects(&rows)).unwrap();
        prop_assert_eq!(process("parse", ',', true, text), Ok(objects(&rows)));
    }

    #[test]
    fn flat_files_read_back(
        rows in (1..4_usize).prop_flat_map(|width| vec(vec("[a |~;,é§\"\r\n]{0,6}", width), 0..5)),
        column in select(&[",", "||", "|~|", ";", "§", " | "][..]),
        row in select(&["\\r\\n", "\\n", "~~", ";\\n", "é"][..]),
    ) {
        let options = json!({"ColumnDelimiter": column, "RowDelimiter": row, "EscapeFormulas": false});
        let document = run("flatfile.create", &options, &json!({"Items": objects(&rows)})).unwrap();
        prop_assert_eq!(run("flatfile.parse", &options, &document), Ok(json!({"Rows": objects(&rows)})));
    }

    #[test]
    fn fixed_width_files_read_back(rows in vec(vec("|[a,\"部]([a 部]{0,2}a)?", 3), 0..5)) {
        let options = json!({"ColumnWidths": "4,5,4"});
        let document = run("flatfile.create", &options, &json!({"Items": objects(&rows)})).unwrap();
        prop_assert_eq!(run("flatfile.parse", &options, &document), Ok(json!({"Rows": objects(&rows)})));
    }
}
