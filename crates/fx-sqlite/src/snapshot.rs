//! A private copy of a database as of its last commit. Files are only read: none is locked or created.

use std::fs::{self, File};
use std::io::Read;

use fx_core::plugin::Source;
use fx_core::{Error, ErrorKind, Input, Result};

use crate::{journal, wal};

pub const MARK: &[u8] = b"SQLite format 3\0";
pub const HEADER_BYTES: usize = 100;

pub struct Snapshot {
    pub bytes: Vec<u8>,
    pub page_size: usize,
    pub is_wal_mode: bool,
}

impl Snapshot {
    pub fn take(source: &Source) -> Result<Self> {
        let input = source.input();
        page_size(&input.read(0..HEADER_BYTES as u64)?)?;
        // A file too large for memory is an error, where a failed allocation would end the process.
        if usize::try_from(input.len()).map_or(true, |size| Vec::<u8>::new().try_reserve_exact(size).is_err()) {
            return Err(Error::new(ErrorKind::TooLarge, "the database does not fit in memory")
                .with_hint("export the table that you need, or read it on a machine with more memory"));
        }
        let mut bytes = vec![0; input.len() as usize];
        const STEP: usize = 32 << 20;
        for (index, piece) in bytes.chunks_mut(STEP).enumerate() {
            source.guard().check_time()?;
            input.read_at((index * STEP) as u64, piece)?;
        }

        if read_beside(source, "-journal")?.is_some_and(|journal| journal::roll_back(&journal, &mut bytes)) {
            source.report().source("journalRolledBack", true);
        }
        if bytes.is_empty() {
            return Err(Error::new(ErrorKind::EmptyFile, "the database's first write was never committed"));
        }
        let (page_size, is_wal_mode) = (page_size(&bytes)?, bytes[19] == 2);
        if is_wal_mode && !include_log(source, &mut bytes, page_size)? {
            source
                .report()
                .warn("this database is in WAL mode; rows not yet checkpointed into the main file are not included");
        }
        check_unchanged(input)?;
        // SQLite cannot open a database in memory that says it has a log.
        bytes[18..20].fill(1);

        let snapshot = Self { bytes, page_size, is_wal_mode };
        snapshot.check_length()?;
        Ok(snapshot)
    }

    pub fn is_utf8(&self) -> bool {
        word(&self.bytes, 56) == 1
    }

    /// The page of this number, counted from 1, without the bytes that extensions reserve at its end.
    pub fn page(&self, number: u32) -> Option<&[u8]> {
        let start = (number.checked_sub(1)? as usize).checked_mul(self.page_size)?;
        self.bytes.get(start..)?.get(..self.page_size - usize::from(self.bytes[20]))
    }

    /// SQLite fills a last page that is cut short with zeros, which read as values.
    fn check_length(&self) -> Result<()> {
        let (length, page_size) = (self.bytes.len() as u64, self.page_size as u64);
        // Versions before 3.7 did not keep the count of pages, which shows in two counters that differ.
        let is_counted = word(&self.bytes, 24) == word(&self.bytes, 92) && word(&self.bytes, 28) > 0;
        let pages = if is_counted { word(&self.bytes, 28).into() } else { length.div_ceil(page_size) };
        if length < pages * page_size {
            let whole = pages * page_size;
            return Err(Error::damaged(format!("the database is cut short: it ends at byte {length} of {whole}")));
        }
        Ok(())
    }
}

/// The big-endian number at `offset`.
pub fn word(bytes: &[u8], offset: usize) -> u32 {
    u32::from_be_bytes([0, 1, 2, 3].map(|index| bytes[offset + index]))
}

fn page_size(header: &[u8]) -> Result<usize> {
    match usize::from(u16::from_be_bytes([header[16], header[17]])) {
        1 => Ok(65_536),
        size if size >= 512 && size.is_power_of_two() => Ok(size),
        size => Err(Error::damaged(format!("the database's header gives an impossible page size, {size}"))),
    }
}

/// Applies the `-wal` file, and says whether there was one that fits the database.
fn include_log(source: &Source, database: &mut Vec<u8>, page_size: usize) -> Result<bool> {
    read_beside(source, "-wal")?.map_or(Ok(false), |log| wal::apply(&log, database, page_size))
}

/// A checkpoint between the copy and the reading of the log would join two states. The input
/// notices a write at each read, unless the file grew.
fn check_unchanged(input: &Input) -> Result<()> {
    if input.path().and_then(|path| fs::metadata(path).ok()).is_some_and(|now| now.len() > input.len()) {
        return Err(Error::new(ErrorKind::Io, "the database grew while it was being copied").with_hint("read it again"));
    }
    input.read_at(0, &mut [0])
}

/// The regular file that SQLite keeps beside the database, after following links as it does.
fn read_beside(source: &Source, suffix: &str) -> Result<Option<Vec<u8>>> {
    let Some(mut path) = source.input().path().and_then(|path| fs::canonicalize(path).ok()) else { return Ok(None) };
    path.as_mut_os_string().push(suffix);
    let read = || -> Result<Vec<u8>> {
        let (file, mut bytes) = (File::open(&path)?, Vec::new());
        let length = file.metadata()?.len();
        source.guard().check_file_size(length)?;
        file.take(length).read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    path.is_file().then(read).transpose().map_err(|error| error.at(path.display()))
}
