//! Read-only SQLite snapshots for fx.
