//! Fits a smooth face to a ridge over an area, whose columns are a wavelength apart.

use super::fit::{Face, inlier_share, judged, trusted};
use super::picture::Picture;
use super::ridge::RidgePoint;
use crate::numerics::{GridSmoother, Polynomial};

/// The fit halves a ripple whose period is this many columns.
pub const CUTOFF_COLUMNS: f64 = 7.0;
/// A ridge that moves by more rows than this between two columns has left one echo for another.
const JUMP_ROWS: f64 = 2.5;
/// A patch of fewer columns than this is speckle.
const ISLAND_COLUMNS: usize = 6;
/// A face has an unbroken patch of this many columns, which is about three times what a point covers.
const PATCH_COLUMNS: usize = 36;
/// The waves from the array's edges ripple a ridge by up to this many rows rms.
const CLUTTER_ROWS: f64 = 0.09;
/// It is fitted again so many times at most, until no weight changes by this much.
const ROUNDS: usize = 4;
const SETTLED: f64 = 0.01;

/// `brightest` is the most that the picture has.
pub fn fit(ridge: Vec<RidgePoint>, picture: &Picture, smoother: &GridSmoother, brightest: f64) -> Face {
    let ([rows, trust], width) = (trusted(&ridge), picture.grid.counts()[0]);
    // Where the transmits do not light a face, the ridge strays onto other echoes. So the fit starts from the strong
    // patches alone, and takes in the others as it comes near them.
    let all = patches(&rows, &trust, width, JUMP_ROWS);
    let worth = |patch: &Vec<usize>| patch.iter().map(|&k| trust[k]).sum::<f64>();
    let strong = all.iter().map(worth).fold(0.0, f64::max) / 2.0;
    let mut weights = only(&trust, all.iter().filter(|patch| worth(patch) >= strong));
    let (mut smooth, mut largest) = (smoother.smooth(&rows, &weights), 0);
    for _ in 0..ROUNDS {
        let Some(fitted) = &smooth else { break };
        let near: Vec<f64> = (0..rows.len()).map(|k| trust[k] * inlier_share(rows[k] - fitted[k])).collect();
        let kept = patches(&rows, &near, width, JUMP_ROWS);
        let islands = kept.iter().filter(|patch| patch.len() >= ISLAND_COLUMNS);
        let before = std::mem::replace(&mut weights, only(&near, islands));
        largest = kept.iter().map(Vec::len).max().unwrap_or(0);
        if weights.iter().zip(before).all(|(now, before)| (now - before).abs() < SETTLED) {
            break;
        }
        smooth = smoother.smooth(&rows, &weights);
    }
    let continuity = largest as f64 / PATCH_COLUMNS.min(rows.len() / 3) as f64;
    let fitted = smooth
        .map_or_else(|| [rows.clone(), vec![0.0; rows.len()]], |smooth| [calmed(&smooth, &weights, width), weights]);
    judged(ridge, fitted, continuity, picture, brightest)
}

/// A ripple that clutter could have made does no good where it was seen, and swings the face where it is continued. So a
/// face is drawn to its paraboloid, unless it departs from that by more.
fn calmed(smooth: &[f64], weights: &[f64], width: usize) -> Vec<f64> {
    let place = |k: usize| [(k % width) as f64, (k / width) as f64];
    let point = |k: usize| [place(k)[0], place(k)[1], smooth[k], weights[k]];
    let bowl = Polynomial::fit(&Vec::from_iter((0..smooth.len()).map(point)), 2);
    let kept = (1.0 - (CLUTTER_ROWS.powi(2) / bowl.misfit()).powi(2)).max(0.0);
    (0..smooth.len()).map(|k| kept * smooth[k] + (1.0 - kept) * bowl.at(place(k))).collect()
}

/// The weights in some patches, and 0 elsewhere.
fn only<'a>(weights: &[f64], patches: impl Iterator<Item = &'a Vec<usize>>) -> Vec<f64> {
    let mut kept = vec![0.0; weights.len()];
    patches.flatten().for_each(|&k| kept[k] = weights[k]);
    kept
}

/// The groups of touching columns that have weight, and between which the ridge moves by `jump_rows` at most.
pub fn patches(rows: &[f64], weights: &[f64], width: usize, jump_rows: f64) -> Vec<Vec<usize>> {
    let (mut patches, mut is_free) = (Vec::new(), Vec::from_iter(weights.iter().map(|&weight| weight > 0.0)));
    for seed in 0..rows.len() {
        let mut patch = Vec::from_iter(std::mem::take(&mut is_free[seed]).then_some(seed));
        let mut next = 0;
        while let Some(&k) = patch.get(next) {
            let beside = [(k % width > 0).then(|| k - 1), ((k + 1) % width > 0).then_some(k + 1)];
            for other in beside.into_iter().chain([k.checked_sub(width), Some(k + width)]).flatten() {
                if is_free.get(other) == Some(&true) && (rows[other] - rows[k]).abs() <= jump_rows {
                    is_free[other] = false;
                    patch.push(other);
                }
            }
            next += 1;
        }
        patches.extend((!patch.is_empty()).then_some(patch));
    }
    patches
}
