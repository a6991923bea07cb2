//! JSON and NDJSON records for fx.
