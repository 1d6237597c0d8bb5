//! The order of the stages, written once for both back ends.
//!
//! ```text
//! load -> [ skull -> reverberation -> refine ] -> delays -> sum -> [ motion -> clutter ] -> product
//! ```
//!
//! This file makes a plan ready and opens and closes each call. `run.rs` has the stages of every frame, and `blocks.rs`
//! those of flow.

use std::sync::Arc;

use super::run::{Findings, Prepared, Request, Run};
use super::{blocks, scene};
use crate::backend::{Backend, Footprint, Resources, Scene, Stage, StageTimes, ViewId};
use crate::beamform::output::{self, Target};
use crate::beamform::silence;
use crate::channel::{dropped, spectrum};
use crate::delays::layers::Layers;
use crate::delays::units::Units;
use crate::error::{Result, Warning};
use crate::model::{Frames, Plan, Pose, Product, Signal, Skull};
use crate::reverberation::Remover;
use crate::skull::aberration::Refiner;
use crate::skull::brain::Gauge;
use crate::skull::search::Search;
use crate::ulm::Sheet;

/// The back end between its `begin` and `end`. A failure or a panic ends it too.
struct Running<'a>(Option<&'a mut dyn Backend>);

impl Drop for Running<'_> {
    fn drop(&mut self) {
        if let Some(backend) = &mut self.0 {
            // The failure that brought us here is the one to report.
            let _ = backend.end();
        }
    }
}

fn while_running<T>(
    backend: &mut dyn Backend,
    timed: bool,
    work: impl FnOnce(&mut dyn Backend) -> Result<T>,
) -> Result<(T, StageTimes)> {
    let mut running = Running(Some(backend));
    let backend = running.0.as_deref_mut().expect("it was just set");
    backend.begin(timed)?;
    let result = work(backend)?;
    Ok((result, running.0.take().expect("it was just set").end()?))
}

fn is_zero(image: &Target, findings: &Findings) -> bool {
    if let Target::Host(image) = image { image.is_zero() } else { findings.is_zero }
}

/// A plan made ready for one kind of signal on one back end.
pub struct Pipeline {
    scene: Arc<Scene>,
    units: Units,
    search: Option<Search>,
    refiner: Option<Refiner>,
    remover: Option<Remover>,
    gauge: Option<Gauge>,
    sheet: Option<Sheet>,
    resources: Resources,
    backend: Box<dyn Backend>,
    /// The pose that the pixels of its table have followed.
    pixels: Option<Pose>,
}

impl Pipeline {
    /// Uploads the geometry, and makes every table that no frame changes.
    pub fn new(
        plan: &Arc<Plan>,
        signal: Signal,
        searches: bool,
        resources: Resources,
        make_backend: impl FnOnce(Arc<Scene>) -> Result<Box<dyn Backend>>,
    ) -> Result<Self> {
        let (units, refiner, remover) = (Units::of(plan), Refiner::of(plan, searches)?, Remover::of(plan)?);
        let sheet = (plan.product == Product::Bubbles).then(|| Sheet::of_scan(&plan.scan)).transpose()?;
        let search = if searches { Search::of(plan)? } else { None };
        let gauge =
            (search.is_some() || refiner.is_some() || remover.is_some()).then(|| Gauge::of(plan)).transpose()?;
        let scene = Arc::new(
            resources
                .workers
                .pool()
                .install(|| scene::build(plan, signal, &units, search.as_ref(), refiner.as_ref(), remover.as_ref()))?,
        );
        let mut backend = make_backend(scene.clone())?;
        while_running(&mut *backend, false, |backend| {
            let mut layers = Layers::above_bone(&scene, &units);
            let layering = layers.send(backend)?;
            if let Some(search) = &search {
                search.prepare(&layers, &layering, backend)?;
            } else if plan.medium.bone.is_none() && plan.product != Product::Times {
                backend.make_table(ViewId::Image, &layers.image_columns()?, &layering)?;
            }
            Ok(())
        })?;
        Ok(Self {
            scene,
            units,
            search,
            refiner,
            remover,
            gauge,
            sheet,
            resources,
            backend,
            pixels: Some(Pose::default()),
        })
    }

    pub fn signal(&self) -> Signal {
        self.scene.band.signal
    }

    pub fn searches(&self) -> bool {
        self.search.is_some()
    }

    pub fn gpu_name(&self) -> Option<&str> {
        self.backend.gpu_name()
    }

    pub fn footprint(&self) -> Footprint {
        let held = self.backend.footprint();
        Footprint { host_bytes: held.host_bytes + self.scene.bytes(), ..held }
    }

    pub fn is_lost(&self) -> Result<bool> {
        self.backend.is_lost()
    }

    pub fn run(&mut self, request: Request, image: &mut Target) -> Result<Findings> {
        let (scene, units, resources) = (&self.scene, &self.units, &self.resources);
        let (search, refiner, gauge) = (self.search.as_ref(), self.refiner.as_ref(), self.gauge.as_ref());
        let (remover, sheet) = (self.remover.as_ref(), self.sheet.as_ref());
        let prepared = Prepared { scene, units, search, refiner, remover, gauge, sheet, resources };
        let (findings, times) = while_running(&mut *self.backend, request.detailed, |backend| {
            let mut run = Run::new(prepared, backend, request, &mut self.pixels);
            let has_resident = request.frames.resident.or(image.resident()).is_some();
            if has_resident {
                run.backend.resident()?.open()?;
            }
            match request.ensemble {
                Some(ensemble) => blocks::make(&mut run, ensemble, image)?,
                None if scene.plan.product == Product::Times => run.times(image)?,
                None => run.frames(image)?,
            }
            run.report_motion()?;
            if has_resident {
                run.backend.mark(Stage::Download)?;
                let delivered = run.backend.resident()?.close(request.frames)?;
                if !delivered.is_finite {
                    return Err(output::overflow());
                }
                run.findings.saturated += delivered.saturated;
                run.findings.is_zero = delivered.is_zero;
            }
            Ok(run.findings)
        })?;
        let mut findings = Findings { times, ..findings };
        findings.skulls.iter_mut().for_each(Skull::lower_confidence);
        if request.ensemble.is_none() {
            findings.dropped = self.check_frames(request, image, &findings)?;
        }
        Ok(findings)
    }

    /// The warning for frames of zeros that were imaged one by one.
    fn check_frames(&mut self, request: Request, image: &Target, findings: &Findings) -> Result<Option<Warning>> {
        let could_be_blank = match self.scene.plan.product {
            // Times come from the frames only through a search.
            Product::Times => self.search.is_some() && request.supplied.is_empty(),
            // A lone frame of zeros has an image of zeros, so a loop over sound frames pays nothing.
            _ => request.frames.count > 1 || is_zero(image, findings),
        };
        if !could_be_blank {
            return Ok(None);
        }
        let recorded = while_running(&mut *self.backend, false, |backend| dropped::recorded(request.frames, backend))?;
        Ok(dropped::warning(&recorded.0, "Their images lack those echoes."))
    }

    /// The warning for the image that was just made, if none of its pixels is in the record.
    pub fn check_record(&mut self, image: &Target, findings: &Findings) -> Result<Option<Warning>> {
        if self.scene.plan.product == Product::Times || !is_zero(image, findings) {
            return Ok(None);
        }
        Ok(while_running(&mut *self.backend, false, |backend| silence::check_record(&self.scene, backend))?.0)
    }

    /// The warning for the frames that were just imaged, if their echoes are mostly outside the band.
    pub fn check_spectrum(&mut self, frames: &Frames) -> Result<Option<Warning>> {
        let plan = &self.scene.plan;
        Ok(while_running(&mut *self.backend, false, |backend| spectrum::check_spectrum(plan, frames, backend))?.0)
    }
}
