//! Choosing the delimiter. The header votes, because it is the one row that is sure to be complete.

use super::Sample;
use super::fit::{Fit, Row, is_numeral, share};
use crate::parse::Dialect;

/// In order of preference: the first are the least likely to be part of a value.
pub(super) const USUAL: [char; 4] = ['\t', ';', ',', '|'];

/// Hive's ^A, ASCII's unit separator, Concordance's DC4, the full-width comma, and what people pick when their text holds all of
/// the usual four.
const RARE: [char; 11] = ['\u{1}', '\u{1f}', '\u{14}', '¦', '│', '§', '，', '~', '^', ':', ' '];

type Verdict = (Option<char>, &'static str);

/// The delimiter, or `None` for one column, with the evidence in words.
pub(super) fn choose(sample: &Sample<'_>, dialect_of: &dyn Fn(char) -> Dialect) -> Verdict {
    let fits = |candidates: &[char], text: &str| -> Vec<Fit> {
        let present = candidates.iter().filter(|&&candidate| text.contains(candidate));
        let fits = present.map(|&candidate| Fit::new(sample, dialect_of(candidate)));
        fits.filter(|fit| fit.width() > 1).collect()
    };
    let usual = fits(&USUAL, &sample.text[sample.start..]);
    let first_line = sample.lines().find(|line| !line.is_blank()).map_or("", |line| line.text);
    // An empty sheet is saved as rows of bare delimiters, which are no names.
    let is_all_padding = |&candidate: &char| {
        first_line.starts_with(candidate) && Fit::new(sample, dialect_of(candidate)).rows.is_empty()
    };
    if let Some(padding) = USUAL.into_iter().find(is_all_padding) {
        return (Some(padding), "the rows hold nothing else");
    }
    // What stands inside the quotes of `Part,"Size;w;h;d"` has no vote, although to a semicolon they are no quotes.
    let has_quoted_names = usual.iter().any(|fit| fit.rows[0].quoted > 0 && !fit.rows[0].was_repaired);
    let is_torn = |fit: &Fit| {
        let halves = first_line.split(&fit.dialect.delimiter).filter(|name| name.matches('"').count() % 2 == 1);
        has_quoted_names && fit.rows[0].quoted == 0 && halves.count() > 1
    };
    let voters: Vec<&Fit> = usual.iter().filter(|fit| fit.rows[0].width > 1 && !is_torn(fit)).collect();
    if !voters.iter().any(|fit| fit.is_even_from(0) && !fit.is_incidental()) {
        let is_rival = |fit: &&Fit| voters.is_empty() || !matches!(fit.delimiter(), Some(':' | ' '));
        if let Some(fit) = fits(&RARE, first_line).iter().filter(is_rival).find(|fit| is_plain(sample, fit)) {
            return (fit.delimiter(), "it splits every row alike, and no usual delimiter does");
        }
    }
    if voters.is_empty() && first_line.contains(' ') && numbers_between_spaces(sample, &dialect_of(' ')).is_some() {
        return (Some(' '), "spaces part the numbers of every row");
    }
    let has_vote = sample.has_headers && voters.iter().all(|fit| fit.rows[0].numerals == 0);
    let winner = if has_vote { header_vote(&voters) } else { best_fit(&voters) };
    let Some((winner, reason)) = winner else { return below_lone_name(sample, &usual) };
    let table = best(usual.iter().filter(|rival| is_title_above(sample, winner, rival)), |fit| fit.header_index);
    table.map_or((winner.delimiter(), reason), |table| (table.delimiter(), "it splits the table below the title"))
}

/// The candidate that splits the header into the most names, unless only another splits the rows alike.
fn header_vote<'f>(voters: &[&'f Fit]) -> Option<(&'f Fit, &'static str)> {
    let widest = |fits: Vec<&'f Fit>| {
        let most = fits.iter().map(|fit| fit.rows[0].width).max();
        best(fits.into_iter().filter(|fit| Some(fit.rows[0].width) == most), |_| 0)
    };
    let winner = widest(voters.to_vec())?;
    match widest(voters.iter().copied().filter(|fit| fit.is_even_from(0)).collect()) {
        Some(even) if !winner.is_even_from(0) => Some((even, "it alone splits the header and the rows evenly")),
        _ => Some((winner, "it splits the header into the most names")),
    }
}

fn best_fit<'f>(voters: &[&'f Fit]) -> Option<(&'f Fit, &'static str)> {
    best(voters.iter().copied(), |_| 0).map(|fit| (fit, "it fits the rows best"))
}

/// The candidate that best explains the rows from `first_row` on.
fn best<'f>(fits: impl DoubleEndedIterator<Item = &'f Fit>, first_row: impl Fn(&Fit) -> usize) -> Option<&'f Fit> {
    // Of equals `max_by_key` takes the last, so go from the least preferred.
    fits.rev().max_by_key(|fit| {
        let (index, tenths) = (first_row(fit), |share: f64| (share * 10.0).round() as u8);
        let rows = &fit.rows[index..];
        // A ragged body still holds its delimiter on every row.
        let presence = tenths(share(rows, |row| row.width > 1 && !row.was_repaired));
        let is_tab = fit.delimiter() == Some('\t');
        let evenness = tenths(fit.evenness_from(index));
        (presence, !fit.is_incidental(), evenness, is_tab, rows[0].starts_with_numeral, rows[0].width)
    })
}

/// Whether the first row, which chose `winner`, is only a title above the table that `rival` splits, like
/// `Depot: North, hall 2` above semicolons. A header above rows that are all short, and that all hold a
/// list, would fool this.
fn is_title_above(sample: &Sample<'_>, winner: &Fit, rival: &Fit) -> bool {
    let (title, Some(header)) = (winner.rows[0], rival.header()) else { return false };
    if sample.is_header_placed || rival.header_index == 0 || share(rival.table(), |row| row.width > 1) < 0.75 {
        return false;
    }
    let width_under_winner = winner.row_at(header.start).map_or(1, |row| row.width);
    if width_under_winner >= header.width || width_under_winner == title.width || rival.table().len() < 2 {
        return false;
    }
    let is_set_apart = winner.rows.get(1).is_some_and(|second| second.start > title.next);
    let looks_like_title = title.is_incidental || is_set_apart || sample.text[title.start..].starts_with('#');
    // The winner's own table may start lower down, below a label that the rival splits.
    let has_own_table = winner.header_index > 0 && winner.is_even_from(winner.header_index) && !winner.is_incidental();
    !has_own_table && (looks_like_title || (width_under_winner == 1 && !header.is_incidental && header.numerals == 0))
}

/// No candidate splits the first row. It is a title above a table, or the name of the only column.
fn below_lone_name(sample: &Sample<'_>, fits: &[Fit]) -> Verdict {
    let is_table = |fit: &&Fit| {
        let (table, evenness) = (fit.table(), fit.evenness_from(fit.header_index));
        let is_most_rows = share(&fit.rows, |row| row.width > 1) >= 0.5;
        let has_full_header = table[0].width > 2
            && table[0].numerals == 0
            && !table[0].is_prose
            && share(&table[1..], |row| row.width > 1) >= 0.5;
        let is_regular = evenness > 0.6 || (has_full_header && table.iter().all(|row| row.width <= table[0].width));
        let is_after_long_preamble = table.len() > 2 && evenness >= 0.9 && !fit.is_incidental();
        ((is_most_rows && is_regular) || is_after_long_preamble) && !is_one_column(sample, fit)
    };
    // A few stray tabs at the bottom split their rows perfectly, so first ask which table has the most rows.
    let size = |fit: &Fit| fit.table().iter().filter(|row| row.width > 1).count();
    let tables: Vec<&Fit> = fits.iter().filter(is_table).collect();
    let largest = tables.iter().map(|fit| size(fit)).max().unwrap_or(0);
    match best(tables.into_iter().filter(|fit| size(fit) * 2 > largest), |fit| fit.header_index) {
        Some(fit) => (fit.delimiter(), "it splits the table below the title"),
        None => (None, "no delimiter splits the rows"),
    }
}

/// Whether the rows that a comma splits are single values: all amounts (`1,5`), or all phrases (`Smith, Jo`).
fn is_one_column(sample: &Sample<'_>, fit: &Fit) -> bool {
    let mut split = fit.rows.iter().filter(|row| row.width > 1);
    let is_amount = |row: &Row| is_amount(sample.text[row.start..row.next].trim());
    let is_phrases = fit.header_index <= 1 || share(&fit.rows, |row| row.width == fit.width()) < 0.9;
    fit.delimiter() == Some(',')
        && (split.clone().all(is_amount) || (is_phrases && split.all(|row| row.is_prose && row.numerals == 0)))
}

/// `1,5`, `-1.250,40 €` or `$1,234,567.89`, but not `1.5,2.5` or `1,2,3`.
fn is_amount(text: &str) -> bool {
    let is_digit = |character: char| character.is_ascii_digit();
    let number = text.trim_matches(|character: char| !is_digit(character) && character != ',');
    let is_unit = |side: &str| side.chars().filter(|character| character.is_alphabetic()).count() <= 3;
    let groups: Vec<&str> = number.split([',', '.', ' ', '\'', '\u{a0}', '\u{202f}']).collect();
    text.split(number).all(is_unit)
        && groups.iter().all(|group| !group.is_empty() && group.chars().all(is_digit))
        && groups.iter().rev().skip(1).rev().skip(1).all(|group| group.len() == 3)
}

/// The fit with each run of spaces as one delimiter, if that leaves even rows of numbers, as Fortran prints them.
pub(super) fn numbers_between_spaces(sample: &Sample<'_>, dialect: &Dialect) -> Option<Fit> {
    if !sample.lines().take(100).any(|line| line.text.contains("  ")) {
        return None;
    }
    let fit = Fit::new(sample, Dialect { merges_spaces: true, ..dialect.clone() });
    let is_numbers = fit.rows.len() > 2 && fit.rows[1..].iter().all(|row| row.numerals == row.width);
    (is_numbers && fit.is_even_from(0)).then_some(fit)
}

/// Whether a rare delimiter has plain evidence: it splits the first row and all others alike.
fn is_plain(sample: &Sample<'_>, fit: &Fit) -> bool {
    let [first, body @ ..] = &fit.rows[..] else { return false };
    // R's `write.table` has no name for its column of row names.
    let lacks_first_name = first.quoted == first.width && fit.width() == first.width + 1 && fit.is_even_from(1);
    if body.is_empty() || !(fit.is_even_from(0) || lacks_first_name) {
        return false;
    }
    let line = sample.text[first.start..first.next].trim();
    if first.quoted == 0 && body.iter().all(|row| is_one_value(sample.text[row.start..row.next].trim())) {
        return false;
    }
    match fit.delimiter() {
        // Times, web addresses and `Label: value` lines hold colons.
        Some(':') => {
            let names = line.split(':').filter(|name| name.starts_with(char::is_alphabetic) && name.len() != 2);
            !line.contains(": ") && !line.contains(":/") && !line.contains(":\\") && names.count() >= 2
        }
        // R's `write.table` quotes its names, and NumPy's `savetxt` writes only numbers. Other files need a column of
        // numbers under names that are no phrase: `Date of birth` above `12 Jan 2024` is one column.
        Some(' ') => {
            let is_phrase = line.starts_with(char::is_uppercase)
                && line.split(' ').any(|word| word.starts_with(char::is_lowercase));
            let is_numbers = |row: &Row| row.numerals == row.width;
            let is_named = first.numerals == 0 && !is_phrase && body.len() > 1;
            let has_numbers = body.iter().all(|row| if first.width > 2 { row.numerals > 0 } else { is_numbers(row) });
            let is_matrix = line.contains('.') && !line.contains([':', ',']) && fit.rows.iter().all(is_numbers);
            !line.contains("  ") && (first.quoted == first.width || is_matrix || (is_named && has_numbers))
        }
        _ => true,
    }
}

/// Whether a line's spaces or colons are those of one time, date or amount: `10:00:00`, `2024-01-31 10:00`,
/// `31 Jan 2024` or `1 250,50`. A name of as many words, such as `Created At`, is then one name.
/// A file of only a date column and a time column stays one column, which loses nothing.
fn is_one_value(line: &str) -> bool {
    const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
    let is_month = |word: &str| word.get(..3).is_some_and(|start| MONTHS.contains(&&*start.to_ascii_lowercase()));
    let is_time = |word: &str| {
        let mut sixtieths = word.split('.').next().unwrap_or(word).split(':').skip(1);
        word.contains(':') && is_numeral(word) && sixtieths.all(|piece| piece.len() == 2)
    };
    let line = line.strip_suffix(" AM").or(line.strip_suffix(" PM")).unwrap_or(line);
    match line.split(' ').collect::<Vec<_>>()[..] {
        [time] => is_time(time),
        [date, time] if is_time(time) => is_numeral(date) && date.contains(['-', '/', '.']),
        [day, month, year] | [month, day, year] if is_month(month) => {
            is_numeral(day) && is_numeral(year) && year.len() == 4
        }
        _ => line.contains(',') && !line.contains('.') && line.split(' ').all(is_numeral) && is_amount(line),
    }
}
