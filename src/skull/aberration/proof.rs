//! Whether screens hold on echoes that they were not fitted to.
//!
//! A peak is picked because it adds up under the screens of its image, so any other screens cost it some coherence, even
//! in noise. Stars are therefore picked both without the screens and with them, and each set is moved to the other side.
//! In noise the two sets lose alike. If the screens are real, the first set loses less than the second, or gains.

use rayon::prelude::*;

use super::guide::Sight;
use super::screens::Screens;
use super::stars::{self, Star};

/// Stars that are this coherent are echoes. The brightest peaks of noise have 4 to 7. Screens that are fitted to echoes
/// seldom do harm, so it is enough that the echoes grow more coherent and brighter.
const ECHOES: f64 = 9.0;
/// Screens that are fitted to noise ruin the image, so fainter stars must gain by this many standard errors.
const SIGNIFICANT: f64 = 3.5;

/// The held-out echoes as they are seen `without` the screens, and `with` them.
pub fn holds(screens: &Screens, without: Sight, with: Sight) -> bool {
    let [before, after] = [&without, &with].map(|sight| stars::coherence(&sight.stars));
    let brighter = with.level - without.level;
    let ([taking, first], [leaving, second]) = (change(screens, without.stars, 1.0), change(screens, with.stars, -1.0));
    let gain = taking - leaving;
    // Each of the three is noisy in one frame of tissue. The level has the most pixels behind it, and counts twice.
    let evidence = gain + (after / before).ln() + 2.0 * brighter;
    after > ECHOES && evidence > 0.0 || gain > SIGNIFICANT * (first + second).sqrt()
}

/// The mean logarithm of the factor by which some stars' coherence changes as they take `sign` times the screens, and the
/// variance of that mean.
fn change(screens: &Screens, stars: Vec<Star>, sign: f32) -> [f64; 2] {
    let of_star = |mut star: Star| {
        star.steer(|_| 0.0);
        let before = star.coherence();
        star.steer(|ray| sign * screens.delay(ray));
        star.steer(|_| 0.0);
        // Noise has a coherence of 1, so less than that means nothing.
        [star.weight.into(), ((star.coherence() + 1.0) / (before + 1.0)).ln()]
    };
    let changes: Vec<[f64; 2]> = stars.into_par_iter().map(of_star).collect();
    let total: f64 = changes.iter().map(|[weight, _]| weight).sum();
    let mean = changes.iter().map(|[weight, log]| weight * log).sum::<f64>() / total;
    let scatter: f64 = changes.iter().map(|[weight, log]| (weight / total * (log - mean)).powi(2)).sum();
    let share: f64 = changes.iter().map(|[weight, _]| (weight / total).powi(2)).sum();
    [mean, scatter / (1.0 - share)]
}
