use fx_core::testing::{check_format, envelope};
use proptest::prelude::*;
use serde_json::{Value as Json, json};

/// Asserts the rows and the chosen record, and returns the warnings.
#[track_caller]
fn check(xml: &str, record_path: &str, rows: Json) -> String {
    let read = check_format(xml.as_bytes(), "{}");
    assert_eq!(read["result"], rows, "{}", read["_metadata"]);
    assert_eq!(read["_metadata"]["source"]["recordPath"], record_path);
    let pinned = envelope(xml.as_bytes(), &json!({"recordPath": record_path}).to_string());
    assert_eq!(pinned["result"], rows);
    read["_metadata"].get("warnings").map(Json::to_string).unwrap_or_default()
}

#[test]
fn the_end_of_a_long_document_can_change_the_record() {
    let xml = format!("<r>{}{}</r>", "<a><n>1</n></a>".repeat(9_000), "<b><m>2</m></b>".repeat(9_001));
    let read = envelope(xml.as_bytes(), r#"{"maxRows": 1}"#);
    assert_eq!(read["result"], json!([{"m": 2}]));
    assert_eq!(
        read["_metadata"]["warnings"],
        json!([
            r#"each "b" element is a row, and the 9000 elements at "/r/a" are left out; set recordPath to read those"#
        ])
    );
}

#[test]
fn a_name_that_recurs_in_a_record_is_no_list() {
    let order = |n| format!("<order><bill><at><n>{n}</n></at></bill><ship><at><n>9</n></at></ship></order>");
    let rows = json!([{"bill.at.n": 1, "ship.at.n": 9}, {"bill.at.n": 2, "ship.at.n": 9}]);
    assert_eq!(check(&format!("<r>{}{}</r>", order(1), order(2)), "order", rows), "");
}

#[test]
fn lists_of_one_name_in_several_places_are_one_table() {
    let xml = "<r><new><e><n>1</n></e><e><n>2</n></e></new><old><e><m>x</m><n>3</n></e></old></r>";
    assert_eq!(check(xml, "e", json!([{"n": 1, "m": null}, {"n": 2, "m": null}, {"n": 3, "m": "x"}])), "");
}

#[test]
fn a_leaf_of_the_records_name_is_no_record() {
    let xml = "<r><about><e>stock</e></about><e><n>1</n></e><e><n>2</n></e></r>";
    check(xml, "/r/e", json!([{"n": 1}, {"n": 2}]));
}

#[test]
fn fields_of_a_repeated_ancestor_raise_a_warning() {
    let xml = r#"<r><o id="1"><l a="1" b="2"/><l a="3" b="4"/></o><o id="2"><l a="5" b="6"/></o></r>"#;
    let warning = check(xml, "l", json!([{"a": 1, "b": 2}, {"a": 3, "b": 4}, {"a": 5, "b": 6}]));
    assert!(warning.contains(r#"set recordPath to \"/r/o\""#), "{warning}");
    let rows = json!([{"id": 1, "l": r#"[{"@a":"1","@b":"2"},{"@a":"3","@b":"4"}]"#}, {"id": 2, "l": r#"[{"@a":"5","@b":"6"}]"#}]);
    assert_eq!(check_format(xml.as_bytes(), r#"{"recordPath": "/r/o"}"#)["result"], rows);
}

#[test]
fn data_outside_the_records_raises_a_warning() {
    let longer_list = "<r><e><n>1</n></e><e><n>2</n></e><v>a</v><v>b</v><v>c</v></r>";
    assert!(check(longer_list, "e", json!([{"n": 1}, {"n": 2}])).contains("the 3 elements"));
    let tree = "<r><e><n>0</n><e><n>1</n></e><e><n>2</n></e></e></r>";
    assert!(check(tree, "/r/e/e", json!([{"n": 1}, {"n": 2}])).contains("around them"));
    let one_record = "<r><e><n>1</n><t>x</t><t>y</t></e></r>";
    assert!(check(one_record, "t", json!([{"_text": "x"}, {"_text": "y"}])).contains("beside them"));
}

#[test]
fn an_inline_schema_is_not_the_table() {
    let fields = "<xs:element name='n' type='xs:int'/>".repeat(3);
    let schema = format!("<xs:schema xmlns:xs='http://www.w3.org/2001/XMLSchema'>{fields}</xs:schema>");
    assert_eq!(check(&format!("<r>{schema}<e><n>1</n></e><e><n>2</n></e></r>"), "e", json!([{"n": 1}, {"n": 2}])), "");
    assert_eq!(check(&format!("<r>{schema}<e><n>1</n></e></r>"), "e", json!([{"n": 1}])), "");
    assert_eq!(envelope(schema.as_bytes(), "{}")["_metadata"]["totalRows"], 3);
}

#[test]
fn namespaces_and_not_prefixes_tell_fields_apart() {
    let xml = r#"<r xmlns:m="urn:m"><i><t>a</t><m:t>b</m:t></i><i><k:t xmlns:k="urn:m">c</k:t></i>
        <p:i xmlns:p=""><t>d</t></p:i></r>"#;
    check(xml, "i", json!([{"t": "a", "t_2": "b"}, {"t": null, "t_2": "c"}, {"t": "d", "t_2": null}]));
}

#[test]
fn markup_that_only_looks_like_a_record_is_text() {
    let xml = "<r><e><t><![CDATA[<e><t>1</t></e>]]></t></e><!-- <e><t>2</t></e> --><e a='>'><t>x</t><?e <e>?></e></r>";
    check(xml, "e", json!([{"a": null, "t": "<e><t>1</t></e>"}, {"a": ">", "t": "x"}]));
}

#[test]
fn declared_entities_expand_and_others_stay() {
    let xml = r#"<!DOCTYPE r [<!-- <!ENTITY co "no"> --><!ENTITY co 'A "&amp;" B'><!ENTITY who "<n>&co;</n>">
        <!ENTITY far SYSTEM "far.txt">]><r><e by="&co;">&who;</e><e><n>&far;<![CDATA[&co;]]></n></e></r>"#;
    let warning = check(xml, "e", json!([{"by": "A \"&\" B", "n": "A \"&\" B"}, {"by": null, "n": "&far;&co;"}]));
    assert!(warning.contains("&far;") && !warning.contains("&co;"), "{warning}");
}

#[test]
fn an_empty_export_has_no_rows() {
    assert_eq!(check_format(b"<?xml version='1.0'?>\n<orders>\n</orders>\n", "{}")["result"], json!([]));
}

#[test]
fn utf16_is_read_whatever_the_declaration_says() {
    let xml = "\u{feff}<?xml version='1.0' encoding='UTF-8'?>\r\n<r><e><n>é\r\nb</n></e></r>";
    let bytes: Vec<u8> = xml.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(check_format(&bytes, "{}")["result"], json!([{"n": "é\nb"}]));
}

proptest! {
    #![proptest_config(crate::seeded(24))]

    #[test]
    fn values_agree_with_roxmltree(
        records in prop::collection::vec(
            (any::<bool>(), prop::array::uniform4(prop::option::of("x([a-zé>' \n]|\r\n|&lt;|&#9;|<!--<e>-->|<!\\[CDATA\\[<e>&\\]\\]>){0,8}x"))),
            1..12,
        ),
    ) {
        let mut xml = String::from("<r><g>");
        for (starts_group, fields) in &records {
            xml += if *starts_group { "</g>\n<g><e id='k'>" } else { "\n  <e id='k'>" };
            for (name, text) in ["a", "b", "e", "d"].iter().zip(fields) {
                xml += &text.as_ref().map(|text| format!("<{name}>{text}</{name}>")).unwrap_or_default();
            }
            xml += "</e>";
        }
        xml += "</g></r>";
        let read = check_format(xml.as_bytes(), r#"{"recordPath": "e"}"#);
        let tree = roxmltree::Document::parse(&xml).unwrap();
        let elements: Vec<_> = tree.descendants().filter(|node| node.has_attribute("id")).collect();
        prop_assert_eq!(read["result"].as_array().unwrap().len(), elements.len());
        for (row, element) in read["result"].as_array().unwrap().iter().zip(elements) {
            for name in ["a", "b", "e", "d"] {
                let child = element.children().find(|child| child.has_tag_name(name));
                let text = child.map(|child| child.children().filter(|node| node.is_text()).flat_map(|node| node.text()).collect::<String>());
                prop_assert_eq!(row[name].as_str(), text.as_deref());
            }
        }
    }
}
