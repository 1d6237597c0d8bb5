//! Least-squares polynomials over scattered points of a plane, such as the elements of a matrix array.

use faer::linalg::solvers::Solve;
use faer::{Col, Mat, Side};

use super::statistics::span;

/// A term that adds less than this share of its own energy to the terms before it is one that the points cannot tell.
const REDUNDANT: f64 = 1e-9;
/// A higher degree is taken if it leaves less than this share of the squared misfit.
const WORTHWHILE: f64 = 0.7;

#[derive(Clone, Debug)]
pub struct Polynomial {
    /// The points' middle and half width, by which a place is scaled.
    middle: [f64; 2],
    size: f64,
    /// The powers of x and y in each term, and its factor.
    terms: Vec<([i32; 2], f64)>,
    misfit: f64,
}

impl Polynomial {
    /// `points` are `[x, y, value, weight]`. A term that they cannot tell from lower ones is left out.
    pub fn fit(points: &[[f64; 4]], degree: i32) -> Self {
        let bounds = [0, 1].map(|axis| span(&points.iter().map(|point| point[axis]).collect::<Vec<_>>()));
        let size = bounds.iter().map(|[low, high]| (high - low) / 2.0).fold(f64::MIN_POSITIVE, f64::max);
        let powers = (0..=degree).flat_map(|total| (0..=total).map(move |y| ([total - y, y], 0.0)));
        let middle = bounds.map(|[low, high]| (low + high) / 2.0);
        let mut fit = Self { middle, size, terms: powers.collect(), misfit: 0.0 };

        // The normal equations, each with its right side last.
        let count = fit.terms.len();
        let (mut rows, mut values) = (vec![vec![0.0; count + 1]; count], Vec::new());
        for &[x, y, value, weight] in points {
            let [u, v] = fit.scaled([x, y]);
            values.clear();
            values.extend(fit.terms.iter().map(|&([i, j], _)| u.powi(i) * v.powi(j)).chain([value]));
            for (row, own) in rows.iter_mut().zip(&values) {
                row.iter_mut().zip(&values).for_each(|(entry, other)| *entry += weight * own * other);
            }
        }
        // Terms are tried from the lowest, as a pivoted solver might keep a high one in place of a low one. The last
        // pivot of Cholesky's factor is the energy that the newest term adds.
        let (total, mut kept, mut factor) = (rows[0][0], Vec::new(), None);
        for term in 0..count {
            let (last, least) = (kept.len(), REDUNDANT * rows[term][term].max(REDUNDANT * total));
            kept.push(term);
            match Mat::from_fn(kept.len(), kept.len(), |i, j| rows[kept[i]][kept[j]]).llt(Side::Lower) {
                Ok(next) if next.L()[(last, last)].powi(2) > least => factor = Some(next),
                _ => kept.truncate(last),
            }
        }
        if let Some(factor) = factor {
            let solved = factor.solve(Col::from_fn(kept.len(), |k| rows[kept[k]][count]));
            kept.iter().zip(solved.iter()).for_each(|(&term, &value)| fit.terms[term].1 = value);
        }
        let squared = |&[x, y, value, weight]: &[f64; 4]| weight * (value - fit.at([x, y])).powi(2);
        Self { misfit: points.iter().map(squared).sum::<f64>() / total, ..fit }
    }

    /// The plane, unless a higher degree fits much better. It stops at an rms misfit of `exact`.
    pub fn simplest(points: &[[f64; 4]], exact: f64) -> Self {
        let mut best = Self::fit(points, 1);
        for degree in [2, 4, 6] {
            // With hardly more points than terms, any degree would fit the rounding.
            if best.misfit <= exact * exact || points.len() < (degree * (degree + 1)) as usize {
                break;
            }
            best =
                Some(Self::fit(points, degree)).filter(|next| next.misfit < WORTHWHILE * best.misfit).unwrap_or(best);
        }
        best
    }

    /// The weighted mean of the squared misfits.
    pub fn misfit(&self) -> f64 {
        self.misfit
    }

    fn scaled(&self, place: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| (place[axis] - self.middle[axis]) / self.size)
    }

    /// Its derivative of these orders in x and y.
    pub fn derivative(&self, orders: [i32; 2], place: [f64; 2]) -> f64 {
        let scaled = self.scaled(place);
        let factor = |axis: usize, power: i32| {
            let falling: f64 = (0..orders[axis]).map(|k| f64::from(power - k) / self.size).product();
            falling * scaled[axis].powi((power - orders[axis]).max(0))
        };
        let kept = self.terms.iter().filter(|&&(_, value)| value != 0.0);
        kept.map(|&([i, j], value)| value * factor(0, i) * factor(1, j)).sum()
    }

    pub fn at(&self, place: [f64; 2]) -> f64 {
        self.derivative([0, 0], place)
    }

    pub fn gradient(&self, place: [f64; 2]) -> [f64; 2] {
        [[1, 0], [0, 1]].map(|orders| self.derivative(orders, place))
    }
}

/// The unit vector of the line that all the points lie within `tolerance` of, if there is one. It points towards +x.
pub fn common_line(points: &[[f64; 2]], tolerance: f64) -> Option<[f64; 2]> {
    let from_first = |point: &[f64; 2]| [point[0] - points[0][0], point[1] - points[0][1]];
    let [x, y] = points.iter().map(from_first).max_by(|a, b| a[0].hypot(a[1]).total_cmp(&b[0].hypot(b[1])))?;
    let length = x.hypot(y).copysign(x);
    let along = if length == 0.0 { [1.0, 0.0] } else { [x / length, y / length] };
    points.iter().map(from_first).all(|[x, y]| (x * along[1] - y * along[0]).abs() <= tolerance).then_some(along)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sampled(rows: i32, value: impl Fn(f64, f64) -> f64) -> Vec<[f64; 4]> {
        let place = |k: i32| (f64::from(k % 16) + 3.0, f64::from(k / 16));
        (0..16 * rows).map(place).map(|(x, y)| [x, y, value(x, y), 1.0]).collect()
    }

    #[test]
    fn a_rounded_plane_stays_a_plane_and_a_bowl_is_followed() {
        let rounded = Polynomial::simplest(&sampled(16, |x, y| (4.0 * (0.11 * x - 0.07 * y)).round() / 4.0), 1e-5);
        let [x, y] = rounded.gradient([3.0, 0.0]);
        assert!((x - 0.11).hypot(y + 0.07) < 0.003, "{x} {y}");
        let bowl = Polynomial::simplest(&sampled(16, |x, y| (x - 10.0).hypot(y - 7.0).hypot(12.0)), 1e-5);
        assert!((bowl.gradient([3.0, 7.0])[0] + 7.0 / 7f64.hypot(12.0)).abs() < 0.005);
    }

    #[test]
    fn one_or_two_rows_give_no_slope_or_bend_that_they_cannot_show() {
        for (rows, slope) in [(1, 0.0), (2, 0.5)] {
            let fit = Polynomial::fit(&sampled(rows, |x, y| 5.0 + x * x + 0.5 * y), 4);
            let [x, y] = fit.gradient([4.0, 0.0]);
            assert!((x - 8.0).hypot(y - slope) < 1e-6, "{x} {y}");
        }
    }

    #[test]
    fn one_place_gives_a_level_and_no_weight_gives_zero() {
        let level = Polynomial::fit(&[[3.0, 4.0, 1.0, 1.0], [3.0, 4.0, 5.0, 3.0]], 2);
        assert_eq!((level.at([3.0, 4.0]), level.gradient([3.0, 4.0])), (4.0, [0.0; 2]));
        assert_eq!(Polynomial::fit(&[[3.0, 4.0, 1.0, 0.0], [5.0, 4.0, 2.0, 0.0]], 1).at([4.0, 4.0]), 0.0);
    }

    #[test]
    fn a_line_is_found_in_any_direction() {
        assert_eq!(common_line(&[[3.0, 4.0], [0.0, 0.0], [1.5, 2.0]], 1e-9), Some([0.6, 0.8]));
        assert_eq!(common_line(&[[3.0, 4.0], [0.0, 0.0], [1.5, 2.1]], 0.01), None);
    }
}
