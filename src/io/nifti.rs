//! NIfTI-1 files, in the machine's byte order, which a reader tells from the header.

use std::io::{self, ErrorKind, Seek, SeekFrom, Write};
use std::path::Path;

use bytemuck::Pod;
use nifti::writer::WriterOptions;
use nifti::{DataElement, NiftiHeader, Unit};

use super::disk;
use crate::error::Result;

/// The most voxels or frames along an axis.
pub const LONGEST_AXIS: usize = i16::MAX as usize;
/// Where the format has the array's size, and its values.
const DIM_OFFSET: u64 = 40;
const VALUES_OFFSET: u64 = 352;

/// Frames on an even grid. The axes are x, y and z.
pub struct Series {
    /// The voxels along each axis, and then the frames.
    pub shape: [u16; 4],
    pub steps_m: [f64; 3],
    pub origin_m: [f64; 3],
    /// Frames a second, if that is known.
    pub rate: Option<f64>,
}

impl Series {
    /// Adds values, with x fastest and frames slowest, to a file that has `before` of them. The only dot of its name
    /// must be that of `.nii`, or the library would write to another.
    pub fn append<T: DataElement + Pod>(&self, file: &Path, before: u64, values: &[T]) -> Result<()> {
        if before == 0 {
            self.begin::<T>(file)?;
        }
        let store = || {
            let mut file = disk::reopen(file)?;
            file.seek(SeekFrom::Start(VALUES_OFFSET + before * size_of::<T>() as u64))?;
            file.write_all(bytemuck::cast_slice(values))?;
            if before + values.len() as u64 == self.count() { disk::finish(&file) } else { Ok(()) }
        };
        store().map_err(disk::unwritten)
    }

    /// The values in the whole file.
    pub fn count(&self) -> u64 {
        self.shape.iter().map(|&size| u64::from(size)).product()
    }

    /// The library writes a header only with a whole array, and takes the size from that. So it is given one voxel, and
    /// the true size is put in afterwards.
    fn begin<T: DataElement + Pod>(&self, file: &Path) -> Result<()> {
        let voxel = ndarray::arr1(&[T::zeroed()]);
        WriterOptions::new(file).reference_header(&self.header()).write_nifti(&voxel).map_err(disk::unwritten)?;
        let resize = || {
            let mut file = disk::reopen(file)?;
            // The library does not report a failure to write its last buffer.
            if file.metadata()?.len() < VALUES_OFFSET {
                return Err(io::Error::from(ErrorKind::StorageFull));
            }
            let [x, y, z, frames] = self.shape;
            file.seek(SeekFrom::Start(DIM_OFFSET))?;
            file.write_all(bytemuck::bytes_of(&[3 + u16::from(frames > 1), x, y, z, frames, 1, 1, 1]))
        };
        resize().map_err(disk::unwritten)
    }

    /// Both affines give millimetres.
    fn header(&self) -> NiftiHeader {
        let [[dx, dy, dz], [x, y, z]] = [self.steps_m, self.origin_m].map(|metres| metres.map(|m| (1e3 * m) as f32));
        NiftiHeader {
            pixdim: [1.0, dx, dy, dz, self.rate.map_or(1.0, f64::recip) as f32, 1.0, 1.0, 1.0],
            xyzt_units: Unit::Mm as u8 | self.rate.map_or(Unit::Unknown, |_| Unit::Sec) as u8,
            descrip: b"TUI: x along the array, z into the body".into(),
            quatern_x: x,
            quatern_y: y,
            quatern_z: z,
            srow_x: [dx, 0.0, 0.0, x],
            srow_y: [0.0, dy, 0.0, y],
            srow_z: [0.0, 0.0, dz, z],
            ..NiftiHeader::default()
        }
    }
}
