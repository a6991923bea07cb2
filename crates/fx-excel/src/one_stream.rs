//! What ods and XML Spreadsheet share: all their sheets lie in one XML document, which reads only from its top.

use std::io::{self, Read};
use std::ops::Range;

use fx_core::markup::{declared_encoding, malformed};
use fx_core::plugin::{Guard, Sink, Source, Spool, Text, quote};
use fx_core::{Error, Input, Result, Value};

use crate::number_format::{Epoch, NumberFormat};
use crate::sheets;

/// The document, in UTF-8.
pub(crate) enum Document {
    /// The file itself.
    Text(Text),
    /// An entry of the file, which is a zip archive.
    Entry(Source, &'static str),
    /// A copy that reads from any offset.
    Spooled(Input),
}

impl Document {
    pub fn of_file(source: &Source) -> Result<Self> {
        source.text(source.head_text().and_then(declared_encoding)).map(Self::Text)
    }

    /// Reaching a sheet costs a read of all before it, so for several sheets one copy is cheaper.
    pub fn for_sheets(self, count: usize) -> Result<Self> {
        if count < 2 {
            return Ok(self);
        }
        let mut spool = Spool::default();
        io::copy(&mut io::BufReader::with_capacity(1 << 17, self.reader()?), &mut spool)?;
        spool.finish().map(Self::Spooled)
    }

    pub fn reader(&self) -> Result<Box<dyn Read + Send>> {
        match self {
            Self::Text(text) => Ok(text.reader()),
            Self::Entry(source, name) => {
                source.archive().ok_or_else(|| Error::damaged("it is no zip file"))??.reader(name)
            }
            Self::Spooled(input) => Ok(Box::new(input.reader(0..input.len()))),
        }
    }

    pub fn range(&self, range: Range<u64>) -> Result<Box<dyn Read + Send>> {
        if let Self::Spooled(input) = self {
            return Ok(Box::new(input.reader(range)));
        }
        let mut reader = self.reader()?;
        io::copy(&mut reader.by_ref().take(range.start), &mut io::sink())?;
        Ok(Box::new(reader.take(range.end - range.start)))
    }
}

/// One value for each of several runs of columns.
#[derive(Clone, Debug)]
pub(crate) struct ByColumn<T>(Vec<(Range<usize>, T)>);

impl<T> Default for ByColumn<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> ByColumn<T> {
    /// Runs are added from left to right.
    pub fn add(&mut self, columns: Range<usize>, value: T) {
        self.0.push((columns, value));
    }

    #[inline]
    pub fn get(&self, column: usize) -> Option<&T> {
        let (columns, value) = self.0.get(self.0.partition_point(|(columns, _)| columns.end <= column))?;
        columns.contains(&column).then_some(value)
    }
}

/// Fails once the sheets, styles and columns of a listing, which may be a few bytes each in the file, take too much memory.
pub(crate) fn check_listing(sheets: usize, styles_and_columns: usize, guard: &Guard) -> Result<()> {
    sheets::check_count(sheets + styles_and_columns / 4, guard)
}

/// An attribute that counts or numbers rows or columns. `offset` is that of its tag.
#[inline]
pub(crate) fn count(value: &str, offset: u64) -> Result<usize> {
    match value.trim_ascii() {
        "" => Ok(0),
        digits => digits
            .parse::<u32>()
            .map(|count| count as usize)
            .map_err(|_| malformed(offset, format!("{} is no count of rows or columns", quote(digits)))),
    }
}

/// Pushes a number that the document spells out. Returns false if `spelled` is no number.
///
/// Spreadsheets write at most 15 digits without an exponent. More come from a program that exports
/// an id as a number, and are all kept.
#[inline]
pub(crate) fn push_spelled_number(
    sink: &mut Sink<'_>,
    column: usize,
    spelled: &str,
    format: &NumberFormat,
    epoch: Epoch,
) -> bool {
    let spelled = spelled.trim_ascii();
    let Ok(number) = fast_float2::parse::<f64, _>(spelled) else { return false };
    if number.abs() >= 1e15
        && !spelled.contains(['.', 'e', 'E'])
        && let Some(exact) = Value::exact_number(spelled)
    {
        sink.value(column, exact);
    } else {
        format.push_number(sink, column, number, epoch);
    }
    true
}
