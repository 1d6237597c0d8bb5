//! The echo of a smooth face in every trace: the least time by way of a point of it.

use std::f64::consts::PI;

use rayon::prelude::*;

use super::peak::{least, lesser, steps, vertex};
use crate::error::Result;
use crate::memory;
use crate::model::{Plan, Skull, Transmits};
use crate::numerics::{Sheet, pairs, span};

/// A face's echo in one trace.
#[derive(Clone, Copy, Default)]
pub struct Echo {
    pub time_s: f64,
    /// Numbers the wavelength of the face that it comes from, unless that is at its ends or was not seen.
    pub place: Option<usize>,
    /// The incident ray's slowness along the face. It is infinite where only the edge of a wave lights the place.
    pub slowness_s_m: f64,
}

/// A layer whose speed is measured by the echo of its floor.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layer {
    Scalp = 0,
    Bone = 1,
}

/// A layer's two faces on an even grid: four points to a wavelength along a row, and one each way under a matrix.
pub struct Plate<'a> {
    plan: &'a Plan,
    /// The points along x and along y, of which a row has one.
    shape: [usize; 2],
    step_m: f64,
    sites_m: Vec<[f64; 2]>,
    /// Its top's depth at each, and its floor's.
    pub depths_m: [Vec<f64>; 2],
    /// Where an echo may come from.
    is_seen: Vec<bool>,
}

impl<'a> Plate<'a> {
    /// Of a layer whose floor was seen, unless that is too short to reflect.
    pub fn of(plan: &'a Plan, skull: &Skull, layer: Layer) -> Option<Self> {
        let (wavelength_m, measured) = (plan.wavelength_m(), &skull.measured[layer as usize]);
        let (step_m, [x_m, y_m]) = if plan.is_matrix() {
            // Over the array, and a little more.
            let across = |[low, high]: [f64; 2]| {
                let half = ((high - low) / 2.0 / wavelength_m).ceil() as i32 + 2;
                Vec::from_iter((-half..=half).map(|k| (low + high) / 2.0 + f64::from(k) * wavelength_m))
            };
            (wavelength_m, plan.array_spans_m().map(across))
        } else {
            let seen = Vec::from_iter(skull.x_m.iter().zip(measured).filter(|(_, seen)| **seen).map(|(x_m, _)| *x_m));
            let [first, last] = span(&seen);
            (wavelength_m / 4.0, [steps(first, wavelength_m / 4.0, last), vec![0.0]])
        };
        let nearest = |knots: &[f64], at: f64| least(knots.iter().map(|knot| (knot - at).abs())).0;
        let is_seen = |k: usize| {
            let (column, row) = (k % x_m.len(), k / x_m.len());
            // An echo at the grid's rim may come from beyond it.
            let is_inside = |index: usize, count: usize| count == 1 || index >= 2 && index + 2 < count;
            let knot = || nearest(&skull.y_m, y_m[row]) * skull.x_m.len() + nearest(&skull.x_m, x_m[column]);
            let has_faces = |knot: usize| measured[knot] && !skull.z_m[0][knot].is_nan();
            is_inside(column, x_m.len()) && is_inside(row, y_m.len()) && has_faces(knot())
        };
        let on_grid = |sheet: Sheet| sheet.on(&x_m, &y_m);
        let top_m = match layer {
            Layer::Scalp => pairs(&x_m, &y_m).map(|[x_m, _]| plan.medium.skin_m(plan.probe.face_m(), x_m)).collect(),
            Layer::Bone => on_grid(skull.face(0)?),
        };
        (x_m.len() >= 3).then_some(Self {
            plan,
            shape: [x_m.len(), y_m.len()],
            step_m,
            sites_m: pairs(&x_m, &y_m).collect(),
            depths_m: [top_m, on_grid(skull.face(layer as usize)?)],
            is_seen: (0..x_m.len() * y_m.len()).map(is_seen).collect(),
        })
    }

    /// The points of the face that lies so many of the plate's thicknesses under its top.
    pub fn face_m(&self, thicknesses: f64) -> Vec<[f64; 3]> {
        let [outer_m, inner_m] = &self.depths_m;
        let point =
            |(k, &[x_m, y_m]): (usize, &[f64; 2])| [x_m, y_m, outer_m[k] + thicknesses * (inner_m[k] - outer_m[k])];
        self.sites_m.iter().enumerate().map(point).collect()
    }

    /// A face's echo for each of some transmits and each element, from the `[element][point]` times to it.
    pub fn echoes(&self, face_m: &[[f64; 3]], times_s: &[f32], transmits: &[usize]) -> Result<Vec<Echo>> {
        let (elements, back) =
            (self.plan.probe.elements(), |element: usize| &times_s[element * face_m.len()..][..face_m.len()]);
        let depths_m = Vec::from_iter(face_m.iter().map(|point| point[2]));
        let mut echoes = memory::filled("the face's echoes", transmits.len() * elements, Echo::default())?;
        echoes.par_chunks_mut(elements).zip(transmits).for_each(|(echoes, &transmit)| {
            let senders = self.senders(transmit);
            let first = |point: usize| {
                least(senders.iter().map(|&(element, delay_s, _)| f64::from(back(element)[point]) + delay_s))
            };
            let (firsts, out_s): (Vec<usize>, Vec<f64>) = (0..face_m.len()).map(first).unzip();
            for (element, echo) in echoes.iter_mut().enumerate() {
                let back_s = back(element);
                let (time_s, point) = self.least_time(|point| out_s[point] + f64::from(back_s[point]));
                let is_edge = senders.len() > 2 && senders[firsts[point]].2;
                *echo = Echo {
                    time_s,
                    place: self.is_seen[point].then_some(if self.shape[1] == 1 { point / 4 } else { point }),
                    slowness_s_m: if is_edge { f64::INFINITY } else { self.slowness_s_m(&out_s, &depths_m, point) },
                };
            }
        });
        Ok(echoes)
    }

    /// The elements that fire, each with its delay, and whether it is outermost among them in some direction.
    fn senders(&self, transmit: usize) -> Vec<(usize, f64, bool)> {
        const DIRECTIONS: u32 = 32;
        let delays_s = match &self.plan.transmits {
            Transmits::Single(firing) => return vec![(firing[transmit], 0.0, true)],
            Transmits::Delayed(waves) => waves[transmit].iter().enumerate().filter(|(_, delay_s)| !delay_s.is_nan()),
        };
        let mut senders = Vec::from_iter(delays_s.map(|(element, &delay_s)| (element, delay_s, false)));
        for turn in (0..DIRECTIONS).step_by(if self.plan.is_matrix() { 1 } else { DIRECTIONS as usize / 2 }) {
            let (sine, cosine) = (2.0 * PI * f64::from(turn) / f64::from(DIRECTIONS)).sin_cos();
            let reach_m = |element: usize| {
                let [x_m, y_m, _] = self.plan.element_m(element);
                x_m * cosine + y_m * sine
            };
            let furthest_m = senders.iter().map(|sender| reach_m(sender.0)).fold(f64::NEG_INFINITY, f64::max);
            senders.iter_mut().for_each(|(element, _, is_edge)| *is_edge |= reach_m(*element) >= furthest_m - 1e-6);
        }
        senders
    }

    /// The foot of the parabola or paraboloid about the least of some times, and the point that it belongs to.
    fn least_time(&self, time_s: impl Fn(usize) -> f64) -> (f64, usize) {
        let [columns, rows] = self.shape;
        let best_in = |row: usize| {
            let (column, best_s) = least((1..columns - 1).map(|column| time_s(row * columns + column)));
            (row * columns + column + 1, best_s)
        };
        if rows == 1 {
            let (point, _) = best_in(0);
            let near = [point - 1, point, point + 1].map(time_s);
            return (near[1] - vertex(near).clamp(-1.0, 1.0) * (near[0] - near[2]) / 4.0, point);
        }
        let (point, _) = (2..rows - 1).map(best_in).fold(best_in(1), lesser);
        let at = |right: isize, down: isize| time_s(point.wrapping_add_signed(right + down * columns as isize));
        let slope = [(at(1, 0) - at(-1, 0)) / 2.0, (at(0, 1) - at(0, -1)) / 2.0];
        let bend = [at(-1, 0) + at(1, 0) - 2.0 * at(0, 0), at(0, -1) + at(0, 1) - 2.0 * at(0, 0)];
        let twist = (at(-1, -1) - at(1, -1) - at(-1, 1) + at(1, 1)) / 4.0;
        let determinant = (bend[0] * bend[1] - twist * twist).max(f64::MIN_POSITIVE);
        let shift = [0, 1]
            .map(|axis| ((twist * slope[1 - axis] - bend[1 - axis] * slope[axis]) / determinant).clamp(-1.5, 1.5));
        let fall: f64 = (0..2).map(|axis| shift[axis] * (slope[axis] + bend[axis] * shift[axis] / 2.0)).sum();
        let moved =
            |index: usize, axis: usize| ((index as f64 + shift[axis]).round() as usize).min(self.shape[axis] - 1);
        (at(0, 0) + fall + twist * shift[0] * shift[1], moved(point / columns, 1) * columns + moved(point % columns, 0))
    }

    /// The size of the gradient of some times within the face.
    fn slowness_s_m(&self, times_s: &[f64], depths_m: &[f64], point: usize) -> f64 {
        let gradient = |values: &[f64]| {
            [(1, self.shape[0]), (self.shape[0], self.shape[1])].map(|(stride, count)| {
                let index = point / stride % count;
                let (back, on) = (usize::from(index > 0), usize::from(index + 1 < count));
                (values[point + on * stride] - values[point - back * stride])
                    / ((back + on).max(1) as f64 * self.step_m)
            })
        };
        let (along, rise) = (gradient(times_s), gradient(depths_m));
        let dot = |a: [f64; 2], b: [f64; 2]| a[0] * b[0] + a[1] * b[1];
        (dot(along, along) - dot(along, rise).powi(2) / (1.0 + dot(rise, rise))).max(0.0).sqrt()
    }
}
