//! Unpacks one page into a buffer of the size that its header declares, and never past it.

use std::io::Read;

use fx_core::{Error, ErrorKind, Result};
use parquet::basic::Compression;

use crate::malformed;

/// Fills `out` exactly, or fails.
pub fn unpack(codec: Compression, packed: &[u8], out: &mut [u8]) -> Result<()> {
    let length = match codec {
        Compression::SNAPPY => snap::raw::Decoder::new().decompress(packed, out).map_err(malformed)?,
        Compression::GZIP(_) => drain(flate2::bufread::MultiGzDecoder::new(packed), out)?,
        #[cfg(feature = "codecs")]
        Compression::BROTLI(_) => drain(brotli_decompressor::Decompressor::new(packed, 1 << 16), out)?,
        #[cfg(feature = "codecs")]
        Compression::ZSTD(_) => zstd::bulk::decompress_to_buffer(packed, out).map_err(malformed)?,
        #[cfg(feature = "codecs")]
        Compression::LZ4_RAW => lz4_flex::decompress_into(packed, out).map_err(malformed)?,
        // Writers have meant three framings by this one name.
        #[cfg(feature = "codecs")]
        Compression::LZ4 => match hadoop_lz4(packed, out) {
            Some(length) => length,
            None => drain(lz4_flex::frame::FrameDecoder::new(packed), out)
                .or_else(|_| lz4_flex::decompress_into(packed, out).map_err(malformed))?,
        },
        _ => return Err(unsupported(codec)),
    };
    if length == out.len() { Ok(()) } else { Err(Error::damaged("it does not unpack to the size that it declares")) }
}

/// Reads one byte more than fits, to tell a stream that ends from one that goes on.
fn drain(mut stream: impl Read, out: &mut [u8]) -> Result<usize> {
    stream.read_exact(out).and_then(|()| stream.read(&mut [0])).map(|more| out.len() + more).map_err(malformed)
}

/// Blocks that each follow their unpacked and their packed length.
#[cfg(feature = "codecs")]
fn hadoop_lz4(mut packed: &[u8], out: &mut [u8]) -> Option<usize> {
    let mut filled = 0;
    while !packed.is_empty() {
        let mut length = || Some(u32::from_be_bytes(packed.split_off(..4)?.try_into().ok()?) as usize);
        let (unpacked_length, packed_length) = (length()?, length()?);
        let block = packed.split_off(..packed_length)?;
        filled += lz4_flex::decompress_into(block, &mut out[filled..]).ok().filter(|&got| got == unpacked_length)?;
    }
    Some(filled)
}

fn unsupported(codec: Compression) -> Error {
    let name = codec.to_string();
    let name = name.split('(').next().unwrap_or_default();
    let hint = match codec {
        Compression::LZO => "write the file again with Snappy, gzip or Zstandard",
        _ => "build with the cargo feature `codecs` of fx-parquet",
    };
    Error::new(ErrorKind::UnsupportedFormat, format!("this build does not read {name} compression")).with_hint(hint)
}
