//! What the events leave in a buffer: its acquisitions, by frame and row.

use super::firing::Firing;
use super::sampling::{Rows, Sampling};
use super::transducer::Transducer;
use super::waveforms::Waveform;
use super::workspace::{Workspace, number};
use super::writes::{Sum, Write};
use crate::error::{Result, fail};
use crate::model::Value;
use crate::numerics::series::sign;
use crate::recording::shots::{Shot, numbered};

/// Where an acquisition lies in a frame. Its numbers are the workspace's, which count from 1 and may be any.
#[derive(Clone, Copy)]
pub struct Place {
    pub row: f64,
    /// The first row of the later half of an interleaved one.
    pub later: Option<f64>,
    pub kept: [f64; 3],
    pub rows: Rows,
}

impl Place {
    /// Whether it is one of several focal zones of a line.
    pub fn is_zone(&self) -> bool {
        self.kept[0] > 1.0 || self.kept[1] < self.kept[2]
    }
}

pub struct Stored {
    /// What first wrote it.
    pub write: Write,
    pub frame: f64,
    pub place: Place,
    pub shot: Shot,
}

/// Which of the different values that have been `seen` this is.
fn kind_of<'a>(seen: &mut Vec<&'a Value<'a>>, value: &'a Value<'a>) -> f64 {
    let found = seen.iter().rposition(|own| own.equals(value));
    seen.extend(found.is_none().then_some(value));
    found.unwrap_or(seen.len() - 1) as f64
}

pub fn acquisitions(
    workspace: &Workspace,
    sums: &[Sum],
    probe: &Transducer,
    waveforms: &[Waveform],
) -> Result<Vec<Stored>> {
    let (mut modes, mut filters, mut all) = (Vec::new(), Vec::new(), Vec::new());
    for Sum { parts, kept } in sums {
        let (firing, write) = (Firing::of_sum(workspace, parts, probe, waveforms)?, parts[0]);
        let record = &workspace.records("Receive")[write.receive];
        let (sampling, of) = (Sampling::read(record)?, |name, default| number(record, name, default));
        let rates = [of("decimSampleRate", f64::NAN)?, of("demodFrequency", 0.0)?, of("quadDecim", 0.0)?];
        let mode = [kind_of(&mut modes, Value::among(record, "sampleMode")), firing.waveform.shape as f64];
        let filter = [of("TGC", 1.0)?, kind_of(&mut filters, Value::among(record, "InputFilter"))];
        let shot = Shot {
            delays_s: firing.delays.iter().map(|delay| delay / probe.frequency_hz).collect(),
            is_inverted: firing.gains.iter().sum::<f64>() < 0.0,
            start_s: (2.0 * of("startDepth", f64::NAN)? - firing.waveform.peak) / probe.frequency_hz,
            lead_s: 0.0,
            samples: match sampling.rows {
                Rows::Plain => kept[2],
                Rows::Pairs => kept[2] / 2.0,
                Rows::Half => kept[2] * 2.0,
            } as usize,
            rate_hz: sampling.rate_hz,
            pulse_hz: firing.waveform.frequency_hz,
            band_hz: sampling.band_hz,
            is_iq: sampling.rows == Rows::Pairs,
            cancels: firing.cancels,
            form: [&mode[..], &rates].concat(),
            settings: [&filter[..], kept, &firing.gains].concat(),
            fault: sampling.fault.or(firing.fault.map(String::from)),
            drives: firing.drives,
            channels: firing.channels,
        };
        let place = Place { row: of("startSample", f64::NAN)?, later: None, kept: *kept, rows: sampling.rows };
        all.push(Stored { write, frame: of("framenum", 1.0)?, place, shot });
    }
    all.sort_by(|one, other| one.frame.total_cmp(&other.frame).then(one.place.row.total_cmp(&other.place.row)));
    Ok(interleaved(all))
}

/// Two acquisitions in a row make one. That whose transmit is a quarter period late has the earlier samples.
fn interleaved(mut all: Vec<Stored>) -> Vec<Stored> {
    const UNPAIRED: &str = "is interleaved, but has no partner whose TX.Delay differs by a quarter period of \
                            demodFrequency. Name both halves in '`receives`', or record in NS200BW.";
    let halves = Vec::from_iter((0..all.len()).filter(|&k| all[k].place.rows == Rows::Half));
    halves.iter().for_each(|&k| all[k].shot.fault = Some(UNPAIRED.into()));
    let mut is_kept = vec![true; all.len()];
    for &[first, second] in halves.as_chunks().0 {
        let (one, other) = (&all[first].shot, &all[second].shot);
        let fired = one.delays_s.iter().zip(&other.delays_s).filter(|(one, other)| !(one.is_nan() && other.is_nan()));
        let leads = Vec::from_iter(fired.map(|(own_s, other_s)| (own_s - other_s) * one.rate_hz));
        if leads.iter().all(|lead| (lead.abs() - 1.0).abs() < 0.2)
            && all[first].frame == all[second].frame
            && one.channels == other.channels
        {
            let (earlier, later) = if leads.iter().sum::<f64>() < 0.0 { (second, first) } else { (first, second) };
            (all[earlier].place.later, all[earlier].shot.fault, is_kept[later]) =
                (Some(all[later].place.row), None, false);
        }
    }
    all.into_iter().zip(is_kept).filter(|own| own.1).map(|own| own.0).collect()
}

/// The acquisitions of each frame, which must all repeat the first's.
pub fn by_frame(all: &[Stored]) -> Result<Vec<&[Stored]>> {
    let outline = |Stored { place, shot, .. }: &Stored| {
        let (settings, gains) = shot.settings.split_at(5);
        let own = [place.row, shot.cancels.into(), shot.start_s].into_iter().chain(numbered(&shot.channels));
        let signs = shot.drives.iter().chain(gains).copied().map(sign);
        let values = own.chain(signs).chain([&shot.form, settings, &shot.delays_s].concat());
        Vec::from_iter(values.map(|value| if value.is_nan() { 0 } else { (value + 0.0).to_bits() ^ 1 }))
    };
    let frames = Vec::from_iter(all.chunk_by(|one, other| one.frame.total_cmp(&other.frame).is_eq()));
    let first = Vec::from_iter(frames[0].iter().map(outline));
    let starts = std::collections::HashSet::<_>::from_iter(
        frames[0].iter().map(|own| [own.place.row, own.place.kept[0]].map(f64::to_bits)),
    );
    if starts.len() < first.len() || frames.iter().any(|frame| !frame.iter().map(outline).eq(first.iter().cloned())) {
        fail!(
            Value,
            "The frames of the buffer differ in their transmits, settings or rows, or several write the same rows: the \
             sequence is mixed. Pick one mode with '`receives`'."
        );
    }
    Ok(frames)
}
