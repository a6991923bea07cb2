//! xls: the BIFF records of Excel 97-2003 ([MS-XLS]) and Excel 95, in a compound file or bare.
//!
//! The stream of records is read into memory whole: a sheet holds at most 65,536 rows, and its cells
//! may come in any order. It starts with the workbook's own records ([`globals`]), which say where
//! each [`sheet`] begins.
//!
//! [MS-XLS]: https://learn.microsoft.com/openspecs/office_file_formats/ms-xls/

mod globals;
mod records;
mod sheet;
mod text;

use std::sync::Arc;

use fx_core::plugin::{Format, FormatInfo, Probe, Settings, Source, Strength, Table, TextSettings, register};
use fx_core::{Error, ErrorKind, Result};

use crate::catalog::Catalog;
use crate::compound::{Compound, Content};
use crate::sheets;
use records::Version;
use sheet::Worksheet;
use text::Charset;

struct Xls;

register!(format Xls);

/// What the sheets of one workbook share.
struct Workbook {
    stream: Vec<u8>,
    catalog: Catalog,
    charset: Charset,
}

impl Format for Xls {
    fn info(&self) -> FormatInfo {
        FormatInfo {
            id: "xls",
            description: "an Excel 95 or 97-2003 workbook (xls)",
            family: "excel",
            extensions: &["xls", "xlt"],
            rank: 50,
            topics: &[sheets::TOPIC, TextSettings::TOPIC],
        }
    }

    fn probe(&self, source: &Source) -> Probe {
        match Compound::open(source).map(|file| file?.content()) {
            Some(Ok(Content::Workbook(_))) => Probe::Match(Strength::Signature),
            Some(Ok(Content::EncryptedPackage)) => Probe::No,
            Some(Err(error)) => Probe::Refused(error),
            None => match Version::of(source.head()) {
                Some(Version::Older) => Probe::Refused(too_old()),
                Some(_) => Probe::Match(Strength::Signature),
                None => Probe::No,
            },
        }
    }

    fn open(&self, source: &Source) -> Result<Vec<Box<dyn Table>>> {
        let mut stream = read_stream(source)?;
        let version = match Version::of(&stream) {
            Some(Version::Older) => return Err(too_old()),
            Some(version) => version,
            None => return Err(Error::damaged("the workbook does not start with a BOF record")),
        };
        records::decrypt(&mut stream, version, source)?;
        let globals = globals::read(&stream, version, source)?;
        let workbook = Arc::new(Workbook { stream, catalog: globals.catalog, charset: globals.charset });

        let (mut tables, mut bytes_read) = (Vec::<Box<dyn Table>>::new(), 0);
        for position in sheets::choose(source, &globals.sheets)? {
            let (name, start) = (&globals.sheets[position].name, globals.sheet_starts[position]);
            let sheet =
                Worksheet::index(workbook.clone(), name, start).map_err(|error| error.at(sheets::place(name)))?;
            // Many sheets may claim the same records.
            bytes_read += sheet.size() as u64;
            source.guard().check_unpacked(bytes_read)?;
            source.guard().check_time()?;
            tables.push(Box::new(sheet));
        }
        Ok(tables)
    }
}

fn read_stream(source: &Source) -> Result<Vec<u8>> {
    if let Some(mut file) = Compound::open(source).transpose()?
        && let Content::Workbook(name) = file.content()?
    {
        return file.read(name);
    }
    source.input().read(0..source.input().len())
}

fn too_old() -> Error {
    Error::new(ErrorKind::UnsupportedFormat, "the file is an Excel 2, 3 or 4 worksheet, which fx does not read")
        .with_hint("open it in Excel or LibreOffice and save it as .xlsx")
}
