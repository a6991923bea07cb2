//! One file through its first pass: its format, and the scan of each table that the format opens.

use std::sync::Arc;

use super::table::ReadTable;
use super::{Context, detect};
use crate::error::{contain_panic, list_names, quote};
use crate::plugin::{Format, Source};
use crate::{Input, Result, header, text};

pub(super) struct ReadFile {
    pub source: Source,
    pub format: &'static dyn Format,
    /// The value of `_file`.
    pub label: String,
    /// What it was packed in, outermost first.
    pub wrappers: Vec<&'static str>,
    pub has_many_tables: bool,
}

impl ReadFile {
    /// Scans at most `cap` data rows of the `number`th file of a read.
    ///
    /// A large text that starts as UTF-8 is taken to be that, since the scan validates each part
    /// anyway. If the scan fails or leaves bytes unseen they are checked, and a bad one means one new start.
    pub fn scan(
        context: &Arc<Context>,
        input: Input,
        label: &str,
        number: usize,
        cap: Option<u64>,
    ) -> Result<(Self, Vec<ReadTable>)> {
        let (source, wrappers) = detect::unwrap(input, context)?;
        let format = detect::choose(&source)?;
        let mut file =
            Self { source: source.again(true), format, label: label.to_owned(), wrappers, has_many_tables: false };
        let mut tables = file.scan_tables(number, cap);
        let validated = tables.iter().flatten().map(|table| table.scanned.validated_bytes).max();
        if text::was_wrongly_trusted(&file.source, validated)? {
            drop(tables);
            file.source = source.again(false);
            tables = file.scan_tables(number, cap);
        }
        Ok((file, tables?))
    }

    fn scan_tables(&mut self, number: usize, mut cap: Option<u64>) -> Result<Vec<ReadTable>> {
        let source = &self.source;
        let opened = contain_panic(|| self.format.open(source))?;
        self.has_many_tables = opened.len() > 1;
        let (mut tables, mut headless) = (Vec::new(), Vec::new());
        for table in opened {
            let sheet = table.info().sheet;
            match ReadTable::scan(table, source, (number, &self.label), cap)? {
                Some(table) => {
                    cap = cap.map(|left| left.saturating_sub(table.total_rows()));
                    tables.push(table);
                }
                None => headless.extend(sheet),
            }
        }
        if tables.is_empty() {
            let error = header::missing(source);
            return Err(if let [sheet] = &headless[..] {
                error.at(format_args!("sheet {}", quote(sheet)))
            } else {
                error
            });
        }
        if !headless.is_empty() && source.plan().header.search_text().is_some() {
            let sheets = list_names(headless);
            source
                .report()
                .warn(format!("No row holds headerSearchText in the sheets {sheets}, so they were left out."));
        }
        Ok(tables)
    }
}
