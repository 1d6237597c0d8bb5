//! The rigid motion that fits the shifts of some patches, by robust least squares.

use std::array::from_fn;
use std::f64::consts::TAU;

use nalgebra::{Matrix3, Matrix3x6, Matrix6, RowVector6, Vector3, Vector6};

use super::patch::{Match, Template};
use crate::model::Pose;
use crate::numerics::quantile;
use crate::numerics::vector::centroid;

/// No patch weighs more than one of this coherence, since the brain is not quite rigid.
const MOST_COHERENCE: f64 = 0.98;
/// A patch's weight halves where its misfit is this many times the usual one.
const OUTLYING: f64 = 2.5;

/// One patch's shift, in metres.
pub struct Shift {
    pub place_m: [f64; 3],
    /// By the envelope, and the information that gives beside that of the phase.
    pub shift_m: Vector3<f64>,
    information: Matrix3<f64>,
    /// What each number of a small pose adds to that shift, by turning the patch's phase.
    fanning: Matrix3x6<f64>,
    /// The carrier times the shift, up to whole turns.
    wave: Vector3<f64>,
    phase: f64,
    /// The phase's variance, as it is weighed and as it is.
    variances: [f64; 2],
    pub coherence: f64,
}

impl Shift {
    pub fn new(template: &Template, found: &Match, place_m: [f64; 3], steps_m: [f64; 3]) -> Self {
        let variance = |coherence: f64| (coherence.powi(-2) - 1.0).max(0.0) / (2.0 * template.grains);
        let scales = Vector3::from_fn(|axis, _| template.gains[axis] / steps_m[axis]);
        let wave = Vector3::from_fn(|axis, _| template.carrier[axis] / steps_m[axis]);
        let slopes =
            |axis: usize| wave.transpose() * (rates(from_fn(|k| f64::from(k == axis) * steps_m[k])) - rates([0.0; 3]));
        Self {
            place_m,
            fanning: Matrix3::from_diagonal(&scales.map(f64::recip))
                * template.fanning
                * Matrix3x6::from_rows(&[0, 1, 2].map(slopes)),
            shift_m: Vector3::from_fn(|axis, _| found.shift[axis] * steps_m[axis]),
            information: template.spread.component_mul(&(scales * scales.transpose())),
            wave,
            phase: found.phase,
            variances: [found.coherence.min(MOST_COHERENCE), found.coherence].map(variance),
            coherence: found.coherence,
        }
    }

    /// The phase, in the turn that is nearest to another.
    fn phase_near(&self, other: f64) -> f64 {
        self.phase - TAU * ((self.phase - other) / TAU).round()
    }

    /// How far a face has gone along its normal, beyond what a pose has it go.
    pub fn beyond_m(&self, pose: &Pose) -> f64 {
        (self.phase_near(self.wave.dot(&self.shift_m)) - self.wave.dot(&Vector3::from(pose.shift_m(self.place_m))))
            / self.wave.norm()
    }

    /// The standard error of its envelope's shift along the beam.
    pub fn axial_error_m(&self) -> f64 {
        (self.variances[1] / self.information.m33).sqrt()
    }

    /// That of `beyond_m`.
    pub fn error_m(&self) -> f64 {
        self.variances[1].sqrt() / self.wave.norm()
    }
}

/// How a place's shift changes with each number of a small pose.
pub fn rates(place_m: [f64; 3]) -> Matrix3x6<f64> {
    let columns = Pose::rates(place_m);
    Matrix3x6::from_fn(|axis, number| columns[number][axis])
}

/// The numbers of a small pose, and their covariance.
pub struct Fit {
    pub numbers: Vector6<f64>,
    pub covariance: Matrix6<f64>,
}

/// The pose of the brain. An echo that comes later appears `deeper` times as deep as its cause has moved.
pub fn brain(shifts: &[Shift], deeper: f64, is_matrix: bool) -> Option<Fit> {
    /// The first rounds go by the envelopes alone, which then say in which turn each phase lies.
    const ROUNDS: [usize; 2] = [2, 5];
    // What no patch shows stays 0: within a centimetre and a tenth of a radian, or wholly if it is out of a row's plane.
    let looseness = |number: usize| if number < 3 { 1e-2 } else { 0.1 };
    let prior = Matrix6::from_diagonal(&Vector6::from_fn(|number, _| f64::powi(looseness(number), -2)));
    let is_free = |number: usize| is_matrix || Pose::IN_PLANE.contains(&number);
    let scaled = |axis: usize, number: usize| f64::from(is_free(number)) * if axis == 2 { deeper } else { 1.0 };
    // The rates of each patch's envelope, and those of its phase.
    let both = |own: &Shift| {
        let [plain, fanned] =
            [rates(own.place_m), own.fanning].map(|rates| rates.component_mul(&Matrix3x6::from_fn(scaled)));
        (plain + fanned, own.wave.transpose() * plain)
    };
    let all = Vec::from_iter(shifts.iter().map(both));
    let mut weights = Vec::from_iter(shifts.iter().map(|own| own.variances[0].recip()));
    let mut fit = Fit { numbers: Vector6::zeros(), covariance: prior };
    for round in 0..ROUNDS[1] {
        let (mut normal, mut right, with_phase) = (prior, Vector6::zeros(), f64::from(round >= ROUNDS[0]));
        for ((own, (envelope, phase)), &weight) in shifts.iter().zip(&all).zip(&weights) {
            let (informed, turn) = (envelope.transpose() * own.information, own.phase_near((phase * fit.numbers).x));
            normal += (informed * envelope + phase.transpose() * phase * with_phase) * weight;
            right += (informed * own.shift_m + phase.transpose() * (turn * with_phase)) * weight;
        }
        fit.covariance = normal.cholesky()?.inverse();
        fit.numbers = fit.covariance * right;
        let misfit = |(own, (envelope, phase)): (&Shift, &(Matrix3x6<f64>, RowVector6<f64>))| {
            let (fitted, with_phase) = ((phase * fit.numbers).x, f64::from(round + 1 > ROUNDS[0]));
            let (off_m, turn) = (own.shift_m - envelope * fit.numbers, own.phase_near(fitted) - fitted);
            (off_m.dot(&(own.information * off_m)) + with_phase * turn * turn) / own.variances[0] / 3.0
        };
        let misfits = Vec::from_iter(shifts.iter().zip(&all).map(misfit));
        let usual = quantile(misfits.iter().copied(), 0.5).max(1.0) * OUTLYING.powi(2);
        weights =
            shifts.iter().zip(misfits).map(|(own, misfit)| own.variances[0].recip() / (1.0 + misfit / usual)).collect();
    }
    let [weighed, real] =
        [0, 1].map(|k| shifts.iter().zip(&weights).map(|(own, weight)| weight * own.variances[k]).sum::<f64>());
    fit.covariance *= real / weighed;
    fit.numbers.iter().all(|number| number.is_finite()).then_some(fit)
}

/// The pose of the skull. Its face shows only how it has sunk and tilted, so across the beam it moves as the `base` does.
pub fn skull(shifts: &[Shift], base: &Pose) -> Pose {
    /// The tilt that is as likely as a misfit of one standard error.
    const TILT_RAD: f64 = 0.01;
    let middle_m = centroid(shifts.iter().map(|own| own.place_m));
    let (mut normal, mut right) =
        (Matrix3::from_diagonal(&Vector3::new(1.0, TILT_RAD.powi(-2), TILT_RAD.powi(-2))), Vector3::zeros());
    for own in shifts {
        let row = Vector3::new(1.0, own.place_m[0] - middle_m[0], own.place_m[1] - middle_m[1])
            * (own.wave.z / own.wave.norm());
        let weight = own.wave.norm_squared() / own.variances[0];
        (normal, right) = (normal + row * row.transpose() * weight, right + row * (own.beyond_m(base) * weight));
    }
    let [sunk_m, along_x, along_y] = normal.cholesky().map_or([0.0; 3], |own| own.solve(&right).into());
    let about_m = Pose::new([0.0, 0.0, 0.0, along_x, along_y, 0.0]).shift_m(middle_m);
    let [x_m, y_m, z_m] = from_fn(|axis| -about_m[axis]);
    base.after(&Pose::new([x_m, y_m, z_m + sunk_m, along_x, along_y, 0.0]))
}
