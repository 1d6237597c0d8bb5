//! The law of the noise's magnitude: a Rayleigh magnitude raised to some power, which is Weibull's distribution.
//!
//! The power is 1 after delay and sum, about 1.3 after 'mv', 2 after 'dmas' or in squared frames, and 3 after 'cf'.

/// Noise passes the threshold at one pixel in a million. A volume has a hundred times the voxels, so there it is one in
/// a hundred million. These are the rarities of the two.
pub const RARITY: [f64; 2] = [13.82, 18.42];

/// The rms and the threshold, as multiples of the relief.
#[derive(Clone, Copy)]
pub struct Factors {
    pub rms: f64,
    pub threshold: f64,
}

/// A point of the distribution.
#[derive(Clone, Copy)]
pub struct Quantile {
    /// The natural logarithm of a magnitude over the relief.
    pub height: f64,
    /// That of the number of pixels for each one that noise lifts so high.
    pub rarity: f64,
}

impl Quantile {
    /// The magnitude over the relief that `share` of the pixels pass.
    pub fn passed_by(share: f64, over_relief: f32) -> Self {
        Self { height: over_relief.ln().into(), rarity: -share.ln() }
    }

    /// The height at another rarity.
    pub fn carried(self, power: f64, rarity: f64) -> f64 {
        self.height + power / 2.0 * (rarity / self.rarity).ln()
    }

    /// The power that leads to another point.
    pub fn power_to(self, other: Self) -> f64 {
        2.0 * (other.height - self.height) / (other.rarity / self.rarity).ln()
    }
}
