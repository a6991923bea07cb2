use fx_core::testing::envelope;
use serde_json::json;

use crate::samples::xls::{BIFF5, BIFF8, cell, number, record, stream, substream};
use crate::samples::{compound, longs, utf16, words};
use crate::support::{NO_HEADER, failure, first_row, fixture, rows};

fn label(column: u16, bytes: &[u8]) -> Vec<u8> {
    cell(0x204, 0, column, 0, &[&words(&[bytes.len() as u16]), bytes].concat())
}

#[test]
fn cells_may_come_in_any_order() {
    let cells = [number(1, 0, 3.0), number(0, 0, 9.0), number(1, 1, 4.0), number(0, 1, 2.0), number(0, 0, 1.0)];
    let expected = json!([{"_column_1": 1, "_column_2": 2}, {"_column_1": 3, "_column_2": 4}]);
    assert_eq!(rows(&stream(BIFF8, &[], &cells.concat()), NO_HEADER), expected);
}

#[test]
fn the_cells_of_an_embedded_chart_are_not_the_sheets() {
    let cells = [number(0, 0, 1.0), substream(BIFF8, 0x20, &number(0, 0, 9.0)), number(0, 1, 2.0)];
    assert_eq!(first_row(&stream(BIFF8, &[], &cells.concat()), NO_HEADER), json!([1, 2]));
}

#[test]
fn a_string_may_change_width_and_split_a_character_between_records() {
    let smile = utf16("😀");
    let strings = [
        record(0xFC, &[&longs(&[0, 0]), &words(&[4]), &[8], &words(&[1]), b"D\xFC"]),
        record(0x3C, &[&[1], &smile[..2]]),
        record(0x3C, &[&[1], &smile[2..], &[0; 2]]),
        record(0x3C, &[&[0; 2], &words(&[2]), &[0], b"ok"]),
    ];
    let cells = [cell(0xFD, 0, 0, 0, &longs(&[0])), cell(0xFD, 0, 1, 0, &longs(&[1]))];
    assert_eq!(first_row(&stream(BIFF8, &strings.concat(), &cells.concat()), NO_HEADER), json!(["Dü😀", "ok"]));
}

#[test]
fn saved_values_of_formulas_and_runs_of_numbers() {
    let formula = |column, kind, value| cell(6, 0, column, 0, &[kind, 0, value, 0, 0, 0, 0xFF, 0xFF, 0, 0]);
    let cells = [
        formula(0, 0, 0),
        record(0x4BC, &[&[0; 10]]),
        record(0x207, &[&words(&[2]), &[0], b"ok"]),
        formula(1, 1, 1),
        formula(2, 2, 7),
        cell(
            0xBD,
            0,
            3,
            0,
            &[longs(&[(-5i32 << 2 | 2) as u32]), words(&[1]), longs(&[45_351 << 2 | 2]), words(&[4])].concat(),
        ),
    ];
    assert_eq!(first_row(&stream(BIFF8, &[], &cells.concat()), NO_HEADER), json!(["ok", true, null, -5, "2024-02-29"]));
}

#[test]
fn excel_95_text_follows_the_code_page_or_the_setting() {
    let file = |code_page, bytes| {
        compound(&[("Book", &stream(BIFF5, &record(0x42, &[&words(&[code_page])]), &label(0, bytes)))])
    };
    for (code_page, bytes, text) in
        [(932, &b"\x95\xD9"[..], "弁"), (850, b"D\x81se", "Düse"), (32768, b"D\x9Fse", "Düse"), (32769, b"\x80", "€")]
    {
        assert_eq!(first_row(&file(code_page, bytes), NO_HEADER), json!([text]));
    }
    assert_eq!(
        first_row(&file(1252, b"\xC4\xE0"), r#"{"hasHeaders": false, "textEncoding": "cp1251"}"#),
        json!(["Да"])
    );
    assert!(envelope(file(7, b"a"), NO_HEADER)["_metadata"]["warnings"].to_string().contains("textEncoding"));
}

#[test]
fn a_bare_sheet_from_an_export_script() {
    let file = substream(0, 0x10, &[label(0, b"D\xFCse"), number(0, 1, 2.5)].concat());
    assert_eq!(first_row(&file, NO_HEADER), json!(["Düse", 2.5]));
}

#[test]
fn a_sheet_without_its_end_is_damaged() {
    let whole = stream(BIFF8, &[], &number(0, 0, 1.0));
    let message = r#"damaged: sheet "S0": the workbook is cut short: its records break off at byte 196"#;
    assert_eq!(failure(&whole[..whole.len() - 4], "{}"), message);
}

#[test]
fn the_last_sector_may_lack_its_padding() {
    let whole = fixture("monthly-sheets.xls");
    assert_eq!(rows(&whole[..whole.len() - 8], "{}"), rows(&whole, "{}"));
}

#[test]
fn a_miscounted_format_code_is_used_as_far_as_it_goes() {
    let format = record(0x41E, &[&words(&[0, 9]), &[0], b"0.00"]);
    let shown =
        first_row(&stream(BIFF8, &format, &number(0, 0, 1.0)), r#"{"hasHeaders": false, "valueTypes": "text"}"#);
    assert_eq!(shown, json!(["1.00"]));
}

#[test]
fn other_compound_files_are_named() {
    let refusal = |name| failure(&compound(&[(name, b"x")]), r#"{"format": "excel"}"#);
    assert_eq!(refusal("WordDocument"), "notATable: the file is a Word document, not a table");
    assert_eq!(refusal("PowerPoint Document"), "notATable: the file is a PowerPoint presentation, not a table");
    assert!(refusal("\tDRMContent").starts_with("passwordProtected: the file is encrypted by rights management"));
}

#[test]
fn excel_2_to_4_are_refused() {
    for bof in [0x0009, 0x0209, 0x0409] {
        let file = [record(bof, &[&words(&[0, 0x10, 0])]), record(0x0A, &[])].concat();
        assert!(failure(&file, "{}").starts_with("unsupportedFormat: the file is an Excel 2, 3 or 4 worksheet"));
    }
}
