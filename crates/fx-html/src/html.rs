//! The `html` format: recognising a page, and finding the charset that it declares.

use fx_core::Result;
use fx_core::plugin::{Format, FormatInfo, Probe, Settings as _, Source, Strength, Table, Text, TextSettings};
use fx_core::settings::FileSettings;

use crate::dom::starts_rows;
use crate::{Settings, table};

pub struct Html;

fx_core::register!(format Html);

impl Format for Html {
    fn info(&self) -> FormatInfo {
        FormatInfo {
            id: "html",
            description: "an HTML page",
            family: "html",
            extensions: &["html", "htm", "xhtml"],
            rank: 50,
            topics: &[Settings::TOPIC, TextSettings::TOPIC],
        }
    }

    fn probe(&self, source: &Source) -> Probe {
        match source.head_text() {
            Some(head) if is_page(head) => Probe::MatchAlso(Strength::Structure, "excel"),
            // Asked for by name, any text with a table will do. A format that parses it still wins.
            Some(_) if source.settings::<FileSettings>().format == "html" && has_table_tag(source.head()) => {
                Probe::Match(Strength::Fallback)
            }
            _ => Probe::No,
        }
    }

    fn open(&self, source: &Source) -> Result<Vec<Box<dyn Table>>> {
        table::open(source, &[text(source)?], &[])
    }
}

/// Decodes a whole page, heeding the charset that it declares. This is the `input` of an HTML Extract node.
pub fn page_text(source: &Source) -> Result<String> {
    text(source)?.read_all()
}

fn text(source: &Source) -> Result<Text> {
    source.text(source.head_text().and_then(declared_charset).as_deref())
}

/// The most text that may come before the first tag.
const LONGEST_LEAD: usize = 512;
const DELIMITERS: [char; 4] = [',', ';', '\t', '|'];

/// Tags that start only a page, or a piece of one.
const PAGE_TAGS: &[&str] = &["html", "head", "frameset", "style", "script", "h1", "center", "div"];

/// Tags that exports put ahead of their table, but that XML or a CSV cell may start with as well.
#[rustfmt::skip]
const OTHER_TAGS: &[&str] = &[
    "a", "article", "aside", "b", "base", "blockquote", "body", "br", "button", "caption", "dl", "em", "fieldset",
    "figure", "font", "footer", "form", "h2", "h3", "h4", "h5", "h6", "header", "hr", "i", "img", "input", "label",
    "link", "main", "meta", "nav", "noscript", "ol", "p", "pre", "section", "small", "span", "strong", "table", "title",
    "u", "ul", "google-sheets-html-origin",
];

/// Many exports are no whole page: bare rows, a bare table, or one after a style sheet or a line of text.
/// An unquoted CSV of one column whose first value is a table of several rows would fool this.
fn is_page(head: &str) -> bool {
    let head = head.trim_start();
    let Some(start) = head.bytes().take(LONGEST_LEAD).position(|byte| byte == b'<') else { return false };
    let (lead, markup) = (&head[..start], head[start..].to_ascii_lowercase());
    let mut names =
        tags(&markup).filter(|tag| !tag.starts_with('?')).filter_map(|tag| match tag.strip_prefix("!doctype") {
            Some(root) => (name_of(root.trim_start()) == "html").then_some("html"),
            None => Some(name_of(tag)),
        });
    let first = names.next().unwrap_or_default();
    if first == "html" && lead.is_empty() {
        return true;
    }
    let is_known = |name: &str| PAGE_TAGS.contains(&name) || OTHER_TAGS.contains(&name);
    let is_bare_rows = lead.is_empty() && starts_rows(first);
    if !(is_known(first) || is_bare_rows) || starts_a_field(lead) || ends_a_field(&markup) {
        return false;
    }
    // A long style sheet or script can push the table out of the head.
    let mut opening = names.clone().take_while(|name| is_known(name.trim_start_matches('/')));
    let opens_as_page = PAGE_TAGS.contains(&first) || opening.any(|name| matches!(name, "style" | "script"));
    let mut table = std::iter::once(first).chain(names).skip_while(|&name| !is_bare_rows && name != "table").peekable();
    match (lead.is_empty(), table.peek()) {
        (false, _) => table.take_while(|&name| name != "/table").filter(|&name| name == "tr").count() > 1,
        (_, Some(_)) => table.any(|name| matches!(name, "td" | "th")),
        (_, None) => opens_as_page && !markup.starts_with("<?xml"),
    }
}

fn has_table_tag(head: &[u8]) -> bool {
    head.windows(6).any(|bytes| bytes.eq_ignore_ascii_case(b"<table"))
}

/// Whether the text ahead of the markup puts it in a value of CSV or JSON, as `7,<b>` and `["<b>` do.
fn starts_a_field(lead: &str) -> bool {
    let line = lead.rsplit(['\n', '\r']).next().unwrap_or_default().trim_start();
    lead.contains('"')
        || line.as_bytes().windows(2).any(is_delimiter)
        || line.trim_end_matches(' ').ends_with(DELIMITERS)
}

/// Whether a delimiter follows a tag of the first line outside any table, as in `<b>Name</b>,Qty`.
fn ends_a_field(markup: &str) -> bool {
    let line = markup.split(['\n', '\r']).next().unwrap_or_default();
    let mut open_tables = 0;
    line.split('<').any(|tag| {
        open_tables += i32::from(name_of(tag) == "table") - i32::from(name_of(tag) == "/table");
        open_tables == 0 && tag.split_once('>').is_some_and(|(_, after)| is_delimiter(after.as_bytes()))
    })
}

/// In prose a space follows a comma.
fn is_delimiter(text: &[u8]) -> bool {
    matches!(text, [first, b'!'..=u8::MAX, ..] if DELIMITERS.contains(&char::from(*first)))
}

/// The label in the first `meta` that has one, or else in the XML declaration.
pub fn declared_charset(head: &str) -> Option<String> {
    let head = head.to_ascii_lowercase();
    let label = |tag_name: &str, key: &str| {
        tags(&head).filter(|tag| name_of(tag) == tag_name).find_map(|tag| {
            let value = tag.split_once(key)?.1.trim_start().strip_prefix('=')?.trim_start_matches([' ', '"', '\'']);
            value.split([' ', '"', '\'', ';', '/', '\r', '\n']).next().filter(|label| !label.is_empty())
        })
    };
    label("meta", "charset").or_else(|| label("?xml", "encoding")).map(str::to_owned)
}

/// What stands between each `<` and its `>`, outside comments. This is a glance, not a parse.
fn tags(mut text: &str) -> impl Iterator<Item = &str> + Clone {
    std::iter::from_fn(move || {
        text = text.split_once('<')?.1;
        while let Some(comment) = text.strip_prefix("!--") {
            text = comment.split_once("-->")?.1.split_once('<')?.1;
        }
        text.split(['<', '>']).next()
    })
}

fn name_of(tag: &str) -> &str {
    tag.split(|character: char| character.is_ascii_whitespace() || character == '>')
        .next()
        .unwrap_or_default()
        .trim_end_matches('/')
}
