use proptest::collection::vec;
use proptest::prelude::*;

use crate::{cases, check, fixture, read, table};

#[test]
fn a_title_and_decimal_commas_do_not_hide_the_columns() {
    let expected = ["Part¦Kg¦Bin", "Hex bolt¦1.5¦A", "Nut¦0.25¦B", "Washer¦12¦C"];
    check(fixture("aligned_report.txt"), "{}", &expected);
    let widths = &read(fixture("aligned_report.txt"), "{}")["_metadata"]["source"]["columnWidths"];
    check(
        fixture("aligned_report.txt"),
        &format!(r#"{{"format": "fixedwidth", "columnWidths": {widths}}}"#),
        &expected,
    );
}

#[test]
fn a_pinned_feed_takes_a_longer_last_value() {
    let today = b"Stock list\n\nPart      Qty  Note\nBolt       12  ok\nNut         7  worn\nWasher    100  fine\n";
    let pinned = fx_core::Reader::new().read(today).unwrap().pinned_config();
    let tomorrow = "Stock list\n\nPart      Qty  Note\nBolt       12  bent, send back\nNut         7  worn\n";
    let expected = ["Part¦Qty¦Note", "Bolt¦12¦bent, send back", "Nut¦7¦worn"];
    check(tomorrow, &serde_json::to_string(&pinned).unwrap(), &expected);
}

#[test]
fn single_spaces_part_columns_only_under_names() {
    let text = "  PID TTY          TIME CMD\n 4711 pts/0    00:00:01 bash -l\n12001 pts/1    00:10:00 ps\n";
    check(text, "{}", &["PID¦TTY¦TIME¦CMD", "4711¦pts/0¦00:00:01¦bash -l", "12001¦pts/1¦00:10:00¦ps"]);
    let text = "First name   Bin\nMaria Lopez  A\nPeter Smith  B\n";
    check(text, "{}", &["First name¦Bin", "Maria Lopez¦A", "Peter Smith¦B"]);
}

#[test]
fn commas_in_names_and_values_are_no_delimiter() {
    check("Name        Age\nSmith, Jo    31\nDoe, Al      44\n", "{}", &["Name¦Age", "Smith, Jo¦31", "Doe, Al¦44"]);
    check("Part  Size, mm\nBolt         4\nNut          9\n", "{}", &["Part¦Size, mm", "Bolt¦4", "Nut¦9"]);
}

#[test]
fn a_stray_double_space_is_no_gutter() {
    check("Name\nAnn\nJo  Smith\nAl\n", "{}", &["Name", "Ann", "Jo  Smith", "Al"]);
}

#[test]
fn padding_stays_when_trimming_is_off() {
    let config = r#"{"columnWidths": "3,2", "hasHeaders": false, "trimWhitespace": false, "valueTypes": "text"}"#;
    check("a   b  \n", config, &["_column_1¦_column_2", "a  ¦ b"]);
}

#[test]
fn bytes_count_in_utf_8_too() {
    let config = r#"{"format": "fixedwidth", "columnWidths": "4,2", "widthUnit": "bytes", "hasHeaders": false}"#;
    check("Öl A1\nabcöB\n", config, &["_column_1¦_column_2", "Öl¦A1", "abcö¦B"]);
}

#[test]
fn text_without_gutters_has_no_automatic_widths() {
    let envelope = fx_core::testing::envelope(b"abcd\nefgh\n", r#"{"format": "fixedwidth", "columnWidths": "auto"}"#);
    assert_eq!(envelope["_metadata"]["error"]["code"], "notFound");
}

proptest! {
    #![proptest_config(cases(60))]

    #[test]
    fn padded_values_read_back(
        paddings in vec(0..90_usize, 1..6),
        rows in vec((vec("[a-zé部🔩]([a-z é部]{0,3}[a-z部])?", 6), any::<bool>()), 1..6),
        line_end in prop::sample::select(&["\n", "\r\n", "\r"][..]),
    ) {
        let widths: Vec<usize> = paddings.iter().map(|padding| padding + 5).collect();
        let line = |(values, is_left): &(Vec<String>, bool)| {
            let pad = |(value, &width): (&String, &usize)| if *is_left { format!("{value:<width$}") } else { format!("{value:>width$}") };
            values.iter().zip(&widths).map(pad).collect::<String>() + line_end
        };
        let spelled = widths.iter().map(usize::to_string).collect::<Vec<_>>().join(",");
        let config = format!(r#"{{"format": "fixedwidth", "columnWidths": "{spelled}", "hasHeaders": false}}"#);
        let expected: Vec<String> = rows.iter().map(|(values, _)| values[..widths.len()].join("¦")).collect();
        prop_assert_eq!(&table(&read(rows.iter().map(line).collect::<String>(), &config))[1..], expected);
    }
}
