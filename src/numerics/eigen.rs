//! The largest eigenvalues of a Hermitian matrix, with their vectors.
//!
//! A GPU waits for this in every SVD filter, and faer's own solver takes three to seven times as long for up to 20 vectors:
//! on one core with AVX2, 0.55 ms against 0.12 for 4 of 64, and 7.1 ms against 2.3 for 20 of 200.

use faer::diag::Diag;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{ComputeEigenvectors, EvdError, self_adjoint_evd_scratch, tridiagonal_self_adjoint_evd};
use faer::matrix_free::eigen::{PartialEigenParams, partial_self_adjoint_eigen, partial_self_adjoint_eigen_scratch};
use faer::{Col, ColRef, Mat, MatMut, MatRef, Par};
use num_complex::Complex64;

use super::householder::Reflected;
use super::tridiagonal::Tridiagonal;
use crate::error::{Result, fail};
use crate::memory;

/// An eigenvalue and its vector.
type Pair = (f64, Vec<Complex64>);

/// A residual that counts as none, in a matrix whose trace is 1.
const TOLERANCE: f64 = 1e-15;
/// Lanczos's recurrence never ends in faer if it runs out of directions. This much on the diagonal, which is far
/// under the rounding of single-precision data, sees that it cannot.
const JITTER: f64 = 1e-15;
/// The fewest steps of that recurrence that faer takes.
const FEWEST_STEPS: usize = 64;

/// The `count` largest eigenvalues of a positive semi-definite matrix with a trace of 1, from the largest, each with its
/// vector. `matrix` is `[column][row]`, with `size` of each.
pub fn largest_eigenpairs(matrix: &mut [Complex64], size: usize, count: usize) -> Result<Vec<Pair>> {
    memory::expect_room("the SVD", 5 * size_of_val(&matrix[..]) + count * size * size_of::<Complex64>())?;
    let mut matrix = MatMut::from_column_major_slice_mut(matrix, size, size);
    (0..size).for_each(|k| matrix[(k, k)] += JITTER * scatter(k));
    // faer's restarts can lose a vector, so a search that is too short begins again at twice the length. Past a
    // quarter of the size reflections are quicker.
    let lengths = std::iter::successors(Some(FEWEST_STEPS.max(3 * count)), |steps| Some(2 * steps));
    if let Some(pairs) =
        lengths.take_while(|steps| 4 * steps <= size).find_map(|steps| lanczos(matrix.as_ref(), count, steps))
    {
        return Ok(pairs);
    }
    let Ok(pairs) = by_reflections(matrix.as_ref(), count) else { fail!(Internal, "The SVD did not converge.") };
    Ok(pairs)
}

/// Reflects the matrix into a tridiagonal one, and only the wanted vectors of that back.
fn by_reflections(matrix: MatRef<Complex64>, count: usize) -> std::result::Result<Vec<Pair>, EvdError> {
    let size = matrix.nrows();
    let reflected = Reflected::of(size, |row, column| matrix[(row, column)]);
    // Turning each row and column by a phase makes the matrix real.
    let beside = || std::iter::once(&Complex64::ZERO).chain(&reflected.below);
    let turn = |phase: &mut Complex64, entry: &Complex64| {
        *phase *= Complex64::cis(entry.arg());
        Some(*phase)
    };
    let phases: Vec<Complex64> = beside().scan(Complex64::ONE, turn).collect();
    let real =
        Tridiagonal { diagonal: reflected.diagonal.clone(), beside: beside().map(|entry| entry.norm()).collect() };
    // Inverse iteration keeps each vector apart from all before it, which is slow for many.
    let few = (4 * count <= size).then(|| real.largest(count, |index| scatter(index * index % 1_000_003) - 0.5));
    let turned = |(value, vector): (f64, Vec<f64>)| {
        (value, phases.iter().zip(vector).map(|(phase, part)| phase * part).collect())
    };
    let (values, mut vectors): (Vec<f64>, Vec<Vec<Complex64>>) =
        few.flatten().map_or_else(|| by_division(&real, count), Ok)?.into_iter().map(turned).unzip();
    reflected.restore(&mut vectors);
    Ok(values.into_iter().zip(vectors).collect())
}

fn by_division(matrix: &Tridiagonal, count: usize) -> std::result::Result<Vec<(f64, Vec<f64>)>, EvdError> {
    let size = matrix.diagonal.len();
    let needs = self_adjoint_evd_scratch::<f64>(size, ComputeEigenvectors::Yes, Par::Seq, Default::default());
    let (mut values, mut vectors, mut scratch) = (Diag::zeros(size), Mat::zeros(size, size), MemBuffer::new(needs));
    let [diagonal, below] =
        [&matrix.diagonal[..], &matrix.beside[1..]].map(|entries| ColRef::from_slice(entries).as_diagonal());
    let (all, stack) = (Some(vectors.as_mut()), MemStack::new(&mut scratch));
    tridiagonal_self_adjoint_evd(diagonal, below, values.as_mut(), all, Par::Seq, stack, Default::default())?;
    Ok((size - count..size).rev().map(|rank| (values[rank], vectors.col(rank).iter().copied().collect())).collect())
}

fn lanczos(matrix: MatRef<Complex64>, count: usize, steps: usize) -> Option<Vec<Pair>> {
    let params = PartialEigenParams { max_dim: steps, max_restarts: 1, ..Default::default() };
    let mut scratch = MemBuffer::new(partial_self_adjoint_eigen_scratch(&matrix, count, Par::Seq, params));
    let start = Col::from_fn(matrix.nrows(), |k| Complex64::cis(std::f64::consts::TAU * scatter(k * k)));
    let (mut vectors, mut values) = (Mat::zeros(matrix.nrows(), count), vec![Complex64::ZERO; count]);
    let stack = MemStack::new(&mut scratch);
    let outcome = partial_self_adjoint_eigen(
        vectors.as_mut(),
        &mut values,
        &matrix,
        start.as_ref(),
        TOLERANCE,
        Par::Seq,
        stack,
        params,
    );
    let pairs =
        values.iter().zip(vectors.col_iter()).map(|(value, vector)| (value.re, vector.iter().copied().collect()));
    (outcome.n_converged_eigen == count).then(|| pairs.collect())
}

/// Values from 0 to 1 that never repeat.
fn scatter(index: usize) -> f64 {
    ((index + 1) as f64 * std::f64::consts::SQRT_2).fract()
}

#[cfg(test)]
mod tests {
    use num_complex::Complex64;

    const SIZE: usize = 260;

    /// The matrix that has these eigenvalues on some tones, and 0 on the others.
    fn check(values: &[f64], count: usize) {
        let sum: f64 = values.iter().sum();
        let turn = |tone: usize, lag: usize| Complex64::cis(std::f64::consts::TAU * (tone * lag) as f64 / SIZE as f64);
        let lags: Vec<Complex64> = (0..SIZE)
            .map(|lag| (0..).zip(values).map(|(tone, value)| turn(tone, lag) * value / sum / SIZE as f64).sum())
            .collect();
        let entry = |row: usize, column: usize| lags[(SIZE + row - column) % SIZE];
        let mut matrix: Vec<_> = (0..SIZE * SIZE).map(|k| entry(k % SIZE, k / SIZE)).collect();
        let pairs = super::largest_eigenpairs(&mut matrix, SIZE, count).unwrap();
        assert_eq!(pairs.len(), count);
        for (k, (value, vector)) in pairs.iter().enumerate() {
            assert!((value - values.get(k).unwrap_or(&0.0) / sum).abs() < 1e-13, "{k} {value}");
            for row in 0..SIZE {
                let product: Complex64 = (0..SIZE).map(|column| entry(row, column) * vector[column]).sum();
                assert!((product - vector[row] * value).norm() < 1e-13);
            }
            for (other, (_, second)) in pairs.iter().enumerate() {
                let dot: Complex64 = vector.iter().zip(second).map(|(a, b)| a * b.conj()).sum();
                assert!((dot - f64::from(other == k)).norm() < 1e-12, "{k} {other} {dot}");
            }
        }
    }

    #[test]
    fn steep_flat_repeated_and_too_few_eigenvalues() {
        check(&(0..SIZE).map(|k| 1.0 + 1e9 * 0.3f64.powi(k as i32)).collect::<Vec<_>>(), 15);
        check(&(0..SIZE).map(|k| 2000.0 - k as f64).collect::<Vec<_>>(), 3);
        check(&[5.0, 5.0, 5.0, 2.0, 2.0, 1.0], 5);
        // These are too many for Lanczos's recurrence, and the last for bisection.
        for count in [30, 100] {
            check(&(0..SIZE).map(|k| 1.0 + 1e9 * 0.3f64.powi(k as i32)).collect::<Vec<_>>(), count);
            check(&(0..SIZE).map(|k| 2000.0 - k as f64).collect::<Vec<_>>(), count);
            check(&[5.0, 5.0, 5.0, 2.0, 2.0, 1.0], count);
        }
        check(&[1.0], 1);
        check(&[1.0], 4);
    }
}
