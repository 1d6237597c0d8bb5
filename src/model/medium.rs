//! The layers under the array: lens, skin, bone and brain.

use super::Polyline;

/// What the sound travels through. Type 1 has neither lens nor bone.
#[derive(Clone, Debug)]
pub struct Medium {
    /// The speed under the lens, in skin or water.
    pub water_speed_m_s: f64,
    /// The layer between the elements and the skin.
    pub lens: Option<Lens>,
    /// The plate or half-space under the skin.
    pub bone: Option<Bone>,
}

/// The probe's lens.
#[derive(Clone, Debug)]
pub struct Lens {
    /// Its sound speed.
    pub speed_m_s: f64,
    /// Its surface.
    pub surface: Polyline,
    /// For each element, how much later than the straight ray `LensArrivalTime` arrives along the surface.
    /// Empty when the times are computed.
    pub lateness_s: Vec<Polyline>,
}

/// The shape that is fitted to a traced surface.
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
    /// The speed in the bone.
    pub speed_m_s: f64,
    /// The speed under it.
    pub brain_speed_m_s: f64,
    /// The depths searched for the outer surface.
    pub outer_range_m: [f64; 2],
    /// The thicknesses searched for the inner surface.
    pub thickness_range_m: [f64; 2],
    /// The greatest depth of the inner surface; may be infinite.
    pub deepest_m: f64,
    /// The thickness to assume when the inner surface is not found.
    pub assumed_thickness_m: Option<f64>,
    /// The shape to fit.
    pub model: SurfaceModel,
}

/// The surfaces of one frame, found or supplied.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Surfaces {
    /// Strictly increasing.
    pub x_m: Vec<f64>,
    /// The depths of each surface, outer first; NaN where it was not found.
    pub z_m: Vec<Vec<f64>>,
    /// For each surface, from 0 to 1.
    pub confidence: Vec<f64>,
}

impl Surfaces {
    /// Whether each surface is there.
    pub fn found(&self) -> impl Iterator<Item = bool> {
        self.z_m.iter().map(|depths| depths.iter().any(|depth| !depth.is_nan()))
    }
}
