//! Just enough of Thrift's compact protocol to read a page header and to vet a footer.
//!
//! `None` means that the bytes are malformed or end too soon. Nothing here allocates.

const MOST_NESTING: u8 = 32;

/// A position in Thrift bytes.
pub struct Cursor<'a> {
    /// The bytes not yet read.
    pub rest: &'a [u8],
}

/// The type of a field, as the protocol numbers it.
#[derive(Clone, Copy, PartialEq)]
pub struct Kind(u8);

impl Kind {
    pub const TRUE: Self = Self(1);
    pub const FALSE: Self = Self(2);
    pub const I32: Self = Self(5);
    pub const BINARY: Self = Self(8);
    pub const LIST: Self = Self(9);
    pub const STRUCT: Self = Self(12);
}

impl<'a> Cursor<'a> {
    /// Calls `field` with the id and type of each field of a struct. It must read or skip the value.
    pub fn fields(&mut self, mut field: impl FnMut(&mut Self, i64, Kind) -> Option<()>) -> Option<()> {
        let mut id = 0_i64;
        loop {
            let head = self.byte()?;
            if head & 15 == 0 {
                return Some(());
            }
            id = if head >> 4 == 0 { self.signed()? } else { id.checked_add(i64::from(head >> 4))? };
            field(self, id, Kind(head & 15))?;
        }
    }

    /// Calls `visit` at each struct that this path of field ids leads to, through lists too. It must read the struct.
    pub fn descend(&mut self, path: &[i64], visit: &mut dyn FnMut(&mut Self) -> Option<()>) -> Option<()> {
        let Some((&next, path)) = path.split_first() else { return visit(self) };
        self.fields(|cursor, id, kind| match kind {
            Kind::STRUCT if id == next => cursor.descend(path, visit),
            Kind::LIST if id == next => (0..cursor.list()?.0).try_for_each(|_| cursor.descend(path, visit)),
            _ => cursor.skip(kind),
        })
    }

    /// The length of a list and the type of its items.
    pub fn list(&mut self) -> Option<(u64, Kind)> {
        let head = self.byte()?;
        Some((if head >> 4 == 15 { self.unsigned()? } else { u64::from(head >> 4) }, Kind(head & 15)))
    }

    pub fn binary(&mut self) -> Option<&'a [u8]> {
        let length = self.unsigned()?;
        self.take(length)
    }

    /// A 32-bit integer that must not be negative.
    pub fn count(&mut self) -> Option<u32> {
        i32::try_from(self.signed()?).ok()?.try_into().ok()
    }

    pub fn signed(&mut self) -> Option<i64> {
        self.unsigned().map(|zigzag| (zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
    }

    pub fn unsigned(&mut self) -> Option<u64> {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.byte()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(number);
            }
        }
        None
    }

    pub fn take(&mut self, length: u64) -> Option<&'a [u8]> {
        self.rest.split_off(..usize::try_from(length).ok()?)
    }

    /// Steps over a field's value.
    pub fn skip(&mut self, kind: Kind) -> Option<()> {
        self.skip_within(kind, MOST_NESTING)
    }

    fn skip_within(&mut self, kind: Kind, nesting: u8) -> Option<()> {
        let nesting = nesting.checked_sub(1)?;
        // A field holds a boolean in its type, while an item of a list takes a byte for it.
        let skip_item = |cursor: &mut Self, kind| match kind {
            Kind::TRUE | Kind::FALSE => cursor.byte().map(drop),
            _ => cursor.skip_within(kind, nesting),
        };
        match kind {
            Kind::TRUE | Kind::FALSE => Some(()),
            Kind(3) => self.byte().map(drop),
            Kind(4..=6) => self.unsigned().map(drop),
            Kind(7) => self.take(8).map(drop),
            Kind::BINARY => self.binary().map(drop),
            Kind::LIST | Kind(10) => {
                let (length, item) = self.list()?;
                (0..length).try_for_each(|_| skip_item(self, item))
            }
            Kind::STRUCT => self.fields(|cursor, _, kind| cursor.skip_within(kind, nesting)),
            // Parquet uses no maps.
            _ => None,
        }
    }

    fn byte(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }
}
