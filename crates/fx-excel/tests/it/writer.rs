use std::io::{self, Cursor, Write};

use calamine::{Data, Reader as _, Xlsx};
use fx_core::{CancelToken, Error, ErrorKind, Reader};
use proptest::prelude::*;
use serde_json::json;

use crate::samples::xlsx;
use crate::support::{fixture, rows, seeded};

fn rewrite(file: Vec<u8>, config: &str) -> Result<Vec<u8>, (Error, Vec<u8>)> {
    let mut out = Vec::new();
    match Reader::from_json(config).unwrap().read(file).unwrap().write("xlsx", &mut out) {
        Ok(_) => Ok(out),
        Err(error) => Err((error, out)),
    }
}

fn text_cell(text: &str) -> String {
    format!("<c t='str'><v>{}</v></c>", text.encode_utf16().map(|unit| format!("_x{unit:04X}_")).collect::<String>())
}

/// The cells of the first data row, as another reader sees them.
fn written(cells: &str) -> Vec<Data> {
    let file = rewrite(xlsx(&format!("<row>{cells}</row>"), ""), r#"{"hasHeaders": false}"#).unwrap();
    Xlsx::new(Cursor::new(file)).unwrap().worksheet_range("Sheet1").unwrap().rows().nth(1).unwrap().to_vec()
}

#[test]
fn every_type_reads_back() {
    let original = fixture("monthly-sheets.xlsx");
    assert_eq!(rows(&rewrite(original.clone(), "{}").unwrap(), "{}"), rows(&original, "{}"));
}

#[test]
fn what_a_cell_would_change_becomes_text() {
    let texts = ["=1+1", "007", "1899-12-31", "2024-02-29T08:30:00.000001Z"];
    let cells = texts.map(text_cell).concat() + "<c><v>1234567890123456</v></c><c s='4'><v>-0.5</v></c>";
    let expected = texts.into_iter().chain(["1234567890123456", "-12:00:00"]).map(|text| Data::String(text.into()));
    assert_eq!(written(&cells), expected.collect::<Vec<_>>());
}

#[test]
fn numbers_and_times_are_stored_as_such() {
    let cells = written(&["999999999999999", "2024-02-29T12:00:00.250Z"].map(text_cell).concat());
    assert_eq!(cells[0], Data::Float(999_999_999_999_999.0));
    assert!(matches!(cells[1], Data::DateTime(time) if time.to_ymd_hms_milli() == (2024, 2, 29, 12, 0, 0, 250)));
}

#[test]
fn what_does_not_fit_is_refused_before_any_output() {
    let long = xlsx(&format!("<row>{}</row><row>{}</row>", text_cell("Note"), text_cell(&"😀".repeat(16_384))), "");
    let wide = xlsx("<row><c r='XFE1'><v>1</v></c></row>", "");
    for (file, config, message) in [
        (long, "{}", r#"row 1 of the result, column "Note": the text is longer than the 32767 characters of a cell"#),
        (wide, r#"{"hasHeaders": false}"#, "the table has 16385 columns, and a sheet holds 16384"),
    ] {
        let (error, out) = rewrite(file, config).unwrap_err();
        assert_eq!((error.kind(), error.message(), out.len()), (ErrorKind::TooLarge, message, 0));
    }
}

#[test]
fn packing_stops_on_cancel() {
    struct Cancelling(CancelToken);
    impl Write for Cancelling {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0.cancel();
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let token = CancelToken::new();
    let dataset = Reader::new().cancel(token.clone()).read(fixture("monthly-sheets.xlsx")).unwrap();
    assert_eq!(dataset.write("xlsx", Cancelling(token)).unwrap_err().kind(), ErrorKind::Timeout);
}

#[test]
fn a_failed_write_keeps_its_cause() {
    struct Closing(usize);
    impl Write for Closing {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0 = self.0.checked_sub(bytes.len()).ok_or(io::ErrorKind::BrokenPipe)?;
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let dataset = fx_core::read(fixture("monthly-sheets.xlsx")).unwrap();
    for room in (0..4000).step_by(500) {
        assert_eq!(dataset.write("xlsx", Closing(room)).unwrap_err().io_kind(), Some(io::ErrorKind::BrokenPipe));
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn any_text_reads_back(text in "([ \t\r\n\u{0}\u{1B}<&\"'é😀\u{FFFF}]|_x000D_|_x005F|_){0,8}=") {
        let config = r#"{"trimWhitespace": false, "valueTypes": "text"}"#;
        let file = xlsx(&format!("<row>{}</row><row>{}</row>", text_cell("Note"), text_cell(&text)), "");
        prop_assert_eq!(&fx_core::testing::envelope(rewrite(file, config).unwrap(), config)["result"], &json!([{"Note": text}]));
    }
}
