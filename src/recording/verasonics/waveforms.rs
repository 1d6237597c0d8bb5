//! The pulses of `TW`.

use super::workspace::{Record, is_word, number};
use crate::error::Result;
use crate::model::Value;
use crate::numerics::median;
use crate::numerics::series::sign;

#[derive(Clone, Copy)]
pub struct Waveform {
    pub frequency_hz: f64,
    /// In periods.
    pub peak: f64,
    /// The first of its shape. A pulse and its inverse have one shape.
    pub shape: usize,
    pub sign: f64,
}

pub fn read(records: &[Record], default_hz: f64) -> Result<Vec<Waveform>> {
    let (mut waveforms, mut outlines) = (Vec::new(), Vec::<Option<Vec<f64>>>::new());
    for (index, record) in records.iter().enumerate() {
        let field = |name| Value::among(record, name);
        let values = |name| Vec::from_iter(field(name).numbers().iter());
        let (levels, envelope) = (values("TriLvlWvfm"), values("envFrequency"));
        let mut megahertz = Vec::from_iter((!envelope.is_empty()).then(|| median(envelope)));
        megahertz.extend(values("estimatedAvgFreq"));
        let is_parametric = field("type").is_empty() || is_word(field("type"), "parametric");
        let (outline, polarity) = match field("Parameters").numeric().filter(|_| is_parametric) {
            // Frequency, duty cycle, half cycles and polarity, perhaps in a row for each channel.
            Some(table) => {
                let (parameters, rows) = (values("Parameters"), table.dims[0]);
                megahertz = vec![parameters[0]];
                let is_inverted = parameters.get(3 * rows).is_some_and(|&polarity| polarity <= 0.0);
                (Some(parameters.into_iter().take(3 * rows).collect()), if is_inverted { -1.0 } else { 1.0 })
            }
            None => match levels.iter().find(|&&level| level != 0.0).copied().map(sign) {
                Some(polarity) => (Some(levels.iter().map(|level| level * polarity).collect()), polarity),
                None => (None, 1.0),
            },
        };
        let is_alike = |&other: &usize| {
            outlines[other] == outline && (outline.is_some() || Value::are_equal(&records[other], record))
        };
        waveforms.push(Waveform {
            frequency_hz: megahertz.into_iter().find(|&own| own > 0.0).map_or(default_hz, |own| 1e6 * own),
            peak: number(record, "peak", f64::NAN)?,
            shape: (0..index).find(is_alike).unwrap_or(index),
            sign: polarity,
        });
        outlines.push(outline);
    }
    Ok(waveforms)
}
