//! A file on disk that many threads read at once, and that may be closed between reads.

use std::fs::{File, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use crate::sync::lock;
use crate::{Error, ErrorKind, Result};

pub(super) struct DiskFile {
    handle: Mutex<Option<Arc<File>>>,
    /// Where to open it again, and how it looked the first time. A temporary file has no path.
    origin: Option<(PathBuf, Metadata)>,
}

impl DiskFile {
    pub fn at_path(file: File, path: &Path, stat: Metadata) -> Self {
        Self { origin: Some((path.to_owned(), stat)), ..Self::temporary(file) }
    }

    pub fn temporary(file: File) -> Self {
        Self { handle: Mutex::new(Some(Arc::new(file))), origin: None }
    }

    pub fn path(&self) -> Option<&Path> {
        self.origin.as_ref().map(|(path, _)| path.as_path())
    }

    pub fn release(&self) {
        if self.origin.is_some() {
            *lock(&self.handle) = None;
        }
    }

    pub fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        let file = self.handle()?;
        read_exact_at(&file, buffer, offset).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => changed(),
            _ => error.into(),
        })?;
        // A log may grow under the read, which leaves the bytes before its old end as they were.
        // Any other write may have mixed two states of the file.
        if let Some((_, first)) = &self.origin {
            let now = file.metadata()?;
            if now.len() <= first.len() && (now.len(), now.modified().ok()) != (first.len(), first.modified().ok()) {
                return Err(changed());
            }
        }
        Ok(())
    }

    fn handle(&self) -> Result<Arc<File>> {
        let mut handle = lock(&self.handle);
        if let (None, Some((path, first))) = (&*handle, &self.origin) {
            let file = File::open(path).map_err(|error| Error::from(error).at(path.display()))?;
            if file.metadata()?.created().ok() != first.created().ok() {
                return Err(changed());
            }
            *handle = Some(Arc::new(file));
        }
        handle.clone().ok_or_else(changed)
    }
}

/// The error for a file that another program rewrote during the read.
pub(crate) fn changed() -> Error {
    Error::new(ErrorKind::Io, "the file changed while it was being read")
        .with_hint("read it again once its writer has finished, or read a copy")
}

#[cfg(unix)]
fn read_exact_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, buffer, offset)
}

#[cfg(windows)]
fn read_exact_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    let mut filled = 0;
    while filled < buffer.len() {
        match std::os::windows::fs::FileExt::seek_read(file, &mut buffer[filled..], offset + filled as u64)? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            count => filled += count,
        }
    }
    Ok(())
}
