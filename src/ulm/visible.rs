//! The threshold where the frames show their noise.

use std::f64::consts::{E, PI};

use super::body::Body;
use super::sample::Outline;
use super::tail::{Footing, Peaks};
use super::weibull::{Factors, RARITY};

/// The magnitude of a signed value has half of Gauss's distribution. This power leads from its quartile to its tail,
/// and these are the thresholds over its rms, in a plane and in a volume.
const SIGNED_POWER: f64 = 1.39;
const SIGNED_RARE: [f64; 2] = [4.75, 5.61];
/// Noise is taken for plain unless its power is this many times that of plain noise.
const HEAVY: f64 = 1.1;
/// No noise has a power over this. The skirts of bubbles that were drawn without noise do.
const HEAVIEST: f64 = 7.0;

pub fn factors(sample: &Outline, body: &Body, peaks: &Peaks) -> Factors {
    let (kind, quartile) = (usize::from(sample.is_volume()), body.quartile);
    let (rarity, plain) = (RARITY[kind], if sample.is_signed { SIGNED_POWER } else { 1.0 });
    // Plain noise's tail follows from its quartile, which bubbles hardly move.
    let least = quartile.carried(plain, rarity);
    // Frames with next to no noise are widely spread too, by side lobes. But those are smooth, or last from frame to
    // frame.
    let is_noise = body.has_peaks && !peaks.last_over(least);
    if !is_noise || !(plain * (HEAVY + body.error)..=HEAVIEST).contains(&body.upper_power) {
        let rare = if sample.is_signed { SIGNED_RARE[kind] } else { rarity.sqrt() };
        return Factors { rms: least.exp() / rare, threshold: least.exp() };
    }
    // A clutter filter fills in the faintest values, so the power may go on rising beyond the body. The peaks show how
    // far.
    let power = body.upper_power;
    let most = (1.15 + body.error) * power.max(body.lower_power) + 2.0 * (power - body.lower_power).max(0.0);
    let [low, likely, high] = [0.9 * power, 1.1 * power, most].map(|power| quartile.carried(power, rarity));
    let footing = Footing { foot: quartile, greatest_power: f64::INFINITY, latest: high, is_sparse: false };
    let end = peaks.end(&footing, rarity).unwrap_or(likely).min(high).max(low).max(least);
    // The mean square is the gamma function of 1 + power, here by Gosper's formula, times the square of the magnitude
    // whose rarity is 1.
    let gamma = (PI * (2.0 * power + 1.0 / 3.0)).sqrt() * (power / E).powf(power);
    Factors { rms: body.median.carried(power, 1.0).exp() * gamma.sqrt(), threshold: end.exp() }
}
