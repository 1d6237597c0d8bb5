//! The noise at each pixel. It changes with depth, through the scanner's gain and the aperture.

use std::ops::Range;

use super::movie::{Movie, place_of};
use crate::error::Result;
use crate::memory;

/// The noise is taken to be even over about this many rows, columns and slices.
const TILE: usize = 16;
/// It is read from at most this many frames, and this many values in all.
const FRAMES: usize = 16;
const VALUES: usize = 1 << 22;

pub struct Noise {
    /// Its rms at each pixel.
    pub levels: Vec<f32>,
    /// The multiple of that which noise alone passes at about one pixel in a million. A volume has a hundred times
    /// the voxels, so there it is one in a hundred million.
    pub rare: f32,
}

/// An axis, cut into tiles of nearly equal length.
#[derive(Clone, Copy)]
struct Tiling {
    pixels: usize,
    tiles: usize,
}

impl Tiling {
    fn of(pixels: usize) -> Self {
        Self { pixels, tiles: (pixels / TILE).max(1) }
    }

    fn pixels_of(self, tile: usize) -> Range<usize> {
        tile * self.pixels / self.tiles..(tile + 1) * self.pixels / self.tiles
    }

    /// The tiles whose middles lie either side of a pixel, each with its share.
    fn around(self, pixel: usize) -> [(usize, f32); 2] {
        let place =
            ((pixel as f32 + 0.5) * self.tiles as f32 / self.pixels as f32 - 0.5).clamp(0.0, (self.tiles - 1) as f32);
        [(place as usize, 1.0 - place.fract()), (place.ceil() as usize, place.fract())]
    }
}

impl Noise {
    /// From the lower quartile of each tile, which bubbles hardly move. Zeros lie outside the beam, and do not count.
    pub fn of(movie: &Movie) -> Result<Self> {
        let count = movie.frames.min(FRAMES).min((VALUES / movie.pixels()).max(1));
        let mut sample = memory::filled("the noise", count * movie.pixels(), 0.0)?;
        for (k, values) in sample.chunks_mut(movie.pixels()).enumerate() {
            movie.read((2 * k + 1) * movie.frames / (2 * count), values)?;
        }
        // A magnitude has Rayleigh's distribution, and the positive part of a signed value half of Gauss's.
        let (quartile, rare) =
            if sample.iter().any(|&value| value < 0.0) { (0.319, [4.75, 5.61]) } else { (0.536, [3.72, 4.29]) };
        let [down, across, aside] = movie.shape.map(Tiling::of);
        let largest: usize = movie.shape.iter().map(|&pixels| pixels.min(2 * TILE)).product();
        let (plane, mut values) = (down.pixels * across.pixels, memory::reserved::<f32>("the noise", count * largest)?);
        let of_tile = |tile: usize| {
            let [row, column, slice] = place_of(tile, [down.tiles, across.tiles, aside.tiles]);
            let (rows, columns, slices) = (down.pixels_of(row), across.pixels_of(column), aside.pixels_of(slice));
            values.clear();
            for column in sample
                .chunks(movie.pixels())
                .flat_map(|frame| frame.chunks(plane).take(slices.end).skip(slices.start))
                .flat_map(|slice| slice.chunks(down.pixels).take(columns.end).skip(columns.start))
            {
                values.extend(column[rows.clone()].iter().filter(|&&value| value > 0.0));
            }
            let rank = values.len() / 4;
            (!values.is_empty()).then(|| *values.select_nth_unstable_by(rank, f32::total_cmp).1 / quartile)
        };
        let tiles = memory::collected("the noise", (0..down.tiles * across.tiles * aside.tiles).map(of_tile))?;
        let mut levels = memory::reserved("the noise", movie.pixels())?;
        for line in 0..across.pixels * aside.pixels {
            let (columns, slices) = (across.around(line % across.pixels), aside.around(line / across.pixels));
            levels.extend((0..down.pixels).map(|row| {
                let (mut sum, mut shares, rows) = (0.0, f32::MIN_POSITIVE, down.around(row));
                for &(slice, beside) in slices.iter().filter(|(_, share)| *share > 0.0) {
                    for (column, along) in
                        columns.map(|(column, along)| (slice * across.tiles + column, along * beside))
                    {
                        for (row, share) in rows {
                            if let Some(level) = tiles[column * down.tiles + row] {
                                (sum, shares) = (sum + level * share * along, shares + share * along);
                            }
                        }
                    }
                }
                sum / shares
            }));
        }
        Ok(Self { levels, rare: rare[usize::from(movie.is_volume())] })
    }
}
