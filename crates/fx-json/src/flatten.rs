//! One record to one row: objects become dotted columns, and lists compact JSON text.
//!
//! Records mostly repeat their keys in one order and one layout. So each field remembers the bytes
//! that last led from its value to the next (`,"Qty": `), and where they recur, one comparison
//! stands for the comma, the white space, the key, its look-up and the colon.

use fx_core::node::syntax::{Cursor, Fault, Token, compact, unescape};
use fx_core::plugin::{Sink, quote};
use fx_core::{Error, Value};

use crate::damage;
use crate::fields::{Column, Fields, RECORD, Step};

/// Why a record was not read to its end.
pub(crate) enum Stop {
    Syntax(Fault),
    Sink(Error),
}

type Result<T = ()> = std::result::Result<T, Stop>;

pub(crate) struct Flattener<'a> {
    text: &'a str,
    fields: Fields<'a>,
    /// Two for each field: the way to its own first member, and the way to the member after it.
    leads: Vec<Lead<'a>>,
    /// The fields of rows that are arrays.
    positions: Vec<usize>,
    /// The levels of nesting that a record may have.
    most_depth: usize,
    record_start: usize,
    /// Held back until the record ends, since one that the part cuts off is read again.
    warnings: Vec<String>,
    scratch: String,
}

impl<'a> Flattener<'a> {
    /// `depth` is the nesting around the records.
    pub(crate) fn new(text: &'a str, names: &'a [String], depth: usize, sink: &mut Sink<'_>) -> fx_core::Result<Self> {
        sink.share(text);
        let mut fields = Fields::new(names);
        let positions: Vec<_> = (0..names.len()).map(|at| fields.child(RECORD, Step::Position(at))).collect();
        positions.iter().try_for_each(|&field| fields.column(field, sink).map(drop))?;
        let most_depth = sink.guard().limits().max_depth.saturating_sub(depth);
        let (leads, warnings, scratch) = Default::default();
        Ok(Self { text, fields, leads, positions, most_depth, record_start: 0, warnings, scratch })
    }

    /// Pushes the record at the cursor as one row. `is_last` says that the text ends where the file does.
    #[inline]
    pub(crate) fn record(&mut self, cursor: &mut Cursor<'a>, is_last: bool, sink: &mut Sink<'_>) -> Result {
        self.record_start = cursor.position();
        match cursor.peek()? {
            b'{' => self.object(RECORD, cursor, sink)?,
            b'[' => self.array(cursor, sink)?,
            _ => self.lone_value(cursor, is_last, sink)?,
        }
        if !self.warnings.is_empty() {
            self.warnings.drain(..).for_each(|warning| sink.warn(&warning));
        }
        Ok(sink.end_row()?)
    }

    fn object(&mut self, root: usize, outer: &mut Cursor<'a>, sink: &mut Sink<'_>) -> Result {
        // A local cursor stays in registers.
        let mut cursor = *outer;
        let read = self.members(root, &mut cursor, sink);
        *outer = cursor;
        read
    }

    /// Reads the object at the cursor, and those inside it, without recursion.
    #[inline(always)]
    fn members(&mut self, root: usize, cursor: &mut Cursor<'a>, sink: &mut Sink<'_>) -> Result {
        let (mut object, mut slot) = (root, self.enter(root, cursor)?);
        loop {
            let field = match self.leads.get(slot).filter(|lead| lead.starts(cursor.rest())) {
                Some(lead) => {
                    cursor.advance(lead.bytes.len());
                    lead.field
                }
                None => {
                    let (start, is_first) = (cursor.position(), slot == into(object));
                    if !cursor.has_next(b'}', is_first)? {
                        if is_first && object != RECORD {
                            self.empty_object(object, sink)?;
                        }
                        if object == root {
                            return Ok(());
                        }
                        (object, slot) = (self.fields.all[object].parent, past(object));
                        continue;
                    }
                    // Objects around the columns take memory too, so they may number only a few times as many.
                    sink.guard().check_columns(self.fields.all.len() / 4)?;
                    let key = cursor.key()?;
                    cursor.peek()?;
                    self.learn(slot, object, key, cursor.since(start))
                }
            };
            if cursor.peek()? == b'{' {
                (object, slot) = (field, self.enter(field, cursor)?);
            } else {
                self.member_value(field, cursor, sink)?;
                slot = past(field);
            }
        }
    }

    fn array(&mut self, cursor: &mut Cursor<'a>, sink: &mut Sink<'_>) -> Result {
        self.enter(RECORD, cursor)?;
        let mut position = 0;
        while cursor.has_next(b']', position == 0)? {
            if position == self.positions.len() {
                self.positions.push(self.fields.child(RECORD, Step::Position(position)));
            }
            match cursor.peek()? {
                b'{' => self.object(self.positions[position], cursor, sink)?,
                _ => self.value(self.positions[position], cursor, sink)?,
            }
            position += 1;
        }
        Ok(())
    }

    fn lone_value(&mut self, cursor: &mut Cursor<'a>, is_last: bool, sink: &mut Sink<'_>) -> Result {
        let mut ahead = *cursor;
        let token = ahead.scalar().inspect_err(|_| *cursor = ahead)?;
        if !is_last && damage::may_be_cut(&ahead) {
            return Err(Fault::End.into());
        }
        // Between records that are lines, nothing else would stop `007` from being three of them.
        if token == Token::Number && matches!(ahead.rest(), [b'0'..=b'9' | b'-', ..]) {
            *cursor = ahead;
            return Err(Fault::Comma.into());
        }
        // A null among objects is a missing record, and makes no column.
        if token == Token::Null {
            *cursor = ahead;
            return Ok(());
        }
        let field = self.fields.child(RECORD, Step::Itself);
        self.value(field, cursor, sink)
    }

    /// Steps over an opening bracket, and gives the slot of the lead behind it.
    #[inline(always)]
    fn enter(&self, field: usize, cursor: &mut Cursor<'a>) -> Result<usize> {
        if self.fields.all[field].depth >= self.most_depth {
            return Err(Fault::TooDeep.into());
        }
        cursor.advance(1);
        Ok(into(field))
    }

    #[inline(never)]
    fn learn(&mut self, slot: usize, object: usize, key: &'a str, lead: &'a str) -> usize {
        let field = self.fields.child(object, Step::key(key));
        if self.leads.len() <= slot {
            self.leads.resize(slot + 1, Lead::NONE);
        }
        self.leads[slot] = Lead::new(lead.as_bytes(), field);
        field
    }

    #[inline(always)]
    fn member_value(&mut self, mut field: usize, cursor: &mut Cursor<'a>, sink: &mut Sink<'_>) -> Result {
        let state = &mut self.fields.all[field];
        match state.value_at.replace(cursor.position()) {
            Some(earlier) if earlier > self.record_start => field = self.make_room(field, earlier, *cursor, sink)?,
            _ => state.repeats = 0,
        }
        self.value(field, cursor, sink)
    }

    /// For a key that a record repeats. Its last value goes under its name, where every JSON reader
    /// puts it, and the `earlier` one moves to a column of its own. Gives the field for the new value.
    #[cold]
    fn make_room(&mut self, field: usize, earlier: usize, mut new: Cursor<'a>, sink: &mut Sink<'_>) -> Result<usize> {
        self.fields.all[field].repeats += 1;
        let repeats = self.fields.all[field].repeats;
        let spare = self.fields.child(field, Step::Repeat(repeats));
        if repeats == 1 {
            let name = quote(&self.fields.spell(field).1);
            self.warn(format!("the key {name} is repeated, and its other values are in columns with a suffix"));
        }
        // A blank would not replace the cell that is already there.
        let start = new.position();
        let is_blank = match new.scalar() {
            Ok(Token::Null) => true,
            Ok(Token::String | Token::EscapedString) => self.unescaped(inside(new.since(start))).trim().is_empty(),
            _ => false,
        };
        if is_blank {
            self.fields.all[field].value_at = Some(earlier);
            return Ok(spare);
        }
        let mut old = Cursor::new(self.text);
        old.advance(earlier);
        self.value(spare, &mut old, sink).map(|()| field)
    }

    /// Pushes the value at the cursor, which is no object.
    #[inline(always)]
    fn value(&mut self, field: usize, cursor: &mut Cursor<'a>, sink: &mut Sink<'_>) -> Result {
        let Column { index, wants_shown_text } = self.fields.column(field, sink)?;
        let start = cursor.position();
        let first = cursor.peek()?;
        if matches!(first, b'-' | b'0'..=b'9')
            && !wants_shown_text
            && let Some(number) = cursor.short_number()
        {
            sink.value(index, number);
            return Ok(());
        }
        if first == b'[' {
            let mut list = *cursor;
            let read = self.list(field, index, &mut list, sink);
            *cursor = list;
            return read;
        }
        match cursor.scalar()? {
            Token::String => sink.shared_text(index, start + 1..cursor.position() - 1),
            Token::EscapedString => sink.text(index, self.unescaped(inside(cursor.since(start)))),
            Token::Number if wants_shown_text => sink.shared_text(index, start..cursor.position()),
            Token::Number => {
                let digits = cursor.since(start);
                sink.value(index, Value::exact_number(digits).unwrap_or(Value::Digits(digits)));
            }
            Token::True => sink.value(index, Value::Bool(true)),
            Token::False => sink.value(index, Value::Bool(false)),
            Token::NotFinite => sink.null_marker(index, cursor.since(start)),
            Token::Null | Token::Container => {}
        }
        Ok(())
    }

    #[inline(never)]
    fn list(&mut self, field: usize, column: usize, cursor: &mut Cursor<'a>, sink: &mut Sink<'_>) -> Result {
        let (start, mut not_finite) = (cursor.position(), Vec::new());
        cursor.skip_value_with(self.most_depth.saturating_sub(self.fields.all[field].depth), |token, range| {
            not_finite.extend((token == Token::NotFinite).then_some(range));
            Ok(())
        })?;
        self.scratch.clear();
        let mut copied = start;
        for range in &not_finite {
            self.scratch.extend(compact(&self.text[copied..range.start]).chain(["null"]));
            copied = range.end;
        }
        self.scratch.extend(compact(cursor.since(copied)));
        sink.value(column, Value::Text(&self.scratch));
        if !not_finite.is_empty() {
            self.warn("a list holds NaN or Infinity, which JSON lacks, and has null in its place".into());
        }
        Ok(())
    }

    #[cold]
    fn empty_object(&mut self, object: usize, sink: &mut Sink<'_>) -> Result {
        let field = self.fields.child(object, Step::EmptyObject);
        let column = self.fields.column(field, sink)?;
        sink.value(column.index, Value::Text("{}"));
        Ok(())
    }

    #[inline(never)]
    fn unescaped(&mut self, spelling: &str) -> &str {
        self.scratch.clear();
        if !unescape(spelling, &mut self.scratch) {
            self.warn(r"a \u escape is half of a character, and is read as U+FFFD".into());
        }
        &self.scratch
    }

    fn warn(&mut self, warning: String) {
        const MOST_FOR_A_RECORD: usize = 8;
        if self.warnings.len() < MOST_FOR_A_RECORD && !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }
}

/// The slot of the lead from the opening brace of `object` to its first value.
fn into(object: usize) -> usize {
    2 * object
}

/// The slot of the lead from the end of `field` to the next value.
fn past(field: usize) -> usize {
    2 * field + 1
}

#[inline]
fn inside(string: &str) -> &str {
    &string[1..string.len() - 1]
}

/// The bytes that led to the value of `field`.
#[derive(Clone, Copy)]
struct Lead<'a> {
    bytes: &'a [u8],
    /// The first sixteen of them, and which bits of those count.
    head: u128,
    mask: u128,
    field: usize,
}

impl<'a> Lead<'a> {
    /// Starts nothing.
    const NONE: Self = Self { bytes: &[], head: 1, mask: 0, field: RECORD };

    fn new(bytes: &'a [u8], field: usize) -> Self {
        let (mut head, length) = ([0; 16], bytes.len().min(16));
        head[..length].copy_from_slice(&bytes[..length]);
        Self { bytes, head: u128::from_le_bytes(head), mask: u128::MAX >> (128 - 8 * length), field }
    }

    #[inline(always)]
    fn starts(&self, text: &[u8]) -> bool {
        text.first_chunk().is_some_and(|head| u128::from_le_bytes(*head) & self.mask == self.head)
            && (self.bytes.len() <= 16 || text.starts_with(self.bytes))
    }
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        Self::Syntax(fault)
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Sink(error)
    }
}
