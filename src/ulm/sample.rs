//! The frames from which the noise is read.

use std::slice::Chunks;

use rayon::iter::repeat_n;
use rayon::prelude::*;

use super::movie::{Movie, later_neighbours};
use crate::backend::Simd;
use crate::backend::noise::{Grading, SAMPLED_FRAMES};
use crate::error::Result;
use crate::memory;

/// There are at most this many values in all.
const VALUES: usize = 1 << 22;

/// What is known of a sample, wherever its values lie.
#[derive(Clone, Copy)]
pub struct Outline {
    pub shape: [usize; 3],
    pub frames: usize,
    pub is_signed: bool,
    pub grading: Grading,
}

pub struct Sample {
    /// Magnitudes, in pairs of successive frames. They are 0 where nothing can be read.
    values: Vec<f32>,
    pub outline: Outline,
    /// The instructions to read it with.
    pub simd: Simd,
}

/// Those of so many `frames` that the noise is read from.
pub fn chosen(frames: usize, pixels: usize) -> impl ExactSizeIterator<Item = usize> {
    let count = frames.min(SAMPLED_FRAMES).min((VALUES / pixels).max(1));
    (0..count).map(move |k| k + (frames - count) * (k / 2 * 2 + 1) / (count + 1))
}

impl Outline {
    /// From the three least magnitudes of each frame that was chosen, which are `f32::MAX` where it has no more. It gives the
    /// frames that count too.
    pub fn of(shape: [usize; 3], faintest: &[[f32; 3]], is_signed: bool) -> (Self, Vec<usize>) {
        // A dropped frame is all zeros, and says nothing of the noise.
        let mut kept = Vec::from_iter((0..faintest.len()).filter(|&frame| faintest[frame][..2] != [0.0, f32::MAX]));
        kept.resize(kept.len().max(1), 0);
        let least_over = |last: f32| {
            kept.iter().flat_map(|&frame| faintest[frame]).filter(|&own| own > last).fold(f32::MAX, f32::min)
        };
        let blank = least_over(-1.0);
        let floor = least_over(blank);
        let next = least_over(floor);
        // Frames of one value have nothing over it.
        let floor = if floor < f32::MAX { floor } else { blank.max(f32::MIN_POSITIVE) };
        let grading = Grading { blank, floor, step: (next - floor).min(floor - blank) };
        (Self { shape, frames: kept.len(), is_signed, grading }, kept)
    }

    pub fn pixels(&self) -> usize {
        self.shape.iter().product()
    }

    /// How far apart the neighbours along each axis lie.
    pub fn strides(&self) -> [usize; 3] {
        [1, self.shape[0], self.shape[0] * self.shape[1]]
    }

    pub fn is_volume(&self) -> bool {
        self.shape[2] > 1
    }
}

impl Sample {
    pub fn of(movie: &Movie, simd: Simd) -> Result<Self> {
        const RUN: usize = 1 << 16;
        let (pixels, frames) = (movie.pixels(), Vec::from_iter(chosen(movie.frames, movie.pixels())));
        let mut values = memory::collected_in_parallel("the noise", repeat_n(0.0, frames.len() * pixels))?;
        let read = values.par_chunks_mut(pixels).zip(&frames).map(|(own, &frame)| movie.read(frame, own));
        read.collect::<Vec<_>>().into_iter().collect::<Result<()>>()?;
        let unsigned = |run: &mut [f32]| {
            run.iter_mut().fold(false, |is_signed, value| is_signed | (std::mem::replace(value, value.abs()) < 0.0))
        };
        let is_signed = values.par_chunks_mut(RUN).map(unsigned).reduce(|| false, |one, other| one | other);
        // Magnitudes are in the order of their bits, whose least the compiler finds with vector instructions.
        let least_over = |frame: &[f32], bits: i32| {
            let of_run = |run: &[f32]| {
                simd.run(
                    #[inline(always)]
                    || {
                        let mut least = f32::MAX.to_bits() as i32;
                        for own in bytemuck::cast_slice::<_, i32>(run) {
                            least = least.min(if *own > bits { *own } else { i32::MAX });
                        }
                        least
                    },
                )
            };
            frame.par_chunks(RUN).map(of_run).min().expect("a frame has pixels")
        };
        let faintest = |frame: &[f32]| {
            let first = least_over(frame, -1);
            let second = least_over(frame, first);
            bytemuck::cast([first, second, least_over(frame, second)])
        };
        let faintest: Vec<[f32; 3]> = values.par_chunks(pixels).map(faintest).collect();
        let (outline, kept) = Outline::of(movie.shape, &faintest, is_signed);
        for (place, frame) in kept.into_iter().enumerate().filter(|(place, frame)| frame > place) {
            values.copy_within(frame * pixels..(frame + 1) * pixels, place * pixels);
        }
        values.truncate(outline.frames * pixels);
        let blank = outline.grading.blank;
        let unblank =
            |run: &mut [f32]| run.iter_mut().for_each(|value| *value = if *value > blank { *value } else { 0.0 });
        values.par_chunks_mut(RUN).for_each(unblank);
        Ok(Self { values, outline, simd })
    }

    pub fn frames(&self) -> Chunks<'_, f32> {
        self.values.chunks(self.outline.pixels())
    }

    pub fn frame(&self, frame: usize) -> &[f32] {
        &self.values[frame * self.outline.pixels()..][..self.outline.pixels()]
    }

    /// Visits each pixel of a frame that is brighter than all around it.
    pub fn each_peak(&self, frame: &[f32], mut visit: impl FnMut(usize)) {
        const LANES: usize = 32;
        let neighbours = later_neighbours(self.outline.shape);
        let furthest = neighbours[neighbours.len() - 1];
        let end = furthest + (frame.len() - 2 * furthest) / LANES * LANES;
        // Noise would defeat the prediction of a branch, so a run of pixels is compared with all their neighbours at once.
        self.simd.run(
            #[inline(always)]
            || {
                for first in (furthest..end).step_by(LANES) {
                    let peaks = peaks_among::<LANES>(frame, first, &neighbours);
                    for (word, eight) in peaks.as_chunks::<8>().0.iter().enumerate() {
                        let mut left = u64::from_le_bytes(*eight);
                        while left != 0 {
                            visit(first + 8 * word + left.trailing_zeros() as usize / 8);
                            left &= left - 1;
                        }
                    }
                }
            },
        );
        (end..frame.len() - furthest).filter(|&pixel| peaks_among(frame, pixel, &neighbours) == [1]).for_each(visit);
    }
}

/// 1 for each peak among so many pixels from the `first` on. Of two equal neighbours, the earlier counts.
#[inline(always)]
fn peaks_among<const COUNT: usize>(frame: &[f32], first: usize, later_neighbours: &[usize]) -> [u8; COUNT] {
    let run = |first: usize| frame[first..].first_chunk::<COUNT>().expect("every pixel has its neighbours");
    let (mut earlier, mut later, mut peaks) = ([0.0; COUNT], [0.0; COUNT], [0; COUNT]);
    for &apart in later_neighbours {
        let (before, after) = (run(first - apart), run(first + apart));
        for k in 0..COUNT {
            earlier[k] = if before[k] > earlier[k] { before[k] } else { earlier[k] };
            later[k] = if after[k] > later[k] { after[k] } else { later[k] };
        }
    }
    let own = run(first);
    for k in 0..COUNT {
        peaks[k] = u8::from((own[k] > earlier[k]) & (own[k] >= later[k]));
    }
    peaks
}
