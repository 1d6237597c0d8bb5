//! A coarse lattice over the pixels, at whose sites rays are traced for what changes slowly.

use std::array::from_fn;

use crate::limits;
use crate::model::{Plan, Transmits};
use crate::numerics::series::spaced;
use crate::numerics::{between, evenly};

/// Its sites run `[y][x][z]`.
pub struct Sites([Vec<f64>; 3]);

impl Sites {
    /// A `fine` one has about 500 sites, and the other a third of that.
    pub fn over(plan: &Plan, fine: bool) -> Self {
        let counts =
            [[[13, 1, 13], [28, 1, 18]], [[5, 5, 5], [8, 8, 8]]][usize::from(plan.is_volume())][usize::from(fine)];
        let bounds_m = plan.scan.box_m();
        Self(from_fn(|axis| {
            let [low, high] = bounds_m[axis];
            spaced(low, high, counts[axis].min((2.0 * (high - low) / plan.wavelength_m()).ceil() as usize + 1))
                .collect()
        }))
    }

    pub fn places_m(&self) -> Vec<[f64; 3]> {
        let [along_x, along_y, along_z] = &self.0;
        along_y
            .iter()
            .flat_map(|&y| along_x.iter().flat_map(move |&x| along_z.iter().map(move |&z| [x, y, z])))
            .collect()
    }

    /// The sites around a place, each with its share.
    #[inline]
    pub fn around(&self, place_m: [f64; 3]) -> impl Iterator<Item = (usize, f64)> {
        let [along_x, along_y, along_z] = from_fn(|axis| between(&self.0[axis], place_m[axis]));
        let site = move |corner: usize| {
            let [(x, of_x), (y, of_y), (z, of_z)] =
                [along_x[corner & 1], along_y[corner >> 1 & 1], along_z[corner >> 2]];
            ((y * self.0[0].len() + x) * self.0[2].len() + z, of_x * of_y * of_z)
        };
        (0..8).map(site).filter(|own| own.1 > 0.0)
    }
}

/// The delays of each shot, if they are plane or diverging waves. Of very many it gives some.
pub fn waves_s(plan: &Plan) -> Vec<&[f64]> {
    let (Transmits::Delayed(waves), false) = (&plan.transmits, plan.sequence.is_focused) else { return Vec::new() };
    let shots = plan.shots();
    evenly(shots.len().min(limits::ANGLES), shots.len()).map(|shot| &waves[shots[shot][0]][..]).collect()
}
