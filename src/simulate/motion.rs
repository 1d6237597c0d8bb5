//! A head that moves, as a blend of the same head in a few places.
//!
//! Each place of the skull takes rays of its own, and a run has thousands of them. But an echo changes with the place no
//! faster than its wavelength allows. So a few key places are simulated, and every other is interpolated between them as a
//! Gaussian process, whose keys a pivoted Cholesky factorization picks.

use std::ops::Range;

use crate::error::Result;
use crate::interrupt;
use crate::model::Posture;
use crate::numerics::Pivoted;

/// The most keys that some moments share.
const MOST_KEYS: usize = 32;
/// The variance that the interpolation leaves: an echo is right to about -85 dB.
const LEFT: f64 = 1e-9;
/// The process's rms wavenumber, over that of an echo at the centre frequency.
const BREADTH: f64 = 0.7;

/// A posture that is simulated, with its share of each of some moments.
pub struct Key {
    pub posture: Posture,
    pub shares: Vec<f64>,
}

/// Calls `add` with runs of frames and their keys, until every frame has been in one. `corners_m` surround all that echoes.
pub fn blend(
    postures: &[Posture],
    (frames, per_frame): (Range<usize>, usize),
    (corners_m, wavelength_m): (&[[f64; 3]], f64),
    add: &mut impl FnMut(Range<usize>, &[Key]) -> Result<()>,
) -> Result<()> {
    interrupt::check()?;
    let own = &postures[frames.start * per_frame..frames.end * per_frame];
    let most = if frames.len() == 1 { per_frame } else { MOST_KEYS };
    if let Some(keys) = keys(own, most, corners_m, wavelength_m)? {
        return add(frames, &keys);
    }
    let middle = frames.start + frames.len() / 2;
    blend(postures, (frames.start..middle, per_frame), (corners_m, wavelength_m), add)?;
    blend(postures, (middle..frames.end, per_frame), (corners_m, wavelength_m), add)
}

/// There are none if it would take more than the `most`.
fn keys(postures: &[Posture], most: usize, corners_m: &[[f64; 3]], wavelength_m: f64) -> Result<Option<Vec<Key>>> {
    let wavenumber = BREADTH * 4.0 * std::f64::consts::PI / wavelength_m;
    let likeness = |one: usize, other: usize| postures[one].likeness(&postures[other], corners_m, wavenumber);
    let Pivoted { pivots, mut columns, is_whole: true } = Pivoted::new(postures.len(), likeness, most, LEFT)? else {
        return Ok(None);
    };
    // Back substitution turns the factor into the shares.
    for key in (0..pivots.len()).rev() {
        let (earlier, own) = columns.split_at_mut(key);
        let diagonal = own[0][pivots[key]];
        own[0].iter_mut().for_each(|share| *share /= diagonal);
        for column in earlier {
            let factor = column[pivots[key]];
            column.iter_mut().zip(&own[0]).for_each(|(entry, share)| *entry -= factor * share);
        }
    }
    Ok(Some(pivots.iter().zip(columns).map(|(&pivot, shares)| Key { posture: postures[pivot], shares }).collect()))
}

#[cfg(test)]
mod tests {
    use num_complex::Complex64;

    use super::*;
    use crate::model::Pose;

    #[test]
    fn a_blend_gives_the_phase_of_an_echo_to_80_db() {
        let (wavelength_m, place_m) = (6e-4, [5e-3, 0.0, 0.03]);
        let pose = |time: f64| Pose::new([1e-3 * time, 0.0, 1.5e-4 * (20.0 * time).sin(), 0.01 * time, 0.0, 0.0]);
        let postures = Vec::from_iter((0..2000).map(|k| pose(f64::from(k) / 2000.0)).map(Posture::rigid));
        let echo = |posture: &Posture| {
            Complex64::cis(4.0 * std::f64::consts::PI * posture.brain.moves(place_m)[2] / wavelength_m)
        };
        let (mut simulated, mut frames_done) = (0, 0);
        let mut check = |frames: Range<usize>, keys: &[Key]| {
            for frame in frames.clone() {
                let blended: Complex64 =
                    keys.iter().map(|key| key.shares[frame - frames.start] * echo(&key.posture)).sum();
                assert!((blended - echo(&postures[frame])).norm() < 1e-4);
            }
            (simulated, frames_done) = (simulated + keys.len(), frames_done + frames.len());
            Ok(())
        };
        blend(&postures, (0..2000, 1), (&[place_m], wavelength_m), &mut check).unwrap();
        assert!(frames_done == 2000 && simulated < 500, "{simulated}");
    }
}
