//! A peak among pixels that are on no grid.

use std::collections::BTreeSet;

use nalgebra::{DMatrix, DVector, Matrix2, Vector2};

use super::width::{Spot, beam_axes, width_along};
use crate::numerics::vector::{centroid, distance, minus};
use crate::numerics::{greatest, greatest_at, least_at};
use crate::pixels::Triangles;

pub struct Scattered<'a> {
    triangles: &'a Triangles,
    image: &'a [f64],
    /// The triangles at each pixel.
    fans: Vec<Vec<usize>>,
}

/// A sum of cubed distances, which is the cubic spline of scattered points, through four rings of neighbours.
struct Patch {
    triangles: BTreeSet<usize>,
    middle: [f64; 2],
    /// A sector's pixels may be many times wider than deep, so the patch is first made round. This undoes that.
    stretch: Matrix2<f64>,
    knots: Vec<[f64; 2]>,
    factors: DVector<f64>,
}

impl Patch {
    fn rounded(&self, offset: [f64; 2]) -> [f64; 2] {
        self.stretch.solve_lower_triangular_unchecked(&Vector2::from(offset)).into()
    }

    fn term(&self, at: [f64; 2], index: usize) -> f64 {
        self.knots
            .get(index)
            .map_or_else(|| [1.0, at[0], at[1]][index - self.knots.len()], |&knot| distance(at, knot).powi(3))
    }
}

impl<'a> Scattered<'a> {
    pub fn new(triangles: &'a Triangles, image: &'a [f64]) -> Self {
        let mut fans = vec![Vec::new(); image.len()];
        for (triangle, corners) in triangles.corners.iter().enumerate() {
            corners.iter().for_each(|&corner| fans[corner].push(triangle));
        }
        Self { triangles, image, fans }
    }

    fn corners(&self, triangles: impl IntoIterator<Item = usize>) -> BTreeSet<usize> {
        triangles.into_iter().flat_map(|triangle| self.triangles.corners[triangle]).collect()
    }

    fn patch(&self, pixel: usize) -> Option<Patch> {
        let (points, mut pixels, mut triangles) = (&self.triangles.points, BTreeSet::from([pixel]), BTreeSet::new());
        for _ in 0..4 {
            triangles = pixels.iter().flat_map(|&pixel| self.fans[pixel].iter().copied()).collect();
            pixels = self.corners(triangles.iter().copied());
        }
        let middle = centroid(pixels.iter().map(|&pixel| points[pixel]));
        let offsets = pixels.iter().map(|&pixel| Vector2::from(minus(points[pixel], middle)));
        let covariance =
            offsets.map(|offset| offset * offset.transpose()).sum::<Matrix2<f64>>() / (pixels.len() - 1) as f64;
        let stretch = covariance.cholesky()?.l();
        let mut patch = Patch { triangles, middle, stretch, knots: Vec::new(), factors: DVector::zeros(0) };
        let (mut taken, mut values) = (BTreeSet::new(), Vec::new());
        for pixel in pixels {
            let knot = patch.rounded(minus(points[pixel], middle));
            // Pixels that all but coincide, as at an apex, would make the system singular.
            if taken.insert(knot.map(|part| (1e4 * part).round() as i64)) {
                patch.knots.push(knot);
                values.push(self.image[pixel]);
            }
        }
        let count = values.len() + 3;
        let term = |row: usize, column: usize| {
            patch.knots.get(row.min(column)).map_or(0.0, |&knot| patch.term(knot, row.max(column)))
        };
        values.resize(count, 0.0);
        patch.factors = DMatrix::from_fn(count, count, term).lu().solve(&DVector::from_vec(values))?;
        Some(patch)
    }

    /// NaN outside the patch.
    fn value(&self, patch: &Patch, place: [f64; 2]) -> f64 {
        let holds = |&triangle: &usize| {
            self.triangles.shares(self.triangles.corners[triangle], place).iter().all(|&share| share >= -1e-7)
        };
        let at = patch.rounded(minus(place, patch.middle));
        let terms = patch.factors.iter().enumerate().map(|(index, factor)| factor * patch.term(at, index));
        if patch.triangles.iter().any(holds) { terms.sum() } else { f64::NAN }
    }

    fn read(&self, places: &[[f64; 3]]) -> Vec<f64> {
        let places = places.iter().map(|&[x, _, z]| [x, z]);
        let middle = centroid(places.clone());
        let apart =
            |(&point, fan): (_, &Vec<usize>)| if fan.is_empty() { f64::INFINITY } else { distance(point, middle) };
        let patch = self.patch(least_at(self.triangles.points.iter().zip(&self.fans).map(apart)).0);
        places.map(|place| patch.as_ref().map_or(f64::NAN, |patch| self.value(patch, place))).collect()
    }

    /// The peak at a pixel, if that is one. They all lie at `y_m`.
    pub fn spot(&self, pixel: usize, y_m: f64, apex: Option<[f64; 3]>) -> Option<Spot> {
        let mut ring = self.corners(self.fans[pixel].iter().copied());
        ring.remove(&pixel);
        // Inside the list, the triangles close around a pixel, so it has as many of them as it has neighbours.
        let is_closed = !ring.is_empty() && ring.len() == self.fans[pixel].len();
        if !is_closed || ring.iter().any(|&other| self.image[other] > self.image[pixel]) {
            return None;
        }
        let (patch, points) = (self.patch(pixel)?, &self.triangles.points);
        let (mut place, mut peak) = (points[pixel], 0.0);
        let reach = greatest(ring.iter().flat_map(|&other| patch.rounded(minus(points[other], place)).map(f64::abs)));
        for span in [reach, reach / 6.0, reach / 36.0] {
            let trial = |k: usize| {
                let step = Vector2::new((k / 17) as f64 - 8.0, (k % 17) as f64 - 8.0) * span / 8.0;
                <[f64; 2]>::from(Vector2::from(place) + patch.stretch * step)
            };
            let (best, height) = greatest_at((0..17 * 17).map(|k| self.value(&patch, trial(k))));
            (place, peak) = (trial(best), height);
        }
        let place_m = [place[0], y_m, place[1]];
        // Half of the patch's deviation is about one pixel.
        let width = |way: [f64; 3]| {
            let step = 0.5 / distance(patch.rounded([way[0], way[2]]), [0.0; 2]);
            width_along(|places| self.read(places), place_m, way, step, peak)
        };
        let [across, _, beam] = beam_axes(place_m, apex.map(|[x, _, z]| [x, y_m, z]));
        Some(Spot { place_m, widths_m: [width(across), f64::NAN, width(beam)], peak })
    }
}
