//! The engine, driven through a format that is too simple to have faults of its own.

mod bars;
mod encodings;
mod headers;
mod invariants;
mod library;
mod typing;

use serde_json::Value as Json;

/// Reads under every tuning, and prints the columns with their types and then the rows, a line each.
#[track_caller]
fn table(text: &str, config: &str) -> String {
    let envelope = fx_core::testing::check_format(text, config);
    let types = envelope["_metadata"]["types"].as_object().unwrap_or_else(|| panic!("the read failed: {envelope}"));
    let mut lines =
        vec![types.iter().map(|(name, kind)| format!("{name}:{}", kind.as_str().unwrap())).collect::<Vec<_>>()];
    let rows = envelope["result"].as_array().unwrap();
    lines.extend(rows.iter().map(|row| row.as_object().unwrap().values().map(Json::to_string).collect()));
    lines.iter().map(|line| line.join(" ")).collect::<Vec<_>>().join("\n")
}

fn metadata(bytes: impl AsRef<[u8]>, config: &str) -> Json {
    fx_core::testing::check_format(bytes, config)["_metadata"].take()
}

fn warnings(bytes: impl AsRef<[u8]>, config: &str) -> Vec<String> {
    serde_json::from_value(metadata(bytes, config)["warnings"].take()).unwrap_or_default()
}

fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
