//! The bytes of files: HDF5, GIF, NIfTI and gzip. A file is written under a passing name, and then whole or not at all.

mod disk;
pub mod gif;
pub mod gzip;
pub mod hdf5;
pub mod nifti;

pub use disk::{Passing, unwritten};
