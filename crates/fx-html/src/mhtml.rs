//! The `mhtml` format: pages and their style sheets in one MIME message.
//!
//! mail-parser reads the headers and the transfer encodings. Its whole-message parser is not used: it
//! replaces bytes that the charset in the headers does not cover, and unpacks every image.

use fx_core::plugin::{Format, FormatInfo, Probe, Source, Strength, Table, Text, quote};
use fx_core::{Error, ErrorKind, Input, Result};
use mail_parser::decoders::base64::base64_decode;
use mail_parser::parsers::MessageStream;
use mail_parser::{MessageParser, MessagePart, MimeHeaders};

use crate::html::{Html, declared_charset};
use crate::table;

const HEAD_BYTES: usize = 64 << 10;
/// An archive has one level of parts, and an e-mail up to three. Each level is a pass over the bytes.
const MOST_LEVELS: usize = 8;

struct Mhtml;

fx_core::register!(format Mhtml);

impl Format for Mhtml {
    fn info(&self) -> FormatInfo {
        FormatInfo { id: "mhtml", description: "an MHTML web archive", extensions: &["mht", "mhtml"], ..Html.info() }
    }

    fn probe(&self, source: &Source) -> Probe {
        match source.head_text() {
            Some(head) if is_archive(head) => Probe::MatchAlso(Strength::Signature, "excel"),
            _ => Probe::No,
        }
    }

    fn open(&self, source: &Source) -> Result<Vec<Box<dyn Table>>> {
        let mut archive = Archive { source, parser: MessageParser::default(), pages: Vec::new(), sheets: Vec::new() };
        let file = source.input().read(0..source.input().len())?;
        archive.add_part(file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&file).trim_ascii_start(), 0)?;
        drop(file);
        if archive.pages.is_empty() {
            return Err(Error::new(ErrorKind::NotATable, "the file is a MIME message with no web page in it"));
        }
        table::open(source, &archive.pages, &archive.sheets)
    }
}

/// Whether the text starts with a block of headers that announces parts or a page.
fn is_archive(head: &str) -> bool {
    let is_header = |line: &&str| match line.split_once(':') {
        _ if line.starts_with([' ', '\t']) => true,
        Some((name, _)) => name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-'),
        None => false,
    };
    head.trim_start().lines().take_while(is_header).filter_map(|line| line.split_once(':')).any(|(name, value)| {
        let value = value.trim_start().to_ascii_lowercase();
        name.eq_ignore_ascii_case("content-type") && (value.starts_with("multipart/") || value.starts_with("text/html"))
    })
}

struct Archive<'a> {
    source: &'a Source,
    parser: MessageParser,
    pages: Vec<Text>,
    sheets: Vec<String>,
}

impl Archive<'_> {
    fn add_part(&mut self, bytes: &[u8], level: usize) -> Result<()> {
        self.source.guard().check_time()?;
        let (mut stream, mut part) = (MessageStream::new(bytes), MessagePart::default());
        if !stream.parse_headers(&self.parser, &mut part.headers) {
            return Ok(());
        }
        let body = bytes.get(stream.offset()..).unwrap_or_default();
        // Excel draws the tabs of its sheets as a table.
        let is_tabs = part.content_location().is_some_and(|location| location.ends_with("tabstrip.htm"));
        let is_page = part.is_content_type("text", "html") || part.is_content_type("application", "xhtml+xml");
        if let Some(boundary) = part.content_type().and_then(|content_type| content_type.attribute("boundary")) {
            self.add_parts(body, boundary, level + 1)?;
        } else if part.is_content_type("text", "css") {
            self.sheets.push(String::from_utf8_lossy(&decode(&part, body)?).into_owned());
        } else if is_page && !is_tabs {
            let page = decode(&part, body)?;
            let charset = charset(&part, &page);
            self.pages.push(self.source.text_of(&Input::from_bytes(page), charset.as_deref())?);
        }
        Ok(())
    }

    fn add_parts(&mut self, body: &[u8], boundary: &str, level: usize) -> Result<()> {
        if level > MOST_LEVELS {
            return Err(Error::damaged(format!("the archive's parts nest more than {MOST_LEVELS} deep")));
        }
        let (marker, mut start) = (format!("--{boundary}"), None);
        for at in memchr::memmem::find_iter(body, &marker).filter(|&at| at == 0 || body[at - 1] == b'\n') {
            let after = &body[at + marker.len()..];
            let is_last = after.starts_with(b"--");
            if !is_last && !after.first().is_some_and(u8::is_ascii_whitespace) {
                continue;
            }
            if let Some(start) = start {
                self.add_part(&body[start..at], level)?;
            }
            if is_last {
                return Ok(());
            }
            start = memchr::memchr(b'\n', after).map(|end| at + marker.len() + end + 1);
        }
        self.source.report().warn("the archive has no closing boundary, so tables may be missing; fetch it again");
        start.map_or(Ok(()), |start| self.add_part(&body[start..], level))
    }
}

fn decode(part: &MessagePart<'_>, body: &[u8]) -> Result<Vec<u8>> {
    let encoding = part.content_transfer_encoding().unwrap_or_default().to_ascii_lowercase();
    let decoded = match encoding.as_str() {
        "base64" => base64_decode(body),
        // This decoder lets a stray `=` stand, as browsers do. It marks a failure with the largest offset.
        "quoted-printable" => match MessageStream::new(body).decode_quoted_printable_mime(b"") {
            (usize::MAX, _) => None,
            (_, bytes) => Some(bytes.into_owned()),
        },
        _ => Some(body.to_vec()),
    };
    let name = part.content_location().map_or("a part".to_owned(), |name| format!("the part {}", quote(name)));
    decoded.ok_or_else(|| Error::damaged(format!("{name} of the archive is not valid {encoding}")))
}

/// `us-ascii` is what writers put in the headers when they have not looked.
fn charset(part: &MessagePart<'_>, page: &[u8]) -> Option<String> {
    let in_headers = part.content_type().and_then(|content_type| content_type.attribute("charset"));
    (in_headers.filter(|label| !label.eq_ignore_ascii_case("us-ascii")).map(str::to_owned))
        .or_else(|| declared_charset(&String::from_utf8_lossy(&page[..page.len().min(HEAD_BYTES)])))
}
