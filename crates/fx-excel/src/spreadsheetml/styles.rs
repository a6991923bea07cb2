//! The number format of each style.

use std::collections::HashMap;

use fx_core::markup::{Stop, Tag, Tokenizer};

use crate::number_format::NumberFormat;

/// A place in [`Styles::formats`].
pub(super) type FormatId = usize;

pub(super) struct Styles {
    /// Each distinct format. The first is `General`.
    formats: Vec<NumberFormat>,
    by_code: HashMap<String, FormatId>,
    by_style: HashMap<String, FormatId>,
}

impl Styles {
    pub fn new() -> Self {
        Self { formats: vec![NumberFormat::default()], by_code: HashMap::new(), by_style: HashMap::new() }
    }

    /// Reads a `Style`. One with no `NumberFormat` has its parent's.
    pub fn read_style(&mut self, xml: &mut Tokenizer<'_>, tag: &Tag<'_>) -> Result<(), Stop> {
        let mut format = self.find(tag.get("Parent")?.as_deref().unwrap_or("Default"));
        while let Some(child) = xml.child(tag)? {
            xml.skip(&child)?;
            if child.name() == "NumberFormat" {
                format =
                    *self.by_code.entry(child.get("Format")?.unwrap_or_default().into()).or_insert_with_key(|code| {
                        self.formats.push(parse_format(code));
                        self.formats.len() - 1
                    });
            }
        }
        self.by_style.insert(tag.get("ID")?.unwrap_or_default().into(), format);
        Ok(())
    }

    /// A style that is not defined is `General`.
    #[inline]
    pub fn find(&self, style: &str) -> FormatId {
        self.by_style.get(style).copied().unwrap_or(0)
    }

    #[inline]
    pub fn format(&self, id: FormatId) -> &NumberFormat {
        &self.formats[id]
    }
}

/// Excel's built-in formats are saved under names.
fn parse_format(code: &str) -> NumberFormat {
    let built_in = match code {
        "" | "General" | "General Number" => 0,
        "Fixed" => 2,
        "Standard" => 4,
        "Currency" | "Euro Currency" => 7,
        "Percent" => 10,
        "Scientific" => 11,
        "Short Date" | "Long Date" => 14,
        "Medium Date" => 15,
        "Medium Time" => 18,
        "Long Time" => 19,
        "Short Time" => 20,
        "General Date" => 22,
        "Yes/No" => return NumberFormat::parse(r#""Yes";"Yes";"No""#),
        "True/False" => return NumberFormat::parse(r#""True";"True";"False""#),
        "On/Off" => return NumberFormat::parse(r#""On";"On";"Off""#),
        code => return NumberFormat::parse(code),
    };
    NumberFormat::built_in(built_in)
}
