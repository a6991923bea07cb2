//! The standard streams as files, and telling whether two names are one file.

pub use platform::{FileId, duplicate};

#[cfg(unix)]
mod platform {
    use std::fs::{self, File, Metadata};
    use std::io;
    use std::os::fd::AsFd;
    use std::os::unix::fs::MetadataExt;
    use std::path::Path;

    /// A regular file, whichever link or descriptor leads to it.
    #[derive(Clone, PartialEq, Eq)]
    pub struct FileId(u64, u64);

    impl FileId {
        /// `None` if there is no regular file at `path`.
        pub fn of_path(path: &Path) -> Option<Self> {
            Self::of(&fs::metadata(path).ok()?)
        }

        /// `None` unless the stream is redirected to a regular file.
        pub fn of_stream(stream: &impl AsFd) -> Option<Self> {
            Self::of(&duplicate(stream).ok()?.metadata().ok()?)
        }

        fn of(stat: &Metadata) -> Option<Self> {
            stat.is_file().then(|| Self(stat.dev(), stat.ino()))
        }
    }

    /// A standard stream as a plain file.
    pub fn duplicate(stream: &impl AsFd) -> io::Result<File> {
        Ok(stream.as_fd().try_clone_to_owned()?.into())
    }
}

#[cfg(windows)]
mod platform {
    use std::fs::File;
    use std::io;
    use std::os::windows::io::AsHandle;
    use std::path::{Path, PathBuf};

    /// A regular file, by its resolved path. A hard link escapes this, and is left whole by a replacement.
    #[derive(Clone, PartialEq, Eq)]
    pub struct FileId(PathBuf);

    impl FileId {
        /// `None` if there is no regular file at `path`.
        pub fn of_path(path: &Path) -> Option<Self> {
            path.canonicalize().ok().filter(|path| path.is_file()).map(Self)
        }

        /// A stream has no path to compare.
        pub fn of_stream(_: &impl AsHandle) -> Option<Self> {
            None
        }
    }

    /// A standard stream as a plain file.
    pub fn duplicate(stream: &impl AsHandle) -> io::Result<File> {
        Ok(stream.as_handle().try_clone_to_owned()?.into())
    }
}
