//! What the fuzz targets share.
//!
//! A finding is a panic in fx's own code, a panic that fx does not contain, output that is not JSON,
//! a run that ignores its deadline, or too much memory. Any error is a fine answer.

use std::io::{self, Cursor, Read, Write};
use std::sync::Once;
use std::time::{Duration, Instant};

use fx_facade::node::Payload;
use fx_facade::plugin::Guard;
use fx_facade::{CancelToken, Limits, Reader};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

/// Reads a file as the family `format`, typed and as text.
pub fn read_as(format: &str, file: &[u8]) {
    for value_types in ["auto", "text"] {
        read(&Reader::new().set("format", format).set("valueTypes", value_types), file);
    }
}

/// Reads a file and writes it out. The parts are tiny, so that a small file still has seams.
pub fn read(reader: &Reader, file: &[u8]) {
    let Ok(dataset) = reader.clone().guard(&start()).threads(1).part_size(1 << 10).read(file) else { return };
    let mut envelope = Vec::new();
    if dataset.write("json", &mut envelope).is_ok() {
        assert_json_line(&envelope);
    }
    let _ = dataset.write("arrow", io::sink());
}

/// Panics unless `answer` is one line of JSON.
pub fn assert_json_line(answer: &[u8]) {
    let mut limits = Limits::default();
    limits.max_depth = usize::MAX;
    assert!(Payload::parse(answer, &limits).is_ok() && !answer.trim_ascii_end().contains(&b'\n'));
}

/// Begins one round, and gives its limits. They are low, to keep the rounds quick.
pub fn start() -> Guard {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        // libFuzzer's hook aborts on every panic, even one in a dependency that fx goes on to contain.
        let abort = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            if panic.location().is_some_and(|place| place.file().contains("crates/fx-") || place.file() == file!()) {
                abort(panic);
            }
        }));
    });
    let mut limits = Limits::default();
    (limits.max_unpacked_size, limits.max_value_size) = (1 << 20, 1 << 20);
    Guard::new(limits, Some(Instant::now() + Duration::from_secs(2)), CancelToken::new())
}

/// Mutates one entry of a zip file and packs it again. Mutating the packed bytes would nearly
/// always end at the checksum, so that is done only now and then.
pub fn mutate_zip(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    match repack(&data[..size], seed as usize / 16) {
        Ok(zip) if !seed.is_multiple_of(16) && zip.len() <= max_size => {
            data[..zip.len()].copy_from_slice(&zip);
            zip.len()
        }
        _ => libfuzzer_sys::fuzzer_mutate(data, size, max_size),
    }
}

fn repack(zip: &[u8], choice: usize) -> io::Result<Vec<u8>> {
    const MAX_ENTRY_BYTES: u64 = 64 << 10;
    const GROWTH: usize = 256;
    let (mut old, mut new) = (ZipArchive::new(Cursor::new(zip))?, ZipWriter::new(Cursor::new(Vec::new())));
    for index in 0..old.len() {
        let (is_chosen, mut content) = (index == choice % old.len(), Vec::new());
        let mut entry = old.by_index(index)?;
        entry.by_ref().take(MAX_ENTRY_BYTES).read_to_end(&mut content)?;
        if is_chosen {
            let size = content.len();
            content.resize(size + GROWTH, 0);
            let size = libfuzzer_sys::fuzzer_mutate(&mut content, size, size + GROWTH);
            content.truncate(size);
        }
        let name = String::from_utf8_lossy(entry.name_raw());
        new.start_file(name, SimpleFileOptions::default().compression_method(CompressionMethod::Stored))?;
        new.write_all(&content)?;
    }
    Ok(new.finish()?.into_inner())
}
