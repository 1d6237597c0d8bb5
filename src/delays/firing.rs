//! Turns a plan's transmits into the scene's sources and traces.

use bytemuck::Zeroable;
use rayon::prelude::*;

use super::beam;
use crate::backend::{Acquisitions, Traces, Wave, WaveEdges, WaveKind};
use crate::error::Result;
use crate::memory;
use crate::model::{Plan, Signal, Transmits};

/// The sources that are not elements: their delays in periods, as `[wave][element]`, and what else describes them.
///
/// A record that starts late is one whose wave was fired early. So single elements become waves too, if theirs differ.
pub fn waves(plan: &Plan, signal: Signal, shots: &[Vec<usize>], order: &[usize]) -> Result<(Vec<f32>, Vec<Wave>)> {
    let (sequence, sampling, elements) = (&plan.sequence, &plan.sampling, plan.probe.elements());
    let shots = if sequence.has_waves(&plan.transmits) { shots } else { &[] };
    let delay_s = |transmit: usize, element: usize| match &plan.transmits {
        Transmits::Single(firing) if firing[transmit] == element => 0.0,
        Transmits::Single(_) => f64::NAN,
        Transmits::Delayed(waves) => waves[transmit][element],
    };
    let mut delays = memory::reserved("`transmit_delays`", shots.len() * elements)?;
    for shot in shots {
        let periods =
            (0..elements).map(|element| (delay_s(shot[0], element) - sequence.late_s(shot[0])) * sampling.center_hz);
        delays.extend(periods.map(|periods| if periods.is_nan() { f32::INFINITY } else { periods as f32 }));
    }
    let kind = match plan.transmits {
        Transmits::Single(_) => WaveKind::Element,
        Transmits::Delayed(_) if sequence.is_focused => WaveKind::Beam,
        Transmits::Delayed(_) => WaveKind::Front,
    };
    // IQ was mixed down by the true time.
    let mixer_hz = if signal == Signal::Iq { sampling.demodulation_hz } else { 0.0 };
    let wave = |shot: &Vec<usize>| {
        let edges = match kind {
            // A beam's weight comes from its pulses, so no front is fitted to it.
            WaveKind::Beam => WaveEdges::zeroed(),
            // A volume finds its own.
            _ if plan.is_volume() => WaveEdges::zeroed(),
            _ => beam::edges(plan, order, &Vec::from_iter((0..elements).map(|element| delay_s(shot[0], element)))),
        };
        Wave { edges, kind: kind as u32, turn: (mixer_hz * sequence.late_s(shot[0])).fract() as f32 }
    };
    Ok((delays, shots.par_iter().map(wave).collect()))
}

pub fn traces(plan: &Plan, shots: &[Vec<usize>], sums_all: bool) -> Result<Traces> {
    let (sequence, [_, channels, _], count) = (&plan.sequence, plan.frame_shape(), plan.probe.elements());
    let sources: Vec<u32> = match &plan.transmits {
        Transmits::Single(firing) if !sequence.has_waves(&plan.transmits) => {
            shots.iter().map(|shot| firing[shot[0]] as u32).collect()
        }
        _ => (count as u32..).take(shots.len()).collect(),
    };
    let gain = sequence.scaled_gains();
    let recorded = |transmit: usize, element: usize| {
        Some(((transmit * channels + sequence.channel(transmit, element)?) as u32, gain(transmit)))
    };
    if sums_all && shots.len() == plan.transmits.count() && sources.iter().copied().eq(0..count as u32) {
        // Elements that each fire in turn: traces (t, r) and (r, t) share their delay and weight, so they are added
        // before all else, and transmit t has receivers 0 to t.
        let pair = |t: usize, r: usize| recorded(t, r).into_iter().chain(recorded(r, t).filter(|_| r != t));
        return Traces::list(&sources, |shot| shot + 1, |t, r| Acquisitions::of(pair(t, r)));
    }
    Traces::list(
        &sources,
        |_| count,
        |shot, element| Acquisitions::of(shots[shot].iter().filter_map(|&transmit| recorded(transmit, element))),
    )
}
