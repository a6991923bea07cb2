//! Recognising a file and opening its tables.

use super::{Source, Table};
use crate::{Error, Result};

/// One kind of file.
pub trait Format: Sync {
    /// Its names, and the settings that it honours.
    fn info(&self) -> FormatInfo;

    /// Says whether the file is of this format, from its bytes and never from its name.
    /// Every format is asked about every file, so this looks at little more than the head.
    fn probe(&self, source: &Source) -> Probe;

    /// Opens the tables that the settings select, and reports what it decided.
    /// Several tables are read in order and joined by column name.
    fn open(&self, source: &Source) -> Result<Vec<Box<dyn Table>>>;
}

inventory::collect!(&'static dyn Format);

/// Every registered format, by rank and then by id.
pub fn formats() -> Vec<&'static dyn Format> {
    let mut formats: Vec<_> = inventory::iter::<&dyn Format>.into_iter().copied().collect();
    formats.sort_by_key(|format| (format.info().rank, format.info().id));
    formats
}

/// What the registry knows about a format.
#[derive(Clone, Copy, Debug)]
pub struct FormatInfo {
    /// The value of `source.detectedFormat`.
    pub id: &'static str,
    /// The format in words, to follow "the file is".
    pub description: &'static str,
    /// The value of the `format` setting that asks for it.
    pub family: &'static str,
    /// Its usual file name endings, without the dot. They only word `source.container`.
    pub extensions: &'static [&'static str],
    /// Of two matches of one strength, the lower rank wins. 50 suits most formats.
    pub rank: u8,
    /// The [`Settings::TOPIC`](super::Settings::TOPIC) of each group of [`Scope::Format`](super::Scope::Format)
    /// that it honours. Settings of the others are reported in `ignoredOptions`.
    pub topics: &'static [&'static str],
}

/// A format's answer to "is this file yours?".
#[derive(Debug)]
pub enum Probe {
    /// It is not.
    No,
    /// It is.
    Match(Strength),
    /// It is, and the named value of `format` reads it too, since such files get saved under that family's name.
    MatchAlso(Strength, &'static str),
    /// It is, and cannot be read. This counts as a signature, and stands whatever `format` says.
    Refused(Error),
}

/// How much a match proves. The strongest wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// Nothing speaks against it.
    Fallback,
    /// The start of the file parses as this format.
    Structure,
    /// The file carries this format's mark.
    Signature,
}
