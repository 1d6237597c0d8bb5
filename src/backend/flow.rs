//! What the back ends need to know of a block of frames and its clutter filter.

use std::ops::Range;

use num_complex::Complex32;

/// The frames that are filtered together. Their images are the back end's first `count`, as a ring.
#[derive(Clone, Copy, Debug)]
pub struct Block {
    pub count: usize,
    /// The image that holds its first frame.
    pub first: usize,
    /// The image from which the filtered frames lie, in order: 0 in place of the ring if `first` is 0 too, or `count`
    /// to leave the ring to the next block.
    pub filtered: usize,
    /// How many of its frames were recorded. The images of the others are 0.
    pub recorded: usize,
    /// How many have been given to `start_covariance`.
    pub started: usize,
}

impl Block {
    /// The image that holds one of its frames.
    pub fn image_of(&self, frame: usize) -> usize {
        (self.first + frame) % self.count
    }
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
