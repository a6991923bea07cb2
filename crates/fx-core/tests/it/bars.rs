//! Lines of cells between bars. A line that starts with `~` is no part of the table.

use fx_core::Result;
use fx_core::plugin::{
    Format, FormatInfo, Part, Parts, Probe, Settings, Sink, Source, Strength, Table, TableInfo, Text, TextSettings,
    register,
};

struct Bars;

register!(format Bars);

impl Format for Bars {
    fn info(&self) -> FormatInfo {
        FormatInfo {
            id: "bars",
            description: "bars",
            family: "bars",
            extensions: &[],
            rank: 50,
            topics: &[TextSettings::TOPIC],
        }
    }

    fn probe(&self, source: &Source) -> Probe {
        source.head_text().map_or(Probe::No, |_| Probe::Match(Strength::Fallback))
    }

    fn open(&self, source: &Source) -> Result<Vec<Box<dyn Table>>> {
        Ok(vec![Box::new(Lines(source.text(None)?))])
    }
}

struct Lines(Text);

impl Table for Lines {
    fn info(&self) -> TableInfo {
        TableInfo::grid()
    }

    fn parts(&self, _: usize) -> Result<Parts<'_>> {
        Ok(Parts::Stream(self.0.reader()))
    }

    /// Wrong now and then, as a real guess is.
    fn cut(&self, bytes: &[u8]) -> Option<usize> {
        bytes.iter().rposition(|byte| matches!(byte, b'\n' | b'7')).map(|end| end + 1)
    }

    fn scan(&self, part: &Part<'_>, sink: &mut Sink<'_>) -> Result<()> {
        for line in part.text()?.split_inclusive('\n') {
            if !line.ends_with('\n') && !part.is_last {
                sink.carry(line.len(), Vec::new());
            } else if line.starts_with('~') {
                sink.drop_row()?;
            } else {
                line.trim_end_matches('\n').split('|').enumerate().for_each(|(column, text)| sink.text(column, text));
                sink.end_row()?;
            }
        }
        Ok(())
    }
}
