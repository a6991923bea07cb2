//! The guide shows the crate's files whole, so neither can change without the other.

use std::fs;
use std::path::Path;

#[test]
fn the_guide_shows_every_source_file_as_it_is() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let read = |path: &Path| fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    let guide = read(&root.join("../../docs/new-format.md"));
    let files = ["src", "examples"].into_iter().flat_map(|folder| fs::read_dir(root.join(folder)).unwrap());
    for path in files.map(|entry| entry.unwrap().path()) {
        let block = format!("```rust,ignore\n{}```", read(&path));
        assert!(guide.contains(&block), "copy {} into docs/new-format.md", path.display());
    }
}
