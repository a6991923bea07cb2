//! Reads the footer, after measuring the schema that the library would recurse into.

use fx_core::plugin::Guard;
use fx_core::{Error, ErrorKind, Input, Result};
use parquet::file::metadata::{
    ParquetMetaData, ParquetMetaDataOptions, ParquetMetaDataReader, ParquetStatisticsPolicy::SkipAll,
};

use crate::malformed;
use crate::thrift::{Cursor, Kind};

/// The first and the last bytes of a file.
pub const MARK: &[u8] = b"PAR1";

/// What the library spends on one name in the path of one column, besides its text.
const PATH_STEP_BYTES: u64 = 64;

pub fn read(input: &Input, guard: &Guard) -> Result<ParquetMetaData> {
    let bytes = locate(input)?;
    let schema = find_schema(&bytes)?;
    measure(schema, guard)?;
    // The library gets the measured bytes alone, so a second schema further on counts for nothing.
    const FIELD_2_LIST: u8 = 0x29;
    let schema = ParquetMetaDataReader::decode_schema(&[&[FIELD_2_LIST], schema, &[0]].concat());
    let options = ParquetMetaDataOptions::new()
        .with_schema(schema.map_err(|error| malformed(error).at("the schema"))?)
        .with_column_stats_policy(SkipAll)
        .with_encoding_stats_policy(SkipAll)
        .with_size_stats_policy(SkipAll);
    let decode = |bytes: &[u8]| ParquetMetaDataReader::decode_metadata_with_options(bytes, Some(&options));
    decode(&bytes)
        .or_else(|error| without_column_extras(&bytes).and_then(|bytes| decode(&bytes).ok()).ok_or(error))
        .map_err(|error| malformed(error).at("the footer"))
}

pub fn encrypted() -> Error {
    Error::new(ErrorKind::PasswordProtected, "the Parquet file is encrypted").with_hint("export an unencrypted copy")
}

fn locate(input: &Input) -> Result<Vec<u8>> {
    let end = input.len().saturating_sub(8);
    let tail = input.read(end..input.len())?;
    let Some((length, MARK)) = tail.split_first_chunk() else {
        let size = input.len();
        return Err(Error::damaged(format!("the Parquet file is cut short: it ends at byte {size} with no footer")));
    };
    let start = end.checked_sub(u32::from_le_bytes(*length).into());
    input.read(start.ok_or_else(|| Error::damaged("the footer claims to be longer than the file"))?..end)
}

/// The bytes of the list of schema elements.
fn find_schema(footer: &[u8]) -> Result<&[u8]> {
    let (mut schema, mut is_encrypted) = (None, false);
    // The library puts up with some writers' slips in the later fields, so it is the judge of those.
    Cursor { rest: footer }.fields(|cursor, id, kind| {
        let value = cursor.rest;
        cursor.skip(kind)?;
        match (id, kind) {
            (2, Kind::LIST) => schema = Some(&value[..value.len() - cursor.rest.len()]),
            (8, Kind::STRUCT) => is_encrypted = true,
            _ => {}
        }
        Some(())
    });
    if is_encrypted { Err(encrypted()) } else { schema.ok_or_else(bad_schema) }
}

/// Holds the schema's depth, width and dotted names to the limits. Its elements come depth first.
fn measure(schema: &[u8], guard: &Guard) -> Result<()> {
    struct OpenGroup {
        children_left: u32,
        path_bytes: u64,
    }
    let mut cursor = Cursor { rest: schema };
    let (elements, _) = cursor.list().ok_or_else(bad_schema)?;
    let (mut groups, mut columns, mut all_path_bytes) = (Vec::<OpenGroup>::new(), 0, 0);
    for _ in 0..elements {
        let (name_bytes, children) = element(&mut cursor).ok_or_else(bad_schema)?;
        let mut path_bytes = name_bytes + PATH_STEP_BYTES;
        if let Some(parent) = groups.last_mut() {
            parent.children_left -= 1;
            path_bytes += parent.path_bytes;
        }
        guard.check_depth(groups.len())?;
        if children > 0 {
            groups.push(OpenGroup { children_left: children, path_bytes });
            continue;
        }
        columns += 1;
        all_path_bytes += path_bytes;
        guard.check_columns(columns)?;
        guard.check_unpacked(all_path_bytes)?;
        while groups.pop_if(|group| group.children_left == 0).is_some() {}
    }
    Ok(())
}

/// The length of an element's name, and its count of children.
fn element(cursor: &mut Cursor<'_>) -> Option<(u64, u32)> {
    let (mut name_bytes, mut children) = (0, 0);
    cursor.fields(|cursor, id, kind| match (id, kind) {
        (4, Kind::BINARY) => cursor.binary().map(|name| name_bytes = name.len() as u64),
        (5, Kind::I32) => cursor.count().map(|count| children = count),
        (1..=3 | 6..=9, Kind::I32) | (10, Kind::STRUCT) | (11..=0x7fff, _) => cursor.skip(kind),
        // The library reads a known field by its id alone, and would see another schema than this.
        _ => None,
    })?;
    Some((name_bytes, children))
}

/// The footer without the fields that follow `dictionary_page_offset` in each column chunk's metadata.
///
/// fx uses none of them. Dremio put a field of its own there, under an id that the format later gave
/// to another type. Thrift says to skip such a field, but the library stumbles on it.
fn without_column_extras(footer: &[u8]) -> Option<Vec<u8>> {
    const DICTIONARY_PAGE_OFFSET: i64 = 11;
    let position = |cursor: &Cursor<'_>| footer.len() - cursor.rest.len();
    let (mut kept, mut copied) = (Vec::new(), 0);
    // The path is `row_groups`, `columns`, `meta_data`.
    Cursor { rest: footer }.descend(&[4, 1, 3], &mut |cursor| {
        let mut end = position(cursor);
        cursor.fields(|cursor, id, kind| {
            cursor.skip(kind)?;
            if id <= DICTIONARY_PAGE_OFFSET {
                end = position(cursor);
            }
            Some(())
        })?;
        kept.extend_from_slice(&footer[copied..end]);
        // Copying goes on with the byte that ends the struct.
        copied = position(cursor) - 1;
        Some(())
    })?;
    kept.extend_from_slice(&footer[copied..]);
    Some(kept)
}

fn bad_schema() -> Error {
    Error::damaged("the footer holds no readable schema")
}
