//! Decompression under the limits.

use std::io::{self, BufReader, Read};

use super::{Input, InputReader};
use crate::limits::Guard;
use crate::{Error, ErrorKind, Result};

/// Unpacks every member of a gzip stream.
pub(crate) fn gunzip(input: &Input, guard: &Guard) -> Result<Input> {
    let stream = flate2::bufread::MultiGzDecoder::new(buffered(input.reader(0..input.len())));
    Input::from_reader(Unpacking::new(stream, "the gzip stream".into(), guard), guard)
}

pub(super) fn buffered(reader: InputReader) -> BufReader<InputReader> {
    let size = (reader.range.end - reader.range.start).clamp(1, 1 << 16);
    BufReader::with_capacity(size as usize, reader)
}

/// A decompressor that stops at the limits, and whose failures say what is damaged and where.
pub(super) struct Unpacking<R> {
    inner: R,
    what: String,
    guard: Guard,
    unpacked: u64,
}

impl<R> Unpacking<R> {
    pub fn new(inner: R, what: String, guard: &Guard) -> Self {
        Self { inner, what, guard: guard.clone(), unpacked: 0 }
    }
}

impl<R: Read> Read for Unpacking<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer).map_err(|error| {
            error.downcast::<Error>().unwrap_or_else(|error| {
                let (what, at) = (&self.what, self.unpacked);
                Error::new(ErrorKind::Damaged, format!("{what} is cut short or corrupt after {at} bytes: {error}"))
            })
        })?;
        self.unpacked += count as u64;
        self.guard.check_unpacked(self.unpacked)?;
        self.guard.check_time()?;
        Ok(count)
    }
}
