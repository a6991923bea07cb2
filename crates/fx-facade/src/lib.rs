//! Turns whatever file arrives into typed rows, and reports every decision.
//!
//! [`read`] takes a path or bytes in any format and needs no settings:
//!
//! ```
//! # #[cfg(feature = "csv")] {
//! use fx_facade as fx;
//!
//! #[derive(serde::Deserialize)]
//! struct Line {
//!     part: String,
//!     kg: f64,
//! }
//!
//! let dataset = fx::read("Stock list\n\npart;kg\n00417;1.250,5\n00982;3,25\n".as_bytes())?;
//! assert_eq!(dataset.metadata().source.header_row, Some(3));
//!
//! let lines: Vec<Line> = dataset.deserialize()?;
//! assert_eq!((lines[0].part.as_str(), lines[0].kg), ("00417", 1250.5));
//! # }
//! # Ok::<(), fx_facade::Error>(())
//! ```
//!
//! A [`Reader`] holds settings and [`Limits`], for any number of files and threads. The [`Dataset`]
//! that it returns gives its rows as Arrow batches, as JSON, as your own type or through a writer,
//! and its [`Metadata`] has every decision, count and warning.
//!
//! ```
//! # #[cfg(feature = "csv")] {
//! use fx_facade as fx;
//!
//! let reader = fx::Reader::new().skip_footer_rows(1).with(fx::csv::Settings::default().delimiter('|'));
//! let dataset = reader.read("Part|Qty\nBolt|4\nNut|12\nTotal|16\n".as_bytes())?;
//! for batch in dataset.batches() {
//!     assert_eq!(batch?.num_rows(), 2);
//! }
//!
//! let mut ndjson = Vec::new();
//! dataset.write("ndjson", &mut ndjson)?;
//! assert!(ndjson.starts_with(br#"{"Part":"Bolt","Qty":4}"#));
//! # }
//! # Ok::<(), fx_facade::Error>(())
//! ```
//!
//! Any bytes give rows or an [`Error`], which has a kind to act on, a message and a hint:
//!
//! ```
//! let error = fx_facade::read(&b"%PDF-1.7\n\0"[..]).unwrap_err();
//! assert_eq!(error.kind(), fx_facade::ErrorKind::NotATable);
//! ```
//!
//! [`node`] runs pipeline nodes, and [`plugin`] is the seam for a format of your own.
//!
//! # Cargo features
//!
//! All are on by default. A file whose feature is off is refused with the name of that feature.
//!
//! | feature | adds |
//! |---|---|
//! | `csv` | delimited and fixed-width text, the CSV writer, the CSV and flat-file nodes |
//! | `excel` | xlsx, xlsb, xls, ods and XML Spreadsheet 2003, the xlsx writer |
//! | `html` | tables in HTML and MHTML, the HTML Extract node |
//! | `json` | JSON and NDJSON |
//! | `parquet` | the Parquet reader and writer |
//! | `sqlite` | SQLite, whose engine is compiled from C |
//! | `xml` | XML records, the XML node |
//! | `arrow-ipc` | the writer of Arrow IPC streams |
//! | `parquet-codecs` | Parquet's heavier compression codecs |
//! | `regex` | the filter operator `matches` |
//! | `time-zones` | the IANA database, for `sourceTimeZone` |

mod missing;

/// The Rust examples of the manual run as tests.
#[cfg(all(doctest, feature = "csv"))]
#[doc = include_str!("../../../README.md")]
#[doc = include_str!("../../../docs/library.md")]
struct Manual;

pub use fx_core::*;
#[cfg(feature = "csv")]
pub use fx_csv as csv;
#[cfg(feature = "excel")]
pub use fx_excel as excel;
#[cfg(feature = "html")]
pub use fx_html as html;
#[cfg(feature = "json")]
pub use fx_json as json;
#[cfg(feature = "parquet")]
pub use fx_parquet as parquet;
#[cfg(feature = "sqlite")]
pub use fx_sqlite as sqlite;
#[cfg(feature = "xml")]
pub use fx_xml as xml;
pub use missing::missing_features;
