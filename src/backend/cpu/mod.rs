//! The back end for machines with no GPU: threads over tiles, and vector instructions within them.

mod beam;
mod demodulate;
mod envelope;
mod fetch;
mod flow;
mod lanes;
mod pack;
mod rays;
mod receivers;
mod shots;
mod slowness;
mod stacks;
mod stars;
mod sum;
mod times;
mod volume;
mod warp;

use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use bytemuck::Zeroable;
use num_complex::{Complex32, Complex64};
use rayon::prelude::*;

use crate::backend::bubbles::Arranged;
use crate::backend::{
    Aberration, Backend, Batch, Block, Carrier, Column, Delays, DeviceArrays, Estimate, Flow, Footprint, Layering,
    ListedPixel, Loading, Localization, Magnitudes, Motion, Multiples, Node, Pairs, Projection, Queue, Resources,
    Scene, Shifts, Stacks, Stage, StageTimes, Summation, TableInputs, Tiles, View, ViewId, spline_values,
    warped_together,
};
use crate::error::Result;
use crate::memory;
use crate::model::Frames;
use crate::numerics::magnitude;
pub use demodulate::Baseband;
use fetch::Reader;
use lanes::{LANES, TileValues};
use pack::SourceTile;
use rays::{Medium, Surface};
use times::{Scan, Times};

/// Makes `buffer` hold at least `count` values. Its content is not kept.
fn grow<T: Zeroable + Clone>(buffer: &mut Vec<T>, what: &str, count: usize, resources: &Resources) -> Result<()> {
    if buffer.len() < count {
        *buffer = memory::filled(what, count, T::zeroed())?;
        resources.count_allocation();
    }
    Ok(())
}

/// What rays go through in one frame, and the points that they go to.
struct Head {
    reader: Reader,
    surfaces: Vec<Surface>,
    face_delays: Vec<f32>,
    /// A volume's faces.
    faces: Vec<Vec<f32>>,
    /// For each view, its points if they have been moved.
    placed: [Option<Tiles>; ViewId::ALL.len()],
}

impl Head {
    fn medium<'a>(&'a self, scene: &'a Scene, layering: &'a Layering) -> Medium<'a> {
        Medium { scene, layering, surfaces: &self.surfaces, face_delays: &self.face_delays, reader: self.reader }
    }

    fn scan<'a>(&'a self, medium: &'a Medium, id: ViewId, columns: &'a [Column]) -> Scan<'a> {
        let tiles = self.placed[id as usize].as_ref().unwrap_or(&medium.scene.view(id).tiles);
        Scan { medium, id, tiles, columns, faces: &self.faces }
    }
}

pub struct Cpu {
    scene: Arc<Scene>,
    resources: Resources,
    head: Head,
    /// For each view, `[tile][source]`. A volume has only that of the stars, and the first as `[thread][source]`.
    tables: Vec<Vec<SourceTile>>,
    table_inputs: [TableInputs; ViewId::ALL.len()],
    /// `[slot][trace][PAD + samples + PAD]`.
    baseband: Vec<Complex32>,
    stacks: Option<stacks::Store>,
    /// `[slot][tile][kept]` of the view that was summed last.
    sums: Vec<TileValues>,
    /// That of a view which is not the user's.
    own_image: Vec<f32>,
    /// `[star][element]`.
    star_echoes: Vec<Complex32>,
    images: Vec<f32>,
    /// Each pixel's part along each vector of the clutter filter.
    parts: Vec<flow::Values<f32>>,
    /// `[estimate][pixel]`.
    estimates: Vec<f32>,
    carriers: Vec<Carrier>,
    /// Images on their way through the passes of a warp.
    passing: Vec<f32>,
    clock: Option<(Stage, Instant)>,
    times: StageTimes,
}

impl Cpu {
    pub fn new(scene: Arc<Scene>, resources: Resources) -> Result<Self> {
        let mut tables = vec![Vec::new(); scene.views.len()];
        let mut lengths = Vec::from_iter(scene.table_tiles());
        if scene.volume.is_some() {
            lengths[0] = scene.table_tiles().max().unwrap_or(0).min(resources.tuning.threads);
            lengths[1..ViewId::Stars as usize].fill(0);
        }
        for (table, tiles) in tables.iter_mut().zip(lengths) {
            grow(table, "travel times", tiles * scene.sources(), &resources)?;
        }
        let (knots, stars) =
            (scene.volume.as_ref().map_or(0, |volume| volume.knots.count()), scene.view(ViewId::Stars));
        let cpu = Self {
            head: Head {
                reader: Reader::new(resources.tuning.simd),
                surfaces: (0..scene.levels).map(|_| Surface::new(&scene.lattice)).collect::<Result<_>>()?,
                face_delays: memory::filled("a surface", scene.screen_values(), 0.0)?,
                faces: (0..scene.levels).map(|_| memory::filled("a surface", knots, 0.0)).collect::<Result<_>>()?,
                placed: Default::default(),
            },
            table_inputs: Zeroable::zeroed(),
            own_image: memory::filled("the search's image", scene.own_values(), 0.0)?,
            star_echoes: memory::filled("the brain's echoes", stars.frame_values() / 2, Complex32::ZERO)?,
            stacks: scene.stacks.as_ref().map(stacks::Store::new).transpose()?,
            scene,
            resources,
            tables,
            baseband: Vec::new(),
            sums: Vec::new(),
            images: Vec::new(),
            parts: Vec::new(),
            estimates: Vec::new(),
            carriers: Vec::new(),
            passing: Vec::new(),
            clock: None,
            times: StageTimes::default(),
        };
        cpu.expect_scratch().map(|()| cpu)
    }

    /// Checks the room for what the stages allocate as they go: each thread's times, legs, receivers and covariance.
    fn expect_scratch(&self) -> Result<()> {
        let (scene, view) = (&self.scene, self.image_view());
        let keeps = scene.views.iter().any(|view| view.needs_receivers() && view.tiles.pixels() > 0);
        let receivers = if keeps { scene.elements.len() } else { 0 };
        let per_thread = size_of::<[f32; LANES]>() * (2 * scene.elements.len() + scene.lattice.nodes as usize)
            + scene.volume.as_ref().map_or(0, volume::Rays::bytes)
            + size_of::<TileValues>() * receivers
            + size_of::<Complex64>() * view.reduction.subarray_length(receivers).pow(2);
        memory::expect_room("working memory", self.resources.tuning.threads * per_thread)
    }

    fn image_view(&self) -> &View {
        self.scene.view(ViewId::Image)
    }

    /// Sums some loaded frames into the own image, or into the user's from `first_image` on. With a `stride`, each shot has
    /// images of its own.
    fn sum_view(&mut self, id: ViewId, slots: Range<usize>, first_image: usize, stride: Option<usize>) {
        let baseband =
            &self.baseband[slots.start * sum::frame_length(&self.scene)..slots.end * sum::frame_length(&self.scene)];
        let (scene, view, simd) = (&self.scene, self.scene.view(id), self.resources.tuning.simd);
        let shots = if stride.is_some() { scene.traces.shots.len() } else { 1 };
        let making = sum::Making { view, is_apart: stride.is_some(), images: shots * view.kept };
        let sums = &mut self.sums[..slots.len() * view.tiles.count() * making.images];
        let TableInputs { column, layering } = &self.table_inputs[id as usize];
        let medium = &self.head.medium(&self.scene, layering);
        let images = if id == ViewId::Image { &mut self.images } else { &mut self.own_image };
        self.resources.workers.pool().install(|| {
            if scene.volume.is_some() {
                let scan = self.head.scan(medium, id, std::slice::from_ref(column));
                sum::sum_volume(scan, making, &mut self.tables[0], baseband, sums, simd);
            } else {
                sum::sum(scene, making, &self.tables[id as usize], baseband, sums, simd);
            }
            for shot in 0..shots {
                let first = first_image + shot * stride.unwrap_or(0);
                envelope::finish(
                    view,
                    &sums[shot..],
                    making.images,
                    &mut images[view.values_of(first..first + slots.len())],
                );
            }
        });
    }

    /// Finds a view's times, and makes them its image.
    fn export(&mut self, id: ViewId, columns: &[Column], layering: &Layering) {
        let medium = &self.head.medium(&self.scene, layering);
        let (view, simd) = (self.scene.view(id), self.resources.tuning.simd);
        let images = if id == ViewId::Image { &mut self.images } else { &mut self.own_image };
        let (values, images) = (&mut self.sums[..view.tiles.count() * view.kept], &mut images[..view.frame_values()]);
        self.resources.workers.pool().install(|| {
            times::export(self.head.scan(medium, id, columns), values, simd);
            envelope::finish(view, values, view.kept, images);
        });
    }
}

impl Backend for Cpu {}

impl Queue for Cpu {
    fn gpu_name(&self) -> Option<&str> {
        None
    }

    fn footprint(&self) -> Footprint {
        let tables: usize = self.tables.iter().map(|table| size_of_val(&table[..])).sum();
        let surfaces: usize = self.head.surfaces.iter().map(Surface::bytes).sum();
        let surfaces = surfaces + self.head.faces.iter().map(|face| size_of_val(&face[..])).sum::<usize>();
        let own = size_of_val(&self.own_image[..]) + size_of_val(&self.star_echoes[..]);
        let images = size_of_val(&self.sums[..]) + own + size_of_val(&self.images[..]);
        let lists = self.head.placed.iter().flatten().map(|tiles| tiles.pixels() * size_of::<ListedPixel>());
        let motion = size_of_val(&self.carriers[..]) + size_of_val(&self.passing[..]) + lists.sum::<usize>();
        let flow = size_of_val(&self.parts[..]) + size_of_val(&self.estimates[..]) + motion;
        let channels = size_of_val(&self.baseband[..]) + self.stacks.as_ref().map_or(0, stacks::Store::bytes);
        Footprint { device_bytes: 0, host_bytes: tables + surfaces + images + flow + channels }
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
}

impl DeviceArrays for Cpu {}

impl Loading for Cpu {
    fn reserve(&mut self, _: &Frames, Batch { frames: batch, .. }: Batch, images: usize) -> Result<()> {
        let [image, own @ ..] = self.scene.views.each_ref().map(|view| view.tiles.count() * view.kept);
        let (baseband, values) = (batch * sum::frame_length(&self.scene), images * self.image_view().frame_values());
        grow(&mut self.baseband, "baseband", baseband, &self.resources)?;
        grow(&mut self.sums, "sums", own.into_iter().fold(batch * image, usize::max), &self.resources)?;
        grow(&mut self.images, "images", values, &self.resources)?;
        self.expect_scratch()
    }

    fn load(&mut self, frames: &Frames, range: Range<usize>) -> Result<()> {
        self.mark(Stage::Demodulation)?;
        let length = range.len() * sum::frame_length(&self.scene);
        let (scene, baseband, simd) = (&self.scene, &mut self.baseband[..length], self.resources.tuning.simd);
        self.resources.workers.pool().install(|| demodulate::demodulate(scene, frames, range.start, baseband, simd))
    }
}

impl Multiples for Cpu {
    fn stacks(&mut self, slot: usize) -> Box<dyn Stacks + '_> {
        let (store, plan) = self.stacks.as_mut().zip(self.scene.stacks.as_ref()).expect("the scene has stacks");
        let (values, length) = (sum::frame_length(&self.scene), self.scene.band.rotor.len());
        let baseband = &mut self.baseband[slot * values..][..values];
        Box::new(stacks::AtWork { store, plan, baseband, length, pool: self.resources.workers.pool() })
    }
}

impl Delays for Cpu {
    fn lay_surface(&mut self, nodes: &[Node], layering: &Layering) -> Result<()> {
        if let Some(volume) = &self.scene.volume {
            self.head.faces[layering.surfaces as usize].copy_from_slice(&spline_values(&volume.knots, nodes));
            return Ok(());
        }
        let (surfaces, rest) = self.head.surfaces.split_at_mut(layering.surfaces as usize);
        let (above, simd) = (
            Medium { scene: &self.scene, layering, surfaces, face_delays: &[], reader: self.head.reader },
            self.resources.tuning.simd,
        );
        self.resources.workers.pool().install(|| rest[0].lay(nodes, &above, simd));
        Ok(())
    }

    fn set_face_delays(&mut self, periods: &[f32]) -> Result<()> {
        self.head.face_delays[..periods.len()].copy_from_slice(periods);
        Ok(())
    }

    fn place(&mut self, id: ViewId, points: &[ListedPixel]) -> Result<()> {
        self.head.placed[id as usize] = Some(Tiles::List(memory::collected("pixels", points.iter().copied())?));
        Ok(())
    }

    fn point_times(&mut self, id: ViewId, layering: &Layering) -> Result<&[f32]> {
        self.export(id, &[], layering);
        Ok(&self.own_image[..self.scene.view(id).frame_values()])
    }

    fn make_table(&mut self, id: ViewId, columns: &[Column], layering: &Layering) -> Result<()> {
        if self.scene.volume.is_some() && id != ViewId::Stars {
            self.table_inputs[id as usize] = TableInputs::new(columns, layering);
            return Ok(());
        }
        let medium = &self.head.medium(&self.scene, layering);
        let (table, simd) = (&mut self.tables[id as usize], self.resources.tuning.simd);
        self.resources.workers.pool().install(|| pack::fill(self.head.scan(medium, id, columns), table, simd));
        Ok(())
    }

    fn delay_spans(&mut self, tile: usize) -> Result<Vec<[i32; 2]>> {
        let (scene, id) = (&self.scene, ViewId::Image);
        let held = if scene.volume.is_some() { 0 } else { tile };
        let sources = &mut self.tables[id as usize][held * scene.sources()..][..scene.sources()];
        if scene.volume.is_some() {
            let layering = &self.table_inputs[id as usize].layering;
            let medium = &self.head.medium(&self.scene, layering);
            let (scan, mut times) = (self.head.scan(medium, id, &[]), Times::new(scene.elements.len()));
            pack::fill_tile(scan, tile, &mut times, sources, self.resources.tuning.simd);
        }
        Ok(sources.iter().map(|source| source.span).collect())
    }

    fn export_times(&mut self, columns: &[Column], layering: &Layering) -> Result<()> {
        self.export(ViewId::Image, columns, layering);
        Ok(())
    }
}

impl Summation for Cpu {
    fn sum(&mut self, slots: Range<usize>, first_image: usize) -> Result<()> {
        self.sum_view(ViewId::Image, slots, first_image, None);
        Ok(())
    }

    fn sum_apart(&mut self, slots: Range<usize>, first_image: usize, stride: usize) -> Result<()> {
        let sums = slots.len() * self.image_view().tiles.count() * self.scene.traces.shots.len();
        grow(&mut self.sums, "sums", sums, &self.resources)?;
        self.sum_view(ViewId::Image, slots, first_image, Some(stride));
        Ok(())
    }

    fn own_images(&mut self, id: ViewId, slots: Range<usize>) -> Result<&[f32]> {
        let (tiles, values) = (self.scene.view(id).tiles.count(), slots.len() * self.scene.view(id).frame_values());
        grow(&mut self.sums, "sums", slots.len() * tiles, &self.resources)?;
        grow(&mut self.own_image, "the search's image", values, &self.resources)?;
        self.sum_view(id, slots, 0, None);
        Ok(&self.own_image[..values])
    }

    fn clear(&mut self, image: usize) -> Result<()> {
        let values = self.image_view().values_of(image..image + 1);
        self.images[values].fill(0.0);
        Ok(())
    }

    fn fetch(&mut self, images: Range<usize>) -> Result<&[f32]> {
        Ok(&self.images[self.image_view().values_of(images)])
    }
}

impl Aberration for Cpu {
    fn star_echoes(&mut self, slots: Range<usize>, per_frame: usize) -> Result<&[Complex32]> {
        let (scene, length, simd) = (&self.scene, sum::frame_length(&self.scene), self.resources.tuning.simd);
        let echoes = &mut self.star_echoes[..slots.len() * per_frame * scene.elements.len()];
        let (table, baseband) = (&self.tables[ViewId::Stars as usize], &self.baseband[slots.start * length..]);
        self.resources.workers.pool().install(|| stars::echoes(scene, table, baseband, per_frame, echoes, simd));
        Ok(echoes)
    }
}

impl Motion for Cpu {
    fn set_carriers(&mut self, carriers: &[Carrier]) -> Result<()> {
        grow(&mut self.carriers, "the motion", carriers.len(), &self.resources)?;
        self.carriers.copy_from_slice(carriers);
        let passing = 2 * warped_together(&self.scene) * self.image_view().frame_values();
        grow(&mut self.passing, "the motion", passing, &self.resources)
    }

    fn warp(&mut self, first_image: usize, to_image: usize, shifts: &[Shifts]) -> Result<()> {
        let warp = warp::Warp { scene: &self.scene, carriers: &self.carriers, simd: self.resources.tuning.simd };
        let (images, passing) = (&mut self.images, &mut self.passing);
        self.resources.workers.pool().install(|| warp.run(images, [first_image, to_image], shifts, passing));
        Ok(())
    }
}

impl Flow for Cpu {
    fn reserve_flow(&mut self, _: usize, vectors: usize, _: bool) -> Result<()> {
        let pixels = self.image_view().tiles.pixels();
        grow(&mut self.estimates, "Doppler images", Estimate::COUNT * pixels, &self.resources)?;
        grow(&mut self.parts, "the clutter filter", vectors * pixels.div_ceil(flow::RUN_PIXELS), &self.resources)
    }

    fn mean_envelope(&mut self, block: Block) -> Result<()> {
        let frames = flow::Frames::new(&self.images, &self.scene, block, &self.resources);
        let envelope = &mut self.estimates[Estimate::Envelope.plane(frames.pixels)];
        self.resources.workers.pool().install(|| frames.mean_envelope(envelope));
        Ok(())
    }

    fn covariance(&mut self, block: Block) -> Result<Vec<Complex64>> {
        let frames = flow::Frames::new(&self.images, &self.scene, block, &self.resources);
        self.resources.workers.pool().install(|| frames.covariance())
    }

    fn sample(&mut self, block: Block, step: usize) -> Result<Vec<Complex32>> {
        flow::Frames::new(&self.images, &self.scene, block, &self.resources).sample(step)
    }

    fn filter(&mut self, block: Block, filter: &Projection) -> Result<()> {
        let (view, pool) = (self.scene.view(ViewId::Image), self.resources.workers.pool());
        let frames @ flow::Frames { pixels, simd, .. } =
            flow::Frames::new(&self.images, &self.scene, block, &self.resources);
        let parts = &mut self.parts[..filter.vectors.len() / block.count * pixels.div_ceil(flow::RUN_PIXELS)];
        pool.install(|| frames.project(filter, parts));
        for frame in (0..block.count).filter(|_| block.filtered != block.ring) {
            let image = block.image_of(frame);
            self.images.copy_within(view.values_of(image..image + 1), (block.filtered + frame) * view.frame_values());
        }
        let filtered = &mut self.images[view.values_of(block.filtered..block.filtered + block.count)];
        pool.install(|| flow::apply(filter, parts, filtered, pixels, simd));
        Ok(())
    }

    fn estimate_flow(&mut self, block: Block) -> Result<()> {
        let frames = flow::Frames::new(&self.images, &self.scene, block.at(block.filtered), &self.resources);
        let planes = [Estimate::Power, Estimate::Angle].map(|estimate| estimate.plane(frames.pixels));
        let [power, angles] = self.estimates.get_disjoint_mut(planes).expect("they were reserved");
        self.resources.workers.pool().install(|| frames.estimate(power, angles));
        Ok(())
    }

    fn correlate(&mut self, pairs: Pairs) -> Result<Vec<Complex32>> {
        let pixels = self.image_view().tiles.pixels();
        let peak = self.estimates[Estimate::Envelope.plane(pixels)].iter().copied().fold(f32::MIN_POSITIVE, f32::max);
        let (images, simd) = (&self.images, self.resources.tuning.simd);
        self.resources.workers.pool().install(|| shots::correlate(images, pixels, &pairs, peak, simd))
    }

    fn compound(&mut self, block: Block, shots: usize, turns: &[f32]) -> Result<()> {
        let values = self.image_view().values_of(block.ring..block.ring + (1 + shots) * block.count);
        let (pixels, images) = (self.image_view().tiles.pixels(), &mut self.images[values]);
        self.resources
            .workers
            .pool()
            .install(|| shots::compound(images, pixels, shots, turns, self.resources.tuning.simd))
    }

    fn fetch_estimate(&mut self, estimate: Estimate) -> Result<&[f32]> {
        Ok(&self.estimates[estimate.plane(self.image_view().tiles.pixels())])
    }
}

impl Localization for Cpu {
    fn magnitudes(&mut self, images: Range<usize>, _: Arranged) -> Result<Magnitudes<'_>> {
        let view = self.scene.view(ViewId::Image);
        let images = self.images[view.values_of(images)].par_chunks_mut(view.frame_values()).map(|image| {
            let (re, im) = image.split_at_mut(image.len() / 2);
            re.iter_mut().zip(im).for_each(|(re, im)| *re = magnitude(*re, *im));
            &*re
        });
        Ok(Magnitudes::OnHost(self.resources.workers.pool().install(|| images.collect())))
    }
}
