//! Writes `docs/config.md` from the declarations of the settings, the limits and the nodes.

use anyhow::Result;
use fx_facade::Limits;
use fx_facade::node::node_types;
use fx_facade::plugin::{Group, Scope, formats, groups};
use serde_json::Value as Json;

use crate::repository;

const PAGE: &str = "docs/config.md";

const INTRODUCTION: &str = r#"<!-- Written by `cargo xtask gen-docs` from the doc comments of the declarations. Edit those. -->

# Config reference

A config is one JSON object, such as `{"headerRows": 2, "skipFooterRows": 1}`. Every setting is optional, and is also
a flag: `headerRows` is `--header-rows`. An unknown key or a bad value is refused before any byte is read. A setting
that the file's format cannot honour is reported in `ignoredOptions`. `fx schema` prints all this as JSON Schema.
"#;

const LIMITS: &str = "
## Limits

These are flags (`maxDepth` is `--max-depth`) and fields of the library's `Limits`. No config can raise them. The
defaults are those of the library and of `fx run`; `fx read` allows files of 64 GiB and has no row cap.
";

const NODES: &str = r#"
## Nodes

A saved node is `{"type": ..., "config": {...}}`. `fx schema TYPE` prints the schema of its config.
"#;

/// Writes the page.
pub fn write() -> Result<()> {
    Ok(std::fs::write(repository(PAGE), page())?)
}

fn page() -> String {
    let (mut page, mut settings) = (format!("{INTRODUCTION}\n## Settings\n"), Vec::new());
    for group in groups() {
        page += &format!("\n### {}\n\n{}\n{}", group.topic, scope(group), table(&group.schema(), &[]));
        settings.extend(group.defaults().into_iter().map(|(key, _)| key));
    }
    page += LIMITS;
    page += &table(&schemars::schema_for!(Limits).to_value(), &[]);
    page += NODES;
    for node in node_types() {
        let schema = node.schema();
        let takes_settings = settings.iter().all(|key| schema["properties"].get(key).is_some());
        let (more, known) =
            if takes_settings { (" It also takes every setting above.", &settings[..]) } else { ("", &[][..]) };
        page += &format!("\n### `{}`\n\n{}{more}\n{}", node.name, node.description, table(&schema, known));
    }
    page
}

fn scope(group: &Group) -> String {
    let infos = formats().into_iter().map(|format| format.info());
    let mut ids: Vec<_> = infos.filter(|info| info.topics.contains(&group.topic)).map(|info| info.id).collect();
    ids.sort_unstable();
    match group.scope {
        Scope::Everywhere => "For every format.".into(),
        Scope::Grid => "For text files, workbooks and web pages.".into(),
        Scope::Format => format!("For {}.", ids.join(", ")),
        Scope::Output => "For output.".into(),
    }
}

/// A row for each property of an object, but those in `left_out`.
fn table(object: &Json, left_out: &[String]) -> String {
    format!("\n| key | type | default | meaning |\n|---|---|---|---|\n{}", rows(object, "", left_out))
}

/// The members of a list's items follow the list, as `list[].member`.
fn rows(object: &Json, prefix: &str, left_out: &[String]) -> String {
    let mut text = String::new();
    for (key, schema) in object["properties"].as_object().into_iter().flatten() {
        if left_out.contains(key) {
            continue;
        }
        let default = match &schema["default"] {
            _ if object["required"].as_array().is_some_and(|keys| keys.iter().any(|one| one == key)) => {
                "required".into()
            }
            Json::Null => String::new(),
            default => format!("`{default}`"),
        };
        let cells = [format!("`{prefix}{key}`"), kind(schema), default, meaning(schema)];
        text += &format!("| {} |\n", cells.map(|cell| cell.replace('|', "\\|").replace('\n', " ")).join(" | "));
        for one in alternatives(schema) {
            text += &rows(one, &format!("{prefix}{key}."), &[]);
            text.extend(alternatives(&one["items"]).iter().map(|item| rows(item, &format!("{prefix}{key}[]."), &[])));
        }
    }
    text
}

/// The schema itself and each alternative inside it.
fn alternatives(schema: &Json) -> Vec<&Json> {
    let inner = ["anyOf", "oneOf"].into_iter().filter_map(|key| schema[key].as_array()).flatten();
    [schema].into_iter().chain(inner.flat_map(alternatives)).collect()
}

fn kind(schema: &Json) -> String {
    let mut kinds = Vec::new();
    for one in alternatives(schema) {
        let names = one["type"].as_array().map_or(std::slice::from_ref(&one["type"]), Vec::as_slice);
        kinds.extend(names.iter().filter_map(Json::as_str).filter(|name| *name != "null").map(|name| match name {
            "array" => format!("list of {}", kind(&one["items"])),
            _ => name.to_owned(),
        }));
    }
    kinds.dedup();
    kinds.join(" or ")
}

/// The description, then the allowed values with theirs.
fn meaning(schema: &Json) -> String {
    let described = |schema: &Json| schema["description"].as_str().unwrap_or_default().to_owned();
    let mut text = described(schema);
    for one in alternatives(schema) {
        if let Some(value) = one["const"].as_str() {
            text += &format!("<br>`{value}`: {}", described(one));
        }
        let listed = one["enum"].as_array().into_iter().flatten().filter_map(Json::as_str);
        let listed: Vec<_> = listed.map(|value| format!("`{value}`")).collect();
        if !listed.is_empty() {
            text += &format!("<br>One of {}.", listed.join(", "));
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_reference_is_current() {
        let written = std::fs::read_to_string(repository(PAGE)).unwrap_or_default();
        assert!(written == page(), "{PAGE} is stale: run `cargo xtask gen-docs`");
    }
}
