//! The speed of sound in a head, from its CT.

mod scale;

pub use scale::{check, is_scanned};

/// The straight line of Marsac et al., Int. J. Hyperthermia 33, 635 (2017).
pub struct Line {
    pub tissue_m_s: f64,
    pub bone_m_s: f64,
    /// The Hounsfield units at which the bone's speed is reached.
    pub bone_units: f64,
    /// All below these is soft tissue.
    pub threshold_units: f64,
}

impl Line {
    pub fn speed_m_s(&self, units: f64) -> f64 {
        let is_bone = units >= self.threshold_units && is_scanned(units);
        let share = if is_bone { (units / self.bone_units).min(1.0) } else { 0.0 };
        self.tissue_m_s + (self.bone_m_s - self.tissue_m_s) * share
    }
}
