//! The bone as a plan describes it.

use super::unit::Unit;
use crate::error::{G, Result, fail};

/// Past this ratio of its speeds, a wavefront in the bone may fold.
pub const MOST_ANISOTROPY: f64 = 1.5;

/// The shape that is fitted to a surface that is found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SurfaceModel {
    /// A smoothing spline.
    Spline,
    /// A parabola.
    Parabola,
}

/// When the aberration that the surfaces leave is measured and corrected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refine {
    /// In no frame.
    Never,
    /// Where a search leaves the inner surface missing or in doubt, in whole or in part.
    Auto,
    /// In every frame, and under supplied surfaces that have no delay.
    Always,
}

/// The echoes from which that aberration is measured.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RefineFrom {
    /// Flow for a product of flow, unless it is too weak, and otherwise tissue.
    Auto,
    /// Those of the frame that was searched.
    Tissue,
    /// What the clutter filter leaves of a block: blood or bubbles.
    Flow,
}

/// The bone, and where to look for it.
#[derive(Clone, Debug)]
pub struct Bone {
    /// 2 for a plate, 1 for a half-space.
    pub surfaces: usize,
    /// The speed in the bone, across it.
    pub speed_m_s: f64,
    /// The speed along it.
    pub along_m_s: f64,
    /// How the speed goes from the one to the other: see [`anisotropy`](Self::anisotropy).
    pub anisotropy_shape: f64,
    /// The speed under it.
    pub brain_speed_m_s: f64,
    /// The depths to search for the outer surface, unless they are the default ones.
    pub outer_range_m: Option<[f64; 2]>,
    /// The greatest depth of the outer surface, which also takes the place of the default's.
    pub deepest_outer_m: Option<f64>,
    /// The thicknesses to search for the inner surface, unless they are the default ones.
    pub thickness_range_m: Option<[f64; 2]>,
    /// The greatest depth of the inner surface; may be infinite.
    pub deepest_m: f64,
    /// The thickness to assume when the inner surface is not found.
    pub assumed_thickness_m: Option<f64>,
    /// The shape to fit.
    pub model: SurfaceModel,
    pub refine: Refine,
    pub refine_from: RefineFrom,
    /// Whether the echoes that bounced between it, the scalp and the probe are predicted and subtracted.
    pub removes_reverberation: bool,
    /// Whether the first frame of a call gives the surfaces of them all.
    pub searches_once: bool,
    /// The length over which supplied surfaces are smoothed.
    pub smoothing_m: f64,
}

impl Bone {
    /// A plate of one speed, which is searched for in the default ranges.
    pub fn new(speed_m_s: f64, brain_speed_m_s: f64) -> Self {
        Self {
            surfaces: 2,
            speed_m_s,
            along_m_s: speed_m_s,
            anisotropy_shape: 1.4,
            brain_speed_m_s,
            outer_range_m: None,
            deepest_outer_m: None,
            thickness_range_m: None,
            deepest_m: f64::INFINITY,
            assumed_thickness_m: None,
            model: SurfaceModel::Spline,
            refine: Refine::Auto,
            refine_from: RefineFrom::Auto,
            removes_reverberation: false,
            searches_once: false,
            smoothing_m: 0.0,
        }
    }

    /// The speeds across the bone and along it.
    pub fn speeds_m_s(&self) -> [f64; 2] {
        [self.speed_m_s, self.along_m_s]
    }

    pub fn with_speeds(&self, [speed_m_s, along_m_s]: [f64; 2]) -> Self {
        Self { speed_m_s, along_m_s, ..self.clone() }
    }

    /// Whether a skull of it can be refined, which is one that is searched for or else one that is supplied.
    pub(crate) fn may_refine(&self, is_searched: bool) -> bool {
        self.refine == Refine::Always || self.refine == Refine::Auto && is_searched && self.surfaces == 2
    }

    /// Checks it. An assumed thickness of 0 becomes none.
    pub fn settle(&mut self) -> Result<()> {
        const SHAPE: Unit = Unit { least: 0.0, most: 3.0, name: "(no unit)", mend: "Cortical bone has about 1.4." };
        let [across, along] = self.speeds_m_s();
        if across == along {
            Unit::SPEED.check("bone_sound_speed", across)?;
        }
        Unit::SPEED.check_each("bone_sound_speed", &[across, along])?;
        if !(1.0 / MOST_ANISOTROPY..=MOST_ANISOTROPY).contains(&(along / across)) {
            fail!(
                Value,
                "`bone_sound_speed` is [{} {}]; expected speeds [across along] within a factor of {MOST_ANISOTROPY}. Give both in m/s.",
                G(across),
                G(along)
            );
        }
        check_range("outer_depth_range", self.outer_range_m, &Unit::POSITION)?;
        check_range("bone_thickness_range", self.thickness_range_m, &Unit::THICKNESS)?;
        Unit::SPEED.check("brain_sound_speed", self.brain_speed_m_s)?;
        let thickness_m = Unit::THICKNESS.check("bone_thickness", self.assumed_thickness_m.unwrap_or(0.0))?;
        self.assumed_thickness_m = (thickness_m > 0.0).then_some(thickness_m);
        SHAPE.check("bone_anisotropy_shape", self.anisotropy_shape)?;
        Unit::THICKNESS.check("surface_smoothing", self.smoothing_m).map(drop)
    }

    /// A ray's speed is `1 + p (a[0] + p a[1])` times that across the bone, where `p` is the squared sine of its angle to
    /// the outer surface's normal.
    pub fn anisotropy(&self) -> [f64; 2] {
        // The manual's formula, with cos^2 = 1 - sin^2.
        let shape = self.anisotropy_shape;
        [2.0 - shape, shape - 1.0].map(|part| part * (self.along_m_s / self.speed_m_s - 1.0))
    }
}

fn check_range(name: &str, range: Option<[f64; 2]>, unit: &Unit) -> Result<()> {
    let Some([least, most]) = range else { return Ok(()) };
    unit.check_each(name, &[least, most])?;
    if least >= most {
        fail!(
            Value,
            "`{name}` is [{} {}]; expected [min max] with min below max. Swap or widen it.",
            G(least),
            G(most)
        );
    }
    Ok(())
}
