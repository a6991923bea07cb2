//! `fx read`: files in, typed rows out.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::{Arg, ArgAction, ArgMatches, Command, ValueHint, value_parser};
use fx_facade::plugin::{quote, writers};
use fx_facade::{Dataset, Error, Result};

use super::{Subcommand, read_files};
use crate::flags::{self, Help};
use crate::inputs::Named;
use crate::output::Destination;
use crate::terminal::{Progress, Screen, table};
use crate::{deadline, inputs, messages};

pub const COMMAND: Subcommand = Subcommand {
    name: "read",
    about: "Read files into typed rows",
    examples: "  fx read export.xls                               Preview whatever the file really is
  fx read export.csv -o rows.parquet               Convert it
  fx read *.xlsx --to ndjson                       Join files by column name
  fx read stock.csv -s Part,Qty -w 'Qty>10' -n 5   Choose columns and rows
  fx read report.csv --skip-footer-rows 1          Every setting is a flag
  curl -s $URL | fx read - -c @feed.json           Apply a saved config",
    arguments,
    run,
};

/// The output format that is the command's own, and no registered writer's.
pub const TABLE: &str = "table";
/// What [`TABLE`] is, in words.
pub const TABLE_DESCRIPTION: &str = "aligned columns, for people";
const JSON: &str = "json";

fn arguments(command: Command, help: Help) -> Command {
    let mut to = Arg::new("to")
        .long("to")
        .value_name("FORMAT")
        .help("The output format [default: by the ending of -o, else table on a terminal and json in a pipe]");
    if help == Help::Include {
        let registered = writers().into_iter().map(|writer| (writer.info().id, writer.info().description));
        let formats =
            registered.chain([(TABLE, TABLE_DESCRIPTION)]).map(|(id, text)| PossibleValue::new(id).help(text));
        to = to.value_parser(PossibleValuesParser::new(formats));
    }
    let output = Arg::new("output")
        .short('o')
        .long("output")
        .value_name("PATH")
        .value_parser(value_parser!(PathBuf))
        .value_hint(ValueHint::FilePath)
        .help("Write to this file. It is replaced only if everything succeeds");
    let files = inputs::arg("FILE", "The files to read, or - for standard input. Several are joined by column name");
    flags::for_reading(command.arg(files.action(ArgAction::Append)).arg(to).arg(output), help)
}

fn run(matches: &ArgMatches) -> Result<()> {
    let path = matches.get_one::<PathBuf>("output").map(PathBuf::as_path).filter(|path| !inputs::is_dash(path));
    let format = output_format(matches.get_one::<String>("to"), path)?;
    read(matches, path, format).inspect_err(|error| {
        // After `fx read a.csv >> a.csv`, even the refusal must stay out of the file.
        if format == JSON && Destination::new(None, &sources(matches)).is_ok() {
            messages::envelope(error);
        }
    })
}

/// Every file that the command reads.
fn sources(matches: &ArgMatches) -> Vec<&Path> {
    inputs::paths(matches, "FILE").into_iter().flatten().chain(flags::config_files(matches)).collect()
}

fn read(matches: &ArgMatches, path: Option<&Path>, format: &'static str) -> Result<()> {
    let (reader, guard) = flags::reader(matches)?;
    let files = inputs::paths(matches, "FILE")?;
    deadline::enforce(matches, &guard, format == JSON)?;
    let destination = Destination::new(path, &sources(matches))?;
    let is_terminal = destination.terminal().is_some();
    if is_terminal && writers().iter().any(|writer| writer.info().id == format && writer.info().is_binary) {
        return Err(Error::config(format!("{format} is binary, and the output is a terminal"))
            .with_hint("write it to a file with -o, or into a pipe"));
    }

    let dataset = read_files(reader, files.iter().map(|path| Named::new(path, &guard)).collect::<Result<_>>()?)?;
    if is_terminal {
        // Last, where the eye is.
        write(&dataset, format, &destination)?;
        messages::findings(dataset.metadata());
        return Ok(());
    }
    // First, since whoever reads the pipe may close it.
    messages::findings(dataset.metadata());
    let _progress = path.and_then(|_| Progress::start("writing"));
    write(&dataset, format, &destination)
}

fn write(dataset: &Dataset, format: &str, destination: &Destination) -> Result<()> {
    if format != TABLE {
        return destination.write(|out| dataset.write(format, out).map(drop));
    }
    let is_preview = destination.terminal().is_some() && !dataset.config().as_map().contains_key("maxRows");
    let rows = if is_preview { table::PREVIEW_ROWS } else { usize::MAX };
    destination.write_verbatim(|out| table::write(dataset, rows, Screen::of(destination.terminal()), out))
}

fn output_format(asked: Option<&String>, path: Option<&Path>) -> Result<&'static str> {
    let infos = || writers().into_iter().map(|writer| writer.info());
    if let Some(asked) = asked {
        let ids: Vec<_> = infos().map(|info| info.id).chain([TABLE]).collect();
        return ids.iter().copied().find(|id| id.eq_ignore_ascii_case(asked)).ok_or_else(|| {
            Error::config(format!("--to: this build writes no format {}", quote(asked)))
                .with_hint(format!("use one of: {}", ids.join(", ")))
        });
    }
    let Some(path) = path else { return Ok(if io::stdout().is_terminal() { TABLE } else { JSON }) };
    let Some(ending) = path.extension() else { return Ok(JSON) };
    let chosen = infos().find(|info| info.extensions.iter().any(|known| ending.eq_ignore_ascii_case(known)));
    if chosen.is_none() {
        messages::note(&format!(
            "no output format ends in .{}, so this is JSON; --to chooses another",
            ending.display()
        ));
    }
    Ok(chosen.map_or(JSON, |info| info.id))
}
