//! The order in which a file's encoding is decided: the setting, a byte-order mark, the zeros of
//! UTF-16, a declared charset, UTF-8, a plainly non-Latin script, and last Windows-1252.

use std::collections::HashSet;
use std::ops::ControlFlow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::*;

use crate::metadata::Basis;
use crate::parallel::in_order;
use crate::plugin::{Source, TextSettings};
use crate::{Input, Result};

/// The detector reads about 15 MB a second, so it gets only the lines with accents, and only so many.
const SAMPLE_BYTES: usize = 4096;
/// With fewer different bytes than this, its answer is little more than a guess.
const FEWEST_LETTERS: usize = 10;
pub(super) const WINDOW: u64 = 256 << 10;

pub(super) struct Found {
    pub encoding: &'static Encoding,
    /// The first byte after the byte-order mark.
    pub start: u64,
    pub is_utf8: bool,
}

/// Decides the encoding, and reports it. With `trusts_start`, only the start must be UTF-8 for now.
pub(super) fn decide(source: &Source, input: &Input, declared: Option<&str>, trusts_start: bool) -> Result<Found> {
    let report = source.report();
    let head = input.read(0..input.len().min(4096))?;
    let bom = Encoding::for_bom(&head);
    let set = source.settings::<TextSettings>().encoding();
    let conclude = |encoding: &'static Encoding, basis: Basis, reason: &str, is_utf8: bool| {
        report.decide("textEncoding", encoding.name().to_lowercase(), basis, reason);
        report.source("textEncodingSource", basis);
        Ok(Found { encoding, start: bom.map_or(0, |(_, length)| length as u64), is_utf8 })
    };
    if input.is_decoded() {
        if set.is_some_and(|set| set != UTF_8) {
            report.ignore("textEncoding", "the input is already text");
        }
        return conclude(UTF_8, Basis::Detected, "the input is already text", true);
    }
    if let (Some(set), Some((marked, _))) = (set, bom)
        && set != marked
    {
        let (set, marked) = (set.name().to_lowercase(), marked.name().to_lowercase());
        report.warn(format!(
            "The file starts with the byte-order mark of {marked}, but was read as {set} because textEncoding says so."
        ));
    }
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    let declared = (input.charset().or(declared))
        .and_then(|label| Encoding::for_label_no_replacement(label.as_bytes()))
        .filter(|e| e.is_ascii_compatible() || *e == ISO_2022_JP);
    let stated = (set.map(|encoding| (encoding, Basis::Setting, "textEncoding is set")))
        .or(bom.map(|(encoding, _)| (encoding, Basis::Bom, "the file starts with its byte-order mark")))
        .or_else(|| bare_utf16(&head).map(|encoding| (encoding, Basis::Detected, "every second byte is zero")))
        .or(declared.map(|encoding| (encoding, Basis::Declared, "the file declares it")));
    if let Some((encoding, basis, reason)) = stated.filter(|(encoding, ..)| *encoding != UTF_8) {
        return conclude(encoding, basis, reason, false);
    }
    let (_, basis, reason) = stated.unwrap_or((UTF_8, Basis::Detected, "the bytes are valid UTF-8"));
    let Some(bad_byte) = first_bad_utf8(source, input, if trusts_start { WINDOW } else { u64::MAX })? else {
        return conclude(UTF_8, basis, reason, true);
    };
    let around = input.read(bad_byte.saturating_sub(WINDOW)..input.len().min(bad_byte + WINDOW))?;
    let (valid, invalid) = count_utf8(&around);
    // A value cut in the middle of a character spoils one place. Another encoding would spoil every accent.
    if stated.is_some() || valid > invalid * 2 {
        report.warn(undecodable(UTF_8, &format!("Bytes from offset {bad_byte} on")));
        return conclude(
            UTF_8,
            basis,
            if stated.is_some() { reason } else { "nearly all accents are valid UTF-8" },
            false,
        );
    }
    let sample = lines_with_accents(&around);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&sample, true);
    let guess = detector.guess(None, Utf8Detection::Deny);
    let name = guess.name().to_lowercase();
    if !is_latin(guess) && has_foreign_words(&sample) {
        if sample.iter().filter(|byte| !byte.is_ascii()).collect::<HashSet<_>>().len() < FEWEST_LETTERS {
            report.warn(format!(
                "The file was read as {name} on the evidence of very few letters; if they are wrong, set textEncoding."
            ));
        }
        return conclude(guess, Basis::Detected, "the bytes spell words in that script", false);
    }
    if valid * 2 >= invalid {
        report.warn(format!("The file mixes UTF-8 with another encoding from byte {bad_byte} on, and was read as windows-1252; set textEncoding to choose."));
    } else if guess != WINDOWS_1252 && differs_in_words(&sample, guess) {
        report.warn(format!("The file was read as windows-1252, but its accents look like {name}; if they are wrong, set textEncoding to {name}."));
    }
    conclude(WINDOWS_1252, Basis::Detected, &format!("byte {bad_byte} is not UTF-8"), false)
}

pub(super) fn undecodable(encoding: &'static Encoding, which: &str) -> String {
    let name = encoding.name().to_lowercase();
    format!(
        "{which} are not all valid {name}, and the bad ones were replaced with U+FFFD; set textEncoding to the file's encoding."
    )
}

/// The head of a file as text, for probes, or `None` if it is binary.
pub(crate) fn peek(source: &Source) -> Option<String> {
    let head = source.head();
    let bom = Encoding::for_bom(head);
    let set = source.settings::<TextSettings>().encoding().filter(|_| !source.input().is_decoded());
    let encoding = set.or(bom.map(|(encoding, _)| encoding)).or_else(|| bare_utf16(&head[..head.len().min(4096)]));
    let body = &head[bom.map_or(0, |(_, length)| length)..];
    let is_utf8 = || simdutf8::compat::from_utf8(body).err().is_none_or(|error| error.error_len().is_none());
    let text =
        encoding.unwrap_or_else(|| if is_utf8() { UTF_8 } else { WINDOWS_1252 }).decode_without_bom_handling(body).0;
    let text = text.trim_end_matches(['\0', '\x1a']);
    (!is_binary(text.as_bytes())).then(|| text.to_owned())
}

/// Random bytes are a tenth control characters. Text has few but white space, escapes and the ASCII separators.
pub(crate) fn is_binary(bytes: &[u8]) -> bool {
    let sample = &bytes[..bytes.len().min(8192)];
    let controls = sample.iter().filter(|byte| matches!(byte, 0 | 2..=8 | 0x0e..=0x19)).count();
    controls > 2 && controls * 25 > sample.len()
}

/// Digits, separators and line ends leave a zero in every second byte. Such text can be valid UTF-8 too.
fn bare_utf16(head: &[u8]) -> Option<&'static Encoding> {
    let padding = head.iter().rev().take_while(|&&byte| byte == 0).count();
    let units = head[..head.len() - padding.saturating_sub(1)].as_chunks::<2>().0;
    let zeros = |side: usize| units.iter().filter(|unit| unit[side] == 0 && unit[1 - side] != 0).count();
    let is_plain = |many: usize, few: usize| many > 1 && many * 5 > units.len() && many > few * 4;
    let (even, odd) = (zeros(0), zeros(1));
    is_plain(odd, even).then_some(UTF_16LE).or(is_plain(even, odd).then_some(UTF_16BE))
}

/// Looks at the first `bytes` of the file.
pub(super) fn first_bad_utf8(source: &Source, input: &Input, bytes: u64) -> Result<Option<u64>> {
    let check = |start: u64, buffer: &mut Vec<u8>| -> Result<Option<u64>> {
        source.guard().check_time()?;
        // A window owns the characters that start in it, so it reads a little past both its ends.
        let (from, end) = (start.saturating_sub(3), input.len().min(start + WINDOW + 3));
        buffer.resize((end - from) as usize, 0);
        input.read_at(from, buffer)?;
        let skipped = if start == 0 { 0 } else { super::char_start(buffer, 3) };
        let error = simdutf8::compat::from_utf8(&buffer[skipped..]).err();
        let at = error.map(|error| from + (skipped + error.valid_up_to()) as u64);
        Ok(at.filter(|&at| at < start + WINDOW))
    };
    let mut first = None;
    in_order(
        source.context().tuning.threads,
        (0..input.len().min(bytes)).step_by(WINDOW as usize),
        &|start, buffer, deliver| deliver(check(start, buffer)?),
        &mut |bad_byte, _| {
            first = bad_byte;
            Ok(if first.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        },
    )?;
    Ok(first)
}

/// How many accents are valid UTF-8, and how many are not. Other encodings form valid ones far less often than not.
fn count_utf8(bytes: &[u8]) -> (usize, usize) {
    let (mut valid, mut invalid) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        valid += chunk.valid().bytes().filter(|&byte| byte >= 0xc0).count();
        invalid += usize::from(!chunk.invalid().is_empty());
        if invalid > 64 && invalid > valid {
            break;
        }
    }
    (valid, invalid)
}

fn lines_with_accents(bytes: &[u8]) -> Vec<u8> {
    let mut sample = Vec::new();
    let is_separator = |byte: &u8| matches!(byte, b'\n' | b'\r' | b'\t' | b',' | b';');
    for field in bytes.split_inclusive(is_separator).filter(|field| !field.is_ascii()) {
        let from = field.iter().position(|byte| !byte.is_ascii()).unwrap_or(0).saturating_sub(64);
        sample.extend(field[from..].iter().take(SAMPLE_BYTES));
        if sample.len() >= SAMPLE_BYTES {
            break;
        }
    }
    // The detector rules out an encoding whose last character is cut off.
    if let Some(end) = sample.iter().rposition(|byte| *byte <= b';').filter(|_| sample.len() >= SAMPLE_BYTES) {
        sample.truncate(end);
    }
    sample
}

fn is_latin(encoding: &'static Encoding) -> bool {
    [WINDOWS_1250, WINDOWS_1252, WINDOWS_1254, WINDOWS_1257, WINDOWS_1258, ISO_8859_2, ISO_8859_4, ISO_8859_13]
        .contains(&encoding)
}

/// In Latin text, accents stand among plain letters. `µm` alone would pass for Big5, and `€€€` for Cyrillic.
fn has_foreign_words(sample: &[u8]) -> bool {
    let is_foreign = |bytes: &[u8]| {
        let mut high = bytes.iter().filter(|byte| !byte.is_ascii());
        let is_one_word = bytes[1..3].iter().all(|&byte| byte > b';' && byte != b'|');
        is_one_word && high.clone().count() >= 3 && high.next().is_some_and(|first| high.any(|byte| byte != first))
    };
    sample.windows(4).any(is_foreign)
}

/// Whether the guess would change a letter inside a word, or make a word of two signs.
/// The detector also turns `£1` into `Ł1`, `m³` into `mł` and `µm` into `ľm`.
fn differs_in_words(sample: &[u8], guess: &'static Encoding) -> bool {
    if !is_latin(guess) {
        return sample
            .split(|&byte| byte <= b';')
            .any(|word| matches!(word, [first @ 0x80..=0xff, second @ 0x80..=0xff] if first != second));
    }
    let decode =
        |encoding: &'static Encoding| encoding.decode_without_bom_handling(sample).0.chars().collect::<Vec<_>>();
    let (western, guessed) = (decode(WINDOWS_1252), decode(guess));
    western.windows(2).zip(guessed.windows(2)).any(|(western, guessed)| {
        western[0] != guessed[0] && western[0] != 'µ' && guessed[0].is_alphabetic() && guessed[1].is_ascii_alphabetic()
    })
}
