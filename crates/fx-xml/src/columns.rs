//! The columns of the records, and what each path gives to them.

use std::collections::HashMap;

use fx_core::Result;
use fx_core::plugin::Guard;

use crate::outline::{DOCUMENT, Kind, Name, Outline, PathId};

/// The key, in a record and in JSON, of text that stands beside attributes or child elements.
pub(crate) const OWN_TEXT: &str = "_text";

pub(crate) struct Columns {
    pub names: Vec<String>,
    /// One for each path.
    pub roles: Vec<Role>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Role {
    pub is_record: bool,
    /// Where its text goes.
    pub column: Option<usize>,
    /// Whether some record holds several. Then in every record they go to `column` as one JSON list.
    pub is_list: bool,
}

/// A path as seen from its record. Records in different places share their fields.
#[derive(Default)]
struct Field<'a> {
    name: &'a str,
    attributes: Vec<usize>,
    elements: Vec<usize>,
    has_text: bool,
    role: Role,
}

const RECORD: usize = 0;

impl Columns {
    pub fn new(outline: &Outline, records: &[PathId], guard: &Guard) -> Result<Self> {
        let (mut fields, field_of_path) = merge_fields(outline, records);
        let (mut names, mut name_bytes) = (Vec::new(), 0);
        // `prefix` spells the field in hand. An entry says how much of it spells the entry's parent.
        let (mut prefix, mut pending) = (String::new(), vec![(RECORD, 0)]);
        while let Some((id, parent_length)) = pending.pop() {
            let field = &mut fields[id];
            prefix.truncate(parent_length);
            prefix.extend([if parent_length == 0 { "" } else { "." }, field.name]);
            if id != RECORD && field.needs_column() {
                field.role.column = Some(names.len());
                names.push(prefix.clone());
                name_bytes += prefix.len();
                guard.check_columns(names.len())?;
                guard.check_value_size(name_bytes)?;
            }
            if !field.role.is_list {
                pending.extend(field.attributes.iter().chain(&field.elements).rev().map(|&id| (id, prefix.len())));
            }
        }
        if !records.is_empty() && fields[RECORD].needs_column() {
            fields[RECORD].role.column = Some(names.len());
            names.push(OWN_TEXT.into());
        }
        let roles = field_of_path.iter().map(|field| field.map_or_else(Role::default, |field| fields[field].role));
        Ok(Self { names, roles: roles.collect() })
    }
}

impl Field<'_> {
    fn needs_column(&self) -> bool {
        self.has_text || self.role.is_list || (self.attributes.is_empty() && self.elements.is_empty())
    }
}

/// The fields, and the field of each path that is a record or lies in one.
fn merge_fields<'a>(outline: &'a Outline, records: &[PathId]) -> (Vec<Field<'a>>, Vec<Option<usize>>) {
    let mut fields = vec![Field { role: Role { is_record: true, ..Role::default() }, ..Field::default() }];
    let mut field_of_path = vec![None; outline.paths.len()];
    let mut by_name: HashMap<(usize, &Name), usize> = HashMap::new();
    for &record in records {
        field_of_path[record] = Some(RECORD);
        fields[RECORD].has_text |= outline[record].has_text;
    }
    for (id, path) in outline.paths.iter().enumerate().skip(DOCUMENT + 1) {
        let Some(parent) = field_of_path[path.parent] else { continue };
        let field = *by_name.entry((parent, &path.name)).or_insert_with(|| {
            let new = fields.len();
            match path.name.kind {
                Kind::Attribute => fields[parent].attributes.push(new),
                Kind::Element => fields[parent].elements.push(new),
            }
            fields.push(Field { name: &path.name.local, ..Field::default() });
            new
        });
        fields[field].has_text |= path.has_text;
        fields[field].role.is_list |= path.repeats;
        field_of_path[id] = Some(field);
    }
    (fields, field_of_path)
}
