//! Sums many frames through one medium side by side, and launches `kernels/ensemble.cu`.

use super::buffers::{Address, Buffer};
use super::device::Device;
use super::groups::{FinishParams, Task};
use super::module::Ptx;
use super::stream::Launch;
use super::sum::finish;
use super::table::Lookup;
use super::volume::slab_tiles;
use crate::backend::{Shot, TILE_PIXELS, ViewId};
use crate::error::Result;

/// With fewer tiles than this, their transmits are dealt out to several blocks each, so as to fill a GPU.
const LEAST_BLOCKS: usize = 256;
/// The shared memory that the sums pass through, and what a block takes besides its launch's.
const PASSING_BYTES: usize = 32 << 10;
const OWN_BYTES: usize = 5632;

#[repr(C)]
struct EnsembleParams {
    lookup: Lookup,
    shots: Address,
    baseband: Address,
    finish: FinishParams,
    shot_count: u32,
    group_shots: u32,
    traces: u32,
    stride: u32,
    last_delay: u32,
    frames: u32,
    chunks: u32,
    shared_bytes: u32,
}

pub struct EnsembleSummer {
    shots: Buffer<Shot>,
    /// The shots that one block sums.
    group_shots: usize,
    /// The groups that add into one image.
    per_image: usize,
    partial: Buffer<[f32; 2]>,
}

impl EnsembleSummer {
    pub fn new(device: &Device) -> Result<Self> {
        let (shots, view) = (&device.scene.traces.shots, device.scene.view(ViewId::Image));
        let summed = if view.reduction.keeps_transmits { 1 } else { shots.len() };
        let group_shots = summed.div_ceil(LEAST_BLOCKS.div_ceil(view.tiles.count()));
        let per_image = summed.div_ceil(group_shots);
        Ok(Self { shots: device.upload("transmits", shots)?, group_shots, per_image, partial: Buffer::default() })
    }

    pub fn reserve(&mut self, device: &Device, frames: usize) -> Result<()> {
        let groups = if self.per_image == 1 { 0 } else { self.per_image };
        let values = frames * groups * slab_tiles(&device.scene, ViewId::Image) * TILE_PIXELS;
        device.allocator.grow(&mut self.partial, "partial images", values)
    }

    /// The task must have every frame that is loaded.
    pub fn sum(&self, device: &Device, task: &Task) -> Result<()> {
        let (scene, baseband, frames, tiles) =
            (&device.scene, task.baseband, task.slots.len(), task.tabled.tiles.len());
        let (octets, chunks) = (baseband.abreast / 8, frames.div_ceil(baseband.abreast));
        assert!(task.slots.start == 0);
        assert!(chunks * baseband.abreast * scene.traces.count() * baseband.stride <= baseband.interleaved.len());
        assert!(self.per_image == 1 || frames * self.per_image * tiles * TILE_PIXELS <= self.partial.len());

        let blocks_at_once = if octets > 4 { 1 } else { 2 };
        let shared_bytes =
            (device.module.context.properties.shared_bytes / blocks_at_once - OWN_BYTES).max(PASSING_BYTES);
        let params = EnsembleParams {
            lookup: task.tabled.lookup(device, task.view, 0),
            shots: self.shots.at(0),
            baseband: baseband.interleaved.at(0),
            finish: task.finish_params(self.partial.at(0), self.per_image),
            shot_count: self.shots.len() as u32,
            group_shots: self.group_shots as u32,
            traces: scene.traces.count() as u32,
            stride: baseband.stride as u32,
            last_delay: scene.last_delay(),
            frames: frames as u32,
            chunks: chunks as u32,
            shared_bytes: if device.resources.tuning.general_sum { 0 } else { shared_bytes as u32 },
        };
        let rays = if task.tabled.straight.is_some() { "straight" } else { "tabled" };
        let kernel =
            device.module.kernel_with_shared(Ptx::ENSEMBLE, &format!("ensemble_{rays}_{octets}"), shared_bytes)?;
        let blocks = [tiles * chunks, task.view.kept * self.per_image, 1];
        // SAFETY: the parameters mirror the kernel's, and the lengths were just checked.
        unsafe { device.stream.launch(kernel, Launch { blocks, threads: TILE_PIXELS, shared_bytes }, &params) }?;
        finish(device, task, &self.partial, self.per_image)
    }
}
