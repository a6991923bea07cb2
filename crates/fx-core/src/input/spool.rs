//! Turns bytes that can be read only once into an [`Input`].

use std::io::{self, Write};

use tempfile::{SpooledData, SpooledTempFile};

use super::{DiskFile, Input};
use crate::Result;

const MEMORY_BYTES: usize = 64 << 20;

/// Collects bytes in memory, and past 64 MiB in a temporary file that has no name on disk.
#[derive(Debug)]
pub struct Spool {
    file: SpooledTempFile,
    len: u64,
}

impl Default for Spool {
    fn default() -> Self {
        Self { file: SpooledTempFile::new(MEMORY_BYTES), len: 0 }
    }
}

impl Spool {
    /// The count of bytes written so far.
    pub fn len(&self) -> u64 {
        self.len
    }

    /// Whether nothing has been written.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The bytes written, ready to be read at any offset.
    pub fn finish(self) -> Result<Input> {
        Ok(match self.file.into_inner() {
            SpooledData::InMemory(bytes) => Input::from_bytes(bytes.into_inner()),
            SpooledData::OnDisk(file) => Input::on_disk(DiskFile::temporary(file), self.len),
        })
    }
}

impl Write for Spool {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.file.write(bytes)?;
        self.len += count as u64;
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
