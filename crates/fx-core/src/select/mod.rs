//! Which columns and rows are delivered.

pub(crate) mod columns;
pub(crate) mod filter;
mod pattern;
