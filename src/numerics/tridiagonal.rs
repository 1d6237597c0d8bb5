//! A few eigenpairs of a real symmetric tridiagonal matrix, by bisection and inverse iteration. faer finds only all of
//! them, which takes longer than a GPU needs for the rest of a clutter filter.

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

#[inline(always)]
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
        let values = pulp::Arch::new().dispatch(
            #[inline(always)]
            || self.largest_values(count),
        );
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

    /// As many eigenvalues lie above a point as the matrix, shifted by it, has positive pivots. All are bisected at once.
    #[inline(always)]
    fn largest_values(&self, count: usize) -> Vec<f64> {
        const LANES: usize = 8;
        let (mut points, mut step) = (vec![[0.0; LANES]; count.div_ceil(LANES)], 1.0);
        while step > LEAST_PIVOT {
            // The pivots, and how many have been positive.
            let mut counts = vec![[[1.0; LANES], [0.0; LANES]]; points.len()];
            for (diagonal, beside) in self.diagonal.iter().zip(&self.beside) {
                for ([pivots, above], points) in counts.iter_mut().zip(&points) {
                    for k in 0..LANES {
                        pivots[k] = nonzero(diagonal - points[k] - beside * beside / pivots[k]);
                        above[k] += if pivots[k] > 0.0 { 1.0 } else { 0.0 };
                    }
                }
            }
            let above = counts.iter().flat_map(|[_, above]| above);
            for (rank, (point, &above)) in points.as_flattened_mut().iter_mut().zip(above).enumerate() {
                *point += if above > rank as f64 { step } else { -step };
            }
            step /= 2.0;
        }
        points.as_flattened()[..count].into()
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
