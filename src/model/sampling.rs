//! How the traces were recorded.

use crate::error::{G, Result, fail};

/// What the samples are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    /// Real radio-frequency samples.
    Rf,
    /// Complex samples, mixed down by the demodulation frequency.
    Iq,
}

impl Signal {
    /// Real numbers in a sample.
    pub fn planes(self) -> usize {
        if self == Self::Iq { 2 } else { 1 }
    }
}

/// How the traces were recorded.
#[derive(Clone, Copy, Debug)]
pub struct Sampling {
    /// Samples in a trace.
    pub samples: usize,
    /// Fs.
    pub rate_hz: f64,
    /// Fc.
    pub center_hz: f64,
    /// The time of the first sample.
    pub start_s: f64,
    /// The band to keep, as a fraction of Fc.
    pub bandwidth: f64,
    /// The frequency that IQ was mixed down by.
    pub demodulation_hz: f64,
}

/// The narrowest band, as a fraction of Fc. Its filter is 800 periods long.
const NARROWEST: f64 = 0.01;

impl Sampling {
    /// The width B of the band that is kept: what was asked for, or what stays clear of its own alias.
    pub(crate) fn band_hz(&self, signal: Signal) -> Result<f64> {
        let (fs, fc) = (self.rate_hz, self.center_hz);
        let clearance = match signal {
            Signal::Iq => fs,
            Signal::Rf => (2.0 * fc - (2.0 * fc / fs).round() * fs).abs(),
        };
        if clearance / 1.4 < NARROWEST * fc {
            let (name, mend) = match signal {
                Signal::Iq => ("IQ", "Check both frequencies."),
                Signal::Rf => ("real RF", "Sample at 4 or 4/3 times CenterFrequency, or pass IQ as complex RfData."),
            };
            fail!(
                Value,
                "SamplingFrequency {} Hz cannot hold {name} at CenterFrequency {} Hz: the band overlaps its own alias. {mend}",
                G(fs),
                G(fc)
            );
        }
        Ok((self.bandwidth * fc).min(clearance / 1.4))
    }

    /// Whether a constant in the samples is outside a band this wide, and so a digitiser's offset. That is so in RF,
    /// and in IQ that was not mixed down.
    pub(crate) fn ignores_offset(&self, signal: Signal, band_hz: f64) -> bool {
        let turns = (self.center_hz - self.demodulation_hz) / self.rate_hz;
        signal == Signal::Rf || (turns - turns.round()).abs() * self.rate_hz >= 0.7 * band_hz
    }
}
