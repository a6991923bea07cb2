//! The commands, a module each.

mod inspect;
mod listings;
mod pin;
mod read;
mod run;
#[cfg(feature = "html")]
mod select;
#[cfg(feature = "csv")]
mod upgrade;

use std::sync::atomic::Ordering;

use clap::{ArgMatches, Command};
use fx_facade::{Dataset, Reader, Result};
use serde_json::Value as Json;

use crate::flags::Help;
use crate::inputs::Named;
use crate::output;
use crate::terminal::Progress;

/// Every command, in the order of the help.
pub static COMMANDS: &[Subcommand] = &[
    read::COMMAND,
    inspect::COMMAND,
    pin::COMMAND,
    #[cfg(feature = "html")]
    select::COMMAND,
    run::COMMAND,
    #[cfg(feature = "csv")]
    upgrade::COMMAND,
    listings::FORMATS,
    listings::SCHEMA,
    listings::COMPLETIONS,
];

/// One command of `fx`.
pub struct Subcommand {
    /// What the user types.
    pub name: &'static str,
    about: &'static str,
    examples: &'static str,
    arguments: fn(Command, Help) -> Command,
    /// Does the work. The caller prints an error's message.
    pub run: fn(&ArgMatches) -> Result<()>,
}

impl Subcommand {
    /// Its arguments and help. Of a flag that is given twice, the last counts.
    pub fn definition(&self, help: Help) -> Command {
        let command = Command::new(self.name).about(self.about).args_override_self(true);
        (self.arguments)(command.after_help(format!("Examples:\n{}", self.examples)), help)
    }
}

/// Reads the files, and shows progress if it takes a while.
fn read_files(mut reader: Reader, files: Vec<Named<'_>>) -> Result<Dataset> {
    let progress = Progress::start("reading");
    if let Some(rows) = progress.as_ref().map(Progress::rows) {
        reader = reader.on_progress(move |progress| rows.store(progress.rows, Ordering::Relaxed));
    }
    reader.read_all(files)
}

/// Prints JSON that a person may want to read or edit.
fn print_json(value: &Json) -> Result<()> {
    output::print(&format!("{value:#}\n"))
}
