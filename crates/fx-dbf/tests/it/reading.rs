use fx_core::testing::{check_format, envelope};
use fx_dbf as _;
use serde_json::{Value, json};

const PARTS: &[u8] = include_bytes!("../../../../fixtures/dbf/dos_code_page_and_deleted_record.dbf");

/// A dBASE III table. Each record starts with its mark of deletion.
fn table(language: u8, fields: &[(&str, u8, u8)], records: &[&[u8]]) -> Vec<u8> {
    let record_size = 1 + fields.iter().map(|field| u16::from(field.2)).sum::<u16>();
    let mut file = vec![3, 125, 1, 31];
    file.extend((records.len() as u32).to_le_bytes());
    file.extend((33 + 32 * fields.len() as u16).to_le_bytes());
    file.extend(record_size.to_le_bytes());
    file.resize(32, 0);
    file[29] = language;
    for &(name, kind, width) in fields {
        let mut field = [0; 32];
        field[..name.len()].copy_from_slice(name.as_bytes());
        (field[11], field[16]) = (kind, width);
        file.extend(field);
    }
    [&file, &b"\r"[..], &records.concat(), b"\x1a"].concat()
}

fn error(bytes: &[u8]) -> Value {
    envelope(bytes, "{}")["_metadata"]["error"].take()
}

#[test]
fn every_kind_of_field_is_typed_and_deleted_records_are_counted() {
    let answer = check_format(PARTS, "{}");
    assert_eq!(
        answer["result"],
        json!([
            {"CODE": "00417", "NAME": "Düse", "QTY": 12.5, "MADE": "2024-02-29", "OK": true},
            {"CODE": "00419", "NAME": "Écrou", "QTY": -0.5, "MADE": null, "OK": null},
        ])
    );
    assert_eq!(answer["_metadata"]["rowCounts"]["skipped"], 1);
    assert_eq!(answer["_metadata"]["source"]["codePage"], 850);
}

#[test]
fn deleted_records_can_be_read_too() {
    let answer = check_format(PARTS, r#"{"dbfIncludeDeleted": true}"#);
    let marks: Vec<_> = answer["result"].as_array().unwrap().iter().map(|row| &row["_deleted"]).collect();
    assert_eq!(marks, [false, true, false]);
}

#[test]
fn the_code_page_comes_from_the_setting_then_the_header_then_the_bytes() {
    let name = |language, record: &[u8], config| {
        check_format(table(language, &[("N", b'C', 4)], &[record]), config)["result"][0]["N"].take()
    };
    assert_eq!(name(0xc9, b" \xcc\xe8\xf0 ", "{}"), "Мир");
    assert_eq!(name(0x01, b" \xcc\xe8\xf0 ", r#"{"textEncoding": "windows-1251"}"#), "Мир");
    assert_eq!(name(0x57, " Öl ".as_bytes(), "{}"), "Öl");
    assert_eq!(name(0x00, b" \xd6l  ", "{}"), "Öl");
}

#[test]
fn values_that_defy_their_kind_are_kept_or_counted() {
    let file = table(
        0,
        &[("N", b'N', 19), ("D", b'D', 8)],
        &[b" *******************20240231", b" 1234567890123456789        "],
    );
    let answer = check_format(&file, "{}");
    assert_eq!(answer["result"], json!([{"N": null, "D": "20240231"}, {"N": 1234567890123456789_i64, "D": null}]));
    assert_eq!(answer["_metadata"]["cellErrors"], 1);
}

#[test]
fn a_memo_field_is_refused_unless_left_out() {
    let file = table(0, &[("ID", b'N', 1), ("NOTE", b'M', 2)], &[b" 7 1"]);
    assert_eq!(error(&file)["message"], "field \"NOTE\" is of kind M; fx reads C, N, F, D and L");
    let answer = check_format(&file, r#"{"columnMode": "exclude", "columns": ["NOTE"]}"#);
    assert_eq!(answer["result"], json!([{"ID": 7}]));
}

#[test]
fn a_wrong_count_of_records_is_never_silent() {
    assert_eq!(error(&PARTS[..PARTS.len() - 5])["message"], "the table is cut short after record 2 of 3");
    let mut stale = PARTS.to_vec();
    stale[4] = 1;
    let warnings = envelope(&stale, "{}")["_metadata"]["warnings"].take();
    assert_eq!(warnings, json!(["The header counts 1 records; more follow, and were not read."]));
}

#[test]
fn an_encrypted_table_is_refused() {
    let mut file = PARTS.to_vec();
    file[15] = 1;
    assert_eq!(error(&file)["code"], "passwordProtected");
}
