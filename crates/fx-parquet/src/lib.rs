//! The Parquet reader and writer of fx.
