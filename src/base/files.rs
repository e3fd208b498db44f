//! The one way from a path to its bytes.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::panic::RefUnwindSafe;
use std::path::{Path, PathBuf};

pub(super) const SIZE_LIMIT: u64 = 256 << 20;

/// Where the files of a model and its data come from, in place of the disk.
pub trait Files: Debug + Send + Sync + RefUnwindSafe {
    /// The whole of a file, not yet decoded.
    ///
    /// # Errors
    /// One of the kind `NotFound` if there is no such file.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// Whether there is such a file.
    fn exists(&self, path: &Path) -> bool {
        self.read(path).is_ok()
    }

    /// What is the same for all paths that lead to one file.
    fn identity(&self, path: &Path) -> PathBuf {
        path.to_owned()
    }
}

#[derive(Debug)]
pub(super) struct Disk;

impl Files for Disk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        if path.is_dir() {
            return Err(ErrorKind::IsADirectory.into());
        }
        let file = File::open(path)?;
        if file.metadata()?.len() > SIZE_LIMIT {
            return Err(ErrorKind::FileTooLarge.into());
        }
        read_past(file, SIZE_LIMIT)
    }

    fn exists(&self, path: &Path) -> bool {
        path.is_file()
    }

    fn identity(&self, path: &Path) -> PathBuf {
        path.canonicalize().unwrap_or_else(|_| path.to_owned())
    }
}

/// Files that are held in memory, such as an editor's unsaved texts. By default there are no others.
#[derive(Clone, Debug, Default)]
pub struct MemoryFiles {
    held: BTreeMap<PathBuf, std::sync::Arc<[u8]>>,
    has_disk: bool,
}

impl MemoryFiles {
    /// Any file that is not held is read from the disk.
    pub fn over_disk() -> Self {
        Self { has_disk: true, ..Self::default() }
    }

    /// Holds a file, in place of any other with that path.
    pub fn insert(&mut self, path: impl Into<PathBuf>, bytes: impl Into<Vec<u8>>) {
        self.held.insert(path.into(), bytes.into().into());
    }

    /// Lets go of a file.
    pub fn remove(&mut self, path: &Path) {
        self.held.remove(path);
    }
}

impl Files for MemoryFiles {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        match self.held.get(path) {
            Some(bytes) => Ok(bytes.to_vec()),
            None if self.has_disk => Disk.read(path),
            None => Err(ErrorKind::NotFound.into()),
        }
    }

    fn exists(&self, path: &Path) -> bool {
        self.held.contains_key(path) || (self.has_disk && Disk.exists(path))
    }

    fn identity(&self, path: &Path) -> PathBuf {
        if self.has_disk { Disk.identity(path) } else { path.to_owned() }
    }
}

/// Stops one byte after the limit, since a stream may never end.
pub(super) fn read_past(stream: impl Read, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    stream.take(limit + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
