//! When the sequencer runs each `Event`, by `SeqControl`.

use std::collections::HashMap;

use super::workspace::{Workspace, is_word, number, whole};
use crate::error::Result;
use crate::model::{Members, Value};

#[derive(Clone, Copy, PartialEq)]
enum Command {
    Interval,
    Noop,
    Jump,
    /// It holds the sequencer before its event.
    Before,
    After,
    Idle,
}

fn command(control: &Members) -> Command {
    const IDLE: [&str; 8] = [
        "transferToHost",
        "returnToMatlab",
        "triggerOut",
        "waitForTransferComplete",
        "markTransferProcessed",
        "setTPCProfile",
        "setRcvProfile",
        "loopCnt",
    ];
    let Value::Text(name) = Value::among(control, "command") else { return Command::After };
    match name.as_str() {
        _ if is_word(Value::among(control, "condition"), "waitForProcessing") => Command::After,
        "timeToNextAcq" => Command::Interval,
        "noop" => Command::Noop,
        "jump" => Command::Jump,
        "triggerIn" | "pause" => Command::Before,
        name if IDLE.contains(&name) => Command::Idle,
        _ => Command::After,
    }
}

struct Step {
    time_s: f64,
    /// The stretch that it runs in, and that in which it is reached.
    stretch: usize,
    entry: usize,
    jumps_before: usize,
}

/// The events fall into stretches, within which all times are known. A jump leads from one's end into another.
#[derive(Default)]
pub struct Clock {
    steps: Vec<Step>,
    /// When a stretch ends, and the event that it leads to.
    exits: HashMap<usize, (f64, usize)>,
    pub has_jumps: bool,
}

impl Clock {
    pub fn read(workspace: &Workspace, frequency_hz: f64) -> Result<Self> {
        let control = |own: &Vec<_>| Ok((command(own), number(own, "argument", f64::NAN)?));
        let controls = workspace.records("SeqControl").iter().map(control).collect::<Result<Vec<_>>>()?;
        let (events, receives) = (workspace.records("Event"), workspace.records("Receive"));
        let (mut clock, mut time_s, mut slack_s, mut stretch, mut jumps) = (Self::default(), 0.0, 0.0, 0, 0);
        for event in events {
            let named = Value::among(event, "seqControl").numbers();
            let own = Vec::from_iter(named.iter().filter_map(|k| controls.get(whole(k - 1.0, controls.len())?)));
            let has = |kind| own.iter().any(|own| own.0 == kind);
            let arguments = |kind| own.iter().filter(move |own| own.0 == kind).map(|own| own.1);
            let (entry, receive) = (stretch, number(event, "rcv", 0.0)?);
            stretch += usize::from(has(Command::Before));
            clock.steps.push(Step { time_s, stretch, entry, jumps_before: jumps });
            jumps += usize::from(has(Command::Jump));
            let fires = receive > 0.0 || number(event, "tx", 0.0)? > 0.0;
            if fires {
                // An interval that is shorter than the echoes is missed.
                let interval_s = 1e-6 * arguments(Command::Interval).fold(0.0, f64::max);
                let record = whole(receive - 1.0, receives.len()).and_then(|index| receives.get(index));
                let depth = record.map_or(Ok(0.0), |own| number(own, "endDepth", 0.0))?;
                (time_s, slack_s) = (time_s + interval_s, interval_s - 2.0 * depth / frequency_hz);
            }
            slack_s -= 200e-9 * arguments(Command::Noop).sum::<f64>();
            let is_on_time = slack_s > 0.0;
            if has(Command::After) || (fires || has(Command::Noop)) && !is_on_time {
                stretch += 1;
            } else if has(Command::Jump) {
                let target = whole(arguments(Command::Jump).fold(f64::NAN, f64::max) - 1.0, events.len() - 1);
                clock.exits.extend(target.map(|target| (stretch, (time_s, target))));
                stretch += 1;
            }
        }
        clock.exits.insert(stretch, (time_s, 0));
        Ok(Self { has_jumps: jumps > 0, ..clock })
    }

    pub fn jumps_before(&self, event: usize) -> usize {
        self.steps[event].jumps_before
    }

    /// From one event to the next time that another runs. It is NaN where the sequencer waits for something on the way,
    /// or is not told how long to take.
    pub fn between_s(&self, from: usize, to: usize) -> f64 {
        let (start, end) = (&self.steps[from], &self.steps[to]);
        match self.exits.get(&start.stretch) {
            _ if start.stretch == end.stretch && from < to => end.time_s - start.time_s,
            Some(&(exit_s, target)) if target <= to && self.steps[target].entry == end.stretch => {
                exit_s - start.time_s + end.time_s - self.steps[target].time_s
            }
            _ => f64::NAN,
        }
    }
}
