//! Counts what a file's pages unpack to, against the limit on unpacked content.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use fx_core::Result;
use fx_core::plugin::Guard;

/// The count for a whole file. A row group that is scanned again counts once.
pub struct FileMeter {
    guard: Guard,
    total: AtomicU64,
    /// The most that any one scan of each row group has used.
    groups: Vec<AtomicU64>,
}

/// The count for one scan of one row group.
pub struct Meter {
    file: Arc<FileMeter>,
    group: usize,
    used: AtomicU64,
}

impl FileMeter {
    pub fn new(guard: &Guard, groups: usize) -> Arc<Self> {
        let groups = (0..groups).map(|_| AtomicU64::new(0)).collect();
        Arc::new(Self { guard: guard.clone(), total: AtomicU64::new(0), groups })
    }

    pub fn scan(self: &Arc<Self>, group: usize) -> Meter {
        Meter { file: self.clone(), group, used: AtomicU64::new(0) }
    }
}

impl Meter {
    /// Asks for `bytes` before they are allocated.
    pub fn charge(&self, bytes: u64) -> Result<()> {
        let FileMeter { guard, total, groups } = &*self.file;
        guard.check_time()?;
        guard.check_unpacked(bytes)?;
        let used = self.used.fetch_add(bytes, Relaxed) + bytes;
        let growth = used.saturating_sub(groups[self.group].fetch_max(used, Relaxed));
        guard.check_unpacked(total.fetch_add(growth, Relaxed) + growth)
    }
}
