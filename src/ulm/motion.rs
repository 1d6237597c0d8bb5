//! Where a track's bubble will be next, and how surely.
//!
//! Each track learns its own tolerance from its own misses, so a capillary's does not depend on an artery's.

use std::array::from_fn;
use std::f64::consts::TAU;

use nalgebra::Vector3;

use super::crowd::{Bubble, ball};

/// A recursive least-squares fit to a track's last places: an alpha-beta filter, or with `bends` an alpha-beta-gamma.
struct Model {
    /// The bubbles that it remembers.
    memory: f64,
    bends: bool,
    /// Its squared miss grows with this power of the number of frames that it predicts ahead.
    growth: i32,
}

/// A long line averages out a slow bubble's jitter, a short one follows a kink, and a parabola a bend or a pulse.
const MODELS: [Model; 3] = [
    Model { memory: 12.0, bends: false, growth: 0 },
    Model { memory: 4.0, bends: false, growth: 1 },
    Model { memory: 4.0, bends: true, growth: 3 },
];
/// Each link leaves this share of the weight of the misses before it.
const FADING: f64 = 0.85;
/// The chance that a bubble turns to a given model at a link.
const SWITCH: f64 = 0.02;
/// No miss is taken to be under this distance and this share of the step, although drawn tracks have none.
const LEAST_MISS_M: f64 = 1e-7;
const LEAST_MISS: f64 = 0.01;
/// At this share of its links a bubble swerves, as at a branch, by an rms of this share of its step along each axis.
const SWERVES: f64 = 0.01;
const SWERVE: f64 = 0.25;
/// A distance of unknown size is as likely at any scale, over this many factors of e.
const SCALES: f64 = 5.0;

#[derive(Clone, Copy)]
struct Fit {
    place_m: Vector3<f64>,
    /// Over one frame.
    step_m: Vector3<f64>,
    bend_m: Vector3<f64>,
    /// The weighted sum of its squared misses, and the sum of their weights.
    misses_m2: f64,
    weight: f64,
    /// The chance that the bubble follows this model.
    belief: f64,
}

impl Fit {
    fn after(&self, frames: f64) -> Vector3<f64> {
        self.place_m + (self.step_m + self.bend_m * (frames / 2.0)) * frames
    }

    /// The probability density of finding the bubble at a place, so many frames on.
    fn density(&self, model: &Model, frames: f64, place_m: Vector3<f64>, axes: i32) -> f64 {
        let expected_m = self.after(frames);
        let (miss_m2, travel_m) = ((place_m - expected_m).norm_squared(), (expected_m - self.place_m).norm());
        let least_m = LEAST_MISS * travel_m + LEAST_MISS_M;
        if self.weight == 0.0 {
            return of_any_scale(miss_m2.sqrt().max(least_m), axes);
        }
        // Student's distribution allows for a variance that only a few misses have shown.
        let (count, freedom) = (f64::from(axes), 1.5 * self.weight);
        let variance = (self.misses_m2 / self.weight * frames.powi(model.growth) + least_m * least_m) / count;
        let wider = variance + (SWERVE * travel_m).powi(2);
        let height = |variance: f64| (TAU * variance).sqrt().powi(-axes);
        height(variance) * (1.0 + miss_m2 / (freedom * variance)).powf(-(freedom + count) / 2.0)
            + SWERVES * height(wider) * (-miss_m2 / (2.0 * wider)).exp()
    }
}

/// The probability density of a displacement whose size is not yet known.
pub fn of_any_scale(distance_m: f64, axes: i32) -> f64 {
    1.0 / (SCALES * f64::from(axes) * ball(distance_m.max(LEAST_MISS_M), axes))
}

/// A track may be followed backwards in time too.
#[derive(Clone, Copy)]
pub struct Motion {
    fits: [Fit; MODELS.len()],
    bubbles: f64,
    axes: i32,
    pub last: Bubble,
}

impl Motion {
    pub fn between(first: &Bubble, second: &Bubble, axes: i32) -> Self {
        let step_m = (second.place_m - first.place_m) / second.frame.abs_diff(first.frame) as f64;
        let (place_m, belief) = (second.place_m, 1.0 / MODELS.len() as f64);
        let fit = Fit { place_m, step_m, bend_m: Vector3::zeros(), misses_m2: 0.0, weight: 0.0, belief };
        Self { fits: [fit; MODELS.len()], bubbles: 2.0, axes, last: *second }
    }

    fn frames_to(&self, frame: usize) -> f64 {
        frame.abs_diff(self.last.frame) as f64
    }

    /// The bubble's place in a frame, by the likeliest model.
    pub fn forecast(&self, frame: usize) -> Vector3<f64> {
        let best = self.fits.iter().fold(&self.fits[0], |best, fit| if fit.belief > best.belief { fit } else { best });
        best.after(self.frames_to(frame))
    }

    /// Each model's share of the probability density of finding a bubble where it is.
    fn densities(&self, bubble: &Bubble) -> [f64; MODELS.len()] {
        let frames = self.frames_to(bubble.frame);
        from_fn(|k| self.fits[k].belief * self.fits[k].density(&MODELS[k], frames, bubble.place_m, self.axes))
    }

    /// The logarithm of how much likelier a bubble is to be the track's own than one of the crowd about it.
    pub fn evidence(&self, bubble: &Bubble) -> f64 {
        self.densities(bubble).iter().sum::<f64>().ln() - bubble.crowding
    }

    pub fn follow(&mut self, bubble: &Bubble) {
        let (frames, densities) = (self.frames_to(bubble.frame), self.densities(bubble));
        let total = densities.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        (self.bubbles, self.last) = (self.bubbles + 1.0, *bubble);
        for ((fit, model), density) in self.fits.iter_mut().zip(&MODELS).zip(densities) {
            let n = self.bubbles.min(model.memory);
            let [alpha, beta, gamma] = if model.bends {
                [9.0 * n * (n - 1.0) + 6.0, 36.0 * n - 18.0, 60.0].map(|gain| gain / (n * (n + 1.0) * (n + 2.0)))
            } else {
                [4.0 * n - 2.0, 6.0, 0.0].map(|gain| gain / (n * (n + 1.0)))
            };
            let expected_m = fit.after(frames);
            let miss_m = bubble.place_m - expected_m;
            fit.place_m = expected_m + miss_m * alpha;
            fit.step_m += fit.bend_m * frames + miss_m * (beta / frames);
            fit.bend_m += miss_m * (gamma / (frames * frames));
            fit.belief = SWITCH + (1.0 - SWITCH * MODELS.len() as f64) * density / total;
            // A parabola's first miss is the bend that it had yet to learn.
            if !model.bends || self.bubbles > 3.0 {
                fit.misses_m2 = FADING * fit.misses_m2 + miss_m.norm_squared() / frames.powi(model.growth);
                fit.weight = FADING * fit.weight + 1.0;
            }
        }
    }
}
