//! Reads a Verasonics workspace: its sequence, and the frames in one of its buffers.

mod buffer;
mod clock;
mod firing;
mod sampling;
mod stored;
mod transducer;
mod waveforms;
mod workspace;
mod writes;

use super::acquisition::Acquisition;
use super::modes::one_mode;
use super::shots::{self, Asked, Moment, Source};
use crate::error::{G, Result, Warning};
use crate::model::{Data, Value};
use crate::numerics::series::order_by;
use buffer::Buffer;
use clock::Clock;
use sampling::Rows;
use stored::Stored;
use transducer::Transducer;
pub use workspace::Workspace;

/// Which of a workspace's acquisitions are read, and how.
#[derive(Default)]
pub struct Picked {
    pub buffer: Option<usize>,
    /// None is all.
    pub receives: Vec<usize>,
    /// Whether the lens is a layer of the medium, so that the scanner's correction for it is left out.
    pub has_lens: bool,
}

pub enum Samples {
    Made(Data),
    /// A call reads this kind of buffer as it is, so a live loop need not copy it.
    InBuffer {
        buffer: usize,
        /// Each transmit's first row.
        starts: Vec<usize>,
        /// Those of the buffer that are wanted, unless that is all in their order.
        frames: Option<Vec<usize>>,
    },
}

pub struct Scanned {
    pub acquisition: Acquisition,
    pub samples: Samples,
    /// What `Trans.lensCorrection` makes of the time there and back.
    pub lens_delay_s: f64,
}

/// The frames that were written, oldest first, as indices into `frames`.
fn written(
    workspace: &Workspace,
    buffer: &Buffer,
    frames: &[f64],
    clock: &Clock,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<usize>> {
    let records = workspace.variable("Resource").member("RcvBuffer").elements();
    let record = workspace::whole(buffer.number - 1.0, records.len()).and_then(|index| records.get(index));
    let newest = record.map_or(Ok(0.0), |own| workspace::number(own, "lastFrame", 0.0))?;
    // A run that stopped in its first round leaves the last frames as zeros.
    let count = 1 + (1..frames.len()).rfind(|&k| !(frames[k] > newest && buffer.is_blank(frames[k]))).unwrap_or(0);
    if newest < 1.0 && clock.has_jumps && count == frames.len() && count > 2 {
        let message = format!(
            "The sequence loops, and Resource.RcvBuffer({}).lastFrame is absent, so the oldest frame may be any. Save \
             Resource after the run.",
            G(buffer.number)
        );
        warnings.push(Warning::new("TUI:unknownTiming", message));
    }
    Ok(order_by(count, |one, other| (frames[one] <= newest).cmp(&(frames[other] <= newest))))
}

/// The events run from the oldest frame's first to the end, and round again.
fn moments(frames: &[&[Stored]], clock: &Clock) -> Result<Vec<Moment>> {
    let events = Vec::from_iter(frames.iter().flat_map(|frame| frame.iter().map(|own| own.write.event)));
    let first = events[..frames[0].len()].iter().copied().min().unwrap_or(0);
    let turn = |shot: usize| (events[shot] < first, events[shot]);
    let fired = order_by(events.len(), |one, other| turn(one).cmp(&turn(other)));
    let times = shots::clock(fired.windows(2).map(|pair| clock.between_s(events[pair[0]], events[pair[1]])))?;
    let mut moments = times.clone();
    fired.into_iter().zip(times).for_each(|(shot, moment)| moments[shot] = moment);
    Ok(moments)
}

pub fn read(workspace: &Workspace, picked: &Picked, asked: &Asked, warnings: &mut Vec<Warning>) -> Result<Scanned> {
    workspace.expect_whole()?;
    let speed_m_s = workspace.speed_m_s().unwrap_or(1540.0);
    let probe = Transducer::read(&workspace.records("Trans")[0], speed_m_s)?;
    let waveforms = waveforms::read(workspace.records("TW"), probe.frequency_hz)?;
    let clock = Clock::read(workspace, probe.frequency_hz)?;
    let (sums, number) = writes::sums(workspace, picked.buffer, &picked.receives, &clock)?;
    let all = stored::acquisitions(workspace, &sums, &probe, &waveforms)?;
    let frames = stored::by_frame(&all)?;
    let index = workspace::whole(number - 1.0, workspace.buffers.len()).unwrap_or(usize::MAX);
    let data = workspace.buffers.get(index).copied().unwrap_or(&Value::Empty);
    let (mut buffer, own) = (Buffer { number, data, frames: Vec::new() }, frames[0]);
    let order =
        written(workspace, &buffer, &Vec::from_iter(frames.iter().map(|frame| frame[0].frame)), &clock, warnings)?;
    let frames = Vec::from_iter(order.into_iter().map(|frame| frames[frame]));
    buffer.frames = frames.iter().map(|frame| frame[0].frame).collect();

    let (buffer, some) = (&buffer, |shots: &[usize]| Vec::from_iter(shots.iter().map(|&shot| &own[shot])));
    let has_times = workspace.variables.iter().any(|(name, _)| name == "SeqControl");
    let source_of = |_, _: &mut Vec<Warning>| {
        Ok(Source {
            shots: own.iter().map(|stored| stored.shot.clone().settled()).collect(),
            moments: moments(&frames, &clock)?,
            places_m: probe.places_m.clone(),
            speed_m_s: Some(speed_m_s),
            lens_delay_s: if picked.has_lens { 0.0 } else { probe.lens_delay_s },
            has_times,
            unscheduled: match has_times {
                true => "SeqControl lacks a timeToNextAcq that can be met, or waits for a trigger or the host",
                false => "the workspace has no SeqControl",
            },
            hides_pauses: false,
            lacks: Vec::new(),
            name_of: Box::new(|shot| format!("Receive({})", own[shot].write.receive + 1)),
            read: Box::new(move |shots, frames, columns| buffer.samples(&some(shots), &buffer.frames[frames], columns)),
        })
    };
    let (source, cycle) = one_mode(1, source_of, asked.mode, warnings)?;
    buffer.expect_room(&some(&cycle.concat()))?;
    let acquisition = Acquisition::new(&source, cycle, asked, warnings)?;
    let places = Vec::from_iter(acquisition.cycle.concat().into_iter().map(|shot| own[shot].place));
    let samples = if places.len() > acquisition.cycle.len()
        || places.iter().any(|own| own.rows != Rows::Plain || own.is_zone())
    {
        Samples::Made(acquisition.gather(&source, &acquisition.frames)?)
    } else {
        let frames = Vec::from_iter(acquisition.frames.iter().map(|&frame| buffer.frames[frame] as usize - 1));
        let frames = Some(frames).filter(|frames| !frames.iter().copied().eq(0..buffer.size()[2]));
        Samples::InBuffer { buffer: index, starts: places.iter().map(|own| own.row as usize - 1).collect(), frames }
    };
    Ok(Scanned { acquisition, samples, lens_delay_s: probe.lens_delay_s })
}
