//! The one way in which a command writes a file: never over one of another kind, and whole or not at all.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;

use crate::api::Model;

/// So many bytes of a file tell its kind.
const OPENING: u64 = 4096;

/// Whether a file may be replaced, given its path at the end of any links, and the text that it starts with.
pub(super) type IsSameKind<'a> = &'a dyn Fn(&Path, &str) -> bool;

pub(super) enum Destination<'a> {
    /// A pipe or a device, which holds nothing to lose.
    Stream(File),
    File(PathBuf, IsSameKind<'a>),
}

impl<'a> Destination<'a> {
    /// Fails if the file could not be written now. It changes no file.
    pub(super) fn new(path: &Path, is_same_kind: IsSameKind<'a>) -> io::Result<Self> {
        match fs::metadata(path) {
            Ok(found) if !found.is_file() => return File::options().write(true).open(path).map(Self::Stream),
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
            _ => {}
        }
        // `metadata` has refused a cycle of links.
        let mut path = path.to_owned();
        while let Ok(target) = fs::read_link(&path) {
            path = path.with_file_name(target);
        }
        Draft::new(&path, is_same_kind)?;
        Ok(Self::File(path, is_same_kind))
    }

    pub(super) fn write(self, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        let mut file = self.open()?;
        fill(&mut file).and_then(|()| file.finish())
    }

    pub(super) fn open(self) -> io::Result<OpenFile> {
        Ok(match self {
            Self::Stream(stream) => OpenFile::Stream(stream),
            Self::File(path, is_same_kind) => OpenFile::Draft(Draft::new(&path, is_same_kind)?, path),
        })
    }
}

/// Gives the reason why a result must not go to this path.
pub(super) fn refuse_clash(path: &Path, model: &Model) -> Result<(), &'static str> {
    // Handles see through links. Only plain files are opened, since a named pipe would wait for a writer.
    let handle = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok()).flatten();
    let own = handle(path);
    let is_own = |other: Option<Handle>| own.is_some() && other == own;
    if path == Path::new("-") || is_own(Handle::stdout().ok()) {
        Err("standard output is for the results")
    } else if is_own(Handle::stderr().ok()) {
        Err("standard error is for the messages")
    } else if model.paths().map(handle).chain([Handle::stdin().ok()]).any(is_own) {
        Err("it would replace a model or its data")
    } else {
        Ok(())
    }
}

pub(super) enum OpenFile {
    Stream(File),
    /// With the path that it is to have.
    Draft(Draft, PathBuf),
}

impl OpenFile {
    pub(super) fn finish(self) -> io::Result<()> {
        let Self::Draft(draft, path) = self else { return Ok(()) };
        draft.file.sync_all().and_then(|()| fs::rename(&draft.path, path))
    }
}

impl Write for OpenFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let (Self::Stream(file) | Self::Draft(Draft { file, .. }, _)) = self;
        file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A new file beside the one that it is to replace. It is removed unless it has been renamed.
pub(super) struct Draft {
    path: PathBuf,
    file: File,
}

impl Draft {
    fn new(target: &Path, is_same_kind: IsSameKind<'_>) -> io::Result<Self> {
        let permissions = check_replaceable(target, is_same_kind)?;
        let path = target.with_file_name(format!(".cspc-{:016x}.tmp", unique_number()));
        let draft = Self { file: File::create_new(&path)?, path };
        permissions.map_or(Ok(()), |permissions| draft.file.set_permissions(permissions))?;
        Ok(draft)
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

/// A process id would not do, as machines and containers may share a folder.
fn unique_number() -> u64 {
    std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), ())
}

/// Gives the permissions of the file, if there is one.
fn check_replaceable(path: &Path, is_same_kind: IsSameKind<'_>) -> io::Result<Option<fs::Permissions>> {
    // It is opened for writing too, since renaming would replace a read-only file.
    let file = match File::options().read(true).write(true).open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        opened => opened?,
    };
    let mut opening = Vec::new();
    (&file).take(OPENING).read_to_end(&mut opening)?;
    if !opening.is_empty() && !is_same_kind(path, &String::from_utf8_lossy(&opening)) {
        return Err(io::Error::other("it would replace a file of another kind"));
    }
    Ok(Some(file.metadata()?.permissions()))
}

#[cfg(test)]
mod tests {
    use std::{fs, io};

    use super::Destination;

    #[test]
    fn a_failed_write_leaves_the_folder_as_it_was() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("page.html");
        fs::write(&path, "earlier").unwrap();
        let destination = Destination::new(&path, &|_, _| true).unwrap();
        let written = destination.write(|out| out.write_all(b"half").and(Err(io::Error::other("full"))));
        assert_eq!(written.unwrap_err().to_string(), "full");
        assert_eq!(fs::read_to_string(&path).unwrap(), "earlier");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn a_file_that_appears_meanwhile_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("notes");
        let destination = Destination::new(&path, &|_, _| false).unwrap();
        fs::write(&path, "saved during the search").unwrap();
        assert!(destination.write(|out| out.write_all(b"page")).is_err());
        assert_eq!(fs::read_to_string(&path).unwrap(), "saved during the search");
    }
}
