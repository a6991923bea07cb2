//! The chores of the workspace: `cargo xtask CHORE`.

mod bench;
mod features;
mod fuzz;
mod reference;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

const USAGE: &str = "usage: cargo xtask CHORE

  gen-docs                     write docs/config.md from the declarations
  check-features [PROFILE]     build with no format, each alone and all; check them and print the sizes
  bench [OPTION]...            race fx against its peers (--help lists the options)
  bench-paths [OPTION]...      time fx's other paths against their plain twins
  fuzz [SECONDS [TARGET]...]   fuzz each target for 180 seconds, or as given";

fn main() -> Result<()> {
    let args: Vec<_> = std::env::args().skip(1).collect();
    match args.iter().map(String::as_str).collect::<Vec<_>>().as_slice() {
        ["gen-docs"] => reference::write(),
        ["check-features"] => features::check("release"),
        ["check-features", profile] => features::check(profile),
        ["bench", options @ ..] => bench::race(options),
        ["bench-paths", options @ ..] => bench::paths(options),
        ["fuzz"] => fuzz::run(180, &[]),
        ["fuzz", seconds, targets @ ..] => fuzz::run(seconds.parse().context(USAGE)?, targets),
        _ => bail!(USAGE),
    }
}

/// A path in the repository.
fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// The folder that cargo builds `profile` in.
fn built(profile: &str) -> PathBuf {
    let target = std::env::var_os("CARGO_TARGET_DIR").map_or_else(|| repository("target"), PathBuf::from);
    target.join(if profile == "dev" { "debug" } else { profile })
}

/// Cargo, at the root of the repository. `words` are split at spaces.
fn cargo(words: &str) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.args(words.split_whitespace()).current_dir(repository(""));
    command
}

/// Runs a command that must succeed.
fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot start {:?}", command.get_program()))?;
    ensure!(status.success(), "{command:?} failed: {status}");
    Ok(())
}

/// The standard output of a command that must succeed.
fn output(command: &mut Command) -> Result<String> {
    let output = command.stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "{command:?} failed: {}", output.status);
    Ok(String::from_utf8(output.stdout)?)
}
