//! The regular expression of a `matches` condition. Its engine is a tenth of a small program, so it is a cargo feature.

use crate::{Error, Result};

#[cfg(feature = "regex")]
pub(super) struct Pattern(regex::Regex);

#[cfg(feature = "regex")]
impl Pattern {
    pub fn new(pattern: &str, ignore_case: bool) -> Result<Self> {
        regex::RegexBuilder::new(pattern).case_insensitive(ignore_case).build().map(Self).map_err(|error| {
            let error = error.to_string();
            let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
            Error::config(format!("{} is no regular expression: {cause}", crate::error::quote(pattern)))
                .with_hint("to match plain text, use contains")
        })
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.0.is_match(text)
    }
}

#[cfg(not(feature = "regex"))]
pub(super) enum Pattern {}

#[cfg(not(feature = "regex"))]
impl Pattern {
    pub fn new(_: &str, _: bool) -> Result<Self> {
        Err(Error::config("this build has no regular expressions")
            .with_hint("build with the cargo feature `regex`, or use contains"))
    }

    pub fn is_match(&self, _: &str) -> bool {
        match *self {}
    }
}
