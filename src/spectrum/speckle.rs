//! What the likeness of neighbouring pixels says of the blood's echo.

use std::f64::consts::PI;

use faer::linalg::matmul::matmul_with_conj;
use faer::{Accum, Conj, MatMut, MatRef, Par};
use num_complex::Complex64;
use rayon::prelude::*;

use super::signal::Gate;
use crate::numerics::series::kinds;
use crate::numerics::vector::{along, centroid, distance, dot, length, minus, unit};
use crate::numerics::{LeastSquares, greatest, greatest_at, least, least_at, mean};

type Triple = [f64; 3];
const TINY: f64 = f64::MIN_POSITIVE;
/// The frames are taken in so many parts, whose differences show what is chance.
const PARTS: usize = 8;

pub struct Speckle {
    /// The echo's mean frequency over the nominal one, or 1 if the pixels do not say.
    pub shift: f64,
    /// The standard deviation of one speed's spectrum over its mean, or NaN.
    pub broadening: f64,
    /// The share of the pixels' covariance that does not depend on the step between them alone. Blood has next to none. A
    /// filter that takes a pattern out of the image leaves much.
    pub unevenness: f64,
    /// How much of that is to be expected of so few speckles.
    pub chance: f64,
    /// The least that the speckle moves along the beam from frame to frame, in turns of the echo's phase. It is coarse, but
    /// unlike the phase it does not alias.
    pub travel: f64,
}

/// Every pair of some pixels, with the first the faster.
struct Pairs {
    /// From the first to the second, in radians of the nominal echo's phase. In a plane the last part is 0.
    steps: Vec<Triple>,
    dimensions: usize,
    /// The product of their rms values.
    energies: Vec<f64>,
}

fn sum_of<'a>(parts: impl Iterator<Item = &'a Vec<Complex64>> + Clone) -> Vec<Complex64> {
    (0..parts.clone().next().map_or(0, Vec::len)).map(|pair| parts.clone().map(|part| part[pair]).sum()).collect()
}

impl Speckle {
    /// The gate has no tissue, and its `places` are in wavelengths. The vessel runs at a `slant` to z, on any side.
    pub fn of(gate: &Gate, frames: &[usize], places: &[Triple], slant_rad: f64) -> Self {
        // An upright slice of a volume is a plane.
        let level = [1, 0].into_iter().find(|&axis| places.iter().all(|place| place[axis] == places[0][axis]));
        let places =
            Vec::from_iter(places.iter().map(|&place| level.map_or(place, |level| [place[1 - level], place[2], 0.0])));
        let (count, edge) = (places.len(), |part: usize| (2 * part * frames.len() + PARTS) / (2 * PARTS));
        let of_part = |part: usize| {
            let own = &frames[edge(part)..edge(part + 1)];
            let values = Vec::from_iter(gate.pixels.iter().flat_map(|pixel| own.iter().map(|&frame| pixel[frame])));
            let all = MatRef::from_column_major_slice(&values, own.len(), count);
            [0, own.len().min(1)].map(|lag| {
                let (mut products, rows) = (vec![Complex64::ZERO; count * count], own.len() - lag);
                let into = MatMut::from_column_major_slice_mut(&mut products, count, count);
                let (earlier, later) = (all.subrows(0, rows).transpose(), all.subrows(lag, rows));
                matmul_with_conj(into, Accum::Replace, earlier, Conj::Yes, later, Conj::No, Complex64::ONE, Par::Seq);
                products
            })
        };
        let (parts, lagged): (Vec<_>, Vec<_>) =
            (0..PARTS).into_par_iter().map(of_part).map(|[own, lagged]| (own, lagged)).unzip();
        let (products, all) = (sum_of(parts.iter()), 0..count * count);
        let rms = |pixel: usize| products[pixel * (count + 1)].re.sqrt();
        let pairs = Pairs {
            steps: all
                .clone()
                .map(|k| minus(places[k / count], places[k % count]).map(|part| 4.0 * PI * part))
                .collect(),
            dimensions: if level.is_some() { 2 } else { 3 },
            energies: all.map(|k| rms(k % count) * rms(k / count)).collect(),
        };
        let (shift, broadening, course) =
            pairs.echo(&products, &places, slant_rad, frames.len()).unwrap_or((1.0, f64::NAN, [0.0; 3]));
        let [unevenness, chance] = pairs.unevenness(&parts, &products);
        let mut travel = 0.0;
        if broadening > 0.01 {
            // Leaving out each part of the frames in turn gives the standard deviation.
            let others =
                |part| sum_of(lagged.iter().enumerate().filter(move |&(own, _)| own != part).map(|(_, own)| own));
            let of_others = |part| dot(pairs.slope(&others(part), count), course) / (2.0 * PI * broadening.powi(2));
            let travels: Vec<f64> = (0..PARTS).into_par_iter().map(of_others).collect();
            let usual = mean(travels.iter().copied());
            let variance = (PARTS - 1) as f64 * mean(travels.iter().map(|own| (own - usual).powi(2)));
            travel = (usual.abs() - 2.5 * variance.sqrt()).max(0.0);
        }
        Self { shift, broadening, unevenness, chance, travel }
    }
}

fn padded(values: Vec<f64>) -> Triple {
    std::array::from_fn(|axis| values.get(axis).copied().unwrap_or(0.0))
}

impl Pairs {
    /// A frame later, a pixel's speckle is more like its neighbour's downstream than upstream. For a Gaussian spot the log of
    /// that ratio is twice the step, times the spot's form, times the way that the blood went.
    fn slope(&self, lagged: &[Complex64], pixels: usize) -> Triple {
        let ahead = Vec::from_iter(lagged.iter().map(|product| product.norm()));
        let (behind, most) =
            (|k: usize| ahead[k / pixels + k % pixels * pixels], greatest(ahead.iter().copied()).max(TINY));
        let weight = |k: usize| ahead[k].min(behind(k)) / most;
        let fit = LeastSquares::new(ahead.len(), self.dimensions, |k, axis| weight(k) * self.steps[k][axis]);
        padded(fit.solve(|k| weight(k) * ((ahead[k] + TINY).ln() - (behind(k) + TINY).ln()) / 2.0))
    }

    fn unevenness(&self, parts: &[Vec<Complex64>], products: &[Complex64]) -> [f64; 2] {
        let closest = least(self.steps.iter().map(|&step| length(step)).filter(|&apart| apart > 0.0)).min(4.0 * PI);
        let groups =
            kinds(&Vec::from_iter(self.steps.iter().map(|step| step.map(|part| (4.1 * part / closest).round()))));
        let rest = |part: &Vec<Complex64>| {
            let mut sums = vec![(Complex64::ZERO, 0.0); groups.len()];
            for (k, &group) in groups.iter().enumerate() {
                sums[group] = (sums[group].0 + part[k], sums[group].1 + self.energies[k]);
            }
            let even = |k: usize| sums[groups[k]].0 * (self.energies[k] / f64::max(sums[groups[k]].1, TINY));
            Vec::from_iter((0..groups.len()).map(|k| part[k] - even(k)))
        };
        let rests = Vec::from_iter(parts.iter().map(rest));
        let (all, whole) =
            (sum_of(rests.iter()), products.iter().map(Complex64::norm_sqr).sum::<f64>().sqrt().max(TINY));
        let strays =
            rests.iter().flat_map(|own| own.iter().zip(&all)).map(|(own, all)| (own - all / PARTS as f64).norm_sqr());
        [all.iter().map(Complex64::norm_sqr).sum::<f64>().sqrt() / whole, strays.sum::<f64>().sqrt() / whole]
    }

    /// The shift, the broadening, and the vessel's direction with a z of 1.
    fn echo(
        &self,
        products: &[Complex64],
        places: &[Triple],
        slant_rad: f64,
        frames: usize,
    ) -> Option<(f64, f64, Triple)> {
        let is_alike = |&k: &usize| products[k].norm() > 0.3 * self.energies[k] && self.steps[k] != [0.0; 3];
        let (alike, most) =
            (Vec::from_iter((0..products.len()).filter(is_alike)), greatest(self.energies.iter().copied()));
        let (count, steps) = (alike.len(), Vec::from_iter(alike.iter().map(|&k| self.steps[k])));
        let correlations = Vec::from_iter(alike.iter().map(|&k| products[k] / self.energies[k]));
        let weights =
            Vec::from_iter(alike.iter().zip(&correlations).map(|(&k, own)| own.norm_sqr() * self.energies[k] / most));

        // Blood loses its correlation over time as its speckle does along the vessel, so a Gaussian is fitted to that.
        let axes =
            Vec::from_iter((0..self.dimensions).flat_map(|second| (0..=second).map(move |first| (first, second))));
        let term = |step: Triple, index: usize| {
            axes.get(index)
                .map_or(1.0, |&(first, second)| (1.0 + f64::from(first != second)) * step[first] * step[second])
        };
        let [plain, with_level] = [0, 1]
            .map(|more| LeastSquares::new(count, axes.len() + more, |k, index| weights[k] * term(steps[k], index)));
        if plain.rank(1e-4 * plain.largest()) < axes.len() {
            return None;
        }
        let loss = |k: usize| -2.0 * weights[k] * correlations[k].norm().ln();
        // Noise that differs from pixel to pixel takes the same share off every correlation.
        let has_level = with_level.rank(1e-4 * plain.largest()) > axes.len();
        let level = if has_level { with_level.solve(loss)[axes.len()].max(0.0) } else { 0.0 };
        let form = plain.solve(|k| loss(k) - weights[k] * level);
        // Across a thin vessel the speckle stays alike, so the side on which it falls fastest is the vessel's.
        let lean = slant_rad.tan();
        let courses = match self.dimensions {
            2 => vec![[-lean, 1.0, 0.0], [lean, 1.0, 0.0]],
            _ => (1..=24)
                .map(|k| f64::from(k) * PI / 12.0)
                .map(|side| [lean * side.cos(), lean * side.sin(), 1.0])
                .collect(),
        };
        let fall = |&course: &Triple| form.iter().enumerate().map(|(index, factor)| factor * term(course, index)).sum();
        let (side, steepest) = greatest_at(courses.iter().map(fall));
        let phases = Vec::from_iter(correlations.iter().map(|own| own.arg()));
        Some((
            self.shift(&steps, &phases, &weights, places, frames).unwrap_or(1.0),
            steepest.max(0.0).sqrt(),
            courses[side],
        ))
    }

    /// The phase from pixel to pixel gives the echo's wave vector, unless the frames have lost their carrier.
    fn shift(
        &self,
        steps: &[Triple],
        phases: &[f64],
        weights: &[f64],
        places: &[Triple],
        frames: usize,
    ) -> Option<f64> {
        let left = |vector: Triple, k: usize| (phases[k] - dot(steps[k], vector) + PI).rem_euclid(2.0 * PI) - PI;
        let squares = |value: &dyn Fn(usize) -> f64| (0..steps.len()).map(|k| value(k).powi(2)).sum::<f64>();
        let spread = |vector: Triple| (squares(&|k| weights[k] * left(vector, k)) / squares(&|k| weights[k])).sqrt();
        if spread([0.0; 3]) < 3.0 / (frames as f64).sqrt() + 0.01 {
            return None;
        }
        let guesses: Vec<Triple> = match self.dimensions {
            2 => (-4..=4).map(|k| f64::from(k) * 0.2).map(|bearing| [bearing.sin(), bearing.cos(), 0.0]).collect(),
            // Voxels are often too coarse to tell the echo's bearing. It lies between a plane wave's and a diverging one's.
            _ => {
                let middle = centroid(places.iter().copied());
                let usual = unit(along([0.0, 0.0, 1.0], middle, 3.0 / length(middle).max(TINY)));
                (0..25).map(|k| unit(along(usual, [f64::from(k % 5 - 2), f64::from(k / 5 - 2), 0.0], 0.2))).collect()
            }
        };
        // Low frequencies stay alike over a longer step, so short steps tell the mean frequency best.
        let weight = |k: usize| weights[k] / dot(steps[k], steps[k]);
        let fit = LeastSquares::new(steps.len(), self.dimensions, |k, axis| weight(k) * steps[k][axis]);
        let refined = |&guess: &Triple| {
            (0..4).fold(guess, |vector, _| along(vector, padded(fit.solve(|k| weight(k) * left(vector, k))), 1.0))
        };
        let fits = |&vector: &Triple| spread(vector) < 0.3 && length(vector) > 0.7 && length(vector) < 1.1;
        let vectors: Vec<Triple> = guesses.par_iter().map(refined).filter(fits).collect();
        // Coarse pixels allow several. In a plane the least correction is the safe one, and in a volume the likeliest beam.
        let doubt = |&vector: &Triple| match self.dimensions {
            2 => (length(vector) - 1.0).abs(),
            _ => distance(vector, centroid(guesses.iter().copied())),
        };
        vectors.get(least_at(vectors.iter().map(doubt)).0).map(|&vector| length(vector))
    }
}
