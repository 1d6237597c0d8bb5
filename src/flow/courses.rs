//! Courses over a block's frames that are known to be clutter. A filter removes them, and is designed from what they leave.

use num_complex::{Complex32, Complex64};
use rayon::prelude::*;

use crate::backend::Projection;
use crate::error::Result;
use crate::memory;
use crate::numerics::series::strips;
use crate::numerics::{mean, widened};

/// A course that has less than this share of its length left beside some others adds nothing.
const NEW: f64 = 1e-3;

/// They are orthonormal, have no mean, and are 0 at the frames that were dropped.
#[derive(Default)]
pub struct Courses(Vec<Vec<f64>>);

/// What is new in a course beside some orthonormal others, at unit length.
fn beside(course: &[f64], others: &[Vec<Complex64>]) -> Option<Vec<Complex64>> {
    let norm = |all: &[Complex64]| all.iter().map(Complex64::norm_sqr).sum::<f64>().sqrt();
    let mut own = Vec::from_iter(course.iter().map(Complex64::from));
    let whole = norm(&own);
    for other in others.iter().chain(others) {
        let part: Complex64 = own.iter().zip(other).map(|(own, other)| own * other.conj()).sum();
        own.iter_mut().zip(other).for_each(|(own, other)| *own -= part * other);
    }
    let left = norm(&own);
    (left > NEW * whole).then(|| own.iter().map(|own| own / left).collect())
}

impl Courses {
    pub fn new(given: &[Vec<f64>], recorded: &[bool]) -> Result<Self> {
        memory::expect_room("the clutter filter", 48 * recorded.len() * given.len())?;
        let (mut basis, frames) = (Vec::new(), recorded.iter().filter(|&&own| own).count());
        for course in given.iter().take(frames / 4) {
            let level = mean(course.iter().zip(recorded).filter(|own| *own.1).map(|own| *own.0));
            let own = Vec::from_iter(
                course.iter().zip(recorded).map(|(own, &is_there)| if is_there { own - level } else { 0.0 }),
            );
            basis.extend(beside(&own, &basis));
        }
        Ok(Self(basis.iter().map(|own| own.iter().map(|own| own.re).collect()).collect()))
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Takes them out of each column of a matrix that has a row for every frame.
    fn leave(&self, matrix: &mut [Complex64]) {
        /// The columns that a thread takes at least, and the most parts that it is worth cutting the matrix into.
        const RUN: usize = 16;
        const PARTS: usize = 32;
        let Some(width) = self.0.first().map(|course| matrix.len() / course.len()) else { return };
        let run = width.div_ceil(PARTS).max(RUN);
        strips(matrix, width, run).into_par_iter().for_each(|mut rows| {
            for course in &self.0 {
                let mut parts = vec![Complex64::ZERO; run];
                for (row, weight) in rows.iter().zip(course) {
                    parts.iter_mut().zip(&**row).for_each(|(part, own)| *part += own * weight);
                }
                for (row, weight) in rows.iter_mut().zip(course) {
                    row.iter_mut().zip(&parts).for_each(|(own, part)| *own -= part * weight);
                }
            }
        });
    }

    /// The covariance of what they leave, from that of the frames.
    pub fn of_covariance(&self, mut matrix: Vec<Complex64>) -> Vec<Complex64> {
        let Some(length) = self.0.first().map(Vec::len) else { return matrix };
        for _ in 0..2 {
            self.leave(&mut matrix);
            (0..length)
                .flat_map(|row| (0..row).map(move |column| (row, column)))
                .for_each(|(row, column)| matrix.swap(row * length + column, column * length + row));
        }
        matrix
    }

    /// The same for some pixels' frames, as `[frame][pixel]`.
    pub fn of_sample(&self, sample: Vec<Complex32>) -> Result<Vec<Complex64>> {
        let mut sample = memory::collected_in_parallel("the clutter filter", sample.par_iter().map(widened))?;
        self.leave(&mut sample);
        Ok(sample)
    }

    /// Makes a filter remove them too. It leaves one of its `frames` at least.
    pub fn add_to(&self, filter: &mut Projection, frames: usize) {
        let Some(length) = self.0.first().map(Vec::len) else { return };
        let mut basis =
            Vec::from_iter(filter.vectors.chunks(length).map(|own| Vec::from_iter(own.iter().map(widened))));
        for course in &self.0 {
            let Some(own) = beside(course, &basis).filter(|_| basis.len() + 1 < frames) else { continue };
            filter.vectors.extend(own.iter().map(|own| Complex32::new(own.re as f32, own.im as f32)));
            basis.push(own);
        }
    }
}
