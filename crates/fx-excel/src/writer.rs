//! The xlsx writer.
//!
//! Rows go to a temporary file as they arrive, and the workbook is packed from it at the end. So
//! memory stays flat, and a refusal comes before the first byte of output.

use std::io::{self, Write};

use fx_core::plugin::{Guard, Writer, WriterInfo, quote, register};
use fx_core::{Batch, ColumnKind, Dataset, Error, ErrorKind, Result, Value};
use rust_xlsxwriter::{Format, Workbook, Worksheet, XlsxError};

use crate::number_format::{Epoch, MILLIS_PER_DAY, PRECISION};

/// A sheet has one more row, which the header takes.
const MOST_ROWS: u64 = 1_048_575;
const MOST_COLUMNS: usize = 16_384;
const NANOS_PER_MILLI: i64 = 1_000_000;

/// From 1900-03-01, before which programs disagree on what a serial means, to 9999-12-31.
const DAYS: std::ops::RangeInclusive<i64> = -25_508..=2_932_896;

struct XlsxWriter;

register!(writer XlsxWriter);

impl Writer for XlsxWriter {
    fn info(&self) -> WriterInfo {
        WriterInfo { id: "xlsx", description: "an Excel workbook", extensions: &["xlsx"], is_binary: true }
    }

    fn write(&self, dataset: &Dataset, out: &mut (dyn Write + Send)) -> Result<()> {
        let (rows, columns) = (dataset.metadata().returned_rows, &dataset.metadata().columns);
        if rows > MOST_ROWS {
            return Err(does_not_fit(format!(
                "the table has {rows} rows, and a sheet holds {MOST_ROWS} under a header"
            )));
        }
        if columns.len() > MOST_COLUMNS {
            let count = columns.len();
            return Err(does_not_fit(format!("the table has {count} columns, and a sheet holds {MOST_COLUMNS}")));
        }

        let mut workbook = Workbook::new();
        // The fastest level that still finds the repeats in the markup.
        workbook.set_zip_compression_level(2);
        let sheet = workbook.add_worksheet_with_constant_memory().map_err(convert)?;
        let mut sheet = SheetWriter { sheet, formats: TimeFormats::new(), next_row: 1, text_bytes: 0 };
        sheet.write_header(dataset)?;
        dataset.encode(Ok, |batch| sheet.write_batch(&batch, dataset))?;

        // Past 4 GiB a zip entry needs a form that some programs do not read.
        let most_bytes = rows * columns.len() as u64 * 100 + sheet.text_bytes * 7;
        workbook.use_zip_large_file(most_bytes > u32::MAX.into());
        let saved = workbook.save_to_writer(Guarded { out, guard: dataset.guard() });
        saved.or_else(|error| dataset.guard().check_time().and(Err(convert(error))))
    }
}

/// Packing a large sheet takes seconds, so each write is a chance to stop.
struct Guarded<'a> {
    out: &'a mut (dyn Write + Send),
    guard: &'a Guard,
}

impl Write for Guarded<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.guard.check_time()?;
        self.out.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

struct SheetWriter<'a> {
    sheet: &'a mut Worksheet,
    formats: TimeFormats,
    next_row: u32,
    text_bytes: u64,
}

impl SheetWriter<'_> {
    fn write_header(&mut self, dataset: &Dataset) -> Result<()> {
        let bold = Format::new().set_bold();
        for (column, info) in (0..).zip(&dataset.metadata().columns) {
            // A date in too narrow a column shows as ####.
            let value_width = if matches!(info.kind, ColumnKind::DateTime | ColumnKind::Mixed) { 23 } else { 12 };
            let width = (info.name.chars().count() + 2).clamp(value_width, 50);
            self.sheet.set_column_width(column, width as f64).map_err(convert)?;
            let written = self.sheet.write_string_with_format(0, column, &info.name, &bold);
            written.map_err(|error| convert(error).at(format!("the name of column {}", column + 1)))?;
        }
        self.sheet.set_freeze_panes(1, 0).map(drop).map_err(convert)
    }

    fn write_batch(&mut self, batch: &Batch, dataset: &Dataset) -> Result<()> {
        let views = batch.columns();
        for row in 0..batch.num_rows() {
            for (column, view) in views.iter().enumerate() {
                self.write_cell(column as u16, view.value(row)).map_err(|error| {
                    let name = quote(&dataset.metadata().columns[column].name);
                    convert(error).at(format!("row {} of the result, column {name}", self.next_row))
                })?;
            }
            self.next_row += 1;
        }
        Ok(())
    }

    /// A value that a cell would change becomes text. Text is a string cell, so it is never taken for a formula.
    fn write_cell(&mut self, column: u16, value: Value<'_>) -> Result<(), XlsxError> {
        let (sheet, row) = (&mut *self.sheet, self.next_row);
        if let Some(number) = exact_number(value) {
            sheet.write_number(row, column, number)?;
        } else if let Some((millis, format)) = self.formats.exact_serial(value) {
            sheet.write_number_with_format(row, column, millis as f64 / MILLIS_PER_DAY as f64, format)?;
        } else if let Value::Bool(truth) = value {
            sheet.write_boolean(row, column, truth)?;
        } else {
            let text = if let Value::Text(text) = value { text.to_owned() } else { value.to_string() };
            self.text_bytes += text.len() as u64;
            match runs_of(&text) {
                None => sheet.write_string(row, column, text)?,
                Some(runs) => {
                    let plain = Format::new();
                    sheet.write_rich_string(
                        row,
                        column,
                        &runs.into_iter().map(|run| (&plain, run)).collect::<Vec<_>>(),
                    )?
                }
            };
        }
        Ok(())
    }
}

/// The library writes a control character as `_x0001_`, whose first `_` would complete a literal `_xABCD`
/// before it. Such a text is divided there, into runs that readers join again.
fn runs_of(text: &str) -> Option<Vec<&str>> {
    let is_escaped = |next: char| next.is_control() || matches!(next, '\u{FFFE}' | '\u{FFFF}');
    let ends = memchr::memchr_iter(b'_', text.as_bytes()).filter(|&at| text[at..].starts_with("_x"));
    let ends = ends.map(|start| start + "_xABCD".len());
    let (mut runs, mut start) = (Vec::new(), 0);
    for end in ends.filter(|&end| text.get(end..).is_some_and(|rest| rest.starts_with(is_escaped))) {
        runs.push(&text[std::mem::replace(&mut start, end)..end]);
    }
    (start > 0).then(|| [runs, vec![&text[start..]]].concat())
}

fn exact_number(value: Value<'_>) -> Option<f64> {
    match value {
        Value::Int(number) => (number.unsigned_abs() < 10u64.pow(PRECISION as u32)).then_some(number as f64),
        Value::Float(number) => number.is_finite().then_some(number),
        Value::Digits(digits) => {
            let mantissa = digits.split(['e', 'E']).next().unwrap_or_default();
            let significant = mantissa.trim_matches(['-', '0', '.']).bytes().filter(u8::is_ascii_digit).count();
            let number = digits.parse::<f64>().ok()?;
            (significant == 0 || (significant <= PRECISION && number.is_normal())).then_some(number)
        }
        _ => None,
    }
}

/// Each pair is the format for whole seconds, then the one for milliseconds.
struct TimeFormats {
    date: Format,
    date_time: [Format; 2],
    time: [Format; 2],
    duration: [Format; 2],
}

impl TimeFormats {
    fn new() -> Self {
        let pair = |code: &str| [code.to_owned(), format!("{code}.000")].map(|code| Format::new().set_num_format(code));
        let date = Format::new().set_num_format("yyyy-mm-dd");
        Self { date, date_time: pair("yyyy-mm-dd hh:mm:ss"), time: pair("hh:mm:ss"), duration: pair("[h]:mm:ss") }
    }

    /// The serial of a date or time in milliseconds, and its format, if a cell holds it exactly.
    fn exact_serial(&self, value: Value<'_>) -> Option<(i64, &Format)> {
        let midnight = |day: i64| DAYS.contains(&day).then(|| (day + Epoch::Year1900.unix_epoch()) * MILLIS_PER_DAY);
        let in_millis = |amount: i64, per_milli: i64| (amount % per_milli == 0).then_some(amount / per_milli);
        let (millis, formats) = match value {
            Value::Date(day) => return Some((midnight(day.into())?, &self.date)),
            Value::DateTime(instant) => {
                let time = in_millis(instant.time_of_day(), NANOS_PER_MILLI)?;
                (midnight(instant.seconds.div_euclid(86_400))? + time, &self.date_time)
            }
            Value::Time(nanos) => (in_millis(nanos, NANOS_PER_MILLI)?, &self.time),
            // Excel shows a negative time, or one longer than its calendar, as ####.
            Value::Duration(micros @ 0..) if micros / 1000 < DAYS.end() * MILLIS_PER_DAY => {
                (in_millis(micros, 1000)?, &self.duration)
            }
            _ => return None,
        };
        Some((millis, &formats[usize::from(millis % 1000 != 0)]))
    }
}

fn does_not_fit(message: String) -> Error {
    Error::new(ErrorKind::TooLarge, message).with_hint("write csv or parquet instead, or select less of the table")
}

fn convert(error: XlsxError) -> Error {
    match error {
        XlsxError::MaxStringLengthExceeded => {
            does_not_fit("the text is longer than the 32767 characters of a cell".into())
        }
        XlsxError::IoError(error) => error.into(),
        XlsxError::ZipError(error) => {
            match std::error::Error::source(&error).and_then(|cause| cause.downcast_ref::<io::Error>()) {
                Some(cause) => io::Error::new(cause.kind(), cause.to_string()).into(),
                None => Error::new(ErrorKind::Io, format!("the workbook cannot be packed: {error}")),
            }
        }
        other => Error::new(ErrorKind::Io, format!("the workbook cannot be written: {other}")),
    }
}
