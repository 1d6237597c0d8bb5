//! One mode of a source: how its samples were taken, and its frames.

use std::collections::BTreeSet;
use std::f64::consts::TAU;

use num_complex::Complex32;

use super::modes::Cycle;
use super::pulses::pulses;
use super::shots::{Asked, Lack, Shot, Source, wanted_frames};
use super::timing::{Timing, keep_in_step};
use crate::error::{Error, Kind, Result, Warning};
use crate::interrupt;
use crate::model::shape::Axes;
use crate::model::{Data, Transmits};
use crate::numerics::{least, span};

/// Whether elements share one y, as those of a row do, but for the rounding of a file's numbers.
pub fn is_level(y_m: impl IntoIterator<Item = f64>) -> bool {
    let mut y_m = y_m.into_iter();
    y_m.next().is_none_or(|first_m| y_m.all(|own_m| (own_m - first_m).abs() <= 1e-6))
}

pub struct Acquisition {
    pub places_m: Vec<[f64; 3]>,
    pub speed_m_s: Option<f64>,
    pub rate_hz: f64,
    pub center_hz: f64,
    pub mixer_hz: Option<f64>,
    pub transmits: Transmits,
    /// One for all transmits, or one for each. They have the lens's delay taken out.
    pub starts_s: Vec<f64>,
    pub lens_delay_s: f64,
    pub gains: Vec<f64>,
    /// The columns of the source that are read.
    pub columns: Vec<usize>,
    /// The element on each of those in each transmit, unless each has its own.
    pub wiring: Option<Vec<Vec<Option<usize>>>>,
    pub timing: Timing,
    pub lacks: Vec<Lack>,
    pub samples: usize,
    pub cycle: Cycle,
    /// Those that are wanted, and how many there are.
    pub frames: Vec<usize>,
    pub count: usize,
    /// For each transmit, a factor that makes the phase of IQ count from time 0.
    turns: Vec<Complex32>,
}

impl Acquisition {
    pub(super) fn new(source: &Source, mut cycle: Cycle, asked: &Asked, warnings: &mut Vec<Warning>) -> Result<Self> {
        warnings.extend(keep_in_step(source, &mut cycle));
        let count = cycle[0].len() * (source.moments.len() / source.shots.len());
        let frames = wanted_frames(asked.frames.as_deref(), count)?;
        let timing = Timing::of_mode(source, &cycle, &frames, asked, warnings);
        let shots = Vec::from_iter(cycle.iter().map(|own| &source.shots[own[0]]));
        let alone = |shot: &&Shot| {
            let mut firing = (0..shot.delays_s.len()).filter(|&element| !shot.delays_s[element].is_nan());
            firing.next().filter(|_| firing.next().is_none())
        };
        let singles: Option<Vec<usize>> = shots.iter().map(alone).collect();
        // Single elements have no delays, so each one's goes into its start.
        let start_s = |shot: &&Shot| {
            shot.start_s - source.lens_delay_s - singles.as_ref().map_or(0.0, |_| least(shot.delays_s.clone()))
        };
        let mut starts_s = Vec::from_iter(shots.iter().map(start_s));
        if span(&starts_s)[1] - span(&starts_s)[0] < 1e-11 {
            starts_s.truncate(1);
        }
        // Where every element always has the same column, the columns are put in the elements' order.
        let first = shots[0];
        let own: Option<Vec<usize>> = first.channels.iter().copied().collect();
        let own = own.filter(|_| shots.iter().all(|shot| shot.channels == first.channels));
        let width = shots.iter().flat_map(|shot| shot.channels.iter().flatten()).max().map_or(0, |last| last + 1);
        let wiring = |shot: &&Shot| {
            let mut elements = vec![None; width];
            shot.channels
                .iter()
                .enumerate()
                .for_each(|(element, channel)| channel.iter().for_each(|&own| elements[own] = Some(element)));
            elements
        };
        let turn = |(shot, start_s): (&&Shot, &f64)| {
            Complex32::cis(((-first.band_hz * (start_s - shot.lead_s)).fract() * TAU) as f32)
        };
        let mut acquisition = Self {
            places_m: source.places_m.clone(),
            speed_m_s: source.speed_m_s,
            rate_hz: first.rate_hz,
            center_hz: 0.0,
            mixer_hz: first.is_iq.then_some(first.band_hz),
            transmits: singles.map_or_else(
                || Transmits::Delayed(shots.iter().map(|shot| shot.delays_s.clone()).collect()),
                Transmits::Single,
            ),
            turns: shots.iter().zip(starts_s.iter().cycle()).map(turn).collect(),
            starts_s,
            lens_delay_s: source.lens_delay_s,
            gains: Vec::new(),
            wiring: own.is_none().then(|| shots.iter().map(wiring).collect()),
            columns: own.unwrap_or_else(|| (0..width).collect()),
            timing,
            lacks: source.lacks.clone(),
            samples: first.samples,
            cycle,
            frames,
            count,
        };
        let echoes = || acquisition.gather(source, &acquisition.frames[..1]);
        (acquisition.center_hz, acquisition.gains) = pulses(&shots, echoes, asked.center_hz, warnings)?;
        Ok(acquisition)
    }

    /// The size of the frames that are wanted.
    pub fn dims(&self) -> Vec<usize> {
        vec![self.samples, self.columns.len(), self.cycle.len(), self.frames.len()]
    }

    /// Some frames as `[samples, receivers, transmits, frames]`.
    pub(super) fn gather(&self, source: &Source, frames: &[usize]) -> Result<Data> {
        self.try_gather(source, frames).map_err(|error| match error.kind {
            Kind::TooLarge => {
                let (count, size) = (frames.len(), Axes::Channels.size(&self.dims()[..3]));
                Error::new(
                    error.kind,
                    format!("There is no room for {count} frames of {size}. Read fewer, with '`frames`'."),
                )
            }
            _ => error,
        })
    }

    fn try_gather(&self, source: &Source, frames: &[usize]) -> Result<Data> {
        let (repeats, shot, mut all) = (self.cycle[0].len(), self.samples * self.columns.len(), None);
        let (length, stored) = (shot * self.cycle.len(), |frame: usize| frame / repeats);
        // Whole stored frames are read in parts of some 16 million values, so the file is never in memory twice.
        let together = (1usize << 24).div_ceil(shot.saturating_mul(source.shots.len()));
        let follows = |&one: &usize, &next: &usize| {
            (stored(one)..=stored(one) + 1).contains(&stored(next)) && stored(one) / together == stored(next) / together
        };
        for own in frames.chunk_by(follows) {
            interrupt::check()?;
            let some = Vec::from_iter(BTreeSet::from_iter(own.iter().map(|frame| frame % repeats)));
            let shots =
                Vec::from_iter(some.iter().flat_map(|&repeat| self.cycle.iter().map(move |shots| shots[repeat])));
            let part = (source.read)(&shots, stored(own[0])..stored(own[own.len() - 1]) + 1, &self.columns)?;
            let (real, imaginary) = part.parts();
            let all = match &mut all {
                Some(all) => all,
                None => all.insert(Data::like(real, imaginary.is_some(), length.saturating_mul(frames.len()))?),
            };
            for &frame in own {
                let index = some.partition_point(|&repeat| repeat < frame % repeats)
                    + some.len() * (stored(frame) - stored(own[0]));
                all.extend((real, imaginary), index * length..(index + 1) * length);
            }
        }
        let mut all = all.expect("a frame is wanted");
        if let Data::Complex(values) = &mut all {
            let turned =
                values.chunks_mut(shot).zip(self.turns.iter().cycle()).filter(|&(_, &turn)| turn != Complex32::ONE);
            turned.for_each(|(values, turn)| values.iter_mut().for_each(|value| *value *= turn));
        }
        Ok(all)
    }
}
