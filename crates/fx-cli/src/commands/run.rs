//! `fx run`: one pipeline node on one payload, or on a payload a line for as long as they come.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Arg, ArgAction, ArgMatches, Command};
use fx_facade::node::{Call, Node, Payload};
use fx_facade::plugin::{contain_panic, quote};
use fx_facade::{Error, Limits, Result};

use super::Subcommand;
use crate::flags::{self, Help, limits};
use crate::output::Destination;
use crate::{inputs, messages};

pub const COMMAND: Subcommand = Subcommand {
    name: "run",
    about: "Run a pipeline node: its saved config and a JSON payload in, a JSON answer out",
    examples: "  fx run node.json payload.json
  fx run node.json payload.json --node HTTP=response.json
  fx run node.json --lines      A worker: one answer line for each payload line",
    arguments,
    run: |matches| run(matches).inspect_err(messages::envelope),
};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);

/// A worker keeps this much of its buffers between payloads, so that one large payload does not stay in memory.
const KEPT_BYTES: usize = 1 << 20;

fn arguments(command: Command, help: Help) -> Command {
    let upstream = Arg::new("node")
        .long("node")
        .value_name("NAME=FILE")
        .action(ArgAction::Append)
        .help("The output of an earlier node, for $node[\"NAME\"] in an expression");
    let lines = Arg::new("lines")
        .long("lines")
        .action(ArgAction::SetTrue)
        .help("Answer each line of the payload with one line, and go on after a failure");
    command
        .arg(node_arg())
        .arg(inputs::arg("PAYLOAD", "The previous node's output [default: standard input]"))
        .args([upstream, lines, flags::threads_arg()])
        .args(limits::args(&Limits::default(), help))
        .mut_arg("timeout", |arg| {
            arg.help(format!("Give up on a payload after this long [default: {}]", DEFAULT_TIMEOUT.as_secs()))
        })
}

/// The argument that names a saved node.
pub fn node_arg() -> Arg {
    inputs::arg("NODE", r#"A file that holds {"type": ..., "config": {...}}, or that JSON itself"#).required(true)
}

/// The JSON of the saved node.
pub fn node_text(matches: &ArgMatches) -> Result<String> {
    let path = matches.get_one::<PathBuf>("NODE").map_or(Path::new("-"), PathBuf::as_path);
    match path.to_str() {
        Some(json) if json.trim_start().starts_with('{') && !path.exists() => Ok(json.to_owned()),
        _ => inputs::config_text(path),
    }
}

fn run(matches: &ArgMatches) -> Result<()> {
    let node = Node::from_json(&node_text(matches)?)?;
    let limits = limits::given(matches, &Limits::default())?;
    let files = matches.get_many::<String>("node").into_iter().flatten().map(|given| {
        let (name, path) = given.split_once('=').ok_or_else(|| {
            Error::config(format!("--node: {} has no =", quote(given)))
                .with_hint("write NAME=FILE, such as HTTP=response.json")
        })?;
        Ok((name, path, read_payload(Path::new(path), &limits)?))
    });
    let files = files.collect::<Result<Vec<_>>>()?;
    let upstream = files
        .iter()
        .map(|(name, path, bytes)| Ok((*name, Payload::parse(bytes, &limits).map_err(|error| error.at(path))?)));
    let runner = Runner {
        node,
        upstream: upstream.collect::<Result<_>>()?,
        limits: &limits,
        timeout: limits::timeout(matches).unwrap_or(DEFAULT_TIMEOUT),
        threads: flags::threads(matches),
    };

    let path = inputs::paths(matches, "PAYLOAD")?[0];
    // A worker that appended to its own payloads would never reach their end.
    Destination::new(None, &[path])?.write(|out| match matches.get_flag("lines") {
        true => runner.serve(inputs::stream(path)?, out),
        false => runner.answer(&read_payload(path, &limits)?, out),
    })
}

/// All that stays the same from one payload to the next.
struct Runner<'a> {
    node: Node,
    upstream: Vec<(&'a str, Payload<'a>)>,
    limits: &'a Limits,
    timeout: Duration,
    threads: Option<usize>,
}

impl Runner<'_> {
    fn answer(&self, payload: &[u8], out: &mut (dyn Write + Send)) -> Result<()> {
        let guard = limits::guard(self.limits.clone(), Some(self.timeout));
        let payload = Payload::parse(payload, self.limits)?;
        let mut call = Call::new(&payload).with_guard(guard);
        for (name, output) in &self.upstream {
            call = call.with_upstream(name, output);
        }
        if let Some(threads) = self.threads {
            call = call.with_threads(threads);
        }
        self.node.run(&call, out)
    }

    /// Every line gets exactly one line back, so a host can pair them by counting.
    fn serve(&self, payloads: File, out: &mut (dyn Write + Send)) -> Result<()> {
        let mut payloads = BufReader::with_capacity(64 << 10, payloads);
        // An answer is held back until it is whole: a time-out may strike in the middle of it.
        let (mut line, mut answer) = (Vec::new(), Vec::new());
        while payloads.by_ref().take(read_bound(self.limits)).read_until(b'\n', &mut line)? > 0 {
            let fits = check_size(&line, self.limits);
            if fits.is_err() && !line.ends_with(b"\n") {
                payloads.skip_until(b'\n')?;
            }
            match fits.and_then(|()| contain_panic(|| self.answer(&line, &mut answer))) {
                Ok(()) => out.write_all(&answer)?,
                Err(error) => writeln!(out, "{}", error.to_envelope())?,
            }
            out.flush()?;
            for buffer in [&mut line, &mut answer] {
                buffer.clear();
                buffer.shrink_to(KEPT_BYTES);
            }
        }
        Ok(())
    }
}

fn read_payload(path: &Path, limits: &Limits) -> Result<Vec<u8>> {
    let (file, bound) = (inputs::stream(path)?, read_bound(limits));
    let mut bytes = Vec::with_capacity(file.metadata()?.len().min(bound) as usize);
    file.take(bound).read_to_end(&mut bytes).map_err(|error| Error::from(error).at(path.display()))?;
    check_size(&bytes, limits).map(|()| bytes)
}

/// The size of the smallest payload that is refused. A payload is larger than the file inside it,
/// by base64 or by escapes, and holds other fields too.
fn read_bound(limits: &Limits) -> u64 {
    limits.max_file_size.saturating_mul(2).saturating_add(1 << 20)
}

fn check_size(payload: &[u8], limits: &Limits) -> Result<()> {
    if (payload.len() as u64) < read_bound(limits) {
        return Ok(());
    }
    limits::guard(limits.clone(), None).check_file_size(payload.len() as u64).map_err(|error| error.at("the payload"))
}
