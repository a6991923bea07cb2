//! What fx says beside its output: errors, warnings and notes on standard error.

use std::io::{self, Write};

use fx_facade::{Error, Metadata};

use crate::output;
use crate::terminal::{Paint, Style, escape};

/// Prints a failure with its hint.
pub fn error(error: &Error) {
    say("error", Style::Error, error.message());
    say("hint", Style::Bold, error.hint());
}

/// Prints a failure on standard output, for a caller that reads JSON there.
pub fn envelope(error: &Error) {
    // If standard output is what failed, the message on standard error is all we can give.
    let _ = output::print(&(error.to_envelope() + "\n"));
}

/// Prints what a user must hear about a read, whatever the output holds.
pub fn findings(metadata: &Metadata) {
    metadata.warnings.iter().for_each(|text| warning(text));
    for ignored in &metadata.ignored_options {
        note(&format!("{} is ignored: {}", ignored.option, ignored.reason));
    }
}

/// Prints something that may make the result wrong.
pub fn warning(text: &str) {
    say("warning", Style::Warning, text);
}

/// Prints something that may surprise.
pub fn note(text: &str) {
    say("note", Style::Bold, text);
}

/// Further lines of a message are indented, so that text from a file cannot pose as a message of ours.
fn say(label: &str, style: Style, text: &str) {
    let label = Paint::on(&io::stderr()).apply(style, &format!("{label}:"));
    let lines: Vec<_> = text.split('\n').map(escape).collect();
    // A failure to write to standard error has nowhere to be reported.
    let _ = io::stderr().write_all(format!("{label} {}\n", lines.join("\n  ")).as_bytes());
}
