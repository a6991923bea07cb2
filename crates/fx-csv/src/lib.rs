//! Delimited and fixed-width text for fx: the readers, the CSV writer and the flat-file nodes.
//!
//! Linking the crate registers all of them. It exports only their settings, and [`upgrade`].
//!
//! ```
//! let settings = fx_csv::Settings::default().delimiter('~');
//! let table = fx_core::Reader::new().with(settings).read(&b"Part~Qty\nBolt~4\n"[..])?;
//! assert_eq!(table.metadata().returned_rows, 1);
//! # Ok::<(), fx_core::Error>(())
//! ```

mod armour;
mod delimited;
mod detect;
mod fixed;
mod framed;
mod lines;
mod marks;
mod nodes;
mod parse;
mod settings;
mod upgrade;
mod write;

pub use settings::{Escape, FixedWidthSettings, LineSettings, Settings, WidthUnit, WriteSettings};
pub use upgrade::{Upgraded, upgrade};
