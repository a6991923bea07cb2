//! The little of a page's styling that changes its values: what is hidden, and what Excel keeps as text.

use std::collections::BTreeMap;

use cssparser::{ParseError, Parser, Token};
use html5ever::local_name;

use crate::dom::{NodeId, Tree};

/// The rules of a page's style sheets that have a bare `tag`, `.class` or `tag.class` for a selector.
#[derive(Clone, Default, PartialEq)]
pub struct Styles {
    /// By class and then by tag, either of which may be empty.
    rules: BTreeMap<String, BTreeMap<String, Look>>,
    /// Nothing counts as hidden.
    pub shows_all: bool,
}

/// What some styling says about an element, where it says anything.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Look {
    hidden: Option<bool>,
    /// Whether its number format is Excel's `@`.
    pub is_text: Option<bool>,
}

impl Look {
    pub fn is_hidden(self) -> bool {
        self.hidden == Some(true)
    }

    fn over(self, weaker: Self) -> Self {
        Self { hidden: self.hidden.or(weaker.hidden), is_text: self.is_text.or(weaker.is_text) }
    }

    /// Joins rules without ranking them. One that shows wins, so a misjudged cascade loses no text.
    fn beside(self, other: Self) -> Self {
        let shown = [self.hidden, other.hidden].contains(&Some(false)).then_some(false);
        Self { hidden: shown, is_text: None }.over(other).over(self)
    }
}

impl Styles {
    /// These styles with those of a page added.
    pub fn with_page(mut self, tree: &Tree) -> Self {
        for id in tree.descendants(NodeId::DOCUMENT) {
            let attribute = |name| tree.attribute(id, &name).unwrap_or_default();
            if tree[id].is(local_name!("style")) && !attribute(local_name!("media")).eq_ignore_ascii_case("print") {
                self.add_sheet(&tree.children(id).map(|text| tree.text(text)).collect::<String>());
            }
            // Excel hides the end of any text too long for its column. Hidden rows are read from a workbook too.
            self.shows_all |=
                tree[id].is(local_name!("meta")) && attribute(local_name!("content")).starts_with("Microsoft Excel");
        }
        self
    }

    pub fn add_sheet(&mut self, sheet: &str) {
        self.add_rules(&mut Parser::new(sheet), false);
    }

    #[inline]
    pub fn look(&self, tree: &Tree, id: NodeId) -> Look {
        let (tag, mut by_class, mut inline) = (&tree[id].name, Look::default(), Look::default());
        let mut by_tag = self.rule("", tag);
        for (name, value) in tree.attributes(id) {
            match *name {
                local_name!("class") if !self.rules.is_empty() => {
                    for class in value.split_ascii_whitespace() {
                        by_class = by_class.beside(self.rule(class, "")).beside(self.rule(class, tag));
                    }
                }
                local_name!("style") => inline = declarations(&mut Parser::new(value)),
                local_name!("hidden") => by_tag.hidden = Some(true),
                // Excel's older mark for a text cell.
                _ if &**name == "x:str" => by_tag.is_text = Some(true),
                _ => {}
            }
        }
        let look = inline.over(by_class).over(by_tag);
        Look { hidden: look.hidden.filter(|_| !self.shows_all), ..look }
    }

    #[inline]
    fn rule(&self, class: &str, tag: &str) -> Look {
        self.rules.get(class).and_then(|by_tag| by_tag.get(tag)).copied().unwrap_or_default()
    }

    /// `is_conditional` is for the rules inside `@media` and its like.
    fn add_rules(&mut self, parser: &mut Parser<'_>, is_conditional: bool) {
        let mut prelude = Vec::new();
        while let Ok(token) = parser.next_including_whitespace().cloned() {
            match token {
                Token::CurlyBracketBlock => {
                    let prelude = std::mem::take(&mut prelude);
                    let _ = parser.parse_nested_block(|block| {
                        if let Some(Token::AtKeyword(_)) = prelude.first() {
                            self.add_rules(block, true);
                        } else {
                            self.add_rule(&prelude, declarations(block), is_conditional);
                        }
                        Ok::<_, ParseError<()>>(())
                    });
                }
                Token::Semicolon | Token::CDO | Token::CDC => prelude.clear(),
                Token::WhiteSpace(_) if matches!(prelude.last(), None | Some(Token::Comma | Token::WhiteSpace(_))) => {}
                token => prelude.push(token),
            }
        }
    }

    fn add_rule(&mut self, selectors: &[Token<'_>], look: Look, is_conditional: bool) {
        use Token::{Delim, Ident, WhiteSpace};
        let mut add = |class: &str, tag: &str, look: Look| {
            let rule = self.rules.entry(class.to_owned()).or_default().entry(tag.to_ascii_lowercase()).or_default();
            *rule = rule.beside(look);
        };
        for selector in selectors.split(|token| *token == Token::Comma).filter(|_| look != Look::default()) {
            let selector = if let [rest @ .., WhiteSpace(_)] = selector { rest } else { selector };
            match selector {
                [Ident(tag)] if !is_conditional => add("", tag, look),
                [Delim('.'), Ident(class)] if !is_conditional => add(class, "", look),
                [Ident(tag), Delim('.'), Ident(class)] if !is_conditional => add(class, tag, look),
                // Any other rule that shows something may undo the hiding of each class that it names.
                _ if look.hidden == Some(false) => {
                    for pair in selector.windows(2) {
                        if let [Delim('.'), Ident(class)] = pair {
                            add(class, "", Look { is_text: None, ..look });
                        }
                    }
                }
                _ => {}
            }
        }
    }
}

fn declarations(parser: &mut Parser<'_>) -> Look {
    let mut look = Look::default();
    while let Ok(token) = parser.next() {
        let Token::Ident(property) = token else { continue };
        let (verdict, wanted) = match property {
            _ if property.eq_ignore_ascii_case("display") => (&mut look.hidden, "none"),
            _ if property.eq_ignore_ascii_case("mso-number-format") => (&mut look.is_text, "@"),
            _ => continue,
        };
        if parser.expect_colon().is_ok() {
            *verdict = match parser.next() {
                Ok(Token::Ident(value) | Token::QuotedString(value)) => Some(value.eq_ignore_ascii_case(wanted)),
                // A `\@` that lost its backslash in the source of the program that wrote it.
                Ok(Token::Delim('@')) => Some(wanted == "@"),
                _ => Some(false),
            };
        }
    }
    look
}
