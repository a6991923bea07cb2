//! Tight loops for a block whose cells are all of one sort. Each gives up at the first cell that is
//! anything else, and otherwise agrees with [`reading::interpret`].

use std::sync::Arc;

use arrow_array::types::{Date32Type, Float64Type};
use arrow_array::{ArrayRef, BooleanArray};
use arrow_buffer::{BooleanBuffer, Buffer, NullBuffer};

use super::convert::Converter;
use super::evidence::{DateEvidence, Evidence, Sighting};
use super::moment::{self, Moment, Order};
use super::reading::{self, Reading};
use super::shape::{self, Contents, Shape};
use super::short_number::Short;
use super::{number, words};
use crate::plugin::TextTyping;
use crate::report::DecimalMark;
use crate::scan::cell::{Cell, Span};
use crate::settings::SetType;
use crate::value::{IsoTime, Timestamp, Value};

impl Converter<'_> {
    /// Converts a block whose cells are all of one sort, and fills in its evidence.
    pub(super) fn uniform(&self, reading: Reading, evidence: &mut Evidence) -> Option<ArrayRef> {
        let first = self.cells.iter().find(|cell| !matches!(cell, Cell::Empty))?;
        let reading = match reading {
            Reading::Set { entry, mark, order } if !self.typing.set_columns[entry].has_pattern() => {
                return self.uniform_as_set(self.typing.set_columns[entry].kind, mark, order, evidence);
            }
            Reading::Set { .. } => return None,
            Reading::Shown => return self.texts(evidence),
            inferred => inferred,
        };
        let array = match (*first, reading) {
            (Cell::Text(_), Reading::Number(mark)) => self.numbers(mark, evidence),
            (Cell::Text(span), Reading::Date(order)) => match moment::scan(self.bytes(span))?.in_order(order)? {
                IsoTime::Date(_) => self.dates(order, evidence),
                _ => self.date_times(order, evidence),
            },
            (Cell::Text(_), Reading::Boolean) => self.booleans(|cell| {
                let span = cell.open_text()?;
                words::padded_boolean(self.padded(span)?, span.len())
            }),
            (Cell::Text(_) | Cell::Literal(_), Reading::Text) => return self.texts(evidence),
            (Cell::Text(_) | Cell::Literal(_), _) => None,
            (first, _) => self.stored(first),
        }?;
        let count = (array.len() - array.null_count()) as u64;
        match (first, reading) {
            (Cell::Text(_), Reading::Boolean) => (evidence.texts, evidence.booleans) = (count, count),
            (Cell::Text(_), _) => evidence.texts = count,
            _ => evidence.stored = count,
        }
        Some(array)
    }

    /// A set type takes all that inference takes, so a pinned feed is read as fast as any.
    fn uniform_as_set(
        &self,
        kind: SetType,
        mark: Option<DecimalMark>,
        order: Option<Order>,
        evidence: &mut Evidence,
    ) -> Option<ArrayRef> {
        let as_inferred = match kind {
            SetType::Number => Reading::Number(mark?),
            SetType::Boolean => Reading::Boolean,
            SetType::Date | SetType::DateTime => Reading::Date(order.unwrap_or(Order::DayFirst)),
            SetType::Text | SetType::Time => return None,
        };
        let array = self.uniform(as_inferred, evidence)?;
        let is_open = order.is_none() && evidence.dates.traits & moment::traits::NEEDS_ORDER != 0;
        let is_allowed = evidence.numbers.fits & self.typing.formats != number::Formats::NONE;
        (Contents::of_array(&array).kind() == Contents::of_set_type(kind).kind() && !is_open && is_allowed)
            .then_some(array)
    }

    /// Digits are gathered as whole numbers, and divided in a second loop only if any has a fraction.
    #[inline(never)]
    fn numbers(&self, mark: DecimalMark, evidence: &mut Evidence) -> Option<ArrayRef> {
        let (mark_byte, mut places, mut others) = (number::mark_byte(mark), vec![0; self.cells.len()], Vec::new());
        let (bytes, row_places) = (self.text.as_bytes(), &mut places[..]);
        let (digits, nulls) = self.fill_rows(|row, cell| {
            let span = cell.open_text()?;
            let short = Short::parse(bytes.get(..span.start() + span.len())?.last_chunk()?, span.len(), mark_byte);
            match short {
                Some(short) => row_places[row] = short.places,
                None => others.push((row, self.other_number(span, mark, evidence)?)),
            }
            Some(short.map_or(0, |short| short.digits))
        })?;
        let count = digits.len() - nulls.as_ref().map_or(0, NullBuffer::null_count) - others.len();
        let count_above = |least: u8| {
            let in_chunk = |chunk: &[u8]| chunk.iter().fold(0, |count, &places| count + u8::from(places >= least));
            places.chunks(128).map(|chunk| u64::from(in_chunk(chunk))).sum()
        };
        let fractions = count_above(1);
        evidence.numbers.observe_short(mark, count as u64, fractions, count_above(Short::OPEN));
        if fractions == 0 && others.iter().all(|(_, (_, is_whole))| *is_whole) {
            let mut numbers = digits;
            others.iter().for_each(|&(row, (number, _))| numbers[row] = number as i64);
            return Some(Shape::Int.of_ticks(numbers, nulls));
        }
        let mut numbers: Vec<_> =
            digits.into_iter().zip(&places).map(|(digits, &places)| Short { digits, places }.value()).collect();
        others.iter().for_each(|&(row, (number, _))| numbers[row] = number);
        Some(shape::primitive::<Float64Type>(numbers, nulls))
    }

    /// A number in any other spelling, and whether that is of a whole number.
    #[inline(never)]
    fn other_number(&self, span: Span, mark: DecimalMark, evidence: &mut Evidence) -> Option<(f64, bool)> {
        let numeral = number::scan(self.bytes(span)).filter(|numeral| numeral.fits.allows(mark) && !numeral.is_code)?;
        evidence.numbers.observe(&numeral);
        match numeral.value(mark) {
            Value::Int(number) => Some((number as f64, true)),
            Value::Float(number) => Some((number, false)),
            _ => None,
        }
    }

    #[inline(never)]
    fn dates(&self, order: Order, evidence: &mut Evidence) -> Option<ArrayRef> {
        let days_of = |time| if let IsoTime::Date(days) = time { Some(days) } else { None };
        let (days, nulls) = self.moments(
            order,
            evidence,
            |text| moment::scan_fixed(text.get(..10).filter(|_| text.len() == 10)?),
            days_of,
        )?;
        Some(shape::primitive::<Date32Type>(days, nulls))
    }

    #[inline(never)]
    fn date_times(&self, order: Order, evidence: &mut Evidence) -> Option<ArrayRef> {
        let (micros, nulls) = self.moments(
            order,
            evidence,
            |text| moment::scan_fixed(text.get(..19).map(|_| text)?),
            #[inline(always)]
            |time| self.micros(time),
        )?;
        Some(Shape::Instant { in_nanos: false, with_dates: false }.of_ticks(micros, nulls))
    }

    /// The first loop has the fixed layouts alone, so that it is small enough to run from registers.
    #[inline(always)]
    fn moments<T: Copy + Default>(
        &self,
        order: Order,
        evidence: &mut Evidence,
        scan_fixed: impl Fn(&[u8]) -> Option<Moment>,
        value_of: impl Fn(IsoTime) -> Option<T> + Copy,
    ) -> Option<(Vec<T>, Option<NullBuffer>)> {
        self.moments_by(order, evidence, scan_fixed, value_of)
            .or_else(|| self.moments_by(order, evidence, moment::scan_any, value_of))
    }

    #[inline(never)]
    fn moments_by<T: Copy + Default>(
        &self,
        order: Order,
        evidence: &mut Evidence,
        scan: impl Fn(&[u8]) -> Option<Moment>,
        value_of: impl Fn(IsoTime) -> Option<T>,
    ) -> Option<(Vec<T>, Option<NullBuffer>)> {
        let mut dates = DateEvidence::default();
        let filled = self.fill(
            #[inline(always)]
            |cell| {
                let moment = scan(self.bytes(cell.open_text()?))?;
                dates.observe(&moment);
                value_of(moment.in_order(order)?)
            },
        )?;
        evidence.dates = dates;
        Some(filled)
    }

    #[inline(always)]
    fn micros(&self, time: IsoTime) -> Option<i64> {
        match reading::in_zone(time, self.typing) {
            (Value::DateTime(instant), None) => instant.exact_micros(),
            _ => None,
        }
    }

    #[inline(never)]
    fn booleans(&self, truth_of: impl Fn(Cell) -> Option<bool>) -> Option<ArrayRef> {
        let (truths, nulls) = self.fill(truth_of)?;
        Some(Arc::new(BooleanArray::new(BooleanBuffer::collect_bool(truths.len(), |row| truths[row]), nulls)))
    }

    #[inline(never)]
    fn stored(&self, first: Cell) -> Option<ArrayRef> {
        match first {
            Cell::Int(_) | Cell::Float(_) => {
                if let Some((numbers, nulls)) =
                    self.fill(|cell| if let Cell::Int(number) = cell { Some(number) } else { None })
                {
                    return Some(Shape::Int.of_ticks(numbers, nulls));
                }
                let (numbers, nulls) = self.fill(|cell| match cell {
                    Cell::Float(number) => Some(number),
                    Cell::Int(number) => (number.unsigned_abs() <= 1 << 53).then_some(number as f64),
                    _ => None,
                })?;
                if numbers.iter().all(|&number| reading::is_whole(number)) {
                    return Some(Shape::Int.of_ticks(numbers.into_iter().map(|number| number as i64).collect(), nulls));
                }
                Some(shape::primitive::<Float64Type>(numbers, nulls))
            }
            Cell::Bool(_) => self.booleans(|cell| if let Cell::Bool(truth) = cell { Some(truth) } else { None }),
            Cell::Date(_) => {
                let (days, nulls) = self.fill(|cell| if let Cell::Date(days) = cell { Some(days) } else { None })?;
                Some(shape::primitive::<Date32Type>(days, nulls))
            }
            Cell::Instant(..) | Cell::WallClock(..) => {
                let (micros, nulls) = self.fill(|cell| match cell {
                    Cell::Instant(seconds, nanos) => Timestamp { seconds, nanos }.exact_micros(),
                    Cell::WallClock(seconds, nanos) => self.micros(IsoTime::WallClock(Timestamp { seconds, nanos })),
                    _ => None,
                })?;
                Some(Shape::Instant { in_nanos: false, with_dates: false }.of_ticks(micros, nulls))
            }
            _ => None,
        }
    }

    /// One value a cell, with a null for each empty one, unless `value_of` gives up.
    #[inline(always)]
    fn fill<T: Copy + Default>(
        &self,
        mut value_of: impl FnMut(Cell) -> Option<T>,
    ) -> Option<(Vec<T>, Option<NullBuffer>)> {
        self.fill_rows(
            #[inline(always)]
            |_, cell| value_of(cell),
        )
    }

    #[inline(always)]
    fn fill_rows<T: Copy + Default>(
        &self,
        mut value_of: impl FnMut(usize, Cell) -> Option<T>,
    ) -> Option<(Vec<T>, Option<NullBuffer>)> {
        let mut values = vec![T::default(); self.cells.len()];
        let mut valid = vec![u8::MAX; self.cells.len().div_ceil(8)];
        for (row, (cell, value)) in self.cells.iter().zip(&mut values).enumerate() {
            match cell {
                Cell::Empty => valid[row / 8] &= !(1 << (row % 8)),
                cell => *value = value_of(row, *cell)?,
            }
        }
        Some((values, shape::nulls_where(BooleanBuffer::new(Buffer::from_vec(valid), 0, self.cells.len()))))
    }

    /// Copies a block that holds nothing but text, and fills in its evidence.
    #[inline(never)]
    fn texts(&self, evidence: &mut Evidence) -> Option<ArrayRef> {
        let (mut spans, mut total, mut open, mut literals) = (vec![Span::default(); self.cells.len()], 0, 0, 0);
        for (cell, span) in self.cells.iter().zip(&mut spans) {
            match *cell {
                Cell::Text(text) => (*span, total, open) = (text, total + text.len(), open + 1),
                Cell::Literal(text) => (*span, total, literals) = (text, total + text.len(), literals + 1),
                Cell::Empty => {}
                _ => return None,
            }
        }
        if total == 0 || total > i32::MAX as usize {
            return None;
        }
        (evidence.texts, evidence.literals) = (open, literals);
        if literals > 0 && open > 0 || self.typing.observes_all_text {
            *evidence = self.observe(self.cells.iter());
        } else if open > 0 && self.typing.is_typed {
            self.observe_spans(&spans, evidence);
        }
        Some(shape::strings_of_spans(self.text, &spans, total, open + literals < spans.len() as u64))
    }

    /// Stops once the column is sure to stay text without a warning.
    #[inline(never)]
    fn observe_spans(&self, spans: &[Span], evidence: &mut Evidence) {
        let bytes = self.text.as_bytes();
        let may_be_value = |span: &&Span| {
            let ends = (bytes.get(span.start()), bytes.get((span.start() + span.len()).wrapping_sub(1)));
            matches!(ends, (Some(&first), Some(&last)) if Sighting::may_be_value(first, last, span.len()))
        };
        if self.habits.text_typing == TextTyping::IsoDates {
            let dates = spans.iter().filter(|span| span.len() > 0).map(|&span| moment::scan(self.bytes(span)));
            let dates =
                dates.map_while(|moment| moment.filter(|moment| moment.has_date() && moment.in_any_order().is_some()));
            return dates.for_each(|moment| evidence.dates.observe(&moment));
        }
        for span in spans.iter().filter(may_be_value) {
            evidence.observe(span.of(self.text));
            if evidence.numbers.codes > 0 {
                return;
            }
        }
    }

    #[inline(always)]
    fn bytes(&self, span: Span) -> &[u8] {
        &self.text.as_bytes()[span.start()..][..span.len()]
    }

    #[inline(always)]
    fn padded(&self, span: Span) -> Option<&[u8; 32]> {
        self.text.as_bytes().get(span.start()..)?.first_chunk()
    }
}
