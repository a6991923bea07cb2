//! From the process's arguments to one command and its values.
//!
//! The help of the settings comes from their JSON schemas, which take longer to build than a small
//! file takes to read. So the named command is first parsed alone and without help. The whole
//! definition is built only when that fails, to print the help or the error.

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use clap::{ArgMatches, Command};
use fx_facade::Error;

use crate::commands::{COMMANDS, Subcommand};
use crate::flags::Help;
use crate::messages;

const EXAMPLES: &str = "\
Examples:
  fx read export.xls                   Preview whatever the file really is
  fx read export.csv -o rows.parquet   Convert it
  fx inspect export.csv                See what fx decided, and why
  fx help read                         List every setting";

/// The command to run with its arguments. Else the exit code, after the help or a usage error was printed.
pub fn parse(args: impl Iterator<Item = OsString>) -> Result<(&'static Subcommand, ArgMatches), ExitCode> {
    let args = attach_booleans(args);
    let named = |name: &str| COMMANDS.iter().find(|command| command.name == name);
    if let Some(command) = args.get(1).and_then(|name| named(name.to_str()?))
        && let Ok(matches) = command.definition(Help::Omit).try_get_matches_from(&args[1..])
    {
        return Ok((command, matches));
    }
    if let Some(file) =
        args.get(1).map(Path::new).filter(|path| path.is_file() && path.to_str().and_then(named).is_none())
    {
        messages::error(&Error::config("the command is missing").with_hint(format!("try fx read {}", file.display())));
        return Err(ExitCode::from(2));
    }
    let error = match definition().try_get_matches_from(&args) {
        Err(error) => error,
        Ok(_) => definition().error(clap::error::ErrorKind::MissingSubcommand, "the command must come first"),
    };
    if error.use_stderr() && wants_envelope(&args) {
        let text = error.to_string();
        let cause = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        messages::envelope(&Error::config(cause).with_hint("--help lists the arguments"));
    }
    // Help that nobody reads, through a closed pipe, is no failure.
    let _ = error.print();
    Err(ExitCode::from(if error.use_stderr() { 2 } else { 0 }))
}

/// Every command with all of its help.
pub fn definition() -> Command {
    Command::new("fx")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Turns whatever file arrives into typed rows, and reports every decision")
        .after_help(EXAMPLES)
        .max_term_width(120)
        .subcommand_required(true)
        .arg_required_else_help(true)
        .subcommands(COMMANDS.iter().map(|command| command.definition(Help::Include)))
}

/// Spells `--flag false` as `--flag=false`. A switch takes its value only after `=`, so that
/// `--strict data.csv` does not swallow the file.
fn attach_booleans(args: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let is_bare_flag = |arg: &OsString| arg.to_str().is_some_and(|arg| arg.starts_with("--") && !arg.contains('='));
    let (mut attached, mut flags_ended) = (Vec::<OsString>::new(), false);
    for arg in args {
        flags_ended |= arg == "--";
        match attached.last_mut() {
            Some(flag) if !flags_ended && (arg == "true" || arg == "false") && is_bare_flag(flag) => {
                flag.push("=");
                flag.push(arg);
            }
            _ => attached.push(arg),
        }
    }
    attached
}

/// Whether the caller reads JSON from us even when its arguments are wrong.
fn wants_envelope(args: &[OsString]) -> bool {
    args.get(1).is_some_and(|name| name == "run" || name == "select")
        || args.iter().any(|arg| arg == "--to=json" || arg == "--json")
        || args.windows(2).any(|pair| pair[0] == "--to" && pair[1] == "json")
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_setting_collides_with_another_flag() {
        super::definition().debug_assert();
    }
}
