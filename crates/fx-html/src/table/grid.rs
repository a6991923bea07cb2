//! Places a table's cells on a grid, as the HTML table model does, and delivers them.

use std::sync::Arc;

use fx_core::plugin::{Guard, Merge, Part, Parts, Sink, Table, TableInfo};
use fx_core::{Result, Value};

use super::cells::{Cells, Content, Row, Span};
use super::stored::Stored;

/// About what a cell weighs in the file, to cut parts by.
const CELL_BYTES: usize = 20;

pub struct Grid {
    pub cells: Arc<Cells>,
    pub layout: Layout,
}

#[derive(Default)]
pub struct Layout {
    rows: Vec<Row>,
    merges: Vec<Merge>,
    /// One more than the last column in which a cell starts.
    width: usize,
}

impl Layout {
    /// Adds the rows of a `thead`, `tbody` or `tfoot`, and gives their cells their columns.
    /// `spanned` counts the slots that the file's spans have covered so far.
    pub fn add_section(&mut self, rows: Vec<Row>, cells: &mut Cells, spanned: &mut u64, guard: &Guard) -> Result<()> {
        // Spans count the rows that are shown, and end with their section.
        let first = self.rows.len() as u64;
        let shown: Vec<_> = (first..).zip(&rows).filter(|(_, row)| !row.is_hidden).collect();
        let mut covered_until: Vec<u64> = Vec::new();
        for (position, &(number, row)) in shown.iter().enumerate() {
            let mut column = 0;
            for cell in row.cells.clone() {
                while covered_until.get(column).is_some_and(|&end| end > number) {
                    column += 1;
                }
                guard.check_columns(column + 1)?;
                cells.cells[cell].column = column as u32;
                self.width = self.width.max(column + 1);
                let span = cells.span(cell);
                let columns = column..column + span.columns as usize;
                column = columns.end;
                if span == Span::ONE {
                    continue;
                }
                let last = position.saturating_add(span.rows as usize).min(shown.len()) - 1;
                let rows = number..shown[last].0 + 1;
                *spanned += (rows.end - rows.start) * columns.len() as u64;
                guard.check_unpacked(*spanned)?;
                if last > position {
                    covered_until.resize(covered_until.len().max(columns.end), 0);
                    covered_until[columns.clone()].iter_mut().for_each(|end| *end = rows.end.max(*end));
                }
                self.merges.push(Merge { rows, columns });
            }
            if position.is_multiple_of(256) {
                guard.check_time()?;
            }
        }
        self.rows.extend(rows);
        Ok(())
    }
}

impl Table for Grid {
    fn info(&self) -> TableInfo {
        TableInfo::grid()
    }

    fn parts(&self, size: usize) -> Result<Parts<'_>> {
        Ok(Parts::every(self.layout.rows.len() as u64, (size / CELL_BYTES / self.layout.width.max(1)) as u64))
    }

    fn scan(&self, part: &Part<'_>, sink: &mut Sink<'_>) -> Result<()> {
        for row in &self.layout.rows[part.span.start as usize..part.span.end as usize] {
            if row.is_hidden {
                if row.filled > 0 {
                    sink.warn("the page hides this row, so it was left out; set includeHidden to read it");
                }
                sink.drop_row()?;
                continue;
            }
            for Content { column, text, stored, digits } in self.cells.of(row) {
                match stored {
                    Stored::Text => sink.value(column, Value::Text(text)),
                    Stored::Error => sink.error(column, text),
                    Stored::Number { .. } if !sink.wants_shown_text(column) => {
                        sink.value(column, Value::exact_number(digits).unwrap_or(Value::Text(text)));
                    }
                    _ => sink.text(column, text),
                }
            }
            sink.end_row()?;
        }
        Ok(())
    }

    /// A title is often given a `colspan` of 100 to mean "the whole row". That makes no columns.
    fn merges(&self) -> Result<Vec<Merge>> {
        let clip = |Merge { rows, columns }: &Merge| Merge {
            rows: rows.clone(),
            columns: columns.start..columns.end.min(self.layout.width),
        };
        Ok(self.layout.merges.iter().map(clip).collect())
    }
}
