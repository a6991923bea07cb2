//! A file's bytes, wherever they are, readable at any offset from any thread.

mod archive;
mod disk;
mod spool;
mod unpack;

use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

pub use archive::Archive;
use disk::DiskFile;
pub(crate) use disk::changed;
pub use spool::Spool;
pub(crate) use unpack::gunzip;

use crate::limits::Guard;
use crate::{Error, Result};

/// The bytes of one file. A clone shares them.
///
/// A file on disk is read in pieces and never mapped: a log that is cut short during the read
/// gives an error, where a map would kill the process. Its length is fixed when it is opened.
#[derive(Clone)]
pub struct Input {
    store: Store,
    len: u64,
    name: Option<Arc<str>>,
    is_decoded: bool,
    charset: Option<Arc<str>>,
}

#[derive(Clone)]
enum Store {
    Memory(Arc<dyn AsRef<[u8]> + Send + Sync>),
    Disk(Arc<DiskFile>),
}

impl Input {
    /// Bytes in memory. They are not copied.
    pub fn from_bytes(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Self {
        let len = bytes.as_ref().len() as u64;
        Self { store: Store::Memory(Arc::new(bytes)), len, name: None, is_decoded: false, charset: None }
    }

    /// Text that is already decoded, so no setting or declared charset applies to it.
    pub fn from_text(text: impl Into<String>) -> Self {
        Self { is_decoded: true, ..Self::from_bytes(text.into()) }
    }

    /// Opens a path. A pipe or a device is read to its end first.
    pub fn open(path: &Path, guard: &Guard) -> Result<Self> {
        let open = || {
            let file = std::fs::File::open(path)?;
            let stat = file.metadata()?;
            if !stat.is_file() {
                return Self::from_reader(file, guard);
            }
            Ok(Self::on_disk(DiskFile::at_path(file, path, stat.clone()), stat.len()))
        };
        let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy();
        open().map(|input| input.named(&name)).map_err(|error| error.at(path.display()))
    }

    /// Reads a stream to its end: into memory at first, then into a private temporary file.
    pub fn from_reader(mut reader: impl Read, guard: &Guard) -> Result<Self> {
        let (mut spool, mut buffer) = (Spool::default(), vec![0; 1 << 17]);
        loop {
            match fill(&mut reader, &mut buffer)? {
                0 => return spool.finish(),
                count => io::Write::write_all(&mut spool, &buffer[..count])?,
            }
            guard.check_file_size(spool.len())?;
            guard.check_time()?;
        }
    }

    fn on_disk(file: DiskFile, len: u64) -> Self {
        Self { store: Store::Disk(Arc::new(file)), len, name: None, is_decoded: false, charset: None }
    }

    /// Gives the input a file name. It is reported, and never decides the format.
    #[must_use]
    pub fn named(self, name: &str) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// The file name, if there is one.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The path that the input was opened from, for a format that keeps a second file beside it.
    pub fn path(&self) -> Option<&Path> {
        match &self.store {
            Store::Disk(file) => file.path(),
            Store::Memory(_) => None,
        }
    }

    /// The length in bytes.
    pub fn len(&self) -> u64 {
        self.len
    }

    /// Whether there are no bytes.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Fills `buffer` with the bytes at `offset`. Reading past the end is a `damaged` error.
    pub fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        if offset.saturating_add(buffer.len() as u64) > self.len {
            return Err(self.cut_short());
        }
        match &self.store {
            Store::Memory(bytes) => buffer.copy_from_slice(&(**bytes).as_ref()[offset as usize..][..buffer.len()]),
            Store::Disk(file) => file.read_at(offset, buffer)?,
        }
        Ok(())
    }

    /// The bytes in `range`. The range is checked before anything is allocated.
    pub fn read(&self, range: Range<u64>) -> Result<Vec<u8>> {
        if range.start > range.end || range.end > self.len {
            return Err(self.cut_short());
        }
        let mut bytes = vec![0; (range.end - range.start) as usize];
        self.read_at(range.start, &mut bytes)?;
        Ok(bytes)
    }

    /// An unbuffered [`Read`] and [`Seek`] over `range`, with positions counted from its start.
    pub fn reader(&self, range: Range<u64>) -> InputReader {
        let end = range.end.min(self.len);
        InputReader { input: self.clone(), range: range.start.min(end)..end, position: 0 }
    }

    /// Notes the charset that the input's wrapping declares, which goes before the file's own word.
    pub(crate) fn with_charset(self, label: Option<&str>) -> Self {
        Self { charset: label.map(Into::into), ..self }
    }

    pub(crate) fn charset(&self) -> Option<&str> {
        self.charset.as_deref()
    }

    pub(crate) fn is_decoded(&self) -> bool {
        self.is_decoded
    }

    /// Closes the file until it is next read, so that thousands can be read in one run.
    pub(crate) fn release(&self) {
        if let Store::Disk(file) = &self.store {
            file.release();
        }
    }

    fn cut_short(&self) -> Error {
        Error::damaged(format!("the file is cut short: it ends at byte {}, and refers to more", self.len))
    }
}

impl std::fmt::Debug for Input {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Input").field("name", &self.name).field("len", &self.len).finish_non_exhaustive()
    }
}

/// A cursor over part of an [`Input`].
#[derive(Clone, Debug)]
pub struct InputReader {
    input: Input,
    range: Range<u64>,
    position: u64,
}

impl Read for InputReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let offset = self.range.start.saturating_add(self.position).min(self.range.end);
        let count = (self.range.end - offset).min(buffer.len() as u64) as usize;
        self.input.read_at(offset, &mut buffer[..count])?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for InputReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::End(offset) => (self.range.end - self.range.start).checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

/// Reads until `buffer` is full or the stream ends, and returns the count.
pub(crate) fn fill(reader: &mut (impl Read + ?Sized), buffer: &mut [u8]) -> io::Result<usize> {
    let mut filled = 0;
    while filled < buffer.len() {
        match reader.read(&mut buffer[filled..]) {
            Ok(0) => break,
            Ok(count) => filled += count,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(filled)
}
