//! Delay-and-sum. One thread sums a whole tile, so the order does not depend on how many there are.

use std::sync::Mutex;

use bytemuck::Zeroable;
use num_complex::Complex32;
use rayon::prelude::*;

use super::fetch::Reader;
use super::lanes::{LANES, PAD, TileValues};
use super::pack::{self, Entries, SourceTile};
use super::receivers;
use super::times::{Scan, Times};
use crate::backend::{FRACTION_BITS, Scene, Shot, Simd, View, cache};
use crate::interrupt;

/// Transmits whose entries stay in the first-level cache while the receivers go by.
const GROUP: usize = 6;

/// One tile of one frame.
#[derive(Clone, Copy)]
struct Tile<'a> {
    scene: &'a Scene,
    sources: &'a [SourceTile],
    frame: &'a [Complex32],
    simd: Simd,
    reader: Reader,
    last_delay: u32,
}

/// What is made of each tile.
#[derive(Clone, Copy)]
pub struct Making<'a> {
    pub view: &'a View,
    /// Whether each shot is summed alone, though the view sums them all.
    pub is_apart: bool,
    pub images: usize,
}

/// Sums every frame of `baseband` into `[frame][tile][image]`.
pub fn sum(
    scene: &Scene,
    making: Making,
    table: &[SourceTile],
    baseband: &[Complex32],
    sums: &mut [TileValues],
    simd: Simd,
) {
    let view = making.view;
    let (count, tiles, length) = (scene.sources(), view.tiles.count(), frame_length(scene));
    sums.par_chunks_mut(making.images).enumerate().for_each_init(
        || receiver_values(scene, view),
        |values, (index, sums)| {
            let (sources, frame) =
                (&table[index % tiles * count..][..count], &baseband[index / tiles * length..][..length]);
            if !interrupt::is_asked() {
                Tile::new(scene, sources, frame, simd).reduce(making, values, sums);
            }
        },
    );
}

/// The same in a volume. `tables` has room for one tile on each thread, which makes it and then sums every frame with it.
pub fn sum_volume(
    scan: Scan,
    making: Making,
    tables: &mut [SourceTile],
    baseband: &[Complex32],
    sums: &mut [TileValues],
    simd: Simd,
) {
    let scene = scan.medium.scene;
    let view = making.view;
    let frames = sums.chunks_mut(view.tiles.count() * making.images);
    let queue = Mutex::new((0.., frames.map(|frame| frame.chunks_mut(making.images)).collect::<Vec<_>>()));
    let next = || {
        let (tiles, frames) = &mut *queue.lock().ok()?;
        tiles.next().zip(frames.iter_mut().map(Iterator::next).collect::<Option<Vec<_>>>())
    };
    tables.par_chunks_mut(scene.sources()).with_max_len(1).for_each(|sources| {
        let (mut times, mut values) = (Times::new(scene.elements.len()), receiver_values(scene, view));
        while let Some((tile, sums)) = next().filter(|_| !interrupt::is_asked()) {
            pack::fill_tile(scan, tile, &mut times, sources, simd);
            for (frame, sums) in baseband.chunks(frame_length(scene)).zip(sums) {
                Tile::new(scene, sources, frame, simd).reduce(making, &mut values, sums);
            }
        }
    });
}

/// The samples in a frame of baseband.
pub fn frame_length(scene: &Scene) -> usize {
    scene.traces.count() * (scene.band.rotor.len() + 2 * PAD)
}

fn receiver_values(scene: &Scene, view: &View) -> Vec<TileValues> {
    vec![TileValues::zeroed(); if view.needs_receivers() { scene.elements.len() } else { 0 }]
}

impl<'a> Tile<'a> {
    fn new(scene: &'a Scene, sources: &'a [SourceTile], frame: &'a [Complex32], simd: Simd) -> Self {
        Self { scene, sources, frame, simd, reader: Reader::new(simd), last_delay: scene.last_delay() }
    }

    /// Makes each of the view's images. `values` is room for the receivers'.
    fn reduce(self, Making { view, is_apart, images }: Making, values: &mut [TileValues], sums: &mut [TileValues]) {
        let shots = &self.scene.traces.shots;
        let summed_shots = if is_apart || view.reduction.keeps_transmits { 1 } else { shots.len() };
        let groups = shots.len() / summed_shots;
        for (shots, sums) in shots.chunks(summed_shots).zip(sums.chunks_mut(images / groups)) {
            if view.needs_receivers() {
                self.sum::<true>(shots, values);
                receivers::reduce(&view.reduction, &self.scene.element_order, self.sources, values, sums);
            } else {
                self.sum::<false>(shots, sums);
            }
        }
    }

    /// Sums some transmits into `sums[0]`, or with `KEEP` into each receiver's own.
    fn sum<const KEEP: bool>(self, shots: &[Shot], sums: &mut [TileValues]) {
        self.simd.run(
            #[inline(always)]
            || {
                sums.fill(TileValues::zeroed());
                for shots in shots.chunks(GROUP) {
                    let receivers = shots.iter().map(|shot| shot.receivers as usize).max().unwrap_or(0);
                    for receiver in 0..receivers {
                        self.add_receiver(shots, receiver, &mut sums[if KEEP { receiver } else { 0 }]);
                    }
                }
            },
        );
    }

    /// Adds what one receiver recorded of a group of transmits.
    #[inline(always)]
    fn add_receiver(self, shots: &[Shot], receiver: usize, sums: &mut TileValues) {
        let (samples, back) = (self.scene.band.rotor.len(), &self.sources[receiver]);
        let recorded = |&[low, high]: &[i32; 2]| high >= 0 && low < samples as i32;
        let trace = |shot: &Shot, receiver: usize| {
            &self.frame[(shot.first_trace as usize + receiver) * (samples + 2 * PAD)..][..samples + 2 * PAD]
        };
        let (mut group, mut count) = ([(back, self.frame); GROUP], 0);
        for shot in shots.iter().filter(|shot| receiver < shot.receivers as usize) {
            let out = &self.sources[shot.source as usize];
            let Some([low, high]) = round_trip(out.span, back.span).filter(recorded) else { continue };
            group[count] = (out, trace(shot, receiver));
            count += 1;
            // The next receiver will want nearly the same samples of its own trace.
            if receiver + 1 < shot.receivers as usize {
                let from = (low + PAD as i32).max(0) as usize;
                let to = ((high + 2 * PAD as i32) as usize).min(samples + PAD).clamp(from, from + 128);
                cache::prefetch(bytemuck::cast_slice(&trace(shot, receiver + 1)[from..to]));
            }
        }
        if count == 0 {
            return;
        }
        let (last_delay, reader) = (self.last_delay, self.reader);
        for (vector, [sum_re, sum_im]) in sums.iter_mut().enumerate() {
            let (mut re, mut im) = ([0.0f32; LANES], [0.0f32; LANES]);
            let received = &back.entries[vector];
            for (out, trace) in &group[..count] {
                if let Some(span) = round_trip(out.spans[vector], back.spans[vector]).filter(recorded) {
                    add_trace([&out.entries[vector], received], trace, span, last_delay, reader, [&mut re, &mut im]);
                }
            }
            for lane in 0..LANES {
                sum_re[lane] += re[lane] * received.re[lane] - im[lane] * received.im[lane];
                sum_im[lane] += re[lane] * received.im[lane] + im[lane] * received.re[lane];
            }
        }
    }
}

/// The first and last samples that come before the delays of a round trip, unless either half has no weight.
#[inline(always)]
pub fn round_trip([out_low, out_high]: [i32; 2], [back_low, back_high]: [i32; 2]) -> Option<[i32; 2]> {
    (out_low <= out_high && back_low <= back_high)
        .then(|| [(out_low + back_low) >> FRACTION_BITS, (out_high + back_high) >> FRACTION_BITS])
}

/// Adds a trace's samples at the delays of a round trip, turned by the phasor of the way out.
#[inline(always)]
pub fn add_trace(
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
