//! Brings recorded frames to the device, whole or only the start of each trace.

use std::ops::Range;

use super::buffers::{Address, Allocator, Buffer, Pinned};
use super::device::Device;
use super::resident::{Porter, needs_no_copy};
use super::staging::{Transfer, plane_stride};
use super::stream::Stream;
use crate::error::Result;
use crate::plan::{Frames, Numbers};

/// Frames on the device, as `[frame][trace][plane][plane_stride]`.
#[derive(Clone, Copy)]
pub struct Uploaded {
    pub address: Address,
    /// Whether they are int16, or else float.
    pub narrow: bool,
    pub frames: usize,
    /// Of each trace.
    pub samples: usize,
}

#[derive(Default)]
pub struct Uploader {
    staging: Pinned,
    recorded: Buffer<u8>,
    /// Whether the last frames were integers that did not fit int16, as the next are then unlikely to.
    spilled: bool,
}

fn is_always_narrow(frames: &Frames) -> bool {
    matches!(frames.real, Numbers::Int8(_) | Numbers::Uint8(_) | Numbers::Int16(_))
}

impl Uploader {
    /// For so many `planes` of traces in all, with so many `samples` each.
    pub fn reserve(&mut self, allocator: &Allocator, frames: &Frames, planes: usize, samples: usize) -> Result<()> {
        let width = if is_always_narrow(frames) { size_of::<i16>() } else { size_of::<f32>() };
        let bytes = planes * plane_stride(samples) * width;
        self.spilled &= !is_always_narrow(frames);
        allocator.grow(&mut self.recorded, "RfData", if needs_no_copy(frames) { 0 } else { bytes })?;
        allocator.grow_pinned(&mut self.staging, "RfData", if frames.resident.is_some() { 0 } else { bytes })
    }

    /// In place of `send`, for frames that are on the device.
    pub fn borrow(&self, device: &Device, porter: &Porter, frames: &Frames, range: Range<usize>) -> Result<Uploaded> {
        let narrow = is_always_narrow(frames);
        let address = porter.stage(device, frames, range.clone(), narrow, &self.recorded)?;
        Ok(Uploaded { address, narrow, frames: range.len(), samples: frames.shape[0] })
    }

    /// Sends the first `samples` of some frames' traces up: as int16 if they fit, since the bus is the slowest link.
    ///
    /// # Safety
    /// The stream must have run the copies that this queued before.
    pub unsafe fn send(
        &mut self,
        device: &Device,
        stream: &Stream,
        frames: &Frames,
        range: Range<usize>,
        samples: usize,
    ) -> Result<Uploaded> {
        let transfer = Transfer {
            frames,
            traces: range.start * frames.traces()..range.end * frames.traces(),
            planes: device.scene.band.signal.planes(),
            length: samples,
            target: &self.recorded,
            stream,
            resources: &device.resources,
        };
        let mut narrow = frames.real.may_fit_i16() && !self.spilled;
        // SAFETY: the stream has finished with the staging memory, and is waited for before that is written again.
        unsafe {
            if narrow && !transfer.send::<i16>(self.staging.values(transfer.samples()))? {
                (narrow, self.spilled) = (false, true);
                stream.synchronize()?;
            }
            if !narrow && !transfer.send::<f32>(self.staging.values(transfer.samples()))? {
                return Err(frames.not_finite());
            }
        }
        Ok(Uploaded { address: self.recorded.at(0), narrow, frames: range.len(), samples })
    }
}
