//! The response matrix from a few waves. They leave most of it undetermined, but a skull's echo comes back near where it was
//! fired, and the part that lies that near the diagonal is determined.

use std::f64::consts::TAU;

use faer::linalg::solvers::Solve;
use faer::{Mat, Side};
use num_complex::{Complex32, Complex64};
use rayon::prelude::*;

use crate::backend::stacks::StackPlan;
use crate::error::Result;
use crate::memory;
use crate::model::{Plan, Signal};

/// The elements that a shot fires, and when they do by its record's clock.
pub type Fired = Vec<(usize, f64)>;

/// What is added to the waves' own energy as they are inverted, as a share of it.
const DAMPING: f64 = 0.3;
/// Two elements that the waves fire less alike than the first of these are told apart, and over the second they are confused.
const ALIKE: [f64; 2] = [0.3, 0.6];
/// The response is kept to this share of the distance between two that are confused, and to so many wavelengths at least.
const CLEAR: f64 = 0.55;
const LEAST_WIDTH: f64 = 4.0;

/// The greatest offset at which the decoded response is free of its aliases.
pub fn widest_m(plan: &Plan, shots: &[Fired], order: &[usize], offsets_m: &[f64]) -> f64 {
    // Under a matrix, the row through its middle stands for every direction.
    let y_m = |element: &usize| plan.element_m(*element)[1];
    let is_in_row = |element: &&usize| (y_m(element) - y_m(&order[order.len() / 2])).abs() < plan.wavelength_m() / 4.0;
    let mut row = Vec::from_iter(order.iter().filter(is_in_row).copied());
    row.sort_by(|&a, &b| plan.probe.x_m[a].total_cmp(&plan.probe.x_m[b]));
    let middle = row[row.len() / 2];
    let delay_s = |fired: &Fired, own: usize| fired.iter().find(|part| part.0 == own).map(|part| part.1);
    let likeness = |other: usize| {
        let turn = |fired| Some(TAU * plan.sampling.center_hz * (delay_s(fired, other)? - delay_s(fired, middle)?));
        shots.iter().filter_map(turn).map(Complex64::cis).sum::<Complex64>().norm()
    };
    let alike = |share: f64, element: usize| likeness(element) > share * likeness(middle);
    let mut apart = row[row.len() / 2..].iter().skip_while(|&&element| alike(ALIKE[0], element)).peekable();
    let confused_m = match apart.peek() {
        None => 0.0,
        Some(_) => apart
            .find(|&&element| alike(ALIKE[1], element))
            .map_or(f64::INFINITY, |element| offsets_m[middle * order.len() + element]),
    };
    (CLEAR * confused_m).max(LEAST_WIDTH * plan.wavelength_m())
}

/// The spectra that encode the elements as `shots`, whose records start so late, and those that decode them.
pub fn codes(
    plan: &Plan,
    (shots, lates_s): (&[Fired], &[f64]),
    signal: Signal,
    &StackPlan { elements, size, bins, .. }: &StackPlan,
    rate_hz: f64,
) -> Result<[Vec<Complex32>; 2]> {
    // IQ was mixed down by the true time.
    let mixed_hz = if signal == Signal::Iq { plan.sampling.demodulation_hz } else { 0.0 };
    let energy = shots.iter().map(Vec::len).sum::<usize>() as f64 / shots.len() as f64;
    let of_bin = |bin: usize| {
        let frequency_hz = plan.sampling.center_hz + (bin as f64 - (bins / 2) as f64) * rate_hz / size as f64;
        let mut encoding = Mat::<Complex32>::zeros(shots.len(), elements);
        for (shot, (fired, late_s)) in shots.iter().zip(lates_s).enumerate() {
            for &(element, delay_s) in fired {
                let turns = (frequency_hz * delay_s + mixed_hz * late_s).fract();
                encoding[(shot, element)] = Complex32::cis((-TAU * turns) as f32);
            }
        }
        let mut overlaps = &encoding * encoding.adjoint();
        (0..shots.len()).for_each(|shot| overlaps[(shot, shot)] += (DAMPING * energy).max(DAMPING) as f32);
        let inverse = overlaps.llt(Side::Lower).expect("it is damped").solve(&encoding);
        [encoding, inverse.adjoint().to_owned()]
    };
    let count = shots.len() * elements * bins;
    memory::expect_room("the waves' spectra", 4 * count * size_of::<Complex32>())?;
    let matrices: Vec<[Mat<Complex32>; 2]> = (0..bins).into_par_iter().map(of_bin).collect();
    let stack = |code: usize| {
        let columns = matrices[0][code].ncols();
        let value = |k: usize| matrices[k % bins][code][(k / bins / columns, k / bins % columns)];
        memory::collected("the waves' spectra", (0..count).map(value))
    };
    Ok([stack(0)?, stack(1)?])
}
