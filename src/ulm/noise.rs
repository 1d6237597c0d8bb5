//! The noise at each pixel, and the threshold that it seldom passes.
//!
//! The relief says how the noise's level changes over the image. Divided by that, the frames have one distribution,
//! whose end is the threshold. Pixels whose noise is mostly hidden under the floor have a second one of their own.

use std::ops::Range;

use rayon::ThreadPool;
use rayon::prelude::*;

use super::body::{self, Body};
use super::movie::Movie;
use super::relief::{self, Relief};
use super::sample::{self, Outline, Sample};
use super::tail::{self, Peaks};
use super::{hidden, visible};
use crate::backend::noise::{Evidence, HEIGHT_BINS, Heights, LASTING_SHARE, NoiseFactors, NoiseSample, Probed};
use crate::backend::{Sieve, Simd};
use crate::error::Result;
use crate::memory;

pub struct Noise {
    relief: Vec<f32>,
    pub factors: NoiseFactors,
    /// What a bubble must pass at each pixel.
    pub thresholds: Vec<f32>,
}

impl Noise {
    /// `threshold_db` takes the place of the default, and counts from the rms.
    pub fn of(movie: &Movie, threshold_db: Option<f64>, simd: Simd) -> Result<Self> {
        let sample = Sample::of(movie, simd)?;
        let Relief { levels, inner } = Relief::of(&sample)?;
        let survey = Survey::of(&sample.outline, &levels, &inner)?;
        let (readings, (shown, heights)) = rayon::join(
            || body::readings(&sample, &survey.probed),
            || rayon::join(|| hidden::shown(&sample, &levels), || heights(&sample, &levels)),
        );
        let evidence = Evidence { readings: readings?, heights: heights?, shown: shown? };
        let (factors, mut thresholds) = (survey.factors(&sample.outline, evidence, threshold_db)?, inner);
        thresholds.iter_mut().zip(&levels).for_each(|(threshold, &level)| *threshold = factors.threshold_at(level));
        Ok(Self { relief: levels, factors, thresholds })
    }

    /// Where the noise is hidden, this is the rms of Rayleigh noise that would end where it does.
    pub fn rms(&self, pixel: usize) -> f32 {
        self.factors.rms_at(self.relief[pixel])
    }
}

/// The same for each of some runs of a GPU's images, of a shape. The GPU keeps the reliefs.
pub fn on_device(
    sieve: &mut dyn Sieve,
    (parts, shape): (&[Range<usize>], [usize; 3]),
    threshold_db: Option<f64>,
    pool: &ThreadPool,
) -> Result<Vec<NoiseFactors>> {
    let (pixels, mut outlines, mut samples) = (shape.iter().product(), Vec::new(), Vec::new());
    for part in parts {
        let chosen = Vec::from_iter(sample::chosen(part.len(), pixels).map(|own| part.start + own));
        let (outline, kept) = Outline::of(shape, &sieve.faintest(&chosen)?, false);
        let images = kept.into_iter().map(|frame| chosen[frame]).collect();
        samples.push(NoiseSample { images, grading: outline.grading, raising: relief::raising(outline.frames) });
        outlines.push(outline);
    }
    let quiet = sieve.quiet_levels(&samples)?.par_chunks(pixels).zip(&outlines);
    let sunk: Vec<_> = pool.install(|| quiet.map(|(levels, own)| relief::without_islands(levels, own)).collect());
    for (index, levels) in sunk.into_iter().enumerate() {
        levels?.map_or(Ok(()), |levels| sieve.set_quiet_levels(index, &levels))?;
    }
    let reliefs = sieve.reliefs(&samples)?.par_chunks(2 * pixels).zip(&outlines);
    let surveys = reliefs.map(|(both, own)| Survey::of(own, &both[..pixels], &both[pixels..]));
    let surveys: Vec<_> = pool.install(|| surveys.collect::<Result<_>>())?;
    let evidence = (0..parts.len()).map(|index| sieve.evidence(index, &samples[index], &surveys[index].probed));
    let evidence: Vec<_> = evidence.collect::<Result<_>>()?;
    let all = (surveys, outlines, evidence).into_par_iter();
    pool.install(|| all.map(|(survey, outline, evidence)| survey.factors(&outline, evidence, threshold_db)).collect())
}

/// What a relief says of its sample.
struct Survey {
    probed: Vec<Probed>,
    /// Where the noise is hidden and where it is visible: how many values there are, and the sum of their step over the relief.
    areas: [(usize, f64); 2],
}

impl Survey {
    fn of(outline: &Outline, levels: &[f32], inner: &[f32]) -> Result<Self> {
        let areas = || {
            let (Outline { frames, grading, .. }, mut areas) = (*outline, [(0, 0.0); 2]);
            for levels in levels.chunk_by(|one, other| (*one > grading.floor) == (*other > grading.floor)) {
                let (values, steps) = &mut areas[usize::from(levels[0] > grading.floor)];
                *values += frames * levels.len();
                // In single precision the quotients can be subnormal, which some processors are very slow at.
                *steps += frames as f64
                    * f64::from(grading.step)
                    * levels.iter().map(|&own| f64::from(own).recip()).sum::<f64>();
            }
            areas
        };
        let (probed, areas) = rayon::join(|| body::probed(outline, levels, inner), areas);
        Ok(Self { probed: probed?, areas })
    }

    fn factors(&self, outline: &Outline, evidence: Evidence, threshold_db: Option<f64>) -> Result<NoiseFactors> {
        let (Evidence { readings, heights, shown }, grading) = (evidence, outline.grading);
        let body = Body::of(grading, &self.probed, &readings)?;
        let [hidden_peaks, visible_peaks] = [0, 1].map(|kind| Peaks::new(&heights[kind], self.areas[kind]));
        let is_mostly_hidden = shown.len() > visible_peaks.pixels;
        let hidden = hidden::factors(outline, shown, &hidden_peaks, body.as_ref());
        // Where most noise is hidden, the patches that stand clear of the floor are no fair sample of it.
        let visible = body
            .map(|body| visible::factors(outline, &body, &visible_peaks))
            .filter(|visible| !is_mostly_hidden || visible.threshold > hidden.threshold)
            .unwrap_or(hidden);
        let rms = [hidden, visible].map(|own| own.rms as f32);
        let (threshold, lift, least) = match threshold_db {
            Some(decibels) => (rms.map(|rms| 10f64.powf(decibels / 20.0) as f32 * rms), 0.0, grading.blank),
            // Rounding may have lifted a value by half a step.
            None => ([hidden, visible].map(|own| own.threshold as f32), grading.step / 2.0, 0.0),
        };
        Ok(NoiseFactors { floor: grading.floor, rms, threshold, lift, least })
    }
}

/// Counts the sample's local peaks.
fn heights(sample: &Sample, relief: &[f32]) -> Result<Box<Heights>> {
    let (Outline { frames: count, grading, .. }, none) = (sample.outline, [[[0; HEIGHT_BINS]; 2]; 2]);
    let mut of_frames: Vec<Heights> = memory::filled("the noise", count, none)?;
    of_frames.par_iter_mut().enumerate().for_each(|(k, heights)| {
        let (frame, partner) = (sample.frame(k), sample.frame(if k ^ 1 < count { k ^ 1 } else { k.max(1) - 1 }));
        sample.each_peak(frame, |pixel| {
            let lasts = count > 1 && partner[pixel] > LASTING_SHARE * frame[pixel];
            let counts = &mut heights[usize::from(relief[pixel] > grading.floor)][usize::from(lasts)];
            let height = ((frame[pixel] - grading.step / 2.0) / relief[pixel]).ln();
            if let Some(count) = counts.get_mut(tail::bin(height.into())) {
                *count += 1;
            }
        });
    });
    let mut all = Box::new(none);
    for heights in &of_frames {
        let counts = all.as_flattened_mut().as_flattened_mut().iter_mut();
        counts.zip(heights.as_flattened().as_flattened()).for_each(|(count, more)| *count += more);
    }
    Ok(all)
}
