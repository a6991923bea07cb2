//! The scanner against serde_json, the reader of record.

use fx_core::{ErrorKind, Reader};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Map, Value as Json};

/// Few keys, so that a guess at the next one is often right and often wrong. Some differ only past 16 bytes.
fn record() -> impl Strategy<Value = Json> {
    let key = || prop::sample::select(vec!["a", "ab", "é\"", "a long key that ends in 1", "a long key that ends in 2"]);
    let leaf = prop_oneof![
        Just(Json::Null),
        any::<bool>().prop_map(Json::from),
        any::<i32>().prop_map(|number| Json::from(f64::from(number) + 0.5)),
        any::<i32>().prop_map(Json::from),
        r#"x([a \n\\"é🔧]|\},\{|\]){0,20}"#.prop_map(Json::from),
    ];
    let object =
        move |value: BoxedStrategy<Json>| prop::collection::vec((key(), value), 1..5).prop_map(Json::from_iter);
    let value = leaf.prop_recursive(3, 16, 4, move |inner| {
        prop_oneof![prop::collection::vec(inner.clone(), 0..4).prop_map(Json::from), object(inner)]
    });
    object(value.boxed())
}

fn file() -> impl Strategy<Value = (Vec<Json>, String)> {
    (prop::collection::vec(record(), 2..12), 0..6).prop_map(|(records, layout)| {
        let list = Json::from(records.clone());
        let text = match layout {
            0 => list.to_string(),
            1 => format!("{list:#}"),
            2 => format!(r#"{{"count":1,"data":{{"items":{list:#}}},"tags":["x"]}}"#),
            3 => records.iter().map(|record| format!("{record}\n")).collect(),
            4 => records.iter().map(|record| format!("{record:#}\n")).collect(),
            _ => records.iter().map(Json::to_string).collect::<String>() + "\n",
        };
        (records, text)
    })
}

fn flatten(prefix: &str, object: &Json, row: &mut Map<String, Json>) {
    for (key, value) in object.as_object().unwrap() {
        let name = format!("{prefix}{key}");
        match value {
            Json::Null => {}
            Json::Object(_) => flatten(&format!("{name}."), value, row),
            Json::Array(_) => drop(row.insert(name, value.to_string().into())),
            _ => drop(row.insert(name, value.clone())),
        }
    }
}

fn filled_cells(rows: &[Json]) -> Vec<Map<String, Json>> {
    let cells = |row| {
        let mut cells = Map::new();
        flatten("", row, &mut cells);
        cells
    };
    rows.iter().map(cells).filter(|cells| !cells.is_empty()).collect()
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_value_arrives_wherever_the_parts_are_cut((records, text) in file(), part_size in 1..400usize) {
        let reader = Reader::new().set("trimWhitespace", false).part_size(part_size);
        let mut out = Vec::new();
        reader.read(text.into_bytes()).unwrap().write("json", &mut out).unwrap();
        let envelope: Json = serde_json::from_slice(&out).unwrap();
        prop_assert_eq!(filled_cells(envelope["result"].as_array().unwrap()), filled_cells(&records));
    }

    #[test]
    fn what_serde_json_refuses_is_damaged(
        (_, mut text) in file(),
        at: usize,
        typo in r#"[\[\]{}",:\\0e. \n-]?"#,
        part_size in 1..400usize,
    ) {
        // The first key and the last line end stay, or it might be no JSON at all, or a log in the making.
        let first = text.find(':').unwrap() + 1;
        let at = text.floor_char_boundary(first + at % (text.len() - first - 1));
        text.replace_range(at..text.ceil_char_boundary(at + 1), &typo);
        let is_json = serde_json::Deserializer::from_str(&text).into_iter::<serde::de::IgnoredAny>().all(|it| it.is_ok());
        let read = Reader::new().part_size(part_size).read(text.clone().into_bytes());
        let is_damaged = read.as_ref().is_err_and(|error| error.kind() == ErrorKind::Damaged);
        prop_assert!(if is_json { !is_damaged || text.starts_with('[') } else { read.is_err() }, "{}", text);
    }
}
