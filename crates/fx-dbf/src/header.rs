//! The start of a file: 32 bytes about the table, 32 for each field, and a carriage return.

use std::ops::Range;

pub struct Header {
    pub records: u64,
    pub start: u64,
    pub record_size: u64,
    pub is_encrypted: bool,
    pub language: u8,
    pub fields: Vec<Field>,
}

pub struct Field {
    pub name: Vec<u8>,
    pub kind: u8,
    /// Its bytes in a record, whose first byte is the mark of deletion.
    pub place: Range<usize>,
}

impl Header {
    /// The format has no signature. What proves it is that the fields add up to the size of a record.
    pub fn parse(head: &[u8]) -> Option<Self> {
        let (table, mut rest) = head.split_first_chunk::<32>()?;
        let number = |bytes: &[u8]| bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte));
        let (records, start, record_size) = (number(&table[4..8]), number(&table[8..10]), number(&table[10..12]));
        let (mut fields, mut end) = (Vec::new(), 1);
        while *rest.first()? != b'\r' {
            let field = rest.split_off(..32)?;
            let (name, kind) = (field[..11].split(|&byte| byte == 0).next()?.to_vec(), field[11]);
            // Clipper and FoxPro keep the high byte of a text's width where a number has its decimals.
            let width = number(&field[16..if kind == b'C' { 18 } else { 17 }]) as usize;
            // Visual FoxPro's hidden field, of kind 0, only repeats which fields are blank.
            fields.extend((kind != b'0').then_some(Field { name, kind, place: end..end + width }));
            end += width;
        }
        let is_sound = end > 1 && end as u64 == record_size && start as usize > head.len() - rest.len();
        is_sound.then_some(Self {
            records,
            start,
            record_size,
            is_encrypted: table[15] == 1,
            language: table[29],
            fields,
        })
    }
}
