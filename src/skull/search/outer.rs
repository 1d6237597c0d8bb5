//! The ridges under the lens that could be the bone's outer face.

use super::band::{Band, ROWS_PER_WAVELENGTH};
use super::fit::Face;
use super::picture::{Picture, brightest};
use super::ridge::Shares;
use super::scalp::Scalp;
use crate::numerics::quantile;

/// A ridge's echo reaches this many rows to each side of it.
pub const RIDGE_ROWS: f64 = 4.0;
/// A ridge with this share of the brightest one's strength is its rival. A fascia has about 0.2 of a bone's.
const RIVAL: f64 = 0.3;
const MOST_RIDGES: usize = 3;
/// A bone's echo is at least this many times the speckle under it. A fascia's is 15 times, and a bone's 300.
const SHADOW: f64 = 50.0;

pub struct Outer<'a> {
    pub band: &'a Band,
    pub scalp: &'a Scalp,
    pub picture: Picture<'a>,
}

impl Outer<'_> {
    /// The brightest ridge that is not the lens ringing, found or not, then its rivals; and whether the lens rings.
    pub fn ridges(&self) -> (Vec<Face>, bool) {
        let mut taken: Vec<Vec<f64>> = Vec::new();
        let mut best = self.ridge(&taken);
        let rings = self.is_ringing(&best);
        if rings {
            taken.extend(self.ringing_m());
            best = self.ridge(&taken);
        }
        let least = RIVAL * best.strength();
        let mut ridges = vec![best];
        while let Some(last) = ridges.last().filter(|last| last.is_found() && ridges.len() < MOST_RIDGES) {
            taken.push(last.z_m.clone());
            let rival = self.band.has_peaks(&self.picture, least, self.away_from(&taken)).then(|| self.ridge(&taken));
            let Some(rival) = rival.filter(|rival| rival.is_found() && rival.strength() >= least) else { break };
            ridges.push(rival);
        }
        (ridges, rings)
    }

    fn away_from(&self, taken: &[Vec<f64>]) -> impl Shares {
        |column: usize, shares: &mut [f32]| {
            taken.iter().for_each(|z_m| shares[self.picture.rows_near(z_m[column], RIDGE_ROWS)].fill(0.0))
        }
    }

    fn ridge(&self, taken: &[Vec<f64>]) -> Face {
        let deepest_m = vec![f64::INFINITY; self.picture.columns()];
        self.band.face(&self.picture, &deepest_m, &self.scalp.spread, false, self.away_from(taken))
    }

    /// Where an echo shows that has crossed the lens and come back this many more times.
    fn multiple_m(&self, times: f64) -> Vec<f64> {
        self.scalp.top_m.iter().zip(&self.scalp.lens_m).map(|(top, lens)| top + times * lens).collect()
    }

    /// Whether what shows at these depths is no louder than what came one trip through the lens earlier.
    fn echoes_above(&self, z_m: &[f64]) -> bool {
        let over_earlier = |(column, &z_m): (usize, &f64)| {
            let earlier_m = z_m - self.scalp.lens_m[column];
            let gain = self.scalp.gain(self.scalp.spread_at(column, earlier_m), self.scalp.spread_at(column, z_m));
            self.picture.near(column, z_m, 2.0)
                / (gain * self.picture.near(column, earlier_m, 2.0)).max(f64::MIN_POSITIVE)
        };
        quantile(z_m.iter().enumerate().map(over_earlier), 0.5) < 1.2
    }

    /// The lens's multiples, for as long as each can be the echo of the one before.
    fn ringing_m(&self) -> impl Iterator<Item = Vec<f64>> {
        let most = self.band.range_m[1] / self.scalp.lens_m[self.picture.columns() / 2];
        let multiples = (1..=(most as usize).min(64)).map(|times| self.multiple_m(times as f64));
        multiples.take_while(|z_m| self.echoes_above(z_m))
    }

    fn is_ringing(&self, face: &Face) -> bool {
        let times = face.typical(|k| (face.z_m[k] - self.scalp.top_m[k]) / self.scalp.lens_m[k]).round();
        // The multiples of a lens under two wavelengths thick leave no room between them.
        let lens_rows = face.typical(|k| self.scalp.lens_m[k]) / self.picture.step_m();
        if !face.is_found() || times < 1.0 || lens_rows < 2.0 * ROWS_PER_WAVELENGTH {
            return false;
        }
        let (z_m, next_m) = (self.multiple_m(times), self.multiple_m(times + 1.0));
        let goes_on = face.over_strength(|k| self.picture.near(k, next_m[k], 2.0)) > 0.25;
        goes_on
            && face.typical(|k| (face.z_m[k] - z_m[k]).abs()) < 2.0 * self.picture.step_m()
            && self.ringing_m().count() >= times as usize
    }

    /// A face's strength, less the gain that its depth gives it.
    pub fn loudness(&self, face: &Face) -> f64 {
        face.typical(|k| f64::from(face.ridge[k].strength) / self.scalp.gain(1.0, self.scalp.spread_at(k, face.z_m[k])))
    }

    /// Whether the speckle far under a face is as dark as bone makes it. It is, unless enough is imaged to tell.
    pub fn casts_shadow(&self, face: &Face) -> bool {
        let under = |k: usize| {
            self.picture.between(k, self.picture.row_at(face.z_m[k]) + 3.0 * ROWS_PER_WAVELENGTH..f64::INFINITY)
        };
        let speckle = face.typical(|k| quantile(under(k).iter().map(|&value| value.into()), 0.25));
        face.typical(|k| under(k).len() as f64) < 4.0 * ROWS_PER_WAVELENGTH || face.strength() >= SHADOW * speckle
    }

    /// The depth of an echo above the range that is so much brighter than a face that it may be the true one.
    pub fn outshone_from(&self, face: &Face) -> Option<f64> {
        let first = |k: usize| self.picture.row_at(self.scalp.top_m[k]) + 1.5 * ROWS_PER_WAVELENGTH;
        let above = |k: usize| self.picture.between(k, first(k)..self.band.first as f64);
        let row = |k: usize| {
            self.picture.whole_rows(first(k)..f64::INFINITY).start as f64
                + above(k).iter().position(|&value| f64::from(value) == brightest(above(k))).unwrap_or(0) as f64
        };
        (RIVAL * face.typical(|k| brightest(above(k))) > face.strength())
            .then(|| self.picture.depth_m(face.typical(row)))
    }
}
