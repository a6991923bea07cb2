//! A number as the decimal digits that Excel keeps.

/// The significant digits that Excel keeps, which is as many as a double always holds.
pub(crate) const PRECISION: usize = 15;

/// The magnitude `0.d₁d₂… × 10^point`. Zero has no digits, and the last digit is never 0.
#[derive(Clone, Copy, Debug)]
pub(super) struct Decimal {
    digits: [u8; 24],
    len: usize,
    point: i32,
}

impl Decimal {
    /// The magnitude of a finite number.
    pub fn of(number: f64) -> Self {
        let mut buffer = zmij::Buffer::new();
        let printed = buffer.format_finite(number.abs());
        let (mantissa, exponent) = printed.split_once('e').unwrap_or((printed, "0"));
        let point = mantissa.find('.').unwrap_or(mantissa.len()) as i32 + exponent.parse().unwrap_or(0);
        let mut decimal = Self { digits: [0; 24], len: 0, point };
        for digit in mantissa.bytes().filter(u8::is_ascii_digit) {
            if digit == b'0' && decimal.len == 0 {
                decimal.point -= 1;
            } else {
                decimal.digits[decimal.len] = digit;
                decimal.len += 1;
            }
        }
        decimal.keep_digits(PRECISION as i32)
    }

    /// Multiplies by a power of ten.
    pub fn shifted(self, places: i32) -> Self {
        if self.is_zero() { self } else { Self { point: self.point + places, ..self } }
    }

    /// Rounds half away from zero.
    pub fn rounded(self, decimals: usize) -> Self {
        self.keep_digits(self.point + decimals as i32)
    }

    pub fn is_zero(self) -> bool {
        self.len == 0
    }

    /// The power of ten of the first digit.
    pub fn exponent(self) -> i32 {
        if self.is_zero() { 0 } else { self.point - 1 }
    }

    /// How many digits stand before the point, not counting a lone zero.
    pub fn whole_digits(self) -> usize {
        self.point.max(0) as usize
    }

    /// How many digits stand after the point, not counting trailing zeros.
    pub fn decimals(self) -> usize {
        (self.len as i32 - self.point).max(0) as usize
    }

    /// The digit that counts this power of ten.
    pub fn digit(self, power: i32) -> char {
        let digit = usize::try_from(self.point - 1 - power).ok().and_then(|at| self.digits[..self.len].get(at));
        digit.map_or('0', |&digit| digit.into())
    }

    fn keep_digits(mut self, count: i32) -> Self {
        let rounds_up = usize::try_from(count).is_ok_and(|count| count < self.len && self.digits[count] >= b'5');
        self.len = self.len.min(count.max(0) as usize);
        let dropped = if rounds_up { b'9' } else { b'0' };
        self.len -= self.digits[..self.len].iter().rev().take_while(|&&digit| digit == dropped).count();
        match (rounds_up, self.len) {
            (true, 0) => (self.digits[0], self.len, self.point) = (b'1', 1, self.point + 1),
            (true, len) => self.digits[len - 1] += 1,
            (false, 0) => self.point = 0,
            (false, _) => {}
        }
        self
    }
}
