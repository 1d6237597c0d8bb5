//! Brings frames to the device and launches `kernels/demodulate.cu`.

use std::ops::Range;

use num_complex::Complex32;

use super::buffers::{Address, Buffer, Pinned};
use super::device::Device;
use super::module::Kernel;
use super::resident::{Porter, needs_no_copy};
use super::staging::{Transfer, plane_stride};
use super::stream::{Event, Launch, Stream};
use crate::backend::Acquisitions;
use crate::error::Result;
use crate::memory;
use crate::plan::{Frames, Numbers};

const DEMODULATE_THREADS: usize = 128;
/// Outputs of one phase that a block makes.
const CHUNK: usize = 4 * DEMODULATE_THREADS;

#[repr(C)]
struct PeakParams {
    samples: Address,
    peaks: Address,
    frame_vectors: u64,
    narrow: u32,
}

#[repr(C)]
struct DemodulateParams {
    samples: Address,
    peaks: Address,
    acquisitions: Address,
    taps: Address,
    rotor: Address,
    baseband: Address,
    recorded_traces: u32,
    traces: u32,
    count: u32,
    plane_stride: u32,
    planes: u32,
    stride: u32,
    chunks: u32,
    up: u32,
    down: u32,
    lead: u32,
    length: u32,
    holds_ends: u32,
}

/// The frames that are loaded.
#[derive(Default)]
pub struct Baseband {
    /// `[slot][trace][stride]`, as pairs of halves.
    pub samples: Buffer<u32>,
    /// Each slot's largest recorded magnitude, which sets its scale.
    pub peaks: Buffer<f32>,
    pub stride: usize,
}

pub struct Demodulator {
    find_peak: Kernel,
    from_int16: Kernel,
    from_float: Kernel,
    acquisitions: Buffer<Acquisitions>,
    taps: Buffer<Complex32>,
    rotor: Buffer<Complex32>,
    staging: Pinned,
    recorded: Buffer<u8>,
    /// Frames go up on a stream of their own, beside the sums of the frames before.
    pub uploads: Stream,
    uploaded: Event,
    demodulated: Event,
    /// Whether the last frames were integers that did not fit int16, as the next are then unlikely to.
    spilled: bool,
    /// The frames to demodulate: in `recorded`, or in the caller's array.
    samples: Address,
    /// Whether those are int16, or else float.
    narrow: bool,
    pub baseband: Baseband,
}

fn is_always_narrow(frames: &Frames) -> bool {
    matches!(frames.real, Numbers::Int8(_) | Numbers::Uint8(_) | Numbers::Int16(_))
}

impl Demodulator {
    pub fn new(device: &Device) -> Result<Self> {
        let (scene, context) = (&device.scene, &device.module.context);
        let stride = scene.band.rotor.len().next_multiple_of(4);
        let mut rotor = memory::filled("mixer phases", stride, Complex32::ZERO)?;
        rotor[..scene.band.rotor.len()].copy_from_slice(&scene.band.rotor);
        Ok(Self {
            find_peak: device.module.kernel("find_peak")?,
            from_int16: device.module.kernel("demodulate_int16")?,
            from_float: device.module.kernel("demodulate_float")?,
            acquisitions: device.upload("trace numbers", &scene.traces.acquisitions)?,
            taps: device.upload("filter taps", &scene.band.taps)?,
            rotor: device.upload("mixer phases", &rotor)?,
            staging: Pinned::default(),
            recorded: Buffer::default(),
            uploads: Stream::new(context)?,
            uploaded: Event::new(context, false)?,
            demodulated: Event::new(context, false)?,
            spilled: false,
            samples: 0,
            narrow: false,
            baseband: Baseband { stride, ..Baseband::default() },
        })
    }

    pub fn reserve(&mut self, device: &Device, frames: &Frames, batch: usize) -> Result<()> {
        let always_narrow = is_always_narrow(frames);
        let samples = batch * frames.traces() * device.scene.band.signal.planes() * plane_stride(frames.shape[0]);
        let bytes = samples * if always_narrow { size_of::<i16>() } else { size_of::<f32>() };
        self.spilled &= !always_narrow;
        device.allocator.grow(&mut self.recorded, "RfData", if needs_no_copy(frames) { 0 } else { bytes })?;
        device.allocator.grow(
            &mut self.baseband.samples,
            "baseband",
            batch * device.scene.traces.count() * self.baseband.stride,
        )?;
        device.allocator.grow(&mut self.baseband.peaks, "scales", batch)?;
        device.allocator.grow_pinned(&mut self.staging, "RfData", if frames.resident.is_some() { 0 } else { bytes })
    }

    /// In place of `upload`, for frames that are on the device.
    pub fn borrow(&mut self, device: &Device, porter: &Porter, frames: &Frames, range: Range<usize>) -> Result<()> {
        self.narrow = is_always_narrow(frames);
        self.samples = porter.stage(device, frames, range, self.narrow, &self.recorded)?;
        device.stream.zero(&self.baseband.peaks)
    }

    /// Sends frames up: as int16 if they fit, since the bus is the slowest link.
    pub fn upload(&mut self, device: &Device, frames: &Frames, range: Range<usize>) -> Result<()> {
        let transfer = Transfer {
            frames,
            traces: range.start * frames.traces()..range.end * frames.traces(),
            planes: device.scene.band.signal.planes(),
            target: &self.recorded,
            stream: &self.uploads,
            resources: &device.resources,
        };
        self.uploads.synchronize()?;
        self.uploads.wait(&self.demodulated)?;
        self.narrow = frames.real.may_fit_i16() && !self.spilled;
        // SAFETY: the stream has finished with the staging memory, and is waited for before that is written again.
        unsafe {
            if self.narrow && !transfer.send::<i16>(self.staging.values(transfer.samples()))? {
                (self.narrow, self.spilled) = (false, true);
                self.uploads.synchronize()?;
            }
            if !self.narrow && !transfer.send::<f32>(self.staging.values(transfer.samples()))? {
                return Err(frames.not_finite());
            }
        }
        self.samples = self.recorded.at(0);
        self.uploads.record(&self.uploaded)?;
        device.stream.zero(&self.baseband.peaks)?;
        device.stream.wait(&self.uploaded)
    }

    /// Demodulates the `count` frames that were uploaded last.
    pub fn demodulate(&self, device: &Device, frames: &Frames, count: usize) -> Result<()> {
        let (band, baseband) = (&device.scene.band, &self.baseband);
        let (planes, plane_stride) = (band.signal.planes(), plane_stride(frames.shape[0]));
        let frame_vectors = frames.traces() * planes * plane_stride / if self.narrow { 8 } else { 4 };
        let peak = PeakParams {
            samples: self.samples,
            peaks: baseband.peaks.at(0),
            frame_vectors: frame_vectors as u64,
            narrow: self.narrow.into(),
        };
        let chunks = baseband.stride.div_ceil(band.up).div_ceil(CHUNK);
        let params = DemodulateParams {
            samples: self.samples,
            peaks: baseband.peaks.at(0),
            acquisitions: self.acquisitions.at(0),
            taps: self.taps.at(0),
            rotor: self.rotor.at(0),
            baseband: baseband.samples.at(0),
            recorded_traces: frames.traces() as u32,
            traces: device.scene.traces.count() as u32,
            count: frames.shape[0] as u32,
            plane_stride: plane_stride as u32,
            planes: planes as u32,
            stride: baseband.stride as u32,
            chunks: chunks as u32,
            up: band.up as u32,
            down: band.down as u32,
            lead: band.lead as u32,
            length: band.length as u32,
            holds_ends: device.scene.holds_ends().into(),
        };
        let size = Launch {
            blocks: [device.scene.traces.count() * chunks, band.up, count],
            threads: DEMODULATE_THREADS,
            shared_bytes: 4 * (CHUNK + band.length),
        };
        // SAFETY: the parameters mirror the kernels', and `reserve` sized the buffers for these frames.
        unsafe {
            device.stream.launch(
                self.find_peak,
                Launch::new([frame_vectors.div_ceil(1024).min(1024), count, 1], 256),
                &peak,
            )?;
            device.stream.launch(if self.narrow { self.from_int16 } else { self.from_float }, size, &params)?;
        }
        device.stream.record(&self.demodulated)
    }
}
