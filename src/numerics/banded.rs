//! A banded linear system, for splines. A dense solve would take as long as imaging the frame.

use std::ops::{Add, Div, Mul, Sub};

/// A number, or several that go through the same arithmetic side by side.
pub trait Linear:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<f64, Output = Self> + Div<f64, Output = Self>
{
}
impl<T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f64, Output = T> + Div<f64, Output = T>> Linear for T {}

/// A square matrix that is zero beyond `reach` places from its diagonal.
#[derive(Clone)]
pub struct Banded {
    reach: usize,
    values: Vec<f64>,
}

impl Banded {
    pub fn zeros(size: usize, reach: usize) -> Self {
        Self { reach, values: vec![0.0; size * (2 * reach + 1)] }
    }

    pub fn at(&mut self, row: usize, column: usize) -> &mut f64 {
        &mut self.values[row * 2 * self.reach + self.reach + column]
    }

    /// Adds a smoother's penalty on the squared third differences of `size` unknowns. It takes a reach of 3.
    pub fn add_third_differences(&mut self, size: usize, penalty: f64) {
        const DIFFERENCE: [f64; 4] = [-1.0, 3.0, -3.0, 1.0];
        for start in 0..size - 3 {
            for (i, j) in (0..16).map(|pair| (pair / 4, pair % 4)) {
                *self.at(start + i, start + j) += penalty * DIFFERENCE[i] * DIFFERENCE[j];
            }
        }
    }

    /// Solves by elimination with no pivoting, which spline systems do not need.
    pub fn solve<V: Linear>(mut self, mut right: Vec<V>) -> Vec<V> {
        let (size, reach) = (right.len(), self.reach);
        let after = |pivot: usize| pivot + 1..size.min(pivot + reach + 1);
        for pivot in 0..size {
            for row in after(pivot) {
                let factor = *self.at(row, pivot) / *self.at(pivot, pivot);
                let (above, below) = self.values.split_at_mut(row * 2 * reach + reach + pivot + 1);
                let own = &above[pivot * 2 * reach + reach + pivot + 1..][..after(pivot).len()];
                below.iter_mut().zip(own).for_each(|(entry, own)| *entry -= factor * own);
                right[row] = right[row] - right[pivot] * factor;
            }
        }
        for row in (0..size).rev() {
            let known = after(row).map(|column| right[column] * *self.at(row, column)).reduce(Add::add);
            right[row] = known.map_or(right[row], |known| right[row] - known) / *self.at(row, row);
        }
        right
    }
}
