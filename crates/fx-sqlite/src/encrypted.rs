//! Recognises a database that SQLCipher or SEE encrypted: whole pages of noise.
//!
//! Any other encrypted file of such a length would fool this, and deserves the same answer.

use fx_core::plugin::Source;
use fx_core::{Error, ErrorKind};

use crate::snapshot::{HEADER_BYTES, MARK};

pub fn is_encrypted(source: &Source) -> bool {
    let head = source.head();
    if head.len() < 1024 || !source.input().len().is_multiple_of(512) {
        return false;
    }
    // SQLCipher on iOS leaves the start of the header in the clear. The rest of a plain header has 20 zeros.
    let start = if head.starts_with(MARK) { &head[HEADER_BYTES - 32..HEADER_BYTES] } else { &head[..32] };
    // Archives and images are noise as well, but their headers hold zeros or text.
    let has_header =
        start.iter().filter(|&&byte| byte == 0).count() > 3 || start.iter().filter(|byte| !byte.is_ascii()).count() < 5;
    !has_header && is_noise(head)
}

pub fn refusal() -> Error {
    Error::new(ErrorKind::PasswordProtected, "the file looks like an encrypted SQLite database (SQLCipher or SEE)")
        .with_hint("export an unencrypted copy")
}

/// Pearson's test. Random bytes score 255 give or take 23, and anything with structure scores thousands.
fn is_noise(bytes: &[u8]) -> bool {
    let mut counts = [0_u32; 256];
    bytes.iter().for_each(|&byte| counts[usize::from(byte)] += 1);
    let expected = bytes.len() as f64 / 256.0;
    counts.iter().map(|&count| (f64::from(count) - expected).powi(2) / expected).sum::<f64>() < 400.0
}
