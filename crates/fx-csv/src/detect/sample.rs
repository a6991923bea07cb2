//! The head of a file, and the stretch of it that holds the table.

use std::borrow::Cow;

use fx_core::plugin::{Source, Text};
use fx_core::settings::{HeaderMatch, HeaderSettings, RangeMode, RowSettings};
use fx_core::{Basis, Error, ErrorKind, Result};

use super::delimiter::USUAL;
use crate::lines::{FENCE, Line, Skipped, last_line_end, lines};
use crate::parse::{Dialect, Parser};
use crate::settings::LineSettings;

const FIRST_SIZE: usize = 64 << 10;
const LARGEST_SIZE: usize = 16 << 20;
/// The sample grows until it holds this many lines of the table.
const ENOUGH_LINES: usize = 8;
/// A pasted table's fence comes after a few words of introduction at most.
const LINES_BEFORE_FENCE: usize = 8;

/// What detection looks at.
pub(crate) struct Sample<'a> {
    pub source: &'a Source,
    /// Whole lines from the top of the file to the end of the table or of the sample.
    pub text: Cow<'a, str>,
    /// Whether the table ends where `text` does.
    pub is_all: bool,
    /// The table starts at this offset or, after a preamble, below it.
    pub start: usize,
    /// Whether the settings say that the header is the row at `start`.
    pub is_header_placed: bool,
    pub has_headers: bool,
    pub repairs_lines: bool,
    /// What a `sep=` line says.
    pub stated_delimiter: Option<char>,
    pub skipped: Skipped,
    has_text_after_fence: bool,
}

impl<'a> Sample<'a> {
    /// A sample for a probe, or `None` for a binary file.
    pub fn of_head(source: &'a Source) -> Option<Self> {
        Some(Self::new(source, source.head_text()?.into(), source.head_is_all()))
    }

    /// A sample of at least `least_size` bytes that reaches into the table, however long its lines or its preamble.
    pub fn read(source: &'a Source, text: &Text, least_size: usize) -> Result<Self> {
        let mut size = FIRST_SIZE.max(least_size);
        loop {
            let (head, is_all) = text.head(size)?;
            let sample = Self::new(source, head.into(), is_all);
            let has_enough = sample.lines().filter(|line| !line.is_blank()).nth(ENOUGH_LINES).is_some();
            if sample.is_all || has_enough || size >= LARGEST_SIZE {
                return Ok(sample);
            }
            source.guard().check_time()?;
            size *= 4;
        }
    }

    fn new(source: &'a Source, text: Cow<'a, str>, is_all: bool) -> Self {
        let (header, settings) = (source.settings::<HeaderSettings>(), source.settings::<LineSettings>());
        let mut sample = Self {
            source,
            text,
            is_all,
            start: 0,
            is_header_placed: false,
            has_headers: header.has_headers,
            repairs_lines: settings.repair_lines,
            stated_delimiter: None,
            skipped: Skipped { comment: settings.comment.filter(|prefix| !prefix.is_empty()), ..Skipped::default() },
            has_text_after_fence: false,
        };
        if let Some(end) = last_line_end(sample.text.as_bytes()).filter(|_| !is_all) {
            sample.truncate(end);
        }
        if sample.repairs_lines {
            sample.find_fence();
        }
        sample.find_stated_delimiter();
        sample.find_header(&header);
        sample
    }

    /// The lines from `start` on, but for the skipped ones.
    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> + Clone {
        lines(&self.text, self.start).filter(|line| !self.skipped.covers(line.start, line.text))
    }

    /// A parser of the sample. It takes the sample's end for the file's, so that an unclosed quote hides nothing.
    pub fn parser<'p>(&'p self, dialect: &'p Dialect) -> Parser<'p> {
        Parser::new(dialect, &self.text, self.source.guard().limits())
    }

    /// Fails with `message` if the file is blank, or if the header should be where nothing is.
    pub fn check_has_header(&self, message: &str) -> Result<()> {
        let is_needed = self.has_headers || self.text.trim().is_empty();
        if is_needed && self.is_all && self.lines().all(|line| line.is_blank()) {
            return Err(
                Error::new(ErrorKind::EmptyFile, message).with_hint("check startRow, and that the export finished")
            );
        }
        Ok(())
    }

    /// Whether an odd number of quotes comes before `offset`, so that what stands there is most likely in a value.
    pub fn is_inside_quotes(&self, offset: usize) -> bool {
        memchr::memchr_iter(b'"', &self.text.as_bytes()[..offset]).count() % 2 == 1
    }

    /// Reports what the sample left out.
    pub fn report(&self) {
        let report = self.source.report();
        if self.skipped.fence {
            report.decide("repairLines", true, Basis::Detected, "the table is inside a code fence");
        }
        if self.has_text_after_fence {
            report.warn("the text after the closing code fence was skipped; set repairLines to false to read it too");
        }
    }

    fn truncate(&mut self, end: usize) {
        match &mut self.text {
            Cow::Borrowed(text) => *text = &text[..end],
            Cow::Owned(text) => text.truncate(end),
        }
    }

    /// A table copied from a chat or a README keeps its fence.
    fn find_fence(&mut self) {
        let is_fence = |line: &Line<'_>| line.text.trim_start().starts_with(FENCE);
        let Some(open) = lines(&self.text, 0).take(LINES_BEFORE_FENCE).find(is_fence) else { return };
        let language = open.text.trim().trim_start_matches('`').trim();
        if self.is_inside_quotes(open.start) || !language.chars().all(char::is_alphanumeric) {
            return;
        }
        let close =
            lines(&self.text, open.next).find(|line| is_fence(line) && line.text.trim().bytes().all(|b| b == b'`'));
        let (start, close) = (open.next, close.map(|line| line.start..line.next));
        if self.text[start..close.as_ref().map_or(self.text.len(), |close| close.start)].trim().is_empty() {
            return;
        }
        (self.start, self.skipped.fence) = (start, true);
        self.skipped.spans.push(0..start);
        if let Some(close) = close {
            self.has_text_after_fence = !self.text[close.end..].trim().is_empty();
            self.skipped.spans.push(close.start..usize::MAX);
            self.truncate(close.start);
            self.is_all = true;
        }
    }

    /// Excel's `sep=;`. Saved again, it gains quotes or the padding of the other rows.
    fn find_stated_delimiter(&mut self) {
        let Some(line) = lines(&self.text, self.start).next() else { return };
        let Some((key, value)) = line.text.trim_start_matches('"').split_once('=') else { return };
        let value = if value.starts_with("\\t") { value.replacen("\\t", "\t", 1) } else { value.to_owned() };
        let Some(delimiter) = value.chars().next().filter(|first| !first.is_alphanumeric()) else { return };
        if key.eq_ignore_ascii_case("sep") && value.trim_matches([delimiter, '"', ' ', ',', ';']).is_empty() {
            self.skipped.spans.push(line.start..line.next);
            (self.start, self.stated_delimiter) = (line.next, Some(delimiter));
        }
    }

    fn find_header(&mut self, header: &HeaderSettings) {
        let start_row = self.source.settings::<RowSettings>().start_row;
        let found = match header.search_text() {
            Some(wanted) => self.search(&wanted.to_lowercase(), header.header_search_match),
            None if start_row > 1 => Some(self.row_start(start_row)),
            None => {
                self.is_header_placed = header.range_mode == RangeMode::Manual || !header.skip_preamble;
                return;
            }
        };
        // A search that fails in the whole file is the core's to refuse, and it needs rows to search.
        let is_hopeless = self.is_all || self.text.len() >= LARGEST_SIZE / 2;
        match found.filter(|&offset| offset < self.text.len() || self.is_all) {
            Some(offset) => (self.start, self.is_header_placed) = (self.start.max(offset), true),
            None if is_hopeless => {}
            None => self.start = self.text.len(),
        }
    }

    fn search(&self, wanted: &str, matching: HeaderMatch) -> Option<usize> {
        let holds = |line: &str| match matching {
            HeaderMatch::Contains => line.contains(wanted),
            HeaderMatch::Exact => line.match_indices(wanted).any(|(position, _)| {
                let is_edge = |side: &mut dyn Iterator<Item = char>| {
                    side.take(2).find(|&next| next != ' ').is_none_or(|next| !next.is_alphanumeric())
                };
                is_edge(&mut line[..position].chars().rev()) && is_edge(&mut line[position + wanted.len()..].chars())
            }),
        };
        self.lines().find(|line| holds(&line.text.to_lowercase())).map(|line| line.start)
    }

    /// Where a physical row starts. Only the right delimiter sees every line break that is inside quotes,
    /// so it is the one that gets furthest.
    fn row_start(&self, row: u64) -> usize {
        let under = |delimiter: char| {
            let dialect = Dialect { skipped: self.skipped.clone(), ..Dialect::new(delimiter) };
            let (mut rows, mut end) = (1, 0);
            self.parser(&dialect).each(0, |_, record| {
                (rows, end) = (rows + 1, record.next);
                rows < row
            });
            end
        };
        let candidates = if self.text.contains('"') { &USUAL[..] } else { &USUAL[..1] };
        candidates.iter().map(|&delimiter| under(delimiter)).max().unwrap_or(0)
    }
}
