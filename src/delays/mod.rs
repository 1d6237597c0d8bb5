//! Travel times: the layers that rays pass, the transmitted wavefronts, and first arrivals through a map of speeds.
//!
//! What differs between a plane and a volume lies behind [`Geometry`].

pub mod array;
mod beam;
pub mod directions;
pub mod firing;
mod geometry;
pub mod layers;
pub mod placing;
mod plane;
pub mod sites;
pub mod speed_map;
mod stack;
pub mod units;
mod volume;

pub use geometry::Geometry;
pub use stack::Origin;

use crate::model::Plan;

/// The geometry that a plan is imaged in.
pub fn geometry_of(plan: &Plan) -> &'static dyn Geometry {
    if plan.is_volume() { &volume::InVolume } else { &plane::InPlane }
}
