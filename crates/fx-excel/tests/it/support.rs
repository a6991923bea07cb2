use fx_core::testing::{check_format, envelope};
use serde_json::Value as Json;

/// Every cell, under `_column_N`.
pub const NO_HEADER: &str = r#"{"hasHeaders": false, "trimWhitespace": false}"#;

pub fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/../../fixtures/workbooks/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// The rows, after checking that they do not depend on how the file is divided.
#[track_caller]
pub fn rows(bytes: &[u8], config: &str) -> Json {
    let mut envelope = check_format(bytes, config);
    assert_eq!(envelope["_metadata"]["success"], true, "{envelope}");
    envelope["result"].take()
}

/// The values of the first row, in the order of their columns.
#[track_caller]
pub fn first_row(bytes: &[u8], config: &str) -> Json {
    rows(bytes, config)[0].as_object().unwrap().values().cloned().collect()
}

/// The error of a read, as `code: message`.
#[track_caller]
pub fn failure(bytes: &[u8], config: &str) -> String {
    let envelope = envelope(bytes, config);
    let field = |name: &str| envelope["_metadata"]["error"][name].as_str().unwrap_or_else(|| panic!("{envelope}"));
    format!("{}: {}", field("code"), field("message"))
}

pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
