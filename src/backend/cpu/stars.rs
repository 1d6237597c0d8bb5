//! Each element's echo from a few points of the brain. `kernels/stars.cu` is its twin.

use num_complex::Complex32;
use rayon::prelude::*;

use super::fetch::Reader;
use super::lanes::{LANES, PAD, VECTORS};
use super::pack::SourceTile;
use super::sum::{add_trace, frame_length, round_trip};
use crate::backend::{STAR_RUN, Scene, Simd};

/// The real and imaginary parts of one element's echoes from a vector of stars.
type Sums = [[f32; LANES]; 2];

/// The most vectors of stars that read a trace while it is in the cache.
const TOGETHER: usize = 4;

/// Fills `[star][element]`. Each frame of `baseband` has the next `per_frame` stars of the `table`.
pub fn echoes(
    scene: &Scene,
    table: &[SourceTile],
    baseband: &[Complex32],
    per_frame: usize,
    echoes: &mut [Complex32],
    simd: Simd,
) {
    const { assert!(STAR_RUN == LANES) };
    let elements = scene.elements.len();
    let frames = echoes.par_chunks_mut(per_frame * elements).zip(baseband.par_chunks(frame_length(scene)));
    frames.enumerate().for_each(|(index, (echoes, frame))| {
        echoes.par_chunks_mut(TOGETHER * LANES * elements).enumerate().for_each(|(part, echoes)| {
            let mut sums = vec![Sums::default(); echoes.len() / LANES];
            simd.run(
                #[inline(always)]
                || add_frame(scene, table, frame, index * per_frame / LANES + part * TOGETHER, &mut sums, simd),
            );
            for (star, echoes) in echoes.chunks_mut(elements).enumerate() {
                for (echo, [re, im]) in echoes.iter_mut().zip(&sums[star / LANES * elements..]) {
                    *echo = Complex32::new(re[star % LANES], im[star % LANES]);
                }
            }
        });
    });
}

/// Adds every trace into `[vector][element]`, for the vectors of stars from `first` on.
#[inline(always)]
fn add_frame(scene: &Scene, table: &[SourceTile], frame: &[Complex32], first: usize, sums: &mut [Sums], simd: Simd) {
    let (samples, sources, elements) = (scene.band.rotor.len(), scene.sources(), scene.elements.len());
    let (last_delay, reader, are_folded) = (scene.last_delay(), Reader::new(simd), scene.traces.are_folded());
    for (sender, shot) in scene.traces.shots.iter().enumerate() {
        let traces = frame.chunks(samples + 2 * PAD).skip(shot.first_trace as usize).take(shot.receivers as usize);
        for (receiver, trace) in traces.enumerate() {
            let share = if are_folded { 0.5 } else { 1.0 };
            for (vector, sums) in (first..).zip(sums.chunks_mut(elements)) {
                let (tile, vector) = (&table[vector / VECTORS * sources..], vector % VECTORS);
                let (out, back) = (&tile[shot.source as usize], &tile[receiver]);
                let span = round_trip(out.spans[vector], back.spans[vector]);
                let Some(span) = span.filter(|&[low, high]| high >= 0 && low < samples as i32) else { continue };
                let ([mut re, mut im], back) = (Sums::default(), &back.entries[vector]);
                add_trace([&out.entries[vector], back], trace, span, last_delay, reader, [&mut re, &mut im]);
                for &element in &[receiver, sender][..1 + usize::from(are_folded)] {
                    let [sum_re, sum_im] = &mut sums[element];
                    for lane in 0..LANES {
                        sum_re[lane] += share * (re[lane] * back.re[lane] - im[lane] * back.im[lane]);
                        sum_im[lane] += share * (re[lane] * back.im[lane] + im[lane] * back.re[lane]);
                    }
                }
            }
        }
    }
}
