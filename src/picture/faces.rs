//! The lines in which the surfaces meet a plane.

use super::planes::{Canvas, plane_axes};
use crate::numerics::series::index_of;
use crate::numerics::{greatest, least};

const GAP: [f64; 2] = [f64::NAN; 2];

/// One frame's surfaces, which may have NaN.
#[derive(Clone, Default)]
pub struct Faces {
    pub x_m: Vec<f64>,
    /// With none or one, they do not change along y.
    pub y_m: Vec<f64>,
    /// Each surface's depths, with x the faster.
    pub z_m: Vec<Vec<f64>>,
    pub reverberation_m: Option<f64>,
}

/// On a straight line between knots, and NaN beyond them. A place on a knot, to within rounding, has that knot's value even
/// beside a NaN.
fn between(knots: &[f64], value: impl Fn(usize) -> f64, place: f64) -> f64 {
    let index = index_of(knots, place);
    let (nearest, before) = (index.round() as usize, index as usize);
    if (knots[nearest] - place).abs() < 1e-8 {
        value(nearest)
    } else if place > knots[0] && before + 1 < knots.len() {
        value(before) + index.fract() * (value(before + 1) - value(before))
    } else {
        f64::NAN
    }
}

impl Faces {
    /// A surface's depth at one of its own x.
    fn in_column(&self, surface: usize, column: usize, y_m: f64) -> f64 {
        let depth = |row: usize| self.z_m[surface][column + self.x_m.len() * row];
        if self.y_m.len() < 2 { depth(0) } else { between(&self.y_m, depth, y_m) }
    }

    /// The depth down to which there is reverberation, if that reaches under the whole of the bone.
    pub fn ringing_m(&self) -> Option<f64> {
        self.reverberation_m.filter(|&depth_m| depth_m > greatest(self.z_m.iter().flatten().copied()))
    }

    /// Points `[across, down]`, with NaN between the lines. A slice has the lines where the surfaces cut it. A projection from
    /// the side has each one's least and greatest depth, and that along z has no outline.
    pub fn lines(&self, canvas: &Canvas, along: usize, cut: Option<[usize; 3]>) -> Vec<[f64; 2]> {
        let (ticks, counts, surfaces) = (&canvas.ticks.0, canvas.ticks.counts(), 0..self.z_m.len());
        let line = |across: &[f64], depth: &dyn Fn(usize) -> f64| {
            Vec::from_iter(across.iter().enumerate().map(|(k, &place)| [place, depth(k)]).chain([GAP]))
        };
        if !canvas.is_volume {
            return surfaces.flat_map(|own| line(&self.x_m, &|k| self.in_column(own, k, ticks[1][0]))).collect();
        }
        let depth = |surface: usize, [x, y]: [usize; 2]| {
            let depth_m = between(&self.x_m, |column| self.in_column(surface, column, ticks[1][y]), ticks[0][x]);
            // The surfaces end where a mesh does.
            let is_covered = |covered: &[bool]| {
                let row = ((depth_m - ticks[2][0]) / (ticks[2][1] - ticks[2][0])).round();
                (0.0..counts[2] as f64).contains(&row) && covered[canvas.ticks.index([x, y, row as usize])]
            };
            let partial = canvas.scan.as_ref().filter(|scan| scan.is_partial());
            if partial.is_none_or(|scan| is_covered(&scan.covered)) { depth_m } else { f64::NAN }
        };
        let across = &ticks[plane_axes(along)[0]];
        let seen = |surface, k: usize, sight: usize| depth(surface, if along == 0 { [sight, k] } else { [k, sight] });
        match (along, cut) {
            (2, None) => Vec::new(),
            (2, Some(voxel)) => surfaces
                .flat_map(|own| contour([&ticks[0], &ticks[1]], |at| depth(own, at) - ticks[2][voxel[2]]))
                .collect(),
            (_, Some(voxel)) => surfaces.flat_map(|own| line(across, &|k| seen(own, k, voxel[along]))).collect(),
            (_, None) => {
                let outline = |pick: fn(f64, f64) -> f64, own: usize| {
                    line(across, &|k| (0..counts[along]).map(|sight| seen(own, k, sight)).fold(f64::NAN, pick))
                };
                let picks = [f64::min, f64::max].into_iter();
                picks.flat_map(|pick| surfaces.clone().flat_map(move |own| outline(pick, own))).collect()
            }
        }
    }
}

/// Where a height over a grid passes 0, by marching squares.
fn contour([x, y]: [&[f64]; 2], height: impl Fn([usize; 2]) -> f64) -> Vec<[f64; 2]> {
    let heights = Vec::from_iter((0..x.len() * y.len()).map(|k| height([k % x.len(), k / x.len()])));
    let mut points = Vec::new();
    if !(least(heights.iter().copied()) < 0.0 && greatest(heights.iter().copied()) > 0.0) {
        return points;
    }
    for (i, j) in (1..y.len()).flat_map(|j| (1..x.len()).map(move |i| (i, j))) {
        let corners =
            [(i - 1, j - 1), (i, j - 1), (i, j), (i - 1, j)].map(|(i, j)| ([x[i], y[j]], heights[i + x.len() * j]));
        let crossing = |side: usize| {
            let ((from, first), (to, last)) = (corners[side], corners[(side + 1) % 4]);
            // Rounding must not put an end outside the picture.
            let at = |k: usize| {
                (from[k] + (to[k] - from[k]) * first / (first - last)).clamp(from[k].min(to[k]), from[k].max(to[k]))
            };
            ((first < 0.0) != (last < 0.0)).then(|| [at(0), at(1)])
        };
        if corners.iter().all(|(_, height)| !height.is_nan()) {
            Vec::from_iter((0..4).filter_map(crossing))
                .chunks(2)
                .for_each(|ends| points.extend([ends[0], ends[1], GAP]));
        }
    }
    points
}
