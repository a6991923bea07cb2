//! What a format says about a file: decisions, facts and warnings.

use std::sync::{Arc, Mutex};

use serde::Serialize;
use serde_json::{Map, Value as Json};

use crate::metadata::{Basis, Decision, IgnoredOption};
use crate::sync::lock;

/// Collects everything about one file that ends up in `_metadata`. Clones share one record.
#[derive(Clone, Debug, Default)]
pub struct Report(Arc<Mutex<Findings>>);

#[derive(Clone, Debug, Default)]
pub(crate) struct Findings {
    pub decisions: Vec<Decision>,
    pub source: Map<String, Json>,
    pub details: Map<String, Json>,
    pub warnings: Vec<String>,
    pub ignored: Vec<IgnoredOption>,
    pub decimal_mark: Option<DecimalMark>,
    /// The setting that picks a sheet or a table, and the names to pick from.
    pub contents: Option<(String, Vec<String>)>,
    /// What a header search that found nothing could have asked for.
    pub header_texts: Vec<String>,
}

/// The sign between the whole part of a number and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DecimalMark {
    /// `1.5`
    Point,
    /// `1,5`
    Comma,
}

impl Report {
    /// Records the value used for a setting, and why. `fx inspect` shows it and `fx pin` freezes it,
    /// so the value must be one that the setting takes. It also appears as `source.<setting>`.
    pub fn decide(&self, setting: &str, value: impl Serialize, basis: Basis, reason: impl Into<String>) {
        let value = to_json(value);
        let mut findings = lock(&self.0);
        findings.source.insert(setting.to_owned(), value.clone());
        findings.decisions.retain(|decision| decision.setting != setting);
        findings.decisions.push(Decision { setting: setting.to_owned(), value, basis, reason: reason.into() });
    }

    /// Records a fact as `_metadata.source.<key>`.
    pub fn source(&self, key: &str, value: impl Serialize) {
        lock(&self.0).source.insert(key.to_owned(), to_json(value));
    }

    /// Records a fact as `_metadata.<key>`.
    pub fn detail(&self, key: &str, value: impl Serialize) {
        lock(&self.0).details.insert(key.to_owned(), to_json(value));
    }

    /// Lists the sheets or tables that the file holds, as `source.contents`, with the setting that picks one.
    pub fn contents(&self, setting: &str, names: impl IntoIterator<Item = impl Into<String>>) {
        let names: Vec<String> = names.into_iter().map(Into::into).collect();
        self.source("contents", serde_json::json!({"setting": setting, "names": names}));
        lock(&self.0).contents = Some((setting.to_owned(), names));
    }

    /// Adds a warning: one sentence with the cause, the place and the setting that settles it.
    /// Saying the same twice counts once. For a row, use [`Sink::warn`](crate::plugin::Sink::warn).
    pub fn warn(&self, warning: impl Into<String>) {
        let (warning, warnings) = (warning.into(), &mut lock(&self.0).warnings);
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }

    /// The warnings so far, for a caller of [`Reader::source`](crate::Reader::source), which gets no metadata.
    pub fn warnings(&self) -> Vec<String> {
        lock(&self.0).warnings.clone()
    }

    /// Records that a setting was given but has no effect on this file.
    pub fn ignore(&self, option: &str, reason: impl Into<String>) {
        let ignored = &mut lock(&self.0).ignored;
        if !ignored.iter().any(|known| known.option == option) {
            ignored.push(IgnoredOption { option: option.to_owned(), reason: reason.into() });
        }
    }

    /// Says which decimal mark the file's layout implies. It decides only what the values leave open.
    pub fn suggest_decimal_mark(&self, mark: DecimalMark) {
        lock(&self.0).decimal_mark = Some(mark);
    }

    pub(crate) fn offer_header_texts(&self, texts: impl Iterator<Item = String>) {
        lock(&self.0).header_texts.extend(texts);
    }

    pub(crate) fn decimal_mark(&self) -> Option<DecimalMark> {
        lock(&self.0).decimal_mark
    }

    /// A report that starts as this one and then goes its own way.
    pub(crate) fn copy(&self) -> Self {
        Self(Arc::new(Mutex::new(self.findings())))
    }

    pub(crate) fn findings(&self) -> Findings {
        lock(&self.0).clone()
    }
}

pub(crate) fn to_json(value: impl Serialize) -> Json {
    serde_json::to_value(value).unwrap_or_default()
}
