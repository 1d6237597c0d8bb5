//! Triangles that tile the area which a list of pixels covers.

use delaunator::Point;

use crate::error::{Result, fail};
use crate::memory;
use crate::numerics::series::order_by;
use crate::numerics::vector::{centroid, distance, minus, spread};
use crate::numerics::{LeastSquares, greatest, least};

type Corners = [usize; 3];

pub struct Triangles {
    /// Each pixel's `[x z]`.
    pub points: Vec<[f64; 2]>,
    pub corners: Vec<Corners>,
    /// The list's rows and columns, if those form a mesh.
    pub shape: Option<[usize; 2]>,
}

fn area(points: &[[f64; 2]], [a, b, c]: Corners) -> f64 {
    let (one, other) = (minus(points[b], points[a]), minus(points[c], points[a]));
    (one[0] * other[1] - one[1] * other[0]) / 2.0
}

fn sides(points: &[[f64; 2]], [a, b, c]: Corners) -> [f64; 3] {
    [(a, b), (b, c), (c, a)].map(|(from, to)| distance(points[from], points[to]))
}

impl Triangles {
    pub fn new(points: Vec<[f64; 2]>, shape: [usize; 2]) -> Result<Self> {
        memory::expect_room("the triangles between the pixels", 80 * points.len())?;
        let (corners, shape) = match of_mesh(&points, shape) {
            Some(corners) => (without_gaps(&points, corners), Some(shape)),
            None => (of_scatter(&points)?, None),
        };
        if corners.is_empty() {
            fail!(
                Value,
                "The {} pixels of `x` and `z` lie along lines, or are too few; expected a list that covers an area. Use plot \
                 for a profile.",
                points.len()
            );
        }
        Ok(Self { points, corners, shape })
    }

    /// In proportion to what each pixel stands for.
    pub fn areas(&self) -> Vec<f64> {
        let mut areas = vec![0.0; self.points.len()];
        for &corners in &self.corners {
            corners.iter().for_each(|&corner| areas[corner] += area(&self.points, corners).abs());
        }
        areas
    }

    /// The share of each corner at a place. All three are positive inside the triangle.
    pub fn shares(&self, corners: Corners, place: [f64; 2]) -> [f64; 3] {
        let ([a, b, c], whole) = (corners.map(|k| minus(self.points[k], place)), 2.0 * area(&self.points, corners));
        [(b, c), (c, a), (a, b)].map(|(next, last)| (next[0] * last[1] - next[1] * last[0]) / whole)
    }

    /// The apex of a mesh whose rows or columns are arcs about one point.
    pub fn apex(&self) -> Option<[f64; 2]> {
        let [rows, columns] = self.shape.filter(|shape| shape.iter().all(|&size| size >= 3))?;
        self.centre([rows, columns], [1, rows]).or_else(|| self.centre([columns, rows], [rows, 1]))
    }

    /// An arc's pixels are equally far from the apex. In the squares of those distances, that is linear in the apex.
    fn centre(&self, [arcs, length]: [usize; 2], [across, along]: [usize; 2]) -> Option<[f64; 2]> {
        let arc = |arc: usize| (0..length).map(move |k| self.points[arc * across + k * along]);
        let varying = |index: usize| {
            let terms = arc(index).map(|[x, z]| [2.0 * x, 2.0 * z, x * x + z * z]);
            let middle = centroid(terms.clone());
            terms.map(move |terms| minus(terms, middle))
        };
        // A few arcs fix the point, and all must then agree with it.
        let terms = Vec::from_iter((0..arcs).step_by(arcs.div_ceil(8)).flat_map(varying));
        let fit = LeastSquares::new(terms.len(), 2, |row, column| terms[row][column]);
        let apex = <[f64; 2]>::try_from(fit.solve(|row| terms[row][2])).ok()?;
        let is_round = |index: usize| {
            let [radius] = centroid(arc(index).map(|point| [distance(point, apex)]));
            arc(index).all(|point| (distance(point, apex) - radius).abs() < 1e-6)
        };
        (fit.rank(1e-5 * fit.largest()) == 2 && (0..arcs).all(is_round)).then_some(apex)
    }
}

/// Two triangles for each cell of the matrix, or none if the cells fold over each other.
fn of_mesh(points: &[[f64; 2]], [rows, columns]: [usize; 2]) -> Option<Vec<Corners>> {
    let mut corners = Vec::with_capacity(2 * (rows - 1) * (columns - 1));
    for first in (0..rows * (columns - 1)).filter(|first| first % rows + 1 < rows) {
        corners.extend([[first, first + 1, first + rows + 1], [first, first + rows + 1, first + rows]]);
    }
    // A sector that starts at its apex has one row of flat triangles.
    let (count, flat) = (corners.len(), 1e-9 * greatest(corners.iter().map(|&own| area(points, own).abs())));
    corners.retain(|&own| area(points, own).abs() > flat);
    let is_forwards = area(points, *corners.first()?) > 0.0;
    let is_unfolded = corners.iter().all(|&own| (area(points, own) > 0.0) == is_forwards);
    (is_unfolded && 4 * (count - corners.len()) <= count).then_some(corners)
}

fn of_scatter(points: &[[f64; 2]]) -> Result<Vec<Corners>> {
    memory::expect_room("the triangles between the pixels", 320 * points.len())?;
    let mut distinct = order_by(points.len(), |a, b| points[a].partial_cmp(&points[b]).expect("they are finite"));
    distinct.dedup_by_key(|index| points[*index]);
    let kept = distinct.iter().map(|&index| points[index]);
    let (middle, ([widest, across], _)) = (centroid(kept.clone()), spread(kept.clone()));
    if distinct.len() < 4 || across < 1e-10 * widest {
        return Ok(Vec::new());
    }
    let reach = greatest(kept.clone().flat_map(|point| minus(point, middle).map(f64::abs)));
    let centred = Vec::from_iter(kept.map(|point| minus(point, middle).map(|part| part / reach)));
    let found = delaunator::triangulate(&Vec::from_iter(centred.iter().map(|&[x, y]| Point { x, y }))).triangles;
    let mut corners = without_gaps(&centred, found.as_chunks().0.to_vec());
    // Pixels along a few lines have only long triangles between them, so none of those stands out as a gap.
    let is_sliver = |sides: [f64; 3]| greatest(sides) > 0.25f64.max(10.0 * least(sides));
    corners.retain(|&own| !is_sliver(sides(&centred, own)) && area(&centred, own).abs() >= 1e-14);
    // An area has about two triangles for each pixel, and a curve has less than one.
    if corners.len() < distinct.len() {
        corners.clear();
    }
    Ok(corners.into_iter().map(|own| own.map(|corner| distinct[corner])).collect())
}

/// A triangle far longer than those around its corners bridges a hole, such as that inside a sector's first arc.
fn without_gaps(points: &[[f64; 2]], mut corners: Vec<Corners>) -> Vec<Corners> {
    let longest = |own: Corners| greatest(sides(points, own));
    let gathered = |value: &dyn Fn(Corners) -> f64, pick: fn(f64, f64) -> f64| {
        let mut values = vec![f64::NAN; points.len()];
        for &own in &corners {
            let value = value(own);
            own.iter().for_each(|&corner| values[corner] = pick(values[corner], value));
        }
        values
    };
    let nearest = gathered(&longest, f64::min);
    // Random pixels crowd here and there, so look one triangle further.
    let usual = gathered(&|own| greatest(own.map(|corner| nearest[corner])), f64::max);
    corners.retain(|&own| longest(own) <= 4.0 * greatest(own.map(|corner| usual[corner])));
    corners
}
