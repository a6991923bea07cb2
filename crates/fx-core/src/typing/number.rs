//! Numbers as people write them.
//!
//! A number's digits are the same under every format; only the place of the point differs. So one
//! scan gives a [`Numeral`] that says which formats fit and holds the value under each.

use std::ops::{BitAnd, BitOr};

use crate::report::DecimalMark;
use crate::value::Value;

/// A double keeps any decimal of this many digits.
const SAFE_DIGITS: u64 = 1_000_000_000_000_000;
pub(super) const POWERS_OF_TEN: [f64; 23] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20,
    1e21, 1e22,
];

/// A set of number formats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Formats(u8);

impl Formats {
    pub const NONE: Self = Self(0);
    /// `1,234.56` and `1'234.56`
    pub const POINT: Self = Self(1);
    /// `1.234,56` and `1'234,56`
    pub const COMMA: Self = Self(2);
    /// `1 234,56`
    pub const SPACED_COMMA: Self = Self(4);
    /// `1 234.56`
    pub const SPACED_POINT: Self = Self(8);
    pub const WITH_POINT: Self = Self(1 | 8);
    pub const WITH_COMMA: Self = Self(2 | 4);
    pub const ALL: Self = Self(15);

    pub fn with_mark(mark: DecimalMark) -> Self {
        match mark {
            DecimalMark::Point => Self::WITH_POINT,
            DecimalMark::Comma => Self::WITH_COMMA,
        }
    }

    pub fn allows(self, mark: DecimalMark) -> bool {
        self & Self::with_mark(mark) != Self::NONE
    }

    /// The decimal mark, if the set allows exactly one.
    pub fn only_mark(self) -> Option<DecimalMark> {
        match (self.allows(DecimalMark::Point), self.allows(DecimalMark::Comma)) {
            (true, false) => Some(DecimalMark::Point),
            (false, true) => Some(DecimalMark::Comma),
            _ => None,
        }
    }
}

impl BitAnd for Formats {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Formats {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// What a number's spelling shows, as bits that a column collects with `|`.
pub(crate) mod traits {
    /// It has a fraction or groups.
    pub const MARKED: u8 = 1;
    /// Brackets stand for its minus.
    pub const BRACKETS: u8 = 2;
    /// It is not spelled like an IPv4 address.
    pub const NOT_ADDRESS: u8 = 4;
    /// Like `1.250`, it has another value under each decimal mark.
    pub const OPEN_POINT: u8 = 8;
    /// Like `1,250`.
    pub const OPEN_COMMA: u8 = 16;
}

/// A scanned number.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Numeral {
    pub fits: Formats,
    pub traits: u8,
    /// It is a code that a number would change: `00123`, `+5550100`, `12E3`, or over 15 digits.
    pub is_code: bool,
    /// It is one of the middle two, which could be a slip in a column of numbers.
    pub is_lookalike: bool,
    is_negative: bool,
    digits: u64,
    /// The last separator, which starts the fraction if it is the decimal mark, and the digits after it.
    last_separator: u8,
    places: i32,
    exponent: Option<i32>,
    /// Its size, where checking a long fraction has already worked that out.
    known_size: Option<f64>,
}

impl Numeral {
    /// Its value under a decimal mark that it fits.
    #[inline]
    pub fn value(&self, mark: DecimalMark) -> Value<'static> {
        let has_fraction = self.last_separator == mark_byte(mark);
        if let (false, None, Ok(whole)) = (has_fraction, self.exponent, i64::try_from(self.digits)) {
            return Value::Int(if self.is_negative { -whole } else { whole });
        }
        let power = self.exponent.unwrap_or(0) - if has_fraction { self.places } else { 0 };
        let size = self.known_size.unwrap_or_else(|| to_float(self.digits, power));
        Value::Float(if self.is_negative { 0.0 - size } else { size })
    }

    pub fn percent(self) -> Self {
        Self { exponent: Some(self.exponent.unwrap_or(0) - 2), known_size: None, ..self }
    }

    pub fn negated(self) -> Self {
        Self { is_negative: !self.is_negative, ..self }
    }

    /// Whether a number holds it exactly, leading zeros aside.
    pub fn is_exact(&self) -> bool {
        self.digits <= i64::MAX as u64
    }
}

#[inline(always)]
pub(crate) fn mark_byte(mark: DecimalMark) -> u8 {
    match mark {
        DecimalMark::Point => b'.',
        DecimalMark::Comma => b',',
    }
}

/// Scans any spelling of a number.
pub(crate) fn scan(text: &[u8]) -> Option<Numeral> {
    let (sign, body) = split_sign(text);
    let runs = Runs::scan(body)?;
    let exponent = match runs.rest {
        [] => None,
        [b'e' | b'E', power @ ..] if runs.separators <= 1 => {
            Some(str::from_utf8(power).ok()?.parse::<i16>().ok()?.into())
        }
        _ => return None,
    };
    let mut fits = runs.formats();
    if exponent.is_some() && runs.separators == 1 {
        fits = fits & runs.formats_with_last_as_mark();
    }
    if fits == Formats::NONE {
        return None;
    }
    let last_is_mark = fits & runs.formats_with_last_as_mark() != Formats::NONE;
    let is_open = last_is_mark && fits.only_mark().is_none();
    let flag = |is_set: bool, flag: u8| if is_set { flag } else { 0 };
    let is_lookalike = (runs.separators == 0 && exponent.is_some() && runs.rest[1].is_ascii_digit())
        || (sign == Sign::Plus && !last_is_mark && runs.count >= 7);
    let mut numeral = Numeral {
        fits,
        traits: flag(runs.separators > 0, traits::MARKED)
            | flag(sign == Sign::Brackets, traits::BRACKETS)
            | flag(!(sign == Sign::None && runs.is_address(body)), traits::NOT_ADDRESS)
            | flag(is_open, if runs.last_separator == b'.' { traits::OPEN_POINT } else { traits::OPEN_COMMA }),
        is_code: (body[0] == b'0' && runs.first > 1) || is_lookalike,
        is_lookalike,
        is_negative: matches!(sign, Sign::Minus | Sign::Brackets),
        digits: runs.digits,
        last_separator: if last_is_mark { runs.last_separator } else { 0 },
        places: runs.last as i32,
        exponent,
        known_size: None,
    };
    if runs.count > 15 {
        numeral = with_long_digits(numeral, &body[..body.len() - runs.rest.len()])?;
    }
    let is_in_range = |power| numeral.digits == 0 || to_float(numeral.digits, power).is_normal();
    exponent.is_none_or(|power| is_in_range(power) && is_in_range(power - numeral.places)).then_some(numeral)
}

/// Past 15 digits, a whole number is a code, and a fraction counts only if a double prints it back.
#[inline(never)]
fn with_long_digits(mut numeral: Numeral, body: &[u8]) -> Option<Numeral> {
    let has_fraction = numeral.last_separator != 0;
    let zeros = if has_fraction { body.iter().rev().take_while(|&&byte| byte == b'0').count() } else { 0 };
    let digits =
        if zeros == 0 && body.len() < 20 { Some(numeral.digits) } else { join_digits(&body[..body.len() - zeros]) };
    numeral.digits = digits.unwrap_or(u64::MAX);
    numeral.places -= zeros as i32;
    if numeral.digits < SAFE_DIGITS {
        return Some(numeral);
    }
    if !has_fraction {
        return Some(Numeral { is_code: true, ..numeral });
    }
    let value = to_float(digits?, numeral.exponent.unwrap_or(0) - numeral.places);
    (numeral.places > 0 && prints_back(value, numeral.digits)).then_some(Numeral { known_size: Some(value), ..numeral })
}

/// Whether the shortest form of `value` has these digits, which end in no zero.
fn prints_back(value: f64, digits: u64) -> bool {
    let mut buffer = zmij::Buffer::new();
    significant_digits(buffer.format(value)) == Some(digits)
}

/// The digits of a plain decimal without the zeros at either end, if they fit 64 bits.
fn significant_digits(text: &str) -> Option<u64> {
    let mantissa = text.as_bytes().split(|byte| byte | 0x20 == b'e').next()?;
    join_digits(&mantissa[..mantissa.iter().rposition(|byte| matches!(byte, b'1'..=b'9')).map_or(0, |last| last + 1)])
}

/// All the digits in `bytes` as one number, if they fit 64 bits.
fn join_digits(bytes: &[u8]) -> Option<u64> {
    let mut digits = bytes.iter().filter(|byte| byte.is_ascii_digit());
    digits.try_fold(0u64, |sum, digit| sum.checked_mul(10)?.checked_add(u64::from(digit - b'0')))
}

/// The double nearest to `digits` times ten to the `power`.
#[inline]
fn to_float(digits: u64, power: i32) -> f64 {
    match POWERS_OF_TEN.get(power.unsigned_abs() as usize) {
        // Both operands are exact, so the one rounding of the operation is the right one.
        Some(scale) if digits < 1 << 53 && power <= 0 => digits as i64 as f64 / scale,
        Some(scale) if digits < 1 << 53 => digits as i64 as f64 * scale,
        _ => {
            let (mut text, mut length) = ([0; 32], 0);
            for piece in [itoa::Buffer::new().format(digits), "e", itoa::Buffer::new().format(power)] {
                text[length..length + piece.len()].copy_from_slice(piece.as_bytes());
                length += piece.len();
            }
            fast_float2::parse(&text[..length]).unwrap_or(f64::NAN)
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sign {
    None,
    Plus,
    Minus,
    Brackets,
}

fn split_sign(text: &[u8]) -> (Sign, &[u8]) {
    match text {
        // The second is U+2212, and the third is how SAP writes a negative amount.
        [b'-', body @ ..] | [0xe2, 0x88, 0x92, body @ ..] | [body @ .., b'-'] => (Sign::Minus, body),
        [b'+', body @ ..] => (Sign::Plus, body),
        [b'(', body @ .., b')'] => (Sign::Brackets, body),
        _ => (Sign::None, text),
    }
}

/// Runs of digits with separators between them.
struct Runs<'a> {
    /// All the digits as one number. Past 19 of them it is garbage.
    digits: u64,
    count: usize,
    /// The lengths of the first and the last run. Those between are three long.
    first: usize,
    last: usize,
    starts_with_zero: bool,
    separators: usize,
    /// Every separator but the last is this one. Spaces and apostrophes of any kind count as the ASCII one.
    first_separator: u8,
    last_separator: u8,
    rest: &'a [u8],
}

impl<'a> Runs<'a> {
    #[inline]
    fn scan(text: &'a [u8]) -> Option<Self> {
        let starts_with_zero = *text.first()? == b'0';
        let (mut digits, mut count, mut first, mut separators) = (0u64, 0, 0, 0);
        let (mut first_separator, mut last_separator, mut rest) = (0, 0, text);
        loop {
            let mut run = 0;
            while let Some(digit @ 0..=9) = rest.get(run).map(|byte| byte.wrapping_sub(b'0')) {
                digits = digits.wrapping_mul(10).wrapping_add(digit.into());
                run += 1;
            }
            count += run;
            if separators == 0 {
                first = run;
            }
            let (separator, after) = match &rest[run..] {
                [separator @ (b'.' | b',' | b'\'' | b' '), after @ ..] => (*separator, after),
                [0xc2, 0xa0, after @ ..] | [0xe2, 0x80, 0xaf | 0x89, after @ ..] => (b' ', after),
                [0xe2, 0x80, 0x99, after @ ..] => (b'\'', after),
                rest => {
                    let last = run;
                    let runs = Self {
                        digits,
                        count,
                        first,
                        last,
                        starts_with_zero,
                        separators,
                        first_separator,
                        last_separator,
                        rest,
                    };
                    return (last > 0 && count <= 400).then_some(runs);
                }
            };
            if separators == 0 {
                first_separator = separator;
            } else if run != 3 || last_separator != first_separator {
                return None;
            }
            (separators, last_separator, rest) = (separators + 1, separator, after);
        }
    }

    fn formats(&self) -> Formats {
        if self.separators == 0 {
            return Formats::ALL;
        }
        let can_group = (1..=3).contains(&self.first) && !self.starts_with_zero;
        let grouped = match self.first_separator {
            _ if !can_group => Formats::NONE,
            b',' => Formats::POINT,
            b'.' => Formats::COMMA,
            b' ' => Formats::SPACED_COMMA | Formats::SPACED_POINT,
            _ => Formats::POINT | Formats::COMMA,
        };
        let all_groups =
            if self.last == 3 && self.last_separator == self.first_separator { grouped } else { Formats::NONE };
        all_groups | (self.formats_with_last_as_mark() & if self.separators == 1 { Formats::ALL } else { grouped })
    }

    fn formats_with_last_as_mark(&self) -> Formats {
        match self.last_separator {
            b'.' => Formats::WITH_POINT,
            b',' => Formats::WITH_COMMA,
            _ => Formats::NONE,
        }
    }

    fn is_address(&self, body: &[u8]) -> bool {
        self.separators == 3 && str::from_utf8(body).is_ok_and(|text| text.parse::<std::net::Ipv4Addr>().is_ok())
    }
}

/// See [`Value::exact_number`].
#[inline]
pub(crate) fn exact(text: &str) -> Option<Value<'_>> {
    let body = text.strip_prefix('-').unwrap_or(text).as_bytes();
    let mut digits = 0u64;
    let mut run_from = |start: usize| {
        let mut end = start;
        while let Some(digit @ 0..=9) = body.get(end).map(|byte| byte.wrapping_sub(b'0')) {
            digits = digits.wrapping_mul(10).wrapping_add(digit.into());
            end += 1;
        }
        (end > start).then_some(end - start)
    };
    let whole = run_from(0).filter(|&whole| whole == 1 || body[0] != b'0')?;
    let places = if body.get(whole) == Some(&b'.') { run_from(whole + 1)? } else { 0 };
    let rest = &body[whole + places + usize::from(places > 0)..];
    if !rest.is_empty() || whole + places > 15 {
        return exact_unusual(text, places == 0, rest);
    }
    let signed = if body.len() < text.len() { -(digits as i64) } else { digits as i64 };
    Some(if places == 0 { Value::Int(signed) } else { Value::Float(signed as f64 / POWERS_OF_TEN[places]) })
}

fn exact_unusual<'a>(text: &'a str, is_whole: bool, exponent: &[u8]) -> Option<Value<'a>> {
    match exponent {
        [] if is_whole => return Some(text.parse().map_or(Value::Digits(text), Value::Int)),
        [] => {}
        [b'e' | b'E', b'+' | b'-', power @ ..] | [b'e' | b'E', power @ ..]
            if !power.is_empty() && power.iter().all(u8::is_ascii_digit) => {}
        _ => return None,
    }
    let value: f64 = fast_float2::parse(text).ok()?;
    let keeps = |digits| digits == 0 || (value.is_normal() && digits < SAFE_DIGITS) || prints_back(value, digits);
    Some(if significant_digits(text).is_some_and(keeps) { Value::Float(value) } else { Value::Digits(text) })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn as_float(value: Value<'_>) -> f64 {
        value.to_string().parse().unwrap()
    }

    proptest! {
        #![proptest_config(crate::seeded(5000))]

        #[test]
        fn every_double_survives_its_shortest_form(number in proptest::num::f64::NORMAL) {
            let text = Value::Float(number).to_string();
            prop_assert_eq!(as_float(exact(&text).unwrap()), number);
            if let Some(numeral) = scan(text.as_bytes()).filter(|numeral| !numeral.is_code) {
                prop_assert_eq!(as_float(numeral.value(DecimalMark::Point)), number);
            } else {
                prop_assert!(number.abs() >= 1e15, "{text} was not read");
            }
        }

        #[test]
        fn exact_takes_what_json_takes(text in "[-0-9.eE+]{1,6}") {
            prop_assert_eq!(exact(&text).is_some(), serde_json::from_str::<&serde_json::value::RawValue>(&text).is_ok());
        }
    }
}
