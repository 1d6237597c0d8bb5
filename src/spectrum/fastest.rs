//! The frequency of the fastest blood over time.
//!
//! The edge of a spectrum is not the fastest blood: each speed is broadened, by a share of itself that depends on the pulse
//! and the aperture. So the spectra are matched to those of a vessel, whose profile and broadening hold for the whole
//! recording, and whose top speed is free in each window.

use super::blood::Spectra;
use super::follow::{Course, follow};
use super::likeliest::{Vessel, likeliest};
use super::models::{Models, profiles, whittle};
use super::signal::Gate;
use super::speckle::Speckle;
use crate::error::Result;
use crate::interrupt;
use crate::numerics::series::{at_index, bridged, widened};
use crate::numerics::{greatest, least, mean, ranked, sorted};

/// The broadening of a first pass.
const USUAL_BROADENING: f64 = 0.12;

pub struct Trace {
    pub spectra: Spectra,
    pub course: Course,
    pub vessel: Vessel,
    /// That of the frames in which the blood is fast.
    pub speckle: Speckle,
}

/// The windows are `count` frames long, or up to `longest` if the blood is slow. `speckle_of` measures the frames that it is
/// told to, above a frequency.
pub fn fastest_blood(
    gate: &Gate,
    count: usize,
    longest: usize,
    speckle_of: impl Fn(&dyn Fn(usize) -> bool, f64) -> Speckle,
) -> Result<Trace> {
    // A first pass tells how fast the blood is, and so which window and band suit it.
    let rough = roughly(&Spectra::new(gate, count, count / 2, [0.0, 0.5]), &trials(1.2, count), 0.5);
    let heard = rough.turns.iter().zip(&rough.is_heard).filter(|&(_, &is_heard)| is_heard);
    let speeds = sorted(heard.map(|(turns, _)| turns.abs()).chain([1.0 / count as f64]));
    let (peak, reach) = (ranked(&speeds, 0.97), 1.5 * ranked(&speeds, 1.0) + 2.0 / count as f64);
    let longer = count.max(longest.min((20.0 / peak).round() as usize));
    // What is far slower than the diastole says little of the fastest blood, and may be tissue.
    let band = [(0.3 * ranked(&speeds, 0.03)).min(0.05), 1.4 * reach];
    interrupt::check()?;
    let spectra = Spectra::new(gate, longer, (count / 4).max(longer / 8), band);
    // Once the flow fills much of the band, it may be the alias of a faster one.
    let trials = trials(if reach > 0.35 { 1.2 } else { reach }, longer);
    let (rough, windows) = (roughly(&spectra, &trials, peak), 0..spectra.blood.len());

    // The clutter filter takes the low frequencies out of slow blood's echo, so only fast blood is asked about that.
    let is_near_clutter = widened(&rough.is_loud, (spectra.span() / 2.0).round() as usize);
    let speeds = windows.clone().map(|k| rough.turns[k].abs() * f64::from(rough.is_heard[k] && !is_near_clutter[k]));
    let edge = spectra.limit.max(0.1 * peak.min(0.5));
    let is_faint = mean(rough.is_heard.iter().map(|&is_heard| f64::from(is_heard))) < 0.1;
    let slowest = (5.0 * edge).min(0.7 * greatest(speeds.clone()));
    let is_fast = Vec::from_iter(speeds.map(|speed| f64::from(speed >= slowest || is_faint)));
    interrupt::check()?;
    let speckle = speckle_of(&|frame| at_index(&is_fast, spectra.window_at(frame as f64)) > 0.49, edge);
    let (sweeps, fast) = (sweeps(&rough, spectra.span()), Vec::from_iter(windows.filter(|&k| is_fast[k] > 0.0)));
    let vessel = likeliest(&spectra, &trials, &rough.turns, &fast, &sweeps, &speckle);
    let broadenings = Vec::from_iter(sweeps.iter().map(|sweep| sweep.hypot(vessel.broadening)));
    interrupt::check()?;
    let mut course = follow(&spectra, &trials, vessel.profile, &broadenings, peak);
    course.turns.iter_mut().for_each(|turns| *turns *= vessel.scale);
    Ok(Trace { spectra, course, vessel, speckle })
}

/// With a parabola or a plug, whichever is the better.
fn roughly(spectra: &Spectra, trials: &[f64], peak: f64) -> Course {
    let (profiles, windows) = (profiles(), spectra.blood.len());
    let both = [profiles[0], profiles[profiles.len() - 1]];
    let some = spectra.data.picked((0..windows).step_by(windows.div_ceil(60)));
    let costs = whittle(&Models::new(spectra, &both, USUAL_BROADENING, trials).spectra, &some);
    let total = |kind: usize| {
        costs.columns().map(|own| least(own[kind * trials.len()..][..trials.len()].iter().copied())).sum::<f64>()
    };
    follow(spectra, trials, both[usize::from(total(1) < 0.8 * total(0))], &vec![USUAL_BROADENING; windows], peak)
}

/// Top speeds either way, a quarter of a window's resolution apart, or 2% of themselves where that is more.
fn trials(reach: f64, count: usize) -> Vec<f64> {
    let steps = ((reach * count as f64 / 12.0).asinh() / 0.02) as i32;
    (-steps..=steps).map(|step| (0.02 * f64::from(step)).sinh() * 12.0 / count as f64).collect()
}

/// How much the speed changes within each window, as a standard deviation over itself. It acts as more broadening.
fn sweeps(course: &Course, span: f64) -> Vec<f64> {
    let heard =
        course.turns.iter().zip(&course.is_heard).map(|(&turns, &is_heard)| if is_heard { turns } else { f64::NAN });
    let (turns, lag) = (bridged(&Vec::from_iter(heard)), (span / 4.0).round() as usize);
    let change =
        |k: usize| (turns[(k + lag).min(turns.len() - 1)] - turns[k.saturating_sub(lag)]) * span / (2 * lag) as f64;
    // The power of a Hann window has a standard deviation of 0.14 of its length.
    (0..turns.len())
        .map(|k| (0.14 * (change(k) / course.turns[k]).abs()).min(0.6) * f64::from(course.is_heard[k]))
        .collect()
}
