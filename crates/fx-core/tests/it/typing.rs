use crate::{metadata, table, warnings};

fn column(values: &[&str], config: &str) -> String {
    table(&format!("v\n{}\n", values.join("\n")), config).replace('\n', " ")
}

#[test]
fn other_spellings_give_the_same_values() {
    let columns: [(&[&str], &str); 9] = [
        (&["１２", "－３．５"], "v:number 12 -3.5"),
        (&["1 234.5", "12\u{a0}000"], "v:number 1234.5 12000"),
        (&[".5", "-.25", "1.500000000000000000"], "v:number 0.5 -0.25 1.5"),
        (&["31. 1. 2024", "1. 2. 2024"], r#"v:date "2024-01-31" "2024-02-01""#),
        (&["31JAN2024", "September 5 2024", "2024-Mar-07"], r#"v:date "2024-01-31" "2024-09-05" "2024-03-07""#),
        (&["1/31/2024, 2:05:09\u{202f}PM"], r#"v:datetime "2024-01-31T14:05:09Z""#),
        (
            &["2024-01-31 08:30:00 +0130", "2024-01-31 08:30 UTC"],
            r#"v:datetime "2024-01-31T07:00:00Z" "2024-01-31T08:30:00Z""#,
        ),
        (&["31.12.2024 24:00:00"], r#"v:datetime "2025-01-01T00:00:00Z""#),
        (&["00.00.0000", "00.00.0000"], "v:empty null null"),
    ];
    for (values, expected) in columns {
        assert_eq!(column(values, "{}"), expected);
    }
}

#[test]
fn what_a_type_would_change_stays_text() {
    for values in [
        &["1e+999", "2"][..],
        &["1e-999", "2"],
        &["2024-01-31 08:30:00.1234567891"],
        &["1.2.10", "1.3.11"],
        &["24:00:00"],
    ] {
        assert!(column(values, "{}").starts_with("v:text"), "{values:?}");
    }
}

#[test]
fn nanoseconds_and_far_years_share_a_column_unchanged() {
    let values = ["2024-01-31T08:30:00.000000007Z", "9999-12-31T00:00:00Z"];
    assert_eq!(column(&values, "{}"), format!("v:datetime {:?} {:?}", values[0], values[1]));
}

#[test]
fn a_set_type_drops_nothing_but_midnight() {
    let as_date = r#"{"columnTypes": [{"column": "v", "type": "date"}]}"#;
    assert_eq!(
        column(&["2024-01-31 00:00:00", "2024-02-01 08:30"], as_date),
        r#"v:mixed "2024-01-31" "2024-02-01 08:30""#
    );
    let as_number = r#"{"columnTypes": [{"column": "v", "type": "number"}]}"#;
    assert_eq!(column(&["-$5", "($1,200.50)", "EUR 3", "12 kg"], as_number), r#"v:mixed -5 -1200.5 3 "12 kg""#);
    assert_eq!(column(&["9007199254740993", "0.5"], as_number), "v:number 9007199254740993 0.5");
}

#[test]
fn a_column_with_a_stray_word_still_proves_the_format_of_the_file() {
    let file = "a|b|c|d\n1,5|1.250|01/13/2024|01/02/2024\n2,5|2.250|01/14/2024|\n3,75||01/15/2024|\nlost||open|\n";
    assert_eq!(table(file, "{}").lines().nth(1), Some(r#""1,5" 1250 "01/13/2024" "2024-01-02""#));
}

#[test]
fn a_warning_names_the_first_value_in_the_way() {
    let expected = "Column \"v\" stays text because \"2.5\" in row 3 is no number like the others; set its type in columnTypes, or list the value in nullValues.";
    assert_eq!(warnings("v\n1,5\n2.5\n3,25\nlost\n", "{}"), [expected]);
    assert!(warnings("v\n28.02.25\n14.03.25\n", "{}")[0].contains("%d.%m.%y"));
}

#[cfg(feature = "time-zones")]
#[test]
fn a_clock_change_warns_and_the_last_day_has_an_offset() {
    let berlin = r#"{"sourceTimeZone": "Europe/Berlin"}"#;
    assert!(warnings("v\n2025-10-26 02:30:00\n", berlin)[0].contains("sourceTimeZone"));
    assert_eq!(column(&["9999-12-31 12:00:00"], berlin), r#"v:datetime "9999-12-31T11:00:00Z""#);
}

#[test]
fn a_pattern_is_checked_before_the_read() {
    for (kind, pattern) in [("date", "%d.%m"), ("date", "%!"), ("time", "%Y%m%d"), ("number", "%Y")] {
        let config = format!(r#"{{"columnTypes": [{{"column": "v", "type": "{kind}", "pattern": "{pattern}"}}]}}"#);
        assert_eq!(metadata("", &config)["error"]["code"], "config", "{pattern}");
    }
}
