//! The HTML formats and the HTML Extract node, through the public interface.

mod extract;
mod limits;
mod mhtml;
mod probe;
mod tables;

use fx_core::testing::check_format;
use fx_html as _;
use serde_json::Value;

/// The envelope of a read that keeps to the seam's rules.
fn read(file: impl AsRef<[u8]>, config: &str) -> Value {
    check_format(file.as_ref(), config)
}

fn rows(file: impl AsRef<[u8]>, config: &str) -> Value {
    let envelope = read(file, config);
    assert_eq!(envelope["_metadata"]["success"], true, "{envelope}");
    envelope["result"].clone()
}

fn warnings(file: impl AsRef<[u8]>, config: &str) -> Vec<String> {
    serde_json::from_value(read(file, config)["_metadata"]["warnings"].clone()).unwrap_or_default()
}
