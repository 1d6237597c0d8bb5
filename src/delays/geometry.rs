//! All that the stages need to ask of a plane or a volume, so that none of them has to tell the two apart.

use super::stack::{Boundary, Origin, Stack};
use super::units::Units;
use crate::backend::{Column, Lattice, Node, Scene, Tiles, Volume, Wave};
use crate::error::Result;
use crate::model::{Grid, Plan};

/// The first four methods build a scene. The others serve each frame's layers.
pub trait Geometry: Sync {
    /// The nodes along x, for so many `levels` of surfaces. A search may image down to `searched_m`, and times must hold
    /// down to `brain_m`.
    fn lattice(
        &self,
        plan: &Plan,
        units: &Units,
        levels: usize,
        searched_m: Option<f64>,
        brain_m: Option<f64>,
    ) -> Result<Lattice>;

    /// The user's pixels. `ends` are the `[x, z]` of the array's first and last elements.
    fn image_tiles(&self, plan: &Plan, units: &Units, ends: [[f32; 2]; 2]) -> Result<Tiles>;

    /// The pixels of a `slice`, which a volume has at each of `y_m`. `z` gives a depth in the back ends' units.
    fn grid_tiles(&self, units: &Units, slice: &Grid, y_m: &[f64], z: &dyn Fn(f64) -> f64) -> Result<Tiles>;

    /// The part of a scene that only a volume has. It also gives a volume's `waves` their edges.
    fn volume(
        &self,
        plan: &Plan,
        units: &Units,
        levels: usize,
        wave_delays: &[f32],
        waves: &mut [Wave],
    ) -> Result<Option<Volume>>;

    /// The x and the y of the nodes at which surfaces are sampled.
    fn node_axes_m(&self, scene: &Scene, units: &Units) -> [Vec<f64>; 2];

    /// A boundary at those nodes.
    fn sample(&self, stack: &Stack, boundary: &Boundary) -> Vec<Node>;

    /// The depth that no surface rises above, where the medium has no line for the array's face.
    fn flat_face_m(&self, plan: &Plan, units: &Units) -> f64;

    /// A screen's delay at each node, in periods, from its seconds on a grid of x and y.
    fn sample_delay(&self, stack: &Stack, axes_m: [&[f64]; 2], delays_s: &[f64]) -> Vec<f32>;

    /// The layer in which a ray's angle gives its weight.
    fn weighting_layer(&self, plan: &Plan) -> u32;

    /// The rms of the ripple in a surface that is too fine for the rays to follow, in wavelengths.
    fn roughness(&self, scene: &Scene, nodes: &[Node]) -> f64;

    /// What the back end needs to know of a grid's columns.
    fn columns(&self, stack: &Stack, grid: &Grid, origin: Origin) -> Result<Vec<Column>>;

    /// The layer that an `[x, y, z]` lies in.
    fn layer_at(&self, stack: &Stack, place_m: [f64; 3]) -> usize;
}
