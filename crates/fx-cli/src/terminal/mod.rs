//! Showing things to a person: safe text, colour, tables and progress.

mod escape;
mod grid;
mod progress;
pub mod table;

use std::env;
use std::fs::File;
use std::io::IsTerminal;

pub use escape::{Escaping, escape};
pub use grid::{Align, Grid, fit};
pub use progress::Progress;

/// The part that a piece of text plays.
#[derive(Clone, Copy)]
pub enum Style {
    /// A heading or a label.
    Bold,
    /// What explains the data, and is not data.
    Dim,
    /// The label of a warning.
    Warning,
    /// The label of an error.
    Error,
}

/// Styles text, or leaves it plain.
#[derive(Clone, Copy, Default)]
pub struct Paint {
    has_colour: bool,
}

impl Paint {
    /// Colour on a terminal that can show it, unless `NO_COLOR` is set.
    pub fn on(stream: &impl IsTerminal) -> Self {
        Self { has_colour: is_capable(stream) && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()) }
    }

    /// `text` in `style`.
    pub fn apply(self, style: Style, text: &str) -> String {
        let code = match style {
            _ if !self.has_colour => return text.to_owned(),
            Style::Bold => "1",
            Style::Dim => "2",
            Style::Warning => "1;33",
            Style::Error => "1;31",
        };
        format!("\x1b[{code}m{text}\x1b[0m")
    }
}

/// What a destination can show.
#[derive(Clone, Copy)]
pub struct Screen {
    /// Its colours.
    pub paint: Paint,
    /// The columns of a line. A pipe has no end to its lines.
    pub width: usize,
}

impl Screen {
    /// The screen of a terminal, or of a pipe or a file for `None`.
    pub fn of(terminal: Option<&File>) -> Self {
        let Some(terminal) = terminal else { return Self { paint: Paint::default(), width: usize::MAX } };
        let width = terminal_size::terminal_size_of(terminal).map_or(80, |(width, _)| width.0.into());
        Self { paint: Paint::on(terminal), width }
    }
}

/// `1234567` and `"row"` as `1,234,567 rows`.
pub fn count(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

fn grouped(number: u64) -> String {
    let mut digits = number.to_string();
    for at in (1..digits.len().saturating_sub(2)).rev().step_by(3) {
        digits.insert(at, ',');
    }
    digits
}

/// Whether the stream is a terminal that understands escape sequences.
fn is_capable(stream: &impl IsTerminal) -> bool {
    stream.is_terminal() && env::var_os("TERM").is_none_or(|name| name != "dumb")
}

#[cfg(test)]
mod tests {
    #[test]
    fn counts_are_grouped_in_threes() {
        let shown = [0, 1, 999, 1000, 123_456, 1_234_567].map(|number| super::count(number, "row"));
        assert_eq!(shown, ["0 rows", "1 row", "999 rows", "1,000 rows", "123,456 rows", "1,234,567 rows"]);
    }
}
