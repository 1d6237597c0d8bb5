//! Finds the isolated bubbles of each frame.

use rayon::prelude::*;

use super::lobe::Lobes;
use super::movie::{Movie, later_neighbours, place_of};
use super::noise::Noise;
use super::peak::{Peak, fit, fit_lobe};
use crate::backend::bubbles::{FAR_LOBE, Gaussian, LOBE_MARGIN, SIDE_LOBE, WIDTH_SQUARED};
use crate::error::Result;
use crate::{limits, memory};

/// Planes that a thread takes at a time. It takes volumes one by one.
const SHARE: usize = 16;

/// Some frames' bubbles, each with its frame.
type Share<const D: usize> = Vec<(usize, Peak<D>)>;

/// A bubble among the pixels of a frame. A plane has no third place or width.
pub struct Spot {
    /// Its fractional indices along each axis.
    pub place: [f64; 3],
    pub widths: [f64; 3],
    pub frame: usize,
    pub amplitude: f64,
}

impl Spot {
    /// From a GPU's fit.
    pub fn new(found: &Gaussian, frame: usize) -> Self {
        let widths = std::array::from_fn(|axis| f64::from(WIDTH_SQUARED / found.bend[axis]).sqrt());
        Self { place: found.place.map(f64::from), widths, frame, amplitude: found.amplitude.into() }
    }
}

/// The bubbles in the frames' order.
pub fn localize(movie: &Movie, noise: &Noise) -> Result<Vec<Spot>> {
    if movie.is_volume() {
        spots(movie, &of_frames(movie, 1, |frame| in_volume(frame, noise, movie.shape))?)
    } else {
        spots(movie, &of_frames(movie, SHARE, |frame| in_plane(frame, noise, movie.shape))?)
    }
}

/// The bubbles of all the frames, of which a thread takes `length` at a time.
fn of_frames<const D: usize>(
    movie: &Movie,
    length: usize,
    bubbles: impl Fn(&[f32]) -> Result<Vec<Peak<D>>> + Sync,
) -> Result<Vec<Share<D>>> {
    let of_share = |share: usize| {
        let (mut values, mut found) = (memory::filled("a frame", movie.pixels(), 0.0)?, Vec::new());
        for frame in share * length..movie.frames.min((share + 1) * length) {
            movie.read(frame, &mut values)?;
            for peak in bubbles(&values)? {
                memory::push("bubbles", &mut found, (frame, peak))?;
            }
        }
        Ok(found)
    };
    let mut shares = memory::filled("bubbles", movie.frames.div_ceil(length), Ok(Vec::new()))?;
    shares.par_iter_mut().enumerate().for_each(|(share, found): (usize, &mut Result<_>)| *found = of_share(share));
    let mut all = memory::reserved("bubbles", shares.len())?;
    shares.into_iter().try_for_each(|found| found.map(|found| all.push(found)))?;
    Ok(all)
}

fn spots<const D: usize>(movie: &Movie, shares: &[Share<D>]) -> Result<Vec<Spot>> {
    let padded = |values: [f64; D]| std::array::from_fn(|axis| values.get(axis).copied().unwrap_or(0.0));
    let mut spots = memory::reserved("bubbles", shares.iter().map(Vec::len).sum())?;
    spots.extend(shares.iter().flatten().map(|(frame, peak)| Spot {
        place: padded(peak.place),
        widths: padded(peak.widths),
        frame: movie.before + frame,
        amplitude: peak.amplitude,
    }));
    Ok(spots)
}

/// The bubbles of one image, from the strongest.
fn in_plane(frame: &[f32], noise: &Noise, shape: [usize; 3]) -> Result<Vec<Peak<2>>> {
    let (rows, thresholds) = (shape[0], &noise.thresholds);
    let is_inner = |pixel: usize| (1..rows - 1).contains(&(pixel % rows));
    let mut found: Vec<Peak<2>> = Vec::new();
    for pixel in tops(frame, thresholds, shape, is_inner)? {
        let (place, spare) = ([pixel % rows, pixel / rows], spare(frame[pixel], thresholds[pixel]));
        if found.iter().all(|stronger| side_lobe(stronger.amplitude, stronger.widths_to(place)) < spare) {
            found.extend(fit(frame, rows, place, noise.factors.floor));
        }
    }
    Ok(found)
}

/// Those of one volume.
fn in_volume(frame: &[f32], noise: &Noise, shape: [usize; 3]) -> Result<Vec<Peak<3>>> {
    let is_inner = |voxel: usize| place_of(voxel, shape).iter().zip(shape).all(|(at, size)| (1..size - 1).contains(at));
    let thresholds = &noise.thresholds;
    let (mut lobes, mut found) = (Lobes::new(frame, shape)?, Vec::<Peak<3>>::new());
    for voxel in tops(frame, thresholds, shape, is_inner)? {
        let (place, spare) = (place_of(voxel, shape), spare(frame[voxel], thresholds[voxel]));
        let is_clear = |stronger: &Peak<3>| side_lobe(stronger.amplitude, stronger.widths_to(place)) < spare;
        if !lobes.hold(voxel) && found.iter().all(is_clear) {
            let is_within =
                |peak: &Peak<3>| (0..3).all(|axis| (0.0..=(shape[axis] - 1) as f64).contains(&peak.place[axis]));
            let rms = noise.rms(voxel);
            if let Some(peak) = fit_lobe(lobes.grow(voxel, rms)?, rms, noise.factors.floor).filter(is_within) {
                memory::push("bubbles", &mut found, peak)?;
            }
        }
    }
    Ok(found)
}

/// The pixels that are over their threshold and brighter than all around them, from the strongest.
fn tops(frame: &[f32], thresholds: &[f32], shape: [usize; 3], is_inner: impl Fn(usize) -> bool) -> Result<Vec<usize>> {
    let neighbours = later_neighbours(shape);
    let (mut tops, furthest) = (Vec::new(), neighbours[neighbours.len() - 1]);
    for pixel in (furthest..frame.len() - furthest).filter(|&pixel| frame[pixel] > thresholds[pixel]) {
        // Of two equal neighbours, the first counts.
        let is_over = |apart: &usize| frame[pixel] > frame[pixel - apart] && frame[pixel] >= frame[pixel + apart];
        if is_inner(pixel) && neighbours.iter().all(is_over) {
            tops.push(pixel);
            limits::check_peaks(tops.len())?;
        }
    }
    tops.sort_by(|&a, &b| frame[b].total_cmp(&frame[a]));
    Ok(tops)
}

/// How much of a peak a side lobe would have to explain.
fn spare(value: f32, threshold: f32) -> f64 {
    f64::from(value) - f64::from(LOBE_MARGIN * threshold)
}

/// The most that a bubble could add to a pixel so many widths away.
fn side_lobe(amplitude: f64, widths: f64) -> f64 {
    amplitude * (f64::from(SIDE_LOBE) / widths).max(FAR_LOBE.into())
}
