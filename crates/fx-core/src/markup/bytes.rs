//! Searches for the short distances of markup, where a call to `memchr` or `memcmp` costs more than the search.

use wide::u8x16;

pub(super) const WIDTH: usize = 16;

/// Sixteen bytes. Each question about them is answered with one bit a byte.
#[derive(Clone, Copy)]
pub(super) struct Window(u8x16);

impl Window {
    /// The bytes from `position` on. Past the end they read as a letter, which nothing searches for.
    #[inline(always)]
    pub fn at(bytes: &[u8], position: usize) -> Self {
        match bytes.get(position..).and_then(<[u8]>::first_chunk) {
            Some(chunk) => Self(u8x16::from_array(*chunk)),
            None => Self(u8x16::from_array(padded(bytes, position))),
        }
    }

    #[inline(always)]
    pub fn equal(self, byte: u8) -> u32 {
        self.0.simd_eq(u8x16::splat(byte)).to_bitmask()
    }

    #[inline(always)]
    pub fn at_most(self, byte: u8) -> u32 {
        self.0.min(u8x16::splat(byte)).simd_eq(self.0).to_bitmask()
    }
}

#[cold]
fn padded(bytes: &[u8], position: usize) -> [u8; WIDTH] {
    std::array::from_fn(|index| bytes.get(position + index).copied().unwrap_or(b'a'))
}

/// Finds the first byte from `position` on that `ends` picks, and says whether `marks` picks any before it.
#[inline(always)]
pub(super) fn find(
    bytes: &[u8],
    mut position: usize,
    ends: impl Fn(Window) -> u32,
    marks: impl Fn(Window) -> u32,
) -> Option<(usize, bool)> {
    let mut marked = 0;
    while position < bytes.len() {
        let window = Window::at(bytes, position);
        let found = ends(window);
        marked |= marks(window) & before_first(found);
        if found != 0 {
            return Some((position + found.trailing_zeros() as usize, marked != 0));
        }
        position += WIDTH;
    }
    None
}

/// The bits below the lowest one that is set: all of them if none is.
#[inline(always)]
pub(super) fn before_first(bits: u32) -> u32 {
    !bits & bits.wrapping_sub(1)
}

/// The position of the first byte from `position` on that is not white space.
#[inline(always)]
pub(super) fn skip_space(bytes: &[u8], mut position: usize) -> usize {
    while bytes.get(position).is_some_and(|byte| *byte <= b' ') {
        position += 1;
    }
    position
}

/// `a == b`, as two overlapping loads for the lengths that names have.
#[inline(always)]
pub(super) fn same(a: &[u8], b: &[u8]) -> bool {
    #[inline(always)]
    fn ends_match<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        (a.first_chunk::<N>() == b.first_chunk::<N>()) & (a.last_chunk::<N>() == b.last_chunk::<N>())
    }
    a.len() == b.len()
        && match a.len() {
            1 => a[0] == b[0],
            2..4 => ends_match::<2>(a, b),
            4..8 => ends_match::<4>(a, b),
            8..=16 => ends_match::<8>(a, b),
            _ => a == b,
        }
}

/// As [`skip_space`], without a branch for each byte of a line's indentation.
#[inline(always)]
pub(super) fn skip_indentation(bytes: &[u8], mut position: usize) -> usize {
    while bytes.get(position).is_some_and(|byte| *byte <= b' ') {
        position += Window::at(bytes, position).at_most(b' ').trailing_ones() as usize;
    }
    position
}

/// Up to two windows of bytes, which are compared in the same few steps whatever their length.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pattern {
    windows: [u8x16; 2],
    /// One bit for each byte that counts.
    mask: u32,
}

impl Pattern {
    pub fn new(bytes: &[u8]) -> Option<Self> {
        let windows = [0, WIDTH].map(|position| u8x16::from_array(padded(bytes, position)));
        (1..=2 * WIDTH).contains(&bytes.len()).then(|| Self { windows, mask: u32::MAX >> (2 * WIDTH - bytes.len()) })
    }

    /// This is false near the end of `bytes`.
    #[inline(always)]
    pub fn is_at(&self, bytes: &[u8], position: usize) -> bool {
        bytes.get(position..).and_then(<[u8]>::first_chunk::<{ 2 * WIDTH }>).is_some_and(|next| {
            let equal = |index: usize| Window::at(next, index * WIDTH).0.simd_eq(self.windows[index]).to_bitmask();
            !(equal(0) | (equal(1) << WIDTH)) & self.mask == 0
        })
    }
}
