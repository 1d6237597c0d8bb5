//! From what the receivers had in common to a delay along the face.

use std::f64::consts::TAU;

use num_complex::Complex64;

use crate::backend::Screen;
use crate::numerics::{Polynomial, quantile};

/// The standard deviation, in knots, over which the correlations are smoothed: along a line, and over an area, whose
/// knots are twice as far apart.
const WIDTH: f64 = 1.5;
const AREA_WIDTH: f64 = 0.9;
/// A knot with less than this share of the usual correlation moves less.
const FAINT: f64 = 0.1;
/// The share of a phase that one round takes as delay. The transmit's path takes the same delay, so all of it would overshoot.
const STEP: f64 = 0.7;

/// Adds a share of the correlations' phase to a delay at each knot, in periods.
pub fn correct(screen: &Screen, mut products: Vec<Complex64>, periods: &mut [f64]) {
    let [width, slices] = screen.knots;
    let deviation = if slices > 1 { AREA_WIDTH } else { WIDTH };
    let reach = (3.0 * deviation).ceil() as usize;
    let shares = Vec::from_iter((0..=reach).map(|distance| (-0.5 * (distance as f64 / deviation).powi(2)).exp()));
    for (count, stride) in [(width, 1), (slices, width)] {
        let smoothed = |knot: usize| -> Complex64 {
            let own = knot / stride % count;
            let near = own.saturating_sub(reach)..count.min(own + reach + 1);
            near.map(|k| products[knot + k * stride - own * stride] * shares[k.abs_diff(own)]).sum()
        };
        products = (0..periods.len()).map(smoothed).collect();
    }
    let strengths: Vec<f64> = products.iter().map(|product| product.norm()).collect();
    let usual = quantile(strengths.iter().copied(), 0.75);
    if !usual.is_normal() {
        return;
    }
    // A late echo lags in phase. Where few rays cross, the phase is mostly noise.
    let trust: Vec<f64> = strengths.iter().map(|strength| (strength / (FAINT * usual)).min(1.0)).collect();
    for ((delay, product), trust) in periods.iter_mut().zip(&products).zip(&trust) {
        *delay -= STEP * trust * product.arg() / TAU;
    }
    remove_tilt(periods, &trust, width);
}

/// A constant delay or a tilt only moves the speckle. So neither can be measured, and neither is let in.
fn remove_tilt(periods: &mut [f64], weights: &[f64], width: usize) {
    let place = |k: usize| [(k % width) as f64, (k / width) as f64];
    let point = |k: usize| [place(k)[0], place(k)[1], periods[k], weights[k]];
    let plane = Polynomial::fit(&Vec::from_iter((0..periods.len()).map(point)), 1);
    periods.iter_mut().enumerate().for_each(|(k, delay)| *delay -= plane.at(place(k)));
}
