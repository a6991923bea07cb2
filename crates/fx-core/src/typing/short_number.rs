//! The usual number, parsed sixteen bytes at once. [`super::number::scan`] is its plain twin.

use wide::bytemuck::cast;
use wide::{i16x8, i32x8, u8x16, u16x8};

use super::number::POWERS_OF_TEN;

/// An optional minus, then up to 15 bytes of digits with at most one decimal mark.
#[derive(Clone, Copy)]
pub(crate) struct Short {
    /// Its digits as a whole number, with its sign.
    pub digits: i64,
    /// How many of them follow the mark, plus [`Short::OPEN`] if the mark could also be a group separator.
    pub places: u8,
}

impl Short {
    pub const OPEN: u8 = 16;

    /// `window` ends with the `length` bytes of the text, so the units digit of a whole number is
    /// always in the same lane. `None` means only that the general scan must look.
    #[inline(always)]
    pub fn parse(window: &[u8; 17], length: usize, mark: u8) -> Option<Self> {
        if !(1..=16).contains(&length) {
            return None;
        }
        let is_negative = window[17 - length] == b'-';
        let length = length - usize::from(is_negative);
        if !(1..=15).contains(&length) {
            return None;
        }
        let starts_with_zero = window[17 - length] == b'0';
        let zeros = u8x16::splat(b'0');
        let mut digits = (u8x16::from_array(*window.last_chunk()?) - zeros) & last_lanes(length);
        let marks = digits.simd_eq(digits.min(u8x16::splat(9))).to_bitmask() ^ 0xffff;
        let (mut whole, mut places) = (length, 0);
        if marks != 0 {
            let lane = marks.trailing_zeros() as usize % 16;
            places = 15 - lane;
            whole = length - places - 1;
            if (marks & (marks - 1) != 0) | (window[lane + 1] != mark) | (places == 0) | (whole == 0) {
                return None;
            }
            // A load one byte earlier moves the whole part up over the mark.
            let moved = (u8x16::from_array(*window.first_chunk()?) - zeros) & last_lanes(length - 1);
            digits = last_lanes(places).bitselect(digits, moved);
            places |= usize::from((places == 3) & (whole <= 3) & !starts_with_zero) * usize::from(Self::OPEN);
        }
        if starts_with_zero & (whole > 1) {
            return None;
        }
        let size = sixteen_digits(digits);
        Some(Self { digits: if is_negative { -size } else { size }, places: places as u8 })
    }

    /// Both operands are exact, so the one rounding of the division is the right one.
    #[inline(always)]
    pub fn value(self) -> f64 {
        self.digits as f64 / POWERS_OF_TEN[usize::from(self.places % Self::OPEN)]
    }
}

/// All bits set in the last `count` lanes, of at most 15.
#[inline(always)]
fn last_lanes(count: usize) -> u8x16 {
    static RAMP: [[u8; 16]; 2] = [[0; 16], [0xff; 16]];
    u8x16::from_array(RAMP.as_flattened()[count % 16..].first_chunk().copied().unwrap_or_default())
}

/// Joins neighbouring digits into twos, fours and eights.
#[inline(always)]
fn sixteen_digits(digits: u8x16) -> i64 {
    let twos: i16x8 = cast((cast::<_, u16x8>(digits) * u16x8::splat(10 << 8 | 1)) >> 8_u32);
    let fours = twos.dot(i16x8::from_array([100, 1, 100, 1, 100, 1, 100, 1]));
    let fours = i16x8::from_i32x8_saturate(cast::<_, i32x8>([fours, fours]));
    let [upper, lower, ..] = fours.dot(i16x8::from_array([10_000, 1, 10_000, 1, 0, 0, 0, 0])).to_array();
    i64::from(upper) * 100_000_000 + i64::from(lower)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Short;
    use crate::report::DecimalMark;
    use crate::typing::number::{mark_byte, scan, traits};

    proptest! {
        #![proptest_config(crate::seeded(5000))]

        #[test]
        fn it_agrees_with_the_general_scan(text in "-?[0-9.,é]{1,7}|-?[0-9]{1,16}([.,][0-9]{1,9})?", is_comma: bool) {
            let mark = if is_comma { DecimalMark::Comma } else { DecimalMark::Point };
            let padded = format!("{text:7>17}");
            match Short::parse(padded.as_bytes().last_chunk().unwrap(), text.len(), mark_byte(mark)) {
                Some(short) => {
                    let numeral = scan(text.as_bytes()).unwrap();
                    prop_assert!(numeral.fits.allows(mark) && !numeral.is_code);
                    prop_assert_eq!(numeral.value(mark).to_string().parse(), Ok(short.value()));
                    let is_open = numeral.traits & (traits::OPEN_POINT | traits::OPEN_COMMA) != 0;
                    prop_assert_eq!(is_open, short.places & Short::OPEN != 0);
                }
                None => prop_assert!(text.len() > 15 || !text.parse::<i64>().is_ok_and(|whole| whole.to_string() == text)),
            }
        }
    }
}
