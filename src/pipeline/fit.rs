//! Fits a smooth surface to a traced ridge, and judges whether it is one.

use crate::backend::{RidgePoint, TraceLimits};
use crate::model::banded::Banded;
use crate::model::{Grid, SurfaceModel, quantile};

/// A column whose echo is under this share of the ridge's usual strength says nothing about the surface.
const FAINT: f64 = 0.2;
/// The spline halves a ripple whose period is this many columns (two to a wavelength).
const CUTOFF_COLUMNS: f64 = 14.0;
/// A point this many rows from the fit is an outlier.
const OUTLIER_ROWS: f64 = 1.5;
/// A run of fewer columns than this is not trusted.
const ISLAND_COLUMNS: usize = 4;
/// A surface has an unbroken run of this many columns, which is about twice the width of a wire.
const RUN_COLUMNS: usize = 14;
/// The confidence from which a surface counts as found.
const FOUND: f64 = 0.5;

pub struct Fitted {
    /// The depth in each column, if the surface is there.
    pub z_m: Option<Vec<f64>>,
    pub confidence: f64,
}

/// With `drops_m`, the grid's depths count from that depth in each column.
pub fn fit(
    ridge: &[RidgePoint],
    limits: &[TraceLimits],
    grid: &Grid,
    drops_m: Option<&[f64]>,
    model: SurfaceModel,
) -> Fitted {
    let rows: Vec<f64> = ridge.iter().map(|point| point.row.into()).collect();
    let usual = quantile(ridge.iter().map(|point| point.strength.into()), 0.75);
    let share = |point: &RidgePoint| f64::from(point.strength) / usual;
    let trust: Vec<f64> =
        ridge.iter().map(|point| if share(point) >= FAINT { share(point).min(1.0).powi(2) } else { 0.0 }).collect();
    let Some((mut smooth, weights)) = robust_fit(&rows, &trust) else { return Fitted { z_m: None, confidence: 0.0 } };

    let kept = || (0..rows.len()).filter(|&k| weights[k] > 0.0);
    let longest_run = weights.split(|&weight| weight == 0.0).map(<[f64]>::len).max().unwrap_or(0);
    let evidence = Evidence {
        coverage: kept().count() as f64 / rows.len() as f64,
        continuity: longest_run as f64 / RUN_COLUMNS.min(rows.len() / 2) as f64,
        roughness_rows: quantile(kept().map(|k| (rows[k] - smooth[k]).abs()), 0.75),
        contrast: quantile(kept().map(|k| f64::from(ridge[k].strength / ridge[k].background)), 0.5),
        level: usual / f64::from(ridge[0].brightest),
        on_decoy: 2 * kept().filter(|&k| (ridge[k].row - limits[k].decoy).abs() < limits[k].decoy_width).count()
            > kept().count(),
    };
    let confidence = evidence.confidence();
    if drops_m.is_some() {
        predict_thickness(&mut smooth, &weights);
    }
    let depth = |(k, row): (usize, &f64)| {
        grid.z_m[0] + row * (grid.z_m[1] - grid.z_m[0]) + drops_m.map_or(0.0, |drops| drops[k])
    };
    let depths = |rows: &[f64]| rows.iter().enumerate().map(depth).collect::<Vec<f64>>();
    let z_m = (confidence >= FOUND).then(|| match model {
        SurfaceModel::Spline => depths(&smooth),
        SurfaceModel::Parabola => polynomial(&depths(&rows), &weights, 2),
    });
    Fitted { z_m, confidence }
}

/// What tells a surface from the best path through speckle, which a trace finds in any image.
struct Evidence {
    /// The share of the columns that have a clear echo near the fit. A wire has few.
    coverage: f64,
    /// The longest unbroken run of such columns, over the least that a surface has. A row of wires has gaps.
    continuity: f64,
    /// How far the echoes scatter about the fit. Speckle's do by most of a row.
    roughness_rows: f64,
    /// The echo over its surroundings. Speckle's peaks stand two or three times over theirs.
    contrast: f64,
    /// The echo over the image's brightest. A sidelobe is smooth and clear, but faint.
    level: f64,
    /// Whether most of the ridge lies where the skin's reverberation does, and so must outshine that.
    on_decoy: bool,
}

impl Evidence {
    /// That of the weakest sign. Each gives one half at its threshold.
    fn confidence(&self) -> f64 {
        let margins = [
            self.coverage / 0.25,
            self.continuity,
            0.4 / self.roughness_rows,
            self.contrast / 3.5,
            self.level / if self.on_decoy { 0.07 } else { 0.02 },
        ];
        margins
            .iter()
            .map(|margin| if margin.is_nan() { 0.0 } else { 1.0 / (1.0 + margin.powi(-4)) })
            .fold(1.0, f64::min)
    }
}

/// The fit, and the weights that are left once outliers have lost theirs.
fn robust_fit(rows: &[f64], trust: &[f64]) -> Option<(Vec<f64>, Vec<f64>)> {
    let mut weights = trust.to_vec();
    for _ in 0..3 {
        let smooth = smoothed(rows, &weights)?;
        for k in 0..rows.len() {
            weights[k] = trust[k] * (1.0 - ((rows[k] - smooth[k]) / OUTLIER_ROWS).powi(2)).max(0.0).powi(2);
        }
        drop_islands(&mut weights);
    }
    Some((smoothed(rows, &weights)?, weights))
}

/// Takes the weight from short runs of columns that stand apart. They are speckle, and would swing the fit's ends.
fn drop_islands(weights: &mut [f64]) {
    for run in weights.split_mut(|&weight| weight == 0.0).filter(|run| run.len() < ISLAND_COLUMNS) {
        run.fill(0.0);
    }
}

/// The first and last columns that have weight, if there are enough to fit.
fn lit(weights: &[f64]) -> Option<(usize, usize)> {
    let enough = weights.iter().filter(|&&weight| weight > 1e-3).count() >= 4;
    Some((weights.iter().position(|&w| w > 0.0)?, weights.iter().rposition(|&w| w > 0.0)?)).filter(|_| enough)
}

/// The weighted spline where the ridge is lit, and its tangents beyond.
fn smoothed(rows: &[f64], weights: &[f64]) -> Option<Vec<f64>> {
    let (first, last) = lit(weights)?;
    let mut smooth = rows.to_vec();
    smooth[first..=last].copy_from_slice(&spline(&rows[first..=last], &weights[first..=last]));
    extend(&mut smooth, first, last, |before, now| 2.0 * now - before);
    Some(smooth)
}

/// Fills in the values outside `first..=last`, each from the two before it on the way out.
fn extend(values: &mut [f64], first: usize, last: usize, next: impl Fn(f64, f64) -> f64) {
    for k in (0..first).rev() {
        values[k] = next(values[k + 2], values[k + 1]);
    }
    for k in last + 1..values.len() {
        values[k] = next(values[k - 2], values[k - 1]);
    }
}

/// A tilted inner face sends the echo of its far end past the array. A wavy face's tangent is a poor guess there, so
/// the thickness swings back to its trend instead, as a damped wave with the period that the lit part has.
fn predict_thickness(smooth: &mut [f64], weights: &[f64]) {
    const DAMPING: f64 = 0.1;
    let Some((first, last)) = lit(weights) else { return };
    let trend = polynomial(smooth, weights, 1);
    smooth.iter_mut().zip(&trend).for_each(|(value, trend)| *value -= trend);
    let ripple = &smooth[first..=last];
    let slopes: f64 = ripple.windows(2).map(|pair| (pair[1] - pair[0]).powi(2)).sum();
    let per_column = (slopes / ripple.iter().map(|value| value * value).sum::<f64>().max(1e-12)).sqrt().min(1.0);
    let decay = (-DAMPING * per_column).exp();
    extend(smooth, first, last, |before, now| 2.0 * decay * per_column.cos() * now - decay * decay * before);
    smooth.iter_mut().zip(&trend).for_each(|(value, trend)| *value += trend);
}

/// Whittaker's smoother. Its penalty is on third differences, so a skull's even curvature costs nothing.
fn spline(rows: &[f64], weights: &[f64]) -> Vec<f64> {
    const DIFFERENCE: [f64; 4] = [-1.0, 3.0, -3.0, 1.0];
    let penalty = (CUTOFF_COLUMNS / std::f64::consts::TAU).powi(6);
    let mut system = Banded::zeros(rows.len(), 3);
    for (k, weight) in weights.iter().enumerate() {
        *system.at(k, k) += weight;
    }
    for start in 0..rows.len() - 3 {
        for (i, j) in (0..16).map(|pair| (pair / 4, pair % 4)) {
            *system.at(start + i, start + j) += penalty * DIFFERENCE[i] * DIFFERENCE[j];
        }
    }
    system.solve(rows.iter().zip(weights).map(|(row, weight)| row * weight).collect())
}

/// The weighted least-squares polynomial, at every column.
fn polynomial(values: &[f64], weights: &[f64], degree: usize) -> Vec<f64> {
    let (count, terms) = (values.len(), degree + 1);
    let power = |k: usize, exponent: usize| (k as f64 / count as f64 - 0.5).powi(exponent as i32);
    let moment = |exponent: usize, of: &dyn Fn(usize) -> f64| {
        (0..count).map(|k| weights[k] * power(k, exponent) * of(k)).sum::<f64>()
    };
    let mut system = Banded::zeros(terms, degree);
    for (i, j) in (0..terms * terms).map(|pair| (pair / terms, pair % terms)) {
        *system.at(i, j) = moment(i + j, &|_| 1.0);
    }
    let coefficients = system.solve((0..terms).map(|term| moment(term, &|k| values[k])).collect());
    (0..count).map(|k| (0..terms).map(|term| coefficients[term] * power(k, term)).sum()).collect()
}
