//! The words among values: booleans, markers for no value, and the units of amounts.

use std::borrow::Cow;

use super::moment;
use super::number::{self, Numeral};

/// `true` or `false`, in any case.
#[inline]
pub(crate) fn boolean(text: &[u8]) -> Option<bool> {
    let is_true = text.eq_ignore_ascii_case(b"true");
    (is_true || text.eq_ignore_ascii_case(b"false")).then_some(is_true)
}

/// As [`boolean`], without a branch on the value. `padded` starts with the `length` bytes of the text.
#[inline(always)]
pub(crate) fn padded_boolean(padded: &[u8; 32], length: usize) -> Option<bool> {
    let word = (u64::from_le_bytes(*padded.first_chunk()?) | 0x2020_2020_2020_2020) & !(u64::MAX << (8 * (length & 7)));
    let is_true = word == u64::from_le_bytes(*b"true\0\0\0\0");
    ((is_true | (word == u64::from_le_bytes(*b"false\0\0\0"))) & (length < 8)).then_some(is_true)
}

/// Text that a typed column delivers as null.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Marker {
    /// `NaN`, or a zero date.
    NoValue,
    /// A spreadsheet's error literal.
    Error,
}

pub(crate) fn marker(text: &str) -> Option<Marker> {
    const ERRORS: [&str; 10] =
        ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#GETTING_DATA"];
    match text.as_bytes().first()? {
        b'#' => ERRORS.contains(&text).then_some(Marker::Error),
        // `Nan` is a name.
        b'N' | b'n' => matches!(text, "NaN" | "nan" | "NAN").then_some(Marker::NoValue),
        b'0' => moment::scan(text.as_bytes())?.is_zero().then_some(Marker::NoValue),
        _ => None,
    }
}

/// Whether people write this for a missing value. It stays text unless `nullValues` lists it.
pub(crate) fn is_like_null(text: &str) -> bool {
    ["-", "--", "?", "na", "n/a", "n.a.", "null", "none", "nil"].iter().any(|word| text.eq_ignore_ascii_case(word))
}

/// Whether the text is how a totals line names itself.
pub(crate) fn says_total(text: &str) -> bool {
    const STEMS: [&str; 10] = ["total", "sum", "gesamt", "somme", "soma", "totaal", "toplam", "razem", "итог", "合"];
    text.len() <= 40
        && text.to_lowercase().split_whitespace().any(|word| STEMS.iter().any(|stem| word.starts_with(stem)))
}

/// Whether the text is a unit of measure that plants and labs export.
pub(crate) fn is_unit(text: &str) -> bool {
    const UNITS: [&str; 60] = [
        "mg", "g", "kg", "t", "lb", "lbs", "oz", "µm", "mm", "cm", "m", "km", "in", "ft", "m2", "m²", "m3", "m³", "ml",
        "l", "l/min", "m/s", "km/h", "ms", "s", "sec", "min", "h", "°", "°c", "°f", "degc", "k", "mbar", "bar", "pa",
        "hpa", "kpa", "mpa", "psi", "mv", "v", "kv", "ma", "w", "kw", "mw", "kwh", "mwh", "hz", "rpm", "nm", "ppm",
        "pcs", "pc", "stk", "ea", "kb", "mb", "gb",
    ];
    text.len() <= 5 && UNITS.iter().any(|unit| text.eq_ignore_ascii_case(unit))
}

/// A number with something beside it.
pub(crate) struct Amount {
    pub numeral: Numeral,
    /// Whether that is a currency or a percent sign, which a set `number` takes. A unit of measure it does not.
    pub is_convertible: bool,
}

/// Scans `$1,200.00`, `-$5`, `($5)`, `12.50 EUR`, `4.5%` and `12 kg`.
pub(crate) fn amount(text: &str) -> Option<Amount> {
    let bracketed = text.strip_prefix('(').and_then(|text| text.strip_suffix(')'));
    let unsigned = bracketed.or_else(|| text.strip_prefix(['-', '−']));
    let body = unsigned.unwrap_or(text);
    let in_number = |c: char| c.is_ascii_digit() || matches!(c, '-' | '−' | '+' | '(' | ')');
    let start = body.find(in_number)?;
    let is_short = |end: &usize| body.len() - end <= 8;
    // A unit may end in a digit itself, as `m2` does.
    let spaced = body.rfind([' ', '\u{a0}']).filter(is_short).filter(|&end| end > start && is_unit(body[end..].trim()));
    let end = spaced.or_else(|| Some(body.trim_end_matches(|c| !in_number(c)).len()).filter(is_short))?;
    let numeral = number::scan(body.get(start..end)?.as_bytes())?;
    let numeral = if unsigned.is_some() { numeral.negated() } else { numeral };
    let (before, after) = (&body[..start], &body[end..]);
    match (before.trim(), after.trim()) {
        ("", "%") | ("%", "") => Some(Amount { numeral: numeral.percent(), is_convertible: true }),
        ("", side) | (side, "") if is_currency(side) => Some(Amount { numeral, is_convertible: true }),
        ("", unit) if is_unit(unit) => Some(Amount { numeral, is_convertible: false }),
        _ => None,
    }
}

fn is_currency(text: &str) -> bool {
    const CODES: &str = "AED ARS AUD BDT BGN BHD BRL CAD CHF CLP CNY COP CZK DKK DZD EGP EUR GBP GHS HKD HUF IDR ILS INR ISK \
        JOD JPY KES KRW KWD KZT LKR MAD MXN MYR NGN NOK NZD OMR PEN PHP PKR PLN QAR RMB RON RSD RUB SAR SEK SGD THB TND TRY \
        TWD UAH USD UYU VND ZAR";
    const SHORT_FORMS: [&str; 13] = ["R$", "US$", "A$", "C$", "HK$", "NZ$", "kr", "kr.", "zł", "Kč", "Fr.", "TL", "Ft"];
    let mut characters = text.chars();
    match (characters.next(), characters.next()) {
        (Some(sign), None) => matches!(sign, '$' | '£' | '¥' | '￥' | '円' | '元' | '฿' | '\u{20a0}'..='\u{20c0}'),
        _ => {
            SHORT_FORMS.contains(&text)
                || (text.len() == 3 && CODES.as_bytes().chunks(4).any(|code| code.starts_with(text.as_bytes())))
        }
    }
}

/// Turns the full-width digits and signs of East Asian exports into ASCII.
#[inline]
pub(crate) fn narrow(text: &str) -> Cow<'_, str> {
    if !matches!(text.as_bytes(), [0xef, 0xbc, ..] | [.., 0xef, 0xbc, _]) {
        return Cow::Borrowed(text);
    }
    let to_ascii = |c: char| match c {
        '！'..='～' => char::from((u32::from(c) - 0xfee0) as u8),
        '\u{3000}' => ' ',
        _ => c,
    };
    Cow::Owned(text.chars().map(to_ascii).collect())
}
