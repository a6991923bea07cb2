//! `inspect`, `pin`, `formats`, `schema`, `completions` and the help.

use std::process::Stdio;

use serde_json::json;

use crate::scratch::{Outcome, Scratch, repository};

#[track_caller]
fn assert_holds(text: &str, wanted: &[&str]) {
    for wanted in wanted {
        assert!(text.contains(wanted), "{wanted:?} is not in:\n{text}");
    }
}

#[test]
fn inspect_shows_columns_and_the_flag_of_each_decision() {
    let scratch = Scratch::with_stock();
    let shown = scratch.fx(&["inspect", "stock.csv"]);
    assert_holds(shown.text(), &["Due   date    1 null   2024-02-29", "--delimiter ';'", "--text-encoding utf-8"]);
    let answer = scratch.fx(&["inspect", "--json", "stock.csv"]).json();
    assert_eq!(answer["columns"][1], json!({"name": "Qty", "type": "number", "nulls": 0, "example": 4}));
    assert_eq!(answer["source"]["detectedFormat"], "delimited");
}

#[test]
fn inspect_lists_tables_that_a_read_would_have_to_choose_from() {
    let database = repository("fixtures/cases/files/two-tables.db");
    let shown = Scratch::new().fx(&["inspect", database.to_str().unwrap()]);
    assert_eq!(shown.text().matches("--sqlite-table ").count(), 2, "{shown:#?}");
}

#[test]
fn a_pinned_config_reads_the_next_file_or_names_the_drift() {
    let scratch = Scratch::with_stock();
    scratch.write("feed.json", scratch.fx(&["pin", "stock.csv"]).text());
    let read = |content: &str| {
        scratch.write("next.csv", content);
        scratch.fx(&["read", "next.csv", "-c", "@feed.json", "--to", "ndjson"])
    };
    assert_eq!(read("Part;Qty;Due\n17;1;02.03.2024\n").text(), "{\"Part\":\"17\",\"Qty\":1,\"Due\":\"2024-03-02\"}\n");
    assert!(read("Part;Qty;Due\n\"a \\\"B\\\"\";1;\n").text().starts_with(r#"{"Part":"a \"B\"","#));
    read("Part;Count;Due\nPin;1;02.03.2024\n").assert_fails(1, "Qty");
    read("Part;Qty;Due\nPin;many;02.03.2024\n").assert_fails(1, "many");
}

#[test]
fn a_timeout_ends_a_command_that_waits_for_its_input() {
    let scratch = Scratch::new();
    for name in ["inspect", "pin"] {
        let mut child = scratch.command(&[name, "-", "--timeout", "0.05"]).stdin(Stdio::piped()).spawn().unwrap();
        let _held_open = child.stdin.take();
        Outcome::from(child.wait_with_output().unwrap()).assert_fails(1, "--timeout");
    }
}

#[test]
fn inspect_answers_bad_usage_in_json() {
    assert_eq!(Scratch::new().fx(&["inspect", "--json", "--nothing"]).error_code(), "config");
}

#[test]
fn formats_lists_readers_writers_and_nodes() {
    let shown = Scratch::new().fx(&["formats"]);
    assert_holds(shown.text(), &["  xlsb ", "--format sqlite", "  arrow ", "  table ", "  flatfile.parse "]);
    assert!(!shown.text().contains("Built without"));
}

#[test]
fn schema_covers_the_settings_and_each_node() {
    let scratch = Scratch::new();
    let settings = scratch.fx(&["schema"]).json();
    assert_eq!(settings["properties"]["headerRows"]["default"], 1);
    assert!(settings["properties"]["sqliteQuery"]["description"].is_string());
    assert!(scratch.fx(&["schema", "transform.extract.html"]).json()["properties"]["selectors"].is_object());
    scratch.fx(&["schema", "nothing"]).assert_fails(2, "CsvProcessor");
}

#[test]
fn completions_know_the_settings_and_their_values() {
    for shell in ["bash", "zsh", "fish"] {
        assert_holds(Scratch::new().fx(&["completions", shell]).text(), &["skip-footer-rows", "decimalComma"]);
    }
}

#[test]
fn help_is_grouped_by_topic_with_examples() {
    let scratch = Scratch::new();
    let help = scratch.fx(&["read", "--help"]);
    assert_holds(help.text(), &["\nHeader:\n", "--header-rows <N>", "\nLimits:\n", "64GiB", "\nExamples:\n"]);
    assert_holds(scratch.fx(&["--version"]).text(), &[env!("CARGO_PKG_VERSION")]);
    scratch.fx(&["raed"]).assert_fails(2, "read");
    Scratch::with_stock().fx(&["stock.csv"]).assert_fails(2, "try fx read stock.csv");
}
