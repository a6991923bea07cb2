//! Spelling a date, a time or an elapsed time as a format section shows it.

use super::code::{Section, Token};
use super::serial::{Epoch, MILLIS_PER_DAY, to_millis};
use super::show_number::literal;

const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
const WEEKDAYS: [&str; 7] = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
const JAPANESE_WEEKDAYS: [&str; 7] = ["日", "月", "火", "水", "木", "金", "土"];

type Day = (i64, u32, u32);

/// The first day of each Japanese era, latest first, with its name as `g`, `gg` and `ggg` show it.
const ERAS: [(Day, [&str; 3]); 5] = [
    ((2019, 5, 1), ["R", "令", "令和"]),
    ((1989, 1, 8), ["H", "平", "平成"]),
    ((1926, 12, 25), ["S", "昭", "昭和"]),
    ((1912, 7, 30), ["T", "大", "大正"]),
    ((1868, 1, 25), ["M", "明", "明治"]),
];

/// Returns false, and shows nothing, for a number that is no day of the calendar.
pub(super) fn show(section: &Section, serial: f64, epoch: Epoch, out: &mut String) -> bool {
    let any = |test: fn(&Token) -> bool| section.tokens.iter().any(test);
    let decimals = section.tokens.iter().find_map(|token| match token {
        Token::Subsecond(count) => Some(*count.min(&3)),
        _ => None,
    });
    let has_day = any(Token::is_calendar);
    let Some(exact) = to_millis(if has_day { serial } else { serial.abs() }) else { return false };
    // Excel rounds to the last decimal of a second that it shows, and cuts off at larger units.
    let step = 10i64.pow(3 - decimals.unwrap_or(0) as u32);
    let millis = (exact + step / 2).div_euclid(step) * step;
    let (day_number, seconds) = (millis.div_euclid(MILLIS_PER_DAY), millis.rem_euclid(MILLIS_PER_DAY) / 1000);
    let (year, month, day) = match epoch.shown_day(day_number) {
        Some(day) => day,
        None if has_day => return false,
        None => (0, 1, 1),
    };
    let weekday = epoch.weekday(day_number);
    let era = ERAS.iter().find(|era| any(|token| matches!(token, Token::Era(_))) && era.0 <= (year, month, day));
    let hour = seconds / 3600;
    let shown_hour = if any(|token| matches!(token, Token::Meridiem(..))) { (hour + 11) % 12 + 1 } else { hour };

    if serial < 0.0 && !has_day && millis > 0 {
        out.push('-');
    }
    for token in &section.tokens {
        match *token {
            Token::Year(..=2) => pad(year % 100, 2, out),
            Token::Year(_) => pad(year, 4, out),
            Token::BuddhistYear(..=2) => pad((year + 543) % 100, 2, out),
            Token::BuddhistYear(_) => pad(year + 543, 4, out),
            Token::Era(count) => out.push_str(era.map_or("", |(_, names)| names[count.min(3) - 1])),
            Token::EraYear(count) => pad(era.map_or(year, |(start, _)| year - start.0 + 1), count.min(2), out),
            Token::Month(count @ ..=2) => pad(month.into(), count, out),
            Token::Month(3) => out.push_str(&MONTHS[month as usize - 1][..3]),
            Token::Month(5) => out.push_str(&MONTHS[month as usize - 1][..1]),
            Token::Month(_) => out.push_str(MONTHS[month as usize - 1]),
            Token::Day(count @ ..=2) => pad(day.into(), count, out),
            Token::Day(3) => out.push_str(&WEEKDAYS[weekday][..3]),
            Token::Day(_) => out.push_str(WEEKDAYS[weekday]),
            Token::JapaneseWeekday(count) => {
                out.extend([JAPANESE_WEEKDAYS[weekday], if count > 3 { "曜日" } else { "" }])
            }
            Token::Hour(count) => pad(shown_hour, count.min(2), out),
            Token::Minute(count) => pad(seconds / 60 % 60, count, out),
            Token::Second(count) => pad(seconds % 60, count.min(2), out),
            Token::Subsecond(count) => {
                out.push('.');
                pad(millis.rem_euclid(1000) / step, count.min(3), out);
                out.extend(std::iter::repeat_n('0', count.saturating_sub(3)));
            }
            Token::Elapsed { seconds_each, width } => pad(millis.abs() / 1000 / seconds_each, width, out),
            Token::Meridiem(morning, afternoon) => out.push_str(if hour < 12 { morning } else { afternoon }),
            ref other => literal(other, out),
        }
    }
    true
}

fn pad(number: i64, width: usize, out: &mut String) {
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(number);
    out.extend(std::iter::repeat_n('0', width.saturating_sub(digits.len())));
    out.push_str(digits);
}
