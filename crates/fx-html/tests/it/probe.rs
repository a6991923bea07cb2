use fx_core::testing::envelope;
use serde_json::json;

use crate::rows;

const TABLE: &str = "<table><tr><td>a,b</td>\t<td>c</td></tr>\n<tr><td>1</td>;<td>2</td></tr></table>";

fn is_html(text: &str) -> bool {
    let metadata = &envelope(text.as_bytes(), "{}")["_metadata"];
    metadata["source"]["detectedFormat"] == "html"
        || metadata["error"]["message"].as_str().is_some_and(|message| message.contains("web page"))
}

#[test]
fn pieces_of_pages_are_html() {
    for lead in [
        "\r\n\r\n",
        "<!-- saved from url=(0014)about:internet --><?xml version='1.0'?>",
        "<meta charset=utf-8>",
        "<style>td { color: red }</style><div><h2>Stock, March</h2>",
        "<br />\n<b>Warning</b>:  Undefined index in <b>export.php</b><br />\n",
        "Stock, March\n",
        "Stock, March<br>",
        "sep=;\n\n<html>",
        "```html\n",
        "<figure class=wp-block-table>",
        "<nav>Home</nav>",
        "<ul><li>Stock</li></ul>",
    ] {
        assert!(is_html(&format!("{lead}{TABLE}")), "{lead}");
    }
    assert!(is_html("<h1>502 Bad Gateway</h1>"));
    for lead in ["", "<meta charset=utf-8><title>Stock</title>"] {
        assert!(is_html(&format!("{lead}<style>{}</style>{TABLE}", "td { color: red }\n".repeat(5000))), "{lead}");
    }
}

#[test]
fn markup_in_other_formats_is_not_html() {
    for text in [
        &format!("id,body\n1,{TABLE}\n"),
        &format!("body\n\"{TABLE}\"\n"),
        &format!("<b>Name</b>;Body\nx;{TABLE}\n"),
        &format!("[\"{TABLE}\"]"),
        &format!("<rows><row>{TABLE}</row></rows>"),
        "<table><tr><td>1</td></tr></table>,5\n",
        "body,id\n<table><tr><td>1<tr><td>2</table>,5\n",
        "body\n<table><tr><td>1</td></tr></table>\n",
        "<table><row><a>1</a></row></table>",
        "<tbody><row><a>1</a></row></tbody>",
        "row\n<tr><td>1</td></tr>\n<tr><td>2</td></tr>\n",
        "<body><item>1</item></body>",
        "<div>,block\n<span>,inline\n",
        "<Workbook><Table><Row><Cell/></Row></Table></Workbook>",
    ] {
        assert!(!is_html(text), "{text}");
    }
}

#[test]
fn format_html_finds_a_table_in_any_text() {
    let text = "Notice: undefined index \"id\"<table><tr><th>Qty<tr><td>4</table>";
    assert!(!is_html(text));
    assert_eq!(rows(text, r#"{"format": "html"}"#), json!([{"Qty": 4}]));
}

#[test]
fn the_charset_comes_from_a_live_meta_or_the_xml_declaration() {
    for head in [
        "<!-- <meta charset=utf-8> --><META HTTP-EQUIV=Content-Type CONTENT='text/html;CHARSET = windows-1250'>",
        "<?xml version=\"1.0\" encoding=\"windows-1250\"?><html>",
        "<script charset=utf-8></script><meta charset=windows-1250/>",
    ] {
        let page = [head.as_bytes(), b"<table><tr><th>Town<tr><td>\xA3\xF3d\x9F</table>"].concat();
        assert_eq!(rows(page, "{}"), json!([{"Town": "Łódź"}]), "{head}");
    }
}
