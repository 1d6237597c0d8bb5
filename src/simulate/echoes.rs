//! The echoes of points under waves. Each element's wave reaches each point, and each point's echo each element: that is
//! Huygens' sum, taken a frequency at a time.

use std::array::from_fn;
use std::f64::consts::TAU;
use std::ops::Range;

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
use num_complex::Complex64;
use rayon::prelude::*;

use super::clock::Clock;
use super::phantom::Paths;
use crate::backend::Simd;
use crate::error::Result;
use crate::numerics::span;
use crate::{interrupt, memory};

const LANES: usize = 16;
/// So many frequencies follow from one by turning it, in single precision.
const BLOCK: usize = 16;

/// Complex numbers for some elements.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Lanes {
    re: [f32; LANES],
    im: [f32; LANES],
}

impl Lanes {
    /// Of each size, and turned back by a time at a frequency. A library's sine would take longer than the sum.
    #[inline(always)]
    fn delayed(sizes: &[f32; LANES], times_s: &[f64; LANES], hz: f64) -> Self {
        const SHIFTER: f64 = 1.5 * (1u64 << 52) as f64;
        let mut all = Self::default();
        for k in 0..LANES {
            let turns = -hz * times_s[k];
            // A quarter of the angle is small enough for a short series.
            let angle = ((turns - (turns + SHIFTER - SHIFTER)) * (TAU / 4.0)) as f32;
            let term = |factor: f32, rest: f32| 1.0 - angle * angle * factor.recip() * rest;
            let im = angle * term(6.0, term(20.0, term(42.0, term(72.0, 1.0))));
            let re = term(2.0, term(12.0, term(30.0, term(56.0, 1.0))));
            let (re, im) = (re * re - im * im, 2.0 * re * im);
            (all.re[k], all.im[k]) = (sizes[k] * (re * re - im * im), sizes[k] * 2.0 * re * im);
        }
        all
    }

    #[inline(always)]
    fn times(mut self, other: Self) -> Self {
        for k in 0..LANES {
            let (re, im) = (self.re[k], self.im[k]);
            (self.re[k], self.im[k]) = (re * other.re[k] - im * other.im[k], re * other.im[k] + im * other.re[k]);
        }
        self
    }

    #[inline(always)]
    fn plus(mut self, other: Self) -> Self {
        for k in 0..LANES {
            (self.re[k], self.im[k]) = (self.re[k] + other.re[k], self.im[k] + other.im[k]);
        }
        self
    }

    /// The sum of them all, times a factor, in every lane.
    #[inline(always)]
    fn total(self, factor: f32) -> Self {
        #[inline(always)]
        fn sum(mut all: [f32; LANES]) -> f32 {
            for width in [8, 4, 2, 1] {
                for k in 0..width {
                    all[k] += all[k + width];
                }
            }
            all[0]
        }
        Self { re: [factor * sum(self.re); LANES], im: [factor * sum(self.im); LANES] }
    }
}

/// The sizes and the times of some elements. Those past the last have no size.
type Terms = Vec<([f32; LANES], [f64; LANES])>;

fn terms(elements: usize, term: impl Fn(usize) -> (f32, f64)) -> Terms {
    let of_group = |first: usize| {
        let all: [_; LANES] = from_fn(|k| if first + k < elements { term(first + k) } else { (0.0, 0.0) });
        (all.map(|own| own.0), all.map(|own| own.1))
    };
    (0..elements).step_by(LANES).map(of_group).collect()
}

/// What an array fires.
pub struct Waves {
    pub clock: Clock,
    pub elements: usize,
    pub transmits: usize,
    firings: Terms,
    /// The first and the last delay.
    delays_s: [f64; 2],
    simd: Simd,
}

/// The frequencies that make the echoes of some points, and the samples that those reach.
pub struct Band {
    pub samples: Range<usize>,
    frequencies_hz: Vec<f64>,
    step_hz: f64,
    /// What the real and the imaginary part at each frequency adds to the numbers of those samples.
    carriers: Vec<f32>,
}

impl Waves {
    /// The delay of an element that is off is NaN.
    pub fn new(clock: Clock, delays_s: &[Vec<f64>], simd: Simd) -> Self {
        let (elements, transmits) = (delays_s[0].len(), delays_s.len());
        let firing = |delay_s: f64| if delay_s.is_nan() { (0.0, 0.0) } else { (1.0, delay_s) };
        let firings = delays_s.iter().flat_map(|wave| terms(elements, |element| firing(wave[element]))).collect();
        Self { clock, elements, transmits, firings, delays_s: span(&delays_s.concat()), simd }
    }

    /// When the echoes of some points peak.
    pub fn span_s(&self, paths: &Paths, points: Range<usize>) -> [f64; 2] {
        let widen = |[low, high]: [f32; 2], &time_s: &f32| [low.min(time_s), high.max(time_s)];
        let times_s = (0..self.elements).flat_map(|element| &paths.of(element).0[points.clone()]);
        let ends_s = times_s.fold([f32::INFINITY, 0.0], widen);
        [0, 1].map(|end| 2.0 * f64::from(ends_s[end]) + self.delays_s[end])
    }

    pub fn band(&self, paths: &Paths, points: Range<usize>) -> Result<Band> {
        let (clock, span_s) = (&self.clock, self.span_s(paths, points));
        // This spacing repeats the echoes only outside their span.
        let (samples, step_hz) = (clock.reached(span_s), (span_s[1] - span_s[0] + 2.0 * clock.reach_s()).recip());
        let band = if samples.is_empty() { Vec::new() } else { clock.band(step_hz) };
        let rows = samples.len() * clock.parts();
        let mut carriers = memory::filled("the echoes", 2 * band.len() * rows, 0.0)?;
        let start = |sample| clock.mixer(sample) * Complex64::cis(TAU * band[0].0 * clock.time_s(sample));
        let mut phasors =
            Vec::from_iter(samples.clone().map(|own| (start(own), Complex64::cis(TAU * step_hz * clock.time_s(own)))));
        for (both, &(_, share)) in carriers.chunks_mut((2 * rows).max(1)).zip(&band) {
            let (of_real, of_imaginary) = both.split_at_mut(rows);
            let both = of_real.chunks_exact_mut(clock.parts()).zip(of_imaginary.chunks_exact_mut(clock.parts()));
            for ((of_real, of_imaginary), (phasor, turn)) in both.zip(&mut phasors) {
                let [re, im] = [phasor.re, phasor.im].map(|part| (share * part) as f32);
                (of_real[0], of_imaginary[0], *phasor) = (re, -im, *phasor * *turn);
                if let ([_, of_real], [_, of_imaginary]) = (of_real, of_imaginary) {
                    (*of_real, *of_imaginary) = (im, re);
                }
            }
        }
        Ok(Band { samples, frequencies_hz: band.iter().map(|&(hz, _)| hz).collect(), step_hz, carriers })
    }

    /// Adds the echoes of some points, each with its strength, to the band's samples of every trace. The traces are `stride`
    /// numbers apart in `traces`, which starts at the first of those samples.
    pub fn add(
        &self,
        band: &Band,
        paths: &Paths,
        points: &[(usize, f32)],
        traces: &mut [f32],
        stride: usize,
    ) -> Result<()> {
        /// Shares of a fixed size keep the sums' order, whatever the threads.
        const SHARE: usize = 64;
        if band.samples.is_empty() {
            return Ok(());
        }
        let (count, rows) = (self.elements * self.transmits, band.samples.len() * self.clock.parts());
        let of_point = |&(point, strength): &(usize, f32)| {
            let own = terms(self.elements, |element| (paths.of(element).1[point], paths.of(element).0[point].into()));
            (
                Vec::from_iter(own.iter().map(|(_, times_s)| Lanes::delayed(&[1.0; LANES], times_s, band.step_hz))),
                own,
                strength,
            )
        };
        let points: Vec<_> = points.par_iter().with_min_len(32).map(of_point).collect();
        let mut spectra = memory::filled("the echoes", 2 * band.frequencies_hz.len() * count, 0.0)?;
        let blocks = spectra.par_chunks_mut(2 * BLOCK * count).zip(band.frequencies_hz.par_chunks(BLOCK));
        blocks.for_each(|(spectra, block_hz)| {
            self.simd.run(
                #[inline(always)]
                || self.sum(&points, block_hz, spectra),
            )
        });
        interrupt::check()?;
        let carriers = MatRef::from_column_major_slice(&band.carriers, rows, spectra.len() / count);
        let spectra = MatRef::from_row_major_slice(&spectra, spectra.len() / count, count);
        traces.par_chunks_mut(SHARE * stride).take(count.div_ceil(SHARE)).enumerate().for_each(|(share, traces)| {
            let width = SHARE.min(count - share * SHARE);
            let traces = MatMut::from_column_major_slice_with_stride_mut(traces, rows, width, stride);
            matmul(traces, Accum::Add, carriers, spectra.subcols(share * SHARE, width), 1.0, Par::Seq);
        });
        Ok(())
    }

    /// Fills the spectra of a block of frequencies, as `[frequency][part][transmit][receiver]`.
    #[inline(always)]
    fn sum(&self, points: &[(Vec<Lanes>, Terms, f32)], block_hz: &[f64], spectra: &mut [f32]) {
        /// The groups of elements whose sums at every frequency of a block stay in the cache.
        const CACHED: usize = 64;
        let (groups, count) = (self.elements.div_ceil(LANES), self.elements * self.transmits);
        let (together, mut waves) = ((CACHED / groups).max(1), vec![Lanes::default(); groups]);
        for (first, firings) in (0..).step_by(together).zip(self.firings.chunks(together * groups)) {
            let mut fired = Vec::with_capacity(block_hz.len() * firings.len());
            for &hz in block_hz {
                for (sizes, delays_s) in firings {
                    fired.push(Lanes::delayed(sizes, delays_s, hz));
                }
            }
            let mut sums = vec![Lanes::default(); fired.len()];
            for (turns, own, strength) in points {
                for (wave, (gains, times_s)) in waves.iter_mut().zip(own) {
                    *wave = Lanes::delayed(gains, times_s, block_hz[0]);
                }
                for (sums, fired) in sums.chunks_mut(firings.len()).zip(fired.chunks(firings.len())) {
                    for (sums, fired) in sums.chunks_mut(groups).zip(fired.chunks(groups)) {
                        let mut incident = Lanes::default();
                        for (wave, firing) in waves.iter().zip(fired) {
                            incident = incident.plus(wave.times(*firing));
                        }
                        let incident = incident.total(*strength);
                        for (sum, wave) in sums.iter_mut().zip(&waves) {
                            *sum = sum.plus(wave.times(incident));
                        }
                    }
                    for (wave, turn) in waves.iter_mut().zip(turns) {
                        *wave = wave.times(*turn);
                    }
                }
            }
            for (sums, spectrum) in sums.chunks(firings.len()).zip(spectra.chunks_mut(2 * count)) {
                for (index, sum) in sums.iter().enumerate() {
                    let (transmit, element) = (first + index / groups, index % groups * LANES);
                    let (at, length) = (transmit * self.elements + element, LANES.min(self.elements - element));
                    spectrum[at..][..length].copy_from_slice(&sum.re[..length]);
                    spectrum[count + at..][..length].copy_from_slice(&sum.im[..length]);
                }
            }
        }
    }
}
