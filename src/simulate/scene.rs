//! A whole simulation: what stands still, what moves, and noise.

use std::collections::BTreeMap;

use bytemuck::cast_slice_mut;
use num_complex::Complex32;
use rayon::prelude::*;

use super::clock::Clock;
use super::mirror::Mirror;
use super::phantom::{Phantom, Scatterer};
use super::recorder::Recorder;
use super::streamlines::streamlines;
use super::tube::Tube;
use super::vessel::{Chance, Draws, Vessel};
use crate::backend::Simd;
use crate::error::Result;
use crate::model::Data;
use crate::numerics::greatest;
use crate::{limits, memory};

pub struct Scene {
    /// With no samples, it gets enough for the last echo.
    pub clock: Clock,
    /// Each transmit's, with NaN for an element that is off.
    pub delays_s: Vec<Vec<f64>>,
    /// One page that stands still, or one for each frame.
    pub pages: Vec<Vec<Scatterer>>,
    pub vessels: Vec<Vessel>,
    pub frames: usize,
    /// The rms of white noise, over the largest sample.
    pub noise: f64,
    /// For the places of things, and for their strengths and the noise.
    pub seeds: [u64; 2],
}

pub struct Recorded {
    pub samples: usize,
    pub data: Data,
    /// Each bubble's place in each frame, in the frames' order.
    pub bubbles: Vec<([f64; 3], usize)>,
}

pub fn record(scene: &Scene, phantom: &Phantom, simd: Simd) -> Result<Recorded> {
    let (pool, wavelength_m) = (phantom.pool, phantom.wavelength_m);
    let mut chance = Chance { places: Draws::new(scene.seeds[0]), strengths: Draws::new(scene.seeds[1]) };
    let (mut lines, mut tubes, mut mirrors, mut still) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    if phantom.is_volume {
        mirrors = phantom.loud_faces().map(|face| Mirror::new(phantom, face)).collect::<Result<_>>()?;
        tubes = scene.vessels.iter().map(|own| Tube::new(own, wavelength_m, &mut chance)).collect::<Result<_>>()?;
    } else {
        still = phantom.reflectors();
        for vessel in &scene.vessels {
            lines.extend(pool.install(|| streamlines(vessel, wavelength_m, &mut chance))?);
        }
    }
    let mut clock = scene.clock;
    if clock.samples == 0 {
        let points = scene.pages.iter().flatten().chain(&still).map(|&(place, _)| place);
        let flowing =
            lines.iter().flat_map(|line| line.points.iter().copied()).chain(tubes.iter().flat_map(Tube::hull));
        let longest_s =
            longest_s(phantom, clock.center_hz, points.chain(flowing).chain(mirrors.iter().map(|own| own.middle_m)))?;
        let last_s = 2.0 * longest_s + greatest(scene.delays_s.concat()) + clock.reach_s();
        clock.samples = (((last_s - clock.start_s) * clock.rate_hz).ceil() + 1.0).max(1.0) as usize;
        limits::check(
            "samples in a trace",
            clock.samples,
            limits::SAMPLES,
            "Give a `.number_of_samples`, or sample less often.",
        )?;
    }
    let length = clock.trace() * phantom.elements.len() * scene.delays_s.len();
    let count = (length / clock.parts()).saturating_mul(scene.frames);
    let mut data = match clock.mixer_hz {
        Some(_) => Data::Complex(memory::filled("the echoes", count, Complex32::ZERO)?),
        None => Data::Single(memory::filled("the echoes", count, 0.0)?),
    };
    let all: &mut [f32] = match &mut data {
        Data::Complex(values) => cast_slice_mut(values),
        Data::Single(values) => values,
        _ => unreachable!("it is one of those"),
    };

    let recorder = Recorder::new(clock, &scene.delays_s, simd);
    for mirror in &mirrors {
        pool.install(|| mirror.add(&mut all[..length], &scene.delays_s, &recorder.comb, simd))?;
    }
    // A scatterer that is the same on every page stands still too.
    let stays = Vec::from_iter(
        scene.pages[0].iter().enumerate().map(|(k, own)| scene.pages.iter().all(|page| page[k] == *own)),
    );
    let of_page = |page: usize, is_still: bool| {
        scene
            .pages
            .get(page)
            .into_iter()
            .flatten()
            .zip(&stays)
            .filter(move |&(_, &own)| own == is_still)
            .map(|(&own, _)| own)
    };
    recorder.add(phantom, &mut all[..length], |_| still.iter().copied().chain(of_page(0, true)).collect())?;
    (1..scene.frames).for_each(|frame| all.copy_within(..length, frame * length));
    let blood =
        |frame| tubes.iter().flat_map(move |tube| tube.present(frame)).map(|(place, strength, _)| (place, strength));
    recorder.add(phantom, all, |frame| blood(frame).chain(of_page(frame, false)).collect())?;
    recorder.add_lines(phantom, all, &lines)?;
    if scene.noise > 0.0 {
        pool.install(|| add_noise(all, clock.parts(), scene.noise, &mut chance.strengths));
    }

    let mut bubbles = Vec::new();
    for (tube, _) in tubes.iter().zip(&scene.vessels).filter(|(_, vessel)| vessel.bubbles > 0.0) {
        let clear = |frame: usize| {
            tube.present(frame).filter(|&(.., is_clear)| is_clear).map(move |(place, ..)| (place, frame))
        };
        (0..scene.frames).flat_map(clear).try_for_each(|bubble| memory::push("bubbles", &mut bubbles, bubble))?;
    }
    lines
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
    let longest =
        |most_s: f32, some: &[[f64; 3]]| Ok((phantom.rays)(some, None)?[0].iter().copied().fold(most_s, f32::max));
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
