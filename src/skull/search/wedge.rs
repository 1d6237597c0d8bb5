//! The wedge that best ends a bone's scattering.
//!
//! Under pores, the inner face's echo is lost among theirs in many columns. Along a straight line under the outer face it
//! adds up, and below it the bone stops scattering.

use std::ops::Range;

use super::band::ROWS_PER_WAVELENGTH;
use super::inner::Inner;
use super::picture::{Picture, brightest};
use crate::numerics::quantile;

/// The steepest wedge that is tried, in metres of thickness to a metre, and the most steps to it.
const STEEPEST: f64 = 0.25;
const MOST_TILTS: f64 = 25.0;
/// The rows under a line in which the fall is measured, and the row above it from which the rise is.
pub const UNDER: Range<usize> = 4..9;
const ABOVE: usize = 3;
/// A line's merit is the logarithm of its fall, and these times the logarithms of its rise and of its depth. The top of the
/// pores has a fall under it too, since they shade each other.
const RISE: f64 = 0.6;
const DEPTH: f64 = 0.5;
/// It earns this for each row of scattering above it, and pays as much for each dark one. So it goes round all the pores,
/// and not on to a multiple.
const ENCLOSED: f64 = 0.2;
/// The scattering has ended under a face, which leaves this share of the brightest echo above it at most. A line pays the
/// second number times the logarithm of its excess.
const ENDED: f64 = 0.25;
const EXCESS_TOLL: f64 = 2.0;
/// The steepest wedge pays this. Most bones are nearly even.
const TILT_TOLL: f64 = 0.8;
/// A line whose echo is under this share of the outer face's says nothing. The tail of that face's own echo can be louder
/// for so many rows, so a bone is silent if nothing is below those.
const SILENT: f64 = 0.02;
const TAIL_ROWS: f64 = 10.0;
/// A wedge is the mean of the lines near a good one, each with less weight by `e` for this much merit that it lacks.
const TEMPERATURE: f64 = 0.1;
/// Rival wedges differ from those before them by this many rows rms. There are so many at most, and their merit is within
/// this of the best.
const APART_ROWS: f64 = 4.0;
const MOST_RIVALS: usize = 2;
const NEAR_MERIT: f64 = 0.3;

/// A bone whose thickness changes evenly, in the rows of its picture.
#[derive(Clone, Copy)]
pub struct Wedge {
    /// In the middle.
    pub row: f64,
    /// The rows by which it falls from the first column to the last, along x and y.
    pub tilts: [f64; 2],
}

impl Wedge {
    fn row_in(&self, picture: &Picture, column: usize) -> f64 {
        let [width, slices] = picture.grid.counts();
        let share = |k: usize, count: usize| k as f64 / (count - 1).max(1) as f64 - 0.5;
        self.row + self.tilts[0] * share(column % width, width) + self.tilts[1] * share(column / width, slices)
    }

    fn rows_from(&self, other: &Self) -> f64 {
        let tilts = [0, 1].map(|axis| (self.tilts[axis] - other.tilts[axis]).powi(2));
        ((self.row - other.row).powi(2) + (tilts[0] + tilts[1]) / 12.0).sqrt()
    }

    /// In each column. A wedge that runs out leaves a thin bone.
    pub fn thicknesses_m(&self, picture: &Picture) -> Vec<f64> {
        let least_m = (ROWS_PER_WAVELENGTH / 2.0 * picture.step_m()).min(picture.depth_m(self.row));
        (0..picture.columns()).map(|k| picture.depth_m(self.row_in(picture, k)).max(least_m)).collect()
    }

    /// The mean of a picture's `values` along each line that is parallel to it.
    fn means(&self, picture: &Picture, values: &[f32]) -> Vec<f64> {
        let (rows, mut sums) = (picture.rows(), vec![0.0f32; picture.rows()]);
        for (index, column) in values.chunks(rows).enumerate() {
            let shift = (self.row_in(picture, index).round() as isize).clamp(1 - rows as isize, rows as isize - 1);
            let (to, from) = ((-shift).max(0) as usize, shift.max(0) as usize);
            sums[to..].iter_mut().zip(&column[from..]).for_each(|(sum, value)| *sum += value);
            sums[rows - from..].iter_mut().for_each(|sum| *sum += column[rows - 1]);
        }
        sums.into_iter().map(|sum| f64::from(sum) / picture.columns() as f64).collect()
    }
}

/// The best wedge and its rivals, or none if the bone is silent.
pub fn likeliest(inner: &Inner) -> Vec<Wedge> {
    let mut lines = lines(inner);
    lines.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (least, mut wedges) = (lines.first().map_or(0.0, |(best, _)| best - NEAR_MERIT), Vec::<Wedge>::new());
    for (_, line) in lines.iter().take_while(|(merit, _)| *merit > least) {
        if wedges.len() <= MOST_RIVALS && wedges.iter().all(|other| other.rows_from(line) > APART_ROWS) {
            let near = || lines.iter().filter(|(_, other)| other.rows_from(line) <= APART_ROWS);
            let weight = |merit: f64| ((merit - least) / TEMPERATURE).exp();
            let total =
                |of: &dyn Fn(&Wedge) -> f64| near().map(|(merit, other)| weight(*merit) * of(other)).sum::<f64>();
            let mean = |of: &dyn Fn(&Wedge) -> f64| total(of) / total(&|_| 1.0);
            wedges.push(Wedge { row: mean(&|other| other.row), tilts: [0, 1].map(|k| mean(&|other| other.tilts[k])) });
        }
    }
    wedges
}

/// The lines of every tilt and depth that can count beside the best, each with its merit.
fn lines(inner: &Inner) -> Vec<(f64, Wedge)> {
    let (picture, silent) = (&inner.picture, SILENT * inner.outer.strength());
    let rows = inner.band.rows(picture, inner.bone.deepest_m - inner.outer.depth_m());
    let (all, own) = inner.scattering();
    let (level, tail) = (Wedge { row: 0.0, tilts: [0.0; 2] }, (picture.row_at(0.0) + TAIL_ROWS) as usize);
    if level.means(picture, &all).iter().skip(tail).all(|&mean| mean <= silent) {
        return Vec::new();
    }
    let enclosed = enclosed(inner, &own);
    let steepest = picture.grid.axes_m().map(|axis_m| match axis_m {
        [first_m, .., last_m] => STEEPEST * (last_m - first_m) / picture.step_m(),
        _ => 0.0,
    });
    let shares_along = |axis: usize| {
        let steps = steepest[axis].ceil().min(MOST_TILTS);
        (-steps as i32..=steps as i32).map(move |step| f64::from(step) / steps.max(1.0))
    };
    let of_tilt = |shares: [f64; 2], lines: &mut Vec<(f64, Wedge)>, best: &mut f64| {
        let tilts = [0, 1].map(|axis| shares[axis] * steepest[axis]);
        let [all, own, enclosed] =
            [&all, &own, &enclosed].map(|values| Wedge { row: 0.0, tilts }.means(picture, values));
        // Most of a wedge lies clear of the outer echo.
        let shallowest = (rows.start - ABOVE) as f64 + 0.4 * (tilts[0].abs() + tilts[1].abs());
        let mut brightest = 0.0;
        for row in rows.clone() {
            brightest = all[row].max(brightest);
            if (row as f64) < shallowest || own[row] <= silent {
                continue;
            }
            let under = all[row..][UNDER].iter().sum::<f64>() / UNDER.len() as f64;
            let merit = (own[row] / under).ln()
                + RISE * (own[row] / all[row - ABOVE]).ln()
                + ENCLOSED * enclosed[row + 2]
                + DEPTH * picture.depth_m(row as f64).ln()
                - EXCESS_TOLL * (under / (ENDED * brightest)).max(1.0).ln()
                - TILT_TOLL * (shares[0].powi(2) + shares[1].powi(2));
            if merit.is_finite() && merit > *best - NEAR_MERIT - 10.0 * TEMPERATURE {
                *best = merit.max(*best);
                lines.push((merit, Wedge { row: row as f64, tilts }));
            }
        }
    };
    let of_tilts = |(_, in_y): (usize, f64)| {
        let (mut lines, mut best) = (Vec::new(), f64::NEG_INFINITY);
        shares_along(0).for_each(|in_x| of_tilt([in_x, in_y], &mut lines, &mut best));
        lines
    };
    picture.each(shares_along(1).collect(), 3 * shares_along(0).count() * shares_along(1).count(), of_tilts).concat()
}

/// At each pixel of a picture's `values`, the rows down to it that scatter, less those that are dark. The two are told apart
/// by the level halfway between the top of the bone and the bottom of the picture. Only columns that are lit count.
fn enclosed(inner: &Inner, values: &[f32]) -> Vec<f32> {
    /// The rows that are the bone's top.
    const TOP_ROWS: usize = 12;
    let (rows, first, outer) = (inner.picture.rows(), inner.band.first, inner.outer);
    let column = |k: usize| &values[k * rows..][..rows];
    let top = outer.typical(|k| brightest(&column(k)[first..rows.min(first + TOP_ROWS)]));
    let bottom = quantile(outer.seen().flat_map(|k| &column(k)[2 * rows / 3..]).map(|&value| value.into()), 0.5);
    let (level, scale) = ((top * bottom).sqrt() as f32, outer.coverage().recip() as f32);
    let mut enclosed = vec![0.0; values.len()];
    for k in outer.seen().filter(|_| level > 0.0) {
        for row in first..rows {
            let own = (2.0 * (column(k)[row] / level).ln()).clamp(-1.0, 1.0);
            enclosed[k * rows + row] = enclosed[k * rows + row - 1] + scale * own;
        }
    }
    enclosed
}
