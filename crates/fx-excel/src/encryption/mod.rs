//! Encrypted workbooks ([MS-OFFCRYPTO]).
//!
//! When only a workbook's structure is protected, Excel encrypts it with a password that is built
//! in and published, and later opens it without asking. Its owner does not think of such a file as
//! locked, so it is read. No other password is tried.
//!
//! [MS-OFFCRYPTO]: https://learn.microsoft.com/openspecs/office_file_formats/ms-offcrypto/

mod package;
mod records;

use fx_core::plugin::Source;
use fx_core::{Error, ErrorKind, Result};
use sha1::Digest;

use crate::binary::Fields;
pub(crate) use package::decrypt_package;
pub(crate) use records::RecordCipher;

const DEFAULT_PASSWORD: &str = "VelvetSweatshop";

/// Records that the file was encrypted with the default password.
pub(crate) fn report(source: &Source) {
    source.report().source("encryption", "defaultPassword");
}

fn locked() -> Error {
    Error::new(ErrorKind::PasswordProtected, "the workbook is protected by a password")
        .with_hint("open it in Excel, clear the password under File > Info > Protect Workbook, and save it again")
}

fn password_utf16() -> Vec<u8> {
    DEFAULT_PASSWORD.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// The hash of two byte strings, one after the other.
fn hash<D: Digest>(first: &[u8], second: &[u8]) -> Vec<u8> {
    D::new().chain_update(first).chain_update(second).finalize().to_vec()
}

/// The header that follows the version in both kinds of CryptoAPI encryption.
struct CryptoApiHeader<'a> {
    key_bytes: usize,
    salt: &'a [u8],
    /// Sixteen random bytes, encrypted.
    verifier: &'a [u8],
    /// Their SHA-1 hash, encrypted.
    verifier_hash: &'a [u8],
}

impl<'a> CryptoApiHeader<'a> {
    fn read(mut fields: Fields<'a>) -> Result<Self> {
        let (_flags, size) = (fields.u32()?, fields.u32()?);
        let mut header = Fields(fields.take(size as usize)?);
        let (_algorithms, key_bits) = (header.take(16)?, header.u32()?);
        let (_salt_size, salt, verifier, _hash_size) =
            (fields.u32()?, fields.take(16)?, fields.take(16)?, fields.u32()?);
        Ok(Self { key_bytes: key_bits as usize / 8, salt, verifier, verifier_hash: fields.0 })
    }
}
