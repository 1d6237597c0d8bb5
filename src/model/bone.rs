//! The bone as a plan describes it.

/// The shape that is fitted to a surface that is found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SurfaceModel {
    /// A smoothing spline.
    Spline,
    /// A parabola.
    Parabola,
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
    /// Whether to measure the delay that is left along the inner face.
    pub refine: bool,
    /// Whether the first frame of a call gives the surfaces of them all.
    pub searches_once: bool,
    /// The length over which supplied surfaces are smoothed.
    pub smoothing_m: f64,
}

impl Bone {
    /// A ray's speed is `1 + p (a[0] + p a[1])` times that across the bone, where `p` is the squared sine of its angle to
    /// the outer surface's normal.
    pub fn anisotropy(&self) -> [f64; 2] {
        // The manual's formula, with cos^2 = 1 - sin^2.
        let shape = self.anisotropy_shape;
        [2.0 - shape, shape - 1.0].map(|part| part * (self.along_m_s / self.speed_m_s - 1.0))
    }
}
