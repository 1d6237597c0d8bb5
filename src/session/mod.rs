//! A plan that images frames, and the one loop over the stages.

mod blocks;
mod following;
mod motion;
mod needs;
mod pipeline;
mod products;
mod report;
mod run;
mod scene;
mod skull;
mod upload;

use std::sync::Arc;

pub use needs::explain;
pub use report::{Info, Report};
pub use run::Request;

use crate::backend::cuda::Place;
use crate::backend::{Footprint, SharedResources};
use crate::beamform::output::{ImageShape, OwnedImage, Target};
use crate::error::{Error, Result, Warning, fail};
use crate::memory;
use crate::model::{
    Bone, ChannelData, DeviceArray, Ensemble, Filter, MotionReference, Numbers, Plan, Processor, RefineFrom, Skull,
};
use upload::Upload;

/// A plan on its back end. The first image uploads the geometry, and dropping the session frees it.
pub struct Session {
    plan: Arc<Plan>,
    /// What the plan's check warns of, until an image has said so.
    warnings: Vec<Warning>,
    ensemble: Ensemble,
    /// None to search each frame.
    surfaces: Result<Arc<[Skull]>>,
    reference: Option<Arc<MotionReference>>,
    shared: SharedResources,
    upload: Option<Upload>,
}

impl Session {
    /// It takes no GPU and no threads until the first image, which gives the error if the plan has one.
    pub fn new(mut plan: Plan) -> Self {
        let mut warnings = Vec::new();
        plan.fault = plan.settle(&mut warnings).map_err(memory::with_mend).err();
        Self { warnings, ..Self::of_checked(Arc::new(plan), SharedResources::default()) }
    }

    pub(crate) fn of_checked(plan: Arc<Plan>, shared: SharedResources) -> Self {
        Self {
            ensemble: plan.ensemble,
            plan,
            warnings: Vec::new(),
            surfaces: Ok(Arc::default()),
            reference: None,
            shared,
            upload: None,
        }
    }

    /// Uses this clutter filter from now on. That needs no upload.
    pub fn set_filter(&mut self, filter: Filter) {
        self.ensemble = self.ensemble.with_filter(filter);
    }

    /// Uses these surfaces from now on, with their delay, or with `None` searches each frame for them.
    pub fn set_surfaces(&mut self, surfaces: Option<&Skull>) {
        let surfaces = surfaces.filter(|_| self.plan.fault.is_none() && self.plan.medium.bone.is_some());
        self.surfaces = surfaces.into_iter().map(|skull| skull.clone().supplied(&self.plan, "surfaces")).collect();
    }

    /// Measures motion against the reference of an earlier call from now on, or with `None` against each call's first frame.
    pub fn set_motion_reference(&mut self, reference: Option<Arc<MotionReference>>) {
        self.reference = reference;
    }

    /// Images whole frames of RF, `[frame][transmit][receiver][sample]`.
    pub fn image(&mut self, rf: Numbers) -> Result<(OwnedImage, Report)> {
        self.image_data(ChannelData::on_host(&[rf.count(), 1], rf, None)?)
    }

    /// Images whole frames of IQ.
    pub fn image_iq(&mut self, in_phase: Numbers, quadrature: Numbers) -> Result<(OwnedImage, Report)> {
        self.image_data(ChannelData::on_host(&[in_phase.count(), 1], in_phase, Some(quadrature))?)
    }

    /// Images whole frames of RF or IQ that are on a GPU. Their size is one count, or
    /// `[samples, receivers, transmits, frames]`.
    pub fn image_from_device(&mut self, frames: &DeviceArray) -> Result<(OwnedImage, Report)> {
        self.image_data(ChannelData::on_device(frames)?)
    }

    /// The same into `image`, which is on the session's GPU: singles, one for each pixel of each image, and complex where
    /// the product is. The report leaves out what takes time to give: stage times, weights, `b_mode`, the brain's
    /// quality and the copy of an image of power.
    pub fn image_on_device(&mut self, frames: &DeviceArray, image: &mut DeviceArray) -> Result<Report> {
        self.with_request(ChannelData::on_device(frames)?, false, |session, request| {
            session.run(request, Target::Device(image))
        })
    }

    fn image_data(&mut self, data: ChannelData) -> Result<(OwnedImage, Report)> {
        self.with_request(data, true, Self::image_request)
    }

    /// Does some work on channel data, with the session's own surfaces and filter.
    pub(crate) fn with_request<T>(
        &mut self,
        data: ChannelData,
        detailed: bool,
        work: impl FnOnce(&mut Self, Request) -> Result<T>,
    ) -> Result<T> {
        let (plan, ensemble) = (self.plan.clone(), self.ensemble);
        plan.fault.clone().map_or(Ok(()), Err)?;
        let (frames, supplied) = (data.frames(&plan)?, self.surfaces.clone()?);
        let (ensemble, reference) = (plan.product.is_flow().then_some(&ensemble), self.reference.clone());
        work(self, Request { frames: &frames, supplied: &supplied, reference: reference.as_ref(), ensemble, detailed })
    }

    /// Runs a request into memory of its own.
    pub(crate) fn image_request(&mut self, request: Request) -> Result<(OwnedImage, Report)> {
        let shape = shape_of(&self.plan, request)?;
        let mut image = OwnedImage::zeros(&shape).map_err(|error| self.explain(error, request, &shape))?;
        let report = self.run(request, Target::Host(image.memory()))?;
        Ok((image, report))
    }

    fn run(&mut self, request: Request, image: Target) -> Result<Report> {
        let shape = shape_of(&self.plan, request)?;
        self.run_checked(request, &shape, image).map_err(|error| self.explain(error, request, &shape))
    }

    fn explain(&self, error: Error, request: Request, shape: &ImageShape) -> Error {
        explain(error, &self.plan, shape, request.ensemble, request.frames.count, 0)
    }

    /// Images a request whose [shape](shape_of) is known. The first that succeeds keeps its upload.
    pub(crate) fn run_checked(&mut self, request: Request, shape: &ImageShape, mut image: Target) -> Result<Report> {
        self.check_target(request, shape, &mut image)?;
        let mut fresh = None;
        let upload = match &mut self.upload {
            Some(upload) => upload,
            None => {
                let arrays = [("The image", image.resident()), ("`rf`", request.frames.resident)];
                let place = arrays.into_iter().find_map(|(name, array)| Some(Place::of(name, array?))).transpose()?;
                fresh.insert(Upload::new(self.plan.clone(), self.shared.lend()?, place.map(|place| place.ordinal))?)
            }
        };
        let (dims, mut warnings) = (dims_of(&self.plan, shape), self.warnings.clone());
        let findings = upload.run(request, &mut image, &mut warnings)?;
        let mut info = Info::new(&self.plan, findings, dims[dims.len() - 1], warnings)?;
        (info.gpu_name, info.uploaded) = (upload.gpu_name().map(String::from), fresh.is_some());
        self.upload = fresh.or(self.upload.take());
        self.warnings.clear();
        Ok(Report { dims, info })
    }

    /// Refuses memory that the image does not fit.
    fn check_target(&self, request: Request, shape: &ImageShape, image: &mut Target) -> Result<()> {
        let fits = match image {
            Target::Host(image) => image.fits(shape),
            Target::Device(array) => {
                expect_device(&self.plan)?;
                (array.class, array.is_complex) == shape.class.on_device() && array.count() == shape.count()
            }
        };
        if !fits {
            fail!(Size, "The memory for the image does not match {shape:?}. Allocate it from the job's shape.");
        }
        match image {
            Target::Host(image) if shape.bytes() >= memory::LARGE_BYTES => image.occupy(),
            Target::Device(array) if request.frames.resident.is_some_and(|frames| frames.overlaps(array)) => {
                fail!(Value, "The image's memory overlaps `rf` on the GPU; expected two arrays. Give it its own.")
            }
            _ => {}
        }
        Ok(())
    }

    pub(crate) fn plan(&self) -> &Arc<Plan> {
        &self.plan
    }

    /// What the session's own side work runs on.
    pub(crate) fn shared(&self) -> &SharedResources {
        &self.shared
    }

    pub(crate) fn footprint(&self) -> Footprint {
        self.upload.as_ref().map_or_else(Footprint::default, Upload::footprint)
    }
}

/// Refuses a request that a plan cannot image, and gives the memory that any other takes.
pub fn shape_of(plan: &Plan, Request { frames, supplied, reference, ensemble, .. }: Request) -> Result<ImageShape> {
    reference.map_or(Ok(()), |reference| reference.check(plan))?;
    if let Some(ensemble) = ensemble {
        ensemble.check(plan.product)?;
        ensemble.check_frames(plan.product, frames.count)?;
    }
    let blocks = ensemble.map(|ensemble| ensemble.blocks(frames.count));
    let blocks = blocks.map(|own| if plan.product.is_of_blocks() { own.whole() } else { own.count_for(plan.product) });
    if supplied.len() > 1 && supplied.len() != frames.count && Some(supplied.len()) != blocks {
        fail!(
            Size,
            "`surfaces` has {} structs for {} frames; expected one, or one for each frame or block. Pass the matching ones.",
            supplied.len(),
            frames.count
        );
    }
    if plan.needs_surfaces && supplied.is_empty() {
        fail!(
            MissingField,
            "`.surfaces` is absent, and times through a bone need it where there is no frame to search. Pass `info.surfaces`."
        );
    }
    let is_unrefined = supplied.is_empty() || supplied.iter().any(|skull| !skull.has_delay());
    let may_refine = |bone: &&Bone| bone.may_refine(supplied.is_empty()) && is_unrefined;
    let source = plan.medium.bone.as_ref().filter(may_refine).map(|bone| bone.refine_from);
    if source == Some(RefineFrom::Flow) && ensemble.is_none() && !plan.needs_surfaces {
        fail!(
            Value,
            "`refine_from` is 'flow', but `output_type` is not one of flow, such as 'power'; expected a block to filter. \
             Refine with such a one, and give its `info.surfaces` back as `surfaces`."
        );
    }
    Ok(ImageShape::of(plan, frames, ensemble))
}

/// An image's size, as [`Report::dims`] gives it.
pub fn dims_of(plan: &Plan, shape: &ImageShape) -> Vec<usize> {
    let (kept, images) = (plan.kept(), shape.dims[2]);
    plan.scan.dims().into_iter().chain(kept).chain([images / kept.unwrap_or(1)]).collect()
}

/// Refuses to leave the image on a GPU where the plan asks for the CPU.
pub fn expect_device(plan: &Plan) -> Result<()> {
    if plan.placement.processor == Processor::Cpu {
        fail!(
            Value,
            "`output_device` is 'gpu', but `backend` is 'cpu', which makes the image on the host. Remove one."
        );
    }
    Ok(())
}
