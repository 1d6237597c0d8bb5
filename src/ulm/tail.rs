//! Where the noise ends, from the heights of the frames' local peaks.
//!
//! Noise has far more peaks than there are bubbles, and their number falls steeply with height. Bubbles can only make
//! that fall look gentler. So each stretch of the fall is carried on by Weibull's law, and the soonest end is taken.

use super::weibull::Quantile;
use crate::backend::noise::{HEIGHT_BIN as BIN, HEIGHT_BINS as BINS, HEIGHTS_UNDER};

/// The lengths of the stretches, in bins.
const STRETCHES: [usize; 11] = [4, 6, 8, 12, 16, 22, 32, 46, 64, 90, 128];
/// A stretch has at least this many times the peaks of the half stretch after it.
const FALL: f64 = 4.0;
/// A fall with a power under this is the upper edge of a band of bubbles.
const LEAST_POWER: f64 = 0.7;
/// The power between the foot and a fall is at most this many times the fall's own.
const SLACK: f64 = 1.4;
/// Counts are moved by this many standard errors, so that chance does not steepen a fall.
const DOUBT: f64 = 1.5;
/// The upper half of a stretch has at most this many times the peaks that the law gives it. A plateau of bubbles has
/// more.
const BULGE: f64 = 1.15;

/// The number of peaks at each height.
pub struct Peaks<'a> {
    /// Those that are gone in the next frame, as the noise's are, and those that last.
    fleeting: &'a [u32; BINS],
    lasting: &'a [u32; BINS],
    /// The pixels among which they were found.
    pub pixels: usize,
    /// The sum over those of the step of rounded frames, over the relief.
    steps: f64,
}

/// What a fall must agree with, to be the noise's.
pub struct Footing {
    /// A point of the noise's distribution under its peaks.
    pub foot: Quantile,
    pub greatest_power: f64,
    /// The greatest height at which the fall may start.
    pub latest: f64,
    /// Whether noise is so seldom seen that it cannot last by chance.
    pub is_sparse: bool,
}

pub fn bin(height: f64) -> usize {
    ((height + HEIGHTS_UNDER) / BIN) as usize
}

fn height_of(bin: usize) -> f64 {
    bin as f64 * BIN - HEIGHTS_UNDER
}

fn sum(counts: &[u32], start: usize, length: usize) -> f64 {
    counts.iter().skip(start).take(length).sum::<u32>().into()
}

impl<'a> Peaks<'a> {
    pub fn new([fleeting, lasting]: &'a [[u32; BINS]; 2], (pixels, steps): (usize, f64)) -> Self {
        Self { fleeting, lasting, pixels, steps }
    }

    /// The fleeting ones from a height to `span` over it.
    pub fn count(&self, height: f64, span: f64) -> f64 {
        sum(self.fleeting, bin(height), (span / BIN).round() as usize)
    }

    /// Whether two thirds of those over a height last.
    pub fn last_over(&self, height: f64) -> bool {
        sum(self.lasting, bin(height), BINS) > 2.0 * sum(self.fleeting, bin(height), BINS)
    }

    /// All the fleeting ones.
    pub fn total(&self) -> f64 {
        sum(self.fleeting, 0, BINS)
    }

    /// How many more fleeting ones than lasting ones that span has. A faint bubble is as often the one as the other.
    pub fn excess(&self, height: f64, span: f64) -> f64 {
        (self.count(height, span) - sum(self.lasting, bin(height), (span / BIN).round() as usize)).max(0.0)
    }

    /// The first height over `from` at which a `span` holds more than `count`.
    pub fn first_over(&self, from: f64, span: f64, count: f64) -> Option<f64> {
        (0..BINS).map(|bins| from + bins as f64 * BIN).find(|&height| self.count(height, span) > count)
    }

    /// The height that noise reaches with a rarity, if its fall can be seen.
    pub fn end(&self, footing: &Footing, rarity: f64) -> Option<f64> {
        let mut soonest: Option<f64> = None;
        for start in (bin(footing.foot.height).max(1)..BINS).filter(|&start| self.fleeting[start] > 0) {
            let height = height_of(start);
            if height > footing.latest || soonest.is_some_and(|end| height > end) {
                break;
            }
            for length in STRETCHES.map(|length| self.widened(start, length)) {
                let Some((top, power)) = self.fall(start, length) else { continue };
                let foot = Quantile { rarity: footing.foot.rarity.min(top.rarity), ..footing.foot };
                let is_reached = height <= foot.carried(SLACK * power, top.rarity) + 2.0 * BIN;
                let lasts = footing.is_sparse && sum(self.lasting, start, length) > sum(self.fleeting, start, length);
                if is_reached && (LEAST_POWER..=footing.greatest_power).contains(&power) && !lasts {
                    let end = top.carried(power, rarity.max(top.rarity));
                    soonest = Some(soonest.map_or(end, |soonest| soonest.min(end)));
                }
            }
        }
        soonest
    }

    /// Rounded frames have no peaks between their steps, so some bins from `start` are widened to end at the next step.
    fn widened(&self, start: usize, length: usize) -> usize {
        let (step, stop) = (self.steps / self.pixels as f64, height_of(start + length).exp());
        if step < BIN * stop {
            length
        } else {
            length.max(bin((((stop / step - 0.5).ceil() + 0.5) * step).ln()).saturating_sub(start))
        }
    }

    /// The start of a stretch, and the power that its fall shows, if it falls as noise does.
    fn fall(&self, start: usize, length: usize) -> Option<(Quantile, f64)> {
        let (half, after) = (self.widened(start, length / 2).min(length), self.widened(start + length, length / 2));
        let count = |start, length, errors: f64| {
            let count = sum(self.fleeting, start, length);
            count + errors * count.sqrt()
        };
        let (within, next) = (count(start, length, -DOUBT), count(start + length, after, DOUBT) + DOUBT);
        if within < FALL * next {
            return None;
        }
        // The peaks further up may be bubbles, so the noise's share of them is reckoned from the fall itself.
        let share = after as f64 / length as f64;
        let over = (0..3).fold(next, |over, _| next / (1.0 - (over / (within + over)).powf(share)));
        let at = |bin: usize, over: f64| Quantile { height: height_of(bin), rarity: (self.pixels as f64 / over).ln() };
        let (first, last) = (at(start, within + over), at(start + length, over));
        let middle = first.rarity * (last.rarity / first.rarity).powf(half as f64 / length as f64);
        let upper = (self.pixels as f64 * (-middle).exp() - over).max(0.0);
        (count(start + half, length - half, -DOUBT) <= BULGE * upper).then(|| (first, first.power_to(last)))
    }
}
