//! A face in a volume, and the delay along one. `kernels/face.cuh` does the same operations in the same order.

use crate::backend::{KNOT_SPACING, Knots};

/// A face at one place.
#[derive(Clone, Copy, Default)]
pub struct FacePoint {
    pub z: f32,
    pub slope: [f32; 2],
    /// The second derivatives: xx, xy and yy.
    pub bend: [f32; 3],
}

/// Where a place lies along one axis, when it is held to the cells from `margin` knots inside each end.
/// It gives the knot before it, its share of the way to the next, and how far it was moved.
#[inline(always)]
fn locate(knots: &Knots, axis: usize, place: f32, margin: u32) -> (usize, f32, f32) {
    let (along, last) = ((place - knots.first[axis]) * (1.0 / KNOT_SPACING), knots.counts[axis] - 1 - margin);
    let held = along.max(margin as f32).min(last as f32);
    let knot = (held as u32).min(last - 1);
    (knot as usize, held - knot as f32, (along - held) * KNOT_SPACING)
}

/// A cubic B-spline through four values, and its two derivatives, at the share `u` of its middle interval.
#[inline(always)]
fn spline([a, b, c, d]: [f32; 4], u: f32) -> [f32; 3] {
    let (slope, bend, jerk) = ((c - a) * 0.5, (a - b) + (c - b), (d - a) + 3.0 * (b - c));
    [
        b + (bend * (1.0 / 6.0) + u * (slope + u * (bend * 0.5 + u * (jerk * (1.0 / 6.0))))),
        (slope + u * (bend + u * (jerk * 0.5))) * (1.0 / KNOT_SPACING),
        (bend + u * jerk) * (1.0 / (KNOT_SPACING * KNOT_SPACING)),
    ]
}

/// Beyond the knots it goes on along its tangents.
#[inline(always)]
pub fn face_at(knots: &Knots, values: &[f32], [x, y]: [f32; 2]) -> FacePoint {
    let ((column, u, beyond_x), (row, v, beyond_y)) = (locate(knots, 0, x, 1), locate(knots, 1, y, 1));
    let along = |k: usize| {
        let first = (row - 1 + k) * knots.counts[0] as usize + column - 1;
        spline(*values[first..].first_chunk().expect("the place was held"), u)
    };
    let rows = [along(0), along(1), along(2), along(3)];
    let across = |order: usize| spline([rows[0][order], rows[1][order], rows[2][order], rows[3][order]], v);
    let ([z, slope_y, yy], [slope_x, xy, _], [xx, ..]) = (across(0), across(1), across(2));
    let bend = if beyond_x == 0.0 && beyond_y == 0.0 { [xx, xy, yy] } else { [0.0; 3] };
    FacePoint { z: z + (slope_x * beyond_x + slope_y * beyond_y), slope: [slope_x, slope_y], bend }
}

/// Linear between the knots, and flat beyond them.
#[inline(always)]
fn delay_at(knots: &Knots, delays: &[f32], [x, y]: [f32; 2]) -> f32 {
    let ((column, u, _), (row, v, _)) = (locate(knots, 0, x, 0), locate(knots, 1, y, 0));
    let along = |row: usize| {
        let first = row * knots.counts[0] as usize + column;
        delays[first] + u * (delays[first + 1] - delays[first])
    };
    let near = along(row);
    near + v * (along(row + 1) - near)
}

/// What so many `screens` add to the ray from an `element` that crosses the face at `crossing`.
#[inline(always)]
pub fn screen_delay(knots: &Knots, delays: &[f32], screens: u32, element: [f32; 2], crossing: [f32; 2]) -> f32 {
    let mut delay = delay_at(knots, delays, crossing);
    for screen in 1..screens {
        let share = screen as f32 / screens as f32;
        let place = [0, 1].map(|axis| crossing[axis] + share * (element[axis] - crossing[axis]));
        delay += delay_at(knots, &delays[screen as usize * knots.count()..], place);
    }
    delay
}
