use fx_core::testing::envelope;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::{read, rows, warnings};

const RAW: &str = r#"{"hasHeaders": false, "valueTypes": "text"}"#;

/// The rows of a page, each with its cells joined by `|`.
fn grid(page: &str, config: &str) -> Vec<String> {
    let join = |row: &serde_json::Value| {
        row.as_object().unwrap().values().map(|cell| cell.as_str().unwrap_or_default()).collect::<Vec<_>>().join("|")
    };
    rows(page, config).as_array().unwrap().iter().map(join).collect()
}

/// The text of one cell, which is the same in a plain row and in one that only html5ever reads.
fn cell(content: &str) -> String {
    let texts = grid(&format!("<table><tr><td>{content}<tr><td><!---->{content}</table>"), RAW);
    assert_eq!(texts[0], texts[1]);
    texts[0].clone()
}

#[test]
fn a_cell_gives_the_text_that_it_shows() {
    assert_eq!(cell(" a <br>\r\n b<br><br>c <br>"), "a\nb\n\nc");
    assert_eq!(cell("&nbsp; 1&nbsp;200 <b>&nbsp;</b>"), "1\u{a0}200");
    assert_eq!(cell("<p>one</p><p>two</p>t<i>hre</i>e"), "one two three");
    assert_eq!(cell("<span hidden>0</span>5<div style='color:red; DISPLAY : None !important'>9</div>"), "5");
    assert_eq!(cell("<ruby>東<rp>(</rp><rt>とう</rt></ruby>京"), "東京");
    assert_eq!(cell("AT&T &copy 2 < 3 &#150;"), "AT&T © 2 < 3 –");
}

#[test]
fn a_table_inside_a_cell_is_text_of_that_cell() {
    let inner = "<table><tr><td>x<td>y<tr><td><ul><li>z</ul><tr hidden><td>no</table>";
    let page = format!("<table><tr><td>a<td>b<td>c<tr><td>d<td>e<td>see{inner}end</table>");
    assert_eq!(grid(&page, RAW), ["a|b|c", "d|e|see x y z end"]);
}

#[test]
fn the_head_comes_first_and_the_foot_last() {
    let page = "<table><tfoot><tr><td>foot</tfoot><tbody><tr><td>body</tbody><thead><tr><td>head</thead></table>";
    assert_eq!(grid(page, RAW), ["head", "body", "foot"]);
}

#[test]
fn spans_end_with_their_section_and_make_no_columns() {
    let page = "<table><thead><tr><td rowspan=9>a<td colspan=100>b</thead>\
        <tr><td rowspan=0>c<td colspan='2px'>d<tr><td colspan=0>e<td>f<tr><td rowspan=-1>g<td>h</table>";
    let filled = r#"{"hasHeaders": false, "fillMergedCells": true}"#;
    assert_eq!(grid(page, filled), ["a|b|b", "c|d|d", "c|e|f", "c|g|h"]);
}

#[test]
fn hidden_rows_and_cells_take_no_place_and_are_reported() {
    let page = "<style>.off { display: none }</style><table><tr><th>Line<th>Qty\
        <tr><td rowspan=2>L1<td class=off>id7<td>4<tr class=off><td>5<tr><td>6</table>";
    assert_eq!(grid(page, RAW), ["Line|Qty", "L1|4", "|6"]);
    assert!(warnings(page, "{}")[0].contains("includeHidden"));
    let all = r#"{"hasHeaders": false, "valueTypes": "text", "includeHidden": true}"#;
    assert_eq!(grid(page, all), ["Line|Qty|", "L1|id7|4", "|5|", "6||"]);
}

#[test]
fn a_class_that_another_rule_may_show_hides_nothing() {
    let page = "<style>.a, .b, .c, .d {display:none} @media (min-width: 9px) { .wide {display:table-cell} } \
        tr:hover > .b {display:block} @media print { .e {display:none} }</style>\
        <table><tr><td class='a wide'>1<td class=b>2<td class=c style=display:table-cell>3<td class=d>4<td class=e>5</table>";
    assert_eq!(grid(page, RAW), ["1|2|3|5"]);
}

#[test]
fn a_hidden_table_is_read_only_when_named() {
    let page = "<div style='display:none'><table><tr><td>a<td>b<tr><td>c<td>d</table></div><table><tr><td>e</table>";
    assert_eq!(grid(page, RAW), ["e"]);
    assert_eq!(warnings(page, RAW), ["table 2 was read, but table 1 is larger and hidden; set tableIndex to choose"]);
    assert_eq!(rows(page, r#"{"tableIndex": 1}"#), json!([{"a": "c", "b": "d"}]));
}

#[test]
fn a_page_saved_by_excel_keeps_its_text_cells_and_clipped_text() {
    assert_eq!(
        rows(include_bytes!("../../../../fixtures/html/excel_web_page.xls"), "{}"),
        json!([
            {"Code": "4711", "Part": "Hexagon bolt, zinc plated", "Qty": 40},
            {"Code": "4712", "Part": "Écrou", "Qty": 9.5},
        ])
    );
}

#[test]
fn a_page_saved_by_libreoffice_gives_its_stored_numbers() {
    let page = r#"<table><tr><td>Id<td>Code<td>Day<td>Share<td>Ratio
        <tr><td sdnum="1033;0;@">470<td sdval=17 sdnum="1033;0;0000">0017
        <td sdval=45349 sdnum="1033;0;YYYY-MM-DD">2024-02-27<td sdval=0.2678 sdnum="1031;0;0,0%">26,8%
        <td sdval=0 sdnum="1033;">#DIV/0!</table>"#;
    let expected = json!([{"Id": "470", "Code": "0017", "Day": "2024-02-27", "Share": 0.2678, "Ratio": null}]);
    assert_eq!(rows(page, "{}"), expected);
    assert_eq!(grid(page, RAW)[1], "470|0017|2024-02-27|26,8%|#DIV/0!");
}

#[test]
fn the_text_format_is_found_in_every_spelling_and_place() {
    for (before, row, cell, after) in [
        ("", "", r"style=mso-number-format:\@", ""),
        ("", "", r#"style="mso-number-format:'\@';""#, ""),
        ("", "", "style='mso-number-format:@'", ""),
        ("", "", "x:str", ""),
        (r"<style> .text { mso-number-format:\@; } </style>", "class=text", "", ""),
        (r#"<style>TD {mso-number-format:"\@"}</style>"#, "", "", ""),
        ("", "", "class='x t'", r#"<style>td.t {mso-number-format:"\@"}</style>"#),
    ] {
        let page = format!("{before}<table><tr><th>Code<tr {row}><td {cell}>12</table>{after}");
        assert_eq!(rows(&page, "{}"), json!([{"Code": "12"}]), "{page}");
    }
}

#[test]
fn xhtml_has_empty_tags_and_cdata() {
    let page = "<?xml version='1.0'?><html><head><title/><script src='a.js'/></head><body><table>\
        <tr><td/><td><![CDATA[a < b]]><br/>c</td></tr></table></body></html>";
    assert_eq!(grid(page, RAW), ["|a < b\nc"]);
}

#[test]
fn a_header_in_a_table_of_its_own_heads_the_next() {
    let page = "<table><tr><th>Part<th>Qty</table><table><tr><td>Bolt<td>4<tr><td>Nut<td>5</table>";
    assert_eq!(rows(page, "{}"), json!([{"Part": "Bolt", "Qty": 4}, {"Part": "Nut", "Qty": 5}]));
}

#[test]
fn a_header_in_a_table_of_its_own_counts_with_its_rows() {
    let page = |row: &str| format!("<table><tr><th>Part<th>Qty</table><table><tr>{row}</table>");
    let (bolt, nut) = (page("<td>Bolt<td>4"), page("<td>Nut<td>5"));
    assert_eq!(rows(&bolt, "{}"), json!([{"Part": "Bolt", "Qty": 4}]));
    let both = bolt + &nut;
    assert!(warnings(&both, "{}")[0].contains("joinTables"));
    assert_eq!(rows(&both, r#"{"joinTables": true}"#), json!([{"Part": "Bolt", "Qty": 4}, {"Part": "Nut", "Qty": 5}]));
}

#[test]
fn rows_with_no_table_around_them_are_a_table() {
    let bare = "<TR><TH>Part</TH>\n<TH>Qty</TH>\n</TR>\n<TR><TD>Bolt</TD>\n<TD>4</TD>\n</TR>\n";
    for page in [bare, &format!("<tbody>{bare}</tbody>")] {
        assert_eq!(rows(page, "{}"), json!([{"Part": "Bolt", "Qty": 4}]));
        assert_eq!(warnings(page, "{}"), [""; 0]);
    }
    assert!(warnings(format!("{bare}<TR><TD>Nut</TD>"), "{}").iter().any(|warning| warning.contains("ends inside")));
}

#[test]
fn an_empty_script_or_title_swallows_no_table() {
    assert_eq!(grid("<html><title/><script src='a.js'/><table><tr><td>a<td>b</table>", RAW), ["a|b"]);
}

#[test]
fn a_form_control_gives_the_value_that_it_shows() {
    assert_eq!(cell("<input value=5>kg<input type=hidden value=7><input type=submit value=Save>"), "5 kg");
    assert_eq!(cell("<select><option>Off<optgroup><option selected>Auto<option>On</select>"), "Auto");
    assert_eq!(cell("<select><option>Off<option>On</select>"), "Off");
}

#[test]
fn tables_are_joined_below_their_titles() {
    let page = include_str!("../../../../fixtures/html/paged_report.html");
    let joined = read(page, r#"{"joinTables": true}"#);
    assert_eq!(joined["_metadata"]["source"]["joinedTables"], json!([2, 3]));
    assert_eq!(joined["result"][2], json!({"Part": "Washer", "Qty": 250}));
    assert_eq!(
        read(page, "{}")["_metadata"]["source"]["contentNotes"],
        json!(["Home, Reports (1 row)", "Part, Qty (4 rows)", "Part, Qty (3 rows)"])
    );
}

#[test]
fn a_header_of_two_rows_is_pointed_out() {
    let page = "<table><tr><th rowspan=2>Line<th colspan=2>Temp<tr><th>Min<th>Max<tr><td>L1<td>4<td>6</table>";
    assert!(warnings(page, "{}").iter().any(|warning| warning.contains("set headerRows to 2")));
    assert_eq!(warnings(page, r#"{"headerRows": 2}"#), [""; 0]);
}

#[test]
fn a_page_that_breaks_off_in_the_table_warns() {
    let page = "<html><body><table><tr><th>Part<th>Qty<tr><td>Bolt<td>4";
    assert_eq!(warnings(page, "{}"), ["the file ends inside table 1, so rows may be missing; fetch it again"]);
    assert_eq!(warnings(format!("{page}</body></html>"), "{}"), [""; 0]);
}

#[test]
fn rows_and_characters_may_straddle_the_chunks_of_a_long_page() {
    let text = "€".repeat(301);
    let page = format!("<table><tr><th>Note{}</table>", format!("<tr><td>{text}</td></tr>").repeat(1200));
    assert_eq!(envelope(page.as_bytes(), "{}")["result"], json!(vec![json!({"Note": text}); 1200]));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn any_written_grid_reads_back(
        cells in (1..6_usize).prop_flat_map(|width| {
            prop::collection::vec(prop::collection::vec("[a-zé&<>\"]{1,4}([ \n][0-9]{1,3})?", width), 1..6)
        }),
        (open, close) in prop::sample::select(&[("<td>", "</td>"), ("\r\n <TD a=b><b>", ""), ("<td><h3>", "</h3>")]),
    ) {
        let write = |text: &String| {
            format!("{open}{}{close}", text.replace('&', "&amp;").replace('<', "&lt;").replace('\n', "<br>"))
        };
        let body: String = cells.iter().map(|row| format!("<tr>{}", row.iter().map(write).collect::<String>())).collect();
        let expected: Vec<_> = cells.iter().map(|row| row.join("|")).collect();
        prop_assert_eq!(grid(&format!("<table>{body}</table>"), RAW), expected);
    }
}
