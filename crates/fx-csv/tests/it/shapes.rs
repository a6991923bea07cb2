use fx_core::testing::envelope;

use crate::{check, check_warned, fixture, read, table, warnings};

#[test]
fn printed_tables_lose_their_frames() {
    for name in ["fenced_markdown.md", "psql.txt", "mysql.txt", "sqlite_box.txt", "sqlcmd.txt", "sap_paged_list.txt"] {
        let envelope = read(fixture(name), "{}");
        assert_eq!(table(&envelope), ["Part¦Note¦Qty", "Bolt¦in|out¦4", "Nut¦flat¦9"], "in {name}");
        assert_eq!(warnings(&envelope), "", "in {name}");
    }
}

#[test]
fn markdown_needs_no_outer_bars_and_keeps_dashes_that_are_values() {
    check("Part | Bin\n--- | ---\nBolt | A\n", "{}", &["Part¦Bin", "Bolt¦A"]);
    check("| Part | Bin |\n|-|-|\n| Bolt | A |\n| --- | --- |\n", "{}", &["Part¦Bin", "Bolt¦A", "---¦---"]);
}

#[test]
fn a_rule_under_delimited_names_is_no_row() {
    check("Part,Qty\n----,---\nBolt,4\n\n(1 rows affected)\n", "{}", &["Part¦Qty", "Bolt¦4"]);
    check("Part,Bin\n--,--\nBolt,A\n", "{}", &["Part¦Bin", "--¦--", "Bolt¦A"]);
}

#[test]
fn a_code_fence_bounds_the_table() {
    check("```csv\nPart,Qty\nBolt,4\n```\n", "{}", &["Part¦Qty", "Bolt¦4"]);
    check_warned("```\nPart,Qty\nBolt,4\n```\nMore, on request.\n", "{}", &["Part¦Qty", "Bolt¦4"], "repairLines");
    check("Id,Answer\nA,\"Run\n```sh\nls\n```\n\"\n", "{}", &["Id¦Answer", "A¦Run\n```sh\nls\n```"]);
}

#[test]
fn a_table_inside_a_value_is_a_value() {
    let value = "Here:\n| a | b |\n|---|---|\n| 1 | 2 |";
    check(format!("Id,Answer\nA,\"{value}\"\n"), "{}", &["Id¦Answer", &format!("A¦{value}")]);
}

#[test]
fn lines_wrapped_in_quotes_are_unwrapped() {
    let expected = ["Part¦Note¦Qty", "Bolt¦long, thin¦4", "Nut¦flat¦9"];
    check(fixture("lines_wrapped_in_quotes.csv"), "{}", &expected);
    check("\"Part,Note,Qty\"\n\"Bolt,\"\"long, thin\"\",4\"\n\"Nut,flat,9\"\n", "{}", &expected);
    check("Part,Note,Qty\n\"Bolt,\"\"long, thin\"\",4\"\nNut,flat,9\n", "{}", &expected);
    check("\"Name, first\"\n\"Doe, Al\"\n", "{}", &["Name, first", "Doe, Al"]);
}

#[test]
fn lines_padded_with_another_delimiter_are_restored() {
    let text = "Part,Note,Qty;\n\"Bolt,\"\"long, thin\"\",4\";\nNut,flat; wide,9\n";
    for config in ["{}", r#"{"delimiter": ","}"#] {
        check(text, config, &["Part¦Note¦Qty", "Bolt¦long, thin¦4", "Nut¦flat; wide¦9"]);
    }
}

#[test]
fn the_first_of_two_markdown_tables_is_the_table() {
    let text = "| a | b | c |\n|---|---|---|\n| 1 | 2 | 3 |\n| 4 | 5 | 6 |\n\n\
                | d | e | f | g |\n|---|---|---|---|\n| 1 | 2 | 3 | 4 |\n| 5 | 6 | 7 | 8 |\n| 9 | 8 | 7 | 6 |\n";
    let envelope = read(text, "{}");
    assert_eq!(envelope["_metadata"]["headers"][0], "a");
    assert_ne!(warnings(&envelope), "");
}

#[test]
fn a_bare_line_feed_stays_in_its_value() {
    let expected = ["Part¦Note¦Qty", "Bolt¦long\nand thin¦4", "Nut¦flat¦9"];
    check_warned(fixture("bare_lf_in_crlf.csv"), "{}", &expected, "repairLines");
    check_warned("Part,Note\r\nBolt,a\nb\nc\r\n", "{}", &["Part¦Note", "Bolt¦a\nb\nc"], "repairLines");
    assert_eq!(table(&read(fixture("bare_lf_in_crlf.csv"), r#"{"repairLines": false}"#)).len(), 4);
    check("Part,Qty\r\nBolt,4\nNut,9\r\n", "{}", &["Part¦Qty", "Bolt¦4", "Nut¦9"]);
}

#[test]
fn a_half_written_last_line_warns() {
    assert!(warnings(&read(fixture("half_written_log.csv"), "{}")).contains("half written"));
    assert_eq!(warnings(&read(fixture("half_written_log.csv"), r#"{"skipFooterRows": 1}"#)), "");
}

#[test]
fn awkward_sizes_are_read_whole() {
    let stray = format!("Part,Note\n{}", "Bolt,\"open\n".repeat(20_000));
    assert_eq!(envelope(stray.as_bytes(), "{}")["_metadata"]["returnedRows"], 20_000);
    let blank = format!("{0}Part,Qty\nBolt,4\n{0}Nut,9\n", "\n".repeat(100_000));
    assert_eq!(table(&envelope(blank.as_bytes(), "{}")), ["Part¦Qty", "Bolt¦4", "Nut¦9"]);
    let wide = format!("{}a\n{}1\n", "a;".repeat(39_999), "1;".repeat(39_999));
    assert_eq!(envelope(wide.as_bytes(), "{}")["_metadata"]["headers"][39_999], "a_40000");
}
