//! From a string in a payload to the bytes of a file: text, base64 or a `data:` URL.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurposeConfig};
use encoding_rs::Encoding;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::limits::Guard;
use crate::plugin::{Archive, Format, Probe, Strength, formats};
use crate::read::not_a_table::refuse_known;
use crate::{Error, ErrorKind, Input, Reader, Result};

/// Encoders wrap base64 at 60 characters or more. Shorter lines are more likely a column of codes.
const SHORTEST_WRAP: usize = 60;
const HEAD_BYTES: usize = 4 << 10;
const GZIP_MARK: [u8; 3] = [0x1f, 0x8b, 8];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum InputEncoding {
    Auto,
    Base64,
    Text,
}

impl InputEncoding {
    /// What an earlier node means by its `encoding`.
    pub(super) fn from_label(label: &str) -> Option<Self> {
        match label.to_ascii_lowercase().as_str() {
            "base64" | "base64url" => Some(Self::Base64),
            "text" | "utf-8" | "utf8" => Some(Self::Text),
            _ => None,
        }
    }
}

/// A file, with the values of `source.inputEncoding` and `source.encodingSource`.
pub(super) struct Content {
    pub input: Input,
    pub encoding: &'static str,
    pub decided_by: &'static str,
}

impl Content {
    /// Follows the setting, then a `data:` URL, then what the earlier node `stated`, then the value itself.
    pub(super) fn unwrap(
        value: Cow<'_, str>,
        setting: InputEncoding,
        stated: Option<InputEncoding>,
        guard: &Guard,
    ) -> Result<Self> {
        match (setting, DataUrl::parse(&value), stated) {
            (InputEncoding::Text, ..) => Self::text(value, "setting", guard),
            (InputEncoding::Base64, url, _) => Self::base64(url.map_or(&value, |url| url.data), "setting", guard),
            (_, Some(url), _) => url.content(guard),
            (_, _, Some(InputEncoding::Base64)) => Self::base64(&value, "upstream", guard),
            (_, _, Some(_)) => Self::text(value, "upstream", guard),
            (_, _, None) => match Self::base64(&value, "detected", guard) {
                Ok(content) if is_meant(&content.input, &value, guard)? => Ok(content),
                _ => Self::text(value, "detected", guard),
            },
        }
    }

    pub(super) fn text(text: Cow<'_, str>, decided_by: &'static str, guard: &Guard) -> Result<Self> {
        guard.check_file_size(text.len() as u64)?;
        Ok(Self { input: Input::from_text(text), encoding: "text", decided_by })
    }

    fn base64(text: &str, decided_by: &'static str, guard: &Guard) -> Result<Self> {
        let bytes = decode_base64(text, guard)?;
        Ok(Self { input: Input::from_bytes(bytes), encoding: "base64", decided_by })
    }
}

/// `data:text/csv;charset=windows-1250;base64,...`, as RFC 2397 has it.
struct DataUrl<'a> {
    parameters: &'a str,
    data: &'a str,
}

impl<'a> DataUrl<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let (scheme, rest) = text.trim_ascii_start().split_at_checked(5)?;
        let (header, data) = scheme.eq_ignore_ascii_case("data:").then(|| rest.split_once(','))??;
        let (media_type, parameters) = header.split_once(';').unwrap_or((header, ""));
        // A CSV whose first column is named `data: raw` has no media type.
        let is_media_type = media_type.is_empty() || (media_type.contains('/') && !media_type.contains(' '));
        (is_media_type && !header.contains(['\n', '\r'])).then_some(Self { parameters, data })
    }

    fn content(&self, guard: &Guard) -> Result<Content> {
        let parameters = self.parameters.to_ascii_lowercase();
        let mut parameters = parameters.split(';').map(str::trim);
        let content = if parameters.clone().any(|parameter| parameter == "base64") {
            // A URL may spell `+`, `/` and `=` with percent signs.
            let data =
                self.data.contains('%').then(|| percent_encoding::percent_decode_str(self.data).decode_utf8_lossy());
            Content::base64(data.as_deref().unwrap_or(self.data), "dataUrl", guard)?
        } else {
            let bytes = percent_encoding::percent_decode_str(self.data);
            guard.check_file_size(bytes.clone().count() as u64)?;
            Content { input: Input::from_bytes(bytes.collect::<Vec<_>>()), encoding: "text", decided_by: "dataUrl" }
        };
        let charset = parameters.find_map(|parameter| Some(parameter.strip_prefix("charset=")?.trim_matches('"')));
        // A bare data: URL defaults to this one, and some writers state it whatever the bytes are.
        let charset = charset.filter(|charset| *charset != "us-ascii");
        Ok(Content { input: content.input.with_charset(charset), ..content })
    }
}

/// Decodes either alphabet, with or without padding and line breaks.
fn decode_base64(text: &str, guard: &Guard) -> Result<Vec<u8>> {
    let text = text.trim_ascii();
    let is_wrapped = text.bytes().take(HEAD_BYTES).any(|byte| byte.is_ascii_whitespace());
    // Ordinary text fails here, before it is copied.
    let is_base64 = |byte: u8| byte.is_ascii_alphanumeric() || b"+/-_=\r\n\t ".contains(&byte);
    if let Some(at) = text.bytes().take(HEAD_BYTES).position(|byte| !is_base64(byte)) {
        return Err(not_base64(format_args!(
            "it has {:?} at byte {}",
            text[at..].chars().next().unwrap_or(' '),
            at + 1
        )));
    }
    let symbols: Cow<'_, str> =
        if is_wrapped { text.split_ascii_whitespace().collect::<String>().into() } else { text.into() };
    guard.check_file_size(symbols.trim_end_matches('=').len() as u64 * 3 / 4)?;

    let config = GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent);
    let [standard, url_safe] = engines(config);
    standard.decode(&*symbols).or_else(|error| url_safe.decode(&*symbols).map_err(|_| not_base64(error)))
}

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
fn engines(config: GeneralPurposeConfig) -> [impl Engine; 2] {
    [base64::engine::Simd::standard(config), base64::engine::Simd::url_safe(config)]
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
fn engines(config: GeneralPurposeConfig) -> [impl Engine; 2] {
    [base64::alphabet::STANDARD, base64::alphabet::URL_SAFE].map(|it| base64::engine::GeneralPurpose::new(&it, config))
}

fn not_base64(cause: impl std::fmt::Display) -> Error {
    let cause = cause.to_string();
    Error::new(ErrorKind::Input, format!("the value is not base64 ({})", cause.trim_end_matches('.')))
        .with_hint("if it is the text of the file itself, set inputEncoding to text")
}

/// Whether `decoded` is a file or readable text, and not the noise that a column of codes decodes to.
///
/// Noise is seldom free of control characters, but a few letters can be. So text must also be UTF-8
/// or span lines, and both when it came in short lines. Codes picked to spell a text would fool this.
fn is_meant(decoded: &Input, encoded: &str, guard: &Guard) -> Result<bool> {
    if decoded.read(0..decoded.len().min(3))? == GZIP_MARK {
        return Ok(true);
    }
    let source = Reader::new().guard(guard).source(decoded.clone())?;
    let is_claimed = |format: &dyn Format| match format.probe(&source) {
        Probe::No => false,
        Probe::Match(strength) | Probe::MatchAlso(strength, _) => strength > Strength::Fallback,
        Probe::Refused(_) => true,
    };
    let is_other_file = Archive::has_signature(source.head()) || refuse_known(&source).is_err();
    if is_other_file || formats().into_iter().any(is_claimed) {
        return Ok(true);
    }

    let Some(text) = source.head_text().filter(|text| !text.is_empty()) else { return Ok(false) };
    let controls = text.bytes().filter(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace()).count();
    let is_unicode = source.head().starts_with(text.as_bytes()) || Encoding::for_bom(source.head()).is_some();
    let spans_lines = text.contains(['\n', '\r']);
    let has_short_lines = encoded.trim_ascii().bytes().take(SHORTEST_WRAP).any(|byte| byte.is_ascii_whitespace());
    Ok(controls * 100 <= text.len()
        && if has_short_lines { is_unicode && spans_lines } else { is_unicode || spans_lines })
}
