//! The speed of the scalp or the bone from the moveout of its floor's echo: the speed at which that arrives as predicted, at every angle.
//!
//! Each trial scales the thickness with the speed, which keeps the echo's time straight down. It predicts the echo in every
//! trace, gathers the traces by the place that they reflect from, and sums their phases there.

use std::collections::BTreeMap;

use num_complex::Complex64;
use rayon::prelude::*;

use super::arrivals::Arrivals;
use super::peak::{greatest, steps, vertex};
use super::reflection::{Layer, Plate};
use super::subject::Subject;
use crate::error::Result;
use crate::memory;
use crate::model::{Plan, Skull};
use crate::numerics::{Curve, Polyline, evenly, quantile};

/// The sine of 43 degrees. Past that angle in the bone the echo fades, and runs into the head wave.
const STEEPEST: f64 = 0.68;
/// The outer echo keeps its phase up to the critical angle, and is taken to this share of that angle's sine.
const SUBCRITICAL: f64 = 0.8;
/// The floor's echo must follow that of the top by this many periods to have a phase of its own.
const APART_PERIODS: f64 = 1.2;
/// With fewer traces, chance alone brings their phases close.
const FEWEST_TRACES: usize = 30;
/// The steps between the logarithms of the factors at which rays are traced, at most, and at which the phases are summed.
const TRIAL_STEP: f64 = 0.1;
const FINE_STEP: f64 = 0.005;
/// The stretches of the face whose own best speeds give the spread.
const STRETCHES: usize = 4;

/// Under this quality the echo fits no one speed, as in porous or rough bone.
pub const GOOD_QUALITY: f64 = 0.7;
/// A quality that falls by less at 10% from its peak comes from too few angles to tell speeds apart.
const LEAST_LEVERAGE: f64 = 0.002;
/// Past this spread, the stretches of the face disagree.
pub const MOST_SPREAD: f64 = 0.04;
/// Fewer transmits give no moveout, whatever their quality seems to be.
pub const FEWEST_TRANSMITS: usize = 3;

pub struct Fit {
    /// The best factor on the speeds, unless too few traces have the echo.
    pub factor: Option<f64>,
    /// The phases' agreement at it, from 0 for chance to 1.
    pub quality: f64,
    /// The relative standard error of the factor.
    pub spread: f64,
    /// Whether the quality falls away from the factor.
    pub has_leverage: bool,
    /// Whether a matrix probe is so small that the waves from its edges pull the factor.
    pub is_cramped: bool,
}

impl Fit {
    pub const NONE: Self =
        Self { factor: None, quality: 0.0, spread: f64::INFINITY, has_leverage: false, is_cramped: false };

    /// The factor, if the echo is clear and comes from enough angles to be sure of it.
    pub fn sure_factor(&self) -> Option<f64> {
        let is_sure =
            self.quality >= GOOD_QUALITY && self.has_leverage && self.spread <= MOST_SPREAD && !self.is_cramped;
        self.factor.filter(|_| is_sure)
    }
}

/// What is fitted, and how thoroughly.
#[derive(Clone, Copy)]
pub struct Trials {
    pub layer: Layer,
    /// They go to a factor of `exp(reach)` each way.
    pub reach: f64,
    /// So many transmits at most are read, evenly spread.
    pub transmits: usize,
    /// The bone may be this fast, whatever its speeds are said to be. That limits the angles.
    pub fastest_m_s: f64,
}

impl Trials {
    pub fn of(layer: Layer, reach: f64) -> Self {
        Self { layer, reach, transmits: usize::MAX, fastest_m_s: 0.0 }
    }
}

/// For a skull that was found with the subject's scalp, and with the bone at these speeds.
pub fn fit(subject: &Subject, arrivals: &Arrivals, skull: &Skull, speeds_m_s: [f64; 2], trials: Trials) -> Result<Fit> {
    let (plan, pool, Trials { layer, reach, .. }) = (&subject.plan, subject.resources.workers.pool(), trials);
    let (all, elements) = (plan.transmits.count(), plan.probe.elements());
    let Some(plate) = Plate::of(plan, skull, layer).filter(|_| all >= FEWEST_TRANSMITS) else { return Ok(Fit::NONE) };
    let count = trials.transmits.min(all);
    let transmits = Vec::from_iter(evenly(count, all));
    let recorded = |echo: usize| transmits[echo / elements] * elements + echo % elements;
    let predict = |factor: f64, thicknesses: f64| {
        let face_m = plate.face_m(thicknesses);
        let times_s = match layer {
            Layer::Scalp => subject.times_in_scalp_s(&face_m, factor * plan.medium.water_speed_m_s)?,
            Layer::Bone => subject.times_s(&face_m, Some((speeds_m_s.map(|speed| factor * speed), skull)))?,
        };
        pool.install(|| plate.echoes(&face_m, &times_s, &transmits))
    };
    let steepest = if layer == Layer::Scalp { SUBCRITICAL } else { STEEPEST };
    let most_slowness_s_m = steepest / speeds_m_s[1].max(trials.fastest_m_s);

    // The same traces and places serve every trial, so that the peak is theirs and not their number's.
    let (inner, outer) = (predict(1.0, 1.0)?, predict(1.0, 0.0)?);
    memory::expect_room("the face's echoes", 16 * inner.len())?;
    let mut by_place = BTreeMap::<usize, Vec<usize>>::new();
    for (trace, (inner, outer)) in inner.iter().zip(&outer).enumerate() {
        let is_apart = (inner.time_s - outer.time_s) * plan.sampling.center_hz > APART_PERIODS;
        let is_clear = arrivals.is_recorded[recorded(trace)] && inner.slowness_s_m < most_slowness_s_m && is_apart;
        if let Some(place) = inner.place.filter(|_| is_clear) {
            by_place.entry(place).or_default().push(trace);
        }
    }
    let (places, is_cramped) = (
        Vec::from_iter(by_place.into_values()),
        is_cramped(plan, &plate, if layer == Layer::Scalp { plan.medium.water_speed_m_s } else { speeds_m_s[1] }),
    );
    let counts = Vec::from_iter(places.iter().map(Vec::len));
    if counts.iter().sum::<usize>() < FEWEST_TRACES {
        return Ok(Fit { is_cramped, ..Fit::NONE });
    }

    // The times are smooth in the speed, so a spline through a few trials gives them all.
    let trials = steps(-reach, reach / (reach / TRIAL_STEP).ceil(), reach);
    let times_of = |log: &f64| {
        memory::collected("the face's echoes", predict(log.exp(), log.exp())?.iter().map(|echo| echo.time_s))
    };
    let predicted_s: Vec<Vec<f64>> = trials.iter().map(times_of).collect::<Result<_>>()?;
    let fine = steps(-reach, FINE_STEP, reach);
    let sizes_at = |traces: &Vec<usize>| {
        let mut sums = vec![Complex64::ZERO; fine.len()];
        for &trace in traces {
            let times_s = Vec::from_iter(predicted_s.iter().map(|trial| trial[trace]));
            let Some(curve) = Curve::through(&trials, &times_s) else { continue };
            sums.iter_mut()
                .zip(&fine)
                .for_each(|(sum, &log)| *sum += arrivals.phasor(recorded(trace), curve.at(log)[0], 0.0));
        }
        Vec::from_iter(sums.into_iter().map(Complex64::norm))
    };
    let sizes: Vec<Vec<f64>> = pool.install(|| places.par_iter().map(sizes_at).collect());
    Ok(Fit { is_cramped, ..judged(fine, &counts, &sizes) })
}

/// From the size of each place's sum of so many phasors, at each of some logarithms of the factor.
fn judged(logs: Vec<f64>, counts: &[usize], sizes: &[Vec<f64>]) -> Fit {
    let total = counts.iter().sum::<usize>();
    let mut stretches = vec![vec![0.0; logs.len()]; STRETCHES];
    let mut before = 0;
    for (count, sizes) in counts.iter().zip(sizes) {
        before += count;
        let sums = &mut stretches[(STRETCHES * before).div_ceil(total) - 1];
        sums.iter_mut().zip(sizes).for_each(|(sum, size)| *sum += size);
    }
    let chance: f64 = counts.iter().map(|&count| (count as f64).sqrt()).sum();
    let quality_at =
        |k: usize| (stretches.iter().map(|sums| sums[k]).sum::<f64>() - chance) / (total as f64 - chance).max(1.0);
    let qualities = Vec::from_iter((0..logs.len()).map(quality_at));
    let (best, quality) = summit(&logs, &qualities);

    let own = Vec::from_iter(stretches.iter().map(|sums| summit(&logs, sums).0));
    let mean = own.iter().sum::<f64>() / STRETCHES as f64;
    let variance = own.iter().map(|log| (log - mean).powi(2)).sum::<f64>() / (STRETCHES - 1) as f64;
    let tried = logs[0]..=logs[logs.len() - 1];
    let curve = Polyline { x: logs, z: qualities };
    let beside = [best - 0.1, best + 0.1].into_iter().filter(|log| tried.contains(log)).map(|log| curve.at(log));
    Fit {
        factor: Some(best.exp()),
        quality,
        spread: (variance / STRETCHES as f64).sqrt(),
        has_leverage: beside.reduce(f64::max).is_some_and(|beside| quality - beside > LEAST_LEVERAGE),
        is_cramped: false,
    }
}

/// The place of the greatest value, between the steps, and that value.
fn summit(logs: &[f64], values: &[f64]) -> (f64, f64) {
    let (k, height) = greatest(values.iter().copied());
    let is_inside = k > 0 && k + 1 < values.len();
    (logs[k] + if is_inside { FINE_STEP * vertex([values[k - 1], height, values[k + 1]]) } else { 0.0 }, height)
}

fn is_cramped(plan: &Plan, plate: &Plate, speed_m_s: f64) -> bool {
    /// In simulations the speed is within 3% if the array spans this many Fresnel zones of the echo, and 12% off at 0.9.
    const ZONES: f64 = 1.3;
    let [outer_m, inner_m] = plate.depths_m.each_ref().map(|depths_m| quantile(depths_m.iter().copied(), 0.5));
    let reach_m = outer_m - plan.probe.face_m() + (inner_m - outer_m) * speed_m_s / plan.medium.water_speed_m_s;
    let [across_m, along_m] = plan.array_spans_m().map(|[low, high]| high - low);
    plan.is_matrix() && across_m.max(along_m).powi(2) < ZONES * ZONES * 2.0 * reach_m * plan.wavelength_m()
}
