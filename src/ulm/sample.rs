//! The frames from which the noise is read.

use std::slice::Chunks;

use rayon::prelude::*;

use super::movie::{Movie, later_neighbours};
use crate::error::Result;
use crate::memory;

/// There are at most this many frames, and this many values in all.
pub const FRAMES: usize = 32;
const VALUES: usize = 1 << 22;

pub struct Sample {
    /// Magnitudes, in pairs of successive frames. They are 0 where nothing can be read.
    values: Vec<f32>,
    pub shape: [usize; 3],
    pub is_signed: bool,
    /// The least magnitude. It is 0 outside the beam and where noise was zeroed, or the level that noise was clipped
    /// to.
    pub blank: f32,
    /// The least magnitude over that, under which nothing is known.
    pub floor: f32,
    /// From that to the next magnitude: the step of frames that were rounded, and next to nothing in others.
    pub step: f32,
}

/// Those of so many `frames` that the noise is read from. It takes all of as many as it has chosen.
pub fn chosen(frames: usize, pixels: usize) -> impl ExactSizeIterator<Item = usize> {
    let count = frames.min(FRAMES).min((VALUES / pixels).max(1));
    (0..count).map(move |k| k + (frames - count) * (k / 2 * 2 + 1) / (count + 1))
}

impl Sample {
    pub fn of(movie: &Movie) -> Result<Self> {
        const RUN: usize = 1 << 16;
        let (pixels, frames) = (movie.pixels(), Vec::from_iter(chosen(movie.frames, movie.pixels())));
        let (mut values, mut kept) = (memory::filled("the noise", frames.len() * pixels, 0.0)?, 0);
        let read = values.par_chunks_mut(pixels).zip(&frames).map(|(own, &frame)| movie.read(frame, own));
        read.collect::<Vec<_>>().into_iter().collect::<Result<()>>()?;
        // A dropped frame is all zeros, and says nothing of the noise.
        for frame in (0..frames.len()).map(|frame| frame * pixels..(frame + 1) * pixels) {
            if values[frame.clone()].iter().any(|&value| value != 0.0) {
                if frame.start > kept * pixels {
                    values.copy_within(frame, kept * pixels);
                }
                kept += 1;
            }
        }
        values.truncate(kept.max(1) * pixels);
        let unsigned = |run: &mut [f32]| {
            run.iter_mut().fold(false, |is_signed, value| is_signed | (std::mem::replace(value, value.abs()) < 0.0))
        };
        let is_signed = values.par_chunks_mut(RUN).map(unsigned).reduce(|| false, |one, other| one | other);
        // Magnitudes are in the order of their bits, whose least the compiler finds with vector instructions.
        let least_over = |values: &[f32], bits: i32| {
            let of_run = |run: &[f32]| {
                let over =
                    run.iter().map(|value| value.to_bits() as i32).map(|own| if own > bits { own } else { i32::MAX });
                over.fold(f32::MAX.to_bits() as i32, i32::min)
            };
            values.par_chunks(RUN).map(of_run).min().map_or(f32::MAX, |bits| f32::from_bits(bits as u32))
        };
        let blank = least_over(&values, -1);
        let floor = least_over(&values, blank.to_bits() as i32);
        let next = least_over(&values, floor.to_bits() as i32);
        let unblank =
            |run: &mut [f32]| run.iter_mut().for_each(|value| *value = if *value > blank { *value } else { 0.0 });
        values.par_chunks_mut(RUN).for_each(unblank);
        // Frames of one value have nothing over it.
        let floor = if floor < f32::MAX { floor } else { blank.max(f32::MIN_POSITIVE) };
        let step = (next - floor).min(floor - blank);
        Ok(Self { values, shape: movie.shape, is_signed, blank, floor, step })
    }

    pub fn pixels(&self) -> usize {
        self.shape.iter().product()
    }

    pub fn frames(&self) -> Chunks<'_, f32> {
        self.values.chunks(self.pixels())
    }

    pub fn frame(&self, frame: usize) -> &[f32] {
        &self.values[frame * self.pixels()..][..self.pixels()]
    }

    /// How far apart the neighbours along each axis lie.
    pub fn strides(&self) -> [usize; 3] {
        [1, self.shape[0], self.shape[0] * self.shape[1]]
    }

    pub fn is_volume(&self) -> bool {
        self.shape[2] > 1
    }

    /// Visits each pixel of a frame that is brighter than all around it.
    pub fn each_peak(&self, frame: &[f32], mut visit: impl FnMut(usize)) {
        const RUN: usize = 1024;
        let neighbours = later_neighbours(self.shape);
        let furthest = neighbours[neighbours.len() - 1];
        // Noise would defeat the prediction of a branch, so a run of pixels is compared with one neighbour at a time.
        for first in (furthest..frame.len() - furthest).step_by(RUN) {
            let (mut is_peak, own) = ([true; RUN], &frame[first..(first + RUN).min(frame.len() - furthest)]);
            for &apart in &neighbours {
                let sides = frame[first - apart..].iter().zip(&frame[first + apart..]);
                for ((is_peak, value), (before, after)) in is_peak.iter_mut().zip(own).zip(sides) {
                    *is_peak &= (value > before) & (value >= after);
                }
            }
            (0..own.len()).filter(|&k| is_peak[k]).for_each(|k| visit(first + k));
        }
    }
}
