//! Flags that spell columns, types and filters without JSON. Each turns into ordinary settings.

use clap::{Arg, ArgAction, ArgMatches, value_parser};
use fx_facade::plugin::quote;
use fx_facade::{Config, Error, Result};
use serde_json::{Value as Json, json};

use super::split_list;

/// A sign comes before the signs that it starts with.
const OPERATORS: [(&str, &str); 12] = [
    ("!*=", "notContains"),
    ("!=", "notEquals"),
    (">=", "greaterOrEqual"),
    ("<=", "lessOrEqual"),
    ("*=", "contains"),
    ("^=", "startsWith"),
    ("$=", "endsWith"),
    ("==", "equals"),
    ("=", "equals"),
    (">", "greaterThan"),
    ("<", "lessThan"),
    ("~", "matches"),
];

const WHERE_HELP: &str = "Keep rows where a condition holds, such as 'Qty>10'. Repeat it for 'and', and join \
conditions with ' || ' for 'or'. The operators: = != > >= < <=, *= (contains), !*= (does not), ^= (starts with), \
$= (ends with), ~ (regular expression). 'Note=' is empty, 'Note!=' is not. A column's name may be in double quotes";

/// The flags.
pub fn args() -> [Arg; 7] {
    let flag = |name: &'static str, short: char| Arg::new(name).long(name).short(short).help_heading("Short forms");
    let repeated = |name, short, value: &'static str| flag(name, short).value_name(value).action(ArgAction::Append);
    let list = |name, short, value| repeated(name, short, value).conflicts_with_all(["columns", "columnMode"]);
    [
        list("select", 's', "COLUMNS")
            .help("Keep these columns, in this order: names, letters or numbers, with commas"),
        list("drop", 'x', "COLUMNS").conflicts_with_all(["select", "rename"]).help("Keep all but these columns"),
        list("rename", 'r', "OLD=NEW").help("Give a column a new name"),
        repeated("type", 't', "COLUMN=TYPE")
            .help("Set a column's type: text, number, boolean, date, datetime or time, then :PATTERN if it needs one"),
        repeated("where", 'w', "CONDITION")
            .help("Keep rows where a condition holds, such as 'Qty>10'")
            .long_help(WHERE_HELP),
        flag("ignore-case", 'i').action(ArgAction::SetTrue).requires("where").help("Ignore letter case in --where"),
        flag("head", 'n')
            .value_name("ROWS")
            .value_parser(value_parser!(u64).range(1..))
            .conflicts_with("maxRows")
            .help("Keep the first rows, as --max-rows does"),
    ]
}

/// Puts the flags that were given into `config`. Types and filters add to those that it holds.
pub fn apply(matches: &ArgMatches, config: &mut Config) -> Result<()> {
    let given = |id: &str| matches.get_many::<String>(id).into_iter().flatten().map(String::as_str);
    let listed = |id: &str| given(id).flat_map(split_list).collect::<Vec<_>>();

    let renames = given("rename").map(|text| pair(text, "--rename", "OLD=NEW")).collect::<Result<Vec<_>>>()?;
    let columns = match matches.contains_id("drop") {
        true => Some(("exclude", json!(listed("drop")))),
        false if matches.contains_id("select") => Some(selection(&listed("select"), &renames)?),
        false if renames.is_empty() => None,
        // Renaming keeps every column, which would undo the config's choice in silence.
        false if config.as_map().get("columnMode").is_some_and(|mode| mode != "all") => {
            return Err(Error::config("--rename: the config already chooses columns")
                .with_hint("rename them in the config's columns, or add --select"));
        }
        false => Some(("rename", renames.iter().map(|(old, new)| json!({"column": old, "rename": new})).collect())),
    };
    if let Some((mode, columns)) = columns {
        config.set("columnMode", mode);
        config.set("columns", columns);
    }

    let types = given("type").map(column_type).collect::<Result<Vec<_>>>()?;
    add_to_list(config, "columnTypes", &types, |old| types.iter().all(|new| new["column"] != old["column"]));

    let groups = given("where").map(|text| filter_group(text, matches.get_flag("ignore-case")));
    add_to_list(config, "filterGroups", &groups.collect::<Result<Vec<_>>>()?, |_| true);

    if let Some(rows) = matches.get_one::<u64>("head") {
        config.set("maxRows", rows);
    }
    Ok(())
}

/// The `columnMode` and `columns` that keep `names`. A renamed column may be listed under either name.
fn selection(names: &[String], renames: &[(&str, &str)]) -> Result<(&'static str, Json)> {
    let concerns = |(old, new): &(&str, &str), name: &String| old.eq_ignore_ascii_case(name) || new == name;
    if let Some((old, _)) = renames.iter().find(|rename| !names.iter().any(|name| concerns(rename, name))) {
        return Err(Error::config(format!("--rename: {} is not among the columns of --select", quote(old)))
            .with_hint("add it to --select"));
    }
    let entry = |name: &String| {
        let by_old_name = renames.iter().find(|(old, _)| old.eq_ignore_ascii_case(name));
        match by_old_name.or_else(|| renames.iter().find(|rename| concerns(rename, name))) {
            Some((old, new)) => json!({"column": old, "rename": new}),
            None => json!(name),
        }
    };
    Ok((if renames.is_empty() { "include" } else { "map" }, names.iter().map(entry).collect()))
}

fn column_type(text: &str) -> Result<Json> {
    let (column, kind) = pair(text, "--type", "COLUMN=TYPE, such as Qty=number or Day=date:%d.%m.%y")?;
    Ok(match kind.split_once(':') {
        Some((kind, pattern)) => json!({"column": column, "type": kind, "pattern": pattern}),
        None => json!({"column": column, "type": kind}),
    })
}

fn filter_group(text: &str, ignore_case: bool) -> Result<Json> {
    let conditions = text.split(" || ").map(|text| {
        let (column, operator, value) = condition(text).ok_or_else(|| {
            Error::config(format!("--where: {} is not a condition", quote(text)))
                .with_hint("write COLUMN, an operator (= != > >= < <= *= !*= ^= $= ~) and a value, such as 'Qty>10'")
        })?;
        if is_other_syntax(text, value) {
            return Err(Error::config(format!(
                "--where: {} would compare with the text {}",
                quote(text),
                quote(value)
            ))
            .with_hint(
                "the operators are = != > >= < <= *= !*= ^= $= ~; repeat --where for 'and', and write ' || ' \
                     for 'or'; if that text is meant, put it in quotes",
            ));
        }
        Ok(json!({"column": column, "operator": operator, "value": value, "ignoreCase": ignore_case}))
    });
    Ok(json!({"op": "or", "conditions": conditions.collect::<Result<Vec<_>>>()?}))
}

/// Splits `Qty >= 10` at its first operator outside a quoted name.
fn condition(text: &str) -> Option<(&str, &'static str, &str)> {
    let text = text.trim();
    let name_end = text.strip_prefix('"').and_then(|rest| rest.find('"')).map_or(0, |at| at + 2);
    let (at, &(sign, operator)) = (name_end..text.len()).find_map(|at| {
        Some((at, OPERATORS.iter().find(|(sign, _)| text.as_bytes()[at..].starts_with(sign.as_bytes()))?))
    })?;
    let (column, value) = (unquote(&text[..at]), unquote(&text[at + sign.len()..]));
    let operator = match operator {
        "equals" if value.is_empty() => "isEmpty",
        "notEquals" if value.is_empty() => "isNotEmpty",
        other => other,
    };
    (!column.is_empty()).then_some((column, operator, value))
}

/// Whether a condition's value is the rest of another language's `Qty<>4` or `Qty>1 && Part=Nut`.
/// Taken as text, it would keep the wrong rows in silence.
fn is_other_syntax(text: &str, value: &str) -> bool {
    let is_quoted = ['"', '\''].iter().any(|&mark| text.trim_end().ends_with(mark) && !value.contains(mark));
    let lower = value.to_ascii_lowercase();
    let joins = |word: &&str| lower.split_once(*word).is_some_and(|(_, rest)| condition(rest).is_some());
    !is_quoted && (value.starts_with(['<', '>', '=', '~']) || ["&&", "||", " and ", " or "].iter().any(joins))
}

fn unquote(text: &str) -> &str {
    let text = text.trim();
    ['"', '\''].iter().find_map(|&mark| text.strip_prefix(mark)?.strip_suffix(mark)).unwrap_or(text)
}

/// Splits at the last `=`: the name in a file is the side that may hold anything.
fn pair<'a>(text: &'a str, flag: &str, shape: &str) -> Result<(&'a str, &'a str)> {
    let sides = text.rsplit_once('=').map(|(left, right)| (left.trim(), right.trim()));
    sides.filter(|(left, right)| !left.is_empty() && !right.is_empty()).ok_or_else(|| {
        Error::config(format!("{flag}: {} lacks a side of its =", quote(text))).with_hint(format!("write {shape}"))
    })
}

/// A value that is not a list is left for validation to refuse.
fn add_to_list(config: &mut Config, key: &str, items: &[Json], keep: impl Fn(&Json) -> bool) {
    let held = match config.as_map().get(key) {
        _ if items.is_empty() => return,
        None => &[][..],
        Some(Json::Array(held)) => held,
        Some(_) => return,
    };
    let all: Json = held.iter().filter(|item| keep(item)).chain(items).cloned().collect();
    config.set(key, all);
}

#[cfg(test)]
mod tests {
    use super::{condition, filter_group};

    #[test]
    fn another_syntax_is_refused_and_not_compared_as_text() {
        for text in ["Qty<>4", "Qty=>4", "Part=~^N", "Qty>1 && Part=Nut", "A=1||A=2", "A='x' AND B='y'"] {
            assert!(filter_group(text, false).is_err(), "{text}");
        }
        for text in ["Qty==4", "Lead='<0.02'", "Part=Nuts and bolts", "Note='a and b=c'", "A=1 || A=2"] {
            assert!(filter_group(text, false).is_ok(), "{text}");
        }
    }

    #[test]
    fn a_condition_splits_at_its_first_operator() {
        assert_eq!(condition("Qty >= 10"), Some(("Qty", "greaterOrEqual", "10")));
        assert_eq!(condition("Größe=a=b"), Some(("Größe", "equals", "a=b")));
        assert_eq!(condition("Note!*=x"), Some(("Note", "notContains", "x")));
        assert_eq!(condition("Code~^A>[0-9]$"), Some(("Code", "matches", "^A>[0-9]$")));
        assert_eq!(condition(r#""pH > 7" = ' yes'"#), Some(("pH > 7", "equals", " yes")));
        assert_eq!(condition("Note!="), Some(("Note", "isNotEmpty", "")));
        assert_eq!(condition("Qty"), None);
        assert_eq!(condition(">3"), None);
    }
}
