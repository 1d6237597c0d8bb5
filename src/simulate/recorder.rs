//! Adds the echoes of scatterers and streamlines to frames.

use std::ops::Range;

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
use rayon::prelude::*;

use super::clock::Clock;
use super::comb::Comb;
use super::echoes::Waves;
use super::phantom::{Paths, Phantom, Scatterer};
use super::streamlines::Streamline;
use crate::backend::Simd;
use crate::error::Result;
use crate::{interrupt, memory};

pub struct Recorder {
    waves: Waves,
    pub comb: Comb,
    /// Each transmit's element and its delay, if they all fire one.
    singles: Option<Vec<(usize, f64)>>,
    /// The numbers in a frame.
    length: usize,
}

/// The echoes of some points of a line, as `[point][trace][row]`. The rows start at the `first` number of a trace.
struct Stretch<'a> {
    line: &'a Streamline<'a>,
    points: Range<usize>,
    first: usize,
    rows: usize,
    echoes: Vec<f32>,
}

impl Recorder {
    pub fn new(clock: Clock, delays_s: &[Vec<f64>], simd: Simd) -> Self {
        let alone = |wave: &Vec<f64>| {
            let mut firing = wave.iter().copied().enumerate().filter(|(_, delay_s)| !delay_s.is_nan());
            firing.next().filter(|_| firing.next().is_none())
        };
        let (waves, length) = (Waves::new(clock, delays_s, simd), clock.trace() * delays_s.len() * delays_s[0].len());
        Self { waves, comb: Comb::new(clock, simd), singles: delays_s.iter().map(alone).collect(), length }
    }

    /// Adds the echoes of each frame's scatterers. The rays of many frames are found together.
    pub fn add(&self, phantom: &Phantom, all: &mut [f32], scatterers: impl Fn(usize) -> Vec<Scatterer>) -> Result<()> {
        let (frames, most) = (all.len() / self.length, phantom.most_points());
        // What waits belongs to the frames from the first on.
        let (mut first, mut waiting, mut shares) = (0, Vec::<Scatterer>::new(), Vec::<Range<usize>>::new());
        for frame in 0..frames {
            // Points at like depths go together, since a short span of time takes few frequencies.
            let mut own = scatterers(frame);
            own.sort_by(|one, other| one.0[2].total_cmp(&other.0[2]));
            let mut rest = &own[..];
            loop {
                let (some, later) = rest.split_at(rest.len().min(most - waiting.len()));
                shares.push(waiting.len()..waiting.len() + some.len());
                waiting.extend(some);
                if later.is_empty() && frame + 1 < frames {
                    break;
                } else if !waiting.is_empty() {
                    let paths = phantom.paths(&Vec::from_iter(waiting.iter().map(|&(place, _)| place)), None)?;
                    let points =
                        Vec::from_iter(waiting.iter().enumerate().map(|(k, &(_, strength))| (k, strength as f32)));
                    let frames = all[first * self.length..].par_chunks_mut(self.length).zip(&shares);
                    phantom.pool.install(|| {
                        frames.try_for_each(|(frame, own)| self.add_frame(frame, &paths, &points[own.clone()]))
                    })?;
                }
                (first, waiting, shares, rest) = (frame, Vec::new(), Vec::new(), later);
                if rest.is_empty() {
                    break;
                }
            }
        }
        Ok(())
    }

    /// The `points` follow each other in their paths.
    fn add_frame(&self, frame: &mut [f32], paths: &Paths, points: &[(usize, f32)]) -> Result<()> {
        const TOGETHER: usize = 160;
        let (waves, range) = (&self.waves, |some: &[(usize, f32)]| some[0].0..some[0].0 + some.len());
        let (clock, elements) = (&waves.clock, waves.elements);
        if let Some(singles) = self.singles.as_ref().filter(|_| !points.is_empty()) {
            let (own, span_s) = (range(points), waves.span_s(paths, range(points)));
            let of = |element: usize| paths.of(element).0[own.clone()].iter().zip(&paths.of(element).1[own.clone()]);
            frame.par_chunks_mut(clock.trace()).enumerate().for_each_init(Vec::new, |ticks, (index, trace)| {
                let (sender, delay_s) = singles[index / elements];
                let echoes = of(sender).zip(of(index % elements)).zip(points).map(
                    |(((&out_s, out), (&back_s, back)), (_, strength))| {
                        (f64::from(out_s) + f64::from(back_s) + delay_s, out * back * strength)
                    },
                );
                if !interrupt::is_asked() {
                    self.comb.add(trace, span_s, echoes, ticks);
                }
            });
            return interrupt::check();
        }
        points.chunks(TOGETHER).try_for_each(|some| {
            let band = waves.band(paths, range(some))?;
            waves.add(&band, paths, some, &mut frame[band.samples.start * clock.parts()..], clock.trace())
        })
    }

    /// Each point's echo is found once, and then weighted for every frame.
    pub fn add_lines(&self, phantom: &Phantom, all: &mut [f32], lines: &[Streamline]) -> Result<()> {
        /// The numbers of the echoes that are held at a time.
        const HELD: usize = 1 << 24;
        let (waves, mut held) = (&self.waves, Vec::new());
        let (parts, traces) = (waves.clock.parts(), waves.elements * waves.transmits);
        // Few points reach few samples, and that keeps the products small.
        let together = ((1 << 15) / traces).clamp(1, 48);
        for line in lines {
            let paths = phantom.paths(&line.points, None)?;
            for points in (0..paths.points).step_by(together).map(|first| first..paths.points.min(first + together)) {
                let band = waves.band(&paths, points.clone())?;
                let rows = band.samples.len() * parts;
                let mut echoes = memory::filled("the echoes", rows * traces * points.len(), 0.0)?;
                let each = echoes.par_chunks_mut((rows * traces).max(1)).zip(points.clone());
                phantom.pool.install(|| {
                    each.try_for_each(|(own, point)| waves.add(&band, &paths, &[(point, 1.0)], own, rows))
                })?;
                held.extend((rows > 0).then(|| Stretch {
                    line,
                    points,
                    first: band.samples.start * parts,
                    rows,
                    echoes,
                }));
                if held.iter().map(|own| own.echoes.len()).sum::<usize>() > HELD {
                    phantom.pool.install(|| self.weigh(all, &std::mem::take(&mut held)))?;
                }
            }
        }
        phantom.pool.install(|| self.weigh(all, &held))
    }

    fn weigh(&self, all: &mut [f32], stretches: &[Stretch]) -> Result<()> {
        // So many frames stay in the cache while every stretch is added to them.
        let (together, trace) = (((1 << 18) / self.length).clamp(16, 64), self.waves.clock.trace());
        all.par_chunks_mut(together * self.length).enumerate().try_for_each(|(share, frames)| {
            let (count, mut strengths) = (frames.len() / self.length, Vec::new());
            let mut sums = memory::filled(
                "the echoes",
                stretches.iter().map(|own| own.echoes.len() / own.points.len() * count).max().unwrap_or(0),
                0.0,
            )?;
            for Stretch { line, points, first, rows, echoes } in stretches {
                strengths.clear();
                (0..count).for_each(|frame| line.strengths(points.clone(), share * together + frame, &mut strengths));
                let height = echoes.len() / points.len();
                let (echoes, sums) =
                    (MatRef::from_column_major_slice(echoes, height, points.len()), &mut sums[..height * count]);
                let strengths = MatRef::from_column_major_slice(&strengths, points.len(), count);
                matmul(
                    MatMut::from_column_major_slice_mut(sums, height, count),
                    Accum::Replace,
                    echoes,
                    strengths,
                    1.0,
                    Par::Seq,
                );
                for (trace, sums) in frames.chunks_mut(trace).zip(sums.chunks(*rows)) {
                    trace[*first..].iter_mut().zip(sums).for_each(|(own, sum)| *own += sum);
                }
            }
            interrupt::check()
        })
    }
}
