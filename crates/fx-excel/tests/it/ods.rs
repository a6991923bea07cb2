use std::io::{Cursor, Write};

use fx_core::testing::{check_format, envelope};
use proptest::prelude::*;
use serde_json::{Value as Json, json};

const MEDIA_TYPE: &str = "application/vnd.oasis.opendocument.spreadsheet";
const LIBREOFFICE: &[u8] = include_bytes!("../../../../fixtures/ods/converted_by_libreoffice.ods");

/// A flat document. Prefixes play no part, so it has none.
fn flat(styles: &str, sheets: &str) -> Vec<u8> {
    let body = format!("<automatic-styles>{styles}</automatic-styles><body><spreadsheet>{sheets}</spreadsheet></body>");
    format!("<?xml version='1.0'?><document mimetype='{MEDIA_TYPE}'>{body}</document>").into()
}

fn sheet(name: &str, rows: &str) -> String {
    format!("<table name='{name}'>{rows}</table>")
}

fn row(cells: &str) -> String {
    format!("<table-row>{cells}</table-row>")
}

fn text(text: &str) -> String {
    format!("<table-cell value-type='string'><p>{text}</p></table-cell>")
}

/// The values of a sheet's first column, which has these cells below its header.
fn column(styles: &str, columns: &str, cells: &[&str]) -> Json {
    let rows: String = cells.iter().map(|cell| row(cell)).collect();
    let read = check_format(flat(styles, &sheet("S", &format!("{columns}{}{rows}", row(&text("a"))))), "{}");
    read["result"].as_array().unwrap_or_else(|| panic!("{read}")).iter().map(|row| row["a"].clone()).collect()
}

fn error_code(bytes: &[u8], config: &str) -> Json {
    envelope(bytes, config)["_metadata"]["error"]["code"].clone()
}

#[test]
fn a_workbook_that_libreoffice_converted_keeps_its_types() {
    let read = check_format(LIBREOFFICE, "{}");
    let first = json!({
        "Code": "001", "Day": "2024-02-26", "At": "2024-03-01T00:00:00Z", "Clock": "03:00:00", "Run": "12:00:00",
        "Pct": 0.125, "Err": null, "Empty": null, "Ok": true, "Note": "a  b\nc<é>", "Big": read["result"][0]["Big"],
    });
    assert_eq!(read["result"][0], first);
    assert_eq!(read["result"][0]["Big"].as_f64(), Some(1.5e20));
    let metadata = &read["_metadata"];
    assert_eq!([&metadata["types"]["Run"], &metadata["cellErrors"]], [&json!("duration"), &json!(1)]);
    assert_eq!(metadata["source"]["contents"]["names"], json!(["Hid", "Data", "Last"]));
    assert_eq!(metadata["warnings"], Json::Null);
    let shown = &envelope(LIBREOFFICE, r#"{"valueTypes": "text"}"#)["result"][0];
    assert_eq!([&shown["Day"], &shown["Pct"], &shown["Err"]], ["26.02.2024", "12.5%", "#DIV/0!"]);
}

#[test]
fn a_style_reaches_a_cell_through_its_column_and_its_parents() {
    let styles = "<date-style name='N1'><year/><hours/></date-style><date-style name='N2'><year/></date-style>
        <style name='base' family='table-cell' data-style-name='N1'/><style name='moment' family='table-cell' parent-style-name='base'/>
        <style name='day' family='table-cell' data-style-name='N2'/><style name='loop' family='table-cell' parent-style-name='loop'/>";
    let cells = [
        "<table-cell value-type='date' date-value='2024-03-01'/>",
        "<table-cell style-name='day' value-type='date' date-value='2024-03-01T00:00:00'/>",
        "<table-cell style-name='day' value-type='date' date-value='2024-03-01T08:29:59.9999'/>",
        "<table-cell style-name='loop' value-type='date' date-value='1815-06-18'/>",
    ];
    let columns = "<table-columns><table-column default-cell-style-name='moment'/></table-columns>";
    let values = json!(["2024-03-01T00:00:00Z", "2024-03-01", "2024-03-01T08:30:00Z", "1815-06-18"]);
    assert_eq!(column(styles, columns, &cells), values);
}

#[test]
fn odd_values_lose_nothing() {
    let cells = [
        "<table-cell value-type='float' value='9007199254740993'/>",
        "<table-cell value-type='float' value='n/a'/>",
        "<table-cell value-type='time' time-value='-PT1H30M'/>",
        "<table-cell formula='of:=1/0' value-type='float' value='0'><p>#DIV/0!</p></table-cell>",
        "<table-cell><frame><table><table-row><table-cell><p>no</p></table-cell></table-row></table></frame>\
         <p>a<s c='2'/><span>b<tab/>c</span><annotation><p>no</p></annotation></p></table-cell>",
    ];
    assert_eq!(column("", "", &cells), json!([9_007_199_254_740_993_i64, "n/a", "-01:30:00", null, "a  b\tc"]));
}

#[test]
fn a_formula_without_a_value_warns() {
    let rows = row(&(text("a") + &text("b"))) + &row(&(text("x") + "<table-cell formula='of:=1+1'/>"));
    let warnings = check_format(flat("", &sheet("S", &rows)), "{}")["_metadata"]["warnings"].to_string();
    assert!(warnings.contains("formula"), "{warnings}");
}

#[test]
fn sheets_far_behind_the_first_are_listed_and_read() {
    let rows = row(&text("a")) + &row(&text("x")).repeat(30);
    let sheets: String = (0..1000).map(|n| sheet(&format!("S{n}"), if n == 7 { "" } else { &rows })).collect();
    let book = flat("", &sheets);
    assert_eq!(envelope(&book, "{}")["_metadata"]["source"]["contents"]["names"][999], "S999");
    let long = flat("", &(sheet("Long", &rows.repeat(70)) + &sheet("Next", &rows)));
    assert_eq!(check_format(long, "{}")["_metadata"]["source"]["contents"]["names"], json!(["Long", "Next"]));
    assert_eq!(envelope(&book, r#"{"sheetSelection": "all"}"#)["_metadata"]["totalRows"], 999 * 30);
}

#[test]
fn repeats_count_together_over_all_rows() {
    let cell = format!("<table-cell number-columns-repeated='100'><p>{}</p></table-cell>", "x".repeat(1000));
    let rows = format!("<table-row number-rows-repeated='3'>{cell}</table-row>").repeat(4);
    let mut limits = fx_core::Limits::default();
    limits.max_unpacked_size = 1_100_000;
    let read = |rows: &str| fx_core::Reader::new().limits(limits.clone()).read(flat("", &sheet("S", rows))).map(drop);
    assert_eq!(read(&rows[..rows.len() / 4 * 3]), Ok(()));
    assert_eq!(read(&rows).unwrap_err().kind(), fx_core::ErrorKind::TooLarge);
    assert_eq!(error_code(&flat("", &sheet("S", &row(&text("<s c='4000000000'/>")))), "{}"), "tooLarge");
}

#[test]
fn repeated_merges_are_held_to_the_limit() {
    let cell = "<table-cell value-type='string' number-columns-spanned='2'><p>x</p></table-cell>";
    let file = flat("", &sheet("S", &format!("<table-row number-rows-repeated='20000'>{cell}</table-row>")));
    let mut limits = fx_core::Limits::default();
    limits.max_unpacked_size = 1_100_000;
    let read = fx_core::Reader::new().limits(limits).set("fillMergedCells", true).read(file).map(drop);
    assert_eq!(read.unwrap_err().kind(), fx_core::ErrorKind::TooLarge);
}

#[test]
fn locked_and_cut_packages_are_refused() {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let manifest = "<manifest><file-entry full-path='encrypted-package'><encryption-data/></file-entry></manifest>";
    for (name, content) in [("mimetype", MEDIA_TYPE), ("META-INF/manifest.xml", manifest), ("encrypted-package", "?")] {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    assert_eq!(error_code(zip.finish().unwrap().get_ref(), "{}"), "passwordProtected");
    assert_eq!(error_code(&LIBREOFFICE[..LIBREOFFICE.len() / 2], "{}"), "damaged");
}

proptest! {
    #![proptest_config(crate::support::seeded(16))]

    /// Single quotes keep a cell off the short cut.
    #[test]
    fn the_usual_spelling_reads_as_any_other(cells in prop::collection::vec((
        "( table:style-name=\"day\")?",
        prop::sample::select(&[
            r#""string""#, r#""float" office:value="1.5""#, r#""percentage" office:value="x""#,
            r#""date" office:date-value="2024-03-01T00:00:00""#, r#""boolean" office:boolean-value="true""#,
        ][..]),
        "( calcext:value-type=\"(string|float|error)\"| table:number-columns-repeated=\"2\")?",
        "([a-zé1> \r]|&amp;|<text:s/>){0,4}",
    ), 1..40)) {
        let cells: String = cells.iter().map(|(style, value, more, shown)| format!(
            "<table:table-cell{style} office:value-type={value}{more}><text:p>{shown}</text:p></table:table-cell><table:table-cell{style}/>"
        )).collect();
        let styles = "<date-style name='N'><year/></date-style><style name='day' family='table-cell' data-style-name='N'/>";
        let read = |cells: &str| envelope(flat(styles, &sheet("S", &row(&(text("a") + cells)))), crate::support::NO_HEADER);
        prop_assert!(read(&cells)["result"].is_array());
        prop_assert_eq!(read(&cells), read(&cells.replace('"', "'")));
    }

    #[test]
    fn repeats_and_groups_read_as_what_they_stand_for(
        rows in prop::collection::vec((1..4_usize, any::<bool>(), prop::collection::vec((1..4_usize, "[a-c]?"), 0..4)), 0..8),
    ) {
        let (mut short, mut long) = (row(&text("top")), row(&text("top")));
        for (repeats, is_grouped, cells) in &rows {
            let repeated = cells.iter().map(|(count, value)| format!("<table-cell number-columns-repeated='{count}'><p>{value}</p></table-cell>"));
            let written = format!("<table-row number-rows-repeated='{repeats}'>{}</table-row>", repeated.collect::<String>());
            short += &if *is_grouped { format!("<table-row-group>\n{written}</table-row-group>") } else { written };
            long += &row(&cells.iter().map(|(count, value)| text(value).repeat(*count)).collect::<String>()).repeat(*repeats);
        }
        let config = r#"{"hasHeaders": false, "includeRowSource": true}"#;
        let expected = envelope(flat("", &sheet("S", &long)), config);
        prop_assert!(expected["result"].is_array());
        prop_assert_eq!(&check_format(flat("", &sheet("S", &short)), config)["result"], &expected["result"]);
    }
}
