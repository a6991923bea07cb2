//! Finding the columns of fixed-width text from the blank strips, or gutters, that run through its lines.

use std::ops::Range;

use super::Sample;
use super::fit::is_numeral;
use crate::lines::{Line, is_row_count, is_rule};

/// A header is looked for among this many lines.
const HEAD_LINES: usize = 24;
/// Text with longer lines than this was not laid out for the eye.
const LONGEST_LINE: usize = 16 << 10;
/// In fewer lines than this, the spaces between words may line up by chance.
const LINES_PAST_CHANCE: usize = 8;

/// The columns of aligned text.
pub(crate) struct Aligned {
    /// Where the header starts in the file.
    pub header: usize,
    /// Where each column starts, in characters. The first is 0.
    pub starts: Vec<usize>,
    /// The length of the longest line.
    pub length: usize,
}

/// Which positions of some lines hold anything.
#[derive(Clone, Default)]
struct Ink(Vec<bool>);

/// The columns of the sample. Unless it `is_known` to be fixed width, some gutter must be two spaces wide.
pub(crate) fn find(sample: &Sample<'_>, is_known: bool) -> Option<Aligned> {
    let filled = sample.lines().filter(|line| !line.is_blank() && !is_row_count(line.text));
    let is_aligned = |line: &Line<'_>| has_gap(line.text) || (is_rule(line.text) && line.text.trim().contains(' '));
    if !is_known && !filled.clone().take(HEAD_LINES).any(|line| is_aligned(&line)) {
        return None;
    }
    let lines: Vec<Line<'_>> = filled.collect();
    if lines.iter().any(|line| line.text.len() > LONGEST_LINE) {
        return None;
    }
    let length = lines.iter().map(|line| line.text.chars().count()).max()?;
    let (header, mut starts) = match under_dashes(&lines).filter(|_| sample.repairs_lines) {
        Some(found) => found,
        None => between_gutters(sample, lines, is_known)?,
    };
    *starts.first_mut()? = 0;
    (starts.len() > 1).then_some(Aligned { header, starts, length })
}

/// Whether two spaces or more separate any words of the line.
pub(crate) fn has_gap(line: &str) -> bool {
    line.trim().contains("  ")
}

/// Database shells underline each name as wide as its column.
fn under_dashes(lines: &[Line<'_>]) -> Option<(usize, Vec<usize>)> {
    lines.windows(2).take(HEAD_LINES).find_map(|pair| {
        let (header, rule) = (pair[0], pair[1]);
        let dashes = is_rule(rule.text).then(|| Ink::of([&rule]).runs()).filter(|runs| runs.len() > 1)?;
        // A report may underline only the names, and then the values stick out.
        let ink = Ink::of(lines.iter().filter(|line| line.start > rule.start && has_gap(line.text)));
        let fits = dashes[1..].iter().all(|run| !ink.has(run.start - 1));
        (fits && !is_rule(header.text)).then(|| (header.start, dashes.iter().map(|run| run.start).collect()))
    })
}

fn between_gutters(sample: &Sample<'_>, mut lines: Vec<Line<'_>>, is_known: bool) -> Option<(usize, Vec<usize>)> {
    lines.retain(|line| !is_rule(line.text));
    let top = header_index(&lines, sample.is_header_placed);
    let (header, rest) = lines.get(top..)?.split_first()?;
    // A footer or a section title is a sentence, and would block the gutters.
    let mut body: Vec<&Line<'_>> = rest.iter().filter(|line| has_gap(line.text)).collect();
    let has_few_gaps = body.len() * 2 < rest.len();
    if has_few_gaps {
        body = rest.iter().collect();
    }
    let (header_ink, body_ink) = (Ink::of([header]), Ink::of(body.iter().copied()));
    let pieces = body_ink.with(&header_ink).runs();
    let has_wide_gutter = pieces.windows(2).any(|pair| pair[1].start - pair[0].end > 1);
    if !is_known && (!has_wide_gutter || has_few_gaps || body.is_empty() || top > rest.len() + 1) {
        return None;
    }
    let all: Vec<&Line<'_>> = std::iter::once(header).chain(body).collect();
    let mut columns: Vec<Range<usize>> = Vec::new();
    for piece in pieces {
        let Some(last) = columns.last_mut() else {
            columns.push(piece);
            continue;
        };
        let (is_named, has_values) = (|range| header_ink.touches(range), |range| body_ink.touches(range));
        let is_gutter = if piece.start - last.end > 1 {
            // A name at the left of its column, above numbers at the right, is one column.
            has_values(last) || is_named(&piece)
        } else {
            let is_numbers = |range| all[1..].iter().all(|line| is_numeral(slice(line.text, range)));
            // One space in every line may just be the one in `First name` and `Maria Lopez`.
            let are_names_apart = !header_ink.has(last.end - 1) || !header_ink.has(piece.start);
            let are_values_apart = !body_ink.has(last.end - 1) || !body_ink.has(piece.start);
            let is_past_chance = are_values_apart
                || all.len() >= LINES_PAST_CHANCE
                || !has_wide_gutter
                || is_numbers(last)
                || is_numbers(&piece);
            is_named(&piece) && (are_names_apart || (has_values(last) && has_values(&piece) && is_past_chance))
        };
        if is_gutter { columns.push(piece) } else { last.end = piece.end }
    }
    let starts = std::iter::once(0).chain(columns.windows(2).map(|pair| boundary(&all, &pair[0], &pair[1])));
    Some((header.start, starts.collect()))
}

/// Climbs from inside the table to the top line that spans its columns and blocks none of their gutters.
fn header_index(lines: &[Line<'_>], is_placed: bool) -> usize {
    let inside = (lines.len() / 2).min(HEAD_LINES);
    let Some(mut top) = lines.iter().skip(inside).position(|line| has_gap(line.text)).map(|index| inside + index)
    else {
        return 0;
    };
    if is_placed {
        return 0;
    }
    let mut ink = Ink::of(lines[top..].iter().filter(|line| has_gap(line.text)));
    for index in (0..top).rev() {
        let (line, pieces) = (Ink::of([&lines[index]]), ink.runs());
        let gutters = pieces.windows(2).map(|pair| pair[0].end..pair[1].start).filter(|gutter| gutter.len() > 1);
        if gutters.into_iter().any(|mut gutter| gutter.all(|position| line.has(position))) {
            break;
        }
        let spanned = pieces.iter().filter(|piece| line.touches(piece)).count();
        // Names that fill their columns leave no gap, but then each stands over its own values.
        let is_tight_header =
            index + 1 == top && spanned == line.runs().len() && (spanned == pieces.len() || is_data(lines[top].text));
        if spanned > 1 && (has_gap(lines[index].text) || is_tight_header) {
            (top, ink) = (index, ink.with(&line));
        }
    }
    top
}

fn is_data(line: &str) -> bool {
    line.split(' ').any(is_numeral)
}

/// Where to cut a gutter, so that values wider than any in the sample still fit: text grows to the right
/// and numbers to the left.
fn boundary(lines: &[&Line<'_>], left: &Range<usize>, right: &Range<usize>) -> usize {
    let values =
        |range| lines.iter().take(200).map(move |line| slice(line.text, range)).filter(|text| !text.trim().is_empty());
    if values(right).all(|text| !text.starts_with(' ')) {
        right.start
    } else if values(left).all(|text| !text.ends_with(' ')) {
        left.end
    } else {
        (left.end + right.start).div_ceil(2)
    }
}

/// The characters of `text` in `range`.
fn slice<'t>(text: &'t str, range: &Range<usize>) -> &'t str {
    let mut offsets = text.char_indices().map(|(offset, _)| offset);
    let start = offsets.nth(range.start).unwrap_or(text.len());
    &text[start..offsets.nth(range.len() - 1).unwrap_or(text.len())]
}

impl Ink {
    fn of<'l>(lines: impl IntoIterator<Item = &'l Line<'l>>) -> Self {
        let mut ink = Vec::new();
        for line in lines {
            ink.resize(ink.len().max(line.text.len()), false);
            ink.iter_mut().zip(line.text.chars()).for_each(|(is_inked, character)| *is_inked |= character != ' ');
        }
        Self(ink)
    }

    fn with(&self, other: &Self) -> Self {
        Self((0..self.0.len().max(other.0.len())).map(|position| self.has(position) || other.has(position)).collect())
    }

    fn has(&self, position: usize) -> bool {
        self.0.get(position) == Some(&true)
    }

    fn touches(&self, range: &Range<usize>) -> bool {
        range.clone().any(|position| self.has(position))
    }

    /// The stretches between gutters.
    fn runs(&self) -> Vec<Range<usize>> {
        let mut end = 0;
        let stretches = self.0.chunk_by(|a, b| a == b).filter_map(|stretch| {
            end += stretch.len();
            stretch[0].then(|| end - stretch.len()..end)
        });
        stretches.collect()
    }
}
