//! The grating lobes of a sequence's waves. One that meets the bone squarely comes back as loudly as the wave itself,
//! at a time that shows as another face.
//!
//! A lobe's sine differs from its wave's by a wavelength at the centre frequency over the pitch, so a pitch of half a
//! wavelength has none. Harmonic imaging transmits at half that frequency, so there this doubt comes sooner than it need.

use nalgebra::Vector3;
use rayon::prelude::*;

use crate::model::{Doubt, Plan, Transmits};
use crate::numerics::quantile;
use crate::skull::grid::SearchGrid;

/// A lobe within this angle of the outer face's normal, 11.5 degrees, or past that normal, spoils the search.
const SQUARE_RAD: f64 = 0.2;
/// The pitch is this quantile of the gaps to the next element, so a thinned array has that of its grid.
const PITCH_QUANTILE: f64 = 0.05;
/// Neighbours are no more pitches apart than this.
const ADJACENT: f64 = 1.3;
/// The next element along an axis lies no further aside than this share of the way. A grid's diagonal is beyond it.
const ASIDE: f64 = 0.7;

/// An element and the next one along x or y.
struct Neighbours {
    elements: [usize; 2],
    step_m: Vector3<f64>,
}

impl Neighbours {
    /// Those that are a pitch apart along an axis.
    fn all(places_m: &[Vector3<f64>], axis: usize) -> Vec<Self> {
        let next = |(from, place_m): (usize, &Vector3<f64>)| {
            (0..places_m.len())
                .map(|to| Self { elements: [from, to], step_m: places_m[to] - place_m })
                .filter(|pair| pair.step_m[1 - axis].abs() < ASIDE * pair.step_m[axis])
                .min_by(|a, b| a.step_m.norm_squared().total_cmp(&b.step_m.norm_squared()))
        };
        let mut pairs: Vec<Self> = places_m.par_iter().enumerate().filter_map(next).collect();
        let pitch_m = quantile(pairs.iter().map(|pair| pair.step_m.norm()), PITCH_QUANTILE);
        pairs.retain(|pair| pair.step_m.norm() <= ADJACENT * pitch_m);
        pairs
    }

    /// Of the lobes that come in from `side` (-1 or 1) as waves are steered away from it, the one that has come
    /// furthest, as an angle from the z axis.
    fn lobe_rad(&self, waves: &[Vec<f64>], speed_m_s: f64, wavelength_m: f64, side: f64) -> Option<f64> {
        let ([from, to], gap_m) = (self.elements, self.step_m.norm());
        let sines = waves.iter().map(|delays_s| speed_m_s * (delays_s[to] - delays_s[from]) / gap_m);
        // More than that is a step between two beams, and an element that is off gives NaN.
        let steepest = sines.filter(|sine| sine.abs() <= 1.0).map(|sine| side * sine).reduce(f64::min)?;
        let sine = steepest + wavelength_m / gap_m;
        (sine < 1.0).then(|| side * sine.asin() - (self.step_m.z / gap_m).asin())
    }
}

struct Lobe {
    angle_rad: f64,
    side: f64,
    /// The search's columns between which the face under it slopes, and their distance.
    columns: [usize; 2],
    run_m: f64,
}

pub struct Lobes(Vec<Lobe>);

impl Lobes {
    pub fn of(plan: &Plan, grid: &SearchGrid) -> Self {
        let mut lobes = Vec::new();
        let Transmits::Delayed(waves) = &plan.transmits else { return Self(lobes) };
        let places_m = Vec::from_iter((0..plan.probe.elements()).map(|element| plan.element_m(element).into()));
        let (axes_m, counts) = (grid.axes_m(), grid.counts());
        for axis in 0..=usize::from(grid.is_area()) {
            for pair in Neighbours::all(&places_m, axis) {
                let place_m = places_m[pair.elements[0]];
                let under = [0, 1].map(|k| axes_m[k].partition_point(|&at_m| at_m < place_m[k]).min(counts[k] - 1));
                let ends = [under[axis].saturating_sub(1), (under[axis] + 1).min(counts[axis] - 1)];
                let strides = [1, counts[0]];
                let columns = ends.map(|end| end * strides[axis] + under[1 - axis] * strides[1 - axis]);
                let run_m = axes_m[axis][ends[1]] - axes_m[axis][ends[0]];
                lobes.extend([-1.0, 1.0].into_iter().filter_map(|side| {
                    let angle_rad = pair.lobe_rad(waves, plan.medium.water_speed_m_s, plan.wavelength_m(), side)?;
                    Some(Lobe { angle_rad, side, columns, run_m })
                }));
            }
        }
        Self(lobes)
    }

    /// `outer_m` are the depths of the outer face. One that was not found is taken to be level.
    pub fn doubt(&self, outer_m: &[f64]) -> Option<Doubt> {
        let is_square = |&Lobe { angle_rad, side, columns: [from, to], run_m }: &Lobe| {
            let slope = (outer_m[to] - outer_m[from]) / run_m;
            // One that has passed the normal met it nearer the array's middle, or in a wave that is less steep.
            side * (angle_rad + if slope.is_nan() { 0.0 } else { slope.atan() }) < SQUARE_RAD
        };
        self.0.iter().any(is_square).then_some(Doubt::GratingLobe)
    }
}

#[cfg(test)]
mod tests {
    use super::{Neighbours, Vector3};

    /// The sines of the lobes on one side of a plane wave with these sines along x and y, at a wavelength of 1.
    fn lobes(places: &[Vector3<f64>], axis: usize, sines: [f64; 2], side: f64) -> Vec<f64> {
        let wave = [Vec::from_iter(places.iter().map(|place| sines[0] * place.x + sines[1] * place.y))];
        let pairs = Neighbours::all(places, axis);
        pairs.iter().filter_map(|pair| pair.lobe_rad(&wave, 1.0, 1.0, side)).map(f64::sin).collect()
    }

    fn are_all(found: &[f64], expected: f64) -> bool {
        !found.is_empty() && found.iter().all(|sine| (sine - expected).abs() < 1e-9)
    }

    #[test]
    fn a_lobe_lies_a_wavelength_over_the_pitch_from_its_wave() {
        let full = Vec::from_iter((0..1024).map(|k| Vector3::new(f64::from(k % 32) * 1.25, f64::from(k / 32), 0.0)));
        let thinned = Vec::from_iter((0..1024).filter(|k| k * k * k % 1009 % 4 == 0).map(|k| full[k]));
        for places in [full, thinned] {
            assert!(are_all(&lobes(&places, 0, [-0.6, 0.3], 1.0), 0.2));
            assert!(are_all(&lobes(&places, 0, [-0.9, 0.3], 1.0), -0.1));
            assert!(are_all(&lobes(&places, 1, [-0.6, 0.3], -1.0), -0.7));
            assert!(lobes(&places, 0, [-0.6, 0.3], -1.0).is_empty());
        }
    }

    #[test]
    fn a_lobe_turns_with_the_face_of_a_convex_array() {
        let pair = [Vector3::zeros(), Vector3::new(0.3f64.cos(), 0.0, -0.3f64.sin()) * 2.0];
        assert!(are_all(&lobes(&pair, 0, [0.0; 2], 1.0), (0.5f64.asin() + 0.3).sin()));
    }

    #[test]
    fn steps_between_beams_and_elements_that_are_off_make_no_lobe() {
        let pair = Neighbours { elements: [0, 1], step_m: Vector3::x() };
        assert_eq!(pair.lobe_rad(&[vec![7.0, 0.0], vec![0.0, f64::NAN]], 1.0, 1.0, 1.0), None);
        assert!(Neighbours::all(&[Vector3::zeros()], 0).is_empty());
    }
}
