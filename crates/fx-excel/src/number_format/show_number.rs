//! Spelling a number as a format section shows it.

use super::code::{Section, Token};
use super::decimal::Decimal;

pub(super) fn show(section: &Section, number: f64, out: &mut String) {
    let (tokens, start) = (&section.tokens[..], out.len());
    let magnitude = Decimal::of(number).shifted(section.scale);
    let position = |test: fn(&Token) -> bool| tokens.iter().position(test);
    let shows_zero = if let Some(slash) = position(|token| *token == Token::Slash) {
        fraction(section, slash, number.abs() * 10f64.powi(section.scale), out)
    } else if let Some(marker) = position(|token| matches!(token, Token::Exponent { .. })) {
        scientific(tokens, marker, magnitude, out)
    } else if count_digits(tokens) > 0 {
        fixed(tokens, section.is_grouped, magnitude, out)
    } else {
        for token in tokens {
            match token {
                Token::General | Token::Text => general(number.abs(), out),
                other => literal(other, out),
            }
        }
        out.len() == start
    };
    if number < 0.0 && !shows_zero {
        out.insert(start, '-');
    }
}

/// `General` cuts digits to fit the column. That would spoil a long id, so all that Excel keeps are shown.
pub(super) fn general(number: f64, out: &mut String) {
    let magnitude = Decimal::of(number);
    let exponent = Some(magnitude.exponent()).filter(|exponent| !(-9..21).contains(exponent));
    let shown = magnitude.shifted(-exponent.unwrap_or(0));
    if number < 0.0 {
        out.push('-');
    }
    out.extend((0..shown.whole_digits().max(1) as i32).rev().map(|power| shown.digit(power)));
    if shown.decimals() > 0 {
        out.push('.');
        out.extend((1..=shown.decimals() as i32).map(|place| shown.digit(-place)));
    }
    if let Some(exponent) = exponent {
        out.push_str(&format!("E{exponent:+03}"));
    }
}

/// Shows digits on both sides of a point, and says whether they round to zero.
fn fixed(tokens: &[Token], is_grouped: bool, magnitude: Decimal, out: &mut String) -> bool {
    let (before, after) = split_at_point(tokens);
    let rounded = magnitude.rounded(count_digits(after));
    whole(before, is_grouped, rounded, out);
    let mut place = 0;
    for token in after {
        let Token::Digit(placeholder) = token else {
            literal(token, out);
            continue;
        };
        place += 1;
        out.extend(if place <= rounded.decimals() {
            Some(rounded.digit(-(place as i32)))
        } else {
            filler(*placeholder)
        });
    }
    rounded.is_zero()
}

/// Fills placeholders from the right. The first one takes all the digits that are left over.
fn whole(tokens: &[Token], is_grouped: bool, number: Decimal, out: &mut String) {
    let digit = |power: usize, placeholder: char, out: &mut String| {
        let shown = if power < number.whole_digits() { Some(number.digit(power as i32)) } else { filler(placeholder) };
        out.extend(shown);
        if is_grouped && power > 0 && power.is_multiple_of(3) {
            out.extend(shown.map(|shown| if shown == ' ' { ' ' } else { ',' }));
        }
    };
    let mut places = count_digits(tokens);
    let mut left_over = (places..number.whole_digits()).rev();
    for token in tokens {
        if let Token::Digit(placeholder) = token {
            left_over.by_ref().for_each(|power| digit(power, '#', out));
            places -= 1;
            digit(places, *placeholder, out);
        } else {
            literal(token, out);
        }
    }
    left_over.for_each(|power| digit(power, '#', out));
}

/// The exponent is a multiple of the places before the point, which makes `##0.0E+0` engineering notation.
fn scientific(tokens: &[Token], marker: usize, magnitude: Decimal, out: &mut String) -> bool {
    let (before, after) = split_at_point(&tokens[..marker]);
    let exponent_of = |number: Decimal| match count_digits(before) as i32 {
        0 if !number.is_zero() => number.exponent() + 1,
        places => number.exponent() - number.exponent().rem_euclid(places.max(1)),
    };
    // Rounding may carry into a new digit, and so move the exponent.
    let first_guess = exponent_of(magnitude);
    let rounded = magnitude.shifted(-first_guess).rounded(count_digits(after)).shifted(first_guess);
    let exponent = exponent_of(rounded);
    fixed(&tokens[..marker], false, rounded.shifted(-exponent), out);
    if let Token::Exponent { letter, shows_plus } = tokens[marker] {
        out.push(letter);
        out.extend(if exponent < 0 { Some('-') } else { shows_plus.then_some('+') });
    }
    whole(&tokens[marker + 1..], false, Decimal::of(exponent.into()), out);
    rounded.is_zero()
}

/// Shows `1 3/8` or `11/8`, over a denominator that the code states or bounds.
fn fraction(section: &Section, slash: usize, magnitude: f64, out: &mut String) -> bool {
    let is_digit = |token: &&Token| matches!(token, Token::Digit(_));
    let (left, right) = (&section.tokens[..slash], &section.tokens[slash + 1..]);
    let (lead, above) = left.split_at(slash - left.iter().rev().take_while(is_digit).count());
    let (below, tail) = right.split_at(right.iter().take_while(is_digit).count());

    // A stated denominator such as 16 or 100 was read as text and zeros.
    let mut suffix = String::new();
    whole(tail, false, Decimal::of(0.0), &mut suffix);
    let stated_digits = if below.is_empty() { suffix.bytes().take_while(u8::is_ascii_digit).count() } else { 0 };
    let stated = suffix.drain(..stated_digits).as_str().parse::<u32>().ok().filter(|&stated| stated > 0);

    let is_mixed = count_digits(lead) > 0;
    let (mut units, part) = (magnitude.trunc(), magnitude.fract());
    let (mut numerator, denominator) = match stated {
        Some(stated) => ((part * f64::from(stated)).round(), f64::from(stated)),
        None => nearest_ratio(part, 10f64.powi(below.len().clamp(1, 7) as i32) - 1.0),
    };
    if !is_mixed {
        (units, numerator) = (0.0, (numerator + units * denominator).min(f64::MAX));
    } else if numerator == denominator {
        (units, numerator) = (units + 1.0, 0.0);
    }

    let is_zero = units == 0.0 && numerator == 0.0;
    if is_mixed && is_zero {
        let last_digit = lead.iter().rposition(|token| is_digit(&token)).unwrap_or_default();
        let mut lead = lead.to_vec();
        lead[last_digit] = Token::Digit('0');
        whole(&lead, false, Decimal::of(0.0), out);
    } else {
        whole(lead, section.is_grouped, Decimal::of(units.min(f64::MAX)), out);
    }
    let start = out.len();
    whole(&above[..above.len() - 1], false, Decimal::of((numerator / 10.0).trunc()), out);
    out.push(Decimal::of(numerator).digit(0));
    out.push_str(&format!("/{denominator:<width$}", width = below.len()));
    if is_mixed && numerator == 0.0 {
        let blank = " ".repeat(out.len() - start);
        out.replace_range(start.., &blank);
    }
    out.push_str(&suffix);
    is_zero
}

/// The last convergent of a continued fraction that fits, as Excel picks it. `part` is below 1.
fn nearest_ratio(part: f64, largest_denominator: f64) -> (f64, f64) {
    let (mut before, mut best, mut rest) = ((1.0, 0.0), (0.0, 1.0), part);
    while rest > 1e-9 {
        let term = rest.recip().floor();
        let next = (term * best.0 + before.0, term * best.1 + before.1);
        if next.1 > largest_denominator {
            break;
        }
        (before, best, rest) = (best, next, rest.recip() - term);
    }
    best
}

/// The point stays with the second half.
fn split_at_point(tokens: &[Token]) -> (&[Token], &[Token]) {
    tokens.split_at(tokens.iter().position(|token| *token == Token::Point).unwrap_or(tokens.len()))
}

fn count_digits(tokens: &[Token]) -> usize {
    tokens.iter().filter(|token| matches!(token, Token::Digit(_))).count()
}

/// What a placeholder shows where the number has no digit.
fn filler(placeholder: char) -> Option<char> {
    match placeholder {
        '0' => Some('0'),
        '?' => Some(' '),
        _ => None,
    }
}

pub(super) fn literal(token: &Token, out: &mut String) {
    match token {
        Token::Literal(text) => out.push_str(text),
        Token::Point => out.push('.'),
        Token::Slash => out.push('/'),
        _ => {}
    }
}
