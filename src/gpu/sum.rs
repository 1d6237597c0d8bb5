//! Picks a summation kernel, and launches `kernels/sum.cu` and `kernels/envelope.cu`.

use std::ops::Range;

use super::Device;
use super::buffers::{Address, Buffer};
use super::demodulate::Baseband;
use super::module::Kernel;
use super::stream::Launch;
use super::travel::{Table, shape};
use crate::backend::{TILE_PIXELS, View, ViewId};
use crate::model::Result;

/// The transmits in a block that kernels are compiled for.
const GROUPS: [usize; 5] = [2, 5, 8, 11, 16];
/// What a receiver costs a block apart from its samples, in samples.
const RECEIVER_COST: usize = 4;
/// The kernel reads ahead of a tile's last receiver, by this many table rows and window starts at most.
pub const READ_AHEAD: usize = 12;

#[repr(C)]
struct SumParams {
    table: Address,
    spans: Address,
    transmit_rows: Address,
    baseband: Address,
    partial: Address,
    table_rows: u32,
    receivers: u32,
    transmits: u32,
    traces: u32,
    stride: u32,
    last_delay: u32,
    folded: u32,
    tiles: u32,
    frames: u32,
}

#[repr(C)]
struct FinishParams {
    partial: Address,
    peaks: Address,
    images: Address,
    shape: [u32; 2],
    groups: u32,
    planes: u32,
    gain_exponent: i32,
}

pub struct Summer {
    kernel: Kernel,
    finish: Kernel,
    groups: usize,
    transmit_rows: Buffer<u32>,
    /// `[frame][group][tile][pixel]`.
    partial: Buffer<[f32; 2]>,
}

/// Where summed images go.
pub struct Target<'a> {
    pub buffer: &'a Buffer<f32>,
    pub first_image: usize,
}

impl Summer {
    pub fn new(device: &Device) -> Result<Self> {
        let transmits = device.scene.transmit_rows.len();
        let group = GROUPS
            .into_iter()
            .min_by_key(|group| transmits.div_ceil(*group) * (group + RECEIVER_COST))
            .expect("there are some");
        let kind = if device.resources.tuning.general_sum { "general" } else { "shared" };
        Ok(Self {
            kernel: device.module.kernel(&format!("sum_{kind}_{group}"))?,
            finish: device.module.kernel("finish")?,
            groups: transmits.div_ceil(group),
            transmit_rows: device.upload("transmits", &device.scene.transmit_rows)?,
            partial: Buffer::default(),
        })
    }

    pub fn reserve(&mut self, device: &Device, batch: usize) -> Result<()> {
        let views = &device.scene.views;
        let tiles = views.iter().map(View::tiles).fold(batch * views[ViewId::Image as usize].tiles(), usize::max);
        device.allocator.grow(&mut self.partial, "partial images", tiles * self.groups * TILE_PIXELS)
    }

    pub fn sum(
        &self,
        device: &Device,
        id: ViewId,
        table: &Table,
        baseband: &Baseband,
        slots: Range<usize>,
        target: Target,
    ) -> Result<()> {
        let (scene, frames) = (&device.scene, slots.len());
        let view = &scene.views[id as usize];
        let (planes, gain_exponent) =
            if id == ViewId::Image { (scene.image_planes(), scene.gain_exponent()) } else { (1, 0) };
        let (frame_samples, image_values) = (scene.traces() * baseband.stride, planes * view.pixels());
        assert!(slots.end * frame_samples <= baseband.samples.len() && slots.end <= baseband.peaks.len());
        assert!(frames * view.tiles() * self.groups * TILE_PIXELS <= self.partial.len());
        assert!((target.first_image + frames) * image_values <= target.buffer.len());
        let sum = SumParams {
            table: table.entries.at(0),
            spans: table.spans.at(0),
            transmit_rows: self.transmit_rows.at(0),
            baseband: baseband.samples.at(slots.start * frame_samples),
            partial: self.partial.at(0),
            table_rows: scene.table_rows() as u32,
            receivers: scene.elements.len() as u32,
            transmits: scene.transmit_rows.len() as u32,
            traces: scene.traces() as u32,
            stride: baseband.stride as u32,
            last_delay: scene.last_delay(),
            folded: scene.folded.into(),
            tiles: view.tiles() as u32,
            frames: frames as u32,
        };
        let finish = FinishParams {
            partial: self.partial.at(0),
            peaks: baseband.peaks.at(slots.start),
            images: target.buffer.at(target.first_image * image_values),
            shape: shape(view),
            groups: self.groups as u32,
            planes: planes as u32,
            gain_exponent,
        };
        let size = Launch {
            blocks: [view.tiles() * frames.div_ceil(2), self.groups, 1],
            threads: TILE_PIXELS,
            shared_bytes: 4 * (scene.elements.len() + READ_AHEAD),
        };
        // SAFETY: the parameters mirror the kernels', the table is this view's, and the other lengths were just checked.
        unsafe {
            device.stream.launch(self.kernel, size, &sum)?;
            device.stream.launch(self.finish, Launch::new([view.tiles(), frames, 1], TILE_PIXELS), &finish)
        }
    }
}
