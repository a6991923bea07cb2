use fx_core::Reader;
use fx_core::testing::envelope;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;

use crate::{cases, read, table, warnings};

const DELIMITERS: &[char] = &[',', ';', '\t', '|'];
const LINE_ENDS: &[&str] = &["\n", "\r\n", "\r"];

/// RFC 4180, with quotes where they are needed or everywhere.
fn write(rows: &[Vec<String>], delimiter: char, line_end: &str, quotes_all: bool) -> String {
    let value = |text: &String| match quotes_all || text.contains([delimiter, '"', '\r', '\n']) {
        true => format!("\"{}\"", text.replace('"', "\"\"")),
        false => text.clone(),
    };
    rows.iter().map(|row| row.iter().map(value).collect::<Vec<_>>().join(&delimiter.to_string()) + line_end).collect()
}

fn read_with_csv_core(text: &str, delimiter: char) -> Vec<String> {
    let mut reader = csv_core::ReaderBuilder::new().delimiter(delimiter as u8).build();
    let (mut rest, mut field) = (text.as_bytes(), vec![0; text.len()]);
    let (mut rows, mut row) = (Vec::new(), Vec::new());
    loop {
        let (result, read, written) = reader.read_field(rest, &mut field);
        let csv_core::ReadFieldResult::Field { record_end } = result else { return rows };
        rest = &rest[read..];
        row.push(String::from_utf8(field[..written].to_vec()).unwrap());
        if record_end {
            rows.push(std::mem::take(&mut row).join("¦"));
        }
    }
}

/// Rows of one width, with a name for each column on top.
fn tables(widths: std::ops::RangeInclusive<usize>, value: &'static str) -> impl Strategy<Value = Vec<Vec<String>>> {
    widths.prop_flat_map(move |width| vec(vec(value, width), 1..8)).prop_map(|mut rows| {
        rows.insert(0, (0..rows[0].len()).map(|column| format!("Name{column}")).collect());
        rows
    })
}

fn filled(rows: &[Vec<String>]) -> Vec<String> {
    rows.iter().filter(|row| row.iter().any(|value| !value.is_empty())).map(|row| row.join("¦")).collect()
}

proptest! {
    #![proptest_config(cases(150))]

    #[test]
    fn well_formed_text_reads_as_csv_core_reads_it(
        rows in tables(2..=6, "x[a é,;|\t\"\r\n\\\\']{0,12}x|[a-z]{60,70}|\"\"?x"),
        delimiter in select(DELIMITERS),
        line_end in select(LINE_ENDS),
        quotes_all: bool,
    ) {
        let text = write(&rows, delimiter, line_end, quotes_all);
        let config = json!({"delimiter": delimiter, "valueTypes": "text"}).to_string();
        prop_assert_eq!(table(&read(&text, &config)), read_with_csv_core(&text, delimiter));
    }

    #[test]
    fn cuts_never_matter_however_broken_the_text(
        header in select(&["a,b,c\n", "a,b\r\n", "a|b\n---|---\n", "a  b\n", ""][..]),
        body in "([a1 ,,\"\"\n\r'\\\\=|é#]|\r\n){0,60}",
        config in select(&["{}", r#"{"escape": "backslash"}"#, r##"{"comment": "#"}"##][..]),
    ) {
        let envelope = read(format!("{header}{body}"), config);
        prop_assert_ne!(&envelope["_metadata"]["error"]["code"], "damaged");
    }

    #[test]
    fn clean_tables_read_back_without_a_word(
        rows in prop_oneof![
            tables(1..=50, "[A-Z][a-z]{2,6}( [a-z]{2,6}){0,3}"),
            tables(1..=50, "-?[1-9][0-9]{2,6}(\\.[0-9]?[1-9])?"),
            tables(1..=50, "|[A-Z][a-z]{2,6}"),
            tables(2..=5, "|[A-Z][a-z]{2,6}((, |; |\\||'s |\n|\" )[a-z]{2,6}){0,3}"),
        ],
        delimiter in select(DELIMITERS),
        line_end in select(LINE_ENDS),
        quotes_all: bool,
    ) {
        let envelope = envelope(write(&rows, delimiter, line_end, quotes_all).as_bytes(), "{}");
        prop_assert_eq!(table(&envelope), filled(&rows));
        prop_assert_eq!(warnings(&envelope), "");
    }

    #[test]
    fn written_text_reads_back(
        rows in tables(2..=5, "|[x=+@\"]([a é,;\t\"\r\n'\\\\]{0,6}x)?|-x"),
        format in select(&["csv", "tsv"][..]),
    ) {
        let mut written = Vec::new();
        let reader = Reader::new().set("valueTypes", "text");
        reader.read(write(&rows, ',', "\n", true).into_bytes()).unwrap().write(format, &mut written).unwrap();
        prop_assert_eq!(table(&envelope(&written, "{}")), filled(&rows));
    }
}
