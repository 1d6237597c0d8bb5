//! Orthonormal bases of real vectors.

pub fn inner(one: &[f64], other: &[f64]) -> f64 {
    one.iter().zip(other).map(|(one, other)| one * other).sum()
}

/// The first `count` orthonormal polynomials on some points.
pub fn polynomials(points: &[f64], count: usize) -> Vec<Vec<f64>> {
    let mut basis: Vec<Vec<f64>> = Vec::new();
    for _ in 0..count {
        let next = match basis.last() {
            Some(last) => last.iter().zip(points).map(|(value, point)| value * point).collect(),
            None => vec![1.0; points.len()],
        };
        // The three-term recurrence alone loses orthogonality at high degrees.
        basis.push(orthonormal(next, basis.iter().rev().take(2).chain(&basis)));
    }
    basis
}

/// What is left of a vector beside each of some others in turn, at unit length.
pub fn orthonormal<'a>(mut vector: Vec<f64>, others: impl Iterator<Item = &'a Vec<f64>>) -> Vec<f64> {
    for other in others {
        let part = inner(&vector, other);
        vector.iter_mut().zip(other).for_each(|(value, other)| *value -= part * other);
    }
    let norm = inner(&vector, &vector).sqrt().max(f64::MIN_POSITIVE);
    vector.iter().map(|value| value / norm).collect()
}
