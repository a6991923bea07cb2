//! The `delimited` format: CSV, TSV and their kin.

mod cut;
mod fast;

use fx_core::plugin::{
    DecimalMark, Format, FormatInfo, Part, Parts, Probe, Report, Settings as _, Sink, Source, Strength, Table,
    TableInfo, Text, TextSettings,
};
use fx_core::{Basis, Result, register};

use crate::detect::{self, Delimited, Sample};
use crate::framed::{Frame, FramedTable};
use crate::lines::whole_lines;
use crate::parse::{Dialect, Doubt, Parser, Record};
use crate::settings::{Choice, Escape, LineSettings, Settings, family, spell};
use crate::{armour, fixed};

pub(crate) const FAMILY: &str = "csv";

struct DelimitedFormat;

register!(format DelimitedFormat);

impl Format for DelimitedFormat {
    fn info(&self) -> FormatInfo {
        FormatInfo {
            id: "delimited",
            description: "delimited text (CSV/TSV)",
            family: FAMILY,
            extensions: &["csv", "tsv", "tab", "psv", "txt", "dat", "log", "md"],
            rank: 90,
            topics: &[Settings::TOPIC, LineSettings::TOPIC, TextSettings::TOPIC],
        }
    }

    fn probe(&self, source: &Source) -> Probe {
        let is_tabbed =
            |sample: Sample<'_>| detect::delimited(&sample).is_ok_and(|found| found.dialect.delimiter == "\t");
        match family(source.config()) {
            _ if source.head_text().is_none() => Probe::No,
            fixed::FAMILY => Probe::No,
            // SAP saves tab-separated text as `.xls`.
            "excel" if Sample::of_head(source).is_some_and(is_tabbed) => Probe::MatchAlso(Strength::Fallback, "excel"),
            _ => Probe::Match(Strength::Fallback),
        }
    }

    fn open(&self, source: &Source) -> Result<Vec<Box<dyn Table>>> {
        let text = source.text(None)?;
        let sample = Sample::read(source, &text, 0)?;
        sample.check_has_header("Unable to detect delimiter from CSV content: no line is left to be the header")?;
        sample.report();
        let (report, settings) = (source.report(), source.settings::<Settings>());
        if let Some(frame) = Frame::find(&sample)? {
            let basis = if settings.delimiter_choice()? == Choice::Auto { Basis::Detected } else { Basis::Setting };
            report_delimiter(report, frame.bar.to_string(), basis, "bars and rules frame the table");
            report.decide("repairLines", true, Basis::Detected, "the frame and its rules are no rows");
            return Ok(vec![Box::new(FramedTable::new(text, frame))]);
        }
        let found = detect::delimited(&sample)?;
        report_dialect(report, &found, &settings)?;
        let has_footer = source.settings::<fx_core::settings::RowSettings>().skip_footer_rows > 0;
        Ok(vec![Box::new(DelimitedTable {
            text,
            even_from: found.even_from.filter(|_| !has_footer),
            dialect: found.dialect,
            strips_armour: source.is_typed(),
        })])
    }
}

fn report_delimiter(report: &Report, delimiter: String, basis: Basis, reason: &str) {
    report.decide("delimiter", delimiter, basis, reason);
    report.source("delimiterDetected", basis != Basis::Setting);
}

fn report_dialect(report: &Report, found: &Delimited, settings: &Settings) -> Result<()> {
    const SET: (Basis, &str) = (Basis::Setting, "the config sets it");
    let dialect = &found.dialect;
    report_delimiter(report, spell(dialect.delimiter.chars().next()), found.basis, found.reason);
    let (basis, reason) = match (settings.quote_choice()?, &*dialect.quote) {
        (Choice::Set(_), _) => SET,
        (_, "'") => (Basis::Detected, "single quotes enclose the values"),
        _ => (Basis::Detected, "nothing speaks against the usual quote"),
    };
    report.decide("quote", spell(dialect.quote.chars().next()), basis, reason);
    match (settings.escape, dialect.escape) {
        (Escape::Auto, Escape::Backslash) => {
            report.decide("escape", Escape::Backslash, Basis::Detected, "only backslash escapes fit the rows");
        }
        // Not a decision for `fx pin` to freeze: a backslash is still followed in any value that needs it.
        (Escape::Auto, _) => report.source("escape", Escape::Doubled),
        (set, _) => report.decide("escape", set, SET.0, SET.1),
    }
    if dialect.unwraps_lines {
        report.decide("repairLines", true, Basis::Detected, "whole lines are wrapped in quotes");
    } else if dialect.saved_as.is_some() {
        report.decide(
            "repairLines",
            true,
            Basis::Detected,
            "a spreadsheet saved the lines again with another delimiter",
        );
    } else if dialect.skipped.row_counts {
        report.decide("repairLines", true, Basis::Detected, "the dashes under the header are no row");
    }
    match &*dialect.delimiter {
        ";" => report.suggest_decimal_mark(DecimalMark::Comma),
        "," => report.suggest_decimal_mark(DecimalMark::Point),
        _ => {}
    }
    Ok(())
}

struct DelimitedTable {
    text: Text,
    dialect: Dialect,
    strips_armour: bool,
    /// From this offset on, every row that detection saw was complete.
    even_from: Option<usize>,
}

impl Table for DelimitedTable {
    fn info(&self) -> TableInfo {
        TableInfo::grid()
    }

    fn parts(&self, _: usize) -> Result<Parts<'_>> {
        Ok(Parts::Stream(self.text.reader()))
    }

    fn cut(&self, bytes: &[u8]) -> Option<usize> {
        cut::last_record_start(&self.dialect, bytes)
    }

    fn scan(&self, part: &Part<'_>, sink: &mut Sink<'_>) -> Result<()> {
        let (text, offset) = (whole_lines(part)?, part.span.start as usize);
        let parser = Parser::new(&self.dialect, text, sink.guard().limits()).of_part(offset, part.is_last);
        let mut splitter = fast::Splitter::new(&self.dialect, text, offset, self.strips_armour, sink);
        let (mut record, mut position) = (Record::default(), 0);
        loop {
            if let Some(splitter) = &mut splitter {
                position = splitter.push_rows(position, sink)?;
            }
            if position == text.len() || parser.read(position, &mut record).is_err() {
                sink.carry(part.bytes.len() - position, Vec::new());
                return Ok(());
            }
            self.push(&record, offset + position, sink)?;
            position = record.next;
        }
    }
}

impl DelimitedTable {
    fn push(&self, record: &Record<'_>, offset: usize, sink: &mut Sink<'_>) -> Result<()> {
        if record.is_skipped() {
            return sink.drop_row();
        }
        sink.guard().check_columns(record.values.len())?;
        for (column, value) in record.values.iter().enumerate() {
            if self.strips_armour { armour::push_bare(sink, column, value) } else { sink.text(column, value) }
        }
        let is_short = record.values.len() < self.dialect.width && !record.is_blank();
        if record.is_unterminated && is_short && self.even_from.is_some_and(|from| offset >= from) {
            sink.warn(
                "the last line has too few values and no line end, so it may be half written; \
                 set skipFooterRows to 1 to drop it",
            );
        } else if let Some(doubt) = record.doubt {
            sink.warn(match doubt {
                Doubt::UnclosedQuote => {
                    "a quote opens a value and never closes it, so it was kept as text; \
                     set quote to none if the file does not quote its values"
                }
                Doubt::StrayQuote => {
                    "a stray quote leaves it unclear where a value ends; set quote or escape to match the file"
                }
                Doubt::JoinedLines => {
                    "a bare line feed was kept inside its value, since the rows end in CRLF; \
                     set repairLines to false to end the row there"
                }
            });
        }
        sink.end_row()
    }
}
