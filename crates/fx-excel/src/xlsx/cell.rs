//! One `<c>` element, however it is spelled.

use std::borrow::Cow;

use fx_core::markup::{Stop, Tag, Tokenizer, malformed};
use fx_core::plugin::{Sink, quote};
use fx_core::{IsoTime, Timestamp, Value};

use super::Workbook;
use super::text::{rich_text, unescape};
use crate::catalog::Catalog;
use crate::number_format::{Kind, NumberFormat, PRECISION, push_bool};
use crate::sheets::NO_SAVED_VALUE;

const PLACEHOLDER_VALUE: &str = "a formula has the saved value 0 in a workbook that its writer left uncalculated, \
    so the 0 may be a placeholder; open the workbook in a spreadsheet program, recalculate it and save it";

/// Where the reading of a row stands.
pub(super) struct Position {
    /// Counted from 0, if the row or one of its cells says.
    pub row: Option<u32>,
    /// The column of a next cell that has no address.
    pub column: usize,
    /// What to warn about once the row is whole.
    warnings: Vec<&'static str>,
    /// Whether the part is known to hold the end of the `<row>` element.
    is_whole: bool,
}

impl Position {
    pub fn new(row: Option<u32>) -> Self {
        Self { row, column: 0, warnings: Vec::new(), is_whole: false }
    }

    /// Only for a row that is known to be whole, and not to be read again with the next part.
    #[inline]
    pub fn end_row(&mut self, sink: &mut Sink<'_>) -> fx_core::Result<()> {
        if let Some(row) = self.row {
            sink.seek_row(row.into());
        }
        self.warnings.drain(..).for_each(|warning| sink.warn(warning));
        sink.end_row()
    }

    /// Whether a cell goes back to the left and names another row, as when one `<row>` holds several.
    #[inline]
    fn is_left_by(&self, address: &Address) -> bool {
        (address.column as usize) < self.column && self.row.zip(address.row).is_some_and(|(own, named)| own != named)
    }

    /// Ends the row before `cell`, which would otherwise overwrite one of its values.
    #[cold]
    fn break_row(
        &mut self,
        mut ahead: Tokenizer<'_>,
        [row, cell]: [&Tag<'_>; 2],
        sink: &mut Sink<'_>,
    ) -> Result<(), Stop> {
        if !self.is_whole {
            ahead.skip(cell)?;
            while let Some(later) = ahead.child(row)? {
                ahead.skip(&later)?;
            }
            self.is_whole = true;
        }
        self.end_row(sink)?;
        self.row = None;
        Ok(())
    }
}

/// A reference such as `B7`, counted from 0. Some writers leave the row out.
pub(super) struct Address {
    pub column: u32,
    pub row: Option<u32>,
}

impl Address {
    #[inline]
    pub fn parse(text: &str) -> Option<Self> {
        let (letters, digits) = text.split_at(text.bytes().take_while(u8::is_ascii_alphabetic).count());
        let add_letter = |column: u32, letter: u8| column.checked_mul(26)?.checked_add(u32::from(letter & 31));
        let column = letters.bytes().try_fold(0, add_letter)?.checked_sub(1)?;
        let row = if digits.is_empty() { None } else { digits.parse::<u32>().ok()?.checked_sub(1) };
        Some(Self { column, row })
    }
}

/// Reads the cell that `tag` has just opened in `row`.
#[inline]
pub(super) fn read(
    xml: &mut Tokenizer<'_>,
    [row, tag]: [&Tag<'_>; 2],
    position: &mut Position,
    workbook: &Workbook,
    sink: &mut Sink<'_>,
) -> Result<(), Stop> {
    let (mut column, mut style, mut kind) = (position.column, 0, "n");
    for attribute in tag.attributes() {
        let attribute = attribute?;
        let value = attribute.value().raw();
        match attribute.qualified_name() {
            // An address such as `3` or `R1C3` names no column, and the cell follows the one before it.
            "r" => {
                if let Some(address) = Address::parse(value) {
                    if position.is_left_by(&address) {
                        position.break_row(*xml, [row, tag], sink)?;
                    }
                    (column, position.row) = (address.column as usize, position.row.or(address.row));
                }
            }
            "s" => style = value.parse().unwrap_or(0),
            "t" => kind = value,
            _ => {}
        }
    }
    position.column = column + 1;

    let (mut stored, mut inline, mut has_formula) = (None, None, false);
    while let Some(child) = xml.child(tag)? {
        match child.name() {
            "v" => stored = Some(xml.text(&child)?),
            "is" => inline = Some(rich_text(xml, &child)?),
            other => {
                has_formula |= other == "f";
                xml.skip(&child)?;
            }
        }
    }

    let catalog = &workbook.catalog;
    let text = inline.or_else(|| stored.take_if(|_| matches!(kind, "str" | "inlineStr")).map(unescape));
    if let Some(text) = text {
        catalog.push_text(sink, column, style, &text);
        return Ok(());
    }
    let stored = stored.unwrap_or(Cow::Borrowed(""));
    match (kind, stored.trim_ascii()) {
        (_, "") => position.warnings.extend(has_formula.then_some(NO_SAVED_VALUE)),
        ("s", index) => {
            let fault = |_| malformed(tag.offset(), format!("{} is no index of a shared string", quote(index)));
            catalog.push_shared(sink, column, style, index.parse().map_err(fault)?)?;
        }
        ("b", truth) => push_bool(sink, column, truth != "0" && !truth.eq_ignore_ascii_case("false")),
        ("e", literal) => sink.error(column, literal),
        ("d", text) if let Some(time) = IsoTime::parse(text) => push_iso_time(sink, column, style, time, catalog),
        (_, text) => {
            position
                .warnings
                .extend((has_formula && workbook.awaits_calculation && text == "0").then_some(PLACEHOLDER_VALUE));
            push_number(sink, column, style, text, catalog);
        }
    }
    Ok(())
}

fn push_number(sink: &mut Sink<'_>, column: usize, style: usize, text: &str, catalog: &Catalog) {
    // Programs other than Excel write 64-bit ids in full, and a double would change them.
    if text.len() > PRECISION
        && (!sink.wants_shown_text(column) || catalog.styles.format(style).is_general())
        && let Ok(whole) = text.parse()
    {
        return sink.value(column, Value::Int(whole));
    }
    match fast_float2::parse(text) {
        Ok(number) => catalog.push_number(sink, column, style, number),
        Err(_) => catalog.push_text(sink, column, style, text),
    }
}

/// Strict files store dates as text. The cell's format still says whether a date, a time or both are meant.
fn push_iso_time(sink: &mut Sink<'_>, column: usize, style: usize, time: IsoTime, catalog: &Catalog) {
    const NANOS_PER_DAY: f64 = 86_400e9;
    let format = catalog.styles.format(style);
    let serial_of = |time: Timestamp| catalog.epoch.serial(time.days()) + time.time_of_day() as f64 / NANOS_PER_DAY;
    let (serial, fallback_id) = match time {
        IsoTime::Instant(instant)
            if matches!(format.kind(), Kind::DateTime | Kind::Number) && !sink.wants_shown_text(column) =>
        {
            return sink.value(column, Value::DateTime(instant));
        }
        IsoTime::Date(day) => (catalog.epoch.serial(day), 14),
        IsoTime::Time(nanos) => (nanos as f64 / NANOS_PER_DAY, 21),
        IsoTime::WallClock(time) | IsoTime::Instant(time) => (serial_of(time), 22),
    };
    match format.kind() {
        Kind::Number => NumberFormat::built_in(fallback_id).push_number(sink, column, serial, catalog.epoch),
        _ => format.push_number(sink, column, serial, catalog.epoch),
    }
}
