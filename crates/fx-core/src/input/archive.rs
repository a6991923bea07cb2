//! The entries of a zip file, each as a stream of its own.

use std::collections::HashMap;
use std::io::{self, BufReader, Read};
use std::sync::Mutex;

use flate2::CrcReader;
use zip::{CompressionMethod, ZipArchive};

use super::unpack::{Unpacking, buffered};
use super::{Input, InputReader};
use crate::error::quote;
use crate::limits::Guard;
use crate::sync::lock;
use crate::{Error, ErrorKind, Result};

/// A zip file. Any number of its entries can be read at once, each within the limits.
pub struct Archive {
    input: Input,
    guard: Guard,
    directory: Mutex<ZipArchive<BufReader<InputReader>>>,
    names: Vec<String>,
    by_loose_name: HashMap<String, usize>,
}

impl Archive {
    /// Whether `head`, the first bytes of a file, starts a zip file.
    pub fn has_signature(head: &[u8]) -> bool {
        head.starts_with(b"PK\x03\x04") || head.starts_with(b"PK\x05\x06")
    }

    /// Reads the list of entries.
    pub fn open(input: &Input, guard: &Guard) -> Result<Self> {
        let directory = ZipArchive::new(BufReader::new(input.reader(0..input.len()))).map_err(damaged)?;
        let names: Vec<String> =
            directory.file_names().map(|name| name.map(Into::into)).collect::<Result<_, _>>().map_err(damaged)?;
        let by_loose_name = names.iter().enumerate().map(|(index, name)| (loosen(name), index)).collect();
        Ok(Self { input: input.clone(), guard: guard.clone(), directory: Mutex::new(directory), names, by_loose_name })
    }

    /// The names of the entries that are files, as stored.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(String::as_str).filter(|name| !name.ends_with(['/', '\\']))
    }

    /// Whether there is an entry of this name, in any letter case and with either slash.
    pub fn contains(&self, name: &str) -> bool {
        self.index_of(name).is_some()
    }

    /// The unpacked bytes of an entry, found as [`Archive::contains`] finds it.
    ///
    /// The stream fails at its end if the checksum is wrong, and early if it passes the limits.
    pub fn reader(&self, name: &str) -> Result<Box<dyn Read + Send>> {
        let what = format!("the zip entry {}", quote(name));
        let index = self.index_of(name).ok_or_else(|| Error::damaged(format!("{what} is missing")))?;
        let mut directory = lock(&self.directory);
        let entry = directory.by_index_raw(index).map_err(damaged)?;
        if entry.encrypted() {
            return Err(Error::new(ErrorKind::PasswordProtected, format!("{what} is protected by a password")));
        }
        self.guard.check_unpacked(entry.size())?;
        let start = entry.data_start().ok_or_else(|| Error::damaged(format!("{what} has no data")))?;
        let packed = buffered(self.input.reader(start..start.saturating_add(entry.compressed_size())));
        let bytes: Box<dyn Read + Send> = match entry.compression() {
            CompressionMethod::STORE => Box::new(packed),
            CompressionMethod::DEFLATE => Box::new(flate2::bufread::DeflateDecoder::new(packed)),
            _ => {
                return Err(Error::new(ErrorKind::UnsupportedFormat, format!("{what} is not packed with deflate"))
                    .with_hint("unpack the file, or save it again with ordinary zip compression"));
            }
        };
        let checked = Checksummed { bytes: CrcReader::new(bytes), expected: entry.crc32() };
        Ok(Box::new(Unpacking::new(checked, what, &self.guard)))
    }

    /// All the unpacked bytes of an entry.
    pub fn read(&self, name: &str) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.reader(name)?.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn index_of(&self, name: &str) -> Option<usize> {
        let exact = lock(&self.directory).index_for_name(name);
        exact.or_else(|| self.by_loose_name.get(&loosen(name)).copied())
    }
}

/// Writers on Windows store backslashes, and change the case of names that other parts refer to.
fn loosen(name: &str) -> String {
    name.replace('\\', "/").trim_start_matches('/').to_lowercase()
}

fn damaged(error: zip::result::ZipError) -> Error {
    Error::damaged(format!("the zip container is cut short or corrupt: {error}"))
}

struct Checksummed<R> {
    bytes: CrcReader<R>,
    expected: u32,
}

impl<R: Read> Read for Checksummed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.bytes.read(buffer)?;
        if count == 0 && !buffer.is_empty() && self.bytes.crc().sum() != self.expected {
            return Err(io::Error::other("its checksum is wrong"));
        }
        Ok(count)
    }
}
