//! A table as a format delivers it: in parts that any thread can scan, in any order, more than once.

use std::io::Read;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use super::Sink;
use crate::{Error, Result};

/// One sheet, table or list of records.
///
/// The core scans the first rows to find the header, then all parts in parallel, and again any
/// part that it did not keep. So a scan has no side effects, and always pushes the same rows.
pub trait Table: Send + Sync {
    /// Its name and shape.
    fn info(&self) -> TableInfo;

    /// Divides the table. This is called for each pass. A part that holds about `size` bytes scans
    /// fastest, and tests pass a tiny `size` to show that the cuts do not matter.
    fn parts(&self, size: usize) -> Result<Parts<'_>> {
        let _ = size;
        Ok(Parts::whole())
    }

    /// For [`Parts::Stream`]: guesses where the last record of `bytes` starts, or any record near the end.
    ///
    /// `bytes` starts anywhere. A wrong guess costs a second scan of one part and nothing else.
    fn cut(&self, bytes: &[u8]) -> Option<usize> {
        let _ = bytes;
        None
    }

    /// Pushes the rows of one part. Pass on any error that the sink returns.
    fn scan(&self, part: &Part<'_>, sink: &mut Sink<'_>) -> Result<()>;

    /// The merged cells of a grid. This is asked only when the header or `fillMergedCells` needs them.
    fn merges(&self) -> Result<Vec<Merge>> {
        Ok(Vec::new())
    }

    /// Called once, after the first full pass, for a format that has learned something to report.
    fn finish(&self) -> Result<()> {
        Ok(())
    }

    /// Reorders or drops the columns of [`Layout::Records`] once all are known.
    /// They arrive in first-seen order. Equal names get their suffixes afterwards.
    fn arrange(&self, columns: &mut Vec<NamedColumn>) {
        let _ = columns;
    }
}

/// The name and shape of a [`Table`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TableInfo {
    /// How its columns get their names.
    pub layout: Layout,
    /// For a sheet of a workbook, its name: the value of `_sheet`.
    pub sheet: Option<String>,
    /// What its text may turn out to be.
    pub text_typing: TextTyping,
}

impl TableInfo {
    /// Cells at positions, with the header somewhere among them.
    pub fn grid() -> Self {
        Self::default()
    }

    /// A grid that is a named sheet of a workbook.
    pub fn sheet(name: impl Into<String>) -> Self {
        Self { sheet: Some(name.into()), ..Self::default() }
    }

    /// Records with named fields.
    pub fn records() -> Self {
        Self { layout: Layout::Records, ..Self::default() }
    }

    /// Sets what the table's text may turn out to be.
    #[must_use]
    pub fn with_text_typing(self, text_typing: TextTyping) -> Self {
        Self { text_typing, ..self }
    }
}

/// How a table's columns get their names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Layout {
    /// A column is a position, counted from 0, and the core finds the header.
    #[default]
    Grid,
    /// A column is what [`Sink::column`] returned for its name, and rows count records.
    Records,
}

/// What a column of [`Sink::text`] cells may turn out to be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TextTyping {
    /// Numbers, booleans, dates or times, however people write them.
    #[default]
    Any,
    /// Only ISO dates and date-times, because the format has other ways to store the rest.
    IsoDates,
}

/// How a table divides.
pub enum Parts<'a> {
    /// Ranges of whatever the table counts in, such as row groups or record numbers.
    Spans(Vec<Range<u64>>),
    /// Bytes that the core reads in order and cuts where [`Table::cut`] says.
    Stream(Box<dyn Read + Send + 'a>),
}

impl Parts<'_> {
    /// One part. It may be of any size: its rows are processed in blocks as they arrive.
    pub fn whole() -> Self {
        Self::every(1, 1)
    }

    /// Divides `0..count` into spans of `step`. There is always at least one.
    pub fn every(count: u64, step: u64) -> Self {
        let step = step.max(1);
        Self::Spans((0..count.div_ceil(step).max(1)).map(|index| index * step..count.min((index + 1) * step)).collect())
    }
}

/// One part of a table.
///
/// A part of a stream is first scanned on the guess that it starts at a record, with an empty
/// `state`. If the part before it calls [`Sink::carry`], that scan and its errors are thrown away,
/// and the part is scanned again with the carried bytes in front and the carried state.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Part<'a> {
    /// One of [`Parts::Spans`], or where `bytes` lies in the stream.
    pub span: Range<u64>,
    /// This part of a stream.
    pub bytes: &'a [u8],
    /// What the part before passed to [`Sink::carry`].
    pub state: &'a [u8],
    /// Whether nothing follows.
    pub is_last: bool,
    /// Set when the bytes have been found to be UTF-8.
    pub(crate) is_validated: Option<&'a AtomicBool>,
}

impl<'a> Part<'a> {
    /// A stream that is all in one part.
    pub fn whole(bytes: &'a [u8]) -> Self {
        Self { span: 0..bytes.len() as u64, bytes, state: &[], is_last: true, is_validated: None }
    }

    /// The bytes as text. The core never cuts a stream inside a UTF-8 character.
    /// Get a [`Text`](super::Text)'s parts through this, since it is what finds a late byte of another encoding.
    pub fn text(&self) -> Result<&'a str> {
        let text = simdutf8::compat::from_utf8(self.bytes);
        self.is_validated.inspect(|flag| flag.store(text.is_ok(), Ordering::Relaxed));
        text.map_err(|error| {
            Error::damaged(format!("byte {} is not UTF-8", self.span.start + error.valid_up_to() as u64))
        })
    }
}

/// Cells that show as one. Rows and columns count from 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Merge {
    /// The rows that it covers.
    pub rows: Range<u64>,
    /// The columns that it covers.
    pub columns: Range<usize>,
}

/// A column of records, for [`Table::arrange`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NamedColumn {
    /// The key given to [`Sink::column`].
    pub key: String,
    /// The name given with it.
    pub name: String,
    /// Whether any row in range has a value in it.
    pub has_values: bool,
}
