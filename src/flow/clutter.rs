//! Designs the clutter filter: orthonormal vectors over a block's frames, which are 0 at those that were dropped.

use std::f64::consts::PI;

use num_complex::{Complex32, Complex64};

use super::courses::Courses;
use super::order::{self, Head};
use crate::backend::{Projection, Resources};
use crate::beamform::output::overflow;
use crate::error::Result;
use crate::memory;
use crate::model::{Ensemble, Filter};
use crate::numerics::{largest_eigenpairs, orthonormalize_beside, polynomials};

/// The high-pass filter takes out polynomials up to this degree besides its cosines, which alone would leave a slow
/// drift's kinks at the block's ends.
const DRIFT_DEGREE: usize = 4;

/// What a filter is designed from.
pub trait Signals {
    /// The sum of `frame[i] * conj(frame[j])`, at `i * count + j`.
    fn covariance(&mut self) -> Result<Vec<Complex64>>;

    /// The frames of some pixels from all over the image, as `[frame][pixel]`.
    fn sample(&mut self) -> Result<Vec<Complex32>>;

    fn head(&self) -> Head;
}

pub struct Designer {
    ensemble: Ensemble,
    /// That of the last block, and its order: a polynomial's degree, or else how many vectors it removes.
    pub filter: Projection,
    pub order: usize,
    /// Whether that serves any block that has all its frames.
    is_general: bool,
}

impl Designer {
    /// The ensemble's filter must be [settled](Ensemble::settled).
    pub fn new(ensemble: Ensemble) -> Self {
        Self { ensemble, filter: Projection::default(), order: 0, is_general: false }
    }

    /// Makes the filter for a block, and gives the singular values that it found on the way. It removes the `courses` too.
    pub fn design(
        &mut self,
        recorded: &[bool],
        courses: &Courses,
        signals: &mut dyn Signals,
        resources: &Resources,
    ) -> Result<Option<Vec<f64>>> {
        let (length, filter, pool) = (recorded.len(), self.ensemble.filter, resources.workers.pool());
        let frames: Vec<usize> = (0..length).filter(|&frame| recorded[frame]).collect();
        let is_whole = frames.len() == length && courses.count() == 0;
        if self.is_general && is_whole {
            return Ok(None);
        }
        let (chooses, wanted) = (self.ensemble.chooses(), self.ensemble.singular_values(length));
        let mut count = self
            .ensemble
            .vectors(if chooses { (frames.len() - courses.count()).max(2) } else { length })
            .min(frames.len());
        memory::expect_room("the clutter filter", 48 * (count + courses.count() + 10) * length)?;
        let (whole, mut sample) = (chooses.then(|| signals.sample()).transpose()?, Ok(Vec::new()));
        // The sample is made ready while a GPU sums the covariance.
        let pairs = pool.in_place_scope(|scope| {
            if let Some(whole) = whole {
                scope.spawn(|_| sample = courses.of_sample(whole));
            }
            let of_count = |wanted: usize| {
                let covariance = || signals.covariance().map(|own| pool.install(|| courses.of_covariance(own)));
                singular_pairs(wanted.min(frames.len() - courses.count()), &frames, length, covariance, resources)
            };
            wanted.map(of_count).transpose()
        })?;
        let sample = sample?;
        let sample = Vec::from_iter(
            frames.iter().map(|frame| &sample[frame * sample.len() / length..][..sample.len() / length]),
        );
        let Some((wanted, pairs)) = wanted.zip(pairs) else {
            let cosines = if let Filter::HighPass(_) = filter { count.saturating_sub(DRIFT_DEGREE) } else { 0 };
            let compared = if chooses { frames.len().min(Ensemble::COMPARED) } else { count };
            let basis = smooth_basis(&frames, length, compared, cosines.max(1));
            if chooses && count > 0 {
                count = pool.install(|| order::of_polynomial(&basis, &sample, count));
            }
            let vectors = basis[..count].iter().map(|vector| vector.iter().map(|&value| value.into()));
            (self.filter, self.is_general) = (spread(vectors, &frames, length, false), is_whole && !chooses);
            self.order = count.saturating_sub(matches!(filter, Filter::Polynomial(_) | Filter::AutoPolynomial).into());
            courses.add_to(&mut self.filter, frames.len());
            return Ok(None);
        };
        let (removed, keeps) = match filter {
            Filter::SvdBand(low, _) => (low.min(pairs.len())..pairs.len(), true),
            _ if chooses && !pairs.is_empty() => {
                let head = signals.head();
                (0..pool.install(|| order::of_svd(&pairs, &sample, count, &head)), false)
            }
            _ => (0..pairs.len(), false),
        };
        self.order = if keeps { removed.start } else { removed.end };
        self.filter = spread(pairs[removed].iter().map(|(_, vector)| vector.iter().copied()), &frames, length, keeps);
        if !keeps {
            courses.add_to(&mut self.filter, frames.len());
        }
        Ok(Some((0..wanted).map(|k| pairs.get(k).map_or(0.0, |&(value, _)| value)).collect()))
    }
}

/// The filter of vectors that have a value at some `frames` of `length`.
fn spread(
    vectors: impl ExactSizeIterator<Item = impl Iterator<Item = Complex64>>,
    frames: &[usize],
    length: usize,
    keeps: bool,
) -> Projection {
    let mut all = vec![Complex32::ZERO; vectors.len() * length];
    for (whole, vector) in all.chunks_mut(length).zip(vectors) {
        frames
            .iter()
            .zip(vector)
            .for_each(|(&frame, value)| whole[frame] = Complex32::new(value.re as f32, value.im as f32));
    }
    Projection { vectors: all, keeps }
}

/// `count` orthonormal vectors over some `frames` of `length`. They span so many of the slowest `cosines`, of which the
/// first is the constant, and polynomials of rising degree.
fn smooth_basis(frames: &[usize], length: usize, count: usize, cosines: usize) -> Vec<Vec<f64>> {
    let times: Vec<f64> = frames.iter().map(|&frame| (2 * frame + 1) as f64 / length as f64 - 1.0).collect();
    let slowest: Vec<f64> = times.iter().map(|time| (PI / 2.0 * time).sin()).collect();
    // The cosines are polynomials too: Chebyshev's, of the slowest that is not constant.
    let mut basis = polynomials(&slowest, cosines.min(count));
    for mut drift in polynomials(&times, count + 1 - basis.len().max(1)).into_iter().skip(1) {
        orthonormalize_beside(&mut drift, &basis);
        basis.push(drift);
    }
    basis
}

/// The `count` strongest singular values of some frames of a block of `length`, each with its vector over those frames.
fn singular_pairs(
    count: usize,
    frames: &[usize],
    length: usize,
    covariance: impl FnOnce() -> Result<Vec<Complex64>>,
    resources: &Resources,
) -> Result<Vec<(f64, Vec<Complex64>)>> {
    if count == 0 {
        return Ok(Vec::new());
    }
    let mut matrix = covariance()?;
    let energy: f64 = frames.iter().map(|frame| matrix[frame * length + frame].re).sum();
    if !energy.is_finite() {
        return Err(overflow());
    }
    if energy <= 0.0 {
        return Ok(Vec::new());
    }
    // The rows become the solver's columns, which conjugates a Hermitian matrix.
    let entries = frames.iter().flat_map(|row| frames.iter().map(move |column| row * length + column));
    let scale = energy.recip();
    for (to, from) in entries.enumerate() {
        matrix[to] = matrix[from].conj() * scale;
    }
    let matrix = &mut matrix[..frames.len().pow(2)];
    // The library keeps a buffer for each thread that uses it, and ours end with the session.
    let pairs = resources.workers.pool().install(|| largest_eigenpairs(matrix, frames.len(), count))?;
    Ok(pairs.into_iter().map(|(value, vector)| ((value.max(0.0) * energy).sqrt(), vector)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_basis_stays_orthonormal_up_to_the_most_vectors_and_across_gaps() {
        for frames in [(0..64).collect::<Vec<_>>(), (0..64).filter(|frame| frame % 9 > 2 && frame / 8 != 4).collect()] {
            let count = frames.len() - 1;
            for cosines in [1, count - DRIFT_DEGREE] {
                let basis = smooth_basis(&frames, 64, count, cosines);
                for (i, j) in (0..count * count).map(|pair| (pair / count, pair % count)) {
                    let dot: f64 = basis[i].iter().zip(&basis[j]).map(|(a, b)| a * b).sum();
                    assert!((dot - f64::from(i == j)).abs() < 1e-9, "{i} {j} {dot}");
                }
            }
        }
    }

    #[test]
    fn the_high_pass_filter_is_3_db_down_at_its_cutoff_and_deep_below_it() {
        for (length, cutoff) in
            [(16, 0.1), (32, 0.05), (64, 0.1), (200, 0.01), (200, 0.05), (200, 0.15), (200, 0.3), (2000, 0.02)]
        {
            let ensemble =
                Ensemble { filter: Filter::HighPass(cutoff), frame_rate_hz: Some(1.0), ..Ensemble::default() };
            let (count, frames) = (ensemble.vectors(length), (0..length).collect::<Vec<_>>());
            let basis = smooth_basis(&frames, length, count, count.saturating_sub(DRIFT_DEGREE).max(1));
            let gain_db = |turns: f64| {
                let part = |vector: &Vec<f64>| -> Complex64 {
                    (0..).zip(vector).map(|(k, value)| Complex64::cis(2.0 * PI * turns * f64::from(k)) * value).sum()
                };
                10.0 * (1.0 - basis.iter().map(|vector| part(vector).norm_sqr()).sum::<f64>() / length as f64)
                    .abs()
                    .log10()
            };
            let (step, periods) = (0.5 / length as f64, cutoff * length as f64);
            let gains = [cutoff / 4.0, cutoff / 2.0, cutoff - step, cutoff + step, 1.5 * cutoff].map(gain_db);
            let [quarter, half] = if periods >= 6.0 { [-80.0, -50.0] } else { [-40.0, -19.0] };
            assert!(gains[0] < quarter && gains[1] < half, "{length} {cutoff} {gains:?}");
            assert!(gains[2] < -3.0 && gains[3] > -3.0 && gains[4] > -1.2, "{length} {cutoff} {gains:?}");
        }
    }
}
