//! The records of a workbook stream: a type and a length of two bytes each, then the fields.

use fx_core::plugin::Source;
use fx_core::{Error, Result};

use crate::binary::Fields;
use crate::encryption::{self, RecordCipher};

/// Record types.
pub(super) mod id {
    pub const BOF: u16 = 0x0809;
    pub const EOF: u16 = 0x000A;
    pub const CONTINUE: u16 = 0x003C;

    pub const PASSWORD: u16 = 0x002F;
    pub const CODE_PAGE: u16 = 0x0042;
    pub const DATE_1904: u16 = 0x0022;
    pub const FORMAT: u16 = 0x041E;
    pub const STYLE: u16 = 0x00E0;
    pub const TAB: u16 = 0x0085;
    pub const SHARED_STRINGS: u16 = 0x00FC;

    pub const NUMBER: u16 = 0x0203;
    pub const PACKED_NUMBER: u16 = 0x027E;
    pub const PACKED_NUMBERS: u16 = 0x00BD;
    pub const TEXT: u16 = 0x0204;
    pub const RICH_TEXT: u16 = 0x00D6;
    pub const SHARED_TEXT: u16 = 0x00FD;
    pub const BOOL_OR_ERROR: u16 = 0x0205;
    pub const FORMULA: u16 = 0x0006;
    /// Excel 4's type, which some writers use in later files.
    pub const OLD_FORMULA: u16 = 0x0406;
    pub const FORMULA_TEXT: u16 = 0x0207;
    /// What may stand between a formula and its text: a shared formula, an array formula or a data table.
    pub const FORMULA_DETAILS: [u16; 3] = [0x04BC, 0x0221, 0x0236];
    pub const MERGES: u16 = 0x00E5;
    /// The first and last type of Excel 2's cells.
    pub const OLDEST_INTEGER: u16 = 0x0002;
    pub const OLDEST_BOOL: u16 = 0x0005;

    /// The records that an encrypted file leaves in the clear.
    pub const NEVER_ENCRYPTED: [u16; 7] = [BOF, PASSWORD, 0x00E1, 0x0138, 0x0194, 0x0195, 0x0196];
}

/// The generation of the format.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Version {
    /// Excel 2, 3 and 4.
    Older,
    /// Excel 5 and 95, whose text is in a code page.
    Biff5,
    /// Excel 97 and later, whose text is Unicode.
    Biff8,
}

impl Version {
    /// From the BOF record that starts a stream, if one does.
    ///
    /// A much-copied export script writes BIFF5 cells under version 0, and Excel opens that.
    pub fn of(stream: &[u8]) -> Option<Self> {
        match *stream {
            [0x09, 0x08, 4..=20, 0, _, version, _, 0 | 1, ..] => {
                Some(if version == 6 { Self::Biff8 } else { Self::Biff5 })
            }
            [0x09, 0x00 | 0x02 | 0x04, 4..=8, 0, _, _, 0x10 | 0x20 | 0x40, 0, ..] => Some(Self::Older),
            [0x09, 0x04, 4..=8, 0, _, _, 0, 1, ..] => Some(Self::Older),
            _ => None,
        }
    }
}

/// A cursor over records. It gives the type and the fields of each, and ends at one that is cut off.
#[derive(Clone, Copy)]
pub(super) struct Records<'a> {
    stream: &'a [u8],
    /// Where the next record starts.
    pub position: usize,
}

impl<'a> Records<'a> {
    pub fn at(stream: &'a [u8], position: usize) -> Self {
        Self { stream, position }
    }

    /// The error for records that end before their EOF record.
    pub fn cut_short(&self) -> Error {
        Error::damaged(format!("the workbook is cut short: its records break off at byte {}", self.position))
    }
}

impl<'a> Iterator for Records<'a> {
    type Item = (u16, Fields<'a>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let (&[a, b, c, d], rest) = self.stream.get(self.position..)?.split_first_chunk()?;
        let fields = rest.get(..u16::from_le_bytes([c, d]).into())?;
        self.position += 4 + fields.len();
        Some((u16::from_le_bytes([a, b]), Fields(fields)))
    }
}

/// Decrypts the stream in place if it is encrypted, or refuses it if that needs a password.
pub(super) fn decrypt(stream: &mut [u8], version: Version, source: &Source) -> Result<()> {
    let mut records = Records::at(stream, 0);
    let found = records.by_ref().take_while(|record| record.0 != id::EOF).find(|record| record.0 == id::PASSWORD);
    let Some((_, fields)) = found else { return Ok(()) };
    let mut cipher = RecordCipher::unlock(fields, version == Version::Biff8)?;
    encryption::report(source);

    let mut position = records.position;
    while let Some((record, Fields(fields))) = Records::at(stream, position).next() {
        let (start, length) = (position + 4, fields.len());
        position = start + length;
        if !id::NEVER_ENCRYPTED.contains(&record) {
            // A tab starts with the position of its sheet, in the clear.
            let clear = if record == id::TAB { length.min(4) } else { 0 };
            cipher.decrypt(&mut stream[start + clear..position], start + clear, length)?;
        }
    }
    Ok(())
}
