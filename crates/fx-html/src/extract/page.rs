//! A parsed page as selectors see it, with a meter on their work.
//!
//! Neither selector library can be told to stop, and a short selector can run for hours. So every
//! move through the tree is counted, and when a limit is passed the move unwinds to [`Page::metered`].
//! That is no panic: it runs no hook and prints nothing.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use fx_core::plugin::Guard;
use fx_core::{Error, Result};
use html5ever::serialize::{HtmlSerializer, SerializeOpts, Serializer, TraversalScope};
use html5ever::{QualName, ns};

use crate::dom::{Kind, NodeId, Parser, Step, Tree};

const MOVES_BETWEEN_CHECKS: usize = 4096;

pub struct Page<'a> {
    pub tree: Tree,
    pub guard: &'a Guard,
    moves: Cell<usize>,
    /// The place of each node in the page, by the index of its id.
    order: OnceCell<Vec<u32>>,
}

impl<'a> Page<'a> {
    pub fn parse(html: &str, guard: &'a Guard) -> Result<Self> {
        let mut parser = Parser::new(guard);
        parser.push(html.strip_prefix('\u{feff}').unwrap_or(html))?;
        let mut tree = parser.finish()?;
        tree.join_texts();
        Ok(Self { tree, guard, moves: Cell::default(), order: OnceCell::new() })
    }

    /// Runs work that may call [`Page::count`] and [`Page::require`].
    pub fn metered<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
        catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|cause| match cause.downcast::<Error>() {
            Ok(error) => Err(*error),
            Err(panic) => resume_unwind(panic),
        })
    }

    #[inline]
    pub fn count(&self, moves: usize) {
        self.moves.set(self.moves.get() + moves);
        if self.moves.get() >= MOVES_BETWEEN_CHECKS {
            self.check_time();
        }
    }

    #[cold]
    fn check_time(&self) {
        self.moves.set(0);
        Self::require(self.guard.check_time());
    }

    /// Ends the metered work if `check` failed. A program that aborts on panic must let it run on.
    pub fn require(check: Result<()>) {
        if let (Err(error), true) = (check, cfg!(panic = "unwind")) {
            resume_unwind(Box::new(error));
        }
    }

    pub fn order(&self, id: NodeId) -> u32 {
        let order = self.order.get_or_init(|| {
            let mut order = vec![0; self.tree.node_count()];
            self.tree.descendants(NodeId::DOCUMENT).zip(1..).for_each(|(id, place)| order[id.index()] = place);
            order
        });
        order[id.index()]
    }

    /// All the text inside an element, or the content of another node.
    pub fn text(&self, id: NodeId) -> Cow<'_, str> {
        let mut text = Cow::Borrowed(self.tree.text(id));
        for node in self.tree.descendants(id) {
            self.count(1);
            if self.tree[node].kind == Kind::Text {
                text += self.tree.text(node);
            }
        }
        self.count(1 + text.len() / 16);
        text
    }

    pub fn inner_html(&self, root: NodeId) -> Result<String> {
        let tree = &self.tree;
        let name_of = |id: NodeId| QualName::new(None, tree[id].namespace(), tree[id].name.clone());
        let traversal_scope = TraversalScope::ChildrenOnly(Some(name_of(root)));
        let options = SerializeOpts { scripting_enabled: false, traversal_scope, ..Default::default() };
        let mut out = HtmlSerializer::new(Vec::new(), options);
        for step in tree.walk(root) {
            self.count(1);
            match step {
                Step::Enter(id) if tree[id].is_element() => {
                    let qualify = |(name, value): (&_, _)| (QualName::new(None, ns!(), Clone::clone(name)), value);
                    let attributes: Vec<_> = tree.attributes(id).map(qualify).collect();
                    out.start_elem(name_of(id), attributes.iter().map(|(name, value)| (name, *value)))?;
                }
                Step::Enter(id) if tree[id].kind == Kind::Comment => out.write_comment(tree.text(id))?,
                // The library searches the rest of a text anew after each `&`.
                Step::Enter(id) => tree.text(id).split_inclusive('&').try_for_each(|text| out.write_text(text))?,
                Step::Leave(id) if tree[id].is_element() => out.end_elem(name_of(id))?,
                Step::Leave(_) => {}
            }
        }
        Ok(String::from_utf8(out.writer).map_err(std::io::Error::other)?)
    }
}
