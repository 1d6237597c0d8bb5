//! How well the brain's echoes agree between receivers, which is how well they are in focus.

use std::f64::consts::LN_2;

use crate::backend::{Correlations, Screen};
use crate::numerics::quantile;

/// How much of the receivers' energy adds up. That is 1 for noise, at most the number of receivers, and 0 for silence.
pub struct Coherence {
    pub mean: f64,
    /// From the median pixel. A few points and their side lobes give next to nothing.
    pub of_speckle: f64,
}

impl Coherence {
    pub fn of(screen: &Screen, Correlations { energies, coherent, .. }: &Correlations) -> Self {
        let weights = screen.weights(energies);
        let weighted = || (0..weights.len()).filter(|&pixel| weights[pixel] > 0.0);
        let total = |parts: &[f64]| weighted().map(|pixel| weights[pixel] * parts[pixel]).sum::<f64>();
        Self {
            mean: total(coherent) / total(energies).max(f64::MIN_POSITIVE),
            of_speckle: quantile(weighted().map(|pixel| coherent[pixel] / energies[pixel]), 0.5) / LN_2,
        }
    }
}
