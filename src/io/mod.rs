//! Reads HDF5 files, and writes images for other programs a part at a time. No file stays open between two parts, so a caller that is
//! interrupted has only a file to delete.

mod disk;
pub mod gif;
pub mod gzip;
pub mod hdf5;
pub mod nifti;
