//! Finding the bytes of a kind, 64 at a time.

use wide::u8x64;

pub(crate) const BLOCK: usize = 64;

/// The positions of the bytes that `classify` picks, in order.
///
/// `memchr` starts afresh for each match, which costs more than a short field does. This keeps one
/// bit mask for each block and pays a few instructions for each match.
pub(crate) struct Marks<'a, F> {
    bytes: &'a [u8],
    classify: F,
    block_start: usize,
    mask: u64,
}

impl<'a, F: Fn(u8x64) -> u8x64> Marks<'a, F> {
    /// Looks at `bytes[from..]`. Positions count from the start of `bytes`.
    #[inline(always)]
    pub fn new(bytes: &'a [u8], from: usize, classify: F) -> Self {
        Self { mask: mask(&bytes[from..], &classify), bytes, classify, block_start: from }
    }
}

impl<F: Fn(u8x64) -> u8x64> Iterator for Marks<'_, F> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        while self.mask == 0 {
            self.block_start += BLOCK;
            self.mask = mask(self.bytes.get(self.block_start..)?, &self.classify);
        }
        let position = self.block_start + self.mask.trailing_zeros() as usize;
        self.mask &= self.mask - 1;
        Some(position)
    }
}

/// One bit for each of the first 64 bytes that `classify` picks.
#[inline(always)]
pub(crate) fn mask(bytes: &[u8], classify: impl Fn(u8x64) -> u8x64) -> u64 {
    match bytes.first_chunk() {
        Some(block) => classify(u8x64::from_array(*block)).to_bitmask(),
        None => classify(u8x64::from_array(padded(bytes))).to_bitmask() & ((1 << bytes.len()) - 1),
    }
}

#[cold]
pub(crate) fn padded(bytes: &[u8]) -> [u8; BLOCK] {
    let mut block = [0; BLOCK];
    block[..bytes.len()].copy_from_slice(bytes);
    block
}

/// Picks the bytes of `block` that equal `byte`.
#[inline(always)]
pub(crate) fn equal(block: u8x64, byte: u8) -> u8x64 {
    block.simd_eq(u8x64::splat(byte))
}
