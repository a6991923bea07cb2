//! From what a cell stores to what the sink takes.

use fx_core::plugin::Sink;
use fx_core::{IsoTime, Timestamp, Value};

use super::row::{Cell, Stored};
use crate::number_format::{Epoch, Kind, NumberFormat, push_bool};
use crate::one_stream::push_spelled_number;
use crate::sheets::NO_SAVED_VALUE;

const MILLIS_PER_DAY: i64 = 86_400_000;

/// Times are stored as the time elapsed since this day, 1899-12-30.
const DAY_ZERO: i64 = -Epoch::Year1900.unix_epoch();

/// `time_kind` says what the cell's style shows. It is asked only about a date or a time.
#[inline(always)]
pub(super) fn push(sink: &mut Sink<'_>, column: usize, cell: &Cell<'_>, time_kind: impl Fn() -> Option<Kind>) {
    let (is_pushed, spelled) = match cell.stored {
        Stored::Text => return sink.text(column, &cell.shown),
        Stored::Error => return sink.error(column, if cell.shown.is_empty() { "#VALUE!" } else { &cell.shown }),
        Stored::Uncomputed => return sink.warn(NO_SAVED_VALUE),
        _ if !cell.shown.is_empty() && sink.wants_shown_text(column) => return sink.text(column, &cell.shown),
        Stored::Number(number) => {
            (push_spelled_number(sink, column, number, &NumberFormat::default(), Epoch::Year1900), number)
        }
        Stored::Date(date) => (push_date(sink, column, date, time_kind), date),
        Stored::Time(time) => (push_time(sink, column, time, time_kind()), time),
        Stored::Boolean(truth) => (parse_bool(truth).map(|truth| push_bool(sink, column, truth)).is_some(), truth),
    };
    if !is_pushed {
        sink.text(column, if cell.shown.is_empty() { spelled } else { &cell.shown });
    }
}

fn parse_bool(text: &str) -> Option<bool> {
    let is = |word: &str| text.eq_ignore_ascii_case(word);
    (is("true") || is("1")).then_some(true).or_else(|| (is("false") || is("0")).then_some(false))
}

/// LibreOffice leaves the time off at midnight, and Excel never does, so the style has the last word.
#[inline]
fn push_date(sink: &mut Sink<'_>, column: usize, date: &str, time_kind: impl Fn() -> Option<Kind>) -> bool {
    let (millis, spells_time) = match IsoTime::parse(date) {
        Some(IsoTime::Date(days)) => (i64::from(days) * MILLIS_PER_DAY, false),
        Some(IsoTime::WallClock(time)) => (time.seconds * 1000 + i64::from((time.nanos + 500_000) / 1_000_000), true),
        Some(IsoTime::Instant(instant)) => {
            sink.value(column, Value::DateTime(instant));
            return true;
        }
        _ => return false,
    };
    let (day, time) = (millis.div_euclid(MILLIS_PER_DAY), millis.rem_euclid(MILLIS_PER_DAY));
    let is_ordinary_moment = time != 0 && day > DAY_ZERO + 1;
    match if is_ordinary_moment { None } else { time_kind() } {
        Some(Kind::Time) if matches!(day - DAY_ZERO, 0 | 1) => sink.value(column, Value::Time(time * 1_000_000)),
        Some(Kind::Date) if time == 0 => sink.value(column, Value::Date(day as i32)),
        None if !spells_time => sink.value(column, Value::Date(day as i32)),
        _ => sink.wall_clock(column, Timestamp::from_millis(millis)),
    }
    true
}

fn push_time(sink: &mut Sink<'_>, column: usize, time: &str, kind: Option<Kind>) -> bool {
    /// A clock that shows more than this was given a date with its time, as in the other workbook formats.
    const LONGEST_SUM: i64 = 61 * MILLIS_PER_DAY;
    let Some(millis) = parse_duration(time) else { return false };
    match (kind, millis) {
        (Some(Kind::Duration), _) => sink.value(column, Value::Duration(millis * 1000)),
        (_, 0..MILLIS_PER_DAY) => sink.value(column, Value::Time(millis * 1_000_000)),
        (Some(_), LONGEST_SUM..) => sink.wall_clock(column, Timestamp::from_millis(DAY_ZERO * MILLIS_PER_DAY + millis)),
        _ => sink.value(column, Value::Duration(millis * 1000)),
    }
    true
}

/// An ISO 8601 duration such as `PT36H15M00.5S` or `-P1DT2H`, in milliseconds.
fn parse_duration(text: &str) -> Option<i64> {
    /// About 8,000 years.
    const LONGEST: f64 = 2.5e14;
    let (sign, text) = text.strip_prefix('-').map_or((1.0, text), |text| (-1.0, text));
    let text = text.strip_prefix('P').filter(|text| !text.is_empty())?;
    let (days, clock) = text.split_once('T').unwrap_or((text, ""));
    // Years and months have no fixed length, so they can only be zero.
    let days = sum_units(days, [('Y', f64::MAX), ('M', f64::MAX), ('D', 86_400.0)])?;
    let millis = (days + sum_units(clock, [('H', 3600.0), ('M', 60.0), ('S', 1.0)])?) * 1000.0;
    (millis.abs() < LONGEST).then(|| (sign * millis).round() as i64)
}

fn sum_units(mut text: &str, units: [(char, f64); 3]) -> Option<f64> {
    let mut seconds = 0.0;
    for (letter, length) in units {
        if let Some((amount, rest)) = text.split_once(letter) {
            seconds += fast_float2::parse::<f64, _>(amount).ok()? * length;
            text = rest;
        }
    }
    text.is_empty().then_some(seconds)
}

#[cfg(test)]
mod tests {
    use super::parse_duration;

    #[test]
    fn durations_round_to_the_millisecond() {
        assert_eq!(parse_duration("PT36H15M00.5004S"), Some(130_500_500));
        assert_eq!(parse_duration("-P0Y0M1DT2H"), Some(-93_600_000));
        assert_eq!(["P1M", "P", "PT1X", "12:00", "PT1e30H"].map(parse_duration), [None; 5]);
    }
}
