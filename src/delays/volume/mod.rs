//! The geometry of a volume: faces are splines over x and y, and every view is a list of voxels.

mod array;
mod fronts;

use bytemuck::Zeroable;

use super::geometry::Geometry;
use super::stack::{Boundary, Origin, Stack};
use super::units::{LEAST_REACH, ON_SURFACE_M, Units};
use crate::backend::{Column, KNOT_SPACING, Knots, Lattice, ListedPixel, Node, Scene, Tiles, Volume, Wave};
use crate::error::Result;
use crate::model::{Grid, Plan};
use crate::numerics::{bilinear, pairs, resampled, span};
use crate::{limits, memory};

pub struct InVolume;

impl Geometry for InVolume {
    /// Its knots take the place of a lattice.
    fn lattice(&self, plan: &Plan, units: &Units, _: usize, _: Option<f64>, _: Option<f64>) -> Result<Lattice> {
        Ok(units.empty_lattice(plan))
    }

    fn image_tiles(&self, plan: &Plan, units: &Units, _: [[f32; 2]; 2]) -> Result<Tiles> {
        tiles(plan.scan.pixels(), |index| units.place(plan.scan.voxel_m(index)))
    }

    fn grid_tiles(&self, units: &Units, slice: &Grid, y_m: &[f64], z: &dyn Fn(f64) -> f64) -> Result<Tiles> {
        let (places_m, z_m) = (Vec::from_iter(pairs(&slice.x_m, y_m)), &slice.z_m);
        tiles(places_m.len() * z_m.len(), |index| {
            let [x_m, y_m] = places_m[index / z_m.len()];
            [units.x(x_m), units.y(y_m), z(z_m[index % z_m.len()])]
        })
    }

    fn volume(
        &self,
        plan: &Plan,
        units: &Units,
        levels: usize,
        wave_delays: &[f32],
        waves: &mut [Wave],
    ) -> Result<Option<Volume>> {
        let mut volume = array::arrange(plan, units, knots(plan, units, levels)?);
        let edges = fronts::describe(plan, &mut volume, wave_delays)?;
        waves.iter_mut().zip(edges).for_each(|(wave, edges)| wave.edges = edges);
        Ok(Some(volume))
    }

    fn node_axes_m(&self, scene: &Scene, units: &Units) -> [Vec<f64>; 2] {
        units.knots_m(knots_of(scene))
    }

    fn sample(&self, stack: &Stack, boundary: &Boundary) -> Vec<Node> {
        let [x_m, y_m] = &stack.axes_m;
        match boundary {
            Boundary::Bone(sheet) => sheet.on(x_m, y_m).into_iter().map(|z_m| stack.node([z_m, 0.0])).collect(),
            Boundary::Lens(_) => stack.along_x(|x_m| stack.depth(boundary, x_m)),
        }
    }

    /// A dome has no line that serves as its face.
    fn flat_face_m(&self, plan: &Plan, _: &Units) -> f64 {
        span(&plan.probe.z_m)[0]
    }

    fn sample_delay(&self, stack: &Stack, axes_m: [&[f64]; 2], delays_s: &[f64]) -> Vec<f32> {
        stack.periods(resampled(axes_m, delays_s, stack.axes_m.each_ref().map(Vec::as_slice)))
    }

    /// Snell's law carries the angle through a flat lens, even where the skin under it has no thickness.
    fn weighting_layer(&self, plan: &Plan) -> u32 {
        (plan.medium.lens.is_some() && !array::is_flat(plan)).into()
    }

    fn roughness(&self, scene: &Scene, nodes: &[Node]) -> f64 {
        roughness(knots_of(scene), nodes)
    }

    /// Voxels find their own layers and follow a face by themselves, so all that they can need is one offset.
    fn columns(&self, stack: &Stack, _: &Grid, origin: Origin) -> Result<Vec<Column>> {
        let Origin::Depth(z_m) = origin else { return Ok(Vec::new()) };
        Ok(vec![Column { z_offset: stack.units.z(z_m) as f32, ..Column::zeroed() }])
    }

    fn layer_at(&self, stack: &Stack, [x_m, y_m, z_m]: [f64; 3]) -> usize {
        let axes_m = stack.axes_m.each_ref().map(Vec::as_slice);
        let depth = |nodes: &Vec<Node>| bilinear(axes_m, |k| nodes[k].z.into(), [x_m, y_m]);
        stack.nodes.iter().filter(|nodes| stack.units.z(z_m - ON_SURFACE_M) > depth(nodes)).count()
    }
}

fn knots_of(scene: &Scene) -> &Knots {
    &scene.volume.as_ref().expect("the scene is a volume's").knots
}

/// Knots lie on one lattice whatever the voxels, so that a zoomed image traces the same rays.
fn knots(plan: &Plan, units: &Units, levels: usize) -> Result<Knots> {
    let mut knots = Knots { counts: [0; 2], first: [0.0; 2], on_surface: (ON_SURFACE_M / units.wavelength_m) as f32 };
    if levels == 0 {
        return Ok(knots);
    }
    let y_m = if plan.scan.y_m().is_empty() { &[0.0] } else { plan.scan.y_m() };
    let bounds = [
        span(&[span(&plan.probe.x_m), plan.scan.bounds_m()[0]].concat()).map(|x_m| units.x(x_m)),
        span(&[span(&plan.element_y_m), span(y_m)].concat()).map(|y_m| units.y(y_m)),
    ];
    for (axis, [low, high]) in bounds.into_iter().enumerate() {
        let mend = "Check the units of the voxels and of `center_frequency`, or image a smaller region.";
        limits::check(
            "wavelengths across the volume and the array",
            (high - low) as usize,
            limits::VOLUME_WAVELENGTHS,
            mend,
        )?;
        let [first, last] =
            [low - LEAST_REACH, high + LEAST_REACH].map(|place| (place / f64::from(KNOT_SPACING)).round());
        (knots.first[axis], knots.counts[axis]) = (first as f32 * KNOT_SPACING, (last - first) as u32 + 1);
    }
    // The host holds each face a few times over as it lays them.
    memory::expect_room("the surfaces", 32 * (levels + 1) * knots.count())?;
    Ok(knots)
}

/// Sorts voxels into tiles. `place` gives each in the back ends' units.
fn tiles(count: usize, place: impl Fn(usize) -> [f64; 3]) -> Result<Tiles> {
    let voxel = |index: usize| {
        let [x, y, z] = place(index).map(|part| part as f32);
        ListedPixel { x, y, z, index: index as u32 }
    };
    Ok(Tiles::of_voxels(memory::collected("voxels", (0..count).map(voxel))?))
}

/// The rms of what a face has at periods of up to about four wavelengths, which the rays between two anchors miss.
fn roughness(knots: &Knots, depths: &[Node]) -> f64 {
    let ([width, height], margin) =
        (knots.counts.map(|count| count as usize), (LEAST_REACH / f64::from(KNOT_SPACING)) as usize - 2);
    let inside =
        || (margin..height - margin).flat_map(|row| (margin..width - margin).map(move |column| row * width + column));
    let over = |step: usize| {
        let z = |k: usize| f64::from(depths[k].z);
        let ripple =
            |k: usize| (z(k - 2 * step) + z(k + 2 * step) - 4.0 * (z(k - step) + z(k + step)) + 6.0 * z(k)) / 16.0;
        (inside().map(|k| ripple(k).powi(2)).sum::<f64>() / inside().count() as f64).sqrt()
    };
    [1, 3, width, 3 * width].map(over).into_iter().fold(0.0, f64::max)
}
