//! What a column's cells say about its type. Evidence from any two blocks merges in any order.

use super::moment::{self, Moment};
use super::number::{self, Formats, Numeral};
use super::words::{self, Marker};
use crate::report::DecimalMark;

/// What one text could be.
pub(crate) enum Sighting {
    Number(Numeral),
    Amount(words::Amount),
    /// A possible date, or a time of day.
    Moment(Moment),
    ShortYear,
    Boolean(bool),
    Marker(Marker),
    Other,
}

impl Sighting {
    #[inline]
    pub fn of(text: &str) -> Self {
        match text.as_bytes() {
            &[first, .., last] if !Self::may_be_value(first, last, text.len()) => Self::Other,
            _ => Self::examine(text),
        }
    }

    /// Rules out most text by its ends and its length, with no branch to mispredict.
    #[inline(always)]
    pub fn may_be_value(first: u8, last: u8, length: usize) -> bool {
        FIRST_BYTES[usize::from(first)] & LAST_BYTES[usize::from(last)] & LENGTHS[length.min(63)] != 0
    }

    #[inline(never)]
    fn examine(text: &str) -> Self {
        let text = words::narrow(text);
        let bytes = text.as_bytes();
        // No unit is longer than this, and no value that is a word.
        if bytes.len() > 13 && !bytes[bytes.len() - 9..].iter().any(u8::is_ascii_digit) {
            Self::Other
        } else if let Some(numeral) = number::scan(bytes) {
            Self::Number(numeral)
        } else if let Some(moment) = moment::scan(bytes).filter(|moment| moment.in_any_order().is_some()) {
            Self::Moment(moment)
        } else if let Some(truth) = words::boolean(bytes) {
            Self::Boolean(truth)
        } else if let Some(marker) = words::marker(&text) {
            Self::Marker(marker)
        } else if let Some(amount) = words::amount(&text) {
            Self::Amount(amount)
        } else if moment::has_short_year(bytes) {
            Self::ShortYear
        } else {
            Self::Other
        }
    }
}

/// The ways in which a text can be a value, as bits in the three tables below.
const STARTS_WITH_SIGN_OR_DIGIT: u8 = 1;
const TRUE_OR_FALSE: u8 = 2;
const NOT_A_NUMBER: u8 = 4;
/// `EUR 5` and `Jan 31, 2024`. Four bytes, as in `DE01`, are a code.
const NAME_THEN_DIGITS: u8 = 8;
/// Such a date with `PM`, `UTC`, `GMT` or `Z` after its time.
const NAME_THEN_TIME: u8 = 16;

const FIRST_BYTES: [u8; 256] = table(&[
    (STARTS_WITH_SIGN_OR_DIGIT, &[(0, b'@'), (0x80, 0xff)]),
    (TRUE_OR_FALSE, &[(b't', b't'), (b'T', b'T'), (b'f', b'f'), (b'F', b'F')]),
    (NOT_A_NUMBER, &[(b'n', b'n'), (b'N', b'N')]),
    (NAME_THEN_DIGITS | NAME_THEN_TIME, &[(b'A', b'Z'), (b'a', b'z')]),
]);
const LAST_BYTES: [u8; 256] = table(&[
    (STARTS_WITH_SIGN_OR_DIGIT, &[(0, 0xff)]),
    (TRUE_OR_FALSE, &[(b'e', b'e'), (b'E', b'E')]),
    (NOT_A_NUMBER, &[(b'n', b'n'), (b'N', b'N')]),
    (NAME_THEN_DIGITS, &[(b'0', b'9'), (b')', b')'), (b'-', b'-')]),
    (NAME_THEN_TIME, &[(b'm', b'm'), (b'M', b'M'), (b'C', b'C'), (b'T', b'T'), (b'Z', b'Z')]),
]);
const LENGTHS: [u8; 256] = table(&[
    (STARTS_WITH_SIGN_OR_DIGIT, &[(1, 63)]),
    (TRUE_OR_FALSE, &[(4, 5)]),
    (NOT_A_NUMBER, &[(3, 3)]),
    (NAME_THEN_DIGITS, &[(3, 3), (5, 48)]),
    (NAME_THEN_TIME, &[(14, 48)]),
]);

/// Sets bits in the entries of inclusive ranges.
const fn table(mut rows: &[(u8, &[(u8, u8)])]) -> [u8; 256] {
    let mut table = [0; 256];
    while let [(bits, ranges), later_rows @ ..] = rows {
        let mut ranges = *ranges;
        while let [(first, last), later_ranges @ ..] = ranges {
            let mut entry = *first as usize;
            while entry <= *last as usize {
                table[entry] |= *bits;
                entry += 1;
            }
            ranges = later_ranges;
        }
        rows = later_rows;
    }
    table
}

/// Counts of what a column holds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Evidence {
    /// Values stored as numbers, dates or booleans.
    pub stored: u64,
    /// Text that the file itself marks as text.
    pub literals: u64,
    /// All other text, markers included.
    pub texts: u64,
    pub markers: u64,
    pub booleans: u64,
    pub numbers: NumberEvidence,
    pub dates: DateEvidence,
    pub times: u64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct NumberEvidence {
    pub plain: u64,
    pub codes: u64,
    pub amounts: u64,
    /// The formats that all of them fit.
    pub fits: Formats,
    pub traits: u8,
    /// How many fit only one decimal mark.
    pub only_point: u64,
    pub only_comma: u64,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct DateEvidence {
    pub count: u64,
    pub short_years: u64,
    pub traits: u8,
    /// How many are possible in only one order.
    pub only_day_first: u64,
    pub only_month_first: u64,
}

impl Default for Evidence {
    fn default() -> Self {
        let numbers = NumberEvidence {
            plain: 0,
            codes: 0,
            amounts: 0,
            fits: Formats::ALL,
            traits: 0,
            only_point: 0,
            only_comma: 0,
        };
        Self {
            stored: 0,
            literals: 0,
            texts: 0,
            markers: 0,
            booleans: 0,
            numbers,
            dates: DateEvidence::default(),
            times: 0,
        }
    }
}

impl Evidence {
    pub fn has_values(&self) -> bool {
        self.stored + self.literals + self.texts > 0
    }

    /// The text cells that a type must fit.
    pub fn open_texts(&self) -> u64 {
        self.texts.saturating_sub(self.markers)
    }

    /// Notes what a text could be. The caller counts the text itself.
    #[inline]
    pub fn observe(&mut self, text: &str) {
        match Sighting::of(text) {
            Sighting::Other => {}
            Sighting::Number(numeral) => self.numbers.observe(&numeral),
            Sighting::Amount(amount) => {
                self.numbers.amounts += 1;
                self.numbers.observe_spelling(&amount.numeral);
            }
            Sighting::Moment(moment) if moment.has_date() => self.dates.observe(&moment),
            Sighting::Moment(_) => self.times += 1,
            Sighting::ShortYear => self.dates.short_years += 1,
            Sighting::Boolean(_) => self.booleans += 1,
            Sighting::Marker(_) => self.markers += 1,
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.stored += other.stored;
        self.literals += other.literals;
        self.texts += other.texts;
        self.markers += other.markers;
        self.booleans += other.booleans;
        self.times += other.times;
        let (numbers, other_numbers) = (&mut self.numbers, &other.numbers);
        numbers.plain += other_numbers.plain;
        numbers.codes += other_numbers.codes;
        numbers.amounts += other_numbers.amounts;
        numbers.fits = numbers.fits & other_numbers.fits;
        numbers.traits |= other_numbers.traits;
        numbers.only_point += other_numbers.only_point;
        numbers.only_comma += other_numbers.only_comma;
        let (dates, other_dates) = (&mut self.dates, &other.dates);
        dates.count += other_dates.count;
        dates.short_years += other_dates.short_years;
        dates.traits |= other_dates.traits;
        dates.only_day_first += other_dates.only_day_first;
        dates.only_month_first += other_dates.only_month_first;
    }
}

impl NumberEvidence {
    #[inline]
    pub fn observe(&mut self, numeral: &Numeral) {
        self.plain += u64::from(!numeral.is_code);
        self.codes += u64::from(numeral.is_code && !numeral.is_lookalike);
        self.observe_spelling(numeral);
    }

    #[inline]
    fn observe_spelling(&mut self, numeral: &Numeral) {
        self.fits = self.fits & numeral.fits;
        self.traits |= numeral.traits;
        let mark = numeral.fits.only_mark();
        self.only_point += u64::from(mark == Some(DecimalMark::Point));
        self.only_comma += u64::from(mark == Some(DecimalMark::Comma));
    }

    /// Notes `count` short numbers as [`Self::observe`] would note each:
    /// `fractions` of them have the `mark`, and in `open` of those it could also be a group separator.
    pub fn observe_short(&mut self, mark: DecimalMark, count: u64, fractions: u64, open: u64) {
        let (only, open_trait, as_groups) = match mark {
            DecimalMark::Point => (&mut self.only_point, number::traits::OPEN_POINT, Formats::COMMA),
            DecimalMark::Comma => (&mut self.only_comma, number::traits::OPEN_COMMA, Formats::POINT),
        };
        *only += fractions - open;
        self.plain += count;
        for (count, traits, fits) in [
            (count, number::traits::NOT_ADDRESS, Formats::ALL),
            (open, number::traits::MARKED | open_trait, Formats::with_mark(mark) | as_groups),
            (fractions - open, number::traits::MARKED, Formats::with_mark(mark)),
        ] {
            if count > 0 {
                self.traits |= traits;
                self.fits = self.fits & fits;
            }
        }
    }

    /// The decimal mark that most of the numbers prove.
    pub fn likelier_mark(&self) -> Option<DecimalMark> {
        likelier((self.only_point, DecimalMark::Point), (self.only_comma, DecimalMark::Comma))
    }
}

impl DateEvidence {
    #[inline(always)]
    pub fn observe(&mut self, moment: &Moment) {
        let proof = moment.proof();
        self.count += 1;
        self.traits |= moment.traits;
        self.only_day_first += u64::from(proof.day_first);
        self.only_month_first += u64::from(proof.month_first);
    }

    /// The order that most of the dates prove.
    pub fn likelier_order(&self) -> Option<moment::Order> {
        likelier((self.only_day_first, moment::Order::DayFirst), (self.only_month_first, moment::Order::MonthFirst))
    }
}

fn likelier<T>(first: (u64, T), second: (u64, T)) -> Option<T> {
    (first.0 != second.0).then_some(if first.0 > second.0 { first.1 } else { second.1 })
}
