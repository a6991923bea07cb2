//! `fx read`: its inputs, flags and exit codes.

use std::process::Stdio;

use serde_json::json;

use crate::scratch::{Outcome, STOCK, Scratch};

#[track_caller]
fn check(flags: &[&str], csv: &str) {
    assert_eq!(Scratch::with_stock().fx(&[&["read", "--to", "csv"], flags, &["stock.csv"]].concat()).text(), csv);
}

#[test]
fn short_forms_choose_and_rename_columns() {
    check(&["-n1", "-s", "Qty, A"], "Qty,Part\n4,Bolt\n");
    check(&["-n1", "--drop", "Due"], "Part,Qty\nBolt,4\n");
    check(&["-n1", "--rename", "Qty=Count"], "Part,Count,Due\nBolt,4,2024-02-29\n");
    check(&["-n1", "-r", "Qty=Count", "-s", "Count,Part"], "Count,Part\n4,Bolt\n");
}

#[test]
fn short_forms_filter_rows() {
    check(&["-sPart", "-w", "Qty>10"], "Part\nNut\nWasher\n");
    check(&["-sPart", "-w", "Qty>10", "-w", "Due!="], "Part\nWasher\n");
    check(&["-sPart", "-w", "Qty=4 || Part^=wa", "-i"], "Part\nBolt\nWasher\n");
}

#[test]
fn a_type_flag_replaces_only_that_column_of_the_config() {
    let config = r#"{"columnTypes": [{"column": "Qty", "type": "text"}, {"column": "Due", "type": "text"}]}"#;
    let answer = Scratch::with_stock().fx(&["read", "stock.csv", "-c", config, "-t", "Due=date:%d.%m.%Y"]).json();
    assert_eq!(answer["result"][0], json!({"Part": "Bolt", "Qty": "4", "Due": "2024-02-29"}));
}

#[test]
fn configs_add_up_and_a_rename_does_not_undo_one() {
    let only_part = r#"{"columnMode": "include", "columns": ["Part"], "maxRows": 2}"#;
    check(&["-c", only_part, "-c", r#"{"maxRows": 1}"#], "Part\nBolt\n");
    Scratch::with_stock().fx(&["read", "stock.csv", "-c", only_part, "-rPart=P"]).assert_fails(2, "already chooses");
}

#[test]
fn a_switch_does_not_swallow_the_file() {
    check(&["-n1", "-sPart", "--include-row-source"], "Part,_sourceRow\nBolt,2\n");
    check(&["-n1", "-sPart", "--include-row-source", "false"], "Part\nBolt\n");
}

#[test]
fn a_list_of_texts_takes_commas_or_json() {
    for list in ["Nut,Washer", r#"["Nut", "Washer"]"#] {
        check(&["-xDue", "--null-values", list], "Part,Qty\nBolt,4\n,12\n,250\n");
    }
}

#[test]
fn bad_usage_is_exit_2_and_names_the_cause() {
    let scratch = Scratch::with_stock();
    for (flag, says) in [
        ("--header-row=2", "--header-rows"),
        ("--header-rows=two", r#"--header-rows: "two" is not a number"#),
        ("--where=Qty", "is not a condition"),
        ("--type=Qty=money", "money"),
        ("--to=yaml", "use one of: "),
        ("--timeout=0", "above 0"),
        ("--config=stock.csv", "-c @stock.csv"),
        ("--config=@absent.json", "absent.json"),
    ] {
        scratch.fx(&["read", "stock.csv", flag]).assert_fails(2, says);
    }
    assert_eq!(scratch.fx(&["read", "stock.csv", "--bogus", "--to", "json"]).error_code(), "config");
}

#[test]
fn standard_input_is_read_with_or_without_a_dash() {
    let scratch = Scratch::with_stock();
    for script in ["fx read - < stock.csv", "cat stock.csv | fx read"] {
        assert_eq!(scratch.shell(script).json()["_metadata"]["returnedRows"], 3);
    }
}

#[test]
fn files_of_different_formats_are_joined_by_name() {
    let scratch = Scratch::with_stock();
    scratch.write("more.json", r#"[{"Qty": 7, "Part": "Pin"}]"#);
    let joined = scratch.fx(&["read", "stock.csv", "more.json", "-w", "Qty<10", "--to", "csv"]);
    assert_eq!(joined.text(), "Part,Qty,Due,_file\nBolt,4,2024-02-29,stock.csv\nPin,7,,more.json\n");
}

#[test]
fn more_files_are_read_than_may_be_open_at_once() {
    let scratch = Scratch::new();
    (0..200).for_each(|index| scratch.write(&format!("{index}.csv"), STOCK));
    assert_eq!(scratch.shell("ulimit -n 32; fx read *.csv - --to ndjson < 0.csv").text().lines().count(), 603);
}

#[test]
fn warnings_and_ignored_settings_go_to_standard_error() {
    let scratch = Scratch::new();
    scratch.write("a.csv", "Part;Qty\nBolt;1.250\n");
    let outcome = scratch.fx(&["read", "a.csv", "--sheet-name", "2024", "--to", "ndjson"]);
    assert_eq!(outcome.text(), "{\"Part\":\"Bolt\",\"Qty\":1250}\n");
    assert!(
        outcome.stderr.starts_with("warning: ") && outcome.stderr.contains("\nnote: sheetName is ignored"),
        "{outcome:?}"
    );
}

#[test]
fn limits_are_flags() {
    let scratch = Scratch::with_stock();
    assert_eq!(scratch.fx(&["read", "stock.csv", "--max-columns", "2"]).error_code(), "tooLarge");
    let capped = scratch.fx(&["read", "stock.csv", "--row-cap", "2", "--max-file-size", "1KiB", "--threads", "1"]);
    assert_eq!(capped.json()["_metadata"]["truncatedAtRows"], 2);
}

#[test]
fn the_time_limit_ends_a_wait_for_input() {
    let scratch = Scratch::new();
    let mut child = scratch.command(&["read", "-", "--timeout", "0.01"]).stdin(Stdio::piped()).spawn().unwrap();
    let _silent_pipe = child.stdin.take();
    let outcome = Outcome::from(child.wait_with_output().unwrap());
    assert_eq!((outcome.code, outcome.error_code()), (Some(1), json!("timeout")));
}
