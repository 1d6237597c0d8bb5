//! The geometry of a plane: surfaces are curves along x, and the pixels of a grid come in columns.

use super::geometry::Geometry;
use super::stack::{Boundary, Origin, Stack};
use super::units::{LEAST_REACH, ON_SURFACE_M, Units};
use crate::backend::{Column, LEVELS, Lattice, ListedPixel, NODE_SPACING, Node, Scene, Tiles, Volume, Wave};
use crate::error::Result;
use crate::model::{Grid, Plan, Scan};
use crate::numerics::{Polyline, span};
use crate::{limits, memory};

pub struct InPlane;

impl Geometry for InPlane {
    fn lattice(
        &self,
        plan: &Plan,
        units: &Units,
        levels: usize,
        searched_m: Option<f64>,
        brain_m: Option<f64>,
    ) -> Result<Lattice> {
        let mut lattice = units.empty_lattice(plan);
        if levels == 0 {
            return Ok(lattice);
        }
        let medium = &plan.medium;
        let lens_m = medium.lens.iter().map(|lens| span(&lens.surface.z)[1]);
        let [across_m, down_m] = plan.scan.bounds_m();
        let depth = units.z(searched_m.into_iter().chain(lens_m).fold(down_m[1], f64::max)) - units.top;
        let [left, right] = span(&[span(&plan.probe.x_m), across_m].concat()).map(|x| units.x(x));
        let mend = "Check the units of the grid and of `center_frequency`, or image a smaller region.";
        limits::check(
            "wavelengths across or down the image and the array",
            (right - left).max(depth) as usize,
            limits::WAVELENGTHS,
            mend,
        )?;

        // Nodes lie on one lattice whatever the grid, so that a zoomed image traces the same rays.
        let (margin, coarse) = (LEAST_REACH + 0.5 * depth, 2.0 * f64::from(NODE_SPACING));
        let (first, last) = (((left - margin) / coarse).floor(), ((right + margin) / coarse).ceil());
        lattice.first_node_x = (first * coarse) as f32;
        lattice.nodes = 2 * (last - first) as u32 + 1;
        // At least 8 bits, so that the time's part of a key is exact in a single.
        lattice.key_shift = ((last - first) as u32 + 1).next_power_of_two().ilog2().max(8);
        let speeds = medium
            .lens
            .iter()
            .map(|lens| lens.speed_m_s)
            .chain(medium.bone.iter().flat_map(|bone| [bone.speed_m_s, bone.brain_speed_m_s]));
        let longest = (right - left + 2.0 * margin + brain_m.map_or(depth, |z_m| depth.max(units.z(z_m) - units.top)))
            * medium.water_speed_m_s
            / speeds.fold(medium.water_speed_m_s, f64::min);
        lattice.key_scale = (f64::from(0x7fff_ffffu32 >> lattice.key_shift) / longest) as f32;
        Ok(lattice)
    }

    fn image_tiles(&self, plan: &Plan, units: &Units, ends: [[f32; 2]; 2]) -> Result<Tiles> {
        match &plan.scan {
            Scan::Grid(grid) => self.grid_tiles(units, grid, &[], &|z_m| units.z(z_m)),
            Scan::List { x_m, z_m, .. } => {
                let mut pixels = memory::reserved("pixels", x_m.len())?;
                let pixel = |(index, (&x_m, &z_m))| ListedPixel {
                    x: units.x(x_m) as f32,
                    y: 0.0,
                    z: units.z(z_m) as f32,
                    index,
                };
                pixels.extend((0..).zip(x_m.iter().zip(z_m)).map(pixel));
                Ok(Tiles::of_list(pixels, ends))
            }
            _ => unreachable!("only a volume has voxels"),
        }
    }

    fn grid_tiles(&self, _: &Units, slice: &Grid, _: &[f64], z: &dyn Fn(f64) -> f64) -> Result<Tiles> {
        let row_z = memory::collected("`medium_z`", slice.z_m.iter().map(|&z_m| z(z_m) as f32))?;
        Ok(Tiles::Grid { columns: slice.x_m.len(), row_z })
    }

    fn volume(&self, _: &Plan, _: &Units, _: usize, _: &[f32], _: &mut [Wave]) -> Result<Option<Volume>> {
        Ok(None)
    }

    fn node_axes_m(&self, scene: &Scene, units: &Units) -> [Vec<f64>; 2] {
        [units.nodes_m(&scene.lattice).collect(), Vec::new()]
    }

    fn sample(&self, stack: &Stack, boundary: &Boundary) -> Vec<Node> {
        stack.along_x(|x_m| stack.depth(boundary, x_m))
    }

    fn flat_face_m(&self, _: &Plan, units: &Units) -> f64 {
        units.face_m()
    }

    fn sample_delay(&self, stack: &Stack, [x_m, _]: [&[f64]; 2], delays_s: &[f64]) -> Vec<f32> {
        let line = Polyline { x: x_m.into(), z: delays_s.into() };
        stack.periods(stack.axes_m[0].iter().map(|&x_m| line.at(x_m)))
    }

    fn weighting_layer(&self, plan: &Plan) -> u32 {
        plan.medium.lens.is_some().into()
    }

    /// Each element has rays of its own, which follow any ripple.
    fn roughness(&self, _: &Scene, _: &[Node]) -> f64 {
        0.0
    }

    fn columns(&self, stack: &Stack, grid: &Grid, origin: Origin) -> Result<Vec<Column>> {
        let mut first_row = [u32::MAX; LEVELS];
        let column = |&x_m: &f64| {
            let followed = match origin {
                Origin::Fixed => None,
                Origin::LastSurface => stack.boundaries.last().map(|boundary| stack.depth(boundary, x_m)),
                Origin::Depth(z_m) => Some([z_m, 0.0]),
                Origin::Slope(z_m, slope) => Some([z_m + slope * x_m, 0.0]),
            };
            let [offset_m, slope] = followed.unwrap_or_default();
            for (first, floor_m) in first_row.iter_mut().zip(floors_m(stack, x_m)) {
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
                x: stack.units.x(x_m) as f32,
                z_offset: followed.map_or(0.0, |_| stack.units.z(offset_m)) as f32,
                tangent: [1.0, slope].map(|part| (part / (1.0 + slope * slope).sqrt()) as f32),
                first_row,
            }
        };
        memory::collected("`medium_x`", grid.x_m.iter().map(column))
    }

    fn layer_at(&self, stack: &Stack, [x_m, _, z_m]: [f64; 3]) -> usize {
        floors_m(stack, x_m).filter(|&floor_m| z_m > floor_m).count()
    }
}

/// The depth down to which each layer but the last reaches.
fn floors_m(stack: &Stack, x_m: f64) -> impl Iterator<Item = f64> {
    stack.boundaries.iter().scan(f64::NEG_INFINITY, move |depth_m, boundary| {
        *depth_m = depth_m.max(stack.depth(boundary, x_m)[0]);
        Some(*depth_m + ON_SURFACE_M)
    })
}
