//! Turns whatever file arrives into typed rows, and reports every decision.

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
