//! Damages every fixture in two seeded ways. `cargo xtask fuzz` searches much further.

use std::fs;
use std::path::Path;
use std::sync::Mutex;

use fastrand::Rng;
use fx_facade::{Limits, Reader};
use serde_json::Value as Json;

use crate::fixture;

const MAX_BYTES: usize = 32 << 10;
const ROUNDS: usize = 2;

/// Panics in fx's own code. A read would hide one in a `damaged` error, as it does a dependency's.
static OWN_PANICS: Mutex<Vec<String>> = Mutex::new(Vec::new());

#[test]
fn a_damaged_file_gives_json_or_an_error_and_no_panic() {
    let usual_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if panic.location().is_some_and(|place| place.file().starts_with("crates") && place.file().contains("src")) {
            OWN_PANICS.lock().unwrap().push(panic.to_string());
        }
        usual_hook(panic);
    }));
    let mut limits = Limits::default();
    (limits.max_unpacked_size, limits.max_columns) = (1 << 20, 1000);

    let samples = samples(&fixture(""));
    assert!(samples.len() > 400);
    for (name, sample) in samples {
        let mut rng = Rng::with_seed(sample.len() as u64);
        for round in 0..ROUNDS {
            let reader = Reader::new().limits(limits.clone()).set("valueTypes", ["auto", "text"][round % 2]);
            let mut envelope = Vec::new();
            if reader.read(mutate(&sample, &mut rng)).and_then(|dataset| dataset.write("json", &mut envelope)).is_ok() {
                assert!(serde_json::from_slice::<serde::de::IgnoredAny>(&envelope).is_ok(), "{name}, round {round}");
            }
            let panics = std::mem::take(&mut *OWN_PANICS.lock().unwrap());
            assert!(panics.is_empty(), "{name}, round {round}: {panics:#?}");
        }
    }
}

/// Each small file, and the text of each case, with its name.
fn samples(path: &Path) -> Vec<(String, Vec<u8>)> {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().flat_map(|entry| samples(&entry.unwrap().path())).collect();
    }
    let (name, bytes) = (path.display().to_string(), fs::read(path).unwrap());
    let text_of = |case: &Json| Some((format!("{name}: {}", case["id"]), case["text"].as_str()?.into()));
    let mut samples = match serde_json::from_slice::<Vec<Json>>(&bytes) {
        Ok(cases) if path.parent().unwrap().ends_with("cases") => cases.iter().filter_map(text_of).collect(),
        _ => vec![(name, bytes)],
    };
    samples.retain(|(_, bytes)| (1..=MAX_BYTES).contains(&bytes.len()));
    samples
}

fn mutate(sample: &[u8], rng: &mut Rng) -> Vec<u8> {
    const AWKWARD: [&[u8]; 8] =
        [b"\"", b"\n", b"<", b"[", b"\0", b"\xff\xff\xff\xff", b"99999999999999999999", "é".as_bytes()];
    let mut bytes = sample.to_vec();
    for _ in 0..rng.usize(1..=3) {
        let start = rng.usize(..=bytes.len());
        let (end, awkward) = (bytes.len().min(start + rng.usize(1..24)), AWKWARD[rng.usize(..AWKWARD.len())]);
        match rng.u8(..6) {
            0 => bytes.truncate(start),
            1 => drop(bytes.drain(start..end)),
            2 => drop(bytes.splice(start..start, bytes[start..end].to_vec())),
            3 => drop(bytes.splice(start..start, awkward.iter().copied())),
            4 => bytes[start..].iter_mut().zip(awkward).for_each(|(old, new)| *old = *new),
            _ => bytes[start..].iter_mut().take(1).for_each(|byte| *byte ^= 1 << rng.u8(..8)),
        }
    }
    bytes
}
