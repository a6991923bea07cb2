//! Conversion to a type that `columnTypes` sets. It takes more spellings than inference does.

use jiff::fmt::strtime;

use super::Typing;
use super::evidence::Sighting;
use super::moment::{self, Order};
use super::number::{self, Formats, Numeral};
use super::reading::{self, Remark};
use crate::report::DecimalMark;
use crate::scan::cell::Cell;
use crate::settings::{ColumnRef, ColumnType, SetType};
use crate::value::calendar::{NANOS_PER_SECOND, days_from_civil};
use crate::value::{IsoTime, Timestamp, Value};
use crate::{Error, Result};

/// One entry of `columnTypes`, checked.
pub(crate) struct SetColumn {
    pub column: ColumnRef,
    pub kind: SetType,
    pattern: Option<Pattern>,
}

enum Pattern {
    Strftime(String),
    /// A spreadsheet's serial day, on a wall clock.
    Excel,
    /// An instant counted from 1970, with the microseconds in one unit.
    Unix(f64),
}

impl SetColumn {
    pub fn new(setting: ColumnType) -> Result<Self> {
        let ColumnType { column, kind, pattern } = setting;
        let refuse = |cause: String| Error::config(cause).at(format_args!("columnTypes: column {:?}", column.0));
        let pattern = match pattern.as_deref() {
            None | Some("") => None,
            Some(_) if !matches!(kind, SetType::Date | SetType::DateTime | SetType::Time) => {
                return Err(refuse("only a date, datetime or time takes a pattern".into())
                    .with_hint("remove the pattern; numberFormat says how numbers are written"));
            }
            Some("excel") => Some(Pattern::Excel),
            Some("unix") => Some(Pattern::Unix(1e6)),
            Some("unixMillis") => Some(Pattern::Unix(1e3)),
            Some(pattern) if spells_a_value(pattern, kind) => Some(Pattern::Strftime(pattern.to_owned())),
            Some(pattern) => {
                return Err(refuse(format!("the pattern {pattern:?} does not spell a whole value of that type"))
                    .with_hint("use strftime, as in %d.%m.%y or %H%M%S, or one of excel, unix and unixMillis"));
            }
        };
        Ok(Self { column, kind, pattern })
    }

    pub fn has_pattern(&self) -> bool {
        self.pattern.is_some()
    }

    /// The value of a cell that is not empty, or `None` if it does not convert.
    pub fn convert<'a>(
        &self,
        cell: Cell,
        text: &'a str,
        mark: Option<DecimalMark>,
        order: Option<Order>,
        typing: &Typing,
    ) -> Option<(Value<'a>, Option<Remark>)> {
        let value = reading::stored(cell, text, typing).0;
        let sighting = if let Value::Text(text) = value { Sighting::of(text.trim()) } else { Sighting::Other };
        let number = || match (&sighting, value) {
            (Sighting::Number(numeral), _) => number_value(numeral, mark, typing),
            (Sighting::Amount(amount), _) if amount.is_convertible => number_value(&amount.numeral, mark, typing),
            (_, Value::Int(_) | Value::Float(_) | Value::Digits(_)) => Some(value),
            _ => None,
        };
        let time = match (self.kind, &sighting) {
            (_, Sighting::Marker(marker)) => return Some(reading::nulled(*marker)),
            (SetType::Text, _) => return None,
            (SetType::Number, _) => return Some((number()?, None)),
            (SetType::Boolean, _) => return Some((Value::Bool(boolean(value)?), None)),
            _ => match (cell, &self.pattern, &sighting) {
                (Cell::Date(days), ..) => IsoTime::Date(days),
                (Cell::Time(nanos), ..) => IsoTime::Time(nanos),
                (Cell::Instant(seconds, nanos), ..) => IsoTime::Instant(Timestamp { seconds, nanos }),
                (Cell::WallClock(seconds, nanos), ..) => IsoTime::WallClock(Timestamp { seconds, nanos }),
                (_, Some(Pattern::Strftime(pattern)), _) => parse(pattern, value.to_string().trim())?,
                (_, Some(Pattern::Excel), _) => from_serial(as_float(number()?)?, self.kind)?,
                (_, Some(Pattern::Unix(unit)), _) => from_unix(as_float(number()?)? * unit)?,
                (_, None, Sighting::Moment(moment)) => match order {
                    Some(order) => moment.in_order(order)?,
                    None if moment.traits & moment::traits::ORDER_MATTERS == 0 => moment.in_any_order()?,
                    None => return None,
                },
                _ => return None,
            },
        };
        Some(reading::in_zone(as_kind(time, self.kind)?, typing))
    }
}

fn number_value(numeral: &Numeral, mark: Option<DecimalMark>, typing: &Typing) -> Option<Value<'static>> {
    let fits = numeral.fits & typing.formats;
    let is_open = numeral.traits & (number::traits::OPEN_POINT | number::traits::OPEN_COMMA) != 0;
    let mark = mark.or_else(|| (!is_open).then(|| fits.only_mark().unwrap_or(DecimalMark::Point)))?;
    (fits & Formats::with_mark(mark) != Formats::NONE && numeral.is_exact()).then(|| numeral.value(mark))
}

fn as_float(value: Value<'_>) -> Option<f64> {
    match value {
        Value::Int(number) => Some(number as f64),
        Value::Float(number) => Some(number),
        _ => None,
    }
}

fn boolean(value: Value<'_>) -> Option<bool> {
    let is_any = |text: &str, words: [&str; 4]| words.iter().any(|word| text.trim().eq_ignore_ascii_case(word));
    match value {
        Value::Bool(truth) => Some(truth),
        Value::Int(number @ (0 | 1)) => Some(number == 1),
        Value::Text(text) if is_any(text, ["true", "1", "yes", "y"]) => Some(true),
        Value::Text(text) if is_any(text, ["false", "0", "no", "n"]) => Some(false),
        _ => None,
    }
}

/// A conversion may add nothing but midnight, and drop nothing but midnight.
fn as_kind(time: IsoTime, kind: SetType) -> Option<IsoTime> {
    match (kind, time) {
        (SetType::Date, IsoTime::Date(_))
        | (SetType::DateTime, IsoTime::WallClock(_) | IsoTime::Instant(_))
        | (SetType::Time, IsoTime::Time(_)) => Some(time),
        (SetType::Date, IsoTime::WallClock(time) | IsoTime::Instant(time)) if time.time_of_day() == 0 => {
            Some(IsoTime::Date(time.days()))
        }
        // A date without a time is never shifted.
        (SetType::DateTime, IsoTime::Date(days)) => Some(IsoTime::Instant(Timestamp::from_days(days))),
        _ => None,
    }
}

/// Day 25,569 is 1970-01-01. Day 60 is a 29 February that 1900 never had, so earlier days are off by one.
fn from_serial(serial: f64, kind: SetType) -> Option<IsoTime> {
    let millis = |days: f64| Timestamp::from_millis((days * 86_400_000.0).round() as i64);
    match serial {
        0.0..1.0 if kind == SetType::Time => Some(IsoTime::Time(millis(serial).time_of_day())),
        1.0..60.0 => Some(IsoTime::WallClock(millis(serial - 25_568.0))),
        61.0..2_958_466.0 => Some(IsoTime::WallClock(millis(serial - 25_569.0))),
        _ => None,
    }
}

/// Takes the years 1 to 9999.
fn from_unix(micros: f64) -> Option<IsoTime> {
    let instant = |micros: f64| IsoTime::Instant(Timestamp::from_micros(micros.round() as i64));
    (-62_135_596_800e6..253_402_300_800e6).contains(&micros).then(|| instant(micros))
}

fn parse(pattern: &str, text: &str) -> Option<IsoTime> {
    let fields = strtime::parse(pattern, text).ok()?;
    if let Some(instant) = fields.timestamp() {
        return from_unix(instant.as_microsecond() as f64);
    }
    let clock = fields.to_time().ok()?;
    let nanos = clock.duration_since(jiff::civil::Time::midnight()).as_nanos() as i64;
    if fields.year().is_none() && fields.iso_week_year().is_none() {
        return fields.hour().map(|_| IsoTime::Time(nanos));
    }
    let date = fields.to_date().ok()?;
    let days = days_from_civil(date.year().into(), date.month() as u32, date.day() as u32)?;
    let offset = fields.offset().map(|offset| i64::from(offset.seconds()));
    let seconds = Timestamp::from_days(days).seconds + nanos / NANOS_PER_SECOND - offset.unwrap_or(0);
    let time = Timestamp { seconds, nanos: (nanos % NANOS_PER_SECOND) as u32 };
    Some(match (fields.hour(), offset) {
        (None, _) => IsoTime::Date(days),
        (_, None) => IsoTime::WallClock(time),
        _ => IsoTime::Instant(time),
    })
}

/// A pattern is sound if a midnight written with it reads back.
fn spells_a_value(pattern: &str, kind: SetType) -> bool {
    let written = strtime::format(pattern, jiff::Timestamp::UNIX_EPOCH).ok();
    written.and_then(|text| as_kind(parse(pattern, &text)?, kind)).is_some()
}
