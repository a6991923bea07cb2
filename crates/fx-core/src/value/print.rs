//! The one spelling of each value as text. Each printer fills a fixed room and returns the length used.

use super::calendar::{NANOS_PER_SECOND, SECONDS_PER_DAY, civil_from_days};
use super::{IsoTime, Timestamp, Value};
use crate::ColumnKind;

/// Enough for any value but text, with slack for stores of whole words.
pub(crate) const ROOM: usize = 46;
pub(crate) type Room = [u8; ROOM];

const ASCII_ZEROS: u64 = 0x3030_3030_3030_3030;

#[inline]
pub(crate) fn append(out: &mut Vec<u8>, print: impl FnOnce(&mut Room) -> usize) {
    let (start, mut room) = (out.len(), [0; ROOM]);
    let length = print(&mut room);
    out.extend_from_slice(&room);
    out.truncate(start + length);
}

/// Prints any value but text.
#[inline(always)]
pub(crate) fn scalar(value: &Value<'_>, room: &mut Room) -> usize {
    match *value {
        Value::Null | Value::Text(_) | Value::Digits(_) => 0,
        Value::Int(number) => int(number, room),
        Value::Float(number) => float(number, room),
        Value::Bool(truth) => boolean(truth, room),
        Value::Date(days) => date(days, room),
        Value::DateTime(instant) => date_time(instant, room),
        Value::Time(nanos) => {
            elapsed(nanos < 0, (nanos / NANOS_PER_SECOND).unsigned_abs(), nanos % NANOS_PER_SECOND, room)
        }
        Value::Duration(micros) => {
            elapsed(micros < 0, (micros / 1_000_000).unsigned_abs(), micros % 1_000_000 * 1000, room)
        }
    }
}

#[inline(always)]
pub(crate) fn boolean(truth: bool, room: &mut Room) -> usize {
    put_word(room, 0, u64::from_le_bytes(if truth { *b"true\0\0\0\0" } else { *b"false\0\0\0" }));
    5 - usize::from(truth)
}

#[inline(always)]
pub(crate) fn int(number: i64, room: &mut Room) -> usize {
    if number.unsigned_abs() >= 100_000_000 {
        return put(room, 0, itoa::Buffer::new().format(number));
    }
    room[0] = b'-';
    put_small(room, usize::from(number < 0), number.unsigned_abs() as u32)
}

/// The shortest digits that read back as the same double. Whole numbers have no point.
#[inline(always)]
pub(crate) fn float(number: f64, room: &mut Room) -> usize {
    // Most measured values have a few decimals. A decimal of up to 15 digits is the only one of that
    // length to give its double, so if it reads back it is the shortest form.
    let size = number.abs();
    // Adding 2^52 rounds to a whole number, and leaves that in the low bits.
    const TWO_TO_52: f64 = (1u64 << 52) as f64;
    let shifted = size * 1e6 + TWO_TO_52;
    let millionths = shifted.to_bits().wrapping_sub(TWO_TO_52.to_bits());
    if ((shifted - TWO_TO_52) / 1e6 != size) | (millionths >= 100_000_000_000_000) | (millionths.wrapping_sub(1) < 9) {
        return any_float(number, room);
    }
    let (whole, fraction) = (millionths / 1_000_000, (millionths % 1_000_000) as u32);
    room[0] = b'-';
    let point = put_small(room, usize::from(number < 0.0), whole as u32);
    let digits = three_digits(fraction / 1000) << 8 | three_digits(fraction % 1000) << 32;
    put_word(room, point, ((digits | ASCII_ZEROS) & !0xff) | u64::from(b'.'));
    point + 8 - digits.leading_zeros() as usize / 8
}

#[inline(never)]
fn any_float(number: f64, room: &mut Room) -> usize {
    if (1e16..1e21).contains(&number.abs()) {
        return put(room, 0, &number.to_string());
    }
    let mut buffer = zmij::Buffer::new();
    let digits = buffer.format(number);
    put(room, 0, digits.strip_suffix(".0").unwrap_or(digits))
}

#[inline(always)]
pub(crate) fn date(days: i32, room: &mut Room) -> usize {
    let (year, month, day) = civil_from_days(days);
    let end = if (0..=9999).contains(&year) {
        put_word(room, 0, u64::from(year as u32 / 1000) | three_digits(year as u32 % 1000) << 8 | ASCII_ZEROS);
        4
    } else {
        far_year(year, room)
    };
    let ([m1, m2], [d1, d2]) = (two_digits(month), two_digits(day));
    put_word(room, end, u64::from_le_bytes([b'-', m1, m2, b'-', d1, d2, 0, 0]));
    end + 6
}

#[cold]
fn far_year(year: i32, room: &mut Room) -> usize {
    put(room, 0, &format!("{year:+05}"))
}

#[inline(always)]
pub(crate) fn date_time(instant: Timestamp, room: &mut Room) -> usize {
    let end = date(instant.days(), room) & 15;
    room[end] = b'T';
    let end = clock(instant.seconds.rem_euclid(SECONDS_PER_DAY) as u32, instant.nanos, room, end + 1);
    room[end] = b'Z';
    end + 1
}

/// A time of day, or a duration whose hours go past 24.
fn elapsed(is_negative: bool, seconds: u64, nanos: i64, room: &mut Room) -> usize {
    room[0] = b'-';
    let mut end = usize::from(is_negative);
    if seconds >= 360_000 {
        end = put(room, end, itoa::Buffer::new().format(seconds / 360_000));
    }
    clock((seconds % 360_000) as u32, nanos.unsigned_abs() as u32, room, end)
}

#[inline(always)]
fn clock(seconds: u32, nanos: u32, room: &mut Room, at: usize) -> usize {
    let [[h1, h2], [m1, m2], [s1, s2]] = [seconds / 3600, seconds / 60 % 60, seconds % 60].map(two_digits);
    put_word(room, at, u64::from_le_bytes([h1, h2, b':', m1, m2, b':', s1, s2]));
    if nanos == 0 {
        return at + 8;
    }
    room[at + 8] = b'.';
    put_word(room, at + 9, eight_digits(nanos / 10) | ASCII_ZEROS);
    room[at + 17] = b'0' + (nanos % 10) as u8;
    at + 12 + 3 * (usize::from(!nanos.is_multiple_of(1_000_000)) + usize::from(!nanos.is_multiple_of(1000)))
}

#[inline(always)]
fn two_digits(number: u32) -> [u8; 2] {
    ((three_digits(number) >> 8 | ASCII_ZEROS) as u16).to_le_bytes()
}

/// The digits of a number below 1000, one a byte, the first in the lowest.
#[inline(always)]
fn three_digits(number: u32) -> u64 {
    static DIGITS: [u32; 1024] = {
        let (mut digits, mut number) = ([0; 1024], 0);
        while number < 1000 {
            digits[number as usize] = (number / 100) | (number / 10 % 10) << 8 | (number % 10) << 16;
            number += 1;
        }
        digits
    };
    DIGITS[number as usize % 1024].into()
}

/// The same for a number below 10^8.
#[inline(always)]
fn eight_digits(number: u32) -> u64 {
    let (millions, thousands) = (number / 1_000_000, number / 1000);
    three_digits(millions) >> 8
        | three_digits(thousands - millions * 1000) << 16
        | three_digits(number - thousands * 1000) << 40
}

#[inline(always)]
fn put_small(room: &mut Room, at: usize, number: u32) -> usize {
    let digits = eight_digits(number);
    let leading_zeros = (digits | 1 << 56).trailing_zeros() as usize / 8;
    put_word(room, at, (digits | ASCII_ZEROS) >> (8 * leading_zeros));
    at + 8 - leading_zeros
}

#[inline(always)]
fn put_word(room: &mut Room, at: usize, word: u64) {
    room[at..at + 8].copy_from_slice(&word.to_le_bytes());
}

fn put(room: &mut Room, at: usize, text: &str) -> usize {
    room[at..at + text.len()].copy_from_slice(text.as_bytes());
    at + text.len()
}

/// Puts the point into the digits of a stored decimal, and drops the zeros that end its fraction.
pub(crate) fn decimal(unscaled: &str, scale: i8) -> String {
    let (sign, digits) = unscaled.split_at(usize::from(unscaled.starts_with('-')));
    let places = usize::from(scale.unsigned_abs());
    if digits == "0" {
        return digits.to_owned();
    }
    if scale <= 0 {
        return format!("{unscaled}{}", "0".repeat(places));
    }
    let padded = format!("{digits:0>width$}", width = places + 1);
    let (whole, fraction) = padded.split_at(padded.len() - places);
    match fraction.trim_end_matches('0') {
        "" => format!("{sign}{whole}"),
        fraction => format!("{sign}{whole}.{fraction}"),
    }
}

/// The value of `kind` that prints as `text`. A date too far off to parse stays text, which prints the same.
pub(crate) fn read_back(text: &str, kind: ColumnKind) -> Value<'_> {
    let value = match kind {
        ColumnKind::Number => Value::exact_number(text).or_else(|| text.parse().ok().map(Value::Float)),
        ColumnKind::Boolean => Some(Value::Bool(text == "true")),
        ColumnKind::Duration => read_duration(text).map(Value::Duration),
        ColumnKind::Date | ColumnKind::DateTime | ColumnKind::Time => IsoTime::parse(text).map(|time| match time {
            IsoTime::Date(days) => Value::Date(days),
            IsoTime::WallClock(instant) | IsoTime::Instant(instant) => Value::DateTime(instant),
            IsoTime::Time(nanos) => Value::Time(nanos),
        }),
        ColumnKind::Text | ColumnKind::Mixed | ColumnKind::Empty => None,
    };
    value.unwrap_or(Value::Text(text))
}

fn read_duration(text: &str) -> Option<i64> {
    let (hours, rest) = text.trim_start_matches('-').split_once(':')?;
    let IsoTime::Time(nanos) = IsoTime::parse(&format!("00:{rest}"))? else { return None };
    let micros = hours.parse::<i64>().ok()?.checked_mul(3_600_000_000)?.checked_add(nanos / 1000)?;
    Some(if text.starts_with('-') { -micros } else { micros })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn each_kind_has_one_spelling() {
        let at = |seconds, nanos| Value::DateTime(Timestamp { seconds, nanos });
        let spellings = [
            (Value::Float(-0.0), "0"),
            (Value::Float(80.0), "80"),
            (Value::Float(-1250.4), "-1250.4"),
            (Value::Float(1e15), "1000000000000000"),
            (Value::Date(2_932_897), "+10000-01-01"),
            (at(-1, 500_000_000), "1969-12-31T23:59:59.500Z"),
            (at(0, 7), "1970-01-01T00:00:00.000000007Z"),
            (Value::Time(120_000), "00:00:00.000120"),
            (Value::Duration(-3_600_000_000 * 136), "-136:00:00"),
        ];
        for (value, text) in spellings {
            assert_eq!(value.to_string(), text);
        }
        assert_eq!([decimal("-1", 6), decimal("12500", 2), decimal("7", -2)], ["-0.000001", "125", "700"]);
    }

    proptest! {
        #![proptest_config(crate::seeded(2000))]

        #[test]
        fn numbers_print_as_the_standard_library_prints_them(digits: i64, shift in 0..63u32, places in 0..5i32) {
            let whole = digits >> shift;
            prop_assert_eq!(Value::Int(whole).to_string(), whole.to_string());
            let fraction = (whole % 1_000_000_000_000_000) as f64 / 10f64.powi(places);
            prop_assert_eq!(Value::Float(fraction).to_string(), fraction.to_string());
        }

        #[test]
        fn printed_values_read_back(number: f64, micros in -1i64 << 55..1 << 55) {
            prop_assert_eq!(Value::Float(number).to_string().parse(), Ok(number));
            let instant = Timestamp::from_micros(micros);
            for value in [Value::Duration(micros), Value::DateTime(instant), Value::Time(instant.time_of_day())] {
                let text = value.to_string();
                prop_assert_eq!(read_back(&text, value.kind()), value);
            }
        }
    }
}
