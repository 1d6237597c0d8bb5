//! Traces into baseband.

use num_complex::Complex32;
use rayon::prelude::*;

use super::lanes::PAD;
use crate::backend::{Acquisitions, Band, Scene, Simd};
use crate::error::Result;
use crate::memory;
use crate::model::Frames;

/// Outputs whose sums stay in registers while the taps go by.
const OUTPUTS: usize = 32;

/// Fills `baseband` from the frames that begin at `first_frame`.
pub fn demodulate(
    scene: &Scene,
    frames: &Frames,
    first_frame: usize,
    baseband: &mut [Complex32],
    simd: Simd,
) -> Result<()> {
    demodulate_traces(&scene.band, &scene.traces.acquisitions, scene.holds_ends(), frames, first_frame, baseband, simd)
}

/// Some traces of one frame in baseband, for the host's own measurements.
pub struct Baseband {
    values: Vec<Complex32>,
    samples: usize,
}

impl Baseband {
    /// From the first of the frames, with a trace for each of the `acquisitions`.
    pub fn new(
        band: &Band,
        acquisitions: &[Acquisitions],
        holds_ends: bool,
        frames: &Frames,
        simd: Simd,
    ) -> Result<Self> {
        let samples = band.rotor.len();
        let mut values = memory::filled("baseband", acquisitions.len() * (samples + 2 * PAD), Complex32::ZERO)?;
        demodulate_traces(band, acquisitions, holds_ends, frames, 0, &mut values, simd)?;
        Ok(Self { values, samples })
    }

    pub fn trace(&self, index: usize) -> &[Complex32] {
        &self.values[index * (self.samples + 2 * PAD) + PAD..][..self.samples]
    }
}

fn demodulate_traces(
    band: &Band,
    acquisitions: &[Acquisitions],
    holds_ends: bool,
    frames: &Frames,
    first_frame: usize,
    baseband: &mut [Complex32],
    simd: Simd,
) -> Result<()> {
    let count = band.rotor.len();
    let stream_length = count.div_ceil(band.up).next_multiple_of(OUTPUTS) + band.length;
    let buffer = |streams: usize| memory::filled("a trace's samples", streams * stream_length, 0.0);
    let scratch = || Ok((buffer(band.down)?, buffer(band.streams())?));
    let traces = baseband.par_chunks_mut(count + 2 * PAD).enumerate().with_min_len(32);
    let results = traces.map_init(scratch, |scratch: &mut Result<_>, (index, out)| {
        let (padded, streams) = scratch.as_mut().map_err(|error| Some(error.clone()))?;
        let frame_start = (first_frame + index / acquisitions.len()) * frames.traces();
        let Acquisitions { traces, gains } = acquisitions[index % acquisitions.len()];
        let parts = [0, 1].map(|part| (frames.start(frame_start + traces[part] as usize), gains[part]));
        simd.run(
            #[inline(always)]
            || {
                let finite = gather(band, holds_ends, frames, parts, padded, streams);
                filter(band, streams, &mut out[PAD..PAD + count]);
                if finite { Ok(()) } else { Err(None) }
            },
        )
    });
    // Threads would race to name a bad sample, so the first is looked for afterwards.
    results.try_for_each(|result| result).map_err(|error| error.unwrap_or_else(|| frames.not_finite()))
}

/// Adds the traces at some starts, with their gains, and deals their samples out to the filter's streams. False if one is not finite.
#[inline(always)]
fn gather(
    band: &Band,
    holds_ends: bool,
    frames: &Frames,
    parts: [(usize, f32); 2],
    padded: &mut [f32],
    streams: &mut [f32],
) -> bool {
    let (stream_length, end) = (streams.len() / band.streams(), band.lead + frames.shape[0]);
    let mut finite = true;
    streams.fill(0.0);
    for (plane, streams) in streams.chunks_mut(band.down * stream_length).enumerate() {
        let Some(numbers) = frames.plane(plane) else { continue };
        for (start, gain) in parts.into_iter().filter(|&(_, gain)| gain != 0.0) {
            finite &= numbers.copy_as_f32(start, &mut padded[band.lead..end]);
            if holds_ends {
                let (first, last) = (padded[band.lead], padded[end - 1]);
                padded[..band.lead].fill(first);
                padded[end..].fill(last);
            }
            if band.down == 1 {
                streams.iter_mut().zip(&*padded).for_each(|(sum, sample)| *sum += gain * sample);
                continue;
            }
            for (offset, stream) in streams.chunks_mut(stream_length).enumerate() {
                let dealt = padded[offset..].iter().step_by(band.down);
                stream.iter_mut().zip(dealt).for_each(|(sum, sample)| *sum += gain * sample);
            }
        }
    }
    finite
}

#[inline(always)]
fn filter(band: &Band, streams: &[f32], out: &mut [Complex32]) {
    let stream_length = streams.len() / band.streams();
    for (phase, taps) in band.taps.chunks(band.streams() * band.length).enumerate() {
        for step in (0..out.len().div_ceil(band.up)).step_by(OUTPUTS) {
            let (mut re, mut im) = ([0.0f32; OUTPUTS], [0.0f32; OUTPUTS]);
            for (taps, stream) in taps.chunks(band.length).zip(streams.chunks(stream_length)) {
                for (tap, inputs) in taps.iter().zip(stream[step..].windows(OUTPUTS)) {
                    for k in 0..OUTPUTS {
                        re[k] += tap.re * inputs[k];
                        im[k] += tap.im * inputs[k];
                    }
                }
            }
            let first = (step * band.up + phase).min(out.len());
            let sums = re.iter().zip(&im).map(|(&re, &im)| Complex32::new(re, im));
            let outputs = out[first..].iter_mut().zip(&band.rotor[first..]);
            if band.up == 1 {
                outputs.zip(sums).for_each(|((out, rotor), sum)| *out = sum * rotor);
            } else {
                outputs.step_by(band.up).zip(sums).for_each(|((out, rotor), sum)| *out = sum * rotor);
            }
        }
    }
}
