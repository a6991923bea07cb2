//! Text in the code page that the header's language byte names.

use fx_core::plugin::{Source, TextSettings};
use fx_core::{Input, Result};
use oem_cp::code_table::DECODING_TABLE_CP_MAP;

pub enum CodePage {
    Dos(&'static oem_cp::code_table_type::TableType),
    Other(&'static encoding_rs::Encoding),
}

/// Language bytes by code page. Map programs write 0x57 above any text, so it says nothing.
#[rustfmt::skip]
const LANGUAGES: &[(&str, &[u8])] = &[
    ("437", b"\x01\x09\x0b\x0d\x0f\x11\x15\x18\x19\x1b"), ("850", b"\x02\x0a\x0e\x10\x12\x14\x16\x1a\x1d\x25\x37"),
    ("852", b"\x1f\x22\x23\x40\x64\x87"), ("865", b"\x08\x17\x66"), ("863", b"\x1c\x6c"), ("860", b"\x24"),
    ("861", b"\x67"), ("737", b"\x6a\x86"), ("857", b"\x6b\x88"), ("ibm866", b"\x26\x65"), ("macintosh", b"\x04"),
    ("cp1250", b"\xc8"), ("cp1251", b"\xc9"), ("cp1252", b"\x03\x58\x59"), ("cp1253", b"\xcb"), ("cp1254", b"\xca"),
    ("cp1255", b"\x7d"), ("cp1256", b"\x7e"), ("cp1257", b"\xcc"), ("windows-874", b"\x50\x7c"),
    ("shift_jis", b"\x13\x7b"), ("gbk", b"\x4d\x7a"), ("euc-kr", b"\x4e\x79"), ("big5", b"\x4f\x78"),
];

impl CodePage {
    /// The core decides from the setting, the declared label and a sample, but knows no DOS code pages.
    pub fn decide(source: &Source, language: u8, sample: Vec<u8>) -> Result<Self> {
        let label = LANGUAGES.iter().find(|(_, bytes)| bytes.contains(&language)).map(|(label, _)| *label);
        let dos = label.and_then(|label| DECODING_TABLE_CP_MAP.get_entry(&label.parse().ok()?));
        if let Some((number, table)) = dos.filter(|_| source.settings::<TextSettings>() == TextSettings::default()) {
            source.report().source("codePage", number);
            return Ok(Self::Dos(table));
        }
        Ok(Self::Other(source.text_of(&Input::from_bytes(sample), label)?.encoding()))
    }

    pub fn decode<'a>(&self, bytes: &'a [u8]) -> std::borrow::Cow<'a, str> {
        match self {
            Self::Dos(table) => table.decode_string_lossy(bytes).into(),
            Self::Other(encoding) => encoding.decode_without_bom_handling(bytes).0,
        }
    }
}
