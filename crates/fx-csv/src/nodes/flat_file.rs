//! `flatfile.parse` and `flatfile.create`: documents with any delimiters, or with columns of fixed width.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::io::Write;

use fx_core::node::{Call, JsonKind, NodeType, Path, RawJson};
use fx_core::plugin::{Guard, list_names, make_unique, quote, write_json_string};
use fx_core::{Error, ErrorKind, Result, register};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Cell, JsonRows, check_time, document, each_record, json_key, json_string, list};
use crate::fixed::parse_widths;
use crate::parse::Dialect;
use crate::write::Encoder;

#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "PascalCase")]
struct Options {
    /// What ends a row, of any length. `\r`, `\n`, `\t` and `\\` may be spelled out. The default also parses LF and CR.
    row_delimiter: String,
    /// What stands between values, of any length, spelled like `RowDelimiter`.
    column_delimiter: String,
    /// Whether the first row names the columns. If not, they are `Column1`, `Column2` and so on.
    first_row_contains_column_headers: bool,
    /// The width of each column in characters, such as `5,2`. It replaces `ColumnDelimiter` and quotes.
    column_widths: Option<String>,
    /// When creating a delimited document, put `'` before text that a spreadsheet would run as a formula.
    escape_formulas: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            row_delimiter: "\r\n".into(),
            column_delimiter: ",".into(),
            first_row_contains_column_headers: true,
            column_widths: None,
            escape_formulas: true,
        }
    }
}

/// Checked options.
struct Layout {
    row_delimiter: String,
    column_delimiter: String,
    has_header: bool,
    widths: Option<Vec<usize>>,
}

impl Layout {
    fn new(options: &Options) -> Result<Self> {
        let or_default = |text: &str, default: &str| unescape(if text.is_empty() { default } else { text });
        let (row, column) = (or_default(&options.row_delimiter, "\r\n"), or_default(&options.column_delimiter, ","));
        let widths = options.column_widths.as_deref().filter(|widths| !widths.trim().is_empty());
        let widths = widths.map(|widths| parse_widths("ColumnWidths", widths)).transpose()?;
        if widths.is_none() && (row.contains('"') || column.contains('"')) {
            return Err(Error::config(
                "RowDelimiter and ColumnDelimiter cannot hold a quote, since quotes enclose values",
            )
            .with_hint("use other characters"));
        }
        if widths.is_none() && (row.replace(&column, "").is_empty() || column.replace(&row, "").is_empty()) {
            let message =
                format!("RowDelimiter {} cannot be told from ColumnDelimiter {}", quote(&row), quote(&column));
            return Err(Error::config(message).with_hint("give one of them a character that the other lacks"));
        }
        let has_header = options.first_row_contains_column_headers;
        Ok(Self { row_delimiter: row, column_delimiter: column, has_header, widths })
    }
}

/// Reads `\r`, `\n`, `\t` and `\\`. Any other backslash is itself.
fn unescape(text: &str) -> String {
    let pieces = text.split("\\\\").map(|piece| piece.replace("\\r", "\r").replace("\\n", "\n").replace("\\t", "\t"));
    pieces.collect::<Vec<_>>().join("\\")
}

/// Writes `{key: json}`, with `Warnings` if there is a warning.
fn answer(key: &str, json: &[u8], warning: Option<String>, out: &mut dyn Write) -> Result<()> {
    let mut tail = Vec::new();
    if let Some(warning) = warning {
        tail.extend_from_slice(b",\"Warnings\":[");
        write_json_string(&warning, &mut tail);
        tail.push(b']');
    }
    Ok([b"{", &json_key(key)[..], json, &tail, b"}\n"].iter().try_for_each(|piece| out.write_all(piece))?)
}

struct Parse {
    layout: Layout,
    dialect: Dialect,
}

register!(node Parse);

impl NodeType for Parse {
    const NAME: &'static str = "flatfile.parse";
    const DESCRIPTION: &'static str = "Turns the text in Document into Rows, a list of objects.";
    type Config = Options;

    fn compile(options: Options) -> Result<Self> {
        let layout = Layout::new(&options)?;
        let mut dialect = match layout.widths {
            Some(_) => Dialect { quote: String::new(), ..Dialect::new("") },
            None => Dialect::new(&layout.column_delimiter),
        };
        if layout.row_delimiter != "\r\n" || dialect.delimiter.contains(['\r', '\n']) {
            dialect.row_end.clone_from(&layout.row_delimiter);
        }
        Ok(Self { layout, dialect })
    }

    fn run(&self, call: &Call<'_>, out: &mut (dyn Write + Send)) -> Result<()> {
        let (text, guard) = document(call, &Path::key("Document"))?;
        let (mut first_row, mut widest, mut warning) = (None::<Vec<String>>, 0, None);
        self.each_row(&text, &guard, |row, values, is_doubtful| {
            first_row.get_or_insert_with(|| values.iter().map(|value| value.to_string()).collect());
            widest = widest.max(values.len());
            if is_doubtful && warning.is_none() {
                warning = Some(format!("row {row}: a quote opens a value and never closes it, so it was kept as text"));
            }
            Ok(())
        })?;
        let first_row = first_row.unwrap_or_default();
        let name = |position: usize| match first_row.get(position) {
            Some(name) if self.layout.has_header && !name.is_empty() => name.clone(),
            _ => format!("Column{}", position + 1),
        };
        let mut names: Vec<String> = (0..widest).map(name).collect();
        make_unique(&mut names, "");
        let keys: Vec<Vec<u8>> = names.iter().map(|name| json_key(name)).collect();
        let (mut rows, mut is_header) = (JsonRows::new(&guard), self.layout.has_header);
        self.each_row(&text, &guard, |_, values, _| {
            if std::mem::take(&mut is_header) {
                return Ok(());
            }
            let padded = values.iter().map(|value| &**value).chain(std::iter::repeat(""));
            rows.push_object(keys.iter().map(Vec::as_slice).zip(padded).take(values.len().max(first_row.len())))
        })?;
        answer("Rows", &rows.finish(), warning, out)
    }
}

impl Parse {
    /// Passes on each row's number, its values, and whether a quote in it was unclosed.
    fn each_row(
        &self,
        text: &str,
        guard: &Guard,
        mut take: impl FnMut(usize, &[Cow<'_, str>], bool) -> Result<()>,
    ) -> Result<()> {
        each_record(&self.dialect, text, guard, |row, record| match &self.layout.widths {
            Some(widths) => take(row, &cut(&record.values[0], widths), false),
            None => take(row, &record.values, record.doubt.is_some()),
        })
    }
}

/// The values of a line without their padding. Text past the last width is one more.
fn cut<'t>(mut line: &'t str, widths: &[usize]) -> Vec<Cow<'t, str>> {
    let mut values = Vec::with_capacity(widths.len());
    for &width in widths {
        let value;
        (value, line) = line.split_at(line.char_indices().nth(width).map_or(line.len(), |(offset, _)| offset));
        values.push(value.trim_matches(' ').into());
    }
    values.extend(Some(line.trim_matches(' ')).filter(|rest| !rest.is_empty()).map(Cow::from));
    values
}

struct Create {
    layout: Layout,
    encoder: Encoder,
}

register!(node Create);

impl NodeType for Create {
    const NAME: &'static str = "flatfile.create";
    const DESCRIPTION: &'static str = "Turns Items, a list of objects, into the text of a Document.";
    type Config = Options;

    fn compile(options: Options) -> Result<Self> {
        let layout = Layout::new(&options)?;
        Ok(Self {
            encoder: Encoder::new(&layout.column_delimiter, &layout.row_delimiter, options.escape_formulas),
            layout,
        })
    }

    fn run(&self, call: &Call<'_>, out: &mut (dyn Write + Send)) -> Result<()> {
        let (items, guard) = list(call, &Path::key("Items"))?;
        let (mut header, mut positions) = (Vec::new(), HashMap::new());
        for (name, _) in items.items().take(1).flat_map(RawJson::members) {
            positions.entry(name).or_insert_with_key(|name| {
                header.push(Cell::text(name.clone()));
                header.len() - 1
            });
        }
        guard.check_columns(header.len())?;
        let (mut text, mut left_out, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        if self.layout.has_header {
            self.write_row(&header, &guard, &mut text).map_err(|error| error.at("the header"))?;
        }
        for (index, item) in items.items().enumerate() {
            check_time(&guard, index)?;
            if item.kind() != JsonKind::Object {
                let message = format!("item {} of Items is {}, not an object", index + 1, item.kind());
                return Err(Error::new(ErrorKind::Input, message));
            }
            let mut cells = vec![Cell::default(); header.len()];
            for (name, value) in item.members() {
                match (positions.get(&name), value.kind()) {
                    (Some(&position), JsonKind::Object) => cells[position] = Cell::text("(object)"),
                    (Some(&position), JsonKind::Array) => cells[position] = Cell::text("(array)"),
                    (Some(&position), _) => cells[position] = Cell::new(value),
                    (None, _) => left_out.extend(seen.insert(name.clone()).then_some(name)),
                }
            }
            self.write_row(&cells, &guard, &mut text).map_err(|error| error.at(format_args!("item {}", index + 1)))?;
        }
        let warning = (!left_out.is_empty())
            .then(|| format!("the first item lacks these properties, so they were left out: {}", list_names(left_out)));
        answer("Document", &json_string(&text), warning, out)
    }
}

impl Create {
    fn write_row(&self, cells: &[Cell<'_>], guard: &Guard, out: &mut Vec<u8>) -> Result<()> {
        match &self.layout.widths {
            _ if cells.is_empty() => {}
            Some(widths) => self.write_padded(cells, widths, guard, out)?,
            None => self.encoder.row(cells.iter().map(Cell::value), out),
        }
        guard.check_unpacked(out.len() as u64)
    }

    fn write_padded(&self, cells: &[Cell<'_>], widths: &[usize], guard: &Guard, out: &mut Vec<u8>) -> Result<()> {
        let refuse = |message: String, hint| Err(Error::new(ErrorKind::Input, message).with_hint(hint));
        if cells.len() > widths.len() {
            let message = format!("there are {} columns and {} widths", cells.len(), widths.len());
            return refuse(message, "give each column a width in ColumnWidths");
        }
        let (start, row_delimiter) = (out.len(), &self.layout.row_delimiter);
        let texts = cells.iter().map(|cell| &*cell.text).chain(std::iter::repeat(""));
        for (column, (&width, text)) in widths.iter().zip(texts).enumerate() {
            let Some(padding) = width.checked_sub(text.chars().count()) else {
                let message = format!("{} is wider than column {}, of width {width}", quote(text), column + 1);
                return refuse(message, "widen the column in ColumnWidths");
            };
            guard.check_unpacked((out.len() + padding) as u64)?;
            out.extend_from_slice(text.as_bytes());
            out.resize(out.len() + padding, b' ');
        }
        let end = out.len();
        out.extend_from_slice(row_delimiter.as_bytes());
        let breaks_line = row_delimiter == "\r\n" && memchr::memchr2(b'\r', b'\n', &out[start..end]).is_some();
        if breaks_line || memchr::memmem::find(&out[start..], row_delimiter.as_bytes()) != Some(end - start) {
            return refuse(
                "a value would end the row".into(),
                "fixed width has no quotes, so change the value or RowDelimiter",
            );
        }
        Ok(())
    }
}
