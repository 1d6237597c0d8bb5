//! The bulk of the noise's distribution, from which its tail can be told if it is Rayleigh's.

use rayon::prelude::*;

use super::sample::{Outline, Sample};
use super::weibull::Quantile;
use crate::backend::noise::{Grading, LOUDEST_AROUND, Probed, READING_RING, Reading};
use crate::error::Result;
use crate::memory;

/// The sample is read at about this many places.
const READINGS: usize = 1 << 15;
/// Noise has a peak at this share of its quiet places at least, even on fine pixels.
const FEWEST_PEAKS: f64 = 0.001;

pub struct Body {
    pub quartile: Quantile,
    pub median: Quantile,
    /// The power under the median and over it, and the standard error of the second as a share of it.
    pub lower_power: f64,
    pub upper_power: f64,
    pub error: f64,
    /// Whether the quiet places have peaks, as noise does.
    pub has_peaks: bool,
}

/// A number from -0.5 to 0.5 that spreads the values of rounded frames evenly over their step.
fn dither(count: usize) -> f32 {
    (count as u32).wrapping_mul(0x9e37_79b9) as f32 / u32::MAX as f32 - 0.5
}

/// Places to read, among the pixels whose noise is visible. They keep to the relief's `inner` part, if that has any.
pub fn probed(sample: &Outline, levels: &[f32], inner: &[f32]) -> Result<Vec<Probed>> {
    let (floor, frames, mut probed) = (sample.grading.floor, sample.frames, Vec::new());
    let levels = if inner.iter().any(|&level| level > floor) { inner } else { levels };
    let stride = (levels.iter().filter(|&&level| level > floor).count() * frames).div_ceil(READINGS).max(1);
    let pixels = (0..).zip(levels).filter(|&(_, &level)| level > floor);
    for ((pixel, &level), first) in pixels.zip((0..stride).cycle()).filter(|&(_, first)| first < frames) {
        for frame in (first as u32..frames as u32).step_by(stride) {
            memory::push("the noise", &mut probed, Probed { frame, pixel, level })?;
        }
    }
    Ok(probed)
}

pub fn readings(sample: &Sample, probed: &[Probed]) -> Result<Vec<Reading>> {
    let (Outline { frames, shape, .. }, ring) = (sample.outline, ring(&sample.outline));
    let read = |own: &Probed| {
        let (k, pixel) = (own.frame as usize, own.pixel as usize);
        let (frame, others) = (sample.frame(k), [(k + 1) % frames, (k + frames - 1) % frames]);
        let around = ring.iter().map(|&apart| frame[(pixel + apart) % frame.len()]);
        let in_time = others.into_iter().filter(|&other| other != k).map(|other| sample.frame(other)[pixel]);
        let loudness = around.chain(in_time).map(|value| (value / own.level).min(LOUDEST_AROUND)).sum();
        let is_over = |apart: usize| {
            [pixel.wrapping_sub(apart), pixel + apart]
                .iter()
                .all(|&other| frame.get(other).is_some_and(|&other| frame[pixel] > other))
        };
        Reading { value: frame[pixel], loudness, is_peak: (is_over(1) && is_over(shape[0])).into() }
    };
    memory::collected_in_parallel("the noise", probed.par_iter().map(read))
}

impl Body {
    /// There is none without readings.
    pub fn of(Grading { floor, step, .. }: Grading, probed: &[Probed], readings: &[Reading]) -> Result<Option<Self>> {
        let over_relief = |(count, (own, place)): (usize, (&Reading, &Probed))| Reading {
            value: (own.value + dither(count) * step).max(floor / 2.0) / place.level,
            ..*own
        };
        let mut readings = memory::collected("the noise", readings.iter().zip(probed).enumerate().map(over_relief))?;
        if readings.is_empty() {
            return Ok(None);
        }
        let [quartile, median] = [0.25, 0.5].map(|share| quantile(&mut readings, share));
        // Bubbles and their side lobes widen the spread too, but they come in patches. A beamformer widens it even
        // where the surroundings are quiet, so it is read at the quietest quarter of the places.
        let count = readings.len() / 4;
        readings.select_nth_unstable_by(count, |a, b| a.loudness.total_cmp(&b.loudness));
        let quiet = &mut readings[..=count];
        let [low, middle, high] = [0.15, 0.5, 0.9].map(|share| quantile(quiet, share));
        let (lower_power, upper_power) = (low.power_to(middle), middle.power_to(high));
        let (count, peaks) = (quiet.len() as f64, quiet.iter().filter(|reading| reading.is_peak > 0).count() as f64);
        let (error, has_peaks) = (2.5 / count.sqrt(), peaks >= FEWEST_PEAKS * count);
        Ok(Some(Self { quartile, median, lower_power, upper_power, error, has_peaks }))
    }
}

fn quantile(readings: &mut [Reading], share: f64) -> Quantile {
    let rank = (share * readings.len() as f64) as usize;
    Quantile::passed_by(1.0 - share, readings.select_nth_unstable_by(rank, |a, b| a.value.total_cmp(&b.value)).1.value)
}

/// How far on the pixels around one lie, if a frame's end is joined to its start.
fn ring(sample: &Outline) -> Vec<usize> {
    let ([down, across, aside], pixels) = (sample.strides().map(|stride| READING_RING * stride), sample.pixels());
    let later = [down, across - down, across, across + down].into_iter().chain(sample.is_volume().then_some(aside));
    later.flat_map(|apart| [apart, pixels - apart % pixels]).collect()
}
