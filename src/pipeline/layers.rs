//! The layers of one frame, and their way to the back end.

use super::scene::{LEAST_REACH, Units};
use crate::backend::{Backend, Column, LEVELS, NODE_SPACING, Node, Scene, Strata, ViewId};
use crate::model::{Bone, Curve, Grid, Polyline, Result};

/// A pixel this close under a surface is on it, and so in the layer above: `MediumZ` may have been single.
const ON_SURFACE_M: f64 = 1e-8;
/// A wild spline through supplied points is held to these, in wavelengths, so that every time stays finite.
const DEEPEST: f64 = 1e6;
const STEEPEST: f64 = 100.0;

enum Boundary<'a> {
    Lens(&'a Polyline),
    Bone(Curve),
}

/// Surfaces from the top, and the speeds between them.
pub struct Layers<'a> {
    scene: &'a Scene,
    units: &'a Units,
    boundaries: Vec<Boundary<'a>>,
    speeds_m_s: Vec<f64>,
    /// The nodes of each boundary.
    nodes: Vec<Vec<Node>>,
}

impl<'a> Layers<'a> {
    /// The lens, if there is one, and skin all the way down.
    pub fn above_bone(scene: &'a Scene, units: &'a Units) -> Self {
        let medium = &scene.plan.medium;
        let top_m_s = medium.lens.as_ref().map_or(medium.water_speed_m_s, |lens| lens.speed_m_s);
        let mut layers = Self { scene, units, boundaries: Vec::new(), speeds_m_s: vec![top_m_s], nodes: Vec::new() };
        if let Some(lens) = &medium.lens {
            layers.add(Boundary::Lens(&lens.surface), medium.water_speed_m_s);
        }
        layers
    }

    /// Adds bone from `outer` all the way down.
    pub fn add_half_space(&mut self, bone: &Bone, outer: Curve) {
        self.add(Boundary::Bone(outer), bone.speed_m_s);
    }

    /// Adds as much of the bone as is known.
    pub fn add_bone(&mut self, bone: &Bone, outer: Option<Curve>, inner: Option<Curve>) {
        let Some(outer) = outer else { return };
        if bone.surfaces == 1 {
            return self.add_half_space(bone, outer);
        }
        match inner.or_else(|| Some(outer.lowered(bone.assumed_thickness_m?))) {
            Some(inner) => {
                self.add_half_space(bone, outer);
                self.add(Boundary::Bone(inner), bone.brain_speed_m_s);
            }
            // Leaving the bone out misplaces the brain far less than letting it go on downwards.
            None => self.add(Boundary::Bone(outer), bone.brain_speed_m_s),
        }
    }

    fn add(&mut self, boundary: Boundary<'a>, speed_below_m_s: f64) {
        let node = |(index, x): (usize, f64)| {
            let [z_m, slope] = self.depth(&boundary, x);
            let node =
                Node { z: self.units.z(z_m).min(DEEPEST) as f32, slope: slope.clamp(-STEEPEST, STEEPEST) as f32 };
            // Where a surface's tangent runs into the one above, the layer between them ends.
            let above = self.nodes.last().map_or(Node { z: 0.0, slope: 0.0 }, |nodes| nodes[index]);
            if node.z >= above.z { node } else { above }
        };
        let nodes = self.units.nodes_m(&self.scene.optics).enumerate().map(node).collect();
        self.nodes.push(nodes);
        self.boundaries.push(boundary);
        self.speeds_m_s.push(speed_below_m_s);
    }

    fn depth(&self, boundary: &Boundary, x_m: f64) -> [f64; 2] {
        match boundary {
            Boundary::Lens(line) => line.with_slope(x_m, f64::from(NODE_SPACING) * self.units.wavelength_m),
            Boundary::Bone(curve) => curve.at(x_m),
        }
    }

    pub fn surfaces(&self) -> usize {
        self.boundaries.len()
    }

    /// The speed of each layer; the last one's for those that are not there.
    pub fn speeds_m_s(&self) -> [f64; LEVELS + 1] {
        std::array::from_fn(|layer| self.speeds_m_s[layer.min(self.surfaces())])
    }

    /// The strata for rays through the first `surfaces` surfaces.
    fn strata(&self, surfaces: usize) -> Strata {
        let medium = &self.scene.plan.medium;
        // A ray leaves the span between its ends only by leaning towards a tilted surface's normal.
        let lean = self.nodes[..surfaces].iter().flatten().map(|node| (node.z * node.slope).abs()).fold(0.0, f32::max);
        Strata {
            slowness: self.speeds_m_s().map(|speed| (medium.water_speed_m_s / speed) as f32),
            water: medium.lens.is_some().into(),
            reach: LEAST_REACH as f32 + 1.5 * lean,
        }
    }

    /// Gives the back end the surfaces from `first` on.
    pub fn lay_from(&self, first: usize, backend: &mut dyn Backend) -> Result<()> {
        (first..self.surfaces())
            .try_for_each(|level| backend.lay_surface(level, &self.nodes[level], &self.strata(level)))
    }

    /// Makes a view's table. The inner search's grid counts its depths from the last surface.
    pub fn tabulate(&self, view: ViewId, grid: &Grid, backend: &mut dyn Backend) -> Result<()> {
        let column = |&x_m: &f64| {
            let followed =
                self.boundaries.last().filter(|_| view == ViewId::Inner).map(|boundary| self.depth(boundary, x_m));
            let [drop_m, slope] = followed.unwrap_or_default();
            let (mut first_row, mut depth_m) = ([u32::MAX; LEVELS], f64::NEG_INFINITY);
            for (first, boundary) in first_row.iter_mut().zip(&self.boundaries) {
                depth_m = depth_m.max(self.depth(boundary, x_m)[0]);
                *first = grid.z_m.partition_point(|z| z + drop_m <= depth_m + ON_SURFACE_M) as u32;
            }
            Column {
                x: self.units.x(x_m) as f32,
                drop: followed.map_or(0.0, |_| self.units.z(drop_m)) as f32,
                tangent: [1.0, slope].map(|part| (part / (1.0 + slope * slope).sqrt()) as f32),
                first_row,
            }
        };
        let columns: Vec<Column> = grid.x_m.iter().map(column).collect();
        backend.make_table(view, &columns, &self.strata(self.surfaces()))
    }
}
