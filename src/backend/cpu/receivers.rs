//! Makes a pixel of its values at each receiver. `kernels/receivers.cu` is its twin.

use nalgebra::{DMatrix, DVector};
use num_complex::Complex64;

use super::lanes::{LANES, TileValues, VECTORS};
use super::pack::SourceTile;
use crate::backend::{Reduction, Rule};

/// Turns one tile's `values`, one for each receiver, into `images`. `order` is the receivers' along the array.
pub fn reduce(
    reduction: &Reduction,
    order: &[u32],
    sources: &[SourceTile],
    values: &[TileValues],
    images: &mut [TileValues],
) {
    let combine: fn(&[Complex64], &Reduction) -> Complex64 = match reduction.receivers {
        Rule::Keep => return images.copy_from_slice(values),
        Rule::Sum => |s, _| s.iter().sum(),
        Rule::Coherence => |s, _| coherence_factor(s).into(),
        Rule::CoherenceWeighted => |s, _| s.iter().sum::<Complex64>() * coherence_factor(s),
        Rule::Dmas => |s, _| delay_multiply_and_sum(s),
        Rule::MinimumVariance => minimum_variance,
    };
    // In f64 no square overflows or vanishes.
    let mut s: Vec<Complex64> = Vec::with_capacity(order.len());
    for (vector, lane) in (0..VECTORS * LANES).map(|pixel| (pixel / LANES, pixel % LANES)) {
        s.clear();
        for receiver in order.iter().map(|&receiver| receiver as usize) {
            let (entries, [re, im]) = (&sources[receiver].entries[vector], &values[receiver][vector]);
            if entries.re[lane] != 0.0 || entries.im[lane] != 0.0 {
                s.push(Complex64::new(re[lane].into(), im[lane].into()));
            }
        }
        let silent = s.iter().all(|&value| value == Complex64::ZERO);
        let value = if silent { Complex64::ZERO } else { combine(&s, reduction) };
        (images[0][vector][0][lane], images[0][vector][1][lane]) = (value.re as f32, value.im as f32);
    }
}

/// The coherent share of the receivers' energy.
fn coherence_factor(s: &[Complex64]) -> f64 {
    s.iter().sum::<Complex64>().norm_sqr() / (s.len() as f64 * s.iter().map(Complex64::norm_sqr).sum::<f64>())
}

/// The baseband form, which keeps the phase of the sum and so serves Doppler too.
fn delay_multiply_and_sum(s: &[Complex64]) -> Complex64 {
    let root = |value: &Complex64| value / value.norm_sqr().sqrt().sqrt();
    let q: Complex64 = s.iter().filter(|&&value| value != Complex64::ZERO).map(root).sum();
    q * (q.norm() / s.len() as f64)
}

/// Capon's: `N w' m`, with `w = inv(R) a / (a' inv(R) a)`. `m` is the subarrays' mean, `R` their loaded covariance, and
/// `a` all ones.
fn minimum_variance(s: &[Complex64], reduction: &Reduction) -> Complex64 {
    let length = reduction.subarray_length(s.len());
    let subarrays = s.len() - length + 1;
    // Cholesky's method reads the lower triangle alone. Along a diagonal, each entry is the one before it with one
    // product fewer and one more.
    let mut covariance = DMatrix::<Complex64>::zeros(length, length);
    for lag in 0..length {
        let product = |k: usize| s[k + lag] * s[k].conj();
        let mut sum: Complex64 = (0..subarrays - 1).map(product).sum();
        for column in 0..length - lag {
            sum += product(subarrays - 1 + column);
            covariance[(column + lag, column)] = sum;
            sum -= product(column);
        }
    }
    let loading = reduction.loading * covariance.trace().re / length as f64;
    (0..length).for_each(|k| covariance[(k, k)] += loading);
    // Only an overflow in `s` can fail here, and the image's own check reports that.
    let Some(factor) = covariance.cholesky() else { return f64::INFINITY.into() };
    let weights = factor.solve(&DVector::from_element(length, Complex64::ONE));
    let summed = DVector::from_fn(length, |k, _| s[k..k + subarrays].iter().sum::<Complex64>());
    weights.dotc(&summed) * (s.len() as f64 / (weights.sum().re * subarrays as f64))
}
