//! Each element's time and weight at a vector's pixels, from any medium. `kernels/times.cuh` is its twin.

use bytemuck::Zeroable;
use rayon::prelude::*;

use super::lanes::{LANES, Pixel, TileValues, VECTORS, arcsine, each, fade, pixels, select};
use super::rays::{Legs, Medium, Rays, TOGETHER, Targets};
use super::volume::{self, Faces};
use crate::backend::{Aperture, Column, GRAZING_END, GRAZING_START, LEVELS, Simd, Tiles, ViewId};
use crate::model::Window;

/// A view in one frame.
#[derive(Clone, Copy)]
pub struct Scan<'a> {
    pub medium: &'a Medium<'a>,
    pub id: ViewId,
    /// The view's own, or its points where they lie now.
    pub tiles: &'a Tiles,
    pub columns: &'a [Column],
    /// A volume's.
    pub faces: &'a [Vec<f32>],
}

/// The times at one vector's pixels, as `[element][lane]`.
pub struct Times {
    pub periods: Vec<[f32; LANES]>,
    pub weights: Vec<[f32; LANES]>,
    /// Which lanes hold a pixel of the scan.
    pub inside: [bool; LANES],
    legs: Legs,
    in_volume: volume::Rays,
}

impl Times {
    pub fn new(elements: usize) -> Self {
        let values = vec![[0.0; LANES]; elements];
        Self {
            periods: values.clone(),
            weights: values,
            inside: [false; LANES],
            legs: Legs::new(),
            in_volume: volume::Rays::default(),
        }
    }

    /// Moves to another vector.
    #[inline(always)]
    pub fn find(&mut self, scan: Scan, tile: usize, vector: usize) {
        let scene = scan.medium.scene;
        let tiles = scan.tiles;
        let pixels = pixels(tiles, tile, vector);
        self.inside = pixels.map(|pixel| pixel.inside);
        if let (Some(volume), Tiles::List(listed)) = (&scene.volume, tiles) {
            let offset = scan.columns.first().map_or(0.0, |column| column.z_offset);
            let places = pixels.map(|Pixel { slot, .. }| [listed[slot].x, listed[slot].y, listed[slot].z + offset]);
            let faces = Faces { knots: &volume.knots, values: scan.faces, layering: scan.medium.layering };
            let (medium, aperture) = ((volume, faces, scan.medium.face_delays), &scene.view(scan.id).aperture);
            self.in_volume.cast(medium, aperture, places, [&mut self.periods, &mut self.weights]);
        } else {
            self.cast_rays(scan, &pixels);
        }

        let (columns, rows) = (tiles.shape().columns as usize, tiles.shape().rows as usize);
        if let Some(given) = scene.given_weights(scan.id) {
            for (weights, given) in self.weights.iter_mut().zip(given.chunks(columns * rows)) {
                *weights = pixels.map(|pixel| given[pixel.row * columns + pixel.column]);
            }
        }
        if let Some(given) = scene.given_times.as_ref().filter(|_| scan.id == ViewId::Image) {
            let places = pixels.map(|pixel| pixel.column * rows + pixel.row);
            for (periods, seconds) in self.periods.iter_mut().zip(given.seconds.chunks(columns * rows)) {
                *periods = places.map(|place| seconds[place] * scene.plan.sampling.center_hz as f32);
            }
            for (weights, shares) in self.weights.iter_mut().zip(given.shares.chunks(columns * rows)) {
                weights.iter_mut().zip(places).for_each(|(weight, place)| *weight *= shares[place]);
            }
        }
    }

    #[inline(always)]
    fn cast_rays(&mut self, Scan { medium, id, tiles, columns, .. }: Scan, pixels: &[Pixel; LANES]) {
        let view = medium.scene.view(id);
        let places = pixels.map(|Pixel { column, row, slot, .. }| match tiles {
            Tiles::Grid { row_z, .. } => {
                (columns[column].x, row_z[row] + columns[column].z_offset, columns[column].layer(row))
            }
            Tiles::List(listed) => (listed[slot].x, listed[slot].z, medium.layer_at(listed[slot].x, listed[slot].z)),
        });
        let targets = Targets::new(places.map(|(x, ..)| x), places.map(|(_, z, _)| z));
        let layers = places.map(|(.., layer)| layer as u32);
        let tangents = (view.aperture.follows != 0).then(|| pixels.map(|pixel| columns[pixel.column].tangent));
        let mut rays = Zeroable::zeroed();
        for layer in (0..=LEVELS).filter(|&layer| layers.contains(&(layer as u32))) {
            medium.measure_legs(layer, &targets, &mut self.legs);
            let groups = self.periods.chunks_mut(TOGETHER).zip(self.weights.chunks_mut(TOGETHER));
            for (first, (periods, weights)) in (0..).step_by(TOGETHER).zip(groups) {
                medium.cast(layer, first, &targets, &self.legs, &mut rays);
                for ((rays, periods), weights) in rays.iter().zip(periods).zip(weights) {
                    let found = weigh(&view.aperture, rays, tangents.as_ref());
                    *periods = each(|lane| select(layers[lane] == layer as u32, rays.time[lane], periods[lane]));
                    *weights = each(|lane| select(layers[lane] == layer as u32, found[lane], weights[lane]));
                }
            }
        }
    }
}

/// `tangents` are those of the surface that the view follows, if it does.
#[inline(always)]
fn weigh(aperture: &Aperture, rays: &Rays, tangents: Option<&[[f32; 2]; LANES]>) -> [f32; LANES] {
    let sines = match tangents {
        Some(tangents) => {
            each(|lane| (rays.along[0][lane] * tangents[lane][0] + rays.along[1][lane] * tangents[lane][1]).abs())
        }
        None => each(|lane| rays.sine[lane].abs()),
    };
    let mut weights = each(|lane| select(sines[lane] > aperture.sine_limit, 0.0, 1.0));
    if aperture.window != Window::Rectangular as u32 {
        for (weight, sine) in weights.iter_mut().zip(sines) {
            let u = arcsine(sine.min(1.0)) / aperture.angle;
            *weight *= fade(select(aperture.window == Window::Hann as u32, u, 4.0 * u - 3.0));
        }
    }
    if tangents.is_none() {
        for (weight, grazing) in weights.iter_mut().zip(rays.grazing) {
            *weight *= fade((grazing - GRAZING_START) * (1.0 / (GRAZING_END - GRAZING_START)));
        }
    }
    weights
}

/// Fills `[tile][element]` with seconds and weights.
pub fn export(scan: Scan, values: &mut [TileValues], simd: Simd) {
    let scene = scan.medium.scene;
    let (elements, center_hz) = (scene.elements.len(), scene.plan.sampling.center_hz as f32);
    values.par_chunks_mut(elements).enumerate().for_each_init(
        || Times::new(elements),
        |times, (tile, values)| {
            simd.run(
                #[inline(always)]
                || {
                    for vector in 0..VECTORS {
                        times.find(scan, tile, vector);
                        for ((values, periods), weights) in values.iter_mut().zip(&times.periods).zip(&times.weights) {
                            values[vector] = [periods.map(|periods| periods / center_hz), *weights];
                        }
                    }
                },
            )
        },
    );
}
