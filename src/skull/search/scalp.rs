//! What lies above the bone in each of the search's columns, and what that does to an image.

use crate::model::{Plan, Transmits};
use crate::skull::grid::SearchGrid;

pub struct Scalp {
    /// The depth of the skin's top.
    pub top_m: Vec<f64>,
    /// The lens's thickness, as the depth of skin that takes as long to cross.
    pub lens_m: Vec<f64>,
    /// The sum of thickness times speed down to z = 0, as if the skin went up that far.
    pub spread: Vec<f64>,
    pub speed_m_s: f64,
    /// A flat face's echo grows as the spread above it to this power: each way that is focused gives a half in each
    /// direction of the array.
    gain_power: f64,
}

impl Scalp {
    pub fn of(plan: &Plan, grid: &SearchGrid) -> Self {
        let x_m: Vec<f64> = grid.places_m().map(|[x_m, _]| x_m).collect();
        let ways = if matches!(plan.transmits, Transmits::Single(_)) || plan.sequence.is_focused { 2.0 } else { 1.0 };
        let (medium, flat_m) = (&plan.medium, plan.probe.face_m());
        let speed_m_s = medium.water_speed_m_s;
        let lens_speed_m_s = medium.lens.as_ref().map_or(speed_m_s, |lens| lens.speed_m_s);
        let top_m: Vec<f64> = x_m.iter().map(|&x| medium.skin_m(flat_m, x)).collect();
        let thickness_m = || x_m.iter().zip(&top_m).map(|(&x, top)| top - medium.face_m(flat_m, x)[0]);
        Self {
            lens_m: thickness_m().map(|lens| lens * speed_m_s / lens_speed_m_s).collect(),
            spread: thickness_m().zip(&top_m).map(|(lens, top)| lens * lens_speed_m_s - top * speed_m_s).collect(),
            gain_power: if grid.is_area() { ways } else { ways / 2.0 },
            top_m,
            speed_m_s,
        }
    }

    /// The sum of thickness times speed down to a depth in the skin.
    pub fn spread_at(&self, column: usize, z_m: f64) -> f64 {
        self.spread[column] + z_m * self.speed_m_s
    }

    /// How much brighter one echo shows under the spread `to` than under the spread `from`.
    pub fn gain(&self, from: f64, to: f64) -> f64 {
        (to / from).powf(self.gain_power)
    }
}
