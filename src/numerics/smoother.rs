//! Smooths weighted values on an even grid, and fills in those that have no weight.

use std::f64::consts::PI;

use super::banded::Banded;

/// Knots of the quadratic B-spline to a period of the cutoff.
const KNOTS_PER_PERIOD: f64 = 3.5;
/// What bending and tilting cost beside a change of the bend. They settle what too few values leave open.
const BEND: f64 = 2e-3;
const TILT: f64 = 1e-8;
/// Each penalty is a difference along x of one along y, with its weight. Together they are the same in every direction.
const PENALTIES: [([usize; 2], f64); 9] = [
    ([3, 0], 1.0),
    ([2, 1], 3.0),
    ([1, 2], 3.0),
    ([0, 3], 1.0),
    ([2, 0], BEND),
    ([1, 1], 2.0 * BEND),
    ([0, 2], BEND),
    ([1, 0], TILT),
    ([0, 1], TILT),
];
const DIFFERENCES: [&[f64]; 4] = [&[1.0], &[-1.0, 1.0], &[1.0, -2.0, 1.0], &[-1.0, 3.0, -3.0, 1.0]];

/// A knot of the spline, with its factor in some sum.
type Term = (usize, f64);

/// Halves a ripple of some period, and keeps a paraboloid nearly as it is.
#[derive(Clone)]
pub struct GridSmoother {
    /// The spline at each point.
    basis: Vec<[Term; 9]>,
    knots: usize,
    penalties: Banded,
}

/// Adds the square of a sum to what a system makes least.
fn add_square(system: &mut Banded, terms: &[Term], weight: f64) {
    for &(row, own) in terms {
        terms.iter().for_each(|&(column, other)| *system.at(row, column) += weight * own * other);
    }
}

impl GridSmoother {
    /// For rows of `width` points, two or more each way. The period is `cutoff` points.
    pub fn new([width, height]: [usize; 2], cutoff: f64) -> Self {
        let spacing = cutoff / KNOTS_PER_PERIOD;
        let cells = [width, height].map(|count| ((count - 1) as f64 / spacing).ceil() as usize);
        let [across, down] = cells.map(|cells| cells + 2);
        let basis = |index: usize| -> [Term; 9] {
            let [(column, along_x), (row, along_y)] =
                [(index % width, cells[0]), (index / width, cells[1])].map(|(point, cells)| {
                    let cell = ((point as f64 / spacing) as usize).min(cells - 1);
                    let u = point as f64 / spacing - cell as f64;
                    (cell, [0.5 * (1.0 - u).powi(2), 0.5 + u * (1.0 - u), 0.5 * u * u])
                });
            std::array::from_fn(|k| ((row + k / 3) * across + column + k % 3, along_x[k % 3] * along_y[k / 3]))
        };

        // At the cutoff the penalty weighs as much as the values do.
        let turn = PI / KNOTS_PER_PERIOD;
        let penalty = spacing.powi(2) * (turn.sin() / turn).powi(6) / (2.0 * turn.sin()).powi(6);
        let mut penalties = Banded::zeros(across * down, 3 * across);
        for ([in_x, in_y], weight) in PENALTIES {
            let factor = |k: usize| DIFFERENCES[in_x][k % (in_x + 1)] * DIFFERENCES[in_y][k / (in_x + 1)];
            for first in
                (0..across * down).filter(|first| first % across + in_x < across && first / across + in_y < down)
            {
                let term = |k: usize| (first + k / (in_x + 1) * across + k % (in_x + 1), factor(k));
                add_square(&mut penalties, &Vec::from_iter((0..(in_x + 1) * (in_y + 1)).map(term)), weight * penalty);
            }
        }
        Self { basis: (0..width * height).map(basis).collect(), knots: across * down, penalties }
    }

    /// It gives nothing for fewer than six values that have weight.
    pub fn smooth(&self, values: &[f64], weights: &[f64]) -> Option<Vec<f64>> {
        if weights.iter().filter(|&&weight| weight > 1e-3).count() < 6 {
            return None;
        }
        let (mut system, mut right) = (self.penalties.clone(), vec![0.0; self.knots]);
        for ((terms, value), &weight) in self.basis.iter().zip(values).zip(weights).filter(|(_, weight)| **weight > 0.0)
        {
            add_square(&mut system, terms, weight);
            terms.iter().for_each(|&(knot, share)| right[knot] += weight * share * value);
        }
        let knots = system.solve(right);
        Some(self.basis.iter().map(|terms| terms.iter().map(|&(knot, share)| share * knots[knot]).sum()).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::GridSmoother;

    #[test]
    fn a_bowl_is_filled_in_and_a_ripple_at_the_cutoff_is_halved() {
        let on_grid = |of: &dyn Fn(f64, f64) -> f64| {
            Vec::from_iter((0..41 * 30).map(|k| of(f64::from(k % 41), f64::from(k / 41))))
        };
        let bowl = on_grid(&|x, y| 20.0 + 0.3 * x - 0.2 * y + 0.01 * x * x + 0.005 * x * y);
        let holed = on_grid(&|x, y| f64::from((x - 20.0).hypot(y - 15.0) > 5.0 && x > 2.0));
        let smoother = GridSmoother::new([41, 30], 7.0);
        let filled = smoother.smooth(&bowl, &holed).unwrap();
        assert!(filled.iter().zip(&bowl).all(|(a, b)| (a - b).abs() < 0.02));

        let ripple = on_grid(&|x, _| (x * std::f64::consts::TAU / 7.0).sin());
        let left = smoother.smooth(&ripple, &[1.0; 41 * 30]).unwrap();
        let energy = |values: &[f64]| values[15 * 41..][7..35].iter().map(|value| value * value).sum::<f64>();
        assert!(((energy(&left) / energy(&ripple)).sqrt() - 0.5).abs() < 0.05);
    }
}
