//! The inner face under one outer face, and the measures by which it is judged.

use super::band::Band;
use super::fit::Face;
use super::outer::{Outer, RIDGE_ROWS};
use super::picture::{Picture, brightest, greater};
use super::ridge::Shares;
use crate::model::Bone;

/// The share of its brightness that a peak keeps where a reverberation is due.
const DECOY_GAIN: f32 = 0.15;
/// In porous bone it keeps this share at least, since the scalp's mirror image is as scattered as the face is.
const LEAST_KEPT: f32 = 0.5;
/// Half the thickness of the skin's reverberation, in rows.
const DECOY_ROWS: f64 = 3.5;
/// That reverberation stays under this share of the outer echo.
pub const OVER_DECOY: f64 = 0.07;

pub struct Inner<'a> {
    pub band: &'a Band,
    /// Its depths count from the outer face.
    pub picture: Picture<'a>,
    pub above: &'a Outer<'a>,
    pub outer: &'a Face,
    pub outer_m: &'a [f64],
    pub bone: &'a Bone,
}

impl Inner<'_> {
    /// The depth of skin that takes as long to cross as some bone.
    fn in_skin_m(&self, thickness_m: f64) -> f64 {
        thickness_m * self.above.scalp.speed_m_s / self.band.speed_m_s
    }

    /// The outer echo rings once more between the bone and the top of the skin, often louder than a thick bone's inner
    /// echo. It shows as deep in the bone as the skin is thick in time.
    fn decoy_m(&self, column: usize) -> f64 {
        (self.outer_m[column] - self.above.scalp.top_m[column]) / self.in_skin_m(1.0)
    }

    /// Every layer of the scalp rings against the bone too, and so shows mirrored in the outer face, nearly as bright.
    /// Both pictures have as many rows to a period. This gives each row that has a mirror image, with that image.
    fn mirror(&self, column: usize) -> impl Iterator<Item = (usize, f32)> {
        let (above, face_row) = (self.above.picture.column(column), self.above.picture.row_at(self.outer_m[column]));
        let last = ((face_row - 2.5 * RIDGE_ROWS) as usize).min(above.len());
        let first_row = (self.picture.row_at(0.0) + face_row + 2.5) as usize;
        // A curved face moves the image by a row or so.
        let near = above[..last].windows(3).rev().map(|near| greater(greater(near[0], near[1]), near[2]));
        (first_row.saturating_sub(last)..self.picture.rows()).zip(near)
    }

    /// What no reverberation accounts for in each peak, away from a face that is `taken`.
    fn own_shares(&self, taken: Option<&Face>) -> impl Shares {
        move |index: usize, shares: &mut [f32]| {
            let (column, decoy) = (self.picture.column(index), self.picture.rows_near(self.decoy_m(index), DECOY_ROWS));
            for (row, image) in self.mirror(index).filter(|(row, _)| !decoy.contains(row)) {
                shares[row] *= greater(1.0 - image / column[row], DECOY_GAIN);
            }
            shares[decoy].iter_mut().for_each(|share| *share *= DECOY_GAIN);
            // A face's echo also goes back and forth in the bone.
            for thickness_m in taken.iter().flat_map(|face| [face.z_m[index], 2.0 * face.z_m[index]]) {
                shares[self.picture.rows_near(thickness_m, RIDGE_ROWS)].fill(0.0);
            }
        }
    }

    /// The usual share of a face's echo that the scalp's mirror image could be.
    pub fn mirrored(&self, face: &Face) -> f64 {
        let image = |k: usize| self.mirror(k).find(|&(row, _)| row == (face.ridge[k].row + 0.5) as usize);
        face.over_strength(|k| image(k).map_or(0.0, |(_, image)| image.into()))
    }

    /// Whether a face lies where the skin's reverberation is due.
    pub fn is_on_decoy(&self, face: &Face) -> bool {
        face.typical(|k| (face.z_m[k] - self.decoy_m(k)).abs()) < DECOY_ROWS * self.picture.step_m()
    }

    fn ridge(&self, taken: Option<&Face>) -> Face {
        let deepest_m: Vec<f64> = self.outer_m.iter().map(|outer| self.bone.deepest_m - outer).collect();
        let spread: Vec<f64> = (0..).zip(self.outer_m).map(|(k, &z_m)| self.above.scalp.spread_at(k, z_m)).collect();
        self.band.face(&self.picture, &deepest_m, &spread, true, self.own_shares(taken))
    }

    /// The best ridge, found or not.
    pub fn find(&self) -> Face {
        let mut face = self.ridge(None);
        if self.is_on_decoy(&face) {
            face.require(self.level(&face) / OVER_DECOY);
        }
        face
    }

    /// A face's echo over the outer one's.
    pub fn level(&self, face: &Face) -> f64 {
        face.strength() / self.outer.strength()
    }

    /// The standard deviation of the outer echo's envelope, in rows.
    pub fn pulse_rows(&self) -> f64 {
        self.outer.typical(|k| self.outer.ridge[k].variance.into()).sqrt()
    }

    /// The picture with no outer echo, and the same with only what no reverberation accounts for.
    pub fn scattering(&self) -> (Vec<f32>, Vec<f32>) {
        let (first, rows, shares) = (self.band.first, self.picture.rows(), self.own_shares(None));
        let (mut all, mut own) = (Vec::new(), Vec::new());
        for index in 0..self.picture.columns() {
            let (column, mut kept) = (self.picture.column(index), vec![1.0; rows]);
            shares(index, &mut kept);
            all.extend((0..rows).map(|row| if row < first { column[row].min(column[first]) } else { column[row] }));
            own.extend(all[index * rows..].iter().zip(kept).map(|(value, kept)| value * kept.max(LEAST_KEPT)));
        }
        (all, own)
    }

    /// The share of the lit columns in which something in the bone has this `share` of the brighter face's echo, and is
    /// neither face.
    pub fn scattering_share(&self, face: &Face, share: f64) -> f64 {
        /// An echo has faded to 2% at this many of its standard deviations.
        const FADED: f64 = 2.8;
        /// Where the inner face is unseen, pores are looked for in this many rows.
        const PORE_ROWS: f64 = 12.0;
        let (clear, least) = (FADED * self.pulse_rows(), share * self.outer.strength().max(face.strength()));
        let top = self.picture.row_at(0.0) + clear;
        let bottom =
            |k: usize| if face.weights[k] > 0.0 { self.picture.row_at(face.z_m[k]) - clear } else { top + PORE_ROWS };
        let scatters = |&k: &usize| brightest(self.picture.between(k, top..bottom(k))) > least;
        self.outer.seen().filter(scatters).count() as f64 / self.outer.seen().count() as f64
    }

    /// How much better an echo focuses through bone than through skin, over what a face in the bone gains by its depth
    /// alone. The echo of such a face gives 1 from one angle and up to 2 from many. One that stayed in the scalp gives less.
    pub fn focusing(&self, face: &Face) -> f64 {
        let Outer { picture, scalp, .. } = self.above;
        face.typical(|k| {
            let (spread, in_skin_m) = (scalp.spread_at(k, self.outer_m[k]), self.in_skin_m(face.z_m[k]));
            let gain = scalp.gain(spread + in_skin_m * scalp.speed_m_s, spread + face.z_m[k] * self.band.speed_m_s);
            f64::from(face.ridge[k].strength) / (gain * picture.near(k, self.outer_m[k] + in_skin_m, 2.0))
        })
    }

    /// The brightest echo between the two faces, in or out of the range, over the inner one's.
    pub fn brightest_above(&self, face: &Face) -> f64 {
        let first = self.picture.row_at(0.0) + 2.0 * RIDGE_ROWS;
        face.over_strength(|k| brightest(self.picture.between(k, first..f64::from(face.ridge[k].row) - RIDGE_ROWS)))
    }

    /// The best ridge away from a face, if enough columns have a peak of the `least` strength to make one.
    pub fn next_ridge(&self, face: &Face, least: f64) -> Option<Face> {
        self.band.has_peaks(&self.picture, least, self.own_shares(Some(face))).then(|| self.ridge(Some(face)))
    }
}
