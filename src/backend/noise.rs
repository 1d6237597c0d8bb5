//! The rules by which the noise among bubbles is read. `src/ulm` applies them on the host, and `kernels/noise.cu` on a GPU.

use bytemuck::{Pod, Zeroable};

/// The noise is read from this many frames at most.
pub const SAMPLED_FRAMES: usize = 32;

/// More blank pixels than this in a row lie outside the beam.
pub const LONGEST_GAP: usize = 6;
/// The running median reaches this many pixels to each side.
pub const MEDIAN_REACH: usize = 12;
/// Beyond the end of a line the level is taken to be at least this quantile of the pixels before the end. A narrow tip
/// of the beam would otherwise pass for a ridge.
pub const BEYOND_END: f32 = 0.6;
/// The end of a line in the beam is one part in so many of it, and this many pixels at most.
pub const END_PARTS: usize = 5;
pub const LONGEST_END: usize = 8;
/// Noise can be seen where the relief is this many times the floor. Elsewhere it is hidden, and the relief is the floor.
pub const SEEN_NOISE: f32 = 1.5;

/// A reading's surroundings are the pixels this far from it, each of which counts as so many times the relief at most.
pub const READING_RING: usize = 2;
pub const LOUDEST_AROUND: f32 = 4.5;

/// A peak lasts if the next frame has over this share of it at the same pixel.
pub const LASTING_SHARE: f32 = 0.5;
/// Its height is the logarithm of its magnitude over the relief. Those are counted in so many bins of this width, which begin
/// that far under 0.
pub const HEIGHT_BIN: f64 = 0.025;
pub const HEIGHT_BINS: usize = 800;
pub const HEIGHTS_UNDER: f64 = 1.0;

/// What the magnitudes of a sample of frames are like.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Grading {
    /// The least. It is 0 outside the beam and where noise was zeroed, or the level that noise was clipped to.
    pub blank: f32,
    /// The least over that, under which nothing is known.
    pub floor: f32,
    /// From that to the next: the step of frames that were rounded, and next to nothing in others.
    pub step: f32,
}

/// How a pixel takes the highest level near it: from so many pixels away, and at this share.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Raising {
    pub reach: u32,
    pub share: f32,
}

/// A sample among a back end's images.
pub struct NoiseSample {
    pub images: Vec<usize>,
    pub grading: Grading,
    pub raising: Raising,
}

/// Where a sample is read, and the relief there.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Probed {
    pub frame: u32,
    pub pixel: u32,
    pub level: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Reading {
    pub value: f32,
    /// That of its surroundings, over the relief.
    pub loudness: f32,
    pub is_peak: u32,
}

/// The peaks of each height, as `[hidden, visible][fleeting, lasting]`.
pub type Heights = [[[u32; HEIGHT_BINS]; 2]; 2];

/// What a sample shows against its relief.
pub struct Evidence {
    pub readings: Vec<Reading>,
    pub heights: Box<Heights>,
    /// The magnitudes that show where the noise is hidden, over the relief and in any order.
    pub shown: Vec<f32>,
}

/// What makes the noise's rms and threshold of the relief. A pair is for hidden noise and for visible.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct NoiseFactors {
    /// The frames show no magnitude under this.
    pub floor: f32,
    pub rms: [f32; 2],
    pub threshold: [f32; 2],
    /// What is added to a threshold, and the least one.
    pub lift: f32,
    pub least: f32,
}

impl NoiseFactors {
    pub fn rms_at(&self, level: f32) -> f32 {
        level * self.rms[usize::from(level > self.floor)]
    }

    pub fn threshold_at(&self, level: f32) -> f32 {
        (level * self.threshold[usize::from(level > self.floor)] + self.lift).max(self.least)
    }
}
