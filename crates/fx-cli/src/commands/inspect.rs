//! `fx inspect`: what a file is, what it holds, and why fx reads it as it does.

use clap::{Arg, ArgAction, ArgMatches, Command};
use fx_facade::plugin::write_json_value;
use fx_facade::{Basis, Batch, ColumnView, Dataset, Decision, Error, ErrorKind, Metadata, Result, SourceInfo, Value};
use serde_json::{Value as Json, json};

use super::{Subcommand, print_json, read_files};
use crate::flags::{self, Help};
use crate::inputs::Named;
use crate::output::Destination;
use crate::terminal::{Grid, Screen, Style, count, escape, fit};
use crate::{deadline, inputs, messages};

pub const COMMAND: Subcommand = Subcommand {
    name: "inspect",
    about: "Show what a file is, what it holds, and every decision with its reason",
    examples: "  fx inspect export.xls
  fx inspect export.xls --sheet-name Stock --json",
    arguments,
    run,
};

const EXAMPLE_WIDTH: usize = 40;

/// What one column holds.
#[derive(Clone, Default)]
struct Profile {
    nulls: u64,
    /// Its first value, as text and as JSON.
    example: Option<(String, Json)>,
}

fn arguments(command: Command, help: Help) -> Command {
    let json = Arg::new("json").long("json").action(ArgAction::SetTrue).help("Answer in JSON");
    flags::for_reading(command.arg(inputs::arg("FILE", "The file, or - for standard input")).arg(json), help)
}

fn run(matches: &ArgMatches) -> Result<()> {
    let is_json = matches.get_flag("json");
    inspect(matches, is_json).inspect_err(|error| {
        if is_json {
            messages::envelope(error);
        }
    })
}

fn inspect(matches: &ArgMatches, is_json: bool) -> Result<()> {
    let (reader, guard) = flags::reader(matches)?;
    deadline::enforce(matches, &guard, is_json)?;
    let file = Named::only(matches, &guard)?;
    let dataset = match read_files(reader.clone(), vec![file.clone()]) {
        Ok(dataset) => dataset,
        Err(error) if matches!(error.kind(), ErrorKind::Ambiguous | ErrorKind::EmptyFile) => {
            let source = reader.identify(file).ok().filter(|source| source.facts.contains_key("contents"));
            return list_contents(&source.ok_or_else(|| error.clone())?, &error, is_json);
        }
        Err(error) => return Err(error),
    };
    let (metadata, profiles) = (dataset.metadata(), profile(&dataset)?);
    if is_json {
        print_json(&as_json(metadata, &profiles))?;
    } else {
        print_sections(&[
            file_section(&metadata.source),
            rows_section(metadata),
            columns_section(metadata, &profiles),
            decisions_section(&metadata.source),
            problems_section(metadata),
        ])?;
    }
    messages::findings(metadata);
    Ok(())
}

/// What can be said of a file that holds several tables, when none is chosen or the first is empty.
fn list_contents(source: &SourceInfo, why_no_rows: &Error, is_json: bool) -> Result<()> {
    if is_json {
        print_json(&json!({"source": source}))?;
    } else {
        print_sections(&[file_section(source)])?;
    }
    messages::note(&format!("no columns are shown: {}", why_no_rows.message()));
    Ok(())
}

fn profile(dataset: &Dataset) -> Result<Vec<Profile>> {
    let of_column = |column: &ColumnView<'_>, rows: usize| {
        let mut values =
            (0..rows).map(|row| column.value(row)).filter(|value| !matches!(value, Value::Null | Value::Text("")));
        let example = values.next().map(|value| {
            let mut json = Vec::new();
            write_json_value(value, &mut json);
            let text = value.to_string();
            // A number too long for a double would lose digits as a JSON value.
            let json = serde_json::from_slice(&json).ok().filter(|_| !matches!(value, Value::Digits(_)));
            (text.clone(), json.unwrap_or(text.into()))
        });
        Profile { nulls: (rows - values.count() - usize::from(example.is_some())) as u64, example }
    };
    let mut profiles = vec![Profile::default(); dataset.metadata().columns.len()];
    dataset.encode(
        |batch: Batch| Ok(batch.columns().iter().map(|column| of_column(column, batch.num_rows())).collect::<Vec<_>>()),
        |block| {
            for (all, part) in profiles.iter_mut().zip(block) {
                all.nulls += part.nulls;
                all.example = all.example.take().or(part.example);
            }
            Ok(())
        },
    )?;
    Ok(profiles)
}

/// The metadata of a read, with `columns` added.
fn as_json(metadata: &Metadata, profiles: &[Profile]) -> Json {
    let columns = metadata.columns.iter().zip(profiles).map(|(column, profile)| {
        let example = profile.example.as_ref().map(|(_, json)| json);
        json!({"name": column.name, "type": column.kind, "nulls": profile.nulls, "example": example})
    });
    let mut answer = json!(metadata);
    answer["columns"] = columns.collect();
    answer
}

/// A heading, and the escaped lines under it.
struct Section(&'static str, Vec<String>);

impl Section {
    fn aligned<const N: usize>(heading: &'static str, rows: impl IntoIterator<Item = [String; N]>) -> Self {
        let rows: Vec<_> = rows.into_iter().map(|row| row.map(|cell| escape(&cell).into_owned())).collect();
        let grid = Grid::around(&rows);
        Self(heading, rows.iter().map(|row| grid.line(row)).collect())
    }
}

fn print_sections(sections: &[Section]) -> Result<()> {
    let destination = Destination::stdout()?;
    let paint = Screen::of(destination.terminal()).paint;
    let shown = sections.iter().filter(|Section(_, lines)| !lines.is_empty());
    let texts = shown
        .map(|Section(heading, lines)| format!("{}\n  {}\n", paint.apply(Style::Bold, heading), lines.join("\n  ")));
    destination.write_verbatim(|out| Ok(out.write_all(texts.collect::<Vec<_>>().join("\n").as_bytes())?))
}

fn file_section(source: &SourceInfo) -> Section {
    let mut rows: Vec<_> = source.file_name.iter().map(|name| ["name".into(), name.clone()]).collect();
    rows.push(["is".into(), source.container.clone()]);
    if let Some(contents) = source.facts.get("contents") {
        let flag = flags::name_of(contents["setting"].as_str().unwrap_or_default());
        let label = |index: usize| if index == 0 { "holds".into() } else { String::new() };
        let names = contents["names"].as_array().into_iter().flatten().enumerate();
        rows.extend(names.map(|(index, name)| [label(index), format!("--{flag} {}", shell_word(name))]));
    }
    rows.extend(source.preamble.iter().map(|line| ["title".into(), line.clone()]));
    Section::aligned("File", rows)
}

fn rows_section(metadata: &Metadata) -> Section {
    let counts = json!(metadata.row_counts);
    let counts = counts.as_object().into_iter().flatten().filter(|(fate, rows)| **rows != 0 || *fate == "delivered");
    let mut rows: Vec<_> =
        counts.map(|(fate, rows)| [fate.clone(), count(rows.as_u64().unwrap_or(0), "row")]).collect();
    if metadata.source.sheets.len() > 1 {
        rows.extend(
            metadata.source.sheets.iter().map(|sheet| [format!("in {}", sheet.name), count(sheet.rows, "row")]),
        );
    }
    Section::aligned("Rows", rows)
}

fn columns_section(metadata: &Metadata, profiles: &[Profile]) -> Section {
    let rows = metadata.columns.iter().zip(profiles).map(|(column, profile)| {
        let example = profile.example.as_ref().map(|(text, _)| fit(&escape(text), EXAMPLE_WIDTH).into_owned());
        [column.name.clone(), column.kind.name().into(), count(profile.nulls, "null"), example.unwrap_or_default()]
    });
    Section::aligned("Columns", rows)
}

/// Each decision is shown as the flag that would state it, which is also the flag that changes it.
fn decisions_section(source: &SourceInfo) -> Section {
    let row = |decision: &Decision| {
        let reason = if decision.basis == Basis::Setting { "as set" } else { &decision.reason };
        [format!("--{} {}", flags::name_of(&decision.setting), shell_word(&decision.value)), reason.into()]
    };
    Section::aligned("Decisions", source.decisions.iter().map(row))
}

fn problems_section(metadata: &Metadata) -> Section {
    let rows = metadata.problems.iter().map(|problem| {
        let value = fit(&escape(&problem.value), EXAMPLE_WIDTH).into_owned();
        [format!("row {}", problem.row), problem.column.clone(), value, problem.reason.clone()]
    });
    Section::aligned("Problems", rows)
}

/// A setting's value as it is typed in a shell.
fn shell_word(value: &Json) -> String {
    let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let is_plain = !text.is_empty() && text.chars().all(|letter| letter.is_alphanumeric() || "-_./".contains(letter));
    if is_plain { text } else { format!("'{}'", text.replace('\'', r"'\''")) }
}
