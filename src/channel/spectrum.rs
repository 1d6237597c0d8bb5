//! Notices echoes that lie outside the band, which is how a wrong frequency or a conjugated IQ shows.

use std::f64::consts::PI;

use num_complex::Complex64;
use rustfft::FftPlanner;

use super::recorded;
use crate::backend::DeviceArrays;
use crate::error::{G, Result, Warning};
use crate::memory;
use crate::model::{Frames, Plan, Sampling, Signal};
use crate::numerics::quantile;

/// Traces that are checked, spread over the first frame.
const TRACES: usize = 61;
/// The longest piece that is transformed, and the most pieces taken from a trace.
const SEGMENT: usize = 256;
const SEGMENTS: usize = 32;

/// The warning for data whose echoes the band filter would mostly throw away.
pub fn check_spectrum(plan: &Plan, frames: &Frames, backend: &mut dyn DeviceArrays) -> Result<Option<Warning>> {
    let (sampling, signal) = (&plan.sampling, frames.signal());
    let Ok(band_hz) = sampling.band_hz(signal) else { return Ok(None) };
    let spectrum = periodogram(plan, frames, sampling.ignores_offset(signal, band_hz), backend)?;
    Ok(spectrum.and_then(|(power, segments)| judge(sampling, signal, band_hz / 2.0, &power, segments)))
}

fn judge(sampling: &Sampling, signal: Signal, half_band_hz: f64, power: &[f64], segments: usize) -> Option<Warning> {
    let (fs, bins) = (sampling.rate_hz, power.len());
    let center_hz = sampling.center_hz - if signal == Signal::Iq { sampling.demodulation_hz } else { 0.0 };
    let offset_hz = |bin: usize, from_hz: f64| {
        let offset = bin as f64 * fs / bins as f64 - from_hz;
        offset - (offset / fs).round() * fs
    };
    // RF has its band twice, mirrored.
    let nearest_hz = |bin: usize| {
        let (direct, mirrored) = (offset_hz(bin, center_hz), -offset_hz(bin, -center_hz));
        if signal == Signal::Rf && mirrored.abs() < direct.abs() { mirrored } else { direct }
    };

    // Noise is white; echoes are what stands clear of its scatter.
    let floor = quantile(power.iter().copied(), 0.25) * (1.0 + 8.0 / (segments as f64).sqrt());
    let echo = |bin: usize| (power[bin] - floor).max(0.0);
    let echoes: f64 = (0..bins).map(echo).sum();
    let inside: f64 = (0..bins).filter(|&bin| nearest_hz(bin).abs() <= half_band_hz + fs / bins as f64).map(echo).sum();
    if !(echoes > 0.5 * power.iter().sum::<f64>() && inside < 0.5 * echoes) {
        return None;
    }
    let peak = (0..bins).max_by(|&a, &b| power[a].total_cmp(&power[b]))?;
    let mend = if signal == Signal::Iq { "`demodulation_frequency`, the sign of Q" } else { "`sampling_frequency`" };
    let message = format!(
        "Only {:.0}% of the echoes in `rf` lie in the band from {} to {} Hz; they peak near {} Hz. Check `center_frequency`, {mend} and `bandwidth`.",
        100.0 * inside / echoes,
        G((sampling.center_hz - half_band_hz).round()),
        G((sampling.center_hz + half_band_hz).round()),
        G((sampling.center_hz + nearest_hz(peak)).round())
    );
    Some(Warning { id: "TUI:spectrum", message })
}

/// Welch's estimate, and how many segments went into it. `None` if the traces are too short to tell.
///
/// Transmits that fire alike are added first, as in the image: a pulse and its inverse leave only the harmonic.
fn periodogram(
    plan: &Plan,
    frames: &Frames,
    has_offset: bool,
    backend: &mut dyn DeviceArrays,
) -> Result<Option<(Vec<f64>, usize)>> {
    let samples = frames.shape[0];
    let Some(length) = Some(samples.min(SEGMENT)).filter(|&length| length >= 32) else { return Ok(None) };
    let transform = FftPlanner::new().plan_fft_forward(length);
    let hop = (length / 2).max(samples / SEGMENTS);
    let (mut power, mut segments) = (vec![0.0; length], 0);
    let (sequence, elements) = (&plan.sequence, plan.probe.elements());
    let (shots, gain) = (sequence.shots(&plan.transmits, elements), sequence.scaled_gains());
    let is_received =
        |shot: &[usize], element| shot.iter().any(|&transmit| sequence.channel(transmit, element).is_some());
    let traces = TRACES.min(shots.len() * elements);
    for index in (0..traces).map(|k| k * shots.len() * elements / traces) {
        // Where only some elements receive a shot, the next of those stands in.
        let shot = &shots[index / elements];
        let mut onwards = (index..index + elements).map(|element| element % elements);
        let Some(element) = onwards.find(|&element| is_received(shot, element)) else { continue };
        let mut trace = memory::filled("a trace's samples", samples, Complex64::ZERO)?;
        for &transmit in shot {
            let Some(channel) = sequence.channel(transmit, element) else { continue };
            let start = frames.start(transmit * frames.shape[1] + channel);
            let part = recorded::samples(frames, std::slice::from_ref(&(start..start + samples)), backend)?;
            trace.iter_mut().zip(part).for_each(|(sum, value)| *sum += value * f64::from(gain(transmit)));
        }
        let sample = |k: usize| trace[k];
        // An offset is no echo, unless it is in the band.
        let offset =
            if has_offset { (0..samples).map(sample).sum::<Complex64>() / samples as f64 } else { Complex64::ZERO };
        // The segments overhang the record, so that an early echo counts as much as any other.
        for middle in (0..samples + hop).step_by(hop) {
            let inside = |k: usize| {
                (middle + k)
                    .checked_sub(length / 2)
                    .filter(|&k| k < samples)
                    .map_or(Complex64::ZERO, |k| sample(k) - offset)
            };
            let mut segment: Vec<Complex64> =
                (0..length).map(|k| inside(k) * (PI * k as f64 / length as f64).sin()).collect();
            transform.process(&mut segment);
            power.iter_mut().zip(&segment).for_each(|(sum, bin)| *sum += bin.norm_sqr());
        }
        segments += samples.div_ceil(hop.max(length));
    }
    Ok(Some((power, segments)))
}
