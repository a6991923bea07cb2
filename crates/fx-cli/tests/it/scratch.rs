//! A folder to run `fx` in.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::Value as Json;

pub const FX: &str = env!("CARGO_BIN_EXE_fx");

pub const STOCK: &str = "Part;Qty;Due\nBolt;4;29.02.2024\nNut;12;\nWasher;250;01.03.2024\n";

/// A path in the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A folder that holds [`STOCK`] as `stock.csv`.
    pub fn with_stock() -> Self {
        let scratch = Self::new();
        scratch.write("stock.csv", STOCK);
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The names in the folder, sorted.
    pub fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// `fx` with no input and both outputs piped.
    pub fn command(&self, args: &[impl AsRef<OsStr>]) -> Command {
        let mut command = Command::new(FX);
        command
            .args(args)
            .current_dir(self.0.path())
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    pub fn fx(&self, args: &[impl AsRef<OsStr>]) -> Outcome {
        self.command(args).output().unwrap().into()
    }

    /// Runs a shell script that finds `fx` on its path.
    pub fn shell(&self, script: &str) -> Outcome {
        let path = format!("{}:{}", Path::new(FX).parent().unwrap().display(), std::env::var("PATH").unwrap());
        let mut shell = Command::new("sh");
        shell.args(["-c", script]).env("PATH", path).current_dir(self.0.path()).output().unwrap().into()
    }
}

/// How a run ended.
#[derive(Debug)]
pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Outcome {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

impl Outcome {
    /// The output of a run that must have succeeded.
    #[track_caller]
    pub fn text(&self) -> &str {
        assert_eq!(self.code, Some(0), "{self:#?}");
        &self.stdout
    }

    #[track_caller]
    pub fn json(&self) -> Json {
        serde_json::from_str(self.text()).unwrap()
    }

    #[track_caller]
    pub fn assert_fails(&self, code: i32, says: &str) {
        assert!(self.code == Some(code) && self.stderr.contains(says), "wanted exit {code} and {says:?}: {self:#?}");
    }

    /// The code in the error envelope.
    #[track_caller]
    pub fn error_code(&self) -> Json {
        serde_json::from_str::<Json>(&self.stdout).unwrap()["_metadata"]["error"]["code"].take()
    }
}
