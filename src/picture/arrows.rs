//! The arrows of vector flow on a plane.

use super::frame::Frame;
use super::planes::plane_axes;
use super::shades::Ranges;
use crate::numerics::vector::{along, length};
use crate::numerics::{greatest, greatest_at};
use crate::pixels::View;

/// The cells along the picture's longer side. Each has an arrow, at its strongest flow.
const CELLS: f64 = 30.0;
/// The length of the arrow of the scale's fastest flow, in cells. No arrow is longer.
const LONGEST: f64 = 1.6;
/// How far back and aside the barbs reach, as shares of the arrow.
const BARB: [f64; 2] = [0.35, 0.18];

/// One line in millimetres, with NaN between the arrows. `frame` lies on the pixels of a view, which is seen along an axis.
pub fn arrows(frame: &Frame, view: &View, seen_along: usize, ranges: &Ranges) -> Vec<[f64; 2]> {
    let Some(parts) = &frame.vector else { return Vec::new() };
    let (axes_mm, rows) = ([&view.across_mm, &view.down_mm], view.down_mm.len());
    let cell_mm = greatest(axes_mm.map(|axis| axis[axis.len() - 1] - axis[0])) / CELLS;
    let [wide, tall] = axes_mm.map(|axis| axis.iter().take_while(|&tick| tick - axis[0] < cell_mm).count().max(1));
    let velocity = |pixel: usize| plane_axes(seen_along).map(|axis| parts[axis][pixel] / ranges.fastest_m_s);
    let strength = |pixel: usize| match &frame.power {
        _ if !ranges.shows_flow(frame, pixel) || !length(velocity(pixel)).is_normal() => f64::NAN,
        Some(power) => power[pixel],
        None => length(velocity(pixel)),
    };
    let mut line = Vec::new();
    for (left, top) in
        (0..axes_mm[0].len()).step_by(wide).flat_map(|left| (0..rows).step_by(tall).map(move |top| (left, top)))
    {
        let mut pixels = (left..axes_mm[0].len().min(left + wide))
            .flat_map(|column| (top..rows.min(top + tall)).map(move |row| column * rows + row));
        let (best, strongest) = greatest_at(pixels.clone().map(strength));
        let Some(pixel) = pixels.nth(best).filter(|_| !strongest.is_nan()) else { continue };
        let [across, down] = velocity(pixel).map(|own| own * LONGEST * cell_mm / length(velocity(pixel)).max(1.0));
        let tip = along([axes_mm[0][pixel / rows], axes_mm[1][pixel % rows]], [across, down], 0.5);
        let barb = |side: f64| along(along(tip, [across, down], -BARB[0]), [-down, across], side * BARB[1]);
        line.extend([along(tip, [across, down], -1.0), tip, barb(1.0), tip, barb(-1.0), [f64::NAN; 2]]);
    }
    line
}
