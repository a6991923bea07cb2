//! The config of the HTML Extract node, as it is saved.

use std::num::NonZeroU64;

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Config {
    /// An expression that yields the page as text, such as `{{ $input[0].result.body }}`.
    pub input: String,
    /// One entry for each key of the result.
    #[schemars(length(min = 1))]
    pub selectors: Vec<SelectorConfig>,
    /// What a selector gives when it finds no element, or the element lacks the attribute.
    #[serde(default)]
    #[schemars(extend("default" = "null"))]
    pub empty_match: EmptyMatch,
    /// The longest page to accept, in bytes.
    #[serde(default = "one_mebibyte")]
    pub max_input_bytes: NonZeroU64,
}

fn one_mebibyte() -> NonZeroU64 {
    const { NonZeroU64::new(1 << 20).unwrap() }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct SelectorConfig {
    /// The key in the result. Each is used once.
    name: String,
    /// The selector, in the language that `selectorType` names.
    css_selector: String,
    /// The language of `cssSelector`.
    #[serde(default)]
    #[schemars(extend("default" = "css"))]
    selector_type: Language,
    /// What to take from the element.
    #[serde(default)]
    #[schemars(extend("default" = "text"))]
    mode: Mode,
    /// The attribute to read when `mode` is `attr`.
    attribute: Option<String>,
    /// Give a list of all matches in place of the first.
    #[serde(default)]
    multiple: bool,
    /// With `multiple`, make each match an object with these keys.
    #[serde(default)]
    #[schemars(extend("default" = []))]
    fields: Vec<FieldConfig>,
}

impl SelectorConfig {
    /// The part that it shares with a field and, if it is `multiple`, its fields.
    pub fn split(self) -> (FieldConfig, Option<Vec<FieldConfig>>) {
        let Self { name, css_selector, selector_type, mode, attribute, multiple, fields } = self;
        (FieldConfig { name, css_selector, selector_type, mode, attribute }, multiple.then_some(fields))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct FieldConfig {
    /// The key in each object. Each is used once.
    pub name: String,
    /// The selector, run inside the outer match. In XPath, start it with `.` to stay there.
    pub css_selector: String,
    /// The language of `cssSelector`.
    #[serde(default)]
    #[schemars(extend("default" = "css"))]
    pub selector_type: Language,
    /// What to take from the element.
    #[serde(default)]
    #[schemars(extend("default" = "text"))]
    pub mode: Mode,
    /// The attribute to read when `mode` is `attr`.
    pub attribute: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    /// A CSS selector.
    #[default]
    Css,
    /// An XPath 1.0 expression.
    XPath,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// Its text, trimmed.
    #[default]
    Text,
    /// The value of `attribute`.
    Attr,
    /// The HTML inside it.
    Html,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum EmptyMatch {
    /// The key stays, with null.
    #[default]
    Null,
    /// The node fails and names the selector.
    Error,
    /// The key is left out.
    Skip,
}
