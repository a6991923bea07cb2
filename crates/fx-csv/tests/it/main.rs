//! Text in, rows out: every test drives the public reader, writer or nodes.

mod delimiters;
mod fixed_width;
mod nodes;
mod properties;
mod quotes;
mod shapes;

use fx_csv as _;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value as Json;

/// The envelope of a read that was also checked for every way to cut the text into parts.
fn read(text: impl AsRef<[u8]>, config: &str) -> Json {
    fx_core::testing::check_format(text.as_ref(), config)
}

/// The names and then each row, with `¦` between values.
fn table(envelope: &Json) -> Vec<String> {
    let names = envelope["_metadata"]["headers"].as_array().unwrap_or_else(|| panic!("the read failed: {envelope}"));
    let show = |value: &Json| match value {
        Json::String(text) => text.clone(),
        Json::Null => String::new(),
        other => other.to_string(),
    };
    let join = |values: &mut dyn Iterator<Item = &Json>| values.map(show).collect::<Vec<_>>().join("¦");
    let rows = envelope["result"].as_array().unwrap().iter().map(|row| join(&mut row.as_object().unwrap().values()));
    std::iter::once(join(&mut names.iter())).chain(rows).collect()
}

fn warnings(envelope: &Json) -> String {
    envelope["_metadata"].get("warnings").map(Json::to_string).unwrap_or_default()
}

/// Asserts the rows of a read without a warning.
#[track_caller]
fn check(text: impl AsRef<[u8]>, config: &str, expected: &[&str]) {
    let envelope = read(text, config);
    assert_eq!(table(&envelope), expected);
    assert_eq!(warnings(&envelope), "");
}

/// Asserts the rows of a read, and that a warning holds `words`.
#[track_caller]
fn check_warned(text: impl AsRef<[u8]>, config: &str, expected: &[&str], words: &str) {
    let envelope = read(text, config);
    assert_eq!(table(&envelope), expected);
    assert!(warnings(&envelope).contains(words), "no {words:?} in {}", warnings(&envelope));
}

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/../../fixtures/text/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// A seeded run. `PROPTEST_CASES` makes it longer.
fn cases(count: u32) -> Config {
    let cases = if std::env::var_os("PROPTEST_CASES").is_some() { Config::default().cases } else { count };
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}
