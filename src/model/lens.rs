//! What lies at the top of a layered medium: the array's face, and the lens on it.

use super::medium::Lens;
use super::plan::Plan;
use super::unit::Unit;
use crate::error::{G, Result, fail};
use crate::memory;
use crate::numerics::{Curve, Polyline, span};

/// Elements and lens points within this many wavelengths of the array's face are in it.
const FACE_TOLERANCE: f64 = 0.01;

/// The spline through the elements, unless they lie in a plane or on a dome.
pub fn curved_face(plan: &Plan) -> Result<Option<Curve>> {
    let (probe, tolerance_m) = (&plan.probe, FACE_TOLERANCE * plan.wavelength_m());
    let [top, bottom] = span(&probe.z_m);
    if bottom - top <= tolerance_m || !plan.is_even_along_y() {
        return Ok(None);
    }
    let mut places: Vec<(f64, f64)> = probe.order().iter().map(|&k| (probe.x_m[k], probe.z_m[k])).collect();
    places.dedup();
    let (mut x_m, mut z_m): (Vec<f64>, Vec<f64>) = places.into_iter().unzip();
    if x_m[0] > x_m[x_m.len() - 1] {
        x_m.reverse();
        z_m.reverse();
    }
    if let Some(pair) = x_m.windows(2).find(|pair| pair[1] - pair[0] < 1e-3 * tolerance_m) {
        fail!(
            Value,
            "The array turns back on itself at `element_x` = {}; `.processing_type` 2 needs one that runs from one side to the \
             other. Check `element_x` and `element_z`, or use type 1 or 3.",
            G(pair[1])
        );
    }
    Ok(Curve::through(&x_m, &z_m))
}

/// The surface that lies `thickness_m` in front of the array, along its normals.
fn in_front(plan: &Plan, thickness_m: f64) -> Result<Polyline> {
    /// Corners this close together are lost between the nodes that rays are cast through.
    const CORNERS_PER_WAVELENGTH: f64 = 16.0;
    const MOST_CORNERS: f64 = 1e6;
    let Some(face) = &plan.medium.curved_face else { return Ok(Polyline::flat(plan.probe.face_m() + thickness_m)) };
    // The rays of an end element cross the lens beside the array too.
    let ([left, right], beyond_m) = (span(&plan.probe.x_m), 4.0 * thickness_m + plan.wavelength_m());
    let width_m = right - left + 2.0 * beyond_m;
    let steps = (width_m / plan.wavelength_m() * CORNERS_PER_WAVELENGTH).ceil().min(MOST_CORNERS);
    let corner = |k: usize| {
        let x_m = left - beyond_m + width_m * k as f64 / steps;
        let [z_m, slope] = face.at(x_m);
        let down_m = thickness_m / slope.hypot(1.0);
        (x_m - slope * down_m, z_m + down_m)
    };
    memory::expect_room("the lens", 32 * steps as usize)?;
    let (x, z): (Vec<f64>, Vec<f64>) = (0..=steps as usize).map(corner).unzip();
    if !x.is_sorted_by(|a, b| a < b) {
        fail!(
            Value,
            "`lens_thickness` is {}, and `element_z` bends more tightly than that; expected a smooth array for a lens to lie on. Smooth \
             `element_z`, or give `lens_index`.",
            G(thickness_m)
        );
    }
    Ok(Polyline { x, z })
}

/// The lens as it lies on a plan's array, or `None` if it has no thickness.
pub fn laid(mut lens: Lens, plan: &Plan) -> Result<Option<Lens>> {
    if let Some(thickness_m) = lens.thickness_m {
        if Unit::THICKNESS.check(lens.setting, thickness_m)? == 0.0 {
            return Ok(None);
        }
        lens.surface = in_front(plan, thickness_m)?;
    }
    let (Lens { surface, setting, .. }, probe) = (&lens, &plan.probe);
    let ([top, bottom], tolerance) = (span(&probe.z_m), FACE_TOLERANCE * plan.wavelength_m());
    if plan.medium.curved_face.is_none() && bottom - top > tolerance {
        fail!(
            Value,
            "`{setting}` asks for a lens, but `element_z` changes along y; expected a flat array, or one that bends along x alone. Set it to 0."
        );
    }
    // A curved array is compared with the lens at its elements, and a flat one everywhere.
    let depths: Vec<[f64; 2]> = match plan.medium.curved_face {
        Some(_) => probe.x_m.iter().zip(&probe.z_m).map(|(&x_m, &z_m)| [surface.at(x_m), z_m]).collect(),
        None => span(&surface.z).map(|z_m| [z_m, probe.face_m()]).into(),
    };
    if let Some([lens, face]) = depths.iter().find(|[lens, face]| *lens < face - tolerance) {
        fail!(
            Value,
            "`{setting}` puts the lens surface at z = {}, above the elements at {}. Give a row of `medium_z` under them.",
            G(*lens),
            G(*face)
        );
    }
    if depths.iter().all(|[lens, face]| *lens <= face + tolerance) {
        return Ok(None);
    }
    Unit::SPEED.check("lens_sound_speed", lens.speed_m_s)?;
    Ok(Some(lens))
}
