//! The workbook formats and the xlsx writer, through the public API.

mod calamine_agrees;
mod encryption;
mod ods;
mod samples;
mod sheets;
mod spreadsheetml;
mod support;
mod writer;
mod xls;
mod xlsb;
mod xlsx;

use fx_excel as _;
