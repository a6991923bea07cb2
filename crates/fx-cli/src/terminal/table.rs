//! Rows as an aligned table: a preview on a terminal, every row anywhere else.

use std::io::Write;

use fx_facade::{Basis, Batch, ColumnInfo, ColumnKind, Dataset, Error, Metadata, Result, Value};
use unicode_width::UnicodeWidthStr;

use super::grid::GAP;
use super::{Align, Grid, Screen, Style, count, escape, fit, grouped};

/// The rows of a preview, unless the user asked for a number of rows.
pub const PREVIEW_ROWS: usize = 20;

/// A column is dropped from the screen before the others are squeezed below this.
const NARROWEST: usize = 16;

/// No cell is padded beyond this, so that one long value cannot swell every line.
const WIDEST: usize = 200;

/// Decisions that surprise nobody, and would crowd the others out of the summary. `fx inspect` shows all.
const USUAL_DECISIONS: [&str; 5] =
    ["textEncoding utf-8", r#"quote "\"""#, "startRow 1", "numberFormat decimalPoint", "dateFormat YYYY-MM-DD"];

/// Writes the first `rows` rows, and under them what was left out and what was decided.
pub fn write(dataset: &Dataset, rows: usize, screen: Screen, out: &mut (dyn Write + Send)) -> Result<()> {
    let metadata = dataset.metadata();
    let columns = &metadata.columns;
    let mut widths: Vec<_> =
        columns.iter().map(|column| escape(&column.name).width().max(column.kind.name().len())).collect();
    // The rows are visited twice, so that a long table is never held in memory.
    each_row(dataset, rows, |cells| {
        widths.iter_mut().zip(cells).for_each(|(width, cell)| *width = cell.width().max(*width));
        Ok(())
    })?;
    let grid = layout(columns, &widths, screen.width);

    let paint = screen.paint;
    writeln!(out, "{}", paint.apply(Style::Bold, &grid.line(columns.iter().map(|column| escape(&column.name)))))?;
    writeln!(out, "{}", paint.apply(Style::Dim, &grid.line(columns.iter().map(|column| column.kind.name()))))?;
    writeln!(out, "{}", paint.apply(Style::Dim, &grid.line(grid.0.iter().map(|(width, _)| "─".repeat(*width)))))?;
    each_row(dataset, rows, |cells| Ok(writeln!(out, "{}", grid.line(cells))?))?;

    writeln!(out)?;
    let hidden: Vec<_> = columns[grid.0.len()..].iter().map(|column| column.name.as_str()).collect();
    if !hidden.is_empty() {
        let line = format!("{}: {}", count(hidden.len() as u64, "more column"), hidden.join(", "));
        writeln!(out, "{}", paint.apply(Style::Dim, &fit(&escape(&line), screen.width)))?;
    }
    for line in wrap(&summary(metadata, rows), screen.width) {
        writeln!(out, "{}", paint.apply(Style::Dim, &line))?;
    }
    Ok(())
}

/// Gives the escaped cells of each of the first `rows` rows to `visit`.
fn each_row(dataset: &Dataset, rows: usize, mut visit: impl FnMut(&[String]) -> Result<()> + Send) -> Result<()> {
    let cell = |value: Value<'_>| fit(&escape(&value.to_string()), WIDEST).into_owned();
    let to_text = |batch: Batch| {
        let columns = batch.columns();
        let row = |row: usize| columns.iter().map(|column| cell(column.value(row))).collect::<Vec<_>>();
        Ok((0..batch.num_rows().min(rows)).map(row).collect::<Vec<_>>())
    };
    let mut left = rows;
    let result = dataset.encode(to_text, |block| {
        block.iter().take(left).try_for_each(|cells| visit(cells))?;
        left = left.saturating_sub(block.len());
        // An error is the one way to stop the rest from being encoded. It is dropped below.
        if left == 0 { Err(Error::config("the preview is full")) } else { Ok(()) }
    });
    if left == 0 { Ok(()) } else { result }
}

/// Takes the columns that fit when squeezed, then shares out the room that is left.
/// Only text is squeezed: a number or a date with its end cut off would read as another.
fn layout(columns: &[ColumnInfo], wanted: &[usize], screen_width: usize) -> Grid {
    let mut room = screen_width.saturating_add(GAP);
    let mut grid: Vec<(usize, Align)> = Vec::new();
    for (column, &wanted) in columns.iter().zip(wanted) {
        let may_squeeze = matches!(column.kind, ColumnKind::Text | ColumnKind::Mixed | ColumnKind::Empty);
        let mut width = if may_squeeze { wanted.min(NARROWEST) } else { wanted };
        if grid.is_empty() {
            width = width.min(screen_width);
        }
        let Some(left) = room.checked_sub(width + GAP) else { break };
        room = left;
        grid.push((width, if column.kind == ColumnKind::Number { Align::Right } else { Align::Left }));
    }
    for level in NARROWEST..WIDEST {
        for ((width, _), &wanted) in grid.iter_mut().zip(wanted) {
            if room > 0 && *width == level && level < wanted {
                (*width, room) = (level + 1, room - 1);
            }
        }
    }
    Grid(grid)
}

/// The size of the table, what the file was, and what fx decided that is worth a glance.
fn summary(metadata: &Metadata, shown: usize) -> Vec<String> {
    let mut rows = count(metadata.returned_rows, "row");
    if metadata.returned_rows > shown as u64 {
        rows += &format!(" ({shown} shown; -n shows more)");
    } else if metadata.returned_rows < metadata.total_rows {
        rows = format!("{} of {}", grouped(metadata.returned_rows), count(metadata.total_rows, "row"));
    }
    let mut parts = vec![rows, count(metadata.columns.len() as u64, "column")];
    if metadata.files.len() > 1 {
        parts.push(count(metadata.files.len() as u64, "file"));
        return parts;
    }
    parts.push(metadata.source.container.clone());
    let decided = metadata.source.decisions.iter().filter(|decision| decision.basis != Basis::Setting);
    let decided = decided.map(|decision| match decision.value.as_str() {
        Some(word) if word.len() > 1 && !word.contains(' ') => format!("{} {word}", decision.setting),
        _ => format!("{} {}", decision.setting, decision.value),
    });
    parts.extend(decided.filter(|decision| !USUAL_DECISIONS.contains(&decision.as_str())));
    parts
}

/// Joins `parts` into as few lines as fit.
fn wrap(parts: &[String], width: usize) -> Vec<String> {
    const SEPARATOR: &str = " · ";
    let mut lines = Vec::<String>::new();
    for part in parts.iter().map(|part| fit(&escape(part), width).into_owned()) {
        match lines.last_mut() {
            Some(line) if line.width() + SEPARATOR.width() + part.width() <= width => line.extend([SEPARATOR, &part]),
            _ => lines.push(part),
        }
    }
    lines
}
