//! A few eigenpairs of a real symmetric tridiagonal matrix, by bisection and inverse iteration. faer finds only all of
//! them, which takes longer than a GPU needs for the rest of a clutter filter.

use pulp::{Arch, Simd, WithSimd};

/// The matrix. Its norm is 1 at most.
pub struct Tridiagonal {
    pub diagonal: Vec<f64>,
    /// The entry before the diagonal in each row. The first is 0.
    pub beside: Vec<f64>,
}

/// A pivot is kept this far from 0.
const LEAST_PIVOT: f64 = 1e-18;
/// The largest residual of a vector that is accepted.
const RESIDUAL: f64 = 4e-15;
const ITERATIONS: usize = 3;

fn nonzero(pivot: f64) -> f64 {
    if pivot.abs() < LEAST_PIVOT { -LEAST_PIVOT } else { pivot }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    // One running sum would wait for each addition.
    let ((a_runs, a_rest), (b_runs, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let sums = a_runs.iter().zip(b_runs).fold([0.0; 8], |sums, (a, b)| std::array::from_fn(|k| sums[k] + a[k] * b[k]));
    sums.into_iter().chain(a_rest.iter().zip(b_rest).map(|(a, b)| a * b)).sum()
}

impl Tridiagonal {
    /// The `count` largest eigenvalues, from the largest, with their vectors. `None` if a vector does not converge.
    /// `start` gives values with no pattern.
    pub fn largest(&self, count: usize, start: impl Fn(usize) -> f64) -> Option<Vec<(f64, Vec<f64>)>> {
        let (size, mut pairs) = (self.diagonal.len(), Vec::<(f64, Vec<f64>)>::new());
        let starts: Vec<f64> = (0..size + count).map(start).collect();
        let values = Arch::new().dispatch(Bisection(self, count));
        for value in values {
            let mut vector = starts[pairs.len()..][..size].to_vec();
            (0..ITERATIONS).find(|&iteration| {
                self.solve_shifted(value, &mut vector);
                // Close eigenvalues would all give the same vector.
                for (_, earlier) in &pairs {
                    let part = dot(&vector, earlier);
                    vector.iter_mut().zip(earlier).for_each(|(entry, earlier)| *entry -= part * earlier);
                }
                let scale = dot(&vector, &vector).sqrt().recip();
                vector.iter_mut().for_each(|entry| *entry *= scale);
                iteration > 0
                    && self.residual(value, &vector) < RESIDUAL
                    && pairs.iter().all(|(_, earlier)| dot(&vector, earlier).abs() < 100.0 * RESIDUAL)
            })?;
            pairs.push((value, vector));
        }
        Some(pairs)
    }

    /// Gaussian elimination with partial pivoting, in place of the right-hand side.
    fn solve_shifted(&self, shift: f64, right: &mut [f64]) {
        let size = right.len();
        let beside = |row: usize| self.beside.get(row).copied().unwrap_or(0.0);
        // Each row of the upper triangle, from the reciprocal of its diagonal on.
        let (mut upper, mut held) = (Vec::with_capacity(size), [self.diagonal[0] - shift, beside(1), 0.0]);
        for row in 1..size {
            let mut next = [beside(row), self.diagonal[row] - shift, beside(row + 1)];
            if next[0].abs() > held[0].abs() {
                std::mem::swap(&mut held, &mut next);
                right.swap(row - 1, row);
            }
            held[0] = nonzero(held[0]).recip();
            let factor = next[0] * held[0];
            right[row] -= factor * right[row - 1];
            upper.push(held);
            held = [next[1] - factor * held[1], next[2] - factor * held[2], 0.0];
        }
        upper.push([nonzero(held[0]).recip(), 0.0, 0.0]);
        let mut known = [0.0; 2];
        for (entry, [inverse, first, second]) in right.iter_mut().zip(upper).rev() {
            *entry = (*entry - first * known[0] - second * known[1]) * inverse;
            known = [*entry, known[0]];
        }
    }

    fn residual(&self, value: f64, vector: &[f64]) -> f64 {
        let coupled = |row: usize, with: usize| vector.get(with).map_or(0.0, |entry| entry * self.beside[row]);
        let miss = |row: usize| {
            (self.diagonal[row] - value) * vector[row] + coupled(row, row.wrapping_sub(1)) + coupled(row + 1, row + 1)
        };
        (0..vector.len()).map(|row| miss(row).powi(2)).sum::<f64>().sqrt()
    }
}

/// Finds so many of the largest eigenvalues, all at once. As many lie under a point as the determinants of the shifted
/// matrix's corners change their sign, which takes no division.
struct Bisection<'a>(&'a Tridiagonal, usize);

impl WithSimd for Bisection<'_> {
    type Output = Vec<f64>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Vec<f64> {
        /// The rows after which the determinants are scaled, before they can underflow.
        const RUN: usize = 8;
        /// Vectors that go down the rows together, since each waits for its own last result.
        const TOGETHER: usize = 3;
        let Self(Tridiagonal { diagonal, beside }, count) = self;
        let rows: Vec<[f64; 2]> =
            diagonal.iter().zip(beside).map(|(&own, beside)| [own, beside.max(LEAST_PIVOT).powi(2)]).collect();
        let ([zero, one], lanes) =
            ([0.0, 1.0].map(|value| simd.splat_f64s(value)), TOGETHER * size_of::<S::f64s>() / 8);
        let mut values = vec![0.0; count.next_multiple_of(lanes)];
        for (first, points) in (0..).step_by(lanes).zip(values.chunks_mut(lanes)) {
            for step in std::iter::successors(Some(1.0), |step| Some(step / 2.0)).take_while(|&step| step > LEAST_PIVOT)
            {
                let shifts: [S::f64s; TOGETHER] = S::as_simd_f64s(points).0.try_into().expect("it was cut so");
                let (mut before, mut last, mut tallies) = ([zero; TOGETHER], [one; TOGETHER], [zero; TOGETHER]);
                for run in rows.chunks(RUN) {
                    for &[own, coupling] in run {
                        for k in 0..TOGETHER {
                            let carried = simd.mul_f64s(simd.splat_f64s(-coupling), before[k]);
                            let next =
                                simd.mul_add_f64s(simd.sub_f64s(simd.splat_f64s(own), shifts[k]), last[k], carried);
                            let sign = simd.and_f64s(simd.xor_f64s(next, last[k]), simd.splat_f64s(-0.0));
                            // This counts down by 1 at a change of sign, and otherwise up.
                            tallies[k] = simd.add_f64s(tallies[k], simd.or_f64s(sign, one));
                            (before[k], last[k]) = (last[k], next);
                        }
                    }
                    for k in 0..TOGETHER {
                        let scale = simd.div_f64s(one, simd.add_f64s(simd.abs_f64s(before[k]), simd.abs_f64s(last[k])));
                        (before[k], last[k]) = (simd.mul_f64s(before[k], scale), simd.mul_f64s(last[k], scale));
                    }
                }
                for ((rank, point), tally) in (first..).zip(&mut *points).zip(bytemuck::cast_slice::<_, f64>(&tallies))
                {
                    *point += if (rows.len() as f64 + tally) / 2.0 > rank as f64 { step } else { -step };
                }
            }
        }
        values.truncate(count);
        values
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_modes_of_a_string() {
        let size = 200;
        let beside = (0..size).map(|row| if row == 0 { 0.0 } else { 0.25 }).collect();
        let matrix = super::Tridiagonal { diagonal: vec![0.5; size], beside };
        let pairs = matrix.largest(20, |index| (index as f64).powi(2).sin()).expect("it converges");
        for (mode, (value, vector)) in (1..).zip(pairs) {
            let angle = std::f64::consts::PI * f64::from(mode) / (size + 1) as f64;
            assert!((value - 0.5 - 0.5 * angle.cos()).abs() < 1e-15);
            let shape: Vec<f64> = (1..=size).map(|row| (angle * row as f64).sin()).collect();
            assert!((super::dot(&vector, &shape).abs() - ((size + 1) as f64 / 2.0).sqrt()).abs() < 1e-12);
        }
    }
}
