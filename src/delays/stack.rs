//! The surfaces of one frame from the top down, and the nodes at which the back end gets them.

use super::units::Units;
use crate::backend::{NODE_SPACING, Node, Scene};
use crate::numerics::{Polyline, Sheet};

/// A wild spline through supplied points is held to these, in wavelengths, so that every time stays finite.
const DEEPEST: f64 = 1e6;
const STEEPEST: f64 = 100.0;

pub enum Boundary<'a> {
    Lens(&'a Polyline),
    Bone(Sheet),
}

/// What a grid's depths count from.
#[derive(Clone, Copy)]
pub enum Origin {
    Fixed,
    LastSurface,
    Depth(f64),
    /// A depth at x = 0, and its slope.
    Slope(f64, f64),
}

pub struct Stack<'a> {
    pub scene: &'a Scene,
    pub units: &'a Units,
    /// The x and the y of the nodes. A volume's are its knots, and have no slope.
    pub axes_m: [Vec<f64>; 2],
    pub boundaries: Vec<Boundary<'a>>,
    /// Those of each boundary.
    pub nodes: Vec<Vec<Node>>,
}

impl Stack<'_> {
    /// A boundary's depth and slope, where it is the same at every y.
    #[inline]
    pub fn depth(&self, boundary: &Boundary, x_m: f64) -> [f64; 2] {
        match boundary {
            Boundary::Lens(line) => line.with_slope(x_m, f64::from(NODE_SPACING) * self.units.wavelength_m),
            Boundary::Bone(sheet) => sheet.profile().at(x_m),
        }
    }

    #[inline]
    pub fn node(&self, [z_m, slope]: [f64; 2]) -> Node {
        Node { z: self.units.z(z_m).clamp(-DEEPEST, DEEPEST) as f32, slope: slope.clamp(-STEEPEST, STEEPEST) as f32 }
    }

    /// The nodes of a surface whose depth and slope depend on x alone.
    pub fn along_x(&self, depth: impl Fn(f64) -> [f64; 2]) -> Vec<Node> {
        let [x_m, y_m] = &self.axes_m;
        Vec::from_iter(x_m.iter().map(|&x_m| self.node(depth(x_m)))).repeat(y_m.len().max(1))
    }

    /// The periods at each node, from its seconds.
    pub fn periods(&self, delays_s: impl IntoIterator<Item = f64>) -> Vec<f32> {
        delays_s.into_iter().map(|delay_s| (delay_s * self.scene.plan.sampling.center_hz) as f32).collect()
    }
}
