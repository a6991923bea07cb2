//! Days and instants as plain counts from 1970, and their calendar form.

use time::{Date, Month};

pub(crate) const SECONDS_PER_DAY: i64 = 86_400;
pub(crate) const NANOS_PER_SECOND: i64 = 1_000_000_000;
const UNIX_EPOCH_JULIAN_DAY: i32 = 2_440_588;

/// The calendar repeats every 400 years.
const DAYS_PER_CYCLE: i64 = 146_097;

/// A point in time, counted from 1970-01-01T00:00:00 without leap seconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Timestamp {
    /// Whole seconds, negative before 1970.
    pub seconds: i64,
    /// Nanoseconds after those, below 1,000,000,000.
    pub nanos: u32,
}

impl Timestamp {
    /// From milliseconds since 1970.
    #[inline]
    pub fn from_millis(millis: i64) -> Self {
        Self::from_ticks(millis, 1000)
    }

    /// From microseconds since 1970.
    #[inline]
    pub fn from_micros(micros: i64) -> Self {
        Self::from_ticks(micros, 1_000_000)
    }

    /// From nanoseconds since 1970.
    #[inline]
    pub fn from_nanos(nanos: i64) -> Self {
        Self::from_ticks(nanos, NANOS_PER_SECOND)
    }

    #[inline]
    fn from_ticks(ticks: i64, per_second: i64) -> Self {
        let nanos = ticks.rem_euclid(per_second) * (NANOS_PER_SECOND / per_second);
        Self { seconds: ticks.div_euclid(per_second), nanos: nanos as u32 }
    }

    /// The start of a day counted from 1970-01-01.
    #[inline]
    pub fn from_days(days: i32) -> Self {
        Self { seconds: i64::from(days) * SECONDS_PER_DAY, nanos: 0 }
    }

    /// Its day, counted from 1970-01-01.
    #[inline]
    pub fn days(self) -> i32 {
        self.seconds.div_euclid(SECONDS_PER_DAY).clamp(i32::MIN.into(), i32::MAX.into()) as i32
    }

    /// Its year, month and day.
    #[inline]
    pub fn civil(self) -> (i32, u32, u32) {
        civil_from_days(self.days())
    }

    /// Nanoseconds since the start of its day.
    #[inline]
    pub fn time_of_day(self) -> i64 {
        self.seconds.rem_euclid(SECONDS_PER_DAY) * NANOS_PER_SECOND + i64::from(self.nanos)
    }

    /// In whole microseconds, if that loses nothing.
    #[inline]
    pub(crate) fn exact_micros(self) -> Option<i64> {
        let micros = self.seconds.checked_mul(1_000_000)?.checked_add(i64::from(self.nanos / 1000))?;
        self.nanos.is_multiple_of(1000).then_some(micros)
    }

    /// In nanoseconds, which reach from 1677 to 2262.
    #[inline]
    pub(crate) fn exact_nanos(self) -> Option<i64> {
        (i128::from(self.seconds) * i128::from(NANOS_PER_SECOND) + i128::from(self.nanos)).try_into().ok()
    }
}

/// The day of a date, if it exists. Leap days and what is no date go to the `time` crate.
#[inline(always)]
pub(crate) fn days_from_civil(year: i32, month: u32, day: u32) -> Option<i32> {
    /// Counted from 1 March, so that a leap day is the last of its year.
    const DAYS_BEFORE_MONTH: [u32; 16] = [0, 306, 337, 0, 31, 61, 92, 122, 153, 184, 214, 245, 275, 0, 0, 0];
    const DAYS_IN_MONTH: [u32; 16] = [0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31, 0, 0, 0];
    if !((1..=9999).contains(&year) & (month < 16) & (day.wrapping_sub(1) < DAYS_IN_MONTH[month as usize & 15])) {
        return days_by_calendar(year, month, day);
    }
    let years = year as u32 - u32::from(month < 3);
    let days = years * 1461 / 4 - years / 100 + years / 400 + DAYS_BEFORE_MONTH[month as usize & 15] + day;
    Some(days as i32 - 719_469)
}

#[cold]
fn days_by_calendar(year: i32, month: u32, day: u32) -> Option<i32> {
    let month = Month::try_from(u8::try_from(month).ok()?).ok()?;
    Some(Date::from_calendar_date(year, month, day.try_into().ok()?).ok()?.to_julian_day() - UNIX_EPOCH_JULIAN_DAY)
}

/// Works for every day, also past the year 9999 where the `time` crate stops.
#[inline]
pub(crate) fn civil_from_days(days: i32) -> (i32, u32, u32) {
    let (cycles, day_in_cycle) = match i64::from(days) {
        days @ 0..DAYS_PER_CYCLE => (0, days),
        days => (days.div_euclid(DAYS_PER_CYCLE), days.rem_euclid(DAYS_PER_CYCLE)),
    };
    let date = Date::from_julian_day(UNIX_EPOCH_JULIAN_DAY + day_in_cycle as i32).unwrap_or(Date::MIN);
    let (year, month, day) = date.to_calendar_date();
    (year + 400 * cycles as i32, u8::from(month).into(), day.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_short_way_agrees_with_the_calendar() {
        for year in (0..=9999).step_by(37).chain([1, 1900, 1970, 2000, 2024, 9999]) {
            for (month, day) in (0..=17).flat_map(|month| [0, 1, 28, 29, 30, 31, 32].map(|day| (month, day))) {
                let days = days_from_civil(year, month, day);
                assert_eq!(days, days_by_calendar(year, month, day));
                assert!(days.is_none_or(|days| civil_from_days(days) == (year, month, day)));
            }
        }
    }
}
