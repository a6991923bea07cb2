//! `fx formats`, `fx schema` and `fx completions`: what this build knows.

use clap::{Arg, ArgMatches, value_parser};
use clap_complete::Shell;
use fx_facade::node::{node_type, node_types};
use fx_facade::plugin::{formats, groups, writers};
use fx_facade::{Result, missing_features};
use serde_json::{Map, Value as Json, json};

use super::read::{TABLE, TABLE_DESCRIPTION};
use super::{Subcommand, print_json};
use crate::terminal::Grid;
use crate::{output, parse};

pub const FORMATS: Subcommand = Subcommand {
    name: "formats",
    about: "List the formats that this build reads and writes, and its nodes",
    examples: "  fx formats",
    arguments: |command, _| command,
    run: list_formats,
};

pub const SCHEMA: Subcommand = Subcommand {
    name: "schema",
    about: "Print the JSON Schema of the settings, or of a node's config",
    examples: "  fx schema > fx.schema.json
  fx schema transform.extract.html",
    arguments: |command, _| command.arg(Arg::new("NODE_TYPE").help("A type that `fx formats` lists")),
    run: print_schema,
};

pub const COMPLETIONS: Subcommand = Subcommand {
    name: "completions",
    about: "Print a shell's completion script",
    examples: "  fx completions bash > ~/.local/share/bash-completion/completions/fx
  fx completions fish > ~/.config/fish/completions/fx.fish",
    arguments: |command, _| command.arg(Arg::new("SHELL").required(true).value_parser(value_parser!(Shell))),
    run: print_completions,
};

fn list_formats(_: &ArgMatches) -> Result<()> {
    let endings = |endings: &[&str]| endings.iter().map(|ending| format!(".{ending}")).collect::<Vec<_>>().join(" ");
    let missing = missing_features();
    let mut readers: Vec<_> = formats().iter().map(|format| format.info()).collect();
    readers.retain(|info| !missing.contains(&info.id));
    readers.sort_by_key(|info| (info.family, info.id));
    let readers = readers.iter().map(|info| {
        [info.id.into(), format!("--format {}", info.family), info.description.into(), endings(info.extensions)]
    });
    let writers = writers().into_iter().map(|writer| writer.info());
    let writers = writers.map(|info| [info.id.into(), info.description.into(), endings(info.extensions)]);

    let mut text = section("Reads", readers);
    text += &section("\nWrites (--to)", writers.chain([[TABLE.into(), TABLE_DESCRIPTION.into(), String::new()]]));
    text += &section("\nNodes (fx run)", node_types().iter().map(|node| [node.name.into(), node.description.into()]));
    if !missing.is_empty() {
        text += &format!("\nBuilt without the cargo features: {}\n", missing.join(", "));
    }
    output::print(&text)
}

fn section<const N: usize>(heading: &str, rows: impl Iterator<Item = [String; N]>) -> String {
    let rows: Vec<_> = rows.collect();
    let grid = Grid::around(&rows);
    rows.iter().fold(format!("{heading}\n"), |text, row| text + "  " + &grid.line(row) + "\n")
}

fn print_schema(matches: &ArgMatches) -> Result<()> {
    if let Some(name) = matches.get_one::<String>("NODE_TYPE") {
        return print_json(&node_type(name)?.schema());
    }
    let mut properties = Map::new();
    for group in groups() {
        if let Json::Object(of_group) = group.schema()["properties"].take() {
            properties.extend(of_group);
        }
    }
    print_json(&json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "fx settings",
        "type": "object",
        "additionalProperties": false,
        "properties": properties,
    }))
}

fn print_completions(matches: &ArgMatches) -> Result<()> {
    // The generator panics when a write fails, so it writes to memory.
    let mut script = Vec::new();
    if let Some(&shell) = matches.get_one::<Shell>("SHELL") {
        clap_complete::generate(shell, &mut parse::definition(), "fx", &mut script);
    }
    output::print(&String::from_utf8_lossy(&script))
}
