//! JSON files through the whole reader.

mod damage;
mod file_node;
mod oracle;
mod records;

use fx_core::testing;
use fx_json as _;
use serde_json::Value as Json;

/// The envelope of a sample, which must be the same wherever it is cut into parts.
fn read(text: &str, config: &str) -> Json {
    testing::check_format(text.as_bytes(), config)
}

/// The rows as compact JSON, so that key order counts.
fn rows(text: &str, config: &str) -> String {
    let envelope = read(text, config);
    assert_eq!(envelope["_metadata"]["error"], Json::Null, "{text}");
    envelope["result"].to_string()
}

/// The failure as `code: message`.
fn failure(text: &str, config: &str) -> String {
    let envelope = read(text, config);
    let part = |key: &str| envelope["_metadata"]["error"][key].as_str().unwrap_or("none").to_owned();
    format!("{}: {}", part("code"), part("message"))
}

fn warnings(text: &str, config: &str) -> String {
    read(text, config)["_metadata"]["warnings"].to_string()
}
