//! Locking that outlives a contained panic.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A panic under one of our locks ends the read with an error, so poison adds nothing.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
