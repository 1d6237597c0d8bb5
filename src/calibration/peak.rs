//! The best of some trials.

/// Of two indices with their values, the one whose value is less, or else the first.
pub fn lesser(best: (usize, f64), other: (usize, f64)) -> (usize, f64) {
    if other.1 < best.1 { other } else { best }
}

/// The index and the value of the first least value. NaN counts for nothing.
pub fn least(values: impl IntoIterator<Item = f64>) -> (usize, f64) {
    values.into_iter().enumerate().fold((0, f64::INFINITY), lesser)
}

/// The same for the greatest.
pub fn greatest(values: impl IntoIterator<Item = f64>) -> (usize, f64) {
    let (index, negated) = least(values.into_iter().map(|value| -value));
    (index, -negated)
}

/// How many steps from the middle one the parabola through three values turns.
pub fn vertex([before, middle, after]: [f64; 3]) -> f64 {
    let shift = (before - after) / (2.0 * (before - 2.0 * middle + after));
    if shift.is_nan() { 0.0 } else { shift }
}

/// `first`, and each step after it up to `last`.
pub fn steps(first: f64, step: f64, last: f64) -> Vec<f64> {
    let count = ((last - first) / step + 1e-9).floor() + 1.0;
    (0..count as usize).map(|k| first + k as f64 * step).collect()
}
