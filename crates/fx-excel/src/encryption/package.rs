//! The AES encryption of xlsx and xlsb files: "standard" from Excel 2007, and "agile" since 2010.

use aes::cipher::{BlockCipherDecrypt, KeyInit, consts::U16};
use aes::{Aes128, Aes192, Aes256};
use base64::Engine;
use fx_core::markup::{Tag, Token, Tokenizer};
use fx_core::plugin::Guard;
use fx_core::{Error, Result};
use sha1::Sha1;
use sha2::{Sha256, Sha384, Sha512};

use super::{CryptoApiHeader, hash, locked, password_utf16};
use crate::binary::Fields;
use crate::compound::Compound;

const AES_BLOCK: usize = 16;

/// Agile encryption starts a new chain at each multiple of this many bytes.
const SEGMENT_BYTES: usize = 4096;

/// Excel hashes a password 100,000 times. A file that asks for far more counts as locked.
const MOST_SPINS: u32 = 1_000_000;

type Hash = fn(&[u8], &[u8]) -> Vec<u8>;

/// The zip archive inside the file, if the default password unlocks it.
pub(crate) fn decrypt_package(file: &mut Compound, guard: &Guard) -> Result<Vec<u8>> {
    let key = unlock(Fields(&file.read("EncryptionInfo")?)).map_err(|_| locked())?;
    guard.check_time()?;
    let mut package = file.read("EncryptedPackage")?;
    let size = Fields(&package).array().map(u64::from_le_bytes)?;
    package.drain(..8);
    match &key.chaining {
        None => decrypt_blocks(&key.bytes, &mut package)?,
        Some(chaining) => {
            for (segment, number) in package.chunks_mut(SEGMENT_BYTES).zip(0u32..) {
                decrypt_chain(&key.bytes, &(chaining.hash)(&chaining.salt, &number.to_le_bytes()), segment)?;
            }
        }
    }
    if size > package.len() as u64 {
        return Err(Error::damaged(format!("the encrypted workbook is cut short at byte {}", package.len())));
    }
    package.truncate(size as usize);
    Ok(package)
}

struct Key {
    bytes: Vec<u8>,
    /// What each segment's first vector is made from, in agile encryption.
    chaining: Option<Parameters>,
}

fn unlock(mut info: Fields<'_>) -> Result<Key> {
    match (info.u16()?, info.u16()?) {
        (2..=4, 2) => unlock_standard(&CryptoApiHeader::read(info)?),
        (4, 4) => {
            let _flags = info.u32()?;
            unlock_agile(&String::from_utf8_lossy(info.0))
        }
        _ => Err(locked()),
    }
}

fn unlock_standard(header: &CryptoApiHeader<'_>) -> Result<Key> {
    let secret = hash::<Sha1>(&spin(hash::<Sha1>, header.salt, 50_000), &[0; 4]);
    let half = |pad: u8| {
        let padded: [u8; 64] = std::array::from_fn(|at| secret.get(at).unwrap_or(&0) ^ pad);
        hash::<Sha1>(&padded, &[])
    };
    let mut key = [half(0x36), half(0x5C)].concat();
    key.truncate(header.key_bytes);

    let mut clear = [header.verifier, header.verifier_hash].concat();
    decrypt_blocks(&key, &mut clear)?;
    let (verifier, verifier_hash) = clear.split_at(header.verifier.len());
    let is_right = verifier_hash.starts_with(&hash::<Sha1>(verifier, &[]));
    is_right.then_some(Key { bytes: key, chaining: None }).ok_or_else(locked)
}

fn unlock_agile(description: &str) -> Result<Key> {
    let (data, password) =
        (find(description, "keyData", "saltValue")?, find(description, "encryptedKey", "spinCount")?);
    let (data, parameters) = (Parameters::read(&data)?, Parameters::read(&password)?);
    let spins = number(&password, "spinCount").ok().filter(|&spins| spins <= MOST_SPINS).ok_or_else(locked)?;
    let secret = spin(parameters.hash, &parameters.salt, spins);
    // Each field has a key of its own, made with a constant from the specification.
    let decrypt = |field: &str, constant: u64| {
        let mut key = (parameters.hash)(&secret, &constant.to_be_bytes());
        key.resize(parameters.key_bytes, 0x36);
        let mut value = bytes(&password, field)?;
        decrypt_chain(&key, &parameters.salt, &mut value).map(|()| value)
    };

    let mut verifier = decrypt("encryptedVerifierHashInput", 0xFEA7_D276_3B4B_9E79)?;
    verifier.truncate(parameters.salt.len());
    if !decrypt("encryptedVerifierHashValue", 0xD7AA_0F6D_3061_344E)?.starts_with(&(parameters.hash)(&verifier, &[])) {
        return Err(locked());
    }
    let mut key = decrypt("encryptedKeyValue", 0x146E_0BE7_ABAC_D0D6)?;
    key.truncate(data.key_bytes);
    Ok(Key { bytes: key, chaining: Some(data) })
}

/// What an element of the agile description says about its key.
struct Parameters {
    hash: Hash,
    salt: Vec<u8>,
    key_bytes: usize,
}

impl Parameters {
    fn read(tag: &Tag<'_>) -> Result<Self> {
        let hash: Hash = match tag.get("hashAlgorithm")?.as_deref() {
            Some("SHA1" | "SHA-1") => hash::<Sha1>,
            Some("SHA256") => hash::<Sha256>,
            Some("SHA384") => hash::<Sha384>,
            Some("SHA512") => hash::<Sha512>,
            _ => return Err(locked()),
        };
        let mut salt = bytes(tag, "saltValue")?;
        // It is hashed for every segment, and no program writes a long one.
        salt.truncate(256);
        Ok(Self { hash, salt, key_bytes: number(tag, "keyBits")?.min(256) as usize / 8 })
    }
}

/// The first element of this name that has this attribute.
fn find<'a>(xml: &'a str, name: &str, attribute: &str) -> Result<Tag<'a>> {
    let mut xml = Tokenizer::new(xml);
    loop {
        if let Token::Start(tag) = xml.token()?
            && tag.name() == name
            && tag.get(attribute)?.is_some()
        {
            return Ok(tag);
        }
    }
}

fn number(tag: &Tag<'_>, attribute: &str) -> Result<u32> {
    tag.get(attribute)?.and_then(|text| text.parse().ok()).ok_or_else(locked)
}

fn bytes(tag: &Tag<'_>, attribute: &str) -> Result<Vec<u8>> {
    tag.get(attribute)?.and_then(|text| base64::prelude::BASE64_STANDARD.decode(&*text).ok()).ok_or_else(locked)
}

fn spin(hash: Hash, salt: &[u8], spins: u32) -> Vec<u8> {
    (0..spins).fold(hash(salt, &password_utf16()), |last, spin| hash(&spin.to_le_bytes(), &last))
}

/// AES in CBC mode.
fn decrypt_chain(key: &[u8], first_vector: &[u8], bytes: &mut [u8]) -> Result<()> {
    let vectors = [first_vector.get(..AES_BLOCK).ok_or_else(locked)?, bytes].concat();
    decrypt_blocks(key, bytes)?;
    bytes.iter_mut().zip(vectors).for_each(|(byte, vector)| *byte ^= vector);
    Ok(())
}

/// AES in ECB mode.
fn decrypt_blocks(key: &[u8], bytes: &mut [u8]) -> Result<()> {
    fn with<Aes: KeyInit + BlockCipherDecrypt<BlockSize = U16>>(key: &[u8], bytes: &mut [u8]) -> Result<()> {
        let blocks = aes::Block::slice_as_chunks_mut(bytes).0;
        Aes::new_from_slice(key).map(|aes| aes.decrypt_blocks(blocks)).map_err(|_| locked())
    }
    match key.len() {
        16 => with::<Aes128>(key, bytes),
        24 => with::<Aes192>(key, bytes),
        _ => with::<Aes256>(key, bytes),
    }
}
