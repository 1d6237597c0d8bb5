//! Fits a smooth surface to a ridge, and judges whether it is one.

use std::ops::Range;

use super::picture::Picture;
use super::ridge::RidgePoint;
use super::smooth::{extend, lit, polynomial, smoothed};
use crate::model::{FOUND, SurfaceModel};
use crate::numerics::{Polynomial, quantile};

/// A column whose echo is under this share of the ridge's usual strength says nothing about the surface.
const FAINT: f64 = 0.2;
/// A point this many rows from the fit is an outlier.
const OUTLIER_ROWS: f64 = 1.5;
/// A run of fewer columns than this is not trusted.
const ISLAND_COLUMNS: usize = 4;
/// A surface has an unbroken run of this many columns, which is about twice the width of a wire.
const RUN_COLUMNS: usize = 14;
/// A ridge that moves by more rows than this between two columns has left one echo for another.
const JUMP_ROWS: f64 = 2.0;
/// How much a side piece may bend the fit for each column of full trust, as a sum of squared second differences in rows.
const BEND_PER_COLUMN: f64 = 0.03;
/// The thresholds at which a ridge counts as found. [`Evidence`] says what each sign tells a surface from.
const LEAST_COVERAGE: f64 = 0.25;
const MOST_SCATTER_ROWS: f64 = 0.4;
const LEAST_CONTRAST: f64 = 3.5;
const LEAST_LEVEL: f64 = 0.02;
/// A search of fewer columns than this asks for more contrast. Even so, with 16 elements or fewer, noise alone passes
/// for a surface in up to 1% of frames.
const WIDE_COLUMNS: f64 = 32.0;

/// A smooth surface along a ridge.
pub struct Face {
    pub ridge: Vec<RidgePoint>,
    /// The surface's depth in each column, as the picture counts depths.
    pub z_m: Vec<f64>,
    /// How much each column's echo counted; 0 where there was none near the fit.
    pub weights: Vec<f64>,
    pub confidence: f64,
    /// The columns along x.
    width: usize,
}

impl Face {
    /// With full confidence, until more is [required](Self::require) of it.
    pub fn new(ridge: Vec<RidgePoint>, z_m: Vec<f64>, weights: Vec<f64>, picture: &Picture) -> Self {
        Self { ridge, z_m, weights, confidence: 1.0, width: picture.grid.counts()[0] }
    }

    pub fn is_found(&self) -> bool {
        self.confidence >= FOUND
    }

    /// The columns where it was seen.
    pub fn seen(&self) -> impl Iterator<Item = usize> {
        (0..self.weights.len()).filter(|&k| self.weights[k] > 0.0)
    }

    pub fn coverage(&self) -> f64 {
        self.seen().count() as f64 / self.weights.len() as f64
    }

    /// The median of something over those columns.
    pub fn typical(&self, of: impl Fn(usize) -> f64) -> f64 {
        quantile(self.seen().map(of), 0.5)
    }

    pub fn depth_m(&self) -> f64 {
        self.typical(|k| self.z_m[k])
    }

    pub fn strength(&self) -> f64 {
        self.typical(|k| self.ridge[k].strength.into())
    }

    /// The median of some level over the echo's own.
    pub fn over_strength(&self, level: impl Fn(usize) -> f64) -> f64 {
        self.typical(|k| level(k) / f64::from(self.ridge[k].strength))
    }

    /// How much the echo's strength varies within a few wavelengths, over its usual strength. A smooth face's is even.
    pub fn grain(&self) -> f64 {
        // A small area lights a face as a hump, which a fourth difference leaves out.
        let is_area = self.width < self.ridge.len();
        let reach = if is_area { 2 } else { 3 };
        let strength = |k: usize| f64::from(self.ridge[k].strength);
        let inside = self.seen().filter(|&k| k % self.width >= reach && k % self.width + reach < self.width);
        let bump = |k: usize, step: usize| strength(k) - (strength(k - step) + strength(k + step)) / 2.0;
        let bumps = inside.map(|k| if is_area { 2.0 * bump(k, 1) - bump(k, 2) / 2.0 } else { bump(k, reach) }.abs());
        quantile(bumps, 0.5) / quantile((0..self.ridge.len()).map(strength), 0.75)
    }

    /// Takes one more sign into the confidence, as a multiple of its threshold.
    pub fn require(&mut self, margin: f64) {
        self.confidence = self.confidence.min(confidence(margin));
    }

    /// Its depths in the form that the user asked for, with `offsets_m` added.
    pub fn modelled(&self, model: SurfaceModel, picture: &Picture, offsets_m: Option<&[f64]>) -> Vec<f64> {
        let offset = |z_m: Vec<f64>| -> Vec<f64> {
            (0..).zip(z_m).map(|(k, z_m)| z_m + offsets_m.map_or(0.0, |offsets| offsets[k])).collect()
        };
        match model {
            SurfaceModel::Spline => offset(self.z_m.clone()),
            SurfaceModel::Parabola => {
                let z_m = offset(self.ridge.iter().map(|point| picture.depth_m(point.row.into())).collect());
                if !picture.grid.is_area() {
                    return polynomial(&z_m, &self.weights, 2);
                }
                let points = picture.grid.places_m().zip(z_m).zip(&self.weights);
                let bowl = Polynomial::fit(&Vec::from_iter(points.map(|(([x, y], z), &weight)| [x, y, z, weight])), 2);
                picture.grid.places_m().map(|place_m| bowl.at(place_m)).collect()
            }
        }
    }
}

/// A ridge's rows, and how far each is to be trusted.
pub fn trusted(ridge: &[RidgePoint]) -> [Vec<f64>; 2] {
    let usual = usual_strength(ridge);
    let share = |point: &RidgePoint| f64::from(point.strength) / usual;
    let trust = |point: &RidgePoint| if share(point) >= FAINT { share(point).min(1.0).powi(2) } else { 0.0 };
    [ridge.iter().map(|point| point.row.into()).collect(), ridge.iter().map(trust).collect()]
}

fn usual_strength(ridge: &[RidgePoint]) -> f64 {
    quantile(ridge.iter().map(|point| point.strength.into()), 0.75)
}

/// The share of its trust that a point keeps, which is so many rows from the fit.
pub fn inlier_share(rows: f64) -> f64 {
    (1.0 - (rows / OUTLIER_ROWS).powi(2)).max(0.0).powi(2)
}

/// `brightest` is the most that the picture has. A ridge that `is_thickness` lies under another surface.
pub fn fit(ridge: Vec<RidgePoint>, picture: &Picture, brightest: f64, is_thickness: bool) -> Face {
    let [rows, trust] = trusted(&ridge);
    let trust = without_strays(&rows, &trust);
    let (mut smooth, weights) = robust_fit(&rows, &trust).unwrap_or_else(|| (rows.clone(), vec![0.0; rows.len()]));
    let longest_run = weights.split(|&weight| weight == 0.0).map(<[f64]>::len).max().unwrap_or(0);
    let continuity = longest_run as f64 / RUN_COLUMNS.min(rows.len() / 2) as f64;
    // The thickness that is predicted lies outside the columns that are judged.
    if is_thickness {
        predict_thickness(&mut smooth, &weights);
    }
    judged(ridge, [smooth, weights], continuity, picture, brightest)
}

/// The face that has been fitted to a ridge, with its confidence.
pub fn judged(
    ridge: Vec<RidgePoint>,
    [smooth, weights]: [Vec<f64>; 2],
    continuity: f64,
    picture: &Picture,
    brightest: f64,
) -> Face {
    let kept = || (0..ridge.len()).filter(|&k| weights[k] > 0.0);
    let contrast = |point: &RidgePoint| f64::from(point.strength / point.background[0].min(point.background[1]));
    let evidence = Evidence {
        coverage: kept().count() as f64 / ridge.len() as f64,
        continuity,
        roughness_rows: quantile(kept().map(|k| (f64::from(ridge[k].row) - smooth[k]).abs()), 0.75),
        contrast: quantile(kept().map(|k| contrast(&ridge[k])), 0.5),
        columns: ridge.len(),
        level: usual_strength(&ridge) / brightest,
    };
    let z_m = smooth.into_iter().map(|row| picture.depth_m(row)).collect();
    Face { confidence: evidence.confidence(), ..Face::new(ridge, z_m, weights, picture) }
}

/// What tells a surface from the best path through speckle, which there is in any image.
struct Evidence {
    /// The share of the columns that have a clear echo near the fit. A wire has few.
    coverage: f64,
    /// The longest unbroken run of such columns, over the least that a surface has. A row of wires has gaps.
    continuity: f64,
    /// How far the echoes scatter about the fit. Speckle's do by most of a row.
    roughness_rows: f64,
    /// The echo over its surroundings. Speckle's peaks stand two or three times over theirs.
    contrast: f64,
    /// The width of the search. In a few columns, the best path through noise can be one lucky blob.
    columns: usize,
    /// The echo over the image's brightest. A sidelobe is smooth and clear, but faint.
    level: f64,
}

impl Evidence {
    /// That of the weakest sign. Each gives one half at its threshold.
    fn confidence(&self) -> f64 {
        let margins = [
            self.coverage / LEAST_COVERAGE,
            self.continuity,
            MOST_SCATTER_ROWS / self.roughness_rows,
            self.contrast / LEAST_CONTRAST * (self.columns as f64 / WIDE_COLUMNS).sqrt().min(1.0),
            self.level / LEAST_LEVEL,
        ];
        margins.into_iter().map(confidence).fold(1.0, f64::min)
    }
}

/// From 0 to 1, for a sign that is `margin` times its threshold.
fn confidence(margin: f64) -> f64 {
    if margin.is_nan() { 0.0 } else { 1.0 / (1.0 + margin.powi(-4)) }
}

/// Where the transmits do not light a surface, the ridge strays onto reverberations and the arcs of the array's ends,
/// and a spline would swing out to meet them. So the trust grows outwards from the ridge's strongest piece, and passes
/// over each weak piece that would bend the fit by more than it is worth.
fn without_strays(rows: &[f64], trust: &[f64]) -> Vec<f64> {
    let pieces = pieces(rows, trust);
    let worth = |piece: &Range<usize>| trust[piece.clone()].iter().sum::<f64>();
    let mut kept = vec![0.0; trust.len()];
    let Some(main) = (0..pieces.len()).max_by(|&a, &b| worth(&pieces[a]).total_cmp(&worth(&pieces[b]))) else {
        return kept;
    };
    // A strong piece stays wherever it lies, since a surface may have a step.
    let strong = (worth(&pieces[main]) / 2.0).min(RUN_COLUMNS as f64);
    let bend = |weights: &[f64]| -> Option<f64> {
        Some(smoothed(rows, weights)?.windows(3).map(|z| (z[0] - 2.0 * z[1] + z[2]).powi(2)).sum())
    };
    for piece in pieces[main..].iter().chain(pieces[..main].iter().rev()) {
        let mut joined = kept.clone();
        joined[piece.clone()].copy_from_slice(&trust[piece.clone()]);
        let added_bend = || Some(bend(&joined)? - bend(&kept)?);
        if worth(piece) >= strong || added_bend().is_none_or(|added| added < BEND_PER_COLUMN * worth(piece)) {
            kept = joined;
        }
    }
    kept
}

/// The runs of trusted columns in which the ridge does not jump.
fn pieces(rows: &[f64], trust: &[f64]) -> Vec<Range<usize>> {
    let mut pieces: Vec<Range<usize>> = Vec::new();
    for k in (0..rows.len()).filter(|&k| trust[k] > 0.0) {
        match pieces.last_mut() {
            Some(piece) if piece.end == k && (rows[k] - rows[k - 1]).abs() <= JUMP_ROWS => piece.end += 1,
            _ => pieces.push(k..k + 1),
        }
    }
    pieces
}

/// The fit, and the weights that are left once outliers have lost theirs.
fn robust_fit(rows: &[f64], trust: &[f64]) -> Option<(Vec<f64>, Vec<f64>)> {
    let mut weights = trust.to_vec();
    for _ in 0..3 {
        let smooth = smoothed(rows, &weights)?;
        for k in 0..rows.len() {
            weights[k] = trust[k] * inlier_share(rows[k] - smooth[k]);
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

#[cfg(test)]
mod tests {
    use super::without_strays;

    /// A curved ridge, lit in columns 10 to 50, with a piece from column `start` on that lies `offset` rows off it.
    fn kept_beyond(start: usize, offset: f64, piece_trust: f64) -> Vec<f64> {
        let row = |k: usize| 20.0 + 0.005 * (k as f64 - 45.0).powi(2) + if k >= start { offset } else { 0.0 };
        let trust = |k: usize| if k >= start { piece_trust } else { f64::from((10..50).contains(&k)) };
        let kept = without_strays(&(0..90).map(row).collect::<Vec<_>>(), &(0..90).map(trust).collect::<Vec<_>>());
        assert_eq!(kept[10..50], [1.0; 40]);
        kept[start..].to_vec()
    }

    #[test]
    fn a_weak_piece_beyond_a_shadow_stays_only_if_it_goes_on_with_the_surface() {
        assert_eq!(kept_beyond(70, 0.0, 0.3), [0.3; 20]);
        assert_eq!(kept_beyond(70, 30.0, 0.3), [0.0; 20]);
        assert_eq!(kept_beyond(50, 10.0, 0.1), [0.0; 40]);
    }

    #[test]
    fn a_bright_step_stays() {
        assert_eq!(kept_beyond(70, 30.0, 1.0), [1.0; 20]);
    }
}
