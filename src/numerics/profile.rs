//! Smooths a depth that is given at any points, such as a surface from a CT.

use super::banded::Banded;

/// Knots to the smoothing length, and the most there are.
const KNOTS_PER_LENGTH: f64 = 8.0;
const MOST_KNOTS: f64 = 4096.0;
/// The share of its weight that a point on a staircase's tread keeps.
const TREAD: f64 = 1e-5;

/// A value of the profile, and the length of x that it stands for.
#[derive(Clone, Copy)]
struct Sample {
    x: f64,
    z: f64,
    weight: f64,
}

/// Halves a ripple whose period is twice `length`, and removes finer ones. A parabola is kept, and so is NaN.
/// `x` increases strictly.
fn smooth_profile(x: &[f64], z: &mut [f64], length: f64) {
    let points: Vec<[f64; 2]> = x.iter().zip(&*z).filter(|(_, z)| !z.is_nan()).map(|(&x, &z)| [x, z]).collect();
    let [[first, _], _, _, .., [last, _]] = points[..] else { return };
    let (samples, tread) = samples(&points);
    let length = length.max(tread / 3.0);
    let steps = ((last - first) / length * KNOTS_PER_LENGTH).ceil().clamp(KNOTS_PER_LENGTH, MOST_KNOTS);
    let step = (last - first) / steps;
    // The weights of a quadratic B-spline's three knots.
    let basis = |x: f64| {
        let cell = ((x - first) / step).floor().min(steps - 1.0);
        let u = (x - first) / step - cell;
        (cell as usize, [0.5 * (1.0 - u).powi(2), 0.5 + u * (1.0 - u), 0.5 * u * u])
    };

    let knots = steps as usize + 2;
    let (mut system, mut right) = (Banded::zeros(knots, 3), vec![0.0; knots]);
    for Sample { x, z, weight } in samples {
        let (cell, shares) = basis(x);
        for (i, share) in shares.iter().enumerate() {
            right[cell + i] += weight / step * share * z;
            (0..3).for_each(|j| *system.at(cell + i, cell + j) += weight / step * share * shares[j]);
        }
    }
    let period = (2.0 * length / step).clamp(2.0, 16.0 * KNOTS_PER_LENGTH);
    system.add_third_differences(knots, (period / std::f64::consts::TAU).powi(6));
    let coefficients = system.solve(right);
    for (&x, z) in x.iter().zip(z).filter(|(_, z)| !z.is_nan()) {
        let (cell, shares) = basis(x);
        let smooth: f64 = shares.iter().zip(&coefficients[cell..]).map(|(share, value)| share * value).sum();
        // Points that are nearly all in one place leave the system with no solution.
        *z = if smooth.is_finite() { smooth } else { *z };
    }
}

/// The same for depths `[y][x]`: along x, and then along y.
pub fn smooth_sheet(x: &[f64], y: &[f64], z: &mut [f64], length: f64) {
    z.chunks_mut(x.len()).for_each(|row| smooth_profile(x, row, length));
    for column in (0..x.len()).filter(|_| y.len() > 1) {
        let mut across: Vec<f64> = z[column..].iter().step_by(x.len()).copied().collect();
        smooth_profile(y, &mut across, length);
        z[column..].iter_mut().step_by(x.len()).zip(across).for_each(|(z, smooth)| *z = smooth);
    }
}

/// The points, weighted. A staircase is true only halfway up each riser, however long its treads are, so those places
/// then take nearly all the weight. It also gives the treads' mean length, under which there is nothing to keep.
fn samples(points: &[[f64; 2]]) -> (Vec<Sample>, f64) {
    let weighted = |points: &[[f64; 2]], share: f64| {
        let width = |k: usize| (points[(k + 1).min(points.len() - 1)][0] - points[k.saturating_sub(1)][0]) / 2.0;
        (0..points.len())
            .map(|k| Sample { x: points[k][0], z: points[k][1], weight: share * width(k) })
            .collect::<Vec<_>>()
    };
    let steps = || points.windows(2).filter(|pair| pair[0][1] != pair[1][1]);
    let risers: Vec<[f64; 2]> = steps().map(|pair| [0, 1].map(|axis| (pair[0][axis] + pair[1][axis]) / 2.0)).collect();
    let heights = || steps().map(|pair| (pair[0][1] - pair[1][1]).abs());
    let voxel = heights().fold(f64::INFINITY, f64::min);
    let is_staircase = risers.len() + 2 < points.len()
        && heights().all(|height| (height / voxel - (height / voxel).round()).abs() < 0.01);
    if !is_staircase || risers.len() < 2 {
        return (weighted(points, 1.0), 0.0);
    }
    let tread = (risers[risers.len() - 1][0] - risers[0][0]) / (risers.len() - 1) as f64;
    ([weighted(&risers, 1.0), weighted(points, TREAD)].concat(), tread)
}

#[cfg(test)]
mod tests {
    use super::smooth_profile;

    /// The greatest error over the middle of 40 units, after `spoil` and smoothing.
    fn worst(length: f64, shape: fn(f64) -> f64, spoil: fn(f64, f64) -> f64) -> f64 {
        let x: Vec<f64> = (-100..=100).map(|k| f64::from(k) * 0.2 + 0.05 * f64::from(k).sin()).collect();
        let mut z: Vec<f64> = x.iter().map(|&x| spoil(x, shape(x))).collect();
        smooth_profile(&x, &mut z, length);
        (30..170).map(|k| (z[k] - shape(x[k])).abs()).fold(0.0, f64::max)
    }

    #[test]
    fn a_parabola_comes_back_from_its_staircase_at_any_length() {
        let skull = |x: f64| 6.0 + 0.04 * x + x * x / 160.0;
        for length in [0.5, 2.0, 10.0, 100.0] {
            assert!(worst(length, skull, |_, z| z) < 1e-6, "{length}");
            assert!(worst(length, skull, |_, z| (2.0 * z).round() / 2.0) < 0.06, "{length}");
        }
    }

    #[test]
    fn a_ripple_of_twice_the_length_is_halved() {
        let left = worst(2.0, |_| 0.0, |x, _| (x * std::f64::consts::PI / 2.0).sin());
        assert!((left - 0.5).abs() < 0.03, "{left}");
    }
}
