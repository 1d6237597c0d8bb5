//! The echo of a face in a volume.
//!
//! A sheet of scatterers would take minutes. So each pair of elements has one echo, along its quickest ray, and a transmit is
//! the sum of its elements' echoes.

use rayon::prelude::*;

use super::comb::Comb;
use super::phantom::{Paths, Phantom, faded};
use crate::backend::Simd;
use crate::error::{Result, fail};
use crate::numerics::vector::{bounds, distance};
use crate::numerics::{pairs, span};
use crate::{interrupt, memory};

/// A face on a grid, a wavelength apart.
pub struct Mirror {
    shape: [usize; 2],
    /// The echo between two elements has the product of their gains.
    paths: Paths,
    strength: f32,
}

impl Mirror {
    /// The faces reflect over a little more than the array, and fade out so that their rims send no echo.
    pub fn new(phantom: &Phantom, face: usize) -> Result<Self> {
        let ([low, high], wavelength_m) = (bounds(phantom.elements), phantom.wavelength_m);
        let halves = [0, 1].map(|axis| ((high[axis] - low[axis]) / 2.0 / wavelength_m).ceil() as i64 + 10);
        let (shape, elements) = (halves.map(|half| 2 * half as usize + 1), phantom.elements);
        if shape[0].saturating_mul(shape[1]).saturating_mul(elements.len()) > 1 << 26 {
            fail!(
                TooLarge,
                "The skull's echo is too large, at {} by {} wavelengths for {} elements. Use a smaller probe, or a '`skull_echo`' \
                 of zeros.",
                shape[0],
                shape[1],
                elements.len()
            );
        }
        let steps = |axis: usize| -halves[axis]..=halves[axis];
        let [x_m, y_m] =
            [0, 1].map(|k| Vec::from_iter(steps(k).map(|step| (low[k] + high[k]) / 2.0 + step as f64 * wavelength_m)));
        let fades =
            [0, 1].map(|k| Vec::from_iter(steps(k).map(|step| faded((halves[k] - 2 - step.abs()) as f64 / 4.0))));
        let fades = Vec::from_iter(pairs(&fades[0], &fades[1]).map(|[one, other]| one * other / (2.0 * wavelength_m)));
        let [outer_m, depths_m] = [0, face].map(|own| phantom.faces[own].0.on(&x_m, &y_m));
        let points = Vec::from_iter(pairs(&x_m, &y_m).zip(&depths_m).map(|([x_m, y_m], &z_m)| [x_m, y_m, z_m]));
        // A face echoes through the layers above it alone.
        let (mut paths, excess) = (phantom.paths(&points, Some(face))?, phantom.bone_m_s / phantom.water_m_s - 1.0);
        let of_element = |(gains, &element): (&mut [f32], &[f64; 3])| {
            for (k, gain) in gains.iter_mut().enumerate() {
                // An echo spreads over its whole path, and not anew from the face. Rays part faster in the bone.
                let apart_m = distance(points[k], element).max(wavelength_m);
                let spread_m = (apart_m + (depths_m[k] - outer_m[k]) * excess).max(wavelength_m);
                *gain *= (apart_m * (fades[k] / spread_m).sqrt()) as f32;
            }
        };
        phantom.pool.install(|| paths.gains.par_chunks_mut(points.len()).zip(elements).for_each(of_element));
        Ok(Self { shape, paths, strength: phantom.faces[face].1 as f32 })
    }

    /// Adds its echo to a frame.
    pub fn add(&self, frame: &mut [f32], delays_s: &[Vec<f64>], comb: &Comb, simd: Simd) -> Result<()> {
        let (elements, [columns, rows]) = (delays_s[0].len(), self.shape);
        let stride = columns.max(rows).div_ceil(20).next_power_of_two();
        let sites = Vec::from_iter(
            (1..rows - 1).step_by(stride).flat_map(|j| (1..columns - 1).step_by(stride).map(move |i| [i, j])),
        );
        memory::expect_room("the skull's echo", 4 * elements * (sites.len() + 4 * elements))?;
        let coarse = Vec::from_iter(
            (0..elements).map(|own| Vec::from_iter(sites.iter().map(|[i, j]| self.paths.of(own).0[i + columns * j]))),
        );
        let fires = Vec::from_iter((0..elements).map(|element| delays_s.iter().any(|wave| !wave[element].is_nan())));
        // Two elements that both fire share one ray.
        let is_found = |receiver: usize, sender: usize| fires[sender] && (sender <= receiver || !fires[receiver]);
        let of_receiver = |receiver: usize| {
            let echo = |sender: usize| {
                let best = simd.run(
                    #[inline(always)]
                    || quickest_site(&coarse[receiver], &coarse[sender]),
                );
                self.echo([receiver, sender], sites[best], stride)
            };
            (0..elements)
                .map(
                    |sender| {
                        if is_found(receiver, sender) && !interrupt::is_asked() { echo(sender) } else { (0.0, 0.0) }
                    },
                )
                .collect()
        };
        let found: Vec<Vec<(f32, f32)>> = (0..elements).into_par_iter().with_max_len(16).map(of_receiver).collect();
        interrupt::check()?;

        let (length, senders) =
            (frame.len() / (elements * delays_s.len()), Vec::from_iter((0..elements).filter(|&own| fires[own])));
        let mut traces = Vec::from_iter((0..elements).map(|_| Vec::new()));
        frame.chunks_mut(length).enumerate().for_each(|(index, trace)| traces[index % elements].push(trace));
        // Each wave's elements, by their places among the senders, with their delays.
        let firing = |wave: &Vec<f64>| {
            Vec::from_iter(senders.iter().map(|&own| wave[own]).enumerate().filter(|own| !own.1.is_nan()))
        };
        let waves = Vec::from_iter(delays_s.iter().map(|wave| (firing(wave), span(wave))));
        traces.into_par_iter().enumerate().for_each_init(Vec::new, |ticks, (receiver, traces)| {
            let echo = |&own: &usize| if is_found(receiver, own) { found[receiver][own] } else { found[own][receiver] };
            let (times_s, gains): (Vec<f64>, Vec<f32>) =
                senders.iter().map(echo).map(|(time_s, gain)| (f64::from(time_s), gain)).unzip();
            let ends_s = span(&times_s);
            for (trace, (firing, fired_s)) in traces.into_iter().zip(&waves) {
                let echoes = firing.iter().map(|&(k, delay_s)| (times_s[k] + delay_s, gains[k]));
                comb.add(trace, [0, 1].map(|end| ends_s[end] + fired_s[end]), echoes, ticks);
            }
        });
        Ok(())
    }

    /// The time and the gain of the echo between two elements, from the best `site` of a grid with a `stride`.
    fn echo(&self, elements: [usize; 2], mut site: [usize; 2], stride: usize) -> (f32, f32) {
        let ([columns, rows], [one, other]) = (self.shape, elements.map(|element| self.paths.of(element)));
        let both = |[i, j]: [usize; 2]| f64::from(one.0[i + columns * j]) + f64::from(other.0[i + columns * j]);
        for step in (0..stride.ilog2()).rev().map(|power| 1 << power) {
            let [across, along] =
                [0, 1].map(|k| [site[k].saturating_sub(step).max(1), site[k], (site[k] + step).min(self.shape[k] - 2)]);
            let mut least_s = f64::INFINITY;
            for trial in along.into_iter().flat_map(|j| across.map(|i| [i, j])) {
                (site, least_s) = if both(trial) < least_s { (trial, both(trial)) } else { (site, least_s) };
            }
        }
        // The foot of the paraboloid through that point and its neighbours.
        let near: [f64; 9] = std::array::from_fn(|k| both([site[0] + k % 3 - 1, site[1] + k / 3 - 1]));
        let slope = [(near[5] - near[3]) / 2.0, (near[7] - near[1]) / 2.0];
        let bend = [near[3] + near[5] - 2.0 * near[4], near[1] + near[7] - 2.0 * near[4]];
        let twist = (near[0] - near[2] - near[6] + near[8]) / 4.0;
        let determinant = (bend[0] * bend[1] - twist * twist).max(f64::MIN_POSITIVE);
        let shift = [0, 1].map(|k| ((twist * slope[1 - k] - bend[1 - k] * slope[k]) / determinant).clamp(-1.5, 1.5));
        let fall: f64 = (0..2).map(|k| shift[k] * (slope[k] + bend[k] * shift[k] / 2.0)).sum();

        let place = [0, 1].map(|k| site[k] as f64 + shift[k]);
        let [i, j] = [(place[0] as usize).min(columns - 2), (place[1] as usize).min(rows - 2)];
        let (u, v) = ((place[0] - i as f64) as f32, (place[1] - j as f64) as f32);
        let gain = |gains: &[f32]| {
            let row = |j: usize| (1.0 - u) * gains[i + columns * j] + u * gains[i + 1 + columns * j];
            (1.0 - v) * row(j) + v * row(j + 1)
        };
        ((near[4] + fall + twist * shift[0] * shift[1]) as f32, self.strength * gain(one.1) * gain(other.1))
    }
}

/// The index of the least sum of two times. Positive floats sort as their bits do, and the last of those can carry the index.
#[inline(always)]
fn quickest_site(one: &[f32], other: &[f32]) -> usize {
    /// There are fewer sites than this.
    const INDEX: u32 = 511;
    let mut least = u32::MAX;
    for (index, (one, other)) in one.iter().zip(other).enumerate() {
        least = least.min((one + other).to_bits() & !INDEX | index as u32);
    }
    (least & INDEX) as usize
}
