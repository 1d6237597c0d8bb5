//! A frame's envelope on one of the search's grids.

use std::ops::Range;

use rayon::prelude::*;

use crate::backend::Resources;
use crate::error::Result;
use crate::memory;
use crate::skull::grid::SearchGrid;

pub struct Picture<'a> {
    pub grid: &'a SearchGrid,
    /// `[column][row]`.
    values: Vec<f32>,
    pub resources: &'a Resources,
}

impl<'a> Picture<'a> {
    /// It makes sure of room for a ridge's totals too.
    pub fn new(grid: &'a SearchGrid, values: &[f32], resources: &'a Resources) -> Result<Self> {
        memory::expect_room("the search's image", 6 * size_of_val(values))?;
        Ok(Self { grid, values: values.to_vec(), resources })
    }

    /// Works on each of some parts, with its number. In all that reads the picture so many `times`.
    pub fn each<T: Send, R: Send>(
        &self,
        parts: Vec<T>,
        times: usize,
        work: impl Fn((usize, T)) -> R + Send + Sync,
    ) -> Vec<R> {
        /// Fewer values than this are done before the threads would wake.
        const SHARED: usize = 1 << 19;
        if self.grid.is_area() && times * self.values.len() >= SHARED {
            self.resources.workers.pool().install(|| parts.into_par_iter().enumerate().map(work).collect())
        } else {
            parts.into_iter().enumerate().map(work).collect()
        }
    }

    pub fn columns(&self) -> usize {
        self.grid.columns()
    }

    pub fn rows(&self) -> usize {
        self.grid.slice.z_m.len()
    }

    pub fn column(&self, column: usize) -> &[f32] {
        &self.values[column * self.rows()..][..self.rows()]
    }

    pub fn step_m(&self) -> f64 {
        self.grid.slice.z_m[1] - self.grid.slice.z_m[0]
    }

    pub fn row_at(&self, z_m: f64) -> f64 {
        (z_m - self.grid.slice.z_m[0]) / self.step_m()
    }

    pub fn depth_m(&self, row: f64) -> f64 {
        self.grid.slice.z_m[0] + row * self.step_m()
    }

    /// The rows that lie in a range, past its start.
    pub fn whole_rows(&self, rows: Range<f64>) -> Range<usize> {
        let [first, end] = [rows.start, rows.end].map(|row| ((row + 1.0) as usize).min(self.rows()));
        first.min(end)..end
    }

    /// The rows within `reach` of them of a depth.
    pub fn rows_near(&self, z_m: f64, reach: f64) -> Range<usize> {
        self.whole_rows(self.row_at(z_m) - reach..self.row_at(z_m) + reach)
    }

    /// Those of a column's values that lie in some rows.
    pub fn between(&self, column: usize, rows: Range<f64>) -> &[f32] {
        &self.column(column)[self.whole_rows(rows)]
    }

    /// The brightest of a column within `reach` rows of a depth; 0 outside the picture.
    pub fn near(&self, column: usize, z_m: f64, reach: f64) -> f64 {
        brightest(&self.column(column)[self.rows_near(z_m, reach)])
    }
}

/// `f32::max` without its care for NaN, which costs the vector instructions.
#[inline(always)]
pub fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

pub fn brightest(values: &[f32]) -> f64 {
    let (blocks, rest) = values.as_chunks::<8>();
    let most = blocks.iter().fold([0.0; 8], |most, block| std::array::from_fn(|lane| greater(block[lane], most[lane])));
    most.iter().chain(rest).copied().fold(0.0, greater).into()
}
