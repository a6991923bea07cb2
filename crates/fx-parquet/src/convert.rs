//! Turns the library's arrays into the few types that the core takes.

use std::io::Write;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{Array, ArrayRef, BinaryViewArray, FixedSizeBinaryArray, Int64Array, PrimitiveArray, StringArray};
use arrow_buffer::{NullBuffer, OffsetBuffer};
use arrow_schema::{DataType, TimeUnit};
use base64::prelude::{BASE64_STANDARD, Engine};
use fx_core::plugin::{Source, quote};
use fx_core::{Error, ErrorKind, Result};

use crate::malformed;
use crate::schema::Leaf;

const DAY_SECONDS: i64 = 86_400;
const JULIAN_DAY_OF_1970: i64 = 2_440_588;

/// Converts the columns of one batch.
pub struct Converter<'a> {
    pub source: &'a Source,
    /// The name of the column in hand, for warnings.
    pub column: &'a str,
    /// The text made for this batch so far.
    pub text_bytes: u64,
}

impl Converter<'_> {
    pub fn leaf(&mut self, array: &ArrayRef, leaf: &Leaf) -> Result<ArrayRef> {
        Ok(match (leaf, array.data_type()) {
            (Leaf::Text, DataType::BinaryView) => self.text(array.as_binary_view())?,
            (_, DataType::BinaryView) => self.print(array.as_binary_view().iter(), base64)?,
            (Leaf::Int96, DataType::FixedSizeBinary(12)) => self.int96(array.as_fixed_size_binary()),
            (Leaf::Interval, DataType::FixedSizeBinary(12)) => {
                self.print(array.as_fixed_size_binary().iter(), interval)?
            }
            (Leaf::Uuid, DataType::FixedSizeBinary(16)) => self.print(array.as_fixed_size_binary().iter(), uuid)?,
            (_, DataType::FixedSizeBinary(_)) => self.print(array.as_fixed_size_binary().iter(), base64)?,
            (Leaf::Arrow(meant), DataType::Int64 | DataType::Int32) if meant.is_temporal() => self.time(array, meant),
            (_, meant @ (DataType::Timestamp(TimeUnit::Millisecond, _) | DataType::Time32(_))) => {
                self.time(array, meant)
            }
            (_, DataType::Int8) => widen::<Int8Type>(array),
            (_, DataType::Int16) => widen::<Int16Type>(array),
            (_, DataType::Int32) => widen::<Int32Type>(array),
            (_, DataType::UInt8) => widen::<UInt8Type>(array),
            (_, DataType::UInt16) => widen::<UInt16Type>(array),
            (_, DataType::UInt32) => widen::<UInt32Type>(array),
            (_, DataType::UInt64) => unsigned(array.as_primitive()),
            (_, DataType::Float16) => Arc::new(array.as_primitive::<Float16Type>().unary::<_, Float64Type>(f64::from)),
            (_, DataType::Float32) => Arc::new(array.as_primitive::<Float32Type>().unary::<_, Float64Type>(shortest)),
            _ => array.clone(),
        })
    }

    /// Makes a column of text, with `print` appending each value.
    pub fn print<T>(
        &mut self,
        values: impl ExactSizeIterator<Item = Option<T>>,
        mut print: impl FnMut(T, &mut Vec<u8>) -> Result<()>,
    ) -> Result<ArrayRef> {
        let (mut text, mut ends, mut is_valid) = (Vec::new(), vec![0], Vec::with_capacity(values.len()));
        for value in values {
            let start = text.len();
            is_valid.push(value.is_some());
            value.map_or(Ok(()), |value| print(value, &mut text))?;
            self.source.guard().check_value_size(text.len() - start)?;
            self.allow_text((text.len() - start) as u64)?;
            ends.push(text.len() as i32);
        }
        let array = StringArray::try_new(OffsetBuffer::new(ends.into()), text.into(), Some(is_valid.into()));
        Ok(Arc::new(array.map_err(malformed)?))
    }

    /// Every row of a batch may repeat a dictionary's longest text.
    fn allow_text(&mut self, bytes: u64) -> Result<()> {
        self.text_bytes += bytes;
        self.source.guard().check_unpacked(self.text_bytes)?;
        if self.text_bytes > i32::MAX as u64 {
            return Err(Error::new(ErrorKind::TooLarge, "a batch of rows holds more than 2 GiB of text"));
        }
        Ok(())
    }

    fn text(&mut self, array: &BinaryViewArray) -> Result<ArrayRef> {
        let nulls = array.nulls().filter(|nulls| nulls.null_count() > 0);
        let mut views = std::borrow::Cow::Borrowed(&array.views()[..]);
        // The library leaves stale views under nulls.
        for row in nulls.map(|nulls| !nulls.inner()).iter().flat_map(|gaps| gaps.set_indices()) {
            views.to_mut()[row] = 0;
        }
        let mut size = 0;
        let mut ends = vec![0; views.len() + 1];
        for (end, &view) in ends[1..].iter_mut().zip(&*views) {
            size += u64::from(view as u32);
            *end = size as i32;
        }
        self.allow_text(size)?;

        // A view holds up to 12 bytes itself. Copying all 12 is one move, and the next value covers the excess.
        let mut text = vec![0; size as usize + 12];
        for (row, (view, &start)) in views.iter().zip(&ends).enumerate() {
            let (start, length) = (start as usize, *view as u32 as usize);
            if length <= 12 {
                text[start..start + 12].copy_from_slice(&view.to_le_bytes()[4..]);
            } else {
                text[start..start + length].copy_from_slice(array.value(row));
            }
        }
        text.truncate(size as usize);
        match strings(OffsetBuffer::new(ends.into()), text, nulls.cloned()) {
            Some(array) => Ok(Arc::new(array)),
            None => {
                self.warn("holds text that is not UTF-8; the bytes in the way are shown as U+FFFD");
                self.print(array.iter(), |bytes, out| Ok(out.write_all(String::from_utf8_lossy(bytes).as_bytes())?))
            }
        }
    }

    /// Integers that count seconds or parts of one, in a unit that the core takes.
    fn time(&self, array: &ArrayRef, meant: &DataType) -> ArrayRef {
        let counts: Int64Array = match array.data_type() {
            DataType::Int32 => array.as_primitive::<Int32Type>().unary(i64::from),
            DataType::Time32(_) => array.as_primitive::<Time32MillisecondType>().unary(i64::from),
            DataType::Timestamp(..) => array.as_primitive::<TimestampMillisecondType>().reinterpret_cast(),
            _ => array.as_primitive::<Int64Type>().clone(),
        };
        match meant {
            DataType::Timestamp(TimeUnit::Nanosecond, zone) => {
                Arc::new(counts.reinterpret_cast::<TimestampNanosecondType>().with_timezone_opt(zone.clone()))
            }
            DataType::Time64(TimeUnit::Nanosecond) => Arc::new(counts.reinterpret_cast::<Time64NanosecondType>()),
            DataType::Timestamp(unit, zone) => {
                Arc::new(self.micros::<TimestampMicrosecondType>(&counts, unit).with_timezone_opt(zone.clone()))
            }
            DataType::Time32(unit) | DataType::Time64(unit) => {
                Arc::new(self.micros::<Time64MicrosecondType>(&counts, unit))
            }
            DataType::Duration(unit) => Arc::new(self.micros::<DurationMicrosecondType>(&counts, unit)),
            DataType::Date64 => {
                Arc::new(counts.unary::<_, Date32Type>(|millis| millis.div_euclid(DAY_SECONDS * 1000) as i32))
            }
            _ => Arc::new(counts),
        }
    }

    fn micros<T: ArrowPrimitiveType<Native = i64>>(&self, counts: &Int64Array, unit: &TimeUnit) -> PrimitiveArray<T> {
        let factor = match unit {
            TimeUnit::Second => 1_000_000,
            TimeUnit::Millisecond => 1000,
            TimeUnit::Microsecond => return counts.reinterpret_cast(),
            TimeUnit::Nanosecond => {
                if counts.iter().flatten().any(|nanos| nanos % 1000 != 0) {
                    self.warn("holds elapsed times finer than a microsecond, which were cut to it");
                }
                return counts.unary(|nanos| nanos / 1000);
            }
        };
        let micros: PrimitiveArray<T> = counts.unary_opt(|count| count.checked_mul(factor));
        if micros.null_count() > counts.null_count() {
            self.warn("holds times more than 292,000 years away, which are delivered as null");
        }
        micros
    }

    /// The nanoseconds of a day, then its Julian number. Spark writes 9999-12-31 for "never", which
    /// 64 bits of nanoseconds cannot hold, and Impala writes nanoseconds. So the values pick the unit.
    fn int96(&self, array: &FixedSizeBinaryArray) -> ArrayRef {
        let split = |bytes: &[u8]| {
            let [day_nanos @ .., a, b, c, d] = <[u8; 12]>::try_from(bytes).unwrap_or_default();
            (i64::from(i32::from_le_bytes([a, b, c, d])) - JULIAN_DAY_OF_1970, i64::from_le_bytes(day_nanos))
        };
        let stamps = || array.iter().map(|bytes| bytes.map(split));
        if stamps().flatten().any(|(_, nanos)| nanos % 1000 != 0) {
            let total = |(days, nanos): (i64, i64)| days.checked_mul(DAY_SECONDS * 1_000_000_000)?.checked_add(nanos);
            let nanos: PrimitiveArray<TimestampNanosecondType> = stamps().map(|stamp| stamp.and_then(total)).collect();
            if nanos.null_count() == array.null_count() {
                return Arc::new(nanos.with_timezone("UTC"));
            }
            self.warn("holds dates outside 1677-2262 beside nanoseconds, which were cut to microseconds");
        }
        // Spark's own arithmetic wraps for the farthest years, and wrapping back restores them.
        let total = |(days, nanos): (i64, i64)| days.wrapping_mul(DAY_SECONDS * 1_000_000).wrapping_add(nanos / 1000);
        let micros: PrimitiveArray<TimestampMicrosecondType> = stamps().map(|stamp| stamp.map(total)).collect();
        Arc::new(micros.with_timezone("UTC"))
    }

    fn warn(&self, what: &str) {
        self.source.report().warn(format!("column {} {what}", quote(self.column)));
    }
}

fn widen<T: ArrowPrimitiveType<Native: Into<i64>>>(array: &ArrayRef) -> ArrayRef {
    Arc::new(array.as_primitive::<T>().unary::<_, Int64Type>(Into::into))
}

fn unsigned(array: &PrimitiveArray<UInt64Type>) -> ArrayRef {
    if array.iter().flatten().all(|number| i64::try_from(number).is_ok()) {
        return Arc::new(array.unary::<_, Int64Type>(|number| number as i64));
    }
    Arc::new(array.unary::<_, Decimal128Type>(i128::from).with_data_type(DataType::Decimal128(20, 0)))
}

/// The double with the float's shortest digits: 0.1, where widening would give 0.10000000149011612.
fn shortest(number: f32) -> f64 {
    fast_float2::parse(zmij::Buffer::new().format(number)).unwrap_or(number.into())
}

fn base64(bytes: &[u8], out: &mut Vec<u8>) -> Result<()> {
    let start = out.len();
    out.resize(start + bytes.len().div_ceil(3) * 4, 0);
    BASE64_STANDARD.encode_slice(bytes, &mut out[start..]).map(drop).map_err(malformed)
}

fn uuid(bytes: &[u8], out: &mut Vec<u8>) -> Result<()> {
    for (index, byte) in bytes.iter().enumerate() {
        if matches!(index, 4 | 6 | 8 | 10) {
            out.push(b'-');
        }
        out.extend([byte >> 4, byte & 15].map(|digit| b"0123456789abcdef"[usize::from(digit)]));
    }
    Ok(())
}

/// Months, days and milliseconds, in ISO 8601. Months have no fixed length, so this is no duration.
fn interval(bytes: &[u8], out: &mut Vec<u8>) -> Result<()> {
    let [months, days, millis] = [0, 1, 2].map(|index| u32::from_le_bytes(bytes.as_chunks().0[index]));
    Ok(write!(out, "P{months}M{days}DT{}S", f64::from(millis) / 1000.0)?)
}

/// As [`StringArray::try_new`], whose own UTF-8 check is a tenth of the time of a read.
#[allow(unsafe_code, reason = "the same checks are made here, with vectors")]
fn strings(offsets: OffsetBuffer<i32>, bytes: Vec<u8>, nulls: Option<NullBuffer>) -> Option<StringArray> {
    let text = simdutf8::basic::from_utf8(&bytes).ok()?;
    let splits_no_character = text.is_ascii() || offsets.iter().all(|&offset| text.is_char_boundary(offset as usize));
    let fits = offsets[offsets.len() - 1] as usize == text.len()
        && nulls.as_ref().is_none_or(|nulls| nulls.len() + 1 == offsets.len());
    // SAFETY: the bytes are UTF-8, the offsets rise to their length and lie between characters, and
    // there is a validity bit for each string.
    (splits_no_character && fits).then(|| unsafe { StringArray::new_unchecked(offsets, bytes.into(), nulls) })
}
