//! Adds the echoes of scatterers and streamlines to frames.

use std::iter::repeat;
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
use crate::model::Pose;
use crate::{interrupt, memory};

pub struct Recorder {
    /// What is fired at each moment of a frame.
    firings: Vec<Firing>,
    pub comb: Comb,
    /// The numbers that a moment records.
    length: usize,
}

struct Firing {
    waves: Waves,
    /// Each transmit's element and its delay, if they all fire one.
    singles: Option<Vec<(usize, f64)>>,
}

/// What the moments that are recorded count as, each with a share of its echo.
pub type Shares<'a> = &'a (dyn Fn(usize) -> (usize, f64) + Sync);

/// The echoes of some points of a line, as `[point][trace][row]`. The rows start at the `first` number of a trace.
struct Stretch<'a> {
    line: &'a Streamline<'a>,
    /// The moment of a frame.
    firing: usize,
    points: Range<usize>,
    first: usize,
    rows: usize,
    echoes: Vec<f32>,
}

impl Recorder {
    /// A frame's transmits are fired at so many moments.
    pub fn new(clock: Clock, delays_s: &[Vec<f64>], per_frame: usize, simd: Simd) -> Self {
        let alone = |wave: &Vec<f64>| {
            let mut firing = wave.iter().copied().enumerate().filter(|(_, delay_s)| !delay_s.is_nan());
            firing.next().filter(|_| firing.next().is_none())
        };
        let (together, comb) = (delays_s.len() / per_frame, Comb::new(clock, simd));
        let firing =
            |own: &[Vec<f64>]| Firing { waves: Waves::new(clock, own, simd), singles: own.iter().map(alone).collect() };
        Self {
            firings: delays_s.chunks(together).map(firing).collect(),
            comb,
            length: clock.trace() * together * delays_s[0].len(),
        }
    }

    /// Adds the echoes of each moment's scatterers to whole frames. The rays of many moments are found together.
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
                    let frames = all[first * self.length..].par_chunks_mut(self.length).zip(&shares).enumerate();
                    phantom.pool.install(|| {
                        frames.try_for_each(|(k, (frame, own))| {
                            self.add_moment(first + k, frame, &paths, &points[own.clone()])
                        })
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
    fn add_moment(&self, moment: usize, frame: &mut [f32], paths: &Paths, points: &[(usize, f32)]) -> Result<()> {
        const TOGETHER: usize = 160;
        let Firing { waves, singles } = &self.firings[moment % self.firings.len()];
        let range = |some: &[(usize, f32)]| some[0].0..some[0].0 + some.len();
        let (clock, elements) = (&waves.clock, waves.elements);
        if let Some(singles) = singles.as_ref().filter(|_| !points.is_empty()) {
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

    /// Each point's echo is found once, where the brain lies in a `pose`, and then weighted for every moment.
    pub fn add_lines(
        &self,
        phantom: &Phantom,
        all: &mut [f32],
        (lines, pose): (&[Streamline], &Pose),
        shares: Shares,
    ) -> Result<()> {
        /// The numbers of the echoes that are held at a time.
        const HELD: usize = 1 << 24;
        let (clock, mut held) = (&self.firings[0].waves.clock, Vec::new());
        let (parts, traces) = (clock.parts(), self.length / clock.trace());
        // Few points reach few samples, and that keeps the products small.
        let together = ((1 << 15) / traces).clamp(1, 48);
        for line in lines {
            let paths = phantom.paths(&Vec::from_iter(line.points.iter().map(|&point| pose.moves(point))), None)?;
            let runs = (0..paths.points).step_by(together).map(|first| first..paths.points.min(first + together));
            for (points, (firing, Firing { waves, .. })) in
                runs.flat_map(|run| repeat(run).zip(self.firings.iter().enumerate()))
            {
                let band = waves.band(&paths, points.clone())?;
                let (first, rows) = (band.samples.start * parts, band.samples.len() * parts);
                let mut echoes = memory::filled("the echoes", rows * traces * points.len(), 0.0)?;
                let each = echoes.par_chunks_mut((rows * traces).max(1)).zip(points.clone());
                phantom.pool.install(|| {
                    each.try_for_each(|(own, point)| waves.add(&band, &paths, &[(point, 1.0)], own, rows))
                })?;
                held.extend((rows > 0).then_some(Stretch { line, firing, points, first, rows, echoes }));
                if held.iter().map(|own| own.echoes.len()).sum::<usize>() > HELD {
                    phantom.pool.install(|| self.weigh(all, &std::mem::take(&mut held), shares))?;
                }
            }
        }
        phantom.pool.install(|| self.weigh(all, &held, shares))
    }

    fn weigh(&self, all: &mut [f32], stretches: &[Stretch], shares: Shares) -> Result<()> {
        let (per_frame, trace) = (self.firings.len(), self.firings[0].waves.clock.trace());
        // So many frames stay in the cache while every stretch is added to them.
        let (length, together) = (per_frame * self.length, ((1 << 18) / self.length).clamp(16, 64));
        all.par_chunks_mut(together * length).enumerate().try_for_each(|(run, frames)| {
            let (count, mut strengths) = (frames.len() / length, Vec::new());
            let mut sums = memory::filled(
                "the echoes",
                stretches.iter().map(|own| own.echoes.len() / own.points.len() * count).max().unwrap_or(0),
                0.0,
            )?;
            for Stretch { line, firing, points, first, rows, echoes } in stretches {
                strengths.clear();
                for frame in run * together..run * together + count {
                    line.strengths(points.clone(), shares(frame * per_frame + firing), &mut strengths);
                }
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
                let traces = frames
                    .chunks_mut(self.length)
                    .skip(*firing)
                    .step_by(per_frame)
                    .flat_map(|own| own.chunks_mut(trace));
                for (trace, sums) in traces.zip(sums.chunks(*rows)) {
                    trace[*first..].iter_mut().zip(sums).for_each(|(own, sum)| *own += sum);
                }
            }
            interrupt::check()
        })
    }
}
