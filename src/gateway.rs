//! `TUI_Main` without a host: the sessions, and what each call does to them.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};

use crate::backend::cuda::Place;
use crate::backend::{Resources, StageTimes, Tuning, Workers};
use crate::beamform::output::{Image, ImageClass, ImageShape, OwnedImage, Target};
use crate::call::{Call, Command, EnsembleFields, Microscopy, Snapshot, Value, check_ensemble};
use crate::error::{Error, Result, Warning, fail};
use crate::memory;
use crate::model::{DeviceArray, Ensemble, Paths, Plan, Processor, Skull};
use crate::session::Session;
use crate::session::{self, Findings, Request};
use crate::ulm;

/// A session, with what it was uploaded from.
struct Upload {
    session: Session,
    /// Dropped once a call has been warned that it differs.
    snapshot: Option<Snapshot>,
    surfaces: Arc<[Skull]>,
    ensemble_fields: EnsembleFields,
    /// Those of the last call. Fields with no effect are told when they change.
    last_fields: EnsembleFields,
    is_for_device: bool,
}

/// Every session. Dropping it frees them all and ends their threads.
#[derive(Default)]
pub struct Gateway {
    uploads: BTreeMap<u64, Upload>,
    /// `None` to read the environment at each upload.
    tuning: Option<Tuning>,
    workers: Weak<Workers>,
    upload_count: u64,
    allocations: Arc<AtomicU64>,
    host_copies: bool,
}

/// A call that has passed every check, and waits for the memory of its image.
pub struct Job {
    /// The image to allocate.
    pub shape: ImageShape,
    plan: Arc<Plan>,
    surfaces: Arc<[Skull]>,
    ensemble_fields: EnsembleFields,
    ensemble: Option<Ensemble>,
    warnings: Vec<Warning>,
    frames: usize,
    /// Whether the host will copy what it is handed, once the call has returned.
    host_copies: bool,
    is_for_device: bool,
}

impl Job {
    /// Whether `Setup.OutputDevice` is `'gpu'`, so that the job is for [`Gateway::run_on_device`].
    pub fn is_for_device(&self) -> bool {
        self.is_for_device
    }

    /// Refuses memory that the image does not fit.
    fn check_target(&self, image: &Target) -> Result<()> {
        let shape = &self.shape;
        match image {
            Target::Host(_) if self.is_for_device => fail!(
                Value,
                "Setup.OutputDevice is 'gpu', but the image's memory is the host's. Call run_on_device, or remove the field."
            ),
            Target::Device(_) if !self.is_for_device => {
                fail!(Value, "The image's memory is a GPU's, but Setup.OutputDevice is not 'gpu'. Set it so.")
            }
            Target::Host(image) if image.fits(shape) => Ok(()),
            Target::Device(array)
                if (array.class, array.is_complex) == shape.class.on_device() && array.count() == shape.count() =>
            {
                Ok(())
            }
            _ => fail!(Size, "The memory for the image does not match {shape:?}. Allocate it from the job's shape."),
        }
    }

    /// The memory that the host takes for the outputs, once the image is in its array. If that failed, it would be too
    /// late to keep the old session.
    fn return_bytes(&self, findings: &Findings, detailed: bool) -> usize {
        /// What a host keeps beside the values of one frame's surfaces.
        const STRUCT_BYTES: usize = 3072;
        let surfaces = findings.skulls.first().map_or(0, Skull::bytes) + STRUCT_BYTES;
        let images = findings.skulls.len().max(self.dims()[self.dims().len() - 1]);
        let frames = if matches!(self.plan.medium.paths, Paths::Refracted) { images } else { 0 };
        let planes = [&findings.power, &findings.b_mode, &findings.weights];
        let planes: usize = planes.map(|values| size_of_val(values.as_deref().unwrap_or(&[]))).iter().sum();
        let values: usize = findings.singular_values.iter().flatten().map(|values| size_of_val(&values[..])).sum();
        let info = if detailed { planes + 2 * values + frames * surfaces } else { frames * size_of::<Skull>() };
        // Octave copies a complex image a second time if its imaginary part is all zero.
        let image =
            self.shape.bytes() + if self.shape.class == ImageClass::Complex { 4 * self.shape.count() } else { 0 };
        if self.host_copies { image + 2 * info } else { info }
    }

    /// The image's size in the host: `[Nz, Nx, frames]`, or `[Nz, Nx, kept, frames]` where a frame gives several. A volume
    /// has `Ny` after `Nx`.
    pub fn dims(&self) -> Vec<usize> {
        let (kept, images) = (self.plan.kept(), self.shape.dims[2]);
        self.plan.scan.dims().into_iter().chain(kept).chain([images / kept.unwrap_or(1)]).collect()
    }
}

/// What was found in each frame, or in one for them all, for each of the `images`. `choice` may say which each has.
fn for_each_image<T: Default>(found: impl Iterator<Item = T>, choice: &[usize], images: usize) -> Vec<Arc<T>> {
    let mut found: Vec<Arc<T>> = found.map(Arc::new).collect();
    found.resize(found.len().max(images), found.first().cloned().unwrap_or_default());
    if choice.is_empty() { found } else { choice.iter().map(|&index| found[index].clone()).collect() }
}

/// All that a call gives besides its image.
#[derive(Debug)]
#[non_exhaustive]
pub struct Report {
    /// The image's size, as [`Job::dims`] gives it.
    pub dims: Vec<usize>,
    /// Where it ran, what it found and what it warns of.
    pub info: Info,
    /// Beside an image of times, the weight of each.
    pub weights: Option<Vec<f32>>,
    /// With flow, each block's mean envelope before the clutter filter.
    pub b_mode: Option<Vec<f32>>,
    /// With an SVD filter, the singular values that it found in each block, from the strongest.
    pub singular_values: Option<Vec<Vec<f64>>>,
}

/// What any call gives besides its image.
#[derive(Debug)]
pub struct Info {
    /// The GPU's name, or `None` on the CPU.
    pub gpu_name: Option<String>,
    /// Whether this call uploaded.
    pub uploaded: bool,
    /// All zero unless the call was timed.
    pub stage_times: StageTimes,
    /// In type 2, one for each frame, or for each Doppler image.
    pub surfaces: Option<Vec<Arc<Skull>>>,
    /// The power beside Doppler images.
    pub power: Option<Vec<f32>>,
    /// What the host should warn of, in order.
    pub warnings: Vec<Warning>,
}

/// The answer to `TUI_Main('status')`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Status {
    /// The ids of the sessions.
    pub sessions: Vec<u64>,
    /// Memory held on GPUs.
    pub device_bytes: usize,
    /// Memory held on the host, pinned or not.
    pub host_bytes: usize,
    /// Uploads that succeeded.
    pub uploads: u64,
    /// Buffers that the back ends have allocated.
    pub allocations: u64,
}

impl Gateway {
    /// A gateway that ignores the environment's switches.
    pub fn with_tuning(tuning: Tuning) -> Self {
        Self { tuning: Some(tuning), ..Self::default() }
    }

    /// A gateway for a host that may copy the outputs, as Octave does.
    #[cfg(feature = "mex")]
    pub(crate) fn in_host(host_copies: bool) -> Self {
        Self { host_copies, ..Self::default() }
    }

    /// The whole call in one step: the image of the ten inputs, its `[Nz, Nx, frames]`, and its `Info`.
    /// [`prepare`](Self::prepare) and [`run`](Self::run) do the same in memory that the caller owns.
    pub fn image(&mut self, inputs: &[Value; 10]) -> Result<(OwnedImage, [usize; 3], Info)> {
        let (image, Report { dims, info, .. }) = self.image_and_report(inputs)?;
        Ok((image, [dims[0], dims[1], dims[2..].iter().product()], info))
    }

    /// As [`image`](Self::image), with the whole report.
    pub fn image_and_report(&mut self, inputs: &[Value; 10]) -> Result<(OwnedImage, Report)> {
        self.image_of(&Command::image(inputs)?)
    }

    pub(crate) fn image_of(&mut self, call: &Call) -> Result<(OwnedImage, Report)> {
        let job = self.prepare(call)?;
        let mut image = OwnedImage::zeros(&job.shape).map_err(|error| self.explain(error, &job))?;
        let report = self.run_and_report(call, job, image.memory(), true)?;
        Ok((image, report))
    }

    /// Checks a call, and changes nothing.
    pub fn prepare(&self, call: &Call) -> Result<Job> {
        let mut warnings = Vec::new();
        let upload = self.uploads.get(&call.session).filter(|_| !call.upload);
        let plan = match upload {
            Some(upload) => upload.session.plan().clone(),
            None if call.upload => Arc::new(call.read_plan(&mut warnings).map_err(memory::with_mend)?),
            None => return self.no_session(call.session),
        };
        let (uploaded_surfaces, uploaded_fields) =
            upload.map(|upload| (upload.surfaces.clone(), upload.ensemble_fields.clone())).unwrap_or_default();
        let (ensemble_fields, ensemble) = call.read_ensemble(&plan, &uploaded_fields)?;
        if let Some(upload) = upload {
            let changed = ensemble.filter(|_| ensemble_fields != upload.last_fields);
            warnings.extend(changed.and_then(|ensemble| call.unused_by(&ensemble)));
            warnings.extend(upload.snapshot.as_ref().and_then(|snapshot| call.ignored_geometry(snapshot)));
        }
        let frames = call.read_frames(&plan)?;
        ensemble.map_or(Ok(()), |ensemble| check_ensemble(&ensemble, plan.product, frames.count))?;
        let surfaces = call
            .read_surfaces(&plan.probe, &plan.medium, plan.is_volume())
            .map_err(memory::with_mend)?
            .map_or(uploaded_surfaces, Arc::from);
        let blocks = ensemble.map(|ensemble| ensemble.blocks(frames.count).count_for(plan.product));
        if surfaces.len() > 1 && surfaces.len() != frames.count && Some(surfaces.len()) != blocks {
            fail!(
                Size,
                "Setup.Surfaces has {} structs for {} frames; expected one, or one for each frame or block. Pass the matching ones.",
                surfaces.len(),
                frames.count
            );
        }
        if plan.needs_surfaces && surfaces.is_empty() {
            fail!(
                MissingField,
                "Surfaces is absent, and times through a bone need it where there is no frame to search. Pass Info.Surfaces."
            );
        }
        let is_for_device = call.read_output_device()?.unwrap_or(upload.is_some_and(|upload| upload.is_for_device));
        if is_for_device && plan.placement.processor == Processor::Cpu {
            fail!(
                Value,
                "Setup.OutputDevice is 'gpu', but Setup.Backend is 'cpu', which makes the image on the host. Remove one."
            );
        }
        let shape = ImageShape::of(&plan, &frames, ensemble.as_ref());
        let job = Job {
            frames: frames.count,
            host_copies: self.host_copies,
            is_for_device,
            shape,
            plan,
            surfaces,
            ensemble_fields,
            ensemble,
            warnings,
        };
        if is_for_device {
            return Ok(job);
        }
        let bytes = shape.bytes().saturating_mul(if self.host_copies { 2 } else { 1 });
        let what = if self.host_copies { "the image and the host's copy of it" } else { "the image" };
        memory::expect_room(what, bytes).map_err(|error| self.explain(error, &job))?;
        Ok(job)
    }

    /// Names what is large, if the memory has run out.
    fn explain(&self, error: Error, job: &Job) -> Error {
        let Status { device_bytes, host_bytes, .. } = self.status();
        session::explain(error, &job.plan, &job.shape, job.ensemble.as_ref(), job.frames, device_bytes.max(host_bytes))
    }

    /// Makes the image of a prepared call. An upload replaces its session only if that succeeds.
    pub fn run(&mut self, call: &Call, job: Job, image: Image, timed: bool) -> Result<Info> {
        Ok(self.run_and_report(call, job, image, timed)?.info)
    }

    /// As [`run`](Self::run), with the whole report. Unless it is `detailed`, that has no stage times, weights or `b_mode`.
    pub fn run_and_report(&mut self, call: &Call, job: Job, image: Image, detailed: bool) -> Result<Report> {
        self.try_run(call, &job, Target::Host(image), detailed).map_err(|error| self.explain(error, &job))
    }

    /// As [`run_and_report`](Self::run_and_report), for a job that [is for the device](Job::is_for_device). `image` must be
    /// on the session's GPU, with the class and count of the job's shape. Unless the report is `detailed`, an image of
    /// power is not in it too.
    pub fn run_on_device(&mut self, call: &Call, job: Job, image: &mut DeviceArray, detailed: bool) -> Result<Report> {
        self.try_run(call, &job, Target::Device(image), detailed).map_err(|error| self.explain(error, &job))
    }

    fn try_run(&mut self, call: &Call, job: &Job, mut image: Target, detailed: bool) -> Result<Report> {
        let (dims, Job { shape, plan, surfaces, .. }, mut warnings) = (job.dims(), job, job.warnings.clone());
        job.check_target(&image)?;
        if let Target::Host(image) = &mut image
            && shape.bytes() >= memory::LARGE_BYTES
        {
            image.occupy();
        }
        let frames = call.read_frames(plan)?;
        if frames.resident.zip(image.resident()).is_some_and(|(frames, image)| frames.overlaps(image)) {
            fail!(Value, "The image's memory overlaps RfData on the GPU; expected two arrays. Give it its own.");
        }
        let mut fresh = if call.upload {
            let arrays = [("The image", image.resident()), ("RfData", frames.resident)];
            let place = arrays.into_iter().find_map(|(name, array)| Some(Place::of(name, array?))).transpose()?;
            Some(Upload {
                session: Session::new(plan.clone(), self.resources()?, place.map(|place| place.ordinal))?,
                snapshot: Some(call.snapshot()),
                surfaces: surfaces.clone(),
                ensemble_fields: job.ensemble_fields.clone(),
                last_fields: job.ensemble_fields.clone(),
                is_for_device: job.is_for_device,
            })
        } else {
            None
        };
        let current = self.uploads.get_mut(&call.session).filter(|upload| Arc::ptr_eq(upload.session.plan(), plan));
        let Some(upload) = fresh.as_mut().or(current) else { return self.no_session(call.session) };
        let geometry_ignored = warnings.iter().any(|warning| warning.id == "TUI:geometryIgnored");
        let request = Request { frames: &frames, supplied: surfaces, ensemble: job.ensemble.as_ref(), detailed };
        let findings = upload.session.run(request, &mut image, &mut warnings)?;
        let what = if detailed { "the outputs, with Info for each frame" } else { "the outputs" };
        memory::expect_room(what, job.return_bytes(&findings, detailed))?;
        if geometry_ignored {
            upload.snapshot = None;
        }
        upload.last_fields = job.ensemble_fields.clone();

        let gpu_name = upload.session.gpu_name().map(String::from);
        if let Some(upload) = fresh {
            self.uploads.insert(call.session, upload);
            self.upload_count += 1;
        }
        let (images, is_layered) = (dims[dims.len() - 1], matches!(plan.medium.paths, Paths::Refracted));
        let choice = &findings.skull_of_image;
        let surfaces = is_layered.then(|| for_each_image(findings.skulls.into_iter(), choice, images));
        let Findings { times: stage_times, power, weights, b_mode, singular_values, .. } = findings;
        Ok(Report {
            dims,
            info: Info { gpu_name, uploaded: call.upload, stage_times, surfaces, power, warnings },
            weights,
            b_mode,
            singular_values,
        })
    }

    /// The columns of the table that `TUI_Main('localize', ...)` or `TUI_Main('track', ...)` returns, or `None` for any
    /// other call. They concern no session.
    pub fn microscopy(&mut self, inputs: &[Value]) -> Result<Option<Vec<Vec<f64>>>> {
        let mut columns = || match Microscopy::read(inputs)? {
            None => Ok(None),
            Some(Microscopy::Localize(movie, threshold)) => {
                self.resources()?.workers.pool().install(|| ulm::localize(&movie, threshold)).map(Some)
            }
            Some(Microscopy::Track(points, rules)) => {
                let firsts = ulm::track(&points, rules)?.into_iter().map(|first| first as f64 + 1.0);
                Ok(Some(vec![memory::collected("tracks", firsts)?]))
            }
        };
        columns().map_err(memory::with_mend)
    }

    /// What is held, and what has been done.
    pub fn status(&self) -> Status {
        let footprints = || self.uploads.values().map(|upload| upload.session.footprint());
        Status {
            sessions: self.uploads.keys().copied().collect(),
            device_bytes: footprints().map(|footprint| footprint.device_bytes).sum(),
            host_bytes: footprints().map(|footprint| footprint.host_bytes).sum(),
            uploads: self.upload_count,
            allocations: self.allocations.load(Ordering::Relaxed),
        }
    }

    /// Frees one session, or all of them. A session that is not there is no error.
    pub fn release(&mut self, session: Option<u64>) {
        self.uploads.retain(|&id, _| session.is_some_and(|released| released != id));
    }

    fn resources(&mut self) -> Result<Resources> {
        let tuning = self.tuning.unwrap_or_else(Tuning::from_environment);
        let workers =
            match self.workers.upgrade().filter(|workers| workers.pool().current_num_threads() == tuning.threads) {
                Some(workers) => workers,
                None => Arc::new(Workers::start(tuning.threads)?),
            };
        self.workers = Arc::downgrade(&workers);
        Ok(Resources { tuning, workers, allocations: self.allocations.clone() })
    }

    fn no_session<T>(&self, id: u64) -> Result<T> {
        let ids: Vec<String> = self.uploads.keys().take(20).map(u64::to_string).collect();
        let live = if ids.is_empty() { "none".into() } else { ids.join(", ") };
        fail!(
            NoSession,
            "Nothing is uploaded for SessionId {id} (sessions: {live}). Call with TransferDataToDevice = 1 first, and again after clear, 'release' or a fork."
        )
    }
}
