//! What the sound travels through: layers of lens, skin, bone and brain, or a map, or times that are given.

use std::sync::Arc;

use super::bone::Bone;
use super::numbers::Numbers;
use super::scan::Grid;
use super::unit::{Unit, check_axis, check_count};
use crate::error::Result;
use crate::numerics::{Curve, Polyline, between};
use crate::{limits, memory};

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
    /// From the speeds at a grid's points, `[column][row]`.
    pub fn new(grid: Grid, speeds_m_s: Numbers) -> Result<Self> {
        const NAME: &str = "sound_speed_map.speed";
        const SPEED: Unit = Unit {
            mend: "If it is in mm/us, multiply by 1e3; if it is in Hounsfield units, use `speed_from_ct()`.",
            ..Unit::SPEED
        };
        check_axis("sound_speed_map.x", &grid.x_m)?;
        check_axis("sound_speed_map.z", &grid.z_m)?;
        check_count(NAME, speeds_m_s.count(), grid.pixels(), "point of the map")?;
        limits::check(format_args!("values in `{NAME}`"), grid.pixels(), limits::PIXELS, "Crop it.")?;
        let mut slowness_s_m = memory::reserved("`sound_speed_map`", grid.pixels())?;
        for (index, speed_m_s) in speeds_m_s.iter().enumerate() {
            slowness_s_m.push(SPEED.check(format_args!("{NAME}[{index}]"), speed_m_s)?.recip() as f32);
        }
        Ok(Self { x_m: grid.x_m, z_m: grid.z_m, slowness_s_m })
    }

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
    /// Along the array's normals. If there is one, the plan's check lays the surface from it.
    pub thickness_m: Option<f64>,
    pub surface: Polyline,
    /// The setting that gave the surface, for messages.
    pub setting: &'static str,
    /// For each element, how much later than the straight ray its given time arrives along the surface.
    /// Empty when the times are computed.
    pub extra_delays_s: Vec<Polyline>,
}

impl Lens {
    pub fn of_thickness(thickness_m: f64, speed_m_s: f64) -> Self {
        Self { thickness_m: Some(thickness_m), ..Self::under("lens_thickness", Polyline::flat(0.0), speed_m_s) }
    }

    /// A lens that ends at a surface.
    pub fn under(setting: &'static str, surface: Polyline, speed_m_s: f64) -> Self {
        Self { speed_m_s, thickness_m: None, surface, setting, extra_delays_s: Vec::new() }
    }
}

impl Paths {
    /// Whether the times are known at the pixels alone.
    pub fn are_given(&self) -> bool {
        matches!(self, Self::Given(_) | Self::Mapped(_))
    }
}
