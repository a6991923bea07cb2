//! `filterGroups`: compiled once, bound to a table's columns, and tested on each row.

use std::borrow::Cow;
use std::cmp::Ordering;

use serde_json::Value as Json;

use super::pattern::Pattern;
use crate::report::DecimalMark;
use crate::settings::{ColumnRef, Condition, FilterGroup, GroupOp, Operator};
use crate::typing::number;
use crate::value::Value;
use crate::{Error, Result};

/// All the conditions, in one list that the groups divide.
pub(crate) struct Filter {
    tests: Vec<Test>,
    groups: Vec<(GroupOp, std::ops::Range<usize>)>,
}

struct Test {
    column: ColumnRef,
    operator: Operator,
    /// In lower case under `ignore_case`.
    text: String,
    /// The value as a number, in a column with a decimal point and in one with a decimal comma.
    numbers: [Option<Value<'static>>; 2],
    pattern: Option<Pattern>,
    ignore_case: bool,
}

impl Filter {
    pub fn new(settings: Vec<FilterGroup>) -> Result<Self> {
        let (mut tests, mut groups) = (Vec::new(), Vec::new());
        for FilterGroup { op, conditions } in settings.into_iter().filter(|group| !group.conditions.is_empty()) {
            groups.push((op, tests.len()..tests.len() + conditions.len()));
            for condition in conditions {
                let place = format!("filterGroups: column {:?}", condition.column.0);
                tests.push(Test::new(condition).map_err(|error| error.at(place))?);
            }
        }
        Ok(Self { tests, groups })
    }

    pub fn is_empty(&self) -> bool {
        self.tests.is_empty()
    }

    /// The column of each test.
    pub fn columns(&self) -> impl Iterator<Item = &ColumnRef> {
        self.tests.iter().map(|test| &test.column)
    }

    /// Whether a row passes. `value_of` gives a test's value with its column's decimal mark, or
    /// `None` if there is no such column. `scratch` is for printing a value.
    pub fn holds<'v>(
        &self,
        value_of: impl Fn(usize) -> Option<(Value<'v>, Option<DecimalMark>)>,
        scratch: &mut Vec<u8>,
    ) -> bool {
        self.groups.iter().all(|(op, tests)| {
            let holds =
                |test: usize| value_of(test).is_some_and(|(value, mark)| self.tests[test].holds(value, mark, scratch));
            if *op == GroupOp::And { tests.clone().all(holds) } else { tests.clone().any(holds) }
        })
    }
}

impl Test {
    fn new(condition: Condition) -> Result<Self> {
        let Condition { column, operator, value, ignore_case } = condition;
        let marks = [DecimalMark::Point, DecimalMark::Comma];
        let (text, numbers) = match &value {
            Json::String(text) => {
                (text.clone(), marks.map(|mark| as_number(text.trim(), mark).or_else(|| plain_number(text.trim()))))
            }
            Json::Number(number) => {
                let number = plain_number(&number.to_string());
                (number.unwrap_or(Value::Null).to_string(), [number; 2])
            }
            Json::Bool(truth) => (truth.to_string(), [None; 2]),
            Json::Null if matches!(operator, Operator::IsEmpty | Operator::IsNotEmpty) => (String::new(), [None; 2]),
            _ => {
                return Err(Error::config("the condition needs a string or a number as its value")
                    .with_hint("to test for no value, use isEmpty"));
            }
        };
        let pattern = (operator == Operator::Matches).then(|| Pattern::new(&text, ignore_case)).transpose()?;
        let text = if ignore_case { text.to_lowercase() } else { text };
        Ok(Self { column, operator, text, numbers, pattern, ignore_case })
    }

    fn holds(&self, value: Value<'_>, mark: Option<DecimalMark>, scratch: &mut Vec<u8>) -> bool {
        let is_empty = matches!(value, Value::Null | Value::Text(""));
        let wanted = self.text.as_str();
        match self.operator {
            Operator::IsEmpty => is_empty,
            Operator::IsNotEmpty => !is_empty,
            Operator::Equals => self.text_of(value, scratch) == wanted,
            Operator::NotEquals => self.text_of(value, scratch) != wanted,
            Operator::Contains => self.text_of(value, scratch).contains(wanted),
            Operator::NotContains => !self.text_of(value, scratch).contains(wanted),
            Operator::StartsWith => self.text_of(value, scratch).starts_with(wanted),
            Operator::EndsWith => self.text_of(value, scratch).ends_with(wanted),
            Operator::Matches => self.pattern.as_ref().is_some_and(|pattern| pattern.is_match(printed(value, scratch))),
            _ if is_empty => false,
            Operator::GreaterThan => self.compare(value, mark, scratch).is_some_and(Ordering::is_gt),
            Operator::LessThan => self.compare(value, mark, scratch).is_some_and(Ordering::is_lt),
            Operator::GreaterOrEqual => self.compare(value, mark, scratch).is_some_and(Ordering::is_ge),
            Operator::LessOrEqual => self.compare(value, mark, scratch).is_some_and(Ordering::is_le),
        }
    }

    fn compare(&self, value: Value<'_>, mark: Option<DecimalMark>, scratch: &mut Vec<u8>) -> Option<Ordering> {
        let mark = mark.unwrap_or(DecimalMark::Point);
        let wanted = self.numbers[usize::from(mark == DecimalMark::Comma)];
        let own = match value {
            Value::Text(text) if wanted.is_some() => as_number(text.trim(), mark),
            Value::Digits(digits) => plain_number(digits),
            _ => Some(value),
        };
        match (own, wanted) {
            (Some(Value::Int(own)), Some(Value::Int(wanted))) => Some(own.cmp(&wanted)),
            (Some(Value::Int(own)), Some(Value::Float(wanted))) => (own as f64).partial_cmp(&wanted),
            (Some(Value::Float(own)), Some(Value::Int(wanted))) => own.partial_cmp(&(wanted as f64)),
            (Some(Value::Float(own)), Some(Value::Float(wanted))) => own.partial_cmp(&wanted),
            // As text, `08:30:00.5Z` would sort before `08:30:00Z`, and 100 hours before 20.
            (Some(own @ (Value::DateTime(_) | Value::Duration(_))), _) => {
                match (own, crate::value::print::read_back(&self.text, own.kind())) {
                    (Value::DateTime(own), Value::DateTime(wanted)) => Some(own.cmp(&wanted)),
                    (Value::Duration(own), Value::Duration(wanted)) => Some(own.cmp(&wanted)),
                    _ => Some((*self.text_of(value, scratch)).cmp(&self.text)),
                }
            }
            _ => Some((*self.text_of(value, scratch)).cmp(&self.text)),
        }
    }

    fn text_of<'a>(&self, value: Value<'a>, scratch: &'a mut Vec<u8>) -> Cow<'a, str> {
        let text = printed(value, scratch);
        if self.ignore_case { text.to_lowercase().into() } else { text.into() }
    }
}

fn printed<'a>(value: Value<'a>, scratch: &'a mut Vec<u8>) -> &'a str {
    if let Value::Text(text) = value {
        return text;
    }
    scratch.clear();
    value.print(scratch);
    str::from_utf8(scratch).unwrap_or_default()
}

fn as_number(text: &str, mark: DecimalMark) -> Option<Value<'static>> {
    let numeral = number::scan(text.as_bytes())?;
    if numeral.is_exact() { numeral.fits.allows(mark).then(|| numeral.value(mark)) } else { plain_number(text) }
}

fn plain_number(text: &str) -> Option<Value<'static>> {
    let float = || text.parse().ok().filter(|number: &f64| number.is_finite()).map(Value::Float);
    text.parse().ok().map(Value::Int).or_else(float)
}
