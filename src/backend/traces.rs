//! The baseband traces of a frame: whose they are, and which acquisitions add into them.

use bytemuck::{Pod, Zeroable};

use crate::error::Result;
use crate::memory;

/// The traces of one transmit, or of several that are alike. `kernels/scene.cuh` has its twin.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Shot {
    /// Its source in a table: the element that fires, or the delayed transmit's own.
    pub source: u32,
    /// The trace of receiver 0, which those of the others follow.
    pub first_trace: u32,
    /// How many receivers it has traces for.
    pub receivers: u32,
}

/// The recorded traces that add into one of baseband. `kernels/scene.cuh` has its twin.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Acquisitions {
    pub traces: [u32; 2],
    /// 0 for one that is not there.
    pub gains: [f32; 2],
}

impl Acquisitions {
    /// Of at most two traces, each with its gain.
    pub fn of(mut parts: impl Iterator<Item = (u32, f32)>) -> Self {
        let first = parts.next().unwrap_or((0, 0.0));
        let second = parts.next().unwrap_or((first.0, 0.0));
        debug_assert!(parts.next().is_none());
        Self { traces: [first.0, second.0], gains: [first.1, second.1] }
    }
}

#[derive(Debug)]
pub struct Traces {
    /// Each one's traces follow those of the one before.
    pub shots: Vec<Shot>,
    pub acquisitions: Vec<Acquisitions>,
}

impl Traces {
    /// A shot for each of the `sources`, with so many `receivers`. `added` is given a shot and one of those.
    pub fn list(
        sources: &[u32],
        receivers: impl Fn(usize) -> usize,
        added: impl Fn(usize, usize) -> Acquisitions,
    ) -> Result<Self> {
        let count = (0..sources.len()).map(&receivers).sum();
        let mut traces = Self { shots: Vec::new(), acquisitions: memory::reserved("trace numbers", count)? };
        for (shot, &source) in sources.iter().enumerate() {
            traces.shots.push(Shot { source, first_trace: traces.count() as u32, receivers: receivers(shot) as u32 });
            traces.acquisitions.extend((0..receivers(shot)).map(|receiver| added(shot, receiver)));
        }
        Ok(traces)
    }

    /// Whether each trace is the sum of a reciprocal pair, so that shot `t` has the receivers up to `t`.
    pub fn are_folded(&self) -> bool {
        self.shots.windows(2).any(|pair| pair[0].receivers != pair[1].receivers)
    }

    pub fn count(&self) -> usize {
        self.acquisitions.len()
    }
}
