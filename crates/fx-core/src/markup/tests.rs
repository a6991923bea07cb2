use proptest::prelude::*;
use quick_xml::XmlVersion;
use quick_xml::events::Event;

use super::*;
use crate::plugin::Guard;

/// A token with its text resolved, as both tokenizers can give it.
#[derive(Clone, Debug, PartialEq)]
enum Piece {
    Start { name: String, local: String, attributes: Vec<(String, String)>, is_empty: bool },
    End(String),
    Text(String),
    Other,
}

fn push_text(pieces: &mut Vec<Piece>, more: &str) {
    match pieces.last_mut() {
        Some(Piece::Text(text)) => text.push_str(more),
        _ => pieces.push(Piece::Text(more.into())),
    }
}

fn read_piece(xml: &mut Tokenizer<'_>, pieces: &mut Vec<Piece>) -> Result<(), Stop> {
    match xml.token()? {
        Token::Start(tag) => {
            let pair = |attribute: Attribute<'_>| (attribute.name().into(), attribute.value().resolve().into());
            let attributes = tag.attributes().map(|attribute| attribute.map(pair)).collect::<Result<_, _>>()?;
            let (name, local) = (tag.qualified_name().into(), tag.name().into());
            pieces.push(Piece::Start { name, local, attributes, is_empty: tag.is_empty() });
        }
        Token::End(name) => pieces.push(Piece::End(name.into())),
        Token::Text(text) => push_text(pieces, &text.resolve()),
        _ => pieces.push(Piece::Other),
    }
    Ok(())
}

/// Reads until the first stop, and gives that and the unread text.
fn read_pieces<'a>(text: &'a str, pieces: &mut Vec<Piece>) -> (Stop, &'a str) {
    let mut xml = Tokenizer::new(text);
    loop {
        if let Err(stop) = read_piece(&mut xml, pieces) {
            return (stop, xml.rest());
        }
    }
}

fn oracle(document: &str) -> Vec<Piece> {
    let (mut reader, mut pieces) = (quick_xml::Reader::from_str(document), Vec::new());
    loop {
        let event = reader.read_event().unwrap();
        match &event {
            Event::Start(tag) | Event::Empty(tag) => {
                let mut attributes = tag.attributes();
                let attributes = attributes.with_checks(false).map(Result::unwrap).map(|attribute| {
                    let value = attribute.normalized_value(XmlVersion::Explicit1_0).unwrap();
                    (attribute.key.local_name().as_ref().into(), value.into())
                });
                pieces.push(Piece::Start {
                    name: tag.name().as_ref().into(),
                    local: tag.local_name().as_ref().into(),
                    attributes: attributes.collect(),
                    is_empty: matches!(event, Event::Empty(_)),
                });
            }
            Event::End(tag) => pieces.push(Piece::End(tag.name().as_ref().into())),
            Event::Text(text) => push_text(&mut pieces, &text.xml10_content()),
            Event::CData(text) => push_text(&mut pieces, &text.xml10_content()),
            Event::GeneralRef(name) => {
                push_text(&mut pieces, &quick_xml::escape::unescape(&format!("&{};", &**name)).unwrap());
            }
            Event::Eof => return pieces,
            _ => pieces.push(Piece::Other),
        }
    }
}

fn documents() -> impl Strategy<Value = String> {
    const NAME: &str = "([a-zé]{1,18}:)?[a-zA-Z_弁][a-z0-9._-]{0,20}";
    let attribute = (
        NAME,
        " ?= ?",
        prop_oneof![
            "\"([a-zü >'/=\t\r\n]|&amp;|&quot;|&#10;){0,24}\"",
            "'([a-zü >\"/=]|&apos;|&#x20AC;){0,24}'",
            "\"[a-z0-9]{0,40}\""
        ],
    );
    let attributes = prop::collection::vec(attribute, 0..4)
        .prop_map(|all| all.iter().map(|(name, equals, value)| format!(" {name}{equals}{value}")).collect::<String>())
        .boxed();
    let leaf = prop_oneof![
        "([a-z弁 >\"'\t\r\n]|&lt;|&gt;|&#13;|&#x1F600;){1,40}",
        "<!\\[CDATA\\[[a-z<&\\]\r\n]{0,20}\\]\\]>",
        "<!--[a-z<>'\" ]{0,20}-->",
        "<\\?pi [a-z<>'\" ]{0,20}\\?>",
        (NAME, attributes.clone(), "\n?").prop_map(|(name, attributes, space)| format!("<{name}{attributes}{space}/>")),
    ];
    let content = leaf.prop_recursive(3, 24, 5, move |inner| {
        (NAME, attributes.clone(), prop::collection::vec(inner, 0..5), " ?").prop_map(
            |(name, attributes, inner, space)| format!("<{name}{attributes}>{}</{name}{space}>", inner.concat()),
        )
    });
    let prolog = r#"(<\?xml version="1\.0"\?>)?(<!DOCTYPE r \[<!ENTITY e "a>b"><!-- it's > -->\]>)?"#;
    (prolog, content).prop_map(|(prolog, content)| format!("{prolog}<r>{content}</r>"))
}

proptest! {
    #![proptest_config(crate::seeded(256))]

    #[test]
    fn agrees_with_quick_xml_wherever_the_text_is_cut(document in documents(), cut: prop::sample::Index) {
        let cut = document.floor_char_boundary(cut.index(document.len()));
        let mut pieces = Vec::new();
        let (stop, unread) = read_pieces(&document[..cut], &mut pieces);
        prop_assert_eq!(stop, Stop::Incomplete);
        prop_assert_eq!(read_pieces(&document[cut - unread.len()..], &mut pieces), (Stop::Incomplete, ""));
        prop_assert_eq!(pieces, oracle(&document));
    }

    #[test]
    fn the_text_of_an_element_is_all_its_text(document in documents()) {
        let texts = oracle(&document).into_iter().map(|piece| if let Piece::Text(text) = piece { text } else { "".into() });
        let mut xml = Tokenizer::new(&document);
        let root = xml.root().unwrap();
        prop_assert_eq!(xml.text(&root).unwrap(), texts.collect::<String>());
        prop_assert_eq!(xml.rest(), "");
    }

    #[test]
    fn a_short_cut_reads_what_the_long_way_does(
        name in "[a-zé]{1,24}",
        content in "([a-c \r]|&lt;|<b/>){0,20}",
        (start, end) in ("x?| a='1'|/", "x?| "),
        space in "[ \n]{0,40}",
    ) {
        let document = format!("<{name}{start}>{content}</{name}{end}>{space}<next-element-with-a-rather-long-name/>");
        let (mut short, mut long) = (Tokenizer::new(&document), Tokenizer::new(&document));
        let tag = long.root().unwrap();
        let is_usual = matches!(&*start, "" | "/") && name.len() < 30;
        let expected = is_usual.then(|| long.leaf(&tag)).flatten();
        long.skip_space();
        prop_assert_eq!(Leaf::named(&name).and_then(|leaf| short.expected_leaf(&leaf)), expected);
        prop_assert_eq!(short.offset(), if expected.is_some() { long.offset() } else { 0 });
    }

    #[test]
    fn noise_is_read_as_far_as_it_goes(noise in "([<>/=\"'&;#!? é\r-]|a|<!\\[CDATA\\[|<!DOCTYPE|<!--|<a b=){0,40}") {
        let (_, unread) = read_pieces(&noise, &mut Vec::new());
        prop_assert!(noise.ends_with(unread));
    }
}

#[test]
fn faults_name_their_byte() {
    let fault = |text| {
        let mut xml = Tokenizer::at(text, 100, true);
        let root = xml.root().unwrap();
        root.get("x").and_then(|_| Ok(xml.skip(&root)?)).unwrap_err().message().to_owned()
    };
    assert_eq!(fault("<a>1</b>"), "the XML is malformed at byte 104: </b> stands where </a> should");
    assert_eq!(
        fault("<a>1 < 2</a>"),
        "the XML is malformed at byte 105: a < starts no tag; as text it is written &lt;"
    );
    assert_eq!(fault("<a b=1></a>"), "the XML is malformed at byte 103: an attribute is not written as name=\"value\"");
}

#[test]
fn unknown_references_stay_as_written() {
    let Ok(Token::Text(text)) = Tokenizer::new("R&D &nbsp;&#0;&lt;<").token() else { panic!("no text") };
    assert_eq!(text.resolve(), "R&D &nbsp;&#0;<");
    assert_eq!(text.unresolved().collect::<Vec<_>>(), [(1, None), (4, Some("nbsp")), (10, None)]);
}

#[test]
fn a_stream_takes_steps_of_any_length() {
    let document = format!("{}<v>{}</v><end/>", "<v>é</v>\n".repeat(5_000), "弁".repeat(200_000));
    let read = |bytes: &[u8]| {
        let mut characters = 0;
        let end = stream(bytes, &Guard::default(), |xml| {
            let tag = xml.root()?;
            characters += xml.text(&tag)?.chars().count();
            Ok(tag.name() != "end")
        });
        end.map(|end| (characters, end))
    };
    assert_eq!(read(document.as_bytes()), Ok((205_000, document.len() as u64)));
    assert_eq!(read(&document.as_bytes()[..70_000]), Err(cut_short(70_000)));
}

#[test]
fn finds_the_last_start_tag_and_the_declared_encoding() {
    assert_eq!(last_start_tag(b"w><row><x:row r='1'><rows></row><row", "row"), Some(7));
    assert_eq!(last_start_tag(b"<arrow/></row>", "row"), None);
    assert_eq!(declared_encoding("\n<?xml version='1.0' encoding = 'KOI8-R'?><a/>"), Some("KOI8-R"));
    assert_eq!(declared_encoding("<?xml version='1.0'?><a encoding='x'/>"), None);
}
