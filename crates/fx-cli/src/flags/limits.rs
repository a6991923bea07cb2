//! A flag for every field of [`Limits`], and `--timeout`.

use std::time::{Duration, Instant};

use clap::{Arg, ArgMatches};
use fx_facade::plugin::Guard;
use fx_facade::{CancelToken, Error, Limits, Result};
use serde_json::{Map, Value as Json, json};

use super::{Help, description, name_of};

const HEADING: &str = "Limits";
const UNITS: [(&str, u64); 4] = [("TiB", 1 << 40), ("GiB", 1 << 30), ("MiB", 1 << 20), ("KiB", 1 << 10)];

/// The limits for a file that the user named. Those of the library are for files from strangers.
pub fn for_files() -> Limits {
    let mut limits = Limits::default();
    limits.max_file_size = 64 << 30;
    limits.row_cap = 0;
    limits
}

/// The flags. A flag's id is the field's name in JSON.
pub fn args(defaults: &Limits, help: Help) -> Vec<Arg> {
    let schema = (help == Help::Include).then(|| schemars::schema_for!(Limits).to_value());
    let limit = |(key, default): (String, Json)| {
        let is_size = key.ends_with("Size");
        let arg = Arg::new(&key).long(name_of(&key)).help_heading(HEADING);
        let arg = if is_size { arg.value_parser(parse_size) } else { arg.value_parser(clap::value_parser!(u64)) };
        let Some(schema) = &schema else { return arg };
        let default = default.as_u64().filter(|_| is_size).map_or_else(|| default.to_string(), show_size);
        let text = description(&schema["properties"][&key]);
        arg.value_name(if is_size { "BYTES" } else { "N" }).help(format!("{text} [default: {default}]"))
    };
    let timeout = Arg::new("timeout")
        .long("timeout")
        .value_name("SECONDS")
        .value_parser(parse_seconds)
        .help_heading(HEADING)
        .help("Give up after this long");
    [timeout].into_iter().chain(fields(defaults).into_iter().map(limit)).collect()
}

/// `defaults`, with the flags that were given.
pub fn given(matches: &ArgMatches, defaults: &Limits) -> Result<Limits> {
    let mut fields = fields(defaults);
    for (key, value) in &mut fields {
        if let Some(&number) = matches.get_one::<u64>(key) {
            *value = number.into();
        }
    }
    serde_json::from_value(fields.into()).map_err(|error| Error::config(format!("a limit is out of range: {error}")))
}

/// The value of `--timeout`.
pub fn timeout(matches: &ArgMatches) -> Option<Duration> {
    matches.get_one("timeout").copied()
}

/// A guard whose time starts now.
pub fn guard(limits: Limits, timeout: Option<Duration>) -> Guard {
    Guard::new(limits, timeout.and_then(|timeout| Instant::now().checked_add(timeout)), CancelToken::new())
}

fn fields(limits: &Limits) -> Map<String, Json> {
    json!(limits).as_object_mut().map(std::mem::take).unwrap_or_default()
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a number of seconds above 0")
}

/// `1048576`, `1MiB` or `1M`.
fn parse_size(text: &str) -> Result<u64, &'static str> {
    let with_unit =
        |&(unit, size): &(&str, u64)| Some((text.strip_suffix(unit).or(text.strip_suffix(&unit[..1]))?, size));
    let (digits, size) = UNITS.iter().find_map(with_unit).unwrap_or((text, 1));
    let bytes = digits.trim().parse::<u64>().ok().and_then(|count| count.checked_mul(size));
    bytes.ok_or("expected a number of bytes, such as 1000000, 512MiB or 2GiB")
}

fn show_size(bytes: u64) -> String {
    let unit = UNITS.iter().find(|(_, size)| bytes >= *size && bytes.is_multiple_of(*size));
    unit.map_or_else(|| bytes.to_string(), |(unit, size)| format!("{}{unit}", bytes / size))
}
