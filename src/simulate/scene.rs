//! A whole simulation: what stands still, what moves, and noise.

use std::collections::BTreeMap;
use std::ops::Range;

use bytemuck::cast_slice_mut;
use num_complex::Complex32;
use rayon::prelude::*;

use super::clock::Clock;
use super::mirror::Mirror;
use super::moments::Moments;
use super::motion::{self, Key};
use super::phantom::{Phantom, Scatterer};
use super::recorder::Recorder;
use super::streamlines::{Streamline, streamlines};
use super::tube::Tube;
use super::vessel::{Chance, Draws, Vessel};
use crate::backend::Simd;
use crate::error::Result;
use crate::model::{Data, Posture};
use crate::numerics::vector::{bounds, length};
use crate::numerics::{greatest, greatest_at};
use crate::{limits, memory};

pub struct Scene {
    /// With no samples, it gets enough for the last echo.
    pub clock: Clock,
    /// Each transmit's, with NaN for an element that is off.
    pub delays_s: Vec<Vec<f64>>,
    /// One page that stands still, or one for each frame.
    pub pages: Vec<Vec<Scatterer>>,
    pub vessels: Vec<Vessel>,
    pub moments: Moments,
    /// One for each moment.
    pub postures: Vec<Posture>,
    /// The rms of white noise, over the largest sample.
    pub noise: f64,
    /// For the places of things, and for their strengths and the noise.
    pub seeds: [u64; 2],
}

pub struct Recorded {
    pub samples: usize,
    pub data: Data,
    /// Each bubble's place in each frame, in the frames' order, as if the head stood still.
    pub bubbles: Vec<([f64; 3], usize)>,
}

/// All that echoes under the lens but the skull, where it lies before the head moves.
struct Contents<'a> {
    scene: &'a Scene,
    lines: Vec<Streamline<'a>>,
    tubes: Vec<Tube<'a>>,
    /// For each point: whether it is the same on every page, and whether it moves with the brain.
    stays: Vec<bool>,
    is_in_brain: Vec<bool>,
}

impl Contents<'_> {
    /// The points that stay, or the others, at a moment.
    fn points(&self, are_still: bool, moment: usize, posture: &Posture) -> impl Iterator<Item = Scatterer> {
        let Scene { pages, moments, .. } = self.scene;
        (0..self.stays.len()).filter(move |&k| self.stays[k] == are_still).map(move |k| {
            let at = |axis: usize| moments.at(moment, |frame| pages[frame][k].0[axis]);
            let (place, strength) =
                if are_still { pages[0][k] } else { ([0, 1, 2].map(at), pages[moment / moments.per_frame][k].1) };
            (if self.is_in_brain[k] { posture.brain } else { posture.skull }.moves(place), strength)
        })
    }

    /// The scatterers that are somewhere else at each moment.
    fn flowing(&self, moment: usize) -> Vec<Scatterer> {
        let posture = &self.scene.postures[moment];
        let blood = self.tubes.iter().flat_map(|tube| {
            let (present, own) = (tube.present(tube.vessel.travel_m[moment]), tube.vessel.strengths[moment]);
            present.map(move |(place, strength, _)| (posture.brain.moves(place), own * strength))
        });
        blood.chain(self.points(false, moment, posture)).collect()
    }

    fn places(&self) -> impl Iterator<Item = [f64; 3]> {
        let flowing = self.lines.iter().flat_map(|line| line.points.iter().copied());
        let points = self.scene.pages.iter().flatten().map(|&(place, _)| place);
        points.chain(flowing).chain(self.tubes.iter().flat_map(Tube::hull))
    }
}

/// Records a head in its key postures.
struct Studio<'a> {
    contents: &'a Contents<'a>,
    phantom: &'a Phantom<'a>,
    /// For a frame at a time, and for a moment.
    at_once: Recorder,
    in_turn: Recorder,
    simd: Simd,
}

impl Studio<'_> {
    /// Adds some `frames`, which are all that `recorded` holds.
    fn add(&self, recorded: &mut [f32], frames: Range<usize>, keys: &[Key]) -> Result<()> {
        let (contents, pool, length) = (self.contents, self.phantom.pool, recorded.len() / frames.len());
        let (first, count) = (frames.start * contents.scene.moments.per_frame, keys[0].shares.len());
        // Blood needs the skull's place only roughly, so each moment's takes the rays of one key.
        let nearest = Vec::from_iter((0..count).map(|k| greatest_at(keys.iter().map(|key| key.shares[k])).0));
        for (index, Key { posture, shares }) in keys.iter().enumerate() {
            let phantom = &self.phantom.moved(&posture.skull);
            let still = self.still(phantom, posture, length)?;
            let add_still = |(moment, (own, &share)): (usize, (&mut [f32], &f64))| {
                let echoes = &still[moment * own.len() % length..];
                own.iter_mut().zip(echoes).for_each(|(own, echo)| *own += share as f32 * echo);
            };
            let moments = recorded.par_chunks_mut(length * frames.len() / count);
            pool.install(|| moments.zip(shares).enumerate().for_each(add_still));
            let flowing = |k: usize| if nearest[k] == index { contents.flowing(first + k) } else { Vec::new() };
            self.in_turn.add(phantom, recorded, flowing)?;
            self.in_turn
                .add_lines(phantom, recorded, (&contents.lines, &posture.brain), &|k| (first + k, shares[k]))?;
        }
        Ok(())
    }

    /// One frame of the skull and of the points that stay.
    fn still(&self, phantom: &Phantom, posture: &Posture, length: usize) -> Result<Vec<f32>> {
        let (mut frame, delays_s) = (memory::filled("the echoes", length, 0.0)?, &self.contents.scene.delays_s);
        for face in phantom.loud_faces().filter(|_| phantom.is_volume) {
            let (mirror, comb, simd) = (Mirror::new(phantom, face)?, &self.at_once.comb, self.simd);
            phantom.pool.install(|| mirror.add(&mut frame, delays_s, comb, simd))?;
        }
        let faces = if phantom.is_volume { Vec::new() } else { phantom.reflectors() };
        let all = |_| faces.iter().copied().chain(self.contents.points(true, 0, posture)).collect();
        self.at_once.add(phantom, &mut frame, all).map(|()| frame)
    }
}

pub fn record(scene: &Scene, phantom: &Phantom, simd: Simd) -> Result<Recorded> {
    let (pool, wavelength_m, Moments { frames, per_frame }) = (phantom.pool, phantom.wavelength_m, scene.moments);
    let mut chance = Chance { places: Draws::new(scene.seeds[0]), strengths: Draws::new(scene.seeds[1]) };
    let (mut lines, mut tubes) = (Vec::new(), Vec::new());
    for vessel in &scene.vessels {
        if phantom.is_volume {
            tubes.push(Tube::new(vessel, wavelength_m, &mut chance)?);
        } else {
            lines.extend(pool.install(|| streamlines(vessel, wavelength_m, &mut chance))?);
        }
    }
    let (points, pulses) = (&scene.pages[0], scene.postures.iter().any(|own| own.brain != own.skull));
    let stays = points.iter().enumerate().map(|(k, own)| scene.pages.iter().all(|page| page[k] == *own)).collect();
    let is_in_brain = points.iter().map(|&(place, _)| !pulses || phantom.is_in_brain(place)).collect();
    let contents = Contents { scene, lines, tubes, stays, is_in_brain };

    let [low, high] = bounds(&Vec::from_iter(contents.places().chain(phantom.elements.iter().copied())));
    let corners_m = Vec::from_iter((0..8).map(|corner| [0, 1, 2].map(|axis| [low, high][corner >> axis & 1][axis])));
    let mut clock = scene.clock;
    if clock.samples == 0 {
        let poses = scene.postures.iter().flat_map(|own| [own.skull, own.brain]);
        let furthest_m = greatest(poses.flat_map(|pose| corners_m.iter().map(move |&at| length(pose.shift_m(at)))));
        let longest_s = longest_s(phantom, clock.center_hz, contents.places().chain(phantom.echoing_places()))?;
        let last_s =
            2.0 * (longest_s + furthest_m / phantom.water_m_s) + greatest(scene.delays_s.concat()) + clock.reach_s();
        clock.samples = (((last_s - clock.start_s) * clock.rate_hz).ceil() + 1.0).max(1.0) as usize;
        limits::check(
            "samples in a trace",
            clock.samples,
            limits::SAMPLES,
            "Give a `.number_of_samples`, or sample less often.",
        )?;
    }
    let length = clock.trace() * phantom.elements.len() * scene.delays_s.len();
    let count = (length / clock.parts()).saturating_mul(frames);
    let mut data = match clock.mixer_hz {
        Some(_) => Data::Complex(memory::filled("the echoes", count, Complex32::ZERO)?),
        None => Data::Single(memory::filled("the echoes", count, 0.0)?),
    };
    let all: &mut [f32] = match &mut data {
        Data::Complex(values) => cast_slice_mut(values),
        Data::Single(values) => values,
        _ => unreachable!("it is one of those"),
    };

    let [at_once, in_turn] = [1, per_frame].map(|moments| Recorder::new(clock, &scene.delays_s, moments, simd));
    let studio = Studio { contents: &contents, phantom, at_once, in_turn, simd };
    motion::blend(&scene.postures, (0..frames, per_frame), (&corners_m, wavelength_m), &mut |own, keys| {
        studio.add(&mut all[own.start * length..own.end * length], own, keys)
    })?;
    if scene.noise > 0.0 {
        pool.install(|| add_noise(all, clock.parts(), scene.noise, &mut chance.strengths));
    }

    let mut bubbles = Vec::new();
    for tube in contents.tubes.iter().filter(|tube| tube.vessel.bubbles > 0.0) {
        let clear = |frame: usize| {
            let present = tube.present(tube.vessel.frame_travel_m[frame]);
            present.filter(|&(.., is_clear)| is_clear).map(move |(place, ..)| (place, frame))
        };
        (0..frames).flat_map(clear).try_for_each(|bubble| memory::push("bubbles", &mut bubbles, bubble))?;
    }
    contents
        .lines
        .iter()
        .flat_map(|line| &line.bubbles)
        .try_for_each(|&bubble| memory::push("bubbles", &mut bubbles, bubble))?;
    memory::expect_room("bubbles", 3 * size_of_val(&bubbles[..]))?;
    bubbles.sort_by_key(|&(_, frame)| frame);
    Ok(Recorded { samples: clock.samples, data, bubbles })
}

/// Times are longest on the rim of a cloud of points: at the deepest of each thin column, or at the sides.
fn longest_s(phantom: &Phantom, center_hz: f64, points: impl Iterator<Item = [f64; 3]>) -> Result<f64> {
    let mut deepest = BTreeMap::new();
    for point in points {
        let known = deepest.entry([0, 1].map(|axis| (point[axis] * center_hz / 100.0).round() as i64)).or_insert(point);
        *known = if point[2] > known[2] { point } else { *known };
    }
    let rim = Vec::from_iter(deepest.into_values());
    let longest = |most_s: f32, some: &[[f64; 3]]| {
        Ok((phantom.rays)(some, phantom.skull.as_ref())?[0].iter().copied().fold(most_s, f32::max))
    };
    rim.chunks(phantom.most_points()).try_fold(0.0, longest).map(f64::from)
}

fn add_noise(all: &mut [f32], parts: usize, share: f64, draws: &mut Draws) {
    const RUN: usize = 1 << 16;
    let square = |sample: &[f32]| sample.iter().map(|&part| f64::from(part).powi(2)).sum::<f64>();
    let largest =
        all.par_chunks(RUN).map(|run| run.chunks_exact(parts).map(square).fold(0.0, f64::max)).reduce(|| 0.0, f64::max);
    let (rms, streams) =
        (share * (largest / parts as f64).sqrt(), Vec::from_iter(all.chunks(RUN).map(|_| draws.split())));
    all.par_chunks_mut(RUN)
        .zip(streams)
        .for_each(|(run, mut draws)| run.iter_mut().for_each(|own| *own += (rms * draws.normal()) as f32));
}
