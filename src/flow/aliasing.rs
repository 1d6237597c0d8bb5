//! Tells in which turn the Doppler phase lies, from measures of the velocity that are coarser and do not wrap.
//!
//! One is the phase from one firing to the next, whose Nyquist limit is as many times higher as a frame has firings. The other
//! is the shift of the echoes' envelope from one frame to the next, which has no limit but the pulse's length.

use std::f32::consts::{PI, TAU};

use nalgebra::{Matrix3, Vector3};
use num_complex::Complex32;
use rayon::prelude::*;

use super::pool::Pool;
use crate::backend::{Block, Flow, Pairs, Resources};
use crate::error::{G, Result, Warning};
use crate::memory;
use crate::model::Plan;
use crate::numerics::quantile;
use crate::numerics::vector::{centroid, distance};

/// The wavelengths over which those are averaged. Beside a vessel, the phase between two angles shows the vessel's place too,
/// and that cancels only over both its sides.
const POOLED: f64 = 1.5;
/// The independent values that a neighbourhood gives for each pair of images, if a thin vessel crosses it.
const GRAINS: f32 = 3.0;
/// The steps each way at which the envelope is compared with the next frame's.
const REACH: usize = 2;
/// Another turn is taken once it is nearer by this many standard errors.
const SURE: f32 = 1.5;

/// A pixel's radians from one frame to the next, roughly.
#[derive(Clone, Copy)]
pub struct Rough {
    pub turn: f32,
    pub error: f32,
    /// The echo's own frequency over the centre frequency, where that is known, and else 1.
    pitch: f32,
}

impl Rough {
    const UNKNOWN: Self = Self { turn: 0.0, error: f32::INFINITY, pitch: 1.0 };
}

pub fn pool<'a>(plan: &Plan, resources: &'a Resources) -> Result<Pool<'a>> {
    Pool::new(&plan.scan, POOLED * plan.wavelength_m(), resources.workers.pool())
}

/// From a block's filtered `shots`, whose images follow its own.
pub fn between_firings(block: Block, shots: usize, pool: &Pool, backend: &mut dyn Flow) -> Result<Vec<Rough>> {
    let (first, count) = (block.ring + block.count, block.count);
    let mut next = backend.correlate(Pairs { images: first..first + (shots - 1) * count, lag: count, offset: 0 })?;
    let mut power = backend.correlate(Pairs { images: first..first + shots * count, lag: 0, offset: 0 })?;
    pool.blur([&mut next, &mut power])?;
    let rough = |(next, power): (&Complex32, &Complex32)| {
        let coherence = (next / power.re).norm() * shots as f32 / (shots - 1) as f32;
        let (pairs, scale) = (GRAINS * block.recorded as f32, shots as f32);
        // A coherence that chance could give says nothing.
        match coherence * coherence * pairs > 4.0 {
            true => Rough {
                turn: scale * next.arg(),
                error: scale * ((coherence.powi(-2) - 1.0).max(0.01) / (2.0 * pairs)).sqrt(),
                pitch: 1.0,
            },
            false => Rough::UNKNOWN,
        }
    };
    memory::collected("Doppler images", next.iter().zip(&power).map(rough))
}

/// The radians by which each pixel is turned back from one of its `shots` to the next as they are compounded. Slow flow loses
/// under half a decibel without that, and is left as it is.
pub fn turns_of_shots(rough: &[Rough], shots: usize) -> Result<Vec<f32>> {
    let turn = |own: &Rough| {
        own.turn / shots as f32 * ((own.turn.abs() - SURE * own.error) / (PI / 4.0) - 1.0).clamp(0.0, 1.0)
    };
    memory::collected("Doppler images", rough.iter().map(turn))
}

/// What a block's filtered frames show of their own motion.
pub struct Doppler {
    /// Each pixel's power and its correlation with the next frame, at one scale.
    power: Vec<Complex32>,
    next: Vec<Complex32>,
    rough: Vec<Rough>,
    frames: f32,
}

impl Doppler {
    /// It measures the envelope's shift, where that is surer than what is known `already`.
    pub fn new(
        plan: &Plan,
        block: Block,
        already: Option<Vec<Rough>>,
        (pool, resources): (&Pool, &Resources),
        backend: &mut dyn Flow,
    ) -> Result<Self> {
        let mut pairs = |lag: usize, offset| {
            backend.correlate(Pairs { images: block.filtered..block.filtered + block.count - lag, lag, offset })
        };
        let (power, next) = (pairs(0, 0)?, pairs(1, 0)?);
        let mut rough = already.map_or_else(|| memory::filled("Doppler images", power.len(), Rough::UNKNOWN), Ok)?;
        let Some(rows) = rows_apart(plan) else {
            return Ok(Self { power, next, rough, frames: block.recorded as f32 });
        };
        let reach = REACH.min((plan.scan.shape()[0] - 1) / 2 / rows);
        let offsets = (-(reach as isize)..=reach as isize).map(|steps| steps * rows as isize);
        let mut shifted = offsets.clone().map(|offset| pairs(1, offset)).collect::<Result<Vec<_>>>()?;
        let (threads, turn_of) = (resources.workers.pool(), turn_of_rows(plan, rows, reach));
        let is_sound = |pixel: usize| {
            next[pixel].norm() > 0.0 && offsets.clone().all(|own| power[pixel.wrapping_add_signed(own)].re > 0.0)
        };
        let mut level = memory::filled("Doppler images", power.len(), Complex32::ZERO)?;
        let weigh = |(pixel, level): (usize, &mut Complex32)| {
            *level = turn_of(pixel)
                .filter(|_| is_sound(pixel))
                .map_or(Complex32::ZERO, |turn| Complex32::new(1.0, turn) * power[pixel].re)
        };
        threads.install(|| level.par_iter_mut().enumerate().with_min_len(4096).for_each(weigh));
        for (plane, offset) in shifted.iter_mut().zip(offsets.clone()) {
            // The Doppler phase is taken out, so that the blood of a whole vessel adds up.
            let turn = |(pixel, own): (usize, &mut Complex32)| {
                let other = power.get(pixel.wrapping_add_signed(offset)).filter(|_| level[pixel].re > 0.0);
                *own = other.map_or(Complex32::ZERO, |other| {
                    *own * (next[pixel].conj() / next[pixel].norm()) * (power[pixel].re / other.re).sqrt()
                });
            };
            threads.install(|| plane.par_iter_mut().enumerate().with_min_len(4096).for_each(turn));
        }
        pool.blur(shifted.iter_mut().chain([&mut level]))?;
        let improve = |(pixel, rough): (usize, &mut Rough)| {
            let (coherences, turn) =
                (shifted.iter().map(|own| own[pixel].norm() / level[pixel].re), level[pixel].im / level[pixel].re);
            if let Some([steps, error]) = peak(coherences, GRAINS * block.recorded as f32) {
                // A peak beyond the steps that were taken shows only which way the blood goes.
                let error = (turn * error).abs().max(if steps.abs() > reach.max(2) as f32 { PI / 2.0 } else { 0.0 });
                if error < rough.error / 2.0 {
                    (rough.turn, rough.error) = (-turn * steps, error);
                }
                let off = |side: usize, way: f32| {
                    way * (shifted[side][pixel] * Complex32::cis(-way * turn)).arg() * shifted[side][pixel].norm()
                };
                let weight = shifted[reach - 1][pixel].norm() + shifted[reach + 1][pixel].norm();
                let pitch = 1.0 + (off(reach - 1, -1.0) + off(reach + 1, 1.0)) / weight / turn;
                rough.pitch = if pitch > 0.7 { pitch.min(1.1) } else { 0.7 };
            }
        };
        threads.install(|| rough.par_iter_mut().enumerate().with_min_len(4096).for_each(improve));
        Ok(Self { power, next, rough, frames: block.recorded as f32 })
    }

    /// A phase of a pixel's, in the turn that the rough measure shows. That leaves it as it is unless it is sure.
    #[inline]
    pub fn unwrapped(&self, pixel: usize, angle: f32) -> f32 {
        let Rough { turn, error, .. } = self.rough[pixel];
        let is_sure = (turn - angle).abs() > PI + SURE * error && error < PI / 2.0;
        if is_sure { angle + TAU * ((turn - angle) / TAU).round() } else { angle }
    }

    /// The same as the turn that an echo at the centre frequency would have. Fast blood keeps only the low part of a wide band
    /// coherent, so past the Nyquist limit the echo's own frequency takes over.
    #[inline]
    pub fn at_center(&self, pixel: usize, angle: f32) -> f32 {
        let own = self.unwrapped(pixel, angle);
        own / (1.0 + (self.rough[pixel].pitch - 1.0) * (4.0 * (own.abs() / PI - 1.0)).clamp(0.0, 1.0))
    }

    /// The share of the blood's power whose turn is in doubt.
    pub fn doubtful_share(&self, pool: &Pool) -> Result<f64> {
        /// Blood stands this far over the usual pixel, or else stays this coherent from one frame to the next.
        const LOUD: f32 = 10.0;
        const COHERENT: f32 = 0.5;
        /// Under this coherence the blood has left its pixel by the next frame.
        const GONE: f32 = 0.15;
        let usual =
            quantile(self.power.iter().step_by(1 + self.power.len() / 4096).map(|own| own.re.into()), 0.5) as f32;
        let mut around = memory::collected(
            "Doppler images",
            self.next.iter().zip(&self.power).map(|(next, power)| Complex32::new(next.norm(), power.re)),
        )?;
        pool.blur([&mut around])?;
        let (mut doubtful, mut all) = (0.0, f64::MIN_POSITIVE);
        for (pixel, (next, power)) in self.next.iter().zip(&self.power).enumerate() {
            let coherence = around[pixel].re / around[pixel].im;
            if power.re > LOUD * usual || coherence > COHERENT {
                let (Rough { turn, error, .. }, angle) = (self.rough[pixel], next.arg());
                let is_unknown = error >= PI / 2.0
                    && (angle.abs() > 0.75 * PI || coherence.powi(2) < GONE.powi(2) + 1.0 / self.frames);
                let is_in_doubt = is_unknown || error < PI && (self.unwrapped(pixel, angle) - turn).abs() > 0.9 * PI;
                (doubtful, all) = (doubtful + f64::from(is_in_doubt) * f64::from(power.re), all + f64::from(power.re));
            }
        }
        Ok(doubtful / all)
    }
}

/// The place of the Gaussian that fits some coherences, in steps from the middle one, and its standard error if they come from so
/// many independent `pairs` of values.
fn peak(coherences: impl ExactSizeIterator<Item = f32>, pairs: f32) -> Option<[f32; 2]> {
    let (first, mut highest) = (-f64::from(coherences.len() as u32 / 2), 0.0f64);
    let (mut normal, mut right) = (Matrix3::<f64>::zeros(), Vector3::zeros());
    for (step, coherence) in coherences.map(f64::from).enumerate() {
        // Chance alone gives a little coherence, so the tails count for less than their noise says.
        let (place, weight) = (first + step as f64, coherence.powi(3));
        let row = Vector3::new(1.0, place, place * place);
        (normal, right) = (normal + row * row.transpose() * weight, right + row * (weight * coherence.max(1e-9).ln()));
        highest = highest.max(coherence);
    }
    let inverse = normal.cholesky()?.inverse();
    let (slope, bend) = ((inverse * right).y, -2.0 * (inverse * right).z);
    let rates = Vector3::new(0.0, 1.0, 2.0 * slope / bend) / bend;
    // Neighbours along a long pulse share their noise.
    let variance = highest * (1.0 - highest * highest).max(0.05) * (2.0 * bend).min(1.0) / (2.0 * f64::from(pairs));
    // Each pixel was turned by its own phase, so noise alone reaches a quarter of this.
    let is_sound = bend > 0.005 && highest * highest * f64::from(pairs) > 10.0;
    is_sound.then(|| [slope / bend, (variance * rates.dot(&(inverse * rates))).sqrt()].map(|own| own as f32))
}

/// How many rows make a step of the envelope's correlation: about a third of a wavelength. None if the image has too few.
fn rows_apart(plan: &Plan) -> Option<usize> {
    let rows = plan.scan.shape()[0];
    let apart_m = distance(plan.scan.voxel_m(rows / 2), plan.scan.voxel_m((rows / 2).checked_sub(1)?));
    (rows > 2).then(|| ((plan.wavelength_m() / 3.0 / apart_m).round() as usize).clamp(1, (rows / 6).max(1)))
}

/// The radians of phase that a shift by so many `rows` makes at a pixel, if the pixels follow the beam there closely enough, for a
/// `reach` of such steps each way.
fn turn_of_rows(plan: &Plan, rows: usize, reach: usize) -> impl Fn(usize) -> Option<f32> + Sync {
    let (middle_m, height) =
        (centroid((0..plan.probe.elements()).map(|own| plan.element_m(own))), plan.scan.shape()[0]);
    move |pixel| {
        let is_within = (reach * rows..height - reach * rows).contains(&(pixel % height));
        let [above_m, below_m] = is_within.then(|| [pixel - rows, pixel + rows].map(|own| plan.scan.voxel_m(own)))?;
        let (apart_m, further_m) =
            (distance(above_m, below_m) / 2.0, distance(below_m, middle_m) - distance(above_m, middle_m));
        let is_along = plan.scan.grid().is_some() || further_m.abs() > apart_m;
        // A grid's column runs aslant to the way back, and the way out mostly runs along it.
        let share = if plan.scan.grid().is_some() { 0.5 + further_m.abs() / apart_m / 4.0 } else { further_m.signum() };
        (is_along && apart_m < plan.wavelength_m()).then(|| 2.0 * TAU * (share * apart_m / plan.wavelength_m()) as f32)
    }
}

/// For the greatest [`Doppler::doubtful_share`] of any block.
pub fn warning(plan: &Plan, share: f64, frame_rate_hz: f64) -> Option<Warning> {
    const MANY: f64 = 0.15;
    let message = format!(
        "The blood may be faster than the Nyquist limit of {} m/s in {:.0}% of its power, and neither the firings nor the echoes' envelope show by how much. Those velocities may be aliased. Raise the frame rate, give the `pulse_repetition_frequency` of several angles, or use rows half a wavelength apart and more frames.",
        G((plan.wavelength_m() * frame_rate_hz / 4.0 * 1e3).round() / 1e3),
        100.0 * share
    );
    (share > MANY).then(|| Warning::new("TUI:aliased", message))
}
