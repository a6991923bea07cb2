//! `fx pin`: today's decisions as a config.

use clap::ArgMatches;
use fx_facade::Result;
use serde_json::json;

use super::{Subcommand, print_json, read_files};
use crate::inputs::Named;
use crate::{deadline, flags, inputs, messages};

pub const COMMAND: Subcommand = Subcommand {
    name: "pin",
    about: "Print a config that reads the next file of a feed as this one, or fails",
    examples: "  fx pin monday.csv > feed.json
  fx read tuesday.csv -c @feed.json",
    arguments: |command, help| flags::for_reading(command.arg(inputs::arg("FILE", "A good file of the feed")), help),
    run,
};

fn run(matches: &ArgMatches) -> Result<()> {
    let (reader, guard) = flags::reader(matches)?;
    deadline::enforce(matches, &guard, false)?;
    let dataset = read_files(reader, vec![Named::only(matches, &guard)?])?;
    print_json(&json!(dataset.pinned_config()))?;
    messages::findings(dataset.metadata());
    if !dataset.metadata().warnings.is_empty() {
        messages::note("the config is strict, so a warning that it does not settle fails every read");
    }
    Ok(())
}
