//! Depth as a function of x: a bone's surface, or the lens's.

use super::banded::{Banded, Linear};

/// The interval of increasing `knots` that holds `x`, which lies strictly between the first and the last.
#[inline]
fn interval(knots: &[f64], x: f64) -> usize {
    // Most knots are evenly spaced.
    let last = knots.len() - 1;
    let guess = (((x - knots[0]) / (knots[last] - knots[0]) * last as f64) as usize).min(last - 1);
    if knots[guess] <= x && x < knots[guess + 1] { guess } else { knots.partition_point(|&knot| knot <= x) - 1 }
}

/// The not-a-knot cubic spline through some points, as MATLAB's `spline` gives it, with straight ends.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve<V = f64> {
    x: Vec<f64>,
    z: Vec<V>,
    slope: Vec<V>,
    /// The factors of the square and of the cube in each interval.
    bends: Vec<[V; 2]>,
}

impl Curve {
    /// The curve through the points whose `z` is not NaN, if there is one. `x` increases strictly.
    pub fn through(x: &[f64], z: &[f64]) -> Option<Self> {
        let (x, z): (Vec<f64>, Vec<f64>) = x.iter().zip(z).filter(|(_, z)| !z.is_nan()).unzip();
        (!x.is_empty()).then(|| Self::through_all(x, z, 0.0))
    }

    /// The same curve, `depth` deeper.
    pub fn lowered(&self, depth: f64) -> Self {
        Self { z: self.z.iter().map(|z| z + depth).collect(), ..self.clone() }
    }
}

impl<V: Linear> Curve<V> {
    /// Through one point or more.
    pub(super) fn through_all(x: Vec<f64>, z: Vec<V>, zero: V) -> Self {
        let step: Vec<f64> = x.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let chord: Vec<V> = z.windows(2).zip(&step).map(|(pair, &step)| (pair[1] - pair[0]) / step).collect();
        let slope = match x.len() {
            1 => vec![zero],
            2 => vec![chord[0]; 2],
            3 => {
                let bend = (chord[1] - chord[0]) / (step[0] + step[1]);
                vec![chord[0] - bend * step[0], chord[0] + bend * step[0], chord[1] + bend * step[1]]
            }
            _ => spline_slopes(&step, &chord, zero),
        };
        let bend = |((slope, &step), &chord): ((&[V], &f64), &V)| {
            [(chord * 3.0 - slope[0] * 2.0 - slope[1]) / step, (slope[0] + slope[1] - chord * 2.0) / (step * step)]
        };
        Self { bends: slope.windows(2).zip(&step).zip(&chord).map(bend).collect(), x, z, slope }
    }

    /// The depth and the slope at `x`.
    #[inline(always)]
    pub fn at(&self, x: f64) -> [V; 2] {
        let last = self.x.len() - 1;
        if x <= self.x[0] || x >= self.x[last] {
            let end = if x <= self.x[0] { 0 } else { last };
            return [self.z[end] + self.slope[end] * (x - self.x[end]), self.slope[end]];
        }
        let k = interval(&self.x, x);
        let ([square, cube], along) = (self.bends[k], x - self.x[k]);
        let depth = self.z[k] + (self.slope[k] + (square + cube * along) * along) * along;
        [depth, self.slope[k] + (square * 2.0 + cube * (3.0 * along)) * along]
    }
}

fn spline_slopes<V: Linear>(step: &[f64], chord: &[V], zero: V) -> Vec<V> {
    let last = step.len();
    let mut system = Banded::zeros(last + 1, 1);
    let mut right = vec![zero; last + 1];
    for k in 1..last {
        *system.at(k, k - 1) = step[k];
        *system.at(k, k) = 2.0 * (step[k - 1] + step[k]);
        *system.at(k, k + 1) = step[k - 1];
        right[k] = (chord[k - 1] * step[k] + chord[k] * step[k - 1]) * 3.0;
    }
    // Each end's two intervals share one cubic.
    for (end, neighbour, outer, inner) in [(0, 1, 0, 1), (last, last - 1, last - 1, last - 2)] {
        let both = step[outer] + step[inner];
        *system.at(end, end) = step[inner];
        *system.at(end, neighbour) = both;
        right[end] =
            (chord[outer] * ((step[outer] + 2.0 * both) * step[inner]) + chord[inner] * step[outer].powi(2)) / both;
    }
    system.solve(right)
}

/// Straight lines through one or more points, flat past the ends.
#[derive(Clone, Debug)]
pub struct Polyline {
    /// Strictly increasing.
    pub x: Vec<f64>,
    /// The value at each `x`.
    pub z: Vec<f64>,
}

impl Polyline {
    /// The same depth everywhere.
    pub fn flat(z: f64) -> Self {
        Self { x: vec![0.0], z: vec![z] }
    }

    /// The value at `x`.
    #[inline]
    pub fn at(&self, x: f64) -> f64 {
        let last = self.x.len() - 1;
        if x <= self.x[0] || x >= self.x[last] {
            return self.z[if x <= self.x[0] { 0 } else { last }];
        }
        let k = interval(&self.x, x);
        self.z[k] + (self.z[k + 1] - self.z[k]) * (x - self.x[k]) / (self.x[k + 1] - self.x[k])
    }

    /// The value at `x`, and the mean slope within `reach` of it.
    #[inline]
    pub fn with_slope(&self, x: f64, reach: f64) -> [f64; 2] {
        [self.at(x), (self.at(x + reach) - self.at(x - reach)) / (2.0 * reach)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spline_gives_back_any_polynomial_that_its_points_determine() {
        let x = [-1.0, -0.3, 0.4, 0.5, 1.7, 2.0];
        for count in 1..=x.len() {
            let coefficients = &[0.7, -0.4, 0.3, 0.2][..count.min(4)];
            let exact = |x: f64| coefficients.iter().rev().fold(0.0, |sum, c| sum * x + c);
            let curve = Curve::through(&x[..count], &x.map(exact)[..count]).unwrap();
            let inside = 0.37 * x[0] + 0.63 * x[count - 1];
            assert!((curve.at(inside)[0] - exact(inside)).abs() < 1e-12, "{count} points");
        }
    }

    #[test]
    fn a_spline_goes_on_along_its_tangent_and_skips_nan() {
        let curve = Curve::through(&[0.0, 0.5, 1.0, 2.0], &[0.0, f64::NAN, 1.0, 4.0]).unwrap();
        assert_eq!(curve.at(3.0), [8.0, 4.0]);
        assert!(Curve::through(&[0.0], &[f64::NAN]).is_none());
    }
}
