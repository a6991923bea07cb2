//! `run`, `select` and `upgrade`. What each node does is in `fixtures/cases`.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value as Json, json};

use crate::scratch::Scratch;

const FILE_NODE: &str = r#"{"type": "transform.extract.file", "config": {}}"#;

#[test]
fn a_worker_answers_each_line_at_once_and_outlives_bad_ones() {
    let scratch = Scratch::new();
    let args = ["run", FILE_NODE, "--lines", "--max-file-size", "100"];
    let mut worker = scratch.command(&args).stdin(Stdio::piped()).spawn().unwrap();
    let (mut payloads, mut answers) =
        (worker.stdin.take().unwrap(), BufReader::new(worker.stdout.take().unwrap()).lines());
    let mut ask = |payload: &str| {
        writeln!(payloads, "{payload}").unwrap();
        serde_json::from_str::<Json>(&answers.next().unwrap().unwrap()).unwrap()
    };
    for (payload, code) in [("{not json", "input"), ("", "input"), (&"x".repeat(2 << 20), "tooLarge")] {
        assert_eq!(ask(payload)["_metadata"]["error"]["code"], code);
        assert_eq!(ask(r#"{"result": "Part,Qty\nBolt,4\n"}"#)["result"], json!([{"Part": "Bolt", "Qty": 4}]));
    }
    drop(payloads);
    assert!(worker.wait().unwrap().success());
}

#[test]
fn a_failed_run_answers_with_the_error_envelope() {
    let scratch = Scratch::new();
    for (args, exit, code) in [
        (&["run", "absent.json"][..], 2, "config"),
        (&["run"], 2, "config"),
        (&["run", FILE_NODE, "--node", "HTTP"], 2, "config"),
        (&["run", FILE_NODE, "absent.json"], 1, "io"),
        (&["run", FILE_NODE, "--timeout", "0.000000001"], 1, "timeout"),
    ] {
        let outcome = scratch.fx(args);
        assert_eq!((outcome.code, outcome.error_code()), (Some(exit), json!(code)), "{args:?}");
    }
}

#[test]
fn select_takes_css_xpath_attributes_and_all_matches() {
    let scratch = Scratch::new();
    scratch
        .write("a.html", b"<meta charset=windows-1250><p>\xa3\xf3d\x9f <b>1</b></p><a href=x@y>A</a><a href=/b>B</a>");
    let fields = ["p=p::html", "links[]=a@href", "mail=a[href='x@y']", "last=(//a)[2]/@href", "count=xpath:count(//a)"];
    assert_eq!(
        scratch.fx(&[&["select", "a.html"][..], &fields].concat()).json()["result"],
        json!({"p": "Łódź <b>1</b>", "links": ["x@y", "/b"], "mail": "A", "last": "/b", "count": "2"})
    );
}

#[test]
fn select_takes_a_config_and_refuses_a_bad_selector_before_reading() {
    let scratch = Scratch::new();
    scratch.write("a.html", "<p>Ready</p>");
    let config = r#"{"emptyMatch": "skip", "selectors": [{"name": "state", "cssSelector": "p"}]}"#;
    assert_eq!(scratch.fx(&["select", "a.html", "-c", config, "gone=i"]).json()["result"], json!({"state": "Ready"}));
    for field in ["a=p[", "a[href=x]"] {
        assert_eq!(scratch.fx(&["select", "absent.html", field]).error_code(), "config");
    }
}

#[test]
fn an_upgraded_node_gives_text_as_before() {
    let scratch = Scratch::new();
    scratch.write("node.json", scratch.fx(&["upgrade", FILE_NODE]).json()["node"].to_string());
    scratch.write("payload.json", r#"{"result": "Part,Qty\nBolt,4\n"}"#);
    assert_eq!(
        scratch.fx(&["run", "node.json", "payload.json"]).json()["result"],
        json!([{"Part": "Bolt", "Qty": "4"}])
    );
}
