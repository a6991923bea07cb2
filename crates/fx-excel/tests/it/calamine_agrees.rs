//! calamine is the reader of record: any grid, written in each format, reads the same through both.

use std::collections::BTreeMap;
use std::io::Cursor;

use calamine::{Data, Reader, Xls, Xlsb, Xlsx};
use fx_core::testing::envelope;
use proptest::prelude::*;
use serde_json::{Value as Json, json};

use crate::samples::{compound, longs, utf16, words, xls, xlsb, xlsx};
use crate::support::seeded;

#[derive(Clone, Debug)]
enum Cell {
    Number(f64),
    /// Hundredths, as the binary formats pack them.
    Packed(i32),
    Date(u32),
    Bool(bool),
    Inline(String),
    Shared(usize),
}

/// Rows of cells, each with a number that picks its spelling in XML.
type Grid = BTreeMap<u16, BTreeMap<u16, (Cell, u8)>>;

const SHARED: [&str; 3] = ["Düse", "弁 😀", "x"];

fn grids() -> impl Strategy<Value = Grid> {
    let cell = prop_oneof![
        prop_oneof![-1e6..1e6, prop::num::f64::NORMAL].prop_map(Cell::Number),
        (-1 << 29..1 << 29).prop_map(Cell::Packed),
        (61..2_958_465u32).prop_map(Cell::Date),
        any::<bool>().prop_map(Cell::Bool),
        "x[a-c<&>é弁😀 ]{0,20}x".prop_map(Cell::Inline),
        (0..SHARED.len()).prop_map(Cell::Shared),
    ];
    let row = prop::collection::btree_map(prop_oneof![0..6u16, 0..256u16], (cell, 0..4u8), 1..8);
    prop::collection::btree_map(0..300u16, row, 1..8)
}

/// Spelling 0 and 1 take the short cut for plain cells, and the others the general path.
fn as_xlsx(grid: &Grid) -> Vec<u8> {
    let mut rows = String::new();
    for (row, cells) in grid {
        rows += &format!(r#"<row r="{}">"#, row + 1);
        for (&column, (cell, spelling)) in cells {
            let (style, kind, content) = match cell {
                Cell::Number(number) => (0, "n", format!("<v>{number:e}</v>")),
                Cell::Packed(hundredths) => (0, "n", format!("<v>{}</v>", f64::from(*hundredths) / 100.0)),
                Cell::Date(serial) => (1, "n", format!("<v>{serial}</v>")),
                Cell::Bool(truth) => (0, "b", format!("<v>{}</v>", u8::from(*truth))),
                Cell::Inline(text) => {
                    (0, "inlineStr", format!("<is><t>{}</t></is>", text.replace('&', "&amp;").replace('<', "&lt;")))
                }
                Cell::Shared(index) => (0, "s", format!("<v>{index}</v>")),
            };
            let at = rust_xlsxwriter::utility::row_col_to_cell((*row).into(), column);
            let plain = format!(r#"<c r="{at}" s="{style}" t="{kind}">{content}</c>"#);
            rows += &match spelling {
                0 => plain,
                1 => plain.replace(r#" s="0""#, "").replace(r#" t="n""#, ""),
                2 => format!("\n  <c t='{kind}' s='{style}' r='{at}'>\n    {content}\n  </c>"),
                _ => plain.replace("<v>", "<f>A1</f><v>"),
            };
        }
        rows += "</row>";
    }
    xlsx(&rows, &SHARED.map(|text| format!("<si><t>{text}</t></si>")).concat())
}

fn as_xlsb(grid: &Grid) -> Vec<u8> {
    let mut records = Vec::new();
    for (&row, cells) in grid {
        records.extend(xlsb::row(row.into()));
        for (&column, (cell, _)) in cells {
            let (id, style, value) = match cell {
                Cell::Number(number) => (5, 0, number.to_le_bytes().to_vec()),
                Cell::Packed(hundredths) => (2, 0, longs(&[(hundredths << 2 | 3) as u32])),
                Cell::Date(serial) => (5, 1, f64::from(*serial).to_le_bytes().to_vec()),
                Cell::Bool(truth) => (4, 0, vec![u8::from(*truth)]),
                Cell::Inline(text) => (6, 0, xlsb::text(text)),
                Cell::Shared(index) => (7, 0, longs(&[*index as u32])),
            };
            records.extend(xlsb::cell(id, column.into(), style, &value));
        }
    }
    xlsb::workbook(&records, &[], &SHARED)
}

fn as_xls(grid: &Grid) -> Vec<u8> {
    let text = |text: &str| [words(&[text.encode_utf16().count() as u16]), vec![1], utf16(text)].concat();
    let mut records = Vec::new();
    for (&row, cells) in grid {
        for (&column, (cell, _)) in cells {
            let (id, style, value) = match cell {
                Cell::Number(number) => (0x203, 0, number.to_le_bytes().to_vec()),
                Cell::Packed(hundredths) => (0x27E, 0, longs(&[(hundredths << 2 | 3) as u32])),
                Cell::Date(serial) => (0x27E, 1, longs(&[serial << 2 | 2])),
                Cell::Bool(truth) => (0x205, 0, vec![u8::from(*truth), 0]),
                Cell::Inline(inline) => (0x204, 0, text(inline)),
                Cell::Shared(index) => (0xFD, 0, longs(&[*index as u32])),
            };
            records.extend(xls::cell(id, row, column, style, &value));
        }
    }
    let strings = xls::record(0xFC, &[&longs(&[SHARED.len() as u32; 2]), &SHARED.map(text).concat()]);
    compound(&[("Workbook", &xls::stream(xls::BIFF8, &strings, &records))])
}

type Cells = BTreeMap<(u64, u64), Json>;

fn by_calamine<R: Reader<Cursor<Vec<u8>>>>(file: &[u8]) -> Cells {
    let range = R::new(Cursor::new(file.to_vec())).unwrap().worksheet_range("S0").unwrap();
    let (top, left) = range.start().unwrap();
    let to_json = |data: &Data| match data {
        Data::Int(number) => json!(*number as f64),
        Data::Float(number) => json!(number),
        Data::Bool(truth) => json!(truth),
        Data::DateTime(time) => {
            let (year, month, day, ..) = time.to_ymd_hms_milli();
            json!(format!("{year}-{month:02}-{day:02}"))
        }
        other => json!(other.to_string()),
    };
    let place = |row: usize, column: usize| (u64::from(top) + row as u64 + 1, u64::from(left) + column as u64 + 1);
    range.used_cells().map(|(row, column, data)| (place(row, column), to_json(data))).collect()
}

fn by_fx(file: &[u8]) -> Cells {
    let read = envelope(file, r#"{"hasHeaders": false, "includeRowSource": true}"#);
    let mut cells = Cells::new();
    for row in read["result"].as_array().unwrap_or_else(|| panic!("{read}")) {
        for (name, value) in row.as_object().unwrap().iter().filter(|(_, value)| !value.is_null()) {
            if let Some(column) = name.strip_prefix("_column_") {
                let value = value.as_f64().map_or_else(|| value.clone(), |number| json!(number));
                cells.insert((row["_sourceRow"].as_u64().unwrap(), column.parse().unwrap()), value);
            }
        }
    }
    cells
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn on_xlsx(grid in grids()) {
        let file = as_xlsx(&grid);
        prop_assert_eq!(by_fx(&file), by_calamine::<Xlsx<_>>(&file));
    }

    #[test]
    fn on_xlsb(grid in grids()) {
        let file = as_xlsb(&grid);
        prop_assert_eq!(by_fx(&file), by_calamine::<Xlsb<_>>(&file));
    }

    #[test]
    fn on_xls(grid in grids()) {
        let file = as_xls(&grid);
        prop_assert_eq!(by_fx(&file), by_calamine::<Xls<_>>(&file));
    }
}
