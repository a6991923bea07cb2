//! Dot paths and expressions: where a node finds its input.

use std::fmt;

use super::{JsonKind, RawJson};
use crate::error::{list_names, quote};
use crate::{Error, ErrorKind, Result};

/// The place of a value in the payload, or in the output of an earlier node. It displays as a dot path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Path {
    node: Option<String>,
    steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Step {
    Key(String),
    Index(usize),
}

impl Path {
    /// Parses an expression, or a dot path into the payload such as `result.files[0].data`.
    pub fn parse(text: &str) -> Result<Self> {
        if text.contains("{{") {
            return Self::expression(text);
        }
        let dot = if text.trim().starts_with('[') { "" } else { "." };
        let steps = parse_steps(&format!("{dot}{}", text.trim()), |name| !name.is_empty()).ok_or_else(|| {
            Error::config(format!("{} is not a path", quote(text))).with_hint("write it like result.files[0].data")
        })?;
        Ok(Self { node: None, steps })
    }

    /// Parses `{{ $input[0]... }}` or `{{ $node["Name"]... }}`, with steps `.key`, `["key"]` and `[n]`.
    pub fn expression(text: &str) -> Result<Self> {
        parse_expression(text).ok_or_else(|| {
            Error::config(format!("{} is not an expression", quote(text)))
                .with_hint(r#"write it like {{ $input[0].result.body }} or {{ $node["Name"].result.body }}"#)
        })
    }

    /// One key of the payload, taken as it is, dots included.
    pub fn key(key: &str) -> Self {
        Self { node: None, steps: Vec::new() }.join(key)
    }

    pub(super) fn join(mut self, key: &str) -> Self {
        self.steps.push(Step::Key(key.to_owned()));
        self
    }

    pub(super) fn node(&self) -> Option<&str> {
        self.node.as_deref()
    }

    /// The value at the path, and the object or list that holds it.
    pub(super) fn follow<'a>(&self, root: RawJson<'a>) -> Result<(RawJson<'a>, Option<RawJson<'a>>)> {
        let (mut value, mut parent) = (root, None);
        for (taken, step) in self.steps.iter().enumerate() {
            let next = match step {
                Step::Key(key) => value.get(key).or_else(|| value.items().nth(key.parse().ok()?)),
                Step::Index(index) => value.items().nth(*index),
            };
            (value, parent) = (next.ok_or_else(|| self.missing(taken, value))?, Some(value));
        }
        Ok((value, parent))
    }

    fn missing(&self, taken: usize, reached: RawJson<'_>) -> Error {
        let place = Self { node: self.node.clone(), steps: self.steps[..taken].to_vec() };
        let hint = match reached.kind() {
            JsonKind::Object if reached.members().next().is_none() => format!("{place} is an empty object"),
            JsonKind::Object => format!("{place} has {}", list_names(reached.members().map(|(key, _)| key))),
            JsonKind::Array => format!("{place} is a list of {}, counted from 0", reached.items().count()),
            kind => format!("{place} is {kind}"),
        };
        Error::new(ErrorKind::Input, format!("the input has no {self}")).with_hint(hint)
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.node {
            Some(name) => write!(f, "$node[{name:?}]")?,
            None if self.steps.is_empty() => f.write_str("the payload")?,
            None => {}
        }
        self.steps.iter().enumerate().try_for_each(|(position, step)| match step {
            Step::Key(key) if !is_plain_name(key) => write!(f, "[{key:?}]"),
            Step::Key(key) if position == 0 && self.node.is_none() => f.write_str(key),
            Step::Key(key) => write!(f, ".{key}"),
            Step::Index(index) => write!(f, "[{index}]"),
        })
    }
}

fn parse_expression(text: &str) -> Option<Path> {
    let inner = text.trim().strip_prefix("{{")?.strip_suffix("}}")?.trim();
    let (is_node, steps) = match inner.strip_prefix("$node") {
        Some(steps) => (true, steps),
        None => (false, inner.strip_prefix("$input")?),
    };
    let mut steps = parse_steps(steps, is_plain_name)?.into_iter();
    let node = match steps.next()? {
        Step::Key(name) if is_node => Some(name),
        Step::Index(0) if !is_node => None,
        _ => return None,
    };
    Some(Path { node, steps: steps.collect() })
}

fn parse_steps(mut rest: &str, is_name: fn(&str) -> bool) -> Option<Vec<Step>> {
    let mut steps = Vec::new();
    while !rest.is_empty() {
        let step;
        (step, rest) = match rest.strip_prefix('.') {
            Some(rest) => {
                let (name, rest) = rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len()));
                is_name(name).then(|| (Step::Key(name.to_owned()), rest))?
            }
            None => {
                let (step, rest) = parse_subscript(rest.strip_prefix('[')?.trim_start())?;
                (step, rest.trim_start().strip_prefix(']')?)
            }
        };
        steps.push(step);
    }
    Some(steps)
}

/// Parses the `"key"`, `'key'` or number at the start of `text`, and returns the rest too.
fn parse_subscript(text: &str) -> Option<(Step, &str)> {
    if text.starts_with('"') {
        let mut strings = serde_json::Deserializer::from_str(text).into_iter::<String>();
        return Some((Step::Key(strings.next()?.ok()?), &text[strings.byte_offset()..]));
    }
    if let Some(quoted) = text.strip_prefix('\'') {
        return quoted.split_once('\'').map(|(key, rest)| (Step::Key(key.to_owned()), rest));
    }
    let (digits, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit())?);
    Some((Step::Index(digits.parse().ok()?), rest))
}

fn is_plain_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-' | '$' | '@'))
}
