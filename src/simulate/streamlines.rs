//! A vessel in a plane, as rows of points that stand still, and whose strengths run along each row with the blood.
//!
//! The echo of each point is then found once, however many frames there are.

use std::f64::consts::FRAC_PI_2;
use std::ops::Range;

use num_complex::Complex32;
use rayon::prelude::*;
use rustfft::FftPlanner;

use super::phantom::faded;
use super::vessel::{Chance, Draws, Vessel, too_large};
use crate::error::Result;
use crate::memory;
use crate::numerics::series::quick_length;
use crate::numerics::span;
use crate::numerics::vector::along;

/// The samples of a tape from one point to the next.
const FINE: usize = 8;

/// All that will pass through a layer of the vessel, which is drawn along under the points.
struct Tape {
    values: Vec<f32>,
    /// Where it starts, and its speed over that on the axis.
    start_m: f64,
    pace: f64,
    /// Where its bubbles lie on it.
    marks_m: Vec<f64>,
}

pub struct Streamline<'a> {
    vessel: &'a Vessel,
    /// They are an eighth of a wavelength apart, which samples any echo along the line.
    pub points: Vec<[f64; 3]>,
    step_m: f64,
    gains: Vec<f32>,
    tapes: Vec<Tape>,
    /// Each bubble's place in each frame.
    pub bubbles: Vec<([f64; 3], usize)>,
}

pub fn streamlines<'a>(vessel: &'a Vessel, wavelength_m: f64, chance: &mut Chance) -> Result<Vec<Streamline<'a>>> {
    let (axis, step_m, [least_m, most_m]) = (vessel.axis(), wavelength_m / 8.0, span(&vessel.travel_m));
    let (count, points) =
        (((8.0 * vessel.radius_m / wavelength_m).ceil() as usize).max(1), (axis.length_m / step_m + 1e-9) as usize + 1);
    if count.saturating_mul(points) > 1 << 20 || count as f64 * (most_m - least_m) / step_m > f64::from(1 << 23) {
        return too_large();
    }
    // A smooth spectrum takes more speeds than the echo takes rows, so each row of blood carries several layers.
    let is_blood = vessel.bubbles == 0.0;
    let layers = 1 + if is_blood && !vessel.is_plug { 40 / count } else { 0 };
    let longest = quick_length(points + ((most_m - least_m) / step_m) as usize + 20);
    memory::expect_room("the blood", 4 * FINE * longest * (count * layers + 8 * rayon::current_num_threads()))?;
    // A square wavelength of blood scatters as one point does.
    let gain = (step_m * (2.0 * vessel.radius_m / count as f64).max(1e-6) / layers as f64).sqrt() / wavelength_m;
    let stream = if is_blood { &mut chance.strengths } else { &mut chance.places };
    let draws = Vec::from_iter((0..count * layers).map(|_| stream.split()));

    let offset = |line: usize| (2 * line + 1) as f64 / count as f64 - 1.0;
    let tape = |planner: &mut FftPlanner<f32>, (index, draws): (usize, Draws)| {
        let within = if layers > 1 { ((2 * (index % layers)) as f64 + 1.5) / layers as f64 - 1.0 } else { 0.0 };
        let pace = vessel.pace(offset(index / layers) + within / count as f64);
        let start_m = -pace * most_m - 8.0 * step_m;
        let cells = ((axis.length_m - pace * least_m - start_m) / step_m).ceil() as usize + 8;
        let (values, marks) = drawn(cells, vessel.bubbles / count as f64 * step_m / axis.length_m, draws, planner);
        Tape { values, start_m, pace, marks_m: marks.into_iter().map(|mark| start_m + step_m * mark).collect() }
    };
    let mut tapes = draws.into_par_iter().enumerate().map_init(FftPlanner::new, tape).collect::<Vec<_>>().into_iter();
    let line = |line: usize| {
        let place = |along_m: f64| {
            let [on_axis, [x, _, z]] = axis.at(along_m);
            along(on_axis, [-z, 0.0, x], offset(line) * vessel.radius_m)
        };
        let (tapes, alongs_m) = (Vec::from_iter(tapes.by_ref().take(layers)), (0..points).map(|k| step_m * k as f64));
        let mut bubbles = Vec::new();
        for (mark_m, pace) in tapes.iter().flat_map(|tape| tape.marks_m.iter().map(|mark_m| (mark_m, tape.pace))) {
            for (frame, along_m) in vessel.frame_travel_m.iter().map(|travel_m| mark_m + pace * travel_m).enumerate() {
                if (wavelength_m..=axis.length_m - wavelength_m).contains(&along_m) {
                    memory::push("bubbles", &mut bubbles, (place(along_m), frame))?;
                }
            }
        }
        // The ends fade, so that they send no echo of their own.
        let fade = |along_m: f64| {
            faded(along_m.min(axis.length_m - along_m) / wavelength_m) * if is_blood { gain } else { 1.0 }
        };
        let gains = alongs_m.clone().map(|along_m| fade(along_m) as f32).collect();
        Ok(Streamline { vessel, points: alongs_m.map(place).collect(), step_m, gains, tapes, bubbles })
    };
    (0..count).map(line).collect()
}

/// A tape of so many cells: white noise, or a spike for each bubble, of which a cell has a `density`. Returns their cells too.
fn drawn(cells: usize, density: f64, mut draws: Draws, planner: &mut FftPlanner<f32>) -> (Vec<f32>, Vec<f64>) {
    let (count, mut marks) = (FINE * quick_length(cells), Vec::new());
    let value = |sample: usize| {
        if density == 0.0 {
            return (FINE as f64).sqrt() * draws.normal();
        }
        let is_bubble = draws.uniform() < density / FINE as f64;
        marks.extend(is_bubble.then(|| sample as f64 / FINE as f64));
        FINE as f64 * f64::from(is_bubble)
    };
    let mut values = Vec::from_iter((0..count).map(value).map(|own| Complex32::from(own as f32)));
    planner.plan_fft_forward(count).process(&mut values);
    for (bin, value) in values.iter_mut().enumerate() {
        // The points hold no more than half a period to a cell. An echo hears under 0.4 of one.
        let beyond = ((bin.min(count - bin) * FINE) as f64 / count as f64 - 0.4) / 0.2;
        *value *= if beyond < 1.0 { ((FRAC_PI_2 * beyond.max(0.0)).cos().powi(2) / count as f64) as f32 } else { 0.0 };
    }
    planner.plan_fft_inverse(count).process(&mut values);
    (values.iter().map(|value| value.re).collect(), marks)
}

impl Streamline<'_> {
    /// Appends the strengths of some of its points at a moment, times a `share`.
    pub fn strengths(&self, points: Range<usize>, (moment, share): (usize, f64), strengths: &mut Vec<f32>) {
        let first = strengths.len();
        strengths.resize(first + points.len(), 0.0);
        for tape in &self.tapes {
            let at = FINE as f64 * (-tape.start_m - tape.pace * self.vessel.travel_m[moment]) / self.step_m;
            let (cells, late) = (
                tape.values[at as usize + FINE * points.start..].as_chunks::<FINE>().0,
                (at - at as usize as f64) as f32,
            );
            strengths[first..]
                .iter_mut()
                .zip(cells)
                .for_each(|(sum, cell)| *sum += cell[0] + late * (cell[1] - cell[0]));
        }
        let strength = (share * self.vessel.strengths[moment]) as f32;
        strengths[first..].iter_mut().zip(&self.gains[points]).for_each(|(own, gain)| *own *= gain * strength);
    }
}
