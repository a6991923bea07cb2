//! Replacing a file as a whole: write a draft beside it, then rename the draft over it.
//!
//! The draft's path lives in a static, so that a signal or the time limit can remove it from another
//! thread. Its lock is held while the draft is made, renamed or removed, so neither can come between.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::TempPath;

static DRAFT_PATH: Mutex<Option<TempPath>> = Mutex::new(None);

/// A file being written. Dropping it removes it.
pub struct Draft(File);

impl Draft {
    /// An empty draft in the folder of `path`, with the permissions that `path` has or would get.
    pub fn beside(path: &Path) -> io::Result<Self> {
        #[cfg(unix)]
        signals::abandon_on_termination()?;
        let old = fs::metadata(path).ok();
        let mut options = File::options();
        options.write(true).create_new(true);
        #[cfg(unix)]
        if old.is_some() {
            // Private until it has the old file's permissions.
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        }
        let draft = {
            let mut held = draft_path();
            let folder = path.parent().unwrap_or(path);
            let (file, path) =
                tempfile::Builder::new().prefix(".fx-").make_in(folder, |path| options.open(path))?.into_parts();
            *held = Some(path);
            Self(file)
        };
        if let Some(old) = old {
            #[cfg(unix)]
            keep_owner(&draft.0, &old);
            draft.0.set_permissions(old.permissions())?;
        }
        Ok(draft)
    }

    /// The file to write to.
    pub fn file(&self) -> &File {
        &self.0
    }

    /// Puts the draft in the place of `path`.
    pub fn commit(self, path: &Path) -> io::Result<()> {
        let mut held = draft_path();
        held.take().ok_or(io::ErrorKind::Interrupted)?.persist(path).map_err(|failure| failure.error)
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        draft_path().take();
    }
}

/// Removes the draft, if there is one, and runs `exit` before any other can be made or committed.
pub fn abandon(exit: impl FnOnce()) {
    let mut held = draft_path();
    held.take();
    exit();
}

/// The path that writing to `path` would create or change: links are followed, dangling ones too.
pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    /// As many as Linux follows.
    const MAX_LINKS: usize = 40;
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let Ok(target) = fs::read_link(&path) else { break };
        path.pop();
        path.push(target);
    }
    // A missing folder is reported now, and not after a long read.
    path.parent().map(fs::metadata).transpose()?;
    Ok(path)
}

fn draft_path() -> MutexGuard<'static, Option<TempPath>> {
    DRAFT_PATH.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Only root may give a file away, and others may keep only a group that they are in. What is refused stays ours.
#[cfg(unix)]
fn keep_owner(file: &File, old: &fs::Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    let _ = fchown(file, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(file, None, Some(old.gid())));
}

#[cfg(unix)]
mod signals {
    use std::{io, mem, ptr, thread};

    use libc::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ, c_int};
    use signal_hook::iterator::Signals;
    use signal_hook::low_level::emulate_default_handler;

    /// Makes a terminating signal remove the draft before it ends the process in the usual way.
    pub fn abandon_on_termination() -> io::Result<()> {
        let terminating = [SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXFSZ];
        let mut signals = Signals::new(terminating.into_iter().filter(|&signal| !is_ignored(signal)))?;
        thread::Builder::new().spawn(move || {
            // Past the file size limit the write itself fails, which is reported like a full disk.
            if let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ) {
                super::abandon(|| drop(emulate_default_handler(signal)));
            }
        })?;
        Ok(())
    }

    /// A signal that our parent ignores for us, as `nohup` does, must stay ignored.
    #[allow(unsafe_code)]
    fn is_ignored(signal: c_int) -> bool {
        // SAFETY: all zeros is a valid `sigaction`, and with a null new action the call only writes to it.
        unsafe {
            let mut action: libc::sigaction = mem::zeroed();
            libc::sigaction(signal, ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
        }
    }
}
