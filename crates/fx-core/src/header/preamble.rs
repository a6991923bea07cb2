//! Tells the titles, comments and labels above a table from its header.
//!
//! The first row is the header until a later row has a better claim, and all rows above that one
//! fail to fit the table under it. When in doubt the first row stays: a wrong header is plain to
//! see, where a row taken for a title is gone from the result.

use crate::scan::head::{HeadRow, Sort};

/// How many rows under a candidate are taken for its body.
const BODY_ROWS: usize = 20;

/// The index in `rows` of the first row of a header that is `height` rows tall.
pub(super) fn header_index(rows: &[HeadRow], height: usize) -> usize {
    let mut header = 0;
    while let Some(rival) = first_rival(&rows[header..]) {
        header += rival;
    }
    include_upper_rows(rows, header, height)
}

/// The first row with a better claim than `rows[0]`.
fn first_rival(rows: &[HeadRow]) -> Option<usize> {
    let mut above = Above::default();
    for index in 1..rows.len() {
        above.add(&rows[index - 1]);
        let body = &rows[index + 1..rows.len().min(index + 1 + BODY_ROWS)];
        if above.yields_to(&rows[..index], &rows[index], body) {
            return (!holds_a_table(&rows[..index], first_run(&rows[index..]).len())).then_some(index);
        }
    }
    None
}

/// The rows that a rival would turn into a preamble.
#[derive(Default)]
struct Above {
    /// The most cells in one of them, a comment counting as one.
    width: usize,
    /// Whether any of them could be a header or a row, being neither a comment nor a sentence.
    has_plain_rows: bool,
}

impl Above {
    fn add(&mut self, row: &HeadRow) {
        self.width = self.width.max(if is_comment(row) { 1 } else { row.cells.len() });
        self.has_plain_rows |= !is_comment(row) && !is_title(row);
    }

    fn yields_to(&self, above: &[HeadRow], rival: &HeadRow, body: &[HeadRow]) -> bool {
        let Some(previous) = above.last() else { return false };
        let width = rival.cells.len();
        let follows_blank =
            rival.number > previous.number + 1 && body.first().is_none_or(|next| next.number == rival.number + 1);
        let may_overhang = above.len() == 1 && width < self.width;
        if width <= self.width && !follows_blank && !may_overhang && self.has_plain_rows {
            return false;
        }
        let is_data = looks_like_data(rival, body);
        let is_better_header = is_all_names(rival) && is_above_typed_values(rival, first_run(body));
        // numpy and gnuplot write the header as the last comment.
        let comment_is_header = |comment: &HeadRow, below: &HeadRow, body: &[HeadRow]| {
            comment.cells.len() == below.cells.len() && comment.cells.len() > 1 && looks_like_data(below, body)
        };
        if is_comment(rival) {
            return body.split_first().is_some_and(|(below, body)| comment_is_header(rival, below, body))
                && !self.has_plain_rows;
        }
        if is_comment(previous) && previous.cells.len() == width && width > 1 && !is_better_header && !follows_blank {
            return false;
        }
        let wider_rows = body.iter().filter(|row| row.cells.len() > self.width).count();
        let is_mostly_wider =
            wider_rows * 2 >= body.len() && (!body.is_empty() || !self.has_plain_rows || width > self.width + 1);
        if width > self.width {
            // A sparse first column leaves rows narrow, so a blank line or typed values may vouch for a header too.
            let is_vouched = (is_better_header || follows_blank) && !is_data && (wider_rows > 0 || is_mostly_wider);
            let is_far_wider = width >= self.width + 2 && self.width * 3 <= width * 2;
            // pandas leaves the names of its index columns blank.
            let lacks_only_first_names = self.width > 1 && above.len() == 1 && previous.extent() >= rival.extent();
            let only_titles = self.width == 1 && (is_far_wider || !self.has_plain_rows);
            return is_vouched
                || (is_mostly_wider && (only_titles || (is_far_wider && !is_data && !lacks_only_first_names)));
        }
        // One column of text fits any title, so there it takes a comment, or words and a blank line.
        let is_set_apart = follows_blank && width == 1 && rival.is_all_words() && body.len() > 1;
        if !self.has_plain_rows
            || (above.len() == 1 && self.width == 1 && previous.cells[0].text.trim().contains(' ') && is_set_apart)
        {
            return is_better_header || above.iter().all(is_comment) || is_set_apart;
        }
        // A bank's labels have two cells, and so may its table. A comma in a title splits it in two.
        let misfits = !fits_types(previous, first_run(body))
            && (above.len() > 1 || !previous.is_all_words() || is_label(previous));
        let overhangs = above.len() == 1
            && width > 1
            && previous.cells.iter().any(|cell| is_sentence(&cell.text) || follows_blank)
            && body.iter().chain([rival]).all(|row| row.extent() < previous.extent());
        is_better_header && ((misfits && follows_blank) || overhangs)
    }
}

/// Whether the rows hold a table of their own, which no later and wider table may turn into a preamble.
/// Labels with their values look like a table of two columns, so such a one must be as long as its rival.
fn holds_a_table(rows: &[HeadRow], rival_rows: usize) -> bool {
    rows.chunk_by(|above, below| above.number + 1 == below.number).any(|run| {
        let Some(header) = run.iter().position(|row| row.cells.len() > 1 && !is_comment(row)) else { return false };
        let (header, body) = (&run[header], &run[header + 1..]);
        let is_even = body.iter().all(|row| row.cells.len() == header.cells.len());
        let is_typed = is_above_typed_values(header, body) && body.iter().all(|row| fits_types(row, body));
        is_all_names(header)
            && !is_label(header)
            && if header.cells.len() > 2 {
                body.len() >= 2 && (is_typed || is_even)
            } else {
                is_typed && body.len() >= (rival_rows - 1).clamp(2, 12)
            }
    })
}

/// The widest row of a tall header is often its last, so the rows above it may belong to it, however sparse.
fn include_upper_rows(rows: &[HeadRow], found: usize, height: usize) -> usize {
    let is_adjacent = |index: usize| rows[index - 1].number + 1 == rows[index].number;
    let wordy_rows = rows[found..].iter().take(height).take_while(|row| row.is_all_words()).count().max(1);
    let is_full = rows[found].cells.len() == rows[found].extent() - rows[found].cells[0].column;
    let has_typed_body = rows[found..].iter().take(height + 1).any(|row| !row.is_all_words());
    let mut first = found;
    while first > 0 && is_adjacent(first) && found - first + 1 < height {
        let is_needed =
            if has_typed_body { found - first + wordy_rows < height } else { is_full && !is_title(&rows[first - 1]) };
        if !is_needed {
            break;
        }
        first -= 1;
    }
    first
}

/// `# gain 10` and `// rig 4`, but not a column called `#`.
fn is_comment(row: &HeadRow) -> bool {
    let first = &row.cells[0];
    let rest = first.text.trim().strip_prefix('#').or_else(|| first.text.trim().strip_prefix("//"));
    let is_value = |rest: &str| rest.starts_with(|c: char| c.is_ascii_digit()) || first.sort == Sort::Nothing;
    first.column == 0 && rest.is_some_and(|rest| !is_value(rest) && (!rest.is_empty() || row.cells.len() == 1))
}

/// One cell that reads as a sentence or a label, not as a column's name.
fn is_title(row: &HeadRow) -> bool {
    matches!(&row.cells[..], [cell] if is_sentence(&cell.text) || is_label(row))
}

fn is_sentence(text: &str) -> bool {
    text.split_whitespace().count() >= 3 || text.contains(": ")
}

fn is_label(row: &HeadRow) -> bool {
    row.cells[0].text.trim_end().ends_with([':', '='])
}

/// All words, or years, which head the columns of statistics.
fn is_all_names(row: &HeadRow) -> bool {
    let years = row.cells.iter().filter(|cell| is_year(&cell.text)).count();
    let typed = row.cells.iter().filter(|cell| cell.sort.is_typed()).count();
    row.cells.iter().any(|cell| cell.sort == Sort::Words) && (typed == 0 || (typed == years && years > 1))
}

pub(super) fn is_year(text: &str) -> bool {
    text.trim().parse().is_ok_and(|year: u32| (1900..=2100).contains(&year))
}

/// The rows down to the first gap. A file with a blank line after every row has no gaps.
pub(super) fn first_run(rows: &[HeadRow]) -> &[HeadRow] {
    let runs = || rows.chunk_by(|above, below| above.number + 1 == below.number);
    if runs().all(|run| run.len() == 1) { rows } else { runs().next().unwrap_or(rows) }
}

/// The sort that a column's values have in `body`, if most have one that is not words.
pub(super) fn typed_sort(column: usize, body: &[HeadRow]) -> Option<Sort> {
    let sorts = body.iter().take(BODY_ROWS).filter_map(|row| row.cell(column)).map(|cell| cell.sort);
    let sorts = sorts.filter(|sort| *sort != Sort::Nothing);
    let first = sorts.clone().find(|sort| sort.is_typed())?;
    (sorts.clone().filter(|sort| *sort == first).count() * 3 > sorts.count() * 2).then_some(first)
}

pub(super) fn typed_columns(body: &[HeadRow]) -> Vec<usize> {
    let cells = body.first().map_or(&[][..], |row| &row.cells);
    cells.iter().map(|cell| cell.column).filter(|&column| typed_sort(column, body).is_some()).collect()
}

fn is_above_typed_values(row: &HeadRow, body: &[HeadRow]) -> bool {
    let stands_out = |sort: Sort, text: &str| sort == Sort::Words || is_year(text);
    row.cells.iter().any(|cell| stands_out(cell.sort, &cell.text) && typed_sort(cell.column, body).is_some())
}

/// Whether no cell of the row is words in a column that `body` has typed.
fn fits_types(row: &HeadRow, body: &[HeadRow]) -> bool {
    row.cells
        .iter()
        .all(|cell| cell.sort == Sort::Nothing || typed_sort(cell.column, body).is_none_or(|sort| sort == cell.sort))
}

/// Whether the row has typed values, and is typed wherever the rows under it are.
pub(super) fn looks_like_data(row: &HeadRow, body: &[HeadRow]) -> bool {
    let typed = || row.cells.iter().filter(|cell| cell.sort.is_typed());
    let Some(below) = body.first() else { return typed().count() * 2 >= row.cells.len() };
    let is_year_over_values = |cell: &crate::scan::head::HeadCell| {
        is_year(&cell.text) && below.cell(cell.column).is_none_or(|value| !is_year(&value.text))
    };
    typed().any(|cell| typed_sort(cell.column, body) == Some(cell.sort) && !is_year_over_values(cell))
        && fits_types(row, body)
}
