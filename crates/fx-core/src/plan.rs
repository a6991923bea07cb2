//! A config as it will run: validated, with its patterns compiled and its zone resolved.

use crate::limits::Limits;
use crate::names::make_unique;
use crate::plugin::WantedRows;
use crate::select::columns::Resolver;
use crate::select::filter::Filter;
use crate::settings::{ColumnMode, ColumnSettings, FileSettings, FilterSettings, HeaderSettings, RowSettings};
use crate::typing::Typing;
use crate::{Config, Result};

pub(crate) struct Plan {
    pub config: Config,
    pub file: FileSettings,
    pub rows: RowSettings,
    pub header: HeaderSettings,
    pub columns: ColumnSettings,
    pub filter: Filter,
    pub typing: Typing,
}

impl Plan {
    pub fn new(config: &Config) -> Result<Self> {
        config.validate()?;
        let filter = Filter::new(config.get::<FilterSettings>().filter_groups)?;
        Ok(Self {
            typing: Typing::new(config.get(), !filter.is_empty())?,
            filter,
            file: config.get(),
            rows: config.get(),
            header: config.get(),
            columns: config.get(),
            config: config.clone(),
        })
    }

    pub fn wanted_rows(&self, limits: &Limits) -> WantedRows {
        let rows = &self.rows;
        let drops_rows_later = rows.skip_empty_rows || rows.skip_footer_rows > 0 || !self.filter.is_empty();
        let given = |bound: u64| Some(bound).filter(|&bound| bound > 0);
        WantedRows {
            start_row: rows.start_row,
            end_row: given(rows.end_row),
            max_rows: given(rows.max_rows).filter(|_| !drops_rows_later),
            cap: given(limits.row_cap),
        }
    }

    pub fn wanted_columns(&self, names: &[String]) -> Vec<bool> {
        let mut names = names.to_vec();
        make_unique(&mut names, "_");
        let mut resolver = Resolver::new(names.iter().map(String::as_str).enumerate());
        let mut wanted = vec![false; names.len()];
        let chosen = resolver.choose(&self.columns).into_iter().map(|(column, _)| column);
        for column in chosen.chain(self.filter.columns().filter_map(|reference| resolver.resolve(reference))) {
            wanted[column] = true;
        }
        wanted
    }

    /// The settings about columns that `columnMode` has no use for, with the reason.
    pub fn unused_column_settings(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        let ColumnSettings { column_mode, columns, start_column, end_column, .. } = &self.columns;
        let is_all = *column_mode == ColumnMode::All;
        let is_given = |bound| crate::settings::ColumnRef::given(bound).is_some_and(|bound| bound.0 != "0");
        let settings = [
            ("columns", is_all && !columns.is_empty(), "columnMode is all"),
            ("startColumn", !is_all && is_given(start_column), "only columnMode all has bounds"),
            ("endColumn", !is_all && is_given(end_column), "only columnMode all has bounds"),
        ];
        settings.into_iter().filter(|(_, is_unused, _)| *is_unused).map(|(setting, _, reason)| (setting, reason))
    }
}
