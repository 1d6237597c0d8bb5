//! Whether another ridge could be the face that was chosen.

use crate::model::Doubt;
use crate::skull::search::fit::Face;
use crate::skull::search::inner::Inner;
use crate::skull::search::outer::{Outer, RIVAL};

/// A ridge with this share of the inner face's strength is its rival. In solid bone, no other ridge has over 0.2.
const INNER_RIVAL: f64 = 0.6;

/// The `chosen` outer face has two kinds of rival. One is an echo above the range of depths, beside which the `brightest`
/// ridge in the range is too faint to be even its rival. The other is a ridge that the search `passed_over_m` at that
/// depth, and could not rule out.
pub fn outer(above: &Outer, brightest: &Face, chosen: &Face, passed_over_m: Option<f64>) -> Option<Doubt> {
    let is_outshone = RIVAL * above.strength_above_range(brightest) > brightest.strength();
    let rival_m = is_outshone.then(|| above.depth_above_range_m(brightest)).or(passed_over_m)?;
    Some(Doubt::RivalOuter { depth_m: chosen.depth_m(), rival_m })
}

/// Another clear ridge in the bone, that no reverberation accounts for.
pub fn inner(inner: &Inner, face: &Face) -> Option<Doubt> {
    let least = INNER_RIVAL * face.strength();
    let rival = inner.next_ridge(face, least)?;
    let own = (1.0 - inner.mirrored(&rival)) * rival.strength();
    (rival.is_found() && own >= least && !inner.is_on_decoy(&rival))
        .then(|| Doubt::RivalInner { thickness_m: face.depth_m(), rival_m: rival.depth_m() })
}
