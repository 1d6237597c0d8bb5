//! Notices a skull's echo that has reached the digitiser's limit. It is by far the loudest in a record.
//!
//! Clipping that a scanner has filtered since is not seen.

use std::f64::consts::TAU;
use std::ops::Range;

use crate::backend::DeviceArrays;
use crate::channel::recorded;
use crate::error::Result;
use crate::model::{Doubt, Frames, Plan, Skull, Transmits};
use crate::numerics::{bilinear, span};

/// Traces that are checked, spread over the transmits and the array.
const TRACES: usize = 48;
/// Periods on each side of the echo. What a transmit itself leaves at the record's start is often clipped, and harmless.
const REACH_PERIODS: f64 = 3.0;
/// Whole numbers that swing by less than this repeat their extremes by chance.
const LEAST_SWING: f64 = 200.0;
/// So do those of a smooth crest that drops by fewer counts than this from one sample to the next.
const LEAST_DROP: f64 = 2.0;
/// An extreme is the digitiser's limit if this many samples of one echo, or this many echoes, reach it. Two samples can
/// lie evenly about a crest.
const REPEATS: usize = 3;
/// Those echoes' energies must differ by this factor, since echoes that are alike have the same crest anyway.
const UNLIKE: f64 = 1.15;

pub fn doubt(
    plan: &Plan,
    frames: &Frames,
    frame: usize,
    skull: &Skull,
    backend: &mut dyn DeviceArrays,
) -> Result<Option<Doubt>> {
    let Some(bone) = &plan.medium.bone else { return Ok(None) };
    // Clipping may be why a face is missing or in doubt, and then the echo can be anywhere in the range.
    let reach_m = REACH_PERIODS / 2.0 * plan.wavelength_m();
    let is_sure = skull.found().all(|found| found) && skull.doubts.is_empty();
    let outer_m = |place_m| is_sure.then(|| bilinear(skull.axes_m(), |k| skull.z_m[0][k], place_m));
    let depths_m = |place_m: [f64; 2]| match outer_m(place_m) {
        Some(z_m) => [z_m - reach_m, z_m + reach_m],
        None => {
            let [[least_m, most_m], _] = plan.search_ranges_m(bone);
            [(least_m + reach_m).min(span(&skull.z_m[0])[0] - reach_m), most_m]
        }
    };
    let runs = Vec::from_iter((0..TRACES).filter_map(|k| echo(plan, frames, frame, depths_m, k)));
    let mut values = recorded::samples(frames, &runs, backend)?.into_iter().map(|value| value.re);
    let echoes: Vec<Vec<f64>> = runs.iter().map(|run| values.by_ref().take(run.len()).collect()).collect();
    let [low, high] = span(&echoes.concat());
    // Densely sampled, a smooth crest has several equal values too.
    let drop_from_crest =
        (high - low) / 2.0 * (1.0 - (TAU * plan.sampling.center_hz / plan.sampling.rate_hz).min(1.0).cos());
    let are_counts = low.fract() == 0.0 && high.fract() == 0.0;
    if low >= high || are_counts && (high - low < LEAST_SWING || drop_from_crest < LEAST_DROP) {
        return Ok(None);
    }
    Ok([low, high].into_iter().any(|rail| is_rail(&echoes, rail, (low + high) / 2.0)).then_some(Doubt::Clipped))
}

/// Whether one echo stays at this extreme, or several of unlike strength all end at it.
fn is_rail(echoes: &[Vec<f64>], rail: f64, middle: f64) -> bool {
    let hits = |echo: &Vec<f64>| echo.iter().filter(|&&value| value == rail).count();
    let energy = |echo: &Vec<f64>| echo.iter().map(|value| (value - middle).powi(2)).sum::<f64>();
    let energies: Vec<f64> = echoes.iter().filter(|echo| hits(echo) > 0).map(energy).collect();
    let [least, most] = span(&energies);
    // A record that is one-sided or silent rests at its extreme.
    let rests = |echo: &Vec<f64>| 4 * hits(echo) > 3 * echo.len();
    !echoes.iter().any(rests)
        && (echoes.iter().any(|echo| hits(echo) >= REPEATS) || energies.len() >= REPEATS && most > UNLIKE * least)
}

/// The values of the `k`th trace that is checked, while it records the echoes of the depths straight below its element.
fn echo(
    plan: &Plan,
    frames: &Frames,
    frame: usize,
    depths_m: impl Fn([f64; 2]) -> [f64; 2],
    k: usize,
) -> Option<Range<usize>> {
    let ([samples, channels, transmits], receivers) = (frames.shape, plan.probe.elements());
    let (transmit, receiver, fired_s) = match &plan.transmits {
        Transmits::Single(firing) => {
            // Where there are few transmits, each is checked in the neighbours of its element too.
            let transmit = k * transmits / TRACES;
            (transmit, (firing[transmit] + k - (transmit * TRACES).div_ceil(transmits).min(k)).min(receivers - 1), 0.0)
        }
        Transmits::Delayed(waves) => {
            let (transmit, receiver) = (k % transmits, k * receivers / TRACES);
            (transmit, receiver, Some(waves[transmit][receiver]).filter(|delay| !delay.is_nan())?)
        }
    };
    let (medium, sampling, [x_m, y_m, _]) = (&plan.medium, &plan.sampling, plan.element_m(receiver));
    let skin_m = medium.skin_m(plan.probe.z_m[receiver], x_m);
    let in_lens_s = medium.lens.as_ref().map_or(0.0, |lens| (skin_m - plan.probe.z_m[receiver]) / lens.speed_m_s);
    let [first, end] = depths_m([x_m, y_m]).map(|z_m| {
        let echo_s = fired_s + 2.0 * (in_lens_s + (z_m - skin_m) / medium.water_speed_m_s);
        (((echo_s - sampling.start_s - plan.sequence.late_s(transmit)) * sampling.rate_hz) as usize).min(samples)
    });
    let start = frames.start((frame * transmits + transmit) * channels + plan.sequence.channel(transmit, receiver)?);
    Some(start + first..start + end.clamp(first, first + 1024))
}
