//! Hands the library the pages of one column chunk, each measured before anything is allocated for it.
//!
//! The library's own page reader allocates whatever a header declares, up to 2 GiB a column, and
//! inflates gzip and Brotli without any bound.

use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use fx_core::plugin::quote;
use fx_core::{Error, ErrorKind, Input, Result};
use parquet::basic::{Compression, Encoding, Type};
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::errors::{ParquetError, Result as ParquetResult};
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};

use crate::meter::Meter;
use crate::thrift::{Cursor, Kind};
use crate::{codecs, delta};

/// A header is a few dozen bytes, unless its statistics quote long values.
const HEADER_READ_BYTES: [u64; 3] = [256, 64 << 10, 16 << 20];

/// What the columns of one scan share.
pub struct Scan {
    pub input: Input,
    pub meter: Meter,
    /// The library turns errors into text, so the first is kept here with its code.
    pub failure: OnceLock<Error>,
}

/// The pages of one column chunk.
pub struct Pages {
    scan: Arc<Scan>,
    column: ColumnDescPtr,
    codec: Compression,
    /// Where the next header starts, or the one in `peeked`.
    offset: u64,
    /// This ends the chunk, since old writers leave the dictionary's header out of its length.
    values_left: u64,
    peeked: Option<Header>,
    /// A dictionary that was stepped over, with its offset. The later pages of a long chunk often do without it.
    deferred: Option<(u64, Header)>,
    packed: Vec<u8>,
}

impl Pages {
    pub fn new(scan: &Arc<Scan>, chunk: &ColumnChunkMetaData) -> Result<Self> {
        if let Some(path) = chunk.file_path().filter(|path| !path.is_empty()) {
            let message = format!("the file only summarises a data set: its rows are in {}", quote(path));
            return Err(Error::new(ErrorKind::NotATable, message).with_hint("read the data set's other files"));
        }
        // Some writers put 0 for a dictionary that is not there.
        let offsets = [chunk.dictionary_page_offset(), Some(chunk.data_page_offset())];
        let offset = offsets.into_iter().flatten().filter(|&offset| offset > 0).min().unwrap_or(0);
        Ok(Self {
            scan: scan.clone(),
            column: chunk.column_descr_ptr(),
            codec: chunk.compression(),
            offset: offset as u64,
            values_left: chunk.num_values().max(0) as u64,
            peeked: None,
            deferred: None,
            packed: Vec::new(),
        })
    }

    /// The count of values in the first data page.
    pub fn first_page_values(mut self) -> Result<u64> {
        while let Some(header) = self.peek()? {
            if header.kind != PageKind::Dictionary {
                return Ok(header.values.into());
            }
            self.step_over(header);
        }
        Ok(0)
    }

    fn peek(&mut self) -> Result<Option<Header>> {
        while self.peeked.is_none() && self.values_left > 0 {
            let header = self.read_header()?;
            self.scan.meter.charge(header.length)?;
            match header.kind {
                PageKind::Other => self.step_over(header),
                _ => self.peeked = Some(header),
            }
        }
        Ok(self.peeked)
    }

    fn read_header(&self) -> Result<Header> {
        let input = &self.scan.input;
        for length in HEADER_READ_BYTES {
            if let Some(header) = Header::parse(&input.read(self.offset..input.len().min(self.offset + length))?) {
                let is_inside = self.offset + header.length + u64::from(header.packed_size) <= input.len();
                return if is_inside { Ok(header) } else { Err(Error::damaged("it runs past the end of the file")) };
            }
        }
        Err(Error::damaged("its header is malformed"))
    }

    fn step_over(&mut self, header: Header) {
        self.peeked = None;
        self.offset += header.length + u64::from(header.packed_size);
        if matches!(header.kind, PageKind::Data | PageKind::DataV2) {
            self.values_left = self.values_left.saturating_sub(header.values.into());
        }
    }

    fn read_page(&mut self) -> Result<Option<Page>> {
        let Some(header) = self.peek()? else { return Ok(None) };
        self.scan.meter.charge(header.cost(&self.column))?;
        let body = self.read_body(&header)?;
        // The library makes room for a dictionary by its count, and every entry takes a bit or more.
        let entries_per_byte = if self.column.physical_type() == Type::BOOLEAN { 8 } else { 1 };
        if header.kind == PageKind::Dictionary && header.values as usize > body.len() * entries_per_byte {
            return Err(Error::damaged("its dictionary declares more values than it holds"));
        }
        let page = header.page(body.into()).ok_or_else(|| Error::damaged("its encoding is unknown"))?;
        if matches!(page.encoding(), Encoding::DELTA_LENGTH_BYTE_ARRAY | Encoding::DELTA_BYTE_ARRAY) {
            // The lengths are decoded all at once, into two lists.
            self.scan.meter.charge(u64::from(header.values) * 8)?;
            let repeated = delta::repeated_bytes(&page, &self.column);
            self.scan
                .meter
                .charge(repeated.ok_or_else(|| Error::damaged("the lengths of its values are malformed"))?)?;
        }
        self.step_over(header);
        Ok(Some(page))
    }

    fn read_body(&mut self, header: &Header) -> Result<Vec<u8>> {
        let size = header.packed_size as usize;
        if self.packed.len() < size {
            self.packed = vec![0; size];
        }
        let packed = &mut self.packed[..size];
        self.scan.input.read_at(self.offset + header.length, packed)?;
        if header.checksum.is_some_and(|expected| expected != checksum(packed)) {
            return Err(Error::damaged("its checksum does not match its bytes"));
        }
        if self.codec == Compression::UNCOMPRESSED || header.is_stored {
            self.packed.truncate(size);
            return Ok(std::mem::take(&mut self.packed));
        }
        // The levels of a version 2 page are never compressed.
        let levels = header.definition_bytes as usize + header.repetition_bytes as usize;
        let mut body = vec![0; header.unpacked_size as usize];
        if levels > size.min(body.len()) {
            return Err(Error::damaged("its levels are longer than the page"));
        }
        body[..levels].copy_from_slice(&packed[..levels]);
        if body.len() > levels {
            codecs::unpack(self.codec, &packed[levels..], &mut body[levels..])?;
        }
        Ok(body)
    }

    fn fail(&self, error: Error) -> ParquetError {
        let place = format!("column {}, page at byte {}", quote(&self.column.path().string()), self.offset);
        ParquetError::General(self.scan.failure.get_or_init(|| error.at(place)).to_string())
    }
}

impl PageReader for Pages {
    fn get_next_page(&mut self) -> ParquetResult<Option<Page>> {
        self.read_page().map_err(|error| self.fail(error))
    }

    fn peek_next_page(&mut self) -> ParquetResult<Option<PageMetadata>> {
        Ok(self.peek().map_err(|error| self.fail(error))?.map(|header| PageMetadata {
            num_rows: (header.kind == PageKind::DataV2).then_some(header.rows as usize),
            num_levels: (header.kind != PageKind::Dictionary).then_some(header.values as usize),
            is_dict: header.kind == PageKind::Dictionary,
        }))
    }

    fn skip_next_page(&mut self) -> ParquetResult<()> {
        if let Some(header) = self.peek().map_err(|error| self.fail(error))? {
            if header.kind == PageKind::Dictionary {
                self.deferred = Some((self.offset, header));
            }
            self.step_over(header);
        }
        Ok(())
    }

    fn supports_deferred_dictionary(&self) -> bool {
        true
    }

    fn take_deferred_dictionary(&mut self) -> ParquetResult<Option<Page>> {
        let Some((offset, header)) = self.deferred.take() else { return Ok(None) };
        let place = (self.offset, self.peeked);
        (self.offset, self.peeked) = (offset, Some(header));
        let dictionary = self.get_next_page();
        (self.offset, self.peeked) = place;
        dictionary
    }
}

impl Iterator for Pages {
    type Item = ParquetResult<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}

/// The most bytes that one decoded value of the column takes, null or not, besides any text.
pub fn slot_bytes(column: &ColumnDescriptor) -> u64 {
    let is_fixed = column.physical_type() == Type::FIXED_LEN_BYTE_ARRAY;
    16 + if is_fixed { column.type_length().max(0) as u64 } else { 0 }
}

fn checksum(bytes: &[u8]) -> u32 {
    let mut crc = flate2::Crc::new();
    crc.update(bytes);
    crc.sum()
}

#[derive(Clone, Copy, Default, PartialEq)]
enum PageKind {
    Data,
    DataV2,
    Dictionary,
    #[default]
    Other,
}

/// `PageHeader` of parquet.thrift, with its three kinds of inner header laid side by side.
#[derive(Clone, Copy, Default)]
struct Header {
    /// Its own bytes.
    length: u64,
    kind: PageKind,
    packed_size: u32,
    unpacked_size: u32,
    checksum: Option<u32>,
    values: u32,
    nulls: u32,
    rows: u32,
    encoding: u32,
    definition_encoding: u32,
    repetition_encoding: u32,
    definition_bytes: u32,
    repetition_bytes: u32,
    is_stored: bool,
}

impl Header {
    fn parse(bytes: &[u8]) -> Option<Self> {
        let (mut cursor, mut header, mut has_size) = (Cursor { rest: bytes }, Self::default(), false);
        cursor.fields(|cursor, id, kind| match (id, kind) {
            (2, Kind::I32) => cursor.count().map(|size| header.unpacked_size = size),
            (3, Kind::I32) => cursor.count().map(|size| (header.packed_size, has_size) = (size, true)),
            (4, Kind::I32) => cursor.signed().map(|crc| header.checksum = Some(crc as u32)),
            (5, Kind::STRUCT) => header.parse_inner(cursor, PageKind::Data),
            (7, Kind::STRUCT) => header.parse_inner(cursor, PageKind::Dictionary),
            (8, Kind::STRUCT) => header.parse_inner(cursor, PageKind::DataV2),
            _ => cursor.skip(kind),
        })?;
        has_size.then_some(Self { length: (bytes.len() - cursor.rest.len()) as u64, ..header })
    }

    fn parse_inner(&mut self, cursor: &mut Cursor<'_>, page: PageKind) -> Option<()> {
        use PageKind::{Data, DataV2, Dictionary};
        self.kind = page;
        cursor.fields(|cursor, id, kind| {
            let field = match (page, id, kind) {
                (_, 1, Kind::I32) => &mut self.values,
                (Data | Dictionary, 2, Kind::I32) | (DataV2, 4, Kind::I32) => &mut self.encoding,
                (Data, 3, Kind::I32) => &mut self.definition_encoding,
                (Data, 4, Kind::I32) => &mut self.repetition_encoding,
                (DataV2, 2, Kind::I32) => &mut self.nulls,
                (DataV2, 3, Kind::I32) => &mut self.rows,
                (DataV2, 5, Kind::I32) => &mut self.definition_bytes,
                (DataV2, 6, Kind::I32) => &mut self.repetition_bytes,
                (DataV2, 7, Kind::FALSE) => {
                    self.is_stored = true;
                    return Some(());
                }
                _ => return cursor.skip(kind),
            };
            cursor.count().map(|count| *field = count)
        })
    }

    /// The memory that the page can take. Flat values are decoded a batch at a time, but one row
    /// may hold all the items of a list.
    fn cost(&self, column: &ColumnDescriptor) -> u64 {
        let items = if column.max_rep_level() > 0 { self.values.into() } else { 0 };
        u64::from(self.unpacked_size.max(self.packed_size)) + items * slot_bytes(column)
    }

    fn page(&self, buf: Bytes) -> Option<Page> {
        let named = |number: u32| Encoding::VARIANTS.iter().copied().find(|&encoding| encoding as u32 == number);
        let (num_values, encoding) = (self.values, named(self.encoding)?);
        Some(match self.kind {
            PageKind::Dictionary => Page::DictionaryPage { buf, num_values, encoding, is_sorted: false },
            PageKind::DataV2 => Page::DataPageV2 {
                buf,
                num_values,
                encoding,
                num_nulls: self.nulls,
                num_rows: self.rows,
                def_levels_byte_len: self.definition_bytes,
                rep_levels_byte_len: self.repetition_bytes,
                is_compressed: false,
                statistics: None,
            },
            PageKind::Data | PageKind::Other => Page::DataPage {
                buf,
                num_values,
                encoding,
                def_level_encoding: named(self.definition_encoding)?,
                rep_level_encoding: named(self.repetition_encoding)?,
                statistics: None,
            },
        })
    }
}
