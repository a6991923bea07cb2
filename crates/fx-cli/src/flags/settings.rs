//! A flag for every registered setting, made from its declaration.

use clap::builder::{PossibleValue, StringValueParser, TypedValueParser};
use clap::{Arg, ArgMatches};
use fx_facade::plugin::{groups, quote};
use fx_facade::{Config, Error, Result};
use serde_json::Value as Json;

use super::{Help, description, name_of, split_list};

/// The flags, each under its group's topic. A flag's id is the setting's key.
pub fn args(help: Help) -> Vec<Arg> {
    let mut args = Vec::new();
    for group in groups() {
        let schema = (help == Help::Include).then(|| group.schema());
        for (key, default) in group.defaults() {
            let mut arg = Arg::new(&key).long(name_of(&key)).help_heading(group.topic).allow_negative_numbers(true);
            if default.is_boolean() {
                arg = arg.num_args(0..=1).require_equals(true).default_missing_value("true");
            } else if default.is_array() {
                // As in `--null-values -,NA`.
                arg = arg.allow_hyphen_values(true);
            }
            if let Some(schema) = &schema {
                arg = with_help(arg, &schema["properties"][&key], &default);
            }
            args.push(arg);
        }
    }
    args
}

/// Puts the flags that were given into `config`, over what it holds.
pub fn apply(matches: &ArgMatches, config: &mut Config) -> Result<()> {
    for group in groups() {
        let mut schema = None;
        for key in group.defaults().keys() {
            if let Some(text) = matches.get_one::<String>(key) {
                let schema = &schema.get_or_insert_with(|| group.schema())["properties"][key];
                config.set(key, value_of(text, schema).map_err(|error| error.at(format_args!("--{}", name_of(key))))?);
            }
        }
    }
    Ok(())
}

/// What `text` means for a setting of this schema. Where a string is allowed it stays one, so that a
/// sheet may be called `2024`.
fn value_of(text: &str, schema: &Json) -> Result<Json> {
    let refuse =
        |wanted: &str| Error::config(format!("{} is not {wanted}", quote(text))).with_hint(description(schema));
    let is_json_list = allows(schema, "array") && text.trim_start().starts_with('[');
    if allows(schema, "string") && !is_json_list {
        Ok(text.into())
    } else if !is_json_list && allows(&schema["items"], "string") {
        Ok(split_list(text).collect())
    } else if allows(schema, "boolean") {
        text.parse().map(Json::Bool).map_err(|_| refuse("true or false"))
    } else if allows(schema, "integer") || allows(schema, "number") {
        text.parse().map(Json::Number).map_err(|_| refuse("a number"))
    } else {
        serde_json::from_str(text).map_err(|error| refuse(&format!("JSON ({error})")))
    }
}

fn with_help(arg: Arg, schema: &Json, default: &Json) -> Arg {
    let mut choices = choices(schema);
    let mut long = description(schema);
    let short = long.split(". ").next().unwrap_or_default().trim_end_matches('.').to_owned();
    if !choices.is_empty() {
        long += &format!(" [values: {}]", choices.join(", "));
    }
    match default {
        Json::Bool(_) | Json::Number(_) => long += &format!(" [default: {default}]"),
        Json::String(text) if !text.is_empty() => long += &format!(" [default: {text}]"),
        _ => {}
    }
    let value_name = match () {
        () if !choices.is_empty() => "CHOICE",
        () if allows(schema, "string") => "TEXT",
        () if allows(schema, "boolean") => "BOOL",
        () if allows(schema, "integer") || allows(schema, "number") => "N",
        () if allows(&schema["items"], "string") => "LIST",
        () => "JSON",
    };
    if default.is_boolean() {
        choices = vec!["true".into(), "false".into()];
    }
    arg.value_name(value_name).help(short).long_help(long).value_parser(Suggested(choices)).hide_possible_values(true)
}

/// The schema itself and each alternative inside it.
fn alternatives(schema: &Json) -> Vec<&Json> {
    let inner = ["anyOf", "oneOf"].into_iter().filter_map(|key| schema[key].as_array()).flatten();
    [schema].into_iter().chain(inner.flat_map(alternatives)).collect()
}

fn allows(schema: &Json, kind: &str) -> bool {
    alternatives(schema).iter().any(|one| match &one["type"] {
        Json::Array(kinds) => kinds.iter().any(|one| one == kind),
        one => one == kind,
    })
}

fn choices(schema: &Json) -> Vec<String> {
    let values = alternatives(schema).into_iter().flat_map(|one| {
        let listed = one["enum"].as_array().into_iter().flatten();
        listed.chain(one.get("const"))
    });
    values.filter_map(Json::as_str).map(str::to_owned).collect()
}

/// Offers values to shell completion, and leaves refusing others to the config's validation.
#[derive(Clone)]
struct Suggested(Vec<String>);

impl TypedValueParser for Suggested {
    type Value = String;

    fn parse_ref(
        &self,
        command: &clap::Command,
        arg: Option<&Arg>,
        value: &std::ffi::OsStr,
    ) -> clap::error::Result<String> {
        StringValueParser::new().parse_ref(command, arg, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        (!self.0.is_empty()).then(|| Box::new(self.0.iter().map(PossibleValue::new)) as _)
    }
}
