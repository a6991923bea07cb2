//! Chores of the fx workspace.

fn main() {}
