//! What the cells of an Excel workbook refer to by number: shared strings and styles.

use std::collections::HashMap;

use fx_core::plugin::{Guard, Sink};
use fx_core::{Error, ErrorKind, Result};

use crate::number_format::{Epoch, NumberFormat};

/// Everything besides a sheet that is needed to read its cells.
#[derive(Default)]
pub(crate) struct Catalog {
    pub strings: SharedStrings,
    pub styles: Styles,
    pub epoch: Epoch,
}

impl Catalog {
    #[inline]
    pub fn push_number(&self, sink: &mut Sink<'_>, column: usize, style: usize, number: f64) {
        self.styles.format(style).push_number(sink, column, number, self.epoch);
    }

    #[inline]
    pub fn push_text(&self, sink: &mut Sink<'_>, column: usize, style: usize, text: &str) {
        self.styles.format(style).push_text(sink, column, text);
    }

    #[inline]
    pub fn push_shared(&self, sink: &mut Sink<'_>, column: usize, style: usize, index: usize) -> Result<()> {
        let text = self.strings.get(index).ok_or_else(|| self.strings.missing(index))?;
        self.push_text(sink, column, style, text);
        Ok(())
    }
}

/// The texts of a workbook, end to end in one buffer.
#[derive(Default)]
pub(crate) struct SharedStrings {
    text: String,
    ends: Vec<u32>,
}

impl SharedStrings {
    pub fn add(&mut self, text: &str, guard: &Guard) -> Result<()> {
        guard.check_value_size(text.len())?;
        self.text.push_str(text);
        let too_large = |_| Error::new(ErrorKind::TooLarge, "the workbook holds more than 4 GiB of shared text");
        self.ends.push(self.text.len().try_into().map_err(too_large)?);
        Ok(())
    }

    #[inline]
    fn get(&self, index: usize) -> Option<&str> {
        let end = *self.ends.get(index)?;
        let start = index.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        Some(&self.text[start as usize..end as usize])
    }

    #[cold]
    fn missing(&self, index: usize) -> Error {
        Error::damaged(format!("a cell refers to shared string {index}, and the workbook has {}", self.ends.len()))
    }
}

/// The number format of each cell style.
pub(crate) struct Styles {
    /// The first is `General`.
    formats: Vec<NumberFormat>,
    format_of_style: Vec<u32>,
}

impl Default for Styles {
    fn default() -> Self {
        Self { formats: vec![NumberFormat::default()], format_of_style: Vec::new() }
    }
}

impl Styles {
    /// Excel takes a style that does not exist as `General`.
    #[inline]
    pub fn format(&self, style: usize) -> &NumberFormat {
        &self.formats[self.format_of_style.get(style).map_or(0, |&format| format as usize)]
    }
}

/// Styles as a file lists them.
#[derive(Default)]
pub(crate) struct StyleList {
    /// The codes that the file defines, by format id.
    pub codes: HashMap<u32, String>,
    /// The format id of each style.
    pub format_ids: Vec<u32>,
}

impl StyleList {
    /// Parses each code that a style uses, once.
    pub fn compile(self, guard: &Guard) -> Result<Styles> {
        /// About the memory that a parsed code takes for each of its bytes.
        const GROWTH: u64 = 64;
        let (mut styles, mut positions, mut memory) = (Styles::default(), HashMap::new(), 0);
        styles.format_of_style = self.format_ids;
        for entry in &mut styles.format_of_style {
            let id = *entry;
            *entry = *positions.entry(id).or_insert_with(|| {
                let code = self.codes.get(&id);
                memory += GROWTH * (code.map_or(0, String::len) as u64 + 8);
                styles
                    .formats
                    .push(code.map_or_else(|| NumberFormat::built_in(id), |code| NumberFormat::defined(id, code)));
                styles.formats.len() as u32 - 1
            });
            guard.check_unpacked(memory)?;
        }
        Ok(styles)
    }
}
