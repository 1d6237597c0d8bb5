//! The spectrum that is shown, its envelope and its indices, in the user's units.

use super::beats::beats;
use super::doubt::doubt;
use super::fastest::fastest_blood;
use super::gaps::gaps_or_rest;
use super::signal::{Gate, hann};
use super::speckle::Speckle;
use crate::error::{Result, Warning};
use crate::numerics::series::{at_index, sign};
use crate::numerics::{Matrix, greatest, median};

/// The most pixels whose speckle is compared.
const NEAREST: usize = 64;

pub struct Exam {
    pub rate_hz: f64,
    pub center_hz: f64,
    pub speed_m_s: f64,
    /// Between the beam and the vessel.
    pub slant_rad: f64,
    /// The frames in a window.
    pub window: usize,
}

/// Peak systolic, end diastolic and mean velocities.
#[derive(Clone, Copy)]
pub struct Indices(pub [f64; 3]);

impl Indices {
    /// Those three, the pulsatility index and the resistive index.
    pub fn all(self) -> [f64; 5] {
        let [peak, foot, mean] = self.0;
        [peak, foot, mean, (peak - foot) / mean, (peak - foot) / peak]
    }
}

pub struct Spectrum {
    pub times_s: Vec<f64>,
    pub velocities_m_s: Vec<f64>,
    pub power: Matrix,
    pub envelope_m_s: Vec<f64>,
    pub is_measured: Vec<bool>,
    pub echo_hz: f64,
    pub indices: Indices,
    pub least_m_s: f64,
    /// Each beat's time, and its indices.
    pub beats: Vec<(f64, Indices)>,
    pub warning: Option<Warning>,
}

/// The pixels run from the gate's middle out, and so many of them are `inside` it.
pub fn examine(exam: &Exam, all: &Gate, places_m: &[[f64; 3]], inside: usize) -> Result<Spectrum> {
    let (gate, near, rate_hz) = (all.inner(inside), all.inner(NEAREST), exam.rate_hz);
    let places = Vec::from_iter(
        places_m.iter().take(NEAREST).map(|place| place.map(|part| part * exam.center_hz / exam.speed_m_s)),
    );
    let speckle_of = |is_chosen: &dyn Fn(usize) -> bool, edge: f64| {
        let frames = Vec::from_iter((0..near.frames()).filter(|&frame| near.is_recorded[frame] && is_chosen(frame)));
        Speckle::of(&near.high_passed(edge), &frames, &places, exam.slant_rad)
    };
    // A longer window than this would blunt the systole.
    let (count, longest) =
        (exam.window.min(gate.frames()), ((52e-3 * rate_hz).round() as usize).min(gate.frames() / 2));
    let trace = fastest_blood(&gate, count, longest, speckle_of)?;
    let (spectra, turns) = (&trace.spectra, gaps_or_rest(&trace));
    let fastest = greatest(turns.iter().map(|turns| turns.abs()));
    let systolic = (0..turns.len()).filter(|&k| trace.course.is_heard[k] && turns[k].abs() >= 0.6 * fastest);
    let noise = median(systolic.map(|k| trace.course.errors[k])).max(0.0);
    let pulse = beats(&turns, spectra.step as f64 / rate_hz, spectra.span(), noise);

    let echo_hz = trace.speckle.shift * exam.center_hz;
    let per_turn_m_s = rate_hz * exam.speed_m_s / (2.0 * echo_hz * exam.slant_rad.cos());
    let (starts, bins) =
        (Vec::from_iter((0..=gate.frames() - count).step_by(count / 4)), (2 * count).next_power_of_two().max(128));
    // The axis spans one turn. A fifth of it lies against the systolic flow, or more if a reversal needs it.
    let way = sign(pulse.values[0]);
    let first = ((-0.5 + way * (0.5 - 0.2f64.max((-1.4 * way * pulse.values[3]).min(0.5)))) * bins as f64).ceil();
    let mut power = gate.periodograms(&hann(count), &starts, bins, true);
    power.values.chunks_mut(bins).for_each(|column| column.rotate_left(first.rem_euclid(bins as f64) as usize));
    let middles = starts.iter().map(|&start| start as f64 + (count - 1) as f64 / 2.0);
    let at_middles =
        |values: &[f64]| Vec::from_iter(middles.clone().map(|frame| at_index(values, spectra.window_at(frame))));
    let (gaps, [peak, foot, mean, least]) =
        (Vec::from_iter(turns.iter().map(|turns| f64::from(turns.is_nan()))), pulse.values);
    let indices = |turns: [f64; 3]| Indices(turns.map(|turns| per_turn_m_s * turns));
    Ok(Spectrum {
        times_s: middles.clone().map(|frame| frame / rate_hz).collect(),
        velocities_m_s: (0..bins).map(|bin| per_turn_m_s * (first + bin as f64) / bins as f64).collect(),
        power,
        envelope_m_s: at_middles(&pulse.envelope).iter().map(|turns| per_turn_m_s * turns).collect(),
        is_measured: at_middles(&gaps).iter().map(|&gap| gap < 0.5).collect(),
        echo_hz,
        indices: indices([peak, foot, mean]),
        least_m_s: per_turn_m_s * least,
        beats: pulse.each.iter().map(|&(foot, own)| (spectra.middle(foot) / rate_hz, indices(own))).collect(),
        warning: doubt(&trace, &turns, &pulse, per_turn_m_s),
    })
}
