//! A plan on its back end, and what it has warned of.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::pipeline::Pipeline;
use super::run::{Findings, Request};
use crate::backend::cpu::Cpu;
use crate::backend::cuda::{self, Gpu, HostCopy, Place};
use crate::backend::{Backend, Footprint, Resources, Scene};
use crate::beamform::output::Target;
use crate::error::{Index, Result, Warning, fail};
use crate::model::{DeviceArray, Frames, Plan, Processor, Signal};
use crate::skull::quality::verdict::Verdict;

/// `TUI:noGpu` warns once in a process, however often the module is cleared.
static WARNED_OF_CPU: AtomicBool = AtomicBool::new(false);

pub struct Upload {
    plan: Arc<Plan>,
    resources: Resources,
    /// The GPU's ordinal, or `None` for the CPU.
    device: Option<usize>,
    /// Why `'auto'` took the CPU, until that has been said.
    no_gpu: Option<String>,
    /// One for each kind of signal seen: RF and IQ need different filters, and so different tables.
    pipelines: Vec<Pipeline>,
    /// Whether the device was reset, and the user has yet to hear of it.
    was_reset: bool,
    verdict: Verdict,
}

impl Upload {
    /// Picks the back end: by default, the GPU that `holds` the call's arrays. The geometry goes up with the first frame.
    pub fn new(plan: Arc<Plan>, resources: Resources, holds: Option<usize>) -> Result<Self> {
        let placement = plan.placement;
        let choice =
            (placement.processor != Processor::Cpu).then(|| cuda::choose(placement.device, holds)).transpose()?;
        let (device, no_gpu) = match choice {
            None => (None, None),
            Some(cuda::Choice::Device(ordinal)) => (Some(ordinal), None),
            Some(cuda::Choice::NoneUsable(reason)) if placement.processor == Processor::Auto => (None, Some(reason)),
            Some(cuda::Choice::NoneUsable(reason)) => {
                fail!(Gpu, "`backend` is 'gpu', but {reason}, or set `backend` to 'cpu'.")
            }
        };
        Ok(Self {
            plan,
            resources,
            device,
            no_gpu,
            pipelines: Vec::new(),
            was_reset: false,
            verdict: Verdict::default(),
        })
    }

    /// The GPU's name, or `None` on the CPU.
    pub fn gpu_name(&self) -> Option<&str> {
        self.pipelines.first()?.gpu_name()
    }

    pub fn footprint(&self) -> Footprint {
        let geometry = Footprint { device_bytes: 0, host_bytes: self.plan.bytes() };
        self.pipelines.iter().map(Pipeline::footprint).fold(geometry, |sum, part| Footprint {
            device_bytes: sum.device_bytes + part.device_bytes,
            host_bytes: sum.host_bytes + part.host_bytes,
        })
    }

    /// Images the frames of one call.
    pub fn run(&mut self, request: Request, image: &mut Target, warnings: &mut Vec<Warning>) -> Result<Findings> {
        if let Some(array) = request.frames.resident
            && !self.reads_in_place(array)?
        {
            let copy = HostCopy::of(array)?;
            return self.run(Request { frames: &copy.frames(request.frames), ..request }, image, warnings);
        }
        image.resident().map_or(Ok(()), |array| self.expect_to_reach(array))?;
        let signal = self.signal_of(request.frames);
        if self.pipelines.first().map_or(Ok(false), Pipeline::is_lost)? {
            self.pipelines.clear();
            self.was_reset = true;
        }
        // Programs upload with one blank frame before they have any echoes.
        let is_trial = request.frames.count == 1 && self.pipelines.is_empty() && !self.was_reset;
        // The search's tables are made by the first call that needs them.
        let searches = self.plan.medium.bone.is_some() && request.supplied.is_empty();
        let serves = |pipeline: &&mut Pipeline| pipeline.signal() == signal && (pipeline.searches() || !searches);
        let findings = match self.pipelines.iter_mut().find(serves) {
            Some(pipeline) => pipeline.run(request, image)?,
            None => {
                let backend = |scene| self.backend(scene, request.frames);
                let mut pipeline = Pipeline::new(&self.plan, signal, searches, self.resources.clone(), backend)?;
                let findings = pipeline.run(request, image)?;
                if !self.was_reset && self.pipelines.iter().all(|earlier| earlier.signal() != signal) {
                    warnings.extend(pipeline.check_record(image, &findings)?);
                    warnings.extend(pipeline.check_spectrum(request.frames)?);
                }
                self.pipelines.retain(|earlier| earlier.signal() != signal);
                self.pipelines.push(pipeline);
                findings
            }
        };
        self.warn_of_device(warnings);
        warnings.extend(findings.dropped.clone().filter(|_| !is_trial));
        self.verdict.warn(&self.plan, findings.skull_frames.iter().copied().zip(&findings.skulls), warnings);
        warnings.extend(findings.warnings.iter().cloned());
        if findings.saturated > 0 {
            let message = format!(
                "{} pixels are over 2147483647, the most that int32 holds. Set `output_type` to 'single'.",
                findings.saturated
            );
            warnings.push(Warning { id: "TUI:saturated", message });
        }
        Ok(findings)
    }

    /// Whether frames on a GPU can stay there. The host must see real ones that may be blank IQ.
    fn reads_in_place(&self, frames: &DeviceArray) -> Result<bool> {
        let place = Place::of("`rf`", frames)?;
        Ok(self.device == Some(place.ordinal) && place.is_shared()? && (frames.is_complex || !self.expects_iq()))
    }

    /// Refuses memory for the image that the back end cannot write.
    fn expect_to_reach(&self, image: &DeviceArray) -> Result<()> {
        const WANTED: &str = "`output_device` is 'gpu', but";
        let Some(own) = self.device else {
            let reason = self.no_gpu.as_deref().unwrap_or("no GPU was usable at its upload. Check `devices`");
            fail!(Gpu, "{WANTED} the session runs on the CPU, because {reason}, or remove `output_device`.");
        };
        let place = Place::of("The image", image)?;
        if own != place.ordinal {
            let [own, other] = [own, place.ordinal].map(Index);
            fail!(
                Gpu,
                "{WANTED} the session is on GPU {own}, and the image's memory on GPU {other}. Upload with `device` = {other}, or make GPU {own} the current one."
            );
        }
        if !place.is_shared()? {
            fail!(
                Gpu,
                "{WANTED} the image's memory belongs to a CUDA context of its own; expected the GPU's primary context. Allocate it there."
            );
        }
        Ok(())
    }

    fn expects_iq(&self) -> bool {
        let has = |signal| self.pipelines.iter().any(|pipeline| pipeline.signal() == signal);
        !has(Signal::Rf) && (has(Signal::Iq) || self.plan.sampling.band_hz(Signal::Rf).is_err())
    }

    /// A host may hand over all-zero IQ as real, so a blank frame takes whichever pipeline there is or can be.
    fn signal_of(&self, frames: &Frames) -> Signal {
        if frames.signal() == Signal::Rf && self.expects_iq() && frames.is_blank() {
            Signal::Iq
        } else {
            frames.signal()
        }
    }

    fn backend(&self, scene: Arc<Scene>, first_frames: &Frames) -> Result<Box<dyn Backend>> {
        let Some(ordinal) = self.device else { return Ok(Box::new(Cpu::new(scene, self.resources.clone())?)) };
        let gpu = Gpu::new(ordinal, scene, self.resources.clone())?;
        gpu.expect(first_frames)?;
        Ok(Box::new(gpu))
    }

    fn warn_of_device(&mut self, warnings: &mut Vec<Warning>) {
        if let Some(reason) = self.no_gpu.take().filter(|_| !WARNED_OF_CPU.swap(true, Ordering::Relaxed)) {
            let message = format!("Running on the CPU, because {reason}, or set `backend` to 'cpu' to silence this.");
            warnings.insert(0, Warning { id: "TUI:noGpu", message });
        }
        if std::mem::take(&mut self.was_reset) {
            let message =
                "The GPU was reset since the last call, so the session was uploaded again from the host's copy.".into();
            warnings.push(Warning { id: "TUI:deviceReset", message });
        }
    }
}
