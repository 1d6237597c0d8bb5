//! The layers of one frame, and their way to the back end.

use super::geometry::Geometry;
use super::geometry_of;
use super::stack::{Boundary, Origin, Stack};
use super::units::{LEAST_REACH, Units};
use crate::backend::{Column, Delays, Layering, Node, Scene};
use crate::error::Result;
use crate::model::{Bone, Grid, Scan, Skull};
use crate::numerics::Sheet;

/// Surfaces from the top, and the speeds between them.
pub struct Layers<'a> {
    geometry: &'static dyn Geometry,
    stack: Stack<'a>,
    speeds_m_s: Vec<f64>,
    /// The layer that is bone.
    bone: Option<usize>,
    /// The nodes of each boundary that the back end holds.
    sent: Vec<Vec<Node>>,
    /// Each screen's delay at the nodes, in periods. The first lies on the last boundary.
    delays: Vec<Vec<f32>>,
}

impl<'a> Layers<'a> {
    /// The lens, if there is one, and skin all the way down.
    pub fn above_bone(scene: &'a Scene, units: &'a Units) -> Self {
        let (medium, geometry) = (&scene.plan.medium, geometry_of(&scene.plan));
        let speeds_m_s = vec![medium.lens.as_ref().map_or(medium.water_speed_m_s, |lens| lens.speed_m_s)];
        let axes_m = geometry.node_axes_m(scene, units);
        let stack = Stack { scene, units, axes_m, boundaries: Vec::new(), nodes: Vec::new() };
        let mut layers = Self { geometry, stack, speeds_m_s, bone: None, sent: Vec::new(), delays: Vec::new() };
        if let Some(lens) = &medium.lens {
            layers.add(Boundary::Lens(&lens.surface), medium.water_speed_m_s);
        }
        layers
    }

    /// The same for a back end that holds the lens already, as it does once its pipeline is made.
    pub fn of_new_frame(scene: &'a Scene, units: &'a Units) -> Self {
        let layers = Self::above_bone(scene, units);
        Self { sent: layers.stack.nodes.clone(), ..layers }
    }

    /// Makes the bone go from `outer` all the way down.
    pub fn set_half_space(&mut self, bone: &Bone, outer: Sheet) {
        let lenses = self.lenses();
        // The search has often put in this very face.
        if self.bone.is_some() && matches!(&self.stack.boundaries[lenses], Boundary::Bone(held) if *held == outer) {
            self.keep(lenses + 1);
        } else {
            self.keep(lenses);
            self.add(Boundary::Bone(outer), bone.speed_m_s);
        }
        self.bone = Some(self.surfaces());
    }

    /// Puts in as much of the bone as is known.
    fn set_bone(&mut self, bone: &Bone, outer: Option<Sheet>, inner: Option<Sheet>) {
        let Some(outer) = outer else { return self.clear_bone() };
        if bone.surfaces == 1 {
            return self.set_half_space(bone, outer);
        }
        match inner.or_else(|| Some(outer.lowered(bone.assumed_thickness_m?))) {
            Some(inner) => {
                self.set_half_space(bone, outer);
                self.add(Boundary::Bone(inner), bone.brain_speed_m_s);
            }
            // Only supplied surfaces come here. Leaving the bone out misplaces the brain far less than letting it go on downwards.
            None => {
                self.clear_bone();
                self.add(Boundary::Bone(outer), bone.brain_speed_m_s);
            }
        }
    }

    /// Puts in a frame's skull. Found ones take the same road as supplied ones, so handing them back gives the same bits.
    pub fn set_skull(&mut self, bone: &Bone, skull: &Skull) {
        let outer = skull.face(0);
        let is_delayed = outer.is_some() && skull.has_delay();
        self.set_bone(bone, outer, skull.face(1));
        if is_delayed {
            let sample = |delays_s: &Vec<f64>| self.geometry.sample_delay(&self.stack, skull.axes_m(), delays_s);
            self.delays = skull.all_screens_s().map(sample).collect();
        }
    }

    /// Delays each ray by some screens, whose values lie on a grid of x and y.
    pub fn set_screens(&mut self, axes_m: [&[f64]; 2], screens_s: &[Vec<f64>]) {
        self.delays =
            screens_s.iter().map(|delays_s| self.geometry.sample_delay(&self.stack, axes_m, delays_s)).collect();
    }

    /// Takes the bone out.
    pub fn clear_bone(&mut self) {
        self.keep(self.lenses());
    }

    fn lenses(&self) -> usize {
        self.stack.scene.plan.medium.lens.is_some().into()
    }

    /// Keeps the first boundaries, with no delay and no layer as the bone.
    fn keep(&mut self, surfaces: usize) {
        self.delays.clear();
        self.stack.boundaries.truncate(surfaces);
        self.stack.nodes.truncate(surfaces);
        self.speeds_m_s.truncate(surfaces + 1);
        self.bone = None;
    }

    fn add(&mut self, boundary: Boundary<'a>, speed_below_m_s: f64) {
        let (stack, plan) = (&self.stack, &self.stack.scene.plan);
        let mut nodes = self.geometry.sample(stack, &boundary);
        let face = || {
            let flat_m = self.geometry.flat_face_m(plan, stack.units);
            stack.along_x(|x_m| plan.medium.face_m(flat_m, x_m))
        };
        // Where a surface's tangent runs into the one above, the layer between them ends.
        for (node, above) in nodes.iter_mut().zip(stack.nodes.last().cloned().unwrap_or_else(face)) {
            *node = if node.z >= above.z { *node } else { above };
        }
        self.stack.nodes.push(nodes);
        self.stack.boundaries.push(boundary);
        self.speeds_m_s.push(speed_below_m_s);
    }

    fn surfaces(&self) -> usize {
        self.stack.boundaries.len()
    }

    /// The layering for rays through the first `surfaces` surfaces.
    fn layering(&self, surfaces: usize) -> Layering {
        let medium = &self.stack.scene.plan.medium;
        // A ray leaves the span between its ends only by leaning towards a tilted surface's normal.
        let lean = |node: &Node| ((node.z - self.stack.units.top as f32).max(0.0) * node.slope).abs();
        let speed_m_s = |layer: usize| self.speeds_m_s[layer.min(surfaces)];
        Layering {
            slowness: std::array::from_fn(|layer| (medium.water_speed_m_s / speed_m_s(layer)) as f32),
            anisotropy: self
                .bone
                .and(medium.bone.as_ref())
                .map_or([0.0; 2], |bone| bone.anisotropy().map(|part| part as f32)),
            delayed: if self.delays.is_empty() { u32::MAX } else { self.surfaces() as u32 },
            screens: self.delays.len() as u32,
            surfaces: surfaces as u32,
            water: self.geometry.weighting_layer(&self.stack.scene.plan),
            bone: self.bone.map_or(u32::MAX, |layer| layer as u32),
            reach: LEAST_REACH as f32
                + 1.5 * self.stack.nodes[..surfaces].iter().flatten().map(lean).fold(0.0, f32::max),
        }
    }

    /// Gives the back end the surfaces that it lacks. Returns the layering for rays through them all.
    pub fn send(&mut self, backend: &mut dyn Delays) -> Result<Layering> {
        let same = |(ours, sent): &(&Vec<Node>, &Vec<Node>)| ours == sent;
        let held = self.stack.nodes.iter().zip(&self.sent).take_while(same).count();
        self.sent.truncate(held);
        for (level, nodes) in self.stack.nodes.iter().enumerate().skip(held) {
            backend.lay_surface(nodes, &self.layering(level))?;
            self.sent.push(nodes.clone());
        }
        if !self.delays.is_empty() {
            backend.set_face_delays(&self.delays.concat())?;
        }
        Ok(self.layering(self.surfaces()))
    }

    /// For each surface, the rms delay in periods of the ripple that is too fine for the rays to follow.
    pub fn missed_delays(&self) -> impl Iterator<Item = f64> {
        let scene = self.stack.scene;
        let slowness = move |layer: usize| scene.plan.medium.water_speed_m_s / self.speeds_m_s[layer];
        self.stack.nodes.iter().enumerate().map(move |(level, nodes)| {
            self.geometry.roughness(scene, nodes) * (slowness(level) - slowness(level + 1)).abs()
        })
    }

    pub fn columns(&self, grid: &Grid, origin: Origin) -> Result<Vec<Column>> {
        self.geometry.columns(&self.stack, grid, origin)
    }

    /// The same for a grid of fixed depths under the lens, once it is moved down by `shift_m`.
    pub fn lowered_columns(&self, grid: &Grid, shift_m: f64) -> Result<Vec<Column>> {
        // Its rows count from the array's face already.
        self.columns(grid, Origin::Depth(self.stack.units.face_m() + shift_m))
    }

    pub fn units(&self) -> &Units {
        self.stack.units
    }

    /// The image's columns. A list has none: the back end finds the layers of its pixels.
    pub fn image_columns(&self) -> Result<Vec<Column>> {
        self.stack.scene.plan.scan.grid().map_or(Ok(Vec::new()), |grid| self.columns(grid, Origin::Fixed))
    }

    /// The layer of each of the image's pixels, by its place there.
    pub fn pixel_layers(&self) -> Result<impl Fn(usize) -> usize + Sync> {
        let (scan, columns) = (&self.stack.scene.plan.scan, self.image_columns()?);
        Ok(move |pixel: usize| match scan {
            Scan::Grid(grid) if !columns.is_empty() => columns[pixel / grid.z_m.len()].layer(pixel % grid.z_m.len()),
            _ => self.layer_at(scan.voxel_m(pixel)),
        })
    }

    pub fn layer_at(&self, place_m: [f64; 3]) -> usize {
        self.geometry.layer_at(&self.stack, place_m)
    }

    /// The speed in each layer. The last is the brain's.
    pub fn speeds_m_s(&self) -> &[f64] {
        &self.speeds_m_s
    }
}
