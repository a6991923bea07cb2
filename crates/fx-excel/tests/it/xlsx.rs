use fx_core::testing::{check_format, envelope};
use serde_json::json;

use crate::samples::{Parts, utf16, xlsx, xlsx_parts, zip};
use crate::support::{NO_HEADER, failure, first_row, rows};

fn row_of(cells: &str) -> Vec<u8> {
    xlsx(&format!(r#"<row r="1">{cells}</row>"#), "")
}

fn one_text() -> Parts {
    xlsx_parts(&[r#"<sheetData><row><c t="s"><v>0</v></c></row></sheetData>"#.into()], "<si><t>Düse</t></si>")
}

fn part<'a>(parts: &'a mut Parts, name: &str) -> &'a mut Vec<u8> {
    &mut parts.iter_mut().find(|part| part.0.ends_with(name)).unwrap().1
}

#[test]
fn serials_at_the_edges_of_the_calendar() {
    let cases = [
        (1, "1", json!("1900-01-01")),
        (1, "59", json!("1900-02-28")),
        (1, "60", json!(60)),
        (1, "61", json!("1900-03-01")),
        (1, "-1", json!("1899-12-29")),
        (1, "0", json!(null)),
        (1, "2958465", json!("9999-12-31")),
        (1, "2958466", json!(2_958_466)),
        (2, "0.25", json!("06:00:00")),
        (3, "1.5", json!("36:00:00")),
        (3, "45351.5", json!("2024-02-29T12:00:00Z")),
        (4, "-0.5", json!("-12:00:00")),
    ];
    let cells: String =
        cases.iter().map(|(style, serial, _)| format!(r#"<c s="{style}"><v>{serial}</v></c>"#)).collect();
    assert_eq!(first_row(&row_of(&cells), NO_HEADER), json!(cases.map(|case| case.2)));
}

#[test]
fn strict_dates_follow_their_format() {
    let cells = r#"<c t="d" s="1"><v>2024-02-29T00:00:00.000Z</v></c><c t="d" s="3"><v>1899-12-31T08:30:00</v></c>
        <c t="d"><v>1900-01-15</v></c><c t="d" s="2"><v>2024-02-29T08:30:00+02:00</v></c>"#;
    let expected = json!(["2024-02-29", "08:30:00", "1900-01-15", "2024-02-29T06:30:00Z"]);
    assert_eq!(first_row(&row_of(cells), NO_HEADER), expected);
}

#[test]
fn values_that_excel_would_not_write_are_kept() {
    let cells = r#"<c r="A1"><v>1234567890123456789</v></c><c r="B1"><v>n/a</v></c><c r="C1" t="b"><v>true</v></c>"#;
    assert_eq!(first_row(&row_of(cells), NO_HEADER), json!([1_234_567_890_123_456_789_i64, "n/a", true]));
}

#[test]
fn escapes_are_resolved_once() {
    let cells = r#"<c t="str"><v>_x005F_x000D_ _xD83D__xDE00_ _x00_ a_x000a_b</v></c>"#;
    assert_eq!(first_row(&row_of(cells), NO_HEADER), json!(["_x000D_ 😀 _x00_ a\nb"]));
}

#[test]
fn a_row_without_a_number_takes_that_of_its_cells() {
    let file = xlsx(r#"<row><c r="B3"><v>1</v></c></row><row/><row><c><v>2</v></c></row><!-- <row> -->"#, "");
    let found = rows(&file, r#"{"hasHeaders": false, "includeRowSource": true}"#);
    assert_eq!([&found[0]["_sourceRow"], &found[0]["_column_2"], &found[1]["_sourceRow"]], [3, 1, 5]);
}

#[test]
fn part_names_may_differ_in_case_and_slashes() {
    let parts = one_text().into_iter().map(|(name, bytes)| (name.to_uppercase().replace('/', "\\"), bytes)).collect();
    assert_eq!(first_row(&zip(&parts), NO_HEADER), json!(["Düse"]));
}

#[test]
fn a_target_may_start_at_the_root_without_a_slash() {
    let mut parts = one_text();
    let links = part(&mut parts, "workbook.xml.rels");
    *links = String::from_utf8_lossy(links).replace("Target=\"", "Target=\"xl/").into();
    assert_eq!(first_row(&zip(&parts), NO_HEADER), json!(["Düse"]));
}

#[test]
fn unused_shared_strings_may_have_no_bytes() {
    let mut parts = xlsx_parts(&["<sheetData><row><c><v>1</v></c></row></sheetData>".into()], "");
    part(&mut parts, "sharedStrings.xml").clear();
    assert_eq!(first_row(&zip(&parts), NO_HEADER), json!([1]));
}

#[test]
fn one_row_element_may_hold_several_rows() {
    let cells = r#"<c r="A1"><v>1</v></c><c r="B1"><v>2</v></c><c r="A2"><v>3</v></c><c r="B2"><v>4</v></c>"#;
    let expected = json!([{"_column_1": 1, "_column_2": 2}, {"_column_1": 3, "_column_2": 4}]);
    assert_eq!(rows(&row_of(cells), NO_HEADER), expected);
}

#[test]
fn a_long_id_keeps_its_digits_as_text() {
    let file = row_of("<c><v>12345678901234567</v></c>");
    assert_eq!(first_row(&file, r#"{"hasHeaders": false, "valueTypes": "text"}"#), json!(["12345678901234567"]));
}

#[test]
fn parts_may_be_in_other_encodings() {
    let declared = b"<?xml version='1.0' encoding='ISO-8859-1'?><sst><si><t>D\xFCse</t></si></sst>".to_vec();
    for strings in [declared, utf16("\u{FEFF}<sst><si><t>Düse</t></si></sst>")] {
        let mut parts = one_text();
        *part(&mut parts, "sharedStrings.xml") = strings;
        assert_eq!(first_row(&zip(&parts), NO_HEADER), json!(["Düse"]));
    }
}

#[test]
fn formulas_that_were_never_calculated_warn() {
    let sheet =
        "<sheetData><row><c><f>1+1</f><v/></c><c><f>2+2</f><v>0</v></c><c t='str'><f>C9</f><v/></c></row></sheetData>";
    let mut parts = xlsx_parts(&[sheet.into()], "");
    let warnings = |parts: &Parts| check_format(zip(parts), NO_HEADER)["_metadata"]["warnings"].to_string();
    assert!(warnings(&parts).contains("no saved value") && !warnings(&parts).contains("placeholder"));

    let workbook = part(&mut parts, "workbook.xml");
    *workbook = String::from_utf8_lossy(workbook).replace("</sheets>", "</sheets><calcPr fullCalcOnLoad='1'/>").into();
    assert!(warnings(&parts).contains("placeholder"));
}

#[test]
fn merges_are_found_after_text_that_looks_like_the_end_of_the_rows() {
    let sheet = r#"<x:sheetData><x:row><x:c t="str"><x:v>sheetData</x:v></x:c></x:row></x:sheetData>
        <x:mergeCells><x:mergeCell ref="B1:A1"/></x:mergeCells>"#;
    let file = zip(&xlsx_parts(&[sheet.into()], ""));
    assert_eq!(
        first_row(&file, r#"{"hasHeaders": false, "fillMergedCells": true}"#),
        json!(["sheetData", "sheetData"])
    );
}

#[test]
fn damage_is_named_with_its_place() {
    assert_eq!(
        failure(&row_of(r#"<c r="A1" t="s"><v>3</v></c>"#), "{}"),
        r#"damaged: sheet "S0": a cell refers to shared string 3, and the workbook has 0"#
    );
    let mut parts = one_text();
    part(&mut parts, "sheet0.xml").truncate(55);
    let message = r#"damaged: sheet "S0": the XML is cut short: it ends at byte 55, inside an element"#;
    assert_eq!(failure(&zip(&parts), "{}"), message);
}

#[test]
fn a_changed_digit_fails_the_checksum() {
    let mut file = row_of("<c><v>1234</v></c>");
    let digit = file.windows(4).position(|bytes| bytes == b"1234").unwrap();
    file[digit] = b'9';
    assert_eq!(envelope(&file, "{}")["_metadata"]["error"]["code"], "damaged");
}
