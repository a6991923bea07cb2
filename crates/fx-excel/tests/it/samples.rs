//! Small workbooks, written record by record.

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;

pub type Parts = Vec<(String, Vec<u8>)>;

const RELATIONSHIPS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

pub fn zip(parts: &Parts) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in parts {
        archive
            .start_file(name, SimpleFileOptions::default().compression_method(zip::CompressionMethod::STORE))
            .unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub fn compound(streams: &[(&str, &[u8])]) -> Vec<u8> {
    let mut file = cfb::CompoundFile::create_with_version(cfb::Version::V3, Cursor::new(Vec::new())).unwrap();
    for (name, bytes) in streams {
        file.create_stream(name).unwrap().write_all(bytes).unwrap();
    }
    file.into_inner().into_inner()
}

/// The parts of a workbook whose sheets have the relationships `r0`, `r1` and so on.
fn package(extension: &str, workbook: Vec<u8>, styles: Vec<u8>, strings: Vec<u8>, sheets: Vec<Vec<u8>>) -> Parts {
    let link = |id: &str, kind: &str, target: &str| {
        format!(r#"<Relationship Id="{id}" Type="{RELATIONSHIPS}/{kind}" Target="{target}.{extension}"/>"#)
    };
    let links = |links: String| format!("<Relationships>{links}</Relationships>").into_bytes();
    let to_sheets = (0..sheets.len()).map(|n| link(&format!("r{n}"), "worksheet", &format!("worksheets/sheet{n}")));
    let to_others = ["styles", "sharedStrings"].map(|kind| link(kind, kind, kind));
    let mut parts = vec![
        ("_rels/.rels".to_owned(), links(link("main", "officeDocument", "xl/workbook"))),
        (format!("xl/_rels/workbook.{extension}.rels"), links(to_sheets.chain(to_others).collect())),
        (format!("xl/workbook.{extension}"), workbook),
        (format!("xl/styles.{extension}"), styles),
        (format!("xl/sharedStrings.{extension}"), strings),
    ];
    parts.extend(
        sheets.into_iter().enumerate().map(|(n, sheet)| (format!("xl/worksheets/sheet{n}.{extension}"), sheet)),
    );
    parts
}

/// The format ids of styles 0 to 4: General, date, date and time, time, elapsed time.
pub const FORMAT_IDS: [u16; 5] = [0, 14, 22, 21, 46];

/// `sheets` holds the content of each `<worksheet>`, and `strings` that of `<sst>`.
pub fn xlsx_parts(sheets: &[String], strings: &str) -> Parts {
    let tabs: String =
        (0..sheets.len()).map(|n| format!(r#"<sheet name="S{n}" sheetId="{n}" r:id="r{n}"/>"#)).collect();
    let styles: String = FORMAT_IDS.iter().map(|id| format!(r#"<xf numFmtId="{id}"/>"#)).collect();
    package(
        "xml",
        format!(r#"<workbook xmlns:r="{RELATIONSHIPS}"><sheets>{tabs}</sheets></workbook>"#).into(),
        format!("<styleSheet><cellXfs>{styles}</cellXfs></styleSheet>").into(),
        format!("<sst>{strings}</sst>").into(),
        sheets.iter().map(|sheet| format!("<worksheet>{sheet}</worksheet>").into()).collect(),
    )
}

pub fn xlsx(rows: &str, strings: &str) -> Vec<u8> {
    zip(&xlsx_parts(&[format!("<sheetData>{rows}</sheetData>")], strings))
}

pub fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

pub fn words(words: &[u16]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

pub fn longs(longs: &[u32]) -> Vec<u8> {
    longs.iter().flat_map(|long| long.to_le_bytes()).collect()
}

pub mod xlsb {
    use super::{FORMAT_IDS, longs, package, utf16, words, zip};

    pub fn record(id: usize, fields: &[&[u8]]) -> Vec<u8> {
        let (mut out, fields) = (Vec::new(), fields.concat());
        for mut number in [id, fields.len()] {
            while number > 0x7F {
                out.push(number as u8 | 0x80);
                number >>= 7;
            }
            out.push(number as u8);
        }
        [out, fields].concat()
    }

    pub fn text(text: &str) -> Vec<u8> {
        [longs(&[text.encode_utf16().count() as u32]), utf16(text)].concat()
    }

    pub fn row(row: u32) -> Vec<u8> {
        record(0, &[&longs(&[row]), &[0; 13]])
    }

    pub fn cell(id: usize, column: u32, style: u32, value: &[u8]) -> Vec<u8> {
        record(id, &[&longs(&[column, style]), value])
    }

    /// `after_rows` is where merged cells go.
    pub fn workbook(rows: &[u8], after_rows: &[u8], strings: &[&str]) -> Vec<u8> {
        let tab = record(156, &[&longs(&[0, 1]), &text("r0"), &text("S0")]);
        let book = [record(131, &[]), record(143, &[]), tab, record(144, &[]), record(132, &[])].concat();
        let mut styles = record(617, &[&longs(&[FORMAT_IDS.len() as u32])]);
        styles.extend(FORMAT_IDS.iter().flat_map(|&id| record(47, &[&words(&[0, id]), &[0; 12]])));
        styles.extend(record(618, &[]));
        let mut shared = record(159, &[&longs(&[strings.len() as u32; 2])]);
        shared.extend(strings.iter().flat_map(|string| record(19, &[&[0], &text(string)])));
        let before_rows = [record(129, &[]), record(148, &[&longs(&[0; 4])]), record(145, &[])].concat();
        let sheet = [&before_rows, rows, &record(146, &[]), after_rows, &record(130, &[])].concat();
        zip(&package("bin", book, styles, shared, vec![sheet]))
    }
}

pub mod xls {
    use super::{FORMAT_IDS, longs, words};

    pub const BIFF5: u16 = 0x0500;
    pub const BIFF8: u16 = 0x0600;

    pub fn record(id: u16, fields: &[&[u8]]) -> Vec<u8> {
        let fields = fields.concat();
        [words(&[id, fields.len() as u16]), fields].concat()
    }

    pub fn cell(id: u16, row: u16, column: u16, style: u16, value: &[u8]) -> Vec<u8> {
        record(id, &[&words(&[row, column, style]), value])
    }

    pub fn number(row: u16, column: u16, number: f64) -> Vec<u8> {
        cell(0x203, row, column, 0, &number.to_le_bytes())
    }

    /// Records between a BOF of this kind and an EOF.
    pub fn substream(version: u16, kind: u16, records: &[u8]) -> Vec<u8> {
        [&record(0x809, &[&words(&[version, kind]), &[0; 12]]), records, &record(0x0A, &[])].concat()
    }

    /// The stream of a workbook with one sheet.
    pub fn stream(version: u16, globals: &[u8], cells: &[u8]) -> Vec<u8> {
        let styles: Vec<u8> = FORMAT_IDS.iter().flat_map(|&id| record(0xE0, &[&words(&[0, id]), &[0; 16]])).collect();
        let name: &[u8] = if version == BIFF8 { b"\x02\x00S0" } else { b"\x02S0" };
        let head = |start: usize| {
            let tab = record(0x85, &[&longs(&[start as u32]), &[0, 0], name]);
            substream(version, 5, &[&styles, &tab, globals].concat())
        };
        [head(head(0).len()), substream(version, 0x10, cells)].concat()
    }
}
