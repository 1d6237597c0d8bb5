//! Where a head lies, against where it lay.

use nalgebra::{IsometryMatrix3, Matrix4, Point3, Vector3};

use super::skull::Skull;
use crate::numerics::pairs;
use crate::numerics::series::slope_at;
use crate::numerics::vector::minus;

/// A rigid motion in the probe's axes: a turn about their origin, and then a shift.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pose(IsometryMatrix3<f64>);

impl Pose {
    /// The numbers of a pose that a plane has.
    pub const IN_PLANE: [usize; 3] = [0, 2, 3];

    /// From the shift along x, y and z, the angles by which the head goes deeper along x and along y, and the angle
    /// that turns x towards y. The three angles make one rotation vector.
    pub fn new([x_m, y_m, z_m, along_x, along_y, twist]: [f64; 6]) -> Self {
        Self(IsometryMatrix3::new(Vector3::new(x_m, y_m, z_m), Vector3::new(along_y, -along_x, twist)))
    }

    /// What [`Pose::new`] takes.
    pub fn numbers(&self) -> [f64; 6] {
        let (turn, shift) = (self.0.rotation.matrix(), self.0.translation.vector);
        // The library goes by an arc cosine, which loses a small angle.
        let sines = Vector3::new(turn.m32 - turn.m23, turn.m13 - turn.m31, turn.m21 - turn.m12) / 2.0;
        let sine = sines.norm();
        let angles = sines * if sine > 0.0 { sine.atan2((turn.trace() - 1.0) / 2.0) / sine } else { 0.0 };
        [shift.x, shift.y, shift.z, 0.0 - angles.y, angles.x, angles.z]
    }

    /// Where a point of the head has gone.
    #[inline]
    pub fn moves(&self, place_m: [f64; 3]) -> [f64; 3] {
        (self.0 * Point3::from(place_m)).into()
    }

    /// How far it has gone.
    #[inline]
    pub fn shift_m(&self, place_m: [f64; 3]) -> [f64; 3] {
        minus(self.moves(place_m), place_m)
    }

    /// How a point's place changes with each number of a small pose.
    pub(crate) fn rates([x, y, z]: [f64; 3]) -> [[f64; 3]; 6] {
        [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [-z, 0.0, x], [0.0, -z, y], [-y, x, 0.0]]
    }

    /// The motion `first`, and then this one.
    pub(crate) fn after(&self, first: &Self) -> Self {
        Self(self.0 * first.0)
    }

    pub(crate) fn matrix(&self) -> Matrix4<f64> {
        self.0.to_homogeneous()
    }

    pub(crate) fn inverse(&self) -> Self {
        Self(self.0.inverse())
    }

    pub(crate) fn is_still(&self) -> bool {
        *self == Self::default()
    }
}

impl Skull {
    /// This skull once the head has moved. Its points slide along with its deepest face, so its screens stay as they are.
    pub(crate) fn moved(&self, pose: &Pose) -> Self {
        let is_tipped = pose.numbers()[4..].iter().any(|&angle| angle != 0.0);
        let mut skull = if is_tipped && self.y_m.len() == 1 { self.with_two_rows() } else { self.clone() };
        let places_m = Vec::from_iter(pairs(&skull.x_m, &skull.y_m));
        let deepest = skull.z_m.iter().rev().flat_map(|z_m| places_m.iter().zip(z_m)).filter(|(_, z_m)| !z_m.is_nan());
        let middle = deepest.take(places_m.len().div_ceil(2)).last().filter(|_| !pose.is_still());
        let Some(slide_m) = middle.map(|(&[x_m, y_m], &z_m)| pose.shift_m([x_m, y_m, z_m])) else { return skull };
        let (x_m, y_m, width) = (&skull.x_m, &skull.y_m, skull.x_m.len());
        for z_m in &mut skull.z_m {
            let shift_m = |(&[x, y], &z): (&[f64; 2], &f64)| pose.shift_m([x, y, z]);
            let shifts_m = Vec::from_iter(places_m.iter().zip(&*z_m).map(shift_m));
            let moved_m = |k: usize| z_m[k] + shifts_m[k][2];
            let depth_m = |(k, shift_m): (usize, &[f64; 3])| {
                let [column, row] = [k % width, k / width];
                let along_x = slope(x_m, column, |other| moved_m(row * width + other));
                let along_y = slope(y_m, row, |other| moved_m(other * width + column));
                moved_m(k) - along_x * (shift_m[0] - slide_m[0]) - along_y * (shift_m[1] - slide_m[1])
            };
            *z_m = shifts_m.iter().enumerate().map(depth_m).collect();
        }
        skull.x_m.iter_mut().for_each(|x_m| *x_m += slide_m[0]);
        skull.y_m.iter_mut().for_each(|y_m| *y_m += slide_m[1]);
        skull
    }

    /// A skull that is the same at every y, in a form that can tilt along y.
    fn with_two_rows(&self) -> Self {
        const APART_M: f64 = 0.01;
        fn twice<T: Copy>(all: &[Vec<T>]) -> Vec<Vec<T>> {
            all.iter().map(|own| own.repeat(2)).collect()
        }
        Self {
            y_m: vec![self.y_m[0] - APART_M, self.y_m[0] + APART_M],
            z_m: twice(&self.z_m),
            measured: twice(&self.measured),
            delay_s: self.delay_s.repeat(2),
            screens_s: twice(&self.screens_s),
            ..self.clone()
        }
    }
}

/// A face's slope at a point of one axis. It is 0 beside a gap, and along an axis of one point or none.
fn slope(axis_m: &[f64], index: usize, depth_m: impl Fn(usize) -> f64) -> f64 {
    if axis_m.len() < 2 {
        return 0.0;
    }
    let slope = slope_at(depth_m, index, axis_m.len()) / slope_at(|k| axis_m[k], index, axis_m.len());
    if slope.is_nan() { 0.0 } else { slope }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pose_gives_its_numbers_back_and_a_positive_angle_goes_deeper() {
        let numbers = [1e-3, -2e-3, 3e-4, 1e-7, -0.02, 0.3];
        assert!(Pose::new(numbers).numbers().iter().zip(numbers).all(|(own, given)| (own - given).abs() < 1e-15));
        let [x, y, z] = Pose::new([0.0, 0.0, 0.0, 0.01, 0.02, 0.0]).shift_m([1.0, 1.0, 0.0]);
        assert!((z - 0.03).abs() < 1e-5 && x.abs().max(y.abs()) < 1e-3);
    }

    #[test]
    fn a_moved_skull_passes_through_its_moved_points() {
        let axis_m = Vec::from_iter((-20..=20).map(|k| f64::from(k) * 5e-4));
        let depth_m = |[x, y]: [f64; 2]| 6e-3 + 0.1 * x + (x * x + y * y) / 0.16;
        let faces = [0.0, 4e-3].map(|under_m| pairs(&axis_m, &axis_m).map(|at| depth_m(at) + under_m).collect());
        let pose = Pose::new([2e-3, -1e-3, 5e-4, 0.035, -0.02, 0.03]);
        let moved = Skull::new(axis_m.clone(), axis_m, faces.into()).moved(&pose);
        for (face, under_m) in [0.0, 4e-3].into_iter().enumerate() {
            let [x, y, z] = pose.moves([4e-3, -6e-3, depth_m([4e-3, -6e-3]) + under_m]);
            assert!((moved.face(face).unwrap().on(&[x], &[y])[0] - z).abs() < 2e-6);
        }
    }
}
