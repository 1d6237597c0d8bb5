//! What the brain's echoes say of a skull that refinement has been tried on.
//!
//! Screens that hold lift no doubt. They sharpen the brain, but cannot show a tilt of the inner face where that is unseen,
//! and a point whose rays all cross there has stayed 1.1 mm aside though three quarters of the face were seen.

use crate::model::Doubt;
use crate::skull::brain::Survey;

/// The coherence that the brain must have to say anything, over that of noise. A single plane wave gives 2.7.
const AUDIBLE: f64 = 3.2;

/// `is_kept` says whether the screens held on echoes that they were not fitted to.
pub fn doubt(is_kept: bool, brain: &Survey) -> Option<Doubt> {
    (!is_kept && brain.over_chance < AUDIBLE).then_some(Doubt::NotRefined)
}
