//! The frames in which bubbles are sought, as magnitudes.

use crate::error::{Index, Result, fail};
use crate::model::Numbers;

/// A voxel's row, column and slice.
pub fn place_of(voxel: usize, [rows, columns, _]: [usize; 3]) -> [usize; 3] {
    [voxel % rows, voxel / rows % columns, voxel / (rows * columns)]
}

/// How far on the later half of a pixel's neighbours lie, in rising order: 4 in a plane, and 13 in a volume.
pub fn later_neighbours([rows, columns, slices]: [usize; 3]) -> Vec<usize> {
    let in_cube = |k: usize| k % 3 + rows * (k / 3 % 3 + columns * (k / 9));
    (14..if slices > 1 { 27 } else { 18 }).map(|k| in_cube(k) - in_cube(13)).collect()
}

/// `[frame][slice][column][row]`, borrowed from the host.
#[derive(Clone, Copy)]
pub struct Movie<'a> {
    pub real: Numbers<'a>,
    pub imaginary: Option<Numbers<'a>>,
    /// Rows, columns and slices. A plane has one slice.
    pub shape: [usize; 3],
    pub frames: usize,
    /// The frames of the recording that come before these.
    pub before: usize,
}

impl Movie<'_> {
    pub fn pixels(&self) -> usize {
        self.shape.iter().product()
    }

    pub fn is_volume(&self) -> bool {
        self.shape[2] > 1
    }

    /// Fills `values` with a frame's magnitudes, or with its own values if they are real.
    pub fn read(&self, frame: usize, values: &mut [f32]) -> Result<()> {
        const RUN: usize = 1024;
        let start = frame * self.pixels();
        let (mut is_finite, mut other) = (self.real.copy_as_f32(start, values), [0.0; RUN]);
        if let Some(imaginary) = self.imaginary {
            for (first, values) in (start..).step_by(RUN).zip(values.chunks_mut(RUN)) {
                is_finite &= imaginary.copy_as_f32(first, &mut other[..values.len()]);
                for (value, &other) in values.iter_mut().zip(&other) {
                    *value = ((f64::from(*value).powi(2) + f64::from(other).powi(2)).sqrt() as f32).min(f32::MAX);
                }
            }
        }
        if !is_finite {
            fail!(
                Value,
                "Frame {} has NaN, Inf or a value over 3e38; expected finite values. Set those to 0.",
                Index(self.before + frame)
            );
        }
        Ok(())
    }
}
