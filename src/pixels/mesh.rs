//! Voxels whose neighbours in their array are neighbours in space, as in a pyramid of beams.

use std::array::from_fn;

use super::grid::{Ticks, subscripts};
use crate::numerics::series::{slope_at, spaced};
use crate::numerics::vector::{along, bounds, cross, distance, dot, minus};
use crate::numerics::{greatest, least_at};

type Triple = [f64; 3];

pub struct Mesh {
    pub shape: [usize; 3],
    pub points: Vec<Triple>,
    /// Fractional indices from which a search may start, each with its place.
    starts: Vec<(Triple, Triple)>,
}

impl Mesh {
    /// There is none if the voxels fold or have a gap.
    pub fn new(shape: [usize; 3], points: Vec<Triple>) -> Option<Self> {
        let mut mesh = Self { shape, points, starts: Vec::new() };
        if shape.iter().any(|&size| size < 2) || (0..3).any(|axis| mesh.has_gap(axis)) {
            return None;
        }
        // A pyramid that starts at its apex has one layer with no volume.
        let volumes = (0..mesh.points.len()).map(|index| mesh.signed_volume(index));
        let flat = 1e-9 * greatest(volumes.clone().map(f64::abs));
        if volumes.clone().any(|volume| volume > flat) == volumes.clone().any(|volume| volume < -flat) {
            return None;
        }
        let spread = |count: usize, place: fn(usize, usize) -> f64| {
            let index = move |k| subscripts(k, [count; 3]);
            (0..count.pow(3)).map(move |k| from_fn(|axis| place(index(k)[axis], shape[axis])))
        };
        let starts = spread(4, |k, size| ((size - 1) * (2 * k + 1)) as f64 / 8.0);
        mesh.starts = starts.map(|at| (at, mesh.place(at).0)).collect();
        // A mesh may also come round onto itself, or bend too much to be searched. Then cells are not found where they are.
        let mut middles = spread(8, |k, size| (((size - 2) * k) as f64 / 7.0).round() + 0.5);
        let is_found = |at: Triple| {
            mesh.indices(mesh.place(at).0).is_some_and(|found| minus(found, at).iter().all(|miss| miss.abs() < 0.05))
        };
        middles.all(is_found).then_some(mesh)
    }

    fn strides(&self) -> [usize; 3] {
        [1, self.shape[0], self.shape[0] * self.shape[1]]
    }

    fn has_gap(&self, axis: usize) -> bool {
        let stride = self.strides()[axis];
        let side = |index: usize| distance(self.points[index], self.points[index + stride]) + 1e-9;
        let mut firsts = (0..self.points.len()).filter(|&k| subscripts(k, self.shape)[axis] + 2 < self.shape[axis]);
        firsts.any(|first| (side(first + stride) / side(first)).ln().abs() > 4f64.ln())
    }

    /// In proportion to what a voxel stands for.
    pub fn signed_volume(&self, index: usize) -> f64 {
        let (at, strides) = (subscripts(index, self.shape), self.strides());
        let [a, b, c] = [0, 1, 2].map(|axis| {
            let on_line = |k: usize| self.points[index - at[axis] * strides[axis] + k * strides[axis]];
            from_fn(|part| slope_at(|k| on_line(k)[part], at[axis], self.shape[axis]))
        });
        dot(a, cross(b, c))
    }

    /// The eight voxels around some fractional indices, each with its share along each axis.
    pub fn cell(&self, at: Triple) -> [(usize, Triple); 8] {
        let (first, strides): ([usize; 3], _) = (from_fn(|k| (at[k] as usize).min(self.shape[k] - 2)), self.strides());
        from_fn(|corner| {
            let is_far = |axis: usize| corner >> axis & 1;
            let share = |axis: usize| {
                let far = at[axis] - first[axis] as f64;
                if is_far(axis) == 1 { far } else { 1.0 - far }
            };
            ((0..3).map(|axis| (first[axis] + is_far(axis)) * strides[axis]).sum(), from_fn(share))
        })
    }

    /// The place at some fractional indices, and its slopes along each.
    pub fn place(&self, at: Triple) -> (Triple, [Triple; 3]) {
        let (mut place, mut slopes) = ([0.0; 3], [[0.0; 3]; 3]);
        for (corner, (index, [a, b, c])) in self.cell(at).into_iter().enumerate() {
            place = along(place, self.points[index], a * b * c);
            for (axis, others) in [b * c, a * c, a * b].into_iter().enumerate() {
                let way = if corner >> axis & 1 == 1 { 1.0 } else { -1.0 };
                slopes[axis] = along(slopes[axis], self.points[index], way * others);
            }
        }
        (place, slopes)
    }

    /// How far the indices change over a `step` in space, where a mesh has these slopes.
    pub fn in_indices(step: Triple, [a, b, c]: [Triple; 3]) -> Triple {
        let volume = dot(a, cross(b, c));
        [cross(b, c), cross(c, a), cross(a, b)].map(|normal| dot(step, normal) / volume)
    }

    /// The fractional indices of a place within it, by Newton's method.
    pub fn indices(&self, place: Triple) -> Option<Triple> {
        let apart = |(_, known): &(Triple, Triple)| dot(minus(*known, place), minus(*known, place));
        let mut at = self.starts[least_at(self.starts.iter().map(apart)).0].0;
        for _ in 0..12 {
            let (reached, slopes) = self.place(at);
            let step = Self::in_indices(minus(place, reached), slopes);
            // On the edge itself, an apex would have no slopes.
            let next: Triple = from_fn(|axis| (at[axis] + step[axis]).max(0.001).min(self.shape[axis] as f64 - 1.001));
            if step.iter().all(|step| step.abs() < 0.01) {
                return Some(next);
            } else if minus(next, at).iter().all(|moved| moved.abs() <= 0.005) {
                return None;
            }
            at = next;
        }
        None
    }

    /// A grid to draw it on: eight cubes to each voxel, but no more than take a second to place.
    pub fn cover(&self) -> Ticks {
        let [low, high] = bounds(&self.points);
        let sides = minus(high, low);
        let step = (sides.iter().product::<f64>() / (8.0 * self.points.len() as f64).min(1e6)).cbrt();
        let count = |axis: usize| 2 + (sides[axis] / step).round().min(1e4) as usize;
        Ticks(from_fn(|axis| spaced(low[axis], high[axis], count(axis)).collect()))
    }
}
