//! Which table of a page to read.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Which table of an HTML page or MHTML archive to read.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Settings {
    /// The table to read, counted from 1 in the order of the page. 0 reads the largest.
    pub table_index: usize,
    /// Read every table that has the header of the chosen one, in order.
    pub join_tables: bool,
    /// Read the rows, cells and text that the page hides with `display: none`.
    pub include_hidden: bool,
}

impl Settings {
    /// Sets [`table_index`](field@Self::table_index).
    #[must_use]
    pub fn table_index(self, table_index: usize) -> Self {
        Self { table_index, ..self }
    }

    /// Sets [`join_tables`](field@Self::join_tables).
    #[must_use]
    pub fn join_tables(self, join_tables: bool) -> Self {
        Self { join_tables, ..self }
    }

    /// Sets [`include_hidden`](field@Self::include_hidden).
    #[must_use]
    pub fn include_hidden(self, include_hidden: bool) -> Self {
        Self { include_hidden, ..self }
    }
}

impl fx_core::plugin::Settings for Settings {
    const TOPIC: &'static str = "HTML";
}

fx_core::register!(settings Settings);
