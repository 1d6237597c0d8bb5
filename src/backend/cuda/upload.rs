//! Brings recorded frames to the device, whole or in two parts: the head of each trace, and then its tail.

use std::ops::Range;

use super::buffers::{Address, Allocator, Buffer, Pinned};
use super::device::Device;
use super::module::Ptx;
use super::resident::{Interop, needs_no_copy};
use super::staging::{Transfer, plane_stride};
use super::stream::{Launch, Stream};
use crate::error::Result;
use crate::model::{Frames, Numbers};

const JOIN_THREADS: usize = 256;

#[repr(C)]
struct JoinParams {
    heads: Address,
    tails: Address,
    whole: Address,
    planes: u32,
    head_vectors: u32,
    tail_vectors: u32,
}

/// A call's frames, and their way up.
#[derive(Clone, Copy)]
pub struct Route<'a> {
    pub device: &'a Device,
    pub stream: &'a Stream,
    pub frames: &'a Frames<'a>,
}

impl<'a> Route<'a> {
    fn transfer(self, range: Range<usize>, samples: Range<usize>, target: (Address, usize)) -> Transfer<'a> {
        let Self { device, stream, frames } = self;
        let (traces, planes) =
            (range.start * frames.traces()..range.end * frames.traces(), device.scene.band.signal.planes());
        Transfer { frames, traces, planes, samples, target, stream, resources: &device.resources }
    }
}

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
    /// A frame's heads, and then its tails.
    parts: Buffer<u8>,
    /// Whether the last frames were integers that did not fit int16, as the next are then unlikely to.
    spilled: bool,
}

pub fn is_always_narrow(frames: &Frames) -> bool {
    matches!(frames.real, Numbers::Int8(_) | Numbers::Uint8(_) | Numbers::Int16(_))
}

/// The planes of one frame's traces.
pub fn frame_planes(device: &Device, frames: &Frames) -> usize {
    frames.traces() * device.scene.band.signal.planes()
}

fn most_bytes(frames: &Frames, planes: usize) -> usize {
    planes * plane_stride(frames.shape[0]) * if is_always_narrow(frames) { size_of::<i16>() } else { size_of::<f32>() }
}

impl Uploader {
    /// For so many `planes` of traces in all.
    pub fn reserve(&mut self, allocator: &Allocator, frames: &Frames, planes: usize) -> Result<()> {
        let bytes = most_bytes(frames, planes);
        self.spilled &= !is_always_narrow(frames);
        allocator.grow(&mut self.recorded, "`rf`", if needs_no_copy(frames) { 0 } else { bytes })?;
        allocator.grow_pinned(&mut self.staging, "`rf`", if frames.resident.is_some() { 0 } else { bytes })
    }

    /// In place of `send`, for frames that are on the device.
    pub fn borrow(&self, device: &Device, interop: &Interop, frames: &Frames, range: Range<usize>) -> Result<Uploaded> {
        let narrow = is_always_narrow(frames);
        let address = interop.stage(device, frames, range.clone(), narrow, &self.recorded)?;
        Ok(Uploaded { address, narrow, frames: range.len(), samples: frames.shape[0] })
    }

    /// Makes room for a frame of so many `planes` to go up in two parts.
    pub fn reserve_parts(&mut self, allocator: &Allocator, frames: &Frames, planes: usize) -> Result<()> {
        allocator.grow(&mut self.parts, "`rf`", most_bytes(frames, planes))
    }

    /// Sends some frames up.
    ///
    /// # Safety
    /// The stream must have run the copies that this queued before.
    pub unsafe fn send(&mut self, route: Route, range: Range<usize>) -> Result<Uploaded> {
        let target = (self.recorded.at(0), self.recorded.len());
        // SAFETY: the caller vouches for the stream.
        unsafe { self.send_starts(route, range, route.frames.shape[0], target) }
    }

    /// Sends up the first `samples` of the first frame's traces. They must be whole vectors.
    ///
    /// # Safety
    /// As for `send`.
    pub unsafe fn send_head(&mut self, route: Route, samples: usize) -> Result<Uploaded> {
        assert!(samples == plane_stride(samples) && samples < route.frames.shape[0]);
        // SAFETY: the caller vouches for the stream.
        unsafe { self.send_starts(route, 0..1, samples, (self.parts.at(0), self.parts.len())) }
    }

    /// Sends the rest of that frame, and joins the two. The head stays as it is.
    ///
    /// # Safety
    /// Nothing must have been sent since the `head`.
    pub unsafe fn send_tail(&mut self, route: Route, head: Uploaded) -> Result<Uploaded> {
        let (samples, width) = (route.frames.shape[0], if head.narrow { size_of::<i16>() } else { size_of::<f32>() });
        let planes = frame_planes(route.device, route.frames);
        let [head_bytes, tail_bytes] = [head.samples, samples - head.samples].map(|count| plane_stride(count) * width);
        let tails = self.parts.at(planes * head_bytes);
        let transfer = route.transfer(0..1, head.samples..samples, (tails, self.parts.len() - planes * head_bytes));
        // SAFETY: the head's copies read the staging memory before this part of it.
        if !unsafe { self.try_send(&transfer, head.narrow, planes * head.samples) }? {
            // SAFETY: a try that fails waits for the stream.
            return unsafe { self.send(route, 0..1) };
        }
        assert!(planes * (head_bytes + tail_bytes) <= self.recorded.len());
        let params = JoinParams {
            heads: head.address,
            tails,
            whole: self.recorded.at(0),
            planes: planes as u32,
            head_vectors: (head_bytes / 16) as u32,
            tail_vectors: (tail_bytes / 16) as u32,
        };
        let size = Launch::new([planes.div_ceil(JOIN_THREADS / 32), 1, 1], JOIN_THREADS);
        // SAFETY: the parameters mirror the kernel's. It reads what was sent, and the whole's length was just checked.
        unsafe { route.stream.launch(route.device.module.kernel(Ptx::DEMODULATE, "join_traces")?, size, &params) }?;
        Ok(Uploaded { address: params.whole, samples, ..head })
    }

    /// Sends the first `samples` of each trace: as int16 if they fit, since the bus is the slowest link.
    ///
    /// # Safety
    /// As for `send`.
    unsafe fn send_starts(
        &mut self,
        route: Route,
        range: Range<usize>,
        samples: usize,
        target: (Address, usize),
    ) -> Result<Uploaded> {
        let (transfer, may_fit) = (route.transfer(range.clone(), 0..samples, target), route.frames.real.may_fit_i16());
        // SAFETY: the stream has finished with the staging memory, and a try that fails waits for it again.
        let narrow = may_fit && !self.spilled && unsafe { self.try_send(&transfer, true, 0) }?;
        if !narrow {
            // SAFETY: as above.
            unsafe { self.try_send(&transfer, false, 0) }?;
        }
        Ok(Uploaded { address: target.0, narrow, frames: range.len(), samples })
    }

    /// Sends through the staging memory from its `first` sample on. False if they are to be `narrow` and do not fit, and
    /// then the stream has been waited for.
    ///
    /// # Safety
    /// No queued copy may read that memory.
    unsafe fn try_send(&mut self, transfer: &Transfer, narrow: bool, first: usize) -> Result<bool> {
        let end = first + transfer.count();
        if !narrow {
            // SAFETY: the caller vouches for the memory, which is written again only once the stream has been waited for.
            let is_finite = unsafe { transfer.send::<f32>(&mut self.staging.values(end)[first..]) }?;
            return if is_finite { Ok(true) } else { Err(transfer.frames.not_finite()) };
        }
        // SAFETY: as above.
        self.spilled = !unsafe { transfer.send::<i16>(&mut self.staging.values(end)[first..]) }?;
        if self.spilled {
            transfer.stream.synchronize()?;
        }
        Ok(!self.spilled)
    }
}
