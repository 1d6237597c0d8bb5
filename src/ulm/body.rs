//! The bulk of the noise's distribution, from which its tail can be told if it is Rayleigh's.

use super::relief::Relief;
use super::sample::Sample;
use super::weibull::Quantile;
use crate::error::Result;
use crate::memory;

/// The sample is read at about this many places.
const READINGS: usize = 1 << 15;
/// A reading's surroundings are the pixels this far from it, each of which counts as so many times the relief at most.
const RING: usize = 2;
const LOUDEST: f32 = 4.5;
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

#[derive(Clone, Copy)]
struct Reading {
    over_relief: f32,
    /// That of its surroundings.
    loudness: f32,
    is_peak: bool,
}

/// A number from -0.5 to 0.5 that spreads the values of rounded frames evenly over their step.
fn dither(count: usize) -> f32 {
    (count as u32).wrapping_mul(0x9e37_79b9) as f32 / u32::MAX as f32 - 0.5
}

impl Body {
    /// From the pixels whose noise is visible, if there are any.
    pub fn of(sample: &Sample, relief: &Relief) -> Result<Option<Self>> {
        let least = sample.floor;
        let levels = if relief.inner.iter().any(|&level| level > least) { &relief.inner } else { &relief.levels };
        let pixels = || levels.iter().enumerate().filter(|&(_, &level)| level > least);
        let frames = sample.frames().len();
        let (stride, ring) = ((pixels().count() * frames).div_ceil(READINGS).max(1), ring(sample));
        let mut readings = Vec::new();
        for (count, (pixel, &level)) in pixels().enumerate() {
            for k in (count % stride..frames).step_by(stride) {
                let (frame, others) = (sample.frame(k), [(k + 1) % frames, (k + frames - 1) % frames]);
                let around = ring.iter().map(|&apart| frame[(pixel + apart) % frame.len()]);
                let in_time = others.into_iter().filter(|&other| other != k).map(|other| sample.frame(other)[pixel]);
                let loudness: f32 = around.chain(in_time).map(|value| (value / level).min(LOUDEST)).sum();
                let value = frame[pixel] + dither(readings.len()) * sample.step;
                let is_over = |apart: usize| {
                    [pixel.wrapping_sub(apart), pixel + apart]
                        .iter()
                        .all(|&other| frame.get(other).is_some_and(|&other| frame[pixel] > other))
                };
                let (over_relief, is_peak) =
                    (value.max(sample.floor / 2.0) / level, is_over(1) && is_over(sample.shape[0]));
                memory::push("the noise", &mut readings, Reading { over_relief, loudness, is_peak })?;
            }
        }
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
        let (count, peaks) = (quiet.len() as f64, quiet.iter().filter(|reading| reading.is_peak).count() as f64);
        let (error, has_peaks) = (2.5 / count.sqrt(), peaks >= FEWEST_PEAKS * count);
        Ok(Some(Self { quartile, median, lower_power, upper_power, error, has_peaks }))
    }
}

fn quantile(readings: &mut [Reading], share: f64) -> Quantile {
    let rank = (share * readings.len() as f64) as usize;
    Quantile::passed_by(
        1.0 - share,
        readings.select_nth_unstable_by(rank, |a, b| a.over_relief.total_cmp(&b.over_relief)).1.over_relief,
    )
}

/// How far on the pixels around one lie, if a frame's end is joined to its start.
fn ring(sample: &Sample) -> Vec<usize> {
    let ([down, across, aside], pixels) = (sample.strides().map(|stride| RING * stride), sample.pixels());
    let later = [down, across - down, across, across + down].into_iter().chain(sample.is_volume().then_some(aside));
    later.flat_map(|apart| [apart, pixels - apart % pixels]).collect()
}
