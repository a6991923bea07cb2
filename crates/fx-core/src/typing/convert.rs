//! Converts one column of one block, and gathers its evidence on the way.
//!
//! [`Converter::any`] takes every cell through [`interpret`]. A block that is all of one sort has a
//! tight loop in [`super::uniform`] instead.

use arrow_array::ArrayRef;
use arrow_schema::DataType;

use super::Typing;
use super::evidence::Evidence;
use super::reading::{Outcome, Reading, Remark, interpret};
use super::settle::{Case, Habits};
use super::shape::{self, Contents, sorts};
use crate::output::batch::Column;
use crate::plugin::TextTyping;
use crate::scan::cell::Cell;
use crate::settings::SetType;
use crate::value::Value;

/// One column of one block, as values.
pub(crate) struct Converted {
    pub column: Column,
    pub contents: Contents,
    /// The rows of the block that need a word in the metadata.
    pub remarks: Vec<(usize, Remark)>,
}

impl Converted {
    fn plain(array: ArrayRef) -> Self {
        Self { contents: Contents::of_array(&array), column: array.into(), remarks: Vec::new() }
    }

    /// A format's own array, if the reading leaves its values as they are.
    pub fn passed_through(array: &ArrayRef, reading: Reading, typing: &Typing) -> Option<Self> {
        let needs_zone = matches!(array.data_type(), DataType::Timestamp(_, None)) && !typing.zone.is_utc();
        let is_unchanged = match (reading, array.data_type()) {
            (Reading::Set { entry, .. }, DataType::Decimal128(..) | DataType::Decimal256(..)) => {
                typing.set_columns[entry].kind == SetType::Number
            }
            _ => reading.is_inferred() && !needs_zone,
        };
        (is_unchanged && typing.null_values.is_empty()).then(|| Self::plain(shape::as_utc(array)))
    }
}

/// The cells of one column with what it takes to read them.
pub(crate) struct Converter<'a> {
    pub cells: &'a [Cell],
    /// The block's text, which is padded so that 32 bytes can be read after any cell's start or before its end.
    pub text: &'a str,
    pub typing: &'a Typing,
    pub habits: &'a Habits,
}

impl Converter<'_> {
    /// Gathers evidence and converts under `guess`, or under the block's own best reading if the guess does not fit.
    pub fn under_guess(&self, guess: Option<Reading>, set_entry: Option<usize>) -> (Evidence, Reading, Converted) {
        let best_for = |evidence: &Evidence| self.habits.guess(Case { evidence, set_entry }, self.typing);
        let guess = guess.unwrap_or_else(|| {
            best_for(&self.observe(self.cells.iter().filter(|cell| !matches!(cell, Cell::Empty)).take(16)))
        });
        let mut evidence = Evidence::default();
        if let Some(array) = self.uniform(guess, &mut evidence) {
            return (evidence, guess, Converted::plain(array));
        }
        let evidence = self.observe(self.cells.iter());
        // What has been seen to be text stays text.
        let reading = if guess == Reading::Text || !guess.is_inferred() { guess } else { best_for(&evidence) };
        (evidence, reading, if reading == guess { self.any(reading) } else { self.under(reading) })
    }

    /// Converts under a settled reading.
    pub fn under(&self, reading: Reading) -> Converted {
        self.uniform(reading, &mut Evidence::default()).map_or_else(|| self.any(reading), Converted::plain)
    }

    pub(super) fn observe<'c>(&self, cells: impl Iterator<Item = &'c Cell>) -> Evidence {
        let mut evidence = Evidence::default();
        let observes_all = self.typing.observes_all_text;
        let is_inferring = self.typing.is_typed && self.habits.text_typing == TextTyping::Any;
        for cell in cells {
            match *cell {
                Cell::Text(span) => {
                    evidence.texts += 1;
                    let text = span.of(self.text);
                    if is_inferring || observes_all || (self.typing.is_typed && text.as_bytes().get(4) == Some(&b'-')) {
                        evidence.observe(text);
                    }
                }
                Cell::Literal(span) => {
                    evidence.literals += 1;
                    if observes_all {
                        evidence.observe(span.of(self.text));
                    }
                }
                Cell::Empty | Cell::Listed(_) | Cell::Error(_) | Cell::Marker(_) => {}
                _ => evidence.stored += 1,
            }
        }
        evidence
    }

    fn any(&self, reading: Reading) -> Converted {
        let (mut values, mut remarks) = (Vec::with_capacity(self.cells.len()), Vec::new());
        let (mut printed, mut printed_ends) = (Vec::new(), Vec::new());
        for (row, &cell) in self.cells.iter().enumerate() {
            let (outcome, remark) = interpret(cell, self.text, reading, self.typing);
            remarks.extend(remark.map(|remark| (row, remark)));
            values.push(match outcome {
                Outcome::Value(value) | Outcome::Printed(value @ Value::Text(_)) => value,
                Outcome::Printed(value) => {
                    value.print(&mut printed);
                    printed_ends.push((row, printed.len()));
                    Value::Null
                }
            });
        }
        let (printed, mut start) = (String::from_utf8_lossy(&printed), 0);
        for (row, end) in printed_ends {
            values[row] = Value::Text(&printed[std::mem::replace(&mut start, end)..end]);
        }
        let mut contents = if reading == Reading::Shown { Contents::of(sorts::TEXT) } else { Contents::default() };
        values.iter().for_each(|value| contents.add(value));
        Converted { column: contents.shape().build(&values), contents, remarks }
    }
}
