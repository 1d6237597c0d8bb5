//! Whether an inner face under a matrix rests on the array's rim.
//!
//! Past the last place that mirrors a wave into the array, the ridge goes on as the arc of the rim's own echo. It leaves
//! the face smoothly and bends upwards, and the fit cannot tell. But its slope is that of a mirror for the rim.

use rayon::prelude::*;

use crate::model::{Doubt, Plan, Skull, Transmits};
use crate::numerics::Polynomial;
use crate::skull::grid::SearchGrid;
use crate::skull::search::scalp::Scalp;

/// A column is sure if a ray by way of it starts and ends so many Fresnel lengths inside the rim. That length is
/// the root of the sum of thickness times speed, over the centre frequency. The rim is the rectangle about the elements.
const INSIDE: f64 = 0.25;
/// The least share of the columns that must be sure. In the sample `volume_a` it is 0.47.
const SURE: f64 = 0.15;
/// And the least, if the others tilt the bone's thickness by more than `TILT`.
const SURE_IF_TILTED: f64 = 1.0 / 3.0;
const TILT: f64 = 0.03;

/// A wave along one axis of the array.
#[derive(Clone, Copy)]
struct Front {
    /// Its slowness along the axis at the array's middle, in s/m, and how that grows with each metre.
    slowness: f64,
    divergence: f64,
}

/// The ray that meets the inner face squarely, along one axis. Rays are paraxial: one moves sideways by its slowness
/// times the sum of thickness times speed.
struct Normal {
    /// Where it leaves the array, from the middle.
    foot_m: f64,
    slowness: f64,
    spread: f64,
}

impl Normal {
    /// How far from the array's middle a wave's ray to the same point starts or ends, whichever is more.
    fn reach_m(&self, front: Front) -> f64 {
        let aside = front.slowness + front.divergence * self.foot_m - self.slowness;
        self.foot_m.abs() + (aside * self.spread / (1.0 + front.divergence * self.spread)).abs()
    }
}

pub struct Rim {
    waves: Vec<[Front; 2]>,
    spans_m: [[f64; 2]; 2],
    bone_speed_m_s: f64,
    center_hz: f64,
}

impl Rim {
    /// There is none for a line, and for single elements or focused beams, which light a face from all sides.
    pub fn of(plan: &Plan, grid: &SearchGrid, bone_speed_m_s: f64) -> Option<Self> {
        let Transmits::Delayed(waves) = &plan.transmits else { return None };
        let (spans_m, speed_m_s) = (plan.array_spans_m(), plan.medium.water_speed_m_s);
        let middle_m = spans_m.map(|[low, high]| (low + high) / 2.0);
        let fronts = |delays_s: &Vec<f64>| {
            let point = |k: usize| {
                let [x_m, y_m, z_m] = plan.element_m(k);
                [x_m, y_m, delays_s[k] - z_m / speed_m_s, 1.0]
            };
            let firing = (0..delays_s.len()).filter(|&k| !delays_s[k].is_nan());
            let times = Polynomial::fit(&Vec::from_iter(firing.map(point)), 2);
            [[1, 0], [0, 1]].map(|orders| Front {
                slowness: times.derivative(orders, middle_m),
                divergence: times.derivative(orders.map(|order| 2 * order), middle_m),
            })
        };
        (grid.is_area() && !plan.sequence.is_focused).then(|| Self {
            waves: waves.par_iter().map(fronts).collect(),
            spans_m,
            bone_speed_m_s,
            center_hz: plan.sampling.center_hz,
        })
    }

    pub fn doubt(&self, skull: &Skull, grid: &SearchGrid, scalp: &Scalp) -> Option<Doubt> {
        let ([outer_m, inner_m], [_, seen]) = (&skull.z_m[..], &skull.measured[..]) else { return None };
        let sure = Vec::from_iter((0..seen.len()).map(|k| seen[k] && self.is_sure(k, [outer_m, inner_m], grid, scalp)));
        let share = sure.iter().filter(|&&sure| sure).count() as f64 / sure.len() as f64;
        let tilt = || {
            let [all, of_sure] = [true, false].map(|takes_all| {
                let kept = grid.places_m().enumerate().filter(|&(k, _)| takes_all || sure[k]);
                let points = kept.map(|(k, [x_m, y_m])| [x_m, y_m, inner_m[k] - outer_m[k], 1.0]);
                Polynomial::fit(&Vec::from_iter(points), 1).gradient([0.0; 2])
            });
            (all[0] - of_sure[0]).hypot(all[1] - of_sure[1])
        };
        let is_doubtful = share < SURE || (share < SURE_IF_TILTED && tilt() > TILT);
        (seen.contains(&true) && is_doubtful).then_some(Doubt::Rim { share })
    }

    fn is_sure(&self, column: usize, [outer_m, inner_m]: [&[f64]; 2], grid: &SearchGrid, scalp: &Scalp) -> bool {
        let (counts, axes_m) = (grid.counts(), grid.axes_m());
        let in_skin = scalp.spread_at(column, outer_m[column]);
        let in_bone = (inner_m[column] - outer_m[column]) * self.bone_speed_m_s;
        let normals = [0, 1].map(|axis| {
            let (stride, axis_m, [low_m, high_m]) = ([1, counts[0]][axis], axes_m[axis], self.spans_m[axis]);
            let at = column / stride % counts[axis];
            let (back, on) = (at.min(1), (counts[axis] - 1 - at).min(1));
            let slope = |z_m: &[f64]| {
                (z_m[column + on * stride] - z_m[column - back * stride]) / (axis_m[at + on] - axis_m[at - back])
            };
            let below = -slope(inner_m) / self.bone_speed_m_s;
            let above = below + slope(outer_m) * (1.0 / self.bone_speed_m_s - 1.0 / scalp.speed_m_s);
            let foot_m = axis_m[at] - (low_m + high_m) / 2.0 - below * in_bone - above * in_skin;
            Normal { foot_m, slowness: above, spread: in_skin + in_bone }
        });
        let inside_m = INSIDE * ((in_skin + in_bone) / self.center_hz).sqrt();
        let most_m = self.spans_m.map(|[low_m, high_m]| (high_m - low_m) / 2.0 - inside_m);
        self.waves.iter().any(|fronts| (0..2).all(|axis| normals[axis].reach_m(fronts[axis]) < most_m[axis]))
    }
}

#[cfg(test)]
mod tests {
    use super::{Front, Normal};

    /// A level mirror at a depth of 10, under a speed of 1.
    fn reach(foot_m: f64, slowness: f64, divergence: f64) -> f64 {
        Normal { foot_m, slowness: 0.0, spread: 10.0 }.reach_m(Front { slowness, divergence })
    }

    #[test]
    fn a_plane_wave_starts_on_one_side_of_a_mirror_and_ends_on_the_other() {
        assert_eq!([reach(2.0, 0.0, 0.0), reach(2.0, 0.125, 0.0), reach(2.0, -0.125, 0.0)], [2.0, 3.25, 3.25]);
    }

    #[test]
    fn a_source_as_far_behind_the_array_as_the_mirror_is_deep_echoes_half_as_far_out_again() {
        assert!((reach(2.0, 0.0, 0.1) - 3.0).abs() < 1e-12);
    }
}
