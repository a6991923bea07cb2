use std::time::{Duration, Instant};

use fx_core::node::{Call, Payload};
use fx_core::plugin::Guard;
use fx_core::{CancelToken, ErrorKind, Limits, Reader};
use serde_json::json;

use crate::extract::{node, selector};

fn refusal(page: &str, limits: Limits) -> String {
    let error = Reader::new().limits(limits).read(page.as_bytes()).map(|_| ()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::TooLarge, "{error}");
    error.message().to_owned()
}

fn unpacking_to(bytes: u64) -> Limits {
    let mut limits = Limits::default();
    limits.max_unpacked_size = bytes;
    limits
}

#[test]
fn nesting_is_limited_inside_cells_and_outside() {
    for (start, depth) in [("<html>", 2), ("<table><tr><td>", 6)] {
        let page = |levels: usize| format!("{start}{}x<table></table>", "<div>".repeat(levels - depth - 1));
        let at_limit = Reader::new().read(page(512).as_bytes()).err().map(|error| error.kind());
        assert_ne!(at_limit, Some(ErrorKind::TooLarge));
        assert!(refusal(&page(513), Limits::default()).contains("nesting"));
    }
    let plain_row = format!("<table><tr><td>{}</tr></table>", "<span>".repeat(100_000));
    assert!(refusal(&plain_row, Limits::default()).contains("nesting"));
}

#[test]
fn markup_that_multiplies_is_refused() {
    let unclosed: String = (0..400).map(|number| format!("<b a={number}>")).collect();
    assert!(refusal(&format!("<html><p>{unclosed}{}", "<p>x".repeat(9000)), Limits::default()).contains("multiply"));
    let long = format!("<html><p><b a={}>{}", "v".repeat(50_000), "<p>x".repeat(9000));
    assert!(refusal(&long, unpacking_to(0)).contains("repeats"));
    let attributes = format!("<html><p {}>", "a ".repeat(20_000));
    assert!(refusal(&attributes, Limits::default()).contains("attributes"));
}

#[test]
fn spans_are_limited_by_what_they_cover() {
    let wide = format!("<table><tr>{}</table>", "<td colspan=1000>x".repeat(200));
    assert!(refusal(&wide, Limits::default()).contains("columns"));
    let tall = format!("<table><tr>{}{}</table>", "<td colspan=1000 rowspan=0>x".repeat(90), "<tr>".repeat(4000));
    assert!(refusal(&tall, Limits::default()).contains("spans"));
}

fn run(query: &str, guard: Guard) -> ErrorKind {
    let payload = json!(format!("<div>{}</div>", "<p>x</p>".repeat(3000))).to_string();
    let payload = Payload::parse(payload.as_bytes(), &Limits::default()).unwrap();
    let node = node(json!([selector(query)])).unwrap();
    node.run(&Call::new(&payload).with_guard(guard), &mut Vec::new()).unwrap_err().kind()
}

#[test]
fn an_endless_selector_stops_at_the_deadline() {
    let nested = format!("p{}x{}", ":is(:not(* ~ *) ~ ".repeat(8), ") ~ *".repeat(8));
    for query in
        [&format!("x ~ {}p, {nested}", ":not(:not(x ~ *) ~ x) ~ ".repeat(150)), "//p[count(//p[count(//p[//x])])]"]
    {
        let deadline = Instant::now() + Duration::from_millis(150);
        assert_eq!(run(query, Guard::new(Limits::default(), Some(deadline), CancelToken::new())), ErrorKind::Timeout);
    }
}

#[test]
fn a_path_that_gathers_the_same_nodes_without_end_is_refused() {
    assert_eq!(run("//p/following::p", Guard::new(unpacking_to(0), None, CancelToken::new())), ErrorKind::TooLarge);
}

#[test]
fn selectors_nest_and_chain_only_as_far_as_the_stack_allows() {
    let nest =
        |open: &str, core: &str, close: &str, levels| format!("{}{core}{}", open.repeat(levels), close.repeat(levels));
    let run = |query: &str| node(json!([selector(query)]))?.answer(json!("<p>x".repeat(2100)).to_string());
    for query in
        [nest("(", "//p", ")", 64), nest(":is(", "p", ")", 64), "p+".repeat(2000) + "p", "//p|".repeat(120) + "//p"]
    {
        assert!(run(&query).unwrap().contains(r#""v":"x""#), "{query}");
    }
    for query in [
        nest("(", "//p", ")", 65),
        nest(":is(", "p", ")", 65),
        nest("(- - -", "1", ")", 30),
        format!("({}1)", "1+".repeat(2000)),
        "p ".repeat(3000),
    ] {
        assert_eq!(run(&query).unwrap_err().kind(), ErrorKind::Config, "{query}");
    }
}
