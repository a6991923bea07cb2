use fx_core::Reader;
use fx_core::testing::envelope;
use fx_excel::Settings;
use serde_json::json;

use crate::samples::{xlsx_parts, zip};
use crate::support::{failure, first_row, fixture, rows};

#[test]
fn one_table_saved_in_two_formats_gives_the_same_rows() {
    let (xlsx, xls) = (fixture("monthly-sheets.xlsx"), fixture("monthly-sheets.xls"));
    for config in [r#"{"sheetSelection": "all"}"#, r#"{"sheetName": " lookup"}"#, r#"{"valueTypes": "text"}"#] {
        assert_eq!(rows(&xlsx, config), rows(&xls, config));
    }
    assert_eq!(first_row(&xls, "{}"), json!([417, "Düse", 12.5, 0.125, "2026-01-05", "06:15:00", "36:00:00"]));
    let shown = json!(["000417", "Düse", "12.50", "12.5%", "05.01.2026", "06:15:00", "36:00"]);
    assert_eq!(first_row(&xls, r#"{"valueTypes": "text"}"#), shown);
}

#[test]
fn a_missing_sheet_lists_those_that_exist() {
    assert_eq!(
        failure(&fixture("monthly-sheets.xlsx"), r#"{"sheetName": "March"}"#),
        r#"notFound: there is no sheet named "March"; the workbook has "2026-01", "2026-02", "Lookup""#
    );
}

#[test]
fn a_setting_of_another_selection_is_reported() {
    let metadata = &envelope(fixture("monthly-sheets.xlsx"), r#"{"sheetIndex": 2}"#)["_metadata"];
    assert_eq!([&metadata["sheetName"], &metadata["ignoredOptions"][0]["option"]], ["2026-01", "sheetIndex"]);
}

#[test]
fn a_chart_tab_counts_as_a_position_and_is_never_read() {
    let mut parts = xlsx_parts(&[String::new(), "<sheetData><row><c><v>7</v></c></row></sheetData>".into()], "");
    let relationships = &mut parts.iter_mut().find(|part| part.0.ends_with("workbook.xml.rels")).unwrap().1;
    *relationships = String::from_utf8_lossy(relationships).replacen("/worksheet\"", "/chartsheet\"", 1).into();
    let file = zip(&parts);
    assert_eq!(first_row(&file, r#"{"hasHeaders": false}"#), json!([7]));
    assert_eq!(
        failure(&file, r#"{"sheetSelection": "index"}"#),
        r#"notATable: the sheet "S0" is a chart or a macro, and has no cells"#
    );
}

#[test]
fn a_thousand_sheets() {
    let sheet = |n| format!("<sheetData><row><c t='str'><v>N</v></c></row><row><c><v>{n}</v></c></row></sheetData>");
    let file = zip(&xlsx_parts(&(0..1000).map(sheet).collect::<Vec<_>>(), ""));
    let read = Reader::new().with(Settings::default().all_sheets()).read(file).unwrap();
    assert_eq!((read.metadata().returned_rows, read.metadata().source.sheets.len()), (1000, 1000));
}
