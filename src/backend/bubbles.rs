//! The rules by which a bubble is told from side lobes and fitted. `src/ulm` applies them on the host, and
//! `kernels/bubbles.cu` on a GPU.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::noise::NoiseFactors;

/// A side lobe is at most this share of its bubble over its distance in widths. A plain aperture's is 0.26.
pub const SIDE_LOBE: f32 = 0.4;
/// And this share anywhere in the frame.
pub const FAR_LOBE: f32 = 0.02;
/// Beside a stronger bubble, this share of the threshold must lie between a peak and what could be a side lobe.
pub const LOBE_MARGIN: f32 = 0.7;

/// In a plane the fit reaches the first pixel under this share of the peak, in each direction.
pub const BOX_FLANK: f32 = 0.6;
/// And this many pixels at most.
pub const BOX_REACH: usize = 24;

/// In a volume a lobe ends at the first voxels under this share of its top.
pub const LOBE_FLANK: f32 = 0.4;
/// Or under this many times the noise's rms. Noise passes that too seldom to join up across the volume.
pub const LOBE_FLOOR: f32 = 1.7;
/// It also ends before a rise of this many times the rms, which is another bubble's.
pub const LOBE_RISE: f32 = 3.0;
/// It stops growing once it has this many voxels.
pub const LARGEST_LOBE: usize = 1 << 15;

/// In a fit, a fainter pixel counts as this share of the peak.
pub const FAINTEST: f32 = 1e-3;
/// A pixel that is under the frames' floor counts as this share of the floor, and its weight as this share of the usual.
pub const HIDDEN_SHARE: f32 = 0.6;
pub const HIDDEN_WEIGHT: f32 = 0.3;
/// In a volume the fit is then improved this many times.
pub const FIT_PASSES: usize = 4;
/// Noise lifts a magnitude much as this share of its rms would, if added in quadrature.
pub const NOISE_LIFT: f32 = 0.75;
/// A Gaussian's squared width at half its height, over its variance.
pub const WIDTH_SQUARED: f32 = 5.5451775;

/// The array that an image is searched as, whose neighbours are neighbours in space.
#[derive(Clone, Copy)]
pub struct Arranged<'a> {
    /// Rows, columns and slices. A plane has one slice.
    pub shape: [usize; 3],
    /// Each one's pixel in the image, if that has another order.
    pub order: Option<&'a [usize]>,
}

/// Some images of magnitudes, with what makes their noise of its relief.
pub struct Haystack {
    pub images: Range<usize>,
    pub factors: NoiseFactors,
}

/// A bubble in an array, along whose axes it is measured. A plane's has nothing along the third.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Gaussian {
    pub place: [f32; 3],
    pub amplitude: f32,
    /// Its logarithm's second derivatives, negated: the diagonal, and then the rest. A plane's has the diagonal alone.
    pub bend: [f32; 6],
}
