//! Launches `kernels/resident.cu`, on arrays that the caller keeps on the session's GPU.
//!
//! The session has checked that each array is there, whole. The call's checks have put every trace inside the array.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use cudarc::driver::result;
use num_complex::Complex64;

use super::buffers::{Address, Buffer, Pinned};
use super::device::Device;
use super::errors::Checked;
use super::foreign::HostCopy;
use super::module::{Kernel, Ptx};
use super::staging::plane_stride;
use super::stream::{Launch, Stream};
use crate::backend::{Delivered, Resident, Source, ViewId};
use crate::error::Result;
use crate::memory;
use crate::model::{Class, DeviceArray, Frames, Layout};

const RESIDENT_THREADS: usize = 128;
const RESIDENT_CHUNK: usize = 4 * RESIDENT_THREADS;
const PICKED_RUNS: usize = 64;
/// A longer run is picked in parts.
const RUN_SAMPLES: usize = 1024;
/// The shots that one launch checks for echoes. A frame has fewer.
const SHOTS: usize = 1 << 14;

#[repr(C)]
struct Recording {
    values: Address,
    columns: Address,
    first_rows: Address,
    rows: u64,
    frame_values: u64,
    samples: u32,
    receivers: u32,
    transmits: u32,
    parts: u32,
    number_class: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Tally {
    saturated: u64,
    bad_sample: u32,
    bad_pixel: u32,
    lit_pixel: u32,
    padding: u32,
}

#[repr(C)]
struct ConvertParams {
    from: Recording,
    to: Address,
    tally: Address,
    stride: u32,
    chunks: u32,
    narrow: u32,
}

#[repr(C)]
struct EchoParams {
    from: Recording,
    has_echo: Address,
}

#[repr(C)]
struct PickParams {
    from: Recording,
    to: Address,
    starts: [u64; PICKED_RUNS],
    offsets: [u32; PICKED_RUNS + 1],
}

#[repr(C)]
struct DeliverParams {
    from: Address,
    to: Address,
    tally: Address,
    pixels: u32,
    chunks: u32,
    planes: u32,
    parts: u32,
    rounded: u32,
}

/// Whether the demodulator can read these frames as they are: their traces lie as `staging` would lay them.
pub fn needs_no_copy(frames: &Frames) -> bool {
    let is_plain =
        |array: &DeviceArray| array.class == Class::Int16 && !array.is_complex && array.address.is_multiple_of(16);
    frames.resident.is_some_and(is_plain)
        && *frames.layout == Layout::Packed
        && plane_stride(frames.shape[0]) == frames.shape[0]
}

/// The kernels and their buffers, which a session makes when it first meets such an array.
pub struct Interop {
    convert_traces: Kernel,
    find_echoes: Kernel,
    pick_samples: Kernel,
    deliver_images: Kernel,
    /// Those of a scanner's buffer, or empty.
    columns: Buffer<u64>,
    first_rows: Buffer<u64>,
    tally: Buffer<Tally>,
    has_echo: Buffer<u32>,
    picked: Buffer<Complex64>,
    /// An image that the host has made.
    values: Buffer<f32>,
    download: Pinned,
}

impl Interop {
    pub fn new(device: &Device) -> Result<Self> {
        let indices = |indices: &[usize]| {
            device.upload("the buffer's layout", &Vec::from_iter(indices.iter().map(|&index| index as u64)))
        };
        let (columns, first_rows) = match &device.scene.plan.layout {
            Layout::Packed => Default::default(),
            Layout::Buffer { columns, first_rows } => (indices(columns)?, indices(first_rows)?),
        };
        let (allocator, what, mut download) = (&device.allocator, "the checks of `rf`", Pinned::default());
        let picked = allocator.buffer(what, PICKED_RUNS * RUN_SAMPLES)?;
        allocator.grow_pinned(&mut download, what, picked.len() * size_of::<Complex64>())?;
        Ok(Self {
            convert_traces: device.module.kernel(Ptx::RESIDENT, "convert_traces")?,
            find_echoes: device.module.kernel(Ptx::RESIDENT, "find_echoes")?,
            pick_samples: device.module.kernel(Ptx::RESIDENT, "pick_samples")?,
            deliver_images: device.module.kernel(Ptx::RESIDENT, "deliver_images")?,
            columns,
            first_rows,
            tally: allocator.buffer(what, 1)?,
            has_echo: allocator.buffer(what, SHOTS)?,
            picked,
            values: Buffer::default(),
            download,
        })
    }

    /// The frames from `first` on.
    fn recording(&self, frames: &Frames, first: usize) -> Recording {
        let (array, frame_values) = (frames.resident.expect("they are on the device"), frames.values() / frames.count);
        let [samples, receivers, transmits] = frames.shape.map(|size| size as u32);
        Recording {
            values: array.at(first * frame_values),
            columns: self.columns.at(0),
            first_rows: self.first_rows.at(0),
            rows: frames.rows as u64,
            frame_values: frame_values as u64,
            samples,
            receivers,
            transmits,
            parts: array.parts() as u32,
            number_class: array.class as u32,
        }
    }

    /// Where some frames are for the demodulator, as int16 if `narrow`: where they lie, or copied into `recorded`.
    pub fn stage(
        &self,
        device: &Device,
        frames: &Frames,
        range: Range<usize>,
        narrow: bool,
        recorded: &Buffer<u8>,
    ) -> Result<Address> {
        let from = self.recording(frames, range.start);
        assert!(range.end <= frames.count && from.parts as usize == device.scene.band.signal.planes());
        if needs_no_copy(frames) {
            return Ok(from.values);
        }
        let (traces, stride) = (range.len() * frames.traces(), plane_stride(frames.shape[0]));
        assert!(traces * from.parts as usize * stride * if narrow { 2 } else { 4 } <= recorded.len());
        let chunks = stride.div_ceil(RESIDENT_CHUNK);
        let params = ConvertParams {
            from,
            to: recorded.at(0),
            tally: self.tally.at(0),
            stride: stride as u32,
            chunks: chunks as u32,
            narrow: narrow.into(),
        };
        // SAFETY: the parameters mirror the kernel's, and the frames and the room for them were just checked.
        unsafe { device.stream.launch(self.convert_traces, blocks(traces * chunks), &params) }?;
        Ok(params.to)
    }
}

fn blocks(count: usize) -> Launch {
    Launch::new([count, 1, 1], RESIDENT_THREADS)
}

/// An `Interop`, with the parts of its back end that it works on.
pub struct AtWork<'a> {
    pub interop: &'a mut Interop,
    pub device: &'a Device,
    /// For what need not wait for the stages, since nothing writes the frames.
    pub side: &'a Stream,
    pub images: &'a Buffer<f32>,
    pub estimates: &'a Buffer<f32>,
}

impl Resident for AtWork<'_> {
    fn open(&mut self) -> Result<()> {
        // Our streams wait for no other, and the caller's may still be making the frames or using the image's memory.
        result::ctx::synchronize().during("cuCtxSynchronize")?;
        self.device.stream.zero(&self.interop.tally)
    }

    fn samples(&mut self, frames: &Frames, runs: &[Range<usize>]) -> Result<Vec<Complex64>> {
        assert!(runs.iter().all(|run| run.end <= frames.values()));
        let cut = |run: &Range<usize>| {
            let end = run.end;
            run.clone().step_by(RUN_SAMPLES).map(move |start| start..end.min(start + RUN_SAMPLES))
        };
        let (interop, parts) = (&mut *self.interop, Vec::from_iter(runs.iter().flat_map(cut)));
        let mut values = memory::reserved("a trace's samples", runs.iter().map(Range::len).sum())?;
        for parts in parts.chunks(PICKED_RUNS) {
            let (mut starts, mut offsets) = ([0; PICKED_RUNS], [0; PICKED_RUNS + 1]);
            for (index, part) in parts.iter().enumerate() {
                (starts[index], offsets[index + 1]) = (part.start as u64, offsets[index] + part.len() as u32);
            }
            let params = PickParams { from: interop.recording(frames, 0), to: interop.picked.at(0), starts, offsets };
            // SAFETY: the parameters mirror the kernel's, the runs were just checked, and `picked` holds the longest.
            unsafe { self.side.launch(interop.pick_samples, blocks(parts.len()), &params) }?;
            let picked = 0..offsets[parts.len()] as usize;
            values.extend_from_slice(self.side.read(&interop.picked, picked, &mut interop.download)?);
        }
        Ok(values)
    }

    fn silent_shots(&mut self, frames: &Frames) -> Result<Vec<bool>> {
        let (interop, transmits) = (&mut *self.interop, frames.shape[2]);
        let mut silent = memory::reserved("frames", frames.count * transmits)?;
        for first in (0..frames.count).step_by(SHOTS / transmits) {
            let shots = (frames.count - first).min(SHOTS / transmits) * transmits;
            let params = EchoParams { from: interop.recording(frames, first), has_echo: interop.has_echo.at(0) };
            self.side.zero_part(&interop.has_echo, 0..shots)?;
            // SAFETY: the parameters mirror the kernel's, and there are so many shots and flags.
            unsafe { self.side.launch(interop.find_echoes, blocks(shots), &params) }?;
            silent.extend(
                self.side
                    .read(&interop.has_echo, 0..shots, &mut interop.download)?
                    .iter()
                    .map(|&has_echo| has_echo == 0),
            );
        }
        Ok(silent)
    }

    fn deliver(&mut self, source: Source, image: &DeviceArray, first: usize) -> Result<()> {
        let (interop, device, view) = (&mut *self.interop, self.device, self.device.scene.view(ViewId::Image));
        let pixels = view.tiles.pixels();
        let (buffer, values, planes) = match source {
            Source::Images(frames) => (self.images, view.values_of(frames), view.planes),
            Source::Estimate(estimate) => (self.estimates, estimate.plane(pixels), 1),
            Source::Values(values) => {
                device.allocator.grow(&mut interop.values, "images", values.len())?;
                device.stream.write(&interop.values, values)?;
                (&interop.values, 0..values.len(), 1)
            }
        };
        let (count, chunks) = (values.len() / (planes * pixels), (pixels * image.parts()).div_ceil(RESIDENT_CHUNK));
        assert!(values.end <= buffer.len() && (first + count) * pixels <= image.count());
        assert!(image.parts() <= planes && matches!(image.class, Class::Single | Class::Int32));
        let params = DeliverParams {
            from: buffer.at(values.start),
            to: image.at(first * pixels),
            tally: interop.tally.at(0),
            pixels: pixels as u32,
            chunks: chunks as u32,
            planes: planes as u32,
            parts: image.parts() as u32,
            rounded: (image.class == Class::Int32).into(),
        };
        // SAFETY: the parameters mirror the kernel's, and both lengths were just checked.
        unsafe { device.stream.launch(interop.deliver_images, blocks(count * chunks), &params) }
    }

    fn close(&mut self, frames: &Frames) -> Result<Delivered> {
        let tally = self.device.stream.read(&self.interop.tally, 0..1, &mut self.interop.download)?[0];
        if let Some(array) = frames.resident.filter(|_| tally.bad_sample != 0) {
            return Err(HostCopy::of(array)?.frames(frames).not_finite());
        }
        Ok(Delivered {
            saturated: tally.saturated as usize,
            is_finite: tally.bad_pixel == 0,
            is_zero: tally.lit_pixel == 0,
        })
    }
}
