//! How the traces were recorded.

use super::unit::Unit;
use crate::error::{G, Result, fail};
use crate::limits;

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

/// The band filter's skirt reaches past half its width, so a band must be this many times narrower than the distance to
/// its alias.
const SKIRT: f64 = 1.4;

impl Sampling {
    pub(crate) fn check(&self) -> Result<()> {
        const BANDWIDTH: Unit = Unit {
            least: NARROWEST,
            most: 4.0,
            name: "times `.center_frequency`",
            mend: "Give a fraction, not per cent or Hz.",
        };
        if self.samples == 0 {
            fail!(Value, "`number_of_samples` is 0; expected the length of a trace.");
        }
        limits::check("samples in a trace of `rf`", self.samples, limits::SAMPLES, "Shorten the record.")?;
        Unit::FREQUENCY.check("center_frequency", self.center_hz)?;
        if Unit::FREQUENCY.check("sampling_frequency", self.rate_hz)? > 1e4 * self.center_hz {
            fail!(
                Value,
                "`sampling_frequency` is {} Hz, over 10000 times `center_frequency`, {} Hz. Check that both are in Hz, or decimate the data.",
                G(self.rate_hz),
                G(self.center_hz)
            );
        }
        if self.demodulation_hz != 0.0 {
            Unit::FREQUENCY.check("demodulation_frequency", self.demodulation_hz)?;
        }
        Unit::TIME.check("start_time", self.start_s)?;
        BANDWIDTH.check("bandwidth", self.bandwidth).map(drop)
    }

    /// The frequency that takes the samples down to baseband.
    pub(crate) fn mixer_hz(&self, signal: Signal) -> f64 {
        if signal == Signal::Rf { self.center_hz } else { self.center_hz - self.demodulation_hz }
    }

    /// How far the centre of the band is from that of its own alias.
    pub(crate) fn clearance_hz(&self, signal: Signal) -> f64 {
        let (fs, fc) = (self.rate_hz, self.center_hz);
        match signal {
            Signal::Iq => fs,
            Signal::Rf => (2.0 * fc - (2.0 * fc / fs).round() * fs).abs(),
        }
    }

    /// The width B of the band that is kept: what was asked for, or what stays clear of its own alias.
    pub(crate) fn band_hz(&self, signal: Signal) -> Result<f64> {
        let (fs, fc, clearance) = (self.rate_hz, self.center_hz, self.clearance_hz(signal));
        if clearance / SKIRT < NARROWEST * fc {
            let (name, mend) = match signal {
                Signal::Iq => ("IQ", "Check both frequencies."),
                Signal::Rf => ("real RF", "Sample at 4 or 4/3 times `.center_frequency`, or pass IQ as complex `rf`."),
            };
            fail!(
                Value,
                "`.sampling_frequency` {} Hz cannot hold {name} at `.center_frequency` {} Hz: the band overlaps its own alias. {mend}",
                G(fs),
                G(fc)
            );
        }
        Ok((self.bandwidth * fc).min(clearance / SKIRT))
    }

    /// Whether a constant in the samples is outside a band this wide, and so a digitiser's offset. That is so in RF,
    /// and in IQ that was not mixed down.
    pub(crate) fn ignores_offset(&self, signal: Signal, band_hz: f64) -> bool {
        let turns = (self.center_hz - self.demodulation_hz) / self.rate_hz;
        signal == Signal::Rf || (turns - turns.round()).abs() * self.rate_hz >= 0.7 * band_hz
    }
}
