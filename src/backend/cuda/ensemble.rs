//! Sums many frames through one medium side by side, and launches `kernels/ensemble.cu`.

use super::buffers::{Address, Buffer};
use super::device::Device;
use super::groups::{FinishParams, Task};
use super::module::Ptx;
use super::straight::is_straight;
use super::stream::Launch;
use super::sum::finish;
use super::table::Lookup;
use super::volume::slab_tiles;
use crate::backend::{FRACTION_BITS, ListedPixel, Member, Scene, Shot, TILE_PIXELS, Tiles, ViewId};
use crate::error::Result;
use crate::numerics::span;

/// With fewer tiles than this, their transmits are dealt out to several blocks each, so as to keep a GPU evenly busy. If that
/// is not enough, so are their receivers, in runs of so many at least.
const LEAST_BLOCKS: usize = 1024;
const LEAST_RECEIVERS: usize = 32;
/// The shared memory that the sums pass through.
const PASSING_BYTES: usize = 32 << 10;
/// What a block takes besides its launch's: this much, and the offers of each trace in a run.
const OWN_BYTES: usize = 1536;
const OFFER_BYTES: usize = 8 * TILE_PIXELS;
const TABLED_RUN: usize = 2;
const STRAIGHT_RUN: usize = 4;
/// The samples in a window.
const WINDOW_ROWS: usize = 8;

#[repr(C)]
struct EnsembleParams {
    lookup: Lookup,
    shots: Address,
    baseband: Address,
    finish: FinishParams,
    shot_count: u32,
    group_shots: u32,
    receiver_run: u32,
    traces: u32,
    stride: u32,
    last_delay: u32,
    frames: u32,
    chunks: u32,
    shared_bytes: u32,
}

pub struct EnsembleSummer {
    id: ViewId,
    shots: Buffer<Shot>,
    /// The shots that one block sums.
    group_shots: usize,
    /// The groups that add into one image, and the runs of receivers in each.
    per_image: usize,
    runs: usize,
    partial: Buffer<[f32; 2]>,
    /// The kind of kernel, and the traces in its runs.
    kind: (&'static str, usize),
}

/// Whether a warp's 32 voxels often lie further apart than one window reaches, for a wave that goes straight down.
fn is_coarse(scene: &Scene) -> bool {
    const TRIED: usize = 32;
    const OFTEN: f64 = 0.03;
    let (Some(volume), Tiles::List(voxels)) = (&scene.volume, &scene.view(ViewId::Image).tiles) else { return false };
    let rows_per_length = f64::from(scene.delay_scale.per_period) / f64::from(1 << FRACTION_BITS);
    // Odd steps keep clear of the rows of a matrix, and of the runs of a tile.
    let warps = voxels.chunks(32).step_by((voxels.len() / 32 / TRIED) | 1);
    let elements = volume.members.iter().step_by((volume.members.len() / TRIED) | 1);
    let chances = Vec::from_iter(warps.flat_map(|warp| {
        elements.clone().map(move |&Member { place: [x, y, z], .. }| {
            let path = |at: &ListedPixel| {
                f64::from(at.z + ((at.x - x).powi(2) + (at.y - y).powi(2) + (at.z - z).powi(2)).sqrt())
            };
            let [least, most] = span(&Vec::from_iter(warp.iter().map(path)));
            ((most - least) * rows_per_length - (WINDOW_ROWS - 2) as f64).clamp(0.0, 1.0)
        })
    }));
    chances.iter().sum::<f64>() > OFTEN * chances.len() as f64
}

impl EnsembleSummer {
    /// It serves smaller views of the same kind too.
    pub fn new(device: &Device, id: ViewId) -> Result<Self> {
        let (shots, view) = (&device.scene.traces.shots, device.scene.view(id));
        let summed = if view.reduction.keeps_transmits { 1 } else { shots.len() };
        let parts = LEAST_BLOCKS.div_ceil(view.tiles.count());
        let group_shots = summed.div_ceil(parts);
        let per_image = summed.div_ceil(group_shots);
        let runs = (parts / shots.len()).min(device.scene.elements.len() / LEAST_RECEIVERS).max(1);
        // A volume's table comes a slab at a time, however many tiles it has.
        let is_in_slabs = device.scene.volume.is_some() && !is_straight(&device.scene, id) && view.kept == 1;
        let runs = if is_in_slabs && per_image == 1 { runs.max(device.scene.receiver_runs(id)) } else { runs };
        let kind = match is_straight(&device.scene, id) {
            true => (if is_coarse(&device.scene) { "coarse" } else { "straight" }, STRAIGHT_RUN),
            false => ("tabled", TABLED_RUN),
        };
        Ok(Self {
            id,
            shots: device.upload("transmits", shots)?,
            group_shots,
            per_image,
            runs,
            partial: Buffer::default(),
            kind,
        })
    }

    pub fn reserve(&mut self, device: &Device, frames: usize) -> Result<()> {
        let parts = self.per_image * self.runs;
        let groups = if parts > 1 { parts * device.scene.view(self.id).kept } else { 0 };
        let values = frames * groups * slab_tiles(&device.scene, self.id) * TILE_PIXELS;
        device.allocator.grow(&mut self.partial, "partial images", values)
    }

    /// The task must begin with the first frame that is loaded.
    pub fn sum(&self, device: &Device, task: &Task) -> Result<()> {
        let (scene, baseband, frames, tiles) =
            (&device.scene, task.baseband, task.slots.len(), task.tabled.tiles.len());
        let (octets, chunks) = (baseband.interleave / 8, frames.div_ceil(baseband.interleave));
        let whole = (0..self.shots.len(), self.group_shots, self.per_image, self.runs);
        let (shots, group_shots, per_image, runs) = task.shot.map_or(whole, |shot| (shot..shot + 1, 1, 1, 1));
        let parts = per_image * runs;
        assert!(task.slots.start == 0 && shots.end <= self.shots.len());
        assert!(chunks * baseband.interleave * scene.traces.count() * baseband.stride <= baseband.interleaved.len());
        assert!(parts == 1 || frames * task.view.kept * parts * tiles * TILE_PIXELS <= self.partial.len());

        let ((kind, run), blocks_at_once) = (self.kind, if octets > 4 { 1 } else { 2 });
        let block_bytes = device.module.context.properties.shared_bytes / blocks_at_once;
        let shared_bytes = (block_bytes - OWN_BYTES - run * OFFER_BYTES).max(PASSING_BYTES);
        let params = EnsembleParams {
            lookup: task.tabled.lookup(device, task.view, 0),
            shots: self.shots.at(shots.start),
            baseband: baseband.interleaved.at(0),
            finish: task.finish_params(self.partial.at(0), parts),
            shot_count: shots.len() as u32,
            group_shots: group_shots as u32,
            receiver_run: scene.elements.len().div_ceil(runs) as u32,
            traces: scene.traces.count() as u32,
            stride: baseband.stride as u32,
            last_delay: scene.last_delay(),
            frames: frames as u32,
            chunks: chunks as u32,
            shared_bytes: if device.resources.tuning.general_sum { 0 } else { shared_bytes as u32 },
        };
        let kernel =
            device.module.kernel_with_shared(Ptx::ENSEMBLE, &format!("ensemble_{kind}_{octets}"), shared_bytes)?;
        let blocks = [tiles * chunks, task.view.kept * per_image, runs];
        // SAFETY: the parameters mirror the kernel's, and the lengths were just checked.
        unsafe { device.stream.launch(kernel, Launch { blocks, threads: TILE_PIXELS, shared_bytes }, &params) }?;
        finish(device, task, &self.partial, parts)
    }
}
