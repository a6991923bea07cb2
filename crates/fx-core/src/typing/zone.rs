//! From the clock on a wall to an instant.

use jiff::civil::DateTime;
use jiff::tz::{AmbiguousOffset, TimeZone, TimeZoneDatabase};

use crate::error::quote;
use crate::value::Timestamp;
use crate::{Error, Result};

/// The zone of `sourceTimeZone`. UTC needs no database.
pub(crate) struct Zone(Option<TimeZone>);

impl Zone {
    /// The database is the bundled one, so that a result does not depend on the host.
    pub fn named(name: &str) -> Result<Self> {
        if name.is_empty() || name.eq_ignore_ascii_case("UTC") {
            return Ok(Self(None));
        }
        let hint = if cfg!(feature = "time-zones") {
            "use an IANA name, such as Europe/Istanbul or America/Sao_Paulo"
        } else {
            "build with the cargo feature `time-zones`"
        };
        match TimeZoneDatabase::bundled().get(name) {
            Ok(zone) if !zone.is_unknown() => Ok(Self(Some(zone))),
            _ => Err(Error::config(format!("sourceTimeZone: there is no zone {}", quote(name))).with_hint(hint)),
        }
    }

    pub fn is_utc(&self) -> bool {
        self.0.is_none()
    }

    /// The instant, and whether a clock change repeats or skips that time. Either way the offset
    /// from before the change applies.
    #[inline]
    pub fn instant(&self, wall_clock: Timestamp) -> (Timestamp, bool) {
        match &self.0 {
            None => (wall_clock, false),
            Some(zone) => shift(zone, wall_clock),
        }
    }
}

/// Only the offset comes from jiff, whose own instants end a day before SAP's 9999-12-31.
fn shift(zone: &TimeZone, wall_clock: Timestamp) -> (Timestamp, bool) {
    let (year, month, day) = wall_clock.civil();
    let second = wall_clock.seconds.rem_euclid(86_400);
    let [hour, minute, second] = [second / 3600, second / 60 % 60, second % 60].map(|part| part as i8);
    let civil = DateTime::new(year.clamp(-9996, 9999) as i16, month as i8, day as i8, hour, minute, second, 0);
    let (offset, is_changing) = match zone.to_ambiguous_timestamp(civil.unwrap_or(DateTime::MAX)).offset() {
        AmbiguousOffset::Unambiguous { offset } => (offset, false),
        AmbiguousOffset::Gap { before, .. } | AmbiguousOffset::Fold { before, .. } => (before, true),
    };
    (Timestamp { seconds: wall_clock.seconds.saturating_sub(offset.seconds().into()), ..wall_clock }, is_changing)
}
