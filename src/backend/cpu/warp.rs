//! Moves images by a little. `kernels/warp.cu` does the same.

use num_complex::Complex32;
use rayon::prelude::*;

use crate::backend::{Carrier, LEAVES, Pass, Scene, Shifts, Simd, TAPS, ViewId, passes, warped_together};

/// The pixels that a thread makes at a time.
const RUN: usize = 2048;

pub struct Warp<'a> {
    pub scene: &'a Scene,
    pub carriers: &'a [Carrier],
    pub simd: Simd,
}

impl Warp<'_> {
    /// From the first of two places among the `images` to the second.
    pub fn run(&self, images: &mut [f32], [from, to]: [usize; 2], shifts: &[Shifts], passing: &mut [f32]) {
        let (view, passes, together) =
            (self.scene.view(ViewId::Image), passes(self.scene), warped_together(self.scene));
        for (done, shifts) in (0..).step_by(together).zip(shifts.chunks(together)) {
            let [from, to] = [from, to].map(|first| view.values_of(first + done..first + done + shifts.len()));
            let (mut made, mut spare) = passing[..2 * from.len()].split_at_mut(from.len());
            self.pass(passes[0], &images[from], made, shifts);
            if let [_, middle, _] = passes[..] {
                self.pass(middle, made, spare, shifts);
                std::mem::swap(&mut made, &mut spare);
            }
            self.pass(passes[passes.len() - 1], made, &mut images[to], shifts);
        }
    }

    fn pass(&self, pass: Pass, from: &[f32], to: &mut [f32], shifts: &[Shifts]) {
        let (view, pixels) = (self.scene.view(ViewId::Image), self.carriers.len());
        let images = to.par_chunks_mut(view.planes * pixels).zip(from.par_chunks(view.planes * pixels));
        images.enumerate().for_each(|(image, (to, from))| {
            let ((re, im), from) = (to.split_at_mut(pixels), from.split_at(pixels));
            let mut of_imaginary = im.chunks_mut(RUN);
            let runs = Vec::from_iter(re.chunks_mut(RUN).map(|re| (re, of_imaginary.next().unwrap_or_default())));
            runs.into_par_iter().enumerate().for_each(|(run, (re, im))| {
                self.simd.run(
                    #[inline(always)]
                    || {
                        for (k, re) in re.iter_mut().enumerate() {
                            let value = resampled(pass, self.carriers, &shifts[image / view.kept], from, run * RUN + k);
                            // An envelope has one plane, and is never negative.
                            *re = if im.is_empty() { value.re.max(0.0) } else { value.re };
                            im.get_mut(k).into_iter().for_each(|im| *im = value.im);
                        }
                    },
                );
            });
        });
    }
}

#[inline(always)]
fn resampled(pass: Pass, carriers: &[Carrier], shifts: &Shifts, (re, im): (&[f32], &[f32]), pixel: usize) -> Complex32 {
    let Carrier { place, wave, phase, stretch, part } = carriers[pixel];
    if part >= LEAVES && pass.axis == 2 {
        return Complex32::ZERO;
    }
    let rows = &shifts.parts[(part % LEAVES) as usize];
    let at = |row: &[f32; 4]| row[0] * place[0] + row[1] * place[1] + row[2] * place[2] + row[3];
    let shift = [at(&rows[0]), at(&rows[1]), at(&rows[2]) + stretch * at(&shifts.sinking)];
    let value = |pixel: usize| Complex32::new(re[pixel], im.get(pixel).copied().unwrap_or(0.0));
    let mut angle = pass.phases * phase;
    for axis in 0..3 {
        angle += if pass.turned >> axis & 1 == 1 { wave[axis] * shift[axis] } else { 0.0 };
    }
    if pass.length == 1 {
        return value(pixel) * Complex32::cis(angle);
    }
    let (axis, stride, last) = (pass.axis as usize, pass.stride as usize, pass.length as i32 - 1);
    let own = ((pixel as u32 / pass.stride) % pass.length) as i32;
    let start = pixel - own as usize * stride;
    let (before, after) = ((own - 1).max(0), (own + 1).min(last));
    let along = |index: i32| carriers[start + index as usize * stride].place[axis];
    let pitch = (along(after) - along(before)) / (after - before) as f32;
    let steps = (shift[axis] / pitch).max(-(own + 1) as f32).min((last + 1 - own) as f32);
    let (whole, turn) = (steps.floor(), if axis == 2 { 0.0 } else { wave[axis] * pitch });
    let (fraction, first) = ((steps - whole).clamp(1e-6, 1.0 - 1e-6), own + whole as i32 + 1 - TAPS as i32 / 2);
    // A windowed sinc. Its sine is the same for every tap but for the sign, and cancels against their sum.
    let mut weights = [0.0f32; TAPS];
    for (tap, weight) in weights.iter_mut().enumerate() {
        let off = fraction + (TAPS as i32 / 2 - 1 - tap as i32) as f32;
        let window = 1.0 - off * off * (4.0 / (TAPS * TAPS) as f32);
        *weight = window * window / if tap % 2 == 0 { off } else { -off };
    }
    let total = weights.iter().sum::<f32>().recip();
    // Past an end, the last pixel goes on with the carrier.
    let (step, mut index, mut sum) = (
        if axis == 2 { Complex32::ONE } else { Complex32::cis(-turn) },
        (first + TAPS as i32 - 1).clamp(0, last),
        Complex32::ZERO,
    );
    for tap in (0..TAPS).rev() {
        let next = (first + tap as i32).clamp(0, last);
        sum = if next == index { sum } else { sum * step }
            + value(start + next as usize * stride) * (weights[tap] * total);
        index = next;
    }
    sum * Complex32::cis(angle + turn * (steps - (index - own) as f32))
}
