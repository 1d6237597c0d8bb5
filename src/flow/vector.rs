//! The blood's velocity with its direction, from the Doppler phase under each of several waves.
//!
//! That phase is the velocity times the wave's round trip. The rays give the trip's direction, as the bone has bent it. But the
//! speckle that happens to pass leans each wave's echo a little to one side, and a lateral velocity comes from differences that
//! are no larger. So where the pixels are close enough, the phase from one to the next corrects the rays' value.

use std::f64::consts::TAU;
use std::ops::Range;

use nalgebra::{Matrix3, Vector3};
use num_complex::Complex32;
use rayon::prelude::*;

use super::aliasing::Doppler;
use super::pool::Pool;
use crate::backend::{Block, Flow, Pairs, Resources};
use crate::delays::directions::Directions;
use crate::delays::layers::Layers;
use crate::error::{Result, fail};
use crate::memory;
use crate::model::Plan;

/// The phases are averaged over this many wavelengths, which is about one grain of speckle.
const POOLED: f64 = 0.6;
/// A neighbour counts if it correlates at least this share as well as the pixel itself does.
const ALIKE: f32 = 0.3;
/// Waves whose directions spread by less than this many radians rms show nothing across the beam.
const LEAST_SPREAD: f64 = 0.008;

/// A block's velocities, as `[axis][pixel]`, and each pixel's angle between its flow and its beam.
pub struct Vectors {
    pub velocities_m_s: Vec<f32>,
    pub angles_rad: Vec<f32>,
}

/// The slowness of each wave's round trip.
fn trips(legs: &[[f64; 3]]) -> impl Iterator<Item = Vector3<f64>> + Clone {
    legs[1..].iter().map(|&out| Vector3::from(out) + Vector3::from(legs[0]))
}

/// The inverse of the weighted products of some round trips, if those tell every direction.
fn inverse(is_matrix: bool, trips: impl Iterator<Item = (Vector3<f64>, f64)>) -> Option<Matrix3<f64>> {
    let mut normal: Matrix3<f64> = trips.map(|(trip, weight)| trip * trip.transpose() * weight).sum();
    let size = normal.trace();
    if !is_matrix {
        // A row of elements tells nothing across its plane.
        normal.fill_row(1, 0.0);
        normal.fill_column(1, 0.0);
        normal.m22 = size;
    }
    (normal / size)
        .cholesky()
        .map(|own| own.inverse())
        .filter(|own| own.trace() < (2.0 / LEAST_SPREAD).powi(2))
        .map(|own| own / size)
}

/// An axis of a grid along which a pixel's neighbours show its echo's wavenumber.
struct Neighbours {
    axis: usize,
    /// The pixels from one to the next along it, how many there are, and how many of those lie between neighbours.
    stride: usize,
    count: usize,
    apart: usize,
}

impl Neighbours {
    fn all(plan: &Plan) -> Vec<Self> {
        let Some(grid) = plan.scan.grid() else { return Vec::new() };
        let (rows, columns) = (grid.z_m.len(), grid.x_m.len());
        let along = |(axis, (axis_m, stride)): (usize, (&[f64], usize))| {
            let pitch_m = (axis_m.last()? - axis_m[0]) / (axis_m.len() - 1) as f64;
            let apart = ((plan.wavelength_m() / 3.0 / pitch_m).round() as usize).min(axis_m.len() / 4).max(1);
            (axis_m.len() > 2 && (axis != 1 || plan.is_matrix())).then_some(Self {
                axis,
                stride,
                count: axis_m.len(),
                apart,
            })
        };
        [(&grid.x_m[..], rows), (plan.scan.y_m(), rows * columns), (&grid.z_m, 1)]
            .into_iter()
            .enumerate()
            .filter_map(along)
            .collect()
    }

    /// The pixel before one, or after it.
    fn of(&self, pixel: usize, way: isize) -> Option<usize> {
        let index = (pixel / self.stride % self.count).checked_add_signed(way * self.apart as isize)?;
        (index < self.count).then(|| pixel.wrapping_add_signed(self.offset(way)))
    }

    fn offset(&self, way: isize) -> isize {
        way * (self.apart * self.stride) as isize
    }
}

/// Each pixel's correlation with itself in the next frame, and then with its neighbour before and after along each axis.
fn correlations(
    images: Range<usize>,
    axes: &[Neighbours],
    pool: &Pool,
    backend: &mut dyn Flow,
) -> Result<Vec<Vec<Complex32>>> {
    let mut planes = vec![backend.correlate(Pairs { images: images.clone(), lag: 1, offset: 0 })?];
    for (axis, way) in axes.iter().flat_map(|axis| [(axis, -1), (axis, 1)]) {
        let mut plane = backend.correlate(Pairs { images: images.clone(), lag: 1, offset: axis.offset(way) })?;
        plane
            .iter_mut()
            .enumerate()
            .filter(|own| axis.of(own.0, way).is_none())
            .for_each(|(_, own)| *own = Complex32::ZERO);
        planes.push(plane);
    }
    pool.blur(&mut planes).map(|()| planes)
}

/// A round trip as the echoes at a pixel show it, from their `correlations`.
fn measured(
    plan: &Plan,
    mut trip: Vector3<f64>,
    (planes, pixel): (&[Vec<Complex32>], usize),
    axes: &[Neighbours],
) -> Vector3<f64> {
    let (own, per_second) = (planes[0][pixel], TAU * plan.sampling.center_hz);
    for (along @ Neighbours { axis, .. }, sides) in axes.iter().zip(planes[1..].chunks(2)) {
        let (mut sum, mut weights) = (0.0, 0.0);
        for (way, side) in [-1, 1].into_iter().zip(sides) {
            let Some(other) = along.of(pixel, way).filter(|_| side[pixel].norm() > ALIKE * own.norm()) else {
                continue;
            };
            let per_slowness = per_second * (plan.scan.voxel_m(other)[*axis] - plan.scan.voxel_m(pixel)[*axis]);
            let turn =
                (side[pixel] * (own.conj() / own.norm()) * Complex32::cis(-(trip[*axis] * per_slowness) as f32)).arg();
            let weight = f64::from(side[pixel].norm());
            (sum, weights) = (sum + weight * f64::from(turn) / per_slowness, weights + weight);
        }
        trip[*axis] += if weights > 0.0 { sum / weights } else { 0.0 };
    }
    trip
}

/// From a block's filtered shots, whose images follow its own.
pub fn estimate(
    (plan, resources): (&Plan, &Resources),
    (layers, directions): (&Layers, &Directions),
    (block, doppler, frame_rate_hz): (Block, &Doppler, f64),
    backend: &mut dyn Flow,
) -> Result<Vectors> {
    let is_matrix = plan.is_matrix();
    if directions.all().all(|legs| inverse(is_matrix, trips(legs).map(|own| (own, 1.0))).is_none()) {
        let ways = if is_matrix { " along both x and y" } else { "" };
        fail!(
            Value,
            "`output_type` is 'vector', but the waves of `transmit_delays` reach the pixels from much the same direction; expected angles that differ by a degree or more{ways}. Steer them, or ask for 'velocity'."
        );
    }
    let (threads, pixels, neighbours) = (resources.workers.pool(), plan.scan.pixels(), Neighbours::all(plan));
    let pool = Pool::new(&plan.scan, POOLED * plan.wavelength_m(), threads)?;
    let of_shot = |first: usize| correlations(first..first + block.count - 1, &neighbours, &pool, backend);
    let shots =
        (1..directions.legs()).map(|shot| block.ring + shot * block.count).map(of_shot).collect::<Result<Vec<_>>>()?;

    let (layer_of, speeds_m_s, per_radian) =
        (layers.pixel_layers()?, layers.speeds_m_s(), -frame_rate_hz / (TAU * plan.sampling.center_hz));
    let solve = |(legs, own_trips): &mut (Vec<[f64; 3]>, Vec<_>), pixel: usize| {
        let layer = layer_of(pixel);
        directions.at(plan.scan.voxel_m(pixel), (layer, speeds_m_s[layer]), legs);
        let (all, weights): (Complex32, _) =
            (shots.iter().map(|own| own[0][pixel]).sum(), shots.iter().map(|own| f64::from(own[0][pixel].norm())));
        own_trips.clear();
        own_trips.extend(
            trips(legs)
                .zip(&shots)
                .map(|(trip, own)| measured(plan, trip, (own, pixel), &neighbours))
                .zip(weights.clone()),
        );
        let (common, mut shown, mut beam) = (doppler.unwrapped(pixel, all.arg()), Vector3::zeros(), Vector3::zeros());
        for (&(trip, weight), own) in own_trips.iter().zip(&shots) {
            let turn = common + (own[0][pixel] * (all.conj() / all.norm())).arg();
            (shown, beam) = (shown + trip * (weight * f64::from(turn)), beam + trip * weight);
        }
        shown.y *= f64::from(is_matrix);
        // One wave alone may reach a pixel at the side.
        let solver =
            inverse(is_matrix, trips(legs).zip(weights)).and_then(|_| inverse(is_matrix, own_trips.iter().copied()));
        match solver.map(|own| own * shown * per_radian).filter(|own| own.norm().is_normal()) {
            Some(own) => [own.x, own.y, own.z, (own.dot(&beam).abs() / own.norm() / beam.norm()).min(1.0).acos()]
                .map(|own| own as f32),
            None => [0.0, 0.0, 0.0, f32::NAN],
        }
    };
    let all = (0..pixels).into_par_iter().map_init(|| (vec![[0.0; 3]; directions.legs()], Vec::new()), solve);
    let solved = threads.install(|| memory::collected_in_parallel("the velocity image", all))?;
    let axes = plan.velocity_axes();
    Ok(Vectors {
        velocities_m_s: memory::collected(
            "the velocity image",
            (0..axes.len() * pixels).map(|k| solved[k % pixels][axes[k / pixels]]),
        )?,
        angles_rad: memory::collected("the velocity image", solved.iter().map(|own| own[3]))?,
    })
}
