//! A front end's sessions by their ids, and what a call for an image does to them.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::first_frame;
use super::input::Input;
use super::read::{self, EnsembleSettings};
use super::setting::Setting;
use super::settings::Settings;
use super::snapshot::Snapshot;
use super::task::Tasks;
use super::unused;
use crate::backend::{SharedResources, Tuning};
use crate::beamform::output::{ImageClass, ImageShape, Target};
use crate::error::{Error, Result, Warning, fail};
use crate::memory;
use crate::model::Value;
#[cfg(any(feature = "mex", feature = "python"))]
use crate::model::shape::Axes;
use crate::model::{ChannelData, DeviceArray, Ensemble, MotionReference, Plan, Skull};
use crate::session::{self, Info, Report, Request, Session};

/// What a call does about its session's upload.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Transfer {
    /// It makes a new one.
    Upload,
    /// It uses the one that is there, and warns of settings that differ from it.
    Reuse,
    /// Its settings are an imager's changes since the upload, which it uses unless another is [due](super::imager::prepare).
    ReuseUnlessDue,
}

/// A call for an image.
pub struct ImageCall<'a> {
    pub session: u64,
    pub transfer: Transfer,
    pub settings: Settings<'a>,
    pub rf: Value<'a>,
    /// Frames on a GPU, which take the place of `rf`.
    pub resident: Option<&'a DeviceArray>,
}

impl ImageCall<'_> {
    fn data(&self) -> Result<ChannelData<'_>> {
        self.resident.map_or_else(|| read::channel_data(&self.rf), ChannelData::on_device)
    }
}

pub fn session_id(input: &Input) -> Result<u64> {
    Ok(input.whole(0, 1 << 53, "a number that names the session")? as u64)
}

/// The settings that each call may bring. Where it leaves one out, that of the upload holds.
#[derive(Clone, Default)]
struct OfCall {
    surfaces: Arc<[Skull]>,
    reference: Option<Arc<MotionReference>>,
    ensemble: EnsembleSettings,
    is_for_device: bool,
}

impl OfCall {
    fn changed_by(&self, settings: &Settings, plan: &Plan) -> Result<Self> {
        let ensemble = self.ensemble.changed_by(settings, plan)?;
        let surfaces = match settings.get(Setting::Surfaces).filter(|_| plan.medium.bone.is_some()) {
            Some(input) => read::surfaces(&input, plan).map_err(memory::with_mend)?.into(),
            None if settings.decide(Setting::Surfaces) => Arc::default(),
            None => self.surfaces.clone(),
        };
        let reference = match settings.get(Setting::MotionReference).filter(|_| plan.patch_layout().is_some()) {
            Some(input) => Some(Arc::new(read::motion_reference(&input, plan).map_err(memory::with_mend)?)),
            None => self.reference.clone().filter(|_| !settings.decide(Setting::MotionReference)),
        };
        let chosen = settings.choice(Setting::OutputDevice, &[("cpu", false), ("gpu", true)])?;
        let is_for_device = chosen.unwrap_or(self.is_for_device && !settings.decide(Setting::OutputDevice));
        Ok(Self { surfaces, reference, ensemble, is_for_device })
    }
}

/// A session, with what it was uploaded from.
struct Entry {
    session: Session,
    /// Dropped once a call has been warned that it differs.
    snapshot: Option<Snapshot>,
    uploaded: OfCall,
    /// That of the last call. Settings with no effect are told when it changes.
    last_ensemble: EnsembleSettings,
    /// Whether its medium is yet to be checked against a frame.
    is_unchecked: bool,
}

/// A call that has passed every check, and waits for the memory of its image.
pub struct Job {
    /// The image to allocate.
    pub shape: ImageShape,
    plan: Arc<Plan>,
    own: OfCall,
    ensemble: Option<Ensemble>,
    warnings: Vec<Warning>,
    /// Whether one of those is of settings that differ from the upload.
    differs: bool,
    frames: usize,
}

impl Job {
    /// Whether the call asks for its image on the GPU.
    pub fn is_for_device(&self) -> bool {
        self.own.is_for_device
    }

    #[cfg(any(feature = "mex", feature = "python"))]
    pub(crate) fn axes(&self) -> Axes {
        Axes::of_pixels(self.plan.scan.dims().len() > 2)
    }

    pub(crate) fn plan(&self) -> &Plan {
        &self.plan
    }

    pub(crate) fn surfaces(&self) -> &[Skull] {
        &self.own.surfaces
    }

    pub(crate) fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// The image's size, as [`Report::dims`] gives it.
    pub fn dims(&self) -> Vec<usize> {
        session::dims_of(&self.plan, &self.shape)
    }
}

/// What the sessions hold, and what they have done.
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

/// Every session. Dropping it frees them all and ends their threads.
#[derive(Default)]
pub struct Sessions {
    entries: BTreeMap<u64, Entry>,
    shared: SharedResources,
    uploads: u64,
    /// Whether the host copies what it is handed, once the call has returned.
    host_copies: bool,
    pub tasks: Tasks,
}

impl Sessions {
    /// With no `tuning`, each upload reads the environment's switches.
    pub fn new(tuning: Option<Tuning>, host_copies: bool) -> Self {
        Self { shared: tuning.map(SharedResources::with_tuning).unwrap_or_default(), host_copies, ..Self::default() }
    }

    /// No sessions, on the same threads as these: for work that the user's sessions are not to see.
    pub fn aside(&self) -> Self {
        Self { shared: self.shared.clone(), ..Self::default() }
    }

    pub fn shared(&self) -> &SharedResources {
        &self.shared
    }

    pub fn plan_of(&self, session: u64) -> Option<&Plan> {
        self.entries.get(&session).map(|entry| &**entry.session.plan())
    }

    /// Checks a call, and changes nothing.
    pub fn prepare(&self, call: &ImageCall) -> Result<Job> {
        let (settings, mut warnings) = (&call.settings, Vec::new());
        let entry = self.entries.get(&call.session).filter(|_| call.transfer != Transfer::Upload);
        let (plan, uploaded) = match entry {
            Some(entry) => (entry.session.plan().clone(), &entry.uploaded),
            None if call.transfer == Transfer::Upload => (
                Arc::new(read::plan(settings, call.data(), &mut warnings).map_err(memory::with_mend)?),
                &OfCall::default(),
            ),
            None => return self.no_session(call.session),
        };
        let own = uploaded.changed_by(settings, &plan)?;
        let ensemble = own.ensemble.ensemble(plan.product)?;
        let mut differs = false;
        if let Some(entry) = entry {
            let is_given = |&setting: &Setting| call.transfer == Transfer::ReuseUnlessDue || settings.has(setting);
            let changed = ensemble.filter(|_| own.ensemble != entry.last_ensemble);
            warnings
                .extend(changed.and_then(|now| unused::in_ensemble(own.ensemble.optional().filter(is_given), &now)));
            let ignored = entry.snapshot.as_ref().and_then(|snapshot| snapshot.warning(settings));
            differs = ignored.is_some();
            warnings.extend(ignored);
        } else {
            // A host keeps the last warning, and any other says more than this one.
            warnings.splice(0..0, unused::on_upload(settings, &plan, ensemble.as_ref()));
            warnings.extend(settings.warnings_of_near_misses());
        }
        let frames = call.data()?.frames(&plan)?;
        let request = Request {
            frames: &frames,
            supplied: &own.surfaces,
            reference: own.reference.as_ref(),
            ensemble: ensemble.as_ref(),
            detailed: false,
        };
        let (shape, frames) = (session::shape_of(&plan, request)?, frames.count);
        let job = Job { shape, plan, own, ensemble, warnings, differs, frames };
        if job.is_for_device() {
            return session::expect_device(&job.plan).map(|()| job);
        }
        let bytes = shape.bytes().saturating_mul(if self.host_copies { 2 } else { 1 });
        let what = if self.host_copies { "the image and the host's copy of it" } else { "the image" };
        memory::expect_room(what, bytes).map_err(|error| self.explain(error, &job))?;
        Ok(job)
    }

    /// Names what is large, if the memory has run out.
    pub fn explain(&self, error: Error, job: &Job) -> Error {
        let Status { device_bytes, host_bytes, .. } = self.status();
        session::explain(error, &job.plan, &job.shape, job.ensemble.as_ref(), job.frames, device_bytes.max(host_bytes))
    }

    /// Makes the image of a prepared call. An upload replaces its session only if that succeeds. Unless the report is
    /// `detailed`, it leaves out what takes time to give.
    pub fn run(&mut self, call: &ImageCall, job: Job, image: Target, detailed: bool) -> Result<Report> {
        self.try_run(call, &job, image, detailed).map_err(|error| self.explain(error, &job))
    }

    fn try_run(&mut self, call: &ImageCall, job: &Job, image: Target, detailed: bool) -> Result<Report> {
        match (image.resident().is_some(), job.is_for_device()) {
            (false, true) => fail!(
                Value,
                "`output_device` is 'gpu', but the image's memory is the host's. Call run_on_device, or remove the field."
            ),
            (true, false) => {
                fail!(Value, "The image's memory is a GPU's, but `output_device` is not 'gpu'. Set it so.")
            }
            _ => {}
        }
        let mut fresh = (call.transfer == Transfer::Upload).then(|| Entry {
            session: Session::of_checked(job.plan.clone(), self.shared.clone()),
            snapshot: Some(Snapshot::of(&call.settings)),
            uploaded: job.own.clone(),
            last_ensemble: job.own.ensemble.clone(),
            is_unchecked: first_frame::is_due(&job.plan),
        });
        let current = self.entries.get_mut(&call.session).filter(|entry| Arc::ptr_eq(entry.session.plan(), &job.plan));
        let Some(entry) = fresh.as_mut().or(current) else { return self.no_session(call.session) };
        let frames = call.data()?.frames(&job.plan)?;
        let request = Request {
            frames: &frames,
            supplied: &job.own.surfaces,
            reference: job.own.reference.as_ref(),
            ensemble: job.ensemble.as_ref(),
            detailed,
        };
        let mut report = entry.session.run_checked(request, &job.shape, image)?;
        let checked = match entry.is_unchecked {
            true => first_frame::check(&job.plan, request, &report.info, &self.shared)?,
            false => None,
        };
        // If the host then failed to take the outputs, it would be too late to keep the old session.
        let what = if detailed { "the outputs, with `info` for each frame" } else { "the outputs" };
        memory::expect_room(what, output_bytes(&job.shape, detailed.then_some(&report.info), self.host_copies))?;
        entry.is_unchecked &= checked.is_none();
        report.info.warnings.extend(checked.into_iter().flatten());
        entry.snapshot.take_if(|_| job.differs);
        entry.last_ensemble = job.own.ensemble.clone();
        if let Some(entry) = fresh {
            self.entries.insert(call.session, entry);
            self.uploads += 1;
        }
        // That of a missing GPU stays first, as it says least about the image.
        let own = &mut report.info.warnings;
        let place = own.iter().take_while(|warning| warning.id == "TUI:noGpu").count();
        own.splice(place..place, job.warnings.iter().cloned());
        Ok(report)
    }

    pub fn status(&self) -> Status {
        let footprints = || self.entries.values().map(|entry| entry.session.footprint());
        Status {
            sessions: self.entries.keys().copied().collect(),
            device_bytes: footprints().map(|footprint| footprint.device_bytes).sum(),
            host_bytes: footprints().map(|footprint| footprint.host_bytes).sum(),
            uploads: self.uploads,
            allocations: self.shared.allocations(),
        }
    }

    /// Frees one session, or all of them. A session that is not there is no error.
    pub fn release(&mut self, session: Option<u64>) {
        self.entries.retain(|&id, _| session.is_some_and(|released| released != id));
    }

    fn no_session<T>(&self, id: u64) -> Result<T> {
        let ids: Vec<String> = self.entries.keys().take(20).map(u64::to_string).collect();
        let live = if ids.is_empty() { "none".into() } else { ids.join(", ") };
        fail!(
            NoSession,
            "Nothing is uploaded for `.session_id` {id} (sessions: {live}). Call with `upload` first, and again after clear, 'release' or a fork."
        )
    }
}

/// The memory that a host takes for a call's outputs, once the image is in its array.
fn output_bytes(shape: &ImageShape, info: Option<&Info>, host_copies: bool) -> usize {
    /// What a host keeps beside the values of one frame's surfaces and quality.
    const STRUCT_BYTES: usize = 4608;
    let info = info.map_or(0, |info| {
        let planes = [&info.power, &info.b_mode, &info.weights, &info.flow_angles]
            .into_iter()
            .flatten()
            .map(|all| size_of_val(&all[..]));
        let values = info.singular_values.iter().flatten().map(|values| 2 * size_of_val(&values[..]));
        let surfaces = info.surfaces.iter().flatten().map(|skull| skull.bytes() + STRUCT_BYTES);
        let bubbles = info.bubbles.as_ref().map(|found| size_of_val(&found[..]));
        planes
            .chain(values)
            .chain(surfaces)
            .chain(bubbles)
            .chain(info.motion.as_ref().map(|poses| 2 * size_of_val(&poses[..])))
            .sum()
    });
    // A host that copies does so a second time for a complex image whose imaginary part is all zero.
    let image = shape.bytes() + if shape.class == ImageClass::Complex { 4 * shape.count() } else { 0 };
    if host_copies { image + 2 * info } else { info }
}
