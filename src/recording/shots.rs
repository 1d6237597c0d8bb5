//! What a reader knows of a sequence.

use std::ops::Range;

use crate::error::{Index, Result, fail};
use crate::memory;
use crate::model::Data;
use crate::numerics::greatest;
use crate::numerics::series::sign;

/// What the user asks of a file.
#[derive(Clone, Default)]
pub struct Asked {
    pub frames: Option<Vec<usize>>,
    pub mode: Option<usize>,
    /// The frequency that they will image at.
    pub center_hz: Option<f64>,
    pub has_rate: bool,
}

/// The frames that are wanted, of so many.
pub fn wanted_frames(wanted: Option<&[usize]>, count: usize) -> Result<Vec<usize>> {
    match wanted.and_then(|frames| frames.iter().max()) {
        Some(&last) if last >= count => {
            fail!(
                Value,
                "'`frames`' has {}; expected at most {}, the last frame in the file.",
                Index(last),
                Index(count - 1)
            )
        }
        _ => wanted.map_or_else(|| memory::collected("the frames", 0..count), |frames| Ok(frames.into())),
    }
}

/// One firing and its record.
#[derive(Clone, Default)]
pub struct Shot {
    /// Each element's firing time, and its weight with the sign of the pulse.
    pub delays_s: Vec<f64>,
    pub drives: Vec<f64>,
    /// The column of the data that has each element's echoes.
    pub channels: Vec<Option<usize>>,
    /// Whether the receivers' gain is negative.
    pub is_inverted: bool,
    /// The time of the first sample, from when the pulse's peak leaves an element with no delay.
    pub start_s: f64,
    /// In IQ, how long before the first sample the phase begins to count.
    pub lead_s: f64,
    pub samples: usize,
    pub rate_hz: f64,
    /// That of the pulse, or 0 if it is not known.
    pub pulse_hz: f64,
    /// The frequency that the scanner listened at, and whether it mixed the echoes down with it.
    pub band_hz: f64,
    pub is_iq: bool,
    /// Whether the scanner added a pulse to its inverse.
    pub cancels: bool,
    /// Any further numbers in which two shots must agree to share their settings.
    pub form: Vec<f64>,
    /// Any further numbers in which they must agree to be the same shot again.
    pub settings: Vec<f64>,
    /// Why it cannot be imaged, as the rest of a sentence about it.
    pub fault: Option<String>,
}

pub fn has_both_signs(weights: &[f64]) -> bool {
    weights.iter().any(|&weight| weight > 0.0) && weights.iter().any(|&weight| weight < 0.0)
}

/// Gives 0 to each element that is as good as off. A window's ends are 0 only to within rounding, and some windows dip a little
/// under it. Neither is a code.
pub fn taper(weights: &mut [f64]) {
    let scale = sign(weights.iter().sum()) / greatest(weights.iter().map(|weight| weight.abs()));
    weights
        .iter_mut()
        .filter(|weight| scale != 0.0 && **weight * scale > -0.1 && **weight * scale < 1e-6)
        .for_each(|own| *own = 0.0);
}

/// Channels as numbers that can be compared.
pub fn numbered(channels: &[Option<usize>]) -> impl Iterator<Item = f64> {
    channels.iter().map(|channel| channel.map_or(-1.0, |own| own as f64))
}

impl Shot {
    /// With NaN for the delays of elements that are off, and with any fault that its elements show. With no drives they are all
    /// alike, and with no channels each has its own.
    pub fn settled(mut self) -> Self {
        self.drives.resize(self.delays_s.len(), 1.0);
        self.channels.extend((self.channels.len()..self.delays_s.len()).map(Some));
        self.drives.iter_mut().zip(&self.delays_s).for_each(|(drive, delay_s)| *drive *= f64::from(!delay_s.is_nan()));
        taper(&mut self.drives);
        self.delays_s
            .iter_mut()
            .zip(&self.drives)
            .filter(|&(_, &drive)| drive == 0.0)
            .for_each(|(own, _)| *own = f64::NAN);
        let fault = if self.drives.iter().all(|&drive| drive == 0.0) {
            "has no transmit, or fires no element. Pick another '`mode`'."
        } else if self.channels.iter().all(Option::is_none) {
            "hears no element. Pick another '`mode`'."
        } else if has_both_signs(&self.drives) {
            "has an apodization of both signs: coded apertures are not supported. Pick another '`mode`', or decode the data and \
             give it to `imager()`."
        } else {
            return self;
        };
        Self { fault: self.fault.or(Some(fault.into())), ..self }
    }

    /// That of its pulse.
    pub fn polarity(&self) -> f64 {
        sign(self.drives.iter().sum())
    }
}

/// When a shot was fired. Two times can be compared only if they are of one stretch, and the stretches count upwards.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub struct Moment {
    pub stretch: usize,
    pub time_s: f64,
}

/// The moments of some shots, from the seconds between one and the next. NaN is a wait of any length.
pub fn clock(gaps_s: impl ExactSizeIterator<Item = f64>) -> Result<Vec<Moment>> {
    let (mut moments, mut now) = (memory::reserved("the shots' times", gaps_s.len() + 1)?, Moment::default());
    moments.push(now);
    for gap_s in gaps_s {
        if gap_s > 0.0 && gap_s.is_finite() {
            now.time_s += gap_s;
        } else {
            now.stretch += 1;
        }
        moments.push(now);
    }
    Ok(moments)
}

/// A setting that a file should have had.
#[derive(Clone, Copy, PartialEq)]
pub enum Lack {
    Start,
    Speed,
    Mixer,
}

/// Gives `[samples, columns, shots, frames]` of some shots, in some stored frames.
pub type Reader<'a> = Box<dyn Fn(&[usize], Range<usize>, &[usize]) -> Result<Data> + 'a>;

pub struct Source<'a> {
    /// Those of one stored frame, in the order in which they are stored.
    pub shots: Vec<Shot>,
    /// Each shot's, in each stored frame.
    pub moments: Vec<Moment>,
    pub places_m: Vec<[f64; 3]>,
    pub speed_m_s: Option<f64>,
    /// The time there and back through the lens, which is to come out of the start.
    pub lens_delay_s: f64,
    /// Whether it holds any times, so that the lack of a rate is worth a warning.
    pub has_times: bool,
    /// Why a time may not be known.
    pub unscheduled: &'static str,
    /// Whether the times would run on evenly through a pause between stored frames.
    pub hides_pauses: bool,
    pub lacks: Vec<Lack>,
    /// What its user calls a shot.
    pub name_of: Box<dyn Fn(usize) -> String + 'a>,
    pub read: Reader<'a>,
}
