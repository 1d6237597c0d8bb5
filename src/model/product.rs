//! What is made of the delayed traces.

use super::unit::Unit;
use crate::error::{Result, fail};
use crate::limits;

/// What a call returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Product {
    /// The magnitude of each frame.
    Envelope,
    /// Each frame's complex values.
    Complex,
    /// The receivers' coherence factor, from 0 to 1.
    Coherence,
    /// The mean power of each block of frames, after the clutter filter.
    Power,
    /// The mean velocity in each block, in m/s away from the probe.
    Velocity,
    /// The same along x and z, or in a volume along x, y and z.
    Vector,
    /// Each frame's complex values after the clutter filter.
    Filtered,
    /// The power, and in the report the microbubbles of each filtered frame.
    Bubbles,
    /// The one-way seconds from each element to each pixel.
    Times,
}

impl Product {
    /// Whether it has a clutter filter.
    pub(crate) fn is_flow(self) -> bool {
        self.is_of_blocks() || self == Self::Filtered
    }

    /// Whether it has an image for each block, and not for each frame.
    pub(crate) fn is_of_blocks(self) -> bool {
        matches!(self, Self::Power | Self::Velocity | Self::Vector | Self::Bubbles)
    }

    /// Whether it filters every frame, even those after the last whole block.
    pub(crate) fn takes_every_frame(self) -> bool {
        matches!(self, Self::Filtered | Self::Bubbles)
    }

    pub(crate) fn is_velocity(self) -> bool {
        matches!(self, Self::Velocity | Self::Vector)
    }
}

/// The class that an envelope is returned in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EnvelopeClass {
    /// int32 for int32 data, and single for any other.
    LikeData,
    Single,
    Int32,
}

/// What is left unsummed, so that each frame has an image for each of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Keep {
    /// A frame is one image.
    Nothing,
    /// The transmits.
    Transmits,
    /// The receivers.
    Receivers,
}

/// How a pixel's values `s`, one for each of the `N` receivers that have weight there, become one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Beamformer {
    /// `sum(s)`.
    DelayAndSum,
    /// `sum(s)` times the coherence factor, `|sum(s)|^2 / (N sum(|s|^2))`.
    CoherenceFactor,
    /// `q |q| / N`, with `q = sum(s / sqrt(|s|))`.
    DelayMultiplyAndSum,
    /// Capon's, times `N`.
    MinimumVariance {
        /// The subarrays' length, as a share of `N`.
        subarray: f64,
        /// What is added to the covariance's diagonal, as a share of its mean eigenvalue.
        loading: f64,
    },
}

impl Beamformer {
    /// For an array of so many `elements` along a line.
    pub(crate) fn check(self, elements: usize) -> Result<()> {
        const SHARE: Unit =
            Unit { least: 1e-4, most: 1.0, name: "of the receivers", mend: "Give a share, not a count or per cent." };
        // With less loading than this, a GPU's single precision would decide the result.
        const LOADING: Unit =
            Unit { least: 1e-4, most: 1e6, name: "times the mean eigenvalue", mend: "Give a share, such as 0.01." };
        let Self::MinimumVariance { subarray, loading } = self else { return Ok(()) };
        let length = (SHARE.check("subarray_length", subarray)? * elements as f64).round() as usize;
        LOADING.check("diagonal_loading", loading)?;
        limits::check("elements in a subarray of 'mv'", length, limits::SUBARRAY, "Lower `subarray_length`.")
    }
}

impl Keep {
    /// Refuses to keep what the product or the beamformer must sum.
    pub(crate) fn check(self, product: Product, beamformer: Beamformer) -> Result<()> {
        let (rival, mend) = match (self, product) {
            (Self::Nothing, _) | (_, Product::Times) => return Ok(()),
            _ if product.is_flow() => ("Doppler in `output_type` takes one image of each frame", "ask for 'complex'"),
            (Self::Receivers, Product::Coherence) => {
                ("`output_type` 'coherence' sums the receivers", "ask for 'complex'")
            }
            (Self::Receivers, _) if beamformer != Beamformer::DelayAndSum => {
                ("`beamformer` makes one value of the receivers", "use 'das'")
            }
            _ => return Ok(()),
        };
        let kept = if self == Self::Transmits { "transmits" } else { "receivers" };
        fail!(Value, "`keep` is '{kept}', but {rival}; expected one of the two. Remove `keep`, or {mend}.")
    }
}

/// Whether frames are moved to where the head lay in the reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MotionCorrection {
    /// Those of flow are, unless it is the tissue's own velocity that is asked for.
    Auto,
    /// They are, by one shift and turn of the brain, and one of the skull.
    Rigid,
    /// They stay in the probe's axes.
    None,
}
