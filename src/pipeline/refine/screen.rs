//! The sums of one round of refinement: from each receiver's values in the brain to a delay along the face.

use std::f64::consts::{LN_2, TAU};

use num_complex::Complex64;
use rayon::prelude::*;

use super::neighbours::Neighbours;
use crate::error::Result;
use crate::memory;
use crate::numerics::{Polynomial, quantile};

/// No pixel counts for more than this many of the usual ones at its depth.
const BRIGHTEST: f64 = 4.0;
/// The standard deviation, in knots, over which what was heard is smoothed: along a line, and over an area, whose
/// knots are twice as far apart.
const WIDTH: f64 = 1.5;
const AREA_WIDTH: f64 = 0.9;
/// A knot with less than this share of the usual correlation moves less.
const FAINT: f64 = 0.1;
/// The share of a phase that one round takes as delay. The transmit's path takes the same delay, so all of it would overshoot.
const STEP: f64 = 0.7;

/// The rays from the receivers to the brain's pixels.
pub struct Rays {
    pixels: usize,
    /// Along x and along y.
    knots: [usize; 2],
    /// `[receiver][pixel]`: where each crosses the face along each axis, in knots; NaN for one with no weight. A line has
    /// none along y.
    crossings: [Vec<f32>; 2],
}

/// What the receivers had in common.
pub struct Hearing {
    /// At each knot: the receivers' values times the conjugates of their neighbours', over the rays that cross there.
    products: Vec<Complex64>,
    /// The knots along x.
    width: usize,
    /// The energy of the receivers' sum, and the sum of their energies.
    coherence: [f64; 2],
    /// The ratio of those two at each pixel that is not silent.
    ratios: Vec<f64>,
}

impl Rays {
    /// `times` is `[receiver][seconds, weight][pixel]`.
    pub fn new(times: &[f32], pixels: usize, knots: [usize; 2]) -> Result<Self> {
        let mut crossings = [Vec::new(), Vec::new()];
        for (crossings, _) in crossings.iter_mut().zip(knots).filter(|(_, knots)| *knots > 1) {
            *crossings = memory::reserved("the rays that refine", times.len() / 2)?;
            for (seconds, weights) in times.chunks(2 * pixels).map(|planes| planes.split_at(pixels)) {
                crossings.extend(
                    seconds.iter().zip(weights).map(|(&time, &weight)| if weight > 0.0 { time } else { f32::NAN }),
                );
            }
        }
        Ok(Self { pixels, knots, crossings })
    }

    /// `times` are the same with a delay that grows along one axis, from 0 at its first knot.
    pub fn find_crossings(&mut self, axis: usize, times: &[f32], seconds_per_knot: f64) {
        for (crossings, delayed) in self.crossings[axis].chunks_mut(self.pixels).zip(times.chunks(2 * self.pixels)) {
            for (crossing, delayed) in crossings.iter_mut().zip(delayed) {
                *crossing = ((delayed - *crossing) / seconds_per_knot as f32).clamp(0.0, (self.knots[axis] - 1) as f32);
            }
        }
    }

    /// Shares a ray's product among the knots around its crossing. `products` has a row and a knot to spare.
    #[inline(always)]
    fn deposit(&self, ray: usize, product: Complex64, products: &mut [Complex64]) {
        let split = |crossing: f32| (crossing as usize, f64::from(crossing) - (crossing as usize) as f64);
        let (knot, beyond) = split(self.crossings[0][ray]);
        let mut add = |row: usize, product: Complex64| {
            products[row * self.knots[0] + knot] += product * (1.0 - beyond);
            products[row * self.knots[0] + knot + 1] += product * beyond;
        };
        match self.crossings[1].get(ray).copied().map(split) {
            None => add(0, product),
            Some((row, further)) => {
                add(row, product * (1.0 - further));
                add(row + 1, product * further);
            }
        }
    }

    /// `values` is `[receiver][real, imaginary][pixel]`, on a grid of some `rows`. `reach` is a share of the array.
    pub fn hear(&self, values: &[f32], rows: usize, neighbours: &Neighbours, reach: f64) -> Hearing {
        let (width, knots) = (self.knots[0], self.knots[0] * self.knots[1]);
        let value = |receiver: usize, pixel: usize| {
            let at = 2 * receiver * self.pixels + pixel;
            Complex64::new(values[at].into(), values[at + self.pixels].into())
        };
        let energy = |pixel: usize| {
            neighbours.binned.iter().map(|&(receiver, _)| value(receiver, pixel).norm_sqr()).sum::<f64>()
        };
        let energies: Vec<f64> = (0..self.pixels).into_par_iter().map(energy).collect();
        let usual: Vec<f64> =
            (0..rows).map(|row| quantile(energies[row..].iter().step_by(rows).copied(), 0.5)).collect();
        let of_column = |column: usize| {
            let mut hearing = Hearing {
                products: vec![Complex64::ZERO; knots + width + 1],
                width,
                coherence: [0.0; 2],
                ratios: Vec::new(),
            };
            let mut sums = neighbours.sums(reach);
            for (pixel, &usual) in
                (column * rows..).zip(&usual).filter(|&(pixel, &usual)| usual > 0.0 && energies[pixel] > 0.0)
            {
                // A bright point's echo spills into the pixels beside it, and would turn their rays towards itself.
                let weight = 1.0 / usual.max(energies[pixel] / BRIGHTEST);
                let all = sums.fill(|receiver| value(receiver, pixel)).norm_sqr();
                for &(receiver, bin) in &neighbours.binned {
                    let (own, ray) = (value(receiver, pixel), receiver * self.pixels + pixel);
                    if !self.crossings[0][ray].is_nan() {
                        self.deposit(ray, own * (sums.around(bin) - own).conj() * weight, &mut hearing.products);
                    }
                }
                hearing.coherence[0] += weight * all;
                hearing.ratios.push(all / energies[pixel]);
                hearing.coherence[1] += weight * energies[pixel];
            }
            hearing
        };
        // The columns are added in their order, whichever thread made each.
        let columns: Vec<Hearing> = (0..self.pixels / rows).into_par_iter().map(of_column).collect();
        Hearing {
            products: (0..knots).map(|knot| columns.iter().map(|column| column.products[knot]).sum()).collect(),
            width,
            ratios: columns.iter().flat_map(|column| &column.ratios).copied().collect(),
            coherence: [0, 1].map(|part| columns.iter().map(|column| column.coherence[part]).sum()),
        }
    }
}

impl Hearing {
    /// That is 1 for noise, at most the number of receivers, and 0 for silence.
    pub fn coherence(&self) -> f64 {
        self.coherence[0] / self.coherence[1].max(f64::MIN_POSITIVE)
    }

    /// The same for speckle, from the median pixel. A few points and their side lobes give next to nothing.
    pub fn speckle_coherence(&self) -> f64 {
        quantile(self.ratios.iter().copied(), 0.5) / LN_2
    }

    /// Adds a share of what was heard to a delay at each knot, in periods.
    pub fn correct(&self, periods: &mut [f64]) {
        let (width, slices) = (self.width, periods.len() / self.width);
        let deviation = if slices > 1 { AREA_WIDTH } else { WIDTH };
        let reach = (3.0 * deviation).ceil() as usize;
        let mut products = self.products.clone();
        for (count, stride) in [(width, 1), (slices, width)] {
            let smoothed = |knot: usize| -> Complex64 {
                let own = knot / stride % count;
                let near = own.saturating_sub(reach)..count.min(own + reach + 1);
                let share = |k: usize| (-0.5 * (k.abs_diff(own) as f64 / deviation).powi(2)).exp();
                near.map(|k| products[knot + k * stride - own * stride] * share(k)).sum()
            };
            products = (0..periods.len()).map(smoothed).collect();
        }
        let usual = quantile(products.iter().map(|product| product.norm()), 0.75);
        if !usual.is_normal() {
            return;
        }
        // A late echo lags in phase. Where few rays cross, the phase is mostly noise.
        let trust: Vec<f64> = products.iter().map(|product| (product.norm() / (FAINT * usual)).min(1.0)).collect();
        for ((delay, product), trust) in periods.iter_mut().zip(&products).zip(&trust) {
            *delay -= STEP * trust * product.arg() / TAU;
        }
        remove_tilt(periods, &trust, width);
    }
}

/// A constant delay or a tilt only moves the speckle. So neither can be measured, and neither is let in.
fn remove_tilt(periods: &mut [f64], weights: &[f64], width: usize) {
    let place = |k: usize| [(k % width) as f64, (k / width) as f64];
    let point = |k: usize| [place(k)[0], place(k)[1], periods[k], weights[k]];
    let plane = Polynomial::fit(&Vec::from_iter((0..periods.len()).map(point)), 1);
    periods.iter_mut().enumerate().for_each(|(k, delay)| *delay -= plane.at(place(k)));
}
