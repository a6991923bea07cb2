//! Files that are cut short, malformed or past a limit.

use fx_core::{ErrorKind, Limits, Reader};

use crate::{failure, rows};

#[test]
fn damage_names_its_place() {
    assert_eq!(
        failure("[{\"a\":1},\n {\"é\":2,}]", "{}"),
        r#"damaged: line 2, column 9: the JSON is malformed: expected a key in double quotes, after "{\"é\":2,""#
    );
    assert_eq!(failure("[{\"a\":1},\n", "{}"), "damaged: line 2, column 1: the JSON is cut short");
}

#[test]
fn malformed_json_is_never_a_shorter_table() {
    for text in [
        r#"[{"a":1},]"#,
        r#"[{"a":1}{"a":2}]"#,
        r#"[{"a":1}] trailer"#,
        r#"[{"a":01}]"#,
        r#"[{"a":"C:\data"}]"#,
        r#"[{'a':1}]"#,
        r#"{a:1}"#,
        r#"{"rows":[{"a":1}]"#,
        r#"{"rows":[{"a":1}],"next":tru}"#,
        r#"[{"a":1}] /* open"#,
        "1,\"b\":2}\n{\"a\":1,\"b\":2}\n{\"a\":1,\"b\":2}\n",
        "[1,2,,3]",
        "[1,2",
        "{\"a\":1}\n{\"a\":\"cut\n{\"a\":3}\n",
        "{\"a\":1}\nstarted\n{\"a\":3}\n",
        "{\"a\":1}\n{\n\"a\":",
        "{\"a\":1}\r{\"a\":[\r{\"a\":3}\r",
        "{\n\"a\":1\n}\n{\"a\":",
        r#"{"a":1}{"a":"#,
    ] {
        assert!(failure(text, "{}").starts_with("damaged: line"), "{text}: {}", failure(text, "{}"));
    }
}

#[test]
fn half_a_last_line_is_damage_unless_it_is_the_footer() {
    let log = "{\"n\":1}\n{\"n\":2}\n{\"n\":3";
    assert!(failure(log, "{}").starts_with("damaged"));
    assert_eq!(rows(log, r#"{"skipFooterRows":1}"#), r#"[{"n":1},{"n":2}]"#);
}

#[test]
fn the_depth_limit_is_the_same_everywhere_and_can_be_raised() {
    let objects = |depth: usize| r#"{"a":"#.repeat(depth) + "1" + &"}".repeat(depth);
    let lists = |depth: usize| "[".repeat(depth) + &"]".repeat(depth);
    let shapes: [&dyn Fn(usize) -> String; 5] = [
        &objects,
        &lists,
        &|depth| format!("[{}]", objects(depth - 1)),
        &|depth| format!("{{}}\n{{\"a\":{}}}", lists(depth - 1)),
        &|depth| format!(r#"{{"rows":[{}]}}"#, objects(depth - 2)),
    ];
    let mut raised = Limits::default();
    raised.max_depth = 20_000;
    for shape in shapes {
        assert!(fx_core::read(shape(512).into_bytes()).is_ok());
        assert_eq!(fx_core::read(shape(513).into_bytes()).err().map(|error| error.kind()), Some(ErrorKind::TooLarge));
        assert!(Reader::new().limits(raised.clone()).read(shape(20_000).into_bytes()).is_ok());
    }
}

#[test]
fn a_record_that_never_ends_is_refused() {
    let mut limits = Limits::default();
    limits.max_value_size = 1000;
    for start in [r#"[{"a":""#, r#"{"a":""#] {
        let text = start.to_owned() + &"x".repeat(200_000);
        let read = Reader::new().limits(limits.clone()).part_size(4096).read(text.into_bytes());
        assert_eq!(read.err().map(|error| error.kind()), Some(ErrorKind::TooLarge));
    }
}
