//! The ridges under the lens that could be the bone's outer face.

use std::ops::Range;

use super::band::{Band, ROWS_PER_WAVELENGTH};
use super::fit::Face;
use super::picture::{Picture, brightest};
use super::ridge::Shares;
use super::scalp::Scalp;
use crate::numerics::quantile;

/// A ridge's echo reaches this many rows to each side of it.
pub const RIDGE_ROWS: f64 = 4.0;
/// A ridge with this share of the brightest one's strength is its rival. A fascia has about 0.2 of a bone's.
pub const RIVAL: f64 = 0.3;
const MOST_RIDGES: usize = 3;

pub struct Outer<'a> {
    pub band: &'a Band,
    pub scalp: &'a Scalp,
    pub picture: Picture<'a>,
}

impl Outer<'_> {
    /// The `best` ridge away from the depths that are `taken`, and then its rivals.
    pub fn with_rivals(&self, best: Face, mut taken: Vec<Vec<f64>>) -> Vec<Face> {
        let least = RIVAL * best.strength();
        let mut ridges = vec![best];
        while let Some(last) = ridges.last().filter(|last| last.is_found() && ridges.len() < MOST_RIDGES) {
            taken.push(last.z_m.clone());
            let rival = self.band.has_peaks(&self.picture, least, self.away_from(&taken)).then(|| self.ridge(&taken));
            let Some(rival) = rival.filter(|rival| rival.is_found() && rival.strength() >= least) else { break };
            ridges.push(rival);
        }
        ridges
    }

    fn away_from(&self, taken: &[Vec<f64>]) -> impl Shares {
        |column: usize, shares: &mut [f32]| {
            taken.iter().for_each(|z_m| shares[self.picture.rows_near(z_m[column], RIDGE_ROWS)].fill(0.0))
        }
    }

    /// The brightest ridge, found or not, away from some depths in each column.
    pub fn ridge(&self, taken: &[Vec<f64>]) -> Face {
        let deepest_m = vec![f64::INFINITY; self.picture.columns()];
        self.band.face(&self.picture, &deepest_m, &self.scalp.spread, false, self.away_from(taken))
    }

    /// Where an echo shows that has crossed the lens and come back this many more times.
    pub fn multiple_m(&self, times: f64) -> Vec<f64> {
        self.scalp.top_m.iter().zip(&self.scalp.lens_m).map(|(top, lens)| top + times * lens).collect()
    }

    /// What shows at these depths, over what came one trip through the lens earlier, less the gain of its depth.
    pub fn over_earlier(&self, z_m: &[f64]) -> f64 {
        let over_earlier = |(column, &z_m): (usize, &f64)| {
            let earlier_m = z_m - self.scalp.lens_m[column];
            let gain = self.scalp.gain(self.scalp.spread_at(column, earlier_m), self.scalp.spread_at(column, z_m));
            self.picture.near(column, z_m, 2.0)
                / (gain * self.picture.near(column, earlier_m, 2.0)).max(f64::MIN_POSITIVE)
        };
        quantile(z_m.iter().enumerate().map(over_earlier), 0.5)
    }

    /// A face's strength, less the gain that its depth gives it.
    pub fn loudness(&self, face: &Face) -> f64 {
        face.typical(|k| f64::from(face.ridge[k].strength) / self.scalp.gain(1.0, self.scalp.spread_at(k, face.z_m[k])))
    }

    /// The level of the speckle far under a face, and the rows that it was taken from.
    pub fn speckle_under(&self, face: &Face) -> (f64, f64) {
        let under = |k: usize| {
            self.picture.between(k, self.picture.row_at(face.z_m[k]) + 3.0 * ROWS_PER_WAVELENGTH..f64::INFINITY)
        };
        let speckle = face.typical(|k| quantile(under(k).iter().map(|&value| value.into()), 0.25));
        (speckle, face.typical(|k| under(k).len() as f64))
    }

    /// The rows of a column between the lens's own echo and the range that is searched.
    fn rows_above_range(&self, column: usize) -> Range<f64> {
        self.picture.row_at(self.scalp.top_m[column]) + 1.5 * ROWS_PER_WAVELENGTH..self.band.first as f64
    }

    /// The brightest echo in those rows, over the columns where a face was seen.
    pub fn strength_above_range(&self, face: &Face) -> f64 {
        face.typical(|k| brightest(self.picture.between(k, self.rows_above_range(k))))
    }

    /// That echo's depth.
    pub fn depth_above_range_m(&self, face: &Face) -> f64 {
        let row = |k: usize| {
            let rows = self.rows_above_range(k);
            let (first, above) =
                (self.picture.whole_rows(rows.start..f64::INFINITY).start, self.picture.between(k, rows));
            first as f64 + above.iter().position(|&value| f64::from(value) == brightest(above)).unwrap_or(0) as f64
        };
        self.picture.depth_m(face.typical(row))
    }
}
