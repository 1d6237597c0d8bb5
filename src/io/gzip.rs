//! Compresses a finished file. Its parts are not compressed one by one, because some readers stop after the first.

use std::fs::File;
use std::io;
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;

use super::disk;
use crate::error::Result;
use crate::memory;

/// More than the compressor's window and tables take.
const WORKING_BYTES: usize = 1 << 20;

/// Fills the empty file `packed` with all of `plain`.
pub fn compress(plain: &Path, packed: &Path) -> Result<()> {
    memory::expect_room("the compressor", WORKING_BYTES)?;
    let copy = || {
        let mut encoder = GzEncoder::new(disk::reopen(packed)?, Compression::default());
        io::copy(&mut File::open(plain)?, &mut encoder)?;
        disk::finish(&encoder.finish()?)
    };
    copy().map_err(disk::unwritten)
}
