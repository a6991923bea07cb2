//! What to read from a database.

use fx_core::plugin::register;
use fx_core::{Config, Error, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What to read from a SQLite database.
///
/// ```
/// let open_alarms = fx_sqlite::Settings::default().query("SELECT * FROM alarms WHERE cleared IS NULL");
/// let reader = fx_core::Reader::new().with(open_alarms);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Settings {
    /// The table or view to read. Unset, fx reads the database's only table.
    pub sqlite_table: Option<String>,
    /// One read-only SELECT to read in place of a table. The row bounds become its LIMIT.
    pub sqlite_query: Option<String>,
}

impl Settings {
    /// Reads the table or view of this name.
    #[must_use]
    pub fn table(self, name: impl Into<String>) -> Self {
        Self { sqlite_table: Some(name.into()), ..self }
    }

    /// Reads the rows of one `SELECT`.
    #[must_use]
    pub fn query(self, sql: impl Into<String>) -> Self {
        Self { sqlite_query: Some(sql.into()), ..self }
    }

    /// A form saves a field that was left blank as empty text.
    pub(crate) fn given_table(&self) -> Option<&str> {
        self.sqlite_table.as_deref().filter(|name| !name.is_empty())
    }

    pub(crate) fn given_query(&self) -> Option<&str> {
        self.sqlite_query.as_deref().filter(|sql| !sql.trim().is_empty())
    }
}

impl fx_core::plugin::Settings for Settings {
    const TOPIC: &'static str = "SQLite";

    fn check(&self, _: &Config) -> Result<()> {
        if self.given_table().is_some() && self.given_query().is_some() {
            return Err(Error::config("sqliteTable and sqliteQuery are both set").with_hint("remove one of the two"));
        }
        Ok(())
    }
}

register!(settings Settings);
