//! Delay-and-sum. One thread sums a whole tile, so the order does not depend on how many there are.

use bytemuck::Zeroable;
use num_complex::Complex32;
use rayon::prelude::*;

use super::fetch::Reader;
use super::table::{Entries, TileRow};
use super::{LANES, PAD, VECTORS, place};
use crate::backend::{FRACTION_BITS, Scene, Simd, TILE, View, cache};

/// Transmits whose table rows stay in the first-level cache while the receivers go by.
const GROUP: usize = 6;

/// The real and imaginary parts of a tile.
pub type TileSums = [[[f32; LANES]; 2]; VECTORS];

/// Sums every frame of `baseband` into `[frame][tile]`.
pub fn sum(scene: &Scene, table: &[TileRow], baseband: &[Complex32], sums: &mut [TileSums], simd: Simd) {
    let (rows, frame_length) = (scene.table_rows(), scene.traces() * (scene.band.rotor.len() + 2 * PAD));
    let tiles = table.len() / rows;
    sums.par_iter_mut().enumerate().for_each(|(index, sums)| {
        let (rows, frame) =
            (&table[index % tiles * rows..][..rows], &baseband[index / tiles * frame_length..][..frame_length]);
        simd.run(
            #[inline(always)]
            || sum_tile(scene, rows, frame, Reader::new(simd), sums),
        );
    });
}

/// The first and last samples that come before the delays of a round trip, unless either half has no weight.
#[inline(always)]
fn round_trip([out_low, out_high]: [i32; 2], [back_low, back_high]: [i32; 2]) -> Option<[i32; 2]> {
    (out_low <= out_high && back_low <= back_high)
        .then(|| [(out_low + back_low) >> FRACTION_BITS, (out_high + back_high) >> FRACTION_BITS])
}

#[inline(always)]
fn sum_tile(scene: &Scene, rows: &[TileRow], frame: &[Complex32], reader: Reader, sums: &mut TileSums) {
    let (samples, receivers, transmits) = (scene.band.rotor.len(), scene.elements.len(), scene.transmit_rows.len());
    let recorded = |&[low, high]: &[i32; 2]| high >= 0 && low < samples as i32;
    let trace = |transmit: usize, receiver: usize| {
        &frame[(scene.first_trace(transmit) + receiver) * (samples + 2 * PAD)..][..samples + 2 * PAD]
    };
    let last_delay = scene.last_delay();
    *sums = TileSums::zeroed();
    for first in (0..transmits).step_by(GROUP) {
        let end = transmits.min(first + GROUP);
        let heard = if scene.folded { end } else { receivers };
        for (receiver, back) in rows[..heard].iter().enumerate() {
            let (mut group, mut count) = ([(back, frame); GROUP], 0);
            for transmit in first.max(if scene.folded { receiver } else { 0 })..end {
                let out = &rows[scene.transmit_rows[transmit] as usize];
                let Some([low, high]) = round_trip(out.span, back.span).filter(recorded) else { continue };
                group[count] = (out, trace(transmit, receiver));
                count += 1;
                // The next receiver will want nearly the same samples of its own trace.
                if receiver + 1 < if scene.folded { transmit + 1 } else { receivers } {
                    let from = (low + PAD as i32).max(0) as usize;
                    let to = ((high + 2 * PAD as i32) as usize).min(samples + PAD).clamp(from, from + 128);
                    cache::prefetch(bytemuck::cast_slice(&trace(transmit, receiver + 1)[from..to]));
                }
            }
            if count == 0 {
                continue;
            }
            for (vector, [sum_re, sum_im]) in sums.iter_mut().enumerate() {
                let (mut re, mut im) = ([0.0f32; LANES], [0.0f32; LANES]);
                let heard = &back.entries[vector];
                for (out, trace) in &group[..count] {
                    if let Some(span) = round_trip(out.spans[vector], back.spans[vector]).filter(recorded) {
                        add_trace([&out.entries[vector], heard], trace, span, last_delay, reader, [&mut re, &mut im]);
                    }
                }
                for lane in 0..LANES {
                    sum_re[lane] += re[lane] * heard.re[lane] - im[lane] * heard.im[lane];
                    sum_im[lane] += re[lane] * heard.im[lane] + im[lane] * heard.re[lane];
                }
            }
        }
    }
}

#[inline(always)]
fn add_trace(
    [out, back]: [&Entries; 2],
    trace: &[Complex32],
    [low, high]: [i32; 2],
    last_delay: u32,
    reader: Reader,
    [re, im]: [&mut [f32; LANES]; 2],
) {
    let (mut index, mut fraction) = ([0; LANES], [0.0; LANES]);
    for lane in 0..LANES {
        let delay = out.delay[lane] + back.delay[lane];
        index[lane] = delay >> FRACTION_BITS;
        fraction[lane] = (delay & ((1 << FRACTION_BITS) - 1)) as f32 * (1.0 / (1 << FRACTION_BITS) as f32);
    }
    let [before_re, before_im, after_re, after_im] = reader.read(trace, &index, low, high);
    for lane in 0..LANES {
        let sample_re = before_re[lane] + fraction[lane] * (after_re[lane] - before_re[lane]);
        let sample_im = before_im[lane] + fraction[lane] * (after_im[lane] - before_im[lane]);
        let recorded = (out.delay[lane] + back.delay[lane]) as u32 <= last_delay;
        let (turn_re, turn_im) = if recorded { (out.re[lane], out.im[lane]) } else { (0.0, 0.0) };
        re[lane] += sample_re * turn_re - sample_im * turn_im;
        im[lane] += sample_re * turn_im + sample_im * turn_re;
    }
}

/// Lays one frame's tiles out as an image: the envelope, or two planes if `image` has room for them.
pub fn finish(view: &View, sums: &[TileSums], gain_exponent: i32, image: &mut [f32]) {
    let (rows, pixels, gain) = (view.row_z.len(), view.pixels(), 2f64.powi(gain_exponent));
    for (tile, sums) in sums[..view.tiles()].iter().enumerate() {
        let (left, top) = (tile / view.tiles_down() * TILE, tile % view.tiles_down() * TILE);
        for (vector, [re, im]) in sums.iter().enumerate() {
            for lane in 0..LANES {
                let (across, down) = place(vector, lane);
                if left + across >= view.columns || top + down >= rows {
                    continue;
                }
                // In f64 the squares neither overflow nor vanish.
                let (pixel, re, im) =
                    ((left + across) * rows + top + down, f64::from(re[lane]) * gain, f64::from(im[lane]) * gain);
                if image.len() == pixels {
                    image[pixel] = (re * re + im * im).sqrt() as f32;
                } else {
                    (image[pixel], image[pixels + pixel]) = (re as f32, im as f32);
                }
            }
        }
    }
}
