//! One `table:table-row`, read whole so that it can be pushed as often as it repeats.

use std::borrow::Cow;
use std::ops::Range;

use fx_core::markup::{Stop, Tag, Tokenizer};
use fx_core::plugin::Guard;

use super::repeats::CELL_BYTES;
use super::text::shown_text;
use crate::one_stream::count;

#[derive(Default)]
pub(super) struct Row<'a> {
    pub repeats: u64,
    /// The style of cells that name none.
    pub cell_style: Option<&'a str>,
    /// Those that are not empty.
    pub cells: Vec<Cell<'a>>,
    /// What one copy of the row unpacks to.
    pub bytes: u64,
}

pub(super) struct Cell<'a> {
    /// More than one if it repeats.
    pub columns: Range<usize>,
    pub stored: Stored<'a>,
    pub shown: Cow<'a, str>,
    pub style: Option<&'a str>,
    /// The rows and columns that it covers.
    pub span: (usize, usize),
}

/// A cell's value as its attribute spells it.
#[derive(Clone, Copy)]
pub(super) enum Stored<'a> {
    Text,
    Number(&'a str),
    Date(&'a str),
    Time(&'a str),
    Boolean(&'a str),
    Error,
    /// A formula with no saved value.
    Uncomputed,
}

impl<'a> Row<'a> {
    /// Reads the row that `tag` has just opened, in place of the last.
    pub fn read(&mut self, outer: &mut Tokenizer<'a>, tag: &Tag<'a>, guard: &Guard) -> Result<(), Stop> {
        self.cells.clear();
        (self.repeats, self.cell_style, self.bytes) = (1, None, 0);
        for attribute in tag.attributes() {
            let attribute = attribute?;
            match attribute.name() {
                "number-rows-repeated" => self.repeats = count(attribute.value().raw(), tag.offset())?.max(1) as u64,
                "default-cell-style-name" => self.cell_style = Some(attribute.value().raw()),
                _ => {}
            }
        }
        // A copy can live in registers.
        let (mut xml, mut column) = (*outer, 0);
        while !tag.is_empty() {
            while let Some(cell) = usual_cell(&mut xml, column) {
                column = self.add(cell, guard)?;
            }
            let Some(child) = xml.child(tag)? else { break };
            if matches!(child.name(), "table-cell" | "covered-table-cell") {
                column = self.read_cell(&mut xml, &child, column, guard)?;
            } else {
                xml.skip(&child)?;
            }
        }
        *outer = xml;
        Ok(())
    }

    /// Returns the next cell's column.
    #[inline(always)]
    fn read_cell(
        &mut self,
        xml: &mut Tokenizer<'a>,
        tag: &Tag<'a>,
        column: usize,
        guard: &Guard,
    ) -> Result<usize, Stop> {
        let (mut repeats, mut span, mut style) = (1, (1, 1), None);
        let (mut stored, mut string, mut is_error, mut is_string, mut has_formula) =
            (Stored::Text, None, false, false, false);
        for attribute in tag.attributes() {
            let attribute = attribute?;
            let value = attribute.value().raw();
            match attribute.name() {
                // LibreOffice writes a second type, under its own prefix, to mark an error.
                "value-type" => (is_error, is_string) = (is_error || value == "error", value == "string"),
                "value" => stored = Stored::Number(value),
                "date-value" => stored = Stored::Date(value),
                "time-value" => stored = Stored::Time(value),
                "boolean-value" => stored = Stored::Boolean(value),
                "string-value" => string = Some(attribute.value()),
                // Gnumeric's mark.
                "error-value" => is_error = true,
                "formula" => has_formula = true,
                "style-name" => style = Some(value),
                "number-columns-repeated" => repeats = count(value, tag.offset())?.max(1),
                "number-rows-spanned" => span.0 = count(value, tag.offset())?.max(1),
                "number-columns-spanned" => span.1 = count(value, tag.offset())?.max(1),
                _ => {}
            }
        }
        let paragraphs = shown_text(xml, tag, guard)?;
        let (has_paragraph, mut shown) = (paragraphs.is_some(), paragraphs.unwrap_or_default());
        if let Some(string) = string.filter(|string| !string.raw().is_empty() && (is_string || shown.is_empty())) {
            shown = string.resolve();
        }
        let stored = match stored {
            _ if is_error => Stored::Error,
            // OpenOffice saves an error as a zero that shows the error's name.
            Stored::Number("0") if has_formula && is_error_name(&shown) => Stored::Error,
            // LibreOffice saves the truth values of a converted workbook as formulas that give a number.
            Stored::Number(truth @ ("0" | "1")) if has_formula && matches!(&*shown, "FALSE" | "TRUE") => {
                Stored::Boolean(truth)
            }
            // A formula that gives "" has no type either, but it has a paragraph.
            Stored::Text if has_formula && !is_string && !has_paragraph && string.is_none() => Stored::Uncomputed,
            _ if is_string => Stored::Text,
            stored => stored,
        };
        self.add(Cell { columns: column..column.saturating_add(repeats), stored, shown, style, span }, guard)
    }

    /// Returns the next cell's column.
    #[inline(always)]
    fn add(&mut self, cell: Cell<'a>, guard: &Guard) -> Result<usize, Stop> {
        let end = cell.columns.end;
        let spelled = match cell.stored {
            Stored::Text if cell.shown.is_empty() => return Ok(end),
            Stored::Number(value) | Stored::Date(value) | Stored::Time(value) | Stored::Boolean(value) => value.len(),
            _ => 0,
        };
        let bytes = CELL_BYTES + cell.shown.len().max(spelled) as u64;
        self.bytes = self.bytes.saturating_add(bytes.saturating_mul(cell.columns.len() as u64));
        guard.check_unpacked(self.bytes)?;
        guard.check_columns(end)?;
        self.cells.push(cell);
        Ok(end)
    }
}

/// A short cut through a cell that is spelled as LibreOffice spells most. For any other the cursor stays.
#[inline(always)]
fn usual_cell<'a>(xml: &mut Tokenizer<'a>, column: usize) -> Option<Cell<'a>> {
    let mut ahead = *xml;
    ahead.eat("<table:table-cell").then_some(())?;
    let style = ahead.eat_between(" table:style-name=\"", "\"");
    let (mut stored, mut shown) = (Stored::Text, "");
    if !ahead.eat("/>") {
        let value_type = ahead.eat_between(" office:value-type=\"", "\"")?;
        stored = match value_type {
            "string" => Stored::Text,
            "float" | "percentage" => Stored::Number(ahead.eat_between(" office:value=\"", "\"")?),
            "date" => Stored::Date(ahead.eat_between(" office:date-value=\"", "\"")?),
            "boolean" => Stored::Boolean(ahead.eat_between(" office:boolean-value=\"", "\"")?),
            _ => return None,
        };
        ahead.eat_between(" calcext:value-type=\"", "\"").is_none_or(|second| second == value_type).then_some(())?;
        shown = ahead.eat_between("><text:p>", "</text:p></table:table-cell>")?;
    }
    *xml = ahead;
    Some(Cell { columns: column..column + 1, stored, shown: shown.into(), style, span: (1, 1) })
}

fn is_error_name(shown: &str) -> bool {
    shown.starts_with("Err:") || shown.strip_prefix('#').is_some_and(|name| name.starts_with(char::is_uppercase))
}
