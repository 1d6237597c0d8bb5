//! Whether the brightest ridge is the lens's own echo going back and forth, as it does when the probe is in air.

use crate::model::Doubt;
use crate::skull::search::band::ROWS_PER_WAVELENGTH;
use crate::skull::search::fit::Face;
use crate::skull::search::outer::Outer;

/// The multiples of a lens that is thinner than this many wavelengths leave no room between them, so any ridge lies on one.
const THINNEST: f64 = 2.0;
/// A ridge within this many rows of a multiple is on it. An echo is about five rows thick.
const NEAR_ROWS: f64 = 2.0;
/// Ringing goes on: the next multiple has over this share of the ridge's echo. Under a bone it is dark.
const GOES_ON: f64 = 0.25;
/// A multiple is no louder than the one before it, but for this factor of error in measuring the two.
const LOUDEST: f64 = 1.2;
const MOST_MULTIPLES: usize = 64;

/// The depths of the lens's multiples, for as long as each can be the echo of the one before.
pub fn multiples_m(above: &Outer) -> impl Iterator<Item = Vec<f64>> {
    let most = above.band.range_m[1] / above.scalp.lens_m[above.picture.columns() / 2];
    let multiples = (1..=(most as usize).min(MOST_MULTIPLES)).map(|times| above.multiple_m(times as f64));
    multiples.take_while(|z_m| above.over_earlier(z_m) < LOUDEST)
}

pub fn doubt(above @ Outer { scalp, picture, .. }: &Outer, face: &Face) -> Option<Doubt> {
    let times = face.typical(|k| (face.z_m[k] - scalp.top_m[k]) / scalp.lens_m[k]).round();
    let lens_rows = face.typical(|k| scalp.lens_m[k]) / picture.step_m();
    if !face.is_found() || times < 1.0 || lens_rows < THINNEST * ROWS_PER_WAVELENGTH {
        return None;
    }
    let (z_m, next_m) = (above.multiple_m(times), above.multiple_m(times + 1.0));
    let rings = face.over_strength(|k| picture.near(k, next_m[k], 2.0)) > GOES_ON
        && face.typical(|k| (face.z_m[k] - z_m[k]).abs()) < NEAR_ROWS * picture.step_m()
        && multiples_m(above).count() >= times as usize;
    rings.then_some(Doubt::LensRings)
}
