//! Orthonormal bases of real vectors.

pub fn inner(one: &[f64], other: &[f64]) -> f64 {
    one.iter().zip(other).map(|(one, other)| one * other).sum()
}

/// The first `count` orthonormal polynomials on some points.
pub fn polynomials(points: &[f64], count: usize) -> Vec<Vec<f64>> {
    let mut basis: Vec<Vec<f64>> = Vec::new();
    for _ in 0..count {
        let mut next = match basis.last() {
            Some(last) => last.iter().zip(points).map(|(value, point)| value * point).collect(),
            None => vec![1.0; points.len()],
        };
        // The three-term recurrence alone loses orthogonality at high degrees.
        orthonormalize(&mut next, basis.iter().rev().take(2).chain(&basis));
        basis.push(next);
    }
    basis
}

/// Takes a vector's part along each of some unit ones out of it in turn, scales the rest to 1, and gives the length that had.
fn orthonormalize<'a>(vector: &mut [f64], others: impl Iterator<Item = &'a Vec<f64>>) -> f64 {
    for other in others {
        let part = inner(vector, other);
        vector.iter_mut().zip(other).for_each(|(value, other)| *value -= part * other);
    }
    let length = inner(vector, vector).sqrt();
    vector.iter_mut().for_each(|value| *value /= length.max(f64::MIN_POSITIVE));
    length
}

/// The same beside a whole basis. It goes through that twice, since once is not enough where little is left.
pub fn orthonormalize_beside(vector: &mut [f64], basis: &[Vec<f64>]) -> f64 {
    orthonormalize(vector, basis.iter().chain(basis))
}
