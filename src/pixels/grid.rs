//! Grids, and lists of pixels that are one in any order.

use crate::numerics::series::slope_at;
use crate::numerics::sorted;

/// The subscripts of an index into an array of this shape.
pub fn subscripts(index: usize, [rows, columns, _]: [usize; 3]) -> [usize; 3] {
    [index % rows, index / rows % columns, index / (rows * columns)]
}

/// The increasing values of a grid's x, y and z. A plane has one y.
#[derive(Clone)]
pub struct Ticks(pub [Vec<f64>; 3]);

impl Ticks {
    /// Along x, y and z.
    pub fn counts(&self) -> [usize; 3] {
        self.0.each_ref().map(Vec::len)
    }

    /// The size of an image on them.
    pub fn shape(&self) -> [usize; 3] {
        let [x, y, z] = self.counts();
        [z, x, y]
    }

    pub fn count(&self) -> usize {
        self.counts().iter().product()
    }

    /// A pixel's index, from its place along x, y and z.
    pub fn index(&self, [x, y, z]: [usize; 3]) -> usize {
        z + self.0[2].len() * (x + self.0[0].len() * y)
    }

    /// The reverse.
    pub fn cell(&self, index: usize) -> [usize; 3] {
        let [z, x, y] = subscripts(index, self.shape());
        [x, y, z]
    }

    pub fn place(&self, index: usize) -> [f64; 3] {
        let cell = self.cell(index);
        [0, 1, 2].map(|axis| self.0[axis][cell[axis]])
    }

    /// In proportion to what a pixel stands for.
    pub fn extent(&self, index: usize) -> f64 {
        let side =
            |(axis, at): (&Vec<f64>, usize)| if axis.len() > 1 { slope_at(|k| axis[k], at, axis.len()) } else { 1.0 };
        self.0.iter().zip(self.cell(index)).map(side).product()
    }

    /// The grid that some points are, with each of its pixels' index among them.
    pub fn of_list(points: &[[f64; 3]]) -> Option<(Self, Vec<usize>)> {
        let distinct = |axis: usize| {
            // Adding 0 makes -0 and 0 one value.
            let mut values = sorted(points.iter().map(|point| point[axis] + 0.0));
            values.dedup();
            values.shrink_to_fit();
            values
        };
        let ticks = Self([0, 1, 2].map(distinct));
        let count = ticks.counts().into_iter().fold(1, usize::saturating_mul);
        // Two patches side by side also have every x at every z, but nothing is known between them.
        let is_even = |three: &[f64]| ((three[2] - three[1]) / (three[1] - three[0])).ln().abs() < 4f64.ln();
        if count != points.len() || !ticks.0.iter().all(|axis| axis.windows(3).all(is_even)) {
            return None;
        }
        let mut order = vec![usize::MAX; count];
        for (index, point) in points.iter().enumerate() {
            order[ticks.index([0, 1, 2].map(|axis| ticks.0[axis].partition_point(|&tick| tick < point[axis])))] = index;
        }
        (!order.contains(&usize::MAX)).then_some((ticks, order))
    }
}
