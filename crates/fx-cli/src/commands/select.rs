//! `fx select`: named fields out of a web page. It runs a `transform.extract.html` node on a file.

use clap::{Arg, ArgAction, ArgMatches, Command};
use fx_facade::node::{Call, Node, Payload};
use fx_facade::plugin::quote;
use fx_facade::{Error, Limits, Reader, Result};
use serde_json::{Map, Value as Json, json};

use super::Subcommand;
use crate::flags::{self, Help, limits};
use crate::inputs::Named;
use crate::output::Destination;
use crate::{deadline, inputs, messages};

pub const COMMAND: Subcommand = Subcommand {
    name: "select",
    about: "Pull named fields out of a web page, by CSS or XPath",
    examples: "  fx select page.html weight='#weight'             The text of the first match
  fx select page.html 'alarms[]=#alarms li'        All matches, as a list
  fx select page.html 'next=a.next@href'           An attribute
  fx select page.html 'note=div.note::html'        The inner HTML
  fx select page.html 'state=//tr[td=\"State\"]/td[2]'
  fx select page.html 'rows=xpath:count(//tr)'     XPath that starts with neither / nor (",
    arguments,
    run: |matches| run(matches).inspect_err(messages::envelope),
};

fn arguments(command: Command, help: Help) -> Command {
    let fields = Arg::new("fields")
        .value_name("NAME=SELECTOR")
        .action(ArgAction::Append)
        .required_unless_present("config")
        .help("A field. NAME[] takes all matches. A selector may end in @ATTRIBUTE or ::html");
    let encoding = Arg::new("textEncoding")
        .long("text-encoding")
        .value_name("LABEL")
        .help("The page's character encoding [default: its byte-order mark, its declared charset, then its content]");
    command
        .arg(inputs::arg("FILE", "The page, or - for standard input").required(true))
        .args([
            fields,
            flags::config_arg("The config of a transform.extract.html node; `input` is not needed"),
            encoding,
        ])
        .args(limits::args(&Limits::default(), help))
}

fn run(matches: &ArgMatches) -> Result<()> {
    let limits = limits::given(matches, &Limits::default())?;
    let node = Node::new("transform.extract.html", node_config(matches, &limits)?)?;
    let guard = limits::guard(limits, limits::timeout(matches));
    let reader = Reader::new().set("textEncoding", matches.get_one::<String>("textEncoding")).guard(&guard);
    reader.validate()?;
    deadline::enforce(matches, &guard, true)?;

    let source = reader.source(Named::only(matches, &guard)?)?;
    let page = json!(fx_facade::html::page_text(&source)?).to_string();
    source.report().warnings().iter().for_each(|text| messages::warning(text));
    let payload = Payload::parse(page.as_bytes(), guard.limits())?;
    Destination::stdout()?.write(|out| node.run(&Call::new(&payload).with_guard(guard), out))
}

/// The node's config, for a payload that is the page itself.
fn node_config(matches: &ArgMatches, limits: &Limits) -> Result<Map<String, Json>> {
    let mut config = flags::config(matches)?.as_map().clone();
    config.insert("input".into(), "{{ $input[0] }}".into());
    // The node's own default guards against a device's runaway response. A user chose this file.
    config.entry("maxInputBytes").or_insert(limits.max_file_size.into());
    if let Json::Array(selectors) = config.entry("selectors").or_insert(json!([])) {
        for field in matches.get_many::<String>("fields").into_iter().flatten() {
            selectors.push(selector(field)?);
        }
    }
    Ok(config)
}

/// One `NAME=SELECTOR` as an entry of `selectors`.
fn selector(field: &str) -> Result<Json> {
    let is_name = |name: &str| !name.strip_suffix("[]").unwrap_or(name).contains('[');
    let (name, query) = field.split_once('=').filter(|(name, _)| is_name(name)).ok_or_else(|| {
        Error::config(format!("{} has no name", quote(field)))
            .with_hint("write NAME=SELECTOR, such as weight='#weight'")
    })?;
    let mut entry = json!({"name": name.strip_suffix("[]").unwrap_or(name), "multiple": name.ends_with("[]")});

    let is_xpath = query.starts_with(['/', '(']) || query.starts_with("./") || query.starts_with("xpath:");
    let mut query = query.strip_prefix("xpath:").unwrap_or(query);
    let is_attribute = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "-_:.".contains(c));
    if let Some(element) = query.strip_suffix("::html") {
        (query, entry["mode"]) = (element, "html".into());
    } else if let Some((element, attribute)) = query.rsplit_once('@')
        // XPath has its own way to an attribute, `/@href`.
        && !is_xpath
        && is_attribute(attribute)
        && !element.ends_with('\\')
    {
        (query, entry["mode"], entry["attribute"]) = (element, "attr".into(), attribute.into());
    }
    entry["cssSelector"] = query.into();
    entry["selectorType"] = if is_xpath { "xpath" } else { "css" }.into();
    Ok(entry)
}
