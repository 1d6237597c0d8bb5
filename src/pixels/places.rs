//! Where an image's pixels are, as they were given.

use super::grid::{Ticks, subscripts};
use crate::numerics::vector::{centroid, cross, dot, minus};

pub enum Places {
    Grid(Ticks),
    /// Each pixel's `[x y z]`, in an array of this shape.
    List([usize; 3], Vec<[f64; 3]>),
}

impl Places {
    /// The size of an image on them.
    pub fn shape(&self) -> [usize; 3] {
        match self {
            Self::Grid(ticks) => ticks.shape(),
            Self::List(shape, _) => *shape,
        }
    }

    pub fn count(&self) -> usize {
        self.shape().iter().product()
    }

    pub fn at(&self, index: usize) -> [f64; 3] {
        match self {
            Self::Grid(ticks) => ticks.place(index),
            Self::List(_, points) => points[index],
        }
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = [f64; 3]> + Clone {
        (0..self.count()).map(|index| self.at(index))
    }

    /// Whether all lie at one y.
    pub fn is_plane(&self) -> bool {
        match self {
            Self::Grid(ticks) => ticks.0[1].len() == 1,
            Self::List(_, points) => points.iter().all(|point| (point[1] - points[0][1]).abs() < 1e-9),
        }
    }

    /// Whether the cells of the array, which may be a sheet at any slant, all turn the same way. Those at a fan's apex are
    /// flat.
    pub fn is_unfolded(&self) -> bool {
        let mut shape = Vec::from_iter(self.shape().into_iter().filter(|&size| size > 1));
        let is_sheet = shape.len() == 2;
        shape.resize(3, 1);
        let ([rows, columns, slices], pages) = ([shape[0], shape[1], shape[2]], shape[0] * shape[1]);
        let starts_cell = |&index: &usize| {
            let [row, column, slice] = subscripts(index, [rows, columns, slices]);
            row + 1 < rows && column + 1 < columns && (is_sheet || slice + 1 < slices)
        };
        let cells = (0..self.count()).filter(starts_cell);
        let side = |first: usize, step: usize| minus(self.at(first + step), self.at(first));
        let normal = |first| cross(side(first, 1), side(first, rows));
        let usual = centroid(cells.clone().map(normal));
        let sizes = cells.map(|first| dot(normal(first), if is_sheet { usual } else { side(first, pages) }));
        let flat = 1e-9 * sizes.clone().fold(0.0, |most, size| size.abs().max(most));
        let count = |way: f64| sizes.clone().filter(|size| way * size > flat).count();
        let [forwards, backwards] = [1.0, -1.0].map(count);
        forwards.min(backwards) == 0 && 4 * (forwards + backwards) >= (3 * sizes.count()).max(1)
    }
}
