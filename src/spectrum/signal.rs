//! The samples of a gate, and their periodograms.

use std::f64::consts::PI;

use num_complex::Complex64;
use rayon::prelude::*;
use rustfft::FftPlanner;

use crate::numerics::Matrix;
use crate::numerics::series::quick_length;

pub fn hann(count: usize) -> Vec<f64> {
    (1..=count).map(|k| (PI * k as f64 / (count + 1) as f64).sin().powi(2)).collect()
}

/// Some pixels, each with its value in every frame.
pub struct Gate {
    pub pixels: Vec<Vec<Complex64>>,
    /// A frame that was dropped is all zeros.
    pub is_recorded: Vec<bool>,
}

impl Gate {
    pub fn new(pixels: Vec<Vec<Complex64>>) -> Self {
        let is_recorded =
            (0..pixels[0].len()).map(|frame| pixels.iter().any(|own| own[frame] != Complex64::ZERO)).collect();
        Self { pixels, is_recorded }
    }

    /// The first so many pixels.
    pub fn inner(&self, count: usize) -> Self {
        Self::new(self.pixels[..count.min(self.pixels.len())].to_vec())
    }

    pub fn frames(&self) -> usize {
        self.is_recorded.len()
    }

    /// Less a moving mean, which leaves all from the frequency `edge` up. A dropped frame does not count in the mean, and
    /// stays as it is.
    pub fn high_passed(&self, edge: f64) -> Self {
        let (count, reach) = (self.frames(), edge.recip().round() as usize);
        let (points, mut planner) = (quick_length(count + 2 * reach), FftPlanner::new());
        let (forward, backward) = (planner.plan_fft_forward(points), planner.plan_fft_inverse(points));
        let spectrum = |values: &mut dyn Iterator<Item = Complex64>| {
            let mut values = Vec::from_iter(values.chain(std::iter::repeat(Complex64::ZERO)).take(points));
            forward.process(&mut values);
            values
        };
        let window = spectrum(&mut hann(2 * reach + 1).into_iter().map(|weight| (weight / points as f64).into()));
        let summed = |values: &mut dyn Iterator<Item = Complex64>| {
            let mut sums = spectrum(values);
            sums.iter_mut().zip(&window).for_each(|(sum, weight)| *sum *= weight);
            backward.process(&mut sums);
            sums.into_iter().skip(reach)
        };
        let counts = Vec::from_iter(
            summed(&mut self.is_recorded.iter().map(|&is| f64::from(is).into())).map(|sum| sum.re.max(1e-6)),
        );
        let passed = |own: &Vec<Complex64>| {
            let rest =
                summed(&mut own.iter().copied()).zip(own).zip(&counts).map(|((sum, value), count)| value - sum / count);
            rest.zip(&self.is_recorded).map(|(value, &is_recorded)| value * f64::from(is_recorded)).collect()
        };
        Self { pixels: self.pixels.par_iter().map(passed).collect(), is_recorded: self.is_recorded.clone() }
    }

    /// The mean over the pixels of the spectrum of a `window` at each of some `starts`, in the transform's order. Each
    /// column adds up to the mean power. A window that `drops_mean` first loses that, which is still tissue.
    pub fn periodograms(&self, window: &[f64], starts: &[usize], bins: usize, drops_mean: bool) -> Matrix {
        let (transform, mut power) = (FftPlanner::new().plan_fft_forward(bins), Matrix::zeros(bins, starts.len()));
        let scale = (self.pixels.len() * bins) as f64 * window.iter().map(|weight| weight * weight).sum::<f64>();
        let room = || (vec![Complex64::ZERO; bins], vec![Complex64::ZERO; transform.get_inplace_scratch_len()]);
        power.values.par_chunks_mut(bins).zip(starts).for_each_init(room, |(part, scratch), (power, &start)| {
            let weights = Vec::from_iter(
                window.iter().zip(&self.is_recorded[start..]).map(|(weight, &is)| weight * f64::from(is)),
            );
            let total = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
            for pixel in &self.pixels {
                let weighted = || pixel[start..].iter().zip(&weights);
                let mean = if drops_mean {
                    weighted().map(|(value, weight)| value * weight).sum::<Complex64>() / total
                } else {
                    Complex64::ZERO
                };
                // The conjugate makes flow away from the probe turn forwards.
                part.iter_mut()
                    .zip(weighted())
                    .for_each(|(part, (value, weight))| *part = (value - mean).conj() * weight);
                part[window.len()..].fill(Complex64::ZERO);
                transform.process_with_scratch(part, scratch);
                power.iter_mut().zip(&*part).for_each(|(power, value)| *power += value.norm_sqr());
            }
            power.iter_mut().for_each(|power| *power /= scale);
        });
        power
    }
}
