//! The `fixedwidth` format: lines cut at positions.

mod columns;
mod table;

pub(crate) use columns::{parse_ranges, parse_widths, ranges_of};
use fx_core::plugin::{Format, FormatInfo, Probe, Settings as _, Source, Strength, Table, TextSettings};
use fx_core::settings::ValueSettings;
use fx_core::{Basis, Error, ErrorKind, Result, register};
use table::{FixedTable, Measure};

use crate::delimited;
use crate::detect::gutters::{self, Aligned};
use crate::detect::{self, Sample};
use crate::lines::is_rule;
use crate::settings::{
    Choice, FixedWidthSettings, LineSettings, SetColumns, Settings, WidthUnit, family, spell_ranges, spell_widths,
};

pub(crate) const FAMILY: &str = "fixedwidth";

/// Widths that are found must suit the whole file, so they are drawn from a large sample.
const SAMPLE_FOR_WIDTHS: usize = 1 << 20;
const LINES_ABOVE_RULE: usize = 24;

struct FixedWidthFormat;

register!(format FixedWidthFormat);

impl Format for FixedWidthFormat {
    fn info(&self) -> FormatInfo {
        FormatInfo {
            id: "fixedwidth",
            description: "fixed-width text",
            family: FAMILY,
            extensions: &["txt", "prn", "dat", "fwf", "log", "rpt", "lst", "out"],
            rank: 80,
            topics: &[FixedWidthSettings::TOPIC, LineSettings::TOPIC, TextSettings::TOPIC],
        }
    }

    fn probe(&self, source: &Source) -> Probe {
        let is_fixed = match family(source.config()) {
            FAMILY => source.head_text().is_some(),
            delimited::FAMILY => false,
            _ => {
                let columns = source.settings::<FixedWidthSettings>().columns();
                let has_set_columns =
                    matches!(columns, Ok(SetColumns::Widths(_) | SetColumns::Ranges(_) | SetColumns::Auto));
                source.settings::<Settings>().delimiter_choice() == Ok(Choice::Auto)
                    && Sample::of_head(source).is_some_and(|sample| detect::is_fixed_width(&sample, has_set_columns))
            }
        };
        if is_fixed { Probe::Match(Strength::Fallback) } else { Probe::No }
    }

    fn open(&self, source: &Source) -> Result<Vec<Box<dyn Table>>> {
        const SET: &str = "the config sets it";
        let (text, report, settings) = (source.text(None)?, source.report(), source.settings::<FixedWidthSettings>());
        let columns = settings.columns()?;
        let is_inferred = matches!(columns, SetColumns::Unset | SetColumns::Auto);
        let mut sample = Sample::read(source, &text, if is_inferred { SAMPLE_FOR_WIDTHS } else { 0 })?;
        let mut aligned = gutters::find(&sample, true);
        if aligned.is_none() && is_inferred {
            // Rows further down block the gutters that the probe saw. The scan warns about each.
            sample = Sample::read(source, &text, 0)?;
            aligned = gutters::find(&sample, true);
        }
        sample.check_has_header("no line is left to be the header")?;
        sample.report();
        let (ranges, rest_from) = match columns {
            SetColumns::Ranges(ranges) => {
                report.decide("columnRanges", spell_ranges(ranges.iter().cloned()), Basis::Setting, SET);
                (ranges, None)
            }
            SetColumns::Widths(widths) => {
                report.decide("columnWidths", spell_widths(widths.iter().copied()), Basis::Setting, SET);
                let ranges = ranges_of(&widths);
                let end = ranges.last().map(|last| last.end);
                (ranges, end)
            }
            SetColumns::Unset | SetColumns::Auto => {
                let widths = inferred_widths(aligned.as_ref())?;
                let mut ranges = ranges_of(&widths);
                let last_start = ranges.pop().map(|last| last.start);
                // The setting leaves the last width out, so that a pinned feed takes a longer value there.
                let closed = spell_widths(ranges.iter().map(|range| range.len()));
                report.decide(
                    "columnWidths",
                    closed,
                    Basis::Detected,
                    "the lines share gaps there; the rest is a column",
                );
                report.source("columnWidths", spell_widths(widths));

                (ranges, last_start)
            }
        };
        source.guard().check_columns(ranges.len())?;
        // Set widths cut every line, but those that `fx pin` froze spare titles that a blank line sets apart.
        let is_pinned = |aligned: &Aligned| {
            let starts = || ranges.iter().map(|range| &range.start);
            sample.has_headers
                && (starts().eq(&aligned.starts) || starts().chain(&rest_from).eq(&aligned.starts))
                && sample.lines().any(|line| line.next == aligned.header && line.is_blank())
        };
        let header = aligned.filter(|aligned| is_inferred || is_pinned(aligned)).map_or(0, |aligned| aligned.header);
        let is_bytes = settings.width_unit == WidthUnit::Bytes;
        if is_bytes && is_inferred {
            report.ignore("widthUnit", "widths that fx finds count characters");
        }
        let drops_rules = sample.repairs_lines && sample.lines().take(LINES_ABOVE_RULE).any(|line| is_rule(line.text));
        if drops_rules {
            report.decide("repairLines", true, Basis::Detected, "dashed rules are no rows");
        }
        sample.skipped.row_counts = drops_rules;
        Ok(vec![Box::new(FixedTable {
            measure: if is_bytes && !is_inferred { Measure::bytes_of(text.encoding()) } else { Measure::Characters },
            text,
            ranges,
            rest_from,
            is_inferred,
            header,
            trims: source.settings::<ValueSettings>().trim_whitespace,
            drops_rules,
            skipped: sample.skipped,
        })])
    }
}

fn inferred_widths(aligned: Option<&Aligned>) -> Result<Vec<usize>> {
    let Some(Aligned { starts, length, .. }) = aligned else {
        return Err(Error::new(ErrorKind::NotFound, "the lines share no gaps that would show their columns")
            .with_hint("set columnWidths to widths such as 10,8,12"));
    };
    Ok(starts.iter().zip(starts[1..].iter().chain([length])).map(|(start, end)| end - start).collect())
}
