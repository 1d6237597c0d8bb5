//! What the brain's echoes say of a skull that refinement has been tried on.
//!
//! They show how the unseen parts of the inner face lie beside the seen ones, and refinement mends that. They cannot show a
//! tilt of the whole, so those parts must not be too much of it.

use crate::model::{Doubt, Skull};
use crate::numerics::{Polynomial, pairs};
use crate::skull::brain::Survey;

/// The coherence that the brain must have to say anything, over that of noise. A single plane wave gives 2.7.
const AUDIBLE: f64 = 3.2;
/// Where it is unseen, a bone's thickness may change by this slope on top of its mean one.
const UNEVEN: f64 = 0.05;
/// The most that the two slopes may come to, times the share that is unseen. In simulated temples that have more, a wire
/// can stay over 0.5 mm out.
const MOST_GUESSED: f64 = 0.055;
/// That share is this at most.
const MOST_UNSEEN: f64 = 0.65;

/// `is_kept` says whether the screens held on echoes that they were not fitted to.
pub fn judge(skull: &mut Skull, is_kept: bool, brain: &Survey) {
    if !is_kept && brain.over_chance < AUDIBLE {
        skull.doubts.push(Doubt::NotRefined);
    } else if is_kept && is_anchored(skull) {
        skull.doubts.retain(|doubt| *doubt != Doubt::Porous);
    }
}

fn is_anchored(skull: &Skull) -> bool {
    let [outer_m, inner_m] = &skull.z_m[..] else { return false };
    let point = |(k, [x_m, y_m]): (usize, [f64; 2])| [x_m, y_m, inner_m[k] - outer_m[k], 1.0];
    let unseen = 1.0 - skull.seen_share(1);
    unseen <= MOST_UNSEEN && {
        let points = pairs(&skull.x_m, &skull.y_m).enumerate().map(point).filter(|point| !point[2].is_nan());
        let [along_x, along_y] = Polynomial::fit(&Vec::from_iter(points), 1).gradient([0.0; 2]);
        unseen * (along_x.hypot(along_y) + UNEVEN) < MOST_GUESSED
    }
}
