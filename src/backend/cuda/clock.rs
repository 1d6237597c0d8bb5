//! Times the stages of a call with events.

use std::sync::Arc;

use super::context::Context;
use super::stream::{Event, Stream};
use crate::backend::{Stage, StageTimes};
use crate::error::Result;

/// Marks that may wait to be read. A long batch stops for the device this often.
const PENDING: usize = 256;

#[derive(Default)]
pub struct Clock {
    running: bool,
    events: Vec<Event>,
    /// The stage that begins at each recorded event.
    marks: Vec<Stage>,
    times: StageTimes,
}

impl Clock {
    /// A clock that is not `running` records nothing.
    pub fn reset(&mut self, running: bool) {
        (self.running, self.times) = (running, StageTimes::default());
        self.marks.clear();
    }

    pub fn mark(&mut self, stage: Stage, stream: &Stream, context: &Arc<Context>) -> Result<()> {
        if !self.running {
            return Ok(());
        }
        if self.marks.len() == PENDING {
            self.read()?;
        }
        if self.events.len() == self.marks.len() {
            self.events.push(Event::new(context, true)?);
        }
        stream.record(&self.events[self.marks.len()])?;
        self.marks.push(stage);
        Ok(())
    }

    /// The times up to the last mark.
    pub fn read(&mut self) -> Result<StageTimes> {
        if let Some(last) = self.marks.len().checked_sub(1) {
            self.events[last].synchronize()?;
            for (stage, pair) in self.marks.drain(..last).zip(self.events.windows(2)) {
                self.times[stage as usize] += pair[1].seconds_since(&pair[0])?;
            }
            self.events.swap(0, last);
        }
        Ok(self.times)
    }
}
