//! Dense matrices, a column at a time, and least squares.

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
use nalgebra::{DMatrix, DVector};

/// Columns of one length.
#[derive(Clone, Default)]
pub struct Matrix {
    pub rows: usize,
    pub values: Vec<f64>,
}

impl Matrix {
    pub fn zeros(rows: usize, columns: usize) -> Self {
        Self { rows, values: vec![0.0; rows * columns] }
    }

    pub fn of_columns<C: IntoIterator<Item = f64>>(rows: usize, columns: impl IntoIterator<Item = C>) -> Self {
        Self { rows, values: columns.into_iter().flatten().collect() }
    }

    pub fn width(&self) -> usize {
        self.values.len() / self.rows
    }

    pub fn column(&self, index: usize) -> &[f64] {
        &self.values[index * self.rows..][..self.rows]
    }

    pub fn columns(&self) -> std::slice::Chunks<'_, f64> {
        self.values.chunks(self.rows)
    }

    pub fn row(&self, index: usize) -> impl Iterator<Item = f64> + Clone {
        self.values.iter().copied().skip(index).step_by(self.rows)
    }

    /// Some of its columns.
    pub fn picked(&self, columns: impl IntoIterator<Item = usize>) -> Self {
        Self::of_columns(self.rows, columns.into_iter().map(|index| self.column(index).iter().copied()))
    }

    /// Fills `products` with each of its columns times each column of `other`, with its own the faster.
    pub fn dot_into(&self, other: &[f64], products: &mut [f64]) {
        let (rows, width) = (self.rows, self.width());
        let own = MatRef::from_column_major_slice(&self.values, rows, width);
        let other = MatRef::from_column_major_slice(other, rows, other.len() / rows);
        let products = MatMut::from_column_major_slice_mut(products, width, other.ncols());
        matmul(products, Accum::Replace, own.transpose(), other, 1.0, Par::Seq);
    }
}

/// The shortest solutions of a system with more equations than unknowns.
pub struct LeastSquares {
    inverse: DMatrix<f64>,
    /// The singular values of its terms.
    pub strengths: Vec<f64>,
}

impl LeastSquares {
    pub fn new(equations: usize, unknowns: usize, term: impl Fn(usize, usize) -> f64) -> Self {
        const MOST_ROUNDS: usize = 1000;
        let terms = DMatrix::from_fn(equations, unknowns, term);
        let is_sound = equations > 0 && terms.iter().all(|term| term.is_finite());
        let solved =
            is_sound.then(|| terms.try_svd(true, true, f64::EPSILON, MOST_ROUNDS)).flatten().and_then(|parts| {
                let strengths = Vec::from_iter(parts.singular_values.iter().copied());
                let negligible = f64::EPSILON * equations.max(unknowns) as f64 * parts.singular_values.max();
                Some(Self { inverse: parts.pseudo_inverse(negligible).ok()?, strengths })
            });
        solved.unwrap_or_else(|| Self { inverse: DMatrix::zeros(unknowns, equations), strengths: Vec::new() })
    }

    pub fn largest(&self) -> f64 {
        self.strengths.iter().copied().fold(0.0, f64::max)
    }

    /// How many of its singular values are over `least`.
    pub fn rank(&self, least: f64) -> usize {
        self.strengths.iter().filter(|&&strength| strength > least).count()
    }

    pub fn solve(&self, value: impl Fn(usize) -> f64) -> Vec<f64> {
        (&self.inverse * DVector::from_fn(self.inverse.ncols(), |equation, _| value(equation))).data.into()
    }
}
