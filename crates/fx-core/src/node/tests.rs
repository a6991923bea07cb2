use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::syntax::compact;
use super::*;
use crate::{ErrorKind, register};

/// Copies the value at a path to the key `copy`.
struct Copier(Path);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct CopierConfig {
    input_path: String,
    #[serde(default)]
    fallbacks: Vec<Fallback>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Fallback {
    #[serde(rename = "weight")]
    _weight: u8,
}

impl NodeType for Copier {
    const NAME: &'static str = "copy";
    const DESCRIPTION: &'static str = "Copies a value.";
    type Config = CopierConfig;

    fn compile(config: CopierConfig) -> Result<Self> {
        assert!(config.fallbacks.is_empty());
        Path::parse(&config.input_path).map(Self)
    }

    fn run(&self, call: &Call<'_>, out: &mut (dyn Write + Send)) -> Result<()> {
        call.answer_with_key("copy", &call.value(&self.0)?.to_text(), out)
    }
}

register!(node Copier);

fn copier(path: &str) -> Result<Node> {
    Node::new("copy", serde_json::json!({"inputPath": path, "fallbacks": null}))
}

fn said(error: Error) -> String {
    format!("{:?}: {} / {}", error.kind(), error.message(), error.hint())
}

#[test]
fn other_members_pass_through_as_they_were_written() {
    let payload = "\u{feff}{\n \"z\": 123456789012345678901234567890, \"copy\": 0,\n \"a\": [1.10, \"\\u00e9 \"]}\n";
    let answer = copier("a[0]").unwrap().answer(payload).unwrap();
    assert_eq!(answer, "{\"z\":123456789012345678901234567890,\"copy\":\"1.10\",\"a\":[1.10,\"\\u00e9 \"]}\n");
}

#[test]
fn paths_and_expressions_reach_the_same_value() {
    let payload = r#"{"a": [0, {"b c": {"d.e": "found"}}]}"#;
    for path in [r#"a[1].b c["d.e"]"#, r#"a.1.b c['d.e']"#, r#"{{$input[0].a[ 1 ]["b\u0020c"]["d.e"]}}"#] {
        assert!(copier(path).unwrap().answer(payload).unwrap().ends_with("\"copy\":\"found\"}\n"), "{path}");
    }
    for path in ["", "a..b", "a[x]", "{{ $input[1] }}", "{{ $input[0].a + 1 }}", "x {{ $input[0] }}", "{{ $node[0] }}"]
    {
        assert_eq!(copier(path).unwrap_err().kind(), ErrorKind::Config, "{path}");
    }
}

#[test]
fn an_expression_reaches_an_earlier_node() {
    let node = copier(r#"{{ $node["Fetch File"].n }}"#).unwrap();
    let [payload, earlier] = ["{}", r#"{"n": 7}"#].map(|it| Payload::parse(it.as_bytes(), &Limits::default()).unwrap());
    let mut out = Vec::new();
    let missing = node.run(&Call::new(&payload).with_upstream("Fetch", &earlier), &mut out).unwrap_err();
    assert_eq!(missing.message(), r#"there is no output of the node "Fetch File", only of "Fetch""#);
    node.run(&Call::new(&payload).with_upstream("Fetch File", &earlier), &mut out).unwrap();
    assert_eq!(out, b"{\"copy\":\"7\"}\n");
}

#[test]
fn a_missing_path_says_what_is_there() {
    let error = copier("result.body").unwrap().answer(r#"{"result": {"data": 1, "size": 2}}"#).unwrap_err();
    assert_eq!(said(error), r#"Input: the input has no result.body / result has "data", "size""#);
}

#[test]
fn a_bad_config_names_the_key() {
    let error = |config: &str| Node::from_json(&format!(r#"{{"type": "copy", "config": {config}}}"#)).unwrap_err();
    assert_eq!(
        said(error(r#"{"inputpath": "a"}"#)),
        r#"Config: unknown setting "inputpath" / did you mean inputPath?"#
    );
    assert_eq!(error(r#"{"inputPath": "a", "fallbacks": [{"wieght": 1}]}"#).hint(), "did you mean weight?");
    assert!(
        error(r#"{"inputPath": "a", "fallbacks": [{"weight": "x"}]}"#).message().starts_with("fallbacks[0].weight")
    );
    assert_eq!(error("{}").message(), "missing field `inputPath`");
    assert!(Node::from_json(r#"{"type": "copy", "inputPath": "a"}"#).unwrap_err().hint().contains("inside"));
}

#[test]
fn a_whole_number_in_a_config_may_be_spelled_as_a_fraction() {
    let node = |rows: f64| Node::new("transform.extract.file", serde_json::json!({"maxRows": rows}));
    assert!(node(1.048576e+06).is_ok());
    assert_eq!(node(1.5).unwrap_err().kind(), ErrorKind::Config);
}

#[test]
fn a_payload_is_strict_json_of_limited_depth() {
    let kind = |text: &str| Payload::parse(text.as_bytes(), &Limits::default()).err().map(|error| error.kind());
    let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
    assert_eq!(kind(&nested(512)), None);
    assert_eq!(kind(&nested(513)), Some(ErrorKind::TooLarge));
    for text in ["[NaN]", "{} {}", "{\"a\": 1,}", "\"open"] {
        assert_eq!(kind(text), Some(ErrorKind::Input), "{text}");
    }
}

#[test]
fn half_a_surrogate_pair_is_replaced() {
    let mut text = String::new();
    assert!(!syntax::unescape(r"\ud83d\u0041\udd27\ud83d\udd27", &mut text));
    assert_eq!(text, "\u{fffd}A\u{fffd}🔧");
}

fn any_json() -> impl Strategy<Value = Json> {
    let text = || prop_oneof![9 => "[a-c\"\\\\/\n\t\u{1} é🔧]{0,40}", 1 => "[a\"]{4100}"];
    let leaf = prop_oneof![
        Just(Json::Null),
        any::<bool>().prop_map(Json::from),
        any::<i64>().prop_map(Json::from),
        any::<f32>().prop_map(Json::from),
        text().prop_map(Json::from),
    ];
    leaf.prop_recursive(4, 24, 4, move |inner| {
        let members = prop::collection::vec((text(), inner.clone()), 0..4);
        prop_oneof![prop::collection::vec(inner, 0..4).prop_map(Json::from), members.prop_map(Json::from_iter)]
    })
}

fn rebuild(value: RawJson<'_>) -> Json {
    match value.kind() {
        JsonKind::Array => value.items().map(rebuild).collect(),
        JsonKind::Object => value.members().map(|(key, value)| (key, rebuild(value))).collect(),
        JsonKind::String => value.as_str().into(),
        _ => serde_json::from_str(value.json()).unwrap(),
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn values_are_those_of_serde_json(value in any_json()) {
        let pretty = format!("{value:#}");
        let payload = Payload::parse(pretty.as_bytes(), &Limits::default()).unwrap();
        prop_assert_eq!(rebuild(payload.root()), serde_json::from_str::<Json>(&pretty).unwrap());
        prop_assert_eq!(compact(&pretty).collect::<String>(), value.to_string());
    }

    #[test]
    fn what_is_refused_is_what_serde_json_refuses(value in any_json(), at: usize, byte in r#"[\[\]{}",:\\u0-9eE.+ \n-]?"#) {
        let mut text = value.to_string();
        let at = text.floor_char_boundary(at % text.len());
        text.replace_range(at..text.ceil_char_boundary(at + 1), &byte);
        prop_assume!(!text.trim().is_empty());
        let is_ours = Payload::parse(text.as_bytes(), &Limits::default()).is_ok();
        prop_assert_eq!(is_ours, serde_json::from_str::<&RawValue>(&text).is_ok(), "{}", text);
    }
}
