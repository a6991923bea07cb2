use fx_core::testing::envelope;

fn error(xml: &str) -> String {
    let error = &envelope(xml.as_bytes(), "{}")["_metadata"]["error"];
    format!("{}: {}", error["code"].as_str().unwrap_or("none"), error["message"].as_str().unwrap_or_default())
}

#[test]
fn damage_is_named_with_its_place() {
    for (xml, message) in [
        ("<r>\n<e>1</f></r>", "line 2: the XML is malformed at byte 8: </f> stands where </e> should"),
        ("<r>\n<e/>\n<e a='1", "line 3: the XML is cut short: it ends at byte 16, inside an element"),
        ("<r><e/></r>\n<r/>", "line 2: the XML is malformed at byte 12: a second root element starts"),
        ("<r><e/></r>done", "line 1: the XML is malformed at byte 11: there is text outside the root element"),
        ("<r><e a='1' a='2'/></r>", "line 1: the XML is malformed at byte 3: the attribute \"a\" is given twice"),
        ("<!DOCTYPE r [<!ENTITY a '&b;'><!ENTITY b '&a;'>]><r>&a;</r>", "the entity \"a\" refers to itself"),
    ] {
        assert_eq!(error(xml), format!("damaged: {message}"));
    }
    assert!(error("<r><e>R&D</e></r>").contains("byte 3: an & starts no reference"));
}

#[test]
fn entities_that_multiply_are_refused_before_they_are_written() {
    for innermost in ["ha", ""] {
        let levels: String =
            (1..12).map(|n| format!("<!ENTITY e{n} '{}'>", format!("&e{};", n - 1).repeat(10))).collect();
        assert!(
            error(&format!("<!DOCTYPE r [<!ENTITY e0 '{innermost}'>{levels}]><r>&e11;</r>")).starts_with("tooLarge")
        );
    }
    let wide = format!("<!DOCTYPE r [<!ENTITY e '{}'>]><r>{}</r>", "x".repeat(50_000), "<v>&e;</v>".repeat(10_000));
    assert!(error(&wide).starts_with("tooLarge"));
    let nodes = format!("<!DOCTYPE r [<!ENTITY e \"{}\">]><r>{}</r>", "<a b=''/>".repeat(1_000), "&e;".repeat(6_000));
    assert!(error(&nodes).starts_with("tooLarge"));
}

#[test]
fn nesting_up_to_the_limit_is_read() {
    let nested =
        |depth| format!("<r><e><a/><a>{}x{}</a></e><e><a/></e></r>", "<a>".repeat(depth), "</a>".repeat(depth));
    assert_eq!(error(&nested(509)), "none: ");
    assert!(error(&nested(510)).starts_with("tooLarge"));
    let fields = format!("<r z='1'>{}x{}</r>", "<a>".repeat(511), "</a>".repeat(511));
    assert_eq!(error(&fields), "none: ");
}

#[test]
fn a_header_in_angle_brackets_is_not_xml() {
    for text in ["<Ticker>,<Date>\nA,20240101\n", "<0.02;5\n1;2\n"] {
        let read = envelope(text.as_bytes(), "{}");
        assert!(
            read["_metadata"]["source"]["detectedFormat"] != "xml" && !error(text).starts_with("damaged"),
            "{read}"
        );
    }
}
