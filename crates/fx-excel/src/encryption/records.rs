//! The three ciphers of xls files, which encrypt the fields of each record where they lie.

use fx_core::Result;
use md5::Md5;
use rc4::{KeyInit, Rc4, StreamCipher};
use sha1::Sha1;

use super::{CryptoApiHeader, DEFAULT_PASSWORD, hash, locked, password_utf16};
use crate::binary::Fields;

/// RC4 starts again with a new key at each multiple of this many bytes of the stream.
const BLOCK_BYTES: usize = 1024;

pub(crate) enum RecordCipher {
    /// The obfuscation of Excel 95.
    Xor([u8; 16]),
    Rc4(Box<KeyStream>),
}

impl RecordCipher {
    /// The cipher that a FILEPASS record describes, if the default password unlocks it.
    pub fn unlock(mut fields: Fields<'_>, states_method: bool) -> Result<Self> {
        let mut unlock = || {
            if !states_method || fields.u16()? == 0 {
                return xor_pad(fields.array()?, fields.u16()?).map(Self::Xor);
            }
            let stream = match (fields.u16()?, fields.u16()?) {
                (1, 1) => KeyStream::office_97(fields)?,
                (2..=4, 2) => KeyStream::crypto_api(fields)?,
                _ => return Err(locked()),
            };
            Ok(Self::Rc4(Box::new(stream)))
        };
        unlock().map_err(|_| locked())
    }

    /// Decrypts `bytes`, which lie at `position` in the stream, in a record of `record_length` bytes.
    pub fn decrypt(&mut self, bytes: &mut [u8], position: usize, record_length: usize) -> Result<()> {
        for (byte, position) in bytes.iter_mut().zip(position..) {
            *byte = match self {
                Self::Xor(pad) => byte.rotate_left(3) ^ pad[(position + record_length) % pad.len()],
                Self::Rc4(stream) => *byte ^ stream.block(position / BLOCK_BYTES)?[position % BLOCK_BYTES],
            };
        }
        Ok(())
    }
}

fn xor_pad(key: [u8; 2], verifier: u16) -> Result<[u8; 16]> {
    const PADDING: u8 = 0xBB;
    let password = DEFAULT_PASSWORD.as_bytes();
    let mix = |sum: u16, &byte: &u8| ((sum >> 14) & 1 | (sum << 1) & 0x7FFF) ^ u16::from(byte);
    if password.iter().rev().chain(&[password.len() as u8]).fold(0, mix) ^ 0xCE4B != verifier {
        return Err(locked());
    }
    Ok(std::array::from_fn(|at| (password.get(at).unwrap_or(&PADDING) ^ key[at % 2]).rotate_left(2)))
}

/// The RC4 key stream, a block at a time.
pub(crate) struct KeyStream {
    secret: Vec<u8>,
    hash: fn(&[u8], &[u8]) -> Vec<u8>,
    key_bytes: usize,
    block_number: Option<usize>,
    block: [u8; BLOCK_BYTES],
}

impl KeyStream {
    fn office_97(mut fields: Fields<'_>) -> Result<Self> {
        let (salt, verifier, verifier_hash) = (fields.take(16)?, fields.take(16)?, fields.take(16)?);
        let salted = [&hash::<Md5>(&password_utf16(), &[])[..5], salt].concat();
        let secret = hash::<Md5>(&salted.repeat(16), &[])[..5].to_vec();
        Self::new(secret, hash::<Md5>, 16).verified(verifier, verifier_hash)
    }

    fn crypto_api(fields: Fields<'_>) -> Result<Self> {
        let header = CryptoApiHeader::read(fields)?;
        let secret = hash::<Sha1>(header.salt, &password_utf16());
        Self::new(secret, hash::<Sha1>, header.key_bytes.clamp(5, 16)).verified(header.verifier, header.verifier_hash)
    }

    fn new(secret: Vec<u8>, hash: fn(&[u8], &[u8]) -> Vec<u8>, key_bytes: usize) -> Self {
        Self { secret, hash, key_bytes, block_number: None, block: [0; BLOCK_BYTES] }
    }

    fn verified(mut self, verifier: &[u8], verifier_hash: &[u8]) -> Result<Self> {
        let encrypted = verifier.iter().chain(verifier_hash);
        let clear: Vec<u8> = encrypted.zip(self.block(0)?).map(|(byte, key)| byte ^ key).collect();
        let (verifier, verifier_hash) = clear.split_at(verifier.len());
        if verifier_hash.starts_with(&(self.hash)(verifier, &[])) { Ok(self) } else { Err(locked()) }
    }

    #[inline]
    fn block(&mut self, number: usize) -> Result<&[u8; BLOCK_BYTES]> {
        if self.block_number != Some(number) {
            let mut key = (self.hash)(&self.secret, &(number as u32).to_le_bytes());
            key.truncate(self.key_bytes);
            // A key of 40 bits, the most that could once be exported, is padded to 128.
            if self.key_bytes == 5 {
                key.resize(16, 0);
            }
            (self.block_number, self.block) = (Some(number), [0; BLOCK_BYTES]);
            Rc4::new_from_slice(&key).map_err(|_| locked())?.apply_keystream(&mut self.block);
        }
        Ok(&self.block)
    }
}
