//! Where the rays start: the elements, and their arrivals under the lens.

use super::units::Units;
use crate::backend::{Element, Lattice, NODE_SPACING};
use crate::error::Result;
use crate::memory;
use crate::model::Plan;

pub fn elements(plan: &Plan, units: &Units) -> Vec<Element> {
    // What little a flat array's depths scatter by would swing its normals, and under a lens nothing else sees it.
    let level = plan.medium.lens.is_some() && plan.medium.curved_face.is_none();
    let normals = if level { vec![[0.0, 1.0]; plan.probe.elements()] } else { plan.probe.normals() };
    let element = |(k, [normal_x, normal_z]): (usize, [f64; 2])| Element {
        x: units.x(plan.probe.x_m[k]) as f32,
        z: units.z(plan.probe.z_m[k]) as f32,
        normal_x: normal_x as f32,
        normal_z: normal_z as f32,
    };
    normals.into_iter().enumerate().map(element).collect()
}

/// What the given arrivals add to each element's straight ray at each node: a time and its slope.
pub fn lens_delays(plan: &Plan, units: &Units, lattice: &Lattice) -> Result<Vec<[f32; 2]>> {
    let lines = plan.medium.lens.as_ref().map_or(&[][..], |lens| &lens.extra_delays_s);
    let mut delays = memory::reserved("`lens_arrival_time`", lines.len() * lattice.nodes as usize)?;
    for line in lines {
        delays.extend(units.nodes_m(lattice).map(|x| {
            let [late, slope] = line.with_slope(x, f64::from(NODE_SPACING) * units.wavelength_m);
            [late, slope * units.wavelength_m].map(|seconds| (seconds * plan.sampling.center_hz) as f32)
        }));
    }
    Ok(delays)
}
