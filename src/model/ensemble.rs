//! How the frames of a call are cut into blocks, and what is filtered out of each.

use std::ops::Range;

use super::product::Product;
use super::unit::Unit;
use crate::error::{G, Index, Result, fail};
use crate::limits;

/// What is taken out of a block of frames before flow is estimated.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Filter {
    /// Singular vectors or a polynomial, as the pixels allow, of an order that is chosen from each block.
    Auto,
    /// As many singular vectors as each block needs.
    AutoSvd,
    /// A polynomial of the degree that each block needs.
    AutoPolynomial,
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
    /// Whether the firings are known to follow each other evenly, from one frame into the next.
    pub fires_evenly: bool,
    /// How far over the noise a bubble must be, if not as far as the noise itself shows.
    pub threshold_db: Option<f64>,
}

impl Default for Ensemble {
    fn default() -> Self {
        Self {
            filter: Filter::Auto,
            length: None,
            step: None,
            burst: None,
            frame_rate_hz: None,
            fires_evenly: false,
            threshold_db: None,
        }
    }
}

impl Ensemble {
    /// The most vectors that a filter takes by itself, and how many it compares for that.
    pub const MOST_CHOSEN: usize = 40;
    pub const COMPARED: usize = 48;
    /// No order, length or step is larger.
    pub const LONGEST: usize = 1 << 30;

    /// The same blocks with another filter. A band with no end keeps all that the removed vectors leave.
    pub fn with_filter(self, filter: Filter) -> Self {
        Self { filter: if let Filter::SvdBand(low, usize::MAX) = filter { Filter::Svd(low) } else { filter }, ..self }
    }

    /// With the kind of filter decided, for an image of so many `grains` of speckle and blocks of a `length`. Where the grains
    /// are few, the blood's own pattern is much like the tissue's, and singular vectors would take it away.
    pub fn settled(self, grains: usize, length: usize) -> Self {
        const FEWEST_GRAINS: usize = 64;
        match self.filter {
            Filter::Auto if grains >= FEWEST_GRAINS && length <= limits::SVD_ENSEMBLE => {
                self.with_filter(Filter::AutoSvd)
            }
            Filter::Auto => self.with_filter(Filter::AutoPolynomial),
            _ => self,
        }
    }

    /// Whether each block has its own order.
    pub fn chooses(&self) -> bool {
        matches!(self.filter, Filter::Auto | Filter::AutoSvd | Filter::AutoPolynomial)
    }

    pub fn needs_rate(&self, product: Product) -> bool {
        product.is_velocity() || matches!(self.filter, Filter::HighPass(_))
    }

    /// Refuses a filter or blocks that no call could use.
    pub fn check(&self, product: Product) -> Result<()> {
        const CUTOFF: Unit = Unit { least: 1e-3, most: 1e7, name: "Hz", mend: "Give a positive frequency." };
        let order = match self.filter {
            Filter::Auto | Filter::AutoSvd | Filter::AutoPolynomial | Filter::None => None,
            Filter::Polynomial(order) | Filter::Svd(order) => Some(order),
            Filter::SvdBand(low, high) if low < high => Some(low),
            Filter::SvdBand(low, high) => fail!(Value, "`clutter_order` is [{low} {high}]; expected low < high."),
            Filter::HighPass(cutoff_hz) => CUTOFF.check("clutter_cutoff", cutoff_hz).map(|_| None)?,
        };
        for (name, count, least) in
            [("clutter_order", order, 0), ("ensemble_length", self.length, 2), ("ensemble_step", self.step, 1)]
        {
            if let Some(count) = count.filter(|count| !(least..=Self::LONGEST).contains(count)) {
                fail!(Value, "`{name}` is {count}; expected a whole number from {least} to {}.", Self::LONGEST);
            }
        }
        if self.needs_rate(product) {
            let Some(rate_hz) = self.frame_rate_hz else {
                fail!(
                    MissingField,
                    "`settings` lacks `.frame_rate` (or `.pulse_repetition_frequency`), which 'velocity', 'vector' and 'highpass' need. Add it, per second."
                );
            };
            Unit::RATE.check("frame_rate", rate_hz)?;
        }
        self.threshold_db.map(|decibels| Unit::OVER_NOISE.check("bubble_threshold", decibels)).transpose()?;
        if let (true, Some(length), Some(step)) = (product.takes_every_frame(), self.length.or(self.burst), self.step)
            && step > length
        {
            fail!(
                Value,
                "`ensemble_step` is {step}, so blocks of {length} frames leave gaps, but 'filtered' and 'bubbles' take every frame; expected {length} at most. Lower it, or pass only the frames that you want."
            );
        }
        Ok(())
    }

    /// Refuses a call whose frames the filter or the blocks cannot use.
    pub fn check_frames(&self, product: Product, frames: usize) -> Result<()> {
        if frames < 2 {
            fail!(
                Size,
                "`rf` holds 1 frame; Doppler needs at least 2. Put the ensemble's frames along dimension {} ({} in a scanner's buffer).",
                Index(3),
                Index(2)
            );
        }
        let blocks = self.blocks(frames);
        let length = blocks.length;
        if length > frames {
            fail!(
                Size,
                "`rf` holds {frames} frames; expected at least `ensemble_length`, {length}. Pass more, or lower that."
            );
        }
        if let Some(burst) = self.burst
            && let Some(block) = (0..blocks.count_for(product))
                .map(|block| blocks.frames_of(block))
                .find(|block| block.start % burst + length > burst)
        {
            fail!(
                Value,
                "A block would have frames {} to {}, but by `burst_length` there is a pause after every {burst}; expected evenly spaced frames. Pass whole bursts, with an `.ensemble_length` and `.ensemble_step` that keep within them.",
                Index(block.start),
                Index(block.end - 1)
            );
        }
        let more = if self.length.is_some() { "raise `ensemble_length`" } else { "pass more frames" };
        let (vectors, rate_hz) = (self.vectors(length), self.frame_rate_hz.unwrap_or_default());
        match self.filter {
            Filter::Polynomial(order) | Filter::Svd(order) if vectors >= length => fail!(
                Value,
                "`clutter_order` is {order}, which removes all {length} frames; it needs at least {}. Lower it, {more}, or set `clutter_filter` to 'none'.",
                vectors + 1
            ),
            Filter::SvdBand(low, high) if high > length => fail!(
                Value,
                "`clutter_order` is [{low} {high}], but {length} frames have {length} singular vectors. Lower it, give Inf to keep all the rest, or {more}."
            ),
            Filter::HighPass(cutoff_hz) if vectors >= length => fail!(
                Value,
                "`clutter_cutoff` is {} Hz, which leaves nothing of {length} frames at {} a second; expected well under half that rate. Lower it.",
                G(cutoff_hz),
                G(rate_hz)
            ),
            // Taking out the mean, which is the least that it can do, already reaches twice as high.
            Filter::HighPass(cutoff_hz) if 4.0 * cutoff_hz * (length as f64) < rate_hz => fail!(
                Value,
                "`clutter_cutoff` is {} Hz, but {length} frames at {} a second resolve nothing under {} Hz. Give it in Hz and not as a share of the rate, raise it, or {more}.",
                G(cutoff_hz),
                G(rate_hz),
                G(rate_hz / (4.0 * length as f64))
            ),
            _ => {}
        }
        // The host's work grows with the frames times the square of the vectors.
        let limit = match self.filter {
            Filter::AutoSvd | Filter::Svd(_) | Filter::SvdBand(..) => limits::SVD_ENSEMBLE,
            Filter::Polynomial(_) if vectors > 64 => limits::SVD_ENSEMBLE,
            _ => limits::ENSEMBLE.min(limits::SVD_ENSEMBLE.pow(3) / vectors.max(1).pow(2)),
        };
        limits::check("frames in the Doppler ensemble", length, limit, "Cut it into blocks with `ensemble_length`.")
    }

    pub fn blocks(&self, frames: usize) -> Blocks {
        let length = self.length.unwrap_or(self.burst.map_or(frames, |burst| burst.min(frames)));
        Blocks { length, step: self.step.unwrap_or(length), frames }
    }

    /// How many vectors the filter removes from a block of `length` frames, or keeps. One that chooses may take fewer.
    pub fn vectors(&self, length: usize) -> usize {
        match self.filter {
            Filter::Auto | Filter::AutoSvd | Filter::AutoPolynomial => (length - length / 4 - 1).min(Self::MOST_CHOSEN),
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

    /// How many singular values a block of `length` frames gives, if the filter is of that kind.
    pub fn singular_values(&self, length: usize) -> Option<usize> {
        match self.filter {
            Filter::AutoSvd => Some(length.min(Self::COMPARED)),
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

    /// How many a product takes.
    pub fn count_for(&self, product: Product) -> usize {
        if product.takes_every_frame() { self.covering() } else { self.whole() }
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
