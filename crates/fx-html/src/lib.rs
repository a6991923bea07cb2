//! HTML and MHTML tables for fx, and the HTML Extract node.
//!
//! Linking this crate registers the formats `html` and `mhtml` and the node `transform.extract.html`.
//!
//! ```
//! let page = "<table><tr><th>Menu</table> <table><tr><th>Part<th>Qty<tr><td>Bolt<td>4</table>";
//! let table = fx_core::Reader::new().with(fx_html::Settings::default().table_index(2)).read(page.as_bytes())?;
//! assert_eq!(table.metadata().columns[1].name, "Qty");
//! # Ok::<(), fx_core::Error>(())
//! ```

mod dom;
mod extract;
mod html;
mod mhtml;
mod settings;
mod table;

pub use html::page_text;
pub use settings::Settings;
