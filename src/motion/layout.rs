//! Where the patches lie.

use std::array::from_fn;

use crate::model::{Bone, PatchLayout, Plan, Skull};
use crate::numerics::series::spaced;
use crate::numerics::vector::along;
use crate::numerics::{greatest, pairs, span};

/// The wavelengths from one point of a patch to the next, along the beam.
const AXIAL_STEP: f64 = 0.4;
/// The least and the most across it. A narrow aperture makes wide speckle.
const LATERAL_STEPS: [f64; 2] = [0.6, 2.0];
/// The wavelengths under the bone in which its own echo outweighs the brain's.
const CLEARANCE: f64 = 4.0;
/// The patches span at most this many wavelengths of depth, since the shallow ones have the least noise.
const DEEPEST: f64 = 70.0;
/// They keep to this share of the array's width, which every wave lights.
const WIDTH: f64 = 0.6;

/// The speed under the skull.
pub fn brain_speed_m_s(plan: &Plan) -> f64 {
    let under = |bone: &Bone| if bone.surfaces == 1 { bone.speed_m_s } else { bone.brain_speed_m_s };
    plan.medium.bone.as_ref().map_or(plan.medium.water_speed_m_s, under)
}

/// The places of a patch's points, with z the fastest and then x.
pub fn points(layout: &PatchLayout, middle_m: [f64; 3], steps_m: [f64; 3]) -> impl Iterator<Item = [f64; 3]> + use<> {
    let shape @ [columns, _, rows] = layout.shape;
    (0..layout.points()).map(move |k| {
        let index = [k / rows % columns, k / rows / columns, k % rows];
        along(middle_m, from_fn(|axis| (index[axis] as f64 - (shape[axis] - 1) as f64 / 2.0) * steps_m[axis]), 1.0)
    })
}

/// The middle of each patch, and the steps within one. Those of the brain lie among the user's pixels as far as they can,
/// since the brain does not move quite as one.
pub fn arrange(plan: &Plan, layout: &PatchLayout, skull: Option<&Skull>) -> (Vec<[f64; 3]>, [f64; 3]) {
    let (wavelength_m, [x_m, y_m, z_m]) = (brain_speed_m_s(plan) / plan.sampling.center_hz, plan.scan.box_m());
    let arrays_m = [span(&plan.probe.x_m), if plan.is_volume() { span(&plan.element_y_m) } else { [0.0; 2] }];
    let middle_m = arrays_m.map(|[low, high]| (low + high) / 2.0);
    let depth_m = |face: usize, [x_m, y_m]: [f64; 2]| skull?.face(face).map(|face| face.on(&[x_m], &[y_m])[0]);

    let (skin_m, height_m) = (plan.deepest_skin_m(), layout.shape[2] as f64 * AXIAL_STEP * wavelength_m);
    let sides = [0, 1].map(|end| [0, 1].map(|axis| middle_m[axis] + WIDTH * (arrays_m[axis][end] - middle_m[axis])));
    let [outer_m, inner_m] = [0, 1].map(|face| greatest(sides.iter().filter_map(|&side| depth_m(face, side))));
    let top_m = skin_m.max(outer_m).max(inner_m) + CLEARANCE * wavelength_m;
    // Sound passes the bone sooner, so the record reaches deeper than it would without it.
    let sooner = plan.medium.bone.as_ref().map_or(0.0, |bone| 1.0 - plan.medium.water_speed_m_s / bone.speed_m_s);
    let [first_m, last_m] = plan.recorded_depths_m().map(|own| own + (sooner * (inner_m - outer_m)).max(0.0));
    let mut depths_m = [z_m[0].max(top_m).max(first_m), z_m[1].min(last_m)];
    // The scalp's first reverberation moves twice as far as the head.
    let quiet_m = top_m + (outer_m - skin_m).max(0.0);
    depths_m[0] = depths_m[0].max(quiet_m.min(depths_m[1] - 3.0 * height_m));
    depths_m[1] = depths_m[1].min(depths_m[0] + DEEPEST * wavelength_m);
    let room_m = [top_m.max(first_m), last_m];
    let along_z = spread(layout.in_brain[2], depths_m, room_m, height_m);

    let lateral_m = arrays_m.map(|[low, high]| {
        let half_m = (high - low) / 2.0;
        let sine = half_m / half_m.hypot(along_z[0] - plan.probe.face_m());
        wavelength_m * (0.3 / sine.max(0.3 / LATERAL_STEPS[1])).max(LATERAL_STEPS[0])
    });
    let across = |counts: [usize; 3], wanted_m: [[f64; 2]; 2]| {
        [0, 1].map(|axis| {
            let size_m = layout.shape[axis] as f64 * lateral_m[axis];
            let lit_m = [sides[0][axis] - size_m / 2.0, sides[1][axis] + size_m / 2.0];
            let wanted_m = [wanted_m[axis][0].max(lit_m[0]), wanted_m[axis][1].min(lit_m[1])];
            if counts[axis] == 1 { vec![middle_m[axis]] } else { spread(counts[axis], wanted_m, lit_m, size_m) }
        })
    };
    let sites = |[x_m, y_m]: [Vec<f64>; 2]| Vec::from_iter(pairs(&x_m, &y_m));
    let (in_brain, on_skull) = (sites(across(layout.in_brain, [x_m, y_m])), sites(across(layout.on_skull, arrays_m)));
    let in_brain = along_z.iter().flat_map(|&z_m| in_brain.iter().map(move |&[x_m, y_m]| [x_m, y_m, z_m]));
    let on_skull = on_skull.iter().map(|&site| [site[0], site[1], depth_m(0, site).unwrap_or(top_m)]);
    let places_m = in_brain.chain(on_skull.take(layout.counts()[1])).collect();
    (places_m, [lateral_m[0], lateral_m[1], AXIAL_STEP * wavelength_m])
}

/// The middles of some patches of a size, which fill a `wanted` range. If that is too small they reach beyond it, as far as
/// there is `room`.
fn spread(count: usize, wanted: [f64; 2], room: [f64; 2], size: f64) -> Vec<f64> {
    /// The least distance from the first middle to the last, in sizes.
    const LEAST: f64 = 0.8;
    let half = (wanted[1] - wanted[0] - size).max(LEAST * size) / 2.0;
    let middle = ((wanted[0] + wanted[1]) / 2.0).min(room[1] - half - size / 2.0).max(room[0] + half + size / 2.0);
    spaced(middle - half, middle + half, count).collect()
}
