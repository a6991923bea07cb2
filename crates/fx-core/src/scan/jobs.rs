//! A table's parts as jobs: a stream is read and cut here, and read again for the parts that were not kept.

use std::io::Read;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::Result;
use crate::input::{changed, fill};
use crate::plugin::{Part, Parts, Table};
use crate::sync::lock;
use crate::text::char_start;

/// Where a part lies: all that it takes to scan it again.
#[derive(Clone, Debug, Default)]
pub(crate) struct Place {
    pub span: Range<u64>,
    pub state: Vec<u8>,
    pub is_last: bool,
    pub is_stream: bool,
}

/// A part that is ready to scan.
pub(crate) struct Job {
    pub place: Place,
    pub bytes: Vec<u8>,
    is_validated: AtomicBool,
}

impl Job {
    pub fn new(place: Place, bytes: Vec<u8>) -> Self {
        Self { place, bytes, is_validated: AtomicBool::new(false) }
    }

    /// Whether a scan has found its bytes to be UTF-8.
    pub fn is_validated(&self) -> bool {
        self.is_validated.load(Ordering::Relaxed)
    }

    pub fn part(&self) -> Part<'_> {
        let Place { span, state, is_last, .. } = &self.place;
        Part {
            span: span.clone(),
            bytes: &self.bytes,
            state,
            is_last: *is_last,
            is_validated: Some(&self.is_validated),
        }
    }
}

/// Buffers that jobs have finished with. Fresh memory costs more than parsing what is in it.
#[derive(Default)]
pub(crate) struct Buffers(Mutex<Vec<Vec<u8>>>);

impl Buffers {
    fn take(&self) -> Vec<u8> {
        lock(&self.0).pop().unwrap_or_default()
    }

    pub fn give_back(&self, buffer: Vec<u8>) {
        if (1..=16 << 20).contains(&buffer.capacity()) {
            lock(&self.0).push(buffer);
        }
    }
}

/// The parts of a table, in order.
pub(crate) struct Jobs<'a> {
    table: &'a dyn Table,
    source: Source<'a>,
    size: usize,
    buffers: &'a Buffers,
    is_finished: bool,
}

enum Source<'a> {
    Spans(std::vec::IntoIter<Range<u64>>),
    /// `rest` holds the bytes from `offset` on that were read but lay past the last cut.
    Stream {
        reader: Box<dyn Read + Send + 'a>,
        offset: u64,
        rest: Vec<u8>,
    },
}

impl<'a> Jobs<'a> {
    pub fn new(table: &'a dyn Table, size: usize, buffers: &'a Buffers) -> Result<Self> {
        let source = match table.parts(size)? {
            Parts::Spans(spans) => Source::Spans(spans.into_iter()),
            Parts::Stream(reader) => Source::Stream { reader, offset: 0, rest: Vec::new() },
        };
        Ok(Self { table, source, size: size.max(4), buffers, is_finished: false })
    }

    fn next_job(&mut self) -> Result<Option<Job>> {
        let (reader, offset, rest) = match &mut self.source {
            Source::Stream { reader, offset, rest } => (reader, offset, rest),
            Source::Spans(spans) => {
                let place = spans.next().map(|span| Place { span, is_last: spans.len() == 0, ..Place::default() });
                return Ok(place.map(|place| Job::new(place, Vec::new())));
            }
        };
        let (mut bytes, mut length) = (self.buffers.take(), rest.len());
        // The buffer starts small, so that a small file touches little memory.
        let mut room = (length + self.size).min(if *offset == 0 { 1 << 15 } else { usize::MAX });
        bytes.resize(room, 0);
        bytes[..length].copy_from_slice(rest);
        let is_last = loop {
            length += fill(reader, &mut bytes[length..])?;
            if length < room || room >= self.size {
                break length < room;
            }
            room = self.size.min(room * 4);
            bytes.resize(room, 0);
        };
        bytes.truncate(length);
        let guess =
            if is_last { None } else { self.table.cut(&bytes).filter(|&cut| cut > rest.len() && cut <= length) };
        let cut = match guess {
            _ if is_last => length,
            Some(cut) if cut < length => char_start(&bytes, cut),
            Some(cut) if bytes[cut - 1].is_ascii() => cut,
            _ => char_start(&bytes, length - 1),
        };
        rest.clear();
        rest.extend(bytes.drain(cut..));
        let span = *offset..*offset + cut as u64;
        *offset = span.end;
        Ok(Some(Job::new(Place { span, state: Vec::new(), is_last, is_stream: true }, bytes)))
    }
}

impl Iterator for Jobs<'_> {
    type Item = Result<Job>;

    fn next(&mut self) -> Option<Self::Item> {
        if std::mem::replace(&mut self.is_finished, true) {
            return None;
        }
        let job = self.next_job().transpose()?;
        self.is_finished = job.as_ref().map_or(true, |job| job.place.is_last);
        Some(job)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (0, self.is_finished.then_some(0))
    }
}

/// Gets the bytes of chosen parts again. They must be asked for in order.
pub(crate) struct Replay<'a> {
    table: &'a dyn Table,
    reader: Option<Box<dyn Read + Send + 'a>>,
    /// How far the stream has been read, and the last bytes of that, which the next part may share.
    offset: u64,
    tail: Vec<u8>,
}

impl<'a> Replay<'a> {
    pub fn new(table: &'a dyn Table) -> Self {
        Self { table, reader: None, offset: 0, tail: Vec::new() }
    }

    /// `next_start` is where the part after this one starts. That is before this one's end if it carried bytes over.
    pub fn job(&mut self, place: &Place, next_start: u64, buffers: &Buffers) -> Result<Job> {
        if !place.is_stream {
            return Ok(Job::new(place.clone(), Vec::new()));
        }
        let reader = match &mut self.reader {
            Some(reader) => reader,
            none => match self.table.parts(usize::MAX)? {
                Parts::Stream(reader) => none.insert(reader),
                Parts::Spans(_) => return Err(changed()),
            },
        };
        let mut read_exactly =
            |buffer: &mut [u8]| if fill(reader, buffer)? == buffer.len() { Ok(()) } else { Err(changed()) };
        let mut bytes = buffers.take();
        while self.offset < place.span.start {
            bytes.resize((place.span.start - self.offset).min(1 << 18) as usize, 0);
            read_exactly(&mut bytes)?;
            self.offset += bytes.len() as u64;
        }
        let shared = &self.tail[self.tail.len() - (self.offset - place.span.start) as usize..];
        bytes.resize((place.span.end - place.span.start) as usize, 0);
        bytes[..shared.len()].copy_from_slice(shared);
        read_exactly(&mut bytes[shared.len()..])?;
        self.offset = place.span.end;
        self.tail = bytes[(next_start.min(place.span.end) - place.span.start) as usize..].to_vec();
        Ok(Job::new(place.clone(), bytes))
    }
}
