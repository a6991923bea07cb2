use serde_json::json;

use crate::{read, rows, warnings};

fn archive(parts: &[(&str, &[u8])]) -> Vec<u8> {
    let mut file =
        b"From: <Saved>\r\nMIME-Version: 1.0\r\nContent-Type: multipart/related;\r\n boundary=\"b\"\r\n\r\n".to_vec();
    for (headers, body) in parts {
        file.extend([b"--b\r\n", headers.replace('\n', "\r\n").as_bytes(), b"\r\n\r\n", body, b"\r\n"].concat());
    }
    [&file, &b"--b--\r\n"[..]].concat()
}

#[test]
fn a_workbook_saved_as_one_file_has_its_sheets_as_tables() {
    let file = archive(&[
        ("Content-Type: text/html", b"<html><frameset><frame src=sheet001.htm></frameset></html>"),
        ("Content-Type: text/css", br#".xl65 {mso-number-format:"\@";}"#),
        ("Content-Type: text/html", b"<table><tr><td>Code<tr><td class=xl65>12<tr><td class=xl65>13</table>"),
        ("Content-Type: text/html", b"<table><tr><td>Qty<tr><td>4</table>"),
        ("Content-Type: text/html\nContent-Location: a/tabstrip.htm", b"<table><tr><td>a<td>b<td>c<td>d</table>"),
    ]);
    assert_eq!(rows(&file, "{}"), json!([{"Code": "12"}, {"Code": "13"}]));
    assert_eq!(rows(&file, r#"{"tableIndex": 2}"#), json!([{"Qty": 4}]));
}

#[test]
fn a_part_without_a_charset_follows_its_meta() {
    let page = b"<meta charset=3Dwindows-1250><table width=100%><tr><th>To=\r\nwn<tr><td>=A3=F3d=9F</table>";
    let file = archive(&[("Content-Type: text/html\nContent-Transfer-Encoding: Quoted-Printable", page)]);
    assert_eq!(rows(file, "{}"), json!([{"Town": "Łódź"}]));
}

#[test]
fn parts_inside_parts_are_read() {
    let inner = b"--bb\r\nContent-Type: text/html\r\n\r\n<table><tr><th>Qty<tr><td>4</table>\r\n--bb--";
    let file = archive(&[("Content-Type: multipart/alternative; boundary=bb", inner)]);
    assert_eq!(rows(file, "{}"), json!([{"Qty": 4}]));
}

#[test]
fn damage_is_reported() {
    let file = archive(&[("Content-Type: text/html", b"<table><tr><th>Qty<tr><td>4</table>")]);
    assert!(warnings(&file[..file.len() - 7], "{}")[0].contains("no closing boundary"));
    let file = archive(&[("Content-Type: text/html\nContent-Transfer-Encoding: base64", b"<table>")]);
    assert_eq!(read(file, "{}")["_metadata"]["error"]["code"], "damaged");
    let file = archive(&[("Content-Type: text/plain", b"Dear Sir")]);
    assert_eq!(read(file, "{}")["_metadata"]["error"]["code"], "notATable");
}

#[test]
fn an_xhtml_part_is_a_page() {
    let archive = "Content-Type: multipart/related; boundary=b\r\n\r\n--b\r\nContent-Type: application/xhtml+xml\r\n\r\n\
        <table><tr><th>Qty</th></tr><tr><td>4</td></tr></table>\r\n--b--\r\n";
    assert_eq!(rows(archive, "{}"), json!([{"Qty": 4}]));
}
