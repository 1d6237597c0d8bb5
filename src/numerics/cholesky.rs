//! A few columns that stand for a large matrix of likenesses.

use super::statistics::greatest_at;
use crate::error::Result;
use crate::memory;

/// The leading columns of a Cholesky factor, each with the row that was its pivot.
pub struct Pivoted {
    pub pivots: Vec<usize>,
    pub columns: Vec<Vec<f64>>,
    /// Whether they leave no more of any diagonal entry than was asked.
    pub is_whole: bool,
}

impl Pivoted {
    /// Of a positive matrix of a `size` whose diagonal is 1. It ends at the `most` columns, or once they leave `little`.
    pub fn new(size: usize, entry: impl Fn(usize, usize) -> f64, most: usize, little: f64) -> Result<Self> {
        let mut left = memory::filled("the motion", size, 1.0)?;
        let (mut pivots, mut columns) = (Vec::new(), Vec::<Vec<f64>>::new());
        loop {
            let (pivot, variance) = greatest_at(left.iter().copied());
            if variance <= little || pivots.len() == most {
                return Ok(Self { pivots, columns, is_whole: variance <= little });
            }
            let known = |row: usize| columns.iter().map(|column| column[row] * column[pivot]).sum::<f64>();
            let column = memory::collected(
                "the motion",
                (0..size).map(|row| (entry(row, pivot) - known(row)) / variance.sqrt()),
            )?;
            left.iter_mut().zip(&column).for_each(|(left, own)| *left -= own * own);
            pivots.push(pivot);
            columns.push(column);
        }
    }
}
