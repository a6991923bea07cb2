//! Writing finished rows.

use std::io::Write;

use crate::{Dataset, Result};

/// One output format.
pub trait Writer: Sync {
    /// Its names.
    fn info(&self) -> WriterInfo;

    /// Writes all rows. [`Dataset::encode`] runs the costly half on every core and the writing in order.
    fn write(&self, dataset: &Dataset, out: &mut (dyn Write + Send)) -> Result<()>;
}

inventory::collect!(&'static dyn Writer);

/// Every registered writer, by id.
pub fn writers() -> Vec<&'static dyn Writer> {
    let mut writers: Vec<_> = inventory::iter::<&dyn Writer>.into_iter().copied().collect();
    writers.sort_by_key(|writer| writer.info().id);
    writers
}

/// What the registry knows about a writer.
#[derive(Clone, Copy, Debug)]
pub struct WriterInfo {
    /// The name that `--to` and [`Dataset::write`] take.
    pub id: &'static str,
    /// The output in words.
    pub description: &'static str,
    /// The file name endings, without the dot, that choose it.
    pub extensions: &'static [&'static str],
    /// Whether its output is unfit for a terminal.
    pub is_binary: bool,
}
