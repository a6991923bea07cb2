//! Finding the records, and the columns they make.

use crate::{failure, read, rows, warnings};

const TWO: &str = r#"[{"n":1},{"n":2}]"#;

#[test]
fn records_may_follow_each_other_in_any_layout() {
    for text in [
        "{\"n\":1}{\"n\":2}",
        "{\n  \"n\": 1\n}\n{\n  \"n\": 2\n}\n",
        "{\"n\":1}\r{\"n\":2}\r",
        "\u{1e}{\"n\":1}\n\u{1e}{\"n\":2}\n",
        "\u{feff}{\"n\":1}\r\n\u{feff}{\"n\":2}\r\n",
        "\u{feff}\n[{\"n\":1}][]\n[{\"n\":2}]",
        "[{\"n\":1},null,{},{\"n\":2}]",
    ] {
        assert_eq!(rows(text, "{}"), TWO, "{text}");
    }
}

#[test]
fn comments_and_code_fences_around_the_values_are_no_data() {
    for text in [
        "// exported 2026-10-01\n[{\"n\":1},{\"n\":2}]",
        "```json\r\n{\"rows\":[{\"n\":1},{\"n\":2}]}\r\n```",
        "/* {\"n\":0}\n{\"n\":0} */\n{\"n\":1}\n# restarted }{\"n\":0}\n{\"n\":2} // last",
    ] {
        assert_eq!(rows(text, "{}"), TWO, "{text}");
    }
}

#[test]
fn lines_that_are_arrays_are_rows() {
    assert_eq!(
        rows("[1,{\"a\":2}]\n[3]\n", "{}"),
        r#"[{"_column_1":1,"_column_2.a":2},{"_column_1":3,"_column_2.a":null}]"#
    );
}

#[test]
fn lines_of_scalars_are_json_when_the_config_says_so() {
    assert_eq!(rows("12\n345\n\"x\"", r#"{"format":"json"}"#), r#"[{"value":12},{"value":345},{"value":"x"}]"#);
}

#[test]
fn text_in_brackets_is_not_claimed() {
    for text in
        ["[1],[2]\na,b", "[1]\t[2]\na\tb", "[2026-10-01 08:30] up\n", "{a}\n{b}\n", "{\"a\":1}\t5\n", "[10,20);5\n"]
    {
        let failure = failure(text, "{}");
        assert!(!failure.starts_with("none") && !failure.starts_with("damaged"), "{text}: {failure}");
    }
}

#[test]
fn the_end_of_a_long_document_counts() {
    let records = vec![r#"{"n":1}"#; 20_000].join(",");
    let read = |text: String| fx_core::read(text.into_bytes()).map(|dataset| dataset.metadata().total_rows);
    assert_eq!(read(format!(r#"{{"a":[{records}],"b":[2]}}"#)), Ok(20_000));
    assert_eq!(read(format!("{{\"a\":[{records}]}}\n{{\"a\":[]}}")), Ok(2));
    let error = read(format!(r#"{{"a":[{records}],"b":{{"c":[{{}}]}}}}"#)).unwrap_err();
    assert_eq!(error.message(), r#"the document holds several lists of records: "a", "b.c""#);
}

#[test]
fn one_late_accent_in_a_code_page_is_decoded() {
    let records = vec![format!(r#"{{"n":"{}"}}"#, "x".repeat(1000)); 1200].join(",");
    let bytes = [br#"{"rows":["#, records.as_bytes(), b",{\"n\":\"D\xfcse\"}]}"].concat();
    assert_eq!(fx_core::testing::envelope(bytes, "{}")["result"][1200]["n"], "Düse");
}

#[test]
fn columns_name_the_rows_beside_them() {
    let expected = r#"[{"tag":"P1","v":3,"_column_3":true}]"#;
    assert_eq!(rows(r#"{"data":[["P1",3,true]],"index":[0],"columns":["tag","v"]}"#, "{}"), expected);
    assert_eq!(rows(r#"{"columns":[{"name":"tag"},{"name":"v"}],"rows":[["P1",3,true]]}"#, "{}"), expected);
    let empty = read(r#"{"columns":["tag"],"rows":[]}"#, "{}");
    assert_eq!(empty["_metadata"]["headers"].to_string(), r#"["tag"]"#);
}

#[test]
fn pages_must_name_the_same_columns() {
    let (page, config) = (r#"{"columns":["a","b"],"data":[[1,2]]}"#, r#"{"recordPath":"data"}"#);
    assert_eq!(rows(&format!("{page}\n{page}"), config), r#"[{"a":1,"b":2},{"a":1,"b":2}]"#);
    let swapped = r#"{"columns":["b","a"],"data":[[2,1]]}"#;
    assert!(failure(&format!("{page}\n{swapped}"), config).starts_with("ambiguous"));
}

#[test]
fn an_empty_answer_has_no_rows() {
    assert_eq!(rows("[]", "{}"), "[]");
    assert_eq!(rows(r#"{"count":0,"items":[]}"#, "{}"), "[]");
    assert_eq!(rows(r#"{"count":0,"items":[]}"#, r#"{"recordPath":"$"}"#), r#"[{"count":0,"items":"[]"}]"#);
}

#[test]
fn a_record_path_may_pass_through_lists_and_dotted_keys() {
    let text = r#"[{"page":1},{"a.b":{"rows":[{"n":1},{"n":2}]}}]"#;
    for path in ["1.a.b.rows", "[1].a.b.rows", "$.1.a.b.rows"] {
        assert_eq!(rows(text, &format!(r#"{{"recordPath":"{path}"}}"#)), TWO, "{path}");
    }
    assert_eq!(rows(text, r#"{"recordPath":"0"}"#), r#"[{"page":1}]"#);
    assert!(failure(text, r#"{"recordPath":"0.page"}"#).starts_with("notFound"));
    assert!(failure(r#"{"data":{"rows":[{"n":1}]}}"#, r#"{"recordPath":"data"}"#).starts_with("notFound"));
}

#[test]
fn a_record_path_applies_to_each_line() {
    let (pages, config) =
        ("{\"rows\":[{\"n\":1}]}\n{\"error\":1}\n{\"rows\":[{\"n\":2}]}\n", r#"{"recordPath":"rows"}"#);
    assert_eq!(rows(pages, config), TWO);
    assert!(warnings(pages, config).contains("1 of the 3 values"));
}

#[test]
fn a_key_that_is_sometimes_an_object_keeps_only_columns_with_values() {
    assert_eq!(
        rows(r#"[{"a":null,"n":1},{"a":{},"n":2},{"a":{"b":3}}]"#, "{}"),
        r#"[{"n":1,"a.b":null},{"n":2,"a.b":null},{"n":null,"a.b":3}]"#
    );
    assert_eq!(rows(r#"[{"a":1},{"a":{"b":2}}]"#, "{}"), r#"[{"a":1,"a.b":null},{"a":null,"a.b":2}]"#);
    assert_eq!(rows(r#"[{"a":null,"b":null},{"a":{}}]"#, "{}"), r#"[{"b":null,"a":"{}"}]"#);
}

#[test]
fn a_repeated_key_loses_nothing() {
    let text = r#"[{"a":1,"\u0061":2,"a":3,"b":"x","b":null},{"a":4}]"#;
    let expected = r#"[{"a":3,"a_2":1,"a_3":2,"b":"x","b_2":null},{"a":4,"a_2":null,"a_3":null,"b":null,"b_2":null}]"#;
    assert_eq!(rows(text, "{}"), expected);
    assert!(warnings(text, "{}").contains("is repeated"));
}

#[test]
fn a_list_stays_json_without_nan() {
    let text = r#"[{"v": [ 1.10, NaN, "NaN", {"w": -Infinity} ]}]"#;
    assert_eq!(rows(text, "{}"), r#"[{"v":"[1.10,null,\"NaN\",{\"w\":null}]"}]"#);
    assert!(warnings(text, "{}").contains("NaN or Infinity"));
}

#[test]
fn text_mode_keeps_the_spelling_of_numbers() {
    assert_eq!(rows(r#"[{"a":1.10,"b":1E3}]"#, r#"{"valueTypes":"text"}"#), r#"[{"a":"1.10","b":"1E3"}]"#);
}
