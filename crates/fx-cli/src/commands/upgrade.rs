//! `fx upgrade`: a node saved before 3.0, as a 3.0 node.

use serde_json::json;

use super::run::{node_arg, node_text};
use super::{Subcommand, print_json};

pub const COMMAND: Subcommand = Subcommand {
    name: "upgrade",
    about: "Print a file node saved before 3.0 as a 3.0 node, with notes",
    examples: "  fx upgrade old-node.json | jq .node > node.json",
    arguments: |command, _| command.arg(node_arg()),
    run: |matches| print_json(&json!(fx_facade::csv::upgrade(&node_text(matches)?)?)),
};
