//! The flags that several commands share. Each has the same meaning in all of them.

pub mod limits;
mod settings;
mod shortcuts;

use std::num::NonZeroUsize;
use std::path::Path;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use fx_facade::plugin::Guard;
use fx_facade::{Config, Error, Reader, Result};

use crate::inputs;

/// Whether a definition needs the help texts that are costly to build.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Help {
    /// It only parses.
    Omit,
    /// It may be printed.
    Include,
}

/// Adds everything that shapes a read: `-c`, the short forms, every setting and the limits.
pub fn for_reading(command: Command, help: Help) -> Command {
    command
        .arg(config_arg("Settings as a JSON object, or @FILE that holds one. A flag wins over it"))
        .arg(threads_arg())
        .args(shortcuts::args())
        .args(settings::args(help))
        .args(limits::args(&limits::for_files(), help))
}

/// The validated reader that the flags of [`for_reading`] describe, and the guard that it obeys.
pub fn reader(matches: &ArgMatches) -> Result<(Reader, Guard)> {
    let mut config = config(matches)?;
    settings::apply(matches, &mut config)?;
    shortcuts::apply(matches, &mut config)?;
    let guard = limits::guard(limits::given(matches, &limits::for_files())?, limits::timeout(matches));
    let mut reader = Reader::from_config(config).guard(&guard);
    if let Some(threads) = threads(matches) {
        reader = reader.threads(threads);
    }
    reader.validate()?;
    Ok((reader, guard))
}

/// `--threads N`.
pub fn threads_arg() -> Arg {
    let arg = Arg::new("threads").long("threads").value_name("N").value_parser(value_parser!(NonZeroUsize));
    arg.help("The most threads to use [default: one for each core]")
}

/// The value of `--threads`.
pub fn threads(matches: &ArgMatches) -> Option<usize> {
    matches.get_one("threads").copied().map(NonZeroUsize::get)
}

/// `-c JSON|@FILE`.
pub fn config_arg(help: &'static str) -> Arg {
    Arg::new("config").short('c').long("config").value_name("JSON|@FILE").action(ArgAction::Append).help(help)
}

/// The object that `-c` gives, not yet validated. Of several, a later one wins key by key.
pub fn config(matches: &ArgMatches) -> Result<Config> {
    let mut all = serde_json::Map::new();
    for given in matches.get_many::<String>("config").into_iter().flatten() {
        let one = match given.strip_prefix('@') {
            Some(path) => Config::from_json(&inputs::config_text(Path::new(path))?).map_err(|error| error.at(path)),
            None if !given.contains('{') && Path::new(given).is_file() => {
                Err(Error::config("the config is not a JSON object")
                    .with_hint(format!("to read that file, write -c @{given}")))
            }
            None => Config::from_json(given),
        };
        all.extend(one?.as_map().clone());
    }
    Ok(all.into())
}

/// The files that `-c @FILE` names.
pub fn config_files(matches: &ArgMatches) -> impl Iterator<Item = &Path> {
    matches
        .get_many::<String>("config")
        .into_iter()
        .flatten()
        .filter_map(|given| given.strip_prefix('@'))
        .map(Path::new)
}

/// The flag of a setting, without its dashes: `headerRows` is `header-rows`.
pub fn name_of(key: &str) -> String {
    let mut name = String::with_capacity(key.len() + 4);
    for letter in key.chars() {
        if letter.is_ascii_uppercase() {
            name.push('-');
        }
        name.push(letter.to_ascii_lowercase());
    }
    name
}

/// A schema's description as one paragraph.
fn description(schema: &serde_json::Value) -> String {
    schema["description"].as_str().unwrap_or_default().replace('\n', " ")
}

/// Splits a comma-separated list. `\,` is a comma inside an item.
fn split_list(list: &str) -> impl Iterator<Item = String> {
    // An argument cannot hold NUL, so it is free to stand in.
    let items: Vec<_> = list.replace("\\,", "\0").split(',').map(|item| item.trim().replace('\0', ",")).collect();
    items.into_iter().filter(|item| !item.is_empty())
}
