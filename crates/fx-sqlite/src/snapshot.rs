//! A private copy of a database as of its last commit. Files are only read: none is locked or created.

use std::fs::{self, File};
use std::io::Read;
use std::path::PathBuf;

use fx_core::plugin::{Source, quote};
use fx_core::{Error, ErrorKind, Input, Result};

use crate::wal;

pub const MARK: &[u8] = b"SQLite format 3\0";
pub const HEADER_BYTES: usize = 100;
const JOURNAL_MARK: [u8; 8] = [0xd9, 0xd5, 0x05, 0xf9, 0x20, 0xa1, 0x63, 0xd7];

pub struct Snapshot {
    pub bytes: Vec<u8>,
    pub page_size: usize,
    pub is_wal_mode: bool,
}

impl Snapshot {
    pub fn take(source: &Source) -> Result<Self> {
        let input = source.input();
        let page_size = page_size(&input.read(0..HEADER_BYTES as u64)?)?;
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

        let is_wal_mode = bytes[19] == 2;
        if is_wal_mode && !include_log(source, &mut bytes, page_size)? {
            source
                .report()
                .warn("this database is in WAL mode; rows not yet checkpointed into the main file are not included");
        }
        check_unchanged(input)?;
        warn_of_journal(source);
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
    let Some(path) = beside(source.input(), "-wal") else { return Ok(false) };
    let mut read = || {
        let (file, mut log) = (File::open(&path)?, Vec::new());
        let length = file.metadata()?.len();
        source.guard().check_file_size(length)?;
        file.take(length).read_to_end(&mut log)?;
        wal::apply(&log, database, page_size)
    };
    read().map_err(|error| error.at(path.display()))
}

/// A checkpoint between the copy and the reading of the log would join two states. The input
/// notices a write at each read, unless the file grew.
fn check_unchanged(input: &Input) -> Result<()> {
    if input.path().and_then(|path| fs::metadata(path).ok()).is_some_and(|now| now.len() > input.len()) {
        return Err(Error::new(ErrorKind::Io, "the database grew while it was being copied").with_hint("read it again"));
    }
    input.read_at(0, &mut [0])
}

/// A journal that still has its mark belongs to a write that is under way, or that a crash cut off.
fn warn_of_journal(source: &Source) {
    let Some(path) = beside(source.input(), "-journal") else { return };
    let mut mark = [0; 8];
    if File::open(&path).and_then(|mut file| file.read_exact(&mut mark)).is_ok() && mark == JOURNAL_MARK {
        let name = quote(&path.file_name().unwrap_or_default().to_string_lossy());
        source.report().warn(format!(
            "{name} shows an unfinished write, so rows may hold changes that were never committed; \
             read again once the database's own program has opened it"
        ));
    }
}

/// The regular file that SQLite keeps beside the database, after following links as it does.
fn beside(input: &Input, suffix: &str) -> Option<PathBuf> {
    let mut name = fs::canonicalize(input.path()?).ok()?.into_os_string();
    name.push(suffix);
    Some(PathBuf::from(name)).filter(|path| path.is_file())
}
