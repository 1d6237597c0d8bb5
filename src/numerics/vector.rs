//! Points and directions, as plain arrays.

use std::array::from_fn;

pub fn minus<const N: usize>(one: [f64; N], other: [f64; N]) -> [f64; N] {
    from_fn(|axis| one[axis] - other[axis])
}

/// A point moved by `times` a step.
pub fn along<const N: usize>(from: [f64; N], step: [f64; N], times: f64) -> [f64; N] {
    from_fn(|axis| from[axis] + times * step[axis])
}

pub fn dot<const N: usize>(one: [f64; N], other: [f64; N]) -> f64 {
    (0..N).map(|axis| one[axis] * other[axis]).sum()
}

pub fn cross([a, b, c]: [f64; 3], [x, y, z]: [f64; 3]) -> [f64; 3] {
    [b * z - c * y, c * x - a * z, a * y - b * x]
}

pub fn length<const N: usize>(vector: [f64; N]) -> f64 {
    dot(vector, vector).sqrt()
}

pub fn distance<const N: usize>(one: [f64; N], other: [f64; N]) -> f64 {
    length(minus(one, other))
}

pub fn unit<const N: usize>(vector: [f64; N]) -> [f64; N] {
    let length = length(vector);
    vector.map(|part| part / length)
}

pub fn centroid<const N: usize>(points: impl IntoIterator<Item = [f64; N]>) -> [f64; N] {
    let add = |(sum, count), point| (along(sum, point, 1.0), count + 1.0);
    let (sum, count) = points.into_iter().fold(([0.0; N], 0.0), add);
    sum.map(|part| part / count)
}

/// The least and the greatest of each coordinate.
pub fn bounds<const N: usize>(points: &[[f64; N]]) -> [[f64; N]; 2] {
    [f64::min, f64::max].map(|pick| from_fn(|axis| points.iter().map(|point| point[axis]).fold(f64::NAN, pick)))
}

/// How some points in a plane spread about their middle: the sums of squares along their widest direction and across
/// it, and the unit vector across.
pub fn spread(points: impl Iterator<Item = [f64; 2]> + Clone) -> ([f64; 2], [f64; 2]) {
    let middle = centroid(points.clone());
    let offsets = points.map(|point| minus(point, middle));
    let [xx, xz, zz] = offsets.clone().fold([0.0; 3], |sums, [x, z]| along(sums, [x * x, x * z, z * z], 1.0));
    let (sine, cosine) = ((2.0 * xz).atan2(xx - zz) / 2.0).sin_cos();
    let squares = |way: [f64; 2]| offsets.clone().map(|offset| dot(offset, way).powi(2)).sum();
    ([squares([cosine, sine]), squares([-sine, cosine])], [-sine, cosine])
}
