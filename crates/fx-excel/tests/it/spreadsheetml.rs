use fx_core::testing::{check_format, envelope};
use proptest::prelude::*;
use serde_json::{Value as Json, json};

fn workbook(content: &str) -> Vec<u8> {
    let namespace = "urn:schemas-microsoft-com:office:spreadsheet";
    format!("<?xml version='1.0'?>\n<Workbook xmlns='{namespace}' xmlns:ss='{namespace}'>{content}</Workbook>\n").into()
}

fn cell(attributes: &str, data_type: &str, text: &str) -> String {
    format!("<Cell {attributes}><Data ss:Type='{data_type}'>{text}</Data></Cell>")
}

/// The values of a sheet's first column, which has these cells below its header.
fn column(before: &str, columns: &str, cells: &[String], config: &str) -> Json {
    let rows: String = cells.iter().map(|cell| format!("\n<Row>{cell}</Row>")).collect();
    let table = format!("<Table>{columns}<Row>{}</Row>{rows}</Table>", cell("", "String", "a"));
    let read = check_format(workbook(&format!("{before}<Worksheet ss:Name='S'>{table}</Worksheet>")), config);
    read["result"].as_array().unwrap_or_else(|| panic!("{read}")).iter().map(|row| row["a"].clone()).collect()
}

const STYLES: &str = "<Styles><Style ss:ID='day'><NumberFormat ss:Format='Short Date'/></Style>
    <Style ss:ID='bold' ss:Parent='day'><Font/></Style><Style ss:ID='plain' ss:Parent='day'><NumberFormat/></Style>
    <Style ss:ID='rate'><NumberFormat ss:Format='Percent'/></Style></Styles>";

#[test]
fn a_format_reaches_a_cell_through_its_column_and_its_parents() {
    let cells = ["", "ss:StyleID='bold'", "ss:StyleID='plain'", "ss:StyleID='rate'"]
        .map(|style| cell(style, "Number", "45351"));
    let read = |before: &str, config| column(before, "<Column ss:StyleID='day' ss:Span='2'/>", &cells, config);
    assert_eq!(read(STYLES, "{}"), json!(["2024-02-29", "2024-02-29", 45351, 45351]));
    assert_eq!(read(STYLES, r#"{"valueTypes": "text"}"#), json!(["2024-02-29", "2024-02-29", "45351", "4535100.00%"]));
    assert_eq!(read(&format!("<ExcelWorkbook><Date1904/></ExcelWorkbook>{STYLES}"), "{}")[0], "2028-03-01");
}

#[test]
fn a_moment_without_a_format_is_what_it_spells() {
    let moments = [
        "2024-02-29T00:00:00.000",
        "2024-02-29T08:30:00.250",
        "1899-12-31T06:15:00.000",
        "1900-02-28",
        "1815-06-18",
        "soon",
    ];
    let values = json!(["2024-02-29", "2024-02-29T08:30:00.250Z", "06:15:00", "1900-02-28", "1815-06-18", "soon"]);
    assert_eq!(column("", "", &moments.map(|moment| cell("", "DateTime", moment)), "{}"), values);
}

#[test]
fn text_is_the_data_and_nothing_else() {
    let cells = [
        cell("", "String", "<B>R&D</B>&#10;<![CDATA[</Table><Row>]]><!-- </Table> -->"),
        "<Cell><Comment><Data>no</Data></Comment><Data ss:Type='String'>Table?</Data></Cell>".into(),
        cell("", "Number", "1,5"),
    ];
    assert_eq!(column("", "", &cells, "{}"), json!(["R&D\n</Table><Row>", "Table?", "1,5"]));
}

#[test]
fn indexes_spans_and_merges_move_what_follows() {
    let text = |attributes, text| cell(attributes, "String", text);
    let rows = format!(
        "<Row ss:Index='2'>{}{}</Row><Row ss:Span='2'/><Row>{}</Row><Row ss:Index='9'>{}</Row>",
        text("ss:MergeAcross='1'", "a"),
        text("", "b"),
        text("ss:Index='3'", "c"),
        text("", "d")
    );
    let book = workbook(&format!("<Worksheet ss:Name='S'><Table>{rows}</Table></Worksheet>"));
    let read = check_format(
        &book,
        r#"{"hasHeaders": false, "includeRowSource": true, "skipEmptyRows": true, "fillMergedCells": true}"#,
    );
    let cells = |row: &Json| json!([row["_sourceRow"], row["_column_1"], row["_column_2"], row["_column_3"]]);
    let rows: Json = read["result"].as_array().unwrap().iter().map(cells).collect();
    assert_eq!(rows, json!([[2, "a", "a", "b"], [6, null, null, "c"], [9, "d", null, null]]));
}

#[test]
fn a_fault_in_a_row_is_named_with_its_byte() {
    let book = workbook("<Worksheet ss:Name='S'><Table><Row><Cell></Row></Table></Worksheet>");
    let byte = String::from_utf8_lossy(&book).find("</Row>").unwrap();
    let message = envelope(&book, "{}")["_metadata"]["error"]["message"].to_string();
    assert!(message.contains(&format!("at byte {byte}: </Row> stands where </Cell> should")), "{message}");
    assert_eq!(envelope(&book[..byte], "{}")["_metadata"]["error"]["code"], "damaged");
}

proptest! {
    #![proptest_config(crate::support::seeded(8))]

    /// Single quotes keep a cell off the short cut.
    #[test]
    fn the_usual_spelling_reads_as_any_other(cells in prop::collection::vec(
        ("( ss:StyleID='day')?( ss:MergeAcross='1')?", "String|Number|Boolean|Error", "([1-9é \r]|&amp;|<B>1</B>){0,3}"),
        1..30,
    )) {
        let cells = cells.iter().map(|(attributes, data_type, text)| {
            format!("<Cell{attributes}><Data ss:Type='{data_type}'>{text}</Data></Cell><Cell{attributes}/>{}", cell("", "String", "end"))
        });
        let (single, double): (Vec<_>, Vec<_>) = cells.map(|cell| (cell.clone(), cell.replace('\'', "\""))).unzip();
        let read = |cells: &[String]| {
            let sheet = format!("<Worksheet ss:Name='S'><Table><Row>{}</Row></Table></Worksheet>", cells.concat());
            envelope(workbook(&format!("{STYLES}{sheet}")), crate::support::NO_HEADER)
        };
        prop_assert!(read(&single)["result"].is_array());
        prop_assert_eq!(read(&single), read(&double));
    }
}
