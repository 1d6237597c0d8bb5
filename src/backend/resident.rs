//! What the pipeline asks of a back end when the caller's arrays are on its device.

use std::ops::Range;

use num_complex::Complex64;

use super::flow::Estimate;
use crate::error::Result;
use crate::model::{DeviceArray, Frames};

/// Values for the caller's image.
pub enum Source<'a> {
    /// What some frames gave, among the back end's images.
    Images(Range<usize>),
    /// One image of a block.
    Estimate(Estimate),
    /// Images that the host has made.
    Values(&'a [f32]),
}

/// What was noticed in the images that a call delivered.
pub struct Delivered {
    /// Pixels that were too bright for int32.
    pub saturated: usize,
    pub is_finite: bool,
    pub is_zero: bool,
}

/// The operations on such arrays. Like the back end's own they come between its `begin` and `end`, and are queued in order.
pub trait Resident {
    /// Waits for the caller's own work on the device. This comes before any use of its arrays, by `load` too.
    fn open(&mut self) -> Result<()>;

    /// Some runs of the recorded values, end to end.
    fn samples(&mut self, frames: &Frames, runs: &[Range<usize>]) -> Result<Vec<Complex64>>;

    /// Whether each transmit of each frame is all zero.
    fn silent_shots(&mut self, frames: &Frames) -> Result<Vec<bool>>;

    /// Writes whole images into `image`, from the `first` of its own on.
    fn deliver(&mut self, source: Source, image: &DeviceArray, first: usize) -> Result<()>;

    /// Waits for all that is queued. It fails if a sample that was loaded since `open` is not finite.
    fn close(&mut self, frames: &Frames) -> Result<Delivered>;
}
