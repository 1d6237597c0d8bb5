//! The parts of a scene that only a volume has.

mod array;
mod fronts;

use super::units::{LEAST_REACH, ON_SURFACE_M, Units};
use crate::backend::{KNOT_SPACING, Knots, ListedPixel, Node, Tiles, Volume, WaveEdges};
use crate::error::Result;
use crate::model::Plan;
use crate::numerics::span;
use crate::{limits, memory};

pub use array::is_flat;

/// `wave_delays` are in periods, as `[wave][element]`. It also gives the edges of each wave that comes from a line.
pub fn build(plan: &Plan, units: &Units, levels: usize, wave_delays: &[f32]) -> Result<(Volume, Vec<WaveEdges>)> {
    let mut volume = array::arrange(plan, units, knots(plan, units, levels)?);
    let edges = fronts::describe(plan, &mut volume, wave_delays)?;
    Ok((volume, edges))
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
        let mend = "Check the units of the voxels and of Setup.CenterFrequency, or image a smaller region.";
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
pub fn tiles(count: usize, place: impl Fn(usize) -> [f64; 3]) -> Result<Tiles> {
    let voxel = |index: usize| {
        let [x, y, z] = place(index).map(|part| part as f32);
        ListedPixel { x, y, z, index: index as u32 }
    };
    Ok(Tiles::of_voxels(memory::collected("voxels", (0..count).map(voxel))?))
}

/// The rms of what a face has at periods of up to about four wavelengths, which the rays between two anchors miss.
pub fn roughness(knots: &Knots, depths: &[Node]) -> f64 {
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
