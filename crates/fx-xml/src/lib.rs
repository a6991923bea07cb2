//! XML for fx: repeated elements as records, and the `XmlProcessor` node.
//!
//! Linking the crate registers both. The format's one setting, `recordPath`, is
//! [`RecordSettings`](fx_core::plugin::RecordSettings).
//!
//! A document is read twice. The survey checks it and draws its outline: every path of elements
//! and attributes, with counts. The record and its columns are chosen from that outline, so they
//! follow from the whole document. Then the parts are scanned for values, in parallel.

mod choice;
mod columns;
mod entities;
mod format;
mod json;
mod node;
mod outline;
mod records;
mod survey;
