//! The records of a file as a table that scans in parallel parts.
//!
//! A part is first scanned on the guess that it starts at a record. A scan that ends anywhere else
//! tells the core where it stood ([`Expect`]) and how many bytes it could not use, and the next
//! part is scanned again from there.

use std::io::{self, Read};
use std::ops::Range;

use fx_core::node::syntax::{Cursor, Fault};
use fx_core::plugin::{NamedColumn, Part, Parts, Sink, Source, Table, TableInfo, Text, TextTyping};
use fx_core::settings::RowSettings;
use fx_core::{Error, Result};

use crate::cut::Cutter;
use crate::flatten::{Flattener, Stop};
use crate::locate::{Framing, Records};
use crate::{asides, damage, fields};

pub(crate) struct RecordTable {
    text: Text,
    records: Records,
    cutter: Cutter,
    has_a_value_a_line: bool,
    has_footer: bool,
}

/// What comes next in the stream.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Expect {
    Record,
    List,
    FirstRecordOrEnd,
    CommaOrEnd,
}

impl RecordTable {
    pub(crate) fn new(text: Text, records: Records, source: &Source) -> Result<Self> {
        let cutter = Cutter::new(records.framing, Excerpts::new(&text, &records.ranges))?;
        let has_footer = source.settings::<RowSettings>().skip_footer_rows > 0;
        Ok(Self { text, records, cutter, has_a_value_a_line: crate::probe::has_a_value_a_line(source), has_footer })
    }

    fn expect_at_start(&self, part: &Part<'_>) -> Expect {
        let carried = [Expect::List, Expect::FirstRecordOrEnd, Expect::CommaOrEnd];
        match carried.into_iter().find(|expect| part.state == [*expect as u8]) {
            Some(expect) => expect,
            None if part.span.start == 0 && self.records.framing == Framing::Lists => Expect::List,
            None => Expect::Record,
        }
    }

    /// Deals with the end of a part. `rest` is the start of a record that does not end in it.
    fn finish(&self, part: &Part<'_>, expect: Expect, rest: &str, sink: &mut Sink<'_>) -> Result<()> {
        if !part.is_last {
            sink.carry(rest.len(), if expect == Expect::Record { Vec::new() } else { vec![expect as u8] });
            return Ok(());
        }
        let cut_short = |sink: &Sink<'_>| damage::describe(Fault::End, part.span.end, rest, &self.text, sink.guard());
        match self.records.framing {
            Framing::Lists if expect == Expect::List && rest.is_empty() => Ok(()),
            Framing::Sequence if rest.is_empty() => Ok(()),
            // A log that is being written ends in half a line, and its other lines are sound.
            Framing::Sequence if self.has_a_value_a_line && !rest.contains(['\n', '\r']) => {
                if !self.has_footer {
                    return Err(cut_short(sink)
                        .with_hint("if this is a log whose last line is half written, set skipFooterRows to 1"));
                }
                // It needs a value to count as a row of the footer, which takes the column along.
                let column = sink.column("/~half", "half")?;
                sink.text(column, rest);
                sink.end_row()
            }
            _ => Err(cut_short(sink)),
        }
    }
}

impl Table for RecordTable {
    fn info(&self) -> TableInfo {
        TableInfo::records().with_text_typing(TextTyping::IsoDates)
    }

    fn parts(&self, _: usize) -> Result<Parts<'_>> {
        Ok(Parts::Stream(Box::new(Excerpts::new(&self.text, &self.records.ranges))))
    }

    fn cut(&self, bytes: &[u8]) -> Option<usize> {
        self.cutter.record_start(bytes)
    }

    fn scan(&self, part: &Part<'_>, sink: &mut Sink<'_>) -> Result<()> {
        let text = part.text()?;
        let is_list = self.records.framing == Framing::Lists;
        let at_top_level = if is_list { Expect::List } else { Expect::Record };
        let mut flattener = Flattener::new(text, &self.records.names, usize::from(is_list), sink)?;
        let (mut cursor, mut expect) = (Cursor::new(text), self.expect_at_start(part));

        while let Ok(byte) = cursor.peek() {
            let start = cursor.position();
            let offset = |position: usize| part.span.start + position as u64;
            let step = match expect {
                _ if expect == at_top_level && asides::may_start_with(byte) => {
                    asides::skip_one(&mut cursor, part.is_last).map(|()| expect).map_err(Stop::from)
                }
                Expect::List if byte == b'[' => {
                    cursor.advance(1);
                    Ok(Expect::FirstRecordOrEnd)
                }
                Expect::List => {
                    let error = Error::damaged("the JSON is malformed: more text follows the end of the list");
                    return Err(error.at(damage::place(offset(start), &self.text)));
                }
                Expect::Record => {
                    let next = if is_list { Expect::CommaOrEnd } else { Expect::Record };
                    flattener.record(&mut cursor, part.is_last, sink).map(|()| next)
                }
                _ => match cursor.has_next(b']', expect == Expect::FirstRecordOrEnd) {
                    Ok(has_next) => Ok(if has_next { Expect::Record } else { Expect::List }),
                    Err(fault) => Err(fault.into()),
                },
            };
            expect = match step {
                Ok(next) => next,
                Err(Stop::Sink(error)) => return Err(error),
                Err(Stop::Syntax(Fault::End)) => return self.finish(part, expect, &text[start..], sink),
                Err(Stop::Syntax(fault)) => {
                    let (offset, before) = (offset(cursor.position()), cursor.since(start));
                    return Err(damage::describe(fault, offset, before, &self.text, sink.guard()));
                }
            };
        }
        self.finish(part, expect, "", sink)
    }

    fn arrange(&self, columns: &mut Vec<NamedColumn>) {
        fields::drop_placeholders(columns);
    }
}

/// Some ranges of a text, one after another.
struct Excerpts<'a> {
    reader: Box<dyn Read + Send>,
    position: u64,
    ranges: &'a [Range<u64>],
}

impl<'a> Excerpts<'a> {
    fn new(text: &Text, ranges: &'a [Range<u64>]) -> Self {
        let reader = if ranges.len() > 1 { Box::new(io::BufReader::new(text.reader())) } else { text.reader() };
        Self { reader, position: 0, ranges }
    }
}

impl Read for Excerpts<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let [range, later @ ..] = self.ranges else { return Ok(0) };
        if self.position < range.start {
            io::copy(&mut (&mut self.reader).take(range.start - self.position), &mut io::sink())?;
            self.position = range.start;
        }
        let count = (&mut self.reader).take(range.end - self.position).read(buffer)?;
        self.position += count as u64;
        if self.position == range.end {
            self.ranges = later;
        }
        Ok(count)
    }
}
