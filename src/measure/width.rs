//! Widths at half of a peak.

use crate::numerics::series::at_index;
use crate::numerics::vector::{along, cross, minus, unit};
use crate::numerics::{Curve, least_at};

/// The steps at which a spline is read between two pixels.
const FINE: usize = 32;

/// A peak. A width is NaN where the image ends first.
#[derive(Clone, Copy)]
pub struct Spot {
    pub place_m: [f64; 3],
    pub widths_m: [f64; 3],
    pub peak: f64,
}

/// Unit vectors across and along the beam from an `apex` to a `place`. They are right-handed, and the first has no y. With
/// no apex, the beam runs along z.
pub fn beam_axes(place: [f64; 3], apex: Option<[f64; 3]>) -> [[f64; 3]; 3] {
    let beam = apex.filter(|&apex| apex != place).map_or([0.0, 0.0, 1.0], |apex| unit(minus(place, apex)));
    let across = if beam[0] == 0.0 && beam[2] == 0.0 { [1.0, 0.0, 0.0] } else { unit([beam[2], 0.0, -beam[0]]) };
    [across, cross(beam, across), beam]
}

/// On the line through a `place` in a unit direction. `read` gives the image at places that lie within a `step` of each
/// other, and NaN outside it.
pub fn width_along(
    read: impl Fn(&[[f64; 3]]) -> Vec<f64>,
    place: [f64; 3],
    way: [f64; 3],
    step: f64,
    peak: f64,
) -> f64 {
    let fine = step / FINE as f64;
    let reach = |side: f64| {
        let mut last = peak;
        for first in (1..).step_by(FINE) {
            let places = Vec::from_iter((first..first + FINE).map(|k| along(place, way, side * fine * k as f64)));
            for (k, value) in (first..).zip(read(&places)) {
                if value < peak / 2.0 || value.is_nan() {
                    return fine * (k as f64 - (peak / 2.0 - value) / (last - value));
                }
                last = value;
            }
        }
        unreachable!("an image has an end")
    };
    if fine > 0.0 { reach(-1.0) + reach(1.0) } else { f64::NAN }
}

/// About a `place`, of a spline through the `values` along an axis.
pub fn width_on_axis(axis: &[f64], values: &[f64], place: f64, peak: f64) -> f64 {
    let (Some(curve), count) = (Curve::through(axis, values), FINE * (axis.len() - 1) + 1) else { return f64::NAN };
    let fine = |k: usize| at_index(axis, k as f64 / FINE as f64);
    let value = |k: usize| curve.at(fine(k))[0];
    let best = least_at((0..count).map(|k| (fine(k) - place).abs())).0;
    let crossing = |low: usize, high: usize| {
        fine(low) + (fine(high) - fine(low)) * (peak / 2.0 - value(low)) / (value(high) - value(low))
    };
    let is_low = |&k: &usize| value(k) < peak / 2.0;
    match ((0..best).rfind(is_low), (best + 1..count).find(is_low)) {
        (Some(left), Some(right)) => crossing(right, right - 1) - crossing(left, left + 1),
        _ => f64::NAN,
    }
}
