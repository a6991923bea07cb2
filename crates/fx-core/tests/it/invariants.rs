use fx_core::testing::check_format;
use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::json;

use crate::seeded;

/// A column that is mostly of one sort, so that late values overturn early guesses.
fn column() -> impl Strategy<Value = Vec<String>> {
    let sorts = vec![
        "[1-9][0-9]{0,3}",
        "-?[0-9]\\.[0-9]{1,3}",
        "[1-9],[0-9]{1,3}",
        "[01][1-2]/0[1-9]/2024",
        "2024-0[1-9]-1[0-9]( 08:30:00(\\.[0-9]{9})?)?",
        "true|false",
        "[a-zé]{1,9}",
    ];
    prop::sample::select(sorts)
        .prop_flat_map(|usual| vec(prop_oneof![40 => usual, 5 => "", 1 => "NaN|#N/A|007|x|13/01/2024|1\\.5"], 30))
}

fn messy_file() -> impl Strategy<Value = String> {
    let extra_line =
        prop_oneof![20 => Just(""), 2 => Just("\n"), 1 => Just("~rule\n"), 1 => Just("a|b|c\n"), 1 => Just("||||9\n")];
    (vec(column(), 3), vec(extra_line, 0..30), "(Stock list for May\n\n?)?").prop_map(|(columns, extras, title)| {
        let line = |(row, extra): (usize, &&str)| {
            format!("{}|{}|{}\n{extra}", columns[0][row], columns[1][row], columns[2][row])
        };
        format!("{title}a|b|c\n{}", extras.iter().enumerate().map(line).collect::<String>())
    })
}

fn config() -> impl Strategy<Value = serde_json::Value> {
    let choices = vec![
        json!({"skipFooterRows": 2}),
        json!({"skipEmptyRows": false}),
        json!({"startRow": 4}),
        json!({"endRow": 17}),
        json!({"maxRows": 5}),
        json!({"hasHeaders": false}),
        json!({"headerRows": 2}),
        json!({"skipRowsAfterHeader": 2}),
        json!({"skipRepeatedHeaders": true}),
        json!({"includeRowSource": true}),
        json!({"valueTypes": "text"}),
        json!({"nullValues": ["x"]}),
        json!({"columnMode": "include", "columns": ["B"]}),
        json!({"columnTypes": [{"column": "A", "type": "number"}, {"column": "B", "type": "date"}]}),
        json!({"filterGroups": [{"conditions": [{"column": "C", "operator": "notContains", "value": "1"}]}]}),
    ];
    prop::sample::subsequence(choices, 0..5)
        .prop_map(|chosen| chosen.iter().flat_map(|part| part.as_object().unwrap().clone()).collect())
}

proptest! {
    #![proptest_config(seeded(300))]

    /// `check_format` reads with several part sizes, thread counts and budgets, and compares.
    #[test]
    fn tuning_changes_nothing_and_every_row_is_accounted_for(file in messy_file(), config in config()) {
        let envelope = check_format(&file, &config.to_string());
        if let Some(counts) = envelope["_metadata"]["rowCounts"].as_object() {
            let in_file = (file.lines().count() as u64).min(config["endRow"].as_u64().unwrap_or(u64::MAX));
            prop_assert_eq!(counts.values().filter_map(|count| count.as_u64()).sum::<u64>(), in_file, "{:?}", counts);
            prop_assert_eq!(envelope["result"].as_array().unwrap().len() as u64, counts["delivered"].as_u64().unwrap());
        } else {
            prop_assert_eq!(&envelope["_metadata"]["error"]["code"], "emptyFile");
        }
    }

    #[test]
    fn no_text_causes_a_panic(file in "([-+0-9.,:/ eETZ()%$€−'#a１]{0,12}[|\n]){1,12}", kind in "number|date|datetime|time|boolean") {
        let config = json!({"columnTypes": [{"column": "B", "type": kind}], "sourceTimeZone": "UTC"});
        let envelope = fx_core::testing::envelope(&file, &config.to_string());
        prop_assert!(envelope["_metadata"]["error"]["code"] != "damaged", "{}", envelope);
    }
}
