//! The back end for machines with no GPU: threads over tiles, and vector instructions within them.

mod demodulate;
mod doppler;
mod fetch;
mod rays;
mod sum;
mod table;
mod trace;

use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use bytemuck::Zeroable;
use num_complex::{Complex32, Complex64};

use crate::backend::{
    Backend, Column, Footprint, Node, Resources, RidgePoint, Scene, Stage, StageTimes, Strata, TraceLimits, ViewId,
};
use crate::model::{Frames, Result, memory};
use rays::Surface;
use sum::TileSums;
use table::TileRow;

/// Pixels that are worked on at once: a square of 4 by 4, whose delays are close together.
const LANES: usize = 16;
/// Such squares in a tile.
const VECTORS: usize = crate::backend::TILE_PIXELS / LANES;
/// Zeros on both sides of every baseband trace, so that a read near its ends needs no test.
const PAD: usize = 16;

/// The column and row, within its tile, of a vector's lane.
fn place(vector: usize, lane: usize) -> (usize, usize) {
    (vector / 4 * 4 + lane / 4, vector % 4 * 4 + lane % 4)
}

/// Makes `buffer` hold at least `count` values. Its content is not kept.
fn grow<T: Zeroable + Clone>(buffer: &mut Vec<T>, what: &str, count: usize, resources: &Resources) -> Result<()> {
    if buffer.len() < count {
        *buffer = memory::filled(what, count, T::zeroed())?;
        resources.count_allocation();
    }
    Ok(())
}

pub struct Cpu {
    scene: Arc<Scene>,
    resources: Resources,
    sources: Vec<[u32; 2]>,
    surfaces: Vec<Surface>,
    /// For each view, `[tile][table row]`.
    tables: Vec<Vec<TileRow>>,
    image_columns: Vec<Column>,
    /// `[slot][trace][PAD + samples + PAD]`.
    baseband: Vec<Complex32>,
    /// `[slot][tile]` of the view that was summed last.
    sums: Vec<TileSums>,
    search_image: Vec<f32>,
    images: Vec<f32>,
    clock: Option<(Stage, Instant)>,
    times: StageTimes,
}

impl Cpu {
    pub fn new(scene: Arc<Scene>, resources: Resources) -> Result<Self> {
        let mut sources = memory::reserved("trace numbers", scene.traces())?;
        sources.extend(scene.sources());
        let mut tables = vec![Vec::new(); scene.views.len()];
        for (table, view) in tables.iter_mut().zip(&scene.views) {
            grow(table, "travel times", view.tiles() * scene.table_rows(), &resources)?;
        }
        let search_pixels = scene.views[1..].iter().map(|view| view.pixels()).max().unwrap_or(0);
        Ok(Self {
            surfaces: (0..scene.levels).map(|_| Surface::new(&scene.optics)).collect::<Result<_>>()?,
            search_image: memory::filled("the search's image", search_pixels, 0.0)?,
            scene,
            resources,
            sources,
            tables,
            image_columns: Vec::new(),
            baseband: Vec::new(),
            sums: Vec::new(),
            images: Vec::new(),
            clock: None,
            times: StageTimes::default(),
        })
    }

    fn frame_length(&self) -> usize {
        self.scene.traces() * (self.scene.band.rotor.len() + 2 * PAD)
    }

    fn pixels(&self) -> usize {
        self.scene.views[ViewId::Image as usize].pixels()
    }

    fn sum_view(&mut self, view: ViewId, slots: Range<usize>) {
        let baseband = &self.baseband[slots.start * self.frame_length()..slots.end * self.frame_length()];
        let sums = &mut self.sums[..slots.len() * self.scene.views[view as usize].tiles()];
        let (scene, table, simd) = (&self.scene, &self.tables[view as usize], self.resources.tuning.simd);
        self.resources.workers.pool().install(|| sum::sum(scene, table, baseband, sums, simd));
    }
}

impl Backend for Cpu {
    fn gpu_name(&self) -> Option<&str> {
        None
    }

    fn footprint(&self) -> Footprint {
        let tables: usize = self.tables.iter().map(|table| size_of_val(&table[..])).sum();
        let surfaces: usize = self.surfaces.iter().map(Surface::bytes).sum();
        let images = size_of_val(&self.sums[..]) + size_of_val(&self.search_image[..]) + size_of_val(&self.images[..]);
        Footprint { device_bytes: 0, host_bytes: tables + surfaces + images + size_of_val(&self.baseband[..]) }
    }

    fn is_lost(&self) -> Result<bool> {
        Ok(false)
    }

    fn begin(&mut self, timed: bool) -> Result<()> {
        self.times = StageTimes::default();
        self.clock = timed.then(|| (Stage::Upload, Instant::now()));
        Ok(())
    }

    fn end(&mut self) -> Result<StageTimes> {
        self.mark(Stage::Download)?;
        Ok(self.times)
    }

    fn mark(&mut self, next: Stage) -> Result<()> {
        if let Some((stage, since)) = self.clock {
            self.times[stage as usize] += since.elapsed().as_secs_f64();
            self.clock = Some((next, Instant::now()));
        }
        Ok(())
    }

    fn reserve(&mut self, _: &Frames, batch: usize, images: usize) -> Result<()> {
        let tiles = self.scene.views.iter().map(|view| view.tiles()).max().unwrap_or(0);
        let (baseband, values) = (batch * self.frame_length(), images * self.scene.image_planes() * self.pixels());
        grow(&mut self.baseband, "baseband", baseband, &self.resources)?;
        grow(&mut self.sums, "sums", batch * tiles, &self.resources)?;
        grow(&mut self.images, "images", values, &self.resources)
    }

    fn load(&mut self, frames: &Frames, range: Range<usize>) -> Result<()> {
        self.mark(Stage::Demodulation)?;
        let length = range.len() * self.frame_length();
        let (band, sources, baseband) = (&self.scene.band, &self.sources, &mut self.baseband[..length]);
        let simd = self.resources.tuning.simd;
        let finite = self
            .resources
            .workers
            .pool()
            .install(|| demodulate::demodulate(band, frames, range.start, sources, baseband, simd));
        if finite { Ok(()) } else { Err(frames.not_finite()) }
    }

    fn lay_surface(&mut self, level: usize, nodes: &[Node], strata: &Strata) -> Result<()> {
        let (above, rest) = self.surfaces.split_at_mut(level);
        let (scene, simd) = (&self.scene, self.resources.tuning.simd);
        self.resources
            .workers
            .pool()
            .install(|| rest[0].lay(nodes, &rays::Medium { scene, strata, surfaces: above }, simd));
        Ok(())
    }

    fn make_table(&mut self, view: ViewId, columns: &[Column], strata: &Strata) -> Result<()> {
        if view == ViewId::Image {
            columns.clone_into(&mut self.image_columns);
        }
        let medium = rays::Medium { scene: &self.scene, strata, surfaces: &self.surfaces };
        let (table, simd) = (&mut self.tables[view as usize], self.resources.tuning.simd);
        self.resources.workers.pool().install(|| table::fill(&medium, view, columns, table, simd));
        Ok(())
    }

    fn sum(&mut self, slots: Range<usize>, first_image: usize) -> Result<()> {
        let length = self.scene.image_planes() * self.pixels();
        self.sum_view(ViewId::Image, slots.clone());
        let images = &mut self.images[first_image * length..][..slots.len() * length];
        let view = &self.scene.views[ViewId::Image as usize];
        for (sums, image) in self.sums.chunks(view.tiles()).zip(images.chunks_mut(length)) {
            sum::finish(view, sums, self.scene.gain_exponent(), image);
        }
        Ok(())
    }

    fn trace(&mut self, view: ViewId, slot: usize, limits: &[TraceLimits]) -> Result<Vec<RidgePoint>> {
        self.sum_view(view, slot..slot + 1);
        let view = &self.scene.views[view as usize];
        let image = &mut self.search_image[..view.pixels()];
        sum::finish(view, &self.sums, 0, image);
        Ok(trace::trace(image, limits))
    }

    fn fetch(&mut self, images: usize) -> Result<&[f32]> {
        Ok(&self.images[..images * self.scene.image_planes() * self.pixels()])
    }

    fn covariance(&mut self, images: usize) -> Result<Vec<Complex64>> {
        let (ensemble, simd) = (&self.images[..images * 2 * self.pixels()], self.resources.tuning.simd);
        self.resources.workers.pool().install(|| doppler::covariance(ensemble, images, simd))
    }

    fn remove(&mut self, vector: &[Complex32]) -> Result<()> {
        let length = vector.len() * 2 * self.pixels();
        doppler::remove(&mut self.images[..length], vector, self.resources.tuning.simd)
    }

    fn estimate_flow(&mut self, images: usize, layer_scales: [f32; 4]) -> Result<()> {
        let length = images * 2 * self.pixels();
        doppler::estimate(
            &mut self.images[..length],
            images,
            &self.image_columns,
            layer_scales,
            self.resources.tuning.simd,
        );
        Ok(())
    }
}
