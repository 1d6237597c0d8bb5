//! What the sound travels through: layers of lens, skin, bone and brain, or a map, or times that are given.

use std::sync::Arc;

use super::bone::Bone;
use crate::numerics::{Curve, Polyline, between};

#[derive(Clone, Debug)]
pub struct Medium {
    /// The speed under the lens, in skin or water.
    pub water_speed_m_s: f64,
    pub paths: Paths,
    /// The line through the elements, which no surface rises above. It is `None` unless the paths are refracted and
    /// the array is curved.
    pub curved_face: Option<Curve>,
    /// The layer between the elements and the skin. Only refracted paths have one.
    pub lens: Option<Lens>,
    /// The plate or half-space under the skin. Only refracted paths have one.
    pub bone: Option<Bone>,
}

/// Where travel times come from.
#[derive(Clone, Debug)]
pub enum Paths {
    /// Straight rays at one speed: type 1.
    Straight,
    /// Least-time rays through the layers: type 2.
    Refracted,
    /// The user's own times.
    Given(Arc<GivenTimes>),
    /// First arrivals through a map.
    Mapped(SpeedMap),
}

/// One-way times that no back end works out, as `[element][pixel]`.
#[derive(Debug)]
pub struct GivenTimes {
    pub seconds: Vec<f32>,
    /// The share of its weight that each ray keeps; empty if all keep all of it.
    pub shares: Vec<f32>,
}

impl GivenTimes {
    pub fn bytes(&self) -> usize {
        size_of_val(&self.seconds[..]) + size_of_val(&self.shares[..])
    }
}

/// Sound speeds on a grid. Slowness is linear between its points, and its edge values go on outside it.
#[derive(Clone, Debug)]
pub struct SpeedMap {
    pub x_m: Vec<f64>,
    pub z_m: Vec<f64>,
    /// `[column][row]`.
    pub slowness_s_m: Vec<f32>,
}

impl SpeedMap {
    pub fn slowness_s_m(&self, [x_m, z_m]: [f64; 2]) -> f64 {
        let rows = between(&self.z_m, z_m);
        let down = |column: usize| {
            rows.iter()
                .map(|&(row, share)| share * f64::from(self.slowness_s_m[column * self.z_m.len() + row]))
                .sum::<f64>()
        };
        between(&self.x_m, x_m).iter().map(|&(column, share)| share * down(column)).sum()
    }
}

impl Medium {
    /// One speed everywhere.
    pub fn uniform(water_speed_m_s: f64) -> Self {
        Self { water_speed_m_s, paths: Paths::Straight, curved_face: None, lens: None, bone: None }
    }

    /// Whether the aberration that the bone's surfaces leave is measured.
    pub fn refines(&self) -> bool {
        self.bone.as_ref().is_some_and(|bone| bone.refine)
    }

    /// The depth of the array's face at `x_m`, and its slope. A flat array's is at `flat_m`.
    pub fn face_m(&self, flat_m: f64, x_m: f64) -> [f64; 2] {
        self.curved_face.as_ref().map_or([flat_m, 0.0], |face| face.at(x_m))
    }

    /// The depth at which the skin starts: under the lens, or else at the array's face.
    pub fn skin_m(&self, flat_m: f64, x_m: f64) -> f64 {
        self.lens.as_ref().map_or_else(|| self.face_m(flat_m, x_m)[0], |lens| lens.surface.at(x_m))
    }

    pub fn bytes(&self) -> usize {
        let lines = self.lens.iter().flat_map(|lens| &lens.extra_delays_s);
        let paths = match &self.paths {
            Paths::Straight | Paths::Refracted => 0,
            Paths::Given(times) => times.bytes(),
            Paths::Mapped(map) => size_of_val(&map.slowness_s_m[..]),
        };
        paths + lines.map(|line| 2 * size_of_val(&line.x[..])).sum::<usize>()
    }
}

/// The probe's lens.
#[derive(Clone, Debug)]
pub struct Lens {
    pub speed_m_s: f64,
    pub surface: Polyline,
    /// For each element, how much later than the straight ray `LensArrivalTime` arrives along the surface.
    /// Empty when the times are computed.
    pub extra_delays_s: Vec<Polyline>,
}
