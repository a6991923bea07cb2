//! The row scanner against html5ever alone.

use fx_core::plugin::Guard;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::{NodeId, Parser, Step, Tree};

fn outline(mut tree: Tree) -> String {
    tree.join_texts();
    let describe = |step| match step {
        Step::Enter(id) => {
            let attributes: Vec<_> = tree.attributes(id).map(|(name, value)| (&**name, value)).collect();
            format!("({:?} {} {attributes:?} {:?}", tree[id].kind, tree[id].name, tree.text(id))
        }
        Step::Leave(_) => ")".to_owned(),
    };
    tree.walk(NodeId::DOCUMENT).map(describe).collect()
}

const STARTS: &[&str] = &[
    "<table>",
    "<!DOCTYPE html><p><b><a href=x><table>\n<thead>",
    "<?xml version='1.0'?><table><tfoot>",
    "<table><tr><td><nobr><select><table>",
    "<form><table><i>stray<tbody>",
    "<template><table>",
    "<template><tbody>",
    "<svg><table><tbody>",
    "<svg><tbody>",
    "<table><script>",
    "<table><!--",
    "",
];

#[rustfmt::skip]
const PLAIN: &[&str] = &[
    "<td>", "<td>", "</td><td>", "<TH Class=a>", "<td a b='1&amp;\r\n' c=\"x>y\" d=e/ >", "</tr><tr><td>",
    "</td>\r\n </tr>\r\n<TR id=r>\n<td>", "<tr><th>", "x", "é", " ", "\r", "\n", "&amp;", "&#233;", "&#x20ac;", "&#13;",
    "AT&T", "& ", "<b>1</b>", "<b>", "<b>", "<i>", "<a href=?a=1&b=2>", "<span>", "<p>", "<div>", "<nobr>", "<br>",
    "<br/>", "<img src=x />", "<input type=hidden>", "<font size=2>f</font>", "<o:p></o:p>", "<p>p</p>", "<center>",
];

#[rustfmt::skip]
const ODD: &[&str] = &[
    "</td>", "</th>", "</tr>", "</b>", "</i>", "</a>", "</span>", "</p>", "</div>", "</br>", "</nobr>", "<table>",
    "</table>", "<tbody>", "</tbody>", "</thead>", "</tfoot >", "<caption>", "<col>", "<td/>", "<tr/>", "<b/>", "<trx>",
    "<tr.>", "</table.>", "<td a=1 A=2>", "<td a = 1>", "<td a= b>", "<td a=>", "<td a='1'b>", "<td a=&copy=1>", "<td a\"b>",
    "<td a=<tr>", "<td a='<tr>'>", "&", "&amp", "&notit;", "&notit", "&#0;", "&#150;", "&#xD800;", "&#;", "&#x;", "&#65",
    "&;", "&nvlt;", "&bogus;", "&#32;", "&#99999999999;", "\0", "\u{c}", "\u{feff}", "<", ">", "</", "<1>", "<!--c-->",
    "-->", "</script>", "<![CDATA[c]]>", "<pre>\n", "<li>", "<form>", "</template>", "<svg>", "</body>", "</td x>",
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn the_scanner_builds_what_html5ever_builds(
        start in select(STARTS),
        pieces in prop::collection::vec(prop_oneof![6 => select(PLAIN), 1 => select(ODD)], 0..40),
        cut in any::<prop::sample::Index>(),
    ) {
        let (page, guard) = (format!("{start}<tr><td>{}</table>", pieces.concat()), Guard::default());
        let (head, tail) = page.split_at(page.floor_char_boundary(cut.index(page.len() * 2)));
        let (mut scanning, mut plain) = (Parser::new(&guard), Parser::new(&guard));
        for stretch in [head, tail] {
            scanning.push(stretch).unwrap();
        }
        plain.feed(&page).unwrap();
        prop_assert_eq!(outline(scanning.finish().unwrap()), outline(plain.finish().unwrap()), "{:?}", page);
    }
}

#[test]
fn the_scanner_takes_the_plain_rows_on_both_sides_of_an_odd_one() {
    let (guard, mut taken) = (Guard::default(), String::new());
    let mut take_row = |tree: &Tree, row| taken.extend(tree.descendants(row).map(|id| tree.text(id)));
    let mut parser = Parser::new(&guard).taking_rows(&mut take_row);
    parser
        .push("<table><tr><td>a&amp;</td></tr>\r\n<TR><TD x=1><b>b<tr><td><ul>odd</ul></tr><tr><td>c</table>")
        .unwrap();
    let tree = parser.finish().unwrap();
    assert_eq!(tree.descendants(NodeId::DOCUMENT).map(|id| tree.text(id)).collect::<String>(), "odd");
    assert_eq!(taken, "a&bc");
}
