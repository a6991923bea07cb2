//! A ceiling on SQLite's memory while fx runs SQL.
//!
//! One row of `randomblob` calls, or one endless sort, takes all memory between two looks at the
//! progress handler. Only SQLite's heap limit stops that, and there is one for the whole process.
//! So it is set on top of what is in use, and put back when the last of fx's reads ends.

use std::sync::{Mutex, PoisonError};

use rusqlite::ffi;

struct Shared {
    /// The sum of the allowances in force.
    allowed: i64,
    /// SQLite's use of memory, and the host program's hard and soft limits, before the first of them.
    in_use: i64,
    own_limits: (i64, i64),
}

static SHARED: Mutex<Shared> = Mutex::new(Shared { allowed: 0, in_use: 0, own_limits: (0, 0) });

/// SQLite may take this many more bytes until it is dropped.
pub struct HeapAllowance(i64);

impl HeapAllowance {
    pub fn new(bytes: u64) -> Self {
        let bytes = bytes.clamp(1, 1 << 46) as i64;
        adjust(bytes);
        Self(bytes)
    }
}

impl Drop for HeapAllowance {
    fn drop(&mut self) {
        adjust(-self.0);
    }
}

#[allow(unsafe_code)]
fn adjust(change: i64) {
    let mut shared = SHARED.lock().unwrap_or_else(PoisonError::into_inner);
    if shared.allowed == 0 {
        // SAFETY: these take no pointers and do their own locking. A negative limit only asks.
        unsafe {
            shared.own_limits = (ffi::sqlite3_hard_heap_limit64(-1), ffi::sqlite3_soft_heap_limit64(-1));
            shared.in_use = ffi::sqlite3_memory_used();
        }
    }
    shared.allowed += change;
    let (own_hard, soft) = shared.own_limits;
    // 0 is no limit. A host that has set one keeps it.
    let hard = if shared.allowed == 0 || own_hard > 0 { own_hard } else { shared.in_use + shared.allowed };
    // SAFETY: as above. Setting the hard limit moves the soft one, so that is set again.
    unsafe {
        ffi::sqlite3_hard_heap_limit64(hard);
        ffi::sqlite3_soft_heap_limit64(soft);
    }
}
