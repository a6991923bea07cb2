//! Compound files: the container of Office 97-2003 documents, and of encrypted newer ones.

use std::io::{self, BufReader, Read};

use fx_core::plugin::{InputReader, Source};
use fx_core::{Error, ErrorKind, Input, Result};

const SIGNATURE: &[u8] = b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1";

/// The stream that marks each kind of document that is no workbook.
const OTHER_DOCUMENTS: [(&str, &str); 5] = [
    ("WordDocument", "a Word document"),
    ("PowerPoint Document", "a PowerPoint presentation"),
    ("VisioDocument", "a Visio drawing"),
    ("__properties_version1.0", "an Outlook message"),
    ("Quill", "a Publisher document"),
];

/// An open compound file.
pub(crate) struct Compound {
    file: cfb::CompoundFile<BufReader<InputReader>>,
    size: u64,
}

/// What a compound file holds.
pub(crate) enum Content {
    /// An xls workbook, in the stream of this name.
    Workbook(&'static str),
    /// An xlsx or xlsb workbook, or another zipped document, under encryption.
    EncryptedPackage,
}

impl Compound {
    /// `None` if the file is no compound file.
    pub fn open(source: &Source) -> Option<Result<Self>> {
        source.head().starts_with(SIGNATURE).then(|| {
            let input = whole_sectors(source.input())?;
            let size = input.len();
            let file = cfb::CompoundFile::open(BufReader::new(input.reader(0..size))).map_err(damaged)?;
            Ok(Self { file, size })
        })
    }

    /// Says which kind of workbook this is, or refuses the file as what else it is.
    pub fn content(&self) -> Result<Content> {
        let has = |name: &str| self.file.exists(name);
        if has("EncryptedPackage") && has("EncryptionInfo") {
            return Ok(Content::EncryptedPackage);
        }
        // Such a file may also hold a workbook that only says that access is restricted.
        if has("EncryptedPackage") || has("\tDRMContent") {
            let message = "the file is encrypted by rights management or a sensitivity label, as with a password";
            return Err(Error::new(ErrorKind::PasswordProtected, message)
                .with_hint("open it in Excel, remove the restriction or the label, and save it again"));
        }
        // A file saved for both Excel 97 and 95 has both.
        if let Some(name) = ["Workbook", "Book"].into_iter().find(|name| self.file.is_stream(name)) {
            return Ok(Content::Workbook(name));
        }
        let known = OTHER_DOCUMENTS.iter().find(|(stream, _)| has(stream));
        let what = known.map_or("a compound file without a workbook in it", |(_, what)| what);
        Err(Error::new(ErrorKind::NotATable, format!("the file is {what}, not a table")))
    }

    /// All the bytes of a stream.
    pub fn read(&mut self, name: &str) -> Result<Vec<u8>> {
        let mut stream = self.file.open_stream(name).map_err(damaged)?;
        if stream.len() > self.size {
            return Err(Error::damaged(format!("the file is cut short: it is smaller than its {name} stream")));
        }
        let mut bytes = vec![0; stream.len() as usize];
        stream.read_exact(&mut bytes).map_err(damaged)?;
        Ok(bytes)
    }
}

/// Some writers do not pad the last sector. Where data is missing instead, zeros do not pass for the end of a sheet.
fn whole_sectors(input: &Input) -> Result<Input> {
    const SECTOR_BYTES: usize = 512;
    if input.len().is_multiple_of(SECTOR_BYTES as u64) {
        return Ok(input.clone());
    }
    let mut bytes = input.read(0..input.len())?;
    bytes.resize(bytes.len().next_multiple_of(SECTOR_BYTES), 0);
    Ok(Input::from_bytes(bytes))
}

fn damaged(error: io::Error) -> Error {
    error
        .downcast()
        .unwrap_or_else(|error| Error::damaged(format!("the compound file is cut short or corrupt: {error}")))
}
