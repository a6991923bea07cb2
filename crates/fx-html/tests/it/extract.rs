use fx_core::node::Node;
use fx_core::{ErrorKind, Result};
use serde_json::{Value, json};

pub fn node(selectors: Value) -> Result<Node> {
    Node::new("transform.extract.html", json!({"input": "{{ $input[0] }}", "selectors": selectors}))
}

/// A selector named `v`. It is XPath if it starts with `/`, `(` or `./`, or with a function call.
pub fn selector(query: &str) -> Value {
    let is_call =
        query.trim_start_matches(|letter: char| letter.is_ascii_lowercase() || letter == '-').starts_with('(');
    let is_xpath = is_call || query.starts_with('/') || query.starts_with("./");
    json!({"name": "v", "cssSelector": query, "selectorType": if is_xpath { "xpath" } else { "css" }})
}

fn with(mut selector: Value, more: Value) -> Value {
    selector.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    selector
}

fn extract(page: &str, query: &str, more: Value) -> Value {
    let answer = node(json!([with(selector(query), more)])).unwrap().answer(json!(page).to_string()).unwrap();
    serde_json::from_str::<Value>(&answer).unwrap()["result"]["v"].clone()
}

fn all(page: &str, query: &str) -> Value {
    extract(page, query, json!({"multiple": true}))
}

#[test]
fn text_tests_ignore_case_and_need_no_quotes() {
    let page = "<p>Oil <b>Level 2</b></p><p>level 2 low</p>";
    assert_eq!(all(page, "p:contains(LEVEL 2)"), json!(["Oil Level 2", "level 2 low"]));
    assert_eq!(all(page, "p:containsOwn('level')"), json!(["level 2 low"]));
    assert_eq!(all(page, "p:not(:has(> b:contains(\"2\")))"), json!(["level 2 low"]));
}

#[test]
fn form_states_follow_the_attributes() {
    let page = "<select><option>Off<option selected>Auto<option disabled>On</select><a href=x>Go</a><a>No</a>";
    assert_eq!(all(page, ":checked, :disabled, :link"), json!(["Auto", "On", "Go"]));
    assert_eq!(all(page, "option:enabled"), json!(["Off", "Auto"]));
}

#[test]
fn fields_can_ask_for_children_and_for_the_match_itself() {
    let page = "<ul><li id=a><p><b>deep</b></p><b>own</b></ul>";
    let fields = json!([
        {"name": "child", "cssSelector": "> b"},
        {"name": "outside", "cssSelector": "li"},
        {"name": "id", "cssSelector": "@id", "selectorType": "xpath"},
    ]);
    let found = extract(page, "li", json!({"multiple": true, "fields": fields}));
    assert_eq!(found, json!([{"child": "own", "outside": null, "id": "a"}]));
}

#[test]
fn matches_come_in_the_order_of_the_repaired_page() {
    let page = "<table>s<tr><td><i>2</i></td></tr>t<i>1</i></table><b><p><i>3</i></b></p>";
    for query in ["i", "//i", "//td/i | //i"] {
        assert_eq!(all(page, query), json!(["1", "2", "3"]), "{query}");
    }
    assert_eq!(all(page, "/html/body/text()"), json!(["st"]));
}

#[test]
fn names_match_as_in_a_browser() {
    let page = "<P ID=k><o:p>a</o:p><svg viewBox='0 1'><linearGradient>b</linearGradient><a xlink:href=c /></svg>";
    assert_eq!(all(page, "//P/o:p | //svg//@xlink:href | id('k')//linearGradient"), json!(["a", "b", "c"]));
    assert_eq!(all(page, "o\\:p, linearGradient"), json!(["a", "b"]));
    assert_eq!(extract(page, "svg", json!({"mode": "attr", "attribute": "viewBox"})), "0 1");
}

#[test]
fn xml_keeps_its_empty_elements_and_cdata() {
    let page = "<?xml version='1.0'?><Status><Fault/><Temp Unit='C'><![CDATA[<21]]></Temp></Status>";
    assert_eq!(all(page, "//Status/Temp | //Temp/@Unit"), json!(["<21", "C"]));
}

#[test]
fn inner_html_is_escaped_where_html_needs_it() {
    let page = "<div>a&lt;&nbsp;<br><!--c--><a title='\"&amp;'>x</a><script>1<2&&3</script></div>";
    assert_eq!(
        extract(page, "div", json!({"mode": "html"})),
        "a&lt;&nbsp;<br><!--c--><a title=\"&quot;&amp;\">x</a><script>1<2&&3</script>"
    );
    assert_eq!(extract(page, "script", json!({"mode": "html"})), "1<2&&3");
}

#[test]
fn a_missing_attribute_in_a_list_follows_empty_match() {
    let selectors = json!([with(selector("a"), json!({"multiple": true, "mode": "attr", "attribute": "href"}))]);
    let answer = |policy: &str| {
        let config = json!({"input": "{{ $input[0] }}", "selectors": selectors, "emptyMatch": policy});
        Node::new("transform.extract.html", config).unwrap().answer(r#""<a></a><a href=x></a>""#)
    };
    assert!(answer("null").unwrap().contains(r#"[null,"x"]"#));
    assert!(answer("skip").unwrap().contains(r#"["x"]"#));
    assert_eq!(
        answer("error").unwrap_err().message(),
        r#"match 1 of "v": selector "v" found an element without the attribute "href""#
    );
}

#[test]
fn a_selector_that_could_never_run_fails_when_compiled() {
    for (query, cause) in [
        ("", "a selector has 1 to 4096 bytes"),
        ("td:nth-child(2", "a bracket or a quote is not closed"),
        ("td:eq(2)", "it has an unknown pseudo-class"),
        ("td:is(a, :bogus)", "it has an unknown pseudo-class"),
        ("td >", "a combinator has no selector after it"),
        ("//td[ends-with(., 'x')]", "XPath 1.0 has no function ends-with()"),
        ("//td[contains(.)]", "contains() has the wrong number of arguments"),
        ("//td[$row]", "there is no variable $row"),
        ("//td[count('x')]", "count() needs nodes, and is given a single value"),
        ("//td | 1", "| needs nodes, and is given a single value"),
    ] {
        let error = node(json!([selector(query)])).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Config);
        assert_eq!(error.message(), format!("selector \"v\": cannot use {query:?}: {cause}"));
    }
    let fields = json!({"multiple": true, "fields": [selector("td")]});
    assert_eq!(node(json!([with(selector("count(//tr)"), fields)])).unwrap_err().kind(), ErrorKind::Config);
}
