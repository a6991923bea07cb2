//! Tells the titles, comments and labels above a table from its header.
//!
//! The first row is the header until a later one makes a [`Claim`] against all the rows above it.
//! A claim fails if those rows are a table of their own. A wrong header is plain to see, where a row
//! taken for a title is gone from the result, so a thin claim raises a warning.

use super::looks::{
    BODY_ROWS, first_run, fits_types, heads_typed_values, is_all_names, is_comment, is_double_spaced, is_label,
    is_sentence, is_title, looks_like_data, runs, typed_sort,
};
use crate::scan::head::HeadRow;

/// A block of labels is rarely longer than this without showing what it is.
const MOST_LABELS: usize = 12;

/// Where the header starts.
#[derive(Default)]
pub(super) struct Found {
    pub index: usize,
    /// Whether the rows above it could also be the top of the table.
    pub is_doubtful: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Claim {
    Sound,
    Thin,
}

/// Finds the first row of a header that is `height` rows tall.
pub(super) fn find(rows: &[HeadRow], height: usize) -> Found {
    let mut found = Found::default();
    while let Some((rival, claim)) = first_rival(&rows[found.index..]) {
        found = Found { index: found.index + rival, is_doubtful: found.is_doubtful || claim == Claim::Thin };
    }
    let index = include_upper_rows(rows, found.index, height);
    Found { index, is_doubtful: found.is_doubtful && index > 0 }
}

/// The first row with a better claim than `rows[0]`.
fn first_rival(rows: &[HeadRow]) -> Option<(usize, Claim)> {
    let (mut width_above, mut only_prose_above, gaps_count) = (0, true, !is_double_spaced(rows));
    for (index, previous) in (1..rows.len()).zip(rows) {
        width_above = width_above.max(if is_comment(previous) { 1 } else { previous.cells.len() });
        only_prose_above &= is_comment(previous) || is_title(previous);
        let (rival, body) = (&rows[index], &rows[index + 1..rows.len().min(index + 1 + BODY_ROWS)]);
        let follows_blank = gaps_count && rival.line > previous.line + 1;
        let contest =
            Contest { above: &rows[..index], previous, width_above, only_prose_above, rival, body, follows_blank };
        if let Some(claim) = contest.claim() {
            return Some((index, weigh_against_table(&rows[..index], first_run(&rows[index + 1..]).len(), claim)?));
        }
    }
    None
}

/// One row against all those above it.
struct Contest<'a> {
    above: &'a [HeadRow],
    previous: &'a HeadRow,
    /// The most cells in a row above, a comment counting as one.
    width_above: usize,
    only_prose_above: bool,
    rival: &'a HeadRow,
    body: &'a [HeadRow],
    follows_blank: bool,
}

impl Contest<'_> {
    fn claim(&self) -> Option<Claim> {
        if is_comment(self.rival) {
            let is_header = is_commented_header(self.rival, self.body);
            return if self.only_prose_above { Some(Claim::Sound) } else { self.as_wider_row() }.filter(|_| is_header);
        }
        if is_comment(self.previous) && self.previous.cells.len() > 1 && self.comment_may_be_header() {
            return None;
        }
        match self.rival.cells.len() {
            width if width > self.width_above => self.as_wider_row(),
            1 if self.width_above == 1 => self.as_only_column(),
            _ => self.under_labels_as_wide().or_else(|| self.under_split_title()),
        }
    }

    /// `# of items,name` is a header if the table is as wide and nothing vouches for the row under it.
    fn comment_may_be_header(&self) -> bool {
        let extent = self.body.iter().chain([self.rival]).map(HeadRow::extent).max();
        extent == Some(self.previous.extent()) && !self.follows_blank && !self.is_better_header()
    }

    fn is_better_header(&self) -> bool {
        heads_typed_values(self.rival, first_run(self.body))
    }

    /// Titles and labels are narrower than the table. So is a header with blank cells, and so are
    /// the rows above one that has a stray delimiter, which is why the body must be wide too.
    fn as_wider_row(&self) -> Option<Claim> {
        let (width, is_data) = (self.rival.cells.len(), looks_like_data(self.rival, self.body));
        let wide_rows = self.body.iter().filter(|row| row.cells.len() > self.width_above).count();
        if self.body.is_empty() {
            // A statement without bookings. A footnote with commas in it would fool this, but has no blank line above it.
            let is_set_apart = self.follows_blank || (self.only_prose_above && self.above.len() <= 3);
            return (is_set_apart && is_all_names(self.rival) && !self.rival.cells.iter().any(is_sentence))
                .then_some(Claim::Sound);
        }
        if wide_rows > 0 && !is_data && (self.follows_blank || self.is_better_header()) {
            return Some(Claim::Sound);
        }
        if wide_rows * 2 < self.body.len() {
            return None;
        }
        // pandas leaves the names of its index columns blank, so its header still reaches the last column.
        let reaches_the_end =
            self.above.len() == 1 && self.previous.cells[0].column > 0 && self.previous.extent() >= width;
        let says_it_is_no_header =
            |row: &HeadRow| is_label(row) || !row.is_all_words() || row.cells.iter().any(is_sentence);
        let is_far_wider = width >= self.width_above + 2 && self.width_above * 3 <= width * 2;
        match self.width_above {
            _ if reaches_the_end => None,
            1 if is_far_wider || self.above.iter().all(is_comment) => Some(Claim::Sound),
            1 => (self.only_prose_above && !is_data).then_some(Claim::Thin),
            _ if is_data || !is_far_wider => None,
            _ if self.above.iter().any(says_it_is_no_header) => Some(Claim::Sound),
            _ => (width > self.width_above * 2).then_some(Claim::Thin),
        }
    }

    /// One column of text fits any title, so only comments go, or one line of words that is set apart.
    fn as_only_column(&self) -> Option<Claim> {
        let is_remark = |row: &HeadRow| is_comment(row) && row.cells[0].text.trim().contains(' ');
        let is_one_line = self.above.len() == 1 && self.previous.cells[0].text.trim().contains(' ');
        if self.above.iter().all(is_remark)
            || (is_one_line && self.follows_blank && self.rival.is_all_words() && self.body.len() > 1)
        {
            return Some(Claim::Sound);
        }
        let has_better_header = self.only_prose_above && self.above.len() <= 3 && self.is_better_header();
        has_better_header.then_some(if self.follows_blank { Claim::Sound } else { Claim::Thin })
    }

    /// A bank's labels have two cells, and so may its table; SAP's title line has a date, a name and a page.
    /// A lone row of names above a blank line and a row of units would fool this, so that row must show more.
    fn under_labels_as_wide(&self) -> Option<Claim> {
        if !self.follows_blank || self.rival.cells.len() < 2 || !is_all_names(self.rival) || self.body.is_empty() {
            return None;
        }
        let (previous, body) = (self.previous, first_run(self.body));
        let has_stray_value =
            previous.cells.iter().any(|cell| cell.sort.is_typed() && typed_sort(cell.column, body).is_none());
        let is_no_header = self.above.len() > 1 || !previous.is_all_words() || is_label(previous);
        let misfits = self.is_better_header() && !fits_types(previous, body) && is_no_header;
        (misfits || (self.above.len() == 1 && has_stray_value && !is_all_names(previous))).then_some(Claim::Sound)
    }

    /// Commas in a title split it into more cells than the table has.
    fn under_split_title(&self) -> Option<Claim> {
        let [title] = self.above else { return None };
        let overhangs = || self.body.iter().chain([self.rival]).all(|row| row.extent() < title.extent());
        let is_prose = self.follows_blank || title.cells.iter().any(is_sentence);
        (is_prose && self.rival.cells.len() > 1 && overhangs() && self.is_better_header()).then_some(Claim::Sound)
    }
}

/// numpy and gnuplot write the header as the last comment.
fn is_commented_header(comment: &HeadRow, body: &[HeadRow]) -> bool {
    matches!(body, [below, rest @ ..] if comment.extent() > 1 && comment.extent() == below.extent() && looks_like_data(below, rest))
}

/// What is left of a claim if the rows above hold a table. Labels with their values can look like one,
/// so a few such rows give way, with a warning, to a table that is much longer.
fn weigh_against_table(above: &[HeadRow], rival_rows: usize, claim: Claim) -> Option<Claim> {
    runs(above).try_fold(claim, |claim, run| {
        let run = &run[run.iter().take_while(|row| is_comment(row) || is_title(row)).count()..];
        match run.len().saturating_sub(1) {
            rows if rows >= MOST_LABELS
                && ((rows >= rival_rows && !run.iter().any(is_label)) || looks_like_table(run)) =>
            {
                None
            }
            rows if looks_like_table(run) => (rival_rows >= rows * 4).then_some(Claim::Thin),
            _ => Some(claim),
        }
    })
}

/// Names above two or more rows of a kind. Labels have a colon, or values that differ in kind from row to row.
fn looks_like_table(run: &[HeadRow]) -> bool {
    let [header, body @ ..] = run else { return false };
    let has_digits = |row: &HeadRow| row.cells.iter().any(|cell| cell.text.contains(|c: char| c.is_ascii_digit()));
    let is_mostly_even = || body.iter().filter(|row| row.extent() == header.extent()).count() * 2 > body.len();
    let is_of_a_kind = || match header.cells.len() {
        1 => false,
        2 => {
            !has_digits(header)
                && (heads_typed_values(header, body) || (is_mostly_even() && !body.iter().any(has_digits)))
        }
        _ => heads_typed_values(header, body) || is_mostly_even(),
    };
    body.len() >= 2 && is_all_names(header) && !run.iter().any(is_label) && is_of_a_kind()
}

/// The widest row of a tall header is often its last, so the rows above it may belong to it, however sparse.
fn include_upper_rows(rows: &[HeadRow], found: usize, height: usize) -> usize {
    let is_adjacent = |index: usize| rows[index - 1].line + 1 == rows[index].line;
    let wordy_rows = rows[found..].iter().take(height).take_while(|row| row.is_all_words()).count().max(1);
    let is_full = rows[found].cells.len() == rows[found].extent() - rows[found].cells[0].column;
    let has_typed_body = rows[found..].iter().take(height + 1).any(|row| !row.is_all_words());
    let is_needed = |first: usize| {
        if has_typed_body { found - first + wordy_rows < height } else { is_full && !is_title(&rows[first - 1]) }
    };
    let mut first = found;
    while first > 0 && is_adjacent(first) && found - first + 1 < height && is_needed(first) {
        first -= 1;
    }
    first
}
