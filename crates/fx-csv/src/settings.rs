//! The settings of delimited text, fixed-width text and CSV output.

use std::ops::Range;

use fx_core::plugin::{self, Scope, quote};
use fx_core::{Config, Error, Result, register};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::fixed::{parse_ranges, parse_widths};

const AUTO: &str = "auto";
pub(crate) const NONE: &str = "none";

/// How delimited text splits into values.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    /// The character between values, or `\t` spelled out for a tab. `auto` lets the header row vote,
    /// and `none` reads one column.
    delimiter: String,
    /// The character around values that hold a delimiter or a line break. `auto` takes `"`, or `'` where
    /// the file shows it. With `none`, quotes are ordinary text.
    quote: String,
    /// How a quote inside a quoted value is written.
    pub(crate) escape: Escape,
}

/// How a quote inside a quoted value is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Escape {
    /// Doubled, unless only a backslash makes sense of the row.
    #[default]
    Auto,
    /// `""`, as RFC 4180 says.
    Doubled,
    /// `\"`. A backslash also protects a delimiter and another backslash.
    Backslash,
}

/// A setting that names one character.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Choice {
    Auto,
    Set(Option<char>),
}

impl Default for Settings {
    fn default() -> Self {
        Self { delimiter: AUTO.into(), quote: AUTO.into(), escape: Escape::Auto }
    }
}

impl Settings {
    /// Sets the character between values. `None` reads one column.
    #[must_use]
    pub fn delimiter(self, delimiter: impl Into<Option<char>>) -> Self {
        Self { delimiter: spell(delimiter.into()), ..self }
    }

    /// Sets the character around quoted values. With `None`, quotes are ordinary text.
    #[must_use]
    pub fn quote(self, quote: impl Into<Option<char>>) -> Self {
        Self { quote: spell(quote.into()), ..self }
    }

    /// Sets how a quote inside a quoted value is written.
    #[must_use]
    pub fn escape(self, escape: Escape) -> Self {
        Self { escape, ..self }
    }

    pub(crate) fn delimiter_choice(&self) -> Result<Choice> {
        choice("delimiter", &self.delimiter)
    }

    pub(crate) fn quote_choice(&self) -> Result<Choice> {
        choice("quote", &self.quote)
    }
}

impl plugin::Settings for Settings {
    const TOPIC: &'static str = "Delimited text";

    fn check(&self, _: &Config) -> Result<()> {
        match (self.delimiter_choice()?, self.quote_choice()?) {
            (Choice::Set(Some(delimiter)), Choice::Set(Some(quote))) if delimiter == quote => {
                Err(Error::config(format!("delimiter and quote are both {delimiter:?}"))
                    .with_hint("set quote to another character, or to none"))
            }
            _ => Ok(()),
        }
    }
}

register!(settings Settings);

/// A character, or the lack of one, as a setting spells it.
pub(crate) fn spell(character: Option<char>) -> String {
    character.map_or_else(|| NONE.into(), String::from)
}

fn choice(setting: &str, text: &str) -> Result<Choice> {
    match text {
        AUTO | "" => Ok(Choice::Auto),
        NONE => Ok(Choice::Set(None)),
        _ => one_character(setting, text).map(|character| Choice::Set(Some(character))),
    }
}

/// The one character that `text` is or, for a tab, spells.
pub(crate) fn one_character(setting: &str, text: &str) -> Result<char> {
    match if text == "\\t" { Ok('\t') } else { text.parse() } {
        Ok(character) if !matches!(character, '\n' | '\r') => Ok(character),
        _ => Err(Error::config(format!("{setting}: {} is not one character other than a line break", quote(text)))
            .with_hint(format!("set {setting} to one character, or to \\t for a tab"))),
    }
}

/// Which lines of delimited or fixed-width text are rows.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct LineSettings {
    /// Skip the lines that start with this text, such as `#`.
    pub(crate) comment: Option<String>,
    /// Undo what printing, pasting and re-saving do to a table. This drops code fences, frames and dashed rules,
    /// unwraps lines that are quoted whole, and keeps a bare line feed in its value when rows end in CRLF.
    pub(crate) repair_lines: bool,
}

impl Default for LineSettings {
    fn default() -> Self {
        Self { comment: None, repair_lines: true }
    }
}

impl LineSettings {
    /// Skips the lines that start with `prefix`.
    #[must_use]
    pub fn comment(self, prefix: impl Into<String>) -> Self {
        Self { comment: Some(prefix.into()), ..self }
    }

    /// Sets whether to undo what printing, pasting and re-saving do to a table.
    #[must_use]
    pub fn repair_lines(self, repair_lines: bool) -> Self {
        Self { repair_lines, ..self }
    }
}

impl plugin::Settings for LineSettings {
    const TOPIC: &'static str = "Lines of text";

    fn check(&self, _: &Config) -> Result<()> {
        if self.comment.as_ref().is_some_and(|prefix| prefix.contains(['\n', '\r'])) {
            return Err(Error::config("comment holds a line break")
                .with_hint("set comment to the text that starts a comment line, such as #"));
        }
        Ok(())
    }
}

register!(settings LineSettings);

/// Where the lines of fixed-width text are cut.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct FixedWidthSettings {
    /// The width of each column, such as `10,8,12`, or `auto` to find them from the gaps that the lines share.
    /// Text past the last width becomes one more column.
    column_widths: Option<String>,
    /// Each column as `start,end`, one a line or split by `;`. Positions count from 0 and the end is excluded.
    /// Ranges may overlap and leave gaps.
    column_ranges: Option<String>,
    /// What widths and ranges count.
    pub(crate) width_unit: WidthUnit,
}

/// What widths and ranges count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum WidthUnit {
    /// Characters.
    #[default]
    Characters,
    /// Bytes in the file's own encoding.
    Bytes,
}

/// The columns that the settings ask for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum SetColumns {
    Unset,
    Auto,
    Widths(Vec<usize>),
    Ranges(Vec<Range<usize>>),
}

impl FixedWidthSettings {
    /// Sets the width of each column.
    #[must_use]
    pub fn column_widths(self, widths: impl IntoIterator<Item = usize>) -> Self {
        Self { column_widths: Some(spell_widths(widths)), ..self }
    }

    /// Finds the widths from the gaps that the lines share.
    #[must_use]
    pub fn auto_widths(self) -> Self {
        Self { column_widths: Some(AUTO.into()), ..self }
    }

    /// Sets each column's positions, counted from 0.
    #[must_use]
    pub fn column_ranges(self, ranges: impl IntoIterator<Item = Range<usize>>) -> Self {
        Self { column_ranges: Some(spell_ranges(ranges)), ..self }
    }

    /// Sets what widths and ranges count.
    #[must_use]
    pub fn width_unit(self, width_unit: WidthUnit) -> Self {
        Self { width_unit, ..self }
    }

    pub(crate) fn columns(&self) -> Result<SetColumns> {
        fn given(text: &Option<String>) -> Option<&str> {
            text.as_deref().map(str::trim).filter(|text| !text.is_empty())
        }
        match (given(&self.column_widths), given(&self.column_ranges)) {
            (None, None) => Ok(SetColumns::Unset),
            (Some(AUTO), None) => Ok(SetColumns::Auto),
            (Some(widths), None) => parse_widths("columnWidths", widths).map(SetColumns::Widths),
            (None, Some(ranges)) => parse_ranges(ranges).map(SetColumns::Ranges),
            (Some(_), Some(_)) => {
                Err(Error::config("columnWidths and columnRanges are both set").with_hint("keep one of the two"))
            }
        }
    }
}

impl plugin::Settings for FixedWidthSettings {
    const TOPIC: &'static str = "Fixed-width text";

    fn check(&self, config: &Config) -> Result<()> {
        if self.columns()? == SetColumns::Unset && family(config) == crate::fixed::FAMILY {
            return Err(Error::config("format fixedwidth needs columnWidths or columnRanges")
                .with_hint("set columnWidths to widths such as 10,8,12, or to auto"));
        }
        Ok(())
    }
}

register!(settings FixedWidthSettings);

pub(crate) fn spell_widths(widths: impl IntoIterator<Item = usize>) -> String {
    widths.into_iter().map(|width| width.to_string()).collect::<Vec<_>>().join(",")
}

pub(crate) fn spell_ranges(ranges: impl IntoIterator<Item = Range<usize>>) -> String {
    ranges.into_iter().map(|range| format!("{},{}", range.start, range.end)).collect::<Vec<_>>().join(";")
}

/// The value of the `format` setting.
pub(crate) fn family(config: &Config) -> &str {
    config.as_map().get("format").and_then(|format| format.as_str()).unwrap_or(AUTO)
}

/// How CSV is written.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct WriteSettings {
    /// Put `'` before text that a spreadsheet would run as a formula. That is text of two or more characters
    /// that starts with `=`, `+`, `-`, `@`, a tab or a carriage return, and is not a plain number.
    pub(crate) escape_formulas: bool,
}

impl Default for WriteSettings {
    fn default() -> Self {
        Self { escape_formulas: true }
    }
}

impl WriteSettings {
    /// Sets whether to put `'` before text that a spreadsheet would run as a formula.
    #[must_use]
    pub fn escape_formulas(self, escape_formulas: bool) -> Self {
        Self { escape_formulas }
    }
}

impl plugin::Settings for WriteSettings {
    const TOPIC: &'static str = "CSV output";
    const SCOPE: Scope = Scope::Output;
}

register!(settings WriteSettings);
