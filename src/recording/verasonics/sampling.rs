//! How a `Receive`'s rows were sampled.

use super::workspace::{number, shown};
use crate::error::Result;
use crate::model::{Members, Value};

#[derive(Clone, Copy, PartialEq)]
pub enum Rows {
    Plain,
    /// They alternate between I and Q.
    Pairs,
    /// A second `Receive` has those between them.
    Half,
}

#[derive(Clone)]
pub struct Sampling {
    /// That of the samples that are made of the rows.
    pub rate_hz: f64,
    pub band_hz: f64,
    pub rows: Rows,
    /// Why they cannot be read.
    pub fault: Option<String>,
}

impl Sampling {
    pub fn read(receive: &Members) -> Result<Self> {
        let decimated_hz = 1e6 * number(receive, "decimSampleRate", f64::NAN)?;
        let (demodulated_hz, skips) =
            (1e6 * number(receive, "demodFrequency", f64::NAN)?, number(receive, "quadDecim", f64::NAN)?);
        // The filtered rate is exact where demodFrequency may be as the user rounded it.
        let exact_hz = |multiple: f64| match multiple * demodulated_hz {
            stated_hz if stated_hz > 0.0 && (stated_hz / decimated_hz - 1.0).abs() > 0.01 => stated_hz / multiple,
            _ => decimated_hz / multiple,
        };
        let plain = Self { rate_hz: decimated_hz, band_hz: decimated_hz / 4.0, rows: Rows::Plain, fault: None };
        let pairs = |usual: f64| {
            let rate_hz = 2.0 * exact_hz(4.0) / if skips.is_nan() { usual } else { skips };
            Self { rate_hz, band_hz: exact_hz(4.0), rows: Rows::Pairs, fault: None }
        };
        let mode = Value::among(receive, "sampleMode");
        Ok(match shown(mode).to_ascii_lowercase().as_str() {
            _ if mode.is_empty() => plain,
            "ns200bwi" => Self { rate_hz: 4.0 * exact_hz(4.0), band_hz: exact_hz(4.0), rows: Rows::Half, ..plain },
            "bs100bw" => pairs(2.0),
            "bs50bw" => pairs(4.0),
            "bs67bw" => Self { rate_hz: 4.0 / 3.0 * exact_hz(4.0 / 3.0), band_hz: exact_hz(4.0 / 3.0), ..plain },
            "custom" if skips > 1.0 => {
                let fault = "has the sampleMode 'custom' with a quadDecim over 1. Record with 1, or in BS100BW.";
                Self { fault: Some(fault.into()), ..plain }
            }
            "ns200bw" | "custom" => plain,
            _ => {
                let fault = format!(
                    "has the sampleMode '{}'; expected NS200BW, NS200BWI, BS100BW, BS67BW, BS50BW or custom. Record in \
                     one of those.",
                    shown(mode)
                );
                Self { fault: Some(fault), ..plain }
            }
        })
    }
}
