//! The threshold where most or all of the noise is hidden under the floor, because it was zeroed, clipped or rounded.

use super::body::Body;
use super::sample::{Outline, Sample};
use super::tail::{Footing, Peaks};
use super::weibull::{Factors, Quantile, RARITY};
use crate::error::Result;
use crate::memory;

/// Peaks within this height of the floor are what is left of the noise.
const NEAR_FLOOR: f64 = 0.2;
/// Hidden noise that shows at under this share of the pixels hardly ever lasts by chance.
const SPARSE: f64 = 0.3;
/// Under this share, the floor is over the usual height of its peaks. A pair is for planes and for volumes.
const RARE: [f64; 2] = [0.12, 0.015];
/// A fall with a greater power than this is taken for bubbles of many sizes.
const GREATEST_POWER: [f64; 2] = [4.2, 5.5];
/// The median of what shows of zeroed noise is never this many times the floor.
const LOWERED: f32 = 40.0;
/// The height at which Rayleigh noise ends if it is only just hidden.
const JUST_HIDDEN: f64 = 2.3;

/// The magnitudes that show where the noise is hidden, over the relief.
pub fn shown(sample: &Sample, relief: &[f32]) -> Result<Vec<f32>> {
    let (grading, mut shown) = (sample.outline.grading, Vec::new());
    for (pixel, &level) in relief.iter().enumerate().filter(|&(_, &level)| level <= grading.floor) {
        for value in sample.frames().map(|frame| frame[pixel]).filter(|&value| value > 0.0) {
            memory::push("the noise", &mut shown, (value - grading.step / 2.0) / level)?;
        }
    }
    Ok(shown)
}

pub fn factors(sample: &Outline, mut shown: Vec<f32>, peaks: &Peaks, body: Option<&Body>) -> Factors {
    let (kind, pixels) = (usize::from(sample.is_volume()), peaks.pixels.max(1) as f64);
    let (rarity, share, rank) = (RARITY[kind], shown.len() as f64 / pixels, shown.len() / 2);
    let median = if shown.is_empty() { 1.0 } else { *shown.select_nth_unstable_by(rank, f32::total_cmp).1 };
    // Where a level was subtracted from the frames, what is left of them starts from 0, and the floor is no guide.
    let (mut foot, mut greatest_power) = if median > LOWERED {
        (Quantile::passed_by(share / 2.0, median), 3.0 * GREATEST_POWER[kind])
    } else {
        (Quantile::passed_by(share, 1.0 - sample.grading.step / 2.0 / sample.grading.floor), GREATEST_POWER[kind])
    };
    // The noise is at least the Rayleigh noise that would leave so many peaks near the floor.
    let (near, is_sparse) = (peaks.count(foot.height, NEAR_FLOOR), share < SPARSE);
    let left = if is_sparse { peaks.excess(foot.height, NEAR_FLOOR) } else { near };
    let least = Quantile { rarity: ((pixels + 3.0) / (left + 1.0)).ln().min(rarity), ..foot }.carried(1.0, rarity);
    // Noise that seldom shows has most of its peaks at the floor, and they fall from there. Any others are bubbles.
    let mut latest = f64::INFINITY;
    if share < RARE[kind] {
        foot.rarity = (pixels / peaks.total().max(1.0)).ln();
        latest = peaks.first_over(foot.height, NEAR_FLOOR, 2.0 * near + 6.0).unwrap_or(latest);
    } else {
        // The doubt about few peaks makes their fall look gentler.
        greatest_power *= 1.0 + 15.0 / peaks.total().max(100.0).sqrt();
    }
    // A level that changes unseen makes the fall gentler, which is believed if the noise is heavy where it can be seen.
    let seen_power = body.filter(|body| body.has_peaks).map_or(0.0, |body| body.upper_power);
    let footing = Footing { foot, greatest_power: greatest_power.max(2.5 * seen_power), latest, is_sparse };
    // With no fall, much noise in plain sight means that the rest is only just hidden. Bubbles never cover half of the
    // pixels, so then the share that shows gives the noise's level.
    let unseen = if seen_power > 0.0 && 4 * peaks.pixels < 3 * sample.frames * sample.pixels() {
        JUST_HIDDEN
    } else if share > 0.5 {
        foot.carried(1.0, rarity).min(JUST_HIDDEN)
    } else {
        least
    };
    let threshold = peaks.end(&footing, rarity).unwrap_or(unseen).max(least).exp();
    Factors { rms: threshold / rarity.sqrt(), threshold }
}
