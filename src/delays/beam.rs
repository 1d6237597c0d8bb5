//! Where a delayed transmit's beam ends.
//!
//! An edge runs in the direction that the delays have at that end of the aperture. Two neighbouring delays do not tell
//! it once a clock has rounded them, so it is read from a wavefront that is fitted to as many as possible.

use nalgebra::{Matrix4, Vector4};

use crate::backend::WaveEdges;
use crate::model::{Plan, ROUNDING_PERIODS};

/// Delays that are smooth to this many periods have not been rounded.
const EXACT_PERIODS: f64 = 1e-5;
/// A wavefront is fitted to this many elements or more.
const FEWEST: usize = 4;
/// A front is taken for curved if that leaves less than this share of a plane's squared misfit.
const CURVED_MISFIT: f64 = 0.7;

/// An element that fires, in wavelengths and periods.
#[derive(Clone, Copy)]
pub struct Firing {
    pub element: u32,
    pub x: f64,
    pub z: f64,
    pub delay: f64,
}

impl Firing {
    pub fn distance(&self, other: &Self) -> f64 {
        (self.x - other.x).hypot(self.z - other.z)
    }
}

/// `order` is that of the elements along the array.
pub fn edges(plan: &Plan, order: &[usize], delays_s: &[f64]) -> WaveEdges {
    let firing = |&element: &usize| Firing {
        element: element as u32,
        x: plan.probe.x_m[element] / plan.wavelength_m(),
        z: plan.probe.z_m[element] / plan.wavelength_m(),
        delay: delays_s[element] * plan.sampling.center_hz,
    };
    edges_of(order.iter().map(firing).filter(|firing| !firing.delay.is_nan()).collect())
}

/// The same for the elements that fire, in their order along a line.
pub fn edges_of(mut forwards: Vec<Firing>) -> WaveEdges {
    forwards.dedup_by(|a, b| a.distance(b) == 0.0);
    let backwards: Vec<Firing> = forwards.iter().rev().copied().collect();
    let (sides, rounding) = ([&forwards, &backwards], roughness(&forwards).min(ROUNDING_PERIODS));
    // One or two elements make no beam: as their own neighbours they never fade.
    let inward = usize::from(forwards.len() > 2);
    let step = |side: &Vec<Firing>| smooth_step(side, rounding).unwrap_or(side[inward].delay - side[0].delay) as f32;
    WaveEdges {
        edge: sides.map(|side| side[0].element),
        neighbour: sides.map(|side| side[inward].element),
        step: sides.map(step),
        slack: 2.0 * rounding as f32,
    }
}

/// The delays' largest third difference: one to four ticks of the clock that rounded them.
fn roughness(firing: &[Firing]) -> f64 {
    let third_difference = |four: &[Firing]| {
        let mut along = [0.0; 4];
        (1..4).for_each(|k| along[k] = along[k - 1] + four[k].distance(&four[k - 1]));
        let term = |k: usize| {
            let spacings = (0..4).filter(|&other| other != k).map(|other| along[k] - along[other]);
            (four[k].delay - four[0].delay) / spacings.product::<f64>()
        };
        (6.0 * (along[3] / 3.0).powi(3) * (0..4).map(term).sum::<f64>()).abs()
    };
    firing.windows(4).map(third_difference).fold(0.0, f64::max)
}

/// The second delay less the first, on the longest wavefront from that end that is within `rounding` of the delays.
fn smooth_step(firing: &[Firing], rounding: f64) -> Option<f64> {
    let counts = std::iter::successors(Some(firing.len()), |count| Some(count / 2));
    counts.take_while(|&count| count >= FEWEST && rounding > EXACT_PERIODS).find_map(|count| {
        let misfits = wavefront_misfits(&firing[..count])?;
        let smooth = |k: usize| firing[k].delay - misfits[k];
        misfits.iter().all(|misfit| misfit.abs() <= rounding).then(|| smooth(1) - smooth(0))
    })
}

/// Each delay less that of the plane or diverging wave that fits them best.
///
/// A wave from a point, whose delay d at the place e counts from the first firing, has `d = a + u.e + k (e.e - d^2)`.
/// k is half the front's curvature, and 0 for a plane.
fn wavefront_misfits(firing: &[Firing]) -> Option<Vec<f64>> {
    let first = firing.iter().min_by(|a, b| a.delay.total_cmp(&b.delay))?;
    let size = firing.iter().map(|point| point.distance(first)).fold(0.0, f64::max);
    let scaled = |point: &Firing| [point.x - first.x, point.z - first.z, point.delay - first.delay].map(|v| v / size);
    let fit = |curved: bool| -> Option<Vec<f64>> {
        let (mut normal, mut right) = (Matrix4::zeros(), Vector4::zeros());
        for [x, z, d] in firing.iter().map(scaled) {
            let terms = Vector4::new(1.0, x, z, if curved { x * x + z * z - d * d } else { 0.0 });
            normal += terms * terms.transpose();
            right += terms * d;
        }
        // A flat array says nothing of the term in z.
        let solved = normal.try_svd(true, true, f64::EPSILON, 100)?.solve(&right, 1e-12 * normal.trace()).ok()?;
        let k = solved[3];
        let misfit = |[x, z, d]: [f64; 3]| {
            let known = solved.dot(&Vector4::new(1.0, x, z, x * x + z * z));
            size * (d - 2.0 * known / (1.0 + (1.0 + 4.0 * k * known).sqrt()))
        };
        (!curved || k > 0.0).then(|| firing.iter().map(scaled).map(misfit).collect())
    };
    let energy = |misfits: &Vec<f64>| misfits.iter().map(|misfit| misfit * misfit).sum::<f64>();
    let plane = fit(false)?;
    Some(fit(true).filter(|curved| energy(curved) < CURVED_MISFIT * energy(&plane)).unwrap_or(plane))
}
