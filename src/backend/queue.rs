//! The queue that a back end's operations go through, and the clock that times them.

use crate::error::Result;

/// A part of a call that is timed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Bringing the frames to the device.
    Upload,
    /// Making baseband.
    Demodulation,
    /// Making the image's tables.
    TravelTimes,
    /// Delay-and-sum and the envelope.
    Summation,
    /// The surface search, with its own tables and sums.
    Surfaces,
    /// Clutter filter and flow estimate.
    Doppler,
    /// Bringing the image back.
    Download,
    /// Predicting the reverberation, and subtracting it.
    Reverberation,
}

impl Stage {
    /// Every stage, in the order of [`StageTimes`].
    pub const ALL: [Self; 8] = [
        Self::Upload,
        Self::Demodulation,
        Self::TravelTimes,
        Self::Summation,
        Self::Surfaces,
        Self::Doppler,
        Self::Download,
        Self::Reverberation,
    ];
}

/// Seconds spent in each of [`Stage::ALL`].
pub type StageTimes = [f64; Stage::ALL.len()];

/// The memory that a back end holds.
#[derive(Clone, Copy, Debug, Default)]
pub struct Footprint {
    pub device_bytes: usize,
    pub host_bytes: usize,
}

/// Operations are queued in order between `begin` and `end`. Those that return data wait for it.
pub trait Queue {
    /// The GPU's name, or `None` on the CPU.
    fn gpu_name(&self) -> Option<&str>;

    fn footprint(&self) -> Footprint;

    /// Whether somebody has reset the device, so that this back end can only be dropped.
    fn is_lost(&self) -> Result<bool>;

    /// Starts a run of operations on this thread. `end` must follow, whatever fails.
    fn begin(&mut self, timed: bool) -> Result<()>;

    /// Waits for all that is queued, and gives the times if they were asked for.
    fn end(&mut self) -> Result<StageTimes>;

    /// Charges what follows to `stage`.
    fn mark(&mut self, stage: Stage) -> Result<()>;
}
