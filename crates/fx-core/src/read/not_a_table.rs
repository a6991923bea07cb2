//! Files that people mistake for exports, and what to do with each.

use crate::error::list_names;
use crate::plugin::Source;
use crate::{Error, ErrorKind, Result};

const EXPORT: &str = "export the data itself as CSV or as a workbook";
const UNPACK: &str = "unpack it, and read the file inside";

/// Marks at an offset. All but the first two count only in a binary file, since text can start with anything.
const MARKS: [(usize, &[u8], &str, &str); 19] = [
    (0, b"%PDF-", "a PDF document", EXPORT),
    (0, b"{\\rtf", "a Word document (RTF)", EXPORT),
    (0, b"\x89PNG", "a PNG image", EXPORT),
    (0, b"\xff\xd8\xff", "a JPEG image", EXPORT),
    (0, b"GIF8", "a GIF image", EXPORT),
    (0, b"BM", "a BMP image", EXPORT),
    (0, b"II*\0", "a TIFF image", EXPORT),
    (0, b"MM\0*", "a TIFF image", EXPORT),
    (8, b"WEBP", "a WebP image", EXPORT),
    (4, b"ftyp", "an image or a video", EXPORT),
    (0, b"7z\xbc\xaf", "a 7z archive", UNPACK),
    (0, b"Rar!", "a RAR archive", UNPACK),
    (257, b"ustar", "a tar archive", UNPACK),
    (0, b"BZh", "a bzip2 archive", UNPACK),
    (0, b"\xfd7zXZ", "an xz archive", UNPACK),
    (0, b"\x28\xb5\x2f\xfd", "a Zstandard archive", UNPACK),
    (0, b"\x7fELF", "a program", EXPORT),
    (0, b"\xff\xfe\0\0", "UTF-32 text, which fx does not decode", "save it as UTF-8"),
    (0, b"\0\0\xfe\xff", "UTF-32 text, which fx does not decode", "save it as UTF-8"),
];

/// The entry that marks each kind of document saved as a zip file.
const ZIPPED_DOCUMENTS: [(&str, &str); 4] = [
    ("word/document.xml", "a Word document"),
    ("ppt/presentation.xml", "a PowerPoint presentation"),
    ("Index/Document.iwa", "an Apple Numbers, Pages or Keynote document"),
    ("META-INF/manifest.xml", "an OpenDocument text, drawing or presentation"),
];

/// Fails for a file whose mark shows that it is no table.
pub(crate) fn refuse_known(source: &Source) -> Result<()> {
    let head = source.head();
    let has = |offset: usize, mark: &[u8]| head.get(offset..).is_some_and(|rest| rest.starts_with(mark));
    let could_be_text =
        |mark: &[u8]| mark.is_ascii() && source.head_text().is_some() && !(mark == b"ustar" && head.contains(&0));
    let found = MARKS
        .iter()
        .enumerate()
        .find(|(index, (offset, mark, ..))| has(*offset, mark) && (*index < 2 || !could_be_text(mark)));
    found.map_or(Ok(()), |(_, (_, _, what, hint))| Err(refusal(what, hint)))
}

/// The error for a file that no format claims.
pub(super) fn unclaimed(source: &Source) -> Error {
    match source.archive() {
        Some(Err(error)) => error,
        Some(Ok(archive)) => match ZIPPED_DOCUMENTS.iter().find(|(entry, _)| archive.contains(entry)) {
            Some((_, what)) => refusal(what, EXPORT),
            None => refusal(
                &format!("a zip archive with the entries {}", list_names(archive.names())),
                "set archiveEntry to the entry to read, or unpack the archive",
            ),
        },
        None if source.head_text().is_some() => {
            Error::new(ErrorKind::UnsupportedFormat, "the file is text that no format in this build reads")
        }
        None => refusal(
            "binary data of no known format",
            "if it is text, set textEncoding; otherwise export the data as CSV",
        ),
    }
}

fn refusal(what: &str, hint: &str) -> Error {
    Error::new(ErrorKind::NotATable, format!("the file is no table: it is {what}")).with_hint(hint)
}
