//! Brings frames to the device and launches `kernels/demodulate.cu`.

use std::ops::Range;

use num_complex::Complex32;

use super::buffers::{Address, Buffer, Pinned};
use super::device::Device;
use super::ensemble::frames_abreast;
use super::module::Ptx;
use super::resident::{Porter, needs_no_copy};
use super::staging::{Transfer, plane_stride};
use super::stream::{Event, Launch, Stream};
use crate::backend::{Acquisitions, Batch, Scene};
use crate::error::Result;
use crate::memory;
use crate::plan::{Frames, Numbers};

const DEMODULATE_THREADS: usize = 128;
/// Outputs of one phase that a block makes, of a frame alone and of each of 8 frames.
const CHUNK: usize = 512;
const OCTET_CHUNK: usize = 256;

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
    frames: u32,
    abreast: u32,
    rotor_pitch: u32,
    up: u32,
    down: u32,
    lead: u32,
    length: u32,
    pitch: u32,
    holds_ends: u32,
}

/// The frames that are loaded.
#[derive(Default)]
pub struct Baseband {
    /// `[slot][trace][stride]`, as pairs of halves.
    pub samples: Buffer<u32>,
    /// Frames that are summed side by side, as `[chunk][trace][stride][frame]`. Only a search has one in `samples` too.
    pub interleaved: Buffer<u32>,
    /// The frames in a chunk, or 0 if they are not interleaved.
    pub abreast: usize,
    /// Each slot's largest recorded magnitude, which sets its scale.
    pub peaks: Buffer<f32>,
    pub stride: usize,
}

pub struct Demodulator {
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
    interleaves: bool,
    pub baseband: Baseband,
}

/// Whether the band filter is short enough for 8 frames to share a block's memory.
pub fn can_interleave(scene: &Scene) -> bool {
    scene.band.length <= 1024
}

fn is_always_narrow(frames: &Frames) -> bool {
    matches!(frames.real, Numbers::Int8(_) | Numbers::Uint8(_) | Numbers::Int16(_))
}

impl Demodulator {
    pub fn new(device: &Device) -> Result<Self> {
        let (scene, context) = (&device.scene, &device.module.context);
        let stride = scene.band.rotor.len().next_multiple_of(4);
        let (up, pitch) = (scene.band.up, stride.div_ceil(scene.band.up).next_multiple_of(CHUNK));
        let mut rotor = memory::filled("mixer phases", up * pitch, Complex32::ZERO)?;
        scene.band.rotor.iter().enumerate().for_each(|(k, &turn)| rotor[k % up * pitch + k / up] = turn);
        Ok(Self {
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
            interleaves: false,
            baseband: Baseband { stride, ..Baseband::default() },
        })
    }

    pub fn reserve(&mut self, device: &Device, frames: &Frames, Batch { frames: batch, abreast }: Batch) -> Result<()> {
        let always_narrow = is_always_narrow(frames);
        let samples = batch * frames.traces() * device.scene.band.signal.planes() * plane_stride(frames.shape[0]);
        let bytes = samples * if always_narrow { size_of::<i16>() } else { size_of::<f32>() };
        self.spilled &= !always_narrow;
        device.allocator.grow(&mut self.recorded, "RfData", if needs_no_copy(frames) { 0 } else { bytes })?;
        let padded = |frames: usize| frames.next_multiple_of(frames_abreast(device, frames));
        let [plain, interleaved] = match abreast {
            true => [usize::from(device.scene.own_values() > 0), (1..=batch).map(padded).max().unwrap_or(0)],
            false => [batch, 0],
        }
        .map(|frames| frames * device.scene.traces.count() * self.baseband.stride);
        device.allocator.grow(&mut self.baseband.samples, "baseband", plain)?;
        device.allocator.grow(&mut self.baseband.interleaved, "baseband", interleaved)?;
        self.interleaves = abreast;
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
    pub fn demodulate(&mut self, device: &Device, frames: &Frames, count: usize) -> Result<()> {
        let frame_samples = frames.traces() * device.scene.band.signal.planes() * plane_stride(frames.shape[0]);
        let frame_vectors = frame_samples / if self.narrow { 8 } else { 4 };
        let peak = PeakParams {
            samples: self.samples,
            peaks: self.baseband.peaks.at(0),
            frame_vectors: frame_vectors as u64,
            narrow: self.narrow.into(),
        };
        let size = Launch::new([frame_vectors.div_ceil(1024).min(1024), count, 1], 256);
        // SAFETY: the parameters mirror the kernel's, and `reserve` sized the buffers for these frames.
        unsafe { device.stream.launch(device.module.kernel(Ptx::DEMODULATE, "find_peak")?, size, &peak) }?;
        self.baseband.abreast = if self.interleaves { frames_abreast(device, count) } else { 0 };
        if self.interleaves {
            self.filter(device, frames, count, self.baseband.abreast)?;
        }
        if !self.interleaves || device.scene.own_values() > 0 {
            self.filter(device, frames, if self.interleaves { 1 } else { count }, 1)?;
        }
        device.stream.record(&self.demodulated)
    }

    /// Makes the baseband of the first `count` frames, with so many `abreast`.
    fn filter(&self, device: &Device, frames: &Frames, count: usize, abreast: usize) -> Result<()> {
        let (band, baseband, traces) = (&device.scene.band, &self.baseband, device.scene.traces.count());
        let (name, target, together, chunk) = match abreast {
            1 => ("demodulate", &baseband.samples, 1, CHUNK),
            _ => ("interleave", &baseband.interleaved, 8, OCTET_CHUNK),
        };
        assert!(count.next_multiple_of(abreast) * traces * baseband.stride <= target.len());
        // Frames that begin 4 banks apart do not get in each other's way.
        let (chunks, pitch) = (baseband.stride.div_ceil(band.up).div_ceil(chunk), (chunk + band.length).next_multiple_of(32) + 4);
        let params = DemodulateParams {
            samples: self.samples,
            peaks: baseband.peaks.at(0),
            acquisitions: self.acquisitions.at(0),
            taps: self.taps.at(0),
            rotor: self.rotor.at(0),
            baseband: target.at(0),
            recorded_traces: frames.traces() as u32,
            traces: traces as u32,
            count: frames.shape[0] as u32,
            plane_stride: plane_stride(frames.shape[0]) as u32,
            planes: band.signal.planes() as u32,
            stride: baseband.stride as u32,
            chunks: chunks as u32,
            frames: count as u32,
            abreast: abreast as u32,
            rotor_pitch: (self.rotor.len() / band.up) as u32,
            up: band.up as u32,
            down: band.down as u32,
            lead: band.lead as u32,
            length: band.length as u32,
            pitch: pitch as u32,
            holds_ends: device.scene.holds_ends().into(),
        };
        let size = Launch {
            blocks: [traces * chunks, band.up, count.next_multiple_of(abreast) / together],
            threads: DEMODULATE_THREADS,
            shared_bytes: 4 * together * pitch,
        };
        let kernel = device.module.kernel(Ptx::DEMODULATE, &format!("{name}_{}", if self.narrow { "int16" } else { "float" }))?;
        // SAFETY: the parameters mirror the kernel's, and `reserve` sized the buffers for these frames.
        unsafe { device.stream.launch(kernel, size, &params) }
    }
}
