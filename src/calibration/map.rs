//! What a map of speeds says of the skull under the array, so that it can be compared with the echoes.

use super::speed::USUAL_SPEED_M_S;
use crate::error::Warning;
use crate::model::{Bone, Lens, Medium, Paths, Plan, Skull, SpeedMap};
use crate::numerics::{Polyline, quantile, span};

/// A map is bone where it is faster than this, and a lens where it is slower than that.
const BONE_M_S: f64 = 2200.0;
const LENS_M_S: f64 = 1300.0;
/// The depth at which a face is put that the map does not have.
pub const NOWHERE_M: f64 = 1.0;
/// The columns under the array at which it is read, and the steps to a wavelength down each.
const COLUMNS: usize = 17;
const STEPS: f64 = 8.0;
/// It is read down to this many wavelengths under the array at most.
const DEEPEST: f64 = 200.0;

/// The warning for a map that changes along an axis, but only beside the array and the pixels.
pub fn misses(plan: &Plan, map: &SpeedMap) -> Option<Warning> {
    let (rows, [across_m, down_m]) = (map.z_m.len(), plan.scan.bounds_m());
    let values = &map.slowness_s_m;
    let changes = [
        values.iter().zip(&values[rows..]).any(|(a, b)| a != b),
        values.chunks(rows).any(|all| all.iter().any(|&own| own != all[0])),
    ];
    let used_m = [(&plan.probe.x_m, across_m), (&plan.probe.z_m, down_m)]
        .map(|(own_m, scan_m)| span(&[span(own_m), scan_m].concat()));
    let mut axes = [("x", &map.x_m), ("z", &map.z_m)].into_iter().zip(used_m).zip(changes);
    axes.find_map(|(((axis, points_m), [least_m, most_m]), changes)| {
        let [first_m, last_m] = span(points_m);
        (changes && (last_m < least_m || first_m > most_m)).then(|| Warning {
            id: "TUI:wrongMedium",
            message: format!(
                "`sound_speed_map` runs from {axis} = {:.1} to {:.1} mm, and the array and the pixels from {:.1} to {:.1}, so only its edge \
                 is used. Move it into the probe's axes.",
                1e3 * first_m,
                1e3 * last_m,
                1e3 * least_m,
                1e3 * most_m
            ),
        })
    })
}

/// One column of a map, as the depths at which its lens ends, and its bone begins and ends, and the mean speeds above each.
fn column(plan: &Plan, map: &SpeedMap, x_m: f64) -> ([f64; 3], [Option<f64>; 3]) {
    let (face_m, step_m) = (plan.probe.face_m(), plan.wavelength_m() / STEPS);
    let depth_m = |step: usize| face_m + step as f64 * step_m;
    let slowness =
        Vec::from_iter((0..(DEEPEST * STEPS) as usize).map(|k| map.slowness_s_m([x_m, depth_m(k) + step_m / 2.0])));
    let is_bone = |slowness_s_m: &f64| slowness_s_m * BONE_M_S < 1.0;
    let lens = slowness.iter().take_while(|&slowness_s_m| slowness_s_m * LENS_M_S > 1.0).count();
    let outer = slowness.iter().position(is_bone).unwrap_or(slowness.len());
    // The pores of a bone do not end it.
    let inner = slowness.iter().rposition(is_bone).map_or(slowness.len(), |last| last + 1);
    let speeds = [0..lens, lens..outer, outer..inner]
        .map(|steps| (!steps.is_empty()).then(|| steps.len() as f64 / slowness[steps].iter().sum::<f64>()));
    ([lens, outer, inner].map(|step| if step == slowness.len() { NOWHERE_M } else { depth_m(step) }), speeds)
}

/// The layers that are most like a map, and its skull. There are none under a curved array, or where it has no scalp.
pub fn as_layers(plan: &Plan, map: &SpeedMap) -> Option<(Medium, Skull)> {
    let ([left_m, right_m], [top_m, face_m]) = (span(&plan.probe.x_m), span(&plan.probe.z_m));
    if face_m - top_m > plan.wavelength_m() / STEPS || right_m - left_m < plan.wavelength_m() {
        return None;
    }
    let x_m = Vec::from_iter((0..COLUMNS).map(|k| left_m + (right_m - left_m) * k as f64 / (COLUMNS - 1) as f64));
    let columns = Vec::from_iter(x_m.iter().map(|&x_m| column(plan, map, x_m)));
    let speed_m_s = |layer: usize| {
        Some(quantile(columns.iter().filter_map(|(_, speeds)| speeds[layer]), 0.5)).filter(|&speed| speed > 0.0)
    };
    let depths_m = |face: usize| Vec::from_iter(columns.iter().map(|(depths_m, _)| depths_m[face]));
    let (water_speed_m_s, skin_m) = (speed_m_s(1)?, quantile(depths_m(0), 0.5));
    let lens = speed_m_s(0).filter(|_| skin_m > face_m);
    let medium = Medium {
        paths: Paths::Refracted,
        lens: lens.map(|speed_m_s| Lens::under("sound_speed_map", Polyline::flat(skin_m), speed_m_s)),
        bone: Some(Bone::new(speed_m_s(2).unwrap_or(USUAL_SPEED_M_S), water_speed_m_s)),
        ..Medium::uniform(water_speed_m_s)
    };
    Some((medium, Skull::new(x_m, Vec::new(), vec![depths_m(1), depths_m(2)])))
}
