//! Whether a ridge is bone or a layer of soft tissue. Bone hides what is under it.

use crate::model::Doubt;
use crate::skull::search::band::ROWS_PER_WAVELENGTH;
use crate::skull::search::fit::Face;
use crate::skull::search::inner::Inner;
use crate::skull::search::outer::Outer;
use crate::skull::search::reading::Reading;

/// A bone's echo is at least this many times the speckle under it. A fascia's is 15 times, and a solid bone's 190 or more.
const SHADOW: f64 = 50.0;
/// With fewer wavelengths of speckle than this under a face, its shadow cannot be told, and is taken on trust.
const LEAST_SPECKLE: f64 = 4.0;
/// No soft layer reaches this focusing, so a layer that does is bone even with no shadow.
const SURE_FOCUSING: f64 = 1.15;

fn casts_shadow(above: &Outer, face: &Face) -> bool {
    let (speckle, rows) = above.speckle_under(face);
    rows < LEAST_SPECKLE * ROWS_PER_WAVELENGTH || face.strength() >= SHADOW * speckle
}

/// A ridge that should have a second face, has none, and hides nothing. It is not taken for bone.
pub fn soft_tissue(above: &Outer, reading: &Reading) -> Option<Doubt> {
    let is_soft = reading.inner.is_some()
        && (reading.is_estimate || !reading.has_second_face())
        && !casts_shadow(above, reading.outer);
    is_soft.then(|| Doubt::SoftTissue { depth_m: reading.outer.depth_m() })
}

/// A layer whose second face has this `focusing`, and that neither refracts nor hides as bone does.
pub fn no_shadow(inner: &Inner, focusing: f64) -> Option<Doubt> {
    let is_soft = !(SURE_FOCUSING..f64::INFINITY).contains(&focusing) && !casts_shadow(inner.above, inner.outer);
    is_soft.then(|| Doubt::NoShadow { depth_m: inner.outer.depth_m() })
}
