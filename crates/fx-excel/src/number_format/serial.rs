//! Serial numbers: days, and fractions of a day, since the start of a workbook's calendar.

use fx_core::plugin::Sink;
use fx_core::{Timestamp, Value};

use super::Kind;

pub(crate) const MILLIS_PER_DAY: i64 = 86_400_000;

/// The days from 1970-01-01 to 0001-01-01 and to 9999-12-31.
const CALENDAR: std::ops::RangeInclusive<i64> = -719_162..=2_932_896;

/// The serial of 1900-02-29, a day that Excel has and the calendar does not.
const FALSE_LEAP_DAY: i64 = 60;

/// Where a workbook's calendar starts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Epoch {
    /// Day 1 is 1900-01-01.
    #[default]
    Year1900,
    /// Day 0 is 1904-01-01, as on early Macs.
    Year1904,
}

impl Epoch {
    /// The serial of 1970-01-01.
    #[inline]
    pub const fn unix_epoch(self) -> i64 {
        match self {
            Self::Year1900 => 25_569,
            Self::Year1904 => 24_107,
        }
    }

    /// The serial of a day that is counted from 1970-01-01.
    pub fn serial(self, day: i32) -> f64 {
        let serial = i64::from(day) + self.unix_epoch();
        let precedes_false_day = self == Self::Year1900 && (1..=FALSE_LEAP_DAY).contains(&serial);
        (serial - i64::from(precedes_false_day)) as f64
    }

    /// The days from 1970-01-01 to a serial's day, if there is such a day.
    ///
    /// Excel has no negative days. LibreOffice and openpyxl write them, counted back from 1899-12-30.
    #[inline]
    fn day(self, serial: i64) -> Option<i64> {
        let day = match (self, serial) {
            (Self::Year1900, 0 | FALSE_LEAP_DAY) => return None,
            (Self::Year1900, 1..FALSE_LEAP_DAY) => serial + 1 - self.unix_epoch(),
            _ => serial - self.unix_epoch(),
        };
        CALENDAR.contains(&day).then_some(day)
    }

    /// The year, month and day that Excel shows, which include two days that never were.
    pub(super) fn shown_day(self, serial: i64) -> Option<(i64, u32, u32)> {
        match (self, serial) {
            (Self::Year1900, 0) => Some((1900, 1, 0)),
            (Self::Year1900, FALSE_LEAP_DAY) => Some((1900, 2, 29)),
            _ => {
                let (year, month, day) = Timestamp::from_millis(self.day(serial)? * MILLIS_PER_DAY).civil();
                Some((year.into(), month, day))
            }
        }
    }

    /// The day of the week, with Sunday as 0.
    pub(super) fn weekday(self, serial: i64) -> usize {
        (serial - self.unix_epoch() + 4).rem_euclid(7) as usize
    }
}

/// Rounds to the millisecond, since a double cannot hold most times exactly. `None` if far beyond any calendar.
#[inline]
pub(super) fn to_millis(serial: f64) -> Option<i64> {
    (serial.abs() < 1e8).then(|| (serial * MILLIS_PER_DAY as f64 + 0.5f64.copysign(serial)) as i64)
}

/// Pushes a serial as the value that its format makes of it. Returns false if it can only be a number.
#[inline]
pub(super) fn push(sink: &mut Sink<'_>, column: usize, serial: f64, kind: Kind, epoch: Epoch) -> bool {
    let Some(millis) = to_millis(serial) else { return false };
    let (day_number, time) = (millis.div_euclid(MILLIS_PER_DAY), millis.rem_euclid(MILLIS_PER_DAY));
    let is_1900 = epoch == Epoch::Year1900;
    match (kind, epoch.day(day_number)) {
        (Kind::Time, _) if day_number == 0 => sink.value(column, Value::Time(time * 1_000_000)),
        // A sum or a difference of times that left the day. No one means the first weeks of 1900.
        (Kind::Time, _) if day_number < 0 || (is_1900 && day_number <= FALSE_LEAP_DAY) => {
            sink.value(column, Value::Duration(millis * 1000));
        }
        (Kind::Duration, _) => sink.value(column, Value::Duration(millis * 1000)),
        (Kind::Date, Some(day)) if time == 0 => sink.value(column, Value::Date(day as i32)),
        (_, Some(day)) => sink.wall_clock(column, Timestamp::from_millis(day * MILLIS_PER_DAY + time)),
        // The zero date, which a formula gives when it copies an empty cell.
        (_, None) if millis == 0 => sink.null_marker(column, "1900-01-00"),
        (_, None) if day_number == 0 => sink.value(column, Value::Time(time * 1_000_000)),
        (_, None) => return false,
    }
    true
}
