//! Spreadsheets for fx: xlsx, xlsb, xls, ods and XML Spreadsheet 2003, and the xlsx writer.
//!
//! Linking this crate registers the formats. Each finds its sheets and pushes the cells as they are
//! stored. What they share is written once: the choice of sheets ([`Settings`]), and the number
//! formats that tell a date from an amount.

mod binary;
mod catalog;
mod compound;
mod encryption;
mod number_format;
mod ods;
mod one_stream;
mod package;
mod settings;
mod sheets;
mod spreadsheetml;
mod writer;
mod xls;
mod xlsb;
mod xlsx;

pub use settings::{Settings, SheetSelection};
