use std::time::Instant;

use fx_core::arrow_schema::DataType;
use fx_core::settings::{ColumnMode, Condition, Operator};
use fx_core::{ErrorKind, Input, Limits, Reader, read};
use serde::Deserialize;
use serde_json::json;

const ORDERS: &[u8] = b"Part|Qty|Due\n17|4|2025-03-01\n18|9.5|\n";

#[derive(Debug, Deserialize, PartialEq)]
#[serde(rename_all = "PascalCase")]
struct Order<Quantity> {
    part: String,
    qty: Quantity,
    due: Option<String>,
}

#[test]
fn rows_deserialize_and_an_error_names_its_place() {
    let orders = read(ORDERS).unwrap();
    assert_eq!(orders.deserialize::<Order<f32>>().unwrap()[1], Order { part: "18".into(), qty: 9.5, due: None });
    assert_eq!(orders.deserialize::<(u8, f64)>().unwrap(), [(17, 4.0), (18, 9.5)]);
    let error = orders.deserialize::<Order<u32>>().unwrap_err();
    assert_eq!(error.message(), "result row 2, column \"Qty\": invalid type: floating point `9.5`, expected u32");
}

#[test]
fn batches_have_arrow_types() {
    let batch = read(ORDERS).unwrap().batches().next().unwrap().unwrap();
    let types: Vec<_> = batch.columns().iter().map(|column| column.data_type().clone()).collect();
    assert_eq!(types, [DataType::Int64, DataType::Float64, DataType::Date32]);
}

#[test]
fn typed_settings_reach_the_read() {
    let reader =
        Reader::new().columns(ColumnMode::Include, ["Part"]).filter(Condition::new("Qty", Operator::GreaterThan, 5));
    assert_eq!(json!(reader.read(ORDERS).unwrap().json_rows().unwrap()), json!([{"Part": 18}]));
}

#[test]
fn an_unknown_setting_suggests_the_nearest() {
    assert_eq!(Reader::from_json(r#"{"skipFooter": 1}"#).unwrap_err().hint(), "did you mean skipFooterRows?");
}

#[test]
fn files_join_by_name_and_each_keeps_its_own_number_format() {
    let files = [("a", "Bin|Kg\n17|1,5\n"), ("b", "Kg|Bin|New\n2.25|018|x\n")]
        .map(|(name, text)| Input::from_text(text).named(name));
    let rows = Reader::new().read_all(files).unwrap().json_rows().unwrap();
    let expected = json!([{"Bin": "17", "Kg": 1.5, "New": null, "_file": "a"}, {"Bin": "018", "Kg": 2.25, "New": "x", "_file": "b"}]);
    assert_eq!(json!(rows), expected);
}

#[test]
fn a_pinned_config_reads_the_same_and_names_what_drifts() {
    let today = read(b"Part|Kg|Due\nBolt|1,5|31/01/2025\n").unwrap();
    let pinned = Reader::from_config(today.pinned_config());
    let tomorrow = pinned.read(b"Part|Kg|Due\n17|1.250|01/02/2025\n").unwrap();
    assert_eq!(json!(tomorrow.json_rows().unwrap()), json!([{"Part": "17", "Kg": 1250, "Due": "2025-02-01"}]));
    assert!(pinned.read(b"Part|Due\nBolt|01/02/2025\n").unwrap_err().message().contains("\"Kg\""));
    assert!(pinned.read(b"Part|Kg|Due\nBolt|much|01/02/2025\n").unwrap_err().message().contains("\"much\""));
}

fn limited(change: impl FnOnce(&mut Limits)) -> Reader {
    let mut limits = Limits::default();
    change(&mut limits);
    Reader::new().limits(limits)
}

#[test]
fn the_row_cap_is_reported_only_when_it_cuts() {
    let capped = |cap, file: &[u8]| limited(|limits| limits.row_cap = cap).read(file).unwrap();
    assert!(!capped(2, b"v\n1\n5\n\n\n").metadata().truncated);
    let cut = capped(2, b"v\n1\n5\n\nword\n");
    assert_eq!((cut.metadata().truncated_at_rows, cut.metadata().returned_rows), (Some(2), 2));
    assert_eq!(cut.deserialize::<(u8,)>().unwrap_err().kind(), ErrorKind::TooLarge);
}

#[test]
fn each_limit_refuses_with_its_flag() {
    let wide_row = format!("a\n{}\n", "x|".repeat(400));
    let sparse = format!("a\n{}{}", "x\n".repeat(4000), "x|".repeat(4000));
    let readers = [
        (limited(|limits| limits.max_file_size = 10), &wide_row, "--max-file-size"),
        (limited(|limits| limits.max_columns = 399), &wide_row, "--max-columns"),
        (limited(|limits| limits.max_value_size = 99), &"y".repeat(100), "--max-value-size"),
        (limited(|limits| limits.max_unpacked_size = 1), &sparse, "--max-unpacked-size"),
    ];
    for (reader, file, flag) in readers {
        let error = reader.read(file.as_bytes()).unwrap_err();
        assert!(error.kind() == ErrorKind::TooLarge && error.hint().contains(flag), "{error:?}");
    }
    assert_eq!(Reader::new().deadline(Instant::now()).read(ORDERS).unwrap_err().kind(), ErrorKind::Timeout);
}

#[test]
fn a_log_may_grow_during_a_read_but_not_shrink() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, ORDERS).unwrap();
    let orders = Reader::new().memory_budget(0).read(file.path()).unwrap();
    std::fs::write(&file, [ORDERS, b"19|x|\n"].concat()).unwrap();
    assert_eq!(orders.json_rows().unwrap().len(), 2);
    std::fs::write(&file, &ORDERS[..20]).unwrap();
    assert_eq!(orders.json_rows().unwrap_err().message(), "the file changed while it was being read");
}
