//! Where an inner face that porous bone hides may lie.
//!
//! Its echo is lost among the pores' in any one column. Along a straight line under the outer face it adds up, and below
//! it the bone stops scattering.

use std::ops::Range;

use super::picture::Picture;
use crate::model::Wedge;

/// The tilts against the outer face that are tried: this many steps to each side, in rows across the whole picture.
const TILTS: i32 = 12;
/// The rows under a line in which the fall is measured, and the least fall of a face.
const UNDER: Range<usize> = 4..8;
const FALL: f32 = 2.0;

/// The line or plane within some `rows` whose mean is a peak of at least `least`, with the steepest fall under it.
pub fn faint_face(picture: &Picture, rows: Range<usize>, least: f32) -> Option<Wedge> {
    let (count, [width, slices], axes_m) = (picture.columns(), picture.grid.counts(), picture.grid.axes_m());
    let ends_m = axes_m.map(|axis| axis.first().zip(axis.last()).map_or([0.0; 2], |(&first, &last)| [first, last]));
    let (mut best, along_y) = ((0.0, None), if slices > 1 { TILTS } else { 0 });
    for tilts in (-along_y..=along_y).flat_map(|in_y| (-TILTS..=TILTS).map(move |in_x| [in_x, in_y])) {
        let mut means = vec![0.0; picture.rows()];
        for index in 0..count {
            let rise = |tilt: i32, k: usize, count: usize| tilt as f32 * (k as f32 / (count - 1).max(1) as f32 - 0.5);
            let shift = (rise(tilts[0], index % width, width) + rise(tilts[1], index / width, slices)).round() as isize;
            let column = picture.column(index);
            for (row, mean) in means.iter_mut().enumerate() {
                *mean += column[row.saturating_add_signed(shift).min(column.len() - 1)] / count as f32;
            }
        }
        for row in rows
            .clone()
            .filter(|&row| means[row] >= least && means[row] > means[row - 1] && means[row] >= means[row + 1])
        {
            let fall = means[row] / UNDER.map(|step| means[row + step]).fold(f32::INFINITY, f32::min);
            // The top of the pores has a fall under it too, as they shade each other.
            let merit = f64::from(fall) * picture.depth_m(row as f64).sqrt();
            if fall > FALL && merit > best.0 {
                let [above, here, below] = [row - 1, row, row + 1].map(|near| f64::from(means[near]));
                let wedge = Wedge {
                    thickness_m: picture.depth_m(row as f64 + 0.5 * (below - above) / (2.0 * here - above - below)),
                    middle_m: ends_m.map(|[first, last]| (first + last) / 2.0),
                    slopes: [0, 1].map(|axis| {
                        f64::from(tilts[axis]) * picture.step_m()
                            / (ends_m[axis][1] - ends_m[axis][0]).max(f64::MIN_POSITIVE)
                    }),
                };
                best = (merit, Some(wedge));
            }
        }
    }
    best.1
}
