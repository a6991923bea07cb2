//! From the scanned tables to the caller: batches, writers and serde.

#[cfg(feature = "arrow-ipc")]
mod arrow;
pub(crate) mod batch;
pub(crate) mod dataset;
mod deserialize;
pub(crate) mod emit;
pub(crate) mod json;
pub(crate) mod parts;
pub(crate) mod picks;
mod pin;
