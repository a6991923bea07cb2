//! Number formats: what a stored number means, and what its cell shows.
//!
//! A workbook stores a date as a count of days, and only the cell's format code tells it from an
//! amount. A code is parsed once ([`code`]). From then on it says which [`Kind`] of value the cell
//! holds ([`serial`]) or, for a column that is wanted as text, spells the value as Excel does
//! ([`show_number`], [`show_time`]). Spelling works on decimal digits, so `1.005` shows as `1.01`.

mod built_in;
mod code;
mod decimal;
mod serial;
mod show_number;
mod show_time;
#[cfg(test)]
mod tests;

use fx_core::Value;
use fx_core::plugin::Sink;

use code::{Section, Token};
pub(crate) use decimal::PRECISION;
pub(crate) use serial::{Epoch, MILLIS_PER_DAY};

/// A parsed format code, such as `#,##0.00` or `yyyy-mm-dd`. The default is `General`.
#[derive(Clone, Debug, Default)]
pub(crate) struct NumberFormat {
    kind: Kind,
    /// The sections for numbers, in the code's order. None means `General`.
    sections: Vec<Section>,
    /// The section for text, unless it shows the text as it is.
    text_section: Option<Section>,
}

/// What a format makes of a number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Kind {
    #[default]
    Number,
    Date,
    DateTime,
    Time,
    Duration,
}

impl NumberFormat {
    /// Parses a code. Whatever is not understood shows as it is written.
    pub fn parse(code: &str) -> Self {
        let mut sections = code::parse(code);
        let last_is_text = sections.len() > 3 || sections.last().is_some_and(|last| last.has(&Token::Text));
        let text_section = sections.pop_if(|_| last_is_text).filter(|section| section.has(&Token::Text));
        let text_section = text_section.filter(|section| section.tokens != [Token::Text]);
        Self { kind: kind_of(&sections), sections, text_section }
    }

    /// The format that an id stands for when the workbook does not define it.
    pub fn built_in(id: u32) -> Self {
        Self::parse(built_in::code(id))
    }

    /// The format that a workbook defines under an id.
    pub fn defined(id: u32, code: &str) -> Self {
        let defined = Self::parse(code);
        let follows_locale = built_in::is_short_date(id) && defined.kind != Kind::Number;
        if follows_locale { Self::built_in(id) } else { defined }
    }

    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// Whether it shows a number as it is.
    pub fn is_general(&self) -> bool {
        self.sections.iter().all(|section| section.tokens == [Token::General])
    }

    /// Pushes a cell that stores a number: as the value that it stands for, or as the text that it shows.
    #[inline]
    pub fn push_number(&self, sink: &mut Sink<'_>, column: usize, number: f64, epoch: Epoch) {
        if !number.is_finite() {
            sink.error(column, "#NUM!");
        } else if sink.wants_shown_text(column) {
            sink.text(column, &self.show_number(number, epoch));
        } else if self.kind == Kind::Number || !serial::push(sink, column, number, self.kind, epoch) {
            push_plain_number(sink, column, number);
        }
    }

    /// Pushes a cell that stores text.
    #[inline]
    pub fn push_text(&self, sink: &mut Sink<'_>, column: usize, text: &str) {
        match &self.text_section {
            Some(section) if sink.wants_shown_text(column) => {
                sink.text(column, &show_text(section, text, sink.guard().limits().max_value_size));
            }
            _ => sink.text(column, text),
        }
    }

    fn show_number(&self, number: f64, epoch: Epoch) -> String {
        let mut shown = String::with_capacity(32);
        match self.section_for(number) {
            Some((section, _)) if section.is_time() && show_time::show(section, number, epoch, &mut shown) => {}
            Some((section, shows_sign)) if !section.is_time() => {
                show_number::show(section, if shows_sign { number } else { number.abs() }, &mut shown);
            }
            _ => show_number::general(number, &mut shown),
        }
        shown
    }

    /// The section that shows `number`, and whether a minus sign goes before it.
    /// A section that only negative numbers reach spells its own sign, or leaves it out.
    fn section_for(&self, number: f64) -> Option<(&Section, bool)> {
        let count = self.sections.len();
        let has_conditions = self.sections.iter().any(|section| section.condition.is_some());
        self.sections.iter().enumerate().find_map(|(position, section)| {
            let (applies, shows_sign) = match (section.condition, position) {
                (Some(condition), _) => (condition.holds(number), !condition.admits_only_negatives()),
                (None, 0) => (count == 1 || number > 0.0 || (count == 2 && number == 0.0), true),
                (None, 1) if count > 2 || !has_conditions => (number < 0.0, false),
                (None, _) => (true, true),
            };
            applies.then_some((section, shows_sign))
        })
    }
}

/// Pushes a cell that stores true or false.
#[inline]
pub(crate) fn push_bool(sink: &mut Sink<'_>, column: usize, truth: bool) {
    if sink.wants_shown_text(column) {
        sink.text(column, if truth { "TRUE" } else { "FALSE" });
    } else {
        sink.value(column, Value::Bool(truth));
    }
}

/// Pushes a finite number. Workbooks store every number as a double, so a whole one is told by its value.
#[inline]
pub(crate) fn push_plain_number(sink: &mut Sink<'_>, column: usize, number: f64) {
    const EXACT: u64 = 1 << f64::MANTISSA_DIGITS;
    let whole = number as i64;
    if whole as f64 == number && whole.unsigned_abs() <= EXACT {
        sink.value(column, Value::Int(whole));
    } else {
        sink.value(column, Value::Float(number));
    }
}

/// The first section that shows the value decides between numbers and times; all sections decide which time.
fn kind_of(sections: &[Section]) -> Kind {
    let shows_value = |section: &&Section| section.tokens.iter().any(|token| !matches!(token, Token::Literal(_)));
    if !sections.iter().find(shows_value).is_some_and(Section::is_time) {
        return Kind::Number;
    }
    let any = |test: fn(&Token) -> bool| sections.iter().flat_map(|section| &section.tokens).any(test);
    match (any(Token::is_calendar), any(Token::is_clock)) {
        (false, _) if any(|token| matches!(token, Token::Elapsed { .. })) => Kind::Duration,
        (false, _) => Kind::Time,
        (true, false) => Kind::Date,
        (true, true) => Kind::DateTime,
    }
}

/// A code may repeat the text many times, so this stops once the sink is sure to refuse it.
fn show_text(section: &Section, text: &str, largest_value: usize) -> String {
    let mut shown = String::new();
    for token in &section.tokens {
        match token {
            Token::Text if shown.len() <= largest_value => shown.push_str(text),
            Token::Literal(literal) => shown.push_str(literal),
            _ => {}
        }
    }
    shown
}
