//! Where an inner face lies that no ridge shows as a whole: at its echo where that shows near the likeliest `wedge`, and
//! elsewhere on that wedge.

use super::band::ROWS_PER_WAVELENGTH;
use super::fit::Face;
use super::inner::Inner;
use super::patchwork::patches;
use super::picture::Picture;
use super::ridge::{RidgePoint, trace};
use super::smooth::smoothed;
use super::wedge::{self, UNDER, Wedge};
use crate::numerics::quantile;

/// A bone that is silent under its outer face is taken to be this many of its own wavelengths thick: 3 mm at 2.5 MHz.
const USUAL_THICKNESS: f64 = 2.4;
/// A user's thickness keeps the tilt of a wedge that is within this share of it.
const AGREEMENT: f64 = 0.2;
/// The face is followed within this many rows of the wedge.
const REACH_ROWS: f64 = 4.0;
/// It is seen where its echo has this share of the outer face's, and what lies under it has less than this share of that.
const LOUD: f64 = 0.06;
const DARK: f64 = 0.28;
/// So many columns together must show it, along a line and over an area, and it moves by this many rows at most from one
/// to the next.
const PATCH_COLUMNS: [usize; 2] = [10, 20];
const JUMP_ROWS: f64 = 2.0;
/// The least share of the columns in which a face that is found was seen.
const LEAST_SEEN: f64 = 0.2;
/// The weights of a strong echo and of the wedge, where a solid bone's echo has 1. Pores pull an echo about, so the fit is
/// stiffer, and refinement takes up the ripple.
const ECHO_WEIGHT: f64 = 0.1;
const WEDGE_WEIGHT: f64 = 0.003;
/// Beyond what is seen, the face returns to the wedge over this many wavelengths.
const FADE_WAVELENGTHS: f64 = 10.0;
/// Its rivals grow thicker or thinner there by this slope.
const RIVAL_SLOPE: f64 = 0.1;

/// The likeliest inner face, which has weight where it shows, and the thicknesses of some others that could be it.
pub fn estimate(inner: &Inner) -> (Face, Vec<Vec<f64>>) {
    let (picture, wedges, [least_m, most_m]) = (&inner.picture, wedge::likeliest(inner), inner.band.range_m);
    let even = |thickness_m: f64| Wedge { row: picture.row_at(thickness_m), tilts: [0.0; 2] };
    let usual_m = (USUAL_THICKNESS * ROWS_PER_WAVELENGTH * picture.step_m()).clamp(least_m, most_m);
    let best = wedges.first().copied().unwrap_or_else(|| even(usual_m));
    let (mut face, unseen_m) = follow(inner, &best);
    if face.is_found() {
        let bent = |slope: f64| {
            face.z_m.iter().zip(&unseen_m).map(|(z_m, away_m)| (z_m + slope * away_m).max(least_m / 2.0)).collect()
        };
        let rivals = [RIVAL_SLOPE, -RIVAL_SLOPE].map(bent).into();
        return (face, rivals);
    }
    face.weights.fill(0.0);
    let Some(thickness_m) = inner.bone.assumed_thickness_m else {
        face.z_m = best.thicknesses_m(picture);
        return (face, wedges.iter().skip(1).map(|wedge| wedge.thicknesses_m(picture)).collect());
    };
    let agrees = (picture.depth_m(best.row) / thickness_m - 1.0).abs() < AGREEMENT;
    face.z_m = Wedge { tilts: if agrees { best.tilts } else { [0.0; 2] }, ..even(thickness_m) }.thicknesses_m(picture);
    (face, Vec::new())
}

/// The face near a wedge, and each column's distance from the nearest one in which it shows.
fn follow(inner: &Inner, wedge: &Wedge) -> (Face, Vec<f64>) {
    let (picture, grid) = (&inner.picture, &inner.band.grid);
    let line_m = wedge.thicknesses_m(picture);
    let (ridge, weights) = echo_near(inner, &line_m);
    let nearest = nearest_seen(picture, &weights);
    let columns_per_wavelength = if grid.is_area() { 1.0 } else { 2.0 };
    let continued = |&(seen, columns): &(usize, f64)| {
        let off_rows = f64::from(ridge[seen].row) - picture.row_at(line_m[seen]);
        off_rows * (-columns / columns_per_wavelength / FADE_WAVELENGTHS).exp()
    };
    let offs = Vec::from_iter(nearest.iter().map(|nearest| nearest.as_ref().map_or(0.0, continued)));
    let usual = quantile(ridge.iter().map(|point| point.strength.into()), 0.75);
    let trust = |(point, weight): (&RidgePoint, &f64)| {
        WEDGE_WEIGHT + weight * ECHO_WEIGHT * (f64::from(point.strength) / usual).min(1.0).powi(2)
    };
    let trust = Vec::from_iter(ridge.iter().zip(&weights).map(trust));
    let smooth = match grid.is_area() {
        true => inner.band.smoother().smooth(&offs, &trust),
        false => smoothed(&offs, &trust),
    };
    let z_m = line_m.iter().zip(smooth.unwrap_or(offs)).map(|(z_m, off)| z_m + off * picture.step_m()).collect();
    let mut face = Face::new(ridge, z_m, weights, picture);
    face.require(face.coverage() / LEAST_SEEN);
    let spacing_m = grid.slice.x_m[1] - grid.slice.x_m[0];
    (face, nearest.iter().map(|nearest| nearest.map_or(0.0, |(_, columns)| columns * spacing_m)).collect())
}

/// The best ridge near some thicknesses, with a weight of 1 where it is the face's echo, and 0 elsewhere.
fn echo_near(inner: &Inner, line_m: &[f64]) -> (Vec<RidgePoint>, Vec<f64>) {
    let (picture, all) =
        (&inner.picture, inner.band.rows(&inner.picture, inner.bone.deepest_m - inner.outer.depth_m()));
    let near = |thickness_m: &f64| {
        let near = picture.rows_near(*thickness_m, REACH_ROWS);
        near.start.clamp(all.start, all.end)..near.end.clamp(all.start, all.end)
    };
    // A pore just over the face is as bright as it, but has no darkness under it.
    let darkness = |index: usize, shares: &mut [f32]| {
        for (share, near) in shares.iter_mut().zip(picture.column(index).windows(UNDER.end)) {
            let under = near[UNDER].iter().sum::<f32>() / UNDER.len() as f32;
            *share *= (1.0 - under / near[0]).max(0.0).powi(2);
        }
    };
    let (ridge, loud) =
        (trace(picture, &Vec::from_iter(line_m.iter().map(near)), &darkness), LOUD * inner.outer.strength());
    let is_clear =
        |point: &RidgePoint| f64::from(f64::from(point.strength) > loud.max(f64::from(point.background[1]) / DARK));
    let rows = Vec::from_iter(ridge.iter().map(|point| f64::from(point.row)));
    let patches = patches(&rows, &Vec::from_iter(ridge.iter().map(is_clear)), picture.grid.counts()[0], JUMP_ROWS);
    let (fewest, mut weights) = (PATCH_COLUMNS[usize::from(picture.grid.is_area())], vec![0.0; rows.len()]);
    patches.iter().filter(|patch| patch.len() >= fewest).flatten().for_each(|&k| weights[k] = 1.0);
    (ridge, weights)
}

/// For each column, the nearest one that has weight, and how many columns away that is.
fn nearest_seen(picture: &Picture, weights: &[f64]) -> Vec<Option<(usize, f64)>> {
    let (width, seen) = (picture.grid.counts()[0], Vec::from_iter((0..weights.len()).filter(|&k| weights[k] > 0.0)));
    let nearest = |k: usize| {
        let square =
            |other: usize| (k % width).abs_diff(other % width).pow(2) + (k / width).abs_diff(other / width).pow(2);
        let other = if weights[k] > 0.0 { k } else { seen.iter().copied().min_by_key(|&other| square(other))? };
        Some((other, (square(other) as f64).sqrt()))
    };
    (0..weights.len()).map(nearest).collect()
}
