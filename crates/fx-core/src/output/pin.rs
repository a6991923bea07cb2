//! A config that freezes the decisions of one read.

use crate::settings::{ColumnType, SetType, ValueSettings};
use crate::{ColumnKind, Config, Dataset};

impl Dataset {
    /// A config under which the next file of a feed is read as this one was, or fails with what drifted.
    ///
    /// It holds the given settings, the format and each decision, every column as required with its
    /// type, and `strict`. The header's row stays open, since the titles above it come and go.
    pub fn pinned_config(&self) -> Config {
        let mut config = self.config().clone();
        config.set("format", self.family);
        for decision in self.metadata().source.decisions.iter().filter(|decision| decision.setting != "startRow") {
            config.set(&decision.setting, &decision.value);
        }
        let given = config.get::<ValueSettings>();
        let columns = || self.emitter.joined.columns.iter().filter(|column| column.is_used);
        let types = columns().filter_map(|column| {
            if let Some(entry) = column.set_entry {
                return Some(ColumnType { column: column.name.as_str().into(), ..given.column_types[entry].clone() });
            }
            let kind = match column.contents.kind() {
                // As set text, an error cell would show its literal in place of null.
                ColumnKind::Text
                    if self
                        .metadata()
                        .problems
                        .iter()
                        .any(|problem| problem.column == column.name && problem.value.starts_with('#')) =>
                {
                    return None;
                }
                ColumnKind::Text => SetType::Text,
                ColumnKind::Number => SetType::Number,
                ColumnKind::Boolean => SetType::Boolean,
                ColumnKind::Date => SetType::Date,
                ColumnKind::DateTime => SetType::DateTime,
                ColumnKind::Time => SetType::Time,
                ColumnKind::Duration | ColumnKind::Mixed | ColumnKind::Empty => return None,
            };
            Some(ColumnType::new(&column.name, kind))
        });
        config.set("strict", true);
        config.set("requiredColumns", columns().map(|column| &column.name).collect::<Vec<_>>());
        config.set("columnTypes", types.collect::<Vec<_>>());
        config
    }
}
