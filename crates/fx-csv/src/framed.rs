//! Tables drawn with bars and rules: SAP lists, Markdown, and what psql, mysql and sqlite3 print.
//!
//! Nothing in them is quoted, and a value may hold a bar. So a line with too many bars is cut where
//! the header has its own.

use std::collections::{BTreeMap, HashSet};

use fx_core::Result;
use fx_core::plugin::{Part, Parts, Sink, Table, TableInfo, Text};

use crate::detect::Sample;
use crate::lines::{Line, Skipped, is_rule, last_line_end, lines, whole_lines};
use crate::settings::{Choice, Settings};

const BARS: [char; 4] = ['|', '│', '┃', '║'];
const SAMPLE_LINES: usize = 200;

/// How a table is drawn.
pub(crate) struct Frame {
    pub bar: char,
    header: String,
    /// Where the header starts and ends in the file.
    header_start: usize,
    header_next: usize,
    /// The positions of the header's bars, in characters.
    bar_positions: Vec<usize>,
    /// Whether bars also stand before the first column and after the last.
    is_boxed: bool,
    /// The lines above the header, without the digits that change from page to page.
    page_titles: HashSet<String>,
    skipped: Skipped,
}

impl Frame {
    /// The frame of the sample: a line of bars that touches a rule, above lines that mostly have bars too.
    pub fn find(sample: &Sample<'_>) -> Result<Option<Self>> {
        let choice = sample.source.settings::<Settings>().delimiter_choice()?;
        if !sample.repairs_lines || sample.stated_delimiter.is_some() {
            return Ok(None);
        }
        // `startRow` may point at the header, below the only rule that touches it.
        let line_above = lines(&sample.text, 0).take_while(|line| line.start < sample.start).last();
        let head: Vec<Line<'_>> = line_above.into_iter().chain(sample.lines().take(SAMPLE_LINES)).collect();
        if !head.iter().any(|line| is_rule(line.text)) {
            return Ok(None);
        }
        let mut bars = BARS.into_iter().filter(|&bar| choice == Choice::Auto || choice == Choice::Set(Some(bar)));
        Ok(bars.find_map(|bar| Self::with_bar(sample, &head, bar)))
    }

    fn with_bar(sample: &Sample<'_>, head: &[Line<'_>], bar: char) -> Option<Self> {
        let count = |line: &Line<'_>| if is_rule(line.text) { 0 } else { line.text.matches(bar).count() };
        let is_under = |index: usize| head.get(index + 1).is_some_and(|line| is_rule(line.text));
        let is_over =
            |index: usize| index > 0 && is_rule(head[index - 1].text) && head[index].text.trim().starts_with(bar);
        let mut counts = BTreeMap::new();
        for count in head.iter().map(count).filter(|&count| count > 0) {
            *counts.entry(count).or_insert(0) += 1;
        }
        let (&usual, _) = counts.iter().max_by_key(|&(_, lines)| lines)?;
        // SAP puts smaller boxes, with the title and statistics, above the list.
        let ruled = || (0..head.len()).filter(|&index| count(&head[index]) > 0 && (is_under(index) || is_over(index)));
        let first = ruled().next()?;
        let is_sap = is_over(first) && head[first - 1].text.starts_with('-');
        let index = ruled().find(|&index| is_sap && count(&head[index]) == usual).unwrap_or(first);
        let header = head[index];
        let is_first = head[..index].iter().all(|line| count(line) != count(&header) || line.start < sample.start);
        let below = head[index + 1..].iter().filter(|line| !line.is_blank() && !is_rule(line.text));
        let (barred, bare): (Vec<&Line<'_>>, Vec<_>) = below.partition(|line| count(line) > 0);
        let is_boxed = header.text.trim().starts_with(bar);
        // Quoted names belong to a pipe-separated file, whatever is drawn under them.
        let is_unboxed_text = !is_boxed && (bare.len() > barred.len() + 1 || header.text.starts_with('"'));
        if !is_first || is_unboxed_text || sample.is_inside_quotes(header.start) {
            return None;
        }
        let positions = header.text.chars().enumerate().filter(|&(_, character)| character == bar);
        Some(Self {
            bar,
            header: header.text.trim().to_owned(),
            header_start: header.start,
            header_next: header.next,
            bar_positions: positions.map(|(position, _)| position).collect(),
            is_boxed,
            page_titles: head[..index].iter().map(|line| without_digits(line.text)).collect(),
            skipped: Skipped { row_counts: true, ..sample.skipped.clone() },
        })
    }

    fn push(&self, line: &str, offset: usize, sink: &mut Sink<'_>) -> Result<()> {
        let trimmed = line.trim();
        // Further down, `| --- | --- |` is a row that has no values to show.
        let is_drawn = is_rule(line) && (offset <= self.header_next || !trimmed.contains(" |"));
        if is_drawn || self.skipped.covers(offset, line) {
            return sink.drop_row();
        }
        if offset < self.header_start || trimmed.is_empty() {
            sink.text(0, trimmed.trim_matches(self.bar));
            return sink.end_row();
        }
        let has_bars = if self.is_boxed { trimmed.starts_with(self.bar) } else { line.contains(self.bar) };
        let is_odd = !has_bars || line.matches(self.bar).count() < self.bar_positions.len();
        let is_page_top = trimmed == self.header || (is_odd && self.page_titles.contains(&without_digits(line)));
        if offset > self.header_start && is_page_top {
            return sink.drop_row();
        }
        if !has_bars && self.is_boxed {
            sink.warn("a line outside the table's frame was skipped; set repairLines to false to read it");
            return sink.drop_row();
        }
        self.push_cells(line, sink);
        sink.end_row()
    }

    fn push_cells(&self, line: &str, sink: &mut Sink<'_>) {
        let is_aligned = line.matches(self.bar).count() > self.bar_positions.len() && {
            let characters: Vec<char> = line.chars().collect();
            self.bar_positions.iter().all(|&position| characters.get(position) == Some(&self.bar))
        };
        let (mut position, mut previous) = (0, ' ');
        let cells = line.split(|character| {
            // Markdown writes a bar inside a value as `\|`.
            let is_cut = character == self.bar
                && if is_aligned { self.bar_positions.binary_search(&position).is_ok() } else { previous != '\\' };
            (position, previous) = (position + 1, character);
            is_cut
        });
        for (column, cell) in cells.skip(usize::from(self.is_boxed)).enumerate() {
            if cell.contains("\\|") { sink.text(column, &cell.replace("\\|", "|")) } else { sink.text(column, cell) }
        }
    }
}

fn without_digits(line: &str) -> String {
    line.chars().filter(|character| !character.is_ascii_digit() && !character.is_whitespace()).collect()
}

pub(crate) struct FramedTable {
    text: Text,
    frame: Frame,
}

impl FramedTable {
    pub fn new(text: Text, frame: Frame) -> Self {
        Self { text, frame }
    }
}

impl Table for FramedTable {
    fn info(&self) -> TableInfo {
        TableInfo::grid()
    }

    fn parts(&self, _: usize) -> Result<Parts<'_>> {
        Ok(Parts::Stream(self.text.reader()))
    }

    fn cut(&self, bytes: &[u8]) -> Option<usize> {
        last_line_end(bytes)
    }

    fn scan(&self, part: &Part<'_>, sink: &mut Sink<'_>) -> Result<()> {
        let text = whole_lines(part)?;
        for line in lines(text, 0) {
            self.frame.push(line.text, part.span.start as usize + line.start, sink)?;
        }
        sink.carry(part.bytes.len() - text.len(), Vec::new());
        Ok(())
    }
}
