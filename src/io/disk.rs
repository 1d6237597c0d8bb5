//! What every writer needs of the file system.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use tempfile::{Builder, TempPath};

use crate::error::{Error, Kind, Result, fail, named, verbatim};

/// A file that is being written beside the one that it will replace. Dropping it deletes it.
pub struct Passing {
    path: TempPath,
    file: PathBuf,
}

impl Passing {
    /// An empty file, whose name has this `ending`.
    pub fn beside(file: &Path, ending: &str) -> Result<Self> {
        let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        // The library's own way would make a file that only its owner can read.
        let create = |path: &Path| File::create_new(path);
        match Builder::new().prefix("tui-partial-").suffix(ending).rand_bytes(10).make_in(folder, create) {
            Ok(made) => Ok(Self { path: made.into_temp_path(), file: file.into() }),
            Err(cause) => fail!(
                File,
                "cannot write {}: {}. Check that its folder is there, and is yours.",
                named(file),
                verbatim(&cause.to_string())
            ),
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Does some of the writing.
    pub fn write(&self, write: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        write(&self.path).or_else(|error| match error.kind {
            Kind::File => {
                fail!(
                    File,
                    "cannot write all of {}. {} Check that its disk has room.",
                    named(&self.file),
                    error.message
                )
            }
            _ => Err(error),
        })
    }

    /// Renames it in one step.
    pub fn finish(self) -> Result<()> {
        self.path.persist(&self.file).or_else(|cause| {
            fail!(File, "cannot replace {}: {}. Close it in other programs.", named(&self.file), cause.error)
        })
    }
}

/// The error for a write that failed. It has no name in it, because a file is written under a passing one.
pub fn unwritten(cause: impl std::fmt::Display) -> Error {
    Error::new(Kind::File, format!("The system says: {}.", verbatim(&cause.to_string())))
}

/// Opens a file that the caller has made.
pub fn reopen(file: &Path) -> io::Result<File> {
    File::options().write(true).open(file)
}

/// Waits until the disk has the whole file. A network's disk may say no sooner that it is full.
pub fn finish(file: &File) -> io::Result<()> {
    match file.sync_data() {
        // Some file systems cannot be asked.
        Err(cause) if matches!(cause.kind(), ErrorKind::InvalidInput | ErrorKind::Unsupported) => Ok(()),
        outcome => outcome,
    }
}
