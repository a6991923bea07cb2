//! The HTML Extract node: named values out of one page, by CSS and XPath.

mod answer;
mod config;
mod css;
mod page;
mod selector;
mod xpath;
mod xpath_check;

use std::io::Write;

use answer::answer;
use config::{Config, EmptyMatch};
use fx_core::node::{Call, NodeType, Path};
use fx_core::{Error, ErrorKind, Result};
use page::Page;
use selector::{Selector, compile_all};

struct HtmlExtract {
    input: Path,
    selectors: Vec<Selector>,
    empty_match: EmptyMatch,
    max_input_bytes: u64,
}

fx_core::register!(node HtmlExtract);

impl NodeType for HtmlExtract {
    const NAME: &'static str = "transform.extract.html";
    const DESCRIPTION: &'static str = "Takes named values out of an HTML page with CSS selectors or XPath.";
    type Config = Config;

    fn compile(config: Config) -> Result<Self> {
        let input = Path::expression(&config.input).map_err(|error| error.at("input"))?;
        if config.selectors.is_empty() {
            return Err(Error::config("selectors: there must be at least one")
                .with_hint(r##"add one like {"name": "weight", "cssSelector": "#weight"}"##));
        }
        let selectors = compile_all(config.selectors.into_iter().map(|selector| selector.split()).collect())?;
        Ok(Self { input, selectors, empty_match: config.empty_match, max_input_bytes: config.max_input_bytes.get() })
    }

    fn run(&self, call: &Call<'_>, out: &mut (dyn Write + Send)) -> Result<()> {
        let html = call.text(&self.input)?;
        let (size, most) = (html.len() as u64, self.max_input_bytes);
        if size > most {
            let message = format!("the page has {size} bytes, more than the {most} of maxInputBytes");
            return Err(
                Error::new(ErrorKind::TooLarge, message).with_hint("if you trust the page, raise maxInputBytes")
            );
        }
        let guard = call.guard().for_file(size);
        let page = Page::parse(&html, &guard)?;
        Ok(out.write_all(&answer(&page, &self.selectors, self.empty_match)?)?)
    }
}
