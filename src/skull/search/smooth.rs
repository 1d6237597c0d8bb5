//! Smooth curves through weighted values, one for each column of a search.

use crate::numerics::Banded;

/// The spline halves a ripple whose period is this many columns (two to a wavelength).
const CUTOFF_COLUMNS: f64 = 14.0;

/// The first and last columns that have weight, if there are enough to fit.
pub fn lit(weights: &[f64]) -> Option<(usize, usize)> {
    let enough = weights.iter().filter(|&&weight| weight > 1e-3).count() >= 4;
    Some((weights.iter().position(|&w| w > 0.0)?, weights.iter().rposition(|&w| w > 0.0)?)).filter(|_| enough)
}

/// The weighted spline where the ridge is lit, and its tangents beyond.
pub fn smoothed(rows: &[f64], weights: &[f64]) -> Option<Vec<f64>> {
    let (first, last) = lit(weights)?;
    let mut smooth = rows.to_vec();
    smooth[first..=last].copy_from_slice(&spline(&rows[first..=last], &weights[first..=last]));
    extend(&mut smooth, first, last, |before, now| 2.0 * now - before);
    Some(smooth)
}

/// Fills in the values outside `first..=last`, each from the two before it on the way out.
pub fn extend(values: &mut [f64], first: usize, last: usize, next: impl Fn(f64, f64) -> f64) {
    for k in (0..first).rev() {
        values[k] = next(values[k + 2], values[k + 1]);
    }
    for k in last + 1..values.len() {
        values[k] = next(values[k - 2], values[k - 1]);
    }
}

/// Whittaker's smoother. Its penalty is on third differences, so a skull's even curvature costs nothing.
fn spline(rows: &[f64], weights: &[f64]) -> Vec<f64> {
    let penalty = (CUTOFF_COLUMNS / std::f64::consts::TAU).powi(6);
    let mut system = Banded::zeros(rows.len(), 3);
    for (k, weight) in weights.iter().enumerate() {
        *system.at(k, k) += weight;
    }
    system.add_third_differences(rows.len(), penalty);
    system.solve(rows.iter().zip(weights).map(|(row, weight)| row * weight).collect())
}

/// The weighted least-squares polynomial, at every column.
pub fn polynomial(values: &[f64], weights: &[f64], degree: usize) -> Vec<f64> {
    let (count, terms) = (values.len(), degree + 1);
    let power = |k: usize, exponent: usize| (k as f64 / count as f64 - 0.5).powi(exponent as i32);
    let moment = |exponent: usize, of: &dyn Fn(usize) -> f64| {
        (0..count).map(|k| weights[k] * power(k, exponent) * of(k)).sum::<f64>()
    };
    let mut system = Banded::zeros(terms, degree);
    for (i, j) in (0..terms * terms).map(|pair| (pair / terms, pair % terms)) {
        *system.at(i, j) = moment(i + j, &|_| 1.0);
    }
    let coefficients = system.solve((0..terms).map(|term| moment(term, &|k| values[k])).collect());
    (0..count).map(|k| (0..terms).map(|term| coefficients[term] * power(k, term)).sum()).collect()
}
