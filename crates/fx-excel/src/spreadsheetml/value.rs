//! From a `Data` element to what the sink takes.

use std::sync::LazyLock;

use fx_core::plugin::Sink;
use fx_core::{IsoTime, Value};

use crate::number_format::{Epoch, Kind, NumberFormat, push_bool};
use crate::one_stream::push_spelled_number;

/// 1899-12-31, the day that Excel writes before a time that has no date, counted from 1970-01-01.
const NO_DAY: i32 = 1 - Epoch::Year1900.unix_epoch() as i32;

/// The format of the cell is asked for only where it matters. Text that is not of its stated type stays text.
#[inline(always)]
pub(super) fn push<'f>(
    sink: &mut Sink<'_>,
    column: usize,
    (data_type, text): (&str, &str),
    epoch: Epoch,
    format: impl FnOnce() -> &'f NumberFormat,
) {
    let is_pushed = match (data_type, text.trim_ascii()) {
        ("Number", number) => push_spelled_number(sink, column, number, format(), epoch),
        ("DateTime", moment) => push_moment(sink, column, moment, format(), epoch),
        ("Boolean", "1" | "true" | "True" | "TRUE") => return push_bool(sink, column, true),
        ("Boolean", "0" | "false" | "False" | "FALSE") => return push_bool(sink, column, false),
        ("Error", name) if !name.is_empty() => return sink.error(column, name),
        _ if sink.wants_shown_text(column) => return format().push_text(sink, column, text),
        _ => false,
    };
    if !is_pushed {
        sink.text(column, text);
    }
}

/// Excel spells out the serial number of a date, a time or a duration. It is turned back into one,
/// so that the format tells them apart as it does in the other workbook formats.
#[inline]
fn push_moment(sink: &mut Sink<'_>, column: usize, text: &str, format: &NumberFormat, epoch: Epoch) -> bool {
    static PLAIN: LazyLock<[NumberFormat; 3]> =
        LazyLock::new(|| ["hh:mm:ss", "yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss"].map(NumberFormat::parse));
    let (day, nanos) = match IsoTime::parse(text) {
        Some(IsoTime::Date(day)) => (day, 0),
        Some(IsoTime::WallClock(moment)) => (moment.days(), moment.time_of_day()),
        Some(IsoTime::Time(nanos)) => (NO_DAY, nanos),
        Some(IsoTime::Instant(instant)) => {
            sink.value(column, Value::DateTime(instant));
            return true;
        }
        None => return false,
    };
    let serial = if day == NO_DAY { 0.0 } else { epoch.serial(day) };
    let format = match (format.kind(), day, nanos) {
        (Kind::Number, NO_DAY, _) => &PLAIN[0],
        (Kind::Number, _, 0) => &PLAIN[1],
        (Kind::Number, ..) => &PLAIN[2],
        _ => format,
    };
    format.push_number(sink, column, serial + nanos as f64 / 86_400e9, epoch);
    true
}
