//! What refinement asks of a back end: how alike the receivers are in the brain, gathered where their rays cross the
//! face. `kernels/screen.cu` has the twins of these constants and types.

use bytemuck::{Pod, Zeroable};
use num_complex::Complex64;

use crate::numerics::quantile;

/// No pixel counts for more than this many of the usual ones at its depth. A bright point's echo spills into the pixels
/// beside it, and would turn their rays towards itself.
pub const BRIGHTEST: f64 = 4.0;

/// The face on which a delay is measured, and the receivers whose rays cross it.
#[derive(Clone, Debug)]
pub struct Screen {
    /// Along x and along y.
    pub knots: [usize; 2],
    /// Those of the brain's view, which run fastest.
    pub rows: usize,
    /// Along a line each receiver has its own bin. Over an area the bins are a grid about as fine as the array.
    pub bins: [usize; 2],
    /// In the order of the bins, whose columns run fastest.
    pub binned: Vec<Binned>,
}

/// A receiver, with the column and the row of its bin.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Binned {
    pub receiver: u32,
    pub bin: [u32; 2],
}

/// A delay that grows along one axis, from 0 at the first knot. What it adds to a time says where that ray crosses.
#[derive(Clone, Copy, Debug)]
pub struct Ramp {
    pub axis: usize,
    pub seconds_per_knot: f32,
}

/// What the receivers had in common.
pub struct Correlations {
    /// At each knot: the receivers' values times the conjugates of their neighbours', over the rays that cross there.
    pub products: Vec<Complex64>,
    /// At each pixel: the sum of the receivers' energies.
    pub energies: Vec<f64>,
    /// At each pixel: the energy of the receivers' sum.
    pub coherent: Vec<f64>,
}

impl Screen {
    pub fn knot_count(&self) -> usize {
        self.knots[0] * self.knots[1]
    }

    /// The axes along which there is more than one knot.
    pub fn axes(&self) -> usize {
        if self.knots[1] > 1 { 2 } else { 1 }
    }

    /// A share of the array, in bins along each axis.
    pub fn reach(&self, share: f64) -> [usize; 2] {
        self.bins.map(|bins| (bins as f64 * share).ceil() as usize)
    }

    /// What each pixel counts for, from their energies. It is 0 where that pixel or most of its row is silent.
    pub fn weights(&self, energies: &[f64]) -> Vec<f64> {
        let usual = |row: usize| quantile(energies[row..].iter().step_by(self.rows).copied(), 0.5);
        let weight = |(&energy, &usual): (&f64, &f64)| {
            if usual > 0.0 && energy > 0.0 { 1.0 / usual.max(energy / BRIGHTEST) } else { 0.0 }
        };
        energies.iter().zip(Vec::from_iter((0..self.rows).map(usual)).iter().cycle()).map(weight).collect()
    }
}
