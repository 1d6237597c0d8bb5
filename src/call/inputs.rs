//! The ten inputs of a call.

use super::setup::Setup;
use super::value::{Input, Value};
use crate::model::DeviceArray;

/// The names of the ten inputs, in their order.
pub const NAMES: [&str; 10] = [
    "TransferDataToDevice",
    "Setup",
    "MediumX",
    "MediumZ",
    "LensIndex",
    "RfData",
    "Dir",
    "LensArrivalTime",
    "ElementX",
    "ElementZ",
];
pub const TRANSFER: usize = 0;
pub const SETUP: usize = 1;
pub const MEDIUM_X: usize = 2;
pub const MEDIUM_Z: usize = 3;
pub const LENS_INDEX: usize = 4;
pub const RF_DATA: usize = 5;
pub const DIR: usize = 6;
pub const LENS_ARRIVAL_TIME: usize = 7;
pub const ELEMENT_X: usize = 8;
pub const ELEMENT_Z: usize = 9;

/// A call with ten inputs.
pub struct Call<'v, 'a> {
    pub(super) inputs: &'v [Value<'a>],
    pub(super) setup: Setup<'v, 'a>,
    /// `RfData`, if that is on a GPU.
    pub(super) resident: Option<&'a DeviceArray>,
    /// Whether it uploads.
    pub upload: bool,
    /// Its `SessionId`.
    pub session: u64,
}

impl<'v, 'a> Call<'v, 'a> {
    /// The same call with frames that are on a GPU, in place of its `RfData`. A session on that GPU reads them there, and
    /// any other copies them to the host.
    #[must_use]
    pub fn with_device_frames(self, frames: &'a DeviceArray) -> Self {
        Self { resident: Some(frames), ..self }
    }

    pub(super) fn input(&self, position: usize) -> Input<'v, 'a> {
        Input::new(NAMES[position], &self.inputs[position])
    }
}
