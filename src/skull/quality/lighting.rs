//! Whether the transmits light a skull well enough. A smooth face is seen only where it reflects back to the array.

use crate::model::{Doubt, Plan, Skull, SurfaceModel, Transmits};
use crate::numerics::{Polynomial, span};
use crate::skull::grid::SearchGrid;

/// A face that is seen in a smaller share of the columns is mostly a guess.
const WELL_LIT: f64 = 0.55;
/// The same over an area, of which nine plane waves of +-7 degrees light about 70% of the inner face.
const WELL_LIT_AREA: f64 = 0.45;
/// So is one that goes unseen for this share at a stretch. A parabola strays sooner.
const LONGEST_GAP: f64 = 1.0 / 3.0;
const LONGEST_GAP_IN_PARABOLA: f64 = 0.2;
/// Waves that all meet the bone at a greater sine, that of 4.6 degrees, leave one end of its inner face unseen.
const SQUARE: f64 = 0.08;
/// Waves from both sides leave its middle unseen beyond this sine, that of 15 degrees.
const STEEP: f64 = 0.26;

pub struct Lighting {
    /// The sine of each wave's angle to the z axis in the skin, along each axis that is searched. Single elements and focused
    /// beams have no one angle.
    sines: Vec<Vec<f64>>,
    longest_gap: f64,
}

impl Lighting {
    pub fn of(plan: &Plan, grid: &SearchGrid, model: SurfaceModel) -> Self {
        let longest_gap = if model == SurfaceModel::Parabola { LONGEST_GAP_IN_PARABOLA } else { LONGEST_GAP };
        let (Transmits::Delayed(waves), false) = (&plan.transmits, plan.sequence.is_focused) else {
            return Self { sines: Vec::new(), longest_gap };
        };
        let (x_m, speed_m_s) = (&plan.probe.x_m, plan.medium.water_speed_m_s);
        let firing = |delays_s: &Vec<f64>| Vec::from_iter((0..x_m.len()).filter(|&k| !delays_s[k].is_nan()));
        if grid.is_area() {
            let tilt = |delays_s: &Vec<f64>| {
                let point = |k: usize| [x_m[k], plan.element_y_m[k], speed_m_s * delays_s[k], 1.0];
                Polynomial::fit(&Vec::from_iter(firing(delays_s).into_iter().map(point)), 1).gradient([0.0; 2])
            };
            let tilts: Vec<[f64; 2]> = waves.iter().map(tilt).collect();
            return Self {
                sines: [0, 1].map(|axis| tilts.iter().map(|tilt| tilt[axis]).collect()).into(),
                longest_gap,
            };
        }
        let sine = |delays_s: &Vec<f64>| {
            let (firing, by_x) = (firing(delays_s), |a: &&usize, b: &&usize| x_m[**a].total_cmp(&x_m[**b]));
            let (&left, &right) = (firing.iter().min_by(by_x)?, firing.iter().max_by(by_x)?);
            (x_m[left] < x_m[right]).then(|| speed_m_s * (delays_s[right] - delays_s[left]) / (x_m[right] - x_m[left]))
        };
        Self { sines: waves.iter().map(sine).collect::<Option<_>>().into_iter().collect(), longest_gap }
    }

    /// An inner face that `is_estimate` has a doubt of its own for what was not seen.
    pub fn doubt(&self, skull: &Skull, is_estimate: bool) -> Option<Doubt> {
        let (axes_m, outer_m) = (skull.axes_m(), &skull.z_m[0]);
        let (width, slices) = (axes_m[0].len(), axes_m[1].len().max(1));
        // The two lines of columns through the middle.
        let lines = [
            Vec::from_iter((0..width).map(|k| slices / 2 * width + k)),
            Vec::from_iter((0..slices).map(|k| k * width + width / 2)),
        ];
        let lines = &lines[..if slices > 1 { 2 } else { 1 }];
        for ((sines, line), axis_m) in self.sines.iter().zip(lines).zip(axes_m) {
            let (left, right) = (line.len() / 4, line.len() - 1 - line.len() / 4);
            let slope = (outer_m[line[right]] - outer_m[line[left]]) / (axis_m[right] - axis_m[left]);
            let sines: Vec<f64> = sines.iter().map(|sine| sine + slope).collect();
            let [least, most] = span(&sines);
            let limit = if least < 0.0 && most > 0.0 { STEEP } else { SQUARE };
            let squarest = sines.iter().map(|sine| sine.abs()).reduce(f64::min);
            if let Some(sine) = squarest.filter(|&sine| sine > limit && skull.measured.len() > 1) {
                return Some(Doubt::Oblique { angle_rad: sine.min(1.0).asin() });
            }
        }
        let well_lit = if slices > 1 { WELL_LIT_AREA } else { WELL_LIT };
        skull.measured.iter().take(if is_estimate { 1 } else { 2 }).enumerate().find_map(|(surface, seen)| {
            let share = seen.iter().filter(|&&seen| seen).count() as f64 / seen.len() as f64;
            let gap = |line: &Vec<usize>| {
                line.split(|&k| seen[k]).map(<[usize]>::len).max().unwrap_or(0) as f64 / line.len() as f64
            };
            let is_unlit = share < well_lit || lines.iter().any(|line| gap(line) > self.longest_gap);
            (share > 0.0 && is_unlit).then_some(Doubt::Unlit { surface, share })
        })
    }
}
