//! Runs the shell examples of the README and of `docs/`. `CONTRIBUTING.md` says how to write one.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use regex::Regex;

use crate::scratch::{Scratch, repository};

#[test]
fn the_examples_print_what_the_pages_show() {
    let mut pages = pages_under(&repository("docs"));
    pages.push(repository("README.md"));
    let (mut commands, mut failures) = (0, String::new());
    for page in pages {
        let scratch = Scratch::new();
        for folder in ["docs", "fixtures"] {
            symlink(repository(folder), scratch.path(folder)).unwrap();
        }
        for (info, body) in fenced_blocks(&fs::read_to_string(&page).unwrap()) {
            if let Some(name) = info.split(' ').find_map(|word| word.strip_prefix("file=")) {
                scratch.write(name, &body);
            }
            for (command, shown) in if info == "console" { exchanges(&body) } else { Vec::new() } {
                commands += 1;
                let outcome = scratch.shell(&format!("exec 2>&1\n{command}"));
                let may_fail = shown.contains("error");
                if outcome.code != Some(0) && !may_fail || !shown.is_empty() && !is_shown(&outcome.stdout, &shown) {
                    let (page, got) = (page.file_name().unwrap().display(), outcome.stdout);
                    failures += &format!(
                        "\n{page}: $ {command}\n-- shown:\n{shown}\n-- exit {:?}, printed:\n{got}",
                        outcome.code
                    );
                }
            }
        }
    }
    assert!(commands > 0 && failures.is_empty(), "{failures}");
}

fn pages_under(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let paths = paths.flat_map(|path| if path.is_dir() { pages_under(&path) } else { vec![path] });
    paths.filter(|path| path.extension().is_some_and(|ending| ending == "md")).collect()
}

/// The info string and the body of each block.
fn fenced_blocks(page: &str) -> Vec<(String, String)> {
    let (mut lines, mut blocks) = (page.lines(), Vec::new());
    while let Some(info) = lines.find_map(|line| line.strip_prefix("```")) {
        let body = lines.by_ref().take_while(|line| *line != "```").map(|line| format!("{line}\n"));
        blocks.push((info.to_owned(), body.collect()));
    }
    blocks
}

/// Each command with the output shown under it.
fn exchanges(block: &str) -> Vec<(String, String)> {
    let exchange = |text: &str| {
        let end = text.match_indices('\n').map(|(at, _)| at).find(|&at| !text[..at].ends_with('\\'));
        let (command, shown) = text.split_at(end.unwrap_or(text.len()));
        (command.to_owned(), shown.trim_matches('\n').to_owned())
    };
    format!("\n{block}").split("\n$ ").skip(1).map(exchange).collect()
}

fn is_shown(printed: &str, shown: &str) -> bool {
    let line = |line: &str| match line.trim() {
        "..." => "(?:.*\n)*".to_owned(),
        _ => line.trim_end().split("...").map(regex::escape).collect::<Vec<_>>().join(".*") + "[ \r]*\n",
    };
    let pattern = format!("^{}$", shown.lines().map(line).collect::<String>());
    Regex::new(&pattern).unwrap().is_match(&format!("{}\n", printed.trim_matches('\n')))
}
