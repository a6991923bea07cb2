//! Strings: Unicode or in a code page, and cut wherever their record is full.

use encoding_rs::{Encoding, MACINTOSH, WINDOWS_1252};
use fx_core::plugin::{Source, TextSettings};
use fx_core::{Basis, Result};
use oem_cp::code_table::{DECODING_TABLE_CP437, DECODING_TABLE_CP850, DECODING_TABLE_CP852};

use super::records::{Records, Version, id};
use crate::binary::{Fields, push_utf16, too_short};

/// How a workbook stores characters.
#[derive(Clone, Copy)]
pub(super) enum Charset {
    /// Each piece of a string says whether it is Latin-1 or UTF-16.
    Unicode,
    CodePage(&'static Encoding),
    /// The upper half of a DOS code page.
    Dos(&'static [char; 128]),
}

impl Charset {
    /// Decides and reports how the workbook's text is stored.
    pub fn of(stream: &[u8], version: Version, source: &Source) -> Result<Self> {
        let report = source.report();
        let set = Encoding::for_label_no_replacement(source.settings::<TextSettings>().text_encoding.as_bytes());
        if version == Version::Biff8 {
            set.inspect(|_| report.ignore("textEncoding", "an Excel 97-2003 workbook stores its text as Unicode"));
            return Ok(Self::Unicode);
        }
        let mut globals = Records::at(stream, 0).take_while(|record| record.0 != id::EOF);
        let declared = globals.find(|record| record.0 == id::CODE_PAGE).map(|mut record| record.1.u16()).transpose()?;
        let (encoding, basis, reason) = match (set, declared) {
            (Some(encoding), _) => (encoding, Basis::Setting, "textEncoding names it"),
            (None, Some(437)) => return Ok(Self::Dos(&DECODING_TABLE_CP437)),
            (None, Some(850)) => return Ok(Self::Dos(&DECODING_TABLE_CP850)),
            (None, Some(852)) => return Ok(Self::Dos(&DECODING_TABLE_CP852)),
            (None, Some(number)) if let Some(encoding) = code_page(number) => {
                (encoding, Basis::Declared, "the workbook states its code page")
            }
            (None, unknown) => {
                if let Some(number) = unknown {
                    report.warn(format!(
                        "the workbook's code page {number} is unknown, so its text is read as windows-1252; \
                         set textEncoding if letters are wrong"
                    ));
                }
                (WINDOWS_1252, Basis::Detected, "the workbook states no known code page")
            }
        };
        report.decide("textEncoding", encoding.name().to_lowercase(), basis, reason);
        report.source("textEncodingSource", basis);
        Ok(Self::CodePage(encoding))
    }
}

/// Excel has numbers of its own for some code pages. Its 1200 means Unicode, which these files cannot hold.
fn code_page(number: u16) -> Option<&'static Encoding> {
    match number {
        367 | 1200 | 32769 => Some(WINDOWS_1252),
        32768 => Some(MACINTOSH),
        _ => codepage::to_encoding_no_replacement(number),
    }
}

/// The size of the character count that starts a string.
#[derive(Clone, Copy)]
pub(super) enum Count {
    OneByte,
    TwoBytes,
}

/// The rest of a record's fields, followed by those of its CONTINUE records.
pub(super) struct Continued<'a> {
    piece: &'a [u8],
    following: Records<'a>,
    /// The undecoded characters of the string in hand. A character may straddle two pieces.
    raw: Vec<u8>,
}

impl<'a> Continued<'a> {
    pub fn new(fields: Fields<'a>, following: Records<'a>) -> Self {
        Self { piece: fields.0, following, raw: Vec::new() }
    }

    /// Decodes the next string into `out`. If it is shorter than its count, that is an error,
    /// and `out` keeps the Unicode characters that were there.
    pub fn text<'t>(&mut self, count: Count, charset: Charset, out: &'t mut String) -> Result<&'t str> {
        out.clear();
        self.raw.clear();
        let count = self.number(match count {
            Count::OneByte => 1,
            Count::TwoBytes => 2,
        })?;
        match charset {
            Charset::Unicode => self.unicode(count, out)?,
            Charset::CodePage(encoding) => out.push_str(&encoding.decode_without_bom_handling(self.bytes(count)?).0),
            Charset::Dos(table) => out.push_str(&oem_cp::decode_string_complete_table(self.bytes(count)?, table)),
        }
        Ok(out)
    }

    fn unicode(&mut self, mut count: usize, out: &mut String) -> Result<()> {
        const IS_WIDE: usize = 1;
        const HAS_READING: usize = 4;
        const HAS_RUNS: usize = 8;
        // An empty string at the end of a record may lack its flags.
        let mut flags = self.number(1).or_else(|error| if count == 0 { Ok(0) } else { Err(error) })?;
        let runs = if flags & HAS_RUNS != 0 { self.number(2)? } else { 0 };
        let reading = if flags & HAS_READING != 0 { self.number(4)? } else { 0 };
        loop {
            let width = 1 + (flags & IS_WIDE);
            let here = count.min(self.piece.len() / width);
            let characters;
            (characters, self.piece) = self.piece.split_at(here * width);
            count -= here;
            if width == 2 {
                self.raw.extend_from_slice(characters);
            } else if count == 0 && self.raw.is_empty() {
                out.push_str(&encoding_rs::mem::decode_latin1(characters));
            } else {
                self.raw.extend(characters.iter().flat_map(|&low| [low, 0]));
            }
            if count == 0 || self.next_piece().is_err() {
                push_utf16(&self.raw, out);
                return if count == 0 { self.pass(runs * 4 + reading, |_, _| {}) } else { Err(too_short()) };
            }
            // Where characters go on in a new record, it states their width again.
            flags = self.number(1)?;
        }
    }

    fn bytes(&mut self, count: usize) -> Result<&[u8]> {
        self.pass(count, |raw, bytes| raw.extend_from_slice(bytes))?;
        Ok(&self.raw)
    }

    #[inline]
    fn number(&mut self, size: usize) -> Result<usize> {
        let (mut number, mut shift) = (0, 0);
        self.pass(size, |_, bytes| {
            for &byte in bytes {
                (number, shift) = (number | usize::from(byte) << shift, shift + 8);
            }
        })?;
        Ok(number)
    }

    /// Steps over `count` bytes, and shows them to `visit` a piece at a time.
    #[inline]
    fn pass(&mut self, mut count: usize, mut visit: impl FnMut(&mut Vec<u8>, &[u8])) -> Result<()> {
        loop {
            let bytes;
            (bytes, self.piece) = self.piece.split_at(count.min(self.piece.len()));
            visit(&mut self.raw, bytes);
            count -= bytes.len();
            if count == 0 {
                return Ok(());
            }
            self.next_piece()?;
        }
    }

    fn next_piece(&mut self) -> Result<()> {
        let mut ahead = self.following;
        let (_, fields) = ahead.next().filter(|record| record.0 == id::CONTINUE).ok_or_else(too_short)?;
        (self.piece, self.following) = (fields.0, ahead);
        Ok(())
    }
}
