use std::time::Duration;

use fx_core::{CancelToken, ErrorKind, Limits, Reader};
use fx_sqlite::Settings;
use serde_json::{Value, json};

use crate::{check, code, database, read};

const TABLE: &str = "CREATE TABLE t(n); INSERT INTO t VALUES (1), (2), (3);";
const COUNT_FOREVER: &str = "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c)";

fn query(sql: &str) -> Value {
    read(&database(TABLE), json!({"sqliteQuery": sql}))
}

fn failure(reader: Reader, sql: &str) -> ErrorKind {
    reader.with(Settings::default().query(sql)).read(database(TABLE)).err().unwrap().kind()
}

#[test]
fn a_select_may_end_in_any_way() {
    for end in ["", ";", " ; ;", "; -- done", " -- done;", " /* open", "; /* done */", "\n"] {
        assert_eq!(query(&format!("SELECT max(n) AS m FROM t{end}"))["result"], json!([{"m": 3}]), "{end}");
    }
}

#[test]
fn nothing_but_one_select_runs() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("made.db").display().to_string();
    let others = [
        format!("VACUUM INTO '{path}'"),
        format!("ATTACH '{path}' AS other"),
        format!("SELECT load_extension('{path}')"),
        "SELECT 1;".repeat(11_000),
        "SELECT 1;".repeat(200_000),
    ];
    let short = [
        "EXPLAIN SELECT 1",
        "BEGIN",
        "REINDEX",
        "SELECT 1; PRAGMA query_only = 0",
        "SELECT ?",
        "-- none",
        "SELECT 1) --",
    ];
    for sql in others.iter().map(String::as_str).chain(short) {
        assert_eq!(code(&query(sql)), "queryRefused", "{sql:.60}");
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn virtual_tables_and_table_functions_can_be_queried() {
    let bytes = database(
        "CREATE VIRTUAL TABLE notes USING fts5(body); INSERT INTO notes VALUES ('hot bearing');
         CREATE VIRTUAL TABLE old USING fts4(body); INSERT INTO old VALUES ('cold');
         CREATE VIRTUAL TABLE boxes USING rtree(id, low, high); INSERT INTO boxes VALUES (4, 1, 2)",
    );
    let sql = "SELECT notes.body, old.body AS b, boxes.id, value FROM notes('hot'), old, boxes, json_each('[9]')";
    assert_eq!(
        read(&bytes, json!({"sqliteQuery": sql}))["result"],
        json!([{"body": "hot bearing", "b": "cold", "id": 4, "value": 9}])
    );
}

#[test]
fn math_functions_answer_as_sqlite_documents() {
    let sql = "SELECT floor(-1.5) a, ceil(9007199254740993) b, sqrt('16') c, pow(2, 3) d, ln(0) e, sqrt('x') f";
    assert_eq!(
        query(sql)["result"],
        json!([{"a": -2, "b": 9_007_199_254_740_993_i64, "c": 4, "d": 8, "e": null, "f": null}])
    );
}

#[test]
fn a_misspelt_name_in_double_quotes_warns() {
    let answer = query(r#"SELECT "m" AS a FROM t LIMIT 1"#);
    assert_eq!(answer["result"], json!([{"a": "m"}]));
    assert!(answer["_metadata"]["warnings"][0].as_str().unwrap().contains(r#""m""#));
    assert!(query(r#"SELECT "n" FROM t"#)["_metadata"]["warnings"][0].is_null());
}

#[test]
fn a_programs_own_collation_does_not_stop_a_select() {
    let mut bytes = database("CREATE TABLE t(a TEXT COLLATE NOCASE); INSERT INTO t VALUES ('x'), ('y'), ('z')");
    let place = bytes.windows(6).position(|name| name == b"NOCASE").unwrap();
    bytes[place..place + 6].copy_from_slice(b"CUSTOM");
    let answer = read(&bytes, json!({"sqliteQuery": "SELECT * FROM t", "endRow": 2}));
    assert_eq!(answer["result"], json!([{"a": "x"}, {"a": "y"}]));
}

#[test]
fn a_query_runs_once_however_often_it_is_scanned() {
    let reader = Reader::new().memory_budget(0).with(Settings::default().query("SELECT random() FROM t"));
    let dataset = reader.read(database(TABLE)).unwrap();
    let [mut first, mut second] = [Vec::new(), Vec::new()];
    dataset.write("ndjson", &mut first).unwrap();
    dataset.write("ndjson", &mut second).unwrap();
    assert_eq!(first, second);
    check(&database(TABLE), json!({"sqliteQuery": "SELECT n, n / 2.0, 'x' || n FROM t"}));
}

#[test]
fn an_endless_query_stops_at_the_deadline_or_on_cancel() {
    let sql = format!("{COUNT_FOREVER} SELECT max(n) FROM c");
    assert_eq!(failure(Reader::new().timeout(Duration::from_millis(50)), &sql), ErrorKind::Timeout);
    let token = CancelToken::new();
    let reader = Reader::new().cancel(token.clone());
    let read = std::thread::spawn(move || failure(reader, &sql));
    token.cancel();
    assert_eq!(read.join().unwrap(), ErrorKind::Timeout);
}

#[test]
fn sql_cannot_make_unbounded_values_or_rows() {
    let mut limits = Limits::default();
    (limits.max_value_size, limits.max_unpacked_size, limits.row_cap) = (1 << 20, 32 << 20, 0);
    let makers = [
        "SELECT zeroblob(2000000)".to_owned(),
        format!("{COUNT_FOREVER} SELECT zeroblob(100000) FROM c"),
        format!("{COUNT_FOREVER} SELECT n, hex(zeroblob(100000 + n % 2)) FROM c ORDER BY -n"),
    ];
    for sql in makers {
        assert_eq!(failure(Reader::new().limits(limits.clone()), &sql), ErrorKind::TooLarge, "{sql}");
    }
}
