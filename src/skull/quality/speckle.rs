//! Whether the brain has enough coherent speckle to bear out the delay that refinement has fitted to it.

use crate::model::Doubt;
use crate::skull::aberration::coherence::Coherence;

/// The coherence that speckle must have to start from, over that of chance: in the mean, where a single wave gives 2.4, and
/// at the median pixel, where the side lobes of a few points give 1.6 at most.
const LEAST_MEAN: f64 = 2.6;
const LEAST_MEDIAN: f64 = 1.75;
/// Or the median that it must reach. A delay that is fitted to noise or to side lobes gives 2.5 at most.
const CONVINCING: f64 = 5.0;

/// From the coherence before and after the delay was put in.
pub fn doubt(before: &Coherence, after: &Coherence, is_area: bool) -> Option<Doubt> {
    // What chance and side lobes give along one direction of an array, they give along both.
    let least = |along_a_line: f64| along_a_line.powi(if is_area { 2 } else { 1 });
    let is_speckle = before.mean >= least(LEAST_MEAN) && before.of_speckle >= least(LEAST_MEDIAN)
        || after.of_speckle >= least(CONVINCING);
    (!is_speckle).then_some(Doubt::NotRefined)
}
