//! The frame that is measured, and the plans that look at it in other media than the user's.

use std::cell::Cell;
use std::sync::Arc;

use crate::backend::{Resources, SharedResources};
use crate::beamform::output::OwnedImage;
use crate::error::{Result, Warning, fail};
use crate::model::{
    Bone, ChannelData, Frames, Grid, Keep, Medium, Numbers, Paths, Placement, Plan, Processor, Product, Refine,
    RefineFrom, Sampling, Scan, Skull, Transmits,
};
use crate::session::{Info, Request, Session};

/// One frame of a head, with its acquisition and its layers.
pub struct Subject<'a> {
    /// The user's plan, with an envelope of one pixel as its image.
    pub plan: Plan,
    pub bone: Bone,
    pub frame: Frames<'a>,
    /// The user's own surfaces.
    pub supplied: Option<&'a Skull>,
    /// Whether the skulls that it finds have their brains measured.
    pub is_detailed: bool,
    /// Holding these keeps the same threads for all the sessions.
    pub resources: Resources,
    shared: SharedResources,
    /// The latest session on a GPU. It keeps the context and its kernels, which take longer to make than a search.
    on_gpu: Cell<Option<Session>>,
}

impl<'a> Subject<'a> {
    /// `plan` has been checked, and `frames` are on the host.
    pub fn new(plan: &Plan, frames: Frames<'a>, supplied: Option<&'a Skull>, shared: &SharedResources) -> Result<Self> {
        Self::in_medium(plan, plan.medium.clone(), frames, supplied, shared)
    }

    /// The same with other layers than the plan's.
    pub fn in_medium(
        plan: &Plan,
        medium: Medium,
        frames: Frames<'a>,
        supplied: Option<&'a Skull>,
        shared: &SharedResources,
    ) -> Result<Self> {
        let Some(bone) = medium.bone.clone() else {
            fail!(MissingField, "The plan corrects for no bone; expected one with a `.bone_sound_speed`.");
        };
        let plan = Plan {
            element_y_m: plan.element_y_m.clone(),
            transmits: plan.transmits.clone(),
            sequence: plan.sequence.clone(),
            layout: plan.layout.clone(),
            medium,
            placement: plan.placement,
            ..Plan::new(plan.probe.clone(), plan.sampling, one_point(plan.is_volume()), plan.medium.water_speed_m_s)
        };
        Ok(Self {
            plan,
            bone: Bone { refine_from: RefineFrom::Tissue, removes_reverberation: false, ..bone },
            frame: frames.first(),
            supplied,
            is_detailed: false,
            resources: shared.lend()?,
            shared: shared.clone(),
            on_gpu: Cell::new(None),
        })
    }

    /// One row of elements then measures in its own plane, wherever the user's pixels are.
    pub fn in_own_plane(mut self) -> Self {
        if !self.plan.is_matrix() {
            (self.plan.element_y_m, self.plan.scan) = (Vec::new(), one_point(false));
        }
        self
    }

    fn plan_with(&self, bone: Option<Bone>) -> Plan {
        Plan { medium: Medium { bone, ..self.plan.medium.clone() }, ..self.plan.clone() }
    }

    fn run(&self, plan: Arc<Plan>, frames: &Frames, supplied: Option<Skull>) -> Result<(OwnedImage, Info)> {
        let request = Request {
            frames,
            supplied: supplied.as_slice(),
            reference: None,
            ensemble: None,
            detailed: self.is_detailed,
        };
        let mut session = Session::of_checked(plan, self.shared.clone());
        let (image, report) = session.image_request(request)?;
        if report.info.gpu_name.is_some() {
            self.on_gpu.set(Some(session));
        }
        Ok((image, report.info))
    }

    /// The frame's surfaces in a bone, found or refined, and the warnings that are about the recording.
    pub fn surfaces(&self, bone: &Bone, supplied: Option<&Skull>) -> Result<(Skull, Vec<Warning>)> {
        // The skull's own doubts say the first two, and the third is of the one pixel.
        const TOLD_ELSEWHERE: [&str; 3] = ["TUI:surfaceNotFound", "TUI:doubtfulSurface", "TUI:outsideRecord"];
        let (_, mut info) = self.run(self.plan_with(Some(bone.clone())).into(), &self.frame, supplied.cloned())?;
        info.warnings.retain(|warning| !TOLD_ELSEWHERE.contains(&warning.id));
        let skull = info.surfaces.and_then(|mut frames| frames.pop()).expect("a bone has surfaces");
        Ok((Arc::unwrap_or_clone(skull), info.warnings))
    }

    /// The same for a caller that tells the skull's doubts itself. A clipped echo is one of those.
    pub fn judged_surfaces(&self, bone: &Bone, supplied: Option<&Skull>) -> Result<(Skull, Vec<Warning>)> {
        let (skull, mut warnings) = self.surfaces(bone, supplied)?;
        warnings.retain(|warning| warning.id != "TUI:clipped");
        Ok((skull, warnings))
    }

    /// Each receiver's real and imaginary values on a scan, as `[receiver][pixel]`, through a bone or with none.
    pub fn receivers(&self, scan: Scan, bone: Option<(Bone, &Skull)>) -> Result<[Vec<f32>; 2]> {
        let (bone, skull) = bone.unzip();
        let plan = Plan { scan, keep: Keep::Receivers, product: Product::Complex, ..self.plan_with(bone) };
        let supplied = skull.map(|skull| skull.clone().supplied(&plan, "surfaces")).transpose()?;
        let (OwnedImage::Complex(real, imaginary), _) = self.run(plan.into(), &self.frame, supplied)? else {
            unreachable!("the product is complex")
        };
        Ok([real, imaginary])
    }

    /// The one-way times to some points, as `[element][point]`: in the skin, or in a solid of these speeds under the
    /// outer one of some surfaces. The CPU finds them, and its rays are those of a GPU.
    pub fn times_s(&self, points_m: &[[f64; 3]], solid: Option<([f64; 2], &Skull)>) -> Result<Vec<f32>> {
        self.times_under(self.plan.medium.water_speed_m_s, points_m, solid)
    }

    /// The same in a skin of another speed.
    pub fn times_in_scalp_s(&self, points_m: &[[f64; 3]], speed_m_s: f64) -> Result<Vec<f32>> {
        self.times_under(speed_m_s, points_m, None)
    }

    fn times_under(
        &self,
        water_speed_m_s: f64,
        points_m: &[[f64; 3]],
        solid: Option<([f64; 2], &Skull)>,
    ) -> Result<Vec<f32>> {
        let (own, count) = (&self.plan, points_m.len());
        let [x_m, y_m, z_m] = [0, 1, 2].map(|axis| Vec::from_iter(points_m.iter().map(|point| point[axis])));
        let scan = if own.is_volume() {
            Scan::Voxels { shape: [count, 1, 1], x_m, y_m, z_m }
        } else {
            Scan::List { shape: [count, 1], x_m, z_m }
        };
        let bone = solid.map(|(speeds_m_s, _)| Bone {
            surfaces: 1,
            refine: Refine::Never,
            ..self.bone.with_speeds(speeds_m_s)
        });
        // Times need no echoes, so one element fires, and every one records two samples of silence.
        let sampling = Sampling { samples: 2, rate_hz: 4.0 * own.sampling.center_hz, start_s: 0.0, ..own.sampling };
        let plan = Arc::new(Plan {
            element_y_m: own.element_y_m.clone(),
            transmits: Transmits::Single(vec![0]),
            needs_surfaces: bone.is_some(),
            medium: Medium { water_speed_m_s, bone, paths: Paths::Refracted, ..own.medium.clone() },
            product: Product::Times,
            placement: Placement { processor: Processor::Cpu, device: None },
            ..Plan::new(own.probe.clone(), Sampling { bandwidth: 1.0, ..sampling }, scan, water_speed_m_s)
        });
        let silence = vec![0; 2 * own.probe.elements()];
        let dims = [silence.len(), 1];
        let frames = ChannelData::on_host(&dims, Numbers::Int16(&silence), None)?.frames(&plan)?;
        let outer = solid.map(|(_, skull)| Skull::new(skull.x_m.clone(), skull.y_m.clone(), skull.z_m[..1].into()));
        let (OwnedImage::Single(seconds), _) = self.run(plan.clone(), &frames, outer)? else {
            unreachable!("times are real")
        };
        Ok(seconds)
    }
}

fn one_point(is_volume: bool) -> Scan {
    let grid = Grid { x_m: vec![0.0], z_m: vec![0.0] };
    if is_volume { Scan::Volume { grid, y_m: vec![0.0] } } else { Scan::Grid(grid) }
}
