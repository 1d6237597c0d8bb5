//! What is made of the delayed traces.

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
    /// Each frame's complex values after the clutter filter.
    Filtered,
    /// The one-way seconds from each element to each pixel.
    Times,
}

impl Product {
    /// Whether it has a clutter filter.
    pub(crate) fn is_flow(self) -> bool {
        matches!(self, Self::Power | Self::Velocity | Self::Filtered)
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
