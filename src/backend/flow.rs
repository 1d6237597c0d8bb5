//! What the back ends need to know of a block of frames and its clutter filter.

use std::ops::Range;

use num_complex::Complex32;

/// The frames that are filtered together. Their images are `count` of the back end's, as a ring.
#[derive(Clone, Copy, Debug)]
pub struct Block {
    pub count: usize,
    /// The ring's first image, and the place in the ring of the block's first frame.
    pub ring: usize,
    pub first: usize,
    /// The image from which the filtered frames lie, in order: in place of the ring if `first` is 0, or after it, to
    /// leave the ring to the next block.
    pub filtered: usize,
    /// How many of its frames were recorded. The images of the others are 0.
    pub recorded: usize,
    /// How many have been given to `start_covariance`.
    pub started: usize,
}

impl Block {
    /// The image that holds one of its frames.
    pub fn image_of(&self, frame: usize) -> usize {
        self.ring + (self.first + frame) % self.count
    }

    /// The same frames, where they lie in order from an image on, and are filtered in place.
    pub fn at(&self, image: usize) -> Self {
        Self { ring: image, first: 0, filtered: image, started: 0, ..*self }
    }
}

/// Pairs of values, whose products are summed for each pixel: the conjugate of its own in each of some images, times that
/// of the pixel so many later in the image so many later.
#[derive(Clone)]
pub struct Pairs {
    pub images: Range<usize>,
    pub lag: usize,
    pub offset: isize,
}

/// A clutter filter: each pixel's part along some orthonormal vectors over the frames is removed, or is all that stays.
#[derive(Default)]
pub struct Projection {
    /// `[vector][frame]`.
    pub vectors: Vec<Complex32>,
    pub keeps: bool,
}

/// A plane of what is estimated from a block.
#[derive(Clone, Copy)]
pub enum Estimate {
    /// The mean squared magnitude after the filter.
    Power,
    /// The angle of the lag-one correlation after the filter.
    Angle,
    /// The mean magnitude before the filter.
    Envelope,
}

impl Estimate {
    pub const COUNT: usize = 3;

    /// Where it lies among them all.
    pub fn plane(self, pixels: usize) -> Range<usize> {
        self as usize * pixels..(self as usize + 1) * pixels
    }
}
