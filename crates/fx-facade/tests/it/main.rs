//! Tests of all the formats together.

mod mutations;
mod registry;

/// A path under `fixtures/`.
fn fixture(path: &str) -> std::path::PathBuf {
    std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures").join(path)
}
