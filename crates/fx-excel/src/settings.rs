//! The settings that choose a workbook's sheets.

use fx_core::plugin::{self, quote};
use fx_core::{Config, Error, Result, register};
use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Which sheets of a workbook to read.
///
/// ```
/// let monthly = fx_excel::Settings::default().sheet_pattern("^2026-");
/// assert_eq!(monthly.sheet_selection, fx_excel::SheetSelection::Pattern);
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Settings {
    /// Which sheets to read: the `first` visible one (or `sheetName`, if set), the one with this `name` or
    /// `index`, the visible ones that match a `pattern`, or `all` visible ones. Several sheets are joined
    /// by column name, with `_sheet` on every row.
    pub sheet_selection: SheetSelection,
    /// The sheet to read, by its exact name or else in any letter case. It may be hidden.
    pub sheet_name: Option<String>,
    /// With `sheetSelection: index`, the position of the sheet, counted from 1 with hidden sheets included.
    #[schemars(range(min = 1))]
    pub sheet_index: usize,
    /// With `sheetSelection: pattern`, a regular expression to find in sheet names, such as `^2026-`.
    pub sheet_pattern: Option<String>,
}

/// How sheets are chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum SheetSelection {
    /// The first visible sheet, or `sheetName` if that is set.
    #[default]
    First,
    /// The sheet that `sheetName` names.
    Name,
    /// The sheet at `sheetIndex`.
    Index,
    /// Every visible sheet whose name matches `sheetPattern`.
    Pattern,
    /// Every visible sheet.
    All,
}

impl Default for Settings {
    fn default() -> Self {
        Self { sheet_selection: SheetSelection::First, sheet_name: None, sheet_index: 1, sheet_pattern: None }
    }
}

impl Settings {
    /// Reads the sheet of this name.
    #[must_use]
    pub fn sheet_name(self, name: impl Into<String>) -> Self {
        Self { sheet_selection: SheetSelection::Name, sheet_name: Some(name.into()), ..self }
    }

    /// Reads the sheet at this position, counted from 1.
    #[must_use]
    pub fn sheet_index(self, index: usize) -> Self {
        Self { sheet_selection: SheetSelection::Index, sheet_index: index, ..self }
    }

    /// Reads every visible sheet whose name matches this regular expression.
    #[must_use]
    pub fn sheet_pattern(self, pattern: impl Into<String>) -> Self {
        Self { sheet_selection: SheetSelection::Pattern, sheet_pattern: Some(pattern.into()), ..self }
    }

    /// Reads every visible sheet.
    #[must_use]
    pub fn all_sheets(self) -> Self {
        Self { sheet_selection: SheetSelection::All, ..self }
    }

    /// Forms save an unset text as an empty one.
    pub(crate) fn given_name(&self) -> Option<&str> {
        self.sheet_name.as_deref().filter(|name| !name.is_empty())
    }

    pub(crate) fn given_pattern(&self) -> Option<&str> {
        self.sheet_pattern.as_deref().filter(|pattern| !pattern.is_empty())
    }

    pub(crate) fn compile_pattern(&self) -> Result<Regex> {
        let pattern = self.given_pattern().ok_or_else(|| {
            Error::config("sheetSelection is pattern, but sheetPattern is not set")
                .with_hint("set sheetPattern to a regular expression, such as ^2026-")
        })?;
        Regex::new(pattern).map_err(|error| {
            let error = error.to_string();
            let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
            Error::config(format!("sheetPattern: {} is not a regular expression: {cause}", quote(pattern)))
                .with_hint("put a backslash before a character that stands for itself, as in \\(")
        })
    }
}

impl plugin::Settings for Settings {
    const TOPIC: &'static str = "Sheets";

    fn check(&self, _: &Config) -> Result<()> {
        if self.sheet_index == 0 {
            return Err(Error::config("sheetIndex: sheets are counted from 1").with_hint("use 1 for the first sheet"));
        }
        match self.sheet_selection {
            SheetSelection::Name if self.given_name().is_none() => {
                Err(Error::config("sheetSelection is name, but sheetName is not set")
                    .with_hint("set sheetName; `fx inspect` lists the sheets of a file"))
            }
            SheetSelection::Pattern => self.compile_pattern().map(drop),
            _ => Ok(()),
        }
    }
}

register!(settings Settings);
