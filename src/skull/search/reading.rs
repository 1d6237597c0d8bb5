//! One way to read a frame: a ridge as the outer face, and what then lies under it.

use super::fit::Face;
use crate::model::{Doubt, Skull};

/// The share of its own echo that a ridge's second face must have, to overrule a brighter ridge.
const CLEAR: f64 = 0.15;

/// Two thicknesses that differ by less than this share are one plate's. A thin plate's echoes pull each other by a fifth.
const ALIKE: f64 = 0.3;

pub struct Reading<'a> {
    pub outer: &'a Face,
    pub outer_m: Vec<f64>,
    /// With its depths, which it has even if it was not found.
    pub inner: Option<(Face, Vec<f64>)>,
    /// What speaks against the inner face.
    pub doubt: Option<Doubt>,
    /// Whether no ridge showed that face as a whole.
    pub is_estimate: bool,
    /// The depths of others that could be it.
    pub rivals_m: Vec<Vec<f64>>,
    /// The echo of the best ridge under the outer face, over that face's own.
    pub level_under: f64,
}

impl Reading<'_> {
    /// The inner face and its depths, if it was found.
    pub fn second_face(&self) -> Option<&(Face, Vec<f64>)> {
        self.inner.as_ref().filter(|(face, _)| face.is_found())
    }

    pub fn has_second_face(&self) -> bool {
        self.second_face().is_some()
    }

    /// Whether it is good enough to overrule a brighter ridge.
    pub fn is_clear(&self) -> bool {
        self.doubt.is_none() && self.has_second_face() && self.level_under > CLEAR
    }

    /// Whether a `deeper` reading is this one's inner face, over the echo that has crossed this plate twice. A thin plate's is
    /// loud enough to pass for a face.
    pub fn rings_as(&self, deeper: &Self) -> bool {
        let (Some((own, _)), Some((other, _))) = (self.second_face(), deeper.second_face()) else { return false };
        let is_within = deeper.outer.depth_m() - self.outer.depth_m() < own.depth_m();
        self.doubt.is_none() && is_within && (other.depth_m() / own.depth_m() - 1.0).abs() < ALIKE
    }

    /// Writes what was found into a skull that has nothing yet.
    pub fn record(&self, skull: &mut Skull) {
        let Self { outer, outer_m, inner, .. } = self;
        let inner = inner.as_ref().map(|(face, z_m)| (face, z_m));
        for (surface, (face, z_m)) in [(*outer, outer_m)].into_iter().chain(inner).enumerate() {
            skull.confidence[surface] = face.confidence;
            skull.z_m[surface].clone_from(z_m);
            face.seen().filter(|_| face.is_found()).for_each(|column| skull.measured[surface][column] = true);
        }
    }
}
