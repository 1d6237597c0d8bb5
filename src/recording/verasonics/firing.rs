//! How the elements fire and listen in one acquisition.

use super::transducer::{Transducer, joined};
use super::waveforms::Waveform;
use super::workspace::{Workspace, number, whole};
use super::writes::Write;
use crate::error::{Result, fail};
use crate::numerics::{greatest, least};
use crate::recording::shots::{has_both_signs, taper};

#[derive(Clone)]
pub struct Firing {
    pub waveform: Waveform,
    /// Each element's delay in periods, or NaN, and its weight with the sign of the pulse.
    pub delays: Vec<f64>,
    pub drives: Vec<f64>,
    /// Each element's column of the buffer, and its gain.
    pub channels: Vec<Option<usize>>,
    pub gains: Vec<f64>,
    /// Whether a pulse and its inverse were added in it.
    pub cancels: bool,
    /// Why it cannot be imaged.
    pub fault: Option<&'static str>,
}

const CLASH: &str = "is added to by a Receive of other delays, frequency or elements, and such a sum has no one delay. \
                     Give each its own acqNum and mode 0, and record again.";
const TORN: &str = "has an aperture, in TX or Receive, that joins elements on one channel, though their Apod or Delay \
                    differ. Give each bank of elements an aperture of its own, and record again.";
const SHARED: &str =
    "hears two elements of a multiplexed probe on one channel. Switch one off in its Apod, and record again.";
const CODED: &str = "has an Apod of both signs: coded apertures are not supported. Pick another mode with '`mode`' or \
                     '`receives`', or decode the data and give it to `imager()`.";

impl Firing {
    fn of_write(workspace: &Workspace, write: &Write, probe: &Transducer, waveforms: &[Waveform]) -> Result<Self> {
        let (elements, mut waveform, mut is_torn) = (probe.places_m.len(), waveforms[0], false);
        let (mut drives, mut delays) = (vec![0.0; elements], vec![f64::NAN; elements]);
        if let Some(record) = write.transmit.map(|index| &workspace.records("TX")[index]) {
            (drives, delays) = (probe.per_element(record, "TX", "Apod")?, probe.per_element(record, "TX", "Delay")?);
            let Some(index) = whole(number(record, "waveform", 1.0)? - 1.0, waveforms.len() - 1) else {
                fail!(Value, "A TX.waveform names a TW that is not there. Save the whole workspace of one run.");
            };
            waveform = waveforms[index];
            taper(&mut drives);
            for (drive, delay) in drives.iter_mut().zip(&mut delays) {
                (*drive, *delay) = (*drive * waveform.sign, if *drive == 0.0 { f64::NAN } else { *delay });
            }
            let differ = |one: usize, other: usize| {
                (drives[one] == 0.0) != (drives[other] == 0.0) || (delays[one] - delays[other]).abs() > 1e-3
            };
            is_torn = probe.is_torn(record, "TX", differ)?;
        }
        let record = &workspace.records("Receive")[write.receive];
        let mut gains = probe.per_element(record, "Receive", "Apod")?;
        taper(&mut gains);
        is_torn |= probe.is_torn(record, "Receive", |one, other| (gains[one] == 0.0) != (gains[other] == 0.0))?;
        let wired = probe.channels(record, "Receive")?.iter().zip(&gains);
        let channels = wired.map(|(channel, &gain)| channel.filter(|_| gain != 0.0)).collect();
        let fault = has_both_signs(&gains).then_some(CODED).or(is_torn.then_some(TORN));
        Ok(Self { waveform, delays, drives, channels, gains, cancels: false, fault })
    }

    /// That of a write and of those that add to it.
    pub fn of_sum(workspace: &Workspace, writes: &[Write], probe: &Transducer, waveforms: &[Waveform]) -> Result<Self> {
        let parts = writes.iter().map(|own| Self::of_write(workspace, own, probe, waveforms));
        let mut parts = parts.collect::<Result<Vec<_>>>()?;
        let faults = Vec::from_iter(parts.iter().filter_map(|part| part.fault));
        let sum = if parts.len() > 1 { Self::added(&parts) } else { parts.swap_remove(0) };
        let fault = [(CODED, false), (SHARED, !joined(&sum.channels).is_empty()), (TORN, false)]
            .into_iter()
            .find(|(fault, holds)| *holds || faults.contains(fault));
        Ok(Self { fault: fault.map(|own| own.0).or(sum.fault), ..sum })
    }

    /// The one acquisition that a sum of several is. Its sign is that of its drive.
    fn added(parts: &[Self]) -> Self {
        let (first, elements) = (&parts[0], 0..parts[0].drives.len());
        let each = |of_element: &dyn Fn(usize) -> f64| Vec::from_iter(elements.clone().map(of_element));
        let mut delays = each(&|k| least(parts.iter().map(|part| part.delays[k])));
        let channels = Vec::from_iter(elements.clone().map(|k| parts.iter().filter_map(|part| part.channels[k]).max()));
        let clashes = |part: &Self| {
            let is_apart = |k: usize| {
                part.delays[k] - delays[k] > 1e-3 || part.channels[k].is_some_and(|own| Some(own) != channels[k])
            };
            part.waveform.frequency_hz != first.waveform.frequency_hz || elements.clone().any(is_apart)
        };
        // Parts that differ in both apertures would pass for pairs of elements that never met.
        let differ = |is_on: fn(&Self, usize) -> bool| {
            parts.iter().any(|part| elements.clone().any(|k| is_on(part, k) != is_on(first, k)))
        };
        let gain = |part: &Self| {
            part.gains.iter().sum::<f64>() / part.gains.iter().filter(|&&gain| gain != 0.0).count() as f64
        };
        let gains = Vec::from_iter(parts.iter().map(gain));
        let never_met = differ(|part, k| part.drives[k] != 0.0)
            && differ(|part, k| part.channels[k].is_some())
            && !gains.iter().any(|&gain| gain < 0.0);
        let fault = (never_met || parts.iter().any(clashes)).then_some(CLASH);
        let mut drives = each(&|k| parts.iter().zip(&gains).map(|(part, gain)| part.drives[k] * gain).sum());
        // Where the linear echoes cancel, an inverted pulse leaves the second harmonic, and a weaker one the fundamental.
        let strongest = each(&|k| greatest(parts.iter().map(|part| part.drives[k].abs())));
        let is_gone = greatest(drives.iter().map(|drive| drive.abs())) < 0.1 * greatest(strongest.iter().copied());
        let cancels =
            is_gone && has_both_signs(&Vec::from_iter(parts.iter().flat_map(|part| part.drives.iter().copied())));
        if is_gone {
            drives = strongest;
        }
        delays.iter_mut().zip(&drives).filter(|&(_, &drive)| drive == 0.0).for_each(|(delay, _)| *delay = f64::NAN);
        let gains = each(&|k| greatest(parts.iter().map(|part| part.gains[k].abs())));
        Self { waveform: first.waveform, delays, drives, channels, gains, cancels, fault }
    }
}
