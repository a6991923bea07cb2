use fx_core::node::Node;
use fx_core::{ErrorKind, Result};
use proptest::prelude::*;
use serde_json::{Map, Value as Json, json};

fn run(direction: &str, value: &Json) -> Result<Json> {
    let node =
        json!({"type": "XmlProcessor", "config": {"direction": direction, "inputKey": "in", "outputKey": "out"}});
    let answer = Node::from_json(&node.to_string())?.answer(json!({"in": value}).to_string())?;
    Ok(serde_json::from_str::<Json>(&answer).unwrap()["out"].take())
}

/// Values in the form that parsing gives: texts, and objects with a member besides `_text`.
fn parsed_values() -> impl Strategy<Value = Json> {
    const TEXT: &str = "([a-z é弁<>&\"'\t\r\n]|\\]\\]>|&amp;){0,12}";
    TEXT.prop_map(Json::from).prop_recursive(4, 32, 4, |inner| {
        let child = prop_oneof![inner.clone(), prop::collection::vec(inner, 2..4).prop_map(Json::from)];
        let attributes = prop::collection::btree_map("@[a-zé][a-z.-]{0,3}", TEXT.prop_map(Json::from), 0..3);
        let children = prop::collection::btree_map("[a-z弁][a-z0-9_]{0,3}", child, 0..4);
        (attributes, children, prop::option::of("[a-z<&]([a-z \r\n]{0,5}[a-z])?")).prop_map(
            |(attributes, children, text)| {
                let mut members: Map<_, _> = attributes.into_iter().chain(children).collect();
                if members.is_empty() {
                    return text.unwrap_or_default().into();
                }
                members.extend(text.map(|text| ("_text".into(), text.into())));
                members.into()
            },
        )
    })
}

proptest! {
    #![proptest_config(crate::seeded(200))]

    #[test]
    fn what_is_serialized_parses_back(value in parsed_values()) {
        let xml = run("serialize", &value).unwrap();
        prop_assert!(roxmltree::Document::parse(xml.as_str().unwrap()).is_ok(), "{}", xml);
        prop_assert_eq!(run("parse", &xml).unwrap(), json!({"root": value}));
    }
}

#[test]
fn parsing_drops_prefixes_and_indentation_but_no_value() {
    let xml = "<!DOCTYPE e [<!ENTITY u 'bar'>]>\n<s:e xmlns:s='urn:s' xmlns:i='urn:i' s:id='1' id='2'>\n  Stop\n  \
               <v> 2 &u; </v>\n  <v i:nil='true'/>\n</s:e>";
    let parsed = json!({"e": {"@id": "1", "@id_2": "2", "v": [" 2 bar ", null], "_text": "Stop"}});
    assert_eq!(run("parse", &xml.into()), Ok(parsed));
}

#[test]
fn what_xml_cannot_hold_is_refused() {
    for value in
        [json!([1]), json!({"a": [[1]]}), json!({"@a": {}}), json!({"a": "\u{1}"}), json!({"a><b": 1}), json!({"@": 1})]
    {
        assert_eq!(run("serialize", &value).map_err(|error| error.kind()), Err(ErrorKind::Input), "{value}");
    }
    let config = json!({"direction": "serialize", "inputKey": "a", "outputKey": "b", "rootElement": "my report"});
    let node = Node::from_json(&json!({"type": "XmlProcessor", "config": config}).to_string());
    assert_eq!(node.err().map(|error| error.kind()), Some(ErrorKind::Config));
}
