//! Checks that each cargo feature brings its formats and nothing else.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::{built, cargo, output, repository, run};

/// Each feature, the formats that it registers, and a file that needs it.
const FEATURES: [(&str, &[&str], &str); 7] = [
    ("csv", &["delimited", "fixedwidth"], "parts.csv"),
    ("excel", &["ods", "spreadsheetml", "xls", "xlsb", "xlsx"], "parts.xlsx"),
    ("html", &["html", "mhtml"], "parts.html"),
    ("json", &["json", "ndjson"], "parts.json"),
    ("parquet", &["parquet"], "parts.parquet"),
    ("sqlite", &["sqlite"], "parts.db"),
    ("xml", &["xml"], "parts.xml"),
];

const CSV_PROGRAM_BYTES: u64 = 2_500_000;

/// `cc` stands for all C code, which it would compile.
const HEAVY_CRATES: [&str; 4] = ["cc", "calamine", "html5ever", "parquet"];

/// Checks `fx` with no feature, each alone, and all, then the program that reads only CSV.
/// Only the sizes of the `release` profile mean much, and its builds take long.
pub fn check(profile: &str) -> Result<()> {
    let all = FEATURES.map(|(feature, ..)| feature);
    for features in [&[][..]].into_iter().chain(all.chunks(1)).chain([&all[..]]) {
        let build = format!("build --quiet --profile {profile} --package fx-cli --no-default-features");
        run(cargo(&build).args(["--features", &features.join(",")]))?;
        let fx = built(profile).join("fx");
        check_formats(&fx, features)?;
        print_size(&format!("fx with [{}]", features.join(" ")), &fx)?;
    }
    check_csv_program()
}

fn check_csv_program() -> Result<()> {
    let selection = "--package fx-facade --no-default-features --features csv";
    let tree = output(&mut cargo(&format!("tree {selection} --edges normal,build --prefix none")))?;
    for heavy in HEAVY_CRATES {
        ensure!(!tree.lines().any(|line| line.starts_with(&format!("{heavy} v"))), "reading CSV depends on {heavy}");
    }
    run(&mut cargo(&format!("build --quiet --profile small {selection} --example csv_to_ndjson")))?;
    let bytes =
        print_size("a program that reads only CSV, built for size", &built("small").join("examples/csv_to_ndjson"))?;
    ensure!(bytes <= CSV_PROGRAM_BYTES, "the program that reads only CSV is above {CSV_PROGRAM_BYTES} bytes");
    Ok(())
}

fn check_formats(fx: &Path, features: &[&str]) -> Result<()> {
    let listing = output(Command::new(fx).arg("formats"))?;
    let readers = listing.lines().skip(1).map_while(|line| line.split_whitespace().next());
    let mut listed: Vec<_> = readers.collect();
    let mut wanted = Vec::new();
    for (feature, formats, sample) in FEATURES {
        let read = Command::new(fx).arg("read").arg(repository("fixtures/features").join(sample)).output()?;
        let answer = String::from_utf8(read.stdout)?;
        if features.contains(&feature) {
            wanted.extend_from_slice(formats);
            ensure!(read.status.success(), "with {features:?}, {sample} gives {answer}");
        } else {
            let names_feature =
                answer.contains("unsupportedFormat") && answer.contains(&format!("feature `{feature}`"));
            ensure!(names_feature, "with {features:?}, {sample} gives {answer}");
        }
    }
    listed.sort_unstable();
    wanted.sort_unstable();
    ensure!(listed == wanted, "with {features:?}, the formats are {listed:?}, not {wanted:?}");
    Ok(())
}

fn print_size(what: &str, program: &Path) -> Result<u64> {
    let bytes = fs::metadata(program)?.len();
    println!("{:6.2} MB  {what}", bytes as f64 / 1e6);
    Ok(bytes)
}
