//! The layers of one frame, and their way to the back end.

use bytemuck::Zeroable;

use super::units::{LEAST_REACH, ON_SURFACE_M, Units};
use super::volume;
use crate::backend::{Column, Delays, LEVELS, Layering, NODE_SPACING, Node, Scene};
use crate::error::Result;
use crate::memory;
use crate::model::{Bone, Grid, Scan, Skull};
use crate::numerics::{Polyline, Sheet, bilinear, pairs, span};

/// A wild spline through supplied points is held to these, in wavelengths, so that every time stays finite.
const DEEPEST: f64 = 1e6;
const STEEPEST: f64 = 100.0;

enum Boundary<'a> {
    Lens(&'a Polyline),
    Bone(Sheet),
}

/// What a grid's depths count from.
#[derive(Clone, Copy)]
pub enum Origin {
    Fixed,
    LastSurface,
    Depth(f64),
}

/// Surfaces from the top, and the speeds between them.
pub struct Layers<'a> {
    scene: &'a Scene,
    units: &'a Units,
    boundaries: Vec<Boundary<'a>>,
    speeds_m_s: Vec<f64>,
    /// The layer that is bone.
    bone: Option<usize>,
    /// The x and the y of the nodes. A volume's are its knots, and have no slope.
    axes_m: [Vec<f64>; 2],
    /// The nodes of each boundary, and of each that the back end holds.
    nodes: Vec<Vec<Node>>,
    sent: Vec<Vec<Node>>,
    /// The delay at each node of the last boundary, in periods; empty for none.
    delays: Vec<f32>,
}

impl<'a> Layers<'a> {
    /// The lens, if there is one, and skin all the way down.
    pub fn above_bone(scene: &'a Scene, units: &'a Units) -> Self {
        let medium = &scene.plan.medium;
        let speeds_m_s = vec![medium.lens.as_ref().map_or(medium.water_speed_m_s, |lens| lens.speed_m_s)];
        let mut layers = Self {
            scene,
            units,
            boundaries: Vec::new(),
            speeds_m_s,
            bone: None,
            axes_m: match &scene.volume {
                Some(volume) => units.knots_m(&volume.knots),
                None => [units.nodes_m(&scene.lattice).collect(), Vec::new()],
            },
            nodes: Vec::new(),
            sent: Vec::new(),
            delays: Vec::new(),
        };
        if let Some(lens) = &medium.lens {
            layers.add(Boundary::Lens(&lens.surface), medium.water_speed_m_s);
        }
        layers
    }

    /// The same for a back end that holds the lens already, as it does once its pipeline is made.
    pub fn of_new_frame(scene: &'a Scene, units: &'a Units) -> Self {
        let layers = Self::above_bone(scene, units);
        Self { sent: layers.nodes.clone(), ..layers }
    }

    /// Makes the bone go from `outer` all the way down.
    pub fn set_half_space(&mut self, bone: &Bone, outer: Sheet) {
        let lenses = self.lenses();
        // The search has often put in this very face.
        if self.bone.is_some() && matches!(&self.boundaries[lenses], Boundary::Bone(held) if *held == outer) {
            self.keep(lenses + 1);
        } else {
            self.keep(lenses);
            self.add(Boundary::Bone(outer), bone.speed_m_s);
        }
        self.bone = Some(self.surfaces());
    }

    /// Puts in as much of the bone as is known.
    fn set_bone(&mut self, bone: &Bone, outer: Option<Sheet>, inner: Option<Sheet>) {
        let Some(outer) = outer else { return self.keep(self.lenses()) };
        if bone.surfaces == 1 {
            return self.set_half_space(bone, outer);
        }
        match inner.or_else(|| Some(outer.lowered(bone.assumed_thickness_m?))) {
            Some(inner) => {
                self.set_half_space(bone, outer);
                self.add(Boundary::Bone(inner), bone.brain_speed_m_s);
            }
            // Leaving the bone out misplaces the brain far less than letting it go on downwards.
            None => {
                self.keep(self.lenses());
                self.add(Boundary::Bone(outer), bone.brain_speed_m_s);
            }
        }
    }

    /// Puts in a frame's skull. Found ones take the same road as supplied ones, so `Info.Surfaces` gives the same bits.
    pub fn set_skull(&mut self, bone: &Bone, skull: &Skull) {
        let outer = skull.face(0);
        let is_delayed = outer.is_some() && skull.has_delay();
        self.set_bone(bone, outer, skull.face(1));
        if is_delayed && self.scene.volume.is_some() {
            self.set_delay(|place_m| bilinear(skull.axes_m(), |k| skull.delay_s[k], place_m));
        } else if is_delayed {
            let line = Polyline { x: skull.x_m.clone(), z: skull.delay_s.clone() };
            self.set_delay(|[x_m, _]| line.at(x_m));
        }
    }

    /// Delays each ray by some seconds, which depend on the `[x, y]` at which it crosses the last boundary.
    pub fn set_delay(&mut self, seconds: impl Fn([f64; 2]) -> f64) {
        let (center_hz, [x_m, y_m]) = (self.scene.plan.sampling.center_hz, &self.axes_m);
        self.delays = pairs(x_m, y_m).map(|place_m| (seconds(place_m) * center_hz) as f32).collect();
    }

    fn lenses(&self) -> usize {
        self.scene.plan.medium.lens.is_some().into()
    }

    /// Keeps the first boundaries, with no delay and no layer as the bone.
    fn keep(&mut self, surfaces: usize) {
        self.delays.clear();
        self.boundaries.truncate(surfaces);
        self.nodes.truncate(surfaces);
        self.speeds_m_s.truncate(surfaces + 1);
        self.bone = None;
    }

    fn add(&mut self, boundary: Boundary<'a>, speed_below_m_s: f64) {
        let units = self.units;
        let node_of = |[z_m, slope]: [f64; 2]| Node {
            z: units.z(z_m).clamp(-DEEPEST, DEEPEST) as f32,
            slope: slope.clamp(-STEEPEST, STEEPEST) as f32,
        };
        let (plan, [x_m, y_m]) = (&self.scene.plan, &self.axes_m);
        let in_every_row = |row: Vec<Node>| row.repeat(y_m.len().max(1));
        let mut nodes = match &boundary {
            Boundary::Bone(sheet) if plan.is_volume() => {
                sheet.on(x_m, y_m).into_iter().map(|z_m| node_of([z_m, 0.0])).collect()
            }
            _ => in_every_row(x_m.iter().map(|&x_m| node_of(self.depth(&boundary, x_m))).collect()),
        };
        let face = || {
            // A dome has no line that serves as its face.
            let flat_m = if plan.is_volume() { span(&plan.probe.z_m)[0] } else { units.face_m() };
            in_every_row(x_m.iter().map(|&x_m| node_of(plan.medium.face_m(flat_m, x_m))).collect())
        };
        // Where a surface's tangent runs into the one above, the layer between them ends.
        for (node, above) in nodes.iter_mut().zip(self.nodes.last().cloned().unwrap_or_else(face)) {
            *node = if node.z >= above.z { *node } else { above };
        }
        self.nodes.push(nodes);
        self.boundaries.push(boundary);
        self.speeds_m_s.push(speed_below_m_s);
    }

    #[inline]
    fn depth(&self, boundary: &Boundary, x_m: f64) -> [f64; 2] {
        match boundary {
            Boundary::Lens(line) => line.with_slope(x_m, f64::from(NODE_SPACING) * self.units.wavelength_m),
            Boundary::Bone(sheet) => sheet.profile().at(x_m),
        }
    }

    fn surfaces(&self) -> usize {
        self.boundaries.len()
    }

    /// The layering for rays through the first `surfaces` surfaces.
    fn layering(&self, surfaces: usize) -> Layering {
        let medium = &self.scene.plan.medium;
        // A ray leaves the span between its ends only by leaning towards a tilted surface's normal.
        let lean = |node: &Node| ((node.z - self.units.top as f32).max(0.0) * node.slope).abs();
        let speed_m_s = |layer: usize| self.speeds_m_s[layer.min(surfaces)];
        Layering {
            slowness: std::array::from_fn(|layer| (medium.water_speed_m_s / speed_m_s(layer)) as f32),
            anisotropy: self
                .bone
                .and(medium.bone.as_ref())
                .map_or([0.0; 2], |bone| bone.anisotropy().map(|part| part as f32)),
            delayed: if self.delays.is_empty() { u32::MAX } else { self.surfaces() as u32 },
            surfaces: surfaces as u32,
            // Snell's law carries the angle through a flat lens, even where the skin under it has no thickness.
            water: (medium.lens.is_some() && !(self.scene.plan.is_volume() && volume::is_flat(&self.scene.plan)))
                .into(),
            bone: self.bone.map_or(u32::MAX, |layer| layer as u32),
            reach: LEAST_REACH as f32 + 1.5 * self.nodes[..surfaces].iter().flatten().map(lean).fold(0.0, f32::max),
        }
    }

    /// Gives the back end the surfaces that it lacks. Returns the layering for rays through them all.
    pub fn send(&mut self, backend: &mut dyn Delays) -> Result<Layering> {
        let same = |(ours, sent): &(&Vec<Node>, &Vec<Node>)| ours == sent;
        let held = self.nodes.iter().zip(&self.sent).take_while(same).count();
        self.sent.truncate(held);
        for (level, nodes) in self.nodes.iter().enumerate().skip(held) {
            backend.lay_surface(nodes, &self.layering(level))?;
            self.sent.push(nodes.clone());
        }
        if !self.delays.is_empty() {
            backend.set_face_delays(&self.delays)?;
        }
        Ok(self.layering(self.surfaces()))
    }

    /// Whether the times in a volume would be so far out that the image shows it.
    pub fn is_too_rough(&self) -> bool {
        /// In periods. The times' rms error is about as large, and the image has then lost some 3% of its peaks.
        const MOST: f64 = 0.025;
        let Some(volume) = &self.scene.volume else { return false };
        let slowness = |layer: usize| self.scene.plan.medium.water_speed_m_s / self.speeds_m_s[layer];
        let mut faces = self.nodes.iter().enumerate();
        faces.any(|(level, nodes)| {
            volume::roughness(&volume.knots, nodes) * (slowness(level) - slowness(level + 1)).abs() > MOST
        })
    }

    /// The depth down to which each layer but the last reaches.
    fn floors_m(&self, x_m: f64) -> impl Iterator<Item = f64> {
        self.boundaries.iter().scan(f64::NEG_INFINITY, move |depth_m, boundary| {
            *depth_m = depth_m.max(self.depth(boundary, x_m)[0]);
            Some(*depth_m + ON_SURFACE_M)
        })
    }

    /// A grid's columns. A volume's voxels find their own layers and follow a face by themselves, so all that they can
    /// need is one offset.
    pub fn columns(&self, grid: &Grid, origin: Origin) -> Result<Vec<Column>> {
        if self.scene.volume.is_some() {
            let Origin::Depth(z_m) = origin else { return Ok(Vec::new()) };
            return Ok(vec![Column { z_offset: self.units.z(z_m) as f32, ..Column::zeroed() }]);
        }
        let mut first_row = [u32::MAX; LEVELS];
        let column = |&x_m: &f64| {
            let followed = match origin {
                Origin::Fixed => None,
                Origin::LastSurface => self.boundaries.last().map(|boundary| self.depth(boundary, x_m)),
                Origin::Depth(z_m) => Some([z_m, 0.0]),
            };
            let [offset_m, slope] = followed.unwrap_or_default();
            for (first, floor_m) in first_row.iter_mut().zip(self.floors_m(x_m)) {
                let is_above = |z_m: &f64| z_m + offset_m <= floor_m;
                // Most columns have the row of the one before.
                let parts = grid.z_m.split_at_checked(*first as usize);
                if !parts.is_some_and(|(above, under)| {
                    above.last().is_none_or(is_above) && !under.first().is_some_and(is_above)
                }) {
                    *first = grid.z_m.partition_point(is_above) as u32;
                }
            }
            Column {
                x: self.units.x(x_m) as f32,
                z_offset: followed.map_or(0.0, |_| self.units.z(offset_m)) as f32,
                tangent: [1.0, slope].map(|part| (part / (1.0 + slope * slope).sqrt()) as f32),
                first_row,
            }
        };
        memory::collected("MediumX", grid.x_m.iter().map(column))
    }

    /// The image's columns. A list has none: the back end finds the layers of its pixels.
    pub fn image_columns(&self) -> Result<Vec<Column>> {
        self.scene.plan.scan.grid().map_or(Ok(Vec::new()), |grid| self.columns(grid, Origin::Fixed))
    }

    /// The speed at each of the image's pixels, by its place there.
    pub fn pixel_speeds_m_s(&self) -> Result<impl Fn(usize) -> f64 + Sync> {
        let (scan, columns) = (&self.scene.plan.scan, self.image_columns()?);
        Ok(move |pixel: usize| {
            self.speeds_m_s[match scan {
                Scan::Grid(grid) if !columns.is_empty() => {
                    columns[pixel / grid.z_m.len()].layer(pixel % grid.z_m.len())
                }
                _ => self.layer_at(scan.voxel_m(pixel)),
            }]
        })
    }

    fn layer_at(&self, [x_m, y_m, z_m]: [f64; 3]) -> usize {
        if self.scene.volume.is_none() {
            return self.floors_m(x_m).filter(|&floor_m| z_m > floor_m).count();
        }
        let axes_m = self.axes_m.each_ref().map(Vec::as_slice);
        let depth = |nodes: &Vec<Node>| bilinear(axes_m, |k| nodes[k].z.into(), [x_m, y_m]);
        self.nodes.iter().filter(|nodes| self.units.z(z_m - ON_SURFACE_M) > depth(nodes)).count()
    }
}
