//! What every writer needs of the file system.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;

use crate::error::{Error, Kind};

/// The error for a write that failed. It has no name in it, because a file is written under a passing one.
pub fn unwritten(cause: impl std::fmt::Display) -> Error {
    Error::new(Kind::File, format!("The system says: {cause}."))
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
