//! How the noise's level changes from pixel to pixel, up to a factor.
//!
//! It falls by tens of decibels within a few pixels at the edges of the beam and of the record. A running median keeps
//! any slope or step, and takes out whatever is a ridge along some axis, as a vessel or a bubble that stands still is.

use rayon::prelude::*;

use super::lines::{along_each_axis, medians, stretches};
use super::movie::place_of;
use super::sample::{Outline, Sample};
use crate::backend::noise::{END_PARTS, LONGEST_END, LONGEST_GAP, Raising, SAMPLED_FRAMES, SEEN_NOISE};
use crate::error::Result;
use crate::memory;

/// A patch among blanks is a bubble if it has under this many pixels, and on average this many times the floor at most.
const ISLAND: usize = 1024;
const ISLAND_HEIGHT: f32 = 20.0;
/// Where a level was subtracted the floor is next to 0. A bubble is then known by having this many tops at most, where
/// a patch of noise has one in every few pixels.
const ISLAND_TOPS: usize = 3;
/// The pixels that a thread takes at a time.
const RUN: usize = 256;

pub struct Relief {
    /// At each pixel. It errs on the high side at edges, and is never under the sample's floor.
    pub levels: Vec<f32>,
    /// The same with no such error, away from the edges. It is 0 near them.
    pub inner: Vec<f32>,
}

impl Relief {
    pub fn of(sample: &Sample) -> Result<Self> {
        let (outline @ Outline { shape, frames, .. }, floor) = (sample.outline, sample.outline.grading.floor);
        let mut inner = memory::filled("the noise", outline.pixels(), 0.0)?;
        inner.par_chunks_mut(RUN).enumerate().for_each(|(run, levels)| {
            sample.simd.run(
                #[inline(always)]
                || quiet_levels(sample, run * RUN, levels),
            )
        });
        let mut inner = without_islands(&inner, &outline)?.unwrap_or(inner);
        along_each_axis(&mut inner, shape, |lines, length| {
            lines.chunks_mut(length).for_each(|line| fill_gaps(line, floor));
            Ok(())
        })?;
        along_each_axis(&mut inner, shape, |lines, length| medians(lines, length, sample.simd))?;
        let mut levels = memory::collected("the noise", inner.iter().copied())?;
        along_each_axis(&mut levels, shape, |lines, length| maxima(lines, length, raising(frames)))?;
        levels.iter_mut().for_each(|level| *level = if *level > SEEN_NOISE * floor { *level } else { floor });
        along_each_axis(&mut inner, shape, |lines, length| {
            stretches(lines, length).for_each(clear_ends);
            Ok(())
        })?;
        inner.iter_mut().zip(&levels).filter(|(_, level)| **level == floor).for_each(|(inner, _)| *inner = 0.0);
        Ok(Self { levels, inner })
    }
}

/// The mean of the fainter half of each pixel's magnitudes, from pixel `first` on. It is 0 only if all are blank.
#[inline(always)]
fn quiet_levels(sample: &Sample, first: usize, levels: &mut [f32]) {
    // Each frame sinks through the fainter half so far, which stays sorted. All the run's pixels do so side by side.
    let half = sample.frames().len().div_ceil(2);
    let (mut sorted, mut highest) = ([[f32::INFINITY; RUN]; SAMPLED_FRAMES / 2], [0.0; RUN]);
    let order = |a: f32, b: f32| (if a < b { a } else { b }, if a < b { b } else { a });
    for frame in sample.frames() {
        let mut values = [0.0; RUN];
        values[..levels.len()].copy_from_slice(&frame[first..][..levels.len()]);
        highest.iter_mut().zip(values).for_each(|(highest, value)| *highest = order(*highest, value).1);
        for rank in &mut sorted[..half] {
            rank.iter_mut().zip(&mut values).for_each(|(kept, value)| (*kept, *value) = order(*kept, *value));
        }
    }
    let mut means = [0.0; RUN];
    for rank in &sorted[..half] {
        means.iter_mut().zip(rank).for_each(|(mean, value)| *mean += value / half as f32);
    }
    for ((level, mean), highest) in levels.iter_mut().zip(means).zip(highest) {
        *level = if highest > 0.0 { order(mean, sample.outline.grading.floor).1 } else { 0.0 };
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Unseen,
    Seen,
    /// In a patch that is too large for an island.
    Mainland,
}

/// Gathers the `patch` over the floor that a pixel lies in. It gives up with false as soon as that cannot be an island.
fn flood(start: usize, (levels, sample): (&[f32], &Outline), marks: &mut [Mark], patch: &mut Vec<usize>) -> bool {
    patch.clear();
    patch.push(start);
    marks[start] = Mark::Seen;
    let mut next = 0;
    while let Some(&pixel) = patch.get(next) {
        next += 1;
        for ((at, length), stride) in place_of(pixel, sample.shape).into_iter().zip(sample.shape).zip(sample.strides())
        {
            let sides = [(at > 0).then(|| pixel - stride), (at + 1 < length).then_some(pixel + stride)];
            for side in sides.into_iter().flatten().filter(|&side| levels[side] > sample.grading.floor) {
                match marks[side] {
                    Mark::Unseen => patch.push(side),
                    Mark::Seen => continue,
                    Mark::Mainland => return false,
                }
                marks[side] = Mark::Seen;
            }
        }
        if patch.len() >= ISLAND.min(levels.len() / 2) {
            return false;
        }
    }
    true
}

/// Where the noise is blank, a bubble that stands still has nothing around it for the median to take. This gives the
/// levels with such islands at the floor, if they have any.
pub fn without_islands(levels: &[f32], sample: &Outline) -> Result<Option<Vec<f32>>> {
    let (shape, floor, mut sunk) = (sample.shape, sample.grading.floor, None);
    // Noise that is seldom blank leaves no island.
    if levels.iter().filter(|&&level| level <= floor).count() < levels.len() / 16 {
        return Ok(None);
    }
    let (mut marks, mut patch) = (memory::filled("the noise", levels.len(), Mark::Unseen)?, Vec::new());
    for start in 0..levels.len() {
        if levels[start] <= floor || marks[start] != Mark::Unseen {
            continue;
        }
        if start > 0 && marks[start - 1] == Mark::Mainland && start % shape[0] > 0 {
            marks[start] = Mark::Mainland;
            continue;
        }
        if !flood(start, (levels, sample), &mut marks, &mut patch) {
            patch.iter().for_each(|&pixel| marks[pixel] = Mark::Mainland);
            continue;
        }
        let height = || patch.iter().map(|&pixel| levels[pixel] / floor).sum::<f32>() / patch.len() as f32;
        let is_top = |&&pixel: &&usize| {
            let sides = sample.strides().into_iter().flat_map(|stride| [pixel.wrapping_sub(stride), pixel + stride]);
            sides.filter_map(|side| levels.get(side)).all(|&level| level <= levels[pixel])
        };
        if height() <= ISLAND_HEIGHT || patch.iter().filter(is_top).count() <= ISLAND_TOPS {
            let mut own = sunk.take().map_or_else(|| memory::collected("the noise", levels.iter().copied()), Ok)?;
            patch.iter().for_each(|&pixel| own[pixel] = floor);
            sunk = Some(own);
        }
    }
    Ok(sunk)
}

/// In few frames a pixel may be blank by chance, so a short gap in a line is no edge of the beam.
fn fill_gaps(line: &mut [f32], floor: f32) {
    let first = line.iter().position(|&level| level > 0.0).unwrap_or(0);
    let last = line.iter().rposition(|&level| level > 0.0).unwrap_or(0);
    line[first..last]
        .chunk_by_mut(|a, b| *a == 0.0 && *b == 0.0)
        .filter(|gap| gap[0] == 0.0 && gap.len() <= LONGEST_GAP)
        .for_each(|gap| gap.fill(floor));
}

/// Beside a step the median gives one of the least of the high side's values, so a pixel takes the highest level near
/// it. That counts for a little less than its own, which leaves even noise as it is. Few frames need more of both.
pub fn raising(frames: usize) -> Raising {
    Raising { reach: (5.0 / (frames as f32).sqrt()).ceil() as u32, share: 1.0 - 0.12 / (frames as f32).cbrt() }
}

fn maxima(lines: &mut [f32], length: usize, Raising { reach, share }: Raising) -> Result<()> {
    let mut lowered = memory::reserved("the noise", length)?;
    let raise = |levels: &mut [f32], others: &[f32]| {
        levels.iter_mut().zip(others).for_each(|(level, &other)| *level = if other > *level { other } else { *level })
    };
    for own in stretches(lines, length) {
        lowered.clear();
        lowered.extend(own.iter().map(|level| share * level));
        for apart in 1..=own.len().min(reach as usize) {
            raise(own, &lowered[apart..]);
            raise(&mut own[apart..], &lowered);
        }
    }
    Ok(())
}

fn clear_ends(stretch: &mut [f32]) {
    let (length, end) = (stretch.len(), (stretch.len() / END_PARTS).min(LONGEST_END));
    stretch[..end].fill(0.0);
    stretch[length - end..].fill(0.0);
}
