//! What the removal of reverberation works on: stacks, which hold a trace or a spectrum for each row and column of a matrix.
//!
//! A row is a shot and a column an element, except in the response matrix, whose rows are elements too. Time counts in the
//! stacks' own samples, which are some of the baseband's. `kernels/stacks.cu` has the twins.

use std::f32::consts::FRAC_PI_2;

use bytemuck::{Pod, Zeroable};
use num_complex::Complex32;

use super::band::Band;

/// The kinds of multiple that are predicted: those that turn at the array's face, and those that turn in the scalp.
pub const PREDICTIONS: usize = 2;
/// Each goes through a filter of this many taps, whose middle one has no lag.
pub const FILTER_TAPS: usize = 7;
/// What is correlated: each prediction at each lag, and then the recording.
pub const REGRESSORS: usize = PREDICTIONS * FILTER_TAPS + 1;
/// The samples whose correlations are added up.
pub const SEGMENT: usize = 8;
/// The samples from which one of baseband is interpolated.
pub const SINC_TAPS: usize = 8;
/// The samples over which a gate opens.
pub const GATE_SAMPLES: f32 = 4.0;

/// The stacks of traces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signals {
    /// The two predictions.
    AtFace,
    InScalp,
    Recorded,
    Cleaned,
    /// The response matrix that waves were decoded to. Single elements need none.
    Decoded,
}

impl Signals {
    pub const ALL: [Self; 5] = [Self::AtFace, Self::InScalp, Self::Recorded, Self::Cleaned, Self::Decoded];
}

/// The stacks of spectra.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spectra {
    /// The recording, and a deep part of it.
    Whole,
    Deep,
    /// A part of the response matrix.
    Response,
    /// A product on its way, and a finished one.
    Partial,
    Product,
    /// What each element fires in each wave, and the inverse of that, which has a row for each element.
    Encoding,
    Decoding,
}

impl Spectra {
    pub const ALL: [Self; 7] =
        [Self::Whole, Self::Deep, Self::Response, Self::Partial, Self::Product, Self::Encoding, Self::Decoding];
}

/// A trace that is made of one or two others.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Blend {
    pub traces: [u32; 2],
    pub weights: [f32; 2],
    /// It is muted before this sample.
    pub opens: f32,
    /// The scalp's echoes lie between these samples. The second is later, and just before the skull's echo.
    pub scalp: [f32; 2],
}

/// A part of each trace.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Portion {
    /// It begins and ends at these shares of the way through the scalp, less so many samples.
    pub shares: [f32; 2],
    pub early: f32,
}

impl Portion {
    /// Its shares lie before any record, and after it.
    pub const WHOLE: Self = Self { shares: [-1e7, 1e7], early: 0.0 };

    pub fn under(share: f32) -> Self {
        Self { shares: [share, Self::WHOLE.shares[1]], early: 0.0 }
    }
}

/// From 0 to 1, about 0 samples.
pub fn gate(samples: f32) -> f32 {
    match samples / GATE_SAMPLES + 0.5 {
        ..=0.0 => 0.0,
        share @ ..1.0 => (FRAC_PI_2 * share).sin().powi(2),
        _ => 1.0,
    }
}

impl Blend {
    pub fn is_empty(&self) -> bool {
        self.weights == [0.0; 2]
    }

    /// The samples at which a portion begins and ends.
    pub fn ends(&self, portion: Portion) -> [f32; 2] {
        portion.shares.map(|share| self.scalp[0] - portion.early + share * (self.scalp[1] - self.scalp[0]))
    }
}

/// How one frame's traces are read.
pub struct Arrangement {
    /// `[shot][element]`, from a stack of that shape.
    pub shots: Vec<Blend>,
    /// `[element][element]`, from the decoded stack if there is one, and otherwise from the shots. It is its own transpose.
    pub response: Vec<Blend>,
    /// `[shot][element]`: 1 where something was recorded, and 0 where nothing is to be subtracted.
    pub is_live: Vec<f32>,
    /// `[shot][beam]`: the first sample that is correlated.
    pub firsts: Vec<u32>,
}

/// `sign * left * right` at each frequency, whose right factor may be conjugated. It replaces `to`, or is added if it `keeps`
/// that.
#[derive(Clone, Copy, Debug)]
pub struct Multiplication {
    pub left: Spectra,
    pub right: Spectra,
    pub is_conjugate: bool,
    pub to: Spectra,
    pub keeps: bool,
    pub sign: f32,
}

impl Multiplication {
    pub fn of(left: Spectra, right: Spectra, to: Spectra) -> Self {
        Self { left, right, is_conjugate: false, to, keeps: false, sign: 1.0 }
    }
}

/// What is subtracted: each prediction through its filter, times a gain that varies with time.
pub struct Matching {
    /// `[prediction][tap]`. Tap `k` reads `k - FILTER_TAPS / 2` samples ahead.
    pub filters: Vec<Complex32>,
    /// For each sample.
    pub gains: Vec<[f32; PREDICTIONS]>,
}

/// The stacks of one scene.
#[derive(Debug)]
pub struct StackPlan {
    pub shots: usize,
    pub elements: usize,
    /// A trace has this many samples, which are `step` of the baseband's apart.
    pub samples: usize,
    pub step: usize,
    /// The length of a transform, which is a power of two, and how many of its frequencies about 0 are kept.
    pub size: usize,
    pub bins: usize,
    /// `[beam][element]`: the weights that add a shot's traces into beams.
    pub beams: Vec<f32>,
    /// `[phase][tap]`: the weights of the samples from `1 - SINC_TAPS / 2` on, for each of the `step` after sample 0.
    pub sinc: Vec<f32>,
    /// [`Spectra::Encoding`] and [`Spectra::Decoding`], as `[row][column][bin]`. Single elements have none.
    pub codes: Option<[Vec<Complex32>; 2]>,
}

impl StackPlan {
    /// The rows and columns of a stack. One that is not needed has no rows.
    pub fn shape(&self, id: Spectra) -> [usize; 2] {
        let waves = if self.codes.is_some() { self.shots } else { 0 };
        match id {
            Spectra::Response => [self.elements; 2],
            Spectra::Encoding => [waves, self.elements],
            Spectra::Decoding => [self.elements.min(waves * self.elements), waves],
            _ => [self.shots, self.elements],
        }
    }

    pub fn rows(&self, id: Signals) -> usize {
        match id {
            Signals::Decoded => self.codes.as_ref().map_or(0, |_| self.elements),
            _ => self.shots,
        }
    }

    pub fn rate_hz(&self, band: &Band) -> f64 {
        band.rate_hz / self.step as f64
    }

    pub fn beam_count(&self) -> usize {
        self.beams.len() / self.elements
    }

    pub fn segments(&self) -> usize {
        self.samples.div_ceil(SEGMENT)
    }

    /// A bin's place in a transform.
    pub fn place(&self, bin: usize) -> usize {
        (bin + self.size - self.bins / 2) % self.size
    }

    pub fn bytes(&self) -> usize {
        self.codes.iter().flatten().map(|code| size_of_val(&code[..])).sum()
    }
}
