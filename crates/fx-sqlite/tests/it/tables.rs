use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::{check, code, database, read};

const MANY_PAGES: &str = "PRAGMA page_size = 512; CREATE TABLE t(id INTEGER PRIMARY KEY, note TEXT);
    WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c LIMIT 300) INSERT INTO t SELECT n, 'row ' || n FROM c";

#[test]
fn row_bounds_cut_inside_pages() {
    for choice in [json!({"sqliteTable": "t"}), json!({"sqliteQuery": "SELECT * FROM t"})] {
        let mut config = json!({"startRow": 100, "endRow": 250, "includeRowSource": true});
        config.as_object_mut().unwrap().extend(choice.as_object().unwrap().clone());
        let answer = check(&database(MANY_PAGES), config);
        assert_eq!(answer["result"][0], json!({"id": 100, "note": "row 100", "_sourceRow": 100}));
        assert_eq!(answer["_metadata"]["returnedRows"], 151);
        assert_eq!(answer["_metadata"]["sqlite"]["limit"], 250);
    }
}

#[test]
fn max_rows_counts_from_the_start_row() {
    let answer = read(&database(MANY_PAGES), json!({"startRow": 5, "maxRows": 2, "skipEmptyRows": false}));
    assert_eq!(answer["result"], json!([{"id": 5, "note": "row 5"}, {"id": 6, "note": "row 6"}]));
    assert_eq!(answer["_metadata"]["sqlite"]["statement"], "SELECT * FROM \"t\" LIMIT 6");
}

#[test]
fn an_empty_range_still_has_its_columns() {
    for (sql, config) in [("CREATE TABLE t(id, note)", json!({})), (MANY_PAGES, json!({"startRow": 999}))] {
        let answer = check(&database(sql), config);
        assert_eq!((&answer["result"], &answer["_metadata"]["headers"]), (&json!([]), &json!(["id", "note"])));
    }
}

#[test]
fn a_name_is_only_a_name() {
    let name = "x\"; DROP TABLE y; -- 'é";
    let quoted = name.replace('"', "\"\"");
    let bytes =
        database(&format!("CREATE TABLE \"{quoted}\"(rowid, b); INSERT INTO \"{quoted}\" VALUES (7, zeroblob(9000))"));
    assert_eq!(read(&bytes, json!({"sqliteTable": name}))["result"][0]["rowid"], 7);
}

#[test]
fn text_that_is_not_utf8_is_kept_and_reported() {
    let bytes = database("CREATE TABLE t(name TEXT); INSERT INTO t VALUES ('Öl'), (CAST(x'cce8f0' AS TEXT))");
    let answer = check(&bytes, json!({}));
    assert_eq!(answer["result"], json!([{"name": "Öl"}, {"name": "Ìèð"}]));
    assert!(answer["_metadata"]["warnings"][0].as_str().unwrap().contains("textEncoding"));
    let answer = read(&bytes, json!({"textEncoding": "windows-1251", "strict": true}));
    assert_eq!(answer["result"], json!([{"name": "Öl"}, {"name": "Мир"}]));
}

#[test]
fn a_utf16_database_reads_like_any_other() {
    for encoding in ["UTF-16le", "UTF-16be"] {
        let bytes = database(&format!(
            "PRAGMA encoding = '{encoding}'; CREATE TABLE größe(ü); INSERT INTO größe VALUES ('炉🔥')"
        ));
        assert_eq!(check(&bytes, json!({}))["result"], json!([{"ü": "炉🔥"}]));
    }
}

#[test]
fn text_mode_shows_values_as_stored() {
    let bytes = database("CREATE TABLE t(ok BOOLEAN, at DATETIME); INSERT INTO t VALUES (1, '2024-02-29 08:30')");
    assert_eq!(read(&bytes, json!({"valueTypes": "text"}))["result"], json!([{"ok": "1", "at": "2024-02-29 08:30"}]));
}

#[test]
fn the_tables_behind_a_virtual_one_do_not_rival_it() {
    let bytes = database("CREATE VIRTUAL TABLE notes USING fts5(body); INSERT INTO notes VALUES ('hot bearing')");
    let answer = check(&bytes, json!({}));
    assert_eq!(answer["result"], json!([{"body": "hot bearing"}]));
    assert_eq!(answer["_metadata"]["sqlite"]["tables"], json!(["notes"]));
}

#[test]
fn a_database_without_tables_is_empty() {
    assert_eq!(code(&read(&database("CREATE TABLE t(a); DROP TABLE t"), json!({}))), "emptyFile");
}

fn literal() -> impl Strategy<Value = String> {
    prop_oneof![
        Just("NULL".to_owned()),
        (any::<i64>(), 0..64_u32).prop_map(|(number, shift)| (number >> shift).to_string()),
        (-1e6..1e6_f64).prop_map(|number| format!("{number:?}")),
        "[a-zé 0-9]{0,12}".prop_map(|text| format!("'{text}'")),
        (440..500_usize).prop_map(|length| format!("'{}'", "x".repeat(length))),
        (0..1200_u32).prop_map(|length| format!("zeroblob({length})")),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    /// A table is read from its pages, and a query by SQLite.
    #[test]
    fn the_page_scanner_agrees_with_sqlite(
        key in prop::sample::select(&["INTEGER PRIMARY KEY", "INTEGER PRIMARY KEY DESC", "INT PRIMARY KEY", "INTEGER"][..]),
        types in prop::array::uniform2(prop::sample::select(&["", "REAL", "FLOATING POINT", "TEXT", "NUMERIC", "BOOLEAN"][..])),
        added in prop::sample::select(&["c", "c REAL DEFAULT 3", "c DEFAULT 'new'", "c AS (id + 1)"][..]),
        rows in prop::collection::btree_map(-(1_i64 << 60)..1 << 60, [literal(), literal()], 0..120),
    ) {
        let mut sql = format!("PRAGMA page_size = 512; CREATE TABLE t(a {}, id {key}, b {});", types[0], types[1]);
        for (index, (id, [a, b])) in rows.iter().enumerate() {
            if index == 40 {
                sql += &format!("ALTER TABLE t ADD COLUMN {added}; DELETE FROM t WHERE id % 3 = 0;");
            }
            sql += &format!("INSERT INTO t(a, id, b) VALUES ({a}, {id}, {b});");
        }
        let bytes = database(&sql);
        let (paged, queried) = (read(&bytes, json!({})), read(&bytes, json!({"sqliteQuery": "SELECT * FROM t"})));
        prop_assert_eq!(code(&paged), "no error");
        prop_assert_eq!(&paged["result"], &queried["result"]);
        prop_assert_eq!(&paged["_metadata"]["columnTypes"], &queried["_metadata"]["columnTypes"]);
    }

    #[test]
    fn damage_never_makes_a_parser_give_up(edits in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..20)) {
        let mut bytes = database(MANY_PAGES);
        for (place, byte) in edits {
            *place.get_mut(&mut bytes[512..]) = byte;
        }
        let answer = read(&bytes, json!({}));
        prop_assert!(matches!(code(&answer), "no error" | "damaged" | "tooLarge"), "{answer}");
        prop_assert!(!answer.to_string().contains("gave up"), "{answer}");
    }
}
