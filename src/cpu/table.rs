//! Travel-time tables: a delay and a weighted phasor for every pixel and element or delayed transmit.

use std::array::from_fn;
use std::f32::consts::{FRAC_PI_2, PI};

use bytemuck::Zeroable;
use rayon::prelude::*;

use super::rays::{Legs, Medium, Ray, Targets};
use super::{LANES, VECTORS, place};
use crate::backend::{Aperture, Column, DELAY_LIMIT, LEVELS, Optics, Scene, Simd, TILE, ViewId, WAVE_FADE};
use crate::model::Window;

/// The entries of 16 pixels.
#[derive(Clone, Copy, Zeroable)]
#[repr(align(64))]
pub struct Entries {
    pub delay: [i32; LANES],
    pub re: [f32; LANES],
    pub im: [f32; LANES],
}

/// One table row over one tile.
#[derive(Clone, Copy, Zeroable)]
pub struct TileRow {
    pub entries: [Entries; VECTORS],
    /// The least and greatest delay that has weight in each vector; the least is the greater if none has.
    pub spans: [[i32; 2]; VECTORS],
    /// The same over the whole tile.
    pub span: [i32; 2],
}

const NO_SPAN: [i32; 2] = [i32::MAX, i32::MIN];

pub fn fill(medium: &Medium, id: ViewId, columns: &[Column], table: &mut [TileRow], simd: Simd) {
    let scene = medium.scene;
    let scratch = || (Legs::new(), vec![[0.0; LANES]; scene.elements.len()], vec![[0.0; LANES]; scene.elements.len()]);
    table.par_chunks_mut(scene.table_rows()).enumerate().for_each_init(
        scratch,
        |(legs, times, sines), (tile, rows)| {
            simd.run(
                #[inline(always)]
                || {
                    rows.iter_mut().for_each(|row| row.span = NO_SPAN);
                    for vector in 0..VECTORS {
                        let pixels = Pixels::new(scene, id, columns, tile, vector);
                        pixels.trace(medium, legs, times, sines);
                        let (receivers, waves) = rows.split_at_mut(times.len());
                        for (element, row) in receivers.iter_mut().enumerate() {
                            row.store(
                                &scene.optics,
                                vector,
                                &times[element],
                                pixels.weights(scene, id, element, &sines[element]),
                                &pixels.inside,
                            );
                        }
                        for (transmit, row) in waves.iter_mut().enumerate() {
                            let (time, weight) = wave(scene, transmit, times);
                            row.store(&scene.optics, vector, &time, weight, &pixels.inside);
                        }
                    }
                },
            )
        },
    );
}

/// The pixels of one vector. Those past the view's edge repeat the edge, and get no weight.
struct Pixels {
    targets: Targets,
    layer: [usize; LANES],
    inside: [bool; LANES],
    /// The followed surface's tangent, if the view takes its angles from one.
    tangents: Option<[[f32; 2]; LANES]>,
    /// Where each is in one element's plane of `Dir`.
    dir_index: [usize; LANES],
}

impl Pixels {
    #[inline(always)]
    fn new(scene: &Scene, id: ViewId, columns: &[Column], tile: usize, vector: usize) -> Self {
        let view = &scene.views[id as usize];
        let wanted: [(usize, usize); LANES] = from_fn(|lane| {
            let (across, down) = place(vector, lane);
            (tile / view.tiles_down() * TILE + across, tile % view.tiles_down() * TILE + down)
        });
        let held = wanted.map(|(column, row)| (column.min(view.columns - 1), row.min(view.row_z.len() - 1)));
        Self {
            targets: Targets {
                x: held.map(|(column, _)| columns[column].x),
                z: held.map(|(column, row)| view.row_z[row] + columns[column].drop),
            },
            layer: held.map(|(column, row)| columns[column].layer(row)),
            inside: from_fn(|lane| wanted[lane] == held[lane]),
            tangents: (view.aperture.follows != 0).then(|| held.map(|(column, _)| columns[column].tangent)),
            dir_index: held.map(|(column, row)| row * view.columns + column),
        }
    }

    #[inline(always)]
    fn trace(&self, medium: &Medium, legs: &mut Legs, times: &mut [[f32; LANES]], sines: &mut [[f32; LANES]]) {
        for layer in (0..=LEVELS).filter(|layer| self.layer.contains(layer)) {
            medium.measure_legs(layer, &self.targets, legs);
            for (element, (times, sines)) in times.iter_mut().zip(sines.iter_mut()).enumerate() {
                let rays = medium.rays(layer, element, &self.targets, legs);
                for lane in (0..LANES).filter(|&lane| self.layer[lane] == layer) {
                    let Ray { time, along, sine } = rays[lane];
                    times[lane] = time;
                    sines[lane] = self
                        .tangents
                        .as_ref()
                        .map_or(sine, |tangents| along[0] * tangents[lane][0] + along[1] * tangents[lane][1]);
                }
            }
        }
    }

    #[inline(always)]
    fn weights(&self, scene: &Scene, id: ViewId, element: usize, sines: &[f32; LANES]) -> [f32; LANES] {
        let view = &scene.views[id as usize];
        match scene.given_weights(id) {
            Some(given) => self.dir_index.map(|index| given[element * view.pixels() + index]),
            None => sines.map(|sine| taper(&view.aperture, sine.abs())),
        }
    }
}

#[inline(always)]
fn taper(aperture: &Aperture, sine: f32) -> f32 {
    if sine > aperture.sine_limit {
        return 0.0;
    }
    if aperture.window == Window::Rectangular as u32 {
        return 1.0;
    }
    let u = sine.min(1.0).asin() / aperture.angle;
    fade(if aperture.window == Window::Hann as u32 { u } else { 4.0 * u - 3.0 })
}

/// 1 up to `u` = 0, and 0 from `u` = 1.
#[inline(always)]
fn fade(u: f32) -> f32 {
    if u >= 1.0 { 0.0 } else { (FRAC_PI_2 * u.max(0.0)).cos().powi(2) }
}

/// A delayed transmit's first arrival, and its weight.
#[inline(always)]
fn wave(scene: &Scene, transmit: usize, times: &[[f32; LANES]]) -> ([f32; LANES], [f32; LANES]) {
    let delays = &scene.wave_delays[transmit * times.len()..][..times.len()];
    let mut first = [f32::INFINITY; LANES];
    for (delay, times) in delays.iter().zip(times) {
        for lane in 0..LANES {
            let arrival = delay + times[lane];
            first[lane] = if arrival < first[lane] { arrival } else { first[lane] };
        }
    }
    let (edges, mut weight) = (&scene.wave_edges[transmit], [1.0; LANES]);
    for (edge, neighbour) in
        edges.edge.iter().zip(edges.neighbour).map(|(&edge, neighbour)| (edge as usize, neighbour as usize))
    {
        let (a, b) = (&scene.elements[edge], &scene.elements[neighbour]);
        let pitch = (a.x - b.x).hypot(a.z - b.z);
        for lane in (0..LANES).filter(|&lane| pitch > 0.0 && delays[edge] + times[edge][lane] == first[lane]) {
            // Outside the beam the edge element is first, and the lead that it has over its neighbour is the angle
            // by which the pixel is missed. On the beam's edge it leads by the wavefront's curvature alone.
            let lead = (delays[neighbour] + times[neighbour][lane] - first[lane]) / pitch;
            weight[lane] = fade((lead - pitch / (2.0 * times[edge][lane]).max(pitch)) / WAVE_FADE);
        }
    }
    (first, weight)
}

impl TileRow {
    #[inline(always)]
    fn store(
        &mut self,
        optics: &Optics,
        vector: usize,
        time: &[f32; LANES],
        mut weight: [f32; LANES],
        inside: &[bool; LANES],
    ) {
        let (entries, [mut low, mut high]) = (&mut self.entries[vector], NO_SPAN);
        for lane in 0..LANES {
            weight[lane] = if inside[lane] { weight[lane] } else { 0.0 };
            let [re, im] = phasor(time[lane]);
            (entries.re[lane], entries.im[lane]) = (weight[lane] * re, weight[lane] * im);
            entries.delay[lane] = ((time[lane] - optics.half_start) * optics.delay_scale)
                .clamp(-DELAY_LIMIT, DELAY_LIMIT)
                .round_ties_even() as i32;
            if weight[lane] != 0.0 {
                (low, high) = (low.min(entries.delay[lane]), high.max(entries.delay[lane]));
            }
        }
        // A pixel with no weight still reads a sample, which must be one of those that the others read.
        entries.delay = entries.delay.map(|delay| delay.max(low).min(high));
        self.spans[vector] = [low, high];
        self.span = [self.span[0].min(low), self.span[1].max(high)];
    }
}

/// The cosine and sine of some turns, within 1e-5. The library's would not use vector instructions.
#[inline(always)]
fn phasor(turns: f32) -> [f32; 2] {
    let half = PI * (turns - turns.round_ties_even());
    let square = half * half;
    let series = |divisors: [f32; 5]| divisors.iter().fold(1.0, |sum, divisor| 1.0 - square * (1.0 / divisor) * sum);
    let (cosine, sine) = (series([90.0, 56.0, 30.0, 12.0, 2.0]), half * series([110.0, 72.0, 42.0, 20.0, 6.0]));
    [cosine * cosine - sine * sine, 2.0 * sine * cosine]
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_phasor_is_within_its_stated_error() {
        for turns in (-300..300).map(|k| k as f32 * 0.0137) {
            let ([re, im], angle) = (super::phasor(turns), std::f64::consts::TAU * f64::from(turns));
            assert!((f64::from(re) - angle.cos()).hypot(f64::from(im) - angle.sin()) < 1e-5, "{turns}");
        }
    }
}
