//! Takes the jitter out of a block's measured postures.
//!
//! Blood in the patches shakes them at its own Doppler frequency. Moving the tissue by that would give the blood a mirror image.

use std::array::from_fn;

use super::warp::corners_m;
use crate::model::{Plan, Pose, Posture};
use crate::numerics::vector::{centroid, minus};
use crate::numerics::{greatest, greatest_at, inner, mean, polynomials, quantile};

/// The postures of a block's frames without their jitter: their mean if they differ by no more than that, and else smooth.
pub fn steadied(plan: &Plan, postures: Vec<Posture>) -> Vec<Posture> {
    /// A scatter of this many wavelengths along the beam or across it is negligible, and noise makes no more than that many.
    const NEGLIGIBLE: [f64; 3] = [1.0 / 150.0, 1.0 / 150.0, 1.0 / 400.0];
    const NOISIEST: f64 = 1.0 / 40.0;
    let parts = [|own: &Posture| own.skull, |own: &Posture| own.brain];
    let [skull, brain] = parts.map(|part| Pose::new(centroid(postures.iter().map(|own| part(own).numbers()))));
    let is_steady = |(part, usual): (fn(&Posture) -> Pose, Pose)| {
        corners_m(plan.scan.box_m()).into_iter().all(|at| {
            let offs = Vec::from_iter(
                postures
                    .iter()
                    .map(|own| minus(part(own).moves(at), usual.moves(at)).map(|own| own / plan.wavelength_m())),
            );
            (0..3).all(|axis| {
                let noise =
                    mean(offs.windows(2).map(|two| (two[1][axis] - two[0][axis]).powi(2) / 2.0)).min(NOISIEST.powi(2));
                // In three frames a drift looks like noise.
                let allowed = NEGLIGIBLE[axis].powi(2) + if offs.len() > 3 { 2.0 * noise } else { 0.0 };
                mean(offs.iter().map(|own| own[axis].powi(2))) < allowed
            })
        })
    };
    if parts.into_iter().zip([skull, brain]).all(is_steady) {
        return vec![Posture { skull, brain }; postures.len()];
    }
    let [skulls, brains] = parts.map(|part| smoothed(plan, &Vec::from_iter(postures.iter().map(part))));
    skulls.into_iter().zip(brains).map(|(skull, brain)| Posture { skull, brain }).collect()
}

/// The polynomials of least degree that follow some poses, in pieces that end where the head jumps.
fn smoothed(plan: &Plan, poses: &[Pose]) -> Vec<Pose> {
    /// The frames of a piece, and how many of them it takes for each degree.
    const LENGTHS: [usize; 2] = [12, 256];
    const FRAMES_EACH: usize = 5;
    /// A degree counts if it has this many times the energy of the usual high one.
    const STANDS: f64 = 30.0;
    /// No jitter is as large as this many wavelengths, across the beam and along it.
    const JUMP: [f64; 3] = [1.0 / 8.0, 1.0 / 8.0, 1.0 / 50.0];
    let (count, corners_m) = (poses.len(), corners_m(plan.scan.box_m()));
    let in_two = |first: usize| [smoothed(plan, &poses[..first]), smoothed(plan, &poses[first..])].concat();
    if count < LENGTHS[0] {
        return poses.into();
    } else if count > LENGTHS[1] {
        return in_two(count / 2);
    }
    let times = Vec::from_iter((0..count).map(|frame| (2 * frame + 1) as f64 / count as f64 - 1.0));
    let (most, mut degrees) = (2 + count / FRAMES_EACH, 1);
    let basis = polynomials(&times, count.min(2 * most));
    let parts: [Vec<f64>; 6] = from_fn(|k| {
        let course = Vec::from_iter(poses.iter().map(|own| own.numbers()[k]));
        let parts = Vec::from_iter(basis.iter().map(|own| inner(own, &course)));
        let usual = quantile(parts[most / 2..].iter().map(|own| own * own), 0.5);
        degrees =
            degrees.max(parts[..most].iter().rposition(|own| own * own > STANDS * usual).map_or(0, |last| last + 1));
        parts
    });
    let at = |frame: usize| Pose::new(from_fn(|k| (0..degrees).map(|own| parts[k][own] * basis[own][frame]).sum()));
    let apart = |one: &Pose, other: &Pose| {
        let offs = corners_m.into_iter().map(|at| minus(one.moves(at), other.moves(at)));
        greatest(offs.flat_map(|own| (0..3).map(move |axis| own[axis].abs() / JUMP[axis]))) / plan.wavelength_m()
    };
    let smooth = Vec::from_iter((0..count).map(at));
    if smooth.iter().zip(poses).all(|(one, other)| apart(one, other) < 1.0) {
        return smooth;
    }
    let (before, step) = greatest_at(poses.windows(2).map(|two| apart(&two[0], &two[1])));
    let is_jump = step > 3.0 * quantile(poses.windows(2).map(|two| apart(&two[0], &two[1])), 0.9);
    in_two(if is_jump { before + 1 } else { count / 2 })
}
