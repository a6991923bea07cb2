//! Parses a page and finds its tables.

use std::io::Read;

use fx_core::plugin::{Guard, Text};
use fx_core::{Error, Result};
use html5ever::local_name;

use super::cells::{Cells, InnerTables, Row};
use super::styles::Styles;
use crate::dom::{NodeId, Parser, Step, Tree};

const CHUNK_BYTES: u64 = 256 << 10;

/// A parsed page, whose plain rows have left the tree for [`Cells`].
pub struct Page {
    pub tree: Tree,
    pub styles: Styles,
}

/// One `table` element.
pub struct Found {
    /// Which of the file's pages holds it.
    pub page: usize,
    pub node: NodeId,
    /// Its rows as they are shown: the head first and the foot last.
    pub sections: Vec<Vec<(NodeId, Row)>>,
    /// Its own cells, not those of tables inside it.
    pub cell_count: usize,
    /// Whether it has text outside the tables that it wraps.
    pub has_text: bool,
    pub is_hidden: bool,
}

impl Found {
    pub fn shown_rows(&self) -> impl Iterator<Item = &Row> {
        self.sections.iter().flatten().map(|(_, row)| row).filter(|row| !row.is_hidden)
    }

    /// The first row that is more than a title, or else the first with any text.
    pub fn header(&self) -> Option<&Row> {
        [2, 1].into_iter().find_map(|least| self.shown_rows().find(|row| row.filled >= least))
    }
}

impl Page {
    /// `outer` are the styles from outside the page.
    pub fn parse(text: &Text, outer: &Styles, guard: &Guard) -> Result<(Self, Cells)> {
        let mut early_styles = None;
        loop {
            let mut cells = Cells::default();
            let mut take_row = |tree: &Tree, row| {
                cells.take(tree, early_styles.get_or_insert_with(|| outer.clone().with_page(tree)), row);
            };
            let tree = parse_stream(Parser::new(guard).forgiving().taking_rows(&mut take_row), text.reader())?;
            let styles = outer.clone().with_page(&tree);
            // Rows are read with the styles that come before the first. One that comes later costs a second pass.
            if early_styles.replace(styles.clone()).is_none_or(|early| early == styles) {
                return Ok((Self { tree, styles }, cells));
            }
        }
    }

    /// The page's tables, in the order of their start tags.
    pub fn tables(&self, page: usize, cells: &mut Cells, guard: &Guard) -> Result<Vec<Found>> {
        let (tree, mut tables) = (&self.tree, Vec::new());
        let (mut walk, mut hidden_by) = (tree.walk(NodeId::DOCUMENT), None);
        while let Some(step) = walk.next() {
            match step {
                Step::Enter(id) if tree[id].first_child.is_none() && !tree[id].is(local_name!("table")) => {
                    walk.pass_over(id);
                }
                Step::Enter(id) => {
                    if hidden_by.is_none() && (tree[id].is(local_name!("template")) || self.is_hidden(id)) {
                        hidden_by = Some(id);
                    }
                    if tree[id].is(local_name!("table")) {
                        let sections = self.sections(id, cells, guard)?;
                        let rows = || sections.iter().flatten().map(|(_, row)| row);
                        let cell_count = rows().filter(|row| !row.is_hidden).map(|row| row.cells.len()).sum();
                        let (has_text, is_hidden) = (rows().any(|row| row.filled > 0), hidden_by.is_some());
                        tables.push(Found { page, node: id, sections, cell_count, has_text, is_hidden });
                    }
                }
                Step::Leave(id) => hidden_by = hidden_by.filter(|&hider| hider != id),
            }
        }
        Ok(tables)
    }

    /// The files that the page's frames show.
    pub fn frames(&self) -> impl Iterator<Item = &str> {
        let tree = &self.tree;
        (tree.descendants(NodeId::DOCUMENT))
            .filter(|&id| tree[id].is(local_name!("frame")) || tree[id].is(local_name!("iframe")))
            .filter_map(|id| tree.attribute(id, &local_name!("src")))
    }

    fn is_hidden(&self, id: NodeId) -> bool {
        self.styles.look(&self.tree, id).is_hidden()
    }

    fn sections(&self, table: NodeId, cells: &mut Cells, guard: &Guard) -> Result<Vec<Vec<(NodeId, Row)>>> {
        let tree = &self.tree;
        let head = tree.children(table).find(|&id| tree[id].is(local_name!("thead")));
        let is_section = |id: &NodeId| matches!(&*tree[*id].name, "thead" | "tbody" | "tfoot");
        let mut sections: Vec<_> = tree.children(table).filter(is_section).collect();
        sections.sort_by_key(|&id| (Some(id) != head, tree[id].is(local_name!("tfoot"))));
        let read_section = |section| {
            let (is_hidden, is_head) = (self.is_hidden(section), Some(section) == head);
            let rows = tree.children(section).filter(|&id| tree[id].is(local_name!("tr")));
            let read_row = |(number, id): (usize, NodeId)| {
                if number.is_multiple_of(256) {
                    guard.check_time()?;
                }
                let mut row = cells.row(tree, &self.styles, id, InnerTables::Skip);
                row.is_hidden |= is_hidden;
                row.is_heading |= is_head;
                Ok((id, row))
            };
            rows.enumerate().map(read_row).collect()
        };
        sections.into_iter().map(read_section).collect()
    }
}

fn parse_stream(mut parser: Parser<'_>, mut reader: impl Read) -> Result<Tree> {
    let mut chunk = Vec::new();
    while reader.by_ref().take(CHUNK_BYTES).read_to_end(&mut chunk)? > 0 {
        // The last character may be cut, and then waits for the next chunk.
        let text = match simdutf8::compat::from_utf8(&chunk) {
            Ok(text) => text,
            Err(cut) if cut.error_len().is_none() => chunk.utf8_chunks().next().map_or("", |text| text.valid()),
            Err(_) => return Err(Error::damaged("the file changed while it was read")),
        };
        parser.push(text)?;
        chunk.drain(..text.len());
    }
    parser.finish()
}
