//! How the frames of a call are cut into blocks, and what is filtered out of each.

use std::ops::Range;

use super::product::Product;

/// What is taken out of a block of frames before flow is estimated.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Filter {
    /// Nothing.
    None,
    /// The best polynomial in time of this degree, at each pixel.
    Polynomial(usize),
    /// This many of the strongest singular vectors.
    Svd(usize),
    /// As many singular vectors as the first number, and all that come after as many as the second.
    SvdBand(usize, usize),
    /// All that turns more slowly than this many Hz.
    HighPass(f64),
}

/// What a product of flow does with the frames of a call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ensemble {
    pub filter: Filter,
    /// The frames in a block; all of a burst if `None`.
    pub length: Option<usize>,
    /// The frames from the start of a block to that of the next; its length if `None`.
    pub step: Option<usize>,
    /// The frames from one pause of the recording to the next; all of them if `None`.
    pub burst: Option<usize>,
    /// Velocity and the high-pass filter have one.
    pub frame_rate_hz: Option<f64>,
}

impl Ensemble {
    pub fn blocks(&self, frames: usize) -> Blocks {
        let length = self.length.unwrap_or(self.burst.map_or(frames, |burst| burst.min(frames)));
        Blocks { length, step: self.step.unwrap_or(length), frames }
    }

    /// How many vectors the filter removes from a block of `length` frames, or keeps.
    pub fn vectors(&self, length: usize) -> usize {
        match self.filter {
            Filter::None => 0,
            Filter::Polynomial(degree) => degree + 1,
            Filter::Svd(count) => count,
            Filter::SvdBand(low, high) => high - low,
            Filter::HighPass(cutoff_hz) => {
                // Each cosine is half a period faster than the last. The polynomials among the vectors work mostly at the
                // block's ends, so a few more are needed to put -3 dB at the cutoff.
                let cosines = 2.0 * length as f64 * cutoff_hz / self.frame_rate_hz.expect("a high-pass filter has one");
                (cosines + 4.3 * cosines / (cosines + 8.0)).round() as usize
            }
        }
    }

    /// How many singular values a block gives, if the filter is of that kind.
    pub fn singular_values(&self) -> Option<usize> {
        match self.filter {
            Filter::Svd(count) | Filter::SvdBand(_, count) => Some(count),
            _ => None,
        }
    }
}

/// The blocks of one call, which has at least `length` frames.
#[derive(Clone, Copy, Debug)]
pub struct Blocks {
    pub length: usize,
    pub step: usize,
    pub frames: usize,
}

impl Blocks {
    /// How many fit, each a step after the last.
    pub fn whole(&self) -> usize {
        (self.frames - self.length) / self.step + 1
    }

    /// How many it takes to reach the last frame. One that would run past it is moved back to end there.
    fn covering(&self) -> usize {
        (self.frames - self.length).div_ceil(self.step) + 1
    }

    /// How many a product takes. Filtered frames reach to the last.
    pub fn count_for(&self, product: Product) -> usize {
        if product == Product::Filtered { self.covering() } else { self.whole() }
    }

    pub fn frames_of(&self, block: usize) -> Range<usize> {
        let start = (block * self.step).min(self.frames - self.length);
        start..start + self.length
    }

    /// The filtered frames that come from a block: those that lie nearer its middle than another's. A block that was
    /// moved back gives only what no other has.
    pub fn share_of(&self, block: usize) -> Range<usize> {
        let start = |block: usize| match block {
            0 => 0,
            _ if block < self.whole() => block * self.step + (self.length - self.step) / 2,
            _ => self.frames_of(block - 1).end,
        };
        start(block)..start(block + 1)
    }
}

#[cfg(test)]
mod tests {
    use super::Blocks;

    #[test]
    fn the_shares_are_every_frame_once_and_each_is_in_its_block() {
        for (frames, length) in (2..30).flat_map(|frames| (2..=frames).map(move |length| (frames, length))) {
            for blocks in (1..=length).map(|step| Blocks { length, step, frames }) {
                let shares = (0..blocks.covering()).flat_map(|block| {
                    blocks.share_of(block).inspect(move |frame| assert!(blocks.frames_of(block).contains(frame)))
                });
                assert!(shares.eq(0..frames), "{blocks:?}");
            }
        }
    }
}
