//! The back end for NVIDIA GPUs.
//!
//! `devices`, `context`, `module`, `buffers` and `stream` wrap cudarc's checked layer. Its safe layer frees without
//! binding the context and cannot let go of handles that a reset has destroyed. Each stage then has a file that
//! holds its buffers and launches its kernels.
#![allow(unsafe_code)]

mod bubbles;
mod buffers;
mod clock;
mod context;
mod demodulate;
mod device;
mod devices;
mod ensemble;
mod errors;
mod first_kernels;
mod flow;
mod foreign;
mod groups;
mod load;
mod module;
mod noise;
mod receivers;
mod resident;
mod search;
mod shots;
mod stacks;
mod staging;
mod stars;
mod straight;
mod stream;
mod sum;
mod table;
mod times;
mod travel;
mod upload;
mod volume;
mod warp;

use std::ops::Range;
use std::sync::Arc;

use num_complex::{Complex32, Complex64};

pub use devices::{Choice, Devices, GpuInfo, choose, devices};
pub use foreign::{HostCopy, Place};

use crate::backend::bubbles::Arranged;
use crate::backend::{
    Aberration, Backend, Batch, Block, Carrier, Column, Delays, DeviceArrays, Estimate, Flow, Footprint, Layering,
    ListedPixel, Loading, Localization, Magnitudes, Motion, Multiples, Node, Pairs, Projection, Queue, Resident,
    Resources, Scene, Shifts, Stacks, Stage, StageTimes, Summation, ViewId,
};
use crate::error::Result;
use crate::model::{Frames, Product};
use buffers::{Allocator, Buffer, Pinned};
use context::Entered;
use device::Device;
use groups::Task;
use module::Module;
use stream::Stream;
use times::Times;
use volume::{slab_tiles, slabs};

/// What makes the user's images.
enum Reducer {
    Summed(sum::Summer),
    ByReceiver(receivers::Receivers),
    /// An image of times has none.
    None,
}

pub struct Gpu {
    /// Held from `begin` to `end`.
    entered: Option<Entered>,
    clock: clock::Clock,
    loader: load::Loader,
    demodulator: demodulate::Demodulator,
    stacks: Option<stacks::Store>,
    times: Times,
    reducer: Reducer,
    /// It sums in the place of `reducer`, where the frames are interleaved.
    ensemble: Option<ensemble::EnsembleSummer>,
    grid_imager: search::GridImager,
    stars: stars::Stars,
    warp: warp::Warp,
    flow: flow::Flow,
    shots: shots::Shots,
    bubbles: bubbles::Bubbles,
    interop: Option<resident::Interop>,
    images: Buffer<f32>,
    download: Pinned,
    device: Arc<Device>,
}

impl Gpu {
    pub fn new(ordinal: usize, scene: Arc<Scene>, resources: Resources) -> Result<Self> {
        errors::refuse_if_poisoned()?;
        let module = Module::shared(ordinal, resources.tuning.oldest_ptx)?;
        let _entered = module.context.enter()?;
        let allocator = Allocator::new(module.context.clone(), resources.clone());
        let device =
            Device { scene, resources, allocator, stream: Stream::new(&module.context)?, module: module.clone() };
        let view = device.scene.view(ViewId::Image);
        let reducer = match device.scene.plan.product {
            Product::Times => Reducer::None,
            _ if view.needs_receivers() => Reducer::ByReceiver(receivers::Receivers::new(&device, view)?),
            _ => Reducer::Summed(sum::Summer::new(&device, ViewId::Image)?),
        };
        let is_for_ensembles = matches!(reducer, Reducer::Summed(_)) && demodulate::can_interleave(&device.scene);
        Ok(Self {
            ensemble: is_for_ensembles.then(|| ensemble::EnsembleSummer::new(&device, ViewId::Image)).transpose()?,
            entered: None,
            clock: clock::Clock::default(),
            times: Times::new(&device)?,
            loader: load::Loader::new(&device)?,
            demodulator: demodulate::Demodulator::new(&device)?,
            stacks: device.scene.stacks.as_ref().map(|plan| stacks::Store::new(&device, plan)).transpose()?,
            reducer,
            grid_imager: search::GridImager::new(&device)?,
            stars: stars::Stars::new(&device)?,
            warp: warp::Warp::new(&device)?,
            flow: flow::Flow::new(&device),
            shots: shots::Shots::default(),
            bubbles: bubbles::Bubbles::default(),
            interop: None,
            images: Buffer::default(),
            download: Pinned::default(),
            device: Arc::new(device),
        })
    }

    /// Makes each of some sums, of one shot or of them all, from its first image on.
    fn sum_each(&mut self, slots: Range<usize>, sums: &[(Option<usize>, usize)]) -> Result<()> {
        let (device, is_volume) = (&self.device, self.device.scene.volume.is_some());
        let mut mark =
            |stage| if is_volume { self.clock.mark(stage, &device.stream, &device.module.context) } else { Ok(()) };
        for tiles in slabs(&device.scene, ViewId::Image) {
            mark(Stage::TravelTimes)?;
            let mut task = Task {
                view: device.scene.view(ViewId::Image),
                tabled: self.times.tabled(device, ViewId::Image, tiles)?,
                baseband: &self.demodulator.baseband,
                slots: slots.clone(),
                images: &self.images,
                first_image: 0,
                shot: None,
                latest: None,
            };
            mark(Stage::Summation)?;
            for &sum in sums {
                (task.shot, task.first_image) = sum;
                match &self.reducer {
                    _ if task.baseband.interleave > 0 => {
                        self.ensemble.as_ref().expect("it interleaves frames").sum(device, &task)?
                    }
                    Reducer::Summed(summer) => summer.sum(device, &task)?,
                    Reducer::ByReceiver(receivers) => receivers.sum(device, &task)?,
                    Reducer::None => unreachable!("times are not summed"),
                }
            }
        }
        Ok(())
    }

    /// Shortens the first call, which brings these frames, where the driver has yet to compile the kernels.
    pub fn expect(&self, frames: &Frames) -> Result<()> {
        match &self.reducer {
            Reducer::Summed(summer) if frames.count == 1 => first_kernels::load(&self.device, &summer.groups, frames),
            _ => Ok(()),
        }
    }
}

impl load::HasParts for Gpu {
    fn parts(&mut self) -> load::Parts<'_> {
        let Self { device, loader, demodulator, interop, grid_imager, .. } = self;
        load::Parts { device, loader, demodulator, interop: interop.as_ref(), latest: &grid_imager.latest }
    }
}

impl Backend for Gpu {}

impl Queue for Gpu {
    fn gpu_name(&self) -> Option<&str> {
        Some(&self.device.module.context.properties.name)
    }

    fn footprint(&self) -> Footprint {
        self.device.allocator.footprint()
    }

    fn is_lost(&self) -> Result<bool> {
        self.device.module.context.is_lost()
    }

    fn begin(&mut self, timed: bool) -> Result<()> {
        errors::refuse_if_poisoned()?;
        self.entered = Some(self.device.module.context.enter()?);
        self.clock.reset(timed);
        Ok(())
    }

    fn end(&mut self) -> Result<StageTimes> {
        let Some(_entered) = self.entered.take() else { return Ok(StageTimes::default()) };
        // Both streams are waited for even if something fails, so that nothing outlives the call.
        let outcomes =
            [self.mark(Stage::Download), self.loader.uploads.synchronize(), self.device.stream.synchronize()];
        outcomes.into_iter().collect::<Result<()>>()?;
        self.clock.read()
    }

    fn mark(&mut self, stage: Stage) -> Result<()> {
        self.clock.mark(stage, &self.device.stream, &self.device.module.context)
    }
}

impl DeviceArrays for Gpu {
    fn resident(&mut self) -> Result<Box<dyn Resident + '_>> {
        let (device, side) = (&self.device, &self.loader.uploads);
        let interop = match &mut self.interop {
            Some(interop) => interop,
            none => none.insert(resident::Interop::new(device)?),
        };
        Ok(Box::new(resident::AtWork { interop, device, side, images: &self.images, estimates: &self.flow.estimates }))
    }
}

impl Loading for Gpu {
    fn interleaves_frames(&self) -> bool {
        self.ensemble.is_some()
    }

    fn reserve(&mut self, frames: &Frames, batch: Batch, images: usize) -> Result<()> {
        let (device, view) = (&self.device, self.device.scene.view(ViewId::Image));
        let fetched = if device.scene.plan.product.is_of_blocks() { 0 } else { batch.frames };
        device.allocator.grow(&mut self.images, "images", images * view.frame_values())?;
        self.loader.reserve(device, frames, batch)?;
        self.demodulator.reserve(device, batch)?;
        match &mut self.reducer {
            _ if batch.interleaved => {
                self.ensemble.as_mut().expect("it interleaves frames").reserve(device, batch.frames)?
            }
            Reducer::Summed(summer) => {
                summer.reserve(device, batch.frames * slab_tiles(&device.scene, ViewId::Image))?
            }
            Reducer::ByReceiver(receivers) => receivers.reserve(device, view, batch.frames)?,
            Reducer::None => {}
        }
        device.allocator.grow_pinned(&mut self.download, "images", fetched * view.frame_values() * size_of::<f32>())
    }

    fn load(&mut self, frames: &Frames, range: Range<usize>) -> Result<()> {
        load::load(self, frames, range)
    }

    fn load_and_search(
        &mut self,
        frames: &Frames,
        search: &mut dyn FnMut(&mut dyn Backend) -> Result<()>,
    ) -> Result<bool> {
        load::load_and_search(self, frames, search)
    }
}

impl Multiples for Gpu {
    fn stacks(&mut self, slot: usize) -> Box<dyn Stacks + '_> {
        let (store, plan) = self.stacks.as_mut().zip(self.device.scene.stacks.as_ref()).expect("the scene has stacks");
        Box::new(stacks::AtWork { store, plan, device: &self.device, baseband: &self.demodulator.baseband, slot })
    }
}

impl Delays for Gpu {
    fn lay_surface(&mut self, nodes: &[Node], above: &Layering) -> Result<()> {
        self.times.lay_surface(&self.device, nodes, above)
    }

    fn set_face_delays(&mut self, periods: &[f32]) -> Result<()> {
        assert!(periods.len() <= self.times.sources().face_delays.len());
        self.device.stream.write(&self.times.sources().face_delays, periods)
    }

    fn place(&mut self, id: ViewId, points: &[ListedPixel]) -> Result<()> {
        self.times.pixels(id).relist(&self.device, points)
    }

    fn point_times(&mut self, id: ViewId, layering: &Layering) -> Result<&[f32]> {
        self.stars.times(&self.device, &self.times, id, layering)
    }

    fn make_table(&mut self, view: ViewId, columns: &[Column], layering: &Layering) -> Result<()> {
        self.times.make_table(&self.device, view, columns, layering)
    }

    fn delay_spans(&mut self, tile: usize) -> Result<Vec<[i32; 2]>> {
        let (device, sources) = (&self.device, self.device.scene.sources());
        device.allocator.grow_pinned(&mut self.download, "travel times", sources * size_of::<[i32; 2]>())?;
        let tiles =
            slabs(&device.scene, ViewId::Image).find(|tiles| tiles.contains(&tile)).expect("it is in the image");
        let tabled = self.times.tabled(device, ViewId::Image, tiles)?;
        let first = tabled.place(tile - tabled.tiles.start) * sources;
        Ok(device.stream.read(&tabled.table.spans, first..first + sources, &mut self.download)?.to_vec())
    }

    fn export_times(&mut self, columns: &[Column], layering: &Layering) -> Result<()> {
        self.times.export(&self.device, ViewId::Image, columns, layering, &self.images)
    }
}

impl Summation for Gpu {
    fn sum(&mut self, slots: Range<usize>, first_image: usize) -> Result<()> {
        self.sum_each(slots, &[(None, first_image)])
    }

    fn sum_apart(&mut self, slots: Range<usize>, first_image: usize, stride: usize) -> Result<()> {
        let shots = 0..self.device.scene.traces.shots.len();
        self.sum_each(slots, &Vec::from_iter(shots.map(|shot| (Some(shot), first_image + shot * stride))))
    }

    fn own_images(&mut self, id: ViewId, slots: Range<usize>) -> Result<&[f32]> {
        self.grid_imager.image(&self.device, id, &mut self.times, &self.demodulator.baseband, slots)
    }

    fn clear(&mut self, image: usize) -> Result<()> {
        self.device.stream.zero_part(&self.images, self.device.scene.view(ViewId::Image).values_of(image..image + 1))
    }

    fn fetch(&mut self, images: Range<usize>) -> Result<&[f32]> {
        let values = self.device.scene.view(ViewId::Image).values_of(images);
        self.device.stream.read(&self.images, values, &mut self.download)
    }
}

impl Aberration for Gpu {
    fn star_echoes(&mut self, slots: Range<usize>, per_frame: usize) -> Result<&[Complex32]> {
        self.stars.echoes(&self.device, &mut self.times, &self.demodulator.baseband, slots, per_frame)
    }
}

impl Motion for Gpu {
    fn set_carriers(&mut self, carriers: &[Carrier]) -> Result<()> {
        self.warp.set_carriers(&self.device, &self.loader.uploads, carriers)
    }

    fn warp(&mut self, first_image: usize, to_image: usize, shifts: &[Shifts]) -> Result<()> {
        self.warp.run(&self.device, &self.images, [first_image, to_image], shifts)
    }
}

impl Flow for Gpu {
    fn reserve_flow(&mut self, count: usize, vectors: usize, covariance: bool) -> Result<()> {
        self.flow.reserve(&self.device, count, vectors, covariance)
    }

    fn mean_envelope(&mut self, block: Block) -> Result<()> {
        self.flow.mean_envelope(&self.device, &self.images, block)
    }

    fn start_covariance(&mut self, block: Block, frames: Range<usize>) -> Result<()> {
        self.flow.start_covariance(&self.device, &self.images, block, frames)
    }

    fn covariance(&mut self, block: Block) -> Result<Vec<Complex64>> {
        self.flow.covariance(&self.device, &self.images, block)
    }

    fn sample(&mut self, block: Block, step: usize) -> Result<Vec<Complex32>> {
        self.flow.sample(&self.device, &self.images, block, step)
    }

    fn filter(&mut self, block: Block, filter: &Projection) -> Result<()> {
        self.flow.filter(&self.device, &self.images, block, filter)
    }

    fn estimate_flow(&mut self, block: Block) -> Result<()> {
        self.flow.estimate(&self.device, &self.images, block)
    }

    fn correlate(&mut self, pairs: Pairs) -> Result<Vec<Complex32>> {
        self.shots.correlate(&self.device, &self.flow, &self.images, pairs)
    }

    fn compound(&mut self, block: Block, shots: usize, turns: &[f32]) -> Result<()> {
        self.shots.compound(&self.device, &self.flow, &self.images, (block, shots), turns)
    }

    fn fetch_estimate(&mut self, estimate: Estimate) -> Result<&[f32]> {
        self.flow.fetch(&self.device, estimate)
    }
}

impl Localization for Gpu {
    fn magnitudes(&mut self, images: Range<usize>, array: Arranged) -> Result<Magnitudes<'_>> {
        let at_work = self.bubbles.begin(&self.device, (&self.flow, &self.images), images, array)?;
        Ok(Magnitudes::OnDevice(Box::new(at_work)))
    }
}
