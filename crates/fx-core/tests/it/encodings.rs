use fx_core::testing::envelope;

use crate::{metadata, warnings};

#[test]
fn one_bad_byte_does_not_spoil_a_utf8_file() {
    let file = ["Ort\nKöln\nGröße\nLübeck\nM".as_bytes(), b"\xc3\n"].concat();
    assert_eq!(envelope(&file, "{}")["result"][0]["Ort"], "Köln");
    assert!(warnings(&file, "{}")[0].contains("textEncoding"));
}

#[test]
fn signs_and_units_stay_western_without_a_warning() {
    let file = b"Price|Volume|Size\n\xa31.20|4 m\xb3|5 \xb5m\n";
    assert_eq!(envelope(file, r#"{"valueTypes": "text"}"#)["result"][0]["Volume"], "4 m³");
    assert_eq!(warnings(file, r#"{"valueTypes": "text"}"#), [""; 0]);
}

#[test]
fn runs_of_one_sign_are_no_foreign_words() {
    let file =
        b"Place|Price|Card\nCaf\xe9 Rouge|\x80\x80\x80|\x95\x95\x95\x95 12\nDock|\xa3\xa3\xa3|\x95\x95\x95\x95 98\n";
    assert_eq!(envelope(file, "{}")["result"][0]["Price"], "€€€");
    assert_eq!(warnings(file, "{}"), [""; 0]);
}

#[test]
fn a_mix_of_encodings_warns() {
    assert!(warnings(["Ort\nKöln\nMünster\n".as_bytes(), b"Z\xfcrich\n"].concat(), "{}")[0].contains("mixes UTF-8"));
}

#[test]
fn a_character_across_two_checking_windows_is_valid() {
    for padding in 0..4 {
        let file = format!("{}\n{}", "v".repeat(padding + 1), "🔩🔩🔩🔩🔩🔩🔩🔩\n".repeat(9000));
        let metadata = &envelope(&file, r#"{"maxRows": 1}"#)["_metadata"];
        assert_eq!((&metadata["source"]["textEncoding"], &metadata["warnings"]), (&"utf-8".into(), &().into()));
    }
}

#[test]
fn one_late_accent_decides_even_past_the_last_row_read() {
    let file = [b"v\n", "plain words and more of them\n".repeat(40_000).as_bytes(), b"caf\xe9\n"].concat();
    for config in [r#"{"maxRows": 1}"#, r#"{"endRow": 2}"#] {
        assert_eq!(envelope(&file, config)["_metadata"]["source"]["textEncoding"], "windows-1252");
    }
}

#[test]
fn a_mark_that_contradicts_the_setting_warns() {
    assert!(warnings("\u{feff}v\nx\n", r#"{"textEncoding": "windows-1250"}"#)[0].contains("byte-order mark"));
}

#[test]
fn utf16_padding_is_not_data() {
    let file: Vec<u8> = "\u{feff}v\nĀ\x1a\0\0".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(envelope(&file, "{}")["result"], serde_json::json!([{"v": "Ā"}]));
    assert_eq!(metadata(&file, "{}")["totalRows"], 1);
}
