//! The pulse, and the times at which its echoes are sampled.

use std::f64::consts::TAU;
use std::ops::Range;

use num_complex::Complex64;

#[derive(Clone, Copy)]
pub struct Clock {
    pub start_s: f64,
    pub rate_hz: f64,
    pub samples: usize,
    pub center_hz: f64,
    /// That of the Gaussian echo, at -6 dB.
    pub bandwidth_hz: f64,
    /// With this, a sample is IQ.
    pub mixer_hz: Option<f64>,
}

impl Clock {
    /// The pulse's envelope is 80 dB down this far from its peak.
    pub fn reach_s(&self) -> f64 {
        1.61 / self.bandwidth_hz
    }

    /// The numbers in a sample.
    pub fn parts(&self) -> usize {
        1 + usize::from(self.mixer_hz.is_some())
    }

    /// The numbers in a trace.
    pub fn trace(&self) -> usize {
        self.samples * self.parts()
    }

    pub fn time_s(&self, sample: usize) -> f64 {
        self.start_s + sample as f64 / self.rate_hz
    }

    /// The samples that echoes reach, whose peaks lie between two times.
    pub fn reached(&self, [first_s, last_s]: [f64; 2]) -> Range<usize> {
        let sample = |time_s: f64| (time_s - self.start_s) * self.rate_hz;
        let end = ((sample(last_s + self.reach_s()).floor() + 1.0) as usize).min(self.samples);
        (sample(first_s - self.reach_s()).ceil() as usize).min(end)..end
    }

    /// What the analytic signal is multiplied by at a sample. RF is the real part of that.
    pub fn mixer(&self, sample: usize) -> Complex64 {
        Complex64::cis(-TAU * self.mixer_hz.unwrap_or(0.0) * self.time_s(sample))
    }

    /// The pulse's frequencies at an even step, each with its share. The band is cut where that is 80 dB down.
    pub fn band(&self, step_hz: f64) -> Vec<(f64, f64)> {
        let edge_hz = 1.82 * self.bandwidth_hz;
        let first_hz = (step_hz / 2.0).max(self.center_hz - edge_hz);
        let frequencies =
            (0..=((self.center_hz + edge_hz - first_hz) / step_hz) as usize).map(|k| first_hz + step_hz * k as f64);
        let level = |hz: f64| 16f64.powf(-((hz - self.center_hz) / self.bandwidth_hz).powi(2));
        let total: f64 = frequencies.clone().map(level).sum();
        frequencies.map(|hz| (hz, level(hz) / total)).collect()
    }
}
