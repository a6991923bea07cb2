//! A text file as UTF-8, whatever it was saved in.

mod encoding;

use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;

pub(crate) use encoding::peek;
use encoding_rs::{CoderResult, Decoder, Encoding, UTF_8, UTF_16BE, UTF_16LE};

use self::encoding::Found;
use crate::input::{InputReader, fill};
use crate::plugin::{Report, Source};
use crate::{Input, Result};

/// The text of a file, without its byte-order mark and without the padding at its end.
#[derive(Clone, Debug)]
pub struct Text {
    input: Input,
    range: Range<u64>,
    encoding: &'static Encoding,
    /// The bytes are known to be sound UTF-8, so they need no decoder.
    is_utf8: bool,
    report: Report,
}

impl Text {
    /// The text of the file, or of a document that was `unwrapped` from it.
    pub(crate) fn open(source: &Source, unwrapped: Option<&Input>, declared: Option<&str>) -> Result<Self> {
        let input = unwrapped.unwrap_or(source.input());
        let trust = source.trusted_text().filter(|_| unwrapped.is_none() && input.len() > 4 * encoding::WINDOW);
        let Found { encoding, start, is_utf8 } = encoding::decide(source, input, declared, trust.is_some())?;
        let range = start..end_of_text(input, start, encoding)?;
        if let Some(trust) = trust.filter(|_| is_utf8 && !input.is_decoded()) {
            trust.get_or_init(|| range.end - range.start);
        }
        Ok(Self { input: input.clone(), range, encoding, is_utf8, report: source.report().clone() })
    }

    /// The encoding that the file was saved in.
    pub fn encoding(&self) -> &'static Encoding {
        self.encoding
    }

    /// The text from its start, as UTF-8. Bytes that do not decode become U+FFFD and raise a warning.
    pub fn reader(&self) -> Box<dyn Read + Send> {
        let bytes = self.input.reader(self.range.clone());
        if self.is_utf8 {
            return Box::new(bytes);
        }
        let decoding = Decoding {
            bytes: BufReader::with_capacity((self.range.end - self.range.start).clamp(1, 1 << 16) as usize, bytes),
            decoder: Some(self.encoding.new_decoder_without_bom_handling()),
            report: self.report.clone(),
        };
        // The decoder needs room for a whole character. Larger reads pass this buffer by.
        Box::new(BufReader::with_capacity(16, decoding))
    }

    /// At most the first `bytes` of the text, and whether that is all of it.
    pub fn head(&self, bytes: usize) -> Result<(String, bool)> {
        let mut head = vec![0; bytes.min((self.range.end - self.range.start).saturating_mul(3) as usize) + 1];
        let length = fill(&mut self.reader(), &mut head)?;
        let is_all = length < head.len();
        head.truncate(if is_all { length } else { char_start(&head, length - 1) });
        Ok((into_string(head)?, is_all))
    }

    /// The whole text.
    pub fn read_all(&self) -> Result<String> {
        let mut bytes = Vec::with_capacity((self.range.end - self.range.start) as usize);
        self.reader().read_to_end(&mut bytes)?;
        into_string(bytes)
    }
}

/// Whether the file was taken for UTF-8 and is not. A scan has `validated` so many bytes of its text.
pub(crate) fn was_wrongly_trusted(source: &Source, validated: Option<u64>) -> Result<bool> {
    let is_unproven =
        source.trusted_text().and_then(|trust| trust.get()).is_some_and(|&length| Some(length) != validated);
    Ok(is_unproven && encoding::first_bad_utf8(source, source.input(), u64::MAX)?.is_some())
}

fn into_string(bytes: Vec<u8>) -> Result<String> {
    String::from_utf8(bytes).map_err(|_| crate::input::changed())
}

/// The start of the UTF-8 character that holds byte `at`.
pub(crate) fn char_start(bytes: &[u8], at: usize) -> usize {
    (at.saturating_sub(3)..=at).rev().find(|&start| bytes[start] & 0xc0 != 0x80).unwrap_or(at)
}

/// Loggers fill their last block with NULs, and DOS programs end a file with Ctrl-Z.
fn end_of_text(input: &Input, start: u64, encoding: &'static Encoding) -> Result<u64> {
    let is_padding = |unit: &[u8]| match unit {
        [0 | 0x1a] | [0, 0] => true,
        [0x1a, 0] => encoding == UTF_16LE,
        [0, 0x1a] => encoding == UTF_16BE,
        _ => false,
    };
    let unit = if encoding == UTF_16LE || encoding == UTF_16BE { 2 } else { 1 };
    let mut end = input.len();
    while end > start {
        let from = start + (end - start - 1) / 4096 * 4096;
        let tail = input.read(from..end)?;
        match tail.chunks(unit).rposition(|unit| !is_padding(unit)) {
            Some(last) => return Ok(end.min(from + ((last + 1) * unit) as u64)),
            None => end = from,
        }
    }
    Ok(start)
}

struct Decoding {
    bytes: BufReader<InputReader>,
    /// `None` once the end has been decoded.
    decoder: Option<Decoder>,
    report: Report,
}

impl Read for Decoding {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while let Some(decoder) = &mut self.decoder {
            let bytes = self.bytes.fill_buf()?;
            let is_last = bytes.is_empty();
            let (result, read, written, had_errors) = decoder.decode_to_utf8(bytes, out, is_last);
            self.bytes.consume(read);
            // Bad UTF-8 was reported with its place when the encoding was decided.
            if had_errors && decoder.encoding() != UTF_8 {
                self.report.warn(encoding::undecodable(decoder.encoding(), "Some bytes"));
            }
            if is_last && result == CoderResult::InputEmpty {
                self.decoder = None;
            }
            if written > 0 {
                return Ok(written);
            }
        }
        Ok(0)
    }
}
