//! The design of the filter that turns a trace into baseband.

use std::f64::consts::{PI, TAU};

use num_complex::{Complex32, Complex64};

use crate::error::Result;
use crate::model::{Sampling, Signal};
use crate::{limits, memory};

/// A polyphase filter that mixes down, limits the band and resamples in one pass.
///
/// The input is split into `down` streams per plane. With stream `q = plane * down + d`,
///
/// `out[i * up + p] = rotor[i * up + p] * sum over q, k of taps[p][q][k] * plane[(i + k) * down + d - lead]`.
///
/// Where a constant is outside the band, the taps add up to 0 and a trace's end samples go on beyond it, so an offset
/// shows nowhere. Otherwise a trace is 0 there.
#[derive(Clone, Debug)]
pub struct Band {
    /// What the input is.
    pub signal: Signal,
    /// B.
    pub width_hz: f64,
    /// The baseband's sampling rate.
    pub rate_hz: f64,
    /// Outputs per input.
    pub up: usize,
    /// Inputs per output. One of `up` and `down` is 1.
    pub down: usize,
    /// Input samples that the filter reaches back.
    pub lead: usize,
    /// Taps per stream, a multiple of 4.
    pub length: usize,
    /// `[up][planes * down][length]`.
    pub taps: Vec<Complex32>,
    /// The mixer's phasor at each baseband sample. Its length is the baseband's.
    pub rotor: Vec<Complex32>,
}

impl Band {
    /// Designs the filter of an image for one kind of signal.
    pub fn design(sampling: &Sampling, signal: Signal) -> Result<Self> {
        let Sampling { rate_hz: fs, center_hz: fc, .. } = *sampling;
        let width_hz = sampling.band_hz(signal)?;
        let up = (4.0 * width_hz / fs - 1e-9).ceil().max(1.0) as usize;
        let down = (fs / (4.0 * width_hz.max(fc)) + 1e-9).floor().max(1.0) as usize;
        // Linear interpolation droops as sinc^2 on average. Lifting the band's edges by the inverse of that
        // halves the error against exact interpolation, and costs nothing.
        Self::of_shape(sampling, signal, width_hz, [up, down], |lag_s, rate_hz| {
            let at = |step: f64| low_pass((lag_s + step / rate_hz) * width_hz);
            at(0.0) * (7.0 / 6.0) - (at(-1.0) + at(1.0)) / 12.0
        })
    }

    /// Designs the filter for reading an echo's time of arrival, at 8 samples a period or more. Its gain falls as a
    /// squared cosine, to 0 at B from the centre. That rings little, so a loud echo does not leak ahead of a faint one.
    pub fn for_arrivals(sampling: &Sampling, signal: Signal) -> Result<Self> {
        let Sampling { rate_hz: fs, center_hz: fc, .. } = *sampling;
        // This refuses a band that overlaps its alias.
        sampling.band_hz(signal)?;
        let width_hz = fc.min(sampling.clearance_hz(signal) / 2.0);
        let (up, down) = ((8.0 * fc / fs - 1e-9).ceil().max(1.0) as usize, (fs / (16.0 * fc)).max(1.0) as usize);
        Self::of_shape(sampling, signal, width_hz, [up, down], |lag_s, _| raised_cosine(lag_s * width_hz))
    }

    /// `shape` is the low-pass filter at a lag, for a rate of the baseband. It must be 0 from a lag of 4 / B on.
    fn of_shape(
        sampling: &Sampling,
        signal: Signal,
        width_hz: f64,
        [up, down]: [usize; 2],
        shape: impl Fn(f64, f64) -> f64,
    ) -> Result<Self> {
        let Sampling { samples, rate_hz: fs, .. } = *sampling;
        let rate_hz = fs * up as f64 / down as f64;
        let count = ((samples - 1) * up).div_ceil(down) + 1;
        limits::check("baseband samples in a trace", count, limits::SAMPLES, "Shorten the record.")?;

        let lead = ((4.0 / width_hz * fs - 1e-9).ceil() as usize).saturating_sub(1).max(1);
        let length = (2 * lead + 2).div_ceil(down).next_multiple_of(4);
        let (gain, mixer_hz) = (if signal == Signal::Rf { 2.0 } else { 1.0 }, sampling.mixer_hz(signal));
        let shape = |lag_s: f64| shape(lag_s, rate_hz);
        let mut taps = memory::reserved("filter taps", up * signal.planes() * down * length)?;
        for phase in 0..up {
            let lag_s = |input: usize| (phase as f64 / up as f64 + lead as f64 - input as f64) / fs;
            let lags = || (0..length * down).map(lag_s);
            let sum: f64 = lags().map(shape).sum();
            let band_pass = |lag: f64| turn(mixer_hz * lag) * (gain * shape(lag) / sum);
            // Taking away the mean under the filter's own window leaves the band as it is.
            let leak = if sampling.ignores_offset(signal, width_hz) {
                lags().map(band_pass).sum::<Complex64>() / lags().map(|lag| window(lag * width_hz)).sum::<f64>()
            } else {
                Complex64::ZERO
            };
            for unit in &[Complex64::ONE, Complex64::I][..signal.planes()] {
                for stream in 0..down {
                    let lags = (0..length).map(|k| lag_s(k * down + stream));
                    taps.extend(lags.map(|lag| single(unit * (band_pass(lag) - leak * window(lag * width_hz)))));
                }
            }
        }
        let mut rotor = memory::reserved("mixer phases", count)?;
        rotor.extend((0..count).map(|m| single(turn(-mixer_hz * (sampling.start_s + m as f64 / rate_hz)))));
        Ok(Self { signal, width_hz, rate_hz, up, down, lead, length, taps, rotor })
    }

    /// Input streams that the filter reads.
    pub fn streams(&self) -> usize {
        self.signal.planes() * self.down
    }
}

/// The baseband filter at `u` = B t.
fn low_pass(u: f64) -> f64 {
    if u == 0.0 { 1.0 } else { (PI * u).sin() / (PI * u) * window(u) }
}

/// The filter at `u` = B t whose gain is `cos(pi f / 2B)^2` up to B: a sinc, and half of each of its neighbours.
fn raised_cosine(u: f64) -> f64 {
    let sinc = |v: f64| if v == 0.0 { 1.0 } else { (PI * v).sin() / (PI * v) };
    if u.abs() < 4.0 { sinc(2.0 * u) + (sinc(2.0 * u - 1.0) + sinc(2.0 * u + 1.0)) / 2.0 } else { 0.0 }
}

fn window(u: f64) -> f64 {
    if u.abs() < 4.0 { (PI * u / 8.0).cos().powi(2) } else { 0.0 }
}

fn turn(cycles: f64) -> Complex64 {
    Complex64::cis(TAU * cycles.fract())
}

fn single(value: Complex64) -> Complex32 {
    Complex32::new(value.re as f32, value.im as f32)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sampling(rate_hz: f64) -> Sampling {
        Sampling { samples: 400, rate_hz, center_hz: 3e6, start_s: 0.0, bandwidth: 1.0, demodulation_hz: 3e6 }
    }

    #[test]
    fn baseband_is_sampled_at_four_times_its_band_or_more() {
        for (rate_hz, up, down) in [(12e6, 1, 1), (4e6, 2, 1), (50e6, 1, 4), (10e6, 2, 1)] {
            let band = Band::design(&sampling(rate_hz), Signal::Rf).unwrap();
            assert_eq!((band.up, band.down), (up, down), "{rate_hz}");
            assert!(band.rate_hz >= 4.0 * band.width_hz);
        }
    }

    #[test]
    fn rf_at_twice_its_frequency_is_refused_but_iq_is_not() {
        assert!(Band::design(&sampling(6e6), Signal::Rf).unwrap_err().message.contains("alias"));
        assert_eq!(Band::design(&sampling(6e6), Signal::Iq).unwrap().width_hz, 3e6);
    }
}
