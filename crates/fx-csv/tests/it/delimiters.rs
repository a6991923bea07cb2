use crate::{check, read};

#[track_caller]
fn check_delimiter(text: &str, config: &str, expected: &str) {
    assert_eq!(read(text, config)["_metadata"]["source"]["delimiter"], expected, "in {text:?}");
}

#[test]
fn a_title_has_no_vote() {
    check_delimiter("Report for A, B, C\nPart;Qty\nBolt;4\nNut;9\n", "{}", ";");
    check_delimiter("Stock, March\nPart;Kg\nBolt;1,5\nNut;2,5\n", "{}", ";");
    check_delimiter("Stock | March\nPart,Qty\nBolt,4\nNut,9\n", "{}", ",");
    check_delimiter("# rig 4; run 2\nPart\tQty\nBolt\t4\n", "{}", "\t");
    check_delimiter(&format!("{}Part|Qty\nBolt|4\nNut|9\n", "A line of notes\n".repeat(30)), "{}", "|");
}

#[test]
fn short_rows_with_lists_do_not_overrule_the_header() {
    check_delimiter("id,tags,note\n1,a|b|c|d\n2,e|f|g|h\n", "{}", ",");
    check_delimiter("Kind;Name;Units\nEuro, call\nYen, call\n", "{}", ";");
}

#[test]
fn nothing_inside_quotes_has_a_vote() {
    check_delimiter("Part,Qty,\"Size;w;h;d\"", "{}", ",");
}

#[test]
fn without_names_the_best_fit_wins() {
    check_delimiter("1,5;2,5;3,5\n4,5;5,5;6,5\n", "{}", ";");
    check_delimiter("7,Harbour,a|b|c|d|e\n8,Mill,f|g|h|i|j\n", "{}", ",");
    check_delimiter("x.jpg\t51,47,45\t87,88,86\ny.jpg\t37,25,24\t87,59,47\n", "{}", "\t");
}

#[test]
fn the_row_that_the_settings_name_votes() {
    let text = "a,b,c\n\"x\ny\";2,3\nPart;Qty\nBolt;4\n";
    check(text, r#"{"startRow": 3}"#, &["Part¦Qty", "Bolt¦4"]);
    check(text, r#"{"headerSearchText": "qty", "headerSearchMatch": "exact"}"#, &["Part¦Qty", "Bolt¦4"]);
}

#[test]
fn a_header_far_down_votes() {
    let text = format!("{}Part;Qty\nBolt;4\n", "one,two,three,four\n".repeat(5000));
    for config in [r#"{"startRow": 5001}"#, r#"{"headerSearchText": "Qty"}"#] {
        assert_eq!(crate::table(&fx_core::testing::envelope(text.as_bytes(), config)), ["Part¦Qty", "Bolt¦4"]);
    }
}

#[test]
fn rare_delimiters_need_plain_evidence() {
    for delimiter in ['~', '^', ':', '\u{1}', '\u{1f}', '§', ' '] {
        let text = "Part,Qty,Bin\nBolt,4,A\nNut,9,B\n".replace(',', &delimiter.to_string());
        check(text, "{}", &["Part¦Qty¦Bin", "Bolt¦4¦A", "Nut¦9¦B"]);
    }
}

#[test]
fn runs_of_spaces_part_numbers() {
    for config in ["{}", r#"{"delimiter": " "}"#] {
        check("x y\n 1  2.5 \n10 20\n100     3\n", config, &["x¦y", "1¦2.5", "10¦20", "100¦3"]);
    }
}

#[test]
fn one_column_stays_whole() {
    for text in [
        "Name\nSmith, Jo\nDoe, Al\n",
        "Kg\n1,5\n2,25\n",
        "Price\n$1,234.50\n$12.00\n",
        "Date of birth\n12 Jan 2024\n3 Feb 2020\n",
        "Order Created Date\n12 Jan 2024\n3 Feb 2020\n",
        "Created At\n2024-01-31 10:00\n2024-02-01 11:30:05\n",
        "Net Amount\n1 250,50\n2 300,00\n",
        "Duration min:sec\n10:00\n11:30\n",
        "Start\n12:30:00\n12:45:00\n",
        "Name\n\"Smith,Jo\"\n\"Doe,Al\"\n",
        "Tags\na;b\nc;d;e\nf\n",
    ] {
        check_delimiter(text, "{}", "none");
    }
    check("a,b\nc,d\n", r#"{"delimiter": "none"}"#, &["a,b", "c,d"]);
}

#[test]
fn rows_of_bare_delimiters_are_an_empty_file() {
    assert_eq!(fx_core::testing::envelope(b",,,\r\n,,,\r\n", "{}")["_metadata"]["error"]["code"], "emptyFile");
}

#[test]
fn a_sep_line_is_never_the_header() {
    for line in ["sep=;", "SEP=;", "\"sep=;\"", "sep=;;"] {
        let text = format!("{line}\r\nPart,kind;Qty\r\nBolt,hex;4\r\n");
        let config = r#"{"skipPreamble": false, "includeRowSource": true}"#;
        check(text, config, &["Part,kind¦Qty¦_sourceRow", "Bolt,hex¦4¦3"]);
    }
}

#[test]
fn bad_settings_are_config_errors() {
    for config in [r#"{"delimiter": "\n"}"#, r#"{"quote": "''"}"#, r#"{"delimiter": "'", "quote": "'"}"#] {
        assert_eq!(fx_core::testing::envelope(b"a,b\n", config)["_metadata"]["error"]["code"], "config");
    }
}
