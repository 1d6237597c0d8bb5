//! Whether a matrix is wide enough for the bone's depth. One that spans few Fresnel zones gets a face's slope wrong, or
//! takes it for 0 if it is searched as a row. One row is never in doubt, though it cannot see a tilt along y.

use crate::model::{Doubt, Plan};
use crate::skull::search::reading::Reading;
use crate::skull::search::scalp::Scalp;

/// The least Fresnel number of an array at the deepest face: its width squared, over that of the first Fresnel zone. At
/// 3 MHz that asks for 3.4 mm, for 5 mm of bone under 7.5 mm of scalp. Misses that no other rule catches have 0.8 or less.
const FRESNEL: f64 = 1.25;

pub struct ArraySize {
    /// The lesser of its two widths.
    width_m: f64,
    bone_speed_m_s: f64,
    center_hz: f64,
}

impl ArraySize {
    /// There is none for one row.
    pub fn of(plan: &Plan, bone_speed_m_s: f64) -> Option<Self> {
        let [across_m, along_m] = plan.array_spans_m().map(|[low, high]| high - low);
        let size = Self { width_m: across_m.min(along_m), bone_speed_m_s, center_hz: plan.sampling.center_hz };
        (along_m >= plan.wavelength_m()).then_some(size)
    }

    pub fn doubt(&self, reading @ Reading { outer, outer_m, .. }: &Reading, scalp: &Scalp) -> Option<Doubt> {
        let thickness_m = reading.second_face().map_or(0.0, |(face, _)| face.depth_m());
        let spread = outer.typical(|k| scalp.spread_at(k, outer_m[k])) + thickness_m * self.bone_speed_m_s;
        let needed_m = (FRESNEL * spread / self.center_hz).sqrt();
        (self.width_m < needed_m).then_some(Doubt::SmallArray { width_m: self.width_m, needed_m })
    }
}
