//! Builds fx, installs the peers, and starts the Python programs under `xtask/bench`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use crate::{built, cargo, repository, run};

/// Races fx against its peers.
pub fn race(options: &[&str]) -> Result<()> {
    start("fxbench", options, &mut cargo("build --release --package fx-cli"), &[])
}

/// Times fx's other paths against their plain twins.
pub fn paths(options: &[&str]) -> Result<()> {
    let mut build = cargo("build --release --package fx-cli --bin fx --package xtask --example library_paths");
    start(
        "fxbench.paths",
        options,
        &mut build,
        &[Path::new("--library"), &built("release").join("examples/library_paths")],
    )
}

fn start(module: &str, options: &[&str], build: &mut Command, defaults: &[&Path]) -> Result<()> {
    if !options.iter().any(|option| ["--fx", "--no-fx", "--help", "-h"].contains(option)) {
        run(build)?;
    }
    let in_home = || Some(env::home_dir()?.join(".cache/fx-bench"));
    let cache = env::var_os("FX_BENCH_DIR").map(PathBuf::from).or_else(in_home).context("set FX_BENCH_DIR")?;
    let path = env::var_os("PATH").unwrap_or_default();
    run(Command::new(install_peers(&cache.join("venv"))?)
        .args(["-m", module, "--fx"])
        .arg(built("release").join("fx"))
        .args(defaults)
        .args(options)
        .env("PATH", env::join_paths([cache.join("cli/bin")].into_iter().chain(env::split_paths(&path)))?)
        .env("FX_BENCH_DIR", cache)
        .env("PYTHONPATH", repository("xtask/bench"))
        .env("PYTHONDONTWRITEBYTECODE", "1"))
}

/// Gives the Python of an environment that holds exactly `requirements.txt`.
fn install_peers(venv: &Path) -> Result<PathBuf> {
    let (wanted, installed) = (repository("xtask/bench/requirements.txt"), venv.join("requirements.txt"));
    if fs::read(&installed).ok() != Some(fs::read(&wanted)?) {
        eprintln!("installing the peers in {}", venv.display());
        run(Command::new("python3").args(["-m", "venv", "--clear"]).arg(venv))?;
        run(Command::new(venv.join("bin/pip"))
            .args(["install", "--quiet", "--only-binary", ":all:", "-r"])
            .arg(&wanted))?;
        fs::copy(wanted, installed)?;
    }
    Ok(venv.join("bin/python"))
}
