//! Whether the best ridge under the outer face is the inner face. It may instead be a part of the outer echo, the top of
//! the bone's pores, or a reverberation.

use super::{rivals, shadow};
use crate::model::Doubt;
use crate::skull::search::fit::Face;
use crate::skull::search::inner::{Inner, OVER_DECOY};

/// An echo's standard deviation in rows, at a bandwidth of 45%. The whole band gives 2.
const LONG_PULSE: f64 = 3.7;
/// Two echoes of a longer pulse disturb each other within this many deviations, since its side lobes and reverberations
/// reach further too. Those of a shorter one do within this many rows.
const OVERLAP: f64 = 4.2;
const RESOLVED_ROWS: f64 = 5.0;

/// A solid bone's inner echo has a grain of 0.01 to 0.06, and pores give 0.15 or more. Over an area the two are 0.03
/// and 0.25.
const GRAIN: f64 = 0.1;
/// It must also have this many times the outer face's grain, because a short array's ends make both faces uneven.
const OVER_OUTER_GRAIN: f64 = 2.0;
/// Where the outer face is seen in fewer columns, a steep wave's clutter is as grainy as pores are, short of this
/// grain, which a vault's have.
const SQUARELY_LIT: f64 = 0.8;
const COARSE_GRAIN: f64 = 0.25;
/// A bone is porous in patches if this share of its columns have a pore with this share of the brighter face's echo. In solid
/// bone none has, but for the edge waves of a matrix's long rim. Twice this share lets a vault pass for a thin, solid bone.
const PATCHY: f64 = 0.1;
const LOUD_PORE: f64 = 0.12;
/// Its face must then have this grain. Echoes of the array's rim and of grating lobes lie in the bone too, but leave it even.
const FINE_GRAIN: f64 = 0.055;

/// The least focusing of an echo from the bone. A solid bone's is 1 from one angle and up to 2.2 from many, and an echo
/// that stayed in the scalp has less.
const FOCUSING: f64 = 0.75;
/// The most that an echo between the faces may have of the inner one's. A multiple is fainter than its cause.
const BETWEEN: f64 = 1.0;
/// The most of it that the scalp's mirror image may explain. In solid bone, this and the last are 0.3 at most.
const MIRRORED: f64 = 0.6;

/// What speaks against a ridge. One that is unresolved may lose so much confidence that it is no longer found.
pub fn judge(inner: &Inner, face: &mut Face) -> Option<Doubt> {
    let (thickness_m, is_area, is_loud) = (face.depth_m(), inner.band.grid.is_area(), inner.level(face) > OVER_DECOY);
    let is_lit = inner.outer.coverage() > SQUARELY_LIT.powi(if is_area { 2 } else { 1 });
    let is_grainy = face.grain() > GRAIN.max(OVER_OUTER_GRAIN * inner.outer.grain()) && is_lit;
    let is_patchy = || {
        !is_area
            && face.grain() > if is_lit { FINE_GRAIN } else { COARSE_GRAIN }
            && inner.scattering_share(face, LOUD_PORE) > PATCHY
    };
    // Over an area, grain tells the top of the pores from a thin bone.
    if thickness_m < least_resolved_m(inner) && is_loud && !(is_area && is_grainy) {
        // Overlapping echoes pull each other's peaks, even out of the range.
        face.require(if thickness_m < inner.band.range_m[0] { 0.0 } else { f64::INFINITY });
        Some(Doubt::Unresolved { thickness_m })
    } else if is_grainy && is_loud || face.is_found() && is_patchy() {
        Some(Doubt::Porous)
    } else if face.is_found() {
        let focusing = inner.focusing(face);
        shadow::no_shadow(inner, focusing)
            .or_else(|| reverberation(inner, face, focusing))
            .or_else(|| rivals::inner(inner, face))
    } else {
        None
    }
}

/// The thickness under which the two faces' echoes disturb each other.
fn least_resolved_m(inner: &Inner) -> f64 {
    let deviation = inner.pulse_rows();
    inner.picture.step_m() * if deviation > LONG_PULSE { OVERLAP * deviation } else { RESOLVED_ROWS }
}

fn reverberation(inner: &Inner, face: &Face, focusing: f64) -> Option<Doubt> {
    let may_be = focusing < FOCUSING || inner.brightest_above(face) > BETWEEN || inner.mirrored(face) > MIRRORED;
    may_be.then(|| Doubt::Reverberation { thickness_m: face.depth_m() })
}
