//! The settings of one read, as plain data.

use serde::Serialize;
use serde_json::{Map, Value as Json};

use super::{Group, Settings, groups, into_object};
use crate::error::quote;
use crate::report::to_json;
use crate::{Error, Result};

/// The settings that were given for a read: a JSON object with a key for each.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Config(Map<String, Json>);

impl Config {
    /// Parses a JSON object. Its keys and values are checked by [`Config::validate`].
    pub fn from_json(json: &str) -> Result<Self> {
        let object = serde_json::from_str::<Map<String, Json>>(json).map_err(|error| {
            Error::config(format!("the config is not a JSON object: {error}"))
                .with_hint(r#"write it like {"headerRows": 2}"#)
        })?;
        Ok(object.into())
    }

    /// Sets one setting by its name in a config. Null unsets it.
    pub fn set(&mut self, key: &str, value: impl Serialize) {
        match to_json(value) {
            Json::Null => self.0.shift_remove(key),
            value => self.0.insert(key.to_owned(), value),
        };
    }

    /// Sets those settings of a group that differ from their defaults.
    pub fn merge<S: Settings>(&mut self, settings: &S) {
        let defaults = to_json(S::default());
        self.0.extend(into_object(to_json(settings)).into_iter().filter(|(key, value)| defaults[key] != *value));
    }

    /// One group of settings. It is all defaults if any of its values is ill-typed, which
    /// [`Config::validate`] reports.
    pub fn get<S: Settings>(&self) -> S {
        S::deserialize(&self.0).unwrap_or_default()
    }

    /// The settings that were given.
    pub fn as_map(&self) -> &Map<String, Json> {
        &self.0
    }

    /// Checks that every key is a setting and that its value makes sense.
    pub fn validate(&self) -> Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        let groups: Vec<_> = groups().into_iter().map(|group| (group, group.defaults())).collect();
        for (key, value) in &self.0 {
            let Some((group, _)) = groups.iter().find(|(_, defaults)| defaults.contains_key(key)) else {
                return Err(unknown_key(key, groups.iter().flat_map(|(_, defaults)| defaults.keys())));
            };
            normalize(group, key, value)?;
        }
        groups.iter().try_for_each(|(group, _)| (group.check)(self))
    }

    /// The keys of `group` that were given a value other than their default.
    pub(crate) fn changed_keys(&self, group: &Group) -> Vec<String> {
        if self.0.is_empty() {
            return Vec::new();
        }
        let is_changed = |key: &str, default: &Json| {
            let given = self.0.get(key).and_then(|value| normalize(group, key, value).ok());
            given.is_some_and(|given| given != *default && !(given == "" && default.is_null()))
        };
        group.defaults().into_iter().filter(|(key, default)| is_changed(key, default)).map(|(key, _)| key).collect()
    }
}

impl From<Map<String, Json>> for Config {
    fn from(object: Map<String, Json>) -> Self {
        let mut config = Json::Object(object);
        tidy(&mut config);
        Self(into_object(config))
    }
}

/// A designer's form saves an untouched field as null, and a whole number as `1.048576e+06` or `10.0`.
pub(crate) fn tidy(config: &mut Json) {
    match config {
        Json::Array(items) => items.iter_mut().for_each(tidy),
        Json::Object(object) => {
            object.retain(|_, value| !value.is_null());
            object.values_mut().for_each(tidy);
        }
        Json::Number(number) => {
            // Below 1e15, a double holds every whole number.
            if let Some(whole) = number.as_f64().filter(|value| value.fract() == 0.0 && value.abs() < 1e15) {
                *number = (whole as i64).into();
            }
        }
        _ => {}
    }
}

fn normalize(group: &Group, key: &str, value: &Json) -> Result<Json> {
    let alone = Json::Object(Map::from_iter([(key.to_owned(), value.clone())]));
    let mut all = (group.normalize)(alone).map_err(|error| Error::config(error.to_string()).at(key))?;
    Ok(all[key].take())
}

/// The error for a key that is none of `known`, with the nearest as its hint.
pub(crate) fn unknown_key(key: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> Error {
    let likeness = |name: &str| strsim::jaro_winkler(&key.to_lowercase(), &name.to_lowercase());
    let scored = known.into_iter().map(|name| (likeness(name.as_ref()), name));
    let error = Error::config(format!("unknown setting {}", quote(key)));
    match scored.filter(|(score, _)| *score > 0.75).max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((_, nearest)) => error.with_hint(format!("did you mean {}?", nearest.as_ref())),
        None => error,
    }
}
