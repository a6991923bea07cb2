//! Runs `fixtures/cases`, whose README describes a case.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use regex::{Captures, Regex};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use serde_json::{Value as Json, json};

use crate::scratch::{Outcome, Scratch, repository};

macro_rules! groups {
    ($($group:ident)*) => {
        $(#[test]
        fn $group() {
            run_group(&stringify!($group).replace('_', "-"));
        })*

        #[test]
        fn every_group_has_a_test() {
            for path in fs::read_dir(suite("")).unwrap().map(|entry| entry.unwrap().path()) {
                let group = path.file_stem().unwrap().to_string_lossy().replace('-', "_");
                let is_group = path.extension().is_some_and(|ending| ending == "json");
                assert!(!is_group || [$(stringify!($group)),*].contains(&group.as_str()), "{group} is not run");
            }
        }
    };
}

groups! {
    columns config dates delimited detect encodings filters fixedwidth headers html json messy node_connectors
    node_file node_flatfile node_html numbers output parquet sqlite values workbooks xml
}

/// JSON is kept as it was written, since a `Value` would round long numbers.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Case {
    id: String,
    why: String,
    text: String,
    encoding: Option<String>,
    base64: Option<String>,
    file: Option<String>,
    name: Option<String>,
    beside: BTreeMap<String, String>,
    config: Option<Box<RawValue>>,
    node: Option<Box<RawValue>>,
    #[serde(deserialize_with = "even_null")]
    payload: Option<Box<RawValue>>,
    nodes: BTreeMap<String, Box<RawValue>>,
    args: Option<Vec<String>>,
    #[serde(deserialize_with = "even_null")]
    result: Option<Box<RawValue>>,
    metadata: Option<Box<RawValue>>,
    output: Option<Box<RawValue>>,
    stdout: Option<String>,
    warns: Option<Vec<String>>,
    error: Option<String>,
    says: Vec<String>,
}

fn even_null<'de, D: Deserializer<'de>>(json: D) -> Result<Option<Box<RawValue>>, D::Error> {
    Box::deserialize(json).map(Some)
}

fn suite(path: &str) -> PathBuf {
    repository("fixtures/cases").join(path)
}

fn run_group(group: &str) {
    let cases: Vec<Case> = serde_json::from_slice(&fs::read(suite(&format!("{group}.json"))).unwrap()).unwrap();
    let failures = cases.iter().filter_map(|case| {
        let scratch = Scratch::new();
        let fault = case.check(&scratch.fx(&case.prepare(&scratch))).err()?;
        Some(format!("{group}/{}: {fault}\n    {}\n", case.id, case.why))
    });
    let failures: String = failures.collect();
    assert!(failures.is_empty(), "\n{failures}");
}

impl Case {
    /// Writes the inputs, and gives the arguments.
    fn prepare(&self, scratch: &Scratch) -> Vec<String> {
        let text_of = |json: &Option<Box<RawValue>>| json.as_ref().map_or("{}", |json| json.get()).to_owned();
        if let Some(node) = &self.node {
            scratch.write("node.json", node.get());
            scratch.write("payload.json", embed_files(&text_of(&self.payload)));
            let mut args = ["run", "node.json", "payload.json"].map(String::from).to_vec();
            for (index, (name, output)) in self.nodes.iter().enumerate() {
                scratch.write(&format!("upstream{index}.json"), embed_files(output.get()));
                args.push(format!("--node={name}=upstream{index}.json"));
            }
            return args;
        }
        let file_name = self.file.as_ref().and_then(|file| Path::new(file).file_name()?.to_str());
        let name = self.name.as_deref().or(file_name).unwrap_or("input");
        scratch.write(name, self.input());
        for (name, file) in &self.beside {
            scratch.write(name, fs::read(suite(file)).unwrap());
        }
        match &self.args {
            Some(args) => args.iter().map(|arg| if arg == "{}" { name } else { arg }.to_owned()).collect(),
            None => ["read", name, "-c", &text_of(&self.config), "--to", "json"].map(String::from).to_vec(),
        }
    }

    fn input(&self) -> Vec<u8> {
        match (&self.file, &self.base64, self.encoding.as_deref().unwrap_or("utf-8")) {
            (Some(file), ..) => fs::read(suite(file)).unwrap(),
            (_, Some(base64), _) => BASE64_STANDARD.decode(base64).unwrap(),
            (.., "utf-16le") => self.text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            (.., "utf-16be") => self.text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            (.., label) => encoding_rs::Encoding::for_label(label.as_bytes()).unwrap().encode(&self.text).0.into(),
        }
    }

    fn check(&self, outcome: &Outcome) -> Result<(), String> {
        let code = self.error.as_ref().map_or(0, |error| if error == "config" { 2 } else { 1 });
        if outcome.code != Some(code) || code != 0 && outcome.stderr.is_empty() {
            return Err(format!("exit {:?}, wanted {code}: {}", outcome.code, outcome.stderr));
        }
        if let Some(stdout) = &self.stdout {
            compare(&json!(stdout), &json!(outcome.stdout), "stdout", true)?;
            return holds(&outcome.stderr, self.says.iter().chain(self.warns.iter().flatten()));
        }
        let answer = parse_exactly(&outcome.stdout)?;
        let (metadata, error) = (&answer["_metadata"], &answer["_metadata"]["error"]);
        compare(&json!(self.error), &error["code"], "error.code", true)?;
        let told = ["message", "hint"].map(|key| error[key].as_str().unwrap_or_default());
        holds(&told.join(" "), &self.says)?;
        for (wanted, got, at) in [
            (&self.result, &answer["result"], "result"),
            (&self.metadata, metadata, "_metadata"),
            (&self.output, &answer, "output"),
        ] {
            if let Some(wanted) = wanted {
                compare(&parse_exactly(wanted.get())?, got, at, at == "result")?;
            }
        }
        let Some(texts) = &self.warns else { return Ok(()) };
        let mut warnings = metadata["warnings"].as_array().into_iter().flatten().filter_map(Json::as_str);
        if warnings.any(|warning| texts.iter().all(|text| warning.contains(text))) == texts.is_empty() {
            return Err(format!("the warnings are {}, wanted {texts:?}", metadata["warnings"]));
        }
        Ok(())
    }
}

fn holds<'a>(said: &str, texts: impl IntoIterator<Item = &'a String>) -> Result<(), String> {
    let lacking = texts.into_iter().find(|text| !said.to_lowercase().contains(&text.to_lowercase()));
    lacking.map_or(Ok(()), |text| Err(format!("{said:?} lacks {text:?}")))
}

/// Unless `is_exact`, an object may hold more keys, and null stands for an absent one.
fn compare(wanted: &Json, got: &Json, at: &str, is_exact: bool) -> Result<(), String> {
    match (wanted, got) {
        (Json::Object(wanted), Json::Object(members)) if !is_exact || wanted.keys().eq(members.keys()) => {
            wanted.iter().try_for_each(|(key, wanted)| compare(wanted, &got[key], &format!("{at}.{key}"), is_exact))
        }
        (Json::Array(wanted), Json::Array(got)) if wanted.len() == got.len() => (0..wanted.len())
            .try_for_each(|index| compare(&wanted[index], &got[index], &format!("{at}[{index}]"), is_exact)),
        _ if wanted == got && !wanted.is_object() => Ok(()),
        _ => Err(format!("{at} is {:.300}, wanted {:.300}", got.to_string(), wanted.to_string())),
    }
}

/// Parses JSON with each number turned into a text such as `number 125e-1`, the same for equal numbers.
fn parse_exactly(json: &str) -> Result<Json, String> {
    static TOKEN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#""(?:[^"\\]|\\.)*"|(-?)([0-9]+)(?:\.([0-9]+))?(?:[eE]([-+]?[0-9]+))?"#).unwrap());
    serde_json::from_str::<&RawValue>(json).map_err(|error| format!("{error}: {json:.300}"))?;
    let spelled = TOKEN.replace_all(json, |token: &Captures<'_>| {
        let part = |index| token.get(index).map_or("", |part| part.as_str());
        let all = [part(2), part(3)].concat();
        let zeros = all.len() - all.trim_end_matches('0').len();
        let exponent = part(4).parse().unwrap_or(0) + zeros as i64 - part(3).len() as i64;
        match all.trim_matches('0') {
            _ if all.is_empty() => token[0].to_owned(),
            "" => r#""number 0""#.to_owned(),
            digits => format!(r#""number {}{digits}e{exponent}""#, part(1)),
        }
    });
    serde_json::from_str(&spelled).map_err(|error| error.to_string())
}

fn embed_files(json: &str) -> String {
    static FILE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"\{\s*"\$base64":\s*"([^"]+)"\s*\}"#).unwrap());
    let embed = |file: &Captures<'_>| json!(BASE64_STANDARD.encode(fs::read(suite(&file[1])).unwrap())).to_string();
    FILE.replace_all(json, embed).into_owned()
}
