//! A scan's pixels, cut into tiles whose delays lie close together. `kernels/scene.cuh` has the twins of these types.

use bytemuck::{Pod, Zeroable};

use super::rays::LEVELS;

/// A grid is cut into squares of this many pixels a side.
pub const TILE: usize = 16;
pub const TILE_PIXELS: usize = TILE * TILE;

/// The size of an image, whose rows run fastest. A list is one column.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Shape {
    pub columns: u32,
    pub rows: u32,
}

/// One column of a grid, in one frame.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Column {
    pub x: f32,
    /// Added to every row's depth, so that a search can follow a surface.
    pub z_offset: f32,
    /// The unit vector `[x, z]` along the surface that the view follows.
    pub tangent: [f32; 2],
    /// The first row under each surface. A pixel on a surface belongs to the layer above.
    pub first_row: [u32; LEVELS],
}

impl Column {
    pub fn layer(&self, row: usize) -> usize {
        self.first_row.iter().filter(|&&first| first as usize <= row).count()
    }
}

/// One pixel of a list.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct ListedPixel {
    pub x: f32,
    pub y: f32,
    pub z: f32,
    /// Its place in the image.
    pub index: u32,
}

#[derive(Clone, Debug)]
pub enum Tiles {
    /// Squares, which count down first. Each frame brings its [`Column`]s.
    Grid { columns: usize, row_z: Vec<f32> },
    /// Runs of [`TILE_PIXELS`]. Within a tile, each run of 8, 16 and 32 is compact too.
    List(Vec<ListedPixel>),
}

impl Tiles {
    /// Sorts a list into tiles, for an array whose ends are at `[x, z]`. Its order beforehand does not matter.
    pub fn of_list(mut pixels: Vec<ListedPixel>, ends: [[f32; 2]; 2]) -> Self {
        halve(&mut pixels, &|pixel| measures(pixel, ends));
        Self::List(pixels)
    }

    /// The same for voxels. A step across the beam changes a delay less than one along it.
    pub fn of_voxels(mut voxels: Vec<ListedPixel>) -> Self {
        const ACROSS: f32 = 0.7;
        halve(&mut voxels, &|voxel| [voxel.z, ACROSS * voxel.x, ACROSS * voxel.y, 0.0]);
        Self::List(voxels)
    }

    pub fn shape(&self) -> Shape {
        match self {
            Self::Grid { columns, row_z } => Shape { columns: *columns as u32, rows: row_z.len() as u32 },
            Self::List(pixels) => Shape { columns: 1, rows: pixels.len() as u32 },
        }
    }

    pub fn pixels(&self) -> usize {
        self.shape().columns as usize * self.shape().rows as usize
    }

    pub fn count(&self) -> usize {
        match self {
            Self::Grid { columns, row_z } => columns.div_ceil(TILE) * row_z.len().div_ceil(TILE),
            Self::List(pixels) => pixels.len().div_ceil(TILE_PIXELS),
        }
    }
}

/// The measures in which a tile should be small. Its spread of delays sets what a tile costs, and for any element that
/// lies between those of the array's two ends: so they come first, as their mean and their half difference. Plain x and
/// z count less, and keep a tile in one place for the transmits and for the search along a surface.
fn measures(pixel: &ListedPixel, ends: [[f32; 2]; 2]) -> [f32; 4] {
    const PLACE: f32 = 0.4;
    let [left, right] = ends.map(|[x, z]| ((pixel.x - x).powi(2) + (pixel.z - z).powi(2)).sqrt());
    [(left + right) / 2.0, (left - right) / 2.0, PLACE * pixel.x, PLACE * pixel.z]
}

/// Builds a k-d tree in place: parts the pixels across their widest measure, at a whole number of tiles.
fn halve(pixels: &mut [ListedPixel], measures: &(impl Fn(&ListedPixel) -> [f32; 4] + Sync)) {
    const SMALLEST_RUN: usize = 8;
    if pixels.len() <= SMALLEST_RUN {
        return;
    }
    let (mut low, mut high) = ([f32::INFINITY; 4], [f32::NEG_INFINITY; 4]);
    for pixel in &*pixels {
        for (k, value) in measures(pixel).into_iter().enumerate() {
            (low[k], high[k]) = (low[k].min(value), high[k].max(value));
        }
    }
    let widest = (0..4).max_by(|&a, &b| (high[a] - low[a]).total_cmp(&(high[b] - low[b]))).expect("there are four");
    let middle = match pixels.len().div_ceil(TILE_PIXELS) {
        1 => pixels.len().next_power_of_two() / 2,
        tiles => tiles / 2 * TILE_PIXELS,
    };
    pixels.select_nth_unstable_by(middle, |a, b| {
        let by_place = || a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)).then(a.z.total_cmp(&b.z));
        measures(a)[widest].total_cmp(&measures(b)[widest]).then_with(by_place)
    });
    let (first, second) = pixels.split_at_mut(middle);
    rayon::join(|| halve(first, measures), || halve(second, measures));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shuffled_sector_keeps_every_pixel_and_has_tiles_of_close_delays() {
        // The benchmark's sector, in wavelengths.
        let (count, ends) = (352 * 256, [[-22.7, 0.0], [22.7, 0.0]]);
        let pixel = |index: u32| {
            let place = index as usize * 7919 % count;
            let (radius, angle) = ((place % 352 + 1) as f32 * 0.325, ((place / 352) as f32 / 255.0 - 0.5) * 1.571);
            ListedPixel { x: radius * angle.sin(), y: 0.0, z: radius * angle.cos(), index }
        };
        let Tiles::List(sorted) = Tiles::of_list((0..count as u32).map(pixel).collect(), ends) else { unreachable!() };
        let mut indices: Vec<u32> = sorted.iter().map(|pixel| pixel.index).collect();
        indices.sort_unstable();
        assert!(indices.into_iter().eq(0..count as u32));

        let spread = |tile: &[ListedPixel], [x, z]: [f32; 2]| {
            let distances = || tile.iter().map(|pixel| (pixel.x - x).hypot(pixel.z - z));
            distances().fold(0.0, f32::max) - distances().fold(f32::INFINITY, f32::min)
        };
        // A GPU's narrow window holds a one-way spread of about 8.7 wavelengths.
        let narrow = sorted.chunks(TILE_PIXELS).filter(|tile| ends.iter().all(|&end| spread(tile, end) < 8.7)).count();
        assert!(narrow > 352 * 8 / 10, "{narrow}");
    }
}
