//! Lays tiles out as images.

use rayon::prelude::*;

use super::lanes::{TileValues, pixels};
use crate::backend::View;

/// Turns `[frame][tile][kept]` into `[frame][kept][plane][pixel]`. The tiles are `stride` values apart.
pub fn finish(view: &View, values: &[TileValues], stride: usize, images: &mut [f32]) {
    let (rows, count, tiles) = (view.tiles.shape().rows as usize, view.tiles.pixels(), view.tiles.count());
    let gain = 2f64.powi(view.gain_exponent);
    images.par_chunks_mut(view.planes * count).enumerate().for_each(|(index, image)| {
        let (frame, kept) = (index / view.kept, index % view.kept);
        for tile in 0..tiles {
            for (vector, [re, im]) in values[(frame * tiles + tile) * stride + kept].iter().enumerate() {
                for (lane, pixel) in pixels(&view.tiles, tile, vector).iter().enumerate().filter(|(_, at)| at.inside) {
                    // In f64 the squares neither overflow nor vanish.
                    let (place, re, im) =
                        (pixel.column * rows + pixel.row, f64::from(re[lane]) * gain, f64::from(im[lane]) * gain);
                    if view.planes == 1 {
                        image[place] = (re * re + im * im).sqrt() as f32;
                    } else {
                        (image[place], image[count + place]) = (re as f32, im as f32);
                    }
                }
            }
        }
    });
}
