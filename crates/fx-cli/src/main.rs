//! The `fx` binary.

fn main() {}
