//! The checks of a search that has found bone, with what they have worked out from its plan beforehand.

use super::array_size::ArraySize;
use super::lighting::Lighting;
use super::lobes::Lobes;
use super::rim::Rim;
use super::shape;
use crate::model::{Bone, Doubt, Plan, Skull};
use crate::skull::grid::SearchGrid;
use crate::skull::search::outer::Outer;
use crate::skull::search::reading::Reading;

pub struct Checks {
    lighting: Lighting,
    lobes: Lobes,
    size: Option<ArraySize>,
    rim: Option<Rim>,
    center_hz: f64,
}

impl Checks {
    pub fn of(plan: &Plan, grid: &SearchGrid, bone: &Bone) -> Self {
        Self {
            lighting: Lighting::of(plan, grid, bone.model),
            lobes: Lobes::of(plan, grid),
            size: ArraySize::of(plan, bone.speed_m_s),
            rim: Rim::of(plan, grid, bone.speed_m_s),
            center_hz: plan.sampling.center_hz,
        }
    }

    /// A grating lobe is told even with no bone found, since it may be what hides it.
    pub fn lobes(&self, outer_m: &[f64]) -> Option<Doubt> {
        self.lobes.doubt(outer_m)
    }

    /// What speaks against a reading that has been recorded in `skull`, in the order in which the user is told. `rival`
    /// is the doubt of its outer face.
    pub fn of_found(
        &self,
        above: &Outer,
        reading: &Reading,
        rival: Option<Doubt>,
        skull: &Skull,
    ) -> [Option<Doubt>; 7] {
        let (grid, scalp) = (&above.band.grid, above.scalp);
        let too_small = self.size.as_ref().and_then(|size| size.doubt(reading, scalp));
        [
            self.lobes(&reading.outer_m),
            rival,
            reading.doubt,
            self.lighting.doubt(skull, reading.is_estimate),
            shape::misfit(reading, scalp.speed_m_s, self.center_hz),
            too_small.or_else(|| self.rim.as_ref()?.doubt(skull, grid, scalp)),
            shape::swerve(reading, grid),
        ]
    }
}
