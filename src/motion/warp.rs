//! What is left of the motion once the pixels and the skull have followed the head, in the form that the back ends undo.

use std::array::from_fn;

use nalgebra::Matrix4;

use super::layout::brain_speed_m_s;
use crate::backend::Shifts;
use crate::delays::placing;
use crate::error::Result;
use crate::model::{Plan, Pose, Posture};
use crate::numerics::vector::{centroid, distance, minus};
use crate::numerics::{Pivoted, greatest, span};

pub fn corners_m(bounds_m: [[f64; 2]; 3]) -> [[f64; 3]; 8] {
    from_fn(|corner| from_fn(|axis| bounds_m[axis][corner >> axis & 1]))
}

/// How far apart two postures put any corner of the image.
pub fn distance_m(plan: &Plan, one: &Posture, other: &Posture) -> f64 {
    let apart_m = |at, [one, other]: [Pose; 2]| distance(one.moves(at), other.moves(at));
    let both = |at| [[one.skull, other.skull], [one.brain, other.brain]].map(|poses| apart_m(at, poses));
    greatest(corners_m(plan.scan.box_m()).into_iter().flat_map(both))
}

/// The most radians that any corner's echo turns from one of some frames to the next.
pub fn fastest_turn_rad(plan: &Plan, postures: &[Posture]) -> f64 {
    let corners_m = corners_m(plan.scan.box_m());
    let step_m = |[one, other]: [Pose; 2]| {
        let steps_m = corners_m.map(|at| minus(one.moves(at), other.moves(at)));
        // The aperture's ends see a part of a step across the beam.
        greatest(steps_m.map(|[x, y, z]| z.abs() + x.hypot(y) / 4.0))
    };
    let both = |two: &[Posture]| [[two[0].skull, two[1].skull], [two[0].brain, two[1].brain]].map(step_m);
    2.0 * std::f64::consts::TAU / plan.wavelength_m() * greatest(postures.windows(2).flat_map(both)).max(0.0)
}

/// Some courses over a block's frames, which span any smooth function of the head's posture in them.
///
/// No resampling is exact, the probe sees moved speckle a little differently, and echoes that did not move have now been made
/// to. All that follows the posture, and blood does not, so the clutter filter removes these courses too.
pub fn courses(plan: &Plan, postures: &[Posture]) -> Result<Vec<Vec<f64>>> {
    /// They leave this much of such a function's energy, unless that takes more than so many, or more than one for so many frames.
    const LEFT: f64 = 1e-3;
    const MOST: usize = 24;
    const FRAMES_EACH: usize = 12;
    let (corners_m, wavenumber) = (corners_m(plan.scan.box_m()), std::f64::consts::TAU / plan.wavelength_m());
    let likeness = |one: usize, other: usize| postures[one].likeness(&postures[other], &corners_m, wavenumber);
    let columns = Pivoted::new(postures.len(), likeness, MOST.min(postures.len() / FRAMES_EACH), LEFT)?.columns;
    Ok(if columns.len() > 1 { columns } else { Vec::new() })
}

/// The shifts of some frames.
pub struct Residual {
    pub shifts: Vec<Shifts>,
    bounds_m: [[f64; 2]; 3],
    middle_m: [f64; 3],
    /// Along each axis, how far past the last pixel a value may be taken from. None where the pixels have no neighbours.
    margins_m: [Option<f64>; 3],
    /// `[part][axis]`: the least and the greatest of the shift in the image's middle, and of its rates.
    extremes: [[[[f64; 2]; 4]; 3]; 2],
}

impl Residual {
    /// Each frame has the head's posture, and that which its table was made for. If it `holds_skull`, that keeps the latter.
    pub fn new(plan: &Plan, frames: impl Iterator<Item = [Posture; 2]>, holds_skull: bool) -> Self {
        let bounds_m = plan.scan.box_m();
        let shifts = Vec::from_iter(frames.map(|[head, table]| {
            let back = placing::of_pixels(plan, &table.brain).try_inverse().unwrap_or_default();
            let row = |matrix: &Matrix4<f64>, axis: usize| from_fn(|k| matrix[(axis, k)] as f32);
            let (sinking, mut brain) = (head.skull.matrix() - table.skull.matrix(), back * head.brain.matrix());
            let rows = |moved: Matrix4<f64>| from_fn(|axis| row(&(moved - Matrix4::identity()), axis));
            if holds_skull {
                let stretch = brain_speed_m_s(plan) / plan.medium.water_speed_m_s - 1.0;
                brain.set_row(2, &(brain.row(2) + sinking.row(2) * stretch));
                return Shifts { parts: [back * table.skull.matrix(), brain].map(rows), sinking: [0.0; 4] };
            }
            Shifts { parts: [back * head.skull.matrix(), brain].map(rows), sinking: row(&sinking, 2) }
        }));
        let middle_m = centroid(corners_m(bounds_m));
        let extremes = from_fn(|part| {
            from_fn(|axis| {
                let rows = shifts.iter().map(|own| own.parts[part][axis].map(f64::from));
                let at_middle = |row: [f64; 4]| row[3] + (0..3).map(|k| row[k] * middle_m[k]).sum::<f64>();
                from_fn(|k| span(&Vec::from_iter(rows.clone().map(|row| if k < 3 { row[k] } else { at_middle(row) }))))
            })
        });
        let counts = plan.scan.grid().map_or([1; 3], |grid| [grid.x_m.len(), plan.scan.y_m().len(), grid.z_m.len()]);
        let margins_m = from_fn(|axis| {
            (counts[axis] > 1).then(|| (bounds_m[axis][1] - bounds_m[axis][0]) / (counts[axis] - 1) as f64 / 4.0)
        });
        Self { shifts, bounds_m, middle_m, margins_m, extremes }
    }

    /// No frame shifts a place of the skull (0) or of the brain (1) by less along an axis, or by more.
    #[inline]
    fn reach_m(&self, part: usize, axis: usize, place_m: [f64; 3]) -> [f64; 2] {
        let [rates @ .., mut reach_m] = self.extremes[part][axis];
        for (k, ends) in rates.into_iter().enumerate() {
            let [one, other] = ends.map(|rate| rate * (place_m[k] - self.middle_m[k]));
            reach_m = [reach_m[0] + one.min(other), reach_m[1] + one.max(other)];
        }
        reach_m
    }

    /// Whether a pixel stays in the image in every frame.
    #[inline]
    pub fn keeps(&self, part: usize, place_m: [f64; 3]) -> bool {
        (0..3).all(|axis| {
            let ([least_m, most_m], [low_m, high_m]) = (self.reach_m(part, axis, place_m), self.bounds_m[axis]);
            self.margins_m[axis]
                .is_none_or(|own| place_m[axis] + least_m >= low_m - own && place_m[axis] + most_m <= high_m + own)
        })
    }

    /// The largest shift of the brain along the axes that are resampled, and along the others.
    pub fn largest_m(&self) -> [f64; 2] {
        [true, false].map(|is_resampled| {
            let axes = (0..3).filter(|&axis| self.margins_m[axis].is_some() == is_resampled);
            let reaches_m = axes.flat_map(|axis| corners_m(self.bounds_m).map(|at| self.reach_m(1, axis, at)));
            greatest(reaches_m.flatten().map(f64::abs)).max(0.0)
        })
    }
}
