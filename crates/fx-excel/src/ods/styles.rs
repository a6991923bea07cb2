//! The two things that styles decide: which sheets are hidden, and what kind of time a cell shows.

use std::collections::{HashMap, HashSet};

use fx_core::markup::{Stop, Tag, Tokenizer};

use crate::number_format::Kind;

/// Real chains of parents are two or three long. This ends a chain that loops.
const MOST_ANCESTORS: usize = 16;

#[derive(Clone, Default)]
pub(super) struct Styles {
    cells: HashMap<String, CellStyle>,
    /// The data styles that show a date or a time.
    times: HashMap<String, Kind>,
    hidden_tables: HashSet<String>,
}

#[derive(Clone)]
struct CellStyle {
    data_style: Option<String>,
    parent: Option<String>,
}

impl Styles {
    /// Reads a `style:style`.
    pub fn read_style(&mut self, xml: &mut Tokenizer<'_>, tag: &Tag<'_>) -> Result<(), Stop> {
        let mut is_hidden = false;
        while let Some(properties) = xml.child(tag)? {
            is_hidden |=
                properties.name() == "table-properties" && properties.get("display")?.as_deref() == Some("false");
            xml.skip(&properties)?;
        }
        let name = tag.get("name")?.unwrap_or_default().into_owned();
        if is_hidden {
            self.hidden_tables.insert(name);
        } else if tag.get("family")?.as_deref() == Some("table-cell") {
            let (data_style, parent) = (tag.get("data-style-name")?, tag.get("parent-style-name")?);
            self.cells
                .insert(name, CellStyle { data_style: data_style.map(Into::into), parent: parent.map(Into::into) });
        }
        Ok(())
    }

    /// Reads a `number:date-style` or a `number:time-style`.
    pub fn read_time_style(&mut self, xml: &mut Tokenizer<'_>, tag: &Tag<'_>) -> Result<(), Stop> {
        let (mut shows_day, mut shows_clock) = (false, false);
        while let Some(part) = xml.child(tag)? {
            shows_day |= matches!(part.name(), "year" | "quarter" | "month" | "week-of-year" | "day" | "day-of-week");
            shows_clock |= matches!(part.name(), "hours" | "minutes" | "seconds");
            xml.skip(&part)?;
        }
        let kind = match (shows_day, shows_clock) {
            (true, true) => Kind::DateTime,
            (true, false) => Kind::Date,
            _ if tag.get("truncate-on-overflow")?.as_deref() == Some("false") => Kind::Duration,
            _ => Kind::Time,
        };
        self.times.insert(tag.get("name")?.unwrap_or_default().into(), kind);
        Ok(())
    }

    pub fn hides(&self, table_style: &str) -> bool {
        self.hidden_tables.contains(table_style)
    }

    /// What a cell style shows, if that is a date or a time.
    pub fn time_kind(&self, cell_style: &str) -> Option<Kind> {
        let lineage = std::iter::successors(self.cells.get(cell_style), |style| self.cells.get(style.parent.as_ref()?));
        let data_style = lineage.take(MOST_ANCESTORS).find_map(|style| style.data_style.as_ref())?;
        self.times.get(data_style).copied()
    }
}
