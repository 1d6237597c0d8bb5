//! A volume in one medium. Its sums work the elements' entries out themselves, so the rest of its table can be kept.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::buffers::{Address, Buffer};
use super::device::Device;
use super::module::Ptx;
use super::stream::Launch;
use super::table::{Lookup, READ_AHEAD, Scan, StraightScales, Table, Tabled};
use crate::backend::{Scene, TILE_PIXELS, ViewId};
use crate::error::Result;
use crate::model::Product;

/// The most that is kept. A larger volume makes its whole table for each sum, as one through a skull does.
const KEPT_BYTES: usize = 768 << 20;
/// The most sources that a block packs.
const PACKED: usize = 16;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Emitter {
    place: [f32; 4],
    normal: [f32; 4],
}

#[repr(C)]
struct KeepParams {
    lookup: Lookup,
    slab_table: Address,
    kept_table: Address,
    kept_spans: Address,
}

pub struct Straight {
    emitters: Buffer<Emitter>,
    scales: StraightScales,
    table: Table,
}

/// Whether a view is summed so. Only the user's can be.
pub fn is_straight(scene: &Scene, id: ViewId) -> bool {
    let view = scene.view(ViewId::Image);
    let is_given = scene.given_times.is_some() || scene.given_weights(ViewId::Image).is_some();
    id == ViewId::Image
        && scene.volume.is_some()
        && scene.levels == 0
        && !(is_given || view.needs_receivers() || scene.plan.product == Product::Times)
        && view.tiles.count() * 8 * (scene.sources() + scene.waves.len() * TILE_PIXELS) <= KEPT_BYTES
}

impl Straight {
    /// Its table is yet to be filled.
    pub fn new(device: &Device, slowness: f32) -> Result<Self> {
        let (scene, allocator) = (&device.scene, &device.allocator);
        let (volume, tiles) = (scene.volume.as_ref().expect("it is a volume"), scene.view(ViewId::Image).tiles.count());
        let (mut emitters, padded) =
            (vec![Emitter::zeroed(); scene.elements.len() + READ_AHEAD], |[x, y, z]: [f32; 3]| [x, y, z, 0.0]);
        for patch in &volume.patches {
            let normal = padded(volume.anchors[patch.corners[0] as usize].frame[2]);
            for member in &volume.members[patch.first as usize..][..patch.count as usize] {
                emitters[member.element as usize] = Emitter { place: padded(member.place), normal };
            }
        }
        let table = Table {
            entries: allocator.buffer("travel times", tiles * scene.waves.len() * TILE_PIXELS)?,
            spans: allocator.buffer("travel times", tiles * scene.sources())?,
        };
        let (aperture, scale) = (scene.view(ViewId::Image).aperture, scene.delay_scale);
        let squared_cosine = 1.0 - f64::from(aperture.sine_limit).powi(2);
        let scales = StraightScales {
            delay_per_length: slowness * scale.per_period,
            least_delay: -scale.half_start * scale.per_period,
            angle_per_length: slowness * std::f32::consts::TAU,
            // A ray along the array has weight, however it is rounded.
            least_cosine: if squared_cosine > 0.0 { squared_cosine.sqrt() as f32 } else { -1e-6 },
            aperture,
        };
        Ok(Self { emitters: device.upload("elements", &emitters)?, scales, table })
    }

    pub fn tabled(&self, scan: Scan, tiles: Range<usize>) -> Tabled<'_> {
        Tabled { table: &self.table, straight: Some((self.emitters.at(0), self.scales)), scan, tiles }
    }

    /// Fills the table's share of a whole one.
    pub fn keep(&self, device: &Device, slab: &Tabled) -> Result<()> {
        let scene = &device.scene;
        let params = KeepParams {
            lookup: self.tabled(slab.scan, slab.tiles.clone()).lookup(device, scene.view(ViewId::Image), 0),
            slab_table: slab.table.entries.at(0),
            kept_table: self.table.entries.at(slab.tiles.start * scene.waves.len() * TILE_PIXELS),
            kept_spans: self.table.spans.at(slab.tiles.start * scene.sources()),
        };
        let size = Launch::new([slab.tiles.len(), scene.sources().div_ceil(PACKED), 1], TILE_PIXELS);
        // SAFETY: the parameters mirror the kernel's, and `lookup` has checked the lengths.
        unsafe { device.stream.launch(device.module.kernel(Ptx::VOLUME, "keep_straight")?, size, &params) }
    }
}
