//! Seeds the targets of `fuzz/` from the fixtures, and runs them under a memory cap.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use fx_facade::Reader;
use serde_json::Value as Json;

use crate::{cargo, repository};

/// Larger fixtures would slow every round.
const MAX_BYTES: usize = 64 << 10;

const NUMBER_FORMATS: [&str; 7] = [
    "000000",
    "#,##0.00;[Red](#,##0.00);\"-\";@",
    "0.0E+00",
    "# ??/??",
    "[$-409]dddd, mmmm d, yyyy h:mm:ss.000 AM/PM",
    "[h]:mm:ss",
    "[>=1000]0.0,\\k;[<0]_(* 0%;General",
];

/// Fuzzes `targets`, or all of them, each for `seconds`. A finding does not stop the others.
pub fn run(seconds: u32, targets: &[&str]) -> Result<()> {
    let all = crate::output(&mut cargo("fuzz list")).context("this needs `cargo install cargo-fuzz --locked`")?;
    let targets = if targets.is_empty() { all.lines().collect() } else { targets.to_vec() };
    // The versions that are fuzzed are those that ship.
    fs::copy(repository("Cargo.lock"), repository("fuzz/Cargo.lock"))?;
    let (seeds, mut failed) = (seeds()?, Vec::new());
    for target in targets {
        let corpus = repository("fuzz/corpus").join(target);
        fs::create_dir_all(&corpus)?;
        for (index, (_, bytes)) in seeds.iter().filter(|(name, _)| name == target).enumerate() {
            fs::write(corpus.join(format!("seed-{index}")), bytes)?;
        }
        let bounds = format!("-max_total_time={seconds} -max_len={MAX_BYTES} -rss_limit_mb=1024 -timeout=10");
        if !cargo(&format!("fuzz run --sanitizer none {target} -- {bounds} -print_final_stats=1")).status()?.success() {
            failed.push(target);
        }
    }
    ensure!(failed.is_empty(), "these targets failed, and fuzz/artifacts holds their inputs: {}", failed.join(", "));
    Ok(())
}

/// Each seed, with the name of its target. A reader's target is named for its format.
fn seeds() -> Result<Vec<(String, Vec<u8>)>> {
    let mut seeds: Vec<_> = NUMBER_FORMATS.map(|code| ("number_format".to_owned(), code.into())).into();
    let mut files = Vec::new();
    for path in files_under(&repository("fixtures"))? {
        let bytes = fs::read(&path)?;
        if !path.parent().is_some_and(|folder| folder.ends_with("cases")) {
            files.push(bytes);
            continue;
        }
        for case in serde_json::from_slice::<Vec<Json>>(&bytes).unwrap_or_default() {
            files.extend(case["text"].as_str().map(Vec::from));
            seeds.extend(case.get("config").map(|config| ("config".into(), config.to_string().into())));
            seeds.extend(case.get("node").map(|node| ("node".into(), format!("{node}\n{}", case["payload"]).into())));
        }
    }
    for bytes in files.into_iter().filter(|bytes| bytes.len() <= MAX_BYTES) {
        if let Ok(source) = Reader::new().identify(bytes.clone()) {
            seeds.push((source.detected_format, bytes.clone()));
        }
        seeds.push(("detect".into(), bytes));
    }
    Ok(seeds)
}

fn files_under(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        files.extend(if path.is_dir() { files_under(&path)? } else { vec![path] });
    }
    files.sort();
    Ok(files)
}
