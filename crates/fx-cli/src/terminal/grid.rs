//! Text in aligned columns, measured as a terminal shows it.

use std::borrow::Cow;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// The space between two columns.
pub const GAP: usize = 2;

/// The side of its column that a cell keeps to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Align {
    /// For words.
    Left,
    /// For numbers.
    Right,
}

/// The width and alignment of each column.
pub struct Grid(pub Vec<(usize, Align)>);

impl Grid {
    /// Left-aligned columns as wide as their widest cell.
    pub fn around<const N: usize>(rows: &[[String; N]]) -> Self {
        let widest = |column: usize| rows.iter().map(|row| row[column].width()).max().unwrap_or(0);
        Self((0..N).map(|column| (widest(column), Align::Left)).collect())
    }

    /// One row of escaped cells, without a line end.
    pub fn line(&self, cells: impl IntoIterator<Item = impl AsRef<str>>) -> String {
        let mut line = String::new();
        for (cell, &(width, align)) in cells.into_iter().zip(&self.0) {
            let cell = fit(cell.as_ref(), width);
            let room = width.saturating_sub(cell.width());
            let (before, after) = if align == Align::Right { (room, 0) } else { (0, room) };
            line.extend(std::iter::repeat_n(' ', before));
            line.push_str(&cell);
            line.extend(std::iter::repeat_n(' ', after + GAP));
        }
        line.truncate(line.trim_end_matches(' ').len());
        line
    }
}

/// `text`, cut with an ellipsis if it is wider than `width`.
pub fn fit(text: &str, width: usize) -> Cow<'_, str> {
    if text.width() <= width {
        return text.into();
    }
    let mut used = 0;
    let kept = text.chars().take_while(|&letter| {
        // The emoji selector has no width of its own, and widens the character before it.
        used += if letter == '\u{fe0f}' { 1 } else { letter.width().unwrap_or(0) };
        used < width
    });
    kept.chain(['…']).collect()
}
