//! Where output goes: standard output, a device or pipe, or a file that is replaced as a whole.

mod replace;

use std::fs::{self, File};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use fx_facade::{Error, Result};
pub use replace::abandon;

use crate::inputs::is_dash;
use crate::streams::{FileId, duplicate};
use crate::terminal::Escaping;

/// Small writes are gathered up to this size. Larger ones go straight to the file.
const BUFFER_BYTES: usize = 64 << 10;

/// A checked place to write to. Nothing is created or changed until [`Destination::write`].
pub struct Destination {
    name: String,
    target: Target,
}

enum Target {
    /// Standard output, a device or a pipe.
    Stream(File),
    /// A regular file, present or not, with its links resolved.
    File(PathBuf),
}

/// Writes text to standard output.
pub fn print(text: &str) -> Result<()> {
    Destination::stdout()?.write(|out| Ok(out.write_all(text.as_bytes())?))
}

impl Destination {
    /// Standard output, without the standard library's line buffering.
    pub fn stdout() -> Result<Self> {
        Ok(Self { name: "standard output".into(), target: Target::Stream(duplicate(&io::stdout())?) })
    }

    /// The place that `-o` names, or standard output. It is refused if it is one of `inputs`.
    pub fn new(path: Option<&Path>, inputs: &[&Path]) -> Result<Self> {
        let stdout = FileId::of_stream(&io::stdout());
        let path = path.filter(|path| !is_dash(path));
        let id = path.map_or_else(|| stdout.clone(), FileId::of_path);
        let id_of =
            |input: &Path| if is_dash(input) { FileId::of_stream(&io::stdin()) } else { FileId::of_path(input) };
        if id.is_some()
            && let Some(input) = inputs.iter().find(|input| id_of(input) == id)
        {
            return Err(Error::config(format!("the output would overwrite the input {}", input.display()))
                .with_hint("write to another file"));
        }
        match path {
            // `-o /dev/stdout >> log` must append to the log, as the shell was told.
            Some(path) if id.is_none() || id != stdout => {
                Self::at(path).map_err(|error| Error::from(error).at(path.display()))
            }
            _ => Self::stdout(),
        }
    }

    fn at(path: &Path) -> io::Result<Self> {
        // Opening an existing file also proves that the user may change it.
        let target = match fs::OpenOptions::new().write(true).open(path) {
            Ok(file) if !file.metadata()?.is_file() => Target::Stream(file),
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            _ => Target::File(replace::resolve(path)?),
        };
        Ok(Self { name: path.display().to_string(), target })
    }

    /// The terminal that the output goes to, if it does.
    pub fn terminal(&self) -> Option<&File> {
        match &self.target {
            Target::Stream(file) if file.is_terminal() => Some(file),
            _ => None,
        }
    }

    /// Runs `produce` on the output. A terminal gets its control characters escaped.
    pub fn write(&self, produce: impl FnOnce(&mut (dyn Write + Send)) -> Result<()>) -> Result<()> {
        match self.terminal() {
            Some(_) => self.write_verbatim(|out| produce(&mut Escaping::new(out))),
            None => self.write_verbatim(produce),
        }
    }

    /// As [`Destination::write`], for styled text whose producer has escaped what came from a file.
    pub fn write_verbatim(&self, produce: impl FnOnce(&mut (dyn Write + Send)) -> Result<()>) -> Result<()> {
        let fill = |file: &File| {
            let mut out = BufWriter::with_capacity(BUFFER_BYTES, Watched { file, failure: None });
            let result = produce(&mut out).and_then(|()| Ok(out.flush()?));
            out.into_parts().0.failure.map_or(result, |error| Err(self.cannot_write(error)))
        };
        match &self.target {
            Target::Stream(file) => fill(file),
            Target::File(path) => {
                let draft = replace::Draft::beside(path).map_err(|error| self.cannot_write(error))?;
                fill(draft.file())?;
                draft.commit(path).map_err(|error| self.cannot_write(error))
            }
        }
    }

    fn cannot_write(&self, error: io::Error) -> Error {
        Error::from(error).at(format_args!("cannot write {}", self.name))
    }
}

/// Keeps the operating system's error. A writer's library may wrap it beyond recognition, and a closed
/// pipe must still be told from a full disk.
struct Watched<'a> {
    file: &'a File,
    failure: Option<io::Error>,
}

impl Write for Watched<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.failure.is_some() {
            // A library that finishes its file when dropped would print a complaint of its own.
            return Ok(bytes.len());
        }
        self.file.write_all(bytes).map(|()| bytes.len()).map_err(|error| self.failure.insert(error).kind().into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
