//! Dates and times as people write them.

use crate::value::calendar::{NANOS_PER_SECOND, days_from_civil};
use crate::value::{IsoTime, Timestamp};

/// Which of a date's first two numbers is the day.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Order {
    DayFirst,
    MonthFirst,
}

/// A set of orders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Orders {
    pub day_first: bool,
    pub month_first: bool,
}

impl Orders {
    pub fn only(self) -> Option<Order> {
        match (self.day_first, self.month_first) {
            (true, false) => Some(Order::DayFirst),
            (false, true) => Some(Order::MonthFirst),
            _ => None,
        }
    }
}

/// What a moment's spelling shows, as bits that a column collects with `|`.
pub(crate) mod traits {
    /// It is not ISO 8601.
    pub const NOT_ISO: u8 = 1;
    /// It starts with day and month as numbers, in one order or the other.
    pub const NEEDS_ORDER: u8 = 2;
    /// Those two numbers differ.
    pub const ORDER_MATTERS: u8 = 4;
    /// Something other than dots stands between them.
    pub const NOT_DOTTED: u8 = 8;
    /// It starts with the year.
    pub const YEAR_FIRST: u8 = 16;
}

/// A scanned date, time or both. Its date may still be impossible.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Moment {
    pub traits: u8,
    /// The year, then the day and the month, or under `NEEDS_ORDER` the two numbers as written.
    date: Option<(u16, u8, u8)>,
    clock: Option<Clock>,
}

#[derive(Clone, Copy, Debug)]
struct Clock {
    seconds: u32,
    nanos: u32,
    offset: Option<i32>,
}

impl Moment {
    pub fn is_iso(&self) -> bool {
        self.traits & traits::NOT_ISO == 0
    }

    pub fn has_date(&self) -> bool {
        self.date.is_some()
    }

    /// The order that it proves, by a number above 12.
    #[inline]
    pub fn proof(&self) -> Orders {
        let (_, first, second) = self.date.filter(|_| self.traits & traits::NEEDS_ORDER != 0).unwrap_or_default();
        Orders { day_first: first > 12, month_first: second > 12 }
    }

    /// Its value, unless the date is impossible in this order.
    #[inline(always)]
    pub fn in_order(&self, order: Order) -> Option<IsoTime> {
        let Some((year, first, second)) = self.date else {
            let clock = self.clock.filter(|clock| clock.offset.is_none() && clock.seconds < 86_400)?;
            return Some(IsoTime::Time(i64::from(clock.seconds) * NANOS_PER_SECOND + i64::from(clock.nanos)));
        };
        let is_swapped = self.traits & traits::NEEDS_ORDER != 0 && order == Order::MonthFirst;
        let (day, month) = if is_swapped { (second, first) } else { (first, second) };
        let days = days_from_civil(year.into(), month.into(), day.into()).filter(|_| year > 0)?;
        let Some(Clock { seconds, nanos, offset }) = self.clock else { return Some(IsoTime::Date(days)) };
        let seconds = Timestamp::from_days(days).seconds + i64::from(seconds) - i64::from(offset.unwrap_or(0));
        let time = Timestamp { seconds, nanos };
        Some(if offset.is_some() { IsoTime::Instant(time) } else { IsoTime::WallClock(time) })
    }

    /// Its value in whichever order is possible.
    pub fn in_any_order(&self) -> Option<IsoTime> {
        self.in_order(if self.proof().month_first { Order::MonthFirst } else { Order::DayFirst })
    }

    /// `00.00.0000` and `0000-00-00`, which SAP and MySQL write for no date.
    pub fn is_zero(&self) -> bool {
        self.date == Some((0, 0, 0)) && self.clock.is_none_or(|clock| clock.seconds == 0)
    }
}

/// Scans any spelling of a date, a time of day or both.
#[inline(always)]
pub(crate) fn scan(text: &[u8]) -> Option<Moment> {
    scan_fixed(text).or_else(|| scan_any(text))
}

/// The spellings that programs write, whose digits are at fixed places: `2024-02-29` or
/// `29.02.2024`, then nothing, `08:30:00` or `08:30:00Z`.
#[inline(always)]
pub(super) fn scan_fixed(text: &[u8]) -> Option<Moment> {
    let (date, rest) = text.split_first_chunk::<10>()?;
    let (head, tail) = (*date.first_chunk()?, *date.last_chunk()?);
    let (traits, date) = if date[4] == b'-' {
        let ([century, _, year, ..], [.., month, _, _, day, _]) =
            (pairs(head, *b"0000-00-")?, pairs(tail, *b"00-00-00")?);
        (traits::YEAR_FIRST, (u16::from(century) * 100 + u16::from(year), day, month))
    } else {
        let mark = Some(date[2]).filter(|mark| matches!(mark, b'.' | b'/' | b'-'))?;
        let [first, _, _, second, ..] = pairs(head, [b'0', b'0', mark, b'0', b'0', mark, b'0', b'0'])?;
        let [.., century, _, year, _] = pairs(tail, [mark, b'0', b'0', mark, b'0', b'0', b'0', b'0'])?;
        (open_order(first, second, mark), (u16::from(century) * 100 + u16::from(year), first, second))
    };
    let clock = match rest {
        [] => None,
        [b' ' | b'T', clock @ ..] => {
            let (clock, zone) = clock.split_first_chunk()?;
            let [hour @ 0..24, _, _, minute @ 0..60, _, _, second @ 0..60, _] = pairs(*clock, *b"00:00:00")? else {
                return None;
            };
            let offset = match zone {
                [] => None,
                [b'Z'] => Some(0),
                _ => return None,
            };
            Some(Clock {
                seconds: u32::from(hour) * 3600 + u32::from(minute) * 60 + u32::from(second),
                nanos: 0,
                offset,
            })
        }
        _ => return None,
    };
    Some(Moment { traits, date: Some(date), clock })
}

/// Matches eight bytes against a pattern in which `0` stands for any digit.
/// Each byte of the result is the number that the digit there makes with the next.
#[inline(always)]
fn pairs(bytes: [u8; 8], pattern: [u8; 8]) -> Option<[u8; 8]> {
    let digits = u64::from_le_bytes(bytes) ^ u64::from_le_bytes(pattern);
    let slack = u64::from_le_bytes(pattern.map(|byte| if byte == b'0' { 0x76 } else { 0x7f }));
    let fits = (digits.wrapping_add(slack) | digits) & 0x8080_8080_8080_8080 == 0;
    fits.then(|| (digits * 10 + (digits >> 8)).to_le_bytes())
}

#[inline(always)]
fn open_order(first: u8, second: u8, mark: u8) -> u8 {
    traits::NOT_ISO
        | traits::NEEDS_ORDER
        | (u8::from(first != second) * traits::ORDER_MATTERS)
        | (u8::from(mark != b'.') * traits::NOT_DOTTED)
}

#[inline(never)]
pub(super) fn scan_any(text: &[u8]) -> Option<Moment> {
    let mut cursor = Cursor { rest: text, traits: 0 };
    let is_time_alone = matches!(text, [_, b':', ..] | [_, _, b':', ..]);
    let date = if is_time_alone { None } else { Some(cursor.date(4)?) };
    let clock = if cursor.rest.is_empty() { None } else { Some(cursor.clock(date.is_some())?) };
    cursor.rest.is_empty().then_some(Moment { traits: cursor.traits, date, clock })
}

/// Whether the text would be a date but for a year of two digits, which fx does not guess at.
/// `1.2.10` is more likely a version.
pub(crate) fn has_short_year(text: &[u8]) -> bool {
    let mut cursor = Cursor { rest: text, traits: 0 };
    let Some((year, first, second)) = cursor.date(2) else { return false };
    let is_version = text.contains(&b'.') && text.len() - cursor.rest.len() < 8;
    let moment = Moment { traits: cursor.traits, date: Some((2000 + year, first, second)), clock: None };
    let ends_well = cursor.rest.is_empty() || (cursor.clock(true).is_some() && cursor.rest.is_empty());
    ends_well && !is_version && moment.in_any_order().is_some()
}

struct Cursor<'a> {
    rest: &'a [u8],
    traits: u8,
}

impl Cursor<'_> {
    /// The year and the two other numbers, as [`Moment::date`] holds them.
    fn date(&mut self, year_digits: usize) -> Option<(u16, u8, u8)> {
        let year = |cursor: &mut Self| cursor.number(year_digits, year_digits).map(|year| year as u16);
        let small = |cursor: &mut Self| cursor.number(1, 2).map(|number| number as u8);
        let length = self.rest.len();
        if year_digits == 4 && self.rest.iter().take_while(|byte| byte.is_ascii_digit()).count() == 4 {
            let (year, mark) = (year(self)?, self.one_of(b"-/.")?);
            let month = small(self).or_else(|| self.month_name())?;
            let day = self.one_of(&[mark]).and_then(|_| small(self))?;
            let is_iso = mark == b'-' && length - self.rest.len() == 10;
            self.traits |= traits::YEAR_FIRST | if is_iso { 0 } else { traits::NOT_ISO };
            return Some((year, day, month));
        }
        self.traits |= traits::NOT_ISO;
        let Some(first) = small(self) else {
            let month = self.month_name()?;
            self.skip(b" -/.");
            let day = small(self)?;
            return self.skip(b" -/.,").then(|| Some((year(self)?, day, month)))?;
        };
        let mark = self.one_of(b"-/.");
        self.skip(b" ");
        if let Some(month) = self.month_name() {
            self.skip(b" -/.,");
            return Some((year(self)?, first, month));
        }
        let (mark, second) = (mark?, small(self)?);
        self.one_of(&[mark])?;
        self.skip(b" ");
        self.traits |= open_order(first, second, mark);
        Some((year(self)?, first, second))
    }

    fn month_name(&mut self) -> Option<u8> {
        const MONTHS: [&str; 12] = [
            "january",
            "february",
            "march",
            "april",
            "may",
            "june",
            "july",
            "august",
            "september",
            "october",
            "november",
            "december",
        ];
        let (word, rest) =
            self.rest.split_at(self.rest.iter().take(10).take_while(|byte| byte.is_ascii_alphabetic()).count());
        let spells = |month: &&str| {
            (word.len() == 3 || word.len() == month.len() || (word.len() == 4 && *month == "september"))
                && month.as_bytes()[..word.len()].eq_ignore_ascii_case(word)
        };
        let month = MONTHS.iter().position(spells)?;
        self.rest = rest;
        self.traits |= traits::NOT_ISO;
        Some(month as u8 + 1)
    }

    fn clock(&mut self, follows_date: bool) -> Option<Clock> {
        let length = self.rest.len();
        if follows_date && self.one_of(b"Tt").is_none() && !self.skip(b" ,") {
            return None;
        }
        let mut hour = self.number(1, 2)?;
        if length - self.rest.len() != 2 + usize::from(follows_date) {
            self.traits |= traits::NOT_ISO;
        }
        let minute = self.one_of(b":").and_then(|_| self.number(2, 2))?;
        let (mut second, mut nanos) = (0, 0);
        if self.one_of(b":").is_some() {
            second = self.number(2, 2)?;
            if self.one_of(b".,").is_some() {
                nanos = self.fraction()?;
            }
        }
        self.skip_space();
        if let [half @ (b'a' | b'A' | b'p' | b'P'), b'm' | b'M', rest @ ..] = self.rest {
            hour = Some(hour).filter(|hour| (1..=12).contains(hour))? % 12 + if half | 32 == b'p' { 12 } else { 0 };
            (self.rest, self.traits) = (rest, self.traits | traits::NOT_ISO);
            self.skip_space();
        }
        let seconds = hour * 3600 + minute * 60 + second;
        // 24:00:00 is the end of a day in ISO 8601, and in SAP.
        let is_possible = minute < 60 && second < 60 && (hour < 24 || (seconds, nanos) == (86_400, 0));
        let offset = if self.rest.is_empty() { None } else { Some(self.offset()?) };
        is_possible.then_some(Clock { seconds, nanos, offset })
    }

    /// Digits past the ninth would be lost, so they must be zeros.
    fn fraction(&mut self) -> Option<u32> {
        let length = self.rest.len();
        let digits = self.number(1, 9)?;
        let nanos = digits * 10u32.pow((9 - (length - self.rest.len())) as u32);
        self.skip(b"0");
        Some(nanos)
    }

    fn offset(&mut self) -> Option<i32> {
        if let [b'Z' | b'z', rest @ ..] | [b'U', b'T', b'C', rest @ ..] | [b'G', b'M', b'T', rest @ ..] = self.rest {
            self.rest = rest;
            return Some(0);
        }
        let sign = if self.one_of(b"+-")? == b'-' { -1 } else { 1 };
        let hours = self.number(2, 2)?;
        let minutes = if self.one_of(b":").is_some() || !self.rest.is_empty() { self.number(2, 2)? } else { 0 };
        (hours <= 18 && minutes < 60).then(|| sign * (hours * 3600 + minutes * 60) as i32)
    }

    fn number(&mut self, fewest: usize, most: usize) -> Option<u32> {
        let (digits, rest) =
            self.rest.split_at(self.rest.iter().take(most).take_while(|byte| byte.is_ascii_digit()).count());
        (digits.len() >= fewest).then(|| {
            self.rest = rest;
            digits.iter().fold(0, |sum, digit| sum * 10 + u32::from(digit - b'0'))
        })
    }

    fn one_of(&mut self, bytes: &[u8]) -> Option<u8> {
        let (&first, rest) = self.rest.split_first().filter(|(first, _)| bytes.iter().any(|byte| byte == *first))?;
        self.rest = rest;
        Some(first)
    }

    /// Steps over any of `bytes`, and says whether there was one.
    fn skip(&mut self, bytes: &[u8]) -> bool {
        std::iter::from_fn(|| self.one_of(bytes)).count() > 0
    }

    /// Newer systems put a narrow no-break space before AM and PM.
    fn skip_space(&mut self) {
        if let [b' ', rest @ ..] | [0xe2, 0x80, 0xaf, rest @ ..] = self.rest
            && !rest.is_empty()
        {
            self.rest = rest;
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(3000))]

        #[test]
        fn the_fixed_layouts_agree_with_the_general_scan(
            text in "([0-9]{4}-[01][0-9]-[0-3][0-9]|[0-3][0-9][./-][01][0-9][./-][0-9]{4})([ T][0-2][0-9]:[0-6][0-9]:[0-6x][0-9]Z?)?",
        ) {
            if let Some(fixed) = scan_fixed(text.as_bytes()) {
                let general = scan_any(text.as_bytes()).unwrap();
                prop_assert_eq!(fixed.traits, general.traits);
                for order in [Order::DayFirst, Order::MonthFirst] {
                    prop_assert_eq!(fixed.in_order(order), general.in_order(order));
                }
            }
        }
    }
}
