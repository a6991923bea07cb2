//! Column widths and ranges as settings spell them.

use std::ops::Range;

use fx_core::plugin::quote;
use fx_core::{Error, Result};

/// Parses `10,8,12`, the value of `setting`.
pub(crate) fn parse_widths(setting: &str, text: &str) -> Result<Vec<usize>> {
    let width = |piece: &str| {
        position(piece).filter(|&width| width > 0).ok_or_else(|| {
            Error::config(format!("{setting}: {} is no width", quote(piece.trim())))
                .with_hint(format!("set {setting} to whole numbers above 0, such as 10,8,12"))
        })
    };
    text.split(',').map(width).collect()
}

/// Parses `0,4;6,9`, or the same with a range on each line.
pub(crate) fn parse_ranges(text: &str) -> Result<Vec<Range<usize>>> {
    let refusal = |piece: &str| {
        Error::config(format!("columnRanges: {} is not start,end with the start before the end", quote(piece.trim())))
            .with_hint("count from 0 and exclude the end: 0,4;4,9 is a column of four and a column of five")
    };
    let range = |piece: &str| {
        let range = piece.split_once(',').and_then(|(start, end)| Some(position(start)?..position(end)?));
        range.filter(|range| !range.is_empty()).ok_or_else(|| refusal(piece))
    };
    let pieces = text.split([';', '\n', '\r']).filter(|piece| !piece.trim().is_empty());
    let ranges = pieces.map(range).collect::<Result<Vec<_>>>()?;
    if ranges.is_empty() { Err(refusal(text)) } else { Ok(ranges) }
}

/// The positions of columns that follow one another.
pub(crate) fn ranges_of(widths: &[usize]) -> Vec<Range<usize>> {
    let mut end = 0_usize;
    let range = |&width: &usize| {
        let start = end;
        end = start.saturating_add(width);
        start..end
    };
    widths.iter().map(range).collect()
}

fn position(text: &str) -> Option<usize> {
    text.trim().parse::<u32>().ok().map(|position| position as usize)
}
