//! The head's posture, and what that is measured against.

use num_complex::Complex32;

use super::plan::Plan;
use super::pose::Pose;
use super::product::{MotionCorrection, Product};
use super::skull::Skull;
use super::unit::Unit;
use crate::error::{Result, fail};
use crate::numerics::mean;
use crate::numerics::vector::distance;

/// Where the skull lies, and where the brain does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Posture {
    pub skull: Pose,
    pub brain: Pose,
}

impl Posture {
    pub fn rigid(pose: Pose) -> Self {
        Self { skull: pose, brain: pose }
    }

    /// How alike echoes of an rms `wavenumber` are in two postures, from 0 to 1, if they come from around some places.
    pub fn likeness(&self, other: &Self, places_m: &[[f64; 3]], wavenumber: f64) -> f64 {
        let apart = |&at: &[f64; 3]| {
            distance(self.skull.moves(at), other.skull.moves(at)).powi(2)
                + distance(self.brain.moves(at), other.brain.moves(at)).powi(2)
        };
        (-mean(places_m.iter().map(apart)) * wavenumber.powi(2) / 2.0).exp()
    }
}

/// A head as it lay in one frame: the echoes of a few patches of its brain and of its skull's outer face.
#[derive(Clone, Debug, PartialEq)]
pub struct MotionReference {
    /// The middle of each patch, the brain's first.
    pub(crate) places_m: Vec<[f64; 3]>,
    /// From one point of a patch to the next, along x, y and z.
    pub(crate) steps_m: [f64; 3],
    /// `[patch][y][x][z]`.
    pub(crate) echoes: Vec<Complex32>,
    /// What the brain's were imaged through.
    pub(crate) skull: Option<Skull>,
}

impl MotionReference {
    /// Refuses one that a plan cannot measure against.
    pub(crate) fn check(&self, plan: &Plan) -> Result<()> {
        const STEP: Unit = Unit { least: 1e-7, most: 0.1, ..Unit::POSITION };
        let Some(layout) = plan.patch_layout() else { return Ok(()) };
        let (patches, surfaces) =
            (layout.counts().iter().sum::<usize>(), plan.medium.bone.as_ref().map(|bone| bone.surfaces));
        let fits_skull = self.skull.as_ref().map(|skull| (skull.z_m.len(), !skull.y_m.is_empty()))
            == surfaces.map(|own| (own, plan.is_volume()));
        if self.places_m.len() != patches || self.echoes.len() != patches * layout.points() || !fits_skull {
            fail!(
                Value,
                "`motion_reference` comes from another kind of probe or medium; expected the `info.motion_reference` of a call like this one. Remove it, and take a new one."
            );
        }
        Unit::POSITION.check_all("motion_reference.places", self.places_m.iter().flatten().copied())?;
        STEP.check_all("motion_reference.steps", self.steps_m.into_iter())?;
        Unit::FINITE
            .check_all("motion_reference.echoes", self.echoes.iter().map(|own| f64::from(own.re) + f64::from(own.im)))
    }
}

/// How many patches a plan's motion is measured in, and their size.
#[derive(Clone, Copy)]
pub struct PatchLayout {
    /// The points of one, along x, y and z.
    pub shape: [usize; 3],
    /// The patches in the brain, and those on the skull.
    pub in_brain: [usize; 3],
    pub on_skull: [usize; 3],
}

impl PatchLayout {
    pub fn points(&self) -> usize {
        self.shape.iter().product()
    }

    /// Of the patches in the brain, and of those on the skull.
    pub fn counts(&self) -> [usize; 2] {
        [self.in_brain, self.on_skull].map(|counts| counts.iter().product())
    }
}

impl Plan {
    /// None if no call measures motion.
    pub(crate) fn patch_layout(&self) -> Option<PatchLayout> {
        let is_wanted = match self.motion {
            MotionCorrection::Auto => self.product.is_flow(),
            MotionCorrection::Rigid => self.product != Product::Times,
            MotionCorrection::None => false,
        };
        let skulls = usize::from(self.medium.bone.is_some());
        is_wanted.then(|| match self.is_matrix() {
            true => PatchLayout { shape: [8, 8, 12], in_brain: [2, 2, 2], on_skull: [2, 2, skulls] },
            false => PatchLayout { shape: [16, 1, 16], in_brain: [3, 1, 3], on_skull: [3, 1, skulls] },
        })
    }
}
