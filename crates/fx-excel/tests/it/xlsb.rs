use serde_json::json;

use crate::samples::longs;
use crate::samples::xlsb::{cell, record, row, text, workbook};
use crate::support::{NO_HEADER, failure, first_row};

#[test]
fn saved_values_of_formulas_and_cells_without_a_column() {
    let formula = [0; 10];
    let cells = [
        row(0),
        cell(8, 0, 0, &[&text("Düse")[..], &formula].concat()),
        cell(9, 1, 1, &[&45_351f64.to_le_bytes()[..], &formula].concat()),
        cell(10, 2, 0, &[&[1][..], &formula].concat()),
        cell(11, 3, 0, &[&[0x2A][..], &formula].concat()),
        record(13, &[&longs(&[0, 1250 << 2 | 3])]),
        record(18, &[&longs(&[0, 0])]),
        cell(62, 6, 0, &[&[0][..], &text("rich")].concat()),
    ];
    let file = workbook(&cells.concat(), &[], &["弁"]);
    assert_eq!(first_row(&file, NO_HEADER), json!(["Düse", "2024-02-29", true, null, 12.5, "弁", "rich"]));
    let shown = first_row(&file, r#"{"hasHeaders": false, "valueTypes": "text"}"#);
    assert_eq!(shown, json!(["Düse", "2024-02-29", "TRUE", "#N/A", "12.5", "弁", "rich"]));
}

#[test]
fn merged_cells() {
    let file = workbook(&[row(0), cell(6, 0, 0, &text("a"))].concat(), &record(176, &[&longs(&[0, 0, 0, 1])]), &[]);
    assert_eq!(first_row(&file, r#"{"hasHeaders": false, "fillMergedCells": true}"#), json!(["a", "a"]));
}

#[test]
fn a_string_longer_than_its_record_is_damage() {
    let file = workbook(&[row(4), cell(6, 0, 0, &longs(&[1 << 30]))].concat(), &[], &[]);
    assert_eq!(failure(&file, "{}"), r#"damaged: sheet "S0", row 5: a record is shorter than its fields"#);
}
