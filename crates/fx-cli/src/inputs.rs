//! The files that a command line names, where `-` is standard input.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::{Arg, ArgMatches, ValueHint, value_parser};
use fx_facade::plugin::Guard;
use fx_facade::{Error, Input, IntoInput, Result};

use crate::streams::duplicate;

/// A positional argument that names a file.
pub fn arg(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).value_parser(value_parser!(PathBuf)).value_hint(ValueHint::FilePath).help(help)
}

/// The paths of an argument, of which there is at least one. Without any it is standard input,
/// unless that is a terminal: fx would seem to hang.
pub fn paths<'a>(matches: &'a ArgMatches, name: &str) -> Result<Vec<&'a Path>> {
    let paths: Vec<_> = matches.get_many::<PathBuf>(name).into_iter().flatten().map(PathBuf::as_path).collect();
    if paths.iter().filter(|path| is_dash(path)).count() > 1 {
        return Err(Error::config("standard input can be read only once").with_hint("name - once"));
    }
    match paths.is_empty() {
        true if io::stdin().is_terminal() => {
            Err(Error::config(format!("no {name} was given"))
                .with_hint("name a file, pipe one in, or pass - to type it"))
        }
        true => Ok(vec![Path::new("-")]),
        false => Ok(paths),
    }
}

/// Whether a path stands for standard input or output.
pub fn is_dash(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// A file to read. One on disk is opened only when its turn comes, since there may be thousands.
#[derive(Clone)]
pub enum Named<'a> {
    /// A path.
    Path(&'a Path),
    /// All that standard input held.
    Stdin(Input),
}

impl<'a> Named<'a> {
    /// Takes in standard input at once, if that is what `path` means.
    pub fn new(path: &'a Path, guard: &Guard) -> Result<Self> {
        if !is_dash(path) {
            return Ok(Self::Path(path));
        }
        Input::from_reader(stream(path)?, guard).map(Self::Stdin).map_err(|error| error.at("standard input"))
    }

    /// The one file of the argument `FILE`.
    pub fn only(matches: &'a ArgMatches, guard: &Guard) -> Result<Self> {
        Self::new(paths(matches, "FILE")?[0], guard)
    }
}

impl IntoInput for Named<'_> {
    fn into_input(self, guard: &Guard) -> Result<Input> {
        match self {
            Self::Path(path) => Input::open(path, guard),
            Self::Stdin(input) => Ok(input),
        }
    }
}

/// A file or standard input, to be read from its start to its end.
pub fn stream(path: &Path) -> Result<File> {
    let file = if is_dash(path) { duplicate(&io::stdin()) } else { File::open(path) };
    file.map_err(|error| Error::from(error).at(path.display()))
}

/// A saved config or node, without the byte-order mark that Windows editors add.
/// One that cannot be read is a `config` error.
pub fn config_text(path: &Path) -> Result<String> {
    let text =
        stream(path).and_then(|file| io::read_to_string(file).map_err(|error| Error::from(error).at(path.display())));
    let mut text = text.map_err(|error| Error::config(error.message()).with_hint("name a JSON file in UTF-8"))?;
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    Ok(text)
}
