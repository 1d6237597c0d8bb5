//! Compares images and compounds them, as `[image][plane][pixel]`. `kernels/shots.cu` does the same.

use num_complex::Complex32;
use rayon::prelude::*;

use super::flow::RUN_PIXELS;
use crate::backend::{Pairs, Simd};
use crate::error::Result;
use crate::memory;

/// The sums are those of the values over their `peak`.
pub fn correlate(images: &[f32], pixels: usize, pairs: &Pairs, peak: f32, simd: Simd) -> Result<Vec<Complex32>> {
    let (mut all, scale) = (memory::filled("Doppler images", pixels, Complex32::ZERO)?, f64::from(peak).powi(-2));
    let [before, after] = [-pairs.offset, pairs.offset].map(|reach| (reach.max(0) as usize).min(pixels));
    all[before..pixels - after].par_chunks_mut(RUN_PIXELS).enumerate().for_each(|(run, all)| {
        let (mut sums, first, count) = ([[0.0; RUN_PIXELS]; 2], run * RUN_PIXELS, all.len());
        let planes =
            |image: usize, from: usize| [0, 1].map(|plane| &images[(2 * image + plane) * pixels + from..][..count]);
        simd.run(
            #[inline(always)]
            || {
                for image in pairs.images.clone() {
                    let (own, other) = (planes(image, first + before), planes(image + pairs.lag, first + after));
                    for k in 0..count {
                        let (re, im) = (f64::from(own[0][k]), f64::from(own[1][k]));
                        sums[0][k] += re * f64::from(other[0][k]) + im * f64::from(other[1][k]);
                        sums[1][k] += re * f64::from(other[1][k]) - im * f64::from(other[0][k]);
                    }
                }
            },
        );
        for (k, sum) in all.iter_mut().enumerate() {
            *sum = Complex32::new((sums[0][k] * scale) as f32, (sums[1][k] * scale) as f32);
        }
    });
    Ok(all)
}

/// `images` are those of the compounded frames, and then those of each shot.
pub fn compound(images: &mut [f32], pixels: usize, shots: usize, turns: &[f32], simd: Simd) -> Result<()> {
    let (frames, apart) = images.split_at_mut(images.len() / (1 + shots));
    let mut phasors = memory::filled("Doppler images", pixels, Complex32::ONE)?;
    frames.fill(0.0);
    for (shot, own) in apart.chunks(frames.len()).enumerate() {
        let late = shot as f32 - (shots - 1) as f32 / 2.0;
        phasors
            .par_iter_mut()
            .zip(turns)
            .with_min_len(4096)
            .for_each(|(phasor, turn)| *phasor = Complex32::cis(-late * turn));
        frames.par_chunks_mut(2 * pixels).zip(own.par_chunks(2 * pixels)).for_each(|(frame, own)| {
            let ((sum_re, sum_im), (re, im)) = (frame.split_at_mut(pixels), own.split_at(pixels));
            simd.run(
                #[inline(always)]
                || {
                    for k in 0..pixels {
                        sum_re[k] += re[k] * phasors[k].re - im[k] * phasors[k].im;
                        sum_im[k] += re[k] * phasors[k].im + im[k] * phasors[k].re;
                    }
                },
            );
        });
    }
    Ok(())
}
