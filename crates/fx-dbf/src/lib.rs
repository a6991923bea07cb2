//! dBASE `.dbf` tables for fx. Linking this crate registers the format `dbf`.

mod code_page;
mod header;
mod table;

use fx_core::Result;
use fx_core::plugin::{self, Format, FormatInfo, Probe, Settings as _, Source, Strength, Table, register};

/// How to read a dBASE table.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    /// Also read the records that are marked as deleted. A column `_deleted` tells them apart.
    pub dbf_include_deleted: bool,
}

impl plugin::Settings for Settings {
    const TOPIC: &'static str = "dBASE";
}

struct Dbf;

impl Format for Dbf {
    fn info(&self) -> FormatInfo {
        let topics = &[Settings::TOPIC, plugin::TextSettings::TOPIC];
        FormatInfo { id: "dbf", description: "a dBASE table", family: "dbf", extensions: &["dbf"], rank: 50, topics }
    }

    fn probe(&self, source: &Source) -> Probe {
        header::Header::parse(source.head()).map_or(Probe::No, |_| Probe::Match(Strength::Structure))
    }

    fn open(&self, source: &Source) -> Result<Vec<Box<dyn Table>>> {
        Ok(vec![Box::new(table::DbfTable::open(source)?)])
    }
}

register!(format Dbf);
register!(settings Settings);
