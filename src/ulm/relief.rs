//! How the noise's level changes from pixel to pixel, up to a factor.
//!
//! It falls by tens of decibels within a few pixels at the edges of the beam and of the record. A running median keeps
//! any slope or step, and takes out whatever is a ridge along some axis, as a vessel or a bubble that stands still is.

use std::array::from_fn;

use rayon::prelude::*;

use super::movie::place_of;
use super::sample::{FRAMES, Sample};
use crate::error::Result;
use crate::memory;

/// The median reaches this many pixels to each side.
const REACH: usize = 12;
const WINDOW: usize = 2 * REACH + 1;
/// Beyond the end of a line the level is taken to be at least this quantile of the pixels before the end. A narrow tip
/// of the beam would otherwise pass for a ridge.
const BEYOND: f32 = 0.6;
/// A patch among blanks is a bubble if it has under this many pixels, and on average this many times the floor at most.
const ISLAND: usize = 1024;
const ISLAND_HEIGHT: f32 = 20.0;
/// Where a level was subtracted the floor is next to 0. A bubble is then known by having this many tops at most, where
/// a patch of noise has one in every few pixels.
const ISLAND_TOPS: usize = 3;
/// Noise can be seen where the relief is this many times the floor. Elsewhere it is hidden, and the relief is the
/// floor.
const SEEN: f32 = 1.5;
/// More blank pixels than this in a row lie outside the beam.
const GAP: usize = 6;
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
        let mut inner = memory::filled("the noise", sample.pixels(), 0.0)?;
        inner.par_chunks_mut(RUN).enumerate().for_each(|(run, levels)| quiet_levels(sample, run * RUN, levels));
        sink_islands(&mut inner, sample)?;
        each_line(&mut inner, sample.shape, |_, line| fill_gaps(line, sample.floor))?;
        each_stretch(&mut inner, sample.shape, running_median)?;
        let mut levels = memory::collected("the noise", inner.iter().copied())?;
        let frames = sample.frames().len();
        each_stretch(&mut levels, sample.shape, |before, after| running_maximum(before, after, frames))?;
        levels.iter_mut().for_each(|level| *level = if *level > SEEN * sample.floor { *level } else { sample.floor });
        each_stretch(&mut inner, sample.shape, without_ends)?;
        inner.iter_mut().zip(&levels).filter(|(_, level)| **level == sample.floor).for_each(|(inner, _)| *inner = 0.0);
        Ok(Self { levels, inner })
    }
}

/// The mean of the fainter half of each pixel's magnitudes, from pixel `first` on. It is 0 only if all are blank.
fn quiet_levels(sample: &Sample, first: usize, levels: &mut [f32]) {
    // Each frame sinks through the fainter half so far, which stays sorted. All the run's pixels do so side by side.
    let half = sample.frames().len().div_ceil(2);
    let (mut sorted, mut highest) = ([[f32::INFINITY; RUN]; FRAMES / 2], [0.0; RUN]);
    let order = |a: f32, b: f32| (if a < b { a } else { b }, if a < b { b } else { a });
    for frame in sample.frames() {
        let mut values = [0.0; RUN];
        values[..levels.len()].copy_from_slice(&frame[first..][..levels.len()]);
        highest.iter_mut().zip(values).for_each(|(highest, value)| *highest = order(*highest, value).1);
        for rank in &mut sorted[..half] {
            rank.iter_mut().zip(&mut values).for_each(|(kept, value)| (*kept, *value) = order(*kept, *value));
        }
    }
    for (pixel, level) in levels.iter_mut().enumerate().filter(|&(pixel, _)| highest[pixel] > 0.0) {
        *level = sorted[..half].iter().map(|rank| rank[pixel] / half as f32).sum::<f32>().max(sample.floor);
    }
}

/// Where the noise is blank, a bubble that stands still has nothing around it for the median to take.
fn sink_islands(levels: &mut [f32], sample: &Sample) -> Result<()> {
    let (shape, floor) = (sample.shape, sample.floor);
    // Noise that is seldom blank leaves no island.
    if levels.iter().filter(|&&level| level <= floor).count() < levels.len() / 16 {
        return Ok(());
    }
    let (mut is_seen, mut patch) = (memory::filled("the noise", levels.len(), false)?, Vec::new());
    for start in 0..levels.len() {
        let mut reach = |pixel: usize, patch: &mut Vec<usize>| {
            let is_new = levels[pixel] > floor && !std::mem::replace(&mut is_seen[pixel], true);
            if is_new { memory::push("the noise", patch, pixel) } else { Ok(()) }
        };
        patch.clear();
        reach(start, &mut patch)?;
        let mut next = 0;
        while let Some(&pixel) = patch.get(next) {
            next += 1;
            for ((at, length), stride) in place_of(pixel, shape).into_iter().zip(shape).zip(sample.strides()) {
                reach(if at > 0 { pixel - stride } else { pixel }, &mut patch)?;
                reach(if at + 1 < length { pixel + stride } else { pixel }, &mut patch)?;
            }
        }
        let height = || patch.iter().map(|&pixel| levels[pixel] / floor).sum::<f32>() / patch.len() as f32;
        let is_top = |&&pixel: &&usize| {
            let sides = sample.strides().into_iter().flat_map(|stride| [pixel.wrapping_sub(stride), pixel + stride]);
            sides.filter_map(|side| levels.get(side)).all(|&level| level <= levels[pixel])
        };
        let is_bubble = || height() <= ISLAND_HEIGHT || patch.iter().filter(is_top).count() <= ISLAND_TOPS;
        if patch.len() < ISLAND.min(levels.len() / 2) && is_bubble() {
            patch.iter().for_each(|&pixel| levels[pixel] = floor);
        }
    }
    Ok(())
}

/// Changes each line of pixels, along one axis after another. `change` is given a copy of the line, and the line.
fn each_line(levels: &mut [f32], shape: [usize; 3], change: impl Fn(&[f32], &mut [f32]) + Sync) -> Result<()> {
    let (mut lines, mut stride) = (memory::filled("the noise", levels.len(), 0.0)?, 1);
    for length in shape.into_iter().filter(|&length| length > 1) {
        let together = (16 * RUN).div_ceil(length);
        lines.par_chunks_mut(together * length).enumerate().try_for_each(|(run, lines)| {
            let mut before = memory::filled("the noise", length, 0.0)?;
            for (line, after) in (run * together..).zip(lines.chunks_mut(length)) {
                let line = &levels[line / stride * stride * length + line % stride..];
                before.iter_mut().enumerate().for_each(|(at, copy)| *copy = line[at * stride]);
                after.copy_from_slice(&before);
                change(&before, after);
            }
            Result::Ok(())
        })?;
        if stride == 1 {
            levels.copy_from_slice(&lines);
        } else {
            levels.par_chunks_mut(stride).enumerate().with_min_len((16 * RUN).div_ceil(stride)).for_each(
                |(k, across)| {
                    let lines = &lines[k / length * stride * length + k % length..];
                    across.iter_mut().enumerate().for_each(|(line, level)| *level = lines[line * length]);
                },
            );
        }
        stride *= length;
    }
    Ok(())
}

/// The same for each stretch of a line that lies inside the beam.
fn each_stretch(levels: &mut [f32], shape: [usize; 3], change: impl Fn(&[f32], &mut [f32]) + Sync) -> Result<()> {
    each_line(levels, shape, |before, after| {
        let mut start = 0;
        for stretch in before.split(|&level| level == 0.0) {
            if !stretch.is_empty() {
                change(stretch, &mut after[start..][..stretch.len()]);
            }
            start += stretch.len() + 1;
        }
    })
}

/// In few frames a pixel may be blank by chance, so a short gap in a line is no edge of the beam.
fn fill_gaps(line: &mut [f32], floor: f32) {
    let first = line.iter().position(|&level| level > 0.0).unwrap_or(0);
    let last = line.iter().rposition(|&level| level > 0.0).unwrap_or(0);
    line[first..last]
        .chunk_by_mut(|a, b| *a == 0.0 && *b == 0.0)
        .filter(|gap| gap[0] == 0.0 && gap.len() <= GAP)
        .for_each(|gap| gap.fill(floor));
}

fn running_median(before: &[f32], after: &mut [f32]) {
    let (length, near) = (before.len(), before.len().min(WINDOW));
    // An end's own value goes on beyond it if that is higher, which keeps a slope right up to its top.
    let beyond = |end: f32, inside: &[f32]| {
        let mut values = [0.0; WINDOW];
        values[..near].copy_from_slice(inside);
        end.max(*values[..near].select_nth_unstable_by((BEYOND * near as f32) as usize, f32::total_cmp).1)
    };
    let (first, last) = (beyond(before[0], &before[..near]), beyond(before[length - 1], &before[length - near..]));
    let at = |shifted: usize| shifted.checked_sub(REACH).map_or(first, |pixel| *before.get(pixel).unwrap_or(&last));
    let mut window: [f32; WINDOW] = from_fn(at);
    window.sort_unstable_by(f32::total_cmp);
    for (pixel, median) in after.iter_mut().enumerate() {
        *median = window[REACH];
        // One value leaves the sorted window and one enters with no branch, since noise would defeat its prediction.
        let (leaves, enters, mut rest) = (at(pixel), at(pixel + WINDOW), [0.0; WINDOW + 1]);
        rest[WINDOW] = f32::INFINITY;
        for k in 1..WINDOW {
            rest[k] = if window[k - 1] < leaves { window[k - 1] } else { window[k] };
        }
        for k in 0..WINDOW {
            let lesser = if enters < rest[k + 1] { enters } else { rest[k + 1] };
            window[k] = if lesser > rest[k] { lesser } else { rest[k] };
        }
    }
}

/// Beside a step the median gives one of the least of the high side's values, so a pixel takes the highest level near
/// it. That counts for a little less than its own, which leaves even noise as it is. Few frames need more of both.
fn running_maximum(before: &[f32], after: &mut [f32], frames: usize) {
    let (reach, share) = ((5.0 / (frames as f32).sqrt()).ceil() as usize, 1.0 - 0.12 / (frames as f32).cbrt());
    for (pixel, most) in after.iter_mut().enumerate() {
        let near = &before[pixel.saturating_sub(reach)..before.len().min(pixel + reach + 1)];
        *most = near.iter().fold(before[pixel], |most, level| most.max(share * level));
    }
}

fn without_ends(before: &[f32], after: &mut [f32]) {
    let end = (before.len() / 5).min(REACH * 2 / 3);
    after.fill(0.0);
    after[end..before.len() - end].copy_from_slice(&before[end..before.len() - end]);
}
