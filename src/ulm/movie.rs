//! The frames in which bubbles are sought, as magnitudes.

use std::ops::Range;

use crate::error::{Index, Result, fail};
use crate::model::Numbers;
use crate::numerics::magnitude;

/// A voxel's row, column and slice.
pub fn place_of(voxel: usize, [rows, columns, _]: [usize; 3]) -> [usize; 3] {
    [voxel % rows, voxel / rows % columns, voxel / (rows * columns)]
}

/// How far on the later half of a pixel's neighbours lie, in rising order: 4 in a plane, and 13 in a volume.
pub fn later_neighbours([rows, columns, slices]: [usize; 3]) -> Vec<usize> {
    let in_cube = |k: usize| k % 3 + rows * (k / 3 % 3 + columns * (k / 9));
    (14..if slices > 1 { 27 } else { 18 }).map(|k| in_cube(k) - in_cube(13)).collect()
}

/// Cuts a long recording of such frames into parts, in each of which the noise is read anew.
pub fn parts(frames: usize, shape: [usize; 3]) -> Vec<Range<usize>> {
    let pixels = shape.iter().product::<usize>() as f64;
    let mut shortest = (f64::from(1 << 22) / pixels).max(64.0);
    if shape[2] > 1 {
        shortest = shortest.min((f64::from(1 << 24) / pixels).max(4.0));
    }
    let count = ((frames as f64 / shortest) as usize).max(1);
    let bound = |part: usize| (2 * part * frames + count) / (2 * count);
    (0..count).map(|part| bound(part)..bound(part + 1)).collect()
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

impl<'a> Movie<'a> {
    pub fn of_magnitudes(values: &'a [f32], shape: [usize; 3], before: usize) -> Self {
        let frames = values.len() / shape.iter().product::<usize>();
        Self { real: Numbers::Single(values), imaginary: None, shape, frames, before }
    }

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
                    *value = magnitude(*value, other);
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
